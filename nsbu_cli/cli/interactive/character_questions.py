"""The questions that make a character. Options that were given are not asked about."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from typing import Any, TypeVar

from nsbu_cli.cli.command_run import Run
from nsbu_cli.cli.output import print_aside
from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Refusal
from nsbu_cli.common.name_matching import own_spellings, pick, title, valid_name
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import listed, quoted
from nsbu_cli.common.value_parsing import comma_list, is_nothing, whole_number
from nsbu_cli.rules.effects.gaining_and_losing import catalogue_of
from nsbu_cli.rules.games.ability_scores import read_level, read_scores_or_bonuses
from nsbu_cli.rules.games.definitions import DEFAULT_GAME, GAMES
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets.check_names import find_check
from nsbu_cli.rules.sheets.creation import shared_by, starting_skills
from nsbu_cli.rules.sheets.editing import Pairs
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet
from nsbu_cli.views.phrases import listing_line

Reply = TypeVar("Reply")
Values = dict[str, Any]  # As the referee's new_character takes them.


def interview(run: Run) -> Values:
    if run.as_json:
        message = "With --json nothing is asked, so give the name."
        raise Misuse(message, way_out=request("new_character", name="Mara"))
    return _Interview(run).answers()


class _Interview:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._values: Values = defaultdict(lambda: None, run.request.values)
        # Piped answers are written beforehand, so they always get the same questions.
        self._adapts = run.interactive
        party = run.perform(request("party"))
        heroes = [hero.sheet for hero in party.characters]
        self._shared = shared_by(heroes, party.game)
        active = [hero for hero in heroes if hero.name == party.active]
        self._model = self._shared or next(iter(active + heroes if self._adapts else ()), None)

    def answers(self) -> Values:
        values = self._values
        game_is_open = all(values[key] is None for key in ("rules", "like", "scores"))
        name, fitting_game = self._first_that_fits(GAMES if game_is_open else [values["rules"]])
        values["rules"] = fitting_game
        self._ask("name", "Name", name, valid_name)
        if game_is_open:
            usual = self._model.rules if self._model else DEFAULT_GAME.name
            self._ask("rules", f"Game: {listed(GAMES, 'or')}", usual, str)
            if self._shared and self._preview().rules == self._shared.rules:
                values["rules"] = None  # So that the table's house rules come too.
        game = self._preview().ruleset
        if game.has_scores and values["scores"] is None:
            self._ask_build()
        if game.has_custom_skills and not (values["skills"] or values["like"]):
            self._ask_skills(game)
        if self._adapts and game.injuries:
            self._ask_defense()
        if values["tokens"] is None:
            question = f"Starting {game.words.token}s (none by the rules)"
            self._ask("tokens", question, "0", lambda number: whole_number(number, limits.TOKENS))
        if self._adapts:
            self._ask_abilities()
        return values

    def _ask_abilities(self) -> None:
        catalogue = catalogue_of(self._preview())
        if not catalogue.starting_picks:
            return
        names = [name for name, listing in catalogue.listings.items() if not listing.suite]
        print_aside(
            "\n".join(["Abilities:", *(listing_line(catalogue.listings[n]) for n in names)])
        )
        picks: list[tuple[str, str | None]] = []

        def with_pick(name: str, skill: str | None) -> list[tuple[str, str | None]]:
            return [*picks, (name, skill)]

        for number in range(1, catalogue.starting_picks + 1):
            question = f"Ability {number} of {catalogue.starting_picks} (Enter to pick later)"
            name = self._run.ask(question, lambda n: n and pick(n, own_spellings(names), "ability"))
            if not name:
                break
            try:
                self._preview(abilities=with_pick(name, None))
                picks = self._values["abilities"] = with_pick(name, None)
            except Refusal:  # It needs a skill, or is for one that this table lacks.
                self._ask("abilities", "For which skill", "", partial(with_pick, name))
                picks = self._values["abilities"]

    def _first_that_fits(self, games: Iterable[str | None]) -> tuple[str, str | None]:
        """A free name, and a game that takes the options. No answer could mend those."""
        refusals = []
        for game in games:
            for name in (DEFAULT_NAME if n == 1 else f"{DEFAULT_NAME} {n}" for n in count(1)):
                try:
                    self._preview(name=name, rules=game)
                except Refusal as refusal:
                    if refusal.code is not Code.NAME_TAKEN:
                        refusals.append(refusal)
                        break
                else:
                    return name, game
        raise refusals[0]

    def _ask_skills(self, game: Ruleset) -> None:
        same_game = self._model and self._model.rules == game.name
        usual = starting_skills(self._model) if self._model and same_game else None
        question = f"The {'table' if usual else 'usual'} skills are {listed(usual or game.dice)}.\n"
        question += "Your own, with commas (Enter keeps those)"
        self._ask("skills", question, "", lambda own: comma_list(own) or usual)

    def _ask_defense(self) -> None:
        sheet, given = self._preview(), self._values["house_rules"] or ()
        missing = sheet.ruleset.defense_skill
        if missing is None or missing in sheet.die_of:
            return

        def read(answer: str) -> Pairs:
            skill = None if is_nothing(answer) else find_check(answer, sheet.spellings, "skill")
            return [*given, ("defense_skill", skill)]

        usual = self._model and self._model.ruleset.defense_skill
        question = f"Failing {title(missing)} hurts. Which skill takes its place"
        self._ask(
            "house_rules", question, usual if usual and usual in sheet.die_of else "none", read
        )

    def _ask_build(self) -> None:
        question = "Give six scores, or six signed bonuses such as +3.\nStr Dex Con Int Wis Cha"
        self._ask("modifiers", question, "10 10 10 10 10 10", read_scores_or_bonuses)
        self._ask("level", "Level", "1", read_level)
        question = "List skills and saves, such as: stealth, dex save\nProficient in"
        self._ask("proficient", question, "none", partial(self._checks, "proficient"))
        if self._values["proficient"]:
            self._ask("expertise", "Expertise in", "none", partial(self._checks, "expertise"))

    def _checks(self, key: str, answer: str) -> list[str]:
        names = [] if is_nothing(answer) else comma_list(answer)
        if not self._adapts or len(names) < 2:
            return names
        kept = []
        for name in names:
            try:
                self._preview(**{key: [name]})
            except Refusal as refusal:
                print_aside(f"  {refusal.sentence()}")
                question = f"  In place of {quoted(name)} (Enter leaves it out)"
                self._ask(key, question, "", partial(self._checks, key))
                kept += self._values[key]
            else:
                kept.append(name)
        return kept

    def _ask(self, key: str, question: str, default: str, read: Callable[[str], Reply]) -> None:
        """Ask until the answer makes a valid sheet."""

        def try_out(typed: str) -> Reply:
            answer = read(typed)
            self._preview(**{key: answer})
            return answer

        self._values[key] = self._run.ask(question, try_out, default)

    def _preview(self, **answers: Any) -> Sheet:
        trial = request("new_character", **self._values | answers, dry_run=True)
        sheet: Sheet = self._run.perform(trial).sheet
        return sheet

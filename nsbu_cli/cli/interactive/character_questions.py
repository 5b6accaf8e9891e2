"""The questions for creating a character. Options that were given are not asked about."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from typing import Any, TypeVar

from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.cli.output import print_stderr
from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal, UsageError
from nsbu_cli.common.name_matching import (
    identity_spellings,
    parse_name,
    resolve_name,
    slug_to_title,
)
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.common.value_parsing import is_blank_or_none, parse_int_in_range, split_on_commas
from nsbu_cli.rules.effects.gaining_and_losing import catalogue_of
from nsbu_cli.rules.games.definitions import DEFAULT_GAME, GAMES
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets.ability_scores import parse_level, parse_scores_or_bonuses
from nsbu_cli.rules.sheets.check_names import find_check
from nsbu_cli.rules.sheets.creation import common_template_sheet, starting_skills
from nsbu_cli.rules.sheets.editing import NameValuePairs
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet
from nsbu_cli.views.phrases import format_catalogue_entry

Reply = TypeVar("Reply")
CharacterOptions = dict[str, Any]  # Keyword arguments for the new_character action.


def ask_character_questions(run: CommandRun) -> CharacterOptions:
    if run.as_json:
        message = "--json turns off questions, so put the name in the command."
        raise UsageError(message, way_out=request("new_character", name="Mara"))
    return _CharacterQuestions(run).ask_all()


class _CharacterQuestions:
    def __init__(self, run: CommandRun) -> None:
        self._run = run
        self._values: CharacterOptions = defaultdict(lambda: None, run.request.values)
        # Piped answers are written beforehand, so they always get the same questions.
        self._is_interactive = run.interactive
        party = run.perform(request("party"))
        heroes = [hero.sheet for hero in party.characters]
        self._shared_template = common_template_sheet(heroes, party.game)
        active = [hero for hero in heroes if hero.name == party.active]
        self._template = self._shared_template or next(
            iter(active + heroes if self._is_interactive else ()), None
        )

    def ask_all(self) -> CharacterOptions:
        values = self._values
        game_is_open = all(values[key] is None for key in ("rules", "like", "scores"))
        name, fitting_game = self._default_name_and_game(
            GAMES if game_is_open else [values["rules"]]
        )
        values["rules"] = fitting_game
        self._ask("name", "Name", name, parse_name)
        if game_is_open:
            default = self._template.rules if self._template else DEFAULT_GAME.name
            self._ask("rules", f"Game: {format_list(GAMES, 'or')}", default, str)
            if self._shared_template and self._preview().rules == self._shared_template.rules:
                values["rules"] = None  # So that the table's house rules come too.
        game = self._preview().ruleset
        if game.has_scores and values["scores"] is None:
            self._ask_build()
        if game.has_custom_skills and not (values["skills"] or values["like"]):
            self._ask_skills(game)
        if self._is_interactive and game.injuries:
            self._ask_defense()
        if values["tokens"] is None:
            question = f"Starting {game.terminology.token}s (the rules give none)"
            self._ask(
                "tokens", question, "0", lambda number: parse_int_in_range(number, limits.TOKENS)
            )
        if self._is_interactive:
            self._ask_abilities()
        return values

    def _ask_abilities(self) -> None:
        catalogue = catalogue_of(self._preview())
        if not catalogue.starting_picks:
            return
        names = [name for name, entry in catalogue.entries.items() if not entry.suite]
        print_stderr(
            "\n".join(
                ["Abilities:", *(format_catalogue_entry(catalogue.entries[n]) for n in names)]
            )
        )
        picks: list[tuple[str, str | None]] = []

        def with_pick(name: str, skill: str | None) -> list[tuple[str, str | None]]:
            return [*picks, (name, skill)]

        for number in range(1, catalogue.starting_picks + 1):
            question = f"Ability {number} of {catalogue.starting_picks} (Enter to pick later)"
            name = self._run.ask(
                question, lambda n: n and resolve_name(n, identity_spellings(names), "ability")
            )
            if not name:
                break
            try:
                self._preview(abilities=with_pick(name, None))
                picks = self._values["abilities"] = with_pick(name, None)
            except Refusal:  # It needs a skill, or is for one that this table lacks.
                self._ask("abilities", "For which skill", "", partial(with_pick, name))
                picks = self._values["abilities"]

    def _default_name_and_game(self, games: Iterable[str | None]) -> tuple[str, str | None]:
        """Find an unused name and a game that accepts the given options, or raise the refusal."""
        refusals = []
        for game in games:
            for name in (DEFAULT_NAME if n == 1 else f"{DEFAULT_NAME} {n}" for n in count(1)):
                try:
                    self._preview(name=name, rules=game)
                except Refusal as refusal:
                    if refusal.code is not ErrorCode.NAME_TAKEN:
                        refusals.append(refusal)
                        break
                else:
                    return name, game
        raise refusals[0]

    def _ask_skills(self, game: Ruleset) -> None:
        same_game = self._template and self._template.rules == game.name
        skills = starting_skills(self._template) if self._template and same_game else None
        question = (
            f"The {'table' if skills else 'usual'} skills are {format_list(skills or game.dice)}.\n"
        )
        question += "Your own skills, separated by commas (Enter keeps those)"
        self._ask("skills", question, "", lambda own: split_on_commas(own) or skills)

    def _ask_defense(self) -> None:
        sheet, given = self._preview(), self._values["house_rules"] or ()
        missing = sheet.ruleset.defense_skill
        if missing is None or missing in sheet.die_by_check:
            return

        def parse(answer: str) -> NameValuePairs:
            skill = (
                None if is_blank_or_none(answer) else find_check(answer, sheet.spellings, "skill")
            )
            return [*given, ("defense_skill", skill)]

        default = self._template and self._template.ruleset.defense_skill
        question = f"Failing {slug_to_title(missing)} causes injuries. Which skill replaces it"
        self._ask(
            "house_rules",
            question,
            default if default and default in sheet.die_by_check else "none",
            parse,
        )

    def _ask_build(self) -> None:
        question = "Give six scores, or six signed bonuses such as +3.\nStr Dex Con Int Wis Cha"
        self._ask("modifiers", question, "10 10 10 10 10 10", parse_scores_or_bonuses)
        self._ask("level", "Level", "1", parse_level)
        question = "List skills and saves, such as: stealth, dex save\nProficient in"
        self._ask("proficient", question, "none", partial(self._parse_check_list, "proficient"))
        if self._values["proficient"]:
            self._ask(
                "expertise", "Expertise in", "none", partial(self._parse_check_list, "expertise")
            )

    def _parse_check_list(self, key: str, answer: str) -> list[str]:
        names = [] if is_blank_or_none(answer) else split_on_commas(answer)
        if not self._is_interactive or len(names) < 2:
            return names
        kept = []
        for name in names:
            try:
                self._preview(**{key: [name]})
            except Refusal as refusal:
                print_stderr(f"  {refusal.sentence()}")
                question = f"  In place of {quoted(name)} (Enter leaves it out)"
                self._ask(key, question, "", partial(self._parse_check_list, key))
                kept += self._values[key]
            else:
                kept.append(name)
        return kept

    def _ask(self, key: str, question: str, default: str, parse: Callable[[str], Reply]) -> None:
        """Ask until the answer makes a valid sheet."""

        def parse_and_check(typed: str) -> Reply:
            answer = parse(typed)
            self._preview(**{key: answer})
            return answer

        self._values[key] = self._run.ask(question, parse_and_check, default)

    def _preview(self, **answers: Any) -> Sheet:
        trial = request("new_character", **self._values | answers, dry_run=True)
        sheet: Sheet = self._run.perform(trial).sheet
        return sheet

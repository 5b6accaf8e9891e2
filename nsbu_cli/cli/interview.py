"""The questions that make a character. Options that were given are not asked about."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeVar

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.prompts import ask
from nsbu_cli.rules.games.known import DEFAULT_GAME, GAMES, find_game
from nsbu_cli.rules.games.scores import Build, read_level, read_scores_or_bonuses
from nsbu_cli.rules.sheets.editing import Edit, apply_edit
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet, make_sheet
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Misuse, Refusal
from nsbu_cli.words.names import valid_name
from nsbu_cli.words.text import listed
from nsbu_cli.words.values import comma_list, is_nothing, whole_number

Answer = TypeVar("Answer")


class Plan(NamedTuple):
    edit: Edit
    game: str | None = None
    skills: Sequence[str] | None = None
    model: Sheet | None = None  # The character whose way of playing this one copies.

    def editing(self, **values: Any) -> "Plan":
        return self._replace(edit=self.edit._replace(**values))

    def sheet(self) -> Sheet:
        values = {
            "name": DEFAULT_NAME,
            "rules": self.game or DEFAULT_GAME.name,
            "skills": self.skills,
            "house_rules": self.model.house_rules if self.model else {},
        }
        return apply_edit(make_sheet(values), self.edit)


def interview(call: Call, plan: Plan) -> Plan:
    if call.as_json:
        raise Misuse("With --json nothing is asked, so give the name.", fix="new-character Mara")
    if plan.edit.build:
        plan = plan._replace(game=plan.game or DEFAULT_GAME.name)
    _require_playable(plan)
    plan = plan.editing(name=_ask_name(call))
    if plan.game is None:
        question = f"Game: {listed(GAMES, 'or')}"
        chosen = _ask(call, question, "5e", find_game, lambda game: plan._replace(game=game.name))
        plan = plan._replace(game=chosen.name)
    game = plan.sheet().ruleset
    if game.has_scores and plan.edit.build is None:
        plan = _ask_build(call, plan)
    if game.has_custom_skills and not (plan.skills or plan.model):
        question = (
            f"The usual skills are {listed(game.dice)}.\nYour own, with commas (Enter keeps those)"
        )
        own = _ask(call, question, "", comma_list, lambda own: plan._replace(skills=own or None))
        plan = plan._replace(skills=own or None)
    if plan.edit.tokens is None:
        question = f"Starting {game.words.token}s (none by the rules)"
        tokens = ask(call, question, lambda number: whole_number(number, limits.TOKENS), "0")
        plan = plan.editing(tokens=tokens)
    return plan


def _require_playable(plan: Plan) -> None:
    """Refuse options that no game takes, since no answer could mend them."""
    refusals = []
    for game in [plan.game] if plan.game else GAMES:
        try:
            plan._replace(game=game).sheet()
        except Refusal as refusal:
            refusals.append(refusal)
        else:
            return
    raise refusals[0]


def _ask_name(call: Call) -> str:
    roster = call.read()
    names = (DEFAULT_NAME if n == 1 else f"{DEFAULT_NAME} {n}" for n in count(1))

    def read(answer: str) -> str:
        roster.require_free(valid_name(answer))
        return answer

    return ask(call, "Name", read, next(name for name in names if not roster.named(name)))


def _ask_build(call: Call, plan: Plan) -> Plan:
    def ask_part(question: str, default: str, read: Callable[[str], Build]) -> Build:
        return _ask(call, question, default, read, lambda build: plan.editing(build=build))

    build = ask_part(
        "Give six scores, or six signed bonuses such as +3.\nStr Dex Con Int Wis Cha",
        "10 10 10 10 10 10",
        lambda numbers: Build(read_scores_or_bonuses(numbers)),
    )
    build = ask_part("Level", "1", lambda level: build._replace(level=read_level(level)))
    build = ask_part(
        "List skills and saves, such as: stealth, dex save\nProficient in",
        "none",
        lambda checks: build._replace(proficient=_names(checks)),
    )
    if build.proficient:
        build = ask_part(
            "Expertise in", "none", lambda checks: build._replace(expertise=_names(checks))
        )
    return plan.editing(build=build)


def _ask(
    call: Call,
    question: str,
    default: str,
    read: Callable[[str], Answer],
    plan_with: Callable[[Answer], Plan],
) -> Answer:
    """Ask until the answer gives a plan that makes a valid sheet."""

    def try_out(typed: str) -> Answer:
        answer = read(typed)
        plan_with(answer).sheet()
        return answer

    return ask(call, question, try_out, default)


def _names(answer: str) -> tuple[str, ...]:
    return () if is_nothing(answer) else tuple(comma_list(answer))

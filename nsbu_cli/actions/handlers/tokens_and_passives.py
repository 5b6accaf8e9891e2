"""One number for each hero, read off their sheets. Nothing changes."""

from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import HEROES, Context
from nsbu_cli.actions.framework.results import Character, Document, Warnings
from nsbu_cli.actions.framework.shared_parameters import Check, Group, Who
from nsbu_cli.actions.steps.opponents import check_on
from nsbu_cli.common.parameters import Option
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.rules.checks.passive import Passive, passive_check
from nsbu_cli.rules.checks.roll_options import Bonus, declare


class Tokens(NamedTuple):
    characters: tuple[Character, ...]
    warnings: Warnings = ()

    def as_json(self) -> Document:
        return {"tokens": {each.name: each.sheet.tokens for each in self.characters}}


class Passives(NamedTuple):
    scores: tuple[Passive, ...]  # Highest first.
    warnings: Warnings = ()

    def as_json(self) -> Document:
        return {"passives": [score._asdict() for score in self.scores]}


@action()
def tokens(ctx: Context, character: Who = None, *, who: Group = None) -> Tokens:
    """Show the tokens of every hero who is not away, or of those named.

    Examples:
        nsbu tokens
    """
    who = HEROES if character is None and who is None else who
    return Tokens(tuple(map(ctx.describe, ctx.group(character, who))))


@action()
def passive(
    ctx: Context,
    check: Check,
    *,
    character: Who = None,
    who: Group = None,
    bonus: Bonus = None,
    advantage: Annotated[bool, Option("Add 5.", word="adv")] = False,
    disadvantage: Annotated[bool, Option("Take off 5.", word="dis")] = False,
) -> Passives:
    """Show a passive check: 10 and the bonus, with 5 for advantage or against (5e).

    Examples:
        nsbu passive perception --all
    """
    sheets = [seat.sheet for seat in ctx.group(character, who)]
    playing = [sheet for sheet in sheets if sheet.ruleset.has_passive_checks]
    if not playing:
        raise sheets[0].ruleset.lacks("passive checks")
    declared = declare(bonus=bonus, advantage=advantage, disadvantage=disadvantage)
    declared = declared._replace(check=check_on(playing, check))
    able = [sheet for sheet in playing if declared.check in sheet.die_of]
    if left_out := [sheet.name for sheet in sheets if sheet not in able]:
        ctx.warn(f"Left out, with no passive {declared.check}: {listed(left_out)}.")
    scores = (passive_check(sheet, declared) for sheet in able)
    return Passives(tuple(sorted(scores, key=lambda score: -score.total)))

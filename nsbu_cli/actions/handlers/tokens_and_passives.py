"""Read-only actions that show each hero's tokens or passive check."""

from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import HEROES, Context
from nsbu_cli.actions.framework.results import Character, JsonObject, Warnings
from nsbu_cli.actions.framework.shared_parameters import CharacterParam, CheckParam, GroupParam
from nsbu_cli.actions.steps.opponents import resolve_check
from nsbu_cli.common.parameters import Option
from nsbu_cli.rules.checks.contests import PassiveCheck, passive_check
from nsbu_cli.rules.checks.roll_options import BonusOption, build_declaration


class TokensResult(NamedTuple):
    characters: tuple[Character, ...]
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        return {"tokens": {each.name: each.sheet.tokens for each in self.characters}}


class PassivesResult(NamedTuple):
    scores: tuple[PassiveCheck, ...]  # Highest first.
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        return {"passives": [score._asdict() for score in self.scores]}


@action()
def tokens(
    ctx: Context, character: CharacterParam = None, *, who: GroupParam = None
) -> TokensResult:
    """Show the tokens of every hero who is not away, or of those named.

    Examples:
        nsbu tokens
    """
    who = HEROES if character is None and who is None else who
    return TokensResult(tuple(map(ctx.build_character_result, ctx.resolve_group(character, who))))


@action()
def passive(
    ctx: Context,
    check: CheckParam,
    *,
    character: CharacterParam = None,
    who: GroupParam = None,
    bonus: BonusOption = None,
    advantage: Annotated[bool, Option("Add 5 for advantage.", cli_name="adv")] = False,
    disadvantage: Annotated[bool, Option("Subtract 5 for disadvantage.", cli_name="dis")] = False,
) -> PassivesResult:
    """Show a passive score, which is 10 plus the check's bonus (5e).

    Examples:
        nsbu passive perception --all
    """
    sheets = [file.sheet for file in ctx.resolve_group(character, who)]
    playing = [sheet for sheet in sheets if sheet.ruleset.has_passive_checks]
    if not playing:
        raise sheets[0].ruleset.missing_feature_error("passive checks")
    declaration = build_declaration(bonus=bonus, advantage=advantage, disadvantage=disadvantage)
    declaration = declaration._replace(check=resolve_check(playing, check))
    able = [sheet for sheet in playing if declaration.check in sheet.die_by_check]
    ctx.warn_left_out([s.name for s in sheets if s not in able], f"passive {declaration.check}")
    scores = (passive_check(sheet, declaration) for sheet in able)
    return PassivesResult(tuple(sorted(scores, key=lambda score: -score.total)))

"""A called roll and its chance of passing, as shown on a hero's phone before they roll."""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from nsbu_cli.actions.players.player_view import public_call
from nsbu_cli.actions.players.player_view_types import PublicCall
from nsbu_cli.actions.steps.call_updates import build_call_result
from nsbu_cli.common.errors import Refusal
from nsbu_cli.rules.called_rolls import CallRow
from nsbu_cli.rules.checks.contests import contest_threshold, first_defends
from nsbu_cli.rules.checks.setup import set_up_check
from nsbu_cli.rules.odds.before_rolling import build_odds_table
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.pending_changes import PendingChanges


class HeroCallView(NamedTuple):
    """The public view of a call, with one hero's own check and chance."""

    call: PublicCall
    chance: Fraction | None  # Without tokens. None if the DC is hidden, or there is none yet.
    rivals_total: int | None
    can_injure: bool


def call_view_for_hero(pending: PendingChanges, character: CharacterFile) -> HeroCallView | None:
    row = pending.calls.waiting_for(character.character_id)
    if not (row and (call := build_call_result(pending, row.call))):
        return None
    check, rival, chance = row.terms.check, pending.calls.rival_of(row), None
    own = call._replace(
        check=check, label=character.sheet.ruleset.check_label(check), edge=row.terms.edge
    )
    with suppress(Refusal):  # The sheet may have changed since the call.
        chance = None if row.hides_dc else _chance_to_pass(pending, character, row, rival)
    is_defense = row.terms.is_defense or check == character.sheet.ruleset.defense_skill
    can_injure = is_defense and not row.terms.harmless and call.kind != "turns"
    return HeroCallView(public_call(own), chance, rival.total if rival else None, can_injure)


def _chance_to_pass(
    pending: PendingChanges, character: CharacterFile, row: CallRow, rival: CallRow | None
) -> Fraction | None:
    sheet, terms = character.sheet, row.terms
    if terms.check not in sheet.die_by_check:
        return None
    setup, dc = set_up_check(sheet, terms), terms.dc
    if rival and rival.roll:
        other = pending.roster.by_id[rival.who].sheet
        mine, theirs = (sheet, terms.check), (other, rival.terms.check)
        is_first = pending.calls.rows_of(row.call)[0].who == row.who
        defends = first_defends(mine, theirs) if is_first else not first_defends(theirs, mine)
        level = contest_threshold((other, Roll.model_validate(rival.roll)), defends=defends)
        dc = level if defends else level - sheet.ruleset.passing_total(0)
    if dc is None and setup.roll.difficulty is None:
        return None
    terms = terms._replace(difficulty=setup.roll.difficulty)
    [[found]] = build_odds_table(sheet, terms, [setup.size], None if dc is None else [dc])
    return found.chance

"""Several attacks by one character, as one change."""

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Change, GroupRoll, RollResult
from nsbu_cli.actions.steps.follow_up_saves import after_a_roll
from nsbu_cli.actions.steps.opponents import Opponents, declare_sides
from nsbu_cli.actions.steps.recording_rolls import keep_all
from nsbu_cli.actions.steps.rolling import outcomes_of
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Notice, Refusal
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.storage.character_file import Seat


def roll_multiattack(
    ctx: Context,
    seat: Seat,
    opponents: Opponents,
    declared: Declaration,
    faces: FaceSource,
    own: FaceSource,
) -> GroupRoll:
    """It stops once its target is down, so that the GM can aim the rest elsewhere."""
    if not (seat.sheet.multiattack and opponents.seats):
        lack = f"{seat.name} has no multiattack."
        raise Refusal("Say vs, and whom it is at." if seat.sheet.multiattack else lack, Code.WHO)
    if declared.extra:
        raise Misuse("Extra damage is for one attack. Name that one, or add it afterwards.")
    rolls, advice = list[RollResult](), list[Notice]()
    for place, attack in enumerate(seat.sheet.multiattack):
        if rolls and rolls[-1].record.fells and not ctx.is_rehearsal:
            left = listed(map(seat.sheet.ruleset.label, seat.sheet.multiattack[place:]))
            advice.append(Notice(f"{seat.name} still has {left}."))
            break
        ctx.draft.close_roll(seat)
        aimed = declare_sides(ctx, seat, declared._replace(check=attack), opponents)
        rolls.append(keep_all(ctx, outcomes_of(ctx, aimed, faces, own))[seat])
    *earlier, last = rolls
    return GroupRoll((*(_closed(roll, last.struck) for roll in earlier), last), tuple(advice))


def _closed(roll: RollResult, struck: Change | None) -> RollResult:
    """Its saves are for the target as the last blow has left them."""
    follow_ups = after_a_roll(roll.outcome, roll.record.damage, struck and struck.character)
    return roll._replace(options=(), offers=(), follow_ups=tuple(follow_ups), is_closed=True)

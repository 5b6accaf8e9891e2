"""Rolls several attacks by one character as one change."""

from collections.abc import Iterable, Mapping

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import GroupRoll, RollResult
from nsbu_cli.actions.steps.follow_up_saves import as_follow_ups
from nsbu_cli.actions.steps.opponents import Opponents, declare_sides
from nsbu_cli.actions.steps.recording_rolls import record_rolls
from nsbu_cli.actions.steps.rolling import roll_outcomes
from nsbu_cli.common.errors import ErrorCode, Notice, Refusal, UsageError
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.storage.character_file import CharacterFile


def roll_multiattack(
    ctx: Context,
    file: CharacterFile,
    opponents: Opponents,
    declaration: Declaration,
    faces: FaceSource,
    random_faces: FaceSource,
) -> GroupRoll:
    """Roll each attack in turn. Stop once the target is down, so the GM can redirect the rest."""
    attacks = file.sheet.multiattack
    if not attacks:
        raise Refusal(f"{file.name} has no multiattack.", ErrorCode.WHO)
    if not opponents.files:
        raise Refusal("Name the target of the attack after vs.", ErrorCode.WHO)
    if declaration.extra:
        raise UsageError(
            "Extra damage applies to a single attack. "
            "Roll that attack by itself, or add the damage afterwards with amend."
        )
    declared = (declare_sides(ctx, file, declaration._replace(check=a), opponents) for a in attacks)
    rolls = roll_attacks_in_order(ctx, file, declared, faces, random_faces, may_stop=True)
    advice = []
    if left := format_list(map(file.sheet.ruleset.check_label, attacks[len(rolls) :])):
        message = f"The target is down, so {file.name} can still attack someone else with {left}."
        advice.append(Notice(message))
    if also := file.sheet.features and file.sheet.features.multiattack_also:
        advice.append(Notice(f"This part of the multiattack is left to the GM: {also}."))
    return GroupRoll(rolls, tuple(advice))


def roll_attacks_in_order(
    ctx: Context,
    file: CharacterFile,
    attacks: Iterable[Mapping[CharacterFile, Declaration]],
    *sources: FaceSource,
    may_stop: bool = False,
) -> tuple[RollResult, ...]:
    """Roll each attack, and leave the last one open. With `may_stop`, stop when a target falls."""
    rolls = []
    for attack in attacks:
        ctx.pending.close_roll(file)
        rolls.append(record_rolls(ctx, roll_outcomes(ctx, attack, *sources))[file])
        if may_stop and rolls[-1].record.fells and not ctx.is_dry_run:
            break
    return (*(_as_closed_roll(ctx, roll) for roll in rolls[:-1]), rolls[-1])


def _as_closed_roll(ctx: Context, roll: RollResult) -> RollResult:
    """Mark an earlier attack as closed, and keep the saves that are due after the last one."""
    rows = ctx.pending.consequences
    follow_ups = as_follow_ups(ctx, (rows[each.id] for each in roll.follow_ups))
    return roll._replace(options=(), offers=(), follow_ups=follow_ups, is_closed=True)

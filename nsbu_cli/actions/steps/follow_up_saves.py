"""The saves that a blow calls for next. They are offered to the GM, and never rolled unasked."""

from collections.abc import Iterator

from nsbu_cli.actions.framework.results import Character, FollowUp
from nsbu_cli.common import limits
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.sheets.attacks import Save

_CONCENTRATION_SAVE, _LEAST_DC = "con-save", 10


def after_a_roll(
    outcome: Outcome, damage: int | None, hurt: Character | None
) -> Iterator[FollowUp]:
    """`hurt` is an attack's target, or else whoever rolled."""
    sheet, roll = outcome.sheet, outcome.roll
    if not (hurt and hurt.sheet.can_act):
        return
    attack = sheet.attacks.get(roll.check)
    if attack and attack.then and outcome.verdict.passed:
        cause = f"{sheet.name}'s {sheet.ruleset.label(roll.check)}"
        yield FollowUp(hurt, cause, attack.then, secret=roll.secret)
    yield from (due._replace(secret=roll.secret) for due in after_damage(hurt, damage or 0))


def after_damage(hurt: Character, damage: int) -> Iterator[FollowUp]:
    for effect in hurt.sheet.effects:
        if damage and effect.is_fragile and _CONCENTRATION_SAVE in hurt.sheet.die_of:
            save = Save(_CONCENTRATION_SAVE, min(max(_LEAST_DC, damage // 2), limits.DC.high))
            yield FollowUp(hurt, effect.name, save, is_to_keep=True)

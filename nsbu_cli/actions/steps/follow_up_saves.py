"""The saving throws that follow a hit or damage. They are suggested to the GM, not rolled."""

from collections.abc import Iterator

from nsbu_cli.actions.framework.results import Character, FollowUpSave
from nsbu_cli.common import limits
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.sheets.attacks import ForcedSave

_CONCENTRATION_SAVE, _MIN_CONCENTRATION_DC = "con-save", 10


def saves_after_roll(
    outcome: Outcome, damage: int | None, hurt: Character | None
) -> Iterator[FollowUpSave]:
    """Yield the saves that a roll forces on `hurt`: an attack's target, or else the roller."""
    sheet, roll = outcome.sheet, outcome.roll
    if not (hurt and hurt.sheet.can_act):
        return
    attack = sheet.attacks.get(roll.check)
    if attack and attack.then and outcome.verdict.passed:
        cause = f"{sheet.name}'s {sheet.ruleset.check_label(roll.check)}"
        yield FollowUpSave(hurt, cause, attack.then, secret=roll.secret)
    yield from (due._replace(secret=roll.secret) for due in saves_after_damage(hurt, damage or 0))


def saves_after_damage(hurt: Character, damage: int) -> Iterator[FollowUpSave]:
    for effect in hurt.sheet.effects:
        if damage and effect.is_concentration and _CONCENTRATION_SAVE in hurt.sheet.die_by_check:
            save = ForcedSave(
                _CONCENTRATION_SAVE, min(max(_MIN_CONCENTRATION_DC, damage // 2), limits.DC.high)
            )
            yield FollowUpSave(hurt, effect.name, save, is_concentration=True)

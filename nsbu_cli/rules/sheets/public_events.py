"""The changes to a character that players may see, such as healing and conditions."""

from collections.abc import Iterator
from enum import StrEnum, auto

from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.sheet import Sheet

DOWN, DYING, FALLEN, STABLE = "down", "dying", "fallen: three death saves failed", "stable"
SAVED = "saved, but out"
DEFEATED, FLED = "defeated", "fled"


class PublicEvent(StrEnum):
    """The `field` of a public `Difference`. No event reveals a villain's hit points."""

    DAMAGE = auto()  # The amount dealt, even if fewer hit points were left.
    HEALING = auto()
    INJURY = auto()
    STANDING = auto()
    CONDITION = auto()  # Its value is the condition's description.
    CAUSE = auto()  # Who caused the other events, if it was not a roll or the GM.
    FATE = auto()  # How someone left the table.


def zero_hp_status(sheet: Sheet) -> str | None:
    """Return the status of a character at 0 hit points, or None for any other."""
    if not sheet.is_at_zero_hp:
        return None
    if sheet.villain:
        return DOWN
    if sheet.needs_death_saves:
        return f"{DYING}: {sheet.death_saves}" if any(sheet.death_saves) else DYING
    return FALLEN if sheet.has_failed_death_saves else STABLE


def public_status(sheet: Sheet) -> str | None:
    """Return the status that players see, in any game, or None if the character is up."""
    if sheet.is_dying or sheet.out:
        return DOWN if sheet.is_dying else SAVED
    return zero_hp_status(sheet.without_secret_saves)


def condition_names(sheet: Sheet) -> list[str]:
    return [effect.name for effect in sheet.effects if effect.kind == "condition"]


def public_events_between(before: Sheet, after: Sheet) -> Iterator[Difference]:
    old, new = before.hp, after.hp
    if old and new and old.max == new.max and new.value > old.value:
        amount = True if after.villain else new.value - old.value
        yield Difference(PublicEvent.HEALING, None, None, amount)
    if before.injury != after.injury and not after.villain:
        yield Difference(PublicEvent.INJURY, None, before.injury, after.injury)
    is_villain_down = after.villain and (before.is_at_zero_hp or after.is_at_zero_hp)
    had, has = (
        {e.name: e.description for e in s.effects if e.kind == "condition"} for s in (before, after)
    )
    for name in had | has:
        if (name in had) != (name in has) and not (name == "Prone" and is_villain_down):
            yield Difference(PublicEvent.CONDITION, name, had.get(name), has.get(name))
    if (was := public_status(before)) != (now := public_status(after)):
        yield Difference(PublicEvent.STANDING, None, was, now)

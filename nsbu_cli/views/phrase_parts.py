"""The parts from which a roll, or a change to health or conditions, is described.

The parts have no subject, tense or layout. Each medium adds its own.
"""

from typing import Literal, NamedTuple

from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.rules.games.definitions import is_a_worse_injury
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.public_events import PublicEvent
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.views.phrases import describe_damage, describe_target_number, describe_verdict

ChangeKind = Literal[
    "damaged", "undamaged", "healed", "injured", "improved", "recovered", "gained", "lost"
]


class RollParts(NamedTuple):
    """The phrases that describe a roll. One that does not apply is empty."""

    check: str  # Sword at Ogre
    target: str  # at Ogre
    dice: tuple[tuple[str, int], ...]  # Each die of the chain, with its value.
    bonus: str  # bonus +2
    effects: str  # Bless and Rage
    dc: str  # DC 12
    to_beat: str  # The DC, or in a contest: Vic's 9
    verdict: str  # critical hit
    damage: str  # 7 damage


def roll_parts(roll: RollRecord) -> RollParts:
    target = f"at {roll.target}" if roll.target else ""
    return RollParts(
        check=f"{roll.label} {target}" if target else roll.label,
        target=target,
        dice=tuple((link.die, link.value) for link in roll.chain),
        bonus=f"bonus {roll.bonus:+}" if roll.bonus else "",
        effects=format_list(roll.effects),
        dc="" if roll.dc is None else f"DC {roll.dc}",
        to_beat=describe_target_number(roll),
        verdict=describe_verdict(roll),
        damage="" if roll.damage is None else describe_damage(roll.damage),
    )


class ChangeParts(NamedTuple):
    """Damage, healing, a new injury level, or a condition or effect that was gained or lost."""

    kind: ChangeKind
    what: str = ""  # 3 damage, 2 hp, mild injury, Poisoned
    detail: str = ""  # The injury level, or what the condition does.

    def fill(self, templates: dict[ChangeKind, str], **values: str) -> str:
        """Format this kind's template with `what`, `detail` and any other values."""
        return templates[self.kind].format(what=self.what, detail=self.detail, **values)


PRESENT_TENSE: dict[ChangeKind, str] = {
    "damaged": "takes {what}",
    "undamaged": "takes no damage",
    "healed": "heals {what}",
    "injured": "is hurt: {what}",
    "improved": "is a little better: {what}",
    "recovered": "is healed",
    "gained": "gains {what}",
    "lost": "loses {what}",
}


def change_parts(change: Difference) -> ChangeParts | None:
    """The parts of a sheet difference or a public event. None if it is of no `ChangeKind`."""
    field, name, before, after = change
    match field:
        case PublicEvent.DAMAGE:
            return ChangeParts("damaged" if after else "undamaged", describe_damage(after))
        case PublicEvent.HEALING if after is not True:  # True stands for a villain's hidden amount.
            return ChangeParts("healed", f"{after} hp")
        case PublicEvent.INJURY if after:
            is_worse = is_a_worse_injury(after, before)
            return ChangeParts(
                "injured" if is_worse else "improved", describe_injury(after), str(after)
            )
        case PublicEvent.HEALING | PublicEvent.INJURY:
            return ChangeParts("recovered")
        case PublicEvent.CONDITION | "effects":
            return ChangeParts("gained" if after else "lost", str(name), str(after or ""))
    return None


def describe_injury(level: object) -> str:
    return f"{level} injury"

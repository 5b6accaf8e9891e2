"""The parts from which a roll, or a change to health or conditions, is described.

The parts have no subject, tense or layout. Each medium adds its own.
"""

import re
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
_ADJECTIVE = r"\w+[^e ]ed|Prone|Invisible|Unconscious|Hidden|Concentrating|Dodging|Raging"


class RollParts(NamedTuple):
    """The phrases that describe a roll. One that does not apply is empty."""

    check: str  # Sword at Ogre
    target: str  # at Ogre
    no_roll: str  # chooses to fail
    bonus: str  # bonus +2
    effects: str  # Bless and Rage
    to_beat: str  # DC 12, AC 15 or Vic's 9
    opposition: str  # DC 12, AC 15 or vs Vic's 9
    verdict: str  # critical hit
    damage: str  # 7 damage
    harm: str  # 2 stress, or mild injury
    choices: str  # player chose the DC
    inputs: tuple[str, ...]  # The choices, and "own dice".


def roll_parts(roll: RollRecord) -> RollParts:
    target, to_beat = f"at {roll.target}" if roll.target else "", describe_target_number(roll)
    no_roll = "fails automatically" if roll.is_doomed else "chooses to fail"
    harm = roll.harm and (
        f"{roll.stress} stress" if roll.harm == "stress" else describe_injury(roll.injury)
    )
    chosen = ["the DC" if option == "dc" else option for option in roll.player_chose]
    choices = f"player chose {format_list(chosen)}" if chosen else ""
    return RollParts(
        check=f"{roll.label} {target}" if target else roll.label,
        target=target,
        no_roll="" if roll.chain else no_roll,
        bonus=f"bonus {roll.bonus:+}" if roll.bonus else "",
        effects=format_list(roll.effects) if roll.effects else "",
        to_beat=to_beat,
        opposition=f"vs {to_beat}" if roll.against else to_beat,
        verdict=describe_verdict(roll),
        damage="" if roll.damage is None else describe_damage(roll.damage),
        harm=harm or "",
        choices=choices,
        inputs=tuple(filter(None, (choices, "own dice" * roll.own_dice))),
    )


class ChangeParts(NamedTuple):
    """Damage, healing, a new injury level, or a condition or effect that was gained or lost."""

    kind: ChangeKind
    what: str = ""  # 3 damage, 2 hp, mild injury, Poisoned
    detail: str = ""  # The injury level, or what the condition does.

    def fill(self, templates: dict[ChangeKind, str], **values: str) -> str:
        """Format this kind's template with `what`, `detail` and any other values."""
        return templates[self.kind].format(what=self.what, detail=self.detail, **values)

    @property
    def is_a_state(self) -> bool:
        """Whether the name that was gained or lost can follow "is", as Prone can."""
        return self.kind in ("gained", "lost") and bool(re.fullmatch(_ADJECTIVE, self.what))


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
            kind: ChangeKind = "injured" if is_a_worse_injury(after, before) else "improved"
            return ChangeParts(kind, describe_injury(after), str(after))
        case PublicEvent.HEALING | PublicEvent.INJURY:
            return ChangeParts("recovered")
        case PublicEvent.CONDITION | "effects":
            return ChangeParts("gained" if after else "lost", str(name), str(after or ""))
    return None


def describe_injury(level: object) -> str:
    return f"{level} injury"

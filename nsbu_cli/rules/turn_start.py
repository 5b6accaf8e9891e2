"""The start of a monster's turn: regeneration, recharges, and reminders for the GM."""

import re
from typing import NamedTuple

from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.hit_points import apply_hp_events
from nsbu_cli.rules.sheets.hit_point_state import HpEvent
from nsbu_cli.rules.sheets.sheet import Sheet

# Traits of senses, travel and lore, and those that a turn's start reports in another way.
_UNLISTED_TRAITS = re.compile(
    "Keen |Amphibious|Breath(ing)?$|Telepath|Illumination|Camouflage|False Appearance|Spellcasting"
    "|Rejuvenation|Mimicry|Speak with| Sense$|Scent|Tracker|Recall|Burden|Wakeful|Inscrutable"
    "|Shielded Mind|Divine Awareness|Tunneler|Hag Items|Ephemeral|Legendary Resistance"
)


class Recharge(NamedTuple):
    action: str
    face: int
    recharged: bool


def start_monster_turn(
    sheet: Sheet, faces: FaceSource
) -> tuple[Sheet, int | None, tuple[Recharge, ...]]:
    """Return the sheet, the hit points regenerated (0 if that was stopped), and the recharges."""
    regained, recharges = None, []
    if features := sheet.features:
        regeneration, hp = features.regeneration, sheet.hp
        if regeneration and hp and hp.value != hp.max:
            if not regeneration.is_stopped and (hp.value or regeneration.at_0_hp):
                sheet = apply_hp_events(sheet, HpEvent("heal", regeneration.hp))
            regained = (sheet.hp or hp).value - hp.value
        sheet = with_round_refreshed(sheet)
    for name, attack in sheet.attacks.items():
        if attack.recharge and attack.used:
            face = faces.throw(6)
            recharges.append(Recharge(name, face, face >= attack.recharge))
            if face >= attack.recharge:
                sheet = sheet.changed(attacks=sheet.attacks | {name: attack._replace(used=0)})
    return sheet, regained, tuple(recharges)


def with_round_refreshed(sheet: Sheet) -> Sheet:
    """Refill the legendary actions, and let regeneration work again."""
    if not (old := sheet.features):
        return sheet
    resumed = old.regeneration and old.regeneration.model_copy(update={"is_stopped": False})
    new = old.model_copy(update={"legendary_actions_used": 0, "regeneration": resumed})
    return sheet if new == old else sheet.changed(features=new)


def action_names(sheet: Sheet) -> list[str]:
    """The names of a monster's actions, with those that are spent marked."""
    names = ["Multiattack"] if sheet.multiattack else []
    for name, attack in sheet.attacks.items():
        spent = " (spent)" if attack.uses_left == 0 else ""
        names.append(sheet.ruleset.check_label(name) + spent)
    names += sheet.features.other_actions if sheet.features else ()
    return [*names, "Spellcasting"] if sheet.spellcasting else names


def combat_traits(sheet: Sheet) -> list[str]:
    """The traits that bear on a fight, with the legendary resistance that is left."""
    traits = [trait for trait in sheet.traits if not _UNLISTED_TRAITS.search(trait)]
    if (features := sheet.features) and features.legendary_resistance:
        traits.append(f"Legendary Resistance ({features.legendary_resistance_left} left)")
    return traits

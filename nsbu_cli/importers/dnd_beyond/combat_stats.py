"""A D&D Beyond character's hit points and defences, joined with their AC and attacks."""

from collections.abc import Callable, Collection

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import listed, quoted
from nsbu_cli.common.value_parsing import as_integer, whole_number
from nsbu_cli.importers.dnd_beyond.armour_class import read_ac
from nsbu_cli.importers.dnd_beyond.character import Hero, described
from nsbu_cli.importers.dnd_beyond.modifiers import ABILITY_BY_ID
from nsbu_cli.importers.dnd_beyond.schema import Modifier, objects
from nsbu_cli.importers.dnd_beyond.spell_attacks import spells
from nsbu_cli.importers.dnd_beyond.uncounted_features import uncounted
from nsbu_cli.importers.dnd_beyond.weapon_attacks import weapons
from nsbu_cli.importers.shared.combat_stats import named_attacks
from nsbu_cli.importers.shared.imported_character import Doubt, Fight, dig
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE
from nsbu_cli.rules.sheets.damage_notation import CONDITIONS, DAMAGE_TYPES, NONMAGICAL, Defences

_FIXED_HIT_POINTS = 1  # As `hitPointType` numbers it.
_HIT_POINTS = limits.COUNTER._replace(low=1)
_HIT_DICE = (4, 6, 8, 10, 12)
_DEFENCES = {"resistance": "resists", "immunity": "immune", "vulnerability": "vulnerable"}
_PHYSICAL = ("bludgeoning", "piercing", "slashing")
_GROUPS = {
    "all": DAMAGE_TYPES,
    "bludgeoning-piercing-and-slashing-from-nonmagical-attacks": [
        NONMAGICAL + kind for kind in _PHYSICAL
    ],
    "disease": (),  # These two have no part in a fight that nsbu runs.
    "magical-sleep": (),
}
_IN_ORDER = (*_PHYSICAL, "lightning", "thunder", "poison", "cold", "radiant", "fire", "necrotic")
# What a player may add by hand, by its `type` and `adjustmentId`.
_ADDED: dict[tuple[int | None, int | None], tuple[str, str]] = {
    (2, number): (kind, name)
    for kind, first, force in (
        ("resistance", 1, 47),
        ("immunity", 17, 48),
        ("vulnerability", 33, 49),
    )
    for number, name in [*enumerate((*_IN_ORDER, "acid", "psychic"), first), (force, "force")]
}
_ADDED |= {(1, number): ("immunity", name) for number, name in enumerate(CONDITIONS, 1)}


def read_fight(hero: Hero, taken: Collection[str]) -> Fight:
    def or_doubt(read: Callable[[Hero], int], what: str, option: str) -> int | None:
        try:
            return read(hero)
        except Refusal as refusal:
            hero.doubts.append(Doubt(f"Found no {what}: {refusal}.", option=option))
            return None

    classes = hero.character.classes
    has_hit_dice = any(each.definition.hit_dice is not None for each in classes)
    has_a_total = hero.character.base_hit_points is not None or hero.character.override_hit_points
    fight = Fight(
        hp=or_doubt(_hit_points, "hit points", "hp") if has_hit_dice or has_a_total else None,
        ac=or_doubt(read_ac, "AC", "ac"),
        attacks=named_attacks([*weapons(hero), *spells(hero)], taken, hero.doubts, uncounted(hero)),
        defences=_defences(hero),
        hit_die=or_doubt(_hit_die, "hit die", "hit_die") if has_hit_dice else None,
        death_save=_death_save(hero),
    )
    hero.doubts.extend(hero.notes())
    if passing := [*map(quoted, hero.character.switched_on.values())]:
        hero.doubts.append(
            Doubt(f"Took {listed(passing)} as switched off, since it does not last.")
        )
    if any(each.definition.name == "Artificer" and each.level > 1 for each in classes):
        hero.doubts.append(Doubt("The file holds no infusions. Add any to the AC and attacks."))
    return fight


def _hit_points(hero: Hero) -> int:
    character = hero.character
    if character.override_hit_points:
        return whole_number(character.override_hit_points, _HIT_POINTS, "the maximum")
    if not character.level:
        raise Refusal("the file has no class levels")
    total = _from_hit_dice(hero) + hero.abilities["con"] * character.level
    either_way = _HIT_POINTS._replace(low=-_HIT_POINTS.high)
    total += whole_number(character.bonus_hit_points or 0, either_way, "the change to the maximum")
    for subject in ("hit-points-per-level", "hit-points"):
        for mod in hero.modifiers("bonus", subject):
            if subject == "hit-points" and mod.dice_text:
                continue  # It heals, as a potion does.
            if mod.restriction.strip() or (subject, hero.bucket(mod)) == ("hit-points", "item"):
                raise Refusal(f"nsbu cannot tell whether {described(mod)} lasts")
            own = hero.bucket(mod) == "class" and character.class_of.get(mod.component_id)
            total += hero.size(mod) * (1 if subject == "hit-points" else (own or character).level)
    return whole_number(total, _HIT_POINTS, "the maximum")


def _from_hit_dice(hero: Hero) -> int:
    """With fixed hit points, `baseHitPoints` may still be that of an earlier level."""
    character = hero.character
    dice = [(each, each.definition.hit_dice) for each in character.classes]
    is_fixed = dig(character.preferences, ["hitPointType"]) == _FIXED_HIT_POINTS
    firsts = [die for each, die in dice if each.is_starting_class]
    if is_fixed and len(firsts) == 1 and all(die in _HIT_DICE for _, die in dice):
        return int(sum((die // 2 + 1) * each.level for each, die in dice) + firsts[0] // 2 - 1)
    if character.base_hit_points is None:
        raise Refusal("the file has none")
    span = _HIT_POINTS._replace(low=character.level)
    return whole_number(character.base_hit_points, span, "the sum of the hit dice")


def _hit_die(hero: Hero) -> int:
    sizes = {as_integer(each.definition.hit_dice) for each in hero.character.classes}
    if len(sizes) > 1:
        raise Refusal("the classes have several sizes, and a sheet holds one")
    if (size := sizes.pop()) is None or size not in _HIT_DICE:
        raise Refusal("the class has none of the usual sizes")
    return size


def _death_save(hero: Hero) -> int:
    """An aura, which adds Charisma, needs its paladin conscious."""
    mods = [
        mod
        for mod in hero.modifiers("bonus", "saving-throws")
        if ABILITY_BY_ID.get(mod.stat_id) != "cha"
    ]
    mods += hero.modifiers("bonus", "death-saving-throws")
    total = 0
    for mod in mods:
        try:
            if mod.restriction.strip():
                raise Refusal("it has a condition")
            total += hero.size(mod)
        except Refusal:
            if mod.sub_type != "saving-throws":  # The other saves have told of that already.
                hero.note("Death saves are without {}.", described(mod), (DEATH_SAVE,))
    return total


def _lasting_defences(hero: Hero) -> list[Modifier]:
    """Nothing marks a rage's resistances as passing, but that they cover weapons."""
    blunt = hero.modifiers("resistance", "bludgeoning") if "Rage" in hero.character.features else []
    rages = {("class", mod.component_id) for mod in blunt}
    mods = [mod for mod in hero.active if mod.type in _DEFENCES]
    lasting = [mod for mod in mods if (hero.bucket(mod), mod.component_id) not in rages]
    if len(lasting) < len(mods):
        hero.doubts.append(Doubt("The resistances of a rage do not last, so the sheet has none."))
    return lasting


def _defences(hero: Hero) -> Defences:
    found: dict[str, dict[str, None]] = {kind: {} for kind in _DEFENCES}
    unknown: dict[str, dict[str, None]] = {kind: {} for kind in _DEFENCES}
    for mod in _lasting_defences(hero):
        known = (*DAMAGE_TYPES, *CONDITIONS) if mod.type == "immunity" else DAMAGE_TYPES
        name = mod.sub_type.removesuffix("-damage")
        names = [name] if name in known else _GROUPS.get(name)
        if names is None or (names and mod.restriction.strip()):
            unknown[mod.type][described(mod)] = None
        else:
            found[mod.type] |= dict.fromkeys(names)
    for added in objects(hero.character.custom_defense_adjustments):
        key = as_integer(added.get("type")), as_integer(added.get("adjustmentId"))
        if key in _ADDED:
            found[_ADDED[key][0]][_ADDED[key][1]] = None
        else:
            unknown["resistance"]["a defence that was added by hand"] = None
    for kind, left_out in unknown.items():
        if left_out:
            reason = f"Left out {listed(left_out)}: a sheet holds only plain, lasting defences."
            hero.doubts.append(Doubt(reason, option=_DEFENCES[kind]))
    return Defences(**{_DEFENCES[kind]: tuple(names) for kind, names in found.items()})

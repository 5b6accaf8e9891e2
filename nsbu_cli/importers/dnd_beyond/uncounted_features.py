"""The modifiers and features of a D&D Beyond character that no attack counts."""

import re
from collections.abc import Iterator

from nsbu_cli.importers.dnd_beyond.character import Hero, described
from nsbu_cli.importers.dnd_beyond.schema import Character, Definition, Modifier, objects
from nsbu_cli.importers.dnd_beyond.weapon_attacks import is_on_every_melee_hit
from nsbu_cli.importers.shared.imported_character import check_word, dig
from nsbu_cli.importers.shared.uncounted_features import Uncounted, is_named, uncounted_feature
from nsbu_cli.rules.sheets.damage_notation import DAMAGE_TYPES

# The weapons' rules count these, by their names or by the marks that the player puts on a weapon.
_COUNTED_FEATURES = (
    *("battle-ready", "hex-warrior", "improved-pact-weapon", "martial-arts", "pact-of-the-blade"),
)
_COUNTED_MODIFIERS = re.compile(
    r"(bonus|damage) (melee|ranged|(melee-|ranged-)?weapon|unarmed|one-handed-melee)-attacks"
    r"|bonus ([a-z]+-)?(spell-attacks|spell-save-dc|cantrip-damage)"
    r"|bonus magic-item-attack-with-intelligence|\S+ bonus-damage"
)
_ABOUT_ATTACKS = re.compile(r"damage .*|bonus .*(attack|damage|spell-save-dc).*")


def uncounted(hero: Hero) -> Iterator[Uncounted]:
    """A feature that has a modifier for attacks is judged by that, and any other by its text."""
    kinds = {check_word(str(item.definition.type)) for item in hero.character.inventory}
    with_modifiers = set()
    for mod in hero.active:
        key = f"{mod.type.removeprefix('stacking-')} {mod.sub_type}"
        is_known = _COUNTED_MODIFIERS.fullmatch(key) or (
            mod.type in ("bonus", "damage") and mod.sub_type in kinds
        )
        if not (is_known or _ABOUT_ATTACKS.fullmatch(key)) or _is_an_items_own(hero, mod):
            continue
        with_modifiers.add((hero.bucket(mod), mod.component_id))
        if not (is_on_every_melee_hit(mod) or (is_known and not mod.restriction.strip())):
            yield Uncounted(described(mod), _scope(mod), is_editable=not mod.restriction.strip())
    for bucket, feature in _features(hero.character):
        is_counted = any(is_named(word, feature.name) for word in _COUNTED_FEATURES)
        has_modifiers = feature.id is not None and (bucket, feature.id) in with_modifiers
        if is_counted or has_modifiers or feature.id in hero.character.switched_on:
            continue
        if found := uncounted_feature(feature.name, feature.description):
            yield found


def _scope(mod: Modifier) -> str:
    if mod.sub_type == "bonus-damage":  # Its type is then the name of a spell.
        return mod.type
    return mod.restriction.lower() if mod.sub_type in DAMAGE_TYPES else mod.sub_type


def _is_an_items_own(hero: Hero, mod: Modifier) -> bool:
    """A weapon's extra damage, which is read with the weapon."""
    return hero.bucket(mod) == "item" and mod.type == "damage" and "attacks" not in mod.sub_type


def _features(character: Character) -> Iterator[tuple[str, Definition]]:
    """Each with its bucket of modifiers. A feature that offers options gives way to the choice."""
    offering = {str(option.component_id) for option in character.class_options} - {"None"}
    replaced = {each.affected_class_feature_id for each in character.optional_class_features}
    for feature in (each.definition for each in character.features.values()):
        if feature.id is None or not (str(feature.id) in offering or feature.id in replaced):
            yield "class", feature
    yield from (("race", trait.definition) for trait in character.race.racial_traits)
    for feat in (*objects(character.feats), *objects(dig(character.options, ["feat"]))):
        yield "feat", Definition.model_validate(feat.get("definition") or {})

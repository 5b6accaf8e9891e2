"""Finding the D&D Beyond modifiers and features that imported attacks do not include."""

import re
from collections.abc import Iterator

from nsbu_cli.importers.dnd_beyond.schema import BeyondCharacter, Definition, Modifier, dicts_in
from nsbu_cli.importers.dnd_beyond.weapon_attacks import is_on_every_melee_hit
from nsbu_cli.importers.shared.imported_character import get_nested, slugify_name
from nsbu_cli.importers.shared.uncounted_features import (
    UncountedFeature,
    detect_uncounted_feature,
    name_contains,
)
from nsbu_cli.rules.sheets.damage_notation import DAMAGE_TYPES

# Weapon attacks already include these, by name or through the player's marks on a weapon.
_COUNTED_FEATURES = (
    *("battle-ready", "hex-warrior", "improved-pact-weapon", "martial-arts", "pact-of-the-blade"),
)
_COUNTED_MODIFIERS = re.compile(
    r"(bonus|damage) (melee|ranged|(melee-|ranged-)?weapon|unarmed|one-handed-melee)-attacks"
    r"|bonus ([a-z]+-)?(spell-attacks|spell-save-dc|cantrip-damage)"
    r"|bonus magic-item-attack-with-intelligence|\S+ bonus-damage"
)
_ATTACK_MODIFIER = re.compile(r"damage .*|bonus .*(attack|damage|spell-save-dc).*")


def find_uncounted_features(character: BeyondCharacter) -> Iterator[UncountedFeature]:
    """Yield uncounted features, found by their attack modifiers or else by their text."""
    kinds = {slugify_name(str(item.definition.type)) for item in character.inventory}
    with_modifiers = set()
    for mod in character.active_modifiers:
        key = f"{mod.kind} {mod.sub_type}"
        is_for_weapon_type = mod.type in ("bonus", "damage") and mod.sub_type in kinds
        is_known = is_for_weapon_type or _COUNTED_MODIFIERS.fullmatch(key)
        if not (is_known or _ATTACK_MODIFIER.fullmatch(key)) or _is_item_extra_damage(mod):
            continue
        with_modifiers.add((mod.source, mod.component_id))
        if not (is_on_every_melee_hit(mod) or (is_known and not mod.condition)):
            yield UncountedFeature(mod.description, _attack_scope(mod), not mod.condition)
    for source, feature in _features(character):
        is_counted = any(name_contains(word, feature.name) for word in _COUNTED_FEATURES)
        has_modifiers = feature.id is not None and (source, feature.id) in with_modifiers
        if is_counted or has_modifiers or feature.id in character.active_toggles:
            continue
        if found := detect_uncounted_feature(feature.name, feature.description):
            yield found


def _attack_scope(mod: Modifier) -> str:
    if mod.sub_type == "bonus-damage":  # Its type is then the name of a spell.
        return mod.type
    return mod.restriction.lower() if mod.sub_type in DAMAGE_TYPES else mod.sub_type


def _is_item_extra_damage(mod: Modifier) -> bool:
    """Whether this is an item's extra damage, which is read with the weapon."""
    return mod.source == "item" and mod.type == "damage" and "attacks" not in mod.sub_type


def _features(character: BeyondCharacter) -> Iterator[tuple[str, Definition]]:
    """Yield each feature with its modifier source. A chosen option replaces its parent feature."""
    offering = {str(option.component_id) for option in character.class_options} - {"None"}

    for feature in (each.definition for each in character.features.values()):
        if not (str(feature.id) in offering or feature.id in character.replaced_features):
            yield "class", feature
    yield from (("race", trait.definition) for trait in character.race.racial_traits)
    for feat in (*dicts_in(character.feats), *dicts_in(get_nested(character.options, "feat"))):
        yield "feat", Definition.model_validate(feat.get("definition") or {})

"""Class features that Foundry does not automate: applying the known ones, reporting the rest."""

import re
from collections.abc import Iterator

from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.importers.foundry.active_effects import ActorReader
from nsbu_cli.importers.foundry.activities import ATTACK_KINDS, Activity, weapon_type
from nsbu_cli.importers.foundry.armour_class import is_unarmoured
from nsbu_cli.importers.foundry.data_paths import affects_attacks, canonical_path
from nsbu_cli.importers.foundry.formulas import DamageTerm
from nsbu_cli.importers.foundry.items import ItemReader
from nsbu_cli.importers.foundry.schema import Item
from nsbu_cli.importers.shared.combat_stats import martial_arts_dice
from nsbu_cli.importers.shared.imported_character import get_nested
from nsbu_cli.importers.shared.uncounted_features import (
    CANTRIP,
    SPELL,
    UNARMED,
    WEAPON,
    UncountedFeature,
    detect_uncounted_feature,
    name_contains,
)

_MARTIAL_ARTS, _PACT, _AGONIZING = "martial-arts", "pact-of-the-blade", "agonizing-blast"
# A limit for each feature, since every copy is compared with every attack.
_MAX_FEATURE_COPIES = 20
_MONK_DICE = ("scale.monk.die.die", "scale.monk.martial-arts.die")
_ATTACK_KIND_SCOPES = {"mwak": "melee weapon unarmed", "rwak": "ranged weapon"}
_ATTACK_KIND_SCOPES |= {"msak": "melee spell", "rsak": "ranged spell"}


def attack_source(gear: ItemReader) -> str:
    if gear.item.type == "spell":
        return SPELL if gear.number("level") else CANTRIP
    is_unarmed = gear.raw_value("activity.attack.type.classification") == UNARMED
    return UNARMED if is_unarmed or name_contains(UNARMED, gear.item.identifier) else WEAPON


class ClassFeatures:
    def __init__(self, values: ActorReader) -> None:
        actor, dice = values.actor, values.dice
        self._actor, self._values = actor, values
        # A feature with an active effect on attacks is counted through that effect.
        self._all = [i for i in actor.items if i.type == "feat" and not _changes_attacks(i)]
        self._named = {}
        for word in (_MARTIAL_ARTS, _PACT, _AGONIZING):
            copies = [item for item in self._all if name_contains(word, item.name, item.identifier)]
            self._named[word] = copies[:_MAX_FEATURE_COPIES]
        die = next((dice[name] for name in _MONK_DICE if name in dice), None)
        self._monk_die = int(die[1:]) if die and self._named[_MARTIAL_ARTS] else None
        self._is_unarmoured = is_unarmoured(actor)
        self._counted = {_MARTIAL_ARTS} if self._monk_die or not self._is_unarmoured else set()
        if any(map(self._is_pact_weapon, actor.items)):
            self._counted.add(_PACT)

    def alternative_abilities(self, gear: ItemReader) -> list[str]:
        """Return the abilities that features let this weapon use instead of its usual one."""
        uses_charisma = bool(self._actor.uses_2024_rules) and self._is_pact_weapon(gear.item)
        return ["dex"] * self._is_monk_weapon(gear) + ["cha"] * uses_charisma

    def with_martial_arts(self, gear: ItemReader, use: Activity) -> Activity:
        if not (self._monk_die and use.damage and self._is_monk_weapon(gear)):
            return use
        formula = use.damage[0].formula.replace("@abilities.str.mod", "@mod")
        first, plus, rest = (part.strip() for part in formula.partition("+"))
        if first == "1":  # A plain unarmed strike has no die.
            first, plus, rest = "", "+", rest or "@mod"
        formula = martial_arts_dice(first, self._monk_die) + plus + rest
        return use._replace(damage=[use.damage[0]._replace(formula=formula), *use.damage[1:]])

    def agonizing_blast(self, gear: ItemReader, terms: list[DamageTerm]) -> list[DamageTerm]:
        """Return the Charisma damage to add to a cantrip, unless `terms` already has a number."""
        if not (features := self._named[_AGONIZING]) or attack_source(gear) != CANTRIP:
            return []
        charisma, numbers = self._values.modifier("cha"), [t.number for t in terms if t.number]
        word = gear.item.identifier
        is_chosen = any(name_contains(word, each.name, each.identifier) for each in features) or (
            word == "eldritch-blast" and not self._actor.uses_2024_rules
        )
        if charisma in numbers or (is_chosen and not numbers):
            self._counted.add(_AGONIZING)
        return [DamageTerm("", charisma)] if is_chosen and not numbers else []

    def uncounted(self) -> Iterator[UncountedFeature]:
        """Yield the features that no attack includes. Call this after building the attacks."""
        counted = {id(item) for word in self._counted for item in self._named[word]}
        for item in self._all:
            is_limited = item.raw_value("uses", "max") not in (None, "", 0, "0")
            text = None if is_limited else item.raw_value("description", "value")
            found = detect_uncounted_feature(item.name, text, item.identifier)
            if found and id(item) not in counted:
                yield found
        for path, source, change in self._values.unused_changes(affects_attacks):
            scope = re.sub("|".join(ATTACK_KINDS), lambda kind: _ATTACK_KIND_SCOPES[kind[0]], path)
            yield UncountedFeature(f"{quoted(change.value)} from {quoted(source)}", scope)
        for part in ("attack", "damage"):
            stored = self._values.raw_value(f"rolls.{part}")
            for kind in stored if isinstance(stored, dict) else ():
                if kind not in ATTACK_KINDS and (bonus := get_nested(stored, kind, "bonus")):
                    yield UncountedFeature(f"the {part} bonus {quoted(bonus)}", kind)

    def _is_monk_weapon(self, gear: ItemReader) -> bool:
        if not (self._monk_die and self._is_unarmoured and gear.item.type == "weapon"):
            return False
        kind, properties = weapon_type(gear), {*gear.string_set("properties")}
        if attack_source(gear) == UNARMED:
            return True
        if self._actor.uses_2024_rules:
            return kind == "simpleM" or (kind == "martialM" and "lgt" in properties)
        is_shortsword = name_contains("shortsword", gear.text("type.baseItem"), gear.name)
        return is_shortsword or (kind == "simpleM" and not properties & {"two", "hvy"})

    def _is_pact_weapon(self, weapon: Item) -> bool:
        """Whether the weapon has the enchantment that Pact of the Blade gives its bonded weapon."""
        ids = {item.id for item in self._named[_PACT]}
        return bool(ids) and any(
            ids & {*effect.origin.split(".")} or name_contains("pact-weapon", effect.name)
            for effect in weapon.enchantments
        )


def _changes_attacks(feature: Item) -> bool:
    return any(
        affects_attacks(canonical_path(change.key))
        for effect in feature.transferred_effects
        if effect.is_enabled
        for change in effect.changes or ()
    )

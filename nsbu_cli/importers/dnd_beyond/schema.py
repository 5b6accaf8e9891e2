"""Pydantic models of a D&D Beyond export, and the selection of its active modifiers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.importers.shared.imported_character import ExportModel, FailFastList, get_nested
from nsbu_cli.rules.games.definitions import ABILITIES

ABILITY_BY_ID: dict[int | None, str] = dict(enumerate(ABILITIES, 1))
PROFICIENCY_BONUS, ATTUNED_ITEMS = 1, 2  # The values of `bonusTypes`.
MELEE, RANGED = 1, 2  # The values of `attackType`.
_FIRST_SOURCE_OF_2024 = 145


def dicts_in(value: Any) -> list[dict[str, Any]]:
    """Return the dicts in a list, or an empty list if the value is not a list."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


class Stat(ExportModel):
    id: int
    value: int | None = None


class Modifier(ExportModel):
    type: str = ""
    sub_type: str = ""
    value: Any = None
    stat_id: int | None = None
    dice: Any = None
    die: Any = None  # The name for `dice` in older files and in spells.
    bonus_types: FailFastList[int] = Field(default_factory=list)
    restriction: str = ""
    component_id: int | None = None
    component_type_id: int | None = None
    available_to_multiclass: bool = True
    is_granted: bool = True  # False for what the player picked.
    source: Any = None  # Set by `active_modifiers`, to a group such as 'race', 'class' or 'item'.

    @property
    def kind(self) -> str:
        return self.type.removeprefix("stacking-")

    @property
    def ability(self) -> str | None:
        return ABILITY_BY_ID.get(self.stat_id)

    @property
    def condition(self) -> str:
        return self.restriction.strip()

    @property
    def description(self) -> str:
        size = self.dice_text or self.value
        amount = "" if size is None else f" of {quoted(size)}"
        condition = f" ({quoted(self.restriction)})" if self.condition else ""
        return f"{quoted(f'{self.type} to {self.sub_type}')}{amount}{condition}"

    @property
    def dice_text(self) -> str:
        dice = self.dice or self.die
        return str((dice.get("diceString") if isinstance(dice, dict) else dice) or "")

    @property
    def raises_a_score(self) -> bool:
        return self.type == "bonus" and self.sub_type.endswith("-score")


class Named(ExportModel):
    name: str = ""


class Source(ExportModel):
    source_id: int = 0


class Definition(Named):
    required_level: Any = None
    description: Any = None
    id: int | None = None
    granted_feats: FailFastList[Named] = Field(default_factory=list)


class DefinitionHolder(ExportModel):
    definition: Definition = Field(default_factory=Definition)
    # For a class feature: a value that grows with level, such as a monk's die.
    level_scale: Any = None
    component_id: Any = None  # For an option: the id of the feature that offers it.


class ItemDefinition(Named):
    """An item type. A staff keeps its weapon statistics under `weapon_behaviors`."""

    id: int | None = None
    entity_type_id: int | None = None
    base_item_id: Any = None  # The id of the ordinary weapon that this is based on.
    base_type_id: Any = None
    can_equip: bool = True
    can_attune: bool = False
    is_consumable: bool = False
    magic: Any = None
    armor_class: Any = None
    armor_type_id: Any = None
    type: Any = None
    attack_type: Any = None
    category_id: Any = None
    damage: Any = None
    fixed_damage: Any = None
    damage_type: Any = None
    properties: Any = None
    is_monk_weapon: Any = None
    weapon_behaviors: Any = None
    granted_modifiers: Any = None


class Item(ExportModel):
    id: Any = None
    entity_type_id: Any = None
    definition: ItemDefinition = Field(default_factory=ItemDefinition)
    equipped: bool = False
    is_attuned: bool = False

    @property
    def key(self) -> tuple[object, object]:
        return self.id, self.entity_type_id

    @property
    def in_use(self) -> bool:
        kind = self.definition
        is_ready = self.equipped if kind.can_equip else kind.can_attune or not kind.is_consumable
        return is_ready and (self.is_attuned or not kind.can_attune)


class ClassDefinition(Named):
    hit_dice: Any = None
    spell_casting_ability_id: Any = None
    spell_prepare_type: Any = None
    sources: FailFastList[Source] = Field(default_factory=list)


class CharacterClass(ExportModel):
    id: Any = None
    subclass_definition: Any = None
    level: Annotated[int, Field(ge=0, le=30)] = 0
    is_starting_class: bool = True
    definition: ClassDefinition = Field(default_factory=ClassDefinition)
    class_features: FailFastList[DefinitionHolder] = Field(default_factory=list)


class Race(ExportModel):
    racial_traits: FailFastList[DefinitionHolder] = Field(default_factory=list)


class FeatureReplacement(ExportModel):
    affected_class_feature_id: int | None = None
    affected_racial_trait_id: int | None = None


class ManualEdit(ExportModel):
    type_id: int | None = None
    value_id: Any = None
    value_type_id: Any = None
    value: Any = None


class CustomProficiency(Named):
    type: Any = None  # 1 for a skill, 2 for a tool, and 3 for a language.
    stat_id: int | None = None
    proficiency_level: int | None = None
    misc_bonus: Any = None
    magic_bonus: Any = None
    override: Any = None


class BeyondCharacter(ExportModel):
    name: str = ""
    stats: FailFastList[Stat]
    bonus_stats: FailFastList[Stat] = Field(default_factory=list)
    override_stats: FailFastList[Stat] = Field(default_factory=list)
    race: Race = Field(default_factory=Race)
    classes: FailFastList[CharacterClass] = Field(default_factory=list)
    background: DefinitionHolder = Field(default_factory=DefinitionHolder)
    inventory: FailFastList[Item] = Field(default_factory=list)
    modifiers: dict[str, FailFastList[Modifier] | None] = Field(
        default_factory=dict, fail_fast=True
    )
    character_values: FailFastList[ManualEdit] = Field(default_factory=list)
    optional_class_features: FailFastList[FeatureReplacement] = Field(default_factory=list)
    optional_origins: FailFastList[FeatureReplacement] = Field(default_factory=list)
    custom_proficiencies: FailFastList[CustomProficiency] = Field(default_factory=list)
    base_hit_points: Any = None
    bonus_hit_points: Any = None
    override_hit_points: Any = None
    preferences: Any = None
    custom_defense_adjustments: Any = None
    # These make up most of a file, and little of them is needed, so they are not validated here.
    options: Any = None
    feats: Any = None
    class_spells: Any = None
    spells: Any = None

    @cached_property
    def level(self) -> int:
        return sum(taken.level for taken in self.classes)

    @cached_property
    def class_options(self) -> list[DefinitionHolder]:
        return [*map(DefinitionHolder.model_validate, dicts_in(get_nested(self.options, "class")))]

    @cached_property
    def active_toggles(self) -> dict[int | None, str]:
        """Map id to name for temporary options that are switched on, such as a rage."""
        chosen = (option.definition for option in self.class_options)
        return {each.id: each.name for each in chosen if each.name.startswith("Activate ")}

    @cached_property
    def class_by_feature_id(self) -> dict[int | None, CharacterClass]:
        """Map the id of each class feature and option to its class."""
        found = {f.definition.id: taken for taken in self.classes for f in taken.class_features}
        for option in self.class_options:
            if taken := found.get(try_parse_int(option.component_id)):
                found.setdefault(option.definition.id, taken)
        return {key: taken for key, taken in found.items() if key is not None}

    @cached_property
    def has_2024_background(self) -> bool:
        """Whether the background raises ability scores, as in the 2024 rules."""
        feats = self.background.definition.granted_feats
        return any("Ability Score" in feat.name for feat in feats)

    @cached_property
    def classes_of_2024(self) -> set[str]:
        return {
            taken.definition.name
            for taken in self.classes
            if any(each.source_id >= _FIRST_SOURCE_OF_2024 for each in taken.definition.sources)
        }

    @cached_property
    def features(self) -> dict[str, DefinitionHolder]:
        """Map names to the chosen options and the class features of the levels reached so far."""
        reached = [
            feature
            for taken in self.classes
            for feature in taken.class_features
            if (try_parse_int(feature.definition.required_level) or 0) <= taken.level
        ]
        return {each.definition.name: each for each in (*reached, *self.class_options)}

    @cached_property
    def attuned_item_count(self) -> int:
        return sum(item.is_attuned for item in self.inventory)

    @cached_property
    def replaced_increases(self) -> list[Modifier]:
        """Return the race's score increases that the player has moved. Old exports keep both."""
        traits = {trait.definition.id for trait in self.race.racial_traits}
        increases = [mod for mod in self._from_race() if mod.raises_a_score]
        standard = [mod for mod in increases if mod.component_id in traits]
        moved = [mod for mod in increases if mod.component_id not in traits and not mod.is_granted]
        sizes = [Counter(str(mod.value) for mod in group) for group in (standard, moved)]
        return standard if sizes[0] == sizes[1] else []

    @cached_property
    def active_modifiers(self) -> list[Modifier]:
        replaced = set(map(id, self.replaced_increases))
        groups: dict[str, Iterable[Modifier]] = {
            "race": (mod for mod in self._from_race() if id(mod) not in replaced),
            "class": self._from_classes(),
            "item": self._from_items_in_use(),
        }
        groups |= {name: mods or () for name, mods in self.modifiers.items() if name not in groups}
        return [mod.model_copy(update={"source": name}) for name in groups for mod in groups[name]]

    def _from_race(self) -> Iterator[Modifier]:
        replaced = {each.affected_racial_trait_id for each in self.optional_origins} - {None}
        for mod in self.modifiers.get("race") or ():
            is_superseded = mod.raises_a_score and self.has_2024_background
            if not (is_superseded or mod.component_id in replaced):
                yield mod

    @cached_property
    def replaced_features(self) -> set[int | None]:
        """Return the ids of the class features that optional features replace."""
        return {each.affected_class_feature_id for each in self.optional_class_features} - {None}

    def _from_classes(self) -> Iterator[Modifier]:
        later_classes = (each for each in self.classes if not each.is_starting_class)
        multiclassed = {f.definition.id for each in later_classes for f in each.class_features}
        inactive = {*self.replaced_features, *self.active_toggles} - {None}
        for mod in self.modifiers.get("class") or ():
            is_withheld = not mod.available_to_multiclass and mod.component_id in multiclassed
            if not (is_withheld or mod.component_id in inactive):
                yield mod

    def _from_items_in_use(self) -> Iterator[Modifier]:
        """Yield the modifiers of items in use. Two copies of one item do not stack.

        An id is unique only within an entity type, so items are matched on both.
        """
        owned: Counter[tuple[int | None, int | None]] = Counter()
        in_use = set()
        for item in self.inventory:
            definition = item.definition
            for key in {(definition.id, definition.entity_type_id), (definition.id, None)}:
                owned[key] += 1
                if item.in_use:
                    in_use.add(key)
        seen: Counter[str] = Counter()
        for mod in self.modifiers.get("item") or ():
            key = (mod.component_id, mod.component_type_id)
            key = key if key in owned else (mod.component_id, None)
            if key in in_use:
                if seen[repr(mod)] % owned[key] == 0:
                    yield mod
                seen[repr(mod)] += 1

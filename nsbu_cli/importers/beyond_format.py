"""The parts of a D&D Beyond character that bear on its bonuses, and which modifiers apply."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from nsbu_cli.importers.common import Part


class Stat(Part):
    id: int
    value: int | None = None


class Modifier(Part):
    type: str = ""
    sub_type: str = ""
    value: Any = None
    stat_id: int | None = None
    dice: Any = None
    restriction: str = ""
    component_id: int | None = None
    component_type_id: int | None = None
    available_to_multiclass: bool = True


class Named(Part):
    name: str = ""


class Definition(Named):
    id: int | None = None
    entity_type_id: int | None = None
    can_attune: bool = False
    granted_feats: list[Named] = Field(default_factory=list)


class Defined(Part):
    definition: Definition = Field(default_factory=Definition)


class Item(Defined):
    equipped: bool = False
    is_attuned: bool = False

    @property
    def in_use(self) -> bool:
        return self.equipped and (self.is_attuned or not self.definition.can_attune)


class CharacterClass(Part):
    level: Annotated[int, Field(ge=0, le=30)] = 0
    is_starting_class: bool = True
    class_features: list[Defined] = Field(default_factory=list)


class ManualEdit(Part):
    type_id: int | None = None
    value_id: Any = None
    value: Any = None


class Character(Part):
    name: str = ""
    stats: list[Stat]
    bonus_stats: list[Stat] = Field(default_factory=list)
    override_stats: list[Stat] = Field(default_factory=list)
    classes: list[CharacterClass] = Field(default_factory=list)
    background: Defined = Field(default_factory=Defined)
    inventory: list[Item] = Field(default_factory=list)
    modifiers: dict[str, list[Modifier] | None] = Field(default_factory=dict)
    character_values: list[ManualEdit] = Field(default_factory=list)

    @cached_property
    def uses_2024_rules(self) -> bool:
        """There the background raises scores, where the race did before."""
        return any(
            "Ability Score" in feat.name for feat in self.background.definition.granted_feats
        )

    def active_modifiers(self) -> Iterator[Modifier]:
        second_class_features = {
            feature.definition.id
            for taken in self.classes
            if not taken.is_starting_class
            for feature in taken.class_features
        }
        race_raises_scores = not self.uses_2024_rules
        for bucket, modifiers in self.modifiers.items():
            for mod in (
                self._from_items_in_use(modifiers or []) if bucket == "item" else modifiers or []
            ):
                first_class_only = bucket == "class" and not mod.available_to_multiclass
                racial_score = (
                    bucket == "race" and mod.type == "bonus" and mod.sub_type.endswith("-score")
                )
                if first_class_only and mod.component_id in second_class_features:
                    continue
                if race_raises_scores or not racial_score:
                    yield mod

    def _from_items_in_use(self, modifiers: list[Modifier]) -> Iterator[Modifier]:
        """An id is unique only within a kind of item, and two of one item do not stack."""
        owned: Counter[tuple[int | None, int | None]] = Counter()
        in_use = set()
        for item in self.inventory:
            for key in {
                (item.definition.id, kind) for kind in (item.definition.entity_type_id, None)
            }:
                owned[key] += 1
                if item.in_use:
                    in_use.add(key)
        seen: Counter[str] = Counter()
        for mod in modifiers:
            key = (mod.component_id, mod.component_type_id)
            key = key if key in owned else (mod.component_id, None)
            if key in in_use:
                if seen[repr(mod)] % owned[key] == 0:
                    yield mod
                seen[repr(mod)] += 1

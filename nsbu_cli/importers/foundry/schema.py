"""Pydantic models of a Foundry VTT dnd5e actor, and the selection of its active effects."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    AliasPath,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
)

from nsbu_cli.importers.shared.imported_character import (
    ExportModel,
    FailFastList,
    get_nested,
    slugify_name,
)

_SYSTEM = AliasChoices("system", "data")  # Renamed in dnd5e 2.0.
_ITEM_EFFECTS_VERSION = 3  # Before this version, the actor holds copies of its items' effects.
_MODES = {0: "custom", 1: "multiply", 2: "add", 3: "downgrade", 4: "upgrade", 5: "override"}
_PRIORITIES = {name: mode * 10 for mode, name in _MODES.items()} | {"subtract": 20}
_NO_CONDITION: tuple[object, ...] = (None, "", "{}", "[]", {}, [])


class EffectChange(ExportModel):
    key: str
    mode: int = 0
    type: str = ""  # Foundry 14's name for the mode.
    value: Any = ""
    priority: float | None = None
    conditions: Any = None

    @property
    def operation(self) -> str:
        return self.type or _MODES.get(self.mode, "")

    @property
    def order(self) -> float:
        return _PRIORITIES.get(self.operation, 0) if self.priority is None else self.priority


class Duration(ExportModel):
    seconds: float = 0
    rounds: float = 0
    turns: float = 0
    value: float = 0  # These three fields are from Foundry 14 on.
    expiry: Any = None
    expired: bool = False


class ActiveEffect(ExportModel):
    name: str = Field("an effect", validation_alias=AliasChoices("name", "label"))
    type: str = "base"
    origin: str = ""
    disabled: bool = False
    transfer: bool = False
    duration: Duration = Field(default_factory=Duration)
    conditions: Any = Field(None, validation_alias=AliasPath("system", "conditions"))
    old_changes: FailFastList[EffectChange] | None = Field(None, alias="changes")
    new_changes: FailFastList[EffectChange] | None = Field(
        [], validation_alias=AliasPath("system", "changes")
    )

    @field_validator("old_changes", "new_changes", mode="wrap")
    @classmethod
    def _none_if_invalid(cls, value: object, read: ValidatorFunctionWrapHandler) -> Any:
        try:
            return read(value)
        except ValidationError:
            return None

    @property
    def changes(self) -> list[EffectChange] | None:
        """Return the effect's changes, or None if their format or location is unknown."""
        has_only_old = self.new_changes == [] and self.old_changes
        is_new = "new_changes" in self.model_fields_set and not has_only_old
        return self.new_changes if is_new else self.old_changes

    @property
    def is_enabled(self) -> bool:
        return not (self.disabled or self.duration.expired)

    @property
    def signature(self) -> str:
        return repr([(c.key, c.operation, c.value) for c in self.changes or ()])

    def why_not_permanent(self, change: EffectChange) -> str | None:
        time = self.duration
        if time.seconds or time.rounds or time.turns or time.value or time.expiry:
            return "it wears off"
        is_plain = self.conditions in _NO_CONDITION and change.conditions in _NO_CONDITION
        return None if is_plain else "it has a condition"


class ItemSystem(ExportModel):
    levels: Annotated[int, Field(ge=0, le=30)] = 0
    identifier: str = ""
    equipped: bool = True
    attunement: Any = None
    attuned: bool = False
    source: Any = None
    ability: Any = None  # These three are a tool's, in files from before actors listed their tools.
    proficient: Any = None
    bonus: Any = None


class Item(ExportModel):
    id: str = Field("", alias="_id")
    name: str = "an item"
    type: str = ""
    system: ItemSystem = Field(default_factory=ItemSystem, validation_alias=_SYSTEM)
    effects: FailFastList[ActiveEffect] = Field(default_factory=list)
    # These two are not validated, since they are read only for items that matter in combat.
    stored: Any = Field(None, validation_alias=_SYSTEM)
    flags: Any = None

    def raw_value(self, *keys: str) -> Any:
        return get_nested(self.stored, *keys)

    @property
    def identifier(self) -> str:
        return self.system.identifier or slugify_name(self.name)

    @property
    def enchantments(self) -> list[ActiveEffect]:
        """Return the applied enchantments. One that is only offered has no origin, or this item."""
        return [
            effect
            for effect in self.effects
            if effect.type == "enchantment" and effect.is_enabled
            if effect.origin.rpartition(".")[2] not in ("", self.id)
        ]

    @property
    def is_attuned(self) -> bool:
        return self.system.attuned or self.system.attunement in (2, "2")

    @cached_property
    def lacks_attunement(self) -> bool:
        needs = [self.system.attunement]
        for effect in self.enchantments:
            needs += [c.value for c in effect.changes or () if c.key == "system.attunement"]
        return needs[-1] in (1, "1", "required") and not self.system.attuned

    @property
    def in_use(self) -> bool:
        return self.system.equipped and not self.lacks_attunement

    @property
    def transferred_effects(self) -> list[ActiveEffect]:
        """Return the effects that apply to the item's holder, which excludes enchantments."""
        return [each for each in self.effects if each.transfer and each.type != "enchantment"]


class FoundryActor(ExportModel):
    name: str = ""
    system: dict[str, Any] = Field(validation_alias=_SYSTEM)
    items: FailFastList[Item] = Field(default_factory=list)
    effects: FailFastList[ActiveEffect] = Field(default_factory=list)
    flags: dict[str, Any] = Field(default_factory=dict)
    old_layout: Any = Field(None, alias="data")
    saved_by: Any = Field(None, alias="_stats")

    @property
    def version(self) -> int | None:
        """Return the major version of dnd5e, if the file gives it."""
        return 1 if self.old_layout is not None else self.major_version("systemVersion")

    def major_version(self, key: str) -> int | None:
        text = get_nested(self.saved_by, key) or get_nested(self.flags, "exportSource", key)
        found = re.match(r"\d{1,3}", str(text))
        return int(found[0]) if found else None

    @cached_property
    def classes(self) -> list[Item]:
        return [item for item in self.items if item.type == "class"]

    @cached_property
    def level(self) -> int:
        return sum(item.system.levels for item in self.classes)

    @cached_property
    def uses_2024_rules(self) -> bool | None:
        """Whether the actor uses the 2024 rules, or None if the file leaves that open."""
        for source in (item.system.source for item in self.classes):
            if isinstance(source, dict) and source.get("rules"):
                return str(source["rules"]) == "2024"
        return None if (self.version or 0) >= 4 else False

    def active_effects(self) -> Iterator[tuple[str, ActiveEffect]]:
        """Yield each active effect once, with the name of its source."""
        version = self.version
        may_hold_copies = version is None or version < _ITEM_EFFECTS_VERSION
        by_id = {item.id: item for item in self.items if item.id}
        by_signature = {
            effect.signature: item
            for item in sorted(self.items, key=lambda item: item.in_use)
            for effect in item.transferred_effects
        }
        for effect in self.effects:
            item = by_id.get(effect.origin.rpartition(".")[2]) or by_signature.get(effect.signature)
            if effect.is_enabled and not (may_hold_copies and item and not item.in_use):
                yield effect.name, effect
        if may_hold_copies and version is not None:
            return
        copied = {effect.signature for effect in self.effects} if may_hold_copies else set()
        for item in self.items:
            for effect in item.transferred_effects if item.in_use else ():
                if effect.is_enabled and effect.signature not in copied:
                    yield item.name, effect

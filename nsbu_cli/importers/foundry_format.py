"""The parts of a Foundry VTT dnd5e actor that bear on its bonuses, and which effects apply."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, Field

from nsbu_cli.importers.common import Part

_SYSTEM = AliasChoices("system", "data")  # Renamed in dnd5e 2.0.
_EFFECTS_STAY_ON_ITEMS = 3  # From this version on. Before it, the actor holds copies.


class Change(Part):
    key: str = ""
    mode: int = 0
    value: Any = ""
    priority: float | None = None

    @property
    def order(self) -> float:
        return self.mode * 10 if self.priority is None else self.priority


class Duration(Part):
    seconds: float = 0
    rounds: float = 0
    turns: float = 0


class Effect(Part):
    name: str = Field("an effect", validation_alias=AliasChoices("name", "label"))
    type: str = "base"
    origin: str = ""
    disabled: bool = False
    transfer: bool = False
    duration: Duration = Field(default_factory=Duration)
    changes: list[Change] = Field(default_factory=list)

    @property
    def is_passing(self) -> bool:
        return bool(self.duration.seconds or self.duration.rounds or self.duration.turns)

    @property
    def signature(self) -> str:
        return repr([(change.key, change.mode, change.value) for change in self.changes])


class ItemSystem(Part):
    levels: Annotated[int, Field(ge=0, le=30)] = 0
    identifier: str = ""
    equipped: bool = True
    attunement: Any = None
    attuned: bool = False
    source: Any = None


class Item(Part):
    id: str = Field("", alias="_id")
    name: str = "an item"
    type: str = ""
    system: ItemSystem = Field(default_factory=ItemSystem, validation_alias=_SYSTEM)
    effects: list[Effect] = Field(default_factory=list)

    @property
    def in_use(self) -> bool:
        lacks_attunement = (
            self.system.attunement in (1, "1", "required") and not self.system.attuned
        )
        return self.system.equipped and not lacks_attunement

    @property
    def lent_effects(self) -> list[Effect]:
        """An enchantment changes an item, and never the one who holds it."""
        return [
            effect for effect in self.effects if effect.transfer and effect.type != "enchantment"
        ]


class Actor(Part):
    name: str = ""
    system: dict[str, Any] = Field(validation_alias=_SYSTEM)
    items: list[Item] = Field(default_factory=list)
    effects: list[Effect] = Field(default_factory=list)
    flags: dict[str, Any] = Field(default_factory=dict)
    old_layout: Any = Field(None, alias="data")
    saved_by: Any = Field(None, validation_alias=AliasPath("_stats", "systemVersion"))
    exported_by: Any = Field(
        None, validation_alias=AliasPath("flags", "exportSource", "systemVersion")
    )

    @property
    def version(self) -> int | None:
        """The major version of dnd5e, if the file tells it."""
        if self.old_layout is not None:
            return 1
        found = re.match(r"\d{1,3}", str(self.saved_by or self.exported_by))
        return int(found[0]) if found else None

    @cached_property
    def classes(self) -> list[Item]:
        return [item for item in self.items if item.type == "class"]

    @cached_property
    def uses_2024_rules(self) -> bool | None:
        """None where the world may be set to either edition and the classes do not say."""
        for source in (item.system.source for item in self.classes):
            if isinstance(source, dict) and source.get("rules"):
                return str(source["rules"]) == "2024"
        return None if (self.version or 0) >= 4 else False

    def active_effects(self) -> Iterator[tuple[str, Effect]]:
        """Each effect in force, once, with the name of what causes it."""
        version = self.version
        may_hold_copies = version is None or version < _EFFECTS_STAY_ON_ITEMS
        by_id = {item.id: item for item in self.items if item.id}
        lenders = {
            effect.signature: item
            for item in sorted(self.items, key=lambda item: item.in_use)
            for effect in item.lent_effects
        }
        for effect in self.effects:
            item = by_id.get(effect.origin.rpartition(".")[2]) or lenders.get(effect.signature)
            if not effect.disabled and not (may_hold_copies and item and not item.in_use):
                yield effect.name, effect
        if may_hold_copies and version is not None:
            return
        copied = {effect.signature for effect in self.effects} if may_hold_copies else set()
        for item in self.items:
            for effect in item.lent_effects if item.in_use else ():
                if not effect.disabled and effect.signature not in copied:
                    yield item.name, effect

"""A Foundry actor's armour class."""

from collections.abc import Iterator

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.importers.foundry.active_effects import ActorReader, unresolved_change_error
from nsbu_cli.importers.foundry.data_paths import affects_combat
from nsbu_cli.importers.foundry.formulas import evaluate_strictly, formula_error
from nsbu_cli.importers.foundry.items import ItemReader, as_text, collection_entries
from nsbu_cli.importers.foundry.schema import FoundryActor, Item
from nsbu_cli.importers.shared.combat_stats import armour_class
from nsbu_cli.rules.games.definitions import ABILITIES

_UNARMOURED = {  # The base, and the abilities that add to it.
    "unarmored": (10, "dex"),
    "mage": (13, "dex"),
    "draconic": (13, "dex"),
    "unarmoredmonk": (10, "dex", "wis"),
    "unarmoredbarb": (10, "dex", "con"),
    "unarmoredbard": (10, "dex", "cha"),
}
_WITHOUT_A_SHIELD = ("unarmoredmonk", "unarmoredbard")
_BODY_ARMOUR = ("light", "medium", "heavy", "natural")


def read_ac(values: ActorReader) -> int:
    has_several = values.raw_value("attributes.ac.calcs") is not None  # dnd5e 6 and later.
    way = values.string("attributes.ac.calc")
    if override := values.strict_number("attributes.ac.override"):
        return override
    if way == "flat":
        return values.strict_number("attributes.ac.flat", is_required=True)
    if way or has_several:
        armour = _ArmourClassCalculator(values)
        total = armour.best_base_ac() if has_several else armour.base_ac(way)
        total += _item_ac(armour.shield) if armour.shield else 0
        total += values.strict_number("attributes.ac.bonus")
        total = max(total, values.strict_number("attributes.ac.min"))
    else:  # Before dnd5e 1.4, the player typed it in.
        total = values.strict_number("attributes.ac.value", is_required=True)
    for path, source, change in values.unused_changes(affects_combat):
        if path.startswith("attributes.ac") and not path.endswith((".flat", ".formula")):
            raise unresolved_change_error(source, change)
    return total


def is_unarmoured(actor: FoundryActor) -> bool:
    """Whether the actor wears neither armour nor a shield."""
    return not any(_is_worn(item, (*_BODY_ARMOUR, "shield")) for item in actor.items)


class _ArmourClassCalculator:
    def __init__(self, values: ActorReader) -> None:
        self._values = values
        self.shield = _worn_item(values, ("shield",))
        self.body_armour = _worn_item(values, _BODY_ARMOUR)

    def base_ac(self, way: str) -> int:
        """Return the base AC by one calculation. Before dnd5e 6, an actor has only one."""
        if way == "natural":
            return self._values.strict_number("attributes.ac.flat", is_required=True)
        if way == "custom":
            return self._evaluate_formula(self._values.string("attributes.ac.formula"))
        plain = self._body_armour_ac() + self._capped_modifier("dex")
        if way in ("default", "armored"):
            return plain
        if way not in _UNARMOURED:
            raise formula_error(way)
        start, *abilities = _UNARMOURED[way]
        unarmoured = int(start) + sum(self._values.modifier(str(each)) for each in abilities)
        # Foundry applies it even where the rules do not, so the intended AC is ambiguous.
        if unarmoured != plain and not self._applies(way):
            worn = quoted(self.body_armour.name) if self.body_armour else "a shield"
            raise Refusal(
                f"it is set to an unarmored {unarmoured}, which {worn} would make {plain}"
            )
        return unarmoured

    def best_base_ac(self) -> int:
        """Return the best AC of all calculations and formulas, including those added by effects."""
        ways = self._values.string_set("attributes.ac.calcs")
        ways += self._values.string_set("attributes.ac.calc")
        bases = [self.base_ac(way) for way in ways if way != "custom" and self._applies(way)]
        bases += map(self._evaluate_formula, self._formulas())
        return max(bases) if bases else self.base_ac("natural")

    def _applies(self, way: str) -> bool:
        if way not in _UNARMOURED:
            return way != "armored" or self.body_armour is not None
        return not (self.body_armour or (self.shield and way in _WITHOUT_A_SHIELD))

    def _formulas(self) -> Iterator[str]:
        path = "attributes.ac.formulas"
        worn = {"armored": self.body_armour, "shielded": self.shield}
        found = collection_entries(self._values.raw_value(path))
        changes = self._values.changes
        for source, change in (*changes.get(path, ()), *changes.get("attributes.ac.formula", ())):
            if change.operation not in ("add", "override"):
                raise unresolved_change_error(source, change)
            value = change.value
            found.append(value if isinstance(value, dict) else {"formula": value})
        for entry in found:
            applies = all(entry.get(key) in (None, gear is not None) for key, gear in worn.items())
            if applies and (formula := as_text(entry.get("formula"))):
                yield formula

    def _evaluate_formula(self, formula: str) -> int:
        if not formula:
            raise Refusal("its formula is blank")
        own = {f"clamped.{a}": self._capped_modifier(a) for a in ABILITIES if f".{a}" in formula}
        own |= {"armor": self._body_armour_ac(), "dex": self._capped_modifier("dex")}
        own = {f"attributes.ac.{name}": number for name, number in own.items()}
        return evaluate_strictly(formula, self._values.references | own)

    def _body_armour_ac(self) -> int:
        return _item_ac(self.body_armour) if self.body_armour else 10

    def _capped_modifier(self, ability: str) -> int:
        """Return an ability modifier, limited by the armour that is worn."""
        suit = self.body_armour
        if suit and _armour_type(suit.item) == "heavy":
            return 0
        limit = suit.number("armor.dex") if suit and suit.has("armor.dex") else None
        return armour_class(0, self._values.modifier(ability), limit)


def _is_worn(item: Item, kinds: tuple[str, ...]) -> bool:
    return item.type == "equipment" and item.system.equipped and _armour_type(item) in kinds


def _armour_type(item: Item) -> object:
    return item.raw_value("type", "value") or item.raw_value("armor", "type")


def _worn_item(values: ActorReader, kinds: tuple[str, ...]) -> ItemReader | None:
    worn = [ItemReader(i, values.references) for i in values.actor.items if _is_worn(i, kinds)]
    if len({(gear.name, gear.number("armor.value")) for gear in worn}) > 1:
        raise Refusal(f"{format_list(quoted(gear.name) for gear in worn)} are worn at once")
    return worn[0] if worn else None


def _item_ac(armour: ItemReader) -> int:
    if not armour.has("armor.value"):
        raise Refusal(f"{quoted(armour.name)} has no number")
    total = armour.number("armor.value") + armour.magic_bonus("armor.magicalBonus")
    armour.require_changes_applied()
    return total

"""A Foundry actor's armour class."""

from collections.abc import Iterator

from nsbu_cli.common.text_formatting import listed, quoted
from nsbu_cli.importers.foundry.active_effects import Values, unclear_change
from nsbu_cli.importers.foundry.data_paths import is_about_fights
from nsbu_cli.importers.foundry.formulas import Unclear, exactly
from nsbu_cli.importers.foundry.items import Gear, as_text, entries
from nsbu_cli.importers.foundry.schema import Actor, Item
from nsbu_cli.importers.shared.combat_stats import armour_class
from nsbu_cli.importers.shared.imported_character import dig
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


def read_ac(actor: Actor, values: Values) -> int:
    has_several = values.stored("attributes.ac.calcs") is not None  # From dnd5e 6 on.
    way = values.word("attributes.ac.calc")
    if override := values.exact("attributes.ac.override"):
        return override
    if way == "flat":
        return values.exact("attributes.ac.flat", None)
    if way or has_several:
        armour = _Armour(actor, values)
        total = armour.best() if has_several else armour.base(way)
        total += _worth(armour.shield) if armour.shield else 0
        total += values.exact("attributes.ac.bonus")
        total = max(total, values.exact("attributes.ac.min"))
    else:  # Before dnd5e 1.4, the player typed it in.
        total = values.exact("attributes.ac.value", None)
    for path, source, change in values.unused(is_about_fights):
        if path.startswith("attributes.ac") and not path.endswith((".flat", ".formula")):
            raise unclear_change(source, change)
    return total


def is_unarmoured(actor: Actor) -> bool:
    """And without a shield."""
    return not any(_is_worn(item, (*_BODY_ARMOUR, "shield")) for item in actor.items)


class _Armour:
    def __init__(self, actor: Actor, values: Values) -> None:
        self._values = values
        self.shield = _worn(actor, values, ("shield",))
        self.suit = _worn(actor, values, _BODY_ARMOUR)

    def base(self, way: str) -> int:
        """Before dnd5e 6, an actor has one calculation."""
        if way == "natural":
            return self._values.exact("attributes.ac.flat", None)
        if way == "custom":
            return self._formula(self._values.word("attributes.ac.formula"))
        plain = self._rating() + self._capped("dex")
        if way in ("default", "armored"):
            return plain
        if way not in _UNARMOURED:
            raise Unclear.of(way)
        start, *abilities = _UNARMOURED[way]
        unarmoured = int(start) + sum(self._values.modifier(str(each)) for each in abilities)
        # Foundry counts it even where the rules do not, so either number may be the one in use.
        if unarmoured != plain and not self._allows(way):
            worn = quoted(self.suit.name) if self.suit else "a shield"
            raise Unclear(
                f"it is set to an unarmored {unarmoured}, which {worn} would make {plain}"
            )
        return unarmoured

    def best(self) -> int:
        """Of the calculations and formulas that apply. An effect on an older key adds one."""
        ways = [
            *self._values.words("attributes.ac.calcs"),
            *self._values.words("attributes.ac.calc"),
        ]
        bases = [
            self.base(way) for way in dict.fromkeys(ways) if way != "custom" and self._allows(way)
        ]
        bases += map(self._formula, self._formulas())
        return max(bases) if bases else self.base("natural")

    def _allows(self, way: str) -> bool:
        if way not in _UNARMOURED:
            return way != "armored" or self.suit is not None
        return not (self.suit or (self.shield and way in _WITHOUT_A_SHIELD))

    def _formulas(self) -> Iterator[str]:
        path, worn = "attributes.ac.formulas", {"armored": self.suit, "shielded": self.shield}
        found = entries(self._values.stored(path))
        changes = self._values.changes
        for source, change in (*changes.get(path, ()), *changes.get("attributes.ac.formula", ())):
            if change.operation not in ("add", "override"):
                raise unclear_change(source, change)
            found.append(
                change.value if isinstance(change.value, dict) else {"formula": change.value}
            )
        for entry in found:
            applies = all(entry.get(key) in (None, gear is not None) for key, gear in worn.items())
            if applies and (formula := as_text(entry.get("formula"))):
                yield formula

    def _formula(self, formula: str) -> int:
        if not formula:
            raise Unclear("its formula is blank")
        own = {f"clamped.{each}": self._capped(each) for each in ABILITIES if f".{each}" in formula}
        own |= {"armor": self._rating(), "dex": self._capped("dex")}
        own = {f"attributes.ac.{name}": number for name, number in own.items()}
        return exactly(formula, self._values.references | own)

    def _rating(self) -> int:
        return _worth(self.suit) if self.suit else 10

    def _capped(self, ability: str) -> int:
        """As much of a modifier as the suit allows."""
        if self.suit and _kind(self.suit.item) == "heavy":
            return 0
        most = self.suit.number("armor.dex") if self.suit and self.suit.has("armor.dex") else None
        return armour_class(0, self._values.modifier(ability), most)


def _is_worn(item: Item, kinds: tuple[str, ...]) -> bool:
    return item.type == "equipment" and item.system.equipped and _kind(item) in kinds


def _kind(item: Item) -> object:
    return dig(item.stored, ["type", "value"]) or dig(item.stored, ["armor", "type"])


def _worn(actor: Actor, values: Values, kinds: tuple[str, ...]) -> Gear | None:
    worn = [Gear(item, values.references) for item in actor.items if _is_worn(item, kinds)]
    if len({(gear.name, gear.number("armor.value")) for gear in worn}) > 1:
        raise Unclear(f"{listed(quoted(gear.name) for gear in worn)} are worn at once")
    return worn[0] if worn else None


def _worth(armour: Gear) -> int:
    if not armour.has("armor.value"):
        raise Unclear(f"{quoted(armour.name)} has no number")
    worth = armour.number("armor.value") + armour.magic_bonus("armor.magicalBonus")
    armour.require_all_read()
    return worth

"""What a sheet keeps for a fight: its attacks, the saves that it forces, and its death saves."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.limits import Span
from nsbu_cli.common.name_matching import own_spellings
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import is_nothing, switch, whole_number, with_plain_minus
from nsbu_cli.rules.games.ability_scores import read_bonus
from nsbu_cli.rules.sheets.damage_notation import read_damage
from nsbu_cli.rules.sheets.effects import GROUPS_OF_CHECKS
from nsbu_cli.rules.sheets.field_types import exact_names, read_entries
from nsbu_cli.rules.sheets.hit_point_state import SAVES_TO_SETTLE

HP, AC, TEMP_HP, HIT_DICE, EXHAUSTION = "hp", "ac", "temp-hp", "hit-dice", "exhaustion"
DEATH_SAVE, DEATH_SAVE_DC = "death-save", 10
MULTIATTACK = "multiattack"  # As the name of a check, it stands for all of a sheet's attacks.
PLAIN_D20 = ""  # In place of a die's name, for a check that rolls none of the sheet's.
RESERVED_NAMES = (DEATH_SAVE, *GROUPS_OF_CHECKS)  # No attack may have one.

# Not compiled, since most commands read no typed attack.
_ROLLED = r"(?s)(?:([^\W\d]+)[\s,]*)?([+-]?\s?[0-9]+)[\s,]+(.+)"
_FORCED = r"(?s)([^\W\d]+)[ -]save[\s,]*(?:dc\s*)?([0-9]+)(?:[\s,]+(.+))?"
_LAST_WORD = r"[\s,]+(ranged|no[ -]half)$"


class Save(NamedTuple):
    """A save that an action forces."""

    check: str
    dc: int
    damage: str = ""
    is_halved: bool = True  # Whether a pass takes half, and not none.

    def __str__(self) -> str:
        parts = [self.check, str(self.dc), self.damage, "" if self.is_halved else "no-half"]
        return ",".join(filter(None, parts))

    def as_json(self) -> dict[str, Any]:
        optional = {"damage": self.damage, "no_half": not self.is_halved}
        return {"save": self.check, "dc": self.dc} | {k: v for k, v in optional.items() if v}


class Attack(NamedTuple):
    """An attack roll, or with a `save` an action that its targets roll against."""

    bonus: int
    damage: str
    die: str = PLAIN_D20
    ranged: bool = False
    save: Save | None = None
    then: Save | None = None  # What a hit forces.
    more: bool = False  # Whether its source says more than nsbu runs.
    recharge: int | None = None  # The least that a d6 must show, which is left to the GM.

    def __str__(self) -> str:
        parts = [self.die, f"{self.bonus:+}", self.damage, "ranged" if self.ranged else ""]
        return str(self.save) if self.save else ",".join(filter(None, parts))

    def left_to_the_gm(self, label: str) -> list[str]:
        more = [f"There is more to {label} than nsbu runs: see its full text."] if self.more else []
        recharge = f"{label} recharges on {self.recharge} or more on a d6, which is yours to roll."
        return [*more, recharge] if self.recharge else more

    def as_json(self) -> dict[str, Any]:
        own = self.save.as_json() if self.save else {"bonus": self.bonus, "damage": self.damage}
        optional = {key: getattr(self, key) for key in ("die", "ranged", "more", "recharge")}
        optional["then"] = self.then and self.then.as_json()
        return own | {key: value for key, value in optional.items() if value}


class DeathSaves(NamedTuple):
    passes: int = 0
    failures: int = 0

    def __str__(self) -> str:
        return f"{self.passes} passed, {self.failures} failed"

    def moved(self, passes: int, failures: int) -> "DeathSaves":
        sums = (self.passes + passes, self.failures + failures)
        return DeathSaves(*(max(0, min(count, SAVES_TO_SETTLE)) for count in sums))


def read_attack(given: object, read_die: Callable[[str], str]) -> Attack:
    """From '+5,1d8+3', 'str +5 1d8+3,ranged', 'dex-save,15,8d6 fire', or an object of those."""
    if isinstance(given, Attack):
        given = given.as_json()
    values = _entries(_as_said(given) if isinstance(given, str) else given)
    recharge = values.get("recharge")
    attack = Attack(
        0,
        "",
        more=switch(values.get("more", False)),
        recharge=None if recharge is None else whole_number(recharge, Span(1, 6), "recharge"),
    )
    if "save" in values:
        return attack._replace(save=_read_save(values, read_die))
    then = values.get("then")
    return attack._replace(
        bonus=read_bonus(values.get("bonus")),
        damage="" if values.get("damage") == "" else read_damage(values.get("damage")),
        die=PLAIN_D20 if is_nothing(values.get("die")) else read_die(str(values["die"])),
        ranged=switch(values.get("ranged", False)),
        then=None if then is None else _read_save(_entries(then), read_die),
    )


def _as_said(typed: str) -> object:
    text, values = with_plain_minus(typed).lower(), dict[str, object]()
    while last := re.search(_LAST_WORD, text):
        text, values[re.sub("[ -]", "_", last[1])] = text[: last.start()], True
    if found := re.fullmatch(_FORCED, text):
        return values | {"save": found[1], "dc": found[2], "damage": found[3]}
    if (found := re.fullmatch(_ROLLED, text)) and "no_half" not in values:
        return values | {"die": found[1], "bonus": re.sub(r"\s", "", found[2]), "damage": found[3]}
    return typed


def _entries(given: object) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        examples = "+5,1d8+3 or dex-save,15,8d6"
        raise Refusal(
            f"an attack is a bonus or a save, and damage: {examples}, not {quoted(given)}"
        )
    keys = own_spellings([*Attack._fields, "dc", "no_half"])
    return read_entries(given, exact_names(keys, "key"), lambda _, value: value)


def _read_save(values: Mapping[str, Any], read_die: Callable[[str], str]) -> Save:
    ability = read_die(re.sub("[ -]save$", "", str(values.get("save"))))
    return Save(
        f"{ability}-save",
        whole_number(values.get("dc"), limits.DC, "a DC"),
        read_damage(values["damage"]) if values.get("damage") else "",
        not switch(values.get("no_half", False)),
    )


def read_death_saves(given: object) -> DeathSaves:
    entries = given._asdict() if isinstance(given, DeathSaves) else given
    read_count = partial(whole_number, span=Span(0, SAVES_TO_SETTLE))
    read_key = exact_names(own_spellings(DeathSaves._fields), "key")
    return DeathSaves(**read_entries(entries, read_key, lambda _, count: read_count(count)))

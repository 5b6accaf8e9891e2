"""`RollRecord`: a roll and its outcome, as stored in the log and printed as JSON."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter


class ChainDie(NamedTuple):
    """One die of a chain, as stored in the log."""

    die: str
    face: int
    boost: int
    value: int
    blew_up: bool


class AddedDie(NamedTuple):
    """An extra die, as stored in the log."""

    die: str
    value: int


class EffectDie(NamedTuple):
    """An extra die that an effect added."""

    effect: str
    die: str
    value: int


class RollRecord(NamedTuple):
    """A roll and its outcome. Field names are stored keys; optional ones are omitted if unset."""

    character: str
    check: str
    chain: tuple[ChainDie, ...]
    bonus: int
    total: int | None  # None for a failure by choice.
    dc: int | None
    passed: bool | None
    critical: bool
    die: str
    spent: int
    tokens: int
    spendable: int
    stress: int
    injury: str | None
    note: str | None = None
    edge: str | None = None
    dropped_face: int | None = None
    mastery: int = 0
    extra_dice: tuple[AddedDie, ...] = ()
    took_half: bool = False
    harmless: bool = False
    paid_by: str | None = None
    effects: tuple[str, ...] = ()
    using: str | None = None
    rerolled: bool = False
    suites_opened: tuple[str, ...] = ()
    adrenaline: int = 0  # The tokens that the roll's injury gave.
    secret: bool = False
    villain: bool = False
    against: "RollRecord | None" = None  # The other side of a contest.
    label: str = ""
    effect_dice: tuple[EffectDie, ...] = ()
    harm: str | None = None  # What the roll itself caused: "stress" or "injury".
    call: str | None = None  # The id of the call that it answers.
    player_chose: tuple[str, ...] = ()  # "dc" or "harmless", if a player set them.
    hides_dc: bool = False  # Set while other players have yet to roll against the same DC.
    is_attack: bool = False
    target: str | None = None
    damage: int | None = None  # What an attack deals, or what a save costs. None on a miss.
    fells: bool = False  # Whether that brought someone to 0 hit points.
    damage_steps: tuple[str, ...] = ()  # How halving and defences changed the damage.
    is_doomed: bool = False  # An effect made it fail automatically.
    effect_words: tuple[str, ...] = ()  # What each of the `effects` did, in plain words.
    stress_counted: int = 0  # What stress added to the other side of a contest.
    real_dice: bool = False
    own_dice: bool = False  # Whether a player gave the faces.
    withheld: int = 0  # The tokens that a secret roll earned, withheld until it is revealed.
    cause: str | None = None  # The action that forced this save, such as "Wyn's Fireball".
    overrides_ac: bool = False  # Whether `dc` was given in place of the target's AC.

    def as_json(self) -> dict[str, Any]:
        values = self._asdict() | {
            "chain": [link._asdict() for link in self.chain],
            "extra_dice": [die._asdict() for die in self.extra_dice],
            "effect_dice": [die._asdict() for die in self.effect_dice],
            "against": self.against and self.against.as_json(),
        }
        optional = set(self._field_defaults)
        if self.is_attack or self.damage is not None:
            optional -= {"target", "damage"}
        return {key: value for key, value in values.items() if value or key not in optional}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "RollRecord":
        nested = {
            key: _NESTED_FIELD_PARSERS[key](values[key])
            for key in values.keys() & _NESTED_FIELD_PARSERS.keys()
        }
        return cls(**values | nested)


_NESTED_FIELD_PARSERS: dict[str, Callable[[Any], Any]] = {
    "chain": lambda chain: tuple([ChainDie(**link) for link in chain]),
    "extra_dice": lambda dice: tuple([AddedDie(**die) for die in dice]),
    "effect_dice": lambda dice: tuple([EffectDie(**die) for die in dice]),
    "against": lambda other: other and RollRecord.from_json(other),
    **dict.fromkeys(["effects", "player_chose", "suites_opened", "damage_steps"], tuple),
    "effect_words": tuple,
}


def parse_roll_record(value: object) -> RollRecord:
    """Validate a record from a sheet, which a user may have edited. Raises ValidationError."""
    return value if isinstance(value, RollRecord) else _type_adapter().validate_python(value)


@cache
def _type_adapter() -> TypeAdapter[RollRecord]:
    return TypeAdapter(RollRecord)

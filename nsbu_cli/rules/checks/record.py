"""A roll as the history keeps it and as programs are told of it."""

import json
from typing import Any, NamedTuple

from nsbu_cli.rules.checks.resolver import Outcome


class ChainDie(NamedTuple):
    die: str
    face: int
    boost: int
    value: int
    blew_up: bool


class AddedDie(NamedTuple):
    die: str
    value: int


class RollRecord(NamedTuple):
    """Fields with a default are stored only where they apply. None may be renamed or dropped."""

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
    adrenaline: int = 0  # The tokens that the roll's injury brought.
    secret: bool = False
    villain: bool = False
    against: "RollRecord | None" = None  # The other side of a contest.
    label: str = ""

    def as_json(self) -> dict[str, Any]:
        values = self._asdict() | {
            "chain": [link._asdict() for link in self.chain],
            "extra_dice": [die._asdict() for die in self.extra_dice],
            "against": self.against and self.against.as_json(),
        }
        optional = self._field_defaults
        return {key: value for key, value in values.items() if value or key not in optional}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "RollRecord":
        nested: dict[str, Any] = {
            "chain": tuple([ChainDie(**link) for link in values["chain"]]),
            "extra_dice": tuple([AddedDie(**die) for die in values.get("extra_dice", ())]),
            "effects": tuple(values.get("effects", ())),
            "suites_opened": tuple(values.get("suites_opened", ())),
            "against": values.get("against") and cls.from_json(values["against"]),
        }
        return cls(**values | nested)


def record_of(outcome: Outcome) -> RollRecord:
    sheet, roll, verdict = outcome.sheet, outcome.roll, outcome.verdict
    return RollRecord(
        character=sheet.name,
        check=roll.check,
        chain=tuple(
            ChainDie(f"d{link.size}", link.face, link.boost, link.value, place < len(roll.chain))
            for place, link in enumerate(roll.chain, 1)
        ),
        bonus=roll.bonus,
        total=roll.total if roll.chain else None,
        dc=verdict.dc,
        passed=verdict.passed,
        critical=verdict.critical,
        die=f"d{sheet.size_of(roll.using or roll.check)}",
        spent=outcome.spent,
        tokens=sheet.tokens,
        spendable=outcome.spendable if roll.chain else 0,
        stress=sheet.stress,
        injury=sheet.injury,
        note=roll.note,
        edge=roll.edge,
        dropped_face=roll.dropped_face,
        mastery=roll.chain[0].mastery if roll.chain else 0,
        extra_dice=tuple(AddedDie(f"d{size}", value) for size, value in roll.extra_dice),
        took_half=roll.took_half,
        harmless=roll.harmless,
        paid_by=outcome.payer.name if outcome.payer else None,
        effects=tuple(effect.name for effect in roll.effects),
        using=roll.using,
        rerolled=roll.rerolled_from is not None,
        adrenaline=sheet.ruleset.injury(sheet.injury).adrenaline
        * (sheet.injury != roll.injury_before),
        secret=roll.secret,
        villain=sheet.villain,
        against=_rivals_record(outcome),
        label=sheet.ruleset.label(roll.check),
    )


def _rivals_record(outcome: Outcome) -> RollRecord | None:
    """A side whose roll has closed keeps its total, and loses if the other now wins."""
    contest = outcome.roll.contest
    if not (contest and contest.rivals_roll):
        return None
    theirs, passed = (
        RollRecord.from_json(json.loads(contest.rivals_roll)),
        not outcome.verdict.passed,
    )
    return theirs if theirs.passed == passed else theirs._replace(passed=passed, critical=False)

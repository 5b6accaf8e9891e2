"""Whether a roll passes, and by how much."""

from typing import NamedTuple

from nsbu_cli.rules.games.known import GAMES
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import own_spellings, pick
from nsbu_cli.words.values import as_integer, whole_number

_DIFFICULTIES = {name: step for game in GAMES.values() for name, step in game.difficulties.items()}
DIFFICULTY_SPELLINGS = own_spellings(_DIFFICULTIES)


class Verdict(NamedTuple):
    dc: int | None = None
    passed: bool | None = None
    critical: bool = False
    missed_by: int = 0


def verdict_on(roll: Roll, rules: Ruleset) -> Verdict:
    if roll.ruling is not None:
        return Verdict(passed=roll.ruling)
    dc = starting_dc(roll.chain[0].size, roll.named_dc, roll.difficulty)
    if dc is None:
        return Verdict()
    dc += stress_penalty(rules, roll.check, roll.stress_before)
    margin = rules.critical_margin
    return Verdict(
        dc=dc,
        passed=roll.total >= rules.passing_total(dc),
        critical=margin is not None and abs(roll.total - dc) >= margin,
        missed_by=max(0, dc - roll.total),
    )


def starting_dc(size: int, named_dc: int | None, difficulty: int | None) -> int | None:
    return named_dc if difficulty is None else dc_for_difficulty(size, difficulty)


def dc_for_difficulty(size: int, difficulty: int) -> int:
    return size // 2 + difficulty


def stress_penalty(rules: Ruleset, check: str, stress: int) -> int:
    return stress if check == rules.defense_skill else 0


def read_difficulty(typed: str) -> int:
    if as_integer(typed) is not None:
        return whole_number(typed, limits.DIFFICULTY, "a difficulty")
    return _DIFFICULTIES[pick(typed, DIFFICULTY_SPELLINGS, "difficulty")]


def read_dc(typed: object) -> int:
    return whole_number(typed, limits.DC, "a DC")


def read_dc_range(typed: str) -> range:
    """Read '15' or '5..30'."""
    first, dots, last = typed.partition("..")
    dcs = range(read_dc(first), read_dc(last if dots else first) + 1)
    if not dcs:
        raise Refusal(f"A range of DCs runs upwards, as in {read_dc(last)}..{read_dc(first)}.")
    if len(dcs) > limits.DCS_IN_RANGE:
        raise Refusal(f"A range holds at most {limits.DCS_IN_RANGE} DCs, not {len(dcs)}.")
    return dcs

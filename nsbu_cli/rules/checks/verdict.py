"""Whether a roll passes, and by how much."""

from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.rules.games.ruleset import LARGEST_DIE, Ruleset
from nsbu_cli.rules.sheets.roll import Roll


class Verdict(NamedTuple):
    """The result of judging a roll. `passed` is None until it has a DC, a rival or a ruling."""

    dc: int | None = None
    passed: bool | None = None
    critical: bool = False
    missed_by: int = 0
    target: int | None = None  # The lowest total that passes.
    is_attack: bool = False


def calculate_verdict(roll: Roll, rules: Ruleset) -> Verdict:
    """Judge a roll by the GM's ruling if it has one, else by its total."""
    if roll.ruling is not None:
        return Verdict(passed=roll.ruling, is_attack=roll.is_attack)
    if roll.contest and not roll.contest.defends:
        return Verdict(passed=roll.total >= roll.contest.level, target=roll.contest.level)
    dc = effective_dc(roll, roll.chain[0].size, rules)
    if dc is None:
        return Verdict()
    margin, passed = rules.critical_margin, roll.total >= rules.passing_total(dc)
    if roll.is_plain and roll.chain[-1].value in (1, LARGEST_DIE):
        passed = roll.chain[-1].value == LARGEST_DIE
    if roll.is_attack:
        critical = passed and _is_critical_hit(roll)
    else:
        critical = margin is not None and abs(roll.total - dc) >= margin
    missed_by = 0 if passed else max(0, dc - roll.total)
    return Verdict(dc, passed, critical, missed_by, rules.passing_total(dc), roll.is_attack)


def _is_critical_hit(roll: Roll) -> bool:
    """Whether a hit is critical: by an effect, a plain 20, two blow-ups, or a d20's blow-up."""
    *blown, last = roll.chain
    if any(term.rule.makes_critical for term in roll.terms):
        return True
    if roll.is_plain:
        return last.value == LARGEST_DIE
    return len(blown) > 1 or any(link.size == LARGEST_DIE for link in blown)


def effective_dc(roll: Roll, size: int, rules: Ruleset) -> int | None:
    """Return the DC, including stress and effects, for a roll that starts on this die."""
    dc = base_dc(roll, size)
    return None if dc is None else dc + dc_shift(roll, rules)


def base_dc(roll: Roll, size: int) -> int | None:
    """The DC before stress and effects move it, for a roll that starts on this die."""
    if roll.contest:
        return roll.contest.level
    if roll.difficulty is None:
        return roll.named_dc
    return dc_for_difficulty(roll.rerolled_from or size, roll.difficulty)


def dc_for_difficulty(size: int, difficulty: int) -> int:
    return size // 2 + difficulty


def dc_shift(roll: Roll, rules: Ruleset) -> int:
    """How far stress and effects move the DC."""
    return stress_penalty(roll, rules) + sum(map(roll.dc_from, roll.effects))


def stress_penalty(roll: Roll, rules: Ruleset) -> int:
    """What stress adds to the DC, which it does only on a defense check."""
    return roll.stress_before if roll.is_defense_check(rules) else 0


def parse_dc(typed: object) -> int:
    return parse_int_in_range(typed, limits.DC, "a DC")


def parse_dc_range(typed: str) -> range:
    """Parse a DC or a range of DCs, such as '15' or '5..30'."""
    first, dots, last = typed.partition("..")
    dcs = range(parse_dc(first), parse_dc(last if dots else first) + 1)
    if not dcs:
        raise Refusal(f"Put the lower DC first, as in {parse_dc(last)}..{parse_dc(first)}.")
    if len(dcs) > limits.DCS_IN_RANGE:
        raise Refusal(f"A range holds at most {limits.DCS_IN_RANGE} DCs, not {len(dcs)}.")
    return dcs

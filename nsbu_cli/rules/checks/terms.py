"""The one place that works out a check's terms. The resolver, odds and advice all read them."""

from typing import NamedTuple

from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal, way
from nsbu_cli.words.names import easy_word


class Terms(NamedTuple):
    """A check before any die is thrown."""

    roll: Roll  # With its bonus, DC and edge, and no chain yet.
    size: int
    mastery: int
    extra_dice: tuple[int, ...]


def terms_for(sheet: Sheet, declared: Declaration) -> Terms:
    require_game_allows(sheet, declared)
    rules, check = sheet.ruleset, declared.check
    by_difficulty = declared.dc is None and rules.difficulties
    roll = Roll(
        check=check,
        sheet_bonus=sheet.all_bonuses[check],
        modifier=declared.modifier,
        edge=declared.edge,
        took_half=declared.take_half,
        real_dice=declared.real_dice,
        harmless=declared.harmless,
        note=declared.note,
        named_dc=declared.dc,
        difficulty=rules.difficulty_step(declared.difficulty or 0) if by_difficulty else None,
        stress_before=sheet.stress,
        injury_before=sheet.injury,
    )
    return Terms(roll, sheet.size_of(check), sheet.mastery_of(check), declared.extra_dice)


def half_of(roll: Roll, size: int) -> int:
    return size // 2


def price_of_point(roll: Roll, rules: Ruleset) -> int:
    """What the roller pays. An injury that the roll itself caused does not count."""
    return rules.price(rules.tokens_per_point, roll.injury_before)


def require_game_allows(sheet: Sheet, declared: Declaration) -> None:
    rules, check = sheet.ruleset, declared.check
    if declared.difficulty is not None and not rules.difficulties:
        raise other_game(sheet, "difficulty: the GM names a DC", check, dc=10)
    if declared.take_half and not rules.may_take_half:
        raise other_game(sheet, "taking half", check)
    if declared.harmless and not rules.injuries:
        raise other_game(sheet, "harm, so no check is harmless", check)


def require_few_extra_dice(count: int) -> None:
    if count > limits.EXTRA_DICE:
        raise Refusal(f"A check takes at most {limits.EXTRA_DICE} extra dice.")


def other_game(sheet: Sheet, feature: str, check: str, **values: object) -> Refusal:
    return Refusal(
        f"{sheet.name} plays {sheet.rules}, which has no {feature}.",
        "other-game",
        way("roll", sheet.name, check=easy_word(check, sheet.spellings), **values),
    )

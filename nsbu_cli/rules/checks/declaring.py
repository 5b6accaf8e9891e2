"""Reading a declared check from the words that a player types."""

import re
from collections.abc import Sequence

from nsbu_cli.rules.checks.resolver import require_few_extra_dice
from nsbu_cli.rules.checks.verdict import DIFFICULTY_SPELLINGS, read_dc, read_difficulty
from nsbu_cli.rules.sheets.check_names import find_check, possible_checks
from nsbu_cli.rules.sheets.fields import read_bonus
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.names import Spellings, meanings
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import as_integer, whole_number

_LONGEST_DIFFICULTY = 3  # In words.


def read_bonuses(typed: Sequence[str]) -> tuple[int, tuple[int, ...]]:
    """Add up terms such as '+2' and '-1d4' into a modifier and a list of extra dice."""
    modifier = 0
    dice: list[int] = []
    for term in typed:
        if as_integer(term) is not None:
            modifier += read_bonus(term)
        elif found := re.fullmatch(r"([+-]?)([1-9][0-9]{0,29})?[dD]([0-9]+)", term.strip()):
            count = int(found[2] or 1)
            require_few_extra_dice(len(dice) + count)
            size = whole_number(found[3], limits.EXTRA_DIE_SIDES, "an extra die's size")
            dice += [-size if found[1] == "-" else size] * count
        else:
            raise Misuse(f"A bonus is a number or dice, such as -2 or 1d4, not {quoted(term)}.")
    return whole_number(modifier, limits.BONUS, "the added bonus"), tuple(dice)


def with_check(declared: Declaration, words: Sequence[str], spellings: Spellings) -> Declaration:
    """Fill in the check, and a DC or difficulty that follows it: 'dex 15', 'fight very hard'."""
    name, challenge = _split_challenge(words, spellings)
    declared = declared._replace(check=find_check(name, spellings))
    if not challenge:
        return declared
    if declared.dc is not None or declared.difficulty is not None:
        raise Misuse(f"{quoted(challenge)} would be a second DC or difficulty. Give one.")
    if challenge[0] in "+-":
        raise Misuse(f"{quoted(challenge)} needs --bonus, --dc or --difficulty in front.")
    if as_integer(challenge) is not None:
        return declared._replace(dc=read_dc(challenge))
    return declared._replace(difficulty=read_difficulty(challenge))


def checks_named(words: Sequence[str], spellings: Spellings) -> list[str]:
    """The checks that these words could declare, whatever DC or difficulty follows."""
    return possible_checks(_split_challenge(words, spellings)[0], spellings)


def _split_challenge(words: Sequence[str], spellings: Spellings) -> tuple[str, str]:
    """Part the name of a check from a DC or difficulty after it."""
    whole = " ".join(words)
    if len(words) < 2 or possible_checks(whole, spellings):
        return whole, ""
    for cut in range(max(1, len(words) - _LONGEST_DIFFICULTY), len(words)):
        tail = " ".join(words[cut:])
        if as_integer(tail) is not None or meanings(tail, DIFFICULTY_SPELLINGS):
            return " ".join(words[:cut]), tail
    return whole, ""

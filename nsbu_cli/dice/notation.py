"""Reads ordinary dice, such as 2d6+3, as docs/dice.md describes them. Nothing is thrown here."""

import re
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import slip_for
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import Quoted, with_plain_minus

_COMPARISON = r"[=!<>]=|[<>]"
_RANKS = {"+": 2, "-": 2, "*": 3, "\u00d7": 3, "/": 3, "//": 3, "%": 3}  # Comparisons rank 1.
_KEEP_OR_DROP = r"(k|p|d(?=[hl]))([hl]|[<>]?(?=\d))(\d*)"
_CHANGE_A_DIE = r"(rr|ro|ra|e|mi|ma)([hl<>]?)(\d+)"
_NO_LABELS = "adv dis advantage disadvantage disadv kh kl dl dh drop secret"


class Step(NamedTuple):
    """What is done to a pool or a group. In 4d6kh3 the verb is k, and it picks by h and 3."""

    verb: str
    pick: str
    number: int


class Pool(NamedTuple):
    dice: int
    size: int
    steps: list[Step]


class Group(NamedTuple):
    terms: list["Term"]
    is_list: bool  # Steps pick among a list's terms, but reach through plain brackets.
    steps: list[Step]


class Operation(NamedTuple):
    left: "Term | None"  # None before a leading sign.
    sign: str
    right: "Term"


class Tagged(NamedTuple):
    term: "Term"
    tags: str


Term = int | str | Pool | Group | Operation | Tagged  # A decimal is kept as its digits.


def looks_like_dice(typed: str) -> bool:
    start = with_plain_minus(typed[: limits.EXPRESSION_LENGTH])
    return bool(re.match(r"[-+(\d\s]*d(\d|%)", start, re.IGNORECASE))


def read_dice(text: str) -> tuple[Term, str, str | None, bool]:
    """Part '2d6 + 3 fire' into what to throw, its text, the label, and whether it is secret."""
    reader = _Reader(text)
    term = reader.expression()
    expression, rest = text[: reader.at].lower(), text[reader.at :]
    if rest and not re.fullmatch(r'\s+"?[^\W\d_]{2}[^\d+*/]*', rest):
        raise reader.not_dice()
    is_secret, label = _read_label(rest, re.findall(r"\[([^\]]*)\]", expression))
    for word in (word for word in label if not isinstance(word, Quoted)):
        if slip_for(word, _NO_LABELS.split()):  # It was meant to change the roll.
            raise Refusal(
                f"{quoted(word)} would only be a label here. To keep the higher of two dice write "
                "2d20kh, for the lower 2d20kl, and to drop the lowest 4d6dl. Secret comes last.",
                Code.BAD_DICE,
            )
    if reader.doubt:
        raise Refusal(reader.doubt, Code.BAD_DICE)
    return term, expression, " ".join(label) or None, is_secret


def _read_label(text: str, tags: list[str]) -> tuple[bool, list[str]]:
    """Whether it or a tag asks for secrecy, and its other words."""
    if not (text or tags):
        return False, []
    from nsbu_cli.common.secrecy_phrases import part_secrecy  # Most dice have no words.

    found = re.findall(r'"([^"]+)"|(\S+)', text)
    is_secret, label = part_secrecy([word or Quoted(in_quotes) for in_quotes, word in found])
    return is_secret or any(part_secrecy(tag.split())[0] for tag in tags), label


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.doubt = ""  # Kept for last, so that the spellings it offers are sound.

    def take(self, pattern: str) -> list[str]:
        """Move past the pattern if it comes next, and give its groups in lower case."""
        found = re.compile(pattern, re.ASCII | re.IGNORECASE).match(self.text, self.at)
        if not found:
            return []
        self.at = found.end()
        return [group.lower() for group in found.groups("")]

    def not_dice(self) -> Refusal:
        message = f"{quoted(self.text)} is not dice that nsbu knows."
        return Refusal(message, Code.BAD_DICE, request("dice", expression="2d6+3"))

    def expression(self, above_rank: int = 0) -> Term:
        self.take(r"\s*")
        start, left = self.at, self.operand()
        left_end = self.at
        while found := self.take(rf"\s*({_COMPARISON}|//|[-+*/%\u00d7])"):
            sign, rank = found[0].replace("\u00d7", "*"), _RANKS.get(found[0], 1)
            if rank <= above_rank:
                self.at = left_end
                break
            right = self.expression(rank)
            if rank == 1 and (counting := _as_counting(left, sign, right)):
                before, pool = self.text[:start], self.text[start:left_end]
                self.doubt = (
                    "That could mean two things. To count the dice that succeed, write "
                    f"{before}{counting}{self.text[self.at :]}. To compare their sum, write "
                    f"{before}({pool}){self.text[left_end:]}."
                )
            left, left_end = Operation(left, sign, right), self.at
        return left

    def operand(self) -> Term:
        term: Term
        if found := self.take(r"([-+])\s*"):
            return Operation(None, found[0], self.operand())
        if found := self.take(r"(\d*)d(\d+|%)"):
            size = 100 if found[1] == "%" else int(found[1])
            # Other rollers give !!, !p and !>4 meanings of their own, so those are not read.
            steps = [Step("e", "", size)] if self.take(r"(!)(?![=<>!\dp])") else []
            term = Pool(int(found[0] or 1), size, steps + self.steps(of_dice=True))
        elif found := self.take(r"(\d+\.?\d*|\.\d+)"):
            whole, point, fraction = found[0].partition(".")
            term = f"{int(whole or 0)}.{fraction.rstrip('0') or 0}" if point else int(whole)
        elif self.take(r"(\()"):
            term = self.group()
        else:
            raise self.not_dice()
        tags = ""
        while found := self.take(r"\s*(\[[^\]]*\])"):
            tags += found[0]
        return Tagged(term, tags) if tags else term

    def group(self) -> Group:
        terms: list[Term] = []
        commas = 0
        while not self.take(r"\s*(\))"):
            if commas < len(terms):
                raise self.not_dice()
            terms.append(self.expression())
            if self.take(r"\s*(,)"):
                commas += 1
        return Group(terms, commas > 0 or not terms, self.steps(of_dice=False))

    def steps(self, of_dice: bool) -> list[Step]:
        steps = []
        while found := self.take(_KEEP_OR_DROP) or (of_dice and self.take(_CHANGE_A_DIE)):
            verb, pick, number = found
            if verb in ("mi", "ma") and pick:
                raise Refusal(f"After {verb} comes a plain number, as in 4d6{verb}3.")
            if verb == "k" and not pick:
                pick = "h"
            steps.append(Step("p" if verb == "d" else verb, pick, int(number or 1)))
        if found := self.take(rf"cs({_COMPARISON})(\d+)"):
            steps.append(Step("cs", found[0], int(found[1])))
        return steps


def _as_counting(left: Term, sign: str, right: Term) -> str | None:
    """Our spelling for this comparison, if other rollers would take it to count successes."""
    pool, pool_tags = left if isinstance(left, Tagged) else (left, "")
    face, face_tags = right if isinstance(right, Tagged) else (right, "")
    match pool, face:
        case Pool(dice, size, []), int(face) if dice > 1 and 1 <= face <= size:
            return f"{dice}d{size}cs{sign}{face}{pool_tags}{face_tags}"
    return None

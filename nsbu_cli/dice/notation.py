"""The parser for dice expressions such as 2d6+3, which docs/dice.md describes."""

import re
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import match_typo
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import QuotedWord, normalize_minus

_COMPARISON = r"[=!<>]=|[<>]"
_PRECEDENCE = {"+": 2, "-": 2, "*": 3, "\u00d7": 3, "/": 3, "//": 3, "%": 3}  # Comparisons rank 1.
_KEEP_OR_DROP = r"(k|p|d(?=[hl]))([hl]|[<>]?(?=\d))(\d*)"
_DIE_MODIFIER = r"(rr|ro|ra|e|mi|ma)([hl<>]?)(\d+)"
_RESERVED_LABEL_WORDS = "adv dis advantage disadvantage disadv kh kl dl dh drop secret"


class DiceModifier(NamedTuple):
    """A modifier of a pool or group. In 4d6kh3 the verb is k, the selector h, the number 3."""

    verb: str
    selector: str
    number: int


class DicePool(NamedTuple):
    dice: int
    size: int
    modifiers: list[DiceModifier]


class Group(NamedTuple):
    terms: list["Term"]
    is_list: bool  # Modifiers select among a list's terms, but look inside plain brackets.
    modifiers: list[DiceModifier]


class Operation(NamedTuple):
    left: "Term | None"  # None before a leading sign.
    sign: str
    right: "Term"


class TaggedTerm(NamedTuple):
    term: "Term"
    tags: str


Term = int | str | DicePool | Group | Operation | TaggedTerm  # A decimal is kept as its digits.


def looks_like_dice(typed: str) -> bool:
    start = normalize_minus(typed[: limits.EXPRESSION_LENGTH])
    return bool(re.match(r"[-+(\d\s]*d(\d|%)", start, re.IGNORECASE))


def parse_dice_expression(text: str) -> tuple[Term, str, str | None, bool]:
    """Parse '2d6 + 3 fire' into its syntax tree, its text, its label and a secrecy flag."""
    parser = _Parser(text)
    term = parser.parse_expression()
    expression, rest = text[: parser.position].lower(), text[parser.position :]
    if rest and not re.fullmatch(r'\s+"?[^\W\d_]{2}[^\d+*/]*', rest):
        raise parser.syntax_error()
    is_secret, label = _parse_label(rest, re.findall(r"\[([^\]]*)\]", expression))
    for word in (word for word in label if not isinstance(word, QuotedWord)):
        if match_typo(word, _RESERVED_LABEL_WORDS.split()):  # It was meant to change the roll.
            raise Refusal(
                f"nsbu would treat {quoted(word)} as a label here. Write 2d20kh to keep the "
                "higher of two dice, 2d20kl to keep the lower, or 4d6dl to drop the lowest. Put "
                "the word secret last.",
                ErrorCode.BAD_DICE,
            )
    if parser.ambiguity_message:
        raise Refusal(parser.ambiguity_message, ErrorCode.BAD_DICE)
    return term, expression, " ".join(label) or None, is_secret


def _parse_label(text: str, tags: list[str]) -> tuple[bool, list[str]]:
    """Return whether the label or a tag asks for secrecy, and the label's other words."""
    if not (text or tags):
        return False, []
    from nsbu_cli.common.secrecy_phrases import extract_secrecy  # Most dice have no words.

    found = re.findall(r'"([^"]+)"|(\S+)', text)
    is_secret, label = extract_secrecy([word or QuotedWord(in_quotes) for in_quotes, word in found])
    return is_secret or any(extract_secrecy(tag.split())[0] for tag in tags), label


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.ambiguity_message = ""  # Raised after parsing, so that its suggestions are valid.

    def consume(self, pattern: str) -> list[str]:
        """Move past the pattern if it comes next, and give its groups in lower case."""
        found = re.compile(pattern, re.ASCII | re.IGNORECASE).match(self.text, self.position)
        if not found:
            return []
        self.position = found.end()
        return [group.lower() for group in found.groups("")]

    def syntax_error(self) -> Refusal:
        message = f"nsbu does not understand the dice {quoted(self.text)}."
        return Refusal(message, ErrorCode.BAD_DICE, request("dice", expression="2d6+3"))

    def parse_expression(self, above_rank: int = 0) -> Term:
        self.consume(r"\s*")
        start, left = self.position, self.parse_operand()
        left_end = self.position
        while found := self.consume(rf"\s*({_COMPARISON}|//|[-+*/%\u00d7])"):
            sign, rank = found[0].replace("\u00d7", "*"), _PRECEDENCE.get(found[0], 1)
            if rank <= above_rank:
                self.position = left_end
                break
            right = self.parse_expression(rank)
            if rank == 1 and (counting := _format_as_success_count(left, sign, right)):
                before, pool = self.text[:start], self.text[start:left_end]
                self.ambiguity_message = (
                    "That could mean two things. To count the dice that succeed, write "
                    f"{before}{counting}{self.text[self.position :]}. To compare their sum, write "
                    f"{before}({pool}){self.text[left_end:]}."
                )
            left, left_end = Operation(left, sign, right), self.position
        return left

    def parse_operand(self) -> Term:
        term: Term
        if found := self.consume(r"([-+])\s*"):
            return Operation(None, found[0], self.parse_operand())
        if found := self.consume(r"(\d*)d(\d+|%)"):
            size = 100 if found[1] == "%" else int(found[1])
            # Other rollers give !!, !p and !>4 meanings of their own, so those are rejected.
            modifiers = [DiceModifier("e", "", size)] if self.consume(r"(!)(?![=<>!\dp])") else []
            modifiers += self.parse_modifiers(of_dice=True)
            term = DicePool(int(found[0] or 1), size, modifiers)
        elif found := self.consume(r"(\d+\.?\d*|\.\d+)"):
            whole, point, fraction = found[0].partition(".")
            term = f"{int(whole or 0)}.{fraction.rstrip('0') or 0}" if point else int(whole)
        elif self.consume(r"(\()"):
            term = self.parse_group()
        else:
            raise self.syntax_error()
        tags = ""
        while found := self.consume(r"\s*(\[[^\]]*\])"):
            tags += found[0]
        return TaggedTerm(term, tags) if tags else term

    def parse_group(self) -> Group:
        terms: list[Term] = []
        commas = 0
        while not self.consume(r"\s*(\))"):
            if commas < len(terms):
                raise self.syntax_error()
            terms.append(self.parse_expression())
            if self.consume(r"\s*(,)"):
                commas += 1
        return Group(terms, commas > 0 or not terms, self.parse_modifiers(of_dice=False))

    def parse_modifiers(self, of_dice: bool) -> list[DiceModifier]:
        modifiers = []
        while found := self.consume(_KEEP_OR_DROP) or (of_dice and self.consume(_DIE_MODIFIER)):
            verb, selector, number = found
            if verb in ("mi", "ma") and selector:
                raise Refusal(f"Put a number after {verb}, as in 4d6{verb}3.")
            if verb == "k" and not selector:
                selector = "h"
            modifiers.append(DiceModifier("p" if verb == "d" else verb, selector, int(number or 1)))
        if found := self.consume(rf"cs({_COMPARISON})(\d+)"):
            modifiers.append(DiceModifier("cs", found[0], int(found[1])))
        return modifiers


def _format_as_success_count(left: Term, sign: str, right: Term) -> str | None:
    """Rewrite a comparison with `cs`, if other rollers would read it as counting successes."""
    pool, pool_tags = left if isinstance(left, TaggedTerm) else (left, "")
    face, face_tags = right if isinstance(right, TaggedTerm) else (right, "")
    match pool, face:
        case DicePool(dice, size, []), int(face) if dice > 1 and 1 <= face <= size:
            return f"{dice}d{size}cs{sign}{face}{pool_tags}{face_tags}"
    return None

"""Dice as other rollers write them. Quick to import, unlike the library that rolls them."""

import re

from nsbu_cli.words import limits
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import slip_for
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import with_plain_minus

_STARTS_WITH_DICE = re.compile(r"[-+(\d\s]*d(\d|%)", re.IGNORECASE)
_LABELLED = re.compile(r"(.+?)\s+([^\W\d_]{2}[^\d+*/]*)")
_NO_LABELS = (
    "adv",
    "dis",
    "advantage",
    "disadvantage",
    "disadv",
    "kh",
    "kl",
    "dl",
    "dh",
    "drop",
    "secret",
)
_TRANSLATIONS = [
    (r"d%", "d100"),
    (r"\u00d7", "*"),
    (r"d(\d+)!(?![=<>!\dp])", r"d\1e\1"),
    (r"(?<=[\d)])(\s*)d(?=[lh])", r"\1p"),
    (r"(?<=[\d)])(\s*)k(?=\s*\d)", r"\1kh"),
    (r"(?<=[\d)])(\s*[kp][hl])(?!\s*\d|[a-z])", r"\g<1>1"),
]


def looks_like_dice(typed: str) -> bool:
    return bool(_STARTS_WITH_DICE.match(with_plain_minus(typed[: limits.EXPRESSION_LENGTH])))


def in_d20_notation(expression: str) -> str:
    parts = re.split(r"(\[[^\]]*\])", expression)  # Square brackets hold the player's own words.
    for pattern, replacement in _TRANSLATIONS:
        parts[::2] = [re.sub(pattern, replacement, part) for part in parts[::2]]
    return "".join(parts)


def split_label(typed: str) -> tuple[str, str | None]:
    """Part '2d6 + 3 fire'. A word that should have changed the roll is no label."""
    found = _LABELLED.fullmatch(typed)
    if not found:
        return typed.lower(), None
    for word in found[2].split():
        if slip_for(word, _NO_LABELS):
            raise Refusal(
                f"{quoted(word)} would only be a label here. To keep the higher of two dice write "
                "2d20kh, for the lower 2d20kl, and to drop the lowest 4d6dl. Secret comes last.",
                Code.BAD_DICE,
            )
    return found[1].lower(), found[2]

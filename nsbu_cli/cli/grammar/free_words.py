"""Words that become a name or a wound. Without quotes, they may hold nothing that means more."""

import re
from collections.abc import Iterable, Sequence

from nsbu_cli.rules.games.known import GAMES
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import slug
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import is_quoted

_DICE = re.compile(r"(?:\w+=|[+-])?[0-9]*[dD][0-9]+\b.*|[+-][0-9]+,?")
LEADING = "with for from by to on at in as and but after using via"
_OF_A_SENTENCE = f"{LEADING} is has who plays played playing name named called hp ac each"
_IN_NAMES = "the of von van de la le du del di da bin ibn al el"
_OF_THE_GAME = (
    "advantage disadvantage token tokens stress injury level hp die dice ability ends tool skill"
)


def require_a_name(words: Sequence[str]) -> None:
    """Of a character."""
    is_capitalised = words[0][:1].isupper()
    for place, word in enumerate(words):
        is_prose = word.islower() and word not in _IN_NAMES.split() and is_capitalised
        is_prose |= word in (*_OF_A_SENTENCE.split(), *GAMES)
        is_prose |= words[place - 1].endswith((",", ":", ";")) and not is_quoted(words[place - 1])
        is_misplaced = word.isdigit() and 0 < place < len(words) - 1
        if not is_quoted(word) and place and (is_prose or is_misplaced or _DICE.fullmatch(word)):
            raise _not_text(word, "a name")


def require_an_effects_name(words: Sequence[str], listed: Iterable[str]) -> None:
    """Of one that is being invented. `listed` are the catalogue's."""
    plain = [word for word in words if not is_quoted(word)]
    for word in plain:
        is_a_number = word.isdigit() and word is words[0]
        if is_a_number or word in _OF_THE_GAME.split() or _DICE.fullmatch(word):
            raise _not_text(word, "an effect's name")
    bare = f"-{re.sub(r'[^a-z0-9-]', '', slug(' '.join(plain)))}-"
    for name in listed if plain[1:] else ():
        if f"-{re.sub(r'[^a-z0-9-]', '', slug(name))}-" in bare:
            other = next((word for word in plain if slug(word) not in slug(name)), plain[-1])
            message = f"{name} is in the catalogue, but nsbu has no place for {quoted(other)}."
            raise Refusal(message, Code.BAD_PHRASE, word=other)


def require_a_wound(words: Sequence[str]) -> None:
    for place, word in enumerate(words):
        is_a_reason = not place and word in LEADING.split()
        is_a_count = re.fullmatch(r"twice|again|x?[0-9]+|stress|tokens?", word.rstrip(","))
        if not is_quoted(word) and (is_a_reason or is_a_count or _DICE.fullmatch(word)):
            raise _not_text(word, "a wound")


def no_place(word: str, advice: str = "") -> Refusal:
    message = f"nsbu has no place for {quoted(word)} in that line. {advice}".strip()
    return Refusal(message, Code.BAD_PHRASE, word=word)


def _not_text(word: str, kind: str) -> Refusal:
    return no_place(word, f"If it is part of {kind}, put that in quotes.")

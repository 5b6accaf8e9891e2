"""Splitting a line into tokens that remember their positions."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property, lru_cache
from typing import NamedTuple

from nsbu_cli.common.secrecy_phrases import has_secrecy_keyword, match_secrecy_phrase
from nsbu_cli.common.value_parsing import QuotedWord, is_quoted, normalize_minus

# A quote counts only around a whole word, so O'Brien and C:\Users are read as typed.
_WORD = r"""(?x)
    (?P<flag>--[\w-]+)=
    | (?: "(?P<double>[^"]*)"
        | [\u201c\u201d\u201e](?P<curly>[^\u201c\u201d]*)[\u201c\u201d"]
        | \u2018(?P<curly_single>[^\u2018]*?)\u2019
        | (?<![^\s=])'(?P<single>(?:[^']|'\\'')*)'
      )(?=[,;.]?(?!\S))
    | (?P<path>(?:~|\.{0,2})/(?:\\.|[^\s\\])*\\.(?:\\.|[^\s\\])*
        | [^\s\\]+(?:\\[ ][^\s\\]+)+\.(?:json|pdf))(?!\S)
    | \S+
"""
# The parts of one word: "dc15" and "hp-7" have two, and "jen's," has three.
_PART = re.compile(
    r"(?i)^(?:dc=?|hp(?=-)|[^\W\d]{2,}(?=\+))(?=[+-]?[0-9])|[,;:!?()]"
    r"|[^,;:!?()]+?(?=(?:['\u2019](?:s|re))?\.*(?:[,;:!?()]|$))"
)
_IRREGULAR = {"are": "is", "'re": "is", "was": "is", "were": "is", "arent": "isnt", "have": "has"}
_IRREGULAR |= {"took": "take", "got": "get", "spent": "spend", "lost": "lose", "bought": "buy"}
_IRREGULAR |= {"found": "find", "does": "do", "doesnt": "dont", "dies": "died", "&": "and"}
_IRREGULAR |= {"'s": "'s", "heroes": "heroes", "villains": "villains", "episode": "session"}

PUNCTUATION = frozenset([*",;:!?().-", "..", "..."])
SEPARATORS = frozenset([",", ";", ".", "and", "then"])  # Between clauses.


class Token(NamedTuple):
    text: str  # Without any quotes.
    start: int  # Offsets in the line.
    end: int
    stem: str  # Empty if the token was quoted, so that it matches no word of a pattern.

    @property
    def is_flag(self) -> bool:
        return bool(self.stem and re.fullmatch(r"--[a-z][\w-]*|-[cyh]", self.text))


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """Return a word's base form: 'Takes' and 'took' both become 'take'."""
    word = normalize_minus(word).lower().replace("\u2019", "'")
    word = word[:1] + word[1:].replace("'", "")
    if word in _IRREGULAR or len(word) < 4 or word.endswith("ss"):
        return _IRREGULAR.get(word, word)
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    return word.removesuffix("es" if word.endswith(("sses", "shes", "ches", "xes", "oes")) else "s")


class Line:
    """A typed line and its tokens. A position is an index into `tokens`."""

    def __init__(self, text: str, words: Sequence[Token] | None = None) -> None:
        self.text = text
        self.tokens = [part for word in words or _words(text) for part in _parts(word)]
        self.stems = [token.stem for token in self.tokens]

    @classmethod
    def from_arguments(cls, arguments: Sequence[str]) -> "Line":
        """Build a line from shell arguments. One that contains a space counts as quoted."""
        words, start = [], 0
        for text in arguments:
            is_plain = text and not is_quoted(text)
            words.append(Token(str(text), start, start + len(text), text if is_plain else ""))
            start += len(text) + 1
        return cls(" ".join(arguments), words)

    def __len__(self) -> int:
        return len(self.tokens)

    def stem_at(self, position: int) -> str | None:
        return self.stems[position] if 0 <= position < len(self.stems) else None

    def starts_word(self, position: int) -> bool:
        """Whether a space comes before this token. The end of the line counts too."""
        if not 0 < position < len(self.tokens):
            return True
        return self.tokens[position].start > self.tokens[position - 1].end

    def word_end(self, position: int) -> int:
        """Return the position of the next space, or of any punctuation just before it."""
        end = position + 1
        while not self.starts_word(end):
            end += 1
        while end - 1 > position and self.stems[end - 1] in PUNCTUATION:
            end -= 1
        return end

    def text_between(self, start: int, end: int) -> str:
        return " ".join(self.words_between(start, end))

    def words_between(self, start: int, end: int) -> list[str]:
        """Return the space-separated words in a range. Quoted ones are `QuotedWord`."""
        words: list[str] = []
        for position in range(start, min(end, len(self.tokens))):
            token = self.tokens[position]
            if words and not self.starts_word(position):
                words[-1] = type(words[-1])(words[-1] + token.text)
            else:
                words.append(token.text if token.stem else QuotedWord(token.text))
        return words

    def replaced(self, start: int, end: int, text: str) -> str:
        """Return the line's text with a range of tokens replaced. An empty range inserts."""
        before = self.text[: self.tokens[start].start] if start < len(self) else self.text
        after = self.text[self.tokens[end - 1].end :] if end > start else self.text[len(before) :]
        gap = " " if end == start and after[:1] not in ("", *PUNCTUATION - {"-"}) else ""
        return f"{before.rstrip()} {text}{gap}{after}".strip()

    def with_word(self, position: int, word: str) -> "Line":
        """Return a copy of the line with one token replaced."""
        old, line = self.tokens[position], copy(self)
        shift = len(word) - len(old.text)
        later = (
            t._replace(start=t.start + shift, end=t.end + shift)
            for t in self.tokens[position + 1 :]
        )
        line.text = self.text[: old.start] + word + self.text[old.end :]
        line.tokens = [
            *self.tokens[:position],
            Token(word, old.start, old.end + shift, stem(word)),
            *later,
        ]
        line.stems = [token.stem for token in line.tokens]
        line.__dict__.pop("secrecy_phrases", None)
        return line

    @cached_property
    def secrecy_phrases(self) -> dict[int, tuple[int, bool]]:
        """Each secrecy phrase's end and whether it is unambiguous, keyed by its start."""
        if not has_secrecy_keyword(self.text):
            return {}
        words = self.words_between(0, len(self))
        starts = [*filter(self.starts_word, range(len(self)))]
        return {
            start: (self.word_end(starts[index + phrase.length - 1]), phrase.is_unambiguous)
            for index, start in enumerate(starts)
            if (phrase := match_secrecy_phrase(words, index))
        }


def _words(text: str) -> Iterator[Token]:
    for found in re.finditer(_WORD, text):
        group = found.lastgroup
        word = found[group or 0]
        if group == "path":  # A terminal escapes the spaces and brackets of a dropped file's path.
            word = re.sub(r"\\(\W)", r"\1", word)
        elif group == "single":
            word = word.replace(r"'\''", "'")
        is_plain = group in (None, "flag")
        yield Token(word, found.start(), found.end() - (group == "flag"), word if is_plain else "")


def _parts(word: Token) -> Iterator[Token]:
    if not word.stem:
        yield word
        return
    for found in _PART.finditer(word.text):
        start, end = word.start + found.start(), word.start + found.end()
        yield Token(found[0], start, end, stem(found[0].removesuffix("=") or found[0]))

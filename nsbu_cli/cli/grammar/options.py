"""Options said without their dashes. A word is one only where it reads as one."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from nsbu_cli.cli.grammar.subjects import subjects_in_front
from nsbu_cli.rules.checks.grammar import check_length
from nsbu_cli.rules.games.known import GAMES, difficulty_names
from nsbu_cli.rules.sheets.sheet import pooled_spellings
from nsbu_cli.table.roster import Roster
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.names import meanings, nearest, own_spellings, slug
from nsbu_cli.words.options import Holds, Value
from nsbu_cli.words.secrecy import part_secrecy
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import as_integer, is_quoted, with_plain_minus

# After one of these, a word belongs to a sentence: 'runs for the secret', 'reads a note aloud'.
_PROSE = re.compile(r"the|an?|no|his|her|its?|their|our|my|your|this|that|is|are|was|for|of|.*'s")
_NUMERIC = re.compile(r"[+-]?d?[0-9]")
_ATTACK = re.compile(r"[^\s=]+[= ]([A-Za-z]+[, ]+){0,3}[+-]?[0-9]+[, ]+\S+ ([+-] ?[0-9d]+ )*")
_SIX_NUMBERS = re.compile(r"([+-]?[0-9]+ ){6}")


class BareOptions:
    """Parts the options in some words from the rest."""

    def __init__(
        self,
        options: Mapping[str, Value],
        roster: Callable[[], Roster],
        *,
        is_free: bool,
        is_prose: bool,
        is_a_check: bool,
    ) -> None:
        """With `is_free` the other words may be anything, and with `is_prose` whole sentences."""
        self._options = options
        self._roster = roster
        self._is_free = is_free
        self._is_prose = is_prose
        self._is_a_check = is_a_check  # And so not a name, which one word of an option may be.

    def part(self, words: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
        rest: list[str] = []
        values: dict[str, Any] = {}
        place = 0
        while place < len(words):
            found = self._option_at(words, place, is_first=not rest)
            if found is None:
                rest.append(words[place])
                place += 1
            else:
                value, start, place = found
                said = words[start:place]
                if value.name == "note":
                    is_secret, said = part_secrecy(said)
                    values |= {"secret": True} if is_secret else {}
                give(values, value, " ".join(said))
        return rest, values

    def _option_at(
        self, words: Sequence[str], place: int, *, is_first: bool = False
    ) -> tuple[Value, int, int] | None:
        """The option that is said here, and where its value starts and ends."""
        value, start = self._named(words, place)
        if value is None:
            return None
        if not self._is_free:
            end = start if value.type is bool else self._end_of(value, words, start, loosely=True)
            if end == start and value.type is not bool:
                raise Misuse(f"Say what comes after {quoted(words[place])}.")
            return value, start, end
        if place and _PROSE.fullmatch(words[place - 1].lower()):
            return None
        is_keyword = words[place].islower() and not is_first
        if value.type is bool:
            leads = self._is_prose and is_first and start < len(words)
            trails = is_keyword and self._is_all_options(words, start)
            is_alone = self._is_a_check and words[place].islower() and start - place == len(words)
            return (value, start, start) if leads or trails or is_alone else None
        end = self._end_of(value, words, start, loosely=False, is_keyword=is_keyword)
        if end == start and is_keyword and not self._is_prose:
            # A slip in the value must be refused, and not become part of a name.
            is_slip = start < len(words) and words[start] == words[start].lower()
            end += is_slip and self._is_all_options(words, start + 1)
        return (value, start, end) if end > start else None

    def _named(self, words: Sequence[str], place: int) -> tuple[Value | None, int]:
        for end in (place + 2, place + 1):
            said = words[place:end]
            is_plain = end <= len(words) and not any(map(is_quoted, said))
            if is_plain and (value := self._options.get("-".join(said).lower().strip("():,[]"))):
                return value, end
        return None, place

    def _is_all_options(self, words: Sequence[str], place: int) -> bool:
        """Whether no more than options come from here on. It looks only as far as the first."""
        value, start = self._named(words, place)
        if value is None:
            return place >= len(words)
        return value.type is bool or self._end_of(value, words, start, loosely=False) > start

    def _end_of(
        self,
        value: Value,
        words: Sequence[str],
        start: int,
        *,
        loosely: bool,
        is_keyword: bool = True,
    ) -> int:
        """Where this option's value ends: at its start, if the words there are no such value."""
        assert value.option
        rest, holds = words[start:], value.option.holds
        if not rest or (holds is Holds.TEXT and not is_keyword):
            return start
        if is_quoted(rest[0]):
            return start + is_keyword
        if holds is Holds.TEXT:
            later = range(start + 1, len(words))
            return next((n for n in later if self._ends_a_text(words, n)), len(words))
        end = start + max(self._length(value, rest), loosely)
        while start < end < len(words) and (words[end - 1].endswith(",") or words[end][0] == ","):
            end += 1
        return end

    def _ends_a_text(self, words: Sequence[str], place: int) -> bool:
        value, start = self._named(words, place)
        if not (value and value.option) or _PROSE.fullmatch(words[place - 1].lower()):
            return False
        if value.type is bool:
            return start == len(words)
        if value.option.holds is Holds.TEXT:
            return start < len(words)
        return start < len(words) and bool(self._length(value, words[start:]))

    def _length(self, value: Value, words: Sequence[str]) -> int:
        """How many of these words make such a value. A slip for a name counts, to be refused."""
        assert value.option
        holds, example, first = value.option.holds, value.option.example, words[0].rstrip(",")
        if holds in (Holds.CHARACTER, Holds.GROUP):
            roster = self._roster()
            for subject, rest in subjects_in_front(words, roster):
                if subject.fit:
                    return len(words) - len(rest)
            return int(bool(nearest(first, roster.spellings, 0.8)))
        if holds is Holds.CHECK:
            sheets = [seat.sheet for seat in self._roster().playable]
            name = first.partition(",")[0]
            is_near = name in ("saves", "checks", "attacks") or nearest(
                name, pooled_spellings(sheets), 0.8
            )
            length = check_length([word.rstrip(",") for word in words], sheets) if first[2:] else 0
            return length or int(bool(is_near))
        if holds is Holds.DIFFICULTY:
            names = difficulty_names(GAMES.values())
            lengths = [n for n in (3, 2, 1) if meanings(" ".join(words[:n]), names)]
            return min(len(words), max(lengths, default=int(as_integer(first) is not None)))
        if holds is Holds.GAME or isinstance(holds, tuple):
            choices = holds if isinstance(holds, tuple) else GAMES
            lengths = [n for n in (3, 2, 1) if slug(" ".join(words[:n])) in choices]
            return min(lengths, default=int(bool(nearest(first, own_spellings(choices), 0.8))))
        if holds is Holds.ATTACK:
            found = _ATTACK.match(with_plain_minus(" ".join(words[:12])) + " ")
            return len(found[0].split()) if found else int("=" in first)
        if "=" in example:
            return next((n for n, word in enumerate(words) if "=" not in word), len(words))
        if example.startswith("a,"):
            return int("," in words[0])
        if example.count(",") == 5 and _SIX_NUMBERS.match(" ".join([*words[:6], ""])):
            return 6
        is_numeric = example[0] in "Nd0123456789" and _NUMERIC.match(with_plain_minus(first))
        return int(bool(is_numeric) or first in example.split("|")[1:])


def give(values: dict[str, Any], value: Value, text: str) -> None:
    """Put an option's text among the values, as the type that the flag would have given."""
    if value.type is bool:
        values[value.name] = True
    elif value.is_repeatable:
        is_settings = (
            value.option and value.option.holds is Holds.WORD and "=" in value.option.example
        )
        parts = re.split(r",?\s+(?=[\w-]+=)", text) if is_settings else [text]
        values[value.name] = [*values.get(value.name, ()), *parts]
    elif value.name in values:
        raise Misuse(f"{quoted(value.word or value.name)} is given twice.")
    elif value.types == [int]:
        if as_integer(text) is None:
            raise Misuse(
                f"{quoted(value.word or value.name)} takes a whole number, not {quoted(text)}."
            )
        values[value.name] = as_integer(text)
    else:
        values[value.name] = text

"""Options said without their dashes. A word is one only where it reads as one."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from nsbu_cli.cli.grammar.option_values import (
    damage_length,
    dice_sizes,
    duration,
    extra_damage,
    give,
    value_length,
)
from nsbu_cli.rules.games.known import GAMES
from nsbu_cli.table.roster import Roster
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.options import Holds, Value
from nsbu_cli.words.secrecy import part_secrecy
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import is_quoted

# After one of these, a word belongs to a sentence: 'runs for the secret', 'reads a note aloud'.
_PROSE = re.compile(r"the|an?|no|his|her|its?|their|our|my|your|this|that|is|are|was|for|of|.*'s")
# These may lead to an option, as in 'with 12 hp and an ac of 15'.
_LEADS = ("with", "and", "at", "for", "a", "an", "each", "all", "or", "take")
_ALSO_CALLED = {
    "cost": "token tokens costing costs",
    "tokens": "token",
    "hp": "hit-points hitpoints health",
    "ac": "armor-class armour-class ac-of",
    "rules": "game playing",
    "die": "dice",
    "level": "lvl",
    "damage": "dmg",
    "faces": "rolled",
    "halved": "half half-damage",
    "resists": "resist resistant-to resistance resistance-to",
    "immune": "immune-to",
    "vulnerable": "vulnerable-to",
    "adv": "advantage",
    "dis": "disadvantage",
    "hide-dc": "hidden-dc secret-dc dc-hidden hide-the-dc",
}
_LONGEST_NAME = 3


class _Found(NamedTuple):
    value: Value
    said: Sequence[str]
    end: int


class BareOptions:
    """Parts the options in some words from the rest."""

    def __init__(
        self, options: Mapping[str, Value], roster: Callable[[], Roster], beside: Holds | None
    ) -> None:
        """`beside` is what the other words hold, if they may be any words at all."""
        also = {
            word: options[name]
            for name, words in _ALSO_CALLED.items()
            for word in words.split()
            if name in options
        }
        self._options = {**also, **options}
        self._roster = roster
        self._beside = beside
        self._is_prose = beside in (Holds.TEXT, Holds.CHECK)

    def part(self, words: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
        rest: list[str] = []
        values: dict[str, Any] = {}
        place = 0
        while place < len(words):
            found = self._led_option_at(words, place, is_first=not rest)
            if found is None:
                rest.append(words[place])
                place += 1
                continue
            value, said, place = found
            if value.name == "note":
                is_secret, said = part_secrecy(said)
                values |= {"secret": True} if is_secret else {}
            text = " ".join(said)
            give(values, value, text if any(map(is_quoted, said)) else text.rstrip(","))
            if rest and not is_quoted(rest[-1]) and not self._is_prose:
                rest[-1] = rest[-1].rstrip(",:") or rest[-1]
        return rest, values

    def _led_option_at(self, words: Sequence[str], place: int, *, is_first: bool) -> _Found | None:
        leads = takewhile(lambda w: w in _LEADS and not is_quoted(w), words[place : place + 3])
        may_be_led = self._beside is not Holds.TEXT and not (is_first and self._beside)
        for start in range(place, min(place + len([*leads]) * may_be_led, len(words) - 1) + 1):
            is_led = start > place
            if (may_be_led and (found := self._unlabelled_at(words, start))) or (
                not (is_led and self._is_prose)
                and (found := self._option_at(words, start, is_first=is_first, is_led=is_led))
            ):
                return found
        return None

    def _unlabelled_at(self, words: Sequence[str], place: int) -> _Found | None:
        """A value that says itself which option it is, or that comes before the option's name."""
        word, options = words[place], self._options
        if is_quoted(word):
            return None
        if (die := options.get("die")) and _holds(die) is Holds.DICE:
            start = place + (word in ("die", "dice"))
            settings, length = dice_sizes(words[start:], self._roster)
            if settings:
                return _Found(die, settings, start + length)
        if self._beside is Holds.NAME and (game := word.strip("(),")) in GAMES:
            return _Found(options["rules"], [game], place + 1)
        if "count" in options and (times := re.fullmatch("[x\u00d7]([0-9]+),?", word)):
            return _Found(options["count"], [times[1]], place + 1)
        for name, read in (("extra", extra_damage), ("rounds", duration)):
            if name in options and (said := read(words[place:]))[1]:
                return _Found(options[name], [said[0]], place + said[1])
        if "damage" in options and re.match("[0-9]*d[0-9]", word):
            end = place + damage_length(words[place:])
            value, after = self._named(words, end)
            if value is options["damage"] or (end > place + 1 and words[end - 1][0].isalpha()):
                return _Found(options["damage"], words[place:end], after)
        if word.isdigit() and not self._is_prose:
            return self._number_at(words, place)
        return None

    def _number_at(self, words: Sequence[str], place: int) -> _Found | None:
        """'12 hp 15 ac', but not 'Goon 2 hp 12'. A number after a purchase is its price."""
        value, end = self._named(words, place + 1)
        if value and int in value.types:
            is_followed = end < len(words) and words[end].rstrip(",").isdigit()
            if not is_followed or self._number_at(words, end):
                return _Found(value, [words[place]], end)
        cost = self._options.get("cost")
        if cost and value is not cost and self._is_all_options(words, place + 1):
            return _Found(cost, [words[place]], place + 1)
        return None

    def _option_at(
        self, words: Sequence[str], place: int, *, is_first: bool, is_led: bool
    ) -> _Found | None:
        """The option that is named here."""
        value, start = self._named(words, place)
        if value is None:
            return None
        if self._beside is None:
            end = start if value.type is bool else self._end_of(value, words, start, loosely=True)
            if end == start and value.type is not bool:
                raise Misuse(f"Say what comes after {quoted(words[place])}.", word=words[place])
            return _Found(value, words[start:end], end)
        if place and not is_led and _is_prose(words[place - 1]):
            return None
        is_keyword = words[place].islower() and not is_first
        if value.type is bool:
            leads = self._is_prose and is_first and start < len(words)
            trails = is_keyword and self._is_all_options(words, start)
            is_alone = self._beside is Holds.CHECK and words[place].islower()
            is_alone &= start - place == len(words)
            is_a_phrase = start - place > 1 and not "".join(words[start : start + 1]).isdigit()
            return _Found(value, (), start) if leads or trails or is_alone or is_a_phrase else None
        end = self._end_of(value, words, start, loosely=False, is_keyword=is_keyword)
        if end == start and is_keyword and not self._is_prose:
            # A slip in the value must be refused, and not become part of a name.
            is_slip = start < len(words) and words[start] == words[start].lower()
            end += is_slip and self._is_all_options(words, start + 1)
        return _Found(value, words[start:end], end) if end > start else None

    def _named(self, words: Sequence[str], place: int) -> tuple[Value | None, int]:
        for end in range(min(place + _LONGEST_NAME, len(words)), place, -1):
            said = words[place:end]
            value = self._options.get("-".join(said).lower().strip("():,[]"))
            if value and not any(map(is_quoted, said)):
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
        rest, holds = words[start:], _holds(value)
        if not rest or (holds is Holds.TEXT and not is_keyword):
            return start
        if is_quoted(rest[0]):
            return start + is_keyword
        if holds is Holds.TEXT:
            later = range(start + 1, len(words))
            return next((n for n in later if self._ends_a_text(words, n)), len(words))
        end = start + max(value_length(value, rest, self._roster), loosely)
        while start < end < len(words) and self._goes_on(value, words, end):
            end += 1
        return end

    def _goes_on(self, value: Value, words: Sequence[str], place: int) -> bool:
        """After a comma comes more of a list, or else the next option."""
        is_listed = words[place - 1].endswith(",") or words[place][0] == ","
        return is_listed and value.types != [int] and not self._named(words, place)[0]

    def _ends_a_text(self, words: Sequence[str], place: int) -> bool:
        value, start = self._named(words, place)
        if not value or _is_prose(words[place - 1]):
            return False
        if value.type is bool:
            return start == len(words)
        if _holds(value) is Holds.TEXT:
            return start < len(words)
        return start < len(words) and bool(value_length(value, words[start:], self._roster))


def _holds(value: Value) -> Holds | tuple[str, ...] | None:
    return value.option and value.option.holds


def _is_prose(word: str) -> bool:
    return not is_quoted(word) and bool(_PROSE.fullmatch(word.lower()))

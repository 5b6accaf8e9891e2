"""Fitting typed words to the sayings. The same fit says what to obey, and what to offer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import dropwhile, product, takewhile
from typing import NamedTuple

from nsbu_cli.cli.grammar.options import BareOptions
from nsbu_cli.cli.grammar.sayings import GUESSES, SAYINGS
from nsbu_cli.cli.grammar.slots import (
    CHOICES,
    LISTS,
    SLOTS,
    Fill,
    Setting,
    is_filler,
    stem,
    vocabulary,
)
from nsbu_cli.cli.grammar.subjects import Subject
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.cli.understanding import Line
from nsbu_cli.rules.sheets.sheet import stand_in
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.values import Quoted, is_quoted

Speaker = tuple[Subject | None, Sequence[str]]  # Who is named in front, and the words after that.
_SLOT = re.compile(r"<(\w+)(?:=(\w+))?>")
_FREE = ("name", "text", "rest")
_MOST_GUESSED_WORDS = 40


class _Part(NamedTuple):
    slot: str  # Empty for plain words.
    phrases: tuple[tuple[str, ...], ...]  # The longest first.
    is_needed: bool
    repeats: bool


class _Saying(NamedTuple):
    speaker: str  # What the name in front must be, if not simply who it is for.
    parts: tuple[_Part, ...]
    meaning: str


class Fit(NamedTuple):
    """A saying's line, with the typed words that had no place in it."""

    line: Line
    unplaced: tuple[str, ...]
    text_length: int  # How many it took as they came.
    also: tuple[Line, ...] = ()  # The same for the rest of a list of names.


def said(speakers: Sequence[Speaker], roster: Roster) -> Line | None:
    """The first saying in which every word has a place."""
    for subject, words in speakers:
        words, flags = _without_flags(words)
        words = [*dropwhile(is_filler, words)]
        for saying in _sayings_from(stem(words[0])) if words else ():
            for fit in _fits(saying, subject, words, roster, loosely=False):
                if fit.line.words[0] == "!":
                    raise Refusal(" ".join(fit.line.words[1:]), Code.BAD_PHRASE)
                if _are_options(fit.unplaced, fit.line.words[0], roster):
                    return fit.line._replace(words=[*fit.line.words, *fit.unplaced, *flags])
    return None


def loose_fits(speaker: Speaker, roster: Roster) -> Iterator[Fit]:
    """Every saying and guess that some of the words make, in any order."""
    subject, words = speaker[0], _without_flags(speaker[1])[0][:_MOST_GUESSED_WORDS]
    stems = {*map(stem, words)}
    for saying in (*_parsed(SAYINGS), *_parsed(GUESSES)):
        verb = saying.parts[0]
        if saying.meaning[0] != "!" and (verb.slot or any(p[0] in stems for p in verb.phrases)):
            yield from _fits(saying, subject, words, roster, loosely=True)


def stray_word(speaker: Speaker, roster: Roster) -> str:
    """The word at which the saying that gets furthest is lost."""
    subject, words = speaker
    words = [*dropwhile(is_filler, words)] or words
    setting = _setting(subject.seats if subject else roster.playable, roster)
    lost = (
        _place(s.parts, words, setting, loosely=False)[1] for s in _sayings_from(stem(words[0]))
    )
    rest = min(filter(None, lost), key=len, default=words)
    return next((word for word in rest if not _is_known(word, setting)), rest[0])


def _is_known(word: str, setting: Setting) -> bool:
    slots = (SLOTS[name] for name in ("who", "check", "term", "counter", "amount"))
    return (
        stem(word) in vocabulary() or is_filler(word) or any(any(s([word], setting)) for s in slots)
    )


def is_a_verb(word: str) -> bool:
    return any(not saying.parts[0].slot for saying in _sayings_from(stem(word)))


def _without_flags(words: Sequence[str]) -> tuple[list[str], Sequence[str]]:
    plain = [*takewhile(lambda w: isinstance(w, Quoted) or not re.match("--|-[cyh]$", w), words)]
    return plain, words[len(plain) :]


def _are_options(words: Sequence[str], command: str, roster: Roster) -> bool:
    try:
        return not BareOptions(COMMANDS[command].options, lambda: roster, None).part(words)[0]
    except Refusal:
        return False


@cache
def _sayings_from(verb: str) -> list[_Saying]:
    return [
        saying
        for saying in _parsed(SAYINGS)
        if saying.parts[0].slot or any(phrase[0] == verb for phrase in saying.parts[0].phrases)
    ]


@cache
def _parsed(table: tuple[tuple[str, str], ...]) -> list[_Saying]:
    sayings = []
    for shape, meaning in table:
        first, *others = words = shape.split()
        speaker = (
            first[1:].replace(">", "") if first.startswith(("<self>", "<foe>", "<group>")) else ""
        )
        sayings.append(_Saying(speaker, tuple(map(_part, others if speaker else words)), meaning))
    return sayings


@cache
def _part(text: str) -> _Part:
    body, is_needed, repeats = text.rstrip("?*"), text[-1] not in "?*", text[-1] == "*"
    if body[0] == "<":
        return _Part(body[1:-1], (), is_needed, repeats)
    phrases = [tuple(map(stem, phrase.split("_"))) for phrase in body.split("|")]
    return _Part("", tuple(sorted(phrases, key=len, reverse=True)), is_needed, repeats)


def _fits(
    saying: _Saying, subject: Subject | None, words: Sequence[str], roster: Roster, *, loosely: bool
) -> Iterator[Fit]:
    if not _may_speak(saying.speaker, subject):
        return
    is_for_another = "<who>:" in saying.meaning or "<foes>:" in saying.meaning
    seats = subject.seats if subject and not is_for_another else roster.playable
    setting, parts = _setting(seats, roster), saying.parts
    if loosely and not (subject or saying.speaker) and all(part.slot != "who" for part in parts):
        parts, meaning = (*parts, _part("<who>?")), f"<who>: {saying.meaning}"
        saying = saying._replace(meaning=meaning)
    filled, unplaced = _place(parts, words, setting, loosely=loosely)
    if any(part.is_needed and part not in filled for part in parts):
        return
    fills = {part.slot: found for part, found in filled.items() if part.slot}
    for slot, choices in CHOICES.items():
        if f"<{slot}>" in saying.meaning:
            fills[slot] = [Fill(0, [choice]) for choice in choices(setting)]
    if subject:
        fills["self"] = [Fill(0, [",".join(subject.members)], subject)]
    listed = next((slot for slot in LISTS if slot in fills), "")
    others, fills = (
        fills.get(listed, [])[1:],
        {s: f[:1] if s == listed else f for s, f in fills.items()},
    )
    for picked in product(*fills.values()):
        chosen = dict(zip(fills, picked, strict=True))
        line = _line(saying.meaning, chosen)
        if line.subject and subject and not saying.speaker:
            return  # Two are named, and it has a place for one.
        is_theirs = not (line.subject or saying.speaker.startswith("self"))
        yield Fit(
            line._replace(subject=subject) if is_theirs else line,
            tuple(unplaced),
            sum(fills[slot][0].length for slot in _FREE if slot in fills),
            tuple(_line(saying.meaning, chosen | {listed: other}) for other in others),
        )


def _setting(seats: Sequence[Seat], roster: Roster) -> Setting:
    sheets = [seat.sheet for seat in seats if not seat.problem]
    return Setting(roster, sheets or [stand_in(roster.game)])


def _may_speak(speaker: str, subject: Subject | None) -> bool:
    if speaker == "foe":
        return bool(subject and all(seat.says("villain") for seat in subject.seats))
    if speaker == "group":
        return not subject or subject.is_group
    return bool(subject) or speaker != "self"


def _place(
    parts: Sequence[_Part], words: Sequence[str], setting: Setting, *, loosely: bool
) -> tuple[dict[_Part, list[Fill]], list[str]]:
    """Each word goes to the first part that takes it. Strictly, one that has none ends the fit."""
    filled: dict[_Part, list[Fill]] = {}
    unplaced: list[str] = []
    while words:
        waiting = [part for part in parts if part.repeats or part not in filled]
        waiting = waiting if filled or loosely else waiting[:1]
        part, fills = _first_to_take(waiting, words, setting)
        free = _free_part(parts, waiting, has_begun=parts[0] in filled)
        # With a capital, a filler starts a name: The Boss.
        is_kept = free and (free.slot == "text" or (filled and words[0].istitle()))
        if not part and is_filler(words[0]) and not is_kept:
            words = words[1:]
            continue
        if not part and free:
            part, fills = free, [_free_words(free, waiting, words, setting)]
        if part and part.repeats and part in filled:
            filled[part] = [Fill(0, [*filled[part][0].words, *fills[0].words])]
            words = words[fills[0].length :]
        elif part:
            filled[part], words = fills, words[fills[0].length :]
        elif loosely:
            unplaced.append(words[0])
            words = words[1:]
        else:
            return filled, list(words)
    return filled, unplaced


def _first_to_take(
    parts: Sequence[_Part], words: Sequence[str], setting: Setting
) -> tuple[_Part | None, list[Fill]]:
    for part in () if is_quoted(words[0]) else parts:
        if part.slot in SLOTS:
            fills = [*SLOTS[part.slot](words, setting)]
        else:
            lengths = (_length_of(phrase, words) for phrase in part.phrases)
            fills = [Fill(length) for length in lengths if length][:1]
        if fills:
            return part, fills
    return None, []


def _length_of(phrase: Sequence[str], words: Sequence[str]) -> int:
    """How many words say this phrase, with any fillers inside it."""
    matched = 0
    for length, word in enumerate(words, 1):
        if not is_quoted(word) and stem(word) == phrase[matched]:
            matched += 1
        elif not (matched and is_filler(word)):
            break
        if matched == len(phrase):
            return length
    return 0


def _free_part(
    parts: Sequence[_Part], waiting: Sequence[_Part], *, has_begun: bool
) -> _Part | None:
    """The part that takes any words. One that takes all the rest comes after those needed."""
    free = next((part for part in waiting if part.slot in _FREE), None)
    if not free or not (has_begun or free is parts[0]):
        return None
    is_early = any(part.is_needed and part is not free for part in waiting)
    return None if is_early and free.slot != "name" else free


def _free_words(
    free: _Part, waiting: Sequence[_Part], words: Sequence[str], setting: Setting
) -> Fill:
    """A name goes on until another part takes a word."""
    if free.slot != "name":
        return Fill(len(words), words)
    ends = (n for n in range(1, len(words)) if _first_to_take(waiting, words[n:], setting)[0])
    *name, last = taken = words[: next(ends, len(words))]
    while name and len(taken) < len(words) and last in ("a", "an", "the"):  # 'Pip the rogue'.
        last = name.pop()
    return Fill(len(taken), [*name, last if is_quoted(last) else last.rstrip(",:")])


def _line(meaning: str, fills: Mapping[str, Fill]) -> Line:
    def filling(slot: re.Match[str]) -> Sequence[str]:
        return fills[slot[1]].words if slot[1] in fills else [*filter(None, [slot[2]])]

    words: list[str] = []
    subject = None
    for piece in meaning.split():
        if not (slot := _SLOT.search(piece)):
            words.append(piece)
        elif piece.endswith(":"):
            subject = fills[slot[1]].subject if slot[1] in fills else None
        elif not filling(slot):
            words = words[: -1 if words[-1].startswith("--") else None]
        elif piece == slot[0] and not words[-1].startswith("--"):
            words += filling(slot)
        else:
            words.append(_SLOT.sub(lambda each: " ".join(filling(each)), piece))
    return Line(words, subject)

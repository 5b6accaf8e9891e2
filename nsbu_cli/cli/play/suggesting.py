"""The lines nearest to a refused one, made from the words that nsbu did know."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from nsbu_cli.actions.machinery.declaration import action_named
from nsbu_cli.actions.machinery.performing import rehearse
from nsbu_cli.cli.completion import all_checks
from nsbu_cli.cli.grammar.free_words import LEADING
from nsbu_cli.cli.grammar.slots import is_filler, stem, vocabulary
from nsbu_cli.cli.grammar.speech import Speaker, loose_fits
from nsbu_cli.cli.grammar.subjects import subjects_in_front
from nsbu_cli.cli.hints import posix_word, prompt_line
from nsbu_cli.cli.play.hearing import hear, hear_line
from nsbu_cli.cli.play.spells import spell_offers
from nsbu_cli.cli.play.splitting import split_line
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.cli.understanding import Line
from nsbu_cli.rules.checks.grammar import check_length
from nsbu_cli.rules.games.catalogue import listed_in
from nsbu_cli.table.folder import find_folder
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.table import Table
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import meanings, nearest, own_spellings, slip_for, slug
from nsbu_cli.words.requests import Request, request
from nsbu_cli.words.secrecy import part_secrecy
from nsbu_cli.words.values import Quoted, is_quoted

_MOST_OFFERED = 3
_MOST_TRIED = 60
_MOST_BEHIND = 1.9  # In lost words, behind the best line.
_MOST_WORDS = 40
_JOINS = ("and", "then", "but", "so", "-", "\u2013", "\u2014")
_TERMS = ("adv", "dis", "advantage", "disadvantage", "harmless")
_ASKING = ("what", "who", "how", "which", "where", "why", "doe", "did", "is")
_SECOND_THOUGHTS = ("wait", "meant", "mean", "supposed", "wrong", "instead", "oop")
_IMPLIED = re.compile(r"^(\S+ )?(?:roll|track) ")


class Offer(str):
    """An offered line, with any that are run after it."""

    then: tuple[str, ...] = ()
    needs_it: bool = False  # Whether those would be refused before it.

    @property
    def words(self) -> str:
        return ", then ".join([self, *self.then])


Wanted = str | Line | Request


class _Candidate(NamedTuple):
    """`lost` is how many typed words it does without. A half breaks a tie."""

    lost: float
    wanted: Wanted
    also: tuple[Wanted, ...] = ()  # The other things that the line asked for.
    afterwards: str | None = None  # A line that it makes possible.


def with_suggestions(refusal: Refusal, text: str, sitting: Sitting) -> Refusal:
    """The refusal with up to three lines that would be obeyed, the likeliest first."""
    words = split_line(text) if len(text) < 10 * _MOST_WORDS and "\0" not in text else []
    with suppress(Refusal, OSError):
        roster = Table(find_folder(sitting.folder)).peek()
        candidates = [*_ways_out(refusal)]
        if 0 < len(words) <= _MOST_WORDS and _is_about_words(refusal):
            candidates += _Search(words, refusal, sitting, roster).candidates()
        candidates.sort(key=lambda candidate: candidate.lost)
        refusal.suggestions = _allowed(candidates, words, sitting, roster)
    return refusal


def one_by_one(offers: Sequence[str]) -> tuple[str, ...]:
    """For a program, to which a number stands for one line with one answer."""
    lines = (
        line
        for offer in offers
        for line in (
            offer,
            *(offer.then if isinstance(offer, Offer) and not offer.needs_it else ()),
        )
    )
    return tuple(map(str, dict.fromkeys(lines)))[:_MOST_OFFERED]


def _ways_out(refusal: Refusal) -> Iterator[_Candidate]:
    if refusal.way_out:
        is_a_look = not action_named(refusal.way_out.action).saves  # Such as a list of effects.
        yield _Candidate(3 if is_a_look and _is_about_words(refusal) else 0, refusal.way_out)


def _is_about_words(refusal: Refusal) -> bool:
    """A line that was heard, and that the rules refused, is not mended by saying less."""
    codes = (Code.BAD_PHRASE, Code.MISUSE, Code.BAD_VALUE, Code.BAD_DICE, Code.AMBIGUOUS_NAME)
    return refusal.code in (*codes, Code.NEEDS_SKILL) or refusal.code.startswith("unknown-")


def _may_be_secret(words: Sequence[str]) -> bool:
    try:
        return part_secrecy(words)[0]
    except Refusal:
        return True


def _allowed(
    candidates: Sequence[_Candidate], words: Sequence[str], sitting: Sitting, roster: Roster
) -> tuple[str, ...]:
    offers: dict[str, Offer] = {}
    worst, is_secret = math.inf, _may_be_secret(words)
    is_a_question = any(stem(word) in _ASKING for word in words[:1])

    def line_of(wanted: Wanted) -> str | None:
        with suppress(Refusal):
            asked = wanted if isinstance(wanted, Request) else _request(wanted, sitting, roster)
            if asked and is_secret and asked.action in ("roll", "roll_all", "dice", "note"):
                asked = asked.giving(secret=True)
            return asked and _line_for(asked, sitting, roster, only_looks=is_a_question)
        return None

    for lost, wanted, also, afterwards in candidates[:_MOST_TRIED]:
        if lost > worst or len(offers) == _MOST_OFFERED:
            break
        if (first := line_of(wanted)) and all(others := [*map(line_of, also)]):
            offer = offers.setdefault(first.lower(), Offer(first))
            if not offer.then:
                offer.then = tuple(filter(None, [*others, afterwards]))
                offer.needs_it = afterwards is not None
            worst = min(worst, max(lost, 1) + _MOST_BEHIND)
    return tuple(offers.values())


def _request(wanted: str | Line, sitting: Sitting, roster: Roster) -> Request | None:
    if isinstance(wanted, Line):
        return hear_line(wanted, sitting, roster).request
    asked = hear(wanted, sitting, roster).request
    return None if asked and asked.action == "use" else asked  # That is only what a name leaves.


def _line_for(asked: Request, sitting: Sitting, roster: Roster, *, only_looks: bool) -> str | None:
    """It is refused unless the line, as it will be typed, would be allowed."""
    if asked.character and (seat := roster.find(asked.character)):
        asked = asked._replace(character=roster.handle(seat))
    line = prompt_line(asked)
    heard = hear(line, sitting, roster)
    if not (heard.run and heard.request) or re.search(r"(^| )-(-\w|c )", line):
        return None
    if rehearse(heard.request, heard.run.folder, heard.run.conversation).entry and only_looks:
        return None
    shorter = _IMPLIED.sub(r"\1", line)
    with suppress(Refusal):
        if hear(shorter, sitting, roster).request == heard.request:
            return shorter
    return line


class _Search:
    def __init__(
        self, words: list[str], refusal: Refusal, sitting: Sitting, roster: Roster
    ) -> None:
        self._words = words
        self._refusal = refusal
        self._sitting = sitting
        self._roster = roster
        start = next((place for place, word in enumerate(words) if not is_filler(word)), 0)
        speakers = (pair for pair in subjects_in_front(words[start:], roster) if pair[0].fit)
        self._speaker: Speaker = next(speakers, (None, words))
        self._stray = next((n for n, word in enumerate(words) if word == refusal.word), None)

    def candidates(self) -> list[_Candidate]:
        found = [*self._second_thoughts(), *self._spells(), *self._corrections(), *self._clauses()]
        found += [*self._fits(), *self._shortenings()]
        is_a_slip = any(candidate.lost < 1 for candidate in found)
        return found if is_a_slip else [*found, *self._new_check()]

    def _second_thoughts(self) -> Iterator[_Candidate]:
        """'no wait, that was 11' is the last line again, with another number or name."""
        words, last = self._words, split_line(self._sitting.last_change)
        if not (last and any(stem(word) in _SECOND_THOUGHTS for word in words)):
            return
        named = (subjects_in_front(words[n:], self._roster) for n in range(len(words)))
        who, rest = next((pair for each in named for pair in each if pair[0].fit), (None, words))
        was, deed = next(subjects_in_front(last, self._roster), (None, last))
        numbers = [word.strip(",.") for word in rest if word.strip(",.").isdigit()]
        numbers = [number for number in numbers if number not in deed]  # As in '6, not 9'.
        places = [place for place, word in enumerate(deed) if word.strip(",.").isdigit()]
        line = [*(who.members if who else last[: len(last) - len(deed)]), *deed]
        if len(numbers) == len(places) == 1:
            line[len(line) - len(deed) + places[0]] = numbers[0]
        if line != last and not (who and was and who.seats == was.seats and not numbers):
            is_a_roll = check_length(deed, [seat.sheet for seat in self._roster.playable])
            lost = (
                4 if is_a_roll and not who else 0.2
            )  # A roll's DC can be amended, and its dice kept.
            yield _Candidate(lost, request("undo"), afterwards=_typed(line))

    def _spells(self) -> Iterator[_Candidate]:
        subject, rest = self._speaker
        if subject and not subject.is_group and subject.seats[0].sheet.ruleset.has_hit_points:
            for lost, step, goes_on in spell_offers(subject, rest, self._roster):
                yield _Candidate(lost, step, afterwards=_typed(self._words) if goes_on else None)

    def _corrections(self) -> Iterator[_Candidate]:
        """A slip of the fingers, or a start that several names have."""
        roster, words = self._roster, self._words
        sheets = [seat.sheet for seat in roster.playable]
        names = [
            *COMMANDS,
            *_TERMS,
            "secret",
            *all_checks(roster),
            *(seat.name for seat in roster.playable),
        ]
        names += listed_in(sheet.ruleset for sheet in sheets)
        known = own_spellings([*dict.fromkeys(map(slug, names)), "save"])
        later = {part for name, _ in known for part in name.split("-")[1:]}
        for place, word in enumerate(words):
            is_known = stem(word) in vocabulary() or is_filler(word) or word in _JOINS
            is_known |= not word.isalpha() or (word in later and not meanings(word, known))
            if is_quoted(word) or is_known or len(found := meanings(word, known)) == 1:
                continue
            starts = [name.partition("-")[0] for name, _ in known]
            near = [nearest(word, known, 0.75) or slip_for(word, starts)] if word[2:] else []
            is_ambiguous = self._refusal.code is Code.AMBIGUOUS_NAME
            for meant in filter(None, found if is_ambiguous else near):
                yield _Candidate(0.25, _typed([*words[:place], meant, *words[place + 1 :]]))

    def _clauses(self) -> Iterator[_Candidate]:
        """A line that asks for two things."""
        words, (subject, rest) = self._words, self._speaker
        name = words[: len(words) - len(rest)] if subject else []
        for place, word in enumerate(words[1:], 1):
            if word in _JOINS or words[place - 1].endswith((",", ";", ".")):
                first = _typed([*words[: place - 1], words[place - 1].rstrip(",;.")])
                later = words[place + (word in _JOINS) :]
                seconds = map(_typed, ([*name, *later], later, [*name, rest[0], *later]))
                second = next(filter(self._is_allowed, seconds), None)
                if later and second and place > len(name) and self._is_allowed(first):
                    yield _Candidate(0.5, first, (second,))

    def _fits(self) -> Iterator[_Candidate]:
        for fit in loose_fits(self._speaker, self._roster):
            yield _Candidate(_weight(fit.unplaced) + 0.9 * fit.text_length, fit.line, fit.also)

    def _shortenings(self) -> Iterator[_Candidate]:
        """With its last words left off or in quotes, or without the stray one."""
        words, least = self._words, 1 + len(self._words) - len(self._speaker[1])
        for end in range(len(words) - 1, least - 1, -1):
            last = words[end - 1]
            is_a_break = last.endswith((",", ";", ":")) or last[-1].isdigit() or end == self._stray
            if is_a_break or words[end] in (*LEADING.split(), *_JOINS):
                head = [*words[: end - 1], last.rstrip(",;:")]
                is_cut_short = last in (*LEADING.split(), "use", "uses")
                is_cut_short |= last.endswith("'s") or is_filler(last)
                lost = _weight(words[end:]) + 0.1
                yield from () if is_cut_short else [_Candidate(lost, _typed(head))]
        if (stray := self._stray) is not None and stray < len(words) - 1:
            yield _Candidate(1.2, _typed([*words[:stray], *words[stray + 1 :]]))
        starts = range(least, len(words)) if "quotes" in str(self._refusal) else ()
        for start in (n for n in starts if not words[n][0].isdigit()):
            text = _typed([*words[:start], Quoted(" ".join(words[start:]))])
            if self._is_allowed(text):
                yield _Candidate(min(_weight(words[start:]), 2.5) + 0.3, text)
                return

    def _new_check(self) -> Iterator[_Candidate]:
        subject, rest = self._speaker
        name = [word for word in rest if not (word.isdigit() or word in ("check", "dc"))]
        is_a_check = self._refusal.code is Code.UNKNOWN_CHECK and rest and rest[-1].isdigit()
        is_a_name = 0 < len(name) <= 2 and not any(map(is_filler, name))
        if subject and is_a_check and is_a_name and not subject.is_group:
            dice = subject.seats[0].sheet.all_dice
            for die in sorted(dice, key=lambda die: die not in ("dex", "tech", "wits"))[:2]:
                setting = {slug(" ".join(name)): die}
                adding = request("edit", subject.members[0], checks=setting)
                yield _Candidate(1.5, adding, afterwards=_typed(self._words))

    def _is_allowed(self, text: str) -> bool:
        return bool(_allowed([_Candidate(0, text)], (), self._sitting, self._roster))


def _weight(lost: Sequence[str]) -> float:
    """A number or a term counts for more, since a line is seldom right without it."""
    words = (stem(word) for word in lost if not is_filler(word))
    return sum(3 if word in _TERMS or re.search("[0-9]", word) else 1 for word in words)


def _typed(words: Sequence[str]) -> str:
    return " ".join(posix_word(word, always=True) if is_quoted(word) else word for word in words)

"""Matching one clause against patterns. Every way to read it is found, each with a cost."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from nsbu_cli.common.error_codes import ErrorCode
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.parser.kinds import KINDS, Kind, kind_of
from nsbu_cli.parser.names import read_check
from nsbu_cli.parser.patterns import (
    Element,
    Optional,
    Pattern,
    Signature,
    Slot,
    Words,
    command_patterns,
    option_patterns,
    patterns,
)
from nsbu_cli.parser.people import read_people
from nsbu_cli.parser.requests import FOR_THE_TABLE
from nsbu_cli.parser.scope import (
    NEW_NAME,
    PROSE,
    Cursor,
    People,
    Reading,
    Rejection,
    Scope,
    Several,
)
from nsbu_cli.parser.tokens import SEPARATORS, Line, stem
from nsbu_cli.parser.vocabulary import FILLERS, is_grammar_word

# In a contest each side has its own: those that follow the second check are the second side's.
PER_SIDE = ("advantage", "disadvantage", "bonus", "take_half", "effects", "using")
_NAME_AT_THE_END = patterns("", "to|for|on? <character>", _no_note=True)
_SHORT_FLAGS = {"-c": "character", "-y": "yes"}
_FILLER_COST = 0.1
FAULT = 100  # The cost of an argument that is missing or unknown.
_MOST_STEPS = 50_000


class Span(NamedTuple):
    """The tokens that one slot took."""

    start: int
    end: int
    kind: Kind | None  # None for a request for secrecy.
    parameter: str = ""


class Doubt(NamedTuple):
    """What keeps a match from being obeyed: one argument that is ambiguous, missing or unknown."""

    span: Span
    cursor: Cursor
    question: str = ""  # Only if it is ambiguous.
    choices: Sequence[str] = ()


class Match(NamedTuple):
    """A pattern, and how far it has been matched."""

    pattern: Pattern
    end: int
    values: Mapping[str, Any]
    cost: float = 0
    spans: tuple[Span, ...] = ()
    doubt: Doubt | None = None
    has_verb: bool = False
    preposition_end: int = -1  # The end of its last fixed word, other than the verb.


_NOWHERE = Match(_NAME_AT_THE_END[0], -1, {})


class Grammar:
    """The patterns of some commands, indexed by their first word."""

    def __init__(self, signatures: Mapping[str, Signature]) -> None:
        self.signatures = signatures
        self.options: Callable[[str], Sequence[Pattern]] = cache(self._options)

    @cached_property
    def patterns(self) -> list[Pattern]:
        from nsbu_cli.parser.grammar import PATTERNS

        commands = (each for each in self.signatures.values() if each.words)
        return [*(p for each in commands for p in command_patterns(each)), *PATTERNS]

    @cached_property
    def _places(self) -> dict[str | None, list[int]]:
        places: dict[str | None, list[int]] = {}
        for place, pattern in enumerate(self.patterns):
            for word in pattern.verb.phrases if pattern.verb else [None]:
                places.setdefault(word, []).append(place)
        return places

    def with_a_verb_among(self, stems: Iterable[str | None]) -> list[Pattern]:
        """None stands for the patterns that need no word of their own."""
        places = {place for word in stems for place in self._places.get(word, ())}
        return [self.patterns[place] for place in sorted(places)]

    def starting_with(self, command: str) -> list[Pattern]:
        """Those of a shell's command, found without compiling the rest."""
        from nsbu_cli.parser.grammar import PATTERNS

        likely = (each for each in PATTERNS if command in each.source)
        return [each for each in likely if each.verb and stem(command) in each.verb.phrases]

    def _options(self, action: str) -> Sequence[Pattern]:
        from nsbu_cli.parser.grammar import OPTIONS

        signature = self.signatures[action]
        spoken = [each for each in OPTIONS if each.parameters <= signature.parameters.keys()]
        return [*option_patterns(signature), *spoken]


class Matcher:
    """Matches the clause that starts at one position of a line."""

    def __init__(self, grammar: Grammar, line: Line, scope: Scope, start: int = 0) -> None:
        self.grammar, self.line, self.scope, self.start = grammar, line, scope, start
        self.given: Mapping[str, Any] = {}  # What a shell's flags have said already.
        self.subject: People | None = None  # That of the clause before.
        self.implied_verb: str | None = None  # That of the clause before, if this one omits it.
        self.is_tolerant = False  # Whether one argument may be missing or unknown.
        self.is_completing = False  # Whether `expected` is wanted in full.
        self.furthest: dict[Pattern, Match] = {}  # How far each got, for the error message.
        self.rejections: list[Rejection] = []
        self.expected: list[tuple[Match, Element]] = []  # What could follow the end of the line.
        self._steps = 0

    def matches(self, candidates: Iterable[Pattern]) -> list[Match]:
        """Those that end with the line or before a separator, the cheapest first."""
        found: list[Match] = []
        for pattern in candidates:
            values = {**pattern.values, **self.given}
            for match in self._sequence(pattern.elements, Match(pattern, self.start, values)):
                found += self._with_options(match) if match.end > self.start else ()
                if exact := [
                    each for each in found if each.end == len(self.line) and not each.cost
                ]:
                    return exact[:1]
        return sorted(found, key=lambda match: match.cost)

    def cursor(self, match: Match, slot: Slot | Span) -> Cursor:
        signature = self.grammar.signatures[match.pattern.action]
        parameter = signature.parameters.get(slot.parameter)
        return Cursor(self.line, match.end, self.scope, signature, match.values, parameter)

    def _sequence(self, elements: Sequence[Element], match: Match) -> Iterator[Match]:
        if not elements:
            yield match
            return
        first, rest = elements[0], elements[1:]
        if isinstance(first, Optional):
            yield from self._sequence((*first.elements, *rest), match)
            yield from self._sequence(rest, match)
            return
        self._steps += 1
        for moved in self._skipping(match) if self._steps < _MOST_STEPS else ():
            is_likely = moved.has_verb or moved.cost < NEW_NAME or "check" in moved.values
            if is_likely and moved.end > self.furthest.get(moved.pattern, _NOWHERE).end:
                self.furthest[moved.pattern] = moved
            if moved.end == len(self.line):
                self.expected.append((moved, first))
            read = (
                self._words(first, moved) if isinstance(first, Words) else self._slot(first, moved)
            )
            for longer in read:
                if longer.end > moved.end or moved is match:
                    yield from self._sequence(rest, longer)

    def _words(self, words: Words, match: Match) -> Iterator[Match]:
        line = self.line
        if words is match.pattern.verb and self.implied_verb in words.phrases:
            yield match
        for phrase in words.phrases.get(line.stem_at(match.end) or "", ()):
            end = match.end
            for word in phrase:
                while end > match.end and line.stem_at(end) in FILLERS and line.stems[end] != word:
                    end += 1
                typed = line.tokens[end].text.lower() if line.stem_at(end) else ""
                if word not in (line.stem_at(end), f"={typed}"):
                    break
                end += 1
            else:
                if words is not match.pattern.verb:
                    yield match._replace(end=end, preposition_end=end)
                elif self.implied_verb is None:
                    yield match._replace(end=end, has_verb=True)

    def _slot(self, slot: Slot, match: Match) -> Iterator[Match]:
        at = self.cursor(match, slot)
        kind = kind_of(slot, at.parameter)
        is_subject = match.end == self.start and slot.parameter == match.pattern.subject
        is_prose = slot.kind in ("after_dc", "reason", "prelude")  # It would only hide the fault.
        readings = [] if self.is_tolerant and is_prose else [*kind.read(at)]
        if is_subject and self.subject and not readings:
            readings = [Reading(match.end, self.subject)] * _may_inherit(self.subject, slot, at)
        for reading in readings:
            if isinstance(reading, Rejection):
                self.rejections.append(reading)
            elif bound := self._bind(
                match, Span(match.end, reading.end, kind, slot.parameter), reading
            ):
                doubt = Doubt(bound.spans[-1], at, reading.question, reading.choices)
                yield bound._replace(doubt=doubt) if reading.question and not match.doubt else bound
        if self.is_tolerant and kind.noun and not (readings or match.doubt):
            yield from self._faults(match, slot, kind, at)

    def _faults(self, match: Match, slot: Slot, kind: Kind, at: Cursor) -> Iterator[Match]:
        """The match as it would go on if this argument were missing, or were unknown words."""
        is_needed = slot in match.pattern.elements
        is_announced = match.end in (self.start, match.preposition_end)  # As in 'vs zed'.
        is_known = kind.noun == "character" and any((*read_people(at), *read_check(at)))
        if is_known or not (is_needed or is_announced):
            return
        for end in range(match.end, min(match.end + 3, len(self.line)) + 1):
            word = self.line.stem_at(end - 1) or ""
            is_name = kind.colour != "number" and not word[:1].isdigit()
            is_numbered = end == match.end + 2 and word.isdigit() and kind.noun == "character"
            if end > match.end and not (is_numbered or (is_name and not is_grammar_word(word))):
                return
            if end > match.end or (match.end > self.start and is_needed):
                span = Span(match.end, end, kind, slot.parameter)
                values = {slot.parameter: None, **match.values}
                cost = match.cost + FAULT + (end - match.end) / 2
                yield match._replace(end=end, values=values, cost=cost, doubt=Doubt(span, at))

    def _bind(self, match: Match, span: Span, reading: Reading) -> Match | None:
        """None if the value has been given already."""
        read = (
            reading.value if isinstance(reading.value, Several) else {span.parameter: reading.value}
        )
        values = self._merged(match, read, span.start)
        if values is None:
            return None
        cost, spans = match.cost + reading.cost, (*match.spans, span)
        return match._replace(end=reading.end, values=values, cost=cost, spans=spans)

    def _merged(self, match: Match, new: Mapping[str, Any], position: int) -> dict[str, Any] | None:
        values, takes = dict(match.values), self.grammar.signatures[match.pattern.action].parameters
        for name, value in new.items():
            key = f"their.{name}" if name in PER_SIDE and "their_check" in values else name
            rivals = {"dc", "difficulty"} if key in ("dc", "difficulty") else {key}
            rivals = {"character", "who"} if key in ("character", "who") else rivals
            if name in ("bonus", "effects", "dice", "attacks", "does") or isinstance(value, list):
                is_list = isinstance(value, list) and name in takes
                values[key] = [*values.get(key, ()), *(value if is_list else [value])]
            elif name.startswith("_") or isinstance(value, bool) or not rivals & values.keys():
                values[key] = value
            else:
                if "dc" in rivals and position < len(self.line):
                    word = quoted(self.line.tokens[position].text)
                    code = ErrorCode.MISUSE if rivals & self.given.keys() else ErrorCode.BAD_PHRASE
                    self.rejections.append(
                        Rejection(position, f"{word} would be a second DC. Give one.", code)
                    )
                return None
        return values

    def _skipping(self, match: Match) -> Iterator[Match]:
        """The match, and then the same past each filler, flag and request for secrecy."""
        line = self.line
        while True:
            yield match
            position, word = match.end, line.stem_at(match.end)
            if word is None:
                return
            joined = position + 1 if word in (";", ".", "and", "but") else position
            if asking := line.secrecy.get(joined):
                is_of_dc = "dc" in line.stems[joined : asking[0]]
                values = (
                    {"_secrecy": "dc", **match.values}
                    if is_of_dc
                    else {**match.values, "_secrecy": "all"}
                )
                spans = (*match.spans, Span(position, asking[0], None))
                if word in FILLERS:  # The "a" of "a hidden lich" may be wanted too.
                    yield match._replace(end=position + 1)
                match = match._replace(
                    end=asking[0], values=values, cost=match.cost + 1, spans=spans
                )
            elif word in FILLERS or (word in (".", "?") and position + 1 == len(line)):
                is_title = position > 0 and line.tokens[position].text.istitle()  # As in The Boss.
                match = match._replace(
                    end=position + 1, cost=match.cost + _FILLER_COST + NEW_NAME * is_title
                )
            elif (
                word[:1] == "-" and line.tokens[position].is_flag and (flagged := self._flag(match))
            ):
                match = flagged
            else:
                return

    def _flag(self, match: Match) -> Match | None:
        """An option with its dashes, as a shell has it. Its value is the next word, as it is."""
        line, typed = self.line, self.line.tokens[match.end].text
        takes = self.grammar.signatures[match.pattern.action].parameters.values()
        word = _SHORT_FLAGS.get(typed, typed[2:])
        parameter = next((each for each in takes if each.option_name == word), None)
        end = match.end + 1
        value: object = None
        if parameter and parameter.type is bool:
            value = True
        elif parameter and end < len(line):
            end = line.word_end(end)
            text = line.text_between(match.end + 1, end)
            value = try_parse_int(text) if parameter.types == [int] else text
            value = [text] if parameter.is_repeatable and parameter.name != "who" else value
        if not parameter or value is None:
            return None
        return self._bind(
            match,
            Span(match.end, end, KINDS["anything"]),
            Reading(end, Several({parameter.name: value})),
        )

    def _with_options(self, first: Match) -> Iterator[Match]:
        """The match with each run of options that reaches the end of a clause."""
        line, waiting, best = self.line, [first], dict[object, float]()
        while waiting:
            match = waiting.pop(0)
            key = match.end, frozenset(match.values)
            if best.get(key, PROSE * FAULT) <= match.cost:
                continue
            best[key] = match.cost
            skipped = [*self._skipping(match)]
            is_complete = not match.values.get("_needs_dc") or match.values.keys() & {
                "dc",
                "difficulty",
                "versus",
            }
            for moved in skipped if is_complete else ():
                if line.stem_at(moved.end) in (None, *SEPARATORS):
                    yield moved
            if match.end == len(line) and not self.is_completing:
                continue
            stems = {line.stem_at(moved.end) for moved in skipped}
            options = self.grammar.options(match.pattern.action)
            for option in [*options, *_NAME_AT_THE_END * bool(match.values.get("_name_may_end"))]:
                if self.is_completing or not option.openers or not stems.isdisjoint(option.openers):
                    for longer in self._sequence(option.elements, match):
                        values = self._merged(longer, option.values, match.end)
                        if longer.end > match.end and values is not None:
                            waiting.append(longer._replace(values=values))


def _may_inherit(subject: People, slot: Slot, at: Cursor) -> bool:
    """'bo takes 6, then end scene' ends it for everyone, and not only for Bo."""
    if slot.kind == "villain" and not all(seat.has_value("villain") for seat in subject.seats):
        return False
    return at.signature.name not in FOR_THE_TABLE or at.text.lower() in ("takes", "spends")

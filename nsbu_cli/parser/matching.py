"""Matching one clause against patterns, with a cost for each possible match."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from nsbu_cli.common.errors import ErrorCode
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.parser.patterns import (
    Element,
    OptionalGroup,
    Pattern,
    Signature,
    Slot,
    Words,
    command_patterns,
    option_patterns,
    patterns,
)
from nsbu_cli.parser.readers.characters import read_characters
from nsbu_cli.parser.readers.checks import read_check
from nsbu_cli.parser.requests import TABLE_WIDE_ACTIONS
from nsbu_cli.parser.scope import Scope, Selection
from nsbu_cli.parser.slots import (
    NEW_NAME_COST,
    PROSE_COST,
    Cursor,
    NamedValues,
    SlotError,
    SlotMatch,
    SlotType,
    has_dc,
    slot_type_for,
)
from nsbu_cli.parser.tokens import SEPARATORS, Line, stem
from nsbu_cli.parser.vocabulary import FILLERS, is_grammar_word

# In a contest each side has its own: those that follow the second check are the second side's.
_PER_SIDE_OPTIONS = ("advantage", "disadvantage", "bonus", "take_half", "effects", "using")
_TRAILING_NAME = patterns("", "to|for|on? <character>", _no_note=True)
_SHORT_FLAGS = {"-c": "character", "-y": "yes"}
_FLAG = SlotType(lambda _: ())  # The type of the span that a flag and its value cover.
_FILLER_COST = 0.1
INVALID_COST = 100  # The cost of an argument that is missing or unknown.
_MAX_STEPS = 50_000


class Span(NamedTuple):
    """The range of tokens that one slot matched."""

    start: int
    end: int
    slot_type: SlotType | None  # None for a request for secrecy.
    parameter: str = ""


class Unresolved(NamedTuple):
    """An argument that is ambiguous, missing or unknown, so that its match cannot be run."""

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
    unresolved: Unresolved | None = None
    has_verb: bool = False
    preposition_end: int = -1  # The end of its last fixed word, other than the verb.


_NO_MATCH = Match(_TRAILING_NAME[0], -1, {})


class Grammar:
    """The patterns of a set of commands, indexed by verb."""

    def __init__(self, signatures: Mapping[str, Signature]) -> None:
        self.signatures = signatures
        self.options: Callable[[str], Sequence[Pattern]] = cache(self._options)

    @cached_property
    def patterns(self) -> list[Pattern]:
        from nsbu_cli.parser.grammar import PATTERNS

        commands = (each for each in self.signatures.values() if each.words)
        return [*(p for each in commands for p in command_patterns(each)), *PATTERNS]

    @cached_property
    def _indexes_by_verb(self) -> dict[str | None, list[int]]:
        indexes: dict[str | None, list[int]] = {}
        for index, pattern in enumerate(self.patterns):
            for word in pattern.verb.phrases if pattern.verb else [None]:
                indexes.setdefault(word, []).append(index)
        return indexes

    def patterns_for_verbs(self, stems: Iterable[str | None]) -> list[Pattern]:
        """Return the patterns with one of these verbs. None selects those that have no verb."""
        indexes = {index for word in stems for index in self._indexes_by_verb.get(word, ())}
        return [self.patterns[index] for index in sorted(indexes)]

    def for_command(self, command: str) -> list[Pattern]:
        """Return the patterns whose verb is this command, without compiling the others."""
        from nsbu_cli.parser.grammar import PATTERNS

        likely = (each for each in PATTERNS if command in each.source)
        return [each for each in likely if each.verb and stem(command) in each.verb.phrases]

    def _options(self, action: str) -> Sequence[Pattern]:
        from nsbu_cli.parser.grammar import OPTIONS

        signature = self.signatures[action]
        phrased = [each for each in OPTIONS if each.parameters <= signature.parameters.keys()]
        return [*option_patterns(signature), *phrased]


class Matcher:
    """Matches the clause that starts at one position of a line."""

    def __init__(self, grammar: Grammar, line: Line, scope: Scope, start: int = 0) -> None:
        self.grammar, self.line, self.scope, self.start = grammar, line, scope, start
        self.flag_values: Mapping[str, Any] = {}  # The values that a shell's flags gave.
        self.subject: Selection | None = None  # The previous clause's subject.
        self.implied_verb: str | None = None  # The previous clause's verb, if this one omits it.
        self.allows_invalid = False  # Whether one argument may be missing or unknown.
        self.is_completing = False  # Whether `expected` is wanted in full.
        self.furthest: dict[Pattern, Match] = {}  # How far each got, for the error message.
        self.errors: list[SlotError] = []
        self.expected: list[tuple[Match, Element]] = []  # What could follow the end of the line.
        self._steps = 0

    def matches(self, candidates: Iterable[Pattern]) -> list[Match]:
        """Return the matches that end at a separator or at the line's end, cheapest first."""
        found: list[Match] = []
        for pattern in candidates:
            values = {**pattern.values, **self.flag_values}
            for match in self._match_sequence(pattern.elements, Match(pattern, self.start, values)):
                found += self._match_options(match) if match.end > self.start else ()
                if exact := next(filter(self._is_exact, found), None):
                    return [exact]
        return sorted(found, key=lambda match: match.cost)

    def cursor(self, match: Match, slot: Slot | Span) -> Cursor:
        signature = self.grammar.signatures[match.pattern.action]
        parameter = signature.parameters.get(slot.parameter)
        return Cursor(self.line, match.end, self.scope, signature, match.values, parameter)

    def _match_sequence(self, elements: Sequence[Element], match: Match) -> Iterator[Match]:
        if not elements:
            yield match
            return
        first, rest = elements[0], elements[1:]
        if isinstance(first, OptionalGroup):
            yield from self._match_sequence((*first.elements, *rest), match)
            yield from self._match_sequence(rest, match)
            return
        self._steps += 1
        for step in self._skip_ignorable(match) if self._steps < _MAX_STEPS else ():
            is_likely = step.has_verb or step.cost < NEW_NAME_COST or "check" in step.values
            if is_likely and step.end > self.furthest.get(step.pattern, _NO_MATCH).end:
                self.furthest[step.pattern] = step
            if step.end == len(self.line):
                self.expected.append((step, first))
            read = (
                self._match_words(first, step)
                if isinstance(first, Words)
                else self._match_slot(first, step)
            )
            for extended in read:
                if extended.end > step.end or step is match:
                    yield from self._match_sequence(rest, extended)

    def _match_words(self, words: Words, match: Match) -> Iterator[Match]:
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

    def _match_slot(self, slot: Slot, match: Match) -> Iterator[Match]:
        if self.allows_invalid and slot.type_name in ("after_dc", "reason", "prelude"):
            return  # Free text would hide the invalid argument.
        cursor = self.cursor(match, slot)
        slot_type, result = slot_type_for(slot, cursor.parameter), None
        for result in slot_type.read(cursor):
            if isinstance(result, SlotError):
                self.errors.append(result)
                continue
            span = Span(match.end, result.end, slot_type, slot.parameter)
            if bound := self._bind(match, span, result):
                if result.question and not match.unresolved:
                    unresolved = Unresolved(span, cursor, result.question, result.choices)
                    bound = bound._replace(unresolved=unresolved)
                yield bound
        if result:
            return
        is_subject = match.end == self.start and slot.parameter == match.pattern.subject
        if is_subject and self.subject and _may_inherit(self.subject, slot, cursor):
            span = Span(match.end, match.end, slot_type, slot.parameter)
            yield from filter(None, [self._bind(match, span, SlotMatch(match.end, self.subject))])
        elif self.allows_invalid and slot_type.noun and not match.unresolved:
            yield from self._match_invalid_argument(match, slot, slot_type, cursor)

    def _match_invalid_argument(
        self, match: Match, slot: Slot, slot_type: SlotType, cursor: Cursor
    ) -> Iterator[Match]:
        """Continue the match as if this argument were missing, or were unknown words."""
        is_required = slot in match.pattern.elements
        is_expected = match.end in (self.start, match.preposition_end)  # As in 'vs zed'.
        is_known = slot_type.noun == "character" and any(
            (*read_characters(cursor), *read_check(cursor))
        )
        if is_known or not (is_required or is_expected):
            return
        for end in range(match.end, min(match.end + 3, len(self.line)) + 1):
            word = self.line.stem_at(end - 1) or ""
            is_name = slot_type.colour != "number" and not word[:1].isdigit()
            is_numbered = end == match.end + 2 and word.isdigit() and slot_type.noun == "character"
            if end > match.end and not (is_numbered or (is_name and not is_grammar_word(word))):
                return
            if end > match.end or (match.end > self.start and is_required):
                span = Span(match.end, end, slot_type, slot.parameter)
                values = {slot.parameter: None, **match.values}
                cost = match.cost + INVALID_COST + (end - match.end) / 2
                yield match._replace(
                    end=end, values=values, cost=cost, unresolved=Unresolved(span, cursor)
                )

    def _bind(self, match: Match, span: Span, result: SlotMatch) -> Match | None:
        """Add a slot's value to the match. Return None if the parameter already has one."""
        value = result.value
        new = value if isinstance(value, NamedValues) else {span.parameter: value}
        values = self._merge_values(match, new, span.start)
        if values is None:
            return None
        cost, spans = match.cost + result.cost, (*match.spans, span)
        return match._replace(end=result.end, values=values, cost=cost, spans=spans)

    def _merge_values(
        self, match: Match, new: Mapping[str, Any], position: int
    ) -> dict[str, Any] | None:
        values, signature = dict(match.values), self.grammar.signatures[match.pattern.action]
        for name, value in new.items():
            key = f"their.{name}" if name in _PER_SIDE_OPTIONS and "their_check" in values else name
            conflicts = {"dc", "difficulty"} if key in ("dc", "difficulty") else {key}
            conflicts = {"character", "who"} if key in ("character", "who") else conflicts
            if name in ("bonus", "effects", "dice", "attacks", "does") or isinstance(value, list):
                is_list = isinstance(value, list) and name in signature.parameters
                values[key] = [*values.get(key, ()), *(value if is_list else [value])]
            elif name.startswith("_") or isinstance(value, bool) or not conflicts & values.keys():
                values[key] = value
            else:
                if "dc" in conflicts and position < len(self.line):
                    word = quoted(self.line.tokens[position].text)
                    message = f"The roll already has a DC, so nsbu cannot use {word}."
                    is_flag = conflicts & self.flag_values.keys()
                    code = ErrorCode.MISUSE if is_flag else ErrorCode.BAD_PHRASE
                    self.errors.append(SlotError(position, f"{message} Give only one.", code))
                return None
        return values

    def _skip_ignorable(self, match: Match) -> Iterator[Match]:
        """Yield the match, then again after each filler, flag and secrecy phrase that follows."""
        line = self.line
        while True:
            yield match
            position, word = match.end, line.stem_at(match.end)
            if word is None:
                return
            joined = position + 1 if word in (";", ".", "and", "but") else position
            if phrase := line.secrecy_phrases.get(joined):
                is_of_dc = "dc" in line.stems[joined : phrase[0]]
                secrecy = match.values.get("_secrecy", "dc") if is_of_dc else "all"
                values = {**match.values, "_secrecy": secrecy}
                spans = (*match.spans, Span(position, phrase[0], None))
                if word in FILLERS:  # The "a" of "a hidden lich" may be wanted too.
                    yield match._replace(end=position + 1)
                match = match._replace(
                    end=phrase[0], values=values, cost=match.cost + 1, spans=spans
                )
            elif word in FILLERS or (word in (".", "?") and position + 1 == len(line)):
                is_title = position > 0 and line.tokens[position].text.istitle()  # As in The Boss.
                match = match._replace(
                    end=position + 1, cost=match.cost + _FILLER_COST + NEW_NAME_COST * is_title
                )
            elif (
                word[:1] == "-"
                and line.tokens[position].is_flag
                and (flagged := self._match_flag(match))
            ):
                match = flagged
            else:
                return

    def _match_flag(self, match: Match) -> Match | None:
        """Match an option written with dashes. Its value is the next word, unparsed."""
        line, typed = self.line, self.line.tokens[match.end].text
        parameters = self.grammar.signatures[match.pattern.action].parameters.values()
        word = _SHORT_FLAGS.get(typed, typed[2:])
        parameter = next((each for each in parameters if each.option_name == word), None)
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
        result = SlotMatch(end, NamedValues({parameter.name: value}))
        return self._bind(match, Span(match.end, end, _FLAG), result)

    def _match_options(self, first: Match) -> Iterator[Match]:
        """Extend the match with each sequence of options that reaches the end of a clause."""
        line, queue, best = self.line, [first], dict[object, float]()
        while queue:
            match = queue.pop(0)
            key = match.end, frozenset(match.values)
            if best.get(key, PROSE_COST * INVALID_COST) <= match.cost:
                continue
            best[key] = match.cost
            skipped = [*self._skip_ignorable(match)]
            for step in skipped if _is_complete(match) else ():
                if line.stem_at(step.end) in (None, *SEPARATORS):
                    yield step
            if match.end == len(line) and not self.is_completing:
                continue
            stems = {line.stem_at(step.end) for step in skipped}
            options = self.grammar.options(match.pattern.action)
            for option in [*options, *_TRAILING_NAME * bool(match.values.get("_name_may_end"))]:
                may_start = not option.first_words or not stems.isdisjoint(option.first_words)
                if may_start or self.is_completing:
                    for extended in self._match_sequence(option.elements, match):
                        values = self._merge_values(extended, option.values, match.end)
                        if extended.end > match.end and values is not None:
                            queue.append(extended._replace(values=values))
                if queue and self._is_exact(queue[-1]) and not self.is_completing:
                    break

    def _is_exact(self, match: Match) -> bool:
        """Whether the match covers the whole line at no cost, so that none can be better."""
        return match.end == len(self.line) and not match.cost and _is_complete(match)


def _is_complete(match: Match) -> bool:
    return not match.values.get("_needs_dc") or has_dc(match.values)


def _may_inherit(subject: Selection, slot: Slot, cursor: Cursor) -> bool:
    """Whether the previous subject applies. It does not in 'bo takes 6, then end scene'."""
    if slot.type_name == "villain" and not subject.are_villains:
        return False
    is_personal = cursor.text.lower() in ("takes", "spends")
    return is_personal or cursor.signature.name not in TABLE_WIDE_ACTIONS

"""Finding a line's clauses. The rules here hold for every action.

A pattern that matches the whole line wins. Several clauses are tried next, and narration last.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from nsbu_cli.actions.framework.context import RequestSession
from nsbu_cli.actions.framework.dispatch import dry_run
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.requests import Request
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.parser.matching import Grammar, Match, Matcher
from nsbu_cli.parser.outcomes import Colours, Question
from nsbu_cli.parser.patterns import Pattern, command_patterns
from nsbu_cli.parser.readers.characters import read_characters
from nsbu_cli.parser.requests import apply_secrecy, build_requests, is_read_only
from nsbu_cli.parser.scope import Scope, Selection
from nsbu_cli.parser.slots import (
    AMBIGUOUS_COST,
    NEW_NAME_COST,
    PROSE_COST,
    Cursor,
    has_dc,
    slot_type_named,
)
from nsbu_cli.parser.tokens import SEPARATORS, Line
from nsbu_cli.parser.vocabulary import FILLERS, QUESTION_WORDS, is_grammar_word

_MAX_TOKENS = 100
_MAX_ATTEMPTS = 60  # Each clause that is tried costs a dry run.
# After a comma, the words of these actions are read as a roll's options.
_FIRST_CLAUSE_ONLY = ("amend", "answer", "correct", "again")


class Clause(NamedTuple):
    matcher: Matcher
    match: Match
    requests: Sequence[Request]  # Empty if the match has an unresolved argument.


class LineParser:
    """Finds the clauses of one line."""

    def __init__(self, grammar: Grammar, line: Line, scope: Scope) -> None:
        self.grammar, self.line, self.scope = grammar, line, scope
        self.flag_values: Mapping[str, Any] = {}
        # If set, the line is a single clause that must match one of these.
        self.only_patterns: Sequence[Pattern] | None = None
        self.matchers: list[Matcher] = []  # Of every attempt, to explain a failure.

    def parse(self) -> list[Clause] | None:
        if len(self.line) > _MAX_TOKENS:  # Only free text can be so long.
            names = (name for name in ("note", "scene", "dice") if name in self.line.stems[:2])
            own = (p for name in names for p in command_patterns(self.grammar.signatures[name]))
            matcher = next(self._build_matchers(self.scope, 0, ()))
            if whole := [match for match in matcher.matches(own) if match.end == len(self.line)]:
                return [self._build_clause(matcher, whole[0])]
            raise Refusal(
                f"A command can have at most {_MAX_TOKENS} words, besides a note's text.",
                ErrorCode.TOO_LARGE,
            )
        return self._parse_question() or self.clauses(self.scope, 0, ())

    def clauses(self, scope: Scope, start: int, before: Sequence[Clause]) -> list[Clause] | None:
        """Parse from `start` to the end, each clause against the table as earlier ones leave it."""
        line = self.line
        while line.stem_at(start) in SEPARATORS and start + 1 < len(line):
            start += 1
        for matcher in self._build_matchers(scope, start, before):
            matches = self._match_clause(matcher, before)
            whole = next((match for match in matches if match.end == len(line)), None)
            if whole and (whole.cost < PROSE_COST or self.only_patterns is not None):
                return [self._build_clause(matcher, whole)]
            if self.only_patterns is not None or len(self.matchers) >= _MAX_ATTEMPTS:
                matches = []
            ends = {match.end: match for match in reversed(matches) if match.end < len(line)}
            for end in sorted(ends, key=lambda end: (ends[end].cost >= PROSE_COST, -end)):
                if whole and line.stems[end] == "," and _implies_an_attack(ends[end]):
                    continue  # 'krull swings at nyx, tough 8' is narration, and not an attack.
                with suppress(Refusal):
                    first = self._build_clause(matcher, ends[end])
                    rest = self.clauses(self._scope_after(first), end, [*before, first])
                    if rest and not (whole and rest[0].matcher.implied_verb not in (None, "ask")):
                        return [first, *rest]
            if whole:
                return [self._build_clause(matcher, whole)]
        return None

    def candidates(self, matcher: Matcher) -> Sequence[Pattern]:
        if self.only_patterns is not None:
            return self.only_patterns
        if matcher.implied_verb:
            return self.grammar.patterns_for_verbs([matcher.implied_verb])
        return self.grammar.patterns_for_verbs([None, *self.line.stems[matcher.start :]])

    def _match_clause(self, matcher: Matcher, before: Sequence[Clause]) -> list[Match]:
        self.matchers.append(matcher)
        matches = matcher.matches(self.candidates(matcher))
        if matcher.implied_verb:  # 'and ogre' may borrow a verb, but 'and scary' is no new name.
            is_title = self.line.tokens[matcher.start].text[:1].isupper()
            limit = NEW_NAME_COST + is_title
            matches = [m for m in matches if m.cost < limit and m.end > matcher.start + 1]
        if not before or self.line.stems[matcher.start - 1] != ",":
            return matches
        if _implies_an_attack(before[-1].match):  # Without a subject, the rest is its options.
            matches = [match for match in matches if _names_its_subject(match, matcher.start)]
        return [match for match in matches if match.pattern.action not in _FIRST_CLAUSE_ONLY]

    def _build_matchers(
        self, scope: Scope, start: int, before: Sequence[Clause]
    ) -> Iterator[Matcher]:
        """Yield a matcher for each way to inherit the previous clause's subject or verb."""
        verbs: list[str | None] = [None]
        subject = None
        if before:
            matcher, match, _ = before[-1]
            named = (match.values.get(name) for name in (match.pattern.subject or "", "character"))
            subject = next((each for each in named if isinstance(each, Selection)), scope.pronoun)
            stems = self.line.stems[matcher.start : match.end]
            own = match.pattern.verb.phrases if match.pattern.verb else {}
            verb = matcher.implied_verb or next((stem for stem in stems if stem in own), None)
            if verb and self.line.stems[start - 1] in (",", "and"):
                is_command = matcher.implied_verb or verb == stems[0]
                verbs = [verb, None] if is_command and verb == "ask" else [None, verb]
        for verb in verbs:
            matcher = Matcher(self.grammar, self.line, scope, start)
            matcher.flag_values = self.flag_values
            matcher.subject, matcher.implied_verb = subject, verb
            yield matcher

    def _build_clause(self, matcher: Matcher, match: Match) -> Clause:
        signature = self.grammar.signatures[match.pattern.action]
        requests = (
            [] if match.unresolved else build_requests(signature, match.values, matcher.scope)
        )
        return Clause(matcher, match, requests)

    def _scope_after(self, clause: Clause) -> Scope:
        """Return the scope after a dry run. Refusals are left to be reported by the real run."""
        before, roster = clause.matcher.scope, clause.matcher.scope.roster
        for request in clause.requests:
            signature = self.grammar.signatures[request.action]
            with suppress(Refusal):
                if signature.is_action and not is_read_only(request):
                    own = {k: v for k, v in request.values.items() if k not in signature.extras}
                    session = RequestSession(before.default_name)
                    step = request._replace(values=own)
                    roster = dry_run(step, roster.folder, session, roster=roster).roster_after
        scope = Scope(roster, before.default_name, at_prompt=before.at_prompt)
        new = tuple(file for file in roster.characters if not before.roster.find_exact(file.name))
        named = clause.match.values.get("character")
        scope.pronoun = named if isinstance(named, Selection) else None
        if new and "name" in clause.match.values:
            scope.pronoun = Selection.group(new) if new[1:] else scope.select(new[0])
        return scope

    def _parse_question(self) -> list[Clause] | None:
        """Parse a line that is a question into a read-only request."""
        line = self.line
        first_word = next((stem for stem in line.stems if stem not in FILLERS), "")
        is_question = line.stems[-1:] == ["?"] or (first_word in QUESTION_WORDS and len(line) > 1)
        if not (is_question and self.scope.at_prompt and self.only_patterns is None):
            return None
        from nsbu_cli.parser.grammar import QUESTIONS

        with suppress(Refusal):
            clauses = self.clauses(self.scope, 0, ()) or []
            is_text = any(c.match.pattern.action in ("note", "scene", "end_scene") for c in clauses)
            is_a_name = line.stems[-1] != "?" and bool(self.scope.roster.find_matches(first_word))
            requests = self.requests_with_secrecy(clauses)  # Secrecy can make a request a change.
            is_resolved = clauses and all(clause.requests for clause in clauses)
            if clauses and (is_a_name or (is_text and clauses[0].match.cost == NEW_NAME_COST)):
                return clauses
            if is_resolved and all(map(is_read_only, requests)):
                return clauses
        matcher = Matcher(self.grammar, line, self.scope)
        cursor = Cursor(line, 0, self.scope, self.grammar.signatures["show"], {})
        mentions = (each for n in range(len(line)) for each in read_characters(cursor.at(n)))
        named = next((each.value for each in mentions if each.cost < AMBIGUOUS_COST), None)
        if not named and (word := _unknown_owner(cursor)):
            raise Refusal(
                f"There is no character {quoted(word)}.", ErrorCode.UNKNOWN_CHARACTER, word=word
            )
        for pattern in (each for each in QUESTIONS if named or "_needs_name" not in each.values):
            parameters = self.grammar.signatures[pattern.action].parameters
            matcher.flag_values = (
                {"character": named}
                if named and "character" in parameters and pattern.action != "party"
                else {}
            )
            for match in matcher.matches([pattern]):
                if match.end == len(line) and not match.unresolved:
                    clause = self._build_clause(matcher, match)
                    if all(map(is_read_only, clause.requests)):
                        return [clause]
        return None

    def requests_with_secrecy(self, clauses: Sequence[Clause]) -> Iterator[Request]:
        """A request for secrecy at either end of the line covers every clause."""
        line_secrecy = None
        for _, match, _ in (clauses[0], clauses[-1]):
            spans = [span for span in match.spans if span.slot_type is None]
            is_trailing = match is clauses[-1].match and not spans
            if is_trailing or any(
                span.start == 0 or set(self.line.stems[span.end :]) <= FILLERS | {"."}
                for span in spans
            ):
                line_secrecy = match.values.get("_secrecy", line_secrecy)
        has_change = not all(is_read_only(r) for clause in clauses for r in clause.requests)
        for clause in clauses:
            secrecy = clause.match.values.get("_secrecy", line_secrecy)
            is_query = "_is_query" in clause.match.values
            for request in clause.requests:
                signature = self.grammar.signatures[request.action]
                # In 'show bo; bo wits 9 gm only', the roll is what becomes secret.
                is_exempt = line_secrecy and has_change and is_read_only(request)
                is_its_own = "_secrecy" in clause.match.values and "secret" in signature.parameters
                if secrecy and (is_its_own or not is_exempt):
                    request = apply_secrecy(request, signature, secrecy, is_query=is_query)
                yield request

    def ambiguous_bonus_question(self, clause: Clause) -> Question | None:
        """Ask whether a signed number is a bonus or a difficulty, as in Flux's 'fight +3'."""
        match, line = clause.match, self.line
        if "check" not in match.values or has_dc(match.values):
            return None
        for span in (span for span in match.spans if span.parameter == "bonus"):
            number = line.text_between(span.start, span.end)
            is_named = "bonus" in (line.stem_at(span.start - 1), line.stem_at(span.end))
            sheets = clause.matcher.cursor(match, span).sheets
            if (
                try_parse_int(number)
                and not is_named
                and any(s.ruleset.difficulties for s in sheets)
            ):
                answers = {
                    w: line.replaced(span.start, span.start, w) for w in ("bonus", "difficulty")
                }
                return Question(f"Is {number} a bonus or a difficulty?", answers, ErrorCode.MISUSE)
        return None


def _unknown_owner(cursor: Cursor) -> str | None:
    """Return an unknown word in a character's place: "orc's hp", "does the orc have"."""
    for index, word in enumerate(cursor.line.stems[:-1]):
        is_known = (
            is_grammar_word(word)
            or word in {*QUESTION_WORDS, "we", "i", "you"}
            or any(slot_type_named("counter").read(cursor.at(index)))
        )
        if index and cursor.line.stems[index + 1] in ("'s", "has") and not is_known:
            return cursor.line.tokens[index].text
    return None


def _names_its_subject(match: Match, start: int) -> bool:
    first = match.spans[:1]
    return any(span.end > start and span.parameter == match.pattern.subject for span in first)


def _implies_an_attack(match: Match) -> bool:
    return any(span.parameter == "check" and span.start == span.end for span in match.spans)


def colours_of(line: Line, matches: Iterable[Match]) -> Colours:
    spans = (span for match in matches for span in match.spans)
    return {
        token.text.lower(): span.slot_type.colour
        for span in spans
        if span.slot_type and span.slot_type.colour
        for token in line.tokens[span.start : span.end]
        if token.stem not in FILLERS | SEPARATORS
    }

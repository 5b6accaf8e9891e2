"""Error messages and questions for lines that could not be parsed."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from difflib import get_close_matches
from itertools import islice

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.parser.clauses import LineParser, colours_of
from nsbu_cli.parser.matching import INVALID_COST, Matcher, Unresolved
from nsbu_cli.parser.outcomes import NotUnderstood, Question
from nsbu_cli.parser.readers.combat import spell_spellings
from nsbu_cli.parser.readers.names import known_effects
from nsbu_cli.parser.slots import MAX_CHOICES, PROSE_COST, Cursor
from nsbu_cli.parser.vocabulary import (
    NEGATIONS,
    grammar_words,
    is_grammar_word,
    is_misspelling,
    verbs,
)

_MAX_USAGE_LINES = 3
_NOUNS_WITH_ERROR_CODES = ("character", "check", "effect", "counter", "game", "difficulty")
_HOW_TO_ADD = {"effect": " To create one, use gain.", "counter": " To start one, use track."}


def explain_failure(parser: LineParser) -> Question | NotUnderstood:
    line = parser.line
    attempts = ((each, match) for each in parser.matchers for match in each.furthest.values())
    matcher, furthest = max(
        attempts, key=lambda pair: (pair[1].end, pair[0].start, not pair[0].implied_verb)
    )
    position = furthest.end
    error = max(
        (each for m in parser.matchers for each in m.errors), key=lambda r: r.position, default=None
    )
    unresolved = _find_invalid_argument(parser, matcher)
    if unresolved and not (
        error and (error.position == len(line) or error.code is ErrorCode.MISUSE)
    ):
        failure = ask_about(parser, unresolved)
    elif (
        error
        and error.position >= position
        and (error.position == len(line) or not NEGATIONS & set(line.stems[: position + 1]))
    ):
        word = line.tokens[error.position].text if error.position < len(line) else None
        failure = NotUnderstood(error.message, error.code, word)
    else:
        failure = _not_understood(parser, matcher, position)
    positions = {
        matcher.start,
        position,
        *(range(*unresolved.span[:2]) if unresolved else ()),
        error.position if error else 0,
    }
    if isinstance(failure, NotUnderstood) and (corrected := dict(_corrections(parser, positions))):
        word, correction = next(iter(corrected.values()))
        problem = f"I don't understand {quoted(word)}."
        problem = _unknown_value_message(unresolved) if unresolved else problem
        message = f"{problem} Did you mean {correction}?"
        answers = {new: text for text, (_, new) in islice(corrected.items(), MAX_CHOICES)}
        failure = Question(message, answers, failure.code, word)
    return failure._replace(colours=colours_of(line, [furthest]))


def ask_about(parser: LineParser, unresolved: Unresolved) -> Question | NotUnderstood:
    """Ask about an unresolved argument. Each choice changes only that argument."""
    line, (start, end, slot_type, _) = parser.line, unresolved.span
    typed, choices = line.text_between(start, end), unresolved.choices
    assert slot_type
    if unresolved.question:
        question = unresolved.question
        code = ErrorCode.AMBIGUOUS_NAME if typed else ErrorCode.UNKNOWN_CHECK
    elif typed:
        message = _unknown_value_message(unresolved) + _HOW_TO_ADD.get(slot_type.noun, "")
        has_code = slot_type.noun in _NOUNS_WITH_ERROR_CODES
        code = ErrorCode(f"unknown-{slot_type.noun}") if has_code else ErrorCode.MISUSE
        return NotUnderstood(message, code, line.tokens[start].text)
    else:
        question = "How much?" if slot_type.colour == "number" else f"Which {slot_type.noun}?"
        choices, code = [word for word, _ in slot_type.suggest(unresolved.cursor)], ErrorCode.MISUSE
    answers = {choice: line.replaced(start, end, choice) for choice in choices}
    word = line.tokens[start].text if typed else None
    return Question(question, answers, code, word)


def _unknown_value_message(unresolved: Unresolved) -> str:
    start, end, slot_type, parameter = unresolved.span
    assert slot_type
    owners = unresolved.cursor.files_in("versus" if parameter == "their_check" else "character")
    is_owned = len(owners) == 1 and slot_type.noun != "character"
    subject = f"{owners[0].name} has" if is_owned else "There is"
    return (
        f"{subject} no {slot_type.noun} {quoted(unresolved.cursor.line.text_between(start, end))}."
    )


def _find_invalid_argument(parser: LineParser, failed: Matcher) -> Unresolved | None:
    """Find the one missing or unknown argument that stops the clause from matching."""
    matcher = copy(failed)
    matcher.allows_invalid, matcher.errors, matcher.furthest = True, [], {}
    line, default = parser.line, matcher.scope.default
    matches = matcher.matches(parser.candidates(matcher))
    # In 'ask juggling 8' the unknown word is more likely the check than a character.
    for match in sorted(matches, key=lambda m: (int(m.cost * 2), "check" not in m.values)):
        if not match.unresolved:
            continue
        start, end, _, parameter = match.unresolved.span
        is_prose = start < end and match.cost % INVALID_COST >= PROSE_COST
        is_all_unknown = (start, end) == (matcher.start, match.end) and parser.only_patterns is None
        is_cut_short = start == end and match.end < len(line)
        if not (is_prose or is_all_unknown or is_cut_short):
            if default and parameter == "check" and "character" not in match.values:
                _sheet = default.sheet  # If it is broken, that is the cause to report.
            return match.unresolved
    return None


def _not_understood(parser: LineParser, matcher: Matcher, position: int) -> NotUnderstood:
    line, grammar = parser.line, parser.grammar
    negation = next((n for n, stem in enumerate(line.stems) if stem in NEGATIONS), len(line))
    position = min(position, negation)
    word = line.tokens[position].text if position < len(line) else None
    if negation == position < len(line):
        message = f"Nothing was done, because the line contains the word {quoted(word)}."
        return NotUnderstood(f"{message} Type only what should happen.", word=word)
    last = f" after {quoted(line.tokens[-1].text)}" if line.tokens else ""
    message = (
        f"I don't understand {quoted(word)} there." if word else f"That line is not complete{last}."
    )
    tried = sorted(matcher.furthest.values(), key=lambda match: -match.end)
    found = [match.pattern for match in tried if match.has_verb]
    if not found and word and parser.only_patterns is None:
        commands = (each.words[0] for each in grammar.signatures.values() if each.words)
        found = grammar.patterns_for_verbs(get_close_matches(word, [*verbs(), *commands], 2, 0.7))
    usage = [*islice(dict.fromkeys(each.usage(line.stems) for each in found), _MAX_USAGE_LINES)]
    advice = "" if usage or parser.only_patterns else " Type help for examples."
    return NotUnderstood(message + advice, word=word, usage=usage)


def _corrections(parser: LineParser, positions: set[int]) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yield each line that parses with one word respelt, with the old and the new word."""
    line, known = parser.line, _known_words(parser)
    for position in sorted(positions & {*range(len(line))}):
        token = line.tokens[position]
        typed = token.text.lower()
        if not token.stem or typed in known or is_grammar_word(token.stem):
            continue
        for word in (word for word in known if word[:1] in typed[:2]):
            forms = (form for form in (word, f"{word}s") if is_misspelling(typed, form))
            if correction := next(forms, None):
                attempt = copy(parser)
                attempt.line = line.with_word(position, correction)
                attempt.matchers = []
                with suppress(Refusal):
                    if attempt.parse():
                        yield attempt.line.text, (token.text, correction)


def _known_words(parser: LineParser) -> dict[str, None]:
    scope = parser.scope
    cursor = Cursor(parser.line, 0, scope, parser.grammar.signatures["roll"], {})
    names = [file.name for file in scope.roster.characters]
    names += [word for s in scope.all_sheets for word in (*dict(s.spellings), *s.counters)]
    names += [*dict(known_effects(cursor)), *scope.roster.clocks.counters, "secret"]
    names += [name for sheet in cursor.sheets for name in sheet.ruleset.difficulties]
    if scope.roster.game.has_hit_points:
        from nsbu_cli.rules.book.loading import hero_names, monster_names

        names += [*hero_names(), *monster_names(), *dict(spell_spellings(cursor))]
    if parser.only_patterns is None:
        names += [word for each in parser.grammar.signatures.values() for word in each.words]
    words = (word for name in dict.fromkeys(names) for word in slug(name).split("-"))
    return dict.fromkeys([*words, *grammar_words().values()])

"""The entry points: a line at the prompt, a shell's command, and the words of one request."""

from collections.abc import Mapping, Sequence
from typing import Any

from nsbu_cli.common.requests import Request, request
from nsbu_cli.parser.clauses import Clause, LineParser, colours_of
from nsbu_cli.parser.matching import Grammar
from nsbu_cli.parser.outcomes import NotUnderstood, Outcome, Parsed
from nsbu_cli.parser.patterns import Signature, arguments_source, command_patterns, patterns
from nsbu_cli.parser.scope import Scope
from nsbu_cli.parser.tokens import Line


def parse_line(text: str, grammar: Grammar, scope: Scope) -> Outcome:
    """Parse a line typed at the prompt."""
    parser = LineParser(grammar, Line(text), scope)
    return _build_outcome(parser, parser.parse())


def parse_command(
    actions: Sequence[str],
    words: Sequence[str],
    flags: Mapping[str, Any],
    grammar: Grammar,
    scope: Scope,
) -> Outcome:
    """Parse a shell command's name and positional words. With no `actions`, any line is allowed."""
    parser = LineParser(grammar, Line.from_arguments(words), scope)
    parser.flag_values = flags
    if not actions:
        return _build_outcome(parser, parser.parse())
    signatures = [grammar.signatures[name] for name in actions]
    own = parser.only_patterns = [each for one in signatures for each in command_patterns(one)]
    # The command's own form is the commonest, and needs no other pattern to be loaded.
    if len(parser.line) == 2 and (clauses := parser.parse()):
        return _build_outcome(parser, clauses)
    parser.only_patterns = [*own, *grammar.for_command(words[0])]
    clauses = parser.parse()
    signature = max(signatures, key=lambda each: [*each.words] == words[:2])
    plain = not clauses and _positional_request(signature, words[len(signature.words) :], flags)
    return Parsed((plain,)) if plain else _build_outcome(parser, clauses)


def parse_arguments(partial: Request, words: str, grammar: Grammar, scope: Scope) -> Outcome:
    """Parse words that complete a request: a check, or the options after a numbered choice."""
    signature = grammar.signatures[partial.action]
    is_complete = any(signature.parameters[name].is_argument for name in partial.values)
    source = (
        "<_first:number>" if is_complete or words[:1].isdigit() else arguments_source(signature)
    )
    parser = LineParser(grammar, Line(words), scope)
    named = {"character": partial.character} if partial.character else {}
    parser.flag_values = {**partial.values, **named}
    parser.only_patterns = patterns(partial.action, source)
    return _build_outcome(parser, parser.parse())


def _positional_request(
    signature: Signature, words: Sequence[str], flags: Mapping[str, Any]
) -> Request | None:
    """Give one word to each argument, unparsed, so that the action reports the invalid one."""
    parameters = signature.parameters.items()
    names = [name for name, value in parameters if value.is_argument and name not in flags]
    if len(words) > len(names):
        return None
    values = {**flags, **dict(zip(names, words, strict=False))}
    return request(signature.name, values.pop("character", None), **values)


def _build_outcome(parser: LineParser, clauses: Sequence[Clause] | None) -> Outcome:
    matches = [clause.match for clause in clauses or ()]
    unresolved = next((match.unresolved for match in matches if match.unresolved), None)
    if not clauses or unresolved:
        from nsbu_cli.parser.errors import ask_about, explain_failure  # Most lines need neither.

        if not (clauses and unresolved):
            return explain_failure(parser)
    colours = colours_of(parser.line, matches)
    if unresolved:
        return ask_about(parser, unresolved)._replace(colours=colours)
    if refused := next((match.values for match in matches if "_refusal" in match.values), None):
        return NotUnderstood(refused["_refusal"], colours=colours)
    is_secret = any("_secrecy" in match.values for match in matches)
    parsed = Parsed(tuple(parser.requests_with_secrecy(clauses)), colours, is_secret)
    return parser.ambiguous_bonus_question(clauses[0]) or parsed

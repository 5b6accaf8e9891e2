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
    """A line as it is typed at the prompt."""
    return _build_outcome(LineParser(grammar, Line(text), scope))


def parse_command(
    actions: Sequence[str],
    words: Sequence[str],
    given: Mapping[str, Any],
    grammar: Grammar,
    scope: Scope,
) -> Outcome:
    """A shell's command for one of these actions: its name, its positional words and its flags.

    With no actions, the words are any line.
    """
    parser = LineParser(grammar, Line.from_arguments(words), scope)
    parser.flag_values = given
    if actions:
        parser.only_patterns = [
            each for name in actions for each in command_patterns(grammar.signatures[name])
        ]
        # The command's own form is the commonest, and needs no other pattern to be loaded.
        if len(parser.line) == 2 and (clauses := parser.parse()):
            return _build_outcome(parser, clauses)
        parser.only_patterns = [*parser.only_patterns, *grammar.for_command(words[0])]
        signatures = (grammar.signatures[name] for name in actions)
        signature = max(signatures, key=lambda each: [*each.words] == words[:2])
        if not (clauses := parser.parse()) and (
            plain := _positional_request(signature, words[len(signature.words) :], given)
        ):
            return Parsed((plain,))
        return _build_outcome(parser, clauses)
    return _build_outcome(parser)


def parse_arguments(
    partial_request: Request, words: str, grammar: Grammar, scope: Scope
) -> Outcome:
    """Words that complete a request: a check with its terms, or options after a numbered choice."""
    signature = grammar.signatures[partial_request.action]
    is_complete = any(signature.parameters[name].is_argument for name in partial_request.values)
    source = (
        "<_first:number>" if is_complete or words[:1].isdigit() else arguments_source(signature)
    )
    parser = LineParser(grammar, Line(words), scope)
    parser.flag_values = {
        **partial_request.values,
        **({"character": partial_request.character} if partial_request.character else {}),
    }
    parser.only_patterns = patterns(partial_request.action, source)
    return _build_outcome(parser)


def _positional_request(
    signature: Signature, words: Sequence[str], given: Mapping[str, Any]
) -> Request | None:
    """With a word for each argument, the action itself says best what is wrong with one."""
    names = [
        name
        for name, value in signature.parameters.items()
        if value.is_argument and name not in given
    ]
    if len(words) > len(names):
        return None
    values = {**given, **dict(zip(names, words, strict=False))}
    return request(signature.name, values.pop("character", None), **values)


def _build_outcome(parser: LineParser, clauses: Sequence[Clause] | None = None) -> Outcome:
    clauses = clauses or parser.parse()
    unresolved = next(
        (each.match.unresolved for each in clauses or () if each.match.unresolved), None
    )
    if not clauses or unresolved:
        from nsbu_cli.parser.errors import ask_about, explain_failure  # Most lines need neither.

        if not (clauses and unresolved):
            return explain_failure(parser)
    colours = colours_of(parser.line, (clause.match for clause in clauses))
    if unresolved:
        return ask_about(parser, unresolved)._replace(colours=colours)
    if refused := next((c.match.values for c in clauses if "_refusal" in c.match.values), None):
        return NotUnderstood(refused["_refusal"], colours=colours)
    is_secret = any("_secrecy" in clause.match.values for clause in clauses)
    parsed = Parsed(tuple(parser.requests_with_secrecy(clauses)), colours, is_secret)
    return parser.ambiguous_bonus_question(clauses[0]) or parsed

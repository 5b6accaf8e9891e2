"""Completions for a partly typed line, taken from the patterns that match it so far."""

from collections.abc import Iterator

from nsbu_cli.parser.clauses import LineParser
from nsbu_cli.parser.matching import Grammar, Matcher
from nsbu_cli.parser.patterns import Slot, Words
from nsbu_cli.parser.scope import Scope
from nsbu_cli.parser.slots import NEW_NAME_COST, slot_type_for
from nsbu_cli.parser.tokens import SEPARATORS, Line

# The most useful kinds of word come first. A pattern's own words rank just before the last.
_RANK_BY_NOUN = ("character", "check", "effect", "difficulty", "", "counter")
_HIDDEN_OPTIONS = ("json", "dir", "yes", "seed", "character", "who")


def completions(text: str, grammar: Grammar, scope: Scope) -> dict[str, str]:
    """Return the completions of the text's last word, each with a description."""
    head, _, prefix = text.rpartition(" ")
    line = Line(head)
    if len(line) > 60:
        return {}
    start = max((n + 1 for n, stem in enumerate(line.stems) if stem in (";", "then")), default=0)
    starts = [start, *(n + 1 for n, stem in enumerate(line.stems) if stem in SEPARATORS)][:4]
    found: list[tuple[float, str, str]] = []
    for start in starts:
        matcher = Matcher(grammar, line, scope, start)
        matcher.is_completing = True
        parser = LineParser(grammar, line, scope)
        matcher.matches(
            [*grammar.patterns] if len(line) - start < 4 else parser.candidates(matcher)
        )
        found += _ranked_completions(matcher, prefix.lower())
    ranked: dict[str, str] = {}
    for _, word, description in sorted(found, key=lambda each: each[0]):
        ranked.setdefault(word, description)
    return ranked


def _ranked_completions(matcher: Matcher, prefix: str) -> Iterator[tuple[float, str, str]]:
    seen: set[object] = set()
    min_cost = min((match.cost for match, _ in matcher.expected), default=0)
    for match, element in matcher.expected:
        signature = matcher.grammar.signatures[match.pattern.action]
        if (
            match.cost >= min_cost + NEW_NAME_COST / 2
            or (key := (id(element), *match.values)) in seen
        ):
            continue
        seen.add(key)
        if isinstance(element, Slot):
            cursor = matcher.cursor(match, element)
            slot_type = slot_type_for(element, cursor.parameter)
            rank: float = (
                _RANK_BY_NOUN.index(slot_type.noun) if slot_type.noun in _RANK_BY_NOUN else 0
            )
            is_open = element.parameter not in match.values or element.parameter == "effects"
            if is_open and (slot_type.noun or match.end > matcher.start):
                suggestions = (
                    each for each in slot_type.suggest(cursor) if each[0].startswith(prefix)
                )
                yield from ((rank, *each) for each in suggestions)
        elif isinstance(element, Words):
            options = {value.option_name: value for value in signature.parameters.values()}
            for word in element.written if prefix else element.written[:1]:
                option = options.get(word) if element not in match.pattern.elements else None
                description = option.option.help if option and option.option else signature.summary
                rank = (
                    1.5
                    if word in ("vs", "adv", "dis", "dc")
                    else 4 + (element is not match.pattern.verb) / 2
                )
                if word.startswith(prefix) and not (option and option.name in _HIDDEN_OPTIONS):
                    is_described = option or element is match.pattern.verb
                    yield rank, word, description if is_described else ""
                elif option and f"--{word}".startswith(prefix or " "):
                    yield rank, f"--{word}", description

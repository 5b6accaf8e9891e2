"""What may come next on a line, taken from the patterns that fit it so far."""

from collections.abc import Iterator

from nsbu_cli.parser.clauses import LineParser
from nsbu_cli.parser.kinds import kind_of
from nsbu_cli.parser.matching import Grammar, Matcher
from nsbu_cli.parser.patterns import Slot, Words
from nsbu_cli.parser.scope import NEW_NAME, Scope
from nsbu_cli.parser.tokens import SEPARATORS, Line

# The most useful kinds of word come first. A pattern's own words rank just before the last.
_ORDER = ("character", "check", "effect", "difficulty", "", "counter")
_PLUMBING = ("json", "dir", "yes", "seed", "character", "who")


def completions(text: str, grammar: Grammar, scope: Scope) -> dict[str, str]:
    """For the text before the cursor: each way to finish its last word, with a description."""
    head, _, begun = text.rpartition(" ")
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
        found += _offers(matcher, begun.lower())
    offered: dict[str, str] = {}
    for _, word, description in sorted(found, key=lambda each: each[0]):
        offered.setdefault(word, description)
    return offered


def _offers(matcher: Matcher, begun: str) -> Iterator[tuple[float, str, str]]:
    seen: set[object] = set()
    least = min((match.cost for match, _ in matcher.expected), default=0)
    for match, element in matcher.expected:
        signature = matcher.grammar.signatures[match.pattern.action]
        if match.cost >= least + NEW_NAME / 2 or (key := (id(element), *match.values)) in seen:
            continue
        seen.add(key)
        if isinstance(element, Slot):
            at = matcher.cursor(match, element)
            kind = kind_of(element, at.parameter)
            rank: float = _ORDER.index(kind.noun) if kind.noun in _ORDER else 0
            is_open = element.parameter not in match.values or element.parameter == "effects"
            if is_open and (kind.noun or match.end > matcher.start):
                offers = (each for each in kind.suggest(at) if each[0].startswith(begun))
                yield from ((rank, *each) for each in offers)
        elif isinstance(element, Words):
            options = {value.option_name: value for value in signature.parameters.values()}
            for word in element.written if begun else element.written[:1]:
                option = options.get(word) if element not in match.pattern.elements else None
                about = option.option.help if option and option.option else signature.summary
                rank = (
                    1.5
                    if word in ("vs", "adv", "dis", "dc")
                    else 4 + (element is not match.pattern.verb) / 2
                )
                if word.startswith(begun) and not (option and option.name in _PLUMBING):
                    is_described = option or element is match.pattern.verb
                    yield rank, word, about if is_described else ""
                elif option and f"--{word}".startswith(begun or " "):
                    yield rank, f"--{word}", about

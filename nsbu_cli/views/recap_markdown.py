"""A session recap as Markdown, short enough for one chat message."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from nsbu_cli.actions.players.recap_events import RecapEvent
from nsbu_cli.actions.players.session_recap import HeroRecap, SessionRecap
from nsbu_cli.common.text_formatting import format_count, format_list, truncate
from nsbu_cli.rules.games.ruleset import parse_die_size
from nsbu_cli.storage.journal.hero_statistics import HeroStatistics
from nsbu_cli.storage.journal.session_highlights import chain_rank
from nsbu_cli.views.log_markdown import escape_markdown
from nsbu_cli.views.phrase_parts import describe_injury

MAX_MESSAGE_LENGTH = 2000


class Award(NamedTuple):
    """A title such as 'Biggest roll', who won it, and for what."""

    title: str
    name: str
    deed: str


def session_awards(recap: SessionRecap) -> list[Award]:
    """The session's awards. A tie goes to the first hero."""
    entries: dict[str, list[tuple[Any, str, str]]] = defaultdict(list)
    for name, best, _ in recap.heroes:
        if (chain := best.longest_chain) and len(chain.chain) > 1:
            description = f"{len(chain.chain)} dice for {chain.total} on {chain.label}"
            entries["Longest chain"].append((chain_rank(chain), name, description))
        if roll := best.best_roll:
            entries["Biggest roll"].append((roll.total, name, f"{roll.total} on {roll.label}"))
        if best.comeback:
            gap, saved = best.comeback
            description = f"{gap} short on {saved.label}, and passed"
            entries["Best comeback"].append((gap, name, description))
        if best.failures:
            failures = format_count(best.failures, "failure")
            description = f"{failures} in {format_count(best.rolls, 'roll')}"
            entries["Most failures"].append((best.failures, name, description))
    return [Award(title, *max(found, key=lambda e: e[0])[1:]) for title, found in entries.items()]


def describe_hero_statistics(statistics: HeroStatistics) -> Iterator[str]:
    """Phrases for what happened to a hero in the session, the most serious first."""
    if statistics.times_saved:
        again = f" {statistics.times_saved} times" if statistics.times_saved > 1 else ""
        yield f"went down and was saved{again}"
    if statistics.is_down:
        yield "went down, and is still down"
    for lasts, lead in ((True, "has a permanent wound"), (False, "is wounded")):
        if wounds := [text for text, permanent in statistics.wounds.items() if permanent == lasts]:
            yield f"{lead}: {format_list(wounds)}"
    if statistics.mastered:
        yield f"mastered {format_list(statistics.mastered)}"
    if statistics.bought:
        yield f"bought {format_list(statistics.bought)}"
    if statistics.paid_for:
        paid = (f"{format_count(n, 'token')} for {name}" for name, n in statistics.paid_for.items())
        yield f"paid {format_list(paid)}"


def describe_recap_events(story: Iterable[RecapEvent]) -> list[str]:
    """One line for each event, except that consecutive defeats of villains share a line."""
    lines: list[str] = []
    for is_defeat, run in groupby(story, lambda event: event.kind == "defeat"):
        events = [*run]
        lines += [_describe_defeats(events)] if is_defeat else map(_describe_recap_event, events)
    return lines


def _describe_defeats(events: Iterable[RecapEvent]) -> str:
    beaten: dict[str, list[str]] = defaultdict(list)
    for _, name, cause in events:
        beaten[cause].append(name)
    return "; ".join(
        f"{cause} felled {format_list(names)}"
        if cause
        else f"{format_list(names)} {'were' if names[1:] else 'was'} defeated"
        for cause, names in beaten.items()
    )


def _describe_recap_event(event: RecapEvent) -> str:
    kind, name, text = event
    return {
        "note": text,
        "clock": f"The {name.replace('-', ' ')} clock filled",
        "escape": f"{name} got away",
        "fall": f"{text} brought {name} down" if text else f"{name} went down",
        "death": f"{name} has fallen",
        "injury": f"{name} was hurt: {describe_injury(text)}",
    }[kind]


def format_recap_markdown(
    recap: SessionRecap, escape: Callable[[str], str] = escape_markdown
) -> str:
    """The recap, shortened until it fits a message: detail first, then the story, then heroes."""
    notes, heroes = len(describe_recap_events(recap.story)), len(recap.heroes)
    attempts = [
        *((notes, heroes, max_length) for max_length in (200, 120, 80)),
        *((kept, heroes, 60) for kept in range(min(notes, 60), 3, -1)),
        *((min(notes, 3), kept, 30) for kept in range(min(heroes, 60), -1, -1)),
        (0, 0, 10),
    ]
    texts = (_format_within_limits(recap, escape, *attempt) for attempt in attempts)
    return next(text for text in texts if chat_length(text) <= MAX_MESSAGE_LENGTH)


def chat_length(text: str) -> int:
    """A text's length in UTF-16 code units, which is how chat services count it."""
    return len(text.encode("utf-16-le")) // 2


def _format_within_limits(
    recap: SessionRecap, escape: Callable[[str], str], notes: int, heroes: int, max_length: int
) -> str:
    def text(words: str) -> str:
        return escape(truncate(words, max_length))

    told = describe_recap_events(recap.story)
    kept = [*told[: notes - notes // 2], *told[len(told) - notes // 2 :]]
    story = [f"- {_escape_list_marker(text(note))}" for note in kept]
    if left_out := len(told) - len(kept):
        story.insert(notes - notes // 2, f"- *and {left_out} more*")
    hero_lines = [
        f"- **{text(hero.name)}**: {escape(_describe_hero_session(hero, max_length))}"
        for hero in recap.heroes[:heroes]
    ]
    if heroes < len(recap.heroes):
        hero_lines.append(f"- *and {len(recap.heroes) - heroes} more*")
    won = [f"- {a.title}: **{text(a.name)}**, {text(a.deed)}" for a in session_awards(recap)]
    parts = [f"# Session {recap.number}" + ("" if recap.has_ended else ", so far")]
    for heading, lines in {"The story": story, "The heroes": hero_lines, "Awards": won}.items():
        if lines:
            parts += [f"## {heading}", "\n".join(lines)]
    return "\n\n".join(parts if parts[1:] else [*parts, "Nothing has happened yet."])


def _describe_hero_session(hero: HeroRecap, max_length: int) -> str:
    highlights = hero.highlights
    grown = sorted(highlights.grown.items(), key=lambda item: -parse_die_size(item[1][1]))
    is_detailed = max_length > 60
    facts = [f"{die} {old} → {new}" if is_detailed else f"{die} {new}" for die, (old, new) in grown]
    effects = format_list(highlights.effects) if is_detailed else ""
    used = effects and f"rolled with {effects}"
    rolls = format_count(highlights.rolls, "roll") if highlights.rolls else ""
    parts = [*describe_hero_statistics(hero.statistics), rolls, ", ".join(facts), used]
    return truncate("; ".join(filter(None, parts)), max_length * 2)


def _escape_list_marker(text: str) -> str:
    """Escape a leading '-', '+' or '1.', which would start a nested list."""
    return re.sub(r"^(\d*)([-+.)])", r"\1\\\2", text)

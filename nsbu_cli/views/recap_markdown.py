"""A session recap as Markdown, short enough for one chat message."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from nsbu_cli.actions.players.recap_events import RecapEvent
from nsbu_cli.actions.players.session_recap import HeroRecap, SessionRecap
from nsbu_cli.common.text_formatting import format_count, format_list, truncate
from nsbu_cli.rules.games.die_sizes import parse_die_size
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


def session_awards(night: SessionRecap) -> list[Award]:
    """The session's awards. A tie goes to the first hero."""
    entries: dict[str, list[tuple[Any, str, str]]] = defaultdict(list)
    for name, best, _ in night.heroes:
        if (chain := best.longest_chain) and len(chain.chain) > 1:
            deed = f"{len(chain.chain)} dice for {chain.total} on {chain.label}"
            entries["Longest chain"].append((chain_rank(chain), name, deed))
        if roll := best.best_roll:
            entries["Biggest roll"].append((roll.total, name, f"{roll.total} on {roll.label}"))
        if best.comeback:
            gap, saved = best.comeback
            deed = f"{gap} short on {saved.label}, and passed"
            entries["Best comeback"].append((gap, name, deed))
        if best.failures:
            deed = f"{best.failures} of {format_count(best.rolls, 'roll')}"
            entries["Most failures"].append((best.failures, name, deed))
    return [Award(title, *max(found, key=lambda e: e[0])[1:]) for title, found in entries.items()]


def describe_hero_statistics(deeds: HeroStatistics) -> Iterator[str]:
    """Phrases for what happened to a hero in the session, the most serious first."""
    if deeds.times_saved:
        again = f" {deeds.times_saved} times" if deeds.times_saved > 1 else ""
        yield f"went down and was saved{again}"
    if deeds.is_down:
        yield "went down, and is down still"
    for lasts, lead in ((True, "is marked for good"), (False, "carries")):
        if wounds := [text for text, permanent in deeds.wounds.items() if permanent == lasts]:
            yield f"{lead}: {format_list(wounds)}"
    if deeds.mastered:
        yield f"mastered {format_list(deeds.mastered)}"
    if deeds.bought:
        yield f"bought {format_list(deeds.bought)}"
    if paid := [f"{format_count(n, 'token')} for {name}" for name, n in deeds.paid_for.items()]:
        yield f"paid {format_list(paid)}"


def describe_recap_events(story: Iterable[RecapEvent]) -> list[str]:
    """One line for each event, except that consecutive defeats of villains share a line."""
    lines: list[str] = []
    for is_a_rout, run in groupby(story, lambda beat: beat.kind == "defeat"):
        beats = [*run]
        lines += [_describe_defeats(beats)] if is_a_rout else map(_describe_recap_event, beats)
    return lines


def _describe_defeats(beats: Iterable[RecapEvent]) -> str:
    beaten: dict[str, list[str]] = defaultdict(list)
    for _, name, cause in beats:
        beaten[cause].append(name)
    return "; ".join(
        f"{cause} felled {format_list(names)}"
        if cause
        else f"{format_list(names)} {'were' if names[1:] else 'was'} defeated"
        for cause, names in beaten.items()
    )


def _describe_recap_event(beat: RecapEvent) -> str:
    kind, name, text = beat
    return {
        "note": text,
        "clock": f"The {name.replace('-', ' ')} clock filled",
        "escape": f"{name} got away",
        "fall": f"{text} brought {name} down" if text else f"{name} went down",
        "death": f"{name} has fallen",
        "injury": f"{name} was hurt: {describe_injury(text)}",
    }[kind]


def format_recap_markdown(
    night: SessionRecap, escape: Callable[[str], str] = escape_markdown
) -> str:
    """The recap, shortened until it fits a message: detail first, then the story, then heroes."""
    notes, heroes = len(describe_recap_events(night.story)), len(night.heroes)
    attempts = [
        *((notes, heroes, room) for room in (200, 120, 80)),
        *((kept, heroes, 60) for kept in range(min(notes, 60), 3, -1)),
        *((min(notes, 3), kept, 30) for kept in range(min(heroes, 60), -1, -1)),
    ]
    attempts.append((0, 0, 10))
    texts = (_format_within_limits(night, escape, *attempt) for attempt in attempts)
    return next(text for text in texts if chat_length(text) <= MAX_MESSAGE_LENGTH)


def chat_length(text: str) -> int:
    """A text's length in UTF-16 code units, which is how chat services count it."""
    return len(text.encode("utf-16-le")) // 2


def _format_within_limits(
    night: SessionRecap, escape: Callable[[str], str], notes: int, heroes: int, room: int
) -> str:
    def text(words: str) -> str:
        return escape(truncate(words, room))

    told = describe_recap_events(night.story)
    kept = [*told[: notes - notes // 2], *told[len(told) - notes // 2 :]]
    story = [f"- {_escape_list_marker(text(note))}" for note in kept]
    if left_out := len(told) - len(kept):
        story.insert(notes - notes // 2, f"- *and {left_out} more*")
    stars = [
        f"- **{text(star.name)}**: {escape(_describe_hero_session(star, room))}"
        for star in night.heroes[:heroes]
    ]
    if heroes < len(night.heroes):
        stars.append(f"- *and {len(night.heroes) - heroes} more*")
    won = [
        f"- {title}: **{text(name)}**, {text(deed)}" for title, name, deed in session_awards(night)
    ]
    parts = [f"# Night {night.number}" + ("" if night.has_ended else ", so far")]
    for heading, lines in {"The story": story, "The heroes": stars, "Awards": won}.items():
        if lines:
            parts += [f"## {heading}", "\n".join(lines)]
    return "\n\n".join(parts if parts[1:] else [*parts, "Nothing has happened yet."])


def _describe_hero_session(star: HeroRecap, room: int) -> str:
    night = star.highlights
    grown = sorted(night.grown.items(), key=lambda item: -parse_die_size(item[1][1]))
    facts = [f"{die} {old} → {new}" if room > 60 else f"{die} {new}" for die, (old, new) in grown]
    used = f"rolled with {format_list(night.effects)}" if night.effects and room > 60 else ""
    rolls = format_count(night.rolls, "roll") if night.rolls else ""
    parts = [*describe_hero_statistics(star.statistics), rolls, ", ".join(facts), used]
    return truncate("; ".join(filter(None, parts)), room * 2)


def _escape_list_marker(text: str) -> str:
    """Escape a leading '-', '+' or '1.', which would start a nested list."""
    return re.sub(r"^(\d*)([-+.)])", r"\1\\\2", text)

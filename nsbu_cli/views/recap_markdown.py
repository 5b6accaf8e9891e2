"""A night as Markdown, short enough for one chat message."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from nsbu_cli.actions.players.recap_events import Beat
from nsbu_cli.actions.players.session_recap import Night, Star
from nsbu_cli.common.text_formatting import clipped, counted, listed
from nsbu_cli.rules.games.die_sizes import die_size
from nsbu_cli.storage.journal.hero_statistics import Deeds
from nsbu_cli.storage.journal.session_highlights import chain_rank
from nsbu_cli.views.log_markdown import escaped

LONGEST_MESSAGE = 2000


class Award(NamedTuple):
    """A title such as 'Biggest roll', who won it, and for what."""

    title: str
    name: str
    deed: str


def awards(night: Night) -> list[Award]:
    """The night's awards. A tie goes to the first hero."""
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
            deed = f"{best.failures} of {counted(best.rolls, 'roll')}"
            entries["Most failures"].append((best.failures, name, deed))
    return [Award(title, *max(found, key=lambda e: e[0])[1:]) for title, found in entries.items()]


def deed_words(deeds: Deeds) -> Iterator[str]:
    """What befell a hero, the gravest first."""
    if deeds.times_saved:
        again = f" {deeds.times_saved} times" if deeds.times_saved > 1 else ""
        yield f"went down and was saved{again}"
    if deeds.is_down:
        yield "went down, and is down still"
    for lasts, lead in ((True, "is marked for good"), (False, "carries")):
        if wounds := [text for text, permanent in deeds.wounds.items() if permanent == lasts]:
            yield f"{lead}: {listed(wounds)}"
    if deeds.mastered:
        yield f"mastered {listed(deeds.mastered)}"
    if deeds.bought:
        yield f"bought {listed(deeds.bought)}"
    if paid := [f"{counted(n, 'token')} for {name}" for name, n in deeds.paid_for.items()]:
        yield f"paid {listed(paid)}"


def story_lines(story: Iterable[Beat]) -> list[str]:
    """What happened. The villains who fall one after another share a line."""
    lines: list[str] = []
    for is_a_rout, run in groupby(story, lambda beat: beat.kind == "defeat"):
        beats = [*run]
        lines += [_rout(beats)] if is_a_rout else map(_beat_words, beats)
    return lines


def _rout(beats: Iterable[Beat]) -> str:
    beaten: dict[str, list[str]] = defaultdict(list)
    for _, name, cause in beats:
        beaten[cause].append(name)
    return "; ".join(
        f"{cause} felled {listed(names)}"
        if cause
        else f"{listed(names)} {'were' if names[1:] else 'was'} defeated"
        for cause, names in beaten.items()
    )


def _beat_words(beat: Beat) -> str:
    kind, name, text = beat
    return {
        "note": text,
        "clock": f"The {name.replace('-', ' ')} clock filled",
        "escape": f"{name} got away",
        "fall": f"{text} brought {name} down" if text else f"{name} went down",
        "death": f"{name} has fallen",
        "injury": f"{name} was hurt: {text} injury",
    }[kind]


def recap_markdown(night: Night, escape: Callable[[str], str] = escaped) -> str:
    """The recap, shortened until it fits a message: detail first, then the story, then heroes."""
    notes, heroes = len(story_lines(night.story)), len(night.heroes)
    attempts = [
        *((notes, heroes, room) for room in (200, 120, 80)),
        *((kept, heroes, 60) for kept in range(min(notes, 60), 3, -1)),
        *((min(notes, 3), kept, 30) for kept in range(min(heroes, 60), -1, -1)),
    ]
    attempts.append((0, 0, 10))
    texts = (_markdown(night, escape, *attempt) for attempt in attempts)
    return next(text for text in texts if chat_length(text) <= LONGEST_MESSAGE)


def chat_length(text: str) -> int:
    """A text's length as chat services count it, where an emoji may be two."""
    return len(text.encode("utf-16-le")) // 2


def _markdown(
    night: Night, escape: Callable[[str], str], notes: int, heroes: int, room: int
) -> str:
    def text(words: str) -> str:
        return escape(clipped(words, room))

    told = story_lines(night.story)
    kept = [*told[: notes - notes // 2], *told[len(told) - notes // 2 :]]
    story = [f"- {_not_a_list(text(note))}" for note in kept]
    if left_out := len(told) - len(kept):
        story.insert(notes - notes // 2, f"- *and {left_out} more*")
    stars = [
        f"- **{text(star.name)}**: {escape(_growth(star, room))}" for star in night.heroes[:heroes]
    ]
    if heroes < len(night.heroes):
        stars.append(f"- *and {len(night.heroes) - heroes} more*")
    won = [f"- {title}: **{text(name)}**, {text(deed)}" for title, name, deed in awards(night)]
    parts = [f"# Night {night.number}" + ("" if night.has_ended else ", so far")]
    for heading, lines in {"The story": story, "The heroes": stars, "Awards": won}.items():
        if lines:
            parts += [f"## {heading}", "\n".join(lines)]
    return "\n\n".join(parts if parts[1:] else [*parts, "Nothing has happened yet."])


def _growth(star: Star, room: int) -> str:
    night = star.highlights
    grown = sorted(night.grown.items(), key=lambda item: -die_size(item[1][1]))
    facts = [f"{die} {old} → {new}" if room > 60 else f"{die} {new}" for die, (old, new) in grown]
    used = f"rolled with {listed(night.effects)}" if night.effects and room > 60 else ""
    rolls = counted(night.rolls, "roll") if night.rolls else ""
    parts = [*deed_words(star.deeds), rolls, ", ".join(facts), used]
    return clipped("; ".join(filter(None, parts)), room * 2)


def _not_a_list(text: str) -> str:
    """At the start of an item, these would begin another list."""
    return re.sub(r"^(\d*)([-+.)])", r"\1\\\2", text)

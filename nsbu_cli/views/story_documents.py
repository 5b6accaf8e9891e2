"""The JSON of the log, of undo and of a session's end. Its keys are as stable as the others."""

import json
from collections.abc import Iterable, Iterator

from nsbu_cli.referee.past import History, Reversal
from nsbu_cli.referee.players import roll_for_players, seen_events
from nsbu_cli.referee.sessions import Ending, SessionEnd
from nsbu_cli.table.journal.history import Event
from nsbu_cli.views.documents import Document, characters_document


def event_document(event: Event) -> Document:
    entry = event.entry
    rolls = entry.rolls_made
    asides = {"text": entry.text, "dice": entry.dice, "secret": entry.secret}
    return {
        "id": entry.id,
        "time": entry.time,
        "command": entry.command,
        "undone": event.undone,
        "target": entry.target,
        "characters": [touch.name for touch in entry.touches],
        "sessions": [touch.session for touch in entry.touches],
        "rolls": [roll.as_json() for roll in rolls],
        "changes": [
            {"character": touch.name} | item._asdict()
            for touch in entry.touches
            for item in touch.differences
        ],
    } | {key: value for key, value in asides.items() if value}


def log_as_json(history: History, markdown: Iterable[str] | None) -> Iterator[str]:
    """One document in pieces, since the whole of it may not fit in memory."""
    yield '{"entries": ['
    for place, event in enumerate(
        history.events() if markdown is None else seen_events(history.events())
    ):
        document = event_document(event)
        if markdown is not None:  # That is for pasting, so all of it is as players see it.
            document["rolls"] = [*map(roll_for_players, event.entry.rolls_made)]
        yield ", " * bool(place) + json.dumps(document)
    yield "]"
    if markdown is not None:
        yield ', "markdown": "'
        for place, line in enumerate(markdown):
            yield json.dumps("\n" * bool(place) + line.removesuffix("\n"))[1:-1]
        yield '"'
    yield "}\n"


def reversal_document(reversal: Reversal) -> Document:
    entry = event_document(Event(reversal.entry))
    return characters_document(reversal.characters) | {"entry": entry}


def session_document(ended: SessionEnd) -> Document:
    return characters_document(ending.character for ending in ended.endings) | {
        "recaps": [*map(_ending_document, ended.endings)],
        "finale_due": ended.finale_due,
        "still_playing": ended.still_playing,
    }


def _ending_document(ending: Ending) -> Document:
    night = ending.highlights
    return {
        "character": ending.character.name,
        "session": ending.character.sheet.sessions_played,
        "rolls": night.rolls,
        "dice_grown": night.grown,
        "longest_chain": night.longest_chain and night.longest_chain.as_json(),
        "best_roll": night.best_roll and night.best_roll.as_json(),
        "effects": night.effects,
        "mastery_won": ending.mastered,
        "tokens_lost": ending.tokens_lost,
        "wounds": ending.wounds,
    }

"""What a request would do, in plain words: its deed, all its values, and what would change.

Nothing here needs to know an action. One that `_DEEDS` lacks is told by its command and values.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import compress
from string import Formatter
from typing import Any

from nsbu_cli.actions.framework.action_registry import action_named
from nsbu_cli.actions.framework.dispatch import Rehearsal
from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.actions.handlers.rolls import DiceResult
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.parameters import Holds, Value
from nsbu_cli.common.requests import Request
from nsbu_cli.common.text_formatting import printable
from nsbu_cli.common.value_parsing import several
from nsbu_cli.rules.called_rolls import Calls
from nsbu_cli.rules.checks.roll_options import RollOptions
from nsbu_cli.rules.checks.setup import Setup, set_up
from nsbu_cli.storage.journal.log_entry import OPENS_A_ROLL, Entry, Logged
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.state_files import CALLS
from nsbu_cli.views.log_phrases import phrase, roll_words
from nsbu_cli.views.phrases import origin_words, sentence
from nsbu_cli.views.roll_previews import (
    MOST_NAMES,
    before_the_throw,
    chances_words,
    rolls_words,
    some_of,
)

# A part between bars is left out if it lacks a value. {names} is those whom the request is for.
# A key with a second word is for requests that have the value of that name.
_DEEDS = {
    "amend": "Corrects {names}'s roll",
    "ask": "Shows the calls",
    "ask cancel": "Calls a roll off",
    "ask check": "Calls for a roll",
    "award": "Awards {amount}|to {names}",
    "away": "Marks {names} as away",
    "back": "Brings {names} back",
    "book": "Looks in the book|for {name}",
    "buy": "{names} buys {name}",
    "catalogue": "Lists the catalogue|of {rules}",
    "clock": "Shows the clock {name}",
    "clock amount": "Changes the clock {name}|{amount}",
    "clock remove": "Removes the clock {name}",
    "clocks": "Shows the clocks",
    "consequence": "Names a wound of {names}'s, {text}",
    "consequence remove": "Rids {names} of the wound {text}",
    "edit": "Edits {names}",
    "effects": "Lists {names}'s effects",
    "end_scene": "Ends the scene",
    "end_session": "Ends the session",
    "end_turns": "Ends the turns",
    "gain": "Gives {names}|{name}",
    "game": "Shows the table's game",
    "game rules": "Sets the table's game to {rules}",
    "heal": "Heals {names}",
    "import_character": "Imports {file}|as {names}",
    "injure": "Injures {names}",
    "invoke": "{names} uses {name}",
    "log": "Shows the log",
    "lose": "Takes {name}|from {names}",
    "new_character": "Seats a hero named {name}",
    "next_turn": "Passes the turn|to {names}",
    "note": "Writes the note {text}|for all to see",
    "note secret": "Writes the secret note {text}",
    "odds": "Shows the odds",
    "party": "Shows the table",
    "passive": "Shows passive {check}",
    "recap": "Tells the story of the night",
    "redo": "Brings back the {undone}",
    "remove": "Takes {names} off the table",
    "rest": "Gives {names} a long rest",
    "rest hit_dice": "Gives {names} a short rest, with {hit_dice} of their hit dice",
    "rest short": "Gives {names} a short rest",
    "reveal": "Reveals a secret roll",
    "rules": "Shows the rules|of {name}",
    "scene": "Shows the scene's title",
    "scene title": "Titles the scene {title}",
    "show": "Shows {names}'s sheet",
    "spend": "Spends tokens|({amount})|on {names}'s roll",
    "stabilize": "Stabilizes {names}",
    "start_turns": "Starts the turns",
    "add_turn": "Adds {names} to the turns",
    "tokens": "Shows the tokens",
    "track": "Shows {name}",
    "track amount": "Changes {name}|{amount}",
    "track remove": "Removes {name}",
    "turns": "Shows the turns",
    "undo": "Takes back the last {undone}",
    "use": "Makes {name} the active character",
    "verdict": "Judges {names}'s roll|as {ruling}",
    "villain": "Seats a villain named {name}",
}
# Values that read better without their own names in front.
_LEADS = {"dice": "", "faces": "with real dice", "their_faces": "against real dice"}
_TOLD_BY_A_ROLL = {*RollOptions.__annotations__, "check", "versus", "their_check", "secret"}
_NO_NEWS = ("character", "active", "invoked", "reason")
_OF_ROLLS_ALONE = {"roll", "roll_all", "fail", "answer"}


def preview(request: Request, rehearsal: Rehearsal) -> str:
    """It never tells what a stand-in die gave."""
    takes, roster = action_named(request.action).values, rehearsal.roster
    values = {
        name: value
        for name, value in request.values.items()
        if takes[name].option and name != "who" and value is not False and several(value)
    }
    if setups := _setups(rehearsal):
        words = _of_rolls(request, rehearsal, setups, values)
    elif isinstance(thrown := rehearsal.result, DiceResult):
        del values["expression"]
        head = f"Throws {thrown.expression}" + (f" for {thrown.character}" * bool(thrown.character))
        label = [f'labelled "{thrown.label}"'] if thrown.label else []
        values |= {"secret": True} if thrown.secret else {}
        words = ", ".join([head, *label, *_others(values, takes, roster)])
    else:
        words = _deed(request, rehearsal, values, _names(request, rehearsal))
        if rehearsal.entry and not rehearsal.has_dice:
            words = ": ".join(filter(None, [words, _changes(rehearsal.entry, words)]))
    return printable(words)


def _of_rolls(
    request: Request, rehearsal: Rehearsal, setups: list[Setup], values: Mapping[str, Any]
) -> str:
    typed = {*" ".join(several(values.get("check"))).split(), str(values.get("dc"))}
    rest = {name: value for name, value in values.items() if name not in _TOLD_BY_A_ROLL}
    roster, is_chosen = rehearsal.roster, request.action == "fail"
    words = rolls_words(setups, roster, typed, "fail" if is_chosen else "roll")
    if request.action in _OF_ROLLS_ALONE:
        others = _others(rest, action_named(request.action).values, roster)
        words = ", ".join([words + " by choice" * is_chosen, *others])
    else:
        names = [setup.sheet.name for setup in setups] if "who" in request.values else []
        words = f"{_deed(request, rehearsal, rest, names)}: {words}"
    is_decided = is_chosen or {"faces", "their_faces", "die", "dcs"} & values.keys()
    return ": ".join(filter(None, [words, "" if is_decided else chances_words(setups)]))


def _setups(rehearsal: Rehearsal) -> list[Setup]:
    """The checks that it would roll, call for or weigh."""
    result, roster, entry, _ = rehearsal
    if getattr(result, "has_check", False):
        return [each.setup for each in result.forecasts]
    if not entry or entry.command not in OPENS_A_ROLL - {Logged.REVEAL}:
        return []
    if isinstance(result, RollResult):
        return [before_the_throw(side, roster) for side in result.sides]
    if any(each.is_closed for each in result.rolls):
        return [before_the_throw(each, roster) for each in result.rolls]
    found = {each.character.name: before_the_throw(each, roster) for each in result.rolls}
    if entry.is_call:
        calls = next((CALLS.read(f.after) for f in entry.files if f.file == CALLS.name), None)
        earlier = roster.stored(CALLS) or Calls()
        new = {call.id for call in result.calls} - {row.call for row in earlier.rows}
        for row in (row for row in (calls.rows if calls else ()) if row.call in new):
            found[row.name] = set_up(roster.by_who[row.who].sheet, row.terms)
    return [found[seat.name] for seat in roster.characters if seat.name in found]


def _deed(
    request: Request, rehearsal: Rehearsal, values: Mapping[str, Any], names: list[str]
) -> str:
    action, entry, roster = action_named(request.action), rehearsal.entry, rehearsal.roster
    fields = {name: _shown(action.values[name], value, roster) for name, value in values.items()}
    known = {"names": some_of(names), "undone": entry.target_command if entry else None}
    fields |= {name: words for name, words in known.items() if words}
    arguments = [f"{{{name}}}" for name, value in action.values.items() if value.is_argument]
    plain = "|".join([sentence(" ".join(action.words)), *arguments])
    cases = [f"{action.name} {name}" for name, value in request.values.items() if value]
    case = min((each for each in cases if each in _DEEDS), default=action.name)
    parts, used = [], set(case.split()[1:])
    for part in _DEEDS.get(case, plain).split("|"):
        wanted = {field for _, field, _, _ in Formatter().parse(part) if field}
        if wanted <= fields.keys():
            parts.append(part.format_map(fields))
            used |= wanted
    parts = parts or [sentence(" ".join(action.words))]
    if names and "names" not in used and fields["names"] != fields.get("name", "").strip('"'):
        parts.append(f"{'as' if _arrives(entry) else 'for'} {fields['names']}")
    origin = getattr(getattr(rehearsal.result, "character", rehearsal.result), "origin", None)
    rest = {name: value for name, value in values.items() if name not in {*used, "like"}}
    likeness = [origin_words(origin)] if origin else []
    return ", ".join([" ".join(parts), *likeness, *_others(rest, action.values, roster)])


def _arrives(entry: Entry | None) -> bool:
    return bool(entry and not entry.target and any(touch.is_arrival for touch in entry.touches))


def _others(values: Mapping[str, Any], takes: Mapping[str, Value], roster: Roster) -> Iterator[str]:
    for name, value in values.items():
        lead = _LEADS.get(name, takes[name].word.replace("-", " "))
        yield lead if value is True else f"{lead} {_shown(takes[name], value, roster)}".strip()


def _shown(takes: Value, value: Any, roster: Roster) -> str:
    """Free text stands in quotes, so that it is clear which words became text."""
    pairs = isinstance(value, Mapping)
    items = [f"{key}={each}" for key, each in value.items()] if pairs else several(value)
    text = " ".join(items)
    match takes.option and takes.option.holds:
        case Holds.TEXT | Holds.LISTING:
            return f'"{text}"'
        case Holds.NAME | Holds.COUNTER | Holds.EFFECT:
            return f'"{text}"' if " " in text else text
        case Holds.AMOUNT if takes.is_argument:
            return f"{'by' if text.startswith(('+', '-')) else 'to'} {text}"
        case Holds.CHARACTER | Holds.MODEL:
            return _name_of(text, roster)
        case Holds.CHECK:
            return text
    return ", ".join(item.replace("=", " ") for item in items)


def _name_of(typed: str, roster: Roster) -> str:
    with suppress(Refusal):
        return roster.find(typed).name
    return typed


def _names(request: Request, rehearsal: Rehearsal) -> list[str]:
    result, roster, entry, _ = rehearsal
    if changes := getattr(result, "changes", None) or getattr(result, "endings", None):
        names = [change.character.name for change in changes]
        return names[:1] if request.action == "invoke" else names  # The others only receive.
    if one := getattr(result, "character", result if hasattr(result, "sheet") else None):
        name = getattr(one, "name", one)
        if isinstance(name, str):
            return [name]
    if entry and entry.touches:
        is_shown = [any(d.field != "active" for d in t.differences) for t in entry.touches]
        shown = [*compress(entry.touches, is_shown)] or entry.touches * (
            request.action != "end_turns"
        )
        return [touch.name for touch in shown]
    named = [request.character] if request.character else several(request.values.get("who"))
    return [_name_of(each, roster) for each in named]


def _changes(entry: Entry, said: str) -> str:
    """As the log would tell them, but for what has been said already."""
    found: dict[str, list[str]] = {}
    for touch in entry.touches:
        parts = [roll_words(touch.roll)] if touch.roll else []
        parts += [phrase(d) for d in touch.differences if d.field not in _NO_NEWS]
        if parts:
            found.setdefault(", ".join(parts), []).append(touch.name)
    told = [
        words if some_of(names) in said and len(found) == 1 else f"{some_of(names)} {words}"
        for words, names in found.items()
    ]
    text = [entry.text] if entry.text and entry.text not in said else []
    more = [f"and {len(told) - MOST_NAMES} more"] if len(told) > MOST_NAMES else []
    return "; ".join([*text, *told[:MOST_NAMES], *more])

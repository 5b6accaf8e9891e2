"""Previews of requests: the action, its parameters, and what it would change.

An action that has no entry in `_ACTION_TEMPLATES` is described by its command and parameters.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from string import Formatter
from typing import Any

from nsbu_cli.actions.framework.action_registry import action_named
from nsbu_cli.actions.framework.dispatch import DryRunResult
from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.actions.handlers.rolls import DiceResult
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.parameters import Parameter, ValueKind
from nsbu_cli.common.requests import Request
from nsbu_cli.common.text_formatting import escape_unprintable
from nsbu_cli.common.value_parsing import as_string_list
from nsbu_cli.rules.book.spells import find_spell
from nsbu_cli.rules.called_rolls import Calls
from nsbu_cli.rules.checks.roll_options import RollOptions
from nsbu_cli.rules.checks.setup import CheckSetup, set_up_check
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS, LogEntry, LoggedCommand
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.state_files import CALLS_FILE
from nsbu_cli.views.log_phrases import (
    BOOKKEEPING_FIELDS,
    describe_differences,
    describe_roll,
    name_undone_command,
)
from nsbu_cli.views.phrases import capitalize_first, describe_origin
from nsbu_cli.views.roll_previews import (
    MAX_NAMES,
    describe_chances,
    describe_planned_rolls,
    format_truncated_names,
    setup_without_faces,
)

# A part between bars is omitted if one of its fields is missing. {names} is who is affected.
# A key with a second word applies to requests that set the parameter of that name.
_ACTION_TEMPLATES = {
    "amend": "Corrects {names}'s roll",
    "ask": "Shows the rolls that were called for",
    "ask cancel": "Cancels a called roll",
    "ask check": "Calls for a roll",
    "award": "Awards {amount}|to {names}",
    "away": "Marks {names} as away",
    "back": "Brings {names} back",
    "book": "Looks in the book|for {name}",
    "buy": "{names} buys {name}",
    "act": "{actor} uses {name}|on {versus}",
    "cast": "{actor} casts {spell}|at level {level}|on {targets}",
    "legendary": "{actor} uses the legendary action {name}",
    "legendary_resistance": "{names} uses Legendary Resistance",
    "level_up": "Raises the level|of {names}",
    "catalogue": "Lists the catalogue|of {rules}",
    "clock": "Shows the clock {name}",
    "clock amount": "Changes the clock {name}|{amount}",
    "clock remove": "Removes the clock {name}",
    "clock secret": "Hides the clock {name} from the players",
    "clocks": "Shows the clocks",
    "consequence": "Gives {names} the wound {text}",
    "consequence remove": "Removes the wound {text} from {names}",
    "edit": "Edits {names}",
    "effects": "Lists {names}'s effects",
    "end_scene": "Ends the scene",
    "end_session": "Ends the session",
    "end_turns": "Ends the turn order",
    "forecast": "Forecasts the fight|against {names}",
    "gain": "Gives {names}|{name}",
    "gain ends_at": "Gives {names}|{name}|until the {ends_at} of {turn_of}'s next turn",
    "game": "Shows the table's game",
    "game rules": "Sets the table's game to {rules}",
    "heal": "Heals {names}",
    "import_character": "Imports {file}|as {names}",
    "injure": "Injures {names}",
    "invoke": "{names} uses {name}",
    "log": "Shows the log",
    "lose": "Takes {name}|from {names}",
    "new_character": "Adds a hero named {name}",
    "next_turn": "Passes the turn|to {names}",
    "note": "Writes the note {text}|for all to see",
    "notes": "Lists your notes",
    "note secret": "Writes the secret note {text}",
    "odds": "Shows the odds",
    "party": "Shows the table",
    "passive": "Shows passive {check}",
    "recap": "Shows a recap of the session",
    "redo": "Redoes the last {undone}",
    "remove": "Removes {names} from the table",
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
    "start_turns": "Starts the turn order",
    "add_turn": "Adds {names} to the turn order",
    "tokens": "Shows the tokens",
    "track": "Shows {name}",
    "track amount": "Changes {name}|{amount}",
    "track remove": "Removes {name}",
    "track secret": "Hides {name} from the players",
    "turns": "Shows the turn order",
    "undo": "Takes back the last {undone}",
    "use": "Makes {name} the active character",
    "verdict": "Judges {names}'s roll|as {ruling}",
    "villain": "Adds a villain named {name}",
    "villain count": "Adds {names} to the villains",
}
# Text to put before these parameters' values, in place of their option names.
_PARAMETER_PREFIXES = {"dice": "", "faces": "with real dice", "their_faces": "against real dice"}
_ROLL_PARAMETERS = {*RollOptions.__annotations__, "check", "versus", "their_check", "secret"}
_HIDDEN_CHANGE_FIELDS = ("character", *BOOKKEEPING_FIELDS)
# A change that starts with one of these needs a singular subject.
_CHANGE_VERBS = (
    *("gains", "loses", "is", "has", "needs"),
    *("suffers", "recovers", "buys", "gives", "uses"),
)
_ROLL_ONLY_ACTIONS = {"roll", "roll_all", "fail", "answer"}


def describe_request(request: Request, dry_run: DryRunResult) -> str:
    """Describe a request from its dry run, without showing results of placeholder dice."""
    parameters, roster = action_named(request.action).parameters, dry_run.roster
    values = {
        name: value
        for name, value in request.values.items()
        if parameters[name].option
        and name != "who"
        and value is not False
        and as_string_list(value)
    }
    if setups := _roll_setups(dry_run):
        words = _describe_roll_request(request, dry_run, setups, values)
    elif isinstance(result := dry_run.result, DiceResult):
        del values["expression"]
        head = f"Rolls {result.expression}" + (f" for {result.character}" * bool(result.character))
        label = [f'labelled "{result.label}"'] if result.label else []
        values |= {"secret": True} if result.secret else {}
        words = ", ".join([head, *label, *_describe_other_parameters(values, parameters, roster)])
    else:
        words = _describe_action(request, dry_run, values, _affected_names(request, dry_run))
        if dry_run.entry and not dry_run.used_placeholder_dice:
            changes = _describe_changes(dry_run.entry, words)
            if changes and not _only_repeats_effect(changes, request):
                words = f"{words}: {changes}"
    return escape_unprintable(words)


def lowercase_unless_name(words: str, roster: Roster) -> str:
    """Adapt a preview to the middle of a sentence."""
    is_name = any(re.match(rf"{re.escape(file.name)}(?!\w)", words) for file in roster.characters)
    return words if is_name else words[:1].lower() + words[1:]


def _only_repeats_effect(changes: str, request: Request) -> bool:
    name = re.escape(str(request.values.get("name")))
    return bool(re.fullmatch(f"(each )?(gains|loses) {name}", changes, re.IGNORECASE))


def _describe_roll_request(
    request: Request, dry_run: DryRunResult, setups: list[CheckSetup], values: Mapping[str, Any]
) -> str:
    if request.action in ("cast", "legendary"):
        # The rolls name the targets, and their note only repeats the action's name.
        values = {name: value for name, value in values.items() if name != "targets"}
        setups = [each._replace(roll=each.roll.changed(note=None)) for each in setups]
    typed = {*" ".join(as_string_list(values.get("check"))).split(), str(values.get("dc"))}
    rest = {name: value for name, value in values.items() if name not in _ROLL_PARAMETERS}
    roster, is_chosen = dry_run.roster, request.action == "fail"
    words = describe_planned_rolls(setups, typed, "fail" if is_chosen else "roll")
    if request.action in _ROLL_ONLY_ACTIONS:
        others = _describe_other_parameters(rest, action_named(request.action).parameters, roster)
        words = ", ".join([words + " by choice" * is_chosen, *others])
    else:
        names = [setup.sheet.name for setup in setups] if "who" in request.values else []
        words = f"{_describe_action(request, dry_run, rest, names)}: {words}"
    is_decided = is_chosen or {"faces", "their_faces", "die", "dcs"} & values.keys()
    return ": ".join(filter(None, [words, "" if is_decided else describe_chances(setups)]))


def _roll_setups(dry_run: DryRunResult) -> list[CheckSetup]:
    """The checks that the request would roll, call for or calculate odds for."""
    result, roster, entry, _ = dry_run
    if getattr(result, "has_check", False):
        return [each.setup for each in result.forecasts]
    if setups := getattr(result, "setups", ()):
        return [*setups]
    if not entry or entry.command not in ROLL_OPENING_COMMANDS - {LoggedCommand.REVEAL}:
        return []
    if isinstance(result, RollResult):
        return [setup_without_faces(side, roster) for side in result.sides]
    if any(each.is_closed for each in result.rolls):
        return [setup_without_faces(each, roster) for each in result.rolls]
    found = {each.character.name: setup_without_faces(each, roster) for each in result.rolls}
    if entry.is_call:
        stored = (CALLS_FILE.decode(f.after) for f in entry.files if f.file == CALLS_FILE.name)
        calls = next(stored, None) or Calls()
        earlier = roster.get_state(CALLS_FILE) or Calls()
        new = {call.id for call in result.calls} - {row.call for row in earlier.rows}
        for row in (row for row in calls.rows if row.call in new):
            found[row.name] = set_up_check(roster.by_id[row.who].sheet, row.terms)
    return [found[file.name] for file in roster.characters if file.name in found]


def _describe_action(
    request: Request, dry_run: DryRunResult, values: Mapping[str, Any], names: list[str]
) -> str:
    action, entry, roster = action_named(request.action), dry_run.entry, dry_run.roster
    fields = {name: _format_value(action.parameters[name], values[name], roster) for name in values}
    active = roster.active and roster.active.name
    known = {
        "names": format_truncated_names(names),
        "actor": _resolve_name(request.character, roster) if request.character else active,
        "undone": name_undone_command(entry) if entry else None,
    }
    fields |= {name: words for name, words in known.items() if words}
    if "ends_at" in fields:
        fields.setdefault("turn_of", names[0] if len(names) == 1 else "each one")
    arguments = [f"{{{name}}}" for name, value in action.parameters.items() if value.is_argument]
    command = capitalize_first(" ".join(action.command_words))
    cases = [f"{action.name} {name}" for name, value in request.values.items() if value]
    case = min((each for each in cases if each in _ACTION_TEMPLATES), default=action.name)
    template = _ACTION_TEMPLATES.get(case, "|".join([command, *arguments]))
    if action.name == "cast" and (spell := find_spell(str(values["spell"]))):
        fields["spell"] = spell.title
        if spell.is_potion:
            is_given = "targets" in values and fields["targets"] != fields.get("actor")
            verb = "gives {targets}" if is_given else "drinks"
            template = f"{{actor}} {verb} a {{spell}}"
        elif spell.level is None:
            template = "{actor} uses {spell}|on {targets}"
    parts, used = [], set(case.split()[1:])
    for part in template.split("|"):
        wanted = {field for _, field, _, _ in Formatter().parse(part) if field}
        if wanted <= fields.keys():
            parts.append(part.format_map(fields))
            used |= wanted
    parts = parts or [command]
    is_named = used & {"names", "actor"} or known["names"] == fields.get("name", "").strip('"')
    if names and not is_named:
        parts.append(f"{'as' if _adds_a_character(entry) else 'for'} {fields['names']}")
    elif _adds_a_character(entry):
        used.add("name")  # The new characters' names already show it.
    origin = getattr(getattr(dry_run.result, "character", dry_run.result), "origin", None)
    rest = {name: value for name, value in values.items() if name not in {*used, "like"}}
    likeness = [describe_origin(origin)] if origin else []
    others = _describe_other_parameters(rest, action.parameters, roster)
    return ", ".join([" ".join(parts), *likeness, *others])


def _adds_a_character(entry: LogEntry | None) -> bool:
    return bool(entry and not entry.target and any(change.is_arrival for change in entry.touches))


def _describe_other_parameters(
    values: Mapping[str, Any], parameters: Mapping[str, Parameter], roster: Roster
) -> Iterator[str]:
    for name, value in values.items():
        lead = _PARAMETER_PREFIXES.get(name, parameters[name].option_name.replace("-", " "))
        text = "" if value is True else _format_value(parameters[name], value, roster)
        yield f"{lead} {text}".strip()


def _format_value(parameter: Parameter, value: Any, roster: Roster) -> str:
    """Format a value. Free text is quoted, to show which words were parsed as text."""
    pairs = isinstance(value, Mapping)
    items = [f"{key}={each}" for key, each in value.items()] if pairs else as_string_list(value)
    text = " ".join(items)
    match parameter.option and parameter.option.value_kind:
        case ValueKind.TEXT | ValueKind.CATALOGUE_ENTRY:
            return f'"{text}"'
        case ValueKind.NAME | ValueKind.COUNTER | ValueKind.EFFECT:
            return f'"{text}"' if " " in text else text
        case ValueKind.AMOUNT if parameter.is_argument:
            return f"{'by' if text.startswith(('+', '-')) else 'to'} {text}"
        case ValueKind.CHARACTER | ValueKind.TEMPLATE_SHEET:
            return _resolve_name(text, roster)
        case ValueKind.GROUP:
            return format_truncated_names([_resolve_name(item, roster) for item in items])
        case ValueKind.CHECK:
            return text
    return ", ".join(item.replace("=", " ") for item in items)


def _resolve_name(typed: str, roster: Roster) -> str:
    with suppress(Refusal):
        return roster.find(typed).name
    return typed


def _affected_names(request: Request, dry_run: DryRunResult) -> list[str]:
    result, roster, entry, _ = dry_run
    if request.action == "cast":  # The template names the targets.
        return [_resolve_name(each, roster) for each in as_string_list(request.character)]
    if changes := getattr(result, "changes", None) or getattr(result, "endings", None):
        names = [change.character.name for change in changes]
        return names[:1] if request.action == "invoke" else names  # The rest are recipients.
    if one := getattr(result, "character", result if hasattr(result, "sheet") else None):
        name = getattr(one, "name", one)
        if isinstance(name, str):
            return [name]
    if entry and entry.touches:
        changed = [t for t in entry.touches if any(d.field != "active" for d in t.differences)]
        if not changed and request.action != "end_turns":
            changed = [*entry.touches]
        return [touch.name for touch in changed]
    named = [request.character] if request.character else as_string_list(request.values.get("who"))
    return [_resolve_name(each, roster) for each in named]


def _describe_changes(entry: LogEntry, preview: str) -> str:
    """The entry's changes in the log's wording, omitting names and text already in the preview."""
    found: dict[str, list[str]] = {}
    for change in entry.touches:
        parts = [describe_roll(change.roll)] if change.roll else []
        shown = (d for d in change.differences if d.field not in _HIDDEN_CHANGE_FIELDS)
        parts += describe_differences(shown)
        if parts:
            found.setdefault(", ".join(parts), []).append(change.name)
    lines = []
    for words, names in found.items():
        who = format_truncated_names(names)
        words = f"each {words}" if names[1:] and words.split()[0] in _CHANGE_VERBS else words
        is_named = who in preview and len(found) == 1
        lines.append(words if is_named else f"{who}{':' * (len(names) > 1)} {words}")
    is_repeated = entry.command == "cast" or (entry.text or "") in preview
    text = [entry.text] if entry.text and not is_repeated else []
    more = [f"and {len(lines) - MAX_NAMES} more"] if len(lines) > MAX_NAMES else []
    return "; ".join([*text, *lines[:MAX_NAMES], *more])

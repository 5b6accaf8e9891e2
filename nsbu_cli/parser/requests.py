"""Building an action's requests from the values that a pattern matched."""

from collections.abc import Iterator, Mapping
from typing import Any

from nsbu_cli.actions.framework.context import EVERYONE, HEROES
from nsbu_cli.actions.steps.forced_saves import forces_a_save, is_cast_as_spell
from nsbu_cli.actions.steps.opponents import Opponents
from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal, UsageError
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.parser.patterns import Signature
from nsbu_cli.parser.readers.characters import EVERYBODY
from nsbu_cli.parser.scope import Scope, Selection
from nsbu_cli.parser.slots import ItemList
from nsbu_cli.rules.sheets.attacks import MULTIATTACK
from nsbu_cli.storage.character_file import CharacterFile

Values = dict[str, Any]
_ALL_HEROES_BY_DEFAULT = ("end_session", "end_scene", "rest", "passive")
# With no name, these are for the whole table, and not for the active character.
TABLE_WIDE_ACTIONS = {*_ALL_HEROES_BY_DEFAULT, "tokens", "undo", "redo", "log", "reveal", "party"}
TABLE_WIDE_ACTIONS |= {"next_turn", "start_turns", "recap", "forecast", "notes"}
_READ_ONLY_ACTIONS = {"show", "party", "tokens", "effects", "catalogue", "clocks", "turns", "log"}
_READ_ONLY_ACTIONS |= {"recap", "book", "rules", "odds", "passive", "help", "explain"}
_READ_ONLY_ACTIONS |= {"forecast", "notes"}
# Without one of these values, the action only shows how things stand.
_MUTATING_PARAMETERS = {name: {"amount", "remove", "secret"} for name in ("track", "clock")}
_MUTATING_PARAMETERS |= {"scene": {"title"}, "game": {"rules"}, "ask": {"check", "cancel"}}
_MUTATING_PARAMETERS |= {"spend": {"amount"}}


def is_read_only(parsed_request: Request) -> bool:
    if parsed_request.action in _MUTATING_PARAMETERS:
        return parsed_request.values.keys().isdisjoint(_MUTATING_PARAMETERS[parsed_request.action])
    return parsed_request.action in _READ_ONLY_ACTIONS and not parsed_request.values.get("share")


def build_requests(signature: Signature, parsed: Mapping[str, Any], scope: Scope) -> list[Request]:
    """Build a match's requests: one for each item of a list given to a single-value parameter."""
    values = dict(parsed)
    if theirs := {name for name in values if name.startswith("their.")}:
        values["their_options"] = {name.removeprefix("their."): values.pop(name) for name in theirs}
    if values.pop("all", False):
        values["who"] = HEROES
    if scope.at_prompt and signature.name == "roll" and (spell := _as_cast_request(values, scope)):
        return [spell]
    variants = [values]
    for name in [each for each in values if not each.startswith("_")]:
        variants = [
            each for variant in variants for each in _expand_list(signature, variant, name, scope)
        ]
    if variants[1:] and values.keys() & {"faces", "their_faces"}:
        raise UsageError("Real dice are for one roll. Give each roll its own line.")
    times = parse_int_in_range(
        parsed.get("_times", 1), limits.IntRange(1, limits.UNDO_DEPTH), "the count"
    )
    return [_build_request(signature, each, scope) for each in variants] * times


def _as_cast_request(values: Values, scope: Scope) -> Request | None:
    """Return a cast request if a roll names a spell that does more than one attack or save."""
    caster, targets = values.get("character"), values.get("versus")
    terms = {k: v for k, v in values.items() if k[0] != "_" and k not in ("character", "versus")}
    if not (isinstance(targets, Selection) and isinstance(caster, Selection | None)):
        return None
    sheet = scope.sheets_of(caster.files if caster else [*filter(None, [scope.default])])[0]
    if not sheet.spellcasting or (caster and caster.is_group):
        return None
    from nsbu_cli.rules.book.spells import find_spell, needs_casting  # Most rolls need no spells.

    spell = find_spell(str(terms.pop("check")))
    is_plain = terms.keys() <= {"advantage", "disadvantage", "faces", "seed"}
    if not (spell and is_plain and (needs_casting(spell.name) or spell.gm)):
        return None
    name = caster.names[0] if caster else None
    return request("cast", name, spell=spell.name, targets=_request_names(targets, None), **terms)


def apply_secrecy(
    public: Request, signature: Signature, secrecy: str, *, is_query: bool
) -> Request:
    """Set the parameter that makes this action secret. Refuse the line if there is none.

    `is_query` is for a line that asks to see a clock or a counter, and so must not hide it.
    """
    names = ["hide_dc", "secret"] if secrecy == "dc" else ["secret"]
    names += ["away"] * (public.action == "villain")
    name = next((each for each in names if each in signature.parameters), None)
    if name and not (is_query or is_read_only(secret := public.giving(**{name: True}))):
        return secret
    command = " ".join(signature.words)
    message = f"What {command} does cannot be secret."
    if is_read_only(public):
        message = f"The output of {command} is already private, and it cannot show only secrets."
        message += " Leave out the words about secrecy."
    advice = "If the word is part of a name, put that name in quotes."
    raise Refusal(f"{message} {advice}", ErrorCode.BAD_PHRASE)


def _expand_list(signature: Signature, values: Values, name: str, scope: Scope) -> Iterator[Values]:
    value, parameters = values.get(name), signature.parameters
    others = {key: each for key, each in values.items() if key != name}
    if isinstance(value, ItemList):
        yield from (others | dict(item) for item in value)
    elif not isinstance(value, Selection):
        yield values
    elif name == "versus":
        yield from ({**values, name: foes} for foes in _opponent_groups(values, value, scope))
    elif name == "character" and not value.is_group and name in parameters:
        yield {**values, name: value.names[0], "_roller": value}
    elif name == "character" and "who" in parameters and values.get("check") != MULTIATTACK:
        yield others | {"who": _request_names(value, parameters["who"].default), "_roller": value}
    elif name in ("who", "order", "giver", "targets"):
        names = _request_names(value, parameters[name].default)
        yield {**values, name: names if value.is_group else names[0]}
    else:
        files = value.files if value.is_group else value.files[:1]
        if not files:
            raise Refusal("Nobody at the table is in that group.", ErrorCode.NOBODY)
        yield from ({**values, name: scope.request_name(file)} for file in files)


def _request_names(selection: Selection, default: object) -> list[str]:
    everybody = EVERYONE if default == EVERYONE else HEROES
    return [everybody if each == EVERYBODY else each for each in selection.names]


def _opponent_groups(values: Values, foes: Selection, scope: Scope) -> list[list[str]]:
    """Return the opponents of each roll: one at a time for an attack or contest, or else all."""
    roller = values.get("_roller") or values.get("character")
    default = scope.find(roller) if isinstance(roller, str) else scope.default
    own = roller.files if isinstance(roller, Selection) else [*filter(None, [default])]
    sheet = scope.sheets_of(own)[0]
    if EVERYBODY in foes.names and not (sheet.villain or values.get("passive")):
        raise Refusal("Who do you mean? Type villains, heroes, or their names.", ErrorCode.WHO)
    # A group spares whoever acts, unless they are named too.
    excluded = [file for file in own if scope.request_name(file) not in foes.names]
    files = [file for file in dict.fromkeys(foes.files) if file not in excluded]
    if not (names := [scope.request_name(file) for file in files]):
        raise Refusal("Nobody at the table is in that group.", ErrorCode.NOBODY)
    check = str(values.get("check"))
    is_one_on_one = check in (*sheet.die_by_check, MULTIATTACK) and not (
        values.get("passive")
        or forces_a_save(sheet, check, Opponents())
        or is_cast_as_spell(sheet, check, values)  # A spell shares out its rays.
    )
    return [[name] for name in names] if is_one_on_one else [names]


def _build_request(signature: Signature, values: Values, scope: Scope) -> Request:
    action, character = signature.name, values.pop("character", None)
    is_logged = values.get("_is_logged")
    defaults = {
        k.removeprefix("_default_"): v for k, v in values.items() if k.startswith("_default_")
    }
    values = defaults | {name: value for name, value in values.items() if not name.startswith("_")}
    is_unnamed = scope.at_prompt and character is None and "who" not in values
    if is_unnamed and (action in _ALL_HEROES_BY_DEFAULT or _shows_a_counter(action, values, scope)):
        values["who"] = HEROES
    if is_unnamed and is_logged and scope.default and not scope.default.problem:
        character = scope.request_name(scope.default)  # So that they are logged.
    is_for_all = character is None and values.get("who", HEROES) in (HEROES, [HEROES])
    is_bare = (
        scope.at_prompt and action == "roll" and values.keys() <= {"check", "who", "seed", "secret"}
    )
    if is_bare and values["check"] == "initiative" and is_for_all:
        return request("start_turns", **{k: values[k] for k in values.keys() - {"check", "who"}})
    if is_bare and "who" not in values:
        _require_no_second_defense(
            scope.find(character) if character else scope.default, values["check"], scope
        )
    if action == "roll" and "who" in values:
        action = "roll_all"
        if values.keys() & {"faces", "their_faces"}:
            raise UsageError(
                "--faces and --manual are for one roll, so they cannot be used for a group."
            )
    return request(action, character, **values)


def _shows_a_counter(action: str, values: Values, scope: Scope) -> bool:
    is_query = action == "track" and values.keys() == {"name"}
    return is_query and values["name"] not in scope.roster.clocks.counters


def _require_no_second_defense(file: CharacterFile | None, check: str, scope: Scope) -> None:
    """Refuse to repeat a defense, since the GM may not know that the attack already rolled it."""
    if not file or file not in scope.roster.rollers or file.problem:
        return
    roll = file.sheet.valid_open_roll
    if roll and roll.check == check and roll.contest and roll.contest.defends:
        message = f"The attack has rolled {file.name}'s defense already."
        raise Refusal(f"{message} For a new check, give a DC.", ErrorCode.NOTHING_TO_DO)

"""From the values that a pattern has read to the requests that an action takes."""

from collections.abc import Iterator, Mapping
from typing import Any

from nsbu_cli.actions.framework.context import EVERYONE, HEROES
from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import ErrorCode
from nsbu_cli.common.errors import Refusal, UsageError
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.parser.patterns import Signature
from nsbu_cli.parser.people import EVERYBODY
from nsbu_cli.parser.scope import Each, People, Scope
from nsbu_cli.rules.sheets.attacks import MULTIATTACK
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile

Values = dict[str, Any]
# With no name, these are for the whole table, and not for the active character.
FOR_THE_TABLE = {"end_session", "end_scene", "rest", "passive", "tokens", "undo", "redo", "log"}
FOR_THE_TABLE |= {"reveal", "party", "next_turn", "start_turns", "recap", "forecast", "notes"}
_FOR_EVERY_HERO = ("end_session", "end_scene", "rest", "passive")
_LOOKS = {"show", "party", "tokens", "effects", "catalogue", "clocks", "turns", "log", "recap"}
_LOOKS |= {"book", "rules", "odds", "passive", "help", "explain", "forecast", "notes"}
# Without one of these values, the action only shows how things stand.
_CHANGES_BY = {"track": ("amount", "remove"), "clock": ("amount", "remove", "secret")}
_CHANGES_BY |= {"scene": ("title",), "game": ("rules",), "ask": ("check", "cancel")}
_CHANGES_BY |= {"spend": ("amount",)}


def changes_nothing(asked: Request) -> bool:
    if asked.action in _CHANGES_BY:
        return asked.values.keys().isdisjoint(_CHANGES_BY[asked.action])
    return asked.action in _LOOKS and not asked.values.get("share")


def build_requests(signature: Signature, read: Mapping[str, Any], scope: Scope) -> list[Request]:
    """A list in a place for one thing gives a request for each of its items."""
    values = dict(read)
    if theirs := {name for name in values if name.startswith("their.")}:
        values["their_options"] = {name.removeprefix("their."): values.pop(name) for name in theirs}
    if values.pop("all", False):
        values["who"] = HEROES
    if signature.name == "roll" and (spell := _as_spell(values, scope)):
        return [spell]
    variants = [values]
    for name in [each for each in values if not each.startswith("_")]:
        variants = [
            each for variant in variants for each in _expanded(signature, variant, name, scope)
        ]
    if variants[1:] and values.keys() & {"faces", "their_faces"}:
        raise UsageError("Real dice are for one roll. Give each roll its own line.")
    times = parse_int_in_range(
        read.get("_times", 1), limits.IntRange(1, limits.UNDO_DEPTH), "the count"
    )
    return [_request(signature, each, scope) for each in variants] * times


def _as_spell(values: Values, scope: Scope) -> Request | None:
    """A spell on the sheet is cast if it does more than one attack or save, as with rays."""
    caster, targets = values.get("character"), values.get("versus")
    terms = {k: v for k, v in values.items() if k[0] != "_" and k not in ("character", "versus")}
    if not (scope.at_prompt and isinstance(targets, People) and isinstance(caster, People | None)):
        return None
    sheet = scope.sheets_of(caster.seats if caster else [*filter(None, [scope.default])])[0]
    if not sheet.spellcasting or (caster and caster.is_group):
        return None
    from nsbu_cli.rules.book.spells import find_spell, needs_casting  # Most rolls need no spells.

    spell = find_spell(str(terms.pop("check")))
    is_plain = terms.keys() <= {"advantage", "disadvantage", "faces", "seed"}
    if not (spell and is_plain and (needs_casting(spell.name) or spell.gm)):
        return None
    name = caster.members[0] if caster else None
    return request("cast", name, spell=spell.name, targets=_members(targets, None), **terms)


def made_secret(asked: Request, signature: Signature, secrecy: str) -> Request:
    """Each action is secret in its own way. One that has no way refuses, and is never public."""
    if changes_nothing(asked) and asked.action != "clock":
        return asked
    ways = ["hide_dc", "secret"] if secrecy == "dc" else ["secret"]
    ways += ["away"] * (asked.action == "villain")
    if way := next((each for each in ways if each in signature.parameters), None):
        return asked.giving(**{way: True})
    raise Refusal(
        f"What {' '.join(signature.words)} does cannot be secret. "
        "If the word is part of a name, put that name in quotes.",
        ErrorCode.BAD_PHRASE,
    )


def _expanded(signature: Signature, values: Values, name: str, scope: Scope) -> Iterator[Values]:
    value, takes = values.get(name), signature.parameters
    others = {key: each for key, each in values.items() if key != name}
    if isinstance(value, Each):
        yield from (others | dict(item) for item in value)
    elif not isinstance(value, People):
        yield values
    elif name == "versus":
        yield from ({**values, name: foes} for foes in _opponents(values, value, scope))
    elif name == "character" and not value.is_group and name in takes:
        yield {**values, name: value.members[0], "_roller": value}
    elif name == "character" and "who" in takes and values.get("check") != MULTIATTACK:
        yield others | {"who": _members(value, takes["who"].default), "_roller": value}
    elif name in ("who", "order", "giver", "targets"):
        members = _members(value, takes[name].default)
        yield {**values, name: members if value.is_group else members[0]}
    else:
        seats = value.seats if value.is_group else value.seats[:1]
        if not seats:
            raise Refusal("Nobody at the table is in that group.", ErrorCode.NOBODY)
        yield from ({**values, name: scope.one(seat).members[0]} for seat in seats)


def _members(people: People, usual: object) -> list[str]:
    everybody = EVERYONE if usual == EVERYONE else HEROES
    return [everybody if each == EVERYBODY else each for each in people.members]


def _opponents(values: Values, foes: People, scope: Scope) -> list[list[str]]:
    """All of them make one save together. Otherwise each is met by a roll of its own."""
    roller = values.get("_roller") or values.get("character")
    default = scope.find(roller) if isinstance(roller, str) else scope.default
    own = roller.seats if isinstance(roller, People) else [*filter(None, [default])]
    sheet = scope.sheets_of(own)[0]
    if EVERYBODY in foes.members and not (sheet.villain or values.get("passive")):
        raise Refusal("Who do you mean? Type villains, heroes, or their names.", ErrorCode.WHO)
    # A group spares whoever acts, unless they are named too.
    spared = [seat for seat in own if scope.one(seat).members[0] not in foes.members]
    seats = [seat for seat in dict.fromkeys(foes.seats) if seat not in spared]
    if not (names := [scope.one(seat).members[0] for seat in seats]):
        raise Refusal("Nobody at the table is in that group.", ErrorCode.NOBODY)
    return (
        [names] if values.get("passive") or _forces_a_save(sheet, values) else [[n] for n in names]
    )


def _forces_a_save(sheet: Sheet, values: Values) -> bool:
    check = str(values.get("check"))
    if check in sheet.attacks:
        return bool(sheet.attacks[check].save)
    return check not in (*sheet.die_by_check, MULTIATTACK)


def _request(signature: Signature, values: Values, scope: Scope) -> Request:
    action, character = signature.name, values.pop("character", None)
    is_logged = values.get("_is_logged")
    usual = {k.removeprefix("_usual_"): v for k, v in values.items() if k.startswith("_usual_")}
    values = usual | {name: value for name, value in values.items() if not name.startswith("_")}
    is_unnamed = scope.at_prompt and character is None and "who" not in values
    if is_unnamed and (action in _FOR_EVERY_HERO or _shows_a_counter(action, values, scope)):
        values["who"] = HEROES
    if is_unnamed and is_logged and scope.default and not scope.default.problem:
        character = scope.one(scope.default).members[0]  # So that they are logged.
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
    is_a_look = action == "track" and values.keys() == {"name"}
    return is_a_look and values["name"] not in scope.roster.clocks.counters


def _require_no_second_defense(seat: CharacterFile | None, check: str, scope: Scope) -> None:
    """A GM who has just typed an attack may not know that it rolled the defense too."""
    roll = (
        seat.sheet.valid_open_roll
        if seat in scope.roster.rollers and seat and not seat.problem
        else None
    )
    if seat and roll and roll.check == check and roll.contest and roll.contest.defends:
        message = (
            f"The attack has rolled {seat.name}'s defense already. For a new check, give a DC."
        )
        raise Refusal(message, ErrorCode.NOTHING_TO_DO)

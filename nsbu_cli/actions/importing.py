"""Bringing in a character from a file."""

import os
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Annotated

from nsbu_cli.actions.context import Context
from nsbu_cli.actions.declaration import action
from nsbu_cli.actions.options import Who
from nsbu_cli.actions.results import Changes, Character
from nsbu_cli.rules.games.known import ABILITIES, SAVES, SKILLS
from nsbu_cli.rules.games.scores import without_repeats
from nsbu_cli.rules.sheets.attacks import AC, HP
from nsbu_cli.rules.sheets.editing import Edit, apply_edit, with_fresh_bonuses, with_fresh_fight
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet, make_sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.folder import user_path
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Misuse, Notice, Refusal, Wording
from nsbu_cli.words.names import easy_word
from nsbu_cli.words.options import Holds, Option
from nsbu_cli.words.requests import Request, request
from nsbu_cli.words.text import listed

if TYPE_CHECKING:
    from nsbu_cli.importers.common import Doubt, Imported

_MOST_DOUBTS = 20
_CHECKS_IN_A_COMMAND = 2
_AN_ATTACK = {"NAME": "+N,1d8+N"}
_GROUPS = {"every save": SAVES, "every skill": SKILLS}


class Import(Changes):
    """A character from a file. The `advice` says what to check by hand."""

    doubts = Changes.advice


@action("import")
def import_character(
    ctx: Context,
    file: Annotated[
        str | os.PathLike[str], Option("A PDF sheet, or a JSON export.", "FILE", holds=Holds.TEXT)
    ],
    *,
    name: Annotated[
        str | None, Option("Use this name, not the file's.", "NAME", holds=Holds.TEXT)
    ] = None,
    update: Annotated[bool, Option("Refresh the numbers; keep dice, tokens and damage.")] = False,
    character: Who = None,
) -> Import:
    """Import a 5e character from a PDF, D&D Beyond, Foundry VTT or Roll20.

    It also takes an nsbu sheet.

    Examples:
        nsbu import mara.json
        nsbu import mara.json --update
    """
    from nsbu_cli.importers.common import Imported, plain_name  # These are slow to load.
    from nsbu_cli.importers.detect import read_character

    if character is not None and not update:
        raise Misuse(Wording("{character} picks who to {update}. To name a new one, use {name}."))
    try:
        found = read_character(user_path(str(file)))
    except Refusal as refusal:
        refusal.way_out = _as_an_edit(refusal.way_out, character) if update else refusal.way_out
        raise
    if isinstance(found, Sheet):
        sheet, found = found.changed(open_roll=None), Imported(found.name, {}, {}, [])
    else:
        own_name = plain_name(found.name)
        if not (name or own_name or update):
            ctx.warn(f"The file has no name, so this is {DEFAULT_NAME} until you edit it.")
        sheet = _sheet_from(found, name or own_name or DEFAULT_NAME)
    sheet = sheet if name is None else sheet.changed(name=name)

    def seat_them() -> Import:
        seat = (
            _seat_to_update(ctx, character, sheet) if update else _add(ctx.draft, sheet, str(file))
        )
        fresh = _updated(seat.sheet, sheet, found) if update else sheet
        change = ctx.put(seat, fresh)
        if not fresh.villain:
            ctx.draft.activate(seat)
        advice = _what_to_check(found, change.character, found.unread if update else ())
        if stale := _stale(seat.sheet, fresh, found.checks):
            reason = f"Kept the bonus of {listed(stale)}, though its ability changed."
            advice.append(_advice(reason, stale, change.character))
        if clashes := [name for name in sheet.attacks if name not in fresh.attacks]:
            advice.append(Notice(f"Kept your own check in place of the attack {listed(clashes)}."))
        if found.bonuses:  # An nsbu sheet is as its owner wants it.
            advice += _lacking_for_a_fight(change.character)
        return Import((change,), tuple(advice))

    return ctx.change("import", seat_them)


def _sheet_from(found: "Imported", name: str) -> Sheet:
    sheet = make_sheet({"name": name, "checks": found.checks, "bonuses": found.bonuses})
    sheet = sheet.changed(bonuses=without_repeats(sheet.bonuses, sheet.die_of))
    hp, ac, attacks = found.fight or (None, None, {})
    return apply_edit(sheet, Edit(hp=hp, ac=ac, attacks=[*attacks.items()]))


def _as_an_edit(making: Request | None, character: Who) -> Request | None:
    """The line that makes a character, for one who is there already. It heals nobody."""
    if not (making and making.values.get("bonuses")):
        return None
    who = making.values.get("name") if character is None else str(character)
    return request("edit", who, bonuses=making.values["bonuses"])


def _updated(old: Sheet, source: Sheet, found: "Imported") -> Sheet:
    """A box with no number changes nothing, but for a check's moving with its ability."""
    if found.unread and old.rules == source.rules:
        was, now = old.all_bonuses, dict(source.all_bonuses)
        now |= {ability: was[ability] for ability in found.unread & ABILITIES.keys()}
        for check in found.unread - ABILITIES.keys():
            die = source.die_of[check]
            now[check] = was[check] + now[die] - was[die]
        source = source.changed(bonuses={check: now[check] for check in source.check_bonuses})
    return with_fresh_fight(with_fresh_bonuses(old, source, found.checks), source)


def _what_to_check(found: "Imported", character: Character, kept: Collection[str]) -> list[Notice]:
    doubts = [each for each in found.doubts if not (each.checks and {*each.checks} <= {*kept})]
    advice = [_told(doubt, found, character) for doubt in doubts[:_MOST_DOUBTS]]
    if more := len(doubts[_MOST_DOUBTS:]):
        advice.append(Notice(f"And {more:,} more. Check every number."))
    if names := [check for check in found.bonuses if check in kept]:
        advice.append(Notice(f"Kept {listed(names)}, for which the file has no number."))
    return advice


def _told(doubt: "Doubt", found: "Imported", character: Character) -> Notice:
    if doubt.is_an_attack and character.sheet.attacks:
        return Notice(doubt.reason, request("edit", character.handle, attacks=_AN_ATTACK))
    # A new bonus for an ability moves its checks, which totals that were read must not do.
    totals = {
        check: bonus
        for check, bonus in (found.bonuses if found.fight else {}).items()
        if character.sheet.die_of[check] in doubt.checks
        if check not in (*doubt.checks, *found.unread)
    }
    return _advice(doubt.reason, doubt.checks, character, totals)


def _lacking_for_a_fight(character: Character) -> list[Notice]:
    sheet = character.sheet
    wanted: dict[str, dict[str, object]] = {
        "hit points": {} if HP in sheet.counters else {"hp": "N"},
        "AC": {} if AC in sheet.counters else {"ac": "N"},
        "attacks": {} if sheet.attacks else {"attacks": _AN_ATTACK},
    }
    if not (lacking := [what for what, values in wanted.items() if values]):
        return []
    values = {key: value for each in wanted.values() for key, value in each.items()}
    return [
        Notice(
            f"The import left out {listed(lacking)}.", request("edit", character.handle, **values)
        )
    ]


def _add(draft: Draft, sheet: Sheet, file: str) -> Seat:
    if other := draft.roster.named(sheet.name):
        message = Wording(
            "{who} is already at this table. Add {name} for a second character, "
            "or {update} to refresh the bonuses.",
            who=other.name,
        )
        refresh = request("import_character", other.name, file=file, update=True)
        raise Refusal(message, Code.NAME_TAKEN, refresh)
    return draft.add(sheet)


def _seat_to_update(ctx: Context, character: Who, source: Sheet) -> Seat:
    seat = ctx.roster.named(source.name) if character is None else ctx.find(character)
    if seat is None:
        message = "There is no {who} to update. Say who with {character}, or leave out {update}."
        raise Refusal(Wording(message, who=source.name), Code.UNKNOWN_CHARACTER)
    return ctx.take(seat)


def _stale(old: Sheet, fresh: Sheet, refreshed: Collection[str]) -> tuple[str, ...]:
    """The character's own checks whose bonuses were kept, though their abilities changed."""
    return tuple(
        check
        for check, die in fresh.checks.items()
        if check in fresh.bonuses and check not in refreshed
        if fresh.all_bonuses[die] != old.all_bonuses[die]
    )


def _advice(
    reason: str, checks: tuple[str, ...], character: Character, totals: Mapping[str, int] = {}
) -> Notice:
    """Only the player knows the right number, so the step leaves it as N."""
    if not checks:
        return Notice(reason)
    spellings = character.sheet.spellings
    bonuses = {easy_word(check, spellings): "N" for check in checks[:_CHECKS_IN_A_COMMAND]}
    is_told = len(bonuses) == len(checks) or listed(checks) in reason
    reach = "" if is_told else f" It reaches {_reach(checks)}."
    return Notice(reason + reach, request("edit", character.handle, bonuses={**bonuses, **totals}))


def _reach(checks: Collection[str]) -> str:
    whole = {words: group for words, group in _GROUPS.items() if group.keys() <= set(checks)}
    others = [check for check in checks if not any(check in group for group in whole.values())]
    return listed([*whole, *others])

"""Bringing in a character from a file."""

import os
from copy import copy
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Changes
from nsbu_cli.actions.framework.shared_parameters import Who
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Refusal, Wording
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import Request, request
from nsbu_cli.rules.games.ability_scores import without_repeats
from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, HIT_DICE
from nsbu_cli.rules.sheets.editing import Edit, apply_edit, with_fresh_bonuses, with_fresh_fight
from nsbu_cli.rules.sheets.field_types import Count
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet, make_sheet
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.pending_changes import Draft
from nsbu_cli.storage.table_folder import user_path

if TYPE_CHECKING:
    from nsbu_cli.importers.shared.imported_character import Imported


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
    # These are slow to load.
    from nsbu_cli.actions.steps.import_advice import (
        lacking_for_a_fight,
        what_to_check,
        what_was_kept,
    )
    from nsbu_cli.importers.format_detection import read_character
    from nsbu_cli.importers.shared.imported_character import Imported, plain_name

    if character is not None and not update:
        raise Misuse(Wording("{character} picks who to {update}. To name a new one, use {name}."))
    try:
        found = (_read_once if ctx.is_rehearsal else read_character)(user_path(str(file)))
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
        advice = what_to_check(found, change.character, found.unread if update else ())
        advice += what_was_kept(seat.sheet, sheet, found, change.character)
        if found.bonuses:  # An nsbu sheet is as its owner wants it.
            advice += lacking_for_a_fight(found, change.character)
        return Import((change,), tuple(advice))

    return ctx.change("import", seat_them)


def _read_once(path: Path) -> "Imported | Sheet":
    """A line is rehearsed at every key, and its file may be large."""
    try:
        version = path.stat().st_mtime_ns, path.stat().st_size
    except (OSError, ValueError):
        version = 0, 0
    found = _reading_of(path, version)
    if isinstance(found, Refusal):
        raise copy(found)
    return found


@lru_cache(maxsize=2)
def _reading_of(path: Path, _version: tuple[int, int]) -> "Imported | Sheet | Refusal":
    from nsbu_cli.importers.format_detection import read_character

    try:
        return read_character(path)
    except Refusal as refusal:
        return refusal


def _sheet_from(found: "Imported", name: str) -> Sheet:
    values = {"name": name, "checks": found.checks, "training": found.training}
    sheet = make_sheet(values | {"bonuses": found.bonuses})
    sheet = sheet.changed(bonuses=without_repeats(sheet.bonuses, sheet.die_of))
    if (fight := found.fight) is None:
        return sheet
    level = found.training.level if found.training else found.level
    edit = Edit(
        bonuses=[(DEATH_SAVE, fight.death_save)] if fight.death_save else (),
        attacks=[*fight.attacks.items()],
        hp=fight.hp,
        ac=fight.ac,
        hit_die=fight.hit_die if level else None,
    )
    counters = {HIT_DICE: Count(level, level)} if level and fight.hit_die else {}
    sheet = apply_edit(sheet.changed(**fight.defences._asdict()), edit)
    return sheet.changed(counters=sheet.counters | counters)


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
        source = source.changed(
            bonuses={**source.bonuses, **{c: now[c] for c in source.check_bonuses}}
        )
    fresh = with_fresh_fight(with_fresh_bonuses(old, source, found.checks), source)
    if found.has_totals and DEATH_SAVE not in source.bonuses:  # A form has no box for it.
        return fresh
    kept = {check: bonus for check, bonus in fresh.bonuses.items() if check != DEATH_SAVE}
    return fresh.changed(
        bonuses=kept | {c: n for c, n in source.bonuses.items() if c == DEATH_SAVE}
    )


def _add(draft: Draft, sheet: Sheet, file: str) -> Seat:
    if other := draft.roster.named(sheet.name):
        message = Wording(
            "{who} is already at this table. Add {name} for a second character, "
            "or {update} to refresh the numbers.",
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

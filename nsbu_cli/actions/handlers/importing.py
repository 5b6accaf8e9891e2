"""The `import` action, which creates or updates a character from a file."""

import os
from copy import copy
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Changes
from nsbu_cli.actions.framework.shared_parameters import CharacterParam
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal, UsageError
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import Request, request
from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.sheets.ability_scores import proficiency_bonus, without_redundant_bonuses
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, HIT_DICE
from nsbu_cli.rules.sheets.editing import (
    SheetEdit,
    apply_edit,
    update_bonuses_from,
    update_combat_stats_from,
)
from nsbu_cli.rules.sheets.field_types import CounterValue
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet, make_sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.table_folder import expand_path

if TYPE_CHECKING:
    from nsbu_cli.importers.shared.imported_character import ImportedCharacter


class ImportResult(Changes):
    """The imported character. `advice` says what to check by hand."""

    json_warnings = Changes.advice


@action("import")
def import_character(
    ctx: Context,
    file: Annotated[
        str | os.PathLike[str],
        Option(
            "The path of a PDF character sheet or a JSON export.", "FILE", value_kind=ValueKind.TEXT
        ),
    ],
    *,
    name: Annotated[
        str | None, Option("Use this name, not the file's.", "NAME", value_kind=ValueKind.TEXT)
    ] = None,
    update: Annotated[
        bool, Option("Update an existing character, keeping dice, tokens and damage.")
    ] = False,
    character: CharacterParam = None,
) -> ImportResult:
    """Import a 5e character from a PDF, D&D Beyond, Foundry VTT or Roll20.

    The file can also be one of nsbu's own character sheets.

    Examples:
        nsbu import mara.json
        nsbu import mara.json --update
    """
    # These are slow to load.
    from nsbu_cli.actions.steps import import_advice
    from nsbu_cli.importers.format_detection import read_character
    from nsbu_cli.importers.shared.imported_character import ImportedCharacter, sanitize_name

    if character is not None and not update:
        message = "{character} is only for use with {update}. To name a new character, use {name}."
        raise UsageError(MessageTemplate(message))
    read = _read_character_cached if ctx.is_dry_run else read_character
    try:
        imported = read(expand_path(str(file)))
    except Refusal as refusal:
        if update:
            refusal.way_out = _as_edit_request(refusal.way_out, character)
        raise
    if isinstance(imported, Sheet):
        sheet = imported.changed(open_roll=None)
        imported = ImportedCharacter(imported.name, {}, {}, [])
    else:
        own_name = sanitize_name(imported.name)
        if not (name or own_name or update):
            ctx.warn(f"The file has no name, so this is {DEFAULT_NAME} until you edit it.")
        sheet = _sheet_from_import(imported, name or own_name or DEFAULT_NAME)
    sheet = sheet if name is None else sheet.changed(name=name)

    def create() -> ImportResult:
        if update:
            character_file = _find_character_to_update(ctx, character, sheet)
            fresh = _merge_imported_sheet(character_file.sheet, sheet, imported)
        else:
            character_file, fresh = _add_imported_character(ctx.pending, sheet, str(file)), sheet
        change = ctx.update_sheet(character_file, fresh)
        if not fresh.villain:
            ctx.pending.activate(character_file)
        old, kept = character_file.sheet, imported.guessed_bonuses if update else ()
        advice = import_advice.issue_notices(imported, change.character, kept)
        advice += import_advice.kept_value_notices(old, sheet, imported, change.character)
        if imported.bonuses:  # A native nsbu sheet has none, and needs no advice.
            advice += import_advice.missing_combat_stat_notices(imported, change.character)
        return ImportResult((change,), tuple(advice))

    return ctx.run_and_save("import", create)


def _read_character_cached(path: Path) -> "ImportedCharacter | Sheet":
    """Read a character through a cache, since the prompt does a dry run on every keystroke."""
    try:
        version = path.stat().st_mtime_ns, path.stat().st_size
    except (OSError, ValueError):
        version = 0, 0
    imported = _read_file_version(path, version)
    if isinstance(imported, Refusal):
        raise copy(imported)
    return imported


@lru_cache(maxsize=2)
def _read_file_version(
    path: Path, _version: tuple[int, int]
) -> "ImportedCharacter | Sheet | Refusal":
    from nsbu_cli.importers.format_detection import read_character

    try:
        return read_character(path)
    except Refusal as refusal:
        return refusal


def _sheet_from_import(imported: "ImportedCharacter", name: str) -> Sheet:
    values = {"name": name, "checks": imported.checks, "training": imported.training}
    sheet = make_sheet(values | {"bonuses": imported.bonuses})
    sheet = sheet.changed(bonuses=without_redundant_bonuses(sheet.bonuses, sheet.die_by_check))
    stats, level = imported.combat_stats, imported.level
    edit = SheetEdit(
        bonuses=[(DEATH_SAVE, stats.death_save)] if stats.death_save else (),
        attacks=[*stats.attacks.items()],
        hp=stats.hp,
        ac=stats.ac,
        hit_die=stats.hit_die if level else None,
    )
    counters = {HIT_DICE: CounterValue(level, level)} if level and stats.hit_die else {}
    sheet = apply_edit(sheet.changed(**stats.defences._asdict()), edit)
    if casting := stats.spellcasting:
        usual = sheet.all_bonuses[casting.ability] + proficiency_bonus(level or 1)
        sheet = sheet.changed(spellcasting=casting.as_sheet_values(usual))
    return sheet.changed(counters=sheet.counters | counters)


def _as_edit_request(creation: Request | None, character: CharacterParam) -> Request | None:
    """Convert a suggested `new_character` request into an `edit` of only the bonuses."""
    if not (creation and creation.values.get("bonuses")):
        return None
    who = creation.values.get("name") if character is None else str(character)
    return request("edit", who, bonuses=creation.values["bonuses"])


def _merge_imported_sheet(old: Sheet, source: Sheet, imported: "ImportedCharacter") -> Sheet:
    """Return `old` updated with the imported numbers.

    A bonus that the file leaves blank is kept, except that a check's follows its ability's.
    """
    if imported.guessed_bonuses and old.rules == source.rules:
        was, now = old.all_bonuses, dict(source.all_bonuses)
        now |= {ability: was[ability] for ability in imported.guessed_bonuses & ABILITIES.keys()}
        for check in imported.guessed_bonuses - ABILITIES.keys():
            die = source.die_by_check[check]
            now[check] = was[check] + now[die] - was[die]
        kept = {check: now[check] for check in source.check_bonuses}
        source = source.changed(bonuses={**source.bonuses, **kept})
    fresh = update_combat_stats_from(update_bonuses_from(old, source, imported.checks), source)
    if DEATH_SAVE in source.bonuses:
        return fresh.changed(bonuses={**fresh.bonuses, DEATH_SAVE: source.bonuses[DEATH_SAVE]})
    if imported.has_precomputed_bonuses:  # A PDF form has no field for the death save bonus.
        return fresh
    return fresh.changed(bonuses={c: n for c, n in fresh.bonuses.items() if c != DEATH_SAVE})


def _add_imported_character(pending: PendingChanges, sheet: Sheet, file: str) -> CharacterFile:
    if other := pending.roster.find_exact(sheet.name):
        message = MessageTemplate(
            "{who} is already at this table. Add {name} for a second character, "
            "or {update} to refresh the numbers.",
            who=other.name,
        )
        refresh = request("import_character", other.name, file=file, update=True)
        raise Refusal(message, ErrorCode.NAME_TAKEN, refresh)
    return pending.add(sheet)


def _find_character_to_update(
    ctx: Context, character: CharacterParam, source: Sheet
) -> CharacterFile:
    file = ctx.roster.find_exact(source.name) if character is None else ctx.find(character)
    if file is None:
        message = "There is no {who} to update. Say who with {character}, or leave out {update}."
        raise Refusal(MessageTemplate(message, who=source.name), ErrorCode.UNKNOWN_CHARACTER)
    return ctx.use_character(file)

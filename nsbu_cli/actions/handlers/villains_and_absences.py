"""Actions that add villains, mark characters as away or back, and remove them."""

import re
from collections.abc import Collection
from typing import Annotated, NamedTuple, Unpack

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import (
    Changes,
    Character,
    JsonObject,
    SheetChange,
    TurnOrder,
    Warnings,
    characters_as_json,
)
from nsbu_cli.actions.framework.shared_parameters import CharacterParam, GameParam, GroupParam
from nsbu_cli.actions.handlers.characters import (
    LikeParam,
    NameParam,
    SkillsParam,
    warn_of_stale_attacks,
)
from nsbu_cli.actions.steps.sheet_templates import (
    SheetTemplate,
    describe_nearest_names,
    find_template,
    game_for_new_character,
)
from nsbu_cli.actions.steps.turn_updates import (
    finish_turns,
    give_turn,
    join_turns_notices,
    set_turns,
)
from nsbu_cli.common import limits
from nsbu_cli.common.errors import MessageTemplate, Notice, UsageError
from nsbu_cli.common.name_matching import parse_name, slug, strip_trailing_number
from nsbu_cli.common.parameters import Option
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.rules.book.loading import BOOK_GAME, load_book_sheet, monster_names
from nsbu_cli.rules.book.search import find_monster_name, matching_alias
from nsbu_cli.rules.sheets.attacks import AC, HP
from nsbu_cli.rules.sheets.creation import (
    SheetOptions,
    changes_stats,
    common_template_sheet,
    new_villain,
    parse_sheet_edit,
    sheet_from_premade,
)
from nsbu_cli.rules.sheets.public_events import DEFEATED, FLED, PublicEvent
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.roster import Roster


class NewVillainsResult(Changes):
    """The villains that were just created."""

    json_warnings = Changes.advice


class RemovalResult(NamedTuple):
    """The removed characters, each with the path where its sheet is now kept."""

    characters: tuple[Character, ...]
    warnings: Warnings = ()
    new_turn: TurnOrder | None = None

    def as_json(self) -> JsonObject:
        kept = [str(character.path) for character in self.characters]
        return {"characters": characters_as_json(self.characters), "kept": kept}


@action(saves=True)
def villain(
    ctx: Context,
    name: NameParam,
    *,
    count: Annotated[int | None, Option("Add this many copies, with numbered names.")] = None,
    away: Annotated[
        bool, Option("Keep the villain hidden until you use the back command.")
    ] = False,
    rules: GameParam = None,
    skills: SkillsParam = None,
    like: LikeParam = None,
    **options: Unpack[SheetOptions],
) -> NewVillainsResult:
    """Add a villain: a character whom the GM plays.

    It plays the table's game, or else the active hero's. A copy of another character takes its dice
    and bonuses too. In 5e, a monster's name given with no numbers adds the book's monster.

    Examples:
        nsbu villain Krull --die all=d8
        nsbu villain Goon --count 3
        nsbu villain goblins --count 2 --rules 5e
    """
    edit, name = parse_sheet_edit(name, options), parse_name(name)
    hero, chosen = _last_active_hero(ctx.roster), ctx.roster.chosen_game
    if chosen and rules is None and not (hero and hero.rules == chosen):
        hero = common_template_sheet([file.sheet for file in ctx.roster.heroes], chosen)
    game = game_for_new_character(rules, hero)
    template = None if like is None else find_template(ctx, like, game, for_villain=True)
    if not (template or skills or changes_stats(edit)):
        name, template = _find_villain_template(ctx.roster, name, game, rules is not None)
    if template and template.is_in_book:
        sheet = sheet_from_premade(template.sheet, edit, skills, hero).changed(villain=True)
    else:
        sheet = new_villain(edit, rules, skills, template and template.sheet, hero)
    names = [name]
    if count is not None:
        many = parse_int_in_range(count, limits.VILLAINS_AT_ONCE, "the count")
        existing = _last_numbered_villain(ctx.roster, name)
        base = strip_trailing_number(existing.name) if existing else name
        names = _next_numbered_names(ctx.roster, base, many)
    files = [ctx.pending.add(sheet.changed(name=each, away=bool(away))) for each in names]
    if template and template.is_in_book:
        warn_of_stale_attacks(ctx, template.sheet, sheet, edit)
    changes = (
        SheetChange(character._replace(origin=template and template.origin), found)
        for character, found in (ctx.update_sheet(file, file.sheet) for file in files)
    )
    advice = () if ctx.is_dry_run else _missing_stats_warnings(sheet, name, is_blank=not template)
    advice += () if away else join_turns_notices(ctx.roster, files)
    return NewVillainsResult(tuple(changes), advice, is_group=count is not None)


@action(saves=True)
def away(ctx: Context, character: CharacterParam = None, *, who: GroupParam = None) -> Changes:
    """Mark a hero as absent, or set a villain aside for later.

    Group commands and the turn order skip them until you use the back command.

    Examples:
        nsbu away jen
    """
    changes = ctx.update_sheets(character, who, lambda sheet: sheet.changed(away=True))
    if villains := [file for file in ctx.resolve_group(character, who) if file.sheet.villain]:
        _drop_from_turn_order(ctx.pending, villains)
    return changes


@action(saves=True)
def back(ctx: Context, character: CharacterParam = None, *, who: GroupParam = None) -> Changes:
    """Bring back someone who was away.

    Examples:
        nsbu back jen
    """
    changes = ctx.update_sheets(character, who, lambda sheet: sheet.changed(away=False))
    advice = join_turns_notices(ctx.roster, ctx.resolve_group(character, who))
    return changes._replace(advice=advice)


@action(saves=True)
def remove(
    ctx: Context,
    character: CharacterParam = None,
    *,
    who: GroupParam = None,
    defeated: Annotated[bool, Option("Tell the players that they were beaten.")] = False,
    fled: Annotated[bool, Option("Tell the players that they got away.")] = False,
) -> RemovalResult:
    """Remove a character from the table. The sheet is kept, and import can restore it.

    Examples:
        nsbu remove rook
        nsbu remove --who villains
    """
    if character is None and who is None:
        raise UsageError(MessageTemplate("Say who to remove: by name, or with {who}."))
    if defeated and fled:
        raise UsageError(MessageTemplate("Give {defeated} or {fled}, not both."))
    files = ctx.resolve_group(character, who)
    for file in files if defeated or fled else ():
        ctx.pending.add_public_event(file, PublicEvent.FATE, DEFEATED if defeated else FLED)
    kept = tuple(Character(file.sheet, ctx.pending.remove(file), None) for file in files)
    _drop_from_turn_order(ctx.pending, files)
    return RemovalResult(kept)


def _find_villain_template(
    roster: Roster, typed: str, game: str, is_game_named: bool
) -> tuple[str, SheetTemplate | None]:
    """Find a villain or else a book monster to copy. Return the name as spelt there, and it."""
    base = strip_trailing_number(typed)
    number = typed.removeprefix(base)
    monster = find_monster_name(base) if game == BOOK_GAME else None
    kind = matching_alias(monster, base) if monster else base
    existing = _last_numbered_villain(roster, base) or _last_numbered_villain(roster, kind)
    if existing and (existing.rules == game or not is_game_named):
        return strip_trailing_number(existing.name) + number, SheetTemplate(existing)
    template = SheetTemplate(load_book_sheet(monster), is_in_book=True) if monster else None
    return kind + number, template


def _missing_stats_warnings(sheet: Sheet, name: str, *, is_blank: bool) -> Warnings:
    """Warn that a villain lacks the book's stats, so that a blank sheet is not taken for them."""
    kind = strip_trailing_number(name)
    if sheet.rules != BOOK_GAME:
        monster = find_monster_name(kind) if is_blank else None
        message = f"The built-in {monster} is for {BOOK_GAME}, so its statistics were not used."
        return (Notice(message),) if monster else ()
    if missing := [word for word, key in (("hp", HP), ("AC", AC)) if key not in sheet.counters]:
        near = describe_nearest_names(kind, monster_names()) or " The book has no such monster."
        return (Notice(f"{name} has no {format_list(missing, 'or')}.{near}"),)
    return ()


def _last_numbered_villain(roster: Roster, name: str) -> Sheet | None:
    """Return the last villain with this base name, such as Goon 3 for 'Goon'."""
    villains = (file.sheet for file in reversed(roster.playable) if file.sheet.villain)
    matches = (each for each in villains if slug(strip_trailing_number(each.name)) == slug(name))
    return next(matches, None)


def _next_numbered_names(roster: Roster, name: str, count: int) -> list[str]:
    """Return `count` numbered names, continuing from the highest number at the table."""
    pattern = re.compile(rf"{re.escape(slug(name))}-([0-9]+)")
    found = filter(None, (pattern.fullmatch(slug(file.name)) for file in roster.characters))
    first = max((int(each[1]) for each in found), default=0) + 1
    return [f"{name} {number}" for number in range(first, first + count)]


def _last_active_hero(roster: Roster) -> Sheet | None:
    """Return the active hero's sheet or, if a villain is active, the previously active hero's."""
    before = roster.by_id.get(roster.turns.resume or "") if roster.turns else None
    files = (file for file in (roster.active, before, *roster.characters) if file)
    return next((s.sheet for s in files if not (s.problem or s.sheet.villain)), None)


def _drop_from_turn_order(pending: PendingChanges, files: Collection[CharacterFile]) -> None:
    roster, gone = pending.roster, {file.character_id for file in files}
    if turns := roster.turns:
        left = turns.restricted_to(roster.by_id.keys() - gone, roster.ids_able_to_act - gone)
        if left is None:
            finish_turns(pending, leaving=files)
        elif left.current != turns.current or roster.active in files:
            give_turn(pending, left)
        else:
            set_turns(pending, left)

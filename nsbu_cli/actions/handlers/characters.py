"""Actions that create, edit, select and show characters."""

from collections.abc import Sequence
from typing import Annotated, Unpack

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context, OneOrManyNames
from nsbu_cli.actions.framework.results import Changes, Character, Party
from nsbu_cli.actions.framework.shared_parameters import CharacterParam, GameParam, GroupParam
from nsbu_cli.actions.steps.call_updates import saved_calls
from nsbu_cli.actions.steps.sheet_templates import find_template, game_for_new_character
from nsbu_cli.actions.steps.turn_updates import build_turn_order, join_turns_notices
from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal, UsageError
from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.rules.book.hero_levels import features_not_updated
from nsbu_cli.rules.effects.gaining_and_losing import build_effect, gain
from nsbu_cli.rules.scene_and_session_end import finale_is_due
from nsbu_cli.rules.sheets.creation import (
    SheetOptions,
    common_template_sheet,
    new_sheet,
    parse_sheet_edit,
    sheet_from_premade,
)
from nsbu_cli.rules.sheets.editing import SheetEdit, apply_edit, attacks_not_updated
from nsbu_cli.rules.sheets.levelling import BuildChanges, known_level
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.roster import Roster

NameParam = Annotated[str, Option("The character's name.", "NAME", "name", ValueKind.NAME)]
SkillsParam = Annotated[
    OneOrManyNames,
    Option(
        "Flux, classic: use these skills instead of the game's.", "a,b,c", value_kind=ValueKind.LIST
    ),
]
LikeParam = Annotated[
    str | None,
    Option(
        "Copy this character, ready-made hero or monster.",
        "NAME",
        value_kind=ValueKind.TEMPLATE_SHEET,
    ),
]


class NewCharacterResult(Character):
    """The character that was just created."""


class ActiveCharacterResult(Character):
    """The character that was just made active."""


@action()
def new_character(
    ctx: Context,
    name: NameParam,
    *,
    rules: GameParam = None,
    skills: SkillsParam = None,
    like: LikeParam = None,
    abilities: Sequence[tuple[str, str | None]] = (),
    dry_run: bool = False,
    **options: Unpack[SheetOptions],
) -> NewCharacterResult:
    """Create a hero, and make them the active character.

    They play the table's game. If you give no name, nsbu asks for the details. Copying a character
    takes their game, skills and house rules; copying a ready-made hero takes the whole sheet.

    Examples:
        nsbu new-character
        nsbu new-character Mara Quick --scores 10,16,14,8,12,13 --proficient stealth
        nsbu new-character Pip --like rogue --rules 5e
        nsbu new-character Nyx --rules flux --skills hack,drive,tough
    """
    edit = parse_sheet_edit(name, options)

    def create() -> NewCharacterResult:
        default_sheet = _default_hero_template(ctx.roster, edit) if rules is None else None
        template = None
        if like is not None:
            game = game_for_new_character(rules, default_sheet)
            template = find_template(ctx, like, game, for_villain=False)
        if template and template.is_in_book:
            sheet = sheet_from_premade(template.sheet, edit, skills, default_sheet)
        else:
            sheet = new_sheet(edit, rules, skills, template.sheet if template else default_sheet)
        for ability, skill in abilities:
            sheet = gain(sheet, build_effect(sheet, ability, {"on": skill})[0])
        file = ctx.pending.add(sheet)
        if template and template.is_in_book:
            warn_of_stale_attacks(ctx, template.sheet, sheet, edit)
        if sheet.ready_hero and edit.build and edit.build.level:
            ctx.warn(f"Apply any class features that are not on {file.name}'s sheet yourself.")
        for notice in join_turns_notices(ctx.roster, [file]):
            ctx.warn(f"{file.name} is not in the turn order yet.", *notice.steps)
        created = NewCharacterResult(*ctx.build_character_result(file))
        return created._replace(origin=template and template.origin)

    return ctx.run_and_save("new-character", create, dry_run=dry_run)


@action()
def show(ctx: Context, character: CharacterParam = None) -> Character:
    """Show one character's sheet.

    Examples:
        nsbu show -c jen
    """
    return ctx.build_character_result(ctx.resolve_character(character))


@action(saves=True)
def use(
    ctx: Context,
    name: Annotated[
        str,
        Option("The character's name, or the start of it.", "NAME", value_kind=ValueKind.CHARACTER),
    ],
) -> ActiveCharacterResult:
    """Choose the active character, whom commands apply to when you name nobody.

    Examples:
        nsbu use jen
    """
    file = ctx.use_character(ctx.roster.find(str(name)))
    ctx.pending.activate(file)
    return ActiveCharacterResult(*ctx.build_character_result(file))


@action(saves=True)
def edit(
    ctx: Context,
    *,
    character: CharacterParam = None,
    who: GroupParam = None,
    name: Annotated[
        str | None, Option("Rename the character.", "NAME", value_kind=ValueKind.TEXT)
    ] = None,
    **options: Unpack[SheetOptions],
) -> Changes:
    """Change a character's name, dice, bonuses, attacks, level, tokens or house rules.

    Examples:
        nsbu edit --die dex=d8 --bonus stealth=7
        nsbu edit --level 5 --proficient stealth,dex-save
        nsbu edit --hp 24 --ac 15 --attack longsword=+5,1d8+3
    """
    wanted = parse_sheet_edit(name, options)
    if wanted == SheetEdit():
        message = "Say what to change, such as {tokens} 3 or {dice} dex=d8."
        raise UsageError(MessageTemplate(message))
    if name is not None and who is not None:
        raise UsageError(MessageTemplate("{name} is for one character, and not for a group."))
    changes = ctx.update_sheets(character, who, lambda sheet: apply_edit(sheet, wanted))
    for file in ctx.resolve_group(character, who):
        _warn_of_manual_updates(ctx, file.sheet, ctx.pending.sheet_of(file), wanted)
    return changes


@action(saves=True)
def level_up(ctx: Context, character: CharacterParam = None, *, who: GroupParam = None) -> Changes:
    """Raise a character's level by one (5e).

    Proficiency and hit dice are updated, and hit points grow by the hit die's average. A ready-made
    hero's class features are updated too. Ability scores stay as they are.

    Examples:
        nsbu new-character Pip --like rogue
        nsbu level-up pip
        nsbu level-up --who everyone
    """
    refusals = list[Refusal]()

    def levelled(sheet: Sheet) -> Sheet:
        try:
            return apply_edit(sheet, SheetEdit(build=BuildChanges(level=_next_level(sheet))))
        except Refusal as refusal:
            refusals.append(refusal)
            return sheet

    files, changes = ctx.resolve_group(character, who), ctx.update_sheets(character, who, levelled)
    if len(refusals) == len(files):
        raise refusals[0]
    for file in files:
        _warn_of_manual_updates(ctx, file.sheet, ctx.pending.sheet_of(file), SheetEdit())
    for refusal in refusals:  # The rest of a group still gains the level.
        ctx.warn(refusal.sentence(), *filter(None, [refusal.way_out]))
    return changes


@action()
def party(ctx: Context, *, character: CharacterParam = None, wait: bool = True) -> Party:
    """Show everyone at the table.

    Examples:
        nsbu party
        nsbu party --watch
    """
    roster = ctx.roster if wait else ctx.read_unlocked()
    everyone = [ctx.build_character_result(file) for file in ctx.playable_characters()]
    return Party(
        roster.folder,
        tuple(each for each in everyone if not each.sheet.villain),
        tuple(each for each in everyone if each.sheet.villain),
        build_turn_order(roster, roster.turns),
        roster.active.name if roster.active else None,
        finale_is_due([each.sheet for each in everyone]),
        tuple(call for call in saved_calls(roster) if call.waiting),
        roster.clocks,
        roster.chosen_game,
        roster.scene,
    )


def _next_level(sheet: Sheet) -> int:
    if not sheet.ruleset.has_scores:
        message = f"{sheet.name} plays {sheet.rules}, which has no levels."
        raise Refusal(message, ErrorCode.OTHER_GAME)
    if not (level := known_level(sheet)):
        message = f"{sheet.name}'s sheet does not say its level. Give the new one."
        raise Refusal(message, ErrorCode.BAD_VALUE, request("edit", sheet.name, level=2))
    if level == limits.LEVEL.high:
        raise Refusal(f"{sheet.name} is already at the highest level.", ErrorCode.TOO_LARGE)
    return level + 1


def _warn_of_manual_updates(ctx: Context, before: Sheet, after: Sheet, edit: SheetEdit) -> None:
    """Warn of whatever an edit leaves for the player to update."""
    warn_of_stale_attacks(ctx, before, after, edit)
    if known_level(after) == known_level(before):
        return
    left = ["class features"] if after.hp or after.hit_die else []
    if after.ready_hero:
        left = features_not_updated(before, after)
    elif edit.hp is None and before.hp and before.hp == after.hp:
        left.insert(0, "hit points")
    if left:
        ctx.warn(f"It is up to the player to update {after.name}'s {format_list(left)}.")


def warn_of_stale_attacks(ctx: Context, before: Sheet, after: Sheet, edit: SheetEdit) -> None:
    retyped = {slug(name) for name, _ in edit.attacks}
    left = [each for each in attacks_not_updated(before, after) if each not in retyped]
    if stale := {each: str(after.attacks[each]) for each in left if each in after.attacks}:
        ctx.warn(
            f"The new ability scores did not change {format_list(stale)}, "
            "because nsbu does not know which ability applies. Set the bonus and damage yourself.",
            request("edit", after.name, attacks=stale),
        )


def _default_hero_template(roster: Roster, edit: SheetEdit) -> Sheet | None:
    """Return the settings that the heroes share, as a template for a new hero.

    Return None if the table has no chosen game and the edit needs ability scores that the heroes'
    game lacks.
    """
    chosen = roster.chosen_game
    default_sheet = common_template_sheet([file.sheet for file in roster.heroes], chosen)
    needs_scores = (edit.build or edit.attacks) and not chosen
    if default_sheet and needs_scores and not default_sheet.ruleset.has_scores:
        return None
    return default_sheet

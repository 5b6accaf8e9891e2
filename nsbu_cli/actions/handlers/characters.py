"""Making, changing and looking at characters."""

from collections.abc import Sequence
from typing import Annotated, Unpack

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context, Several
from nsbu_cli.actions.framework.results import Changes, Character, Party
from nsbu_cli.actions.framework.shared_parameters import Game, Group, Who
from nsbu_cli.actions.steps.call_updates import calls_at
from nsbu_cli.actions.steps.sheet_templates import game_of, model_named
from nsbu_cli.actions.steps.turn_updates import how_to_join, order_of
from nsbu_cli.common.errors import Misuse, Wording
from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.rules.effects.gaining_and_losing import effect_for, gain
from nsbu_cli.rules.scene_and_session_end import finale_is_due
from nsbu_cli.rules.sheets.creation import SheetOptions, from_ready, new_sheet, read_edit, shared_by
from nsbu_cli.rules.sheets.editing import Edit, apply_edit, attacks_left_behind
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.roster import Roster

Name = Annotated[str, Option("The character's name.", "NAME", "name", Holds.NAME)]
Skills = Annotated[
    Several, Option("Flux, classic: your own skill list.", "a,b,c", holds=Holds.LIST)
]
Like = Annotated[
    str | None,
    Option("Someone at the table, or in the book.", "NAME", holds=Holds.MODEL),
]


class Newcomer(Character):
    """Someone who has just sat down."""


class Active(Character):
    """Someone who has just been made the active character."""


@action()
def new_character(
    ctx: Context,
    name: Name,
    *,
    rules: Game = None,
    skills: Skills = None,
    like: Like = None,
    abilities: Sequence[tuple[str, str | None]] = (),
    dry_run: bool = False,
    **options: Unpack[SheetOptions],
) -> Newcomer:
    """Make a character, who becomes the active one.

    They play the table's game. Leave the name out to be asked step by step. One who is like a
    character takes their game, skills and house rules, and one like a ready hero the whole sheet.

    Examples:
        nsbu new-character
        nsbu new-character Mara Quick --scores 10,16,14,8,12,13 --proficient stealth
        nsbu new-character Pip --like rogue --rules 5e
        nsbu new-character Nyx --rules flux --skills hack,drive,tough
    """
    edit = read_edit(name, options)

    def seat_them() -> Newcomer:
        usual, model = _usual_hero(ctx.roster, edit) if rules is None else None, None
        if like is not None:
            model = model_named(ctx, like, game_of(rules, usual), for_villain=False)
        if model and model.is_in_book:
            sheet = from_ready(model.sheet, edit, skills, usual)
            warn_of_stale_attacks(ctx, model.sheet, sheet, edit)
        else:
            sheet = new_sheet(edit, rules, skills, model.sheet if model else usual)
        for ability, skill in abilities:
            sheet = gain(sheet, effect_for(sheet, ability, {"on": skill})[0])
        seat = ctx.draft.add(sheet)
        for notice in how_to_join(ctx.roster, [seat]):
            ctx.warn(f"{seat.name} has no place in the turn order yet.", *notice.steps)
        return Newcomer(*ctx.describe(seat)._replace(origin=model and model.origin))

    return ctx.change("new-character", seat_them, dry_run=dry_run)


@action()
def show(ctx: Context, character: Who = None) -> Character:
    """Show one character's sheet.

    Examples:
        nsbu show -c jen
    """
    return ctx.describe(ctx.one(character))


@action(saves=True)
def use(
    ctx: Context, name: Annotated[str, Option("Or its start.", "NAME", holds=Holds.CHARACTER)]
) -> Active:
    """Pick the active character.

    Examples:
        nsbu use jen
    """
    seat = ctx.take(ctx.roster.find(str(name)))
    ctx.draft.activate(seat)
    return Active(*ctx.describe(seat))


@action(saves=True)
def edit(
    ctx: Context,
    *,
    character: Who = None,
    who: Group = None,
    name: Annotated[str | None, Option("A new name.", "NAME", holds=Holds.TEXT)] = None,
    **options: Unpack[SheetOptions],
) -> Changes:
    """Change a character's name, dice, bonuses, attacks, level, tokens or house rules.

    Examples:
        nsbu edit --die dex=d8 --bonus stealth=7
        nsbu edit --level 5 --proficient stealth,dex-save
        nsbu edit --hp 24 --ac 15 --attack longsword=+5,1d8+3
    """
    wanted = read_edit(name, options)
    if wanted == Edit():
        raise Misuse(Wording("Say what to change, such as {tokens} 3 or {dice} dex=d8."))
    if name is not None and who is not None:
        raise Misuse(Wording("{name} is for one character, and not for a group."))

    def edited(sheet: Sheet) -> Sheet:
        after = apply_edit(sheet, wanted)
        warn_of_stale_attacks(ctx, sheet, after, wanted)
        return after

    return ctx.revise(character, who, edited)


@action()
def party(ctx: Context, *, character: Who = None, wait: bool = True) -> Party:
    """Show everyone at the table.

    Examples:
        nsbu party
        nsbu party --watch
    """
    roster = ctx.roster if wait else ctx.peek()
    everyone = [ctx.describe(seat) for seat in ctx.everyone()]
    return Party(
        roster.folder,
        tuple(each for each in everyone if not each.sheet.villain),
        tuple(each for each in everyone if each.sheet.villain),
        order_of(roster, roster.turns),
        roster.active.name if roster.active else None,
        finale_is_due([each.sheet for each in everyone]),
        tuple(call for call in calls_at(roster) if call.waiting),
        roster.clocks,
        roster.chosen_game,
        roster.scene,
    )


def warn_of_stale_attacks(ctx: Context, before: Sheet, after: Sheet, edit: Edit) -> None:
    retyped = {slug(name) for name, _ in edit.attacks}
    left = [each for each in attacks_left_behind(before, after) if each not in retyped]
    if stale := {each: str(after.attacks[each]) for each in left if each in after.attacks}:
        ctx.warn(
            f"The new abilities did not move {listed(stale)}: nsbu does not know which "
            "ability each uses. Put in the right bonus and damage.",
            request("edit", after.name, attacks=stale),
        )


def _usual_hero(roster: Roster, edit: Edit) -> Sheet | None:
    """What the heroes share, unless the table has no chosen game and the edit is for another."""
    chosen = roster.chosen_game
    usual = shared_by([seat.sheet for seat in roster.heroes], chosen)
    says_its_game = (edit.build or edit.attacks) and not chosen
    return None if usual and says_its_game and not usual.ruleset.has_scores else usual

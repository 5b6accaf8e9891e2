"""Views of results about characters: sheets, the party, changes, imports and effects."""

from itertools import groupby

from rich.text import Text

from nsbu_cli.actions.framework.results import Changes, Character, Party
from nsbu_cli.actions.handlers.awards_and_injuries import InjuryResult
from nsbu_cli.actions.handlers.characters import ActiveCharacterResult, NewCharacterResult
from nsbu_cli.actions.handlers.effects import CatalogueResult, EffectListResult, PurchaseResult
from nsbu_cli.actions.handlers.importing import ImportResult
from nsbu_cli.actions.handlers.scene_and_session_end import SceneEndResult
from nsbu_cli.actions.handlers.villains_and_absences import NewVillainsResult, RemovalResult
from nsbu_cli.common.name_matching import shell_safe_name
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.rules.sheets.effects import parse_effect
from nsbu_cli.views.phrases import adrenaline_callout, describe_origin
from nsbu_cli.views.roll_choices import follow_up_choices
from nsbu_cli.views.terminal.call_lines import call_line, clocks_view
from nsbu_cli.views.terminal.dice_art import callout_banner
from nsbu_cli.views.terminal.next_steps import advice_view, choices_view, injury_next_steps_view
from nsbu_cli.views.terminal.screen import Screen, render_result
from nsbu_cli.views.terminal.sheet_panel import (
    FINALE_NOTICE,
    changes_view,
    compact_party_view,
    effect_line,
    party_view,
    sheet_view,
    zero_hp_status_view,
)
from nsbu_cli.views.terminal.style import DIM, HIGHLIGHT, View, join_with_dots, no_wrap_text
from nsbu_cli.views.terminal.turn_lines import turns_view


@render_result.register
def character_view(character: Character, screen: Screen) -> View:
    return sheet_view(character.sheet, screen.width)


@render_result.register
def active_character_view(character: ActiveCharacterResult, screen: Screen) -> View:
    return party_view([character.sheet], character.name, screen.width)


@render_result.register
def new_character_view(character: NewCharacterResult, screen: Screen) -> View:
    return compact_party_view([character.sheet], None, screen.width) + _origin_view(character)


def first_steps_view(character: Character, screen: Screen) -> View:
    """The path of a new character's file, and a first command to try."""
    sheet = character.sheet
    check = shell_safe_name(
        "dex" if "dex" in sheet.die_by_check else next(iter(sheet.die_by_check)), sheet.spellings
    )
    first = request(
        "roll", character.handle, check=check, dc=None if sheet.ruleset.difficulties else 15
    )
    return [no_wrap_text(f"Saved as {character.path}", DIM), *screen.suggest_command("Try", first)]


@render_result.register
def table_view(party: Party, screen: Screen) -> View:
    sheets, width = [character.sheet for character in party.characters], screen.width
    shown = party_view(sheets, party.active, width) or screen.suggest_command(
        "Nobody is here yet", request("new_character")
    )
    shown += compact_party_view([villain.sheet for villain in party.villains], party.active, width)
    shown += turns_view(party.turns, width) if party.turns.order else []
    shown += [Text.assemble(("Scene: ", DIM), party.scene)] if party.scene else []
    shown += [*clocks_view(party.clocks, width), *map(call_line, party.calls)]
    shown += [FINALE_NOTICE] if party.finale_due else []
    return [*shown, no_wrap_text(f"Table: {party.folder}", DIM)]


@render_result.register
@render_result.register(PurchaseResult)
def changes_result_view(changed: Changes, screen: Screen) -> View:
    shown, width = View(), screen.width
    for character, found in changed.changes:
        if found or not (character.sheet.villain and changed.changes[1:]):
            shown += changes_view(character.name, found, width)
            shown += zero_hp_status_view(character.sheet, found)
    gained = {
        effect.name: Text.assemble("  ", effect_line(effect))
        for character, found in changed.changes
        for effect in character.sheet.effects
        if any(item.field == "effects" and item.after and item.key == effect.name for item in found)
    }
    shown += [*gained.values(), *advice_view(changed.advice, screen)]
    return shown + choices_view(follow_up_choices(changed.follow_ups), screen, named=True)


@render_result.register
def scene_end_view(ended: SceneEndResult, screen: Screen) -> View:
    whose = "" if ended.is_group else f" for {format_list(c.character.name for c in ended.changes)}"
    changed = Changes(tuple(change for change in ended.changes if change.differences), ended.advice)
    return [Text(f"The scene ends{whose}.", HIGHLIGHT), *changes_result_view(changed, screen)]


@render_result.register
def injury_view(hurt: InjuryResult, screen: Screen) -> View:
    shown = View()
    for change in hurt.changes:
        character, found = change
        shown += changes_result_view(Changes((change,)), screen)
        level = character.sheet.ruleset.injury_level(character.sheet.injury)
        if level.adrenaline:
            shown.append(callout_banner(adrenaline_callout(level.name, level.adrenaline)))
        is_named = any(item.field == "consequences" for item in found)
        shown += injury_next_steps_view(character, screen, named=is_named)
    return shown


@render_result.register
def new_villains_view(made: NewVillainsResult, screen: Screen) -> View:
    shown = compact_party_view([each.character.sheet for each in made.changes], None, screen.width)
    return shown + _origin_view(made.character) + advice_view(made.advice, screen)


def _origin_view(character: Character) -> View:
    if not character.origin:
        return []
    is_whole = character.sheet.villain or character.origin.is_in_book
    limit = "" if is_whole else ", in game, skills and house rules only"
    return [Text(f"Made {describe_origin(character.origin)}{limit}.", DIM)]


@render_result.register
def removal_view(removal: RemovalResult, screen: Screen) -> View:
    lines = (
        f"{each.name} leaves the table, and is kept in {each.path}" for each in removal.characters
    )
    return [*map(no_wrap_text, lines)]


@render_result.register
def import_view(imported: ImportResult, screen: Screen) -> View:
    if any(item.field == "character" for item in imported.changes[0].differences):
        shown = character_view(imported.character, screen)
        shown += first_steps_view(imported.character, screen)
    else:
        shown = changes_result_view(imported._replace(advice=()), screen)
    shown += [Text("Check these by hand:", HIGHLIGHT)] if imported.advice else []
    for doubt in imported.advice:
        shown.append(Text(f"▶ {doubt}"))
        for step in doubt.steps:
            shown += screen.suggest_command("  With the right values", step)
    return shown


@render_result.register
def effect_list_view(held: EffectListResult, screen: Screen) -> View:
    sheet = held.character.sheet
    lines = [Text.assemble("  ", effect_line(effect)) for effect in sheet.effects]
    shown: View = [Text(sheet.name, "bold"), *(lines or [Text("  No effects.")])]
    return shown + advice_view(held.inactive_notices, screen)


@render_result.register
def catalogue_view(shelf: CatalogueResult, screen: Screen) -> View:
    if not shelf.catalogue.entries:
        invent = request("gain", name="Cyberdeck", kind="tool", does="dc -2")
        return screen.suggest_command(f"In {shelf.game} the GM invents them, such as", invent)
    shown: View = []
    for suite, group in groupby(shelf.catalogue.entries.values(), lambda listing: listing.suite):
        first, *_ = listings = list(group)
        price = "" if first.cost is None else f"{first.cost} tokens each"
        offer = f"opens at d{first.unlock_die_size}, {price}, {first.cost_for_all} for all"
        shown.append(join_with_dots([Text(suite or "Effects", "bold"), offer if suite else price]))
        for listing in listings:
            line = effect_line(parse_effect(listing.values))
            shown.append(
                Text.assemble("  ", line, "; pick a skill" if listing.needs_skill_choice else "")
            )
    return [*shown, Text(shelf.catalogue.credit, DIM)]

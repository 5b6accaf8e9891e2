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
    check = "dex" if "dex" in sheet.die_by_check else next(iter(sheet.die_by_check))
    dc = None if sheet.ruleset.difficulties else 15
    first = request(
        "roll", character.short_name, check=shell_safe_name(check, sheet.spellings), dc=dc
    )
    return [no_wrap_text(f"Saved as {character.path}", DIM), *screen.suggest_command("Try", first)]


@render_result.register
def table_view(party: Party, screen: Screen) -> View:
    sheets, width = [character.sheet for character in party.characters], screen.width
    empty = "There are no heroes yet" if party.villains else "Nobody is here yet"
    view = party_view(sheets, party.active, width)
    view = view or screen.suggest_command(empty, request("new_character"))
    view += compact_party_view([villain.sheet for villain in party.villains], party.active, width)
    view += turns_view(party.turns, width) if party.turns.order else []
    view += [Text.assemble(("Scene: ", DIM), party.scene)] if party.scene else []
    view += [*clocks_view(party.clocks, width), *map(call_line, party.calls)]
    view += [FINALE_NOTICE] if party.finale_due else []
    return [*view, no_wrap_text(f"Table: {party.folder}", DIM)]


@render_result.register
@render_result.register(PurchaseResult)
def changes_result_view(changed: Changes, screen: Screen) -> View:
    view, width = View(), screen.width
    for character, found in changed.changes:
        is_mentioned = any(notice.startswith(f"{character.name} ") for notice in changed.advice)
        if found or not (is_mentioned or (character.sheet.villain and changed.changes[1:])):
            view += changes_view(character.name, found, width)
            view += zero_hp_status_view(character.sheet, found)
    gained = {
        effect.name: Text.assemble("  ", effect_line(effect))
        for character, found in changed.changes
        for effect in character.sheet.effects
        if any(item.field == "effects" and item.after and item.key == effect.name for item in found)
    }
    view += [*gained.values(), *advice_view(changed.advice, screen)]
    return view + choices_view(follow_up_choices(changed.follow_ups), screen, named=True)


@render_result.register
def scene_end_view(ended: SceneEndResult, screen: Screen) -> View:
    whose = "" if ended.is_group else f" for {format_list(c.character.name for c in ended.changes)}"
    changed = Changes(tuple(change for change in ended.changes if change.differences), ended.advice)
    return [Text(f"The scene ends{whose}.", HIGHLIGHT), *changes_result_view(changed, screen)]


@render_result.register
def injury_view(result: InjuryResult, screen: Screen) -> View:
    view = View()
    for change in result.changes:
        character = change.character
        view += changes_result_view(Changes((change,)), screen)
        level = character.sheet.ruleset.injury_level(character.sheet.injury)
        if level.adrenaline:
            view.append(callout_banner(adrenaline_callout(level.name, level.adrenaline)))
        view += injury_next_steps_view(character, screen)
    return view


@render_result.register
def new_villains_view(result: NewVillainsResult, screen: Screen) -> View:
    view = compact_party_view([each.character.sheet for each in result.changes], None, screen.width)
    return view + _origin_view(result.character) + advice_view(result.advice, screen)


def _origin_view(character: Character) -> View:
    if not character.origin:
        return []
    is_whole = character.sheet.villain or character.origin.is_in_book
    limit = "" if is_whole else ", copying only the game, skills and house rules"
    return [Text(f"Made {describe_origin(character.origin)}{limit}.", DIM)]


@render_result.register
def removal_view(removal: RemovalResult, screen: Screen) -> View:
    view = View()
    for each in removal.characters:
        ending = "." if each.sheet.villain else f", and is kept in {each.path}"
        view.append(no_wrap_text(f"{each.name} leaves the table{ending}"))
    return view


@render_result.register
def import_view(imported: ImportResult, screen: Screen) -> View:
    if any(item.field == "character" for item in imported.changes[0].differences):
        view = character_view(imported.character, screen)
        view += first_steps_view(imported.character, screen)
    else:
        view = changes_result_view(imported._replace(advice=()), screen)
    view += [Text("Check these by hand:", HIGHLIGHT)] if imported.advice else []
    for notice in imported.advice:
        view.append(Text(f"▶ {notice}"))
        for step in notice.steps:
            view += screen.suggest_command("  To correct it, put the right values in", step)
    return view


@render_result.register
def effect_list_view(result: EffectListResult, screen: Screen) -> View:
    sheet = result.character.sheet
    lines = [Text.assemble("  ", effect_line(effect)) for effect in sheet.effects]
    view: View = [Text(sheet.name, "bold"), *(lines or [Text("  No effects.")])]
    return view + advice_view(result.inactive_notices, screen)


@render_result.register
def catalogue_view(result: CatalogueResult, screen: Screen) -> View:
    if not result.catalogue.entries:
        invent = request("gain", name="Cyberdeck", kind="tool", does="dc -2")
        lead = f"In {result.game} the GM invents the abilities. For example"
        return screen.suggest_command(lead, invent)
    view: View = []
    for suite, group in groupby(result.catalogue.entries.values(), lambda entry: entry.suite):
        first, *_ = entries = list(group)
        price = "" if first.cost is None else f"{first.cost} tokens each"
        offer = f"unlocks at d{first.unlock_die_size}, {price}, {first.cost_for_all} for all"
        view.append(join_with_dots([Text(suite or "Effects", "bold"), offer if suite else price]))
        for entry in entries:
            choice = " You pick the skill." if entry.needs_skill_choice else ""
            view.append(Text.assemble("  ", effect_line(parse_effect(entry.values)), choice))
    return [*view, Text(result.catalogue.credit, DIM)]

"""Characters, the party and changes to them, with where they are kept and what to do next."""

from itertools import groupby

from rich.text import Text

from nsbu_cli.actions.framework.results import Changes, Character, Party
from nsbu_cli.actions.handlers.awards_and_injuries import Injured
from nsbu_cli.actions.handlers.characters import Active, Newcomer
from nsbu_cli.actions.handlers.effects import Bought, Holdings, Shelf
from nsbu_cli.actions.handlers.importing import Import
from nsbu_cli.actions.handlers.scene_and_session_end import SceneEnd
from nsbu_cli.actions.handlers.villains_and_absences import Removal, Villains
from nsbu_cli.common.name_matching import easy_word
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.rules.sheets.effects import read_effect
from nsbu_cli.views.phrases import adrenaline_moment, origin_words
from nsbu_cli.views.roll_choices import due_choices
from nsbu_cli.views.terminal.call_lines import call_line, clocks_view
from nsbu_cli.views.terminal.dice_art import moment_banner
from nsbu_cli.views.terminal.next_steps import advice_view, after_injury, choices_view
from nsbu_cli.views.terminal.screen import Screen, view
from nsbu_cli.views.terminal.sheet_panel import (
    FINALE,
    brief_view,
    changes_view,
    effect_line,
    party_view,
    sheet_view,
    standing_view,
)
from nsbu_cli.views.terminal.style import FIRE, QUIET, View, dotted, unbroken
from nsbu_cli.views.terminal.turn_lines import turns_view


@view.register
def character_view(character: Character, screen: Screen) -> View:
    return sheet_view(character.sheet, screen.width)


@view.register
def active_view(character: Active, screen: Screen) -> View:
    return party_view([character.sheet], character.name, screen.width)


@view.register
def newcomer_view(character: Newcomer, screen: Screen) -> View:
    return brief_view([character.sheet], None, screen.width) + _origin_view(character)


def first_steps_view(character: Character, screen: Screen) -> View:
    """Where a new character is kept, and the first command to try."""
    sheet = character.sheet
    check = easy_word("dex" if "dex" in sheet.die_of else next(iter(sheet.die_of)), sheet.spellings)
    first = request(
        "roll", character.handle, check=check, dc=None if sheet.ruleset.difficulties else 15
    )
    return [unbroken(f"Saved as {character.path}", QUIET), *screen.step("Try", first)]


@view.register
def table_view(party: Party, screen: Screen) -> View:
    sheets, width = [character.sheet for character in party.characters], screen.width
    shown = party_view(sheets, party.active, width) or screen.step(
        "Nobody is here yet", request("new_character")
    )
    shown += brief_view([villain.sheet for villain in party.villains], party.active, width)
    shown += turns_view(party.turns, width) if party.turns.order else []
    shown += [Text.assemble(("Scene: ", QUIET), party.scene)] if party.scene else []
    shown += [*clocks_view(party.clocks, width), *map(call_line, party.calls)]
    shown += [FINALE] if party.finale_due else []
    return [*shown, unbroken(f"Table: {party.folder}", QUIET)]


@view.register
@view.register(Bought)
def changed_view(changed: Changes, screen: Screen) -> View:
    shown, width = View(), screen.width
    for character, found in changed.changes:
        if found or not (character.sheet.villain and changed.changes[1:]):
            shown += changes_view(character.name, found, width)
            shown += standing_view(character.sheet, found)
    gained = {
        effect.name: Text.assemble("  ", effect_line(effect))
        for character, found in changed.changes
        for effect in character.sheet.effects
        if any(item.field == "effects" and item.after and item.key == effect.name for item in found)
    }
    shown += [*gained.values(), *advice_view(changed.advice, screen)]
    return shown + choices_view(due_choices(changed.follow_ups), screen, named=True)


@view.register
def scene_end_view(ended: SceneEnd, screen: Screen) -> View:
    whose = "" if ended.is_group else f" for {listed(c.character.name for c in ended.changes)}"
    changed = Changes(tuple(change for change in ended.changes if change.differences), ended.advice)
    return [Text(f"The scene ends{whose}.", FIRE), *changed_view(changed, screen)]


@view.register
def injury_view(hurt: Injured, screen: Screen) -> View:
    shown = View()
    for change in hurt.changes:
        character, found = change
        shown += changed_view(Changes((change,)), screen)
        level = character.sheet.ruleset.injury(character.sheet.injury)
        if level.adrenaline:
            shown.append(moment_banner(adrenaline_moment(level.name, level.adrenaline)))
        is_named = any(item.field == "consequences" for item in found)
        shown += after_injury(character, screen, named=is_named)
    return shown


@view.register
def seated_view(made: Villains, screen: Screen) -> View:
    shown = brief_view([each.character.sheet for each in made.changes], None, screen.width)
    return shown + _origin_view(made.character) + advice_view(made.advice, screen)


def _origin_view(character: Character) -> View:
    if not character.origin:
        return []
    is_whole = character.sheet.villain or character.origin.is_in_book
    limit = "" if is_whole else ", in game, skills and house rules only"
    return [Text(f"Made {origin_words(character.origin)}{limit}.", QUIET)]


@view.register
def removal_view(removal: Removal, screen: Screen) -> View:
    lines = (
        f"{each.name} leaves the table, and is kept in {each.path}" for each in removal.characters
    )
    return [*map(unbroken, lines)]


@view.register
def import_view(imported: Import, screen: Screen) -> View:
    if any(item.field == "character" for item in imported.changes[0].differences):
        shown = character_view(imported.character, screen)
        shown += first_steps_view(imported.character, screen)
    else:
        shown = changed_view(imported._replace(advice=()), screen)
    shown += [Text("Check these by hand:", FIRE)] if imported.advice else []
    for doubt in imported.advice:
        shown.append(Text(f"▶ {doubt}"))
        for step in doubt.steps:
            shown += screen.step("  With the right values", step)
    return shown


@view.register
def holdings_view(held: Holdings, screen: Screen) -> View:
    sheet = held.character.sheet
    lines = [Text.assemble("  ", effect_line(effect)) for effect in sheet.effects]
    shown: View = [Text(sheet.name, "bold"), *(lines or [Text("  No effects.")])]
    return shown + advice_view(held.asleep, screen)


@view.register
def shelf_view(shelf: Shelf, screen: Screen) -> View:
    if not shelf.catalogue.listings:
        invent = request("gain", name="Cyberdeck", kind="tool", does="dc -2")
        return screen.step(f"In {shelf.game} the GM invents them, such as", invent)
    shown: View = []
    for suite, group in groupby(shelf.catalogue.listings.values(), lambda listing: listing.suite):
        first, *_ = listings = list(group)
        price = "" if first.cost is None else f"{first.cost} tokens each"
        offer = f"opens at d{first.opens_at}, {price}, {first.cost_for_all} for all"
        shown.append(dotted([Text(suite or "Effects", "bold"), offer if suite else price]))
        for listing in listings:
            line = effect_line(read_effect(listing.values))
            shown.append(Text.assemble("  ", line, "; pick a skill" if listing.pick else ""))
    return [*shown, Text(shelf.catalogue.credit, QUIET)]

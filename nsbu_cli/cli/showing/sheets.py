"""Characters, the party and changes to them, with where they are kept and what to do next."""

from itertools import groupby

from rich.text import Text

from nsbu_cli.cli.context import Call
from nsbu_cli.referee.abilities import Holdings, Shelf
from nsbu_cli.referee.forecasting import Odds, Reference
from nsbu_cli.referee.results import Changes, Character, Party, Removal
from nsbu_cli.rules.sheets.effects import read_effect
from nsbu_cli.views.moments import adrenaline_moment
from nsbu_cli.views.terminal.chain import moment_banner
from nsbu_cli.views.terminal.change_lines import changes_view
from nsbu_cli.views.terminal.next_steps import advice_view, after_injury
from nsbu_cli.views.terminal.odds_chart import odds_view
from nsbu_cli.views.terminal.reference import reference_view
from nsbu_cli.views.terminal.sheet_panel import (
    FINALE,
    effect_line,
    party_view,
    sheet_view,
    villains_view,
)
from nsbu_cli.views.terminal.style import FIRE, QUIET, View, dotted, next_step, unbroken
from nsbu_cli.views.terminal.turn_lines import turns_view
from nsbu_cli.words.errors import way
from nsbu_cli.words.names import easy_word


def character_view(call: Call, character: Character) -> View:
    return sheet_view(character.sheet, call.screen.width)


def active_view(call: Call, character: Character) -> View:
    return party_view([character.sheet], character.name, call.screen.width)


def arrival_view(call: Call, character: Character) -> View:
    """A new character's sheet, where it is kept, and the first command to try."""
    sheet = character.sheet
    check = easy_word("dex" if "dex" in sheet.die_of else next(iter(sheet.die_of)), sheet.spellings)
    first = way(
        "roll", character.handle, check=check, dc=None if sheet.ruleset.difficulties else 15
    )
    return [
        *character_view(call, character),
        unbroken(f"Saved as {character.path}", QUIET),
        *next_step("Try", call.hint(first), call.screen.width),
    ]


def table_view(call: Call, party: Party) -> View:
    sheets, width = [character.sheet for character in party.characters], call.screen.width
    view = party_view(sheets, party.active, width) or next_step(
        "Nobody is here yet", call.hint(way("new_character")), width
    )
    view += villains_view([villain.sheet for villain in party.villains], party.active, width)
    view += turns_view(party.turns, width) if party.turns.order else []
    return [*view, *[FINALE] * party.finale_due, unbroken(f"Table: {party.folder}", QUIET)]


def changed_view(call: Call, changed: Changes) -> View:
    view, width = View(), call.screen.width
    for character, found in changed.changes:
        if found or not (character.sheet.villain and changed.changes[1:]):
            view += changes_view(character.name, found, width)
    return view + advice_view(changed.advice, call.hint, width)


def injury_view(call: Call, hurt: Changes, *, named: bool) -> View:
    advice = after_injury(hurt.character, call.hint, call.screen.width, named=named)
    level = hurt.sheet.ruleset.injury(hurt.sheet.injury)
    rush = [moment_banner(adrenaline_moment(level.name, level.adrenaline))]
    return [*changed_view(call, hurt), *rush * bool(level.adrenaline), *advice]


def seated_view(call: Call, made: Changes) -> View:
    return villains_view([each.character.sheet for each in made.changes], None, call.screen.width)


def removal_view(removal: Removal) -> View:
    lines = (
        f"{each.name} leaves the table, and is kept in {each.path}" for each in removal.characters
    )
    return [*map(unbroken, lines)]


def import_view(call: Call, imported: Changes, *, updated: bool) -> View:
    if updated:
        view = changed_view(call, imported._replace(advice=()))
    else:
        view = arrival_view(call, imported.character)
    view += [Text("Check these by hand:", FIRE)] if imported.advice else []
    for doubt in imported.advice:
        view.append(Text(f"▶ {doubt}"))
        for step in doubt.steps:
            view += next_step("  With the right number for N", call.hint(step), call.screen.width)
    return view


def holdings_view(call: Call, held: Holdings) -> View:
    sheet, width = held.character.sheet, call.screen.width
    lines = [Text.assemble("  ", effect_line(effect)) for effect in sheet.effects]
    view: View = [Text(sheet.name, "bold"), *(lines or [Text("  No effects.")])]
    return view + advice_view(held.asleep, call.hint, width)


def shelf_view(call: Call, shelf: Shelf) -> View:
    if not shelf.catalogue.listings:
        invent = way("gain", name="Cyberdeck", kind="tool", does="dc -2")
        lead = f"In {shelf.game} the GM invents them, such as"
        return next_step(lead, call.hint(invent), call.screen.width)
    view: View = []
    for suite, group in groupby(shelf.catalogue.listings.values(), lambda listing: listing.suite):
        first, *_ = listings = list(group)
        price = "" if first.cost is None else f"{first.cost} tokens each"
        terms = f"opens at d{first.opens_at}, {price}, {first.cost_for_all} for all"
        view.append(dotted([Text(suite or "Effects", "bold"), terms if suite else price]))
        for listing in listings:
            line = effect_line(read_effect(listing.values)).append("; pick a skill" * listing.pick)
            view.append(Text.assemble("  ", line))
    return [*view, Text(shelf.catalogue.credit, QUIET)]


def rules_view(call: Call, reference: Reference) -> View:
    return reference_view(reference.sheet, call.screen.width)


def chances_view(call: Call, odds: Odds, *, personal: bool) -> View:
    view: View = []
    for each in odds.forecasts:
        view += [Text()] if view else []
        view += odds_view(each, call.screen.width, personal=personal)
    return view

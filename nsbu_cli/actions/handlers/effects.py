"""Effects: gaining, buying, losing and listing them."""

import re
from collections.abc import Iterable
from typing import Annotated, NamedTuple, Unpack

from nsbu_cli.actions.framework.action_registry import Players, action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Changes, Character, Document, Warnings
from nsbu_cli.actions.framework.shared_parameters import Game, Giver, Group, Who
from nsbu_cli.actions.players import permissions
from nsbu_cli.actions.steps.effect_durations import timed_from_now
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Notice, Refusal
from nsbu_cli.common.name_matching import meanings, pick, slug
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.value_parsing import comma_list, several, with_plain_minus
from nsbu_cli.rules.effects import buying, gaining_and_losing
from nsbu_cli.rules.effects.applying_to_rolls import effect_spellings, name_spellings
from nsbu_cli.rules.effects.gaining_and_losing import EffectOptions, On, catalogue_of
from nsbu_cli.rules.games.catalogue import Catalogue
from nsbu_cli.rules.sheets.damage_notation import CONDITIONS
from nsbu_cli.rules.sheets.effects import TARGETS, Effect, read_effect
from nsbu_cli.rules.sheets.field_types import Purchase
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import Seat

Listed = Annotated[str, Option("From the catalogue, or your own.", "NAME", holds=Holds.LISTING)]
Held = Annotated[str, Option("Or its start.", "NAME", holds=Holds.EFFECT)]


class Bought(Changes):
    """A purchase. If it is only a name, the `advice` says how to make it work."""

    doubts = Changes.advice


class Holdings(NamedTuple):
    """A character's effects and purchases."""

    character: Character
    asleep: tuple[Notice, ...]  # What is only a name or a note, each with the step that wakes it.
    warnings: Warnings = ()

    def as_json(self) -> Document:
        sheet = self.character.sheet
        return {
            "character": sheet.name,
            "effects": [*map(_in_full, sheet.effects)],
            "purchases": [bought._asdict() for bought in sheet.purchases],
        }


class Shelf(NamedTuple):
    """The effects that a game lists."""

    game: str
    catalogue: Catalogue
    warnings: Warnings = ()

    def as_json(self) -> Document:
        effects = [
            _in_full(read_effect(listing.values))
            | {"cost": listing.cost, "suite": listing.suite, "pick": listing.pick}
            for listing in self.catalogue.listings.values()
        ]
        return {"rules": self.game, "credit": self.catalogue.credit, "effects": effects}


@action()
def effects(ctx: Context, character: Who = None) -> Holdings:
    """List a character's effects, or the game's catalogue.

    Examples:
        nsbu effects
        nsbu effects --catalogue --rules classic
    """
    shown = ctx.describe(ctx.one(character))
    notes = filter(
        None, (gaining_and_losing.working_namesake(shown.sheet, e) for e in shown.sheet.effects)
    )
    waking = (
        Notice(f"{name} is only a note. To make it work", request("gain", shown.handle, name=name))
        for name in notes
    )
    return Holdings(shown, (*_asleep(shown, shown.sheet.purchases), *waking))


@action("effects catalogue")
def catalogue(
    ctx: Context,
    rules: Game = None,
    *,
    character: Who = None,
    named: Annotated[str | None, Option("Only this one.", "NAME", holds=Holds.LISTING)] = None,
) -> Shelf:
    """A game's list of effects: the character's, unless one is named."""
    sheet = ctx.sheet_playing(rules, character)
    whole = catalogue_of(sheet)
    if named is None:
        return Shelf(sheet.rules, whole)
    name = pick(str(named), name_spellings(whole.listings), "effect")
    return Shelf(sheet.rules, whole._replace(listings={name: whole.listings[name]}))


@action(saves=True)
def gain(
    ctx: Context,
    name: Listed,
    *,
    character: Who = None,
    who: Group = None,
    giver: Giver = None,
    **options: Unpack[EffectOptions],
) -> Changes:
    """Give an ability, a tool or a condition, free.

    Examples:
        nsbu gain Guidance
        nsbu gain Opening --does "dc -2" --until roll
    """
    holders = [seat.sheet for seat in ctx.roster.characters if seat.says("effects")]

    def with_them(sheet: Sheet) -> Sheet:
        for each, described in wanted_in(sheet, name, options):
            effect, listing = gaining_and_losing.effect_for(sheet, each, described, holders)
            if slug(effect.name) in sheet.immune and slug(effect.name) in CONDITIONS:
                immune = f"{sheet.name} is immune to being {slug(effect.name)}."
                if who is None:
                    raise Refusal(immune, Code.DOES_NOT_APPLY)
                ctx.warn(immune)
                continue
            effect = timed_from_now(effect, ctx.draft.turns)
            _note_surprises(ctx, sheet, effect, is_listed=listing is not None)
            sheet = gaining_and_losing.gain(sheet, effect)
        return sheet

    changes = ctx.revise(character, who, with_them)
    ctx.credit(giver, changes.changes)
    return changes


@action(saves=True, players=Players(("character", "name"), ("on",)))
def buy(
    ctx: Context,
    name: Listed,
    *,
    cost: Annotated[int | None, Option("The GM's price; else the catalogue's.")] = None,
    character: Who = None,
    who: Group = None,
    dry_run: bool = False,
    **options: Unpack[EffectOptions],
) -> Bought:
    """Buy an ability, a tool or a skill with tokens (Flux, classic).

    With only a cost and a kind, it is just a name, or a new skill at d4.

    Examples:
        nsbu buy Cyberdeck --kind tool --cost 3 --does "dc -2" --on tech -c rook
    """
    seats, party = ctx.group(character, who), [seat.sheet for seat in ctx.roster.present]
    if ctx.is_player:
        name = permissions.offered_listing(seats[0].sheet, name, options.get("on")).name
    bought, is_group = [seat.sheet for seat in seats], who is not None
    for each, described in wanted_in(bought[0], name, options):
        bought = buying.buy(bought, party, each, cost, described, as_group=is_group)
    changes = tuple(ctx.put(*pair) for pair in zip(seats, bought, strict=True))
    return Bought(changes, _asleep(changes[0].character, bought[0].purchases[-1:]), is_group)


@action(saves=True)
def lose(
    ctx: Context, name: Held, *, character: Who = None, who: Group = None, on: On = None
) -> Changes:
    """Remove an effect.

    Examples:
        nsbu lose poisoned
    """
    seats = ctx.group(character, who)
    sheets = {seat: seat.sheet for seat in seats}
    names = [str(name)] if any(holds(seat, name) for seat in seats) else _parted(name)
    for each in names:
        for seat in [seat for seat in seats if holds(seat, each)] or seats:
            sheets[seat] = gaining_and_losing.lose(sheets[seat], each, on)
    lost = (ctx.put(seat, sheet) for seat, sheet in sheets.items() if sheet is not seat.sheet)
    return Changes(tuple(lost), is_group=who is not None)


def wanted_in(sheet: Sheet, name: str, options: EffectOptions) -> list[tuple[str, EffectOptions]]:
    """The effects that a name and its options ask for, as people say them.

    'burglar, stealthy' is two from the catalogue, and '+2 on med' a bonus and its check.
    """
    options = options.copy()
    if does := several(options.get("does")):
        spoken = [re.split(r"\s+(?:on|to|for)\s+", text, maxsplit=1) for text in does]
        terms = [term for text, *_ in spoken for term in comma_list(text) or [text]]
        options["does"] = [
            f"bonus {t}" if with_plain_minus(t)[:1] in ("+", "-") else t for t in terms
        ]
        ons = [on.removeprefix("an ") for _, *rest in spoken for on in rest]
        options["on"] = [
            *several(options.get("on")),
            *(on for on in ons if on not in TARGETS),
        ] or None
        options["for_"] = next((on for on in ons if on in TARGETS), options.get("for_"))
    parts = [] if does or options.get("text") else _parted(name)
    listings = [gaining_and_losing.listing_for(sheet, part) for part in parts] if parts[1:] else []
    if not any(listings):
        return [(name, options)]
    # A skill that is named with several is for those that need one.
    is_picked = [bool(listing and listing.pick) for listing in listings]
    unpicked: EffectOptions = options | {"on": None} if any(is_picked) else options
    return [
        (part, options if pick else unpicked) for part, pick in zip(parts, is_picked, strict=True)
    ]


def _parted(names: str) -> list[str]:
    return comma_list(str(names)) or [str(names)]


def holds(seat: Seat, name: str) -> bool:
    return seat.says("effects") and bool(meanings(str(name), effect_spellings(seat.sheet)))


def _in_full(effect: Effect) -> Document:
    return effect.in_full() | {"uses_left": effect.uses_left}


def _asleep(character: Character, purchases: Iterable[Purchase]) -> tuple[Notice, ...]:
    steps = {bought.name: buying.waking(character.sheet, bought) for bought in purchases}
    return tuple(
        Notice(
            f"{name} is only a name. To make it work"
            + (", for example" if "does" in step.values else ""),
            step._replace(character=character.handle),
        )
        for name, step in steps.items()
        if step
    )


def _note_surprises(ctx: Context, sheet: Sheet, effect: Effect, *, is_listed: bool) -> None:
    held = gaining_and_losing.already_held(sheet, effect)
    if held and held._replace(name=effect.name, used=0, armed=False) != effect:
        ctx.warn(f"{sheet.name} keeps the {held.name} on the sheet. To replace it, lose it first.")
    if not (is_listed or effect.does) and (
        near := gaining_and_losing.near_miss(sheet, effect.name)
    ):
        ctx.warn(f"{effect.name} is a note of your own, and not the catalogue's {near}.")

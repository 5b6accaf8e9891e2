"""Actions that list, gain, buy and remove effects."""

import re
from collections.abc import Iterable
from typing import Annotated, NamedTuple, Unpack

from nsbu_cli.actions.framework.action_registry import PlayerAccess, action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Changes, Character, JsonObject, Warnings
from nsbu_cli.actions.framework.shared_parameters import (
    CharacterParam,
    GameParam,
    GiverParam,
    GroupParam,
)
from nsbu_cli.actions.players import permissions
from nsbu_cli.actions.steps.effect_durations import with_expiry_round
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Notice, Refusal, UsageError
from nsbu_cli.common.name_matching import match_names, resolve_name, slug
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.value_parsing import as_string_list, normalize_minus, split_on_commas
from nsbu_cli.rules.effects import buying, gaining_and_losing
from nsbu_cli.rules.effects.applying_to_rolls import effect_name_spellings, effect_spellings
from nsbu_cli.rules.effects.conditions import immunities_of
from nsbu_cli.rules.effects.gaining_and_losing import EffectOptions, OnChecksOption, catalogue_of
from nsbu_cli.rules.games.catalogue import Catalogue
from nsbu_cli.rules.sheets.damage_notation import CONDITIONS
from nsbu_cli.rules.sheets.effects import TARGETS, Effect, parse_effect
from nsbu_cli.rules.sheets.field_types import Purchase
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile

CatalogueNameParam = Annotated[
    str,
    Option(
        "A name from the catalogue, or one that you make up.",
        "NAME",
        value_kind=ValueKind.CATALOGUE_ENTRY,
    ),
]
HeldEffectParam = Annotated[
    str, Option("The effect's name, or the start of it.", "NAME", value_kind=ValueKind.EFFECT)
]


class PurchaseResult(Changes):
    """A purchase. If it has no mechanics, `advice` says how to add them."""

    json_warnings = Changes.advice


class EffectListResult(NamedTuple):
    """A character's effects and purchases."""

    character: Character
    inactive_notices: tuple[Notice, ...]  # For effects with no mechanics: how to add them.
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        sheet = self.character.sheet
        return {
            "character": sheet.name,
            "effects": [*map(_effect_as_json, sheet.effects)],
            "purchases": [bought._asdict() for bought in sheet.purchases],
        }


class CatalogueResult(NamedTuple):
    """A game's catalogue of effects."""

    game: str
    catalogue: Catalogue
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        effects = [
            _effect_as_json(parse_effect(entry.values))
            | {"cost": entry.cost, "suite": entry.suite, "pick": entry.needs_skill_choice}
            for entry in self.catalogue.entries.values()
        ]
        return {"rules": self.game, "credit": self.catalogue.credit, "effects": effects}


@action()
def effects(ctx: Context, character: CharacterParam = None) -> EffectListResult:
    """List a character's effects (abilities, tools and conditions), or the game's catalogue.

    Examples:
        nsbu effects
        nsbu effects --catalogue --rules classic
    """
    shown = ctx.build_character_result(ctx.resolve_character(character))
    notices = [*_inactive_purchase_notices(shown, shown.sheet.purchases)]
    for effect in shown.sheet.effects:
        if name := gaining_and_losing.condition_matching_note(shown.sheet, effect):
            step = request("gain", shown.short_name, name=name)
            notices.append(Notice(f"{name} has no effect yet. To give it one", step))
    return EffectListResult(shown, tuple(notices))


@action("effects catalogue")
def catalogue(
    ctx: Context,
    rules: GameParam = None,
    *,
    character: CharacterParam = None,
    named: Annotated[
        str | None, Option("Show only this effect.", "NAME", value_kind=ValueKind.CATALOGUE_ENTRY)
    ] = None,
) -> CatalogueResult:
    """List a game's catalogue of effects. The default is the character's game."""
    sheet = ctx.sheet_for_game(rules, character)
    whole = catalogue_of(sheet)
    if named is None:
        return CatalogueResult(sheet.rules, whole)
    name = resolve_name(str(named), effect_name_spellings(whole.entries), "effect")
    return CatalogueResult(sheet.rules, whole._replace(entries={name: whole.entries[name]}))


@action(saves=True)
def gain(
    ctx: Context,
    name: CatalogueNameParam,
    *,
    character: CharacterParam = None,
    who: GroupParam = None,
    giver: GiverParam = None,
    ends_at: Annotated[
        str | None,
        Option(
            "End the effect at the start or the end of the next turn.",
            "EDGE",
            value_kind=("start", "end"),
        ),
    ] = None,
    turn_of: Annotated[
        str | None,
        Option(
            "Whose next turn ends the effect. The default is its holder.",
            "NAME",
            value_kind=ValueKind.CHARACTER,
        ),
    ] = None,
    **options: Unpack[EffectOptions],
) -> Changes:
    """Give a character an ability, a tool or a condition, at no cost in tokens.

    Examples:
        nsbu gain Guidance
        nsbu gain Opening --does "dc -2" --until roll
    """
    if turn_of is not None and ends_at is None:
        raise UsageError(MessageTemplate("{turn_of} goes with {ends_at}."))
    if ends_at is not None and options.get("rounds") is not None:
        raise UsageError(MessageTemplate("Give either {rounds} or {ends_at}."))
    holders = [file.sheet for file in ctx.roster.characters if file.has_value("effects")]

    def add_effects(sheet: Sheet) -> Sheet:
        for each, described in parse_requested_effects(sheet, name, options):
            effect, entry = gaining_and_losing.build_effect(sheet, each, described, holders)
            if slug(effect.name) in immunities_of(sheet) and slug(effect.name) in CONDITIONS:
                immune = f"{sheet.name} is immune to being {slug(effect.name)}."
                if who is None:
                    raise Refusal(immune, ErrorCode.DOES_NOT_APPLY)
                ctx.warn(immune)
                continue
            if ends_at is not None:
                owner = ctx.roster.find(sheet.name if turn_of is None else str(turn_of))
                ending = {"ends_at": ends_at, "ends_on_turn_of": owner.character_id}
                effect = parse_effect(effect.as_json() | ending)
            timed = with_expiry_round(effect, ctx.pending.turns)
            effect = timed._replace(until=effect.until) if described.get("until") else timed
            sheet = sheet.changed(effects=[e for e in sheet.effects if e.key != effect.key])
            _warn_of_unexpected_effect(ctx, sheet, effect, is_listed=entry is not None)
            sheet = gaining_and_losing.gain(sheet, effect)
        return sheet

    changes = ctx.update_sheets(character, who, add_effects)
    ctx.record_cause(giver, changes.changes)
    return changes


@action(saves=True, players=PlayerAccess(("character", "name"), ("on",)))
def buy(
    ctx: Context,
    name: CatalogueNameParam,
    *,
    cost: Annotated[
        int | None, Option("The cost in tokens. The default is the catalogue's.")
    ] = None,
    character: CharacterParam = None,
    who: GroupParam = None,
    dry_run: bool = False,
    **options: Unpack[EffectOptions],
) -> PurchaseResult:
    """Buy an ability, a tool or a skill with tokens (Flux, classic).

    With only a cost and a kind, an ability or tool changes no rolls. A new skill starts at d4.

    Examples:
        nsbu buy Cyberdeck --kind tool --cost 3 --does "dc -2" --on tech -c rook
    """
    files = ctx.resolve_group(character, who)
    party = [file.sheet for file in ctx.roster.present_heroes]
    is_free = False
    if ctx.is_player:
        entry = permissions.find_purchasable_entry(files[0].sheet, name, options.get("on"))
        name, is_free = entry.name, entry in buying.free_entries(files[0].sheet)
    bought, is_group = [file.sheet for file in files], who is not None
    for each, described in parse_requested_effects(bought[0], name, options):
        bought = buying.buy(
            bought, party, each, cost, described, as_group=is_group, is_free=is_free
        )
    changes = tuple(ctx.update_sheet(*pair) for pair in zip(files, bought, strict=True))
    advice = _inactive_purchase_notices(changes[0].character, bought[0].purchases[-1:])
    return PurchaseResult(changes, advice, is_group)


@action(saves=True)
def lose(
    ctx: Context,
    name: HeldEffectParam,
    *,
    character: CharacterParam = None,
    who: GroupParam = None,
    on: OnChecksOption = None,
) -> Changes:
    """Remove an effect (an ability, a tool or a condition) from a character.

    Examples:
        nsbu lose poisoned
    """
    files = ctx.resolve_group(character, who)
    sheets = {file: file.sheet for file in files}
    names = [str(name)] if any(has_effect(file, name) for file in files) else _split_names(name)
    for each in names:
        for file in [file for file in files if has_effect(file, each)] or files:
            sheets[file] = gaining_and_losing.lose(sheets[file], each, on)
    lost = (ctx.update_sheet(file, new) for file, new in sheets.items() if new is not file.sheet)
    return Changes(tuple(lost), is_group=who is not None)


def parse_requested_effects(
    sheet: Sheet, name: str, options: EffectOptions
) -> list[tuple[str, EffectOptions]]:
    """Parse an effect's name and options into one (name, options) pair for each effect.

    'burglar, stealthy' names two catalogue entries, and '+2 on med' is a bonus and its check.
    """
    options = options.copy()
    if does := as_string_list(options.get("does")):
        spoken = [re.split(r"\s+(?:on|to|for)\s+", text, maxsplit=1) for text in does]
        terms = [term for text, *_ in spoken for term in split_on_commas(text) or [text]]
        options["does"] = [
            f"bonus {t}" if normalize_minus(t)[:1] in ("+", "-") else t for t in terms
        ]
        ons = [on.removeprefix("an ") for _, *rest in spoken for on in rest]
        checks = [on for on in ons if on not in TARGETS]
        options["on"] = [*as_string_list(options.get("on")), *checks] or None
        options["for_"] = next((on for on in ons if on in TARGETS), options.get("for_"))
    parts = [] if does or options.get("text") else _split_names(name)
    entries = [gaining_and_losing.find_catalogue_entry(sheet, part) for part in parts if parts[1:]]
    if not any(entries):
        return [(name, options)]
    # With several effects, `on` applies only to those that need a skill chosen.
    is_picked = [bool(entry and entry.needs_skill_choice) for entry in entries]
    unpicked: EffectOptions = options | {"on": None} if any(is_picked) else options
    return [
        (part, options if pick else unpicked) for part, pick in zip(parts, is_picked, strict=True)
    ]


def _split_names(names: str) -> list[str]:
    return split_on_commas(str(names)) or [str(names)]


def has_effect(file: CharacterFile, name: str) -> bool:
    return file.has_value("effects") and bool(match_names(str(name), effect_spellings(file.sheet)))


def _effect_as_json(effect: Effect) -> JsonObject:
    return effect.as_full_json() | {"uses_left": effect.uses_left}


def _inactive_purchase_notices(
    character: Character, purchases: Iterable[Purchase]
) -> tuple[Notice, ...]:
    notices = {}
    for bought in purchases:
        if step := buying.request_to_add_mechanics(character.sheet, bought):
            example = ", for example" if "does" in step.values else ""
            message = f"{bought.name} has no effect yet. To give it one{example}"
            notices[bought.name] = Notice(message, step._replace(character=character.short_name))
    return tuple(notices.values())


def _warn_of_unexpected_effect(
    ctx: Context, sheet: Sheet, effect: Effect, *, is_listed: bool
) -> None:
    if held := gaining_and_losing.find_same_or_better_effect(sheet, effect):
        ctx.warn(f"{sheet.name} keeps the {held.name} on the sheet. To replace it, lose it first.")
    if not (is_listed or effect.does) and (
        near := gaining_and_losing.suggest_catalogue_name(sheet, effect.name)
    ):
        ctx.warn(f"{effect.name} is a note of your own, and not the catalogue's {near}.")

"""Gaining and losing effects: from a game's catalogue, from a friend's sheet, or invented."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Annotated, Any, TypedDict

from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal, Wording
from nsbu_cli.common.name_matching import (
    is_whole_name,
    meanings,
    nearest,
    only,
    own_spellings,
    pick,
    slug,
    valid_name,
)
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.text_formatting import listed, quoted
from nsbu_cli.common.value_parsing import comma_list, several
from nsbu_cli.rules.effects.applying_to_rolls import effects_named, name_spellings, replacing
from nsbu_cli.rules.games.catalogue import Catalogue, Listing, catalogue_named
from nsbu_cli.rules.games.die_sizes import SMALLEST
from nsbu_cli.rules.sheets.check_names import find_check
from nsbu_cli.rules.sheets.effect_terms import Timing
from nsbu_cli.rules.sheets.effects import (
    EFFECT_KINDS,
    EXPIRIES,
    MOMENTS,
    TARGETS,
    WHENS,
    Effect,
    groups_in,
    read_effect,
    with_names,
)
from nsbu_cli.rules.sheets.sheet import Sheet, find_die

_SHORTEST_START = 4


On = Annotated[
    str | Sequence[str] | None, Option("The checks that it touches.", "a,b", holds=Holds.CHECK)
]


class EffectOptions(TypedDict, total=False):
    """The values that describe an effect."""

    kind: Annotated[
        str | None,
        Option("Only a purchase can be a skill.", "KIND", holds=(*EFFECT_KINDS, "skill")),
    ]
    does: Annotated[
        str | Sequence[str] | None, Option('Such as "dc -2" or reroll.', "TERM", holds=Holds.TEXT)
    ]
    on: On
    when: Annotated[str | None, Option(f"{listed(WHENS, 'or')}.", "WHEN", holds=WHENS)]
    price: Annotated[int | None, Option("Tokens for each use.")]
    uses: Annotated[int | str | None, Option("Or 2/scene.", "1/session")]
    per: str | None
    until: Annotated[str | None, Option("roll, scene or session.", "END", holds=EXPIRIES)]
    rounds: Annotated[int | None, Option("How long it lasts, while turns run.")]
    for_: Annotated[str | None, Option("Who gets its tokens or healing.", "WHO", "for", TARGETS)]
    text: Annotated[str | None, Option("A line in your own words.", "TEXT", holds=Holds.TEXT)]


def listing_for(sheet: Sheet, typed: str, *, whole: bool = False) -> Listing | None:
    """The catalogue's entry with this name, or with a start too long to be an accident."""
    listings = catalogue_of(sheet).listings
    spellings = name_spellings(listings)
    found = meanings(typed, spellings)
    is_whole = is_whole_name(typed, spellings)
    if not found or not (is_whole or (len(typed) >= _SHORTEST_START and not whole)):
        return None
    return listings[only(found, typed, spellings, "effect")]


def effect_for(
    sheet: Sheet, name: str, described: EffectOptions, others: Iterable[Sheet] = ()
) -> tuple[Effect, Listing | None]:
    """The effect to gain, and any listing of it: from the catalogue, `others` or `described`."""
    given = {key: value for key, value in described.items() if value is not None}
    values: dict[str, Any] = {"name": valid_name(name)}
    listing = None
    if not given.get("does"):
        means_a_note = bool(given.keys() & {"text", "kind"})
        listing = listing_for(sheet, name, whole=means_a_note)
        if listing:
            values = dict(listing.values)
        elif copied := _held_by(others, name):
            values = copied._replace(used=0, armed=False).as_json()
        elif not means_a_note and (near := near_miss(sheet, name)):
            message = (
                "There is no {typed} in the catalogue. Did you mean {near}? "
                "For a note of your own by that name, add {text}."
            )
            raise Refusal(Wording(message, typed=quoted(name), near=near), Code.UNKNOWN_EFFECT)
    checks = [*sheet.spellings, *own_spellings(groups_in(sheet.spellings))]
    read_on, read_die = partial(find_check, spellings=checks), partial(find_die, sheet)
    effect = with_names(read_effect(values | given), read_on, read_die)
    if listing and listing.pick and len(effect.on) != 1:
        message = "{effect} is for one skill. Say which with {on}."
        raise Refusal(Wording(message, effect=effect.name), Code.NEEDS_SKILL)
    _require_workable(effect)
    return effect, listing


def _require_workable(effect: Effect) -> None:
    """An effect must not take its price and its uses for a term that can do nothing then."""
    is_by_itself = all(rule.timing is Timing.BY_ITSELF for rule in effect.rules)
    if effect.gives_hp and not (is_by_itself and effect.when == "invoked"):
        raise Refusal("The term hp is for an effect that is invoked by itself, and on no roll.")
    for term in sorted(effect.does):
        needs_a_check = effect.when == "scene-end" and term.rule.timing is not Timing.BY_ITSELF
        if needs_a_check or (effect.when in MOMENTS and term.rule.timing is Timing.BEFORE):
            message = f"The term {term.kind} cannot work at {effect.when}: it is too late then."
            raise Refusal(message)


def near_miss(sheet: Sheet, name: str) -> str | None:
    """The name in the catalogue that this may be a misspelling of."""
    return nearest(name, name_spellings(catalogue_of(sheet).listings), likeness=0.8)


def already_held(sheet: Sheet, effect: Effect) -> Effect | None:
    """The effect on the sheet that is the same as this one, or outranks it."""
    for held in sheet.effects:
        if (held.key == effect.key and not _gives_way(held, effect)) or _outranks(
            sheet, held, effect
        ):
            return held
    return None


def _gives_way(held: Effect, new: Effect) -> bool:
    """A note does to the working effect of its name, and any length of time to a new one."""
    if slug(held.name) != slug(new.name):
        return False
    is_renewed = held.key == new.key and held.does == new.does and (held.rounds or new.rounds)
    return bool(is_renewed or (new.does and not held.does and new.kind == "condition"))


def working_namesake(sheet: Sheet, note: Effect) -> str | None:
    """The condition in the catalogue that a mere note has the name of."""
    listing = None if note.does else listing_for(sheet, note.name, whole=True)
    return listing.name if listing and _gives_way(note, read_effect(listing.values)) else None


def missing_step(sheet: Sheet, listing: Listing, effect: Effect) -> Refusal | None:
    """The refusal for an entry that builds on one which the sheet lacks."""
    if listing.replaces and not already_held(sheet, Effect(listing.replaces[-1], on=effect.on)):
        message = f"{listing.name} builds on {listing.replaces[-1]} in {listed(effect.on)}."
        return Refusal(f"{message} {sheet.name} needs that first.", Code.LOCKED)
    return None


def gain(sheet: Sheet, effect: Effect) -> Sheet:
    """Add an effect, in place of any that it outranks."""
    if already_held(sheet, effect):
        return sheet
    kept = [
        held
        for held in sheet.effects
        if not (_outranks(sheet, effect, held) or _gives_way(held, effect))
    ]
    return sheet.changed(effects=[*kept, effect])


def lose(sheet: Sheet, typed: str, on: On = None) -> Sheet:
    """Remove an effect. `on` tells apart several with one name."""
    namesakes = effects_named(sheet, typed)
    if on is not None:
        checks = own_spellings(name for effect in namesakes for name in effect.on)
        wanted = {pick(name, checks, "check") for name in comma_list(",".join(several(on)))}
        namesakes = [effect for effect in namesakes if wanted == set(effect.on)] or namesakes
    elif plain := [effect for effect in namesakes if not effect.on]:
        namesakes = plain
    if len(namesakes) > 1:
        where = listed((",".join(effect.on) for effect in namesakes), "or")
        message = f"{sheet.name} has {namesakes[0].name} on {where}."
        raise Refusal(Wording("{facts} Say which with {on}.", facts=message), Code.AMBIGUOUS_NAME)
    return sheet.changed(effects=replacing(sheet, namesakes[0], []))


def _outranks(sheet: Sheet, higher: Effect, lower: Effect) -> bool:
    listing = catalogue_of(sheet).listings.get(higher.name)
    return listing is not None and lower.name in listing.replaces and higher.on == lower.on


def _held_by(sheets: Iterable[Sheet], name: str) -> Effect | None:
    return next((e for sheet in sheets for e in sheet.effects if slug(e.name) == slug(name)), None)


def catalogue_of(sheet: Sheet) -> Catalogue:
    return catalogue_named(sheet.ruleset.catalogue)


def suite_level(party: Iterable[Sheet]) -> int:
    """The largest size of which every one of these heroes has some die."""
    return min((max(sheet.all_dice.values()) for sheet in party), default=SMALLEST)


def suites_between(sheet: Sheet, before: int, after: int) -> tuple[str, ...]:
    """The suites that open as the party's `suite_level` rises from one size to another."""
    listings = catalogue_of(sheet).listings.values() if after > before else ()
    return tuple({str(each.suite): None for each in listings if before < each.opens_at <= after})

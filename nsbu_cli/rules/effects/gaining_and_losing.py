"""Gaining and losing effects: from a game's catalogue, from a friend's sheet, or custom."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Annotated, Any, TypedDict

from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal
from nsbu_cli.common.name_matching import (
    closest_name,
    identity_spellings,
    is_exact_match,
    match_names,
    parse_name,
    require_single_match,
    resolve_name,
    slug,
)
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.common.value_parsing import as_string_list, split_on_commas
from nsbu_cli.rules.effects.applying_to_rolls import (
    effect_name_spellings,
    effects_named,
    replace_effect,
)
from nsbu_cli.rules.games.catalogue import Catalogue, CatalogueEntry, load_catalogue
from nsbu_cli.rules.games.ruleset import SMALLEST_DIE
from nsbu_cli.rules.sheets.check_names import find_check
from nsbu_cli.rules.sheets.effect_terms import Timing
from nsbu_cli.rules.sheets.effects import (
    EFFECT_KINDS,
    EXPIRIES,
    ROLL_TRIGGERS,
    TARGETS,
    TRIGGERS,
    Effect,
    check_groups_in,
    parse_effect,
    resolve_effect_names,
)
from nsbu_cli.rules.sheets.sheet import Sheet, find_die

_MIN_PREFIX_LENGTH = 4


OnChecksOption = Annotated[
    str | Sequence[str] | None,
    Option("The checks that the effect applies to.", "a,b", value_kind=ValueKind.CHECK),
]


class EffectOptions(TypedDict, total=False):
    """The options that define an effect."""

    kind: Annotated[
        str | None,
        Option(
            "The kind of effect. A skill can only be bought.",
            "KIND",
            value_kind=(*EFFECT_KINDS, "skill"),
        ),
    ]
    does: Annotated[
        str | Sequence[str] | None,
        Option(
            'What the effect does, such as "dc -2" or reroll.', "TERM", value_kind=ValueKind.TEXT
        ),
    ]
    on: OnChecksOption
    when: Annotated[
        str | None,
        Option(f"When it applies: {format_list(TRIGGERS, 'or')}.", "WHEN", value_kind=TRIGGERS),
    ]
    price: Annotated[int | None, Option("The cost in tokens of each use.")]
    uses: Annotated[
        int | str | None,
        Option("How often it can be used, such as 1/session or 2/scene.", "1/session"),
    ]
    per: str | None
    until: Annotated[
        str | None,
        Option(
            "End the effect after the next roll, the scene or the session.",
            "END",
            value_kind=EXPIRIES,
        ),
    ]
    rounds: Annotated[
        int | None, Option("How many rounds the effect lasts. A minute is 10 rounds.")
    ]
    for_: Annotated[
        str | None, Option("Who gets the effect's tokens or healing.", "WHO", "for", TARGETS)
    ]
    text: Annotated[
        str | None,
        Option(
            "A description of the effect, in your own words.", "TEXT", value_kind=ValueKind.TEXT
        ),
    ]


def find_catalogue_entry(sheet: Sheet, typed: str, *, whole: bool = False) -> CatalogueEntry | None:
    """Find a catalogue entry by its full name or, unless `whole`, by a long enough prefix."""
    entries = catalogue_of(sheet).entries
    spellings = effect_name_spellings(entries)
    found = match_names(typed, spellings)
    is_whole = is_exact_match(typed, spellings)
    if not found or not (is_whole or (len(typed) >= _MIN_PREFIX_LENGTH and not whole)):
        return None
    return entries[require_single_match(found, typed, spellings, "effect")]


def build_effect(
    sheet: Sheet, name: str, options: EffectOptions, others: Iterable[Sheet] = ()
) -> tuple[Effect, CatalogueEntry | None]:
    """Build an effect from the catalogue, another sheet or the options.

    Return it with its catalogue entry, if it has one.
    """
    given = {key: value for key, value in options.items() if value is not None}
    values: dict[str, Any] = {"name": parse_name(name)}
    entry = None
    if not given.get("does"):
        means_a_note = bool(given.keys() & {"text", "kind"})
        entry = find_catalogue_entry(sheet, name, whole=means_a_note)
        if entry:
            values = dict(entry.values)
        elif copied := _find_effect_on_sheets(others, name):
            values = copied._replace(used=0, armed=False).as_json()
        elif not means_a_note and (near := suggest_catalogue_name(sheet, name)):
            message = (
                "There is no {typed} in the catalogue. Did you mean {near}? "
                "For a note of your own by that name, add {text}."
            )
            raise Refusal(
                MessageTemplate(message, typed=quoted(name), near=near), ErrorCode.UNKNOWN_EFFECT
            )
    checks = [*sheet.spellings, *identity_spellings(check_groups_in(sheet.spellings))]
    resolve_check, resolve_die = partial(find_check, spellings=checks), partial(find_die, sheet)
    effect = resolve_effect_names(parse_effect(values | given), resolve_check, resolve_die)
    if entry and entry.needs_skill_choice and len(effect.on) != 1:
        message = "{effect} is for one skill. Say which with {on}."
        raise Refusal(MessageTemplate(message, effect=effect.name), ErrorCode.NEEDS_SKILL)
    _validate_term_timing(effect)
    return effect, entry


def _validate_term_timing(effect: Effect) -> None:
    """Reject a term that cannot work at the effect's trigger, and would waste its cost."""
    needs_no_roll = all(rule.timing is Timing.WITHOUT_ROLL for rule in effect.rules)
    if effect.gives_hp and not (needs_no_roll and effect.when == "invoked"):
        raise Refusal(
            "An effect that restores hp must be invoked by itself, not as part of a roll."
        )
    for term in sorted(effect.does):
        needs_a_check = effect.when == "scene-end" and term.rule.timing is not Timing.WITHOUT_ROLL
        if needs_a_check or (effect.when in ROLL_TRIGGERS and term.rule.timing is Timing.BEFORE):
            cause = "there is no roll" if needs_a_check else "the roll is already decided"
            raise Refusal(f"An effect cannot do {term.kind} at {effect.when}, when {cause}.")


def suggest_catalogue_name(sheet: Sheet, name: str) -> str | None:
    """The name in the catalogue that this may be a misspelling of."""
    return closest_name(name, effect_name_spellings(catalogue_of(sheet).entries), likeness=0.8)


def find_same_or_better_effect(sheet: Sheet, effect: Effect) -> Effect | None:
    """Return the effect on the sheet that is the same as this one, or an upgrade of it."""
    for held in sheet.effects:
        is_same = held.key == effect.key and not _is_replaced_by(held, effect)
        if is_same or _is_upgrade_of(sheet, held, effect):
            return held
    return None


def _is_replaced_by(held: Effect, new: Effect) -> bool:
    """Whether `new` renews the duration of `held`, or is the condition that `held` only names."""
    if slug(held.name) != slug(new.name):
        return False
    is_renewed = held.key == new.key and held.does == new.does and (held.rounds or new.rounds)
    return bool(is_renewed or (new.does and not held.does and new.kind == "condition"))


def condition_matching_note(sheet: Sheet, note: Effect) -> str | None:
    """Return the catalogue condition with the same name as an effect that has no mechanics."""
    entry = None if note.does else find_catalogue_entry(sheet, note.name, whole=True)
    return entry.name if entry and _is_replaced_by(note, parse_effect(entry.values)) else None


def missing_prerequisite_error(
    sheet: Sheet, entry: CatalogueEntry, effect: Effect
) -> Refusal | None:
    """Return the error for an entry whose prerequisite the sheet lacks, or None."""
    needed = Effect(entry.replaces[-1], on=effect.on) if entry.replaces else None
    if needed and not find_same_or_better_effect(sheet, needed):
        message = f"{entry.name} builds on {needed.name} in {format_list(effect.on)}."
        return Refusal(f"{message} {sheet.name} needs that first.", ErrorCode.LOCKED)
    return None


def gain(sheet: Sheet, effect: Effect) -> Sheet:
    """Add an effect, replacing any that it upgrades or renews."""
    if find_same_or_better_effect(sheet, effect):
        return sheet
    kept = [
        held
        for held in sheet.effects
        if not (_is_upgrade_of(sheet, effect, held) or _is_replaced_by(held, effect))
    ]
    return sheet.changed(effects=[*kept, effect])


def lose(sheet: Sheet, typed: str, on: OnChecksOption = None) -> Sheet:
    """Remove an effect. `on` chooses among several with the same name."""
    same_name = effects_named(sheet, typed)
    if on is not None:
        checks = identity_spellings(name for effect in same_name for name in effect.on)
        typed_checks = split_on_commas(",".join(as_string_list(on)))
        wanted = {resolve_name(name, checks, "check") for name in typed_checks}
        same_name = [effect for effect in same_name if wanted == set(effect.on)] or same_name
    elif plain := [effect for effect in same_name if not effect.on]:
        same_name = plain
    if len(same_name) > 1:
        where = format_list((",".join(effect.on) for effect in same_name), "or")
        facts = f"{sheet.name} has {same_name[0].name} on {where}."
        message = MessageTemplate("{facts} Say which with {on}.", facts=facts)
        raise Refusal(message, ErrorCode.AMBIGUOUS_NAME)
    return sheet.changed(effects=replace_effect(sheet, same_name[0], []))


def _is_upgrade_of(sheet: Sheet, higher: Effect, lower: Effect) -> bool:
    entry = catalogue_of(sheet).entries.get(higher.name)
    return entry is not None and lower.name in entry.replaces and higher.on == lower.on


def _find_effect_on_sheets(sheets: Iterable[Sheet], name: str) -> Effect | None:
    return next((e for sheet in sheets for e in sheet.effects if slug(e.name) == slug(name)), None)


def catalogue_of(sheet: Sheet) -> Catalogue:
    return load_catalogue(sheet.ruleset.catalogue)


def suite_unlock_die_size(party: Iterable[Sheet]) -> int:
    """Return the largest die size that every one of these heroes has reached."""
    return min((max(sheet.all_dice.values()) for sheet in party), default=SMALLEST_DIE)


def newly_unlocked_suites(sheet: Sheet, before: int, after: int) -> tuple[str, ...]:
    """Return the suites unlocked as `suite_unlock_die_size` rises from `before` to `after`."""
    entries = catalogue_of(sheet).entries.values() if after > before else ()
    suites = (str(each.suite) for each in entries if before < each.unlock_die_size <= after)
    return tuple(dict.fromkeys(suites))

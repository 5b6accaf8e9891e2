"""Sentences for a hero's own phone: health, skills, spells, warnings and the session's end."""

from collections.abc import Iterable, Iterator

from nsbu_cli.actions.players.player_view_types import PublicSheet
from nsbu_cli.common.text_formatting import format_count, format_list
from nsbu_cli.rules.book.spells import Spell
from nsbu_cli.rules.effects.conditions import catalogue_condition
from nsbu_cli.rules.games.definitions import CHECK_USES, SAVES
from nsbu_cli.rules.games.ruleset import SMALLEST_DIE
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import parse_effect
from nsbu_cli.rules.sheets.public_events import public_status
from nsbu_cli.views.effect_sentences import describe_effect
from nsbu_cli.views.phrase_parts import describe_injury
from nsbu_cli.views.phrases import capitalize_first


def describe_health(sheet: PublicSheet) -> str:
    injury = describe_injury(sheet.injury) if sheet.injury else "unhurt"
    parts = [f"{sheet.hp} hp" if sheet.hp else injury, public_status(sheet)]
    return capitalize_first(", ".join(filter(None, parts)))


def describe_check(sheet: PublicSheet, check: str) -> str:
    rules = sheet.ruleset
    if check in SAVES:
        return f"Roll it to resist a danger with your {rules.check_label(SAVES[check])}."
    if check in CHECK_USES and (check in rules.dice or check in rules.checks):
        return f"Roll it to {CHECK_USES[check]}."
    return "Roll it when the GM asks for it."


def fatal_warning(sheet: PublicSheet, *, can_injure: bool) -> str | None:
    """It does not depend on the DC, so it reveals nothing about a hidden one."""
    level = sheet.ruleset.injury_level(sheet.injury)
    is_at_risk = can_injure and level.last_stand and not level.fatal
    return "If you fail this check, the injury is fatal." if is_at_risk else None


def describe_spell(spell: Spell, caster: PublicSheet) -> str:
    """What a spell does, once it has been scaled for its caster."""
    each = f" with each of {spell.rays} shots" if spell.rays > 1 else ""
    results = [f"takes {spell.damage} damage"] if spell.damage else []
    results += [f"gains the condition {spell.condition}"] if spell.condition else []
    if spell.heals:
        words = f"It heals {spell.heals} hit points."
    elif spell.save:
        result = format_list(results) or "is affected"
        words = f"A target that fails a {spell.save.capitalize()} save {result}."
        words += " One that passes takes half." if spell.damage and not spell.no_half else ""
    elif spell.attack:
        words = f"Attack for {spell.damage} damage{each}."
    elif results:
        words = f"The target {format_list(results)}{each}."
    else:
        words = "The GM says what it does."
    words += " It needs concentration." * spell.concentration
    if spell.condition:
        effect = catalogue_condition(caster, spell.condition)._replace(until=None)
        if spell.does:
            effect = parse_effect({"name": spell.condition, "does": spell.does, "on": spell.on})
        words += f" {spell.condition}: {describe_effect(effect)}"
    return words


def purchase_reminder(sheet: PublicSheet) -> str | None:
    """For a game whose purchases have no shop, so that tokens are not lost unspent."""
    rules = sheet.ruleset
    if not (sheet.tokens and rules.has_purchases and rules.tokens_expire) or rules.catalogue:
        return None
    tokens = format_count(sheet.tokens, rules.terminology.token)
    return f"Before the session ends, ask the GM what your {tokens} can buy. Unspent ones are lost."


def describe_session_end(sheet: PublicSheet, changes: Iterable[Difference]) -> Iterator[str]:
    """What the end of the session did to a hero's dice and tokens."""
    rules, token = sheet.ruleset, sheet.ruleset.terminology.token
    changed = {(field, key): (before, after) for field, key, before, after in changes}
    keys = {kind: [str(k) for f, k in changed if f == kind] for kind in ("mastery", "purchases")}
    grown = [
        f"{rules.check_label(die)} d{size}"
        for die, size in sheet.all_dice.items()
        if size > SMALLEST_DIE
    ]
    if any(field == "dice" for field, _ in changed):
        yield "Your dice go back to d4s for the next session."
    else:
        yield f"You keep your dice: {format_list(grown)}." if grown else "Your dice are all d4s."
    if keys["mastery"]:
        yield f"You gain mastery in {format_list(map(rules.check_label, keys['mastery']))}."
    if keys["purchases"]:
        yield f"You bought {format_list(keys['purchases'])}."
    before, after = (int(count or 0) for count in changed.get(("tokens", None), (0, 0)))
    if before > after:
        fate = "spent or lost" if keys["purchases"] else "lost"
        yield f"You {fate} {format_count(before - after, token)} when the session ended."
    if sheet.tokens:
        yield f"You have {format_count(sheet.tokens, token)} for the next session."

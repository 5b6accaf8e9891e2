"""Finding the effects that apply to a check, and charging the sheet for using them."""

from collections.abc import Iterable, Sequence

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import (
    Spellings,
    closest_name,
    identity_spellings,
    match_names,
    resolve_name,
    slug,
)
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.rules.checks.stress_and_injuries import heal, is_healable
from nsbu_cli.rules.effects.conditions import (
    NAMED_ON_A_ROLL,
    active_effects,
    catalogue_condition,
    reach_of,
    with_condition,
)
from nsbu_cli.rules.sheets.effect_terms import Timing
from nsbu_cli.rules.sheets.effects import ARMING_TRIGGERS, ROLL_TRIGGERS, Effect
from nsbu_cli.rules.sheets.roll import AppliedEffect, Declaration, Roll
from nsbu_cli.rules.sheets.secret_earnings import merge_larger_dice
from nsbu_cli.rules.sheets.sheet import Sheet

_BIG_WIN_MARGIN = 10


def apply_effects_to_check(sheet: Sheet, declared: Declaration) -> tuple[Sheet, list[Effect]]:
    """Use a check's invoked and automatic effects. Return the charged sheet, and the effects."""
    chosen: dict[str, Effect] = {}  # Only one effect of each name applies to a roll.
    if sheet.effects and sheet.open_roll:
        sheet = sheet.changed(open_roll=None)
    for typed in declared.effects:
        name = dict(NAMED_ON_A_ROLL).get(slug(typed)) if sheet.ruleset.has_hit_points else None
        if name and not match_names(typed, effect_spellings(sheet)):
            sheet, typed = with_condition(sheet, catalogue_condition(sheet, name)), name
        effect = find_effect(sheet, typed, declared.check)
        if slug(effect.name) not in chosen:
            effect = narrow_to_check(sheet, effect, declared.check)
            _require_usable_before_roll(sheet, effect, declared)
            sheet, chosen[slug(effect.name)] = use_effect(sheet, effect), effect
    declared = apply_effect_declarations(declared, chosen.values())
    for whole in effects_by_specificity(sheet, active_effects(sheet), declared.check):
        effect = narrow_to_check(sheet, whole, declared.check, may_be_idle=True)
        is_due = effect.when == "always" or (effect.armed and effect.when in ARMING_TRIGGERS)
        is_new = slug(effect.name) not in chosen
        if is_due and is_new and _applies_automatically(sheet, effect, declared):
            sheet, chosen[slug(effect.name)] = use_effect(sheet, effect), effect
    return sheet, list(chosen.values())


def narrow_to_check(
    sheet: Sheet, effect: Effect, check: str, *, may_be_idle: bool = False
) -> Effect:
    """Return the effect with only the terms that apply to this check."""
    reach = reach_of(sheet.attacks.get(check))
    does = tuple(
        term for term in effect.does if term.applies_to_reach(reach) and not term.rule.is_passive
    )
    if effect.does and not (does or may_be_idle):
        raise does_not_apply_error(effect, "does nothing for this roll")
    return effect if does == effect.does else effect._replace(does=does)


def apply_effect_declarations(declared: Declaration, effects: Iterable[Effect]) -> Declaration:
    """Set `take_half` on the declaration if any of the effects takes half."""
    if any(rule.takes_half for effect in effects for rule in effect.rules):
        return declared._replace(take_half=True)
    return declared


def effects_by_specificity(sheet: Sheet, effects: Iterable[Effect], check: str) -> list[Effect]:
    """Return the effects that apply to a check, the most specific first within each name."""
    names = sheet.names_matching_check(check)
    same_name: dict[str, list[Effect]] = {}
    for effect in effects:
        if effect.applies_to(names):
            same_name.setdefault(slug(effect.name), []).append(effect)
    return [
        effect
        for group in same_name.values()
        for effect in sorted(group, key=lambda each: [name not in each.on for name in names])
    ]


def find_effect(sheet: Sheet, typed: str, check: str | None = None) -> Effect:
    """Find an effect by name. Of several, prefer the most specific usable one for the check."""
    same_name = effects_named(sheet, typed)
    if fitting := same_name if check is None else effects_by_specificity(sheet, same_name, check):
        return min(fitting, key=lambda effect: bool(why_unusable(sheet, effect)))
    assert check
    covered = format_list((name for effect in same_name for name in effect.on), "or")
    label = sheet.ruleset.check_label(check)
    raise does_not_apply_error(same_name[0], f"does not apply to {label}, only to {covered}")


def effects_named(sheet: Sheet, typed: str) -> list[Effect]:
    """Every effect on the sheet with the name that was typed. Refuses if there is none."""
    spellings = effect_spellings(sheet)
    if not match_names(typed, spellings):
        near = closest_name(typed, spellings)
        message = f"{sheet.name} has no effect {quoted(typed)}."
        message += f" Did you mean {near}?" if near else ""
        raise Refusal(message, ErrorCode.UNKNOWN_EFFECT, request("effects", sheet.name))
    name = slug(resolve_name(typed, spellings, "effect"))
    return [effect for effect in sheet.effects if slug(effect.name) == name]


def effect_spellings(sheet: Sheet) -> Spellings:
    names = {slug(effect.name): effect.name for effect in sheet.effects}
    return effect_name_spellings(names.values())


def effect_name_spellings(names: Iterable[str]) -> Spellings:
    """Return effect spellings. 'Alpha Squad: Suit Up' matches 'Suit Up' too, unless it is taken."""
    whole = identity_spellings(names)
    taken = {slug(name) for name, _ in whole}
    short = [(name.partition(": ")[2], name) for name, _ in whole if ": " in name]
    return [*whole, *((word, name) for word, name in short if slug(word) not in taken)]


def why_unusable(sheet: Sheet, effect: Effect) -> Refusal | None:
    """The refusal if an effect has no use left or cannot be paid for, else None."""
    if effect.uses_left == 0:
        refill = f" until the {effect.per} ends" if effect.per else ""
        message = f"{sheet.name} has no use of {effect.name} left{refill}."
        return Refusal(message, ErrorCode.NO_USES_LEFT)
    if effect.price and effect.price > sheet.spendable:
        shortage = (
            f"{effect.name} costs {effect.price}, and {sheet.name} can spend {sheet.spendable}."
        )
        return too_few_tokens_error(shortage, sheet.name, effect.price - sheet.spendable)
    return None


def use_effect(sheet: Sheet, effect: Effect, *, may_heal: bool = True) -> Sheet:
    """The sheet after one use of an effect: its price paid, its tokens and healing given."""
    if refusal := why_unusable(sheet, effect):
        raise refusal
    used = effect.used if effect.uses is None else effect.used + 1
    held = next((each for each in sheet.effects if each.key == effect.key), effect)
    spent = held._replace(used=used, armed=effect.is_prepaid)
    kept = [] if effect.until == "roll" and not effect.is_prepaid else [spent]
    tokens = tokens_after_use(sheet, effect)
    if (kept, tokens) != ([held], sheet.tokens):
        effects = replace_effect(sheet, effect, kept)
        sheet = sheet.with_open_roll(sheet.valid_open_roll, effects=effects, tokens=tokens)
    return apply_healing_and_growth(effect, sheet) if may_heal else sheet


def tokens_after_use(sheet: Sheet, effect: Effect) -> int:
    """The tokens held after one use of an effect."""
    given = tokens_granted(effect, sheet, sheet) if effect.benefits_holder else 0
    return min(sheet.tokens - effect.price + given, limits.TOKENS.high)


def tokens_granted(effect: Effect, holder: Sheet, receiver: Sheet) -> int:
    """How many tokens one use of an effect gives."""
    roll = holder.valid_open_roll
    size = roll.chain[-1].size if roll else 0
    return sum(term.rule.tokens(term, size, receiver.tokens) for term in effect.does)


def apply_healing_and_growth(effect: Effect, sheet: Sheet) -> Sheet:
    """Apply an effect's healing and die growth to its holder."""
    if not effect.benefits_holder:
        return sheet
    for grows in filter(None, (rule.grow_dice for rule in effect.rules)):
        dice = sheet.dice | grows(sheet.all_dice)
        sheet = sheet.with_open_roll(sheet.valid_open_roll, dice=dice)
    return heal(sheet) if any(rule.heals for rule in effect.rules) and is_healable(sheet) else sheet


def grant_benefits_to_friend(effect: Effect, holder: Sheet, friend: Sheet) -> Sheet:
    """Give a friend an effect's tokens, healing and growth. Tokens leave their roll open."""
    tokens = min(friend.tokens + tokens_granted(effect, holder, friend), limits.TOKENS.high)
    friend = friend.with_open_roll(friend.valid_open_roll, tokens=tokens)
    return apply_healing_and_growth(effect._replace(for_="self"), friend)


def does_not_apply_error(effect: Effect, reason: str) -> Refusal:
    """The refusal for an effect that cannot be used now. `reason` follows the effect's name."""
    return Refusal(f"{effect.name} {reason}.", ErrorCode.DOES_NOT_APPLY)


def wrong_timing_error(effect: Effect) -> Refusal:
    """The refusal for an effect that was invoked at the wrong time."""
    triggers = {
        "after-blow-up": "on the roll after a blow-up",
        "after-injury": "on the roll after an injury",
        "scene-end": "by itself, when a scene ends",
        "pass": "on a roll that has passed",
        "big-win": f"on a contest that is won by more than {_BIG_WIN_MARGIN}",
        "face-1": "on a roll that shows a 1",
        "face-20": "on a roll that shows a 20",
        "double-blow-up": "on a roll that has blown up twice",
    }
    state = ""
    if effect.when in ARMING_TRIGGERS:
        state = ", and is ready for the next" if effect.armed else ", and is not ready"
    return does_not_apply_error(effect, f"works only {triggers[effect.when]}{state}")


def replace_effect(sheet: Sheet, effect: Effect, others: Sequence[Effect]) -> list[Effect]:
    """The sheet's effects, with `others` in the place of this one."""
    return [new for old in sheet.effects for new in (others if old.key == effect.key else [old])]


def to_applied_effect(effect: Effect) -> AppliedEffect:
    """Return the copy of an effect that is stored on a roll."""
    return AppliedEffect(effect.name, tuple(map(str, effect.does)), effect.on)


def triggered_effects(sheet: Sheet, roll: Roll, passed: bool | None) -> list[Effect]:
    """Return the unused effects that this roll triggers, such as those for a natural 1."""
    faces = [] if roll.took_half else [f"face-{link.face}" for link in roll.chain]
    verdicts = ["pass"] if passed else []
    verdicts += ["double-blow-up"] if roll.chain[2:] else []
    if passed and roll.against and roll.total - (roll.against.total or 0) > _BIG_WIN_MARGIN:
        verdicts.append("big-win")

    def triggers(effect: Effect) -> list[str]:
        is_for_last_die = any(rule.override_last_face or rule.closes_roll for rule in effect.rules)
        return verdicts + (faces[-1:] if is_for_last_die else faces)

    return [
        effect
        for effect in sheet.effects
        if effect.when in ROLL_TRIGGERS
        and effect.when in triggers(effect)
        and effect.uses_left != 0
        and not roll.has_effect(effect.name)
        and effect.applies_to(sheet.names_matching_check(roll.check))
    ]


def _affects_attempt(effect: Effect, declared: Declaration) -> bool:
    """Whether any of the effect's terms applies to this kind of attempt."""
    return any(
        declared.attempt in rule.applies_to_attempts and not (rule.swaps_die and declared.using)
        for rule in effect.rules
    )


def _applies_automatically(sheet: Sheet, effect: Effect, declared: Declaration) -> bool:
    return (
        _affects_attempt(effect, declared)
        # A change to the lender's die would reveal the roll.
        and not (effect.lender and declared.secret)
        and not effect.has_timing(Timing.AFTER)
        and not why_unusable(sheet, effect)
    )


def _require_usable_before_roll(sheet: Sheet, effect: Effect, declared: Declaration) -> None:
    if effect.has_timing(Timing.AFTER):
        does = "rerolls" if any(rule.rerolls for rule in effect.rules) else "acts on the dice"
        raise does_not_apply_error(effect, f"{does}, so invoke it once you have seen the roll")
    if effect.for_ != "self":
        raise does_not_apply_error(effect, "affects others, so invoke it separately from a roll")
    if any(rule.sets_foes_check for rule in effect.rules) and not declared.takes_no_dc:
        raise does_not_apply_error(effect, "is for a contest with a foe")
    is_early = effect.when in ARMING_TRIGGERS and not effect.armed
    if is_early or effect.when == "scene-end" or (effect.does and effect.when in ROLL_TRIGGERS):
        raise wrong_timing_error(effect)
    if effect.does and not _affects_attempt(effect, declared):
        terms = format_list(map(str, effect.does))
        raise does_not_apply_error(effect, f"({terms}) does nothing for this roll")


def grow_lent_die(roll: Roll, lender: Sheet) -> Sheet:
    """Grow the lender's die to the size that it reached in the borrower's roll."""
    lent = (e.on for e in roll.effects if any(term.rule.is_borrowed for term in e.terms))
    grown = {die: roll.chain[-1].size for die in next(lent) if die in lender.all_dice}
    return lender.with_open_roll(lender.valid_open_roll, dice=merge_larger_dice(lender.dice, grown))


def too_few_tokens_error(shortage: str, owner: str, missing: int) -> Refusal:
    """Return the error for too few tokens, which suggests that the GM award the difference."""
    return Refusal(
        f"{shortage}\nTokens are earned by failing checks, or the GM can award them.",
        ErrorCode.TOO_FEW_TOKENS,
        request("award", owner, amount=min(missing, limits.TOKENS.high)),
    )

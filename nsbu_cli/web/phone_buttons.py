"""The JSON for a hero's buttons: labels and availability, so the page needs no game rules."""

from functools import lru_cache

from nsbu_cli.actions.framework.results import JsonObject
from nsbu_cli.actions.players.called_roll_odds import HeroCallView
from nsbu_cli.actions.players.permissions import counter_change_refusal, invoke_timing_if_usable
from nsbu_cli.actions.players.player_view_types import PublicSheet
from nsbu_cli.actions.players.table_snapshot import TableSnapshot
from nsbu_cli.actions.steps.call_updates import describe_call_terms
from nsbu_cli.actions.steps.casting import as_cast_by
from nsbu_cli.common.name_matching import shell_safe_name
from nsbu_cli.rules.book.spells import Spell, find_spell, needs_casting
from nsbu_cli.rules.checks.stress_and_injuries import is_healable
from nsbu_cli.rules.effects.applying_to_rolls import effect_spellings
from nsbu_cli.rules.effects.conditions import effect_preventing_attacks
from nsbu_cli.rules.effects.invoking import dice_to_lend
from nsbu_cli.rules.hit_points import can_regain_hp
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE
from nsbu_cli.rules.sheets.effect_terms import Attempt
from nsbu_cli.rules.sheets.effects import ROLL_TRIGGERS, Effect
from nsbu_cli.views.effect_sentences import describe_effect
from nsbu_cli.views.hero_phrases import describe_check, describe_spell, fatal_warning
from nsbu_cli.views.phrases import describe_attack, format_percent

# Each switch is a field of a roll. `bars` lists the switches that it cannot be combined with.
_TAKE_HALF_FIELD = "take_half"
_ADVANTAGE_SWITCHES = [
    {"name": "advantage", "words": "Adv", "bars": [_TAKE_HALF_FIELD]},
    {"name": "disadvantage", "words": "Dis", "bars": [_TAKE_HALF_FIELD]},
]
_TAKE_HALF_SWITCH = {
    "name": _TAKE_HALF_FIELD,
    "words": "Half",
    "bars": [edge["name"] for edge in _ADVANTAGE_SWITCHES],
}
_SWITCHES_ABOUT = "Adv rolls twice and keeps the higher, Dis the lower. DC is the total to reach."
_TAKE_HALF_ABOUT = " Half takes half the die, without rolling."


def buttons_payload(
    sheet: PublicSheet, snapshot: TableSnapshot, *, may_roll_death_save: bool
) -> JsonObject:
    rules, call_view = sheet.ruleset, snapshot.calls_by_hero.get(sheet.name)
    return {
        "call": call_view and _called_roll_button(call_view, sheet),
        **_roll_buttons(sheet),
        "death_save": _death_save_button(sheet) if may_roll_death_save else None,
        "powers": [_effect_button(effect, sheet, snapshot) for effect in sheet.effects],
        "locked_counters": {
            name: str(why)
            for name in sheet.counters
            if (why := counter_change_refusal(sheet, name))
        },
        "difficulties": list(rules.difficulties),
        "switches_about": _SWITCHES_ABOUT + _TAKE_HALF_ABOUT * rules.may_take_half,
        "switches": [*_ADVANTAGE_SWITCHES, _TAKE_HALF_SWITCH]
        if rules.may_take_half
        else _ADVANTAGE_SWITCHES,
    }


@lru_cache(maxsize=256)
def _roll_buttons(sheet: PublicSheet) -> JsonObject:
    rules = sheet.ruleset

    def button(check: str, *, is_off: bool) -> JsonObject:
        die = f"d{sheet.size_of(check)}"
        return {"check": check, "label": rules.check_label(check), "die": die, "is_off": is_off}

    is_barred = effect_preventing_attacks(sheet) is not None
    return {
        "buttons": [
            button(check, is_off=not sheet.can_act)
            | {"bonus": sheet.all_bonuses[check], "is_die": check == die}
            | {"about": describe_check(sheet, check)}
            | {"warning": fatal_warning(sheet, can_injure=check == rules.defense_skill)}
            for check, die in sheet.die_by_check.items()
            if check in sheet.check_bonuses
        ],
        "attack_buttons": [
            attack.as_json()
            | button(name, is_off=is_barred or not sheet.can_act)
            | {"words": describe_attack(attack), "needs_casting": needs_casting(name)}
            for name, attack in sheet.attacks.items()
        ],
        "casting": _cast_control(sheet, is_off=is_barred) if rules.has_hit_points else None,
    }


def _called_roll_button(call_view: HeroCallView, sheet: PublicSheet) -> JsonObject:
    call, lead = call_view.call, "who rolled" if call_view.call.versus else "against"
    rival = "" if call_view.rivals_total is None else f", {lead} {call_view.rivals_total}"
    return {
        "id": call.id,
        "check": call.check,
        "edge": call.edge,
        "has_foe": call.kind == "contest",
        "needs_target": call.check in sheet.attacks and not call.versus,
        "bars": [_TAKE_HALF_FIELD] if call.edge == "disadvantage" else [],
        "note": call.note,
        "warning": fatal_warning(sheet, can_injure=call_view.can_injure),
        "words": describe_call_terms(call) + rival,
        "chance": None if call_view.chance is None else format_percent(call_view.chance),
    }


def _cast_control(sheet: PublicSheet, *, is_off: bool) -> JsonObject:
    own = sheet.spellcasting
    names = [*(own.spells if own else ()), "Potion of Healing"]
    # A healing effect of a spell's name counts its uses, so it is offered in the spell's place.
    held = {effect.name.lower() for effect in sheet.effects if effect.gives_hp}
    return {
        "spells": names,
        "spell_list": [_spell_button(name, sheet) for name in names if name.lower() not in held],
        "needs_ability": own is None,
        "is_off": is_off or not sheet.can_act,
    }


def _spell_button(name: str, sheet: PublicSheet) -> JsonObject:
    listed = find_spell(name)
    spell = as_cast_by(sheet, listed) if listed else Spell(name)
    is_hostile = spell.attack or spell.save or spell.damage or spell.pool
    aims_at = "foes" if is_hostile else "friends" if spell.heals or spell.condition else "self"
    return {
        "name": name,
        "about": describe_spell(spell, sheet),
        "level": spell.level,
        "aims_at": aims_at,
        "most_targets": spell.rays or (1 if spell.attack else spell.targets),
    }


def _death_save_button(sheet: PublicSheet) -> JsonObject:
    saves = sheet.death_saves
    note = f"{saves.passes} passed, {saves.failures} failed · three failures kill"
    return {"check": DEATH_SAVE, "words": "Roll a death save", "note": note}


def _effect_button(effect: Effect, sheet: PublicSheet, snapshot: TableSnapshot) -> JsonObject:
    power: JsonObject = {"name": effect.name, "words": describe_effect(effect)}
    if (use := invoke_timing_if_usable(sheet, effect)) == "with":
        checks = [
            check
            for check in sheet.die_by_check
            if effect.applies_to(sheet.names_matching_check(check))
        ]
        power |= {"price": effect.price, "checks": checks if effect.on else None}
        power["needs_foe"] = any(rule.sets_foes_check for rule in effect.rules)
        is_for_half = any(Attempt.TAKE_HALF in rule.applies_to_attempts for rule in effect.rules)
        power["bars"] = [] if is_for_half else [_TAKE_HALF_FIELD]
    elif use == "after":  # A roll's choices invoke the effect by this name.
        power["short_name"] = shell_safe_name(effect.name, effect_spellings(sheet))
    if effect.for_ == "ally":
        power["allies"] = [
            f.name for f in snapshot.heroes.values() if _can_receive_effect(f, effect, sheet)
        ]
    if effect.lends:
        power["dice"] = dice = dice_to_lend(sheet, effect)
        power["dice_choices"] = [
            {"name": die, "words": f"{sheet.ruleset.check_label(die)} d{sheet.size_of(die)}"}
            for die in sorted(dice, key=sheet.size_of, reverse=True)
        ]
    # An effect that needs a die is offered among the roll's choices instead, with the best die.
    is_offered = power.get("allies") != [] and not effect.needs_a_die
    return power | {
        "use": use if is_offered else None,
        "is_its_moment": effect.when in ROLL_TRIGGERS,
    }


def _can_receive_effect(hero: PublicSheet, effect: Effect, holder: PublicSheet) -> bool:
    if effect.gives_hp:
        return not hero.away and can_regain_hp(hero)
    return not (hero.away or hero is holder) and (is_healable(hero) or not effect.only_heals)

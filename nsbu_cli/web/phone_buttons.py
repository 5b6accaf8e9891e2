"""A hero's buttons, each with its words and whether it is on offer, so a page need know no rule."""

from nsbu_cli.actions.framework.results import Document
from nsbu_cli.actions.players.called_roll_odds import Asked
from nsbu_cli.actions.players.permissions import use_now, why_not_to_move
from nsbu_cli.actions.players.player_view_types import SeenSheet
from nsbu_cli.actions.players.table_snapshot import Look
from nsbu_cli.actions.steps.call_updates import terms_words
from nsbu_cli.rules.checks.stress_and_injuries import is_healable
from nsbu_cli.rules.effects.conditions import barring_attacks
from nsbu_cli.rules.effects.lending_dice import dice_to_lend
from nsbu_cli.rules.hit_points import can_regain_hp
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE
from nsbu_cli.rules.sheets.effect_terms import Attempt
from nsbu_cli.rules.sheets.effects import MOMENTS, Effect
from nsbu_cli.views.phrases import attack_words, effect_words, percent

# Each is a field of a roll. Taking half rolls no die, and so `bars` those that need one.
_HALF = "take_half"
_EDGES = [
    {"name": "advantage", "words": "Adv", "bars": [_HALF]},
    {"name": "disadvantage", "words": "Dis", "bars": [_HALF]},
]
_TAKING_HALF = {"name": _HALF, "words": "Half", "bars": [edge["name"] for edge in _EDGES]}


def buttons_of(sheet: SeenSheet, look: Look) -> Document:
    rules, asked = sheet.ruleset, look.asked.get(sheet.name)

    def button(check: str, *, is_off: bool) -> Document:
        die = f"d{sheet.size_of(check)}"
        return {"check": check, "label": rules.label(check), "die": die, "is_off": is_off}

    is_barred = barring_attacks(sheet) is not None
    return {
        "call": asked and _call(asked, sheet),
        "buttons": [
            button(check, is_off=not sheet.can_act)
            | {"bonus": sheet.all_bonuses[check], "is_die": check == die}
            for check, die in sheet.die_of.items()
            if check in sheet.check_bonuses
        ],
        "attack_buttons": [
            attack.as_json()
            | button(name, is_off=is_barred or not sheet.can_act)
            | {"words": attack_words(attack)}
            for name, attack in sheet.attacks.items()
        ],
        "death_save": _death_save(sheet) if sheet.needs_death_saves else None,
        "powers": [_power(effect, sheet, look) for effect in sheet.effects],
        "locked_counters": {
            name: str(why) for name in sheet.counters if (why := why_not_to_move(sheet, name))
        },
        "difficulties": list(rules.difficulties),
        "switches": [*_EDGES, _TAKING_HALF] if rules.may_take_half else _EDGES,
    }


def _call(asked: Asked, sheet: SeenSheet) -> Document:
    call, lead = asked.call, "who has" if asked.call.versus else "against"
    rival = "" if asked.rivals_total is None else f", {lead} {asked.rivals_total}"
    return {
        "id": call.id,
        "check": call.check,
        "edge": call.edge,
        "has_foe": call.kind == "contest",
        "needs_target": call.check in sheet.attacks and not call.versus,
        "bars": [_HALF] if call.edge == "disadvantage" else [],
        "note": call.note,
        "words": terms_words(call) + rival,
        "chance": None if asked.chance is None else percent(asked.chance),
    }


def _death_save(sheet: SeenSheet) -> Document:
    saves = sheet.death_saves
    note = f"On your turn · {saves.passes} passed, {saves.failures} failed"
    return {"check": DEATH_SAVE, "words": "Roll a death save", "note": note}


def _power(effect: Effect, sheet: SeenSheet, look: Look) -> Document:
    power: Document = {"name": effect.name, "words": effect_words(effect)}
    if (use := use_now(sheet, effect)) == "with":
        checks = [check for check in sheet.die_of if effect.touches(sheet.covering(check))]
        power |= {"price": effect.price, "checks": checks if effect.on else None}
        power["needs_foe"] = any(rule.sets_foes_check for rule in effect.rules)
        is_for_half = any(Attempt.TAKE_HALF in rule.matters_to for rule in effect.rules)
        power["bars"] = [] if is_for_half else [_HALF]
    if effect.for_ == "ally":
        power["allies"] = [f.name for f in look.heroes.values() if _could_get(f, effect, sheet)]
    if effect.lends:
        power["dice"] = dice_to_lend(sheet, effect)
    # The ways out offer one that needs a die, with the best.
    is_offered = power.get("allies") != [] and not effect.needs_a_die
    return power | {"use": use if is_offered else None, "is_its_moment": effect.when in MOMENTS}


def _could_get(hero: SeenSheet, effect: Effect, holder: SeenSheet) -> bool:
    if effect.gives_hp:
        return not hero.away and can_regain_hp(hero)
    return not (hero.away or hero is holder) and (is_healable(hero) or not effect.only_heals)

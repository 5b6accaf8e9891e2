"""The JSON for a hero's turn, death save, rest and free picks."""

from nsbu_cli.actions.framework.results import JsonObject
from nsbu_cli.actions.players.player_view_types import PublicSheet
from nsbu_cli.actions.players.table_snapshot import TableSnapshot
from nsbu_cli.actions.steps.turn_options import STABILIZE_DC, TurnAction, TurnOptions
from nsbu_cli.common.errors import ErrorCode
from nsbu_cli.rules.effects.buying import free_picks
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, HIT_DICE

# Each action's label and description. {} is the friend's name.
_ACTIONS: dict[TurnAction, tuple[str, str]] = {
    "stand": ("Stand up", "It takes half of your movement."),
    "stabilize": ("Stabilize {}", f"Pass a DC {STABILIZE_DC} Medicine check to stop them dying."),
    "dodge": ("Dodge", "Attacks on you have disadvantage until your next turn."),
    "help": ("Help {}", "Their next check or attack has advantage."),
}
_NO_HIT_DIE_REASONS = {
    ErrorCode.CANNOT_ACT: "You are dying, and must be stabilized first.",
    ErrorCode.UNKNOWN_COUNTER: "You have no hit die.",
    ErrorCode.NO_USES_LEFT: "You have no hit dice left.",
    ErrorCode.NOT_HURT: "You have no hit points to regain.",
}


def turn_payload(sheet: PublicSheet, snapshot: TableSnapshot) -> JsonObject:
    options = TurnOptions(sheet, snapshot.turns, snapshot.turn_history)
    call = snapshot.calls_by_hero.get(sheet.name)
    is_called = call is not None and call.call.check == DEATH_SAVE
    following = snapshot.turns.following
    return {
        "has_turn": options.has_turn,
        "end_turn": _button("End turn", f"{following} is next." if following else "", "next")
        if not options.why_no_end_turn()
        else None,
        "turn_actions": [
            _button(
                f"Roll {sheet.ruleset.check_label(check)}",
                f"It is for {cause}.",
                "roll",
                check=check,
                note=cause,
            )
            for cause, check in snapshot.due_saves[sheet.name].items()
            if not call
        ]
        + [
            _button(words.format(friend and friend.name), about, "take_action", name=name)
            | ({"body": {"name": name, "for": friend.name}} if friend else {})
            for name, (words, about) in _ACTIONS.items()
            if sheet.ruleset.has_hit_points and not options.why_not_now(name)
            for friend in (snapshot.heroes.values() if "{}" in words else [None])
            if not options.why_not_for(name, friend)
        ],
        "may_roll_death_save": sheet.needs_death_saves
        and (is_called or not options.why_no_death_save()),
        "rest": _rest_payload(options) if options.is_resting() else None,
        "free_picks": free_picks(sheet),
    }


def _rest_payload(options: TurnOptions) -> JsonObject:
    sheet = options.sheet
    if refusal := options.why_no_hit_die():
        why = _NO_HIT_DIE_REASONS[refusal.code]
        return {"words": f"You take a short rest. {why}", "hit_die": None}
    healing = f"d{sheet.hit_die}{sheet.all_bonuses['con']:+}".removesuffix("+0")
    about = f"It heals {healing}. You have {sheet.counters[HIT_DICE].value} left."
    return {
        "words": "You take a short rest, and may spend hit dice to heal.",
        "hit_die": _button("Spend a hit die", about, "spend_hit_die"),
    }


def _button(words: str, about: str, route: str, **body: str) -> JsonObject:
    return {"words": words, "about": about, "route": route, "body": body, "is_off": False}

"""Plain words that every front end shares."""

from fractions import Fraction

from nsbu_cli.rules.games.ruleset import Injury
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words.text import counted, listed


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def percent(chance: Fraction) -> str:
    """To a tenth, except that only a certainty reads as 0% or 100%."""
    tenths = int(chance * 1000 + Fraction(1, 2))
    if tenths == 0 < chance:
        return "<0.1%"
    if tenths == 1000 and chance < 1:
        return ">99.9%"
    return f"{tenths / 10:g}%"


def effect_words(effect: Effect) -> str:
    """What it does, when, and what is left of it."""
    does = ", ".join(map(str, effect.does)) or "the GM applies it"
    left = f"{effect.uses_left} of {effect.uses} left" + f" this {effect.per}" * bool(effect.per)
    parts = [
        does + f" on {', '.join(effect.on)}" * bool(effect.on),
        effect.when.replace("-", " ", 1) * (effect.when != effect.usual_when and not effect.text),
        effect.text,
        "ready" * effect.armed,
        f"costs {effect.price}" * bool(effect.price),
        left * bool(effect.uses),
        {"roll": "for one roll", None: ""}.get(effect.until, f"until the {effect.until} ends"),
    ]
    return "; ".join(filter(None, parts))


def effect_tag(effect: Effect) -> str:
    """Its name, and the least that tells how it stands."""
    uses = "" if effect.uses is None else f" {effect.uses_left}/{effect.uses}"
    return effect.name + uses + " (ready)" * effect.armed


def purposes_of_dice(sheet: Sheet) -> dict[str, str]:
    purposes = {die: sheet.ruleset.dice.get(die, "") for die in sheet.all_dice}
    for check, die in sheet.ruleset.checks.items():
        if not check.endswith("-save"):
            purposes[die] += f", {check}"
    return purposes


def injury_words(level: Injury) -> str:
    if level.fatal:
        return "no actions until stabilized"
    effects = {
        f"gain {level.adrenaline} tokens": level.adrenaline,
        "boosts cost double": level.doubles_prices,
        "any further harm is fatal": level.last_stand,
    }
    return "; ".join(effect for effect, applies in effects.items() if applies) or "no effect"


def held_words(sheet: Sheet) -> str:
    """What secret rolls have earned and the players have not seen. Empty if nothing."""
    tokens = [counted(sheet.held.tokens, "token")] if sheet.held.tokens else []
    return listed([*tokens, *(f"{die} d{size}" for die, size in sheet.held.dice.items())])

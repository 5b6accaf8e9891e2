"""Plain words that every front end shares."""

from fractions import Fraction

from nsbu_cli.rules.games.catalogue import Listing
from nsbu_cli.rules.sheets.effects import Effect, read_effect
from nsbu_cli.rules.sheets.record import RollRecord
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


def verdict_words(passed: bool | None, critical: bool) -> str:
    """Empty where there is no verdict."""
    if passed is None:
        return ""
    if critical:
        return "critical success" if passed else "critical failure"
    return "pass" if passed else "fail"


def level_words(roll: RollRecord) -> str:
    """What the roll had to meet. Empty if nothing."""
    if roll.against:
        return f"{roll.against.character}'s {roll.against.total}"
    return "" if roll.dc is None else f"DC {roll.dc}"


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


def held_words(sheet: Sheet) -> str:
    """What secret rolls have earned and the players have not seen. Empty if nothing."""
    tokens = [counted(sheet.held.tokens, "token")] if sheet.held.tokens else []
    return listed([*tokens, *(f"{die} d{size}" for die, size in sheet.held.dice.items())])


def listing_line(listing: Listing) -> str:
    """An entry of the catalogue, for someone who is choosing."""
    pick = "; pick a skill" if listing.pick else ""
    return f"  {listing.name}: {effect_words(read_effect(listing.values))}{pick}"

"""Plain-text descriptions of verdicts, effects, attacks and callouts, for every front end."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from nsbu_cli.actions.framework.results import EffectUpdate, TemplateOrigin
from nsbu_cli.common.text_formatting import format_count, format_list
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.games.catalogue import CatalogueEntry
from nsbu_cli.rules.games.ruleset import LARGEST_DIE
from nsbu_cli.rules.sheets.attacks import Attack, ForcedSave
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.public_events import FALLEN
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet

_LONG_CHAIN = 3
_CHAIN_TITLES = ("DOUBLE BLAST", "TRIPLE BLAST", "UNSTOPPABLE", "NEVER STOP BLOWING UP")


def capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def format_percent(chance: Fraction) -> str:
    """Round to a tenth of a percent. Only an exact 0 or 1 is shown as 0% or 100%."""
    tenths = int(chance * 1000 + Fraction(1, 2))
    if tenths == 0 < chance:
        return "<0.1%"
    if tenths == 1000 and chance < 1:
        return ">99.9%"
    return f"{tenths / 10:g}%"


def describe_verdict(roll: RollRecord | Verdict) -> str:
    """The verdict in a word or two, or an empty string if the roll was not judged."""
    if roll.passed is None:
        return ""
    if roll.is_attack:
        return "critical hit" if roll.critical else "hit" if roll.passed else "miss"
    if roll.critical:
        return "critical success" if roll.passed else "critical failure"
    return "pass" if roll.passed else "fail"


def describe_dc(dc: int | None, roll: Roll | RollRecord) -> str:
    return (
        "" if dc is None else f"{'AC' if roll.is_attack and not roll.overrides_ac else 'DC'} {dc}"
    )


def describe_status(status: object) -> str:
    """A status, such as one at 0 hit points, as a phrase to follow the character's name."""
    return f"{'has' if status == FALLEN else 'is'} {status}"


def describe_target_number(roll: RollRecord) -> str:
    """The DC, the target's AC or the opponent's total, or an empty string if there is none."""
    if against := roll.against:
        stress = f" + {roll.stress_counted} stress" if roll.stress_counted else ""
        stress += f" - {against.stress_counted} stress" if against.stress_counted else ""
        return f"{against.character}'s {against.total}{stress}"
    return describe_dc(roll.dc, roll)


def describe_attack(attack: Attack) -> str:
    parts = [describe_save(attack.save)] if attack.save else [f"{attack.bonus:+}", attack.damage]
    parts += ["ranged" * attack.ranged, attack.die and f"on {attack.die}"]
    parts += [f"then {describe_save(attack.then)}"] if attack.then else []
    parts += [f"grapples (escape DC {attack.grapple_dc})"] if attack.grapple_dc else []
    parts += [f"recharge {attack.recharge}+ on a d6"] if attack.recharge else []
    parts += [f"{attack.uses_left} of {attack.per_day} a day"] if attack.per_day else []
    parts += ["spent"] if attack.uses_left == 0 else []
    parts += [f"spends {attack.shares_uses_of}"] if attack.shares_uses_of else []
    return ", ".join(filter(None, [*parts, "and more for the GM" * attack.more]))


def describe_origin(origin: TemplateOrigin) -> str:
    name = origin.name
    return f"like the book's {name}" if origin.is_in_book else f"like {name} at this table"


def describe_damage(amount: object) -> str:
    """An amount or a dice expression as damage, such as '2d6 damage'."""
    return f"{amount} damage"


def describe_damage_roll(expression: str, faces: Sequence[int]) -> str:
    shown = ", ".join(map(str, faces))
    dice = "the dice show" if faces[1:] else "the die shows"
    return f"{expression}; {dice} {shown}" if faces else expression


def describe_damage_on_pass(is_halved: bool) -> str:
    return f"({'half' if is_halved else 'none'} on a pass)"


def describe_save(save: ForcedSave) -> str:
    damage = f" or {save.damage} {describe_damage_on_pass(save.is_halved)}" if save.damage else ""
    condition = f" {'and' if damage else 'or'} {save.condition}" if save.condition else ""
    return f"{save.check.replace('-', ' ')} DC {save.dc}{damage}{condition}"


def describe_effect_update(update: EffectUpdate) -> str:
    name, effect = update.character, update.effect
    if not update.is_gained:
        return f"{effect.name} ends for {name}."
    repeats = ", and saves again at the end of each turn" if effect.repeats else ""
    return f"{name} is {effect.name}{repeats}."


def format_effect_tag(effect: Effect) -> str:
    """An effect's name, with its uses left and whether it is ready."""
    uses = "" if effect.uses is None else f" {effect.uses_left}/{effect.uses}"
    return effect.name + uses + (" (ready)" if effect.armed else "")


def describe_secret_earnings(sheet: Sheet) -> str:
    """What unrevealed secret rolls have earned, or an empty string if nothing."""
    tokens = [format_count(sheet.held.tokens, "token")] if sheet.held.tokens else []
    dice = [f"{die} d{size}" for die, size in sheet.held.dice.items()]
    saves = ["death saves"] if sheet.without_secret_saves.hp_state != sheet.hp_state else []
    return format_list([*tokens, *dice, *saves])


def format_catalogue_entry(entry: CatalogueEntry) -> str:
    """A catalogue entry as one line of a menu."""
    from nsbu_cli.views.effect_sentences import describe_catalogue_entry  # A roll needs none.

    return f"  {entry.name}: {describe_catalogue_entry(entry)}"


class RollCallout(NamedTuple):
    """A notable result of a roll, such as a long chain, with the text of its banner."""

    kind: Literal["chain", "d20", "triumph", "disaster", "adrenaline", "suite", "damage"]
    words: str


# By (is a villain, passed). A villain's critical success is bad news.
_CRITICAL_CALLOUTS = {
    (False, True): RollCallout("triumph", "CRITICAL! What a move"),
    (False, False): RollCallout("disaster", "CRITICAL! That went badly"),
    (True, True): RollCallout("disaster", "CRITICAL!"),
    (True, False): RollCallout("triumph", "FUMBLED!"),
}


def roll_callouts(roll: RollRecord) -> Iterator[RollCallout]:
    chain = roll.chain
    if len(chain) >= _LONG_CHAIN:
        shout = _CHAIN_TITLES[min(len(chain) - _LONG_CHAIN, len(_CHAIN_TITLES) - 1)]
        yield RollCallout("chain", f"{shout}: blew up {len(chain) - 1} times")
    if chain and chain[0].die != chain[-1].die == f"d{LARGEST_DIE}":
        yield RollCallout("d20", f"MAXED OUT: blew up to a d{LARGEST_DIE}")
    if roll.damage is not None:
        fallen = f": {roll.target or roll.character} is down" if roll.fells else ""
        yield RollCallout("damage", describe_damage(roll.damage) + fallen)
    if roll.critical:
        yield _CRITICAL_CALLOUTS[roll.villain, bool(roll.passed)]
    if roll.adrenaline:
        yield adrenaline_callout(str(roll.injury), roll.adrenaline)
    if roll.suites_opened:
        yield RollCallout("suite", f"New abilities to buy: {format_list(roll.suites_opened)}")


def adrenaline_callout(injury: str, tokens: int) -> RollCallout:
    return RollCallout("adrenaline", f"{injury.upper()}: +{tokens} tokens")

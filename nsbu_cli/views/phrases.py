"""Plain words that every front end shares."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from nsbu_cli.actions.framework.results import Origin
from nsbu_cli.common.text_formatting import counted, listed
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.games.catalogue import Listing
from nsbu_cli.rules.games.die_sizes import LARGEST
from nsbu_cli.rules.sheets.attacks import Attack, Save
from nsbu_cli.rules.sheets.effects import Effect, read_effect
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet

_LONG_CHAIN = 3
_WHENS = {"invoked": "when you choose", "pass": "after a pass", "scene-end": "when a scene ends"}
_WHENS |= {
    "after-blow-up": "on the roll after a blow-up",
    "after-injury": "on the roll after an injury",
}
_WHENS |= {"big-win": "after a contest won by more than 10", "always": "always"}
_WHENS |= {"face-1": "when a die shows 1", "face-20": "when a die shows 20"}
_WHENS |= {"double-blow-up": "when a roll blows up twice"}
_FOR = {"ally": "for an ally", "everyone": "for every hero present", "others": "for all the others"}
_PERIODS = {"short-rest": " until a short rest", "long-rest": " until a long rest"}
_CHAINS = ("DOUBLE BLAST", "TRIPLE BLAST", "UNSTOPPABLE", "NEVER STOP BLOWING UP")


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


def verdict_words(roll: RollRecord | Verdict) -> str:
    """A verdict in a word or two. Empty where there is none."""
    if roll.passed is None:
        return ""
    if roll.is_attack:
        return "critical hit" if roll.critical else "hit" if roll.passed else "miss"
    if roll.critical:
        return "critical success" if roll.passed else "critical failure"
    return "pass" if roll.passed else "fail"


def unrolled_words(roll: RollRecord | Roll) -> str:
    return "fails with no roll" if roll.is_doomed else "chooses to fail"


def level_words(roll: RollRecord) -> str:
    """What the roll had to meet. Empty if nothing."""
    if against := roll.against:
        stress = f" + {roll.stress_counted} stress" if roll.stress_counted else ""
        stress += f" - {against.stress_counted} stress" if against.stress_counted else ""
        return f"{against.character}'s {against.total}{stress}"
    return "" if roll.dc is None else f"DC {roll.dc}"


def own_words(roll: RollRecord) -> list[str]:
    """What of a roll was the player's own, and not the GM's or nsbu's."""
    chosen = [own_terms_words(roll.player_chose)] if roll.player_chose else []
    return [*chosen, "own dice"] if roll.own_dice else chosen


def own_terms_words(player_chose: Sequence[str]) -> str:
    """That these terms of a roll were not the GM's."""
    return f"player chose {listed('the DC' if term == 'dc' else term for term in player_chose)}"


def effect_words(effect: Effect) -> str:
    """What it does, when, and what is left of it."""
    parts = [effect.meaning]
    if effect.for_ != "self":
        parts.append(_FOR[effect.for_])
    if effect.text:
        parts.append(effect.text)
    elif effect.when not in ("", effect.usual_when):
        parts.append(_WHENS[effect.when])
    if effect.armed:
        parts.append("ready")
    if effect.price:
        parts.append(f"costs {counted(effect.price, 'token')}")
    if effect.uses:
        period = _PERIODS.get(effect.per or "", f" this {effect.per}" if effect.per else "")
        parts.append(f"{effect.uses_left} of {effect.uses} left{period}")
    if effect.ends_in_round:
        parts.append(f"ends in round {effect.ends_in_round}")
    elif effect.rounds:
        parts.append(f"for {counted(effect.rounds, 'round')}")
    elif effect.until:
        ending = effect.until.replace("-", " ")
        parts.append("for one roll" if ending == "roll" else f"until the {ending} ends")
    return "; ".join(parts)


def attack_words(attack: Attack) -> str:
    parts = [save_words(attack.save)] if attack.save else [f"{attack.bonus:+}", attack.damage]
    parts += ["ranged" * attack.ranged, attack.die and f"on {attack.die}"]
    parts += [f"then {save_words(attack.then)}"] if attack.then else []
    parts += [f"recharge {attack.recharge}+ on a d6"] if attack.recharge else []
    return ", ".join(filter(None, [*parts, "and more for the GM" * attack.more]))


def origin_words(origin: Origin) -> str:
    return (
        f"like the book's {origin.name}"
        if origin.is_in_book
        else f"like {origin.name} at this table"
    )


def save_words(save: Save) -> str:
    on_a_pass = f" ({'half' if save.is_halved else 'none'} on a pass)"
    damage = f" or {save.damage}{on_a_pass}" if save.damage else ""
    return f"{save.check.replace('-', ' ')} DC {save.dc}{damage}"


def effect_tag(effect: Effect) -> str:
    """An effect's name, with its uses left and whether it is ready."""
    uses = "" if effect.uses is None else f" {effect.uses_left}/{effect.uses}"
    return effect.name + uses + (" (ready)" if effect.armed else "")


def held_words(sheet: Sheet) -> str:
    """What secret rolls have earned and the players have not seen. Empty if nothing."""
    tokens = [counted(sheet.held.tokens, "token")] if sheet.held.tokens else []
    dice = [f"{die} d{size}" for die, size in sheet.held.dice.items()]
    saves = ["death saves"] if sheet.as_players_know.vitals != sheet.vitals else []
    return listed([*tokens, *dice, *saves])


def listing_line(listing: Listing) -> str:
    """An entry of the catalogue, for someone who is choosing."""
    pick = "; pick a skill" if listing.pick else ""
    return f"  {listing.name}: {effect_words(read_effect(listing.values))}{pick}"


class Moment(NamedTuple):
    """Something to cheer, and the words to cheer it with."""

    kind: Literal["chain", "d20", "triumph", "disaster", "adrenaline", "suite", "damage"]
    words: str


def moments(roll: RollRecord) -> Iterator[Moment]:
    """The things in a roll that deserve a cheer."""
    chain = roll.chain
    if len(chain) >= _LONG_CHAIN:
        shout = _CHAINS[min(len(chain) - _LONG_CHAIN, len(_CHAINS) - 1)]
        yield Moment("chain", f"{shout}: {len(chain)} dice")
    if chain and chain[0].die != chain[-1].die == f"d{LARGEST}":
        yield Moment("d20", f"MAXED OUT: a d{LARGEST}")
    if roll.damage is not None:
        fallen = f": {roll.target or roll.character} is down" if roll.fells else ""
        yield Moment("damage", f"{roll.damage} damage{fallen}")
    if roll.critical and roll.villain:  # Its triumph is the heroes' disaster.
        yield Moment("disaster", "CRITICAL!") if roll.passed else Moment("triumph", "FUMBLED!")
    elif roll.critical and roll.passed:
        yield Moment("triumph", "CRITICAL! What a move")
    elif roll.critical:
        yield Moment("disaster", "CRITICAL! That went badly")
    if roll.adrenaline:
        yield adrenaline_moment(str(roll.injury), roll.adrenaline)
    if roll.suites_opened:
        yield Moment("suite", f"UNLOCKED, to buy: {listed(roll.suites_opened)}")


def adrenaline_moment(injury: str, tokens: int) -> Moment:
    return Moment("adrenaline", f"{injury.upper()}: +{tokens} tokens")

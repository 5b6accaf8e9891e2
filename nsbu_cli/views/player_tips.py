"""The game, for a player who has never heard of it. It is worded from the table's own rules."""

from collections.abc import Iterator

from nsbu_cli.actions.players.player_view_types import SeenResult
from nsbu_cli.common.text_formatting import counted
from nsbu_cli.rules.games.ruleset import Ruleset


def how_to_play(rules: Ruleset) -> list[str]:
    words, token = rules.words, rules.words.token
    reach = "reach" if rules.ties_pass else "beat"
    lines = [
        "Say what you do. If it is risky, the GM names a check, and you tap it to roll its die. "
        f"To pass, {reach} the GM's number, which is called the DC.",
        f"Every die starts as a d4. On its top number it {words.blows_up}: you roll the next "
        f"larger die too, and add them. The die stays that large {_how_long(rules)}.",
        f"Each roll that ends as a failure earns you {counted(rules.tokens_per_failure, token)}. "
        f"After a later roll, {_price(rules.tokens_per_point)} +1. Reach the top number that way, "
        f"and the die {words.blows_up}.",
    ]
    if rules.help_per_point:
        lines.append(f"On a friend's roll, {_price(rules.help_per_point)} them +1.")
    lines.append(_what_becomes_of_tokens(rules))
    half = " Half skips the roll, and counts as half the die." if rules.may_take_half else ""
    lines.append(f"Adv rolls two dice and keeps the higher, and Dis the lower.{half}")
    if rules.has_hit_points:
        lines.append(
            "An attack is a plain d20, and its DC is the foe's armour (AC). Damage comes off hit "
            "points (hp), and at 0 you are dying."
        )
    if rules.injuries and rules.defense_skill:
        stress = " A nearer miss is stress, which makes the next harder." * rules.has_stress
        lines.append(
            f"Miss a {rules.label(rules.defense_skill)} check by {rules.injury_margin} or more, "
            f"and you are injured. The worst of {len(rules.injuries)} levels is fatal.{stress}"
        )
    return lines


def lessons_of(result: SeenResult) -> Iterator[tuple[str, str]]:
    """What this roll could teach, each under a key, so that a phone says it only once."""
    roll, rules = result.outcome.roll, result.sheet.ruleset
    if roll.chain[1:]:
        yield (
            "blow-up",
            f"Your d{roll.chain[0].size} reached its top number, so it {rules.words.blows_up}: "
            "you roll a larger die too, and add them.",
        )
    if roll.chain and roll.chain[-1].size > roll.chain[0].size and not roll.lender:
        die = rules.label(roll.die_among(result.sheet.die_of))
        yield "grown", f"Your {die} die is now a d{roll.chain[-1].size}, {_how_long(rules)}."
    if roll.credited and result.passed is False and not result.record.adrenaline:
        yield (
            "earned",
            f"Failing earned you {counted(roll.credited, rules.words.token)}. "
            "A roll cannot be saved by the tokens that it earned, so those are for a later one.",
        )
    if result.passed and result.record.dc is not None and any(link.boost for link in roll.chain):
        yield "returned", "A roll that passes in the end earns no token: any that it had goes back."
    if result.options:
        yield "spend", f"You can spend tokens on this roll: {_price(result.purse.price)} +1."


def _how_long(rules: Ruleset) -> str:
    return "for the rest of the session" if rules.dice_reset else "for good"


def _price(tokens: int) -> str:
    return f"{counted(tokens, 'token')} {'buys' if tokens == 1 else 'buy'}"


def _what_becomes_of_tokens(rules: Ruleset) -> str:
    buying = "Tokens also buy abilities. " * rules.has_purchases
    fate = "are lost when the session ends" if rules.tokens_expire else "are kept"
    return f"{buying}Tokens that you do not spend {fate}."

"""The how-to-play guide and tips for new players, generated from the table's ruleset."""

from collections.abc import Iterator

from nsbu_cli.actions.players.player_view_types import PublicRollResult
from nsbu_cli.common.text_formatting import format_count
from nsbu_cli.rules.games.ruleset import Ruleset


def how_to_play(rules: Ruleset) -> list[str]:
    words, price = rules.terminology, _describe_price(rules.tokens_per_point)
    earned = format_count(rules.tokens_per_failure, words.token)
    reach = "reach" if rules.ties_pass else "beat"
    lines = [
        "Say what you do. If it is risky, the GM names a check, and you tap it to roll its die. "
        f"To pass, {reach} the GM's number, which is called the DC.",
        f"Every die starts as a d4. On its highest number it {words.blows_up}: you roll the next "
        f"larger die too, and add them. The die stays that large {_describe_die_duration(rules)}.",
        f"Each roll that ends as a failure earns you {earned}. After a later roll, {price} +1. "
        f"Reach the highest number that way, and the die {words.blows_up}.",
    ]
    if rules.help_per_point:
        lines.append(f"On a friend's roll, {_describe_price(rules.help_per_point)} them +1.")
    buying = "Tokens also buy abilities. " * rules.has_purchases
    fate = "are lost when the session ends" if rules.tokens_expire else "are kept"
    lines.append(f"{buying}Tokens that you do not spend {fate}.")
    half = " Half skips the roll, and counts as half the die." if rules.may_take_half else ""
    lines.append(f"Adv rolls two dice and keeps the higher, and Dis the lower.{half}")
    if rules.has_hit_points:
        lines.append(
            "To attack, you roll a d20 against the foe's armor class (AC). "
            "Damage reduces hit points (hp), and at 0 you are dying."
        )
    if rules.injuries and rules.defense_skill:
        stress = " Failing by less gives you stress, which makes such checks harder."
        defense = rules.check_label(rules.defense_skill)
        lines.append(
            f"Fail a {defense} check by {rules.injury_margin} or more, and you are injured. "
            f"The worst of {len(rules.injuries)} levels is fatal.{stress * rules.has_stress}"
        )
    return lines


def tips_for_roll(result: PublicRollResult) -> Iterator[tuple[str, str]]:
    """The (key, text) tips that apply to a roll. A phone uses the key to show each only once."""
    roll, rules = result.outcome.roll, result.sheet.ruleset
    if roll.chain[1:]:
        die, blows_up = f"d{roll.chain[0].size}", rules.terminology.blows_up
        top = f"Your {die} reached its highest number, so it {blows_up}"
        yield "blow-up", f"{top}: you roll a larger die too, and add them."
    if roll.chain and (size := roll.chain[-1].size) > roll.chain[0].size and not roll.lender:
        die = rules.check_label(roll.rolled_die_name(result.sheet.die_by_check))
        yield "grown", f"Your {die} die is now a d{size}, {_describe_die_duration(rules)}."
    if roll.credited and result.passed is False and not result.record.adrenaline:
        tokens = format_count(roll.credited, rules.terminology.token)
        rule = "You can spend a token on a later roll, but not on the roll that earned it."
        yield "earned", f"Failing earned you {tokens}. {rule}"
    if result.passed and result.record.dc is not None and any(link.boost for link in roll.chain):
        yield "returned", "A roll that ends as a pass earns no tokens, so you return any it earned."
    if result.options:
        price = _describe_price(result.payer.price)
        yield "spend", f"You can spend tokens on this roll: {price} +1."


def _describe_die_duration(rules: Ruleset) -> str:
    return "for the rest of the session" if rules.dice_reset else "for good"


def _describe_price(tokens: int) -> str:
    return f"{format_count(tokens, 'token')} {'buys' if tokens == 1 else 'buy'}"

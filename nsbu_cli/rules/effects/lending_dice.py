"""Lending a die for one roll. The borrower rolls it, and the lender's die grows if it blows up."""

from nsbu_cli.common.error_codes import ErrorCode
from nsbu_cli.common.errors import Refusal
from nsbu_cli.rules.sheets.effect_terms import borrowed_die_term
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.secret_earnings import merge_larger_dice
from nsbu_cli.rules.sheets.sheet import Sheet


def dice_to_lend(holder: Sheet, effect: Effect) -> list[str]:
    return [die for die in holder.all_dice if effect.applies_to([die])]


def lend_die(friend: Sheet, die: str, lender: Sheet, who: str) -> Sheet:
    """Make the friend's next roll of this die use the lender's size. `who` is the lender's id."""
    if die not in friend.all_dice:
        raise Refusal(f"{friend.name} has no {die} to roll.", ErrorCode.DOES_NOT_APPLY)
    does = (borrowed_die_term(lender.size_of(die)),)
    loan = Effect("Borrowed die", "condition", does, (die,), "always", until="roll", lender=who)
    if any(effect.key == loan.key for effect in friend.effects):
        raise Refusal(f"{friend.name} has borrowed a {die} die already.", ErrorCode.NOTHING_TO_DO)
    return friend.with_open_roll(friend.valid_open_roll, effects=[*friend.effects, loan])


def grow_lent_die(roll: Roll, lender: Sheet) -> Sheet:
    """Grow the lender's die to the size that it reached in the borrower's roll."""
    lent = (e.on for e in roll.effects if any(term.rule.is_borrowed for term in e.terms))
    grown = {die: roll.chain[-1].size for die in next(lent) if die in lender.all_dice}
    return lender.with_open_roll(lender.valid_open_roll, dice=merge_larger_dice(lender.dice, grown))

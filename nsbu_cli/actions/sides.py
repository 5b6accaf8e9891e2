"""Reading who meets whom in a contest: 'athletics adv vs krull acrobatics secret'."""

from typing import Any

from nsbu_cli.actions.context import Context
from nsbu_cli.rules.checks.contests import answering_check
from nsbu_cli.rules.checks.grammar import check_length, leading_name, with_check
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Misuse, Refusal, Wording
from nsbu_cli.words.names import by_later_words, meanings
from nsbu_cli.words.requests import request


def declare_contest(
    ctx: Context,
    seat: Seat,
    declared: Declaration,
    words: list[str],
    versus: list[str],
) -> dict[Seat, Declaration]:
    """Words after a second check are the second side's. All others are the first's."""
    roster = ctx.roster
    if not versus:
        raise Misuse("Say who after vs, as in: athletics vs krull.")
    names = [*roster.spellings, *by_later_words(roster.spellings)]
    length = leading_name(versus, lambda name: bool(meanings(name, names))) or 1
    rival, rest = ctx.take(roster.find(" ".join(versus[:length]))), versus[length:]
    if rival is seat:
        message = "{who} cannot be on both sides. Say who acts with {character}."
        raise Refusal(Wording(message, who=seat.name), Code.OWN_ROLL, request("party"))
    declared, plain = declared._replace(takes_no_dc=True), Declaration(takes_no_dc=True)
    if check_length(rest, [rival.sheet]):
        first = with_check(declared, words, [seat.sheet])
        second = with_check(plain, rest, [rival.sheet])
    else:
        first = with_check(declared, [*words, *rest], [seat.sheet])
        second = with_check(plain, [answering_check(first.check, rival.sheet)], [rival.sheet])
    shared_terms: dict[str, Any] = {
        "secret": first.secret or second.secret,
        "note": first.note or second.note,
        "harmless": first.harmless or second.harmless,
    }
    return {seat: first._replace(**shared_terms), rival: second._replace(**shared_terms)}

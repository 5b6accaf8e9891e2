"""Reading who meets whom in a contest: 'athletics adv vs krull acrobatics secret'."""

from typing import Any, NamedTuple

from nsbu_cli.actions.context import Context
from nsbu_cli.rules.checks.contests import answering_check
from nsbu_cli.rules.checks.grammar import check_length, leading_name, with_check
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Misuse, Refusal, Wording
from nsbu_cli.words.names import (
    by_later_words,
    easy_word,
    is_whole_name,
    meanings,
    own_spellings,
    pick,
)
from nsbu_cli.words.requests import request
from nsbu_cli.words.text import quoted

_SHORTEST_START = 3  # So that 'ac' is never taken for Acrobatics.


class Versus(NamedTuple):
    """The words after 'vs': who is met, and the rest."""

    rival: Seat
    rest: list[str]


def read_versus(ctx: Context, seat: Seat, words: list[str], versus: list[str]) -> Versus:
    if not versus:
        raise Misuse("Say who after vs, as in: athletics vs krull.")
    names = [*ctx.roster.spellings, *by_later_words(ctx.roster.spellings)]
    length = leading_name(versus, lambda name: bool(meanings(name, names))) or 1
    rival = ctx.take(ctx.roster.find(" ".join(versus[:length])))
    if rival is seat:
        message = "{who} cannot be on both sides. Say who acts with {character}."
        raise Refusal(Wording(message, who=seat.name), Code.OWN_ROLL, request("party"))
    if not words:
        strikes = [check for check in seat.sheet.ruleset.strikes if check in seat.sheet.die_of]
        check = [*strikes, *seat.sheet.die_of][0]
        likely = request("roll", seat.name, check=[check, "vs", *versus])
        raise Refusal(f"Say which check {seat.name} rolls.", Code.UNKNOWN_CHECK, likely)
    return Versus(rival, versus[length:])


def foe_for_a_player(ctx: Context, seat: Seat, check: str, typed: str) -> Versus:
    """Any other name is refused alike, so that no answer tells of a villain who is not there."""
    foes = {foe.name: foe for foe in ctx.roster.foes}
    if len(found := meanings(typed, own_spellings(foes))) != 1:
        raise Refusal("There is no such foe in the fight.", Code.UNKNOWN_CHARACTER)
    foe = ctx.take(foes[found[0]])
    checks = [answering_check(check, foe.sheet), seat.sheet.die_of[check], *foe.sheet.die_of]
    return Versus(foe, [next(each for each in checks if each in foe.sheet.die_of)])


def counter_as_dc(versus: Versus) -> list[str] | None:
    """The words that follow the check, if they name a counter of the rival's as its DC."""
    sheet, rest = versus.rival.sheet, versus.rest
    counters = own_spellings(sheet.counters)
    length = leading_name(rest, lambda name: is_whole_name(name, counters))
    if not length or is_whole_name(" ".join(rest[:length]), sheet.spellings):
        return None
    counter = pick(" ".join(rest[:length]), counters, "counter")
    return ["dc", str(sheet.counters[counter].value), *rest[length:]]


def declare_contest(
    seat: Seat, declared: Declaration, words: list[str], versus: Versus
) -> dict[Seat, Declaration]:
    """Words after a second check are the second side's. All others are the first's."""
    (rival, rest), theirs = versus, versus.rival.sheet
    declared, plain = declared._replace(takes_no_dc=True), Declaration(takes_no_dc=True)
    is_check = check_length(rest, [theirs, seat.sheet])
    if is_check and len(rest[0]) < _SHORTEST_START and not is_whole_name(rest[0], theirs.spellings):
        message = f"{rival.name} has no counter or check {quoted(rest[0])}."
        setting = request("track", rival.name, name=rest[0], amount=15)
        raise Refusal(message, Code.UNKNOWN_COUNTER, setting)
    if is_check:
        first = with_check(declared, words, [seat.sheet])
        second = with_check(plain, rest, [theirs])
    else:
        first = with_check(declared, [*words, *rest], [seat.sheet])
        check = answering_check(first.check, theirs)
        if check not in theirs.die_of:
            die = seat.sheet.die_of[check]
            other = die if die in theirs.die_of else next(iter(theirs.die_of))
            phrase = [*words, "vs", easy_word(rival.name), other]
            message = f"{rival.name} has no check {quoted(check)}. Name the one that they roll."
            raise Refusal(message, Code.UNKNOWN_CHECK, request("roll", seat.name, check=phrase))
        second = plain._replace(check=check)
    shared_terms: dict[str, Any] = {
        "secret": first.secret or second.secret,
        "note": first.note or second.note,
        "harmless": first.harmless or second.harmless,
    }
    return {seat: first._replace(**shared_terms), rival: second._replace(**shared_terms)}

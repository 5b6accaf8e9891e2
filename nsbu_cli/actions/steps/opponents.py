"""Reading whom a check is against: 'athletics adv vs krull acrobatics', 'longsword vs goblin'."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from nsbu_cli.actions.machinery.context import Context
from nsbu_cli.rules.checks.contests import (
    answering_check,
    as_a_defense,
    check_forced_on_foe,
    with_own_effects,
)
from nsbu_cli.rules.checks.grammar import check_length, leading_name, split_at_versus, with_check
from nsbu_cli.rules.conditions import with_openings
from nsbu_cli.rules.sheets.attacks import AC
from nsbu_cli.rules.sheets.check_names import possible_checks
from nsbu_cli.rules.sheets.roll import Declaration, Target
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Misuse, Refusal, Wording
from nsbu_cli.words.names import (
    easy_word,
    is_whole_name,
    meanings,
    own_spellings,
    pick,
    slug,
)
from nsbu_cli.words.requests import request
from nsbu_cli.words.text import listed, quoted

_SHORTEST_START = 3  # So that 'ac' is never taken for Acrobatics.


class Versus(NamedTuple):
    """The words after 'vs': who is met, and the rest."""

    rival: Seat
    rest: list[str]


def read_sides(
    ctx: Context, seat: Seat, words: Sequence[str], declared: Declaration, foe: str | None = None
) -> dict[Seat, Declaration]:
    """One character's roll, or both sides of a contest. `foe` stands for 'vs' and a name."""
    _require_in_game(seat, words)
    words, after = split_at_versus(words, seat.sheet)
    if foe is None and after is None:
        return {seat: with_check(declared, words, [seat.sheet])}
    versus = read_versus(ctx, after or []) if foe is None else Versus(foe_named(ctx, foe), [])
    if versus.rival is seat:
        message = "{who} cannot be on both sides. Say who acts with {character}."
        raise Refusal(Wording(message, who=seat.name), Code.OWN_ROLL, request("party"))
    words = words or [_usual_attack(seat, after or [])]
    if _is_an_attack(seat, words):
        aimed = _aimed(ctx, seat, declared, words, versus)
        return {seat: with_openings(aimed, seat.sheet, versus.rival.sheet)}
    if (against := _counter_as_dc(versus)) is not None:
        return {seat: with_check(declared, [*words, *against], [seat.sheet])}
    if versus.rest[:1] == [AC] and not versus.rival.sheet.ruleset.has_hit_points:
        raise versus.rival.sheet.ruleset.lacks("AC")
    return _declare_contest(ctx, seat, declared, words, versus)


def read_for_a_group(
    ctx: Context, seats: Sequence[Seat], words: Sequence[str], declared: Declaration
) -> Declaration:
    """What they all roll. Any who lack the check are named, so that none is left out unsaid."""
    if not check_length(words, [seat.sheet for seat in seats]):
        _require_in_game(seats[0], words)
    terms = _shared_terms(ctx, seats, words, declared)
    if lacking := [seat.name for seat in seats if terms.check not in seat.sheet.die_of]:
        ctx.warn(f"Left out, with no check {quoted(terms.check)}: {listed(lacking)}.")
    return terms


def _require_in_game(seat: Seat, words: Sequence[str]) -> None:
    """Refuse the rolls that come with hit points, in a game that has none."""
    sheet, said = seat.sheet, slug(" ".join(words[:2]))
    if sheet.ruleset.has_hit_points or not said.startswith(("death-sav", "attack")):
        return
    if not check_length(words, [sheet]):
        raise sheet.ruleset.lacks("attack rolls" if said.startswith("attack") else "death saves")


def _shared_terms(
    ctx: Context, seats: Sequence[Seat], words: Sequence[str], declared: Declaration
) -> Declaration:
    """They may attack together, but a contest is one against one."""
    before, after = split_at_versus(words, seats[0].sheet)
    if after is None:
        return with_check(declared, words, [seat.sheet for seat in seats])
    first = next((seat for seat in seats if _is_an_attack(seat, before)), seats[0])
    [terms, *second_side] = read_sides(ctx, first, words, declared).values()
    if second_side:
        alone = request("roll", first.name, check=words)
        raise Refusal("A contest is one against one, so take them in turn.", Code.BAD_PHRASE, alone)
    if terms.target and terms.target.who in (seat.who for seat in seats):
        raise Refusal(f"{terms.target.name} cannot be on both sides.", Code.OWN_ROLL)
    return terms


def read_versus(ctx: Context, versus: list[str]) -> Versus:
    if not versus:
        raise Misuse("Say who after vs, as in: athletics vs krull.")
    if versus[0] == "the" and versus[1:] and not ctx.roster.meanings(" ".join(versus[:2])):
        versus = versus[1:]
    length = leading_name(versus, lambda name: bool(ctx.roster.meanings(name))) or 1
    return Versus(ctx.take(ctx.roster.find(" ".join(versus[:length]))), versus[length:])


def foe_named(ctx: Context, typed: str) -> Seat:
    """To a player any other name is refused alike, so that no answer tells of a hidden villain."""
    if not ctx.is_player:
        return ctx.take(ctx.find(typed))
    foes = {foe.name: foe for foe in ctx.roster.foes}
    if len(found := meanings(typed, own_spellings(foes))) != 1:
        raise Refusal("There is no such foe in the fight.", Code.UNKNOWN_CHARACTER)
    return ctx.take(foes[found[0]])


def _usual_attack(seat: Seat, versus: list[str]) -> str:
    """A villain's first. A hero who has a choice must make it."""
    sheet = seat.sheet
    rolled = [name for name, attack in sheet.attacks.items() if not attack.save]
    if rolled and (sheet.villain or len(sheet.attacks) == 1):
        return rolled[0]
    strikes = [check for check in sheet.ruleset.strikes if check in sheet.die_of]
    check = [*sheet.attacks, *strikes, *sheet.die_of][0]
    likely = request("roll", seat.name, check=[check, "vs", *versus])
    raise Refusal(f"Say which check {seat.name} rolls.", Code.UNKNOWN_CHECK, likely)


def _is_an_attack(seat: Seat, words: Sequence[str]) -> bool:
    name = " ".join(words[: check_length(words, [seat.sheet])])
    return any(check in seat.sheet.attacks for check in possible_checks(name, seat.sheet.spellings))


def _aimed(
    ctx: Context, seat: Seat, declared: Declaration, words: list[str], versus: Versus
) -> Declaration:
    """The target's AC is the DC, unless the GM names another."""
    rival, rest = versus.rival, versus.rest[versus.rest[:1] == [AC] :]
    if ctx.is_player:
        declared = declared._replace(dc=None, player_chose=())
    declared = declared._replace(target=Target(rival.who, rival.name))
    with suppress(Refusal):  # A note is read only after a DC.
        if (terms := with_check(declared, [*words, *rest], [seat.sheet])).dc is not None:
            return terms
    if AC not in rival.sheet.counters:
        message = f"{rival.name} has no AC to attack."
        raise Refusal(message, Code.UNKNOWN_COUNTER, request("edit", rival.name, ac=15))
    declared = declared._replace(dc=rival.sheet.counters[AC].value)
    return with_check(declared, [*words, *rest], [seat.sheet])


def _counter_as_dc(versus: Versus) -> list[str] | None:
    """The words that follow the check, if they name a counter of the rival's as its DC."""
    sheet, rest = versus.rival.sheet, versus.rest
    counters = own_spellings(sheet.counters)
    length = leading_name(rest, lambda name: is_whole_name(name, counters))
    if not length or is_whole_name(" ".join(rest[:length]), sheet.spellings):
        return None
    counter = pick(" ".join(rest[:length]), counters, "counter")
    return ["dc", str(sheet.counters[counter].value), *rest[length:]]


def _declare_contest(
    ctx: Context, seat: Seat, declared: Declaration, words: list[str], versus: Versus
) -> dict[Seat, Declaration]:
    """Words after a second check are the second side's. All others are the first's."""
    (rival, rest), theirs = versus, versus.rival.sheet
    declared, second = declared._replace(takes_no_dc=True), Declaration(takes_no_dc=True)
    is_check = check_length(rest, [theirs, seat.sheet])
    if is_check and len(rest[0]) < _SHORTEST_START and not is_whole_name(rest[0], theirs.spellings):
        message = f"{rival.name} has no counter or check {quoted(rest[0])}."
        setting = request("track", rival.name, name=rest[0], amount=15)
        raise Refusal(message, Code.UNKNOWN_COUNTER, setting)
    first = with_check(declared, words if is_check else [*words, *rest], [seat.sheet], theirs)
    if is_check:
        second = with_check(second, rest, [theirs], seat.sheet)
    first, second = with_own_effects((seat.sheet, first), (theirs, second))
    forced = check_forced_on_foe(seat.sheet, first)
    if is_check:
        second = second if forced else as_a_defense(second, first.check, theirs)
    else:
        check = forced or answering_check(first.check, theirs)
        second = second._replace(check=_as_they_can(ctx, check, seat, words, rival))
    if forced and second.check != forced:
        message = f"That effect has {rival.name} roll {forced}, and not {second.check}."
        raise Refusal(message, Code.DOES_NOT_APPLY)
    shared_terms: dict[str, Any] = {
        "secret": first.secret or second.secret,
        "note": first.note or second.note,
        "harmless": first.harmless or second.harmless,
    }
    second = second._replace(is_defense=bool(forced), **shared_terms)
    return {seat: first._replace(**shared_terms), rival: second}


def _as_they_can(ctx: Context, check: str, seat: Seat, words: list[str], rival: Seat) -> str:
    """For a check that the rival lacks, the GM names another. A player gets the likeliest."""
    if check in rival.sheet.die_of:
        return check
    die = seat.sheet.die_of[check]
    other = die if die in rival.sheet.die_of else next(iter(rival.sheet.die_of))
    if ctx.is_player:
        return other
    phrase = [*words, "vs", easy_word(rival.name), other]
    message = f"{rival.name} has no check {quoted(check)}. Name the one that they roll."
    raise Refusal(message, Code.UNKNOWN_CHECK, request("roll", seat.name, check=phrase))

"""From a line typed at the table to the words of an ordinary command."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from nsbu_cli.cli.completion import all_checks, seat_meant
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.dice.notation import looks_like_dice
from nsbu_cli.rules.checks.applying import effect_spellings
from nsbu_cli.rules.checks.grammar import check_length, checks_named
from nsbu_cli.rules.games.known import DEFAULT_GAME
from nsbu_cli.rules.sheets.sheet import Sheet, stand_in
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import by_later_words, is_whole_name, meanings, nearest, own_spellings
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import as_integer

ALIASES = {"spend": "spend-tokens"}
_NAME_WORDS = 8
_PICKS_WHO = ("-c", "--character", "--all")


class Order(NamedTuple):
    words: list[str]
    speaker: Path | None = None  # The sheet of the character named in front.


def command_named(word: str) -> str | None:
    word = word.lower().removeprefix("/")
    name = ALIASES.get(word, word)
    return name if name in COMMANDS else None


def sure_command(words: list[str]) -> list[str] | None:
    """A command's whole name beats a check or a character, whole or begun."""
    name = command_named(words[0])
    return [name, *words[1:]] if name else None


def expand(words: list[str], roster: Roster, sitting: Sitting) -> Order:
    """Read a line that starts with no sure command."""
    active = usual_seat(roster, sitting)
    usual = _sheet_of(active)
    phrase = _before_options(words)
    checks = checks_named(phrase, [usual])
    is_whole = is_whole_name(words[0], [*roster.spellings, *effect_spellings(usual)])
    if len(checks) == 1 and not (is_whole and not is_whole_name(words[0], usual.spellings)):
        return Order(["roll", *words])
    named = list(_names_in_front(words, roster, exact=bool(checks)))
    for name, rest in named[:1]:
        if len(meanings(name, roster.spellings)) == 1:
            seat = roster.find(name)
            if order := _plain_reading(seat, rest):
                return order
    anyones = [seat.sheet for seat in roster.playable]
    is_anyones = checks_named(phrase[:1], anyones) or checks_named(phrase, anyones)
    if is_anyones and any(word.startswith(_PICKS_WHO) for word in words):
        return Order(["roll", *words])

    for name, rest in named:
        with suppress(Refusal):
            seat = roster.find(name)
            if order := _plain_reading(seat, rest):
                return order
            if reading := _reading(_sheet_of(seat), rest):
                return Order(reading, seat.path)
    if reading := _reading(usual, words):
        is_logged = reading[0] == "dice" and active and not active.problem
        return Order(reading, active.path if active and is_logged else None)
    for roller in filter(None, map(roster.by_who.get, roster.state.rollers)):
        if meanings(" ".join(_effect_name(words)), effect_spellings(_sheet_of(roller))):
            return Order(["invoke", *words])
    for name, rest in named[:1]:
        return Order(["roll", *rest], roster.find(name).path)
    if is_anyones or check_length(words, anyones):
        return Order(["roll", *words])
    known = [*own_spellings([*COMMANDS, *all_checks(roster), "help", "quit"]), *roster.spellings]
    near = nearest(words[0], known)
    guess = f" Did you mean {near}?" if near else "\nTry: help"
    raise Refusal(f"{quoted(words[0])} is no command, check or character.{guess}", Code.BAD_PHRASE)


def usual_seat(roster: Roster, sitting: Sitting) -> Seat | None:
    """Who a line with no name is for."""
    return seat_meant(roster, None, sitting)


def _names_in_front(
    words: list[str], roster: Roster, *, exact: bool
) -> Iterator[tuple[str, list[str]]]:
    """Each way to part a name from the rest: by starts of names, then by their later words."""
    most = min(len(_before_options(words)), _NAME_WORDS)
    for spellings in (roster.spellings, by_later_words(roster.spellings)):
        for length in range(most, 0, -1):
            name = " ".join(words[:length])
            if roster.named(name) if exact else meanings(name, spellings):
                yield name, words[length:]


def _plain_reading(seat: Seat, rest: list[str]) -> Order | None:
    if not rest:
        return Order(["use", seat.file])
    if command := sure_command(rest):
        return Order(command, seat.path)
    if checks_named(_before_options(rest), [_sheet_of(seat)]):
        return Order(["roll", *rest], seat.path)
    return None


def _reading(sheet: Sheet, words: list[str]) -> list[str] | None:
    effect, effects = " ".join(_effect_name(words)), effect_spellings(sheet)
    if is_whole_name(effect, effects):
        return ["invoke", *words]
    counters = own_spellings(sheet.counters)
    moves = words[1:] and as_integer(words[-1].partition("/")[0]) is not None
    if moves and is_whole_name(" ".join(words[:-1]), counters):
        return ["track", *words]
    if check_length(words, [sheet]):
        return ["roll", *words]
    if meanings(effect, effects):
        return ["invoke", *words]
    return ["dice", *words] if looks_like_dice(" ".join(words)) else None


def _effect_name(words: list[str]) -> list[str]:
    return list(takewhile(lambda word: word not in ("faces", "seed"), _before_options(words)))


def _before_options(words: list[str]) -> list[str]:
    return list(takewhile(lambda word: not word.startswith("-"), words))


def _sheet_of(seat: Seat | None) -> Sheet:
    return seat.sheet if seat and not seat.problem else stand_in(DEFAULT_GAME)

"""From a line typed at the table to the words of an ordinary command."""

import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from nsbu_cli.cli.completion import all_checks, seat_meant
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.rules.checks.declaring import checks_named
from nsbu_cli.rules.games.known import DEFAULT_GAME
from nsbu_cli.rules.odds.forecast import stand_in
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import meanings, nearest, own_spellings
from nsbu_cli.words.text import quoted

ALIASES = {"spend": "spend-tokens"}
_NAME_WORDS = 8

# A quote counts only around a whole word, so O'Brien and C:\Users are read as typed.
_WORD = re.compile(r"""(--[\w-]+=)?(?:"([^"]*)"|(?<![^\s=])'([^']*)')(?!\S)|\S+""")


class Order(NamedTuple):
    words: list[str]
    speaker: Path | None = None  # The sheet of the character named in front.


def split_line(line: str) -> list[str]:
    words = [
        found[0] if found.lastindex is None else (found[1] or "") + found[found.lastindex]
        for found in _WORD.finditer(line)
    ]
    return words[1:] if words[:1] == ["nsbu"] else words


def command_named(word: str) -> str | None:
    name = ALIASES.get(word.lower(), word.lower())
    return name if name in COMMANDS else None


def expand(words: list[str], roster: Roster, sitting: Sitting) -> Order:
    """Read a line that starts with no command: as a check if it can be, else as a character."""
    phrase = list(takewhile(lambda word: not word.startswith("-"), words))
    usual = usual_seat(roster, sitting)
    checks = checks_named(phrase, [_sheet_of(usual)])
    if len(checks) == 1:
        return Order(["roll", *words])
    for length in range(min(len(phrase), _NAME_WORDS), 0, -1):
        name, rest = " ".join(words[:length]), words[length:]
        if meanings(name, roster.spellings) and not (checks and not roster.named(name)):
            return _for_character(roster.find(name), rest)
    anyones = [seat.sheet for seat in roster.playable]
    if checks or checks_named(phrase[:1], anyones) or checks_named(phrase, anyones):
        return Order(["roll", *words])
    known = [*own_spellings([*COMMANDS, *all_checks(roster), "help", "quit"]), *roster.spellings]
    near = nearest(words[0], known)
    guess = f"Did you mean {near}?" if near else "Try: help"
    raise Refusal(f"{quoted(words[0])} is no command, check or character. {guess}")


def usual_seat(roster: Roster, sitting: Sitting) -> Seat | None:
    """Who a line with no name is for."""
    with suppress(Refusal):
        return seat_meant(roster, None, sitting)
    return None


def _for_character(seat: Seat, rest: list[str]) -> Order:
    if not rest:
        return Order(["use", seat.file])
    if command := command_named(rest[0]):
        return Order([command, *rest[1:]], seat.path)
    return Order(["roll", *rest], seat.path)


def _sheet_of(seat: Seat | None) -> Sheet:
    return seat.sheet if seat and not seat.problem else stand_in(DEFAULT_GAME)

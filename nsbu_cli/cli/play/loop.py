"""Running lines one after another through the ordinary commands."""

import io
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout

from nsbu_cli.cli.app import dispatch
from nsbu_cli.cli.hints import Hints, command_words
from nsbu_cli.cli.output import print_aside, print_json
from nsbu_cli.cli.play.bare_options import with_dashes
from nsbu_cli.cli.play.shorthand import Order, command_named, expand, sure_command
from nsbu_cli.cli.play.splitting import split_line
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.dice.notation import looks_like_dice
from nsbu_cli.table.folder import find_folder
from nsbu_cli.table.seat import Seat
from nsbu_cli.table.table import Table
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import meanings
from nsbu_cli.words.requests import request
from nsbu_cli.words.text import printable_lines
from nsbu_cli.words.values import as_integer, whole_number

_SHORTHAND = """\
dex 15             roll against a DC
stealth adv 15 +2  with edge, bonus
dex 9 up the wall  with a note
fight hard         a Flux difficulty
jen stealth 20     for someone else
jen                switch character
1                  take a listed choice
spend 2 from bob   no dashes needed
dex save 12 all    everyone rolls
str vs krull       a contest
lucky              invoke an effect
vic hp -7          move a counter
2d6+3              ordinary dice
help roll          about one command
quit               leave (or Ctrl-D)
"""


def play_lines(lines: Iterable[str], sitting: Sitting) -> None:
    for line in lines:
        try:
            if len(line) > limits.LINE_LENGTH:
                raise Refusal(f"A line holds at most {limits.LINE_LENGTH:,} characters.")
            if "\0" in line:
                raise Refusal("That line holds a null character. Send play its lines as UTF-8.")
            words = split_line(line)
            if [word.lower() for word in words] in (["quit"], ["exit"]):
                return
            if words:
                _run(words, sitting)
        except Refusal as refusal:
            message = str(Hints(in_play=True).worded(refusal))
            if sitting.as_json:
                print_json({"error": printable_lines(message), "code": refusal.code})
            else:
                print_aside(message)
        except KeyboardInterrupt:
            print_aside("")


def piped_lines() -> Iterator[str]:
    """The rest of a line that is too long is dropped, so that it takes no memory."""
    most = limits.LINE_LENGTH + 2
    while line := sys.stdin.readline(most):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = sys.stdin.readline(most)
        yield line.removeprefix("\ufeff").removesuffix("\n")


def _run(words: list[str], sitting: Sitting) -> None:
    if words[0].lower() in ("help", "?", "-h", "--help"):
        if not words[1:]:
            _print_help(_overview(), sitting)
            return
        words = [f"/{words[1]}" if command_named(words[1]) else words[1], "--help"]
    standing = sitting.picks
    order = _read_order(words, sitting)
    sitting.picks = []
    try:
        _dispatch(with_dashes(order.words), sitting, str(order.speaker) if order.speaker else None)
    except Refusal:
        sitting.picks = standing  # A slip of the fingers is not moving on.
        raise


def _read_order(words: list[str], sitting: Sitting) -> Order:
    if command := sure_command(words):
        return Order(command)
    number = as_integer(words[0])
    is_bare_number = number is not None and (not words[1:] or words[1].startswith("--"))
    if is_bare_number and number in range(1, len(sitting.picks) + 1):
        return _take_offer(words, sitting)
    roster = Table(find_folder(sitting.folder)).peek()
    is_name = roster.named(words[0]) if is_bare_number else meanings(words[0], roster.spellings)
    if number is not None and not (is_name or looks_like_dice(" ".join(words))):
        return _take_offer(words, sitting)
    return expand(words, roster, sitting)


def _take_offer(words: list[str], sitting: Sitting) -> Order:
    if not sitting.picks:
        raise Refusal("There are no choices to pick from.", way_out=request("spend"))
    choice = whole_number(words[0], limits.Span(1, len(sitting.picks)), "a choice")
    path, roll, step = sitting.picks[choice - 1]
    if Seat(path).sheet.live_roll != roll:
        raise Refusal(
            "That roll has changed since the choices were listed.", way_out=request("spend")
        )
    command = command_words(step._replace(character=None))
    return Order([command[0], *words[1:], *command[1:]], path)


def _dispatch(words: list[str], sitting: Sitting, speaker: str | None) -> None:
    if not sitting.as_json:
        dispatch(words, sitting, speaker)
        return
    with redirect_stdout(io.StringIO()) as output:
        dispatch(words, sitting, speaker)
    answer = output.getvalue()
    if answer.startswith("{"):
        print(answer, end="")
    else:  # Typer prints a command's help itself, as text.
        _print_help(answer, sitting)


def _overview() -> str:
    names = ", ".join(name for name in COMMANDS if name != "play")
    width = shutil.get_terminal_size().columns
    return "\n".join(
        [_SHORTHAND, *textwrap.wrap(f"Commands: {names}", width, break_on_hyphens=False)]
    )


def _print_help(text: str, sitting: Sitting) -> None:
    if sitting.as_json:
        print_json({"help": text})
    else:
        print(text)

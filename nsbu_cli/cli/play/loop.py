"""Running lines one after another through the ordinary commands."""

import io
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout

from nsbu_cli.cli.app import dispatch
from nsbu_cli.cli.completion import seat_meant
from nsbu_cli.cli.grammar.lines import Line, read_line, with_command
from nsbu_cli.cli.grammar.speech import OF_THE_TABLE, rephrased
from nsbu_cli.cli.grammar.subjects import alone
from nsbu_cli.cli.hints import Hints, command_words
from nsbu_cli.cli.output import print_aside, print_json
from nsbu_cli.cli.play.splitting import split_line
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.dice.notation import looks_like_dice
from nsbu_cli.table.folder import find_folder
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.table.table import Table
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import meanings
from nsbu_cli.words.requests import request
from nsbu_cli.words.text import printable_lines
from nsbu_cli.words.values import as_integer, whole_number

_SHORTHAND = """\
dex 15               roll against a DC
stealth adv 15 +2    with edge, bonus
dex 9 up the wall    with a note
wits 9 secret        or: note secret ...
fight hard           a Flux difficulty
jen stealth 20       for someone else
everyone sneak 6     all the heroes
jen and vic sneak 6  or some of them
str vs krull         a contest
axe vs goblin        a 5e attack
ask jen sneak 8      for her phone
answer all           roll what is asked
1                    take a listed choice
spend 2 from bob     no dashes needed
lucky                invoke an effect
vic hp -7            move a counter
give vic 2 tokens    hand out tokens
show jen             a name after it
jen                  switch character
2d6+3                ordinary dice
help roll            about one command
quit                 leave (or Ctrl-D)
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
        words = [*(with_command(words[1:]) or words[1:])[:1], "--help"]
    line, standing = _read(words, sitting), sitting.picks
    sitting.picks = []
    try:
        _dispatch(line, sitting)
    except Refusal:
        sitting.picks = standing  # A slip of the fingers is not moving on.
        raise


def _read(words: list[str], sitting: Sitting) -> Line:
    command = rephrased(words, OF_THE_TABLE) or with_command(words)
    if command and command[0] != "use" and command[:2] != ["roll", "for"]:
        return Line(command)
    roster, number = Table(find_folder(sitting.folder)).peek(), as_integer(words[0])
    if number is not None and not words[0].startswith(("+", "-")):
        is_bare = not words[1:] or words[1].lstrip("-") in ("faces", "seed", "manual", "json")
        is_name = roster.named(words[0]) if is_bare else meanings(words[0], roster.spellings)
        is_listed = is_bare and 1 <= number <= len(sitting.picks)
        if is_listed or (is_bare and not (is_name or looks_like_dice(" ".join(words)))):
            return _take_choice(words, sitting, roster)
    return read_line(words, roster, seat_meant(roster, None, sitting))


def _take_choice(words: list[str], sitting: Sitting, roster: Roster) -> Line:
    if not sitting.picks:
        raise Refusal("There are no choices to pick from.", way_out=request("spend"))
    choice = whole_number(words[0], limits.Span(1, len(sitting.picks)), "a choice")
    path, roll, step = sitting.picks[choice - 1]
    if Seat(path).sheet.live_roll != roll:
        message = "That roll has changed since the choices were listed."
        raise Refusal(message, way_out=request("spend"))
    name, *rest = command_words(step._replace(character=None))
    cut = rest.index("--") if "--" in rest else len(rest)
    return Line(
        [name, *rest[:cut], *words[1:], *rest[cut:]], alone(roster.in_file(path.name), roster)
    )


def _dispatch(line: Line, sitting: Sitting) -> None:
    if not sitting.as_json:
        dispatch(line.words, sitting, line.subject)
        return
    with redirect_stdout(io.StringIO()) as output:
        dispatch(line.words, sitting, line.subject)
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

"""Running lines one after another through the ordinary commands."""

import io
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from itertools import takewhile

from nsbu_cli.cli.app import obey, system_errors_refused
from nsbu_cli.cli.hints import Hints
from nsbu_cli.cli.output import print_aside, print_json
from nsbu_cli.cli.play.hearing import hear, is_leaving
from nsbu_cli.cli.play.suggesting import Offer, one_by_one, with_suggestions
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.cli.understanding import Heard
from nsbu_cli.views.choices import Choice
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.text import printable_lines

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
    for line in takewhile(lambda line: not is_leaving(line), lines):
        try:
            if line.strip():
                _run(line, sitting)
        except Refusal as refusal:
            _refuse(refusal, line, sitting)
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


def _run(line: str, sitting: Sitting) -> None:
    with system_errors_refused():
        heard, standing, offered = hear(line, sitting), sitting.picks, sitting.suggestions
        if not (heard.command and heard.command.name == "explain"):
            sitting.picks, sitting.suggestions = [], ()
        try:
            _obey(heard, sitting)
        except Refusal:
            sitting.picks = standing  # A slip of the fingers is not moving on.
            raise
    taken = int(line) - 1 if line.strip().isdecimal() else -1
    offer = offered[taken] if 0 <= taken < len(offered) else None
    if heard.run and heard.run.conversation.saved:
        sitting.last_change = offer or line
    if isinstance(offer, Offer):
        play_lines(offer.then, sitting)
    elif not offered:
        _carry_over(standing, taken, sitting)


def _carry_over(picks: list[Choice], taken: int, sitting: Sitting) -> None:
    """After one of the saves that a blow calls for, the others are still to be made."""
    if sitting.as_json or not 0 <= taken < len(picks):
        return
    others = [pick for place, pick in enumerate(picks) if pick.is_due and place != taken]
    if not picks[taken].is_due:  # The roll that was changed has listed its own again.
        others = [pick for pick in others if any(pick is owed for owed in sitting.owed)]
    sitting.owed = others
    for pick in others:
        sitting.picks.append(pick)
        print(f" {len(sitting.picks)}  {pick.character.name}, {pick.words}")


def _obey(heard: Heard, sitting: Sitting) -> None:
    if not heard.command:
        _print_help(_overview(), sitting)
    elif heard.run:
        obey(heard, sitting)
    else:
        with redirect_stdout(io.StringIO()) as output:  # Typer prints a command's help itself.
            obey(heard, sitting)
        _print_help(output.getvalue().rstrip("\n"), sitting)


def _refuse(refusal: Refusal, line: str, sitting: Sitting) -> None:
    hints = Hints(in_play=True)
    refusal = hints.worded(refusal)
    if line.strip().isdigit() and sitting.suggestions:  # The list on the screen still stands.
        refusal.suggestions = sitting.suggestions
    elif not refusal.suggestions:
        with_suggestions(refusal, line, sitting)
    sitting.suggestions = (
        one_by_one(refusal.suggestions) if sitting.as_json else refusal.suggestions
    )
    message = printable_lines(str(refusal))
    if sitting.as_json:
        print_json({"error": message, "code": refusal.code, "suggestions": sitting.suggestions})
        return
    print_aside(message)
    _list_suggestions(sitting)


def _list_suggestions(sitting: Sitting) -> None:
    for number, suggestion in enumerate(sitting.suggestions, 1):
        print_aside(
            f" {number}  {suggestion.words if isinstance(suggestion, Offer) else suggestion}"
        )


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

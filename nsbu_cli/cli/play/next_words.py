"""The words that may come next on a line at the table."""

from copy import copy

import typer

from nsbu_cli.cli.completion import all_checks, character_words
from nsbu_cli.cli.play.shorthand import command_named, usual_seat
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS, built_command
from nsbu_cli.rules.sheets.check_names import possible_checks
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.names import easy_word, meanings


def suggestions(words: list[str], roster: Roster, sitting: Sitting) -> list[str]:
    seat, openers = usual_seat(roster, sitting), ["help", "quit", *character_words(roster)]
    if words and _names_someone(words[0], roster, seat):
        seat, words, openers = roster.find(words[0]), words[1:], []
    if not words:
        checks = seat.sheet.die_of if seat else all_checks(roster)
        return [*checks, *_held(seat), *(seat.sheet.counters if seat else ()), *COMMANDS, *openers]
    if words[0] == "help":
        return list(COMMANDS)
    name = command_named(words[0])
    found = _from_command(name or "roll", words[-1], sitting, seat)
    if name is None:  # The check is typed already.
        difficulties = list(seat.sheet.ruleset.difficulties) if seat else []
        options = [word for word in found if word[0] == "-"]
        return (
            found if words[-1][0] == "-" else [*difficulties, "adv", "dis", *_held(seat), *options]
        )
    return found


def _held(seat: Seat | None) -> list[str]:
    return [easy_word(effect.name) for effect in seat.sheet.effects] if seat else []


def _names_someone(word: str, roster: Roster, usual: Seat | None) -> bool:
    is_check = usual and len(possible_checks(word, usual.sheet.spellings)) == 1
    return not (command_named(word) or is_check) and len(meanings(word, roster.spellings)) == 1


def _from_command(name: str, previous: str, sitting: Sitting, seat: Seat | None) -> list[str]:
    """Ask the command's own parameters, so that play completes just what the shell does."""
    command = built_command(name)
    speaking = copy(sitting)
    speaking.speaker = str(seat.path) if seat else None
    ctx = typer.Context(command, obj=speaking)
    flags = {flag: p for p in command.params for flag in p.opts if flag.startswith("-")}
    if previous in flags and not getattr(flags[previous], "is_flag", False):
        return [item.value for item in flags[previous].shell_complete(ctx, "")]
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    return [item.value for p in arguments for item in p.shell_complete(ctx, "")] + list(flags)

"""From a command's words to what they ask for. Nothing is changed, thrown or printed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from nsbu_cli.actions.machinery.context import HEROES
from nsbu_cli.cli.command import Command
from nsbu_cli.cli.grammar.subjects import Subject
from nsbu_cli.cli.grammar.words import Reading
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.cli.run import Run
from nsbu_cli.rules.checks.grammar import check_length, is_for_all
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.table import Table
from nsbu_cli.words.errors import Misuse, Refusal
from nsbu_cli.words.frozen import FrozenDict
from nsbu_cli.words.requests import Request, request
from nsbu_cli.words.values import is_quoted


class Line(NamedTuple):
    words: Sequence[str]  # A command's name, and the words after it.
    subject: Subject | None = None  # Who was named in front of it.


class Heard(NamedTuple):
    """What a line asks for. With no `run` that is help, on the command if there is one."""

    command: Command | None = None
    run: Run | None = None
    options: Mapping[str, Any] = FrozenDict()  # Those of the command's dialogue.
    warning: str | None = None

    @property
    def request(self) -> Request | None:
        return self.run.request if self.run and self.command and self.command.actions else None


def understand(line: Line, sitting: Sitting, roster: Roster | None = None) -> Heard:
    """`roster` is the sitting's table, if that has been read already."""
    command = COMMANDS[line.words[0]]
    said, flags = command.part_flags(line.words[1:])
    if (given := command.plain_values(flags)) is None:
        if any(flag[0] in ("-h", "--help") for flag in flags):
            return Heard(command)
        from nsbu_cli.cli.parsers import parse

        given = parse(command, [word for flag in flags for word in flag], sitting)
        if not isinstance(given, dict):
            return Heard()
    *others, named = given.pop("character", [None])
    run = Run(sitting, named, given.pop("dir", None))
    flagged = given | ({} if named is None else {"character": named})
    seated = cache(
        lambda: roster if roster and roster.folder == run.folder else Table(run.folder).peek()
    )
    try:
        options = _fill_in(run, command, Reading(command, said, seated), flagged, line.subject)
        if command.name == "roll":
            run.request = _kind_of_roll(run.request, seated)
    except Refusal as refusal:
        raise run.hint.worded(refusal, command.options.values()) from None
    warning = "Only the last -c counts. For several characters, use --who ann,bob."
    return Heard(command, run, options, warning if others else None)


def _fill_in(
    run: Run, command: Command, reading: Reading, flagged: dict[str, Any], subject: Subject | None
) -> dict[str, Any]:
    """Give the run its request and switches. The values left over are its dialogue's."""
    given = reading.values(flagged, subject)
    if "dir" in given:
        raise Misuse("Give the table's folder with its dashes: --dir.")
    run.as_json |= given.pop("json", False)
    run.is_sure, run.is_manual = given.pop("yes", False), given.pop("manual", False)
    if run.is_manual:
        given.setdefault("faces", [])
    if command.actions:
        run.request = command.request(reading.actions, given)
    return {name: value for name, value in given.items() if name in command.dialogue_values}


def _kind_of_roll(asked: Request, roster: Callable[[], Roster]) -> Request:
    """One hero's check, a group's, or ordinary dice."""
    values, words = asked.values, asked.values.get("check", ())
    if asked.action == "roll" and is_for_all(words, _sheets_at(roster)):
        if "faces" in values:
            raise Misuse("--faces and --manual give one chain, so they do not go with all.")
        return asked._replace(action="roll_all").giving(who=HEROES)
    if not values.keys() <= {"check", "secret", "seed", "faces"}:
        return asked
    from nsbu_cli.dice.notation import looks_like_dice  # A roll with a flag for its DC needs none.

    if not looks_like_dice(" ".join(words)) or check_length(words, [*_sheets_at(roster)]):
        return asked
    labels = (f'"{word}"' if is_quoted(word) and word[:2].isalpha() else word for word in words[1:])
    dice = {name: values.get(name) for name in ("secret", "seed", "faces")}
    return request("dice", asked.character, expression=" ".join([words[0], *labels]), **dice)


def _sheets_at(roster: Callable[[], Roster]) -> Iterator[Sheet]:
    """They are read only if they are needed."""
    yield from (seat.sheet for seat in roster().playable)

"""Telling a check from a group's and from ordinary dice."""

from collections.abc import Iterator

from nsbu_cli.actions.context import HEROES
from nsbu_cli.cli.run import Run
from nsbu_cli.dice.notation import looks_like_dice
from nsbu_cli.rules.checks.grammar import check_length, is_for_all
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.table import Table
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.requests import request


def roll(run: Run) -> None:
    values = run.request.values
    words = values.get("check", ())
    sheets = _sheets_at(run)
    if is_for_all(words, sheets) and run.request.action == "roll":
        if "faces" in values:
            raise Misuse("--faces and --manual give one chain, so they do not go with all.")
        run.request = run.request._replace(action="roll_all").giving(who=HEROES)
    elif (
        len(values) == 1 and looks_like_dice(" ".join(words)) and not check_length(words, [*sheets])
    ):
        run.request = request("dice", run.character, expression=" ".join(words))
        dice(run)
        return
    run.carry_out()


def dice(run: Run) -> None:
    expression, _, last = run.request.values.get("expression", "").rpartition(" ")
    if expression and last.lower() == "secret":
        run.request = run.request.giving(expression=expression, secret=True)
    run.carry_out()


def _sheets_at(run: Run) -> Iterator[Sheet]:
    yield from (seat.sheet for seat in Table(run.folder).peek().playable)


DIALOGUES = {"roll": roll, "dice": dice}

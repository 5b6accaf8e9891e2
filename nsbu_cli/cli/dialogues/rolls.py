"""Telling a check from a group's and from ordinary dice."""

from collections.abc import Iterable, Iterator, Sequence

from nsbu_cli.actions.context import HEROES
from nsbu_cli.cli.run import Run
from nsbu_cli.rules.checks.grammar import check_length, is_for_all
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.table import Table
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.requests import request
from nsbu_cli.words.values import is_quoted


def roll(run: Run) -> None:
    values = run.request.values
    words = values.get("check", ())
    sheets = _sheets_at(run)
    if is_for_all(words, sheets) and run.request.action == "roll":
        if "faces" in values:
            raise Misuse("--faces and --manual give one chain, so they do not go with all.")
        run.request = run.request._replace(action="roll_all").giving(who=HEROES)
    elif values.keys() <= {"check", "secret", "seed", "faces"} and _are_dice(words, sheets):
        expression = " ".join([words[0], *map(_in_its_quotes, words[1:])])
        dice = {name: values.get(name) for name in ("secret", "seed", "faces")}
        run.request = request("dice", run.request.character, expression=expression, **dice)
    run.carry_out()


def _in_its_quotes(word: str) -> str:
    return f'"{word}"' if is_quoted(word) and word[:2].isalpha() else word


def _are_dice(words: Sequence[str], sheets: Iterable[Sheet]) -> bool:
    from nsbu_cli.dice.notation import looks_like_dice  # A roll with a flag for its DC needs none.

    return looks_like_dice(" ".join(words)) and not check_length(words, [*sheets])


def _sheets_at(run: Run) -> Iterator[Sheet]:
    yield from (seat.sheet for seat in Table(run.folder).peek().playable)


DIALOGUES = {"roll": roll}

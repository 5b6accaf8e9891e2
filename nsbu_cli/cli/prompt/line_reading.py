"""From a line at the prompt to requests. Enter and the preview both start here."""

import re
from collections.abc import Sequence

from nsbu_cli.cli.registry import GRAMMAR
from nsbu_cli.cli.state import Sitting
from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.value_parsing import whole_number
from nsbu_cli.parser.lines import parse_arguments, parse_line
from nsbu_cli.parser.outcomes import Outcome, Parsed
from nsbu_cli.parser.scope import Scope
from nsbu_cli.parser.tokens import Line
from nsbu_cli.rules.sheets.attacks import PLAIN_D20
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.table_folder import find_folder
from nsbu_cli.storage.transactions import Table

_CHOICE = r"([0-9]{1,9})(?:\s+((?:--?)?(?:faces|rolled|seed|manual|json)\b.*))?"
_DICE_GIVEN = ("faces", "their_faces", "seed", "manual")


def is_blank(text: str) -> bool:
    return text.strip()[:1] in ("", "#")


def read_line(text: str, sitting: Sitting, roster: Roster | None = None) -> Outcome:
    """It changes nothing. `roster` is the table, if that has been read already."""
    if len(text) > limits.LINE_LENGTH:
        raise Refusal(f"A line holds at most {limits.LINE_LENGTH:,} characters.")
    if "\0" in text:
        raise Refusal("That line holds a null character. Send play its lines as UTF-8.")
    text = re.sub(r"^(?:nsbu\s+|/(?=[a-z]))", "", text.strip())
    words = [token.text if token.stem else "" for token in Line(text).tokens] if "-" in text else []
    if text == "?" or ({"-h", "--help"} & {*words[:3]} and words[0] != "explain"):
        return Parsed(
            (Request("help", None, {"topic": " ".join(w for w in words if w[:1] != "-")}),)
        )
    if "--dir" in words[:-1]:
        roster = Table(find_folder(Line(text).tokens[words.index("--dir") + 1].text)).peek()
    scope = Scope(roster or Table(find_folder(sitting.folder)).peek(), sitting.usual_character)
    if (choice := re.fullmatch(_CHOICE, text)) and _is_a_choice(choice[1], sitting, scope.roster):
        if not sitting.suggestions:
            return parse_arguments(_picked(choice[1], sitting), text, GRAMMAR, scope)
        line = sitting.suggestions[_index(choice[1], sitting.suggestions)]
        return read_line(f"{line} {choice[2] or ''}", sitting, scope.roster)
    outcome = parse_line(text, GRAMMAR, scope)
    if not isinstance(outcome, Parsed):
        return outcome
    steps = {"again": _repeated, "correct": _corrected}
    if any(asked.action in steps for asked in outcome.requests[1:]):
        raise Refusal("Give that a line of its own.", Code.BAD_PHRASE)
    first, *others = outcome.requests
    if first.action not in steps:
        return outcome
    if not sitting.last_line:
        raise Refusal("There is no earlier line to go back to.", Code.NOTHING_TO_DO)
    return outcome._replace(requests=(*steps[first.action](first, sitting, scope.roster), *others))


def _is_a_choice(number: str, sitting: Sitting, roster: Roster) -> bool:
    return 1 <= int(number) <= len(sitting.suggestions or sitting.picks) or not roster.named(number)


def _index(number: str, choices: Sequence[object]) -> int:
    return whole_number(number, limits.Span(1, len(choices)), "a choice") - 1


def _picked(number: str, sitting: Sitting) -> Request:
    if not sitting.picks:
        raise Refusal("There are no choices to pick from.", way_out=request("spend"))
    _, step, (sheet, path, *_), is_due = sitting.picks[_index(number, sitting.picks)]
    if not is_due and Seat(path).sheet.live_roll != sheet.open_roll:
        message = "That roll has changed since the choices were listed."
        raise Refusal(message, way_out=request("spend"))
    values = {name: value for name, value in step.values.items() if value is not None}
    return request(step.action, step.character or str(path), **values)


def _repeated(again: Request, sitting: Sitting, _: Roster) -> list[Request]:
    """The last line with new dice, and for someone else if one is named."""
    dropped = (*_DICE_GIVEN, "who") if again.character else _DICE_GIVEN
    return [
        request(
            asked.action.removesuffix("_all" * bool(again.character)),
            again.character or asked.character,
            **values,
        )
        for asked in sitting.last_line
        for values in [{k: v for k, v in asked.values.items() if k not in dropped}]
    ]


def _corrected(correction: Request, sitting: Sitting, roster: Roster) -> list[Request]:
    """Take the last line back, and run it again with another number or for someone else."""
    last, *others = sitting.last_line
    if others or not roster.state.undo or roster.state.undo[-1][0] != sitting.last_entry:
        message = "Only a single change can be corrected, and only while it is the table's last."
        raise Refusal(message, Code.CHANGED_SINCE)
    if correction.character:
        return [request("undo"), last._replace(character=correction.character)]
    if (check := correction.values.get("check")) and last.action == "roll":
        die_of = roster.rollers[0].sheet.die_of
        if die_of.get(check) == die_of.get(last.values["check"]) != PLAIN_D20:
            return [request("amend", last.character, check=check)]  # The faces still count.
        return [request("undo"), last.giving(check=check)]
    number = correction.values.get("now", check)
    numbers = [
        name for name, value in last.values.items() if name != "seed" and _holds_one_number(value)
    ]
    if last.action == "roll" and numbers == ["dc"] and "faces" not in last.values:
        return [request("amend", last.character, dc=number)]
    if check or len(numbers) != 1 or last.action in ("roll", "roll_all"):
        message = (
            f"It is not clear what {number} replaces. Say dc {number}, or undo and type it again."
        )
        raise Refusal(message, Code.BAD_PHRASE)
    old = last.values[numbers[0]]
    new = number if isinstance(old, int) else re.sub("[0-9]+", str(number), old)
    return [request("undo"), last.giving(**{numbers[0]: new})]


def _holds_one_number(value: object) -> bool:
    is_amount = isinstance(value, str) and re.fullmatch(r"[+-]?[0-9]+( \w+)*", value)
    return bool(is_amount) or type(value) is int

"""Turning a prompt line into requests, including numbered choices, repeats and corrections."""

import re
from collections.abc import Mapping, Sequence

from nsbu_cli.cli.registry import GRAMMAR
from nsbu_cli.cli.state import CliState
from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import is_exact_match, match_names
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.parser.lines import parse_arguments, parse_line
from nsbu_cli.parser.outcomes import Outcome, Parsed
from nsbu_cli.parser.scope import Scope
from nsbu_cli.parser.tokens import Line
from nsbu_cli.parser.vocabulary import is_grammar_word
from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.sheets.attacks import PLAIN_D20
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.table_folder import find_table_folder
from nsbu_cli.storage.transactions import Table

_CHOICE_PATTERN = r"([0-9]{1,9})(?:\s+((?:--?)?(?:faces|rolled|seed|manual|json)\b.*))?"
_DICE_PARAMETERS = ("faces", "their_faces", "seed", "manual")


def is_blank_or_comment(text: str) -> bool:
    return text.strip()[:1] in ("", "#")


def parse_prompt_line(text: str, state: CliState, roster: Roster | None = None) -> Outcome:
    """Parse a line for Enter or the preview. Pass `roster` to avoid reading the table again."""
    if len(text) > limits.LINE_LENGTH:
        raise Refusal(f"A line can have at most {limits.LINE_LENGTH:,} characters.")
    if "\0" in text:
        raise Refusal("That line contains a null character. Input to play must be UTF-8.")
    text = re.sub(r"^(?:nsbu\s+|/(?=[a-z]))", "", text.strip())
    words = [token.text if token.stem else "" for token in Line(text).tokens] if "-" in text else []
    if text == "?" or ({"-h", "--help"} & {*words[:3]} and words[0] != "explain"):
        return Parsed(
            (Request("help", None, {"topic": " ".join(w for w in words if w[:1] != "-")}),)
        )
    if "--dir" in words[:-1]:
        roster = Table(
            find_table_folder(Line(text).tokens[words.index("--dir") + 1].text)
        ).read_unlocked()
    scope = Scope(
        roster or Table(find_table_folder(state.folder)).read_unlocked(),
        state.default_character,
    )
    if (choice := re.fullmatch(_CHOICE_PATTERN, text)) and _is_a_choice(
        choice[1], state, scope.roster
    ):
        if not state.suggestions:
            return parse_arguments(_request_for_choice(choice[1], state), text, GRAMMAR, scope)
        line = state.suggestions[_parse_choice_index(choice[1], state.suggestions)]
        return parse_prompt_line(f"{line} {choice[2] or ''}", state, scope.roster)
    outcome = parse_line(_line_for_answer(text, state.answers) or text, GRAMMAR, scope)
    if not isinstance(outcome, Parsed):
        return outcome
    steps = {"again": _repeat_last_line, "correct": _correct_last_line}
    if any(parsed_request.action in steps for parsed_request in outcome.requests[1:]):
        message = "That cannot follow another command. Type it on a line of its own."
        raise Refusal(message, ErrorCode.BAD_PHRASE)
    first, *others = outcome.requests
    if first.action not in steps:
        return outcome
    if not state.last_requests:
        raise Refusal("There is no earlier line to repeat or correct.", ErrorCode.NOTHING_TO_DO)
    return outcome._replace(requests=(*steps[first.action](first, state, scope.roster), *others))


def _line_for_answer(text: str, answers: Mapping[str, str]) -> str | None:
    """If the text answers the question that was just asked, return the completed line."""
    typed = text.lower().removeprefix("with ")
    full_names = [(name, answers[short]) for short, name in ABILITIES.items() if short in answers]
    spellings = [(word.removeprefix("with "), line) for word, line in answers.items()] + full_names
    if len(found := match_names(typed, spellings)) != 1:
        return None
    is_an_abbreviation = len(typed) >= 3 and not is_grammar_word(typed)
    return found[0] if is_an_abbreviation or is_exact_match(typed, spellings) else None


def _is_a_choice(number: str, state: CliState, roster: Roster) -> bool:
    return 1 <= int(number) <= len(state.suggestions or state.choices) or not roster.find_exact(
        number
    )


def _parse_choice_index(number: str, choices: Sequence[object]) -> int:
    return parse_int_in_range(number, limits.IntRange(1, len(choices)), "a choice") - 1


def _request_for_choice(number: str, state: CliState) -> Request:
    if not state.choices:
        raise Refusal("There are no choices to pick from.", way_out=request("spend"))
    _, step, (sheet, path, *_), is_due, _ = state.choices[
        _parse_choice_index(number, state.choices)
    ]
    if not is_due and CharacterFile(path).sheet.valid_open_roll != sheet.open_roll:
        message = "That roll has changed since the choices were listed."
        raise Refusal(message, way_out=request("spend"))
    values = {name: value for name, value in step.values.items() if value is not None}
    return request(step.action, step.character or str(path), **values)


def _repeat_last_line(again: Request, state: CliState, _: Roster) -> list[Request]:
    """Return the last line's requests with new dice, for another character if one is named."""
    dropped = (*_DICE_PARAMETERS, "who") if again.character else _DICE_PARAMETERS
    return [
        request(
            parsed_request.action.removesuffix("_all" * bool(again.character)),
            again.character or parsed_request.character,
            **values,
        )
        for parsed_request in state.last_requests
        for values in [{k: v for k, v in parsed_request.values.items() if k not in dropped}]
    ]


def _correct_last_line(correction: Request, state: CliState, roster: Roster) -> list[Request]:
    """Return requests that redo the last line with another number, check or character."""
    last, *others = state.last_requests
    if others or not roster.log_index.undo or roster.log_index.undo[-1][0] != state.last_entry_id:
        message = "Only the latest change can be corrected. Undo it, and type the line again."
        raise Refusal(message, ErrorCode.CHANGED_SINCE)
    if correction.character:
        return [request("undo"), last._replace(character=correction.character)]
    if (check := correction.values.get("check")) and last.action == "roll":
        die_of = roster.rollers[0].sheet.die_by_check
        if die_of.get(check) == die_of.get(last.values["check"]) != PLAIN_D20:
            return [request("amend", last.character, check=check)]  # The faces still count.
        return [request("undo"), last.giving(check=check)]
    number = correction.values.get("now", check)
    numbers = [
        name for name, value in last.values.items() if name != "seed" and _is_single_number(value)
    ]
    if last.action == "roll" and numbers == ["dc"] and "faces" not in last.values:
        return [request("amend", last.character, dc=number)]
    if check or len(numbers) != 1 or last.action in ("roll", "roll_all"):
        message = (
            f"It is not clear what {number} replaces. Type dc {number}, or undo and type it again."
        )
        raise Refusal(message, ErrorCode.BAD_PHRASE)
    old = last.values[numbers[0]]
    new = number if isinstance(old, int) else re.sub("[0-9]+", str(number), old)
    return [request("undo"), last.giving(**{numbers[0]: new})]


def _is_single_number(value: object) -> bool:
    is_amount = isinstance(value, str) and re.fullmatch(r"[+-]?[0-9]+( \w+)*", value)
    return bool(is_amount) or type(value) is int

"""What a line at the prompt asks for. The preview, the suggestions and Enter all ask this."""

import re

from nsbu_cli.actions.machinery.context import HEROES
from nsbu_cli.cli.completion import seat_meant
from nsbu_cli.cli.grammar.lines import read_line, with_command
from nsbu_cli.cli.grammar.subjects import alone
from nsbu_cli.cli.hints import command_words
from nsbu_cli.cli.play.splitting import split_line
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.cli.understanding import Heard, Line, understand
from nsbu_cli.dice.notation import looks_like_dice
from nsbu_cli.table.folder import find_folder
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.table.table import Table
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.requests import Request, request
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import Quoted, as_integer, whole_number

_FOR_THE_TABLE = ("end_session", "end_scene", "rest")  # Unless someone is named.
_WITH_A_NUMBER = ("faces", "seed", "manual", "json")


def hear(text: str, sitting: Sitting, roster: Roster | None = None) -> Heard:
    """It changes nothing. `roster` is the table, if that has been read already."""
    if len(text) > limits.LINE_LENGTH:
        raise Refusal(f"A line holds at most {limits.LINE_LENGTH:,} characters.")
    if "\0" in text:
        raise Refusal("That line holds a null character. Send play its lines as UTF-8.")
    words = split_line(text)
    if not words or is_leaving(text):
        return Heard()
    if words[0].lower() in ("help", "?", "-h", "--help"):
        return _help_on(words[1:])
    if words[0].lower() == "explain" and words[1:]:  # Its line keeps its own quotes and flags.
        explained = re.split("explain", text, maxsplit=1, flags=re.IGNORECASE)[1]
        return understand(Line(["explain", Quoted(explained.strip())]), sitting)
    roster = roster or Table(find_folder(sitting.folder)).peek()
    if not _is_a_choice(words, sitting, roster):
        line = read_line(words, roster, seat_meant(roster, None, sitting))
    elif sitting.suggestions:
        chosen = sitting.suggestions[_chosen(words[0], len(sitting.suggestions))]
        return hear(" ".join([chosen, *words[1:]]), sitting, roster)
    else:
        line = _picked(words, sitting, roster)
    return hear_line(line, sitting, roster)


def hear_line(line: Line, sitting: Sitting, roster: Roster) -> Heard:
    heard = understand(line, sitting, roster)
    if heard.run and heard.request:
        heard.run.request = _for_the_table(heard.request)
    return heard


def is_leaving(text: str) -> bool:
    return text.lower().split() in (["quit"], ["exit"])


def _help_on(words: list[str]) -> Heard:
    if not words:
        return Heard()
    if command := with_command(words):
        return Heard(COMMANDS[command[0]])
    raise Refusal(
        f"There is no command {quoted(words[0])}. Type help for all of them.", word=words[0]
    )


def _for_the_table(asked: Request) -> Request:
    values = dict(asked.values)
    if asked.character is not None:
        return asked
    if asked.action in _FOR_THE_TABLE and "who" not in values:
        return asked.giving(who=HEROES)
    check, who = values.pop("check", ()), values.pop("who", [HEROES])
    is_a_roll = asked.action in ("roll", "roll_all")
    is_initiative = is_a_roll and " ".join(check).lower() in ("initiative", "init")
    if is_initiative and who in (HEROES, [HEROES]) and values.keys() <= {"seed", "secret"}:
        return request("start_turns", **values)
    return asked


def _is_a_choice(words: list[str], sitting: Sitting, roster: Roster) -> bool:
    number = as_integer(words[0])
    if number is None or words[0].startswith(("+", "-")):
        return False
    if words[1:] and words[1].lstrip("-") not in _WITH_A_NUMBER:
        return False
    is_listed = 1 <= number <= len(sitting.suggestions or sitting.picks)
    return is_listed or not (roster.named(words[0]) or looks_like_dice(" ".join(words)))


def _chosen(typed: str, choices: int) -> int:
    return whole_number(typed, limits.Span(1, choices), "a choice") - 1


def _picked(words: list[str], sitting: Sitting, roster: Roster) -> Line:
    if not sitting.picks:
        raise Refusal("There are no choices to pick from.", way_out=request("spend"))
    _, step, (sheet, path, *_), is_due = sitting.picks[_chosen(words[0], len(sitting.picks))]
    if not is_due and Seat(path).sheet.live_roll != sheet.open_roll:
        message = "That roll has changed since the choices were listed."
        raise Refusal(message, way_out=request("spend"))
    name, *rest = command_words(step._replace(character=None))
    cut = rest.index("--") if "--" in rest else len(rest)
    return Line(
        [name, *rest[:cut], *words[1:], *rest[cut:]], alone(roster.in_file(path.name), roster)
    )

"""The words that may come next on a line at the table."""

from nsbu_cli.cli.completion import all_checks, character_words, seat_meant, words_for
from nsbu_cli.cli.grammar.lines import with_command
from nsbu_cli.cli.hints import flag_for
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.rules.sheets.check_names import possible_checks
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.names import easy_word, meanings


def suggestions(words: list[str], roster: Roster, sitting: Sitting) -> list[str]:
    seat, openers = seat_meant(roster, None, sitting), ["help", "quit", *character_words(roster)]
    if words and _names_someone(words[0], roster, seat):
        seat, words, openers = roster.find(words[0]), words[1:], []
    if not words:
        checks = seat.sheet.die_of if seat else all_checks(roster)
        return [*checks, *_held(seat), *(seat.sheet.counters if seat else ()), *COMMANDS, *openers]
    if words[0] == "help":
        return list(COMMANDS)
    name = next(iter(with_command(words) or ()), None)
    found = _from_command(name or "roll", words[-1], roster, seat)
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
    return not (with_command([word]) or is_check) and len(meanings(word, roster.spellings)) == 1


def _from_command(name: str, previous: str, roster: Roster, seat: Seat | None) -> list[str]:
    command = COMMANDS[name]
    flags = {flag_for(value): value for value in command.options.values()}
    if (value := flags.get(previous)) and value.option and value.type is not bool:
        return words_for(value.option.holds, roster, seat)
    arguments = [v for a in command.actions[:1] for v in a.values.values() if v.is_argument]
    steps = [word for action in command.actions for word in action.words[1:]]
    named = [w for v in arguments if v.option for w in words_for(v.option.holds, roster, seat)]
    people = character_words(roster) if "character" in command.options else []
    return [*steps, *named, *(people if not arguments else ()), *flags]

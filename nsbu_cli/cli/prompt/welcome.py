"""The prompt's greeting. At an empty table, it asks for the game and shows first steps."""

from contextlib import suppress

from nsbu_cli.actions.framework.dispatch import perform
from nsbu_cli.cli.command_formatting import CommandFormatter
from nsbu_cli.cli.state import CliState
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import escape_unprintable, format_count, format_list
from nsbu_cli.rules.games.definitions import GAMES
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.transactions import Table
from nsbu_cli.views.terminal.screen import Screen
from nsbu_cli.views.terminal.table_summary import table_summary

_HELP_HINT = "Type help for more, undo to undo a line, or quit."


class Welcome:
    """Offers the games as numbered suggestions, so the GM can type any other command instead."""

    def __init__(self, table: Table, state: CliState) -> None:
        self._table = table
        self._state = state
        self._awaits_game = False

    def greet(self) -> None:
        roster = self._table.read_unlocked()
        if roster.characters:
            here = _count_characters(roster)
            print(escape_unprintable(f"This table has {here}, in {self._table.folder}."))
            if roster.log_index.offset:
                self._print_summary(roster)
            print(f"Type a name and a check to roll it. {_HELP_HINT}")
        elif roster.chosen_game:
            _print_starter_examples(roster.game)
        else:
            self._ask_the_game()

    def after_line(self) -> None:
        """Show the first steps once a game is chosen, or ask again if the table is still empty."""
        if not self._awaits_game:
            return
        roster = self._table.read_unlocked()
        if roster.chosen_game and not roster.characters:
            _print_starter_examples(roster.game)
        self._awaits_game = not (roster.chosen_game or roster.characters)
        if self._awaits_game and not self._state.suggestions:
            self._ask_the_game()

    def _print_summary(self, roster: Roster) -> None:
        screen = Screen(CommandFormatter(at_prompt=True))
        with suppress(Refusal, OSError):  # The prompt must open, and its commands report the fault.
            party = perform(request("party", wait=False), self._table.folder)
            screen.show(table_summary(party, roster, screen.width))

    def _ask_the_game(self) -> None:
        print("Which game? Type its number.")
        for number, game in enumerate(GAMES.values(), 1):
            print(f" {number}  {game.name}: {game.tagline}")
        self._state.answers = {name: f"game {name}" for name in GAMES}
        self._state.suggestions = tuple(self._state.answers.values())
        self._awaits_game = True


def _count_characters(roster: Roster) -> str:
    heroes, playable = len(roster.heroes), len(roster.playable)
    others = {"villain": playable - heroes, "unreadable sheet": len(roster.characters) - playable}
    counts = [format_count(count, noun) for noun, count in others.items() if count]
    return format_list([f"{heroes} {'hero' if heroes == 1 else 'heroes'}", *counts])


def starter_examples(game: Ruleset) -> dict[str, str]:
    """Return example lines for a new table, each mapped to its purpose."""
    check = "stealth" if game.has_scores else "stunts"
    return {
        "hero Jen" + " like rogue" * game.has_hit_points: "add a hero",
        f"jen {check} {'hard' if game.difficulties else 6}": "roll a check for her",
        "serve lan": "let friends join and roll on their phones",
    }


def _print_starter_examples(game: Ruleset) -> None:
    print("To start a session, type these three lines:")
    for line, purpose in starter_examples(game).items():
        print(f"  {line:<21}{purpose}")
    print(_HELP_HINT)

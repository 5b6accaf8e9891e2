"""The tables that the examples are typed at, and a prompt to type them into."""

import io
import json
from contextlib import redirect_stdout

from nsbu_cli.actions.framework.context import PlayerPolicy
from nsbu_cli.actions.players.table_snapshot import TableWatcher
from nsbu_cli.cli.prompt.line_reading import parse_prompt_line
from nsbu_cli.cli.prompt.loop import run_lines
from nsbu_cli.cli.prompt.preview import describe_parsed_line, with_suggestions
from nsbu_cli.cli.state import CliState
from nsbu_cli.common.errors import Refusal
from nsbu_cli.parser.outcomes import Parsed
from nsbu_cli.storage.transactions import Table

# Each table with heroes ends with an open roll by the active one.
SETUP = {
    "empty": "help",
    "5e": """new fighter Brann; new rogue Pip; new wizard Wyn; new cleric Sera; add 2 goblins
        add ogre; clock alarm 4; pip gain Prone; wyn gain Concentrating; brann track hp -10
        sera gain Poisoned; award 6 all; use brann; brann roll dex 15 faces 2""",
    "boss": """new fighter Brann; add kraken; add ghost; add adult red dragon
        turns start order brann,kraken,ghost,dragon; brann roll dex 15 faces 2""",
    "flux": """game flux; hero Ana tokens 6; hero Bo tokens 6; hero Nyx; villain Krull all d8
        villain Goon count 2; bo injure; use ana; ana roll wits faces 2""",
    "classic": """game classic; hero Jen tokens 9; hero Vic tokens 6; hero Kip; villain Krull all d8
        villain Goon count 2; jen gain Lucky; jen gain Inspiring; kip injure
        jen gain "La Familia: Skill Die"; use vic; vic roll wits 9 faces 1""",
}


class Prompt:
    """One run of `play --json`."""

    def __init__(self, folder):
        self.folder = folder
        self.cli_state = CliState(at_prompt=True, as_json=True, folder=str(folder))

    def enter(self, line):
        """The answer, or None if the line gets none."""
        with redirect_stdout(io.StringIO()) as out:
            run_lines([line], self.cli_state)
        return json.loads(out.getvalue() or "null")

    def do(self, *lines):
        """Enter lines that must succeed, and return the last answer."""
        for line in lines:
            answer = self.enter(line)
            assert "error" not in answer, (line, answer)
        return answer

    def parse(self, line):
        """The line's requests, or else its refusal."""
        try:
            outcome = parse_prompt_line(line, self.cli_state)
        except Refusal as refusal:
            return refusal
        return outcome.requests if isinstance(outcome, Parsed) else outcome.refusal()

    def preview(self, line):
        """The preview's text, or else the refusal with the choices that it would list."""
        outcome = None
        try:
            outcome = parse_prompt_line(line, self.cli_state)
            return describe_parsed_line(outcome, self.cli_state)
        except Refusal as refusal:
            return with_suggestions(refusal, outcome, self.cli_state)

    def done_or_offered(self, line):
        """By line, the requests that Enter would carry out or offer as numbered choices."""
        preview = self.preview(line)
        lines = preview.suggestions if isinstance(preview, Refusal) else [line]
        parsed = {each: self.parse(each) for each in lines}
        return {each: found for each, found in parsed.items() if not isinstance(found, Refusal)}

    def roster(self):
        return Table(self.folder).read_unlocked()

    def sheet(self, name):
        return self.roster().find(name).sheet

    def state(self):
        """Every sheet, and the table's counters."""
        roster = self.roster()
        return {character.name: character.sheet for character in roster.characters}, dict(
            roster.clocks.counters
        )

    def players_view(self):
        return TableWatcher(self.folder, PlayerPolicy()).snapshot()

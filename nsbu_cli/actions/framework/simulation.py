"""Runs requests on a table in memory, as fast as the rules allow."""

import random
from collections.abc import Callable, Sequence
from typing import Any

from nsbu_cli.actions.framework.context import Context, Result
from nsbu_cli.actions.framework.dispatch import perform_in
from nsbu_cli.actions.framework.results import SheetChange
from nsbu_cli.common.errors import UsageError
from nsbu_cli.common.requests import Request
from nsbu_cli.dice.face_sources import PlaceholderDice, use_placeholder_dice
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import LogEntry
from nsbu_cli.storage.roster import Roster


class Simulation:
    """A table that is never saved, and whose dice all come from one seed.

    Results have no differences, spend options or offers, and there is no history to undo.
    Rosters are never modified, so assigning an earlier one to `roster` restarts from there.
    """

    def __init__(self, roster: Roster, seed: int | None = None) -> None:
        self.roster = roster
        self._dice = _SeededDice(seed)
        self._context = _SimulatedContext(roster.folder)

    def perform(self, request: Request) -> Any:
        """Run a request as the GM, and return its result. A `Refusal` leaves `roster` as it was."""
        self._context.begin(self.roster)
        with use_placeholder_dice(self._dice):
            result = perform_in(self._context, request)
        self.roster = self._context.roster_after
        return result


class _SeededDice(PlaceholderDice):
    def __init__(self, seed: int | None) -> None:
        super().__init__(extend_lists=False)
        self._generator = random.Random(seed)

    def throw(self, size: int) -> int:
        return self._generator.randint(1, size)


class _SimulatedContext(Context):
    """A context that applies the pending changes to a roster, and skips what is only shown."""

    is_simulated = True

    def begin(self, roster: Roster) -> None:
        self._roster, self.roster_after = roster.copy(), roster
        self._warnings.clear()
        self._session.warnings.clear()

    def run_and_save(
        self, command: str, apply: Callable[[], Result], *, dry_run: bool = False
    ) -> Result:
        result = super().run_and_save(command, apply, dry_run=True)
        if not dry_run:
            self.roster_after = self.pending.build_roster()
        return result

    def transact(self, plan: Callable[[], tuple[Sequence[LogEntry], Result]]) -> Result:
        raise UsageError("A simulation has no history to change.")

    def read_unlocked(self) -> Roster:
        return self.roster

    def use_character(self, file: CharacterFile) -> CharacterFile:
        _ = file.sheet  # Refuses a broken sheet.
        return file

    def _describe_change(self, file: CharacterFile, sheet: Sheet) -> SheetChange:
        return SheetChange(self.build_character_result(file, sheet), ())

    def _short_name(self, file: CharacterFile) -> str:
        return file.file

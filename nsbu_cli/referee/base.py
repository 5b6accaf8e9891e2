"""What the referee's topics share."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

from nsbu_cli.referee.action import Action, Conversation, Group, Who
from nsbu_cli.referee.results import Change, Changes
from nsbu_cli.rules.sheets.differences import differences
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.folder import find_folder
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.errors import Refusal

Answer = TypeVar("Answer")


class Base:
    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        character: Who = None,
        *,
        conversation: Conversation | None = None,
    ) -> None:
        """With no `folder`, the table is found as the command finds it.

        `character` is who a call is for when it names nobody, in place of the active one.
        """
        self.folder = find_folder(None if folder is None else os.fspath(folder))
        self._usual = character
        self._conversation = conversation

    def _act(self, character: Who, carry_out: Callable[[Action], Answer]) -> Answer:
        """Run one action, and hand its warnings to its result or its refusal."""
        action = Action(self.folder, character, self._usual, self._conversation or Conversation())
        try:
            result: Any = carry_out(action)
        except Refusal as refusal:
            refusal.way_out = refusal.way_out and action.addressed(refusal.way_out)
            refusal.warnings = action.finish()
            raise
        return cast(Answer, result._replace(warnings=action.finish()))

    def _change(
        self,
        command: str,
        character: Who,
        apply: Callable[[Action, Draft], Answer],
        *,
        allow_fatal: bool = True,
    ) -> Answer:
        def carry_out(action: Action) -> Answer:
            return action.change(command, partial(apply, action), allow_fatal=allow_fatal)

        return self._act(character, carry_out)

    def _revise(
        self,
        command: str,
        character: Who,
        revise: Callable[[Sheet], Sheet],
        who: Group = None,
        *,
        allow_fatal: bool = True,
    ) -> Changes:
        """Make the same change to one sheet, or to each of a group."""

        def apply(action: Action, draft: Draft) -> Changes:
            seats = action.one_or_group(draft.roster, who)
            return Changes(tuple(put(action, draft, seat, revise(seat.sheet)) for seat in seats))

        return self._change(command, character, apply, allow_fatal=allow_fatal)


def put(action: Action, draft: Draft, seat: Seat, sheet: Sheet) -> Change:
    draft.put(seat, sheet)
    before = None if seat.is_new else seat.sheet
    return Change(action.describe(seat, sheet), tuple(differences(before, sheet)))

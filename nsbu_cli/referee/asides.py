"""What goes in the log and on no sheet: notes, and ordinary dice."""

from typing import NamedTuple

from nsbu_cli.referee.action import Action, Who
from nsbu_cli.referee.base import Base
from nsbu_cli.referee.results import DiceResult, Warnings
from nsbu_cli.table.draft import Draft
from nsbu_cli.words.text import plain_text


class Noted(NamedTuple):
    text: str
    secret: bool = False
    warnings: Warnings = ()


class Asides(Base):
    def note(self, text: str, *, secret: bool = False) -> Noted:
        """Write a line in the log, such as a scene's title. A `secret` one is the GM's alone."""

        def apply(action: Action, draft: Draft) -> Noted:
            draft.text, draft.secret = plain_text(text, "the note"), bool(secret) or None
            return Noted(draft.text, bool(secret))

        return self._change("note", None, apply)

    def dice(self, expression: str, *, character: Who = None, secret: bool = False) -> DiceResult:
        """Roll ordinary dice. They are logged only for a `character`, and undo passes them by."""
        from nsbu_cli.dice.expressions import throw_expression  # Slow to import.

        thrown = DiceResult(*throw_expression(expression))

        def apply(action: Action, draft: Draft) -> DiceResult:
            seat = action.who(draft.roster)
            draft.remark(seat)
            draft.dice, draft.secret = thrown.as_json(), secret or None
            return thrown._replace(character=seat.name)

        return thrown if character is None else self._change("dice", character, apply)

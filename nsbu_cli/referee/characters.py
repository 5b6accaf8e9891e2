"""Making, changing and looking at characters."""

import os
from collections.abc import Sequence
from typing import Unpack

from nsbu_cli.referee.action import Action, Who
from nsbu_cli.referee.base import Base
from nsbu_cli.referee.results import Changes, Character, Party
from nsbu_cli.referee.turn_keeping import order_of
from nsbu_cli.rules.gaining import effect_for, gain
from nsbu_cli.rules.session import finale_is_due
from nsbu_cli.rules.sheets.editing import Edit, apply_edit
from nsbu_cli.rules.sheets.making import Edits, new_sheet, read_edit, shared_by
from nsbu_cli.table.draft import Draft
from nsbu_cli.words.errors import clash


class Characters(Base):
    def new_character(
        self,
        name: str,
        *,
        rules: str | None = None,
        skills: str | Sequence[str] | None = None,
        like: str | None = None,
        abilities: Sequence[tuple[str, str | None]] = (),
        dry_run: bool = False,
        **values: Unpack[Edits],
    ) -> Character:
        """Seat a character, who becomes the active one. A `dry_run` saves nothing.

        `abilities` are starting picks from the catalogue, each with its skill if it needs one.
        """
        edit = read_edit(name, values)

        def apply(action: Action, draft: Draft) -> Character:
            model = None if like is None else draft.roster.find(like).sheet
            if like is None and rules is None:
                model = shared_by([s.sheet for s in draft.roster.playable if not s.sheet.villain])
                if model and edit.build and not model.ruleset.has_scores:
                    model = None  # Scores say which game is meant.
            sheet = new_sheet(edit, rules, skills, model)
            for ability, skill in abilities:
                sheet = gain(sheet, effect_for(sheet, ability, {"on": skill})[0])
            return action.describe(draft.add(sheet))

        if dry_run:
            return self._act(None, lambda action: apply(action, Draft(action.read(), "")))
        return self._change("new-character", None, apply)

    def import_character(
        self,
        file: str | os.PathLike[str],
        *,
        name: str | None = None,
        update: bool = False,
        character: Who = None,
    ) -> Changes:
        """Seat the character in a file, or `update` one's bonuses. `advice` says what to check."""
        from nsbu_cli.referee.importing import import_file  # The importers are slow to load.

        if character is not None and not update:
            raise clash("`character` picks who to `update`. To name a new one, use `name`.")
        return self._act(character, lambda action: import_file(action, str(file), name, update))

    def edit(
        self, *, character: Who = None, name: str | None = None, **values: Unpack[Edits]
    ) -> Changes:
        """Change a name, dice, bonuses, tokens or house rules."""
        wanted = read_edit(name, values)
        if wanted == Edit():
            raise clash("Say what to change, such as `tokens` 3 or `dice` dex=d8.")
        return self._revise("edit", character, lambda sheet: apply_edit(sheet, wanted))

    def use(self, name: str) -> Character:
        """Pick the active character."""

        def apply(action: Action, draft: Draft) -> Character:
            seat = action.take(draft.roster.find(str(name)))
            draft.activate(seat)
            return action.describe(seat)

        return self._change("use", None, apply)

    def show(self, character: Who = None) -> Character:
        return self._act(character, lambda action: action.describe(action.who(action.read())))

    def party(self, *, character: Who = None, wait: bool = True) -> Party:
        """Everyone at the table. Without `wait` no lock is taken, for screens that refresh."""

        def carry_out(action: Action) -> Party:
            roster = action.read(settled=wait)
            seats = action.everyone(roster)
            return Party(
                roster.folder,
                tuple(action.describe(seat) for seat in seats if not seat.sheet.villain),
                tuple(action.describe(seat) for seat in seats if seat.sheet.villain),
                order_of(roster, roster.turns),
                roster.active.name if roster.active else None,
                finale_is_due([seat.sheet for seat in seats]),
            )

        return self._act(character, carry_out)

"""What happens to a character between rolls."""

from functools import partial
from itertools import islice
from typing import NamedTuple

from nsbu_cli.referee.action import Action, Group, Who
from nsbu_cli.referee.base import Base, put
from nsbu_cli.referee.results import Changes, Character, Warnings
from nsbu_cli.rules import tracking
from nsbu_cli.rules.checks import harm, tokens
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.journal.history import events_before
from nsbu_cli.words.errors import Notice, clash, way
from nsbu_cli.words.names import easy_word, own_spellings

_RECENT_ENTRIES = 5


class Candidates(NamedTuple):
    characters: tuple[Character, ...]  # The likeliest first.
    warnings: Warnings = ()


class Story(Base):
    def award(self, amount: int, *, character: Who = None, who: Group = None) -> Changes:
        """Hand out tokens. The open roll stays open."""
        return self._revise("award", character, lambda sheet: tokens.award(sheet, amount), who)

    def injure(
        self, *, character: Who = None, consequence: str | None = None, allow_fatal: bool = True
    ) -> Changes:
        """Add one level of injury."""
        hurt = partial(harm.injure, consequence=consequence)
        return self._revise("injure", character, hurt, allow_fatal=allow_fatal)

    def heal(self, *, character: Who = None) -> Changes:
        """Take away one level of injury."""
        healed = self._revise("heal", character, harm.heal)
        wounds = healed.sheet.consequences
        if passing := [wound.text for wound in wounds if not wound.permanent]:
            text = easy_word(passing[-1], own_spellings(wound.text for wound in wounds))
            removal = way("consequence", healed.character.handle, remove=True, text=text)
            return healed._replace(advice=(Notice("If the wound is gone too", removal),))
        return healed

    def stabilize(self, *, character: Who = None, consequence: str | None = None) -> Changes:
        """Bring a character back from a fatal injury."""
        stable = self._revise("stabilize", character, lambda s: harm.stabilize(s, consequence))
        ending = way("end_scene", stable.character.handle)
        return stable._replace(advice=(Notice("When the scene ends", ending),))

    def just_hurt(self) -> Candidates:
        """Who a wound could be for, if someone was just injured and the active one is unhurt."""

        def carry_out(action: Action) -> Candidates:
            roster = action.read()
            usual = action.who(roster)
            recent = islice(events_before(roster.log, roster.state.offset), _RECENT_ENTRIES)
            hurt = {
                roster.by_who.get(touch.who): None
                for _, event in recent
                for touch in event.entry.touches
                if event.stands and any(item.field == "injury" for item in touch.differences)
            }
            seats = [seat for seat in hurt if seat and not seat.problem and seat.sheet.injury]
            seats = [usual] if usual.sheet.injury else [*seats, usual]
            return Candidates(tuple(action.describe(action.take(seat)) for seat in seats))

        return self._act(None, carry_out)

    def consequence(
        self, text: str, *, character: Who = None, permanent: bool = False, remove: bool = False
    ) -> Changes:
        """Name a wound, or `remove` the one that starts so."""

        def revise(sheet: Sheet) -> Sheet:
            if remove:
                return harm.remove_consequence(sheet, str(text))
            return harm.add_consequence(sheet, text, permanent=permanent)

        return self._revise("consequence", character, revise)

    def track(
        self,
        name: str,
        amount: int | str | None = None,
        *,
        character: Who = None,
        who: Group = None,
        remove: bool = False,
    ) -> Changes:
        """Set a counter to 17 or "17/24", move it by "-7" or "+5", or `remove` it."""
        if (amount is None) != bool(remove):
            raise clash("Give a counter a value such as 24/24, a move such as -7, or `remove`.")

        def apply(action: Action, draft: Draft) -> Changes:
            changes = []
            for seat in action.one_or_group(draft.roster, who):
                if remove:
                    sheet, stop = tracking.untrack(seat.sheet, str(name)), None
                else:
                    sheet, stop = tracking.track(seat.sheet, str(name), str(amount))
                if stop:
                    action.warn(stop)
                changes.append(put(action, draft, seat, sheet))
            return Changes(tuple(changes))

        return self._change("track", character, apply)

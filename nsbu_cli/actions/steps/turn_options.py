"""What a hero may do on their turn or in a rest. Buttons and refusals both come from here.

What has been used is read from the public log, so undo restores it and no secret affects it.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from nsbu_cli.actions.framework.results import TurnOrder
from nsbu_cli.actions.steps.turn_updates import build_turn_order
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.rules.effects.conditions import is_incapacitated
from nsbu_cli.rules.resting import why_no_hit_dice
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, HP
from nsbu_cli.rules.sheets.public_events import condition_names
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.journal.log_entry import LogEntry, LoggedCommand, Subcommand
from nsbu_cli.storage.journal.log_reading import LogEvent, events_before
from nsbu_cli.storage.roster import Roster

TurnAction = Literal["dodge", "stand", "help", "stabilize"]
STABILIZE_DC = 10
_REST_ENDING_COMMANDS = (
    *(LoggedCommand.TURNS, LoggedCommand.SCENE),
    *(LoggedCommand.END_SCENE, LoggedCommand.END_SESSION),
)


class TurnOptions(NamedTuple):
    """One hero's options. Each `why_` method returns a refusal, or None if the move is allowed."""

    sheet: Sheet
    turns: TurnOrder
    history: Iterable[LogEvent]  # Newest first. Each method reads it at most once.

    @classmethod
    def at_table(cls, roster: Roster, sheet: Sheet) -> "TurnOptions":
        events = (event for _, event in events_before(roster.log, roster.log_index.offset))
        return cls(sheet, build_turn_order(roster, roster.turns), events)

    @property
    def has_turn(self) -> bool:
        return self.turns.current == self.sheet.name

    def why_no_end_turn(self) -> Refusal | None:
        if not (self.has_turn and self.sheet.without_secret_saves.needs_death_saves):
            return self._why_not_their_turn()
        is_due = not any(
            self._has_death_save(entry) or self._has_fall(entry)
            for entry in self._entries_this_turn()
        )
        return _first_refusal({f"{self.sheet.name} must roll a death save first.": is_due})

    def why_no_death_save(self) -> Refusal | None:
        if not any(turn.name == self.sheet.name for turn in self.turns.order):
            return None
        is_made = any(map(self._has_death_save, self._entries_this_turn()))
        made = {f"{self.sheet.name} has made this turn's death save.": is_made}
        return self._why_not_their_turn() or _first_refusal(made)

    def why_not(self, action: TurnAction, friend: Sheet | None) -> Refusal | None:
        if not self.sheet.ruleset.has_hit_points:
            return Refusal("That action exists only in 5e.", ErrorCode.OTHER_GAME)
        if (friend is None) == (action in ("help", "stabilize")):
            return Refusal("Helping and stabilizing need a friend's name. Other actions take none.")
        return self.why_not_now(action) or self.why_not_for(action, friend)

    def why_not_now(self, action: TurnAction) -> Refusal | None:
        """The part of `why_not` that is the same for every friend."""
        sheet, name = self.sheet, self.sheet.name
        if self.turns.order and not self.has_turn:
            return self._why_not_their_turn()
        conditions = condition_names(sheet)
        reasons = {f"{name} cannot act now.": sheet.away or is_incapacitated(sheet)}
        if action == "stand":
            reasons[f"{name} is not prone."] = "Prone" not in conditions
            reasons[f"{name} cannot move."] = bool({"Grappled", "Restrained"} & {*conditions})
        elif self.has_turn:
            reasons[f"{name} has used this turn's action."] = self._has_used_action()
        elif action == "dodge":
            reasons["Dodging is for a fight, and no turns are running."] = True
        return _first_refusal(reasons)

    def why_not_for(self, action: TurnAction, friend: Sheet | None) -> Refusal | None:
        if friend is None:
            return None
        name = friend.name
        reasons = {
            "Choose another hero who is here.": friend.away or name == self.sheet.name,
            f"{name} plays another game.": friend.rules != self.sheet.rules,
        }
        if action == "help":
            reasons[f"{name} is down."] = friend.is_at_zero_hp
            reasons[f"{name} has help already."] = "Helped" in condition_names(friend)
        else:
            reasons[f"{name} is not dying."] = not friend.without_secret_saves.needs_death_saves
        return _first_refusal(reasons)

    def is_resting(self) -> bool:
        """Whether the hero has had a short rest since the last fight, scene or long rest."""
        for entry in self._entries() if self.sheet.hp and not self.turns.order else ():
            if entry.command in _REST_ENDING_COMMANDS:
                break
            is_theirs = any(change.name == self.sheet.name for change in entry.touches)
            if entry.command == "rest" and is_theirs:
                return entry.subcommand == Subcommand.SHORT_REST
        return False

    def why_no_hit_die(self) -> Refusal | None:
        if not self.is_resting():
            return Refusal("Hit dice are spent after a short rest.", ErrorCode.CANNOT_ACT)
        known = self.sheet.without_secret_saves
        dying = {f"{known.name} is dying, and must be stabilized first.": known.needs_death_saves}
        return _first_refusal(dying) or why_no_hit_dice(known, 1)

    def _why_not_their_turn(self) -> Refusal | None:
        return _first_refusal({f"It is not {self.sheet.name}'s turn.": not self.has_turn})

    def _has_death_save(self, entry: LogEntry) -> bool:
        return any(
            roll.check == DEATH_SAVE and roll.character == self.sheet.name and not roll.secret
            for roll in entry.rolls_made
        )

    def _has_fall(self, entry: LogEntry) -> bool:
        """A hero who falls during their own turn owes no death save until the next."""
        return any(
            item[:2] == ("counters", HP) and str(item.after).startswith("0/")
            for change in entry.touches
            if change.name == self.sheet.name
            for item in change.differences
        )

    def _has_used_action(self) -> bool:
        return any(
            entry.command in ("dodge", "help") or entry.subcommand == Subcommand.STABILIZE
            for entry in self._entries_this_turn()
        )

    def _entries(self) -> Iterator[LogEntry]:
        return (e.entry for e in self.history if e.is_in_effect and not e.entry.is_secret)

    def _entries_this_turn(self) -> Iterator[LogEntry]:
        for entry in self._entries():
            is_latecomer = entry.subcommand == Subcommand.ADD_TURN
            if entry.command in ("next", LoggedCommand.TURNS) and not is_latecomer:
                return
            yield entry


def affects_turn_options(event: LogEvent) -> bool:
    """False for the start of a turn or a scene, before which `TurnOptions` reads nothing."""
    entry = event.entry
    is_boundary = entry.command in ("next", *_REST_ENDING_COMMANDS) and event.is_in_effect
    return not is_boundary or entry.subcommand == Subcommand.ADD_TURN


def _first_refusal(reasons: dict[str, bool]) -> Refusal | None:
    refusals = (Refusal(why, ErrorCode.CANNOT_ACT) for why, holds in reasons.items() if holds)
    return next(refusals, None)

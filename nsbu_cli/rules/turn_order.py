"""The turn order, which refers to characters by their ids."""

from collections.abc import Collection
from typing import NamedTuple

from nsbu_cli.common.name_matching import natural_sort_key, slug

INITIATIVE = "initiative"
TurnSortKey = tuple[bool, int, int, bool, tuple[str, ...]]  # The lowest goes first.


class TurnSlot(NamedTuple):
    """One character in the turn order."""

    who: str
    name: str
    total: int | None = None
    bonus: int = 0
    villain: bool = False
    may_move: bool = False  # Whether a spend on the initiative roll can still move this slot.

    @property
    def sort_key(self) -> TurnSortKey:
        name = natural_sort_key(slug(self.name))
        return self.total is None, -(self.total or 0), -self.bonus, self.villain, name


class TurnUpkeep(NamedTuple):
    """What happened as a monster's turn started, kept so that the GM can see it later."""

    who: str
    regenerated: int | None = None
    recharges: tuple[tuple[str, int, bool], ...] = ()


class TurnState(NamedTuple):
    """The turn order, and whose turn it is."""

    order: tuple[TurnSlot, ...]
    current: str = ""
    round: int = 1
    check: str | None = None  # What was rolled for the order, if anything.
    has_begun: bool = False  # Whether anyone has finished a turn.
    resume: str | None = None  # The hero who was active before turns began.
    secret: bool = False  # Whether the initiative rolls are hidden from the players.
    upkeeps: tuple[TurnUpkeep, ...] = ()  # This round's, so that none is run twice.

    @property
    def upkeep(self) -> TurnUpkeep | None:
        """The start of the current turn, if it is a monster's and has been run."""
        return next((each for each in self.upkeeps if each.who == self.current), None)

    def is_new_monster_turn(self, before: "TurnState | None") -> bool:
        """Whether a monster has started a turn that was not under way in an earlier state."""
        was_running = before and (before.round, before.upkeep) == (self.round, self.upkeep)
        return bool(self.upkeep) and not was_running

    def slot_of(self, who: str) -> TurnSlot | None:
        return next((slot for slot in self.order if slot.who == who), None)

    def has_reached(self, round: int, who: str) -> bool:
        """Whether that turn has begun. A character not in the order counts as the round's end."""
        ids = [slot.who for slot in self.order]
        due = ids.index(who) if who in ids else len(ids)
        return (self.round, ids.index(self.current)) >= (round, due)

    def starting_at_first(self, able: Collection[str]) -> "TurnState":
        first = next((slot for slot in self.order if slot.who in able), self.order[0])
        return self._replace(current=first.who)

    def advanced(self, able: Collection[str]) -> "TurnState | None":
        """The order with the turn passed to the next who can act, or None if nobody can."""
        start = [slot.who for slot in self.order].index(self.current)
        for step in range(start + 1, start + 1 + len(self.order)):
            laps, index = divmod(step, len(self.order))
            if self.order[index].who in able:
                order = tuple(slot._replace(may_move=False) for slot in self.order)
                current, number = self.order[index].who, self.round + laps
                # An early start that had no effect is run again when the turn comes.
                early = (u for u in self.upkeeps if not laps and (u.regenerated or u.recharges))
                return self._replace(
                    order=order, current=current, round=number, has_begun=True, upkeeps=(*early,)
                )
        return None

    def with_slot(self, new: TurnSlot) -> "TurnState":
        """Insert a slot before the first that ranks lower, or last if it has no total."""
        order = [slot for slot in self.order if slot.who != new.who]
        lower = [n for n, slot in enumerate(order) if slot.sort_key > new.sort_key]
        order.insert(lower[0] if lower and new.total is not None else len(order), new)
        return self._replace(order=tuple(order))

    def restricted_to(self, present: Collection[str], able: Collection[str]) -> "TurnState | None":
        """Remove the characters who have left, and advance the turn if it was theirs."""
        if not any(slot.who in present for slot in self.order):
            return None
        turns = self if self.current in present else self.advanced(able) or self.advanced(present)
        return turns and turns._replace(order=tuple(p for p in turns.order if p.who in present))

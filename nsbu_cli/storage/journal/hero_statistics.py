"""A hero's rescues, wounds, purchases and tokens paid for others, collected from the log."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.rules.games.definitions import GAMES
from nsbu_cli.rules.sheets.attacks import HP
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.storage.journal.log_entry import CharacterChange

_FATAL_INJURIES = {level.name for game in GAMES.values() for level in game.injuries if level.fatal}


class HeroStatistics(NamedTuple):
    """What the recap reports about a hero's session, other than rolls."""

    times_saved: int = 0
    is_down: bool = False
    wounds: Mapping[str, bool] = FrozenDict()  # Current wounds, and whether each is permanent.
    mastered: tuple[str, ...] = ()
    bought: tuple[str, ...] = ()
    paid_for: Mapping[str, int] = FrozenDict()  # The tokens spent on each friend.

    def after_change(self, change: CharacterChange) -> "HeroStatistics":
        statistics = self
        for item in change.differences:
            statistics = statistics._after_difference(item, is_judged=change.roll is not None)
        return statistics

    def after_paying(self, friend: str, tokens: int) -> "HeroStatistics":
        return self._replace(
            paid_for=FrozenDict(Counter(self.paid_for) + Counter({friend: tokens}))
        )

    def _after_difference(self, item: Difference, *, is_judged: bool) -> "HeroStatistics":
        field, key, before, after = item
        if field == "injury" and (before in _FATAL_INJURIES or after in _FATAL_INJURIES):
            # An injury that a spend cancels does not count as a rescue.
            is_saved = after not in _FATAL_INJURIES and not is_judged
            return self._replace(
                times_saved=self.times_saved + is_saved, is_down=after in _FATAL_INJURIES
            )
        if field == "counters" and key == HP and _is_zero(before) != _is_zero(after):
            is_saved = self.is_down and not _is_zero(after) and not is_judged
            return self._replace(times_saved=self.times_saved + is_saved, is_down=_is_zero(after))
        if field == "consequences" and key:
            wounds = {text: lasts for text, lasts in self.wounds.items() if text != key}
            gained = {key: after == "permanent"} if after else {}
            return self._replace(wounds=FrozenDict(wounds | gained))
        if field in ("mastery", "purchases") and key and int(after or 0) > int(before or 0):
            if field == "mastery":
                return self._replace(mastered=(*self.mastered, key))
            return self._replace(bought=(*self.bought, key))
        return self


def _is_zero(count: object) -> bool:
    return str(count).partition("/")[0] == "0"

"""Keeps open rolls' results between snapshots, since each has an offer from every other hero."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.actions.players.permissions import roll_id
from nsbu_cli.actions.players.player_view import public_roll_result, public_sheet
from nsbu_cli.actions.players.player_view_types import PublicRollResult
from nsbu_cli.actions.steps.call_updates import build_call_result
from nsbu_cli.actions.steps.recording_rolls import build_open_roll_result
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.rules.odds.rescue_offers import rescue_offers
from nsbu_cli.rules.odds.useful_spends import RescueOffer
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import LogEntry
from nsbu_cli.storage.pending_changes import PendingChanges


@dataclass(frozen=True, eq=False)  # Compared by identity, so that it is a cheap cache key.
class OpenRoll:
    id: str  # Of the last entry that changed it.
    result: PublicRollResult


class _CachedRoll(NamedTuple):
    result: RollResult
    public: OpenRoll


class OpenRollCache:
    """The sheets in a kept roll's `helpers` may be out of date, so use only their names."""

    def __init__(self) -> None:
        self._roles: list[object] = []
        self._sheets: dict[str, Sheet] = {}  # Of the heroes present, by name.
        self._rolls: dict[str, _CachedRoll] = {}  # By character id.

    def forget_changed(self, entries: Sequence[LogEntry] | None) -> None:
        """Forget the rolls of the characters that the entries touch, or every roll for None."""
        if entries is None:
            self._rolls.clear()
        for change in (change for entry in entries or () for change in entry.touches):
            self._rolls.pop(change.who, None)

    def open_rolls(self, ctx: Context, heroes: Sequence[CharacterFile]) -> dict[str, OpenRoll]:
        """The heroes' public open rolls, by name, without the other side of a contest."""
        roles = [*map(_role, ctx.roster.characters)]
        sheets = {hero.name: hero.sheet for hero in ctx.roster.present_heroes}
        changed = {name: s for name, s in sheets.items() if s is not self._sheets.get(name)}
        places = {name: place for place, name in enumerate(sheets)}
        find_call = cache(partial(build_call_result, PendingChanges(ctx.roster, "")))
        has_same_roles, rolls = roles == self._roles, {}
        rollers = [hero for hero in heroes if public_sheet(hero.sheet).open_roll]
        for hero in rollers:
            old = self._rolls.get(hero.character_id)
            if old and old.result.character.sheet is not hero.sheet:
                old = None
            result = None
            if old and has_same_roles:
                result = _with_updated_offers(old.result, changed, places)
            result = result or build_open_roll_result(ctx, hero)._replace(against=None)
            call = find_call(result.record.call) if result.record.call else None
            if not (old and result is old.result and call == result.call):
                result = result._replace(call=call)
                id = old.public.id if old else roll_id(ctx.roster, hero)
                old = _CachedRoll(result, OpenRoll(id, public_roll_result(result)))
            rolls[hero.character_id] = old
        self._roles, self._sheets, self._rolls = roles, sheets, rolls
        return {hero.name: rolls[hero.character_id].public for hero in rollers}


def _role(file: CharacterFile) -> object:
    """What decides whom a character may help, and each roller's share of the search for offers."""
    side = file.problem or (file.sheet.villain, file.sheet.away, file.sheet.rules)
    return file.character_id, file.name, file.has_value("effects"), side


def _with_updated_offers(
    result: RollResult, changed: Mapping[str, Sheet], places: Mapping[str, int]
) -> RollResult | None:
    """Recalculate the changed heroes' offers. None if one is not yet known to be a helper."""
    before = [offer for offer in result.offers if offer.kind == "friend" and offer.name in changed]
    after = rescue_offers(result.outcome, changed.values(), steps=0)
    if before == after:
        return result
    if any(offer.name not in result.helpers for offer in after):
        return None

    def rank(offer: RescueOffer) -> tuple[Fraction, int, int]:
        """The order in which `rescue_offers` lists friends. Avoiding an injury comes last."""
        chance = Fraction(0) if offer.avoids_injury else offer.chance
        return -chance, offer.tokens + offer.more, places[offer.name]

    effects = [offer for offer in result.offers if offer.kind == "effect"]
    kept = [o for o in result.offers if o.kind == "friend" and o.name not in changed]
    payments = sorted(kept + after, key=rank)
    helpers = FrozenDict((offer.name, result.helpers[offer.name]) for offer in payments)
    return result._replace(offers=(*effects, *payments), helpers=helpers)

"""Keeps open rolls' results between snapshots, since each has an offer from every other hero."""

from collections.abc import Mapping, Sequence

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.actions.steps.recording_rolls import build_open_roll_result
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.rules.odds.rescue_offers import rescue_offers
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile


class OpenRollCache:
    def __init__(self) -> None:
        self._roles: list[object] = []
        self._sheets: dict[str, Sheet] = {}  # Of the heroes present, by name.
        self._results: dict[str, RollResult] = {}

    def results(self, ctx: Context, rollers: Sequence[CharacterFile]) -> Mapping[str, RollResult]:
        """Each roller's result, by name, without the other side of a contest."""
        roles = [*map(_role, ctx.roster.characters)]
        sheets = {hero.name: hero.sheet for hero in ctx.roster.present_heroes}
        changed = {name: s for name, s in sheets.items() if s is not self._sheets.get(name)}
        earlier, results = self._results if roles == self._roles else {}, {}
        for roller in rollers:
            old = earlier.get(roller.name)
            if old and old.character.sheet is roller.sheet and _has_same_offers(old, changed):
                results[roller.name] = _with_helper_sheets(old, changed)
            else:
                results[roller.name] = build_open_roll_result(ctx, roller)._replace(against=None)
        self._roles, self._sheets, self._results = roles, sheets, results
        return results


def _role(file: CharacterFile) -> object:
    """What decides whom a character may help, and each roller's share of the search for offers."""
    side = file.problem or (file.sheet.villain, file.sheet.away, file.sheet.rules)
    return file.character_id, file.name, file.has_value("effects"), side


def _has_same_offers(result: RollResult, friends: Mapping[str, Sheet]) -> bool:
    before = [offer for offer in result.offers if offer.kind == "friend" and offer.name in friends]
    return before == rescue_offers(result.outcome, friends.values(), steps=0)


def _with_helper_sheets(result: RollResult, sheets: Mapping[str, Sheet]) -> RollResult:
    updated = {n: h._replace(sheet=sheets[n]) for n, h in result.helpers.items() if n in sheets}
    return result._replace(helpers=FrozenDict({**result.helpers, **updated}))

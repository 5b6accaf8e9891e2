"""The `forecast` action, which plays a 5e fight many times in memory."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context, OneOrManyNames
from nsbu_cli.actions.framework.results import JsonObject, Warnings
from nsbu_cli.actions.framework.shared_parameters import SeedParam
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.limits import IntRange
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.dice.face_sources import make_random_faces
from nsbu_cli.rules.sheets.attacks import AC, HP
from nsbu_cli.storage.character_file import CharacterFile

if TYPE_CHECKING:
    from nsbu_cli.actions.steps.simulated_fight import FightOutcome

_FIGHTS = IntRange(1, 10_000)
_Z_95 = 1.96


class FightForecast(NamedTuple):
    """How the fights went. `win`, `drop`, `death` and `margin` are shares from 0 to 1."""

    heroes: tuple[str, ...]
    villains: tuple[str, ...]
    fights: int = 0
    win: float = 0
    drop: float = 0
    death: float = 0
    margin: float = 1  # The widest 95% margin of error of those three.
    rounds: int = 0  # The median.
    blow_ups: float = 0  # The mean number of times that a hero's die grows in a fight.
    unfinished: int = 0  # The fights that reached the limit of rounds. None of them is a win.
    interrupted: bool = False
    unused: Mapping[str, tuple[str, ...]] = FrozenDict()  # By character.
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        document = {key: value for key, value in self._asdict().items() if key != "warnings"}
        names = {"heroes": [*self.heroes], "villains": [*self.villains]}
        return document | names | {"unused": {k: [*v] for k, v in self.unused.items()}}


@action()
def forecast(
    ctx: Context,
    *,
    who: Annotated[
        OneOrManyNames,
        Option("Fight only these villains, even if they are away.", "a,b", "who", ValueKind.GROUP),
    ] = None,
    fights: Annotated[int, Option("The number of fights to simulate.")] = 200,
    seed: SeedParam = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> FightForecast:
    """Simulate a 5e fight between the heroes and the villains many times, to see how hard it is.

    It changes nothing. In a terminal, Ctrl-C gives the result so far.

    Examples:
        nsbu new-character Brann --like fighter --dir arena
        nsbu villain goblin --count 2 --away --dir arena
        nsbu forecast --who goblins --fights 20 --dir arena
    """
    count = parse_int_in_range(fights, _FIGHTS, "the number of fights")
    generator = random.Random(make_random_faces(seed).generator.getrandbits(64))
    heroes, villains = _find_sides(ctx, who)
    result = FightForecast(tuple(s.name for s in heroes), tuple(s.name for s in villains))
    if ctx.is_dry_run:
        return result
    from nsbu_cli.actions.steps.fight_tactics import Tactics  # Help and previews need neither.
    from nsbu_cli.actions.steps.simulated_fight import SimulatedFight

    tactics = {file: Tactics(file.sheet) for file in (*heroes, *villains)}
    outcomes: list[FightOutcome] = []
    try:
        while len(outcomes) < count:
            outcomes.append(SimulatedFight(ctx.roster, tactics, generator).play())
            if on_progress:
                on_progress(len(outcomes), count)
    except KeyboardInterrupt:
        if not (on_progress and outcomes):  # A program that shows no progress expects to stop.
            raise
    unused = {file.name: each.unused() for file, each in tactics.items()}
    for name, label in sorted({pair for outcome in outcomes for pair in outcome.refused}):
        unused[name].append(f"{label} (sometimes refused)")
    return _summarize(result, outcomes)._replace(
        interrupted=len(outcomes) < count,
        unused=FrozenDict((name, tuple(names)) for name, names in unused.items() if names),
    )


def _find_sides(
    ctx: Context, who: OneOrManyNames
) -> tuple[list[CharacterFile], list[CharacterFile]]:
    playable = ctx.playable_characters()
    heroes = [file for file in playable if file.is_present_hero and file.sheet.can_act]
    villains = ctx.roster.villains if who is None else ctx.resolve_group(None, who)
    for file in (*heroes, *villains):
        if not file.sheet.ruleset.has_hit_points:
            message = f"A forecast is for 5e fights, and {file.name} plays {file.sheet.rules}."
            raise Refusal(message, ErrorCode.OTHER_GAME)
    if named := [file.name for file in villains if not file.sheet.villain]:
        message = f"Name only villains, not {format_list(named)}. Every hero who is here fights."
        raise Refusal(message, ErrorCode.WHO)
    if not (villains := [file for file in villains if not file.sheet.is_at_zero_hp]):
        away = [s.name for s in playable if s.sheet.is_hidden and not s.sheet.is_at_zero_hp]
        step = request("forecast", who=away) if away else request("villain", name="goblin")
        raise Refusal("There are no villains here who can fight.", ErrorCode.NOBODY, step)
    for counter, words in ((HP, "hit points"), (AC, "AC")):
        if lacking := [s.name for s in (*heroes, *villains) if counter not in s.sheet.counters]:
            message = f"A forecast needs the {words} of {format_list(lacking)}."
            step = request("edit", lacking[0], **{counter: 10})
            raise Refusal(message, ErrorCode.DOES_NOT_APPLY, step)
    if all(file.sheet.is_at_zero_hp for file in heroes):
        raise Refusal("There are no heroes here who can fight.", ErrorCode.NOBODY, request("party"))
    return heroes, villains


def _summarize(result: FightForecast, outcomes: Sequence["FightOutcome"]) -> FightForecast:
    count = len(outcomes)
    win = sum(each.is_won for each in outcomes) / count
    drop = sum(each.has_drop for each in outcomes) / count
    death = sum(each.has_death for each in outcomes) / count
    return result._replace(
        fights=count,
        win=win,
        drop=drop,
        death=death,
        margin=max(margin_of_error(share, count) for share in (win, drop, death)),
        rounds=sorted(each.rounds for each in outcomes)[count // 2],
        blow_ups=sum(each.blow_ups for each in outcomes) / count,
        unfinished=sum(each.is_unfinished for each in outcomes),
    )


def margin_of_error(share: float, count: int) -> float:
    """The distance to the far end of the 95% Wilson interval, which is sound at 0 and 1 too."""
    weight = _Z_95**2 / count
    spread = math.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return (abs(0.5 - share) * weight + spread) / (1 + weight)

"""Working out the bonuses of a D&D Beyond character."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import ceil, floor
from typing import Any, NamedTuple

from nsbu_cli.importers.beyond_format import Character, Modifier, Stat
from nsbu_cli.importers.common import (
    ABILITY_CHECKS,
    ABILITY_OF,
    DoubtedChecks,
    Imported,
    all_doubts,
    assumed_score,
    level_or_first,
)
from nsbu_cli.rules.games.known import ABILITIES, SAVES, SKILLS
from nsbu_cli.rules.games.scores import modifier, proficiency_bonus
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import as_integer

_SCORE_CAP = 20
_ABILITY_BY_ID: dict[int | None, str] = dict(enumerate(ABILITIES, 1))
_ID_OF = {name: number for names in (ABILITIES, SAVES) for number, name in enumerate(names, 1)}
_ID_OF |= {skill: number for number, skill in enumerate(SKILLS, 2)}
_TRAINING = {"half-proficiency", "half-proficiency-round-up", "proficiency", "expertise"}
_MANUAL_TRAINING = {2: "half-proficiency", 3: "proficiency", 4: "expertise"}
_NOT_A_BONUS = {"advantage", "disadvantage", "immunity", "resistance"}


class _EditTypes(NamedTuple):
    override: int
    bonuses: tuple[int, int]
    training: int
    ability: int | None


_SKILL_EDITS = _EditTypes(23, (24, 25), 26, 27)
_SAVE_EDITS = _EditTypes(38, (39, 40), 41, None)


def read_beyond(document: dict[str, Any]) -> Imported:
    return _Reckoning(Character.model_validate(document)).result()


class _Reckoning:
    def __init__(self, character: Character) -> None:
        self.character = character
        self.doubts: DoubtedChecks = defaultdict(list)
        self.edits = {
            (e.type_id, as_integer(e.value_id)): e.value for e in character.character_values
        }
        self.by_subject: dict[str, list[Modifier]] = defaultdict(list)
        for mod in character.active_modifiers():
            if mod.type not in _NOT_A_BONUS:
                self.by_subject[mod.sub_type].append(mod)
        self.modifiers: dict[str, int] = {}
        self.modifiers = {ability: modifier(self._score(ability)) for ability in ABILITIES}
        self.proficiency = self._proficiency()

    def result(self) -> Imported:
        bonuses = self.modifiers | {check: self._bonus(check) for check in ABILITY_OF}
        extras = {ability: self._extra(ability, ability) for ability in ABILITIES}
        doubts = all_doubts(self.doubts, extras)
        return Imported(self.character.name, bonuses, doubts)

    def _score(self, ability: str) -> int:
        def own(stats: list[Stat]) -> int | None:
            return next((stat.value for stat in stats if stat.id == _ID_OF[ability]), None)

        if (override := own(self.character.override_stats)) is not None:
            return override
        if (base := own(self.character.stats)) is None:
            base = assumed_score(ability, self.doubts)
        mods = self.by_subject[f"{ABILITIES[ability]}-score"]
        raised = base + sum(self._amount(mod, ability) for mod in mods if mod.type != "set")
        cap = _SCORE_CAP + sum(
            as_integer(mod.value) or 0
            for mod in self.by_subject["ability-score-maximum"]
            if mod.type == "bonus" and mod.stat_id == _ID_OF[ability]
        )
        if raised > cap and (base > cap or any(mod.restriction for mod in mods)):
            self.doubts[f"A {ABILITIES[ability]} score of {raised} was capped at {cap}."] = [
                ability
            ]
        score = min(raised, cap) + (own(self.character.bonus_stats) or 0)
        set_to = [self._amount(mod, ability, kind="set") for mod in mods if mod.type == "set"]
        return max([score, *set_to])

    def _proficiency(self) -> int:
        level = level_or_first(sum(taken.level for taken in self.character.classes), self.doubts)
        mods = self._unconditional("proficiency-bonus", *ABILITY_OF)
        extra = sum(self._amount(mod, *ABILITY_OF) for mod in mods)
        return proficiency_bonus(level) + extra

    def _bonus(self, check: str) -> int:
        edits = _SAVE_EDITS if check in SAVES else _SKILL_EDITS
        if (override := self._edit(check, edits.override)) is not None:
            return override
        ability = _ABILITY_BY_ID.get(self._edit(check, edits.ability), ABILITY_OF[check])
        by_hand = sum(self._edit(check, kind) or 0 for kind in edits.bonuses)
        training = self._edit(check, edits.training)
        return self.modifiers[ability] + self._extra(check, ability, training) + by_hand

    def _extra(self, check: str, ability: str, manual_training: int | None = None) -> int:
        """Proficiency, which never stacks, and flat bonuses, which do."""
        mods = list(self._modifiers_on(check, ability))
        training = {mod.type for mod in mods if mod.type in _TRAINING}
        if manual_training is not None:
            training -= {"proficiency", "expertise"}
            training.add(_MANUAL_TRAINING.get(manual_training, ""))
        worth = {
            "half-proficiency": floor(self.proficiency / 2),
            "half-proficiency-round-up": ceil(self.proficiency / 2),
            "proficiency": self.proficiency,
            "expertise": self.proficiency * 2,
        }
        flat = sum(self._amount(mod, check) for mod in mods if mod.type not in _TRAINING)
        return max((worth.get(kind, 0) for kind in training), default=0) + flat

    def _modifiers_on(self, check: str, ability: str) -> Iterator[Modifier]:
        if check in SAVES:
            subjects = ["saving-throws", f"{ABILITIES[ability]}-saving-throws"]
        else:
            subjects = ["ability-checks", f"{ABILITIES[ability]}-ability-checks"]
            subjects += [check] * (check in ABILITY_CHECKS) + ["skill-checks"] * (check in SKILLS)
        # Since 2024, Jack of All Trades is for skills alone.
        no_jack = check not in SKILLS and self.character.uses_2024_rules
        for subject in subjects:
            for mod in self._unconditional(subject, check):
                if not (no_jack and (mod.type, subject) == ("half-proficiency", "ability-checks")):
                    yield mod

    def _unconditional(self, subject: str, *checks: str) -> Iterator[Modifier]:
        for mod in self.by_subject[subject]:
            if mod.restriction.strip():
                self._leave_out(mod, checks, f"it has a condition, {quoted(mod.restriction)}")
            else:
                yield mod

    def _amount(self, mod: Modifier, *checks: str, kind: str = "bonus") -> int:
        amount = as_integer(mod.value)
        if mod.value is None:
            amount = self.modifiers.get(_ABILITY_BY_ID.get(mod.stat_id, ""))
        if mod.dice:
            dice = mod.dice.get("diceString") if isinstance(mod.dice, dict) else mod.dice
            self._leave_out(mod, checks, f"it is dice, {quoted(dice)}")
        elif mod.type != kind or amount is None:
            self._leave_out(mod, checks, "nsbu cannot tell its size")
        else:
            return amount
        return 0

    def _edit(self, check: str, kind: int | None) -> int | None:
        value = self.edits.get((kind, _ID_OF[check])) if kind and check in _ID_OF else None
        if value not in (None, "") and as_integer(value) is None:
            self.doubts[f"Left out the custom value {quoted(value)}: it is no number."].append(
                check
            )
        return as_integer(value)

    def _leave_out(self, mod: Modifier, checks: Iterable[str], why: str) -> None:
        size = "" if as_integer(mod.value) is None else f" of {as_integer(mod.value)}"
        what = quoted(f"{mod.type} to {mod.sub_type}")
        self.doubts[f"Left out {what}{size}: {why}."] += checks

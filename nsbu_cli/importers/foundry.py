"""Working out the bonuses of a Foundry VTT dnd5e actor."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable
from math import ceil, floor
from typing import Any, NamedTuple

from nsbu_cli.importers.common import (
    ABILITY_CHECKS,
    ABILITY_OF,
    DoubtedChecks,
    Imported,
    all_doubts,
    assumed_score,
    dig,
    level_or_first,
)
from nsbu_cli.importers.formula import evaluate
from nsbu_cli.importers.foundry_format import Actor, Change
from nsbu_cli.rules.games.known import ABILITIES, SAVES, SKILLS
from nsbu_cli.rules.games.scores import modifier, proficiency_bonus
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.text import quoted

_SKILL_KEYS = {skill: skill[:3] for skill in SKILLS} | {
    "intimidation": "itm",
    "perception": "prc",
    "performance": "prf",
    "sleight-of-hand": "slt",
}
_ADD, _OVERRIDE = 2, 5
_MODES: dict[int, Callable[[float, float], float]] = {
    1: operator.mul,
    _ADD: operator.add,
    3: min,
    4: max,
    _OVERRIDE: lambda _, new: new,
}
_ABOUT_BONUSES = re.compile(r"(abilities|skills|bonuses\.abilities|attributes\.(init|prof))\b")
_HARMLESS = re.compile(r".*\.(passive|dc|max|roll\.\w+)")
_LARGEST = 1000
_ALERT_BONUS = 5


class _Sum(NamedTuple):
    total: int
    doubts: list[str]


def read_foundry(document: dict[str, Any]) -> Imported:
    if document["type"] != "character":
        raise Refusal(f"it is a Foundry {quoted(document['type'])}, not a player's character")
    actor = Actor.model_validate(document)
    abilities = actor.system.get("abilities")
    if not (isinstance(abilities, dict) and ABILITIES.keys() <= abilities.keys()):
        raise Refusal("it is a Foundry actor without the six abilities of the dnd5e system")
    return _Reckoning(actor).result()


class _Reckoning:
    """Every stored value is read through its effects, which finds those that were never used."""

    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self.doubts: DoubtedChecks = defaultdict(list)
        self.used: set[str] = set()
        self.sums: dict[str, _Sum] = {}
        self.changes: dict[str, list[tuple[str, Change]]] = defaultdict(list)
        for source, effect in actor.active_effects():
            for change in effect.changes:
                path = re.sub(r"^(system|data)\.", "", change.key)
                if not effect.is_passing:
                    self.changes[path].append((source, change))
                elif _is_about_bonuses(path):
                    self.doubts[f"Left out {quoted(source)}: it wears off."] += _checks_under(path)
        for changes in self.changes.values():
            changes.sort(key=lambda sourced: sourced[1].order)

        self.references: dict[str, int] = {}
        self.proficiency = self._proficiency()
        self.modifiers = {ability: self._modifier(ability) for ability in ABILITIES}

    def result(self) -> Imported:
        bonuses = self.modifiers | {save: self._save(save) for save in SAVES}
        bonuses |= {skill: self._skill(skill) for skill in SKILLS} | {
            "initiative": self._initiative()
        }
        extras = {ability: self._check_extra(ability, ability, 0) for ability in ABILITIES}
        for path, changes in self.changes.items():
            if path not in self.used and _is_about_bonuses(path):
                for source, change in changes:
                    self.doubts[_left_out(source, change.value)] += _checks_under(path)
        return Imported(self.actor.name, bonuses, all_doubts(self.doubts, extras))

    def _proficiency(self) -> int:
        level = level_or_first(sum(item.system.levels for item in self.actor.classes), self.doubts)
        for item in self.actor.classes:
            name = item.system.identifier or item.name.lower()
            self.references[f"classes.{name}.levels"] = item.system.levels
        self.references["details.level"] = level
        bonus = floor(self._with_effects("attributes.prof", proficiency_bonus(level), *ABILITY_OF))
        self.references |= {"prof": bonus, "attributes.prof": bonus}
        return bonus

    def _modifier(self, ability: str) -> int:
        path = f"abilities.{ability}"
        missing = self._stored(f"{path}.value") is None
        default = assumed_score(ability, self.doubts) if missing else 0
        score = floor(self._number(f"{path}.value", ability, default))
        self.references |= {f"{path}.value": score, f"{path}.mod": modifier(score)}
        return modifier(score)

    def _save(self, save: str) -> int:
        ability = SAVES[save]
        training = self._number(f"abilities.{ability}.proficient", save)
        training = max(training, self._flag("diamondSoul"))
        flat = self._formulas(save, f"abilities.{ability}.bonuses.save", "bonuses.abilities.save")
        return self.modifiers[ability] + floor(training * self.proficiency) + flat

    def _skill(self, skill: str) -> int:
        path = f"skills.{_SKILL_KEYS[skill]}"
        ability = self._ability(f"{path}.ability", skill)
        extra = self._check_extra(skill, ability, self._number(f"{path}.value", skill))
        flat = self._formulas(skill, f"{path}.bonuses.check", "bonuses.abilities.skill")
        return self.modifiers[ability] + extra + flat

    def _initiative(self) -> int:
        ability, modern = (
            self._ability("attributes.init.ability", "initiative"),
            self.actor.uses_2024_rules,
        )
        alert = self._flag("initiativeAlert")
        if modern is None and (
            alert or self._flag("jackOfAllTrades") or self._flag("remarkableAthlete")
        ):
            reason = "The file does not say which edition it uses, so initiative follows 2014's."
            self.doubts[reason] = ["initiative"]
        # Old files keep the player's bonus in `value`, and fold Alert into a stale `bonus`.
        own = self._stored("attributes.init.value")
        if own is not None and (own or alert):
            self.actor.system["attributes"]["init"]["bonus"] = None
        flat = self._formulas("initiative", "attributes.init.value", "attributes.init.bonus")
        extra = self._check_extra("initiative", ability, training=bool(alert and modern))
        return self.modifiers[ability] + extra + flat + _ALERT_BONUS * (alert and not modern)

    def _check_extra(self, check: str, ability: str, training: float) -> int:
        """What an ability check adds to the modifier: proficiency, and bonuses to all checks."""
        modern = self.actor.uses_2024_rules
        shares = [floor(training * self.proficiency)]
        if self._flag("jackOfAllTrades") and (check in SKILLS or not modern):
            shares.append(floor(self.proficiency / 2))
        if self._flag("remarkableAthlete") and ability in ("str", "dex", "con") and not modern:
            shares.append(ceil(self.proficiency / 2))
        paths = f"abilities.{ability}.bonuses.check", "bonuses.abilities.check"
        return max(shares) + self._formulas(check, *paths)

    def _stored(self, path: str) -> Any:
        self.used.add(path)
        root = {"flags": self.actor.flags} if path.startswith("flags.") else self.actor.system
        return dig(root, path.split("."))

    def _latest(self, path: str) -> str:
        stored, changes = self._stored(path), self.changes.get(path)
        return str((changes[-1][1].value if changes else stored) or "").strip().lower()

    def _flag(self, name: str) -> bool:
        return self._latest(f"flags.dnd5e.{name}") not in ("", "0", "false")

    def _ability(self, path: str, check: str) -> str:
        ability = self._latest(path) or ABILITY_OF[check]
        if ability not in ABILITIES:
            self.doubts[_left_out("the ability that it uses", ability)].append(check)
        return ability if ability in ABILITIES else ABILITY_OF[check]

    def _number(self, path: str, check: str, default: float = 0) -> float:
        stored = self._stored(path)
        number, complete = evaluate(int(stored) if isinstance(stored, bool) else stored, {})
        if stored is not None and not complete:
            raise Refusal(f"field {quoted(path)}: it must be a number, not {quoted(stored)}")
        return self._with_effects(path, default if stored is None else number, check)

    def _with_effects(self, path: str, number: float, *checks: str) -> float:
        self.used.add(path)
        for source, change in self.changes.get(path, ()):
            amount, complete = evaluate(change.value, self.references)
            if complete and change.mode in _MODES:
                number = max(-_LARGEST, min(_MODES[change.mode](number, amount), _LARGEST))
            else:
                self.doubts[_left_out(source, change.value)] += checks
        return number

    def _formulas(self, check: str, *paths: str) -> int:
        for path in paths:
            if path not in self.sums:  # Some are added to every check, so each is summed once.
                self.sums[path] = self._sum(path, self._stored(path))
            for reason in self.sums[path].doubts:
                self.doubts[reason].append(check)
        return sum(self.sums[path].total for path in paths)

    def _sum(self, path: str, stored: object) -> _Sum:
        """A formula field, to which effects join further terms."""
        terms = [] if stored is None else [("the actor's own bonus", stored)]
        total, doubts = 0.0, {}
        for source, change in self.changes.get(path, ()):
            if change.mode == _OVERRIDE:
                terms.clear()
            if change.mode in (_ADD, _OVERRIDE):
                terms.append((source, change.value))
            else:
                doubts[_left_out(source, change.value)] = True
        for source, formula in terms:
            amount, complete = evaluate(formula, self.references)
            total += amount
            if not complete:
                doubts[_left_out(source, formula, counted=amount)] = True
        return _Sum(floor(total), list(doubts))


def _left_out(source: str, formula: object, counted: float = 0) -> str:
    part = f"Counted only {counted:+g} of" if counted else "Left out"
    return f"{part} {quoted(formula)} from {quoted(source)}: nsbu cannot work it out."


def _is_about_bonuses(path: str) -> bool:
    return bool(_ABOUT_BONUSES.match(path)) and not _HARMLESS.fullmatch(path)


def _checks_under(path: str) -> list[str]:
    """The bonuses that a change to this path is likely to reach."""
    group, name, *_ = *path.split("."), ""
    if group == "skills":
        return [skill for skill, key in _SKILL_KEYS.items() if key == name]
    if group == "attributes":
        return ["initiative"] if name == "init" else list(ABILITY_OF)
    if group == "bonuses":
        return list(SAVES if "save" in path else SKILLS if "skill" in path else ABILITY_CHECKS)
    if name not in ABILITIES:
        return []
    if "save" in path or "proficient" in path:
        return [f"{name}-save"]
    return [c for c in ABILITY_CHECKS if ABILITY_OF[c] == name] if "check" in path else [name]

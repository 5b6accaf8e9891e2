"""Working out the bonuses of a D&D Beyond character."""

from collections import defaultdict
from collections.abc import Iterator
from math import ceil, floor
from typing import Any, NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import as_integer
from nsbu_cli.importers.dnd_beyond.character import Hero
from nsbu_cli.importers.dnd_beyond.combat_stats import read_fight
from nsbu_cli.importers.dnd_beyond.modifiers import ABILITY_BY_ID, PROFICIENCY_BONUS, Modifiers
from nsbu_cli.importers.dnd_beyond.schema import Character, CustomProficiency, Modifier
from nsbu_cli.importers.shared.imported_character import (
    ABILITY_CHECKS,
    ABILITY_OF,
    DoubtedChecks,
    Imported,
    OwnCheck,
    check_word,
    imported,
    level_or_first,
)
from nsbu_cli.rules.games.ability_scores import proficiency_bonus
from nsbu_cli.rules.games.definitions import ABILITIES, SAVES, SKILLS
from nsbu_cli.rules.sheets.proficiencies import Training

_ID_OF = {save: number for number, save in enumerate(SAVES, 1)}
_ID_OF |= {skill: number for number, skill in enumerate(SKILLS, 2)}
_TRAINING = {"half-proficiency", "half-proficiency-round-up", "proficiency", "expertise"}
_MANUAL_TRAINING = {2: "half-proficiency", 3: "proficiency", 4: "expertise"}
_CUSTOM_SKILL, _CUSTOM_TOOL = 1, 2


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
        self.trained: dict[str, str] = {}  # The best kind of training in each check.
        self.edits = {
            (e.type_id, as_integer(e.value_id)): e.value for e in character.character_values
        }
        self.modifiers = Modifiers(character, self.doubts)
        self.proficiency = self._proficiency()
        # A bard of 2014 has a modifier of their own for initiative, and one of 2024 has none.
        self.jack_is_for_skills = character.seems_2024 and not any(
            mod.type == "half-proficiency" for mod in self.modifiers.by_subject["initiative"]
        )

    def result(self) -> Imported:
        bonuses = self.modifiers.of_ability | {check: self._bonus(check) for check in ABILITY_OF}
        extras = {ability: self._extra("", ability) for ability in ABILITIES}
        customs = self.character.custom_proficiencies
        customs = [c for c in customs if as_integer(c.type) in (_CUSTOM_SKILL, _CUSTOM_TOOL)]
        own = [*map(self._own_check, customs[: limits.IMPORTED_CHECKS])]
        own += [OwnCheck(custom.name) for custom in customs[limits.IMPORTED_CHECKS :]]
        found = imported(self.character.name, bonuses, own, self.doubts, extras)
        hero = Hero(self.character, self.modifiers.of_ability, self.proficiency, found.doubts)
        return found._replace(
            fight=read_fight(hero, found.checks),
            training=self._training(found),
            level=self.character.level or None,
        )

    def _training(self, found: Imported) -> Training | None:
        """A sheet cannot hold half a proficiency, which a new level would then leave behind."""
        kinds = {check: self.trained[check] for check in found.bonuses if check in self.trained}
        has_halves = any(kind.startswith("half") for kind in kinds.values())
        if has_halves or not limits.LEVEL.low <= self.character.level <= limits.LEVEL.high:
            return None
        return Training(
            self.character.level,
            tuple(check for check, kind in kinds.items() if kind == "proficiency"),
            tuple(check for check, kind in kinds.items() if kind == "expertise"),
        )

    def _proficiency(self) -> int:
        level = level_or_first(self.character.level, self.doubts)
        mods = self.modifiers.lasting("proficiency-bonus", *ABILITY_OF)
        return proficiency_bonus(level) + sum(self.modifiers.amount(m, *ABILITY_OF) for m in mods)

    def _bonus(self, check: str) -> int:
        edits = _SAVE_EDITS if check in SAVES else _SKILL_EDITS
        if (override := self._edit(check, edits.override)) is not None:
            return override
        ability = ABILITY_BY_ID.get(self._edit(check, edits.ability), ABILITY_OF[check])
        by_hand = sum(self._edit(check, kind) or 0 for kind in edits.bonuses)
        extra = self._extra(check, ability, self._edit(check, edits.training))
        return self.modifiers.of_ability[ability] + extra + by_hand

    def _own_check(self, custom: CustomProficiency) -> OwnCheck:
        check, ability = check_word(custom.name), ABILITY_BY_ID.get(custom.stat_id)
        override = self._typed(check, custom.override)
        if ability is None or override is not None or check in ABILITY_OF:
            return OwnCheck(custom.name, ability, override)
        by_hand = sum(self._typed(check, n) or 0 for n in (custom.misc_bonus, custom.magic_bonus))
        is_skill = as_integer(custom.type) == _CUSTOM_SKILL
        extra = self._extra(check, ability, custom.proficiency_level, is_own_skill=is_skill)
        return OwnCheck(custom.name, ability, self.modifiers.of_ability[ability] + extra + by_hand)

    def _extra(
        self, check: str, ability: str, manual: int | None = None, *, is_own_skill: bool = False
    ) -> int:
        """Proficiency, which never stacks, and flat bonuses, which do."""
        mods = list(self._modifiers_on(check, ability, is_own_skill or check in SKILLS))
        training = {mod.type for mod in mods if mod.type in _TRAINING}
        if manual is not None:
            training -= {"proficiency", "expertise"}
            training.add(_MANUAL_TRAINING.get(manual, ""))
        if any(PROFICIENCY_BONUS in mod.bonus_types for mod in mods if mod.type not in _TRAINING):
            training.add("proficiency")
        worth = {
            "half-proficiency": floor(self.proficiency / 2),
            "half-proficiency-round-up": ceil(self.proficiency / 2),
            "proficiency": self.proficiency,
            "expertise": self.proficiency * 2,
        }
        flat = sum(self.modifiers.amount(mod, check) for mod in mods if mod.type not in _TRAINING)
        if not (kinds := [kind for kind in worth if kind in training]):
            return flat
        self.trained.setdefault(check, kinds[-1])
        return worth[kinds[-1]] + flat

    def _modifiers_on(self, check: str, ability: str, is_skill: bool) -> Iterator[Modifier]:
        if check in SAVES:
            subjects = ["saving-throws", f"{ABILITIES[ability]}-saving-throws"]
        else:
            subjects = ["ability-checks", f"{ABILITIES[ability]}-ability-checks"]
            subjects += [check] * (check in ABILITY_CHECKS) + ["skill-checks"] * is_skill
        no_jack = check == "initiative" or (self.jack_is_for_skills and not is_skill)
        for subject in subjects:
            for mod in self.modifiers.lasting(subject, check):
                if not (no_jack and (mod.type, subject) == ("half-proficiency", "ability-checks")):
                    yield mod

    def _edit(self, check: str, kind: int | None) -> int | None:
        is_editable = kind and check in _ID_OF
        return self._typed(check, self.edits.get((kind, _ID_OF[check]))) if is_editable else None

    def _typed(self, check: str, value: object) -> int | None:
        if value not in (None, "") and as_integer(value) is None:
            self.doubts[f"Left out the custom value {quoted(value)}: it is no number."] += [check]
        return as_integer(value)

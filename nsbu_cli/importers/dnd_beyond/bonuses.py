"""Working out the bonuses of a D&D Beyond character."""

from collections import defaultdict
from collections.abc import Iterator
from math import ceil, floor
from typing import Any, NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.importers.dnd_beyond.calculation_context import CombatContext
from nsbu_cli.importers.dnd_beyond.combat_stats import read_combat_stats
from nsbu_cli.importers.dnd_beyond.modifiers import (
    ABILITY_BY_ID,
    PROFICIENCY_BONUS,
    ModifierEvaluator,
)
from nsbu_cli.importers.dnd_beyond.schema import BeyondCharacter, CustomProficiency, Modifier
from nsbu_cli.importers.shared.imported_character import (
    ABILITY_CHECKS,
    ABILITY_OF,
    ChecksByIssue,
    CustomCheck,
    ImportedCharacter,
    build_imported_character,
    level_or_default,
    slugify_name,
)
from nsbu_cli.rules.games.definitions import ABILITIES, SAVES, SKILLS
from nsbu_cli.rules.sheets.ability_scores import Proficiencies, proficiency_bonus

_CHECK_IDS = {save: number for number, save in enumerate(SAVES, 1)}
_CHECK_IDS |= {skill: number for number, skill in enumerate(SKILLS, 2)}
_PROFICIENCY_TYPES = {"half-proficiency", "half-proficiency-round-up", "proficiency", "expertise"}
_MANUAL_PROFICIENCY_TYPES = {2: "half-proficiency", 3: "proficiency", 4: "expertise"}
_CUSTOM_SKILL, _CUSTOM_TOOL = 1, 2


class _EditTypes(NamedTuple):
    override: int
    bonuses: tuple[int, int]
    training: int
    ability: int | None


_SKILL_EDITS = _EditTypes(23, (24, 25), 26, 27)
_SAVE_EDITS = _EditTypes(38, (39, 40), 41, None)


def read_beyond(document: dict[str, Any]) -> ImportedCharacter:
    return _BonusCalculator(BeyondCharacter.model_validate(document)).result()


class _BonusCalculator:
    def __init__(self, character: BeyondCharacter) -> None:
        self.character = character
        self.doubts: ChecksByIssue = defaultdict(list)
        self.trained: dict[str, str] = {}  # The best proficiency type for each check.
        self.edits = {
            (e.type_id, try_parse_int(e.value_id)): e.value for e in character.character_values
        }
        self.modifiers = ModifierEvaluator(character, self.doubts)
        self.proficiency = self._proficiency_bonus()
        # A 2014 bard has a separate modifier for initiative, and a 2024 bard has none.
        self.jack_is_for_skills = character.seems_2024 and not any(
            mod.type == "half-proficiency" for mod in self.modifiers.by_subject["initiative"]
        )

    def result(self) -> ImportedCharacter:
        bonuses = self.modifiers.ability_modifiers | {
            check: self._bonus(check) for check in ABILITY_OF
        }
        extras = {ability: self._proficiency_and_bonuses("", ability) for ability in ABILITIES}
        customs = self.character.custom_proficiencies
        customs = [c for c in customs if try_parse_int(c.type) in (_CUSTOM_SKILL, _CUSTOM_TOOL)]
        own = [*map(self._custom_check, customs[: limits.IMPORTED_CHECKS])]
        own += [CustomCheck(custom.name) for custom in customs[limits.IMPORTED_CHECKS :]]
        found = build_imported_character(self.character.name, bonuses, own, self.doubts, extras)
        hero = CombatContext(
            self.character, self.modifiers.ability_modifiers, self.proficiency, found.issues
        )
        return found._replace(
            combat_stats=read_combat_stats(hero, found.checks),
            training=self._proficiencies(found),
            level=self.character.level or None,
        )

    def _proficiencies(self, found: ImportedCharacter) -> Proficiencies | None:
        """Return the proficiencies, or None if any is a half, which a sheet cannot store."""
        kinds = {check: self.trained[check] for check in found.bonuses if check in self.trained}
        has_halves = any(kind.startswith("half") for kind in kinds.values())
        if has_halves or not limits.LEVEL.low <= self.character.level <= limits.LEVEL.high:
            return None
        return Proficiencies(
            self.character.level,
            tuple(check for check, kind in kinds.items() if kind == "proficiency"),
            tuple(check for check, kind in kinds.items() if kind == "expertise"),
        )

    def _proficiency_bonus(self) -> int:
        level = level_or_default(self.character.level, self.doubts)
        mods = self.modifiers.unconditional("proficiency-bonus", *ABILITY_OF)
        return proficiency_bonus(level) + sum(self.modifiers.amount(m, *ABILITY_OF) for m in mods)

    def _bonus(self, check: str) -> int:
        edits = _SAVE_EDITS if check in SAVES else _SKILL_EDITS
        if (override := self._manual_edit(check, edits.override)) is not None:
            return override
        ability = ABILITY_BY_ID.get(self._manual_edit(check, edits.ability), ABILITY_OF[check])
        by_hand = sum(self._manual_edit(check, kind) or 0 for kind in edits.bonuses)
        extra = self._proficiency_and_bonuses(
            check, ability, self._manual_edit(check, edits.training)
        )
        return self.modifiers.ability_modifiers[ability] + extra + by_hand

    def _custom_check(self, custom: CustomProficiency) -> CustomCheck:
        check, ability = slugify_name(custom.name), ABILITY_BY_ID.get(custom.stat_id)
        override = self._parse_custom_value(check, custom.override)
        if ability is None or override is not None or check in ABILITY_OF:
            return CustomCheck(custom.name, ability, override)
        by_hand = sum(
            self._parse_custom_value(check, n) or 0 for n in (custom.misc_bonus, custom.magic_bonus)
        )
        is_skill = try_parse_int(custom.type) == _CUSTOM_SKILL
        extra = self._proficiency_and_bonuses(
            check, ability, custom.proficiency_level, is_own_skill=is_skill
        )
        return CustomCheck(
            custom.name, ability, self.modifiers.ability_modifiers[ability] + extra + by_hand
        )

    def _proficiency_and_bonuses(
        self, check: str, ability: str, manual: int | None = None, *, is_own_skill: bool = False
    ) -> int:
        """Return the best proficiency bonus for a check, plus the sum of its flat bonuses."""
        mods = list(self._modifiers_on(check, ability, is_own_skill or check in SKILLS))
        training = {mod.type for mod in mods if mod.type in _PROFICIENCY_TYPES}
        if manual is not None:
            training -= {"proficiency", "expertise"}
            training.add(_MANUAL_PROFICIENCY_TYPES.get(manual, ""))
        if any(
            PROFICIENCY_BONUS in mod.bonus_types
            for mod in mods
            if mod.type not in _PROFICIENCY_TYPES
        ):
            training.add("proficiency")
        worth = {
            "half-proficiency": floor(self.proficiency / 2),
            "half-proficiency-round-up": ceil(self.proficiency / 2),
            "proficiency": self.proficiency,
            "expertise": self.proficiency * 2,
        }
        flat = sum(
            self.modifiers.amount(mod, check) for mod in mods if mod.type not in _PROFICIENCY_TYPES
        )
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
            for mod in self.modifiers.unconditional(subject, check):
                if not (no_jack and (mod.type, subject) == ("half-proficiency", "ability-checks")):
                    yield mod

    def _manual_edit(self, check: str, kind: int | None) -> int | None:
        is_editable = kind and check in _CHECK_IDS
        return (
            self._parse_custom_value(check, self.edits.get((kind, _CHECK_IDS[check])))
            if is_editable
            else None
        )

    def _parse_custom_value(self, check: str, value: object) -> int | None:
        if value not in (None, "") and try_parse_int(value) is None:
            self.doubts[f"Left out the custom value {quoted(value)}: it is not a number."] += [
                check
            ]
        return try_parse_int(value)

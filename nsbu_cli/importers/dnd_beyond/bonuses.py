"""Working out the ability scores and the bonuses of a D&D Beyond character."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from math import ceil, floor
from typing import Any, NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.importers.dnd_beyond.calculation_context import CombatContext
from nsbu_cli.importers.dnd_beyond.combat_stats import read_combat_stats
from nsbu_cli.importers.dnd_beyond.schema import (
    ABILITY_BY_ID,
    ATTUNED_ITEMS,
    PROFICIENCY_BONUS,
    BeyondCharacter,
    CustomProficiency,
    Modifier,
    Stat,
)
from nsbu_cli.importers.shared.imported_character import (
    ABILITY_CHECKS,
    ABILITY_OF,
    SCORE_CAP,
    ChecksByIssue,
    CustomCheck,
    ImportedCharacter,
    build_imported_character,
    default_ability_score,
    level_or_default,
    slugify_name,
)
from nsbu_cli.rules.games.definitions import ABILITIES, SAVES, SKILLS
from nsbu_cli.rules.sheets.ability_scores import Proficiencies, ability_modifier, proficiency_bonus

_CHECK_IDS = {save: number for number, save in enumerate(SAVES, 1)}
_CHECK_IDS |= {skill: number for number, skill in enumerate(SKILLS, 2)}
# From worst to best, with the rounding and the multiplier of the proficiency bonus.
_PROFICIENCY_TYPES: dict[str, tuple[Callable[[float], int], float]] = {
    "half-proficiency": (floor, 0.5),
    "half-proficiency-round-up": (ceil, 0.5),
    "proficiency": (floor, 1),
    "expertise": (floor, 2),
}
_MANUAL_PROFICIENCY_TYPES = {2: "half-proficiency", 3: "proficiency", 4: "expertise"}
_CUSTOM_SKILL, _CUSTOM_TOOL = 1, 2


_BONUSES = ("bonus", "stacking-bonus")
_NOT_A_BONUS = {"advantage", "disadvantage", "immunity", "resistance"}
# A restriction is free text. These distinguish a note about a cap from a real condition.
_CAP_NOTE = re.compile(r"max|higher|greater|already", re.IGNORECASE)
_CIRCUMSTANCE = re.compile(r"\b(while|when|during|until|only|for (\d|an?\b|one\b))", re.IGNORECASE)
_NAMED_CAP = re.compile(r"max\D{0,40}\b([23]\d)\b", re.IGNORECASE)
_RAISED_CAP = re.compile(r"\+(\d) to\D{0,20}max", re.IGNORECASE)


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
        self.issues: ChecksByIssue = defaultdict(list)
        self.trained: dict[str, str] = {}  # The best proficiency type for each check.
        self.edits = {
            (e.type_id, try_parse_int(e.value_id)): e.value for e in character.character_values
        }
        self.modifiers = _ModifierEvaluator(character, self.issues)
        self.abilities = self.modifiers.ability_modifiers
        self.proficiency = self._proficiency_bonus()
        # A 2014 bard has a separate modifier for initiative, and a 2024 bard has none.
        is_2024 = character.has_2024_background or bool(character.classes_of_2024)
        on_initiative = {mod.type for mod in self.modifiers.by_subject["initiative"]}
        self.half_is_for_skills = is_2024 and "half-proficiency" not in on_initiative

    def result(self) -> ImportedCharacter:
        bonuses = self.abilities | {check: self._bonus(check) for check in ABILITY_OF}
        extras = {ability: self._proficiency_and_bonuses("", ability) for ability in ABILITIES}
        customs = self.character.custom_proficiencies
        customs = [c for c in customs if try_parse_int(c.type) in (_CUSTOM_SKILL, _CUSTOM_TOOL)]
        own = [*map(self._custom_check, customs[: limits.IMPORTED_CHECKS])]
        own += [CustomCheck(custom.name) for custom in customs[limits.IMPORTED_CHECKS :]]
        found = build_imported_character(self.character.name, bonuses, own, self.issues, extras)
        ctx = CombatContext(self.character, found, self.proficiency)
        return found._replace(
            combat_stats=read_combat_stats(ctx, found.checks),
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
        level = level_or_default(self.character.level, self.issues)
        mods = self.modifiers.unconditional("proficiency-bonus", *ABILITY_OF)
        return proficiency_bonus(level) + sum(self.modifiers.amount(m, *ABILITY_OF) for m in mods)

    def _bonus(self, check: str) -> int:
        edits = _SAVE_EDITS if check in SAVES else _SKILL_EDITS
        if (override := self._manual_edit(check, edits.override)) is not None:
            return override
        ability = ABILITY_BY_ID.get(self._manual_edit(check, edits.ability), ABILITY_OF[check])
        by_hand = sum(self._manual_edit(check, kind) or 0 for kind in edits.bonuses)
        manual = self._manual_edit(check, edits.training)
        extra = self._proficiency_and_bonuses(check, ability, manual)
        return self.abilities[ability] + extra + by_hand

    def _custom_check(self, custom: CustomProficiency) -> CustomCheck:
        check, ability = slugify_name(custom.name), ABILITY_BY_ID.get(custom.stat_id)
        override = self._parse_custom_value(check, custom.override)
        if ability is None or override is not None or check in ABILITY_OF:
            return CustomCheck(custom.name, ability, override)
        typed = (custom.misc_bonus, custom.magic_bonus)
        by_hand = sum(self._parse_custom_value(check, value) or 0 for value in typed)
        is_skill = try_parse_int(custom.type) == _CUSTOM_SKILL
        extra = self._proficiency_and_bonuses(check, ability, custom.proficiency_level, is_skill)
        return CustomCheck(custom.name, ability, self.abilities[ability] + extra + by_hand)

    def _proficiency_and_bonuses(
        self, check: str, ability: str, manual: int | None = None, is_custom_skill: bool = False
    ) -> int:
        """Return the best proficiency bonus for a check, plus the sum of its flat bonuses."""
        mods = list(self._modifiers_on(check, ability, is_custom_skill or check in SKILLS))
        others = [mod for mod in mods if mod.type not in _PROFICIENCY_TYPES]
        training = {mod.type for mod in mods if mod.type in _PROFICIENCY_TYPES}
        if manual is not None:
            training -= {"proficiency", "expertise"}
            training.add(_MANUAL_PROFICIENCY_TYPES.get(manual, ""))
        if any(PROFICIENCY_BONUS in mod.bonus_types for mod in others):
            training.add("proficiency")
        flat = sum(self.modifiers.amount(mod, check) for mod in others)
        if not (kinds := [kind for kind in _PROFICIENCY_TYPES if kind in training]):
            return flat
        self.trained.setdefault(check, kinds[-1])
        rounded, multiplier = _PROFICIENCY_TYPES[kinds[-1]]
        return rounded(self.proficiency * multiplier) + flat

    def _modifiers_on(self, check: str, ability: str, is_skill: bool) -> Iterator[Modifier]:
        if check in SAVES:
            subjects = ["saving-throws", f"{ABILITIES[ability]}-saving-throws"]
        else:
            subjects = ["ability-checks", f"{ABILITIES[ability]}-ability-checks"]
            subjects += [check] * (check in ABILITY_CHECKS) + ["skill-checks"] * is_skill
        no_half = check == "initiative" or (self.half_is_for_skills and not is_skill)
        for subject in subjects:
            for mod in self.modifiers.unconditional(subject, check):
                if not (no_half and (mod.type, subject) == ("half-proficiency", "ability-checks")):
                    yield mod

    def _manual_edit(self, check: str, kind: int | None) -> int | None:
        if not (kind and check in _CHECK_IDS):
            return None
        return self._parse_custom_value(check, self.edits.get((kind, _CHECK_IDS[check])))

    def _parse_custom_value(self, check: str, value: object) -> int | None:
        if value not in (None, "") and try_parse_int(value) is None:
            reason = f"Left out the custom value {quoted(value)}: it is not a number."
            self.issues[reason].append(check)
        return try_parse_int(value)


class _ModifierEvaluator:
    def __init__(self, character: BeyondCharacter, issues: ChecksByIssue) -> None:
        self._character = character
        self._issues = issues
        self.by_subject: dict[str, list[Modifier]] = defaultdict(list)
        for mod in character.active_modifiers:
            if mod.type not in _NOT_A_BONUS:
                self.by_subject[mod.sub_type].append(mod)
        self.ability_modifiers: dict[str, int] = {}  # Empty while the scores are worked out.
        self.ability_modifiers = {name: ability_modifier(self._score(name)) for name in ABILITIES}
        if replaced := {mod.sub_type[:3] for mod in character.replaced_increases}:
            reason = "The file has the race's score increases and your own. nsbu used only yours."
            issues[reason] = list(replaced)

    def unconditional(self, subject: str, *checks: str) -> Iterator[Modifier]:
        for mod in self.by_subject[subject]:
            if _is_situational(mod):
                self._warn_skipped(mod, checks, f"it has a condition, {quoted(mod.restriction)}")
            else:
                yield mod

    def amount(self, mod: Modifier, *checks: str, kinds: Iterable[str] = _BONUSES) -> int:
        size = self._modifier_value(mod, checks)
        if mod.dice:
            dice = mod.dice.get("diceString") if isinstance(mod.dice, dict) else mod.dice
            self._warn_skipped(mod, checks, f"it is dice, {quoted(dice)}")
        elif mod.type not in kinds or size is None:
            self._warn_skipped(mod, checks, "nsbu cannot tell how much it adds")
        else:
            return size
        return 0

    def _modifier_value(self, mod: Modifier, checks: Iterable[str]) -> int | None:
        """Return a modifier's value, or None if unknown. Proficiency is counted separately."""
        if mod.bonus_types:
            is_about_checks = not mod.sub_type.endswith(("-score", "proficiency-bonus"))
            if not (is_about_checks and {*mod.bonus_types} <= {PROFICIENCY_BONUS, ATTUNED_ITEMS}):
                return None
            attuned = self._character.attuned_item_count * (ATTUNED_ITEMS in mod.bonus_types)
            return attuned + (try_parse_int(mod.value) or 0)
        if mod.value is not None:
            return try_parse_int(mod.value)
        ability = mod.ability or ""
        size = self.ability_modifiers.get(ability)
        if size is None or size >= 1 or mod.sub_type == "initiative":
            return size
        if (ability, mod.sub_type) == ("cha", "saving-throws"):
            return 1  # A paladin's aura gives at least +1.
        doubt = f"A feature adds the {ability} modifier, {size:+}. Check whether its minimum is +1."
        self._issues[doubt] += checks
        return size

    def _score(self, ability: str) -> int:
        character = self._character

        def own(stats: list[Stat]) -> int | None:
            return next(
                (stat.value for stat in stats if ABILITY_BY_ID.get(stat.id) == ability), None
            )

        if override := own(character.override_stats):
            return override
        if (base := own(character.stats)) is None:
            base = default_ability_score(ability, self._issues)
        mods = list(self.unconditional(f"{ABILITIES[ability]}-score", ability))
        score = self._increased_score(ability, base, [mod for mod in mods if mod.type != "set"])
        set_to = [self.amount(mod, ability, kinds=["set"]) for mod in mods if mod.type == "set"]
        return max([score + (own(character.bonus_stats) or 0), *set_to])

    def _increased_score(self, ability: str, base: int, increases: list[Modifier]) -> int:
        raised, with_own_cap = base, []
        for mod in increases:
            if named := _NAMED_CAP.search(mod.restriction):
                with_own_cap.append((int(named[1]), self.amount(mod, ability)))
            else:
                raised += self.amount(mod, ability)
        maximums = self.by_subject["ability-score-maximum"]
        maximums = [mod for mod in maximums if mod.type in _BONUSES and mod.ability == ability]
        # A higher cap may be recorded twice: as a modifier, and in the increase's restriction.
        cap = SCORE_CAP + max(
            sum(try_parse_int(mod.value) or 0 for mod in maximums),
            sum(int(by[1]) for mod in increases if (by := _RAISED_CAP.search(mod.restriction))),
        )
        score = min(raised, cap)
        if raised > cap and (base > cap or any(mod.restriction for mod in increases)):
            reason = f"A {ABILITIES[ability]} score of {raised} was capped at {cap}."
            self._issues[reason] = [ability]
        for own_cap, amount in sorted(with_own_cap):
            score = max(score, min(score + amount, own_cap))
        return score

    def _warn_skipped(self, mod: Modifier, checks: Iterable[str], why: str) -> None:
        size = "" if try_parse_int(mod.value) is None else f" of {try_parse_int(mod.value)}"
        what = quoted(f"{mod.type} to {mod.sub_type}")
        self._issues[f"Left out {what}{size}: {why}."] += checks


def _is_situational(mod: Modifier) -> bool:
    words = mod.condition
    if not words or mod.type == "proficiency":
        return False
    may_be_a_note = mod.sub_type.endswith("-score") or mod.type.startswith("half-proficiency")
    return not (may_be_a_note and _CAP_NOTE.search(words) and not _CIRCUMSTANCE.search(words))

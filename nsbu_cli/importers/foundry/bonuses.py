"""Working out the bonuses and the proficiencies of a Foundry VTT dnd5e actor."""

from collections import defaultdict
from collections.abc import Iterator
from math import ceil, floor
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.importers.foundry.active_effects import ActorReader, describe_skipped_formula
from nsbu_cli.importers.foundry.combat_stats import with_combat_stats
from nsbu_cli.importers.foundry.data_paths import SKILL_KEYS
from nsbu_cli.importers.foundry.formulas import evaluate
from nsbu_cli.importers.foundry.schema import FoundryActor, Item
from nsbu_cli.importers.shared.imported_character import (
    ABILITY_OF,
    SCORE_CAP,
    ChecksByIssue,
    CustomCheck,
    ImportedCharacter,
    build_imported_character,
    default_ability_score,
    get_nested,
    level_or_default,
    newer_version_warning,
    slugify_name,
)
from nsbu_cli.rules.games.definitions import ABILITIES, SAVES
from nsbu_cli.rules.sheets.ability_scores import Proficiencies, ability_modifier, proficiency_bonus

_NEWEST_KNOWN_VERSIONS = {"dnd5e": ("systemVersion", 6), "Foundry": ("coreVersion", 14)}
_ALERT_BONUS = 5
# The smallest rise that distinguishes half proficiency from none and from full.
_PROFICIENCY_PROBE = 2
_TOOL_NAMES = {  # For the tools whose keys are not usable as names.
    "thief": "thieves-tools",
    "disg": "disguise-kit",
    "forg": "forgery-kit",
    "herb": "herbalism-kit",
    "navg": "navigators-tools",
    "pois": "poisoners-kit",
    "dice": "dice-set",
    "card": "playing-cards",
}


def read_foundry(document: dict[str, Any]) -> ImportedCharacter:
    if document["type"] != "character":
        raise Refusal(f"it is a Foundry {quoted(document['type'])}, not a player's character")
    actor = FoundryActor.model_validate(document)
    abilities = actor.system.get("abilities")
    if not (isinstance(abilities, dict) and ABILITIES.keys() <= abilities.keys()):
        raise Refusal("it is a Foundry actor without the six abilities of the dnd5e system")
    calculator = _BonusCalculator(actor)
    found = calculator.result()
    level = actor.level if limits.LEVEL.low <= actor.level <= limits.LEVEL.high else None
    training = _infer_proficiencies(calculator, found) if level else None
    return with_combat_stats(found._replace(training=training, level=level), calculator.values)


def _infer_proficiencies(now: "_BonusCalculator", found: ImportedCharacter) -> Proficiencies | None:
    """Infer proficiencies by raising the proficiency bonus and seeing how far each check moves.

    Return None if a bonus would change in any other way at a new level, as with Jack of All Trades.
    """
    if "attributes.prof" in now.values.changes:
        return None
    later = _BonusCalculator(now.actor, rise=_PROFICIENCY_PROBE)
    moves = {check: n - found.bonuses[check] for check, n in later.result().bonuses.items()}
    if later.issues.keys() != now.issues.keys() or any(moves[ability] for ability in ABILITIES):
        return None
    if not set(moves.values()) <= {0, _PROFICIENCY_PROBE, 2 * _PROFICIENCY_PROBE}:
        return None
    proficient = tuple(check for check in moves if moves[check])
    expertise = tuple(check for check in moves if moves[check] > _PROFICIENCY_PROBE)
    return Proficiencies(now.actor.level, proficient, expertise)


class _BonusCalculator:
    def __init__(self, actor: FoundryActor, rise: int = 0) -> None:
        """`rise` is added to the proficiency bonus. If it is set, levels count as unknown."""
        self.actor = actor
        self.issues: ChecksByIssue = defaultdict(list)
        for program, (key, newest) in _NEWEST_KNOWN_VERSIONS.items():
            if (version := actor.major_version(key) or 0) > newest:
                self.issues[newer_version_warning(f"{program} {version}")] = []
        self.values = ActorReader(actor, self.issues)
        attuned = sum(item.is_attuned for item in actor.items)
        self.values.set_reference("attributes.attunement.value", attuned)
        self.proficiency = self._proficiency_bonus(rise)
        # The scores that no effect changes come first, since an effect may refer to them.
        ordered = sorted(ABILITIES, key=lambda a: f"abilities.{a}.value" in self.values.changes)
        self.modifiers = dict.fromkeys(ABILITIES, 0) | {a: self._modifier(a) for a in ordered}

    def result(self) -> ImportedCharacter:
        bonuses = self.modifiers | {save: self._save_bonus(save) for save in SAVES}
        for skill, key in SKILL_KEYS.items():
            ability = self._ability(f"skills.{key}.ability", skill)
            bonuses[skill] = self._skill_or_tool_bonus(skill, f"skills.{key}", ability)
        bonuses["initiative"] = self._initiative()
        extras = {ability: self._proficiency_and_bonuses("", ability, 0) for ability in ABILITIES}
        own = list(self._custom_checks())
        self.values.warn_of_unused_changes()
        return build_imported_character(self.actor.name, bonuses, own, self.issues, extras)

    def _proficiency_bonus(self, rise: int) -> int:
        values, level = self.values, level_or_default(self.actor.level, self.issues)
        if not self.actor.level:
            values.uncertain_references |= {"attributes.prof", "details.level"}
        if not rise:
            for item in self.actor.classes:
                values.set_reference(f"classes.{item.identifier}.levels", item.system.levels)
            values.set_reference("details.level", level)
        plain = proficiency_bonus(level) + rise
        bonus = floor(values.with_effects("attributes.prof", plain, *ABILITY_OF))
        values.set_reference("prof", bonus)
        return bonus

    def _modifier(self, ability: str) -> int:
        path = f"abilities.{ability}"
        cap = evaluate(self.values.raw_value(f"{path}.max"), {}).value or SCORE_CAP
        self.values.with_effects(f"{path}.max", cap)
        missing = self.values.raw_value(f"{path}.value") is None
        default = default_ability_score(ability, self.issues) if missing else 0
        self.values.uncertain_references |= {f"{path}.value"} if missing else set()
        return ability_modifier(floor(self.values.number(f"{path}.value", ability, default)))

    def _save_bonus(self, save: str) -> int:
        path = f"abilities.{SAVES[save]}"
        training = self.values.number(f"{path}.proficient", save)
        training = max(training, self.values.flag("diamondSoul"))
        paths = f"{path}.bonuses.save", "bonuses.abilities.save"
        flat = self.values.sum_formula_fields(save, *paths)
        return self.modifiers[SAVES[save]] + floor(training * self.proficiency) + flat

    def _skill_or_tool_bonus(self, check: str, path: str, ability: str) -> int:
        is_skill = path.startswith("skills.")
        training = self.values.number(f"{path}.value", check)
        if not is_skill and training and self.values.flag("toolExpertise"):
            training = 2
        paths = [f"{path}.bonuses.check", *["bonuses.abilities.skill"] * is_skill]
        extra = self._proficiency_and_bonuses(check, ability, training, is_skill=is_skill)
        return self.modifiers[ability] + extra + self.values.sum_formula_fields(check, *paths)

    def _custom_checks(self) -> Iterator[CustomCheck]:
        system = self.actor.system
        listed = [
            (group, key)
            for group in ("skills", "tools")
            for key in (system[group] if isinstance(system.get(group), dict) else ())
            if group == "tools" or key not in SKILL_KEYS.values()
        ]
        for index, (group, key) in enumerate(listed):
            name = str(get_nested(system, group, key, "label") or _TOOL_NAMES.get(key, key))
            path, has_room = f"{group}.{key}", index < limits.IMPORTED_CHECKS
            if has_room and (ability := self.values.string(f"{path}.ability")) in ABILITIES:
                bonus = self._skill_or_tool_bonus(slugify_name(name), path, ability)
                yield CustomCheck(name, ability, bonus)
            else:
                yield CustomCheck(name)
        if "tools" not in system:
            yield from (self._carried_tool(i) for i in self.actor.items if i.type == "tool")

    def _carried_tool(self, tool: Item) -> CustomCheck:
        ability = str(tool.system.ability)
        training = evaluate(tool.system.proficient or 0, {})
        flat = evaluate(tool.system.bonus or 0, self.values.references)
        if not (ability in ABILITIES and training.complete and flat.complete):
            return CustomCheck(tool.name)
        extra = self._proficiency_and_bonuses(slugify_name(tool.name), ability, training.value)
        return CustomCheck(tool.name, ability, self.modifiers[ability] + extra + floor(flat.value))

    def _initiative(self) -> int:
        values, modern = self.values, self.actor.uses_2024_rules
        ability = self._ability("attributes.init.ability", "initiative")
        alert = values.flag("initiativeAlert")
        edition_matters = alert or any(map(values.flag, ("jackOfAllTrades", "remarkableAthlete")))
        if modern is None and edition_matters:
            reason = "The file does not say which edition it uses, so initiative follows 2014's."
            self.issues[reason] = ["initiative"]
        # Old files keep the player's bonus in `value`, and include Alert in a stale `bonus`.
        own = values.raw_value("attributes.init.value")
        if own is not None and (own or alert):
            self.actor.system["attributes"]["init"]["bonus"] = None
        paths = "attributes.init.value", "attributes.init.bonus"
        flat = values.sum_formula_fields("initiative", *paths)
        extra = self._proficiency_and_bonuses("initiative", ability, bool(alert and modern))
        return self.modifiers[ability] + extra + flat + _ALERT_BONUS * (alert and not modern)

    def _proficiency_and_bonuses(
        self, check: str, ability: str, training: float, *, is_skill: bool = False
    ) -> int:
        """Return what an ability check adds to the modifier: proficiency and general bonuses."""
        values, modern = self.values, self.actor.uses_2024_rules
        shares = [floor(training * self.proficiency)]
        if values.flag("jackOfAllTrades") and (is_skill or not modern):
            shares.append(floor(self.proficiency / 2))
        if values.flag("remarkableAthlete") and ability in ("str", "dex", "con") and not modern:
            shares.append(ceil(self.proficiency / 2))
        paths = f"abilities.{ability}.bonuses.check", "bonuses.abilities.check"
        return max(shares) + values.sum_formula_fields(check, *paths)

    def _ability(self, path: str, check: str) -> str:
        ability = self.values.string(path) or ABILITY_OF[check]
        if ability not in ABILITIES:
            self.issues[describe_skipped_formula("the ability that it uses", ability)].append(check)
        return ability if ability in ABILITIES else ABILITY_OF[check]

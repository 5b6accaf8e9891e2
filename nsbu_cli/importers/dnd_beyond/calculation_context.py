"""The shared context for calculating a D&D Beyond character's hit points, AC and attacks."""

from collections import defaultdict
from collections.abc import Iterable

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.common.value_parsing import parse_int_in_range, try_parse_int
from nsbu_cli.importers.dnd_beyond.schema import (
    ATTUNED_ITEMS,
    PROFICIENCY_BONUS,
    BeyondCharacter,
    Modifier,
)
from nsbu_cli.importers.shared.imported_character import ImportedCharacter, ImportIssue

_ARMOUR_TYPES = LIGHT, MEDIUM, HEAVY, SHIELD = 1, 2, 3, 4  # The values of `armorTypeId`.
# The `typeId` values of manual edits.
DAMAGE_BONUS, _HIT_BONUS, _HIT_OVERRIDE, _OFF_HAND = 10, 12, 13, 18

EditTarget = tuple[object, object]  # The id and the entity type of an item or a spell.


class CombatContext:
    """A character's modifiers, manual edits and equipment, indexed for combat calculations.

    A value that cannot be calculated raises a Refusal, which callers turn into an import issue
    about that one number.
    """

    def __init__(
        self, character: BeyondCharacter, found: ImportedCharacter, proficiency: int
    ) -> None:
        self.character, self.proficiency = character, proficiency
        self.abilities, self.issues = found.bonuses, found.issues
        self._by_kind: dict[tuple[str, str], list[Modifier]] = defaultdict(list)
        for mod in character.active_modifiers:
            self._by_kind[mod.kind, mod.sub_type].append(mod)
        self._edits = {}
        for edit in character.character_values:
            key = edit.type_id, try_parse_int(edit.value_id), try_parse_int(edit.value_type_id)
            self._edits[key] = _truncate_value(edit.value)
        self._totals: dict[tuple[str, str], int | str] = {}
        self._notes: dict[ImportIssue, dict[str, None]] = defaultdict(dict)
        held = [item for item in character.inventory if item.equipped]
        self.armour = [i.definition for i in held if i.definition.armor_type_id in _ARMOUR_TYPES]
        self.has_two_weapons = any(self.manual_edit(_OFF_HAND, item.key) for item in held)

    def modifiers(self, kind: str, subject: str) -> list[Modifier]:
        return self._by_kind.get((kind, subject), [])

    def manual_edit(self, kind: int, target: EditTarget) -> object:
        """Return the value that the player has set by hand on an item or a spell, or None."""
        number, entity_type = map(try_parse_int, target)
        if number is None:
            return None
        return self._edits.get((kind, number, entity_type), self._edits.get((kind, number, None)))

    def manual_bonus(self, kind: int, target: EditTarget) -> int:
        return parse_optional_bonus(self.manual_edit(kind, target)) or 0

    def attack_bonus(self, target: EditTarget, base: int, subjects: Iterable[str]) -> int:
        """Add the modifiers and any manual bonus to `base`, unless the player overrides it."""
        if (override := parse_optional_bonus(self.manual_edit(_HIT_OVERRIDE, target))) is not None:
            return override
        return base + self.modifier_total("bonus", subjects) + self.manual_bonus(_HIT_BONUS, target)

    def modifier_value(self, mod: Modifier) -> int:
        attuned = self.character.attuned_item_count
        amounts = {PROFICIENCY_BONUS: self.proficiency, ATTUNED_ITEMS: attuned}
        has_size = mod.value is not None or mod.ability or mod.bonus_types
        if mod.dice_text or not has_size or {*mod.bonus_types} - amounts.keys():
            raise Refusal(f"nsbu cannot work out the value of {mod.description}")
        size = parse_optional_bonus(mod.value) or 0
        size += sum(amounts[kind] for kind in {*mod.bonus_types})
        return size + (self.abilities[mod.ability] if mod.ability else 0)

    def modifier_total(self, kind: str, subjects: Iterable[str]) -> int:
        """Sum the unconditional modifiers of a kind for these subjects, caching each subject."""
        total = 0
        for subject in subjects:
            if (kind, subject) not in self._totals:
                self._totals[kind, subject] = self._sum(self.modifiers(kind, subject))
            if isinstance(part := self._totals[kind, subject], str):
                raise Refusal(part)
            total += part
        return total

    def _sum(self, mods: list[Modifier]) -> int | str:
        try:
            return sum(self.modifier_value(mod) for mod in mods if not mod.condition)
        except Refusal as refusal:
            return str(refusal)

    def warn(self, reason: str, option: str | None = None) -> None:
        self.issues.append(ImportIssue(reason, option=option))

    def warn_about(self, sentence: str, name: str, checks: tuple[str, ...] = ()) -> None:
        """Record an issue. Names that share a sentence are reported together, in its `{}`."""
        self._notes[ImportIssue(sentence, checks)][name] = None

    def grouped_issues(self) -> list[ImportIssue]:
        return [
            issue._replace(reason=issue.reason.format(format_list(names)))
            for issue, names in self._notes.items()
        ]


def _truncate_value(value: object) -> object:
    """Truncate a long value, since any number of items may share one edit and each parses it."""
    return str(value)[: limits.NAME_LENGTH] if isinstance(value, str | list | dict) else value


def parse_optional_bonus(value: object) -> int | None:
    return None if value in (None, "") else parse_int_in_range(value, limits.BONUS, "a bonus")

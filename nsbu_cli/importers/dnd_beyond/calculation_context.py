"""The shared context for calculating a D&D Beyond character's hit points, AC and attacks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.common.value_parsing import parse_int_in_range, try_parse_int
from nsbu_cli.importers.dnd_beyond.modifiers import ABILITY_BY_ID, ATTUNED_ITEMS, PROFICIENCY_BONUS
from nsbu_cli.importers.dnd_beyond.schema import BeyondCharacter, Modifier
from nsbu_cli.importers.shared.imported_character import ImportIssue

LIGHT, MEDIUM, HEAVY, SHIELD = 1, 2, 3, 4  # The values of `armorTypeId`.
# The `typeId` values of manual edits.
CUSTOM_NAME, DAMAGE_BONUS, HIT_BONUS, HIT_OVERRIDE = 8, 10, 12, 13
_OFF_HAND = 18


class CombatContext:
    """A character's modifiers, manual edits and equipment, indexed for combat calculations.

    A value that cannot be calculated raises a Refusal, which callers turn into an import issue
    about that one number.
    """

    def __init__(
        self,
        character: BeyondCharacter,
        abilities: Mapping[str, int],
        proficiency: int,
        doubts: list[ImportIssue],
    ) -> None:
        self.character, self.abilities, self.proficiency = character, abilities, proficiency
        self.issues = doubts
        self.active_modifiers = list(character.active_modifiers())
        self._by_kind: dict[tuple[str, str], list[Modifier]] = defaultdict(list)
        for mod in self.active_modifiers:
            self._by_kind[mod.type.removeprefix("stacking-"), mod.sub_type].append(mod)
        self._bucket = {
            id(mod): bucket for bucket, mods in character.modifiers.items() for mod in mods or ()
        }
        self._edits = {
            (
                edit.type_id,
                try_parse_int(edit.value_id),
                try_parse_int(edit.value_type_id),
            ): _truncate_value(edit.value)
            for edit in character.character_values
        }
        self._totals: dict[tuple[str, str], int | str] = {}
        self._notes: dict[ImportIssue, dict[str, None]] = defaultdict(dict)
        held = [item for item in character.inventory if item.equipped]
        self.armour = [
            item.definition
            for item in held
            if item.definition.armor_type_id in (LIGHT, MEDIUM, HEAVY, SHIELD)
        ]
        self.has_two_weapons = any(
            self.manual_edit(_OFF_HAND, i.id, i.entity_type_id) for i in held
        )

    def modifiers(self, kind: str, subject: str) -> list[Modifier]:
        return self._by_kind.get((kind, subject), [])

    def modifier_source(self, mod: Modifier) -> str:
        """Return where a modifier comes from, such as 'race', 'class' or 'item'."""
        return self._bucket[id(mod)]

    def manual_edit(self, kind: int, owner: object, owner_type: object) -> object:
        """Return the value that the player has set by hand on an item or a spell, or None."""
        if (number := try_parse_int(owner)) is None:
            return None
        untyped = self._edits.get((kind, number, None))
        return self._edits.get((kind, number, try_parse_int(owner_type)), untyped)

    def modifier_value(self, mod: Modifier) -> int:
        ability = ABILITY_BY_ID.get(mod.stat_id)
        worth = {
            PROFICIENCY_BONUS: self.proficiency,
            ATTUNED_ITEMS: self.character.attuned_item_count,
        }
        is_told = mod.value is not None or ability or mod.bonus_types
        if mod.dice_text or not is_told or {*mod.bonus_types} - worth.keys():
            raise Refusal(f"nsbu cannot tell the size of {describe_modifier(mod)}")
        size = (parse_optional_bonus(mod.value) or 0) + sum(
            worth[kind] for kind in {*mod.bonus_types}
        )
        return size + (self.abilities[ability] if ability else 0)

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
            return sum(self.modifier_value(mod) for mod in mods if not mod.restriction.strip())
        except Refusal as refusal:
            return str(refusal)

    def add_issue(self, sentence: str, name: str, checks: tuple[str, ...] = ()) -> None:
        """Record an issue. Names that share a sentence are reported together, in its `{}`."""
        self._notes[ImportIssue(sentence, checks)][name] = None

    def grouped_issues(self) -> list[ImportIssue]:
        return [
            doubt._replace(reason=doubt.reason.format(format_list(names)))
            for doubt, names in self._notes.items()
        ]


def _truncate_value(value: object) -> object:
    """Truncate a long value, since any number of items may share one edit and each parses it."""
    return str(value)[: limits.NAME_LENGTH] if isinstance(value, str | list | dict) else value


def parse_optional_bonus(value: object) -> int | None:
    return None if value in (None, "") else parse_int_in_range(value, limits.BONUS, "a bonus")


def describe_modifier(mod: Modifier) -> str:
    size = mod.dice_text or mod.value
    amount = "" if size is None else f" of {quoted(size)}"
    condition = f" ({quoted(mod.restriction)})" if mod.restriction.strip() else ""
    return f"{quoted(f'{mod.type} to {mod.sub_type}')}{amount}{condition}"

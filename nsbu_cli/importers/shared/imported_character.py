"""The importers' result types, the base model for exports, and shared helper functions."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from nsbu_cli.common import limits
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.name_matching import is_exact_match, slug
from nsbu_cli.common.text_formatting import UNPRINTABLE, format_list, quoted
from nsbu_cli.rules.games.definitions import ABILITIES, FIFTH_EDITION, SAVES, SKILLS
from nsbu_cli.rules.sheets.ability_scores import Proficiencies
from nsbu_cli.rules.sheets.attacks import Attack
from nsbu_cli.rules.sheets.check_names import check_spellings
from nsbu_cli.rules.sheets.damage_notation import Defences

ABILITY_OF = FIFTH_EDITION.checks
ABILITY_CHECKS = (*SKILLS, "initiative")  # The named ability checks of 5e.
_MAX_DESCRIPTION_LENGTH = 10_000
_CUSTOM_CHECK_RULE = "a check of your own needs an ability, a plain bonus and an unused name"
SCORE_CAP = 20  # The highest ability score, unless something raises it.
BUILT_IN_CHECK_NAMES = check_spellings(FIFTH_EDITION, [*ABILITIES, *ABILITY_OF])

ChecksByIssue = dict[str, list[str]]  # Maps an issue's message to the checks that it affects.
Element = TypeVar("Element")
# Stop at the first error, since one for each of a million elements would fill the memory.
FailFastList = Annotated[list[Element], Field(fail_fast=True)]


class ExportModel(BaseModel):
    """A part of an export. Unknown keys are ignored, and null counts as missing."""

    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {
            key: [item for item in value if item is not None] if isinstance(value, list) else value
            for key, value in values.items()
            if value is not None
        }


class ImportIssue(NamedTuple):
    """Something that could not be imported, with the checks, attacks or option that it affects."""

    reason: str
    checks: tuple[str, ...] = ()
    attacks: tuple[tuple[str, str], ...] = ()  # Each attack's name, and a template for `edit`.
    option: str | None = None  # The option of `edit` that corrects it, such as ac or resists.


class CustomCheck(NamedTuple):
    """A custom skill or a tool. One without an ability or a bonus is reported as left out."""

    name: str
    ability: str | None = None
    bonus: int | None = None


class ImportedSpellcasting(NamedTuple):
    """A caster's numbers. One that is None follows from the others."""

    ability: str
    dc: int | None
    bonus: int | None
    spells: Sequence[str]

    def as_sheet_values(self, usual_bonus: int) -> dict[str, Any] | None:
        """Return the sheet's `spellcasting`, or None if a number is out of range."""
        bonus = self.bonus if self.bonus is not None else self.dc - 8 if self.dc else usual_bonus
        dc, names = self.dc or 8 + bonus, (sanitize_name(name) for name in self.spells)
        if not (limits.DC.low <= dc <= limits.DC.high and abs(bonus) <= limits.BONUS.high):
            return None
        spells = [*dict.fromkeys(filter(slugify_name, names))][: limits.EFFECTS]
        return {"ability": self.ability, "dc": dc, "bonus": bonus, "spells": spells}


class CombatStats(NamedTuple):
    """Imported combat values. One that cannot be calculated is None, and an issue says why."""

    hp: int | None = None
    ac: int | None = None
    attacks: Mapping[str, Attack] = FrozenDict()
    defences: Defences = Defences()
    hit_die: int | None = None
    death_save: int = 0  # The bonus to death saves.
    spellcasting: ImportedSpellcasting | None = None


class ImportedCharacter(NamedTuple):
    name: str
    bonuses: dict[str, int]
    checks: dict[str, str]  # The custom checks, with their abilities.
    issues: list[ImportIssue]
    combat_stats: CombatStats = CombatStats()
    training: Proficiencies | None = None  # Set only if the level is also known.
    level: int | None = None  # May be known even if the proficiencies are not.
    has_precomputed_bonuses: bool = False  # Whether the file gives the bonuses as totals.
    guessed_bonuses: frozenset[str] = frozenset()  # Checks whose field had no number.


def build_imported_character(
    name: str,
    bonuses: Mapping[str, int],
    custom_checks: Iterable[CustomCheck],
    issues: ChecksByIssue,
    extras: Mapping[str, int],
) -> ImportedCharacter:
    """Combine bonuses, custom checks and issues into an imported character.

    `extras` is what a plain check of each ability adds to the modifier.
    """
    found, left_out = ImportedCharacter(name, dict(bonuses), {}, []), {}
    for check in custom_checks:
        word = slugify_name(check.name)
        has_room = len(found.checks) < limits.IMPORTED_CHECKS and word not in found.checks
        is_free = has_room and word and not is_exact_match(word, BUILT_IN_CHECK_NAMES)
        if is_free and check.ability and check.bonus is not None:
            found.checks[word], found.bonuses[word] = check.ability, check.bonus
        else:
            left_out[quoted(check.name)] = True
    for reason, checks in issues.items():
        found.issues.append(ImportIssue(reason, tuple(c for c in found.bonuses if c in checks)))
    if left_out:
        reason = f"Did not add a check for {format_list(left_out)}: {_CUSTOM_CHECK_RULE}."
        found.issues.append(ImportIssue(reason))
    found.issues.extend(_ability_check_issues(extras))
    return found


def format_check_list(checks: Collection[str], *, all_saves: str, all_skills: str) -> str:
    """List checks in prose, with `all_saves` or `all_skills` in place of a complete group."""
    groups = {all_saves: SAVES, all_skills: SKILLS}
    whole = {words: group for words, group in groups.items() if group.keys() <= set(checks)}
    others = [check for check in checks if not any(check in group for group in whole.values())]
    return format_list([*whole, *others])


def sanitize_name(name: str) -> str:
    return re.sub(UNPRINTABLE, " ", name).strip()[: limits.NAME_LENGTH]


def html_to_plain_text(html: object) -> str:
    """Return the start of a description, in lower case and without markup."""
    text = re.sub(r"<[^<>]*>", "", str(html or "")[:_MAX_DESCRIPTION_LENGTH])
    return " ".join(text.lower().replace("&nbsp;", " ").split())


def slugify_name(name: str) -> str:
    """Return a name in a form that is easy to type: Thieves' Tools becomes thieves-tools."""
    plain = re.sub(r"['\u2019]", "", slug(name[: limits.NAME_LENGTH]))
    return "-".join(re.findall(r"[^\W_]+", plain))[: limits.NAME_LENGTH].strip("-")


def get_nested(value: Any, *keys: str) -> Any:
    """Return the value at this path of keys in nested dicts, or None if any is missing."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def level_or_default(level: int, issues: ChecksByIssue) -> int:
    if not level:
        issues["The file has no class levels, so level 1 is used."] = list(ABILITY_OF)
    return max(1, level)


def default_ability_score(ability: str, issues: ChecksByIssue) -> int:
    issues[f"The file has no {ABILITIES[ability]} score, so 10 is used."] = [ability]
    return 10


def newer_version_warning(program: str) -> str:
    return f"The file is from {program}, which is newer than nsbu knows. Check every number."


def _ability_check_issues(extras: Mapping[str, int]) -> Iterable[ImportIssue]:
    """Report bonuses to plain ability checks, which a sheet cannot add to the bare modifier."""
    for extra in sorted(set(extras.values()) - {0}):
        abilities = ", ".join(ability for ability in extras if extras[ability] == extra)
        yield ImportIssue(
            f"A plain check of {abilities} gets {extra:+} more than the bare modifier shown. "
            f"Roll those with --bonus {extra}; skills have it already."
        )

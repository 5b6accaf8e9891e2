"""Importing sheets that give each bonus as a finished total, as PDFs and Roll20 do."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.common.value_parsing import normalize_minus, try_parse_int
from nsbu_cli.importers.shared.attack_text import (
    SUM_CONTINUATION,
    named_abilities,
    parse_written_attack,
)
from nsbu_cli.importers.shared.combat_stats import collect_attacks
from nsbu_cli.importers.shared.imported_character import (
    ABILITY_OF,
    ChecksByIssue,
    CombatStats,
    CustomCheck,
    ImportedCharacter,
    ImportedSpellcasting,
    ImportIssue,
    build_imported_character,
    default_ability_score,
    format_check_list,
    sanitize_name,
)
from nsbu_cli.rules.games.definitions import ABILITIES, SAVES, SKILLS
from nsbu_cli.rules.sheets.ability_scores import Proficiencies, ability_modifier, proficiency_bonus

LOWEST_LIKELY_SCORE = 6  # Below it, a number with no sign is more likely a modifier.
_REMARK = re.compile(r"(?<=\d)\s*(\([a-z .]+\)|to hit)$", re.IGNORECASE)
_SCORE_AND_MODIFIER = re.compile(r"(.+?)\s*\((.*\d)\)")


class RawSheetFields(NamedTuple):
    """The text of a sheet's fields. A field that the sheet lacks is absent, or None."""

    name: str
    abilities: Mapping[str, tuple[str, str]]  # Each one's score box and modifier box.
    totals: Mapping[str, str]
    hp: str | None
    ac: str | None
    attacks: Sequence[Sequence[str]]  # Each one's name, bonus, damage and perhaps notes.
    level: str | None = None  # May include class names, as in 'Rogue 5'.
    hit_dice: str | None = None
    death_save: str = ""
    spellcasting: Sequence[str] = ("", "", "")  # The ability, the DC and the attack bonus.
    spells: Sequence[str] = ()


def import_raw_fields(
    written: RawSheetFields, issues: ChecksByIssue, custom: Iterable[CustomCheck] = ()
) -> ImportedCharacter:
    """Import the values as written. Raise a Refusal if a save or a skill has no field."""
    bonuses, unread = {}, set()
    for ability in ABILITIES:
        boxes = _split_score_and_modifier(*written.abilities[ability])
        bonuses[ability] = _parse_ability_modifier(ability, *boxes, issues)
        if all(parse_written_bonus(text) is None for text in boxes):
            unread.add(ability)
    blank = []
    for check, ability in ABILITY_OF.items():
        text = written.totals.get(check, "").strip()
        number = parse_written_bonus(text)
        bonuses[check] = bonuses[ability] if number is None else number
        unread |= {check} if number is None else set()
        if check not in written.totals:
            issues[f"The sheet has no box for {check}, so its ability's bonus is used."] = [check]
        elif not text:
            blank.append(check)
        elif number is None:
            reason = f"{quoted(text)} is not a bonus, so the ability's bonus is used."
            issues.setdefault(reason, []).append(check)
    if blank:
        issues[f"These are blank, so they use their ability's bonus: {format_list(blank)}."] = blank
    found = build_imported_character(written.name, bonuses, custom, issues, {})
    found = found._replace(
        combat_stats=_read_combat_stats(written, found),
        guessed_bonuses=frozenset(unread),
        has_precomputed_bonuses=True,
    )
    if level := _parse_level(written.level):
        found = found._replace(level=level, training=_infer_proficiencies(level, found))
    if missing := [check for check in (*SAVES, *SKILLS) if check not in written.totals]:
        raise _missing_fields_error(missing, written, found)
    return found


def _missing_fields_error(
    missing: Sequence[str], written: RawSheetFields, found: ImportedCharacter
) -> Refusal:
    """Return the error for missing fields, with a command that creates what was read reliably."""
    names = format_check_list(missing, all_saves="saves", all_skills="skills")
    uncertain = {check for issue in found.issues for check in issue.checks}
    read = {
        check: bonus
        for check, bonus in found.bonuses.items()
        if check in ABILITIES
        or (check in written.totals and bonus != found.bonuses[ABILITY_OF[check]])
        if check not in uncertain
    }
    hp, ac, attacks, *_ = found.combat_stats
    name = sanitize_name(found.name) or None
    creation = request(
        "new_character", name=name, rules="5e", bonuses=read, hp=hp, ac=ac, attacks=attacks
    )
    message = (
        f"nsbu cannot find where this sheet keeps its {names}. "
        "This command has everything that nsbu could read. Add the missing bonuses, and run it"
    )
    return Refusal(message, way_out=creation)


def _read_combat_stats(written: RawSheetFields, found: ImportedCharacter) -> CombatStats:
    def count(text: str | None, what: str, option: str) -> int | None:
        number = try_parse_int(text)
        if number is not None and 0 < number <= limits.COUNTER.high:
            return number
        if text:
            reason = f"Left out the {what}: {quoted(text)} is not a plain number."
            found.issues.append(ImportIssue(reason, option=option))
        return None

    rows = (row for row in written.attacks if row[0].strip())
    candidates = (
        parse_written_attack(name, parse_written_bonus(bonus), bonus, *rest)
        for name, bonus, *rest in rows
    )
    attacks = collect_attacks(candidates, found.checks, found.issues)
    return CombatStats(
        count(written.hp, "hit points", "hp"),
        count(written.ac, "AC", "ac"),
        attacks,
        hit_die=_parse_hit_die(written.hit_dice, found.issues),
        death_save=parse_written_bonus(written.death_save) or 0,
        spellcasting=_read_spellcasting(written),
    )


def _read_spellcasting(written: RawSheetFields) -> ImportedSpellcasting | None:
    text, dc, bonus = written.spellcasting
    if len(named := named_abilities(text)) != 1:
        return None
    return ImportedSpellcasting(
        named[0], try_parse_int(dc), parse_written_bonus(bonus), written.spells
    )


def _parse_level(written: str | None) -> int | None:
    """Parse '5', 'Rogue 5' or 'Fighter 3 / Wizard 2'. 'Level 5 (Fighter 3)' gives None."""
    classes = [re.findall("[0-9]+", each) for each in re.split("[/,&+]", (written or "")[:100])]
    levels = [int(numbers[0][:3]) for numbers in classes if numbers]
    is_plain = levels and all(len(numbers) <= 1 for numbers in classes)
    return sum(levels) if is_plain and 0 < sum(levels) <= limits.LEVEL.high else None


def _infer_proficiencies(level: int, found: ImportedCharacter) -> Proficiencies | None:
    """Infer proficiencies only if they explain every bonus, since an item can mimic one."""
    each = proficiency_bonus(level)
    gaps = {c: found.bonuses[c] - found.bonuses[ABILITY_OF[c]] for c in (*SAVES, *SKILLS)}
    is_explained = all(
        gap in ((0, each) if check in SAVES else (0, each // 2, each, 2 * each))
        for check, gap in gaps.items()
    )
    if not is_explained or found.guessed_bonuses - {"initiative"}:
        return None
    proficient, expertise = (tuple(c for c in gaps if gaps[c] == n * each) for n in (1, 2))
    return Proficiencies(level, proficient, expertise)


def _parse_hit_die(written: str | None, issues: list[ImportIssue]) -> int | None:
    sizes = {int(size) for size in re.findall("[dD](6|8|10|12)(?![0-9])", written or "")}
    if len(sizes) > 1:
        reason = f"Left out the hit dice: {quoted(written)} has several sizes."
        issues.append(ImportIssue(reason, option="hit_die"))
    return sizes.pop() if len(sizes) == 1 else None


def parse_written_bonus(written: str) -> int | None:
    """Parse a bonus, or return None. A remark, as in '+9 (adv)', is ignored unless it is a sum."""
    if normalize_minus(written).startswith(("+", "-")) and not SUM_CONTINUATION.search(written[1:]):
        written = _REMARK.sub("", written)
    sign, rest = written.strip()[:1], written.strip()[1:]
    number = try_parse_int(sign + (rest if sign.isdigit() else rest.lstrip()))
    return None if number is None or abs(number) > limits.BONUS.high else number


def _split_score_and_modifier(score_box: str, modifier_box: str) -> tuple[str, str]:
    """Return the score and the modifier, which may share one box, as in '14 (+2)'."""
    both = _SCORE_AND_MODIFIER.fullmatch((score_box + modifier_box).strip())
    if both and not (score_box and modifier_box):
        return both[1], both[2]
    return score_box, modifier_box


def _parse_ability_modifier(
    ability: str, score_box: str, modifier_box: str, issues: ChecksByIssue
) -> int:
    """Return an ability's modifier, allowing for a score and a modifier in each other's box."""
    boxes = [text.strip() for text in (score_box, modifier_box) if text.strip()]
    numbers = [(text, n) for text in boxes if (n := parse_written_bonus(text)) is not None]
    unsigned = [n for text, n in numbers if text.isdigit() and n > 0]
    for score in unsigned:
        if any(n == ability_modifier(score) for _, n in numbers):
            return ability_modifier(score)
    if not boxes:
        return ability_modifier(default_ability_score(ability, issues))
    scores = [n for n in unsigned if n >= LOWEST_LIKELY_SCORE]
    modifiers = [n for _, n in numbers if n not in scores]
    chosen = modifiers[-1] if modifiers else ability_modifier(scores[0]) if scores else 0
    is_in_its_box = bool(score_box.strip()) == bool(scores)
    is_plain = is_in_its_box or not unsigned or max(unsigned) > ability_modifier(limits.SCORE.high)
    if boxes[1:] or not (numbers and is_plain):
        name, written = ABILITIES[ability], format_list(map(quoted, boxes))
        issues[f"The sheet gives {name} as {written}; {chosen:+} is used."] = [ability]
    return chosen

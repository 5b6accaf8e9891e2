"""Reading a character from a PDF form's fields. A form that lacks any save or skill is rejected."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import request
from nsbu_cli.importers.pdf.layouts import FormLayout, load_layouts, normalize_field_name
from nsbu_cli.importers.shared.imported_character import (
    ABILITY_OF,
    ChecksByIssue,
    CustomCheck,
    ImportedCharacter,
)
from nsbu_cli.importers.shared.precomputed_bonuses import (
    LOWEST_LIKELY_SCORE,
    RawSheetFields,
    import_raw_fields,
    parse_written_bonus,
)
from nsbu_cli.rules.games.definitions import ABILITIES, SAVES, SKILLS
from nsbu_cli.rules.sheets.ability_scores import ability_modifier

FieldValues = Mapping[str, list[str]]  # The distinct values of each field, by normalized name.

_EXTRACTOR_SCRIPT = Path(__file__).with_name("field_extractor.py")
_MANUAL_ENTRY_REQUEST = request("new_character", rules="5e")
_ERROR_MESSAGES = {
    "encrypted": "it is a PDF that needs a password. Save a copy without one, or type it in",
    "damaged": "it is a PDF that is damaged or cut short",
    "too-much": "it is a PDF that holds far more than a character sheet does",
}
_SPELLCASTING_FIELDS = ("spellcastingability", "spellsavedc", "spellatkbonus")
_PLAUSIBLE_OFFSETS = range(-1, 18)  # How far a save or a skill may be from its ability's modifier.
_MAX_DISTINCT_OFFSETS = 8  # Enough for proficiency, half proficiency, expertise and a few items.
_MAX_MISMATCHES = 2  # How many of a form's numbers may be mistakes or house rules.
_MIN_EXACT_MATCHES = 5  # How many must match the rules exactly.


def read_pdf(content: bytes) -> ImportedCharacter:
    # A subprocess can be stopped, however long a PDF would keep pypdf busy.
    command = [sys.executable, "-P", str(_EXTRACTOR_SCRIPT)]
    done = subprocess.run(command, input=content, capture_output=True)
    answer = json.loads(done.stdout) if done.returncode == 0 else "too-much"
    if isinstance(answer, str):
        way_out = _MANUAL_ENTRY_REQUEST if answer == "encrypted" else None
        raise Refusal(_ERROR_MESSAGES[answer], way_out=way_out)
    return read_form_fields(answer)


def read_form_fields(fields: list[tuple[str, str]]) -> ImportedCharacter:
    if not fields:
        message = (
            "it is a PDF with no form fields, such as a scan or a sheet that was flattened or "
            "printed to PDF. Use the fillable original, or type the character in"
        )
        raise Refusal(message, way_out=_MANUAL_ENTRY_REQUEST)
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for name, value in fields:
        found[normalize_field_name(name)][value.strip()] = None
    boxes = {key: [*filter(None, texts)] for key, texts in found.items()}
    readings = [(layout, _values_by_stat(layout, boxes)) for layout in load_layouts()]
    if not (fitting := [(layout, stats) for layout, stats in readings if _fits(layout, stats)]):
        problem = "it is blank, or is not a character sheet that nsbu can read"
        raise Refusal(f"it is a PDF form, but {problem}", way_out=_MANUAL_ENTRY_REQUEST)
    layout, stats = min(fitting, key=lambda each: len({*SAVES, *SKILLS} - each[1].keys()))
    return _read_with_layout(layout, stats, boxes)


def _values_by_stat(layout: FormLayout, boxes: FieldValues) -> dict[str, list[str]]:
    """Return the values entered for each statistic that this form has a field for."""
    return {
        stat: list(dict.fromkeys(text for name in names for text in boxes.get(name, ())))
        for stat, names in layout.boxes.items()
        if any(name in boxes for name in names)
    }


def _fits(layout: FormLayout, stats: FieldValues) -> bool:
    has_abilities = all(ability in stats or f"{ability}-score" in stats for ability in ABILITIES)
    return has_abilities and (not layout.must_add_up or _numbers_are_consistent(stats))


def _numbers_are_consistent(stats: FieldValues) -> bool:
    """Whether the numbers are those of a 5e character, each in the box where it belongs."""
    numbers = {stat: parse_written_bonus(texts[0]) for stat, texts in stats.items() if texts}
    modifiers, agreements = {}, []
    for ability in ABILITIES:
        written = [numbers[stat] for stat in (f"{ability}-score", ability) if stat in numbers]
        pair = sorted(number for number in written if number is not None)
        if not pair or len(pair) < len(written):
            return False
        modifiers[ability] = pair[0] if pair[0] < LOWEST_LIKELY_SCORE else ability_modifier(pair[0])
        agreements += [ability_modifier(pair[1]) == pair[0]] if pair[1:] else []
    totals = {check: numbers[check] for check in ABILITY_OF if check in numbers}
    gaps = [None if n is None else n - modifiers[ABILITY_OF[check]] for check, n in totals.items()]
    mismatches = agreements.count(False) + sum(gap not in _PLAUSIBLE_OFFSETS for gap in gaps)
    matches = sum(agreements) + sum(g == 0 != n for g, n in zip(gaps, totals.values(), strict=True))
    return (
        matches >= _MIN_EXACT_MATCHES
        and mismatches <= _MAX_MISMATCHES
        and len(set(gaps)) <= _MAX_DISTINCT_OFFSETS
    )


def _read_with_layout(
    layout: FormLayout, stats: FieldValues, boxes: FieldValues
) -> ImportedCharacter:
    issues: ChecksByIssue = {}
    for stat, texts in stats.items():
        if len(texts) > 1 and stat not in ("name", "hit-dice"):
            check = stat.removesuffix("-score")
            issues[f"The sheet has two boxes for {check}, and the first is used."] = [check]

    def first(texts: list[str] | None) -> str:
        return texts[0] if texts else ""

    def numbered(*names: str) -> list[str]:
        return [text for key in boxes if key.rstrip("0123456789") in names for text in boxes[key]]

    text = {stat: first(texts) for stat, texts in stats.items()}
    abilities = {a: (text.get(f"{a}-score", ""), text.get(a, "")) for a in ABILITIES}
    lacks_scores = layout.needs_scores and not all(score for score, _ in abilities.values())
    if lacks_scores or not any(map(any, abilities.values())):
        raise Refusal("it is a character sheet whose abilities are not filled in")
    written = RawSheetFields(
        name=text.get("name", ""),
        abilities=abilities,
        totals={check: text[check] for check in ABILITY_OF if check in text},
        hp=text.get("hp"),
        ac=text.get("ac"),
        attacks=[[first(boxes.get(field)) for field in row] for row in layout.attacks],
        level=text.get("level"),
        hit_dice=" ".join(stats.get("hit-dice", ())),
        spellcasting=[first(numbered(name)) for name in _SPELLCASTING_FIELDS],
        spells=numbered("spells", "spellname"),
    )
    return import_raw_fields(written, issues, map(CustomCheck, numbered("customskill")))

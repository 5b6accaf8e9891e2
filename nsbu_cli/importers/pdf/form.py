"""Reading a character from a PDF form's fields. A form that lacks any save or skill is rejected."""

import json
import subprocess
import sys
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
    done = subprocess.run(
        [sys.executable, "-P", _EXTRACTOR_SCRIPT], input=content, capture_output=True
    )
    answer = json.loads(done.stdout) if done.returncode == 0 else "too-much"
    if isinstance(answer, str):
        raise Refusal(
            _ERROR_MESSAGES[answer],
            way_out=_MANUAL_ENTRY_REQUEST if answer == "encrypted" else None,
        )
    return read_form_fields(answer)


def read_form_fields(fields: list[tuple[str, str]]) -> ImportedCharacter:
    if not fields:
        message = (
            "it is a PDF with no form fields, such as a scan or a sheet that was flattened or "
            "printed to PDF. Use the fillable original, or type the character in"
        )
        raise Refusal(message, way_out=_MANUAL_ENTRY_REQUEST)
    found: dict[str, dict[str, None]] = {}
    for name, value in fields:
        found.setdefault(normalize_field_name(name), {}).update(
            {value.strip(): None} if value.strip() else {}
        )
    boxes = {key: list(written) for key, written in found.items()}
    fitting = [layout for layout in load_layouts() if _has_abilities(layout, boxes)]
    if not fitting:
        message = (
            "it is a PDF form, but no character sheet that nsbu knows, or none that is filled in"
        )
        raise Refusal(message, way_out=_MANUAL_ENTRY_REQUEST)
    layout = min(
        fitting, key=lambda each: len({*SAVES, *SKILLS} - _values_by_stat(each, boxes).keys())
    )
    return _read_with_layout(layout, boxes)


def _values_by_stat(layout: FormLayout, boxes: FieldValues) -> dict[str, list[str]]:
    """Return the values entered for each statistic that this form has a field for."""
    return {
        slot: list(dict.fromkeys(text for name in names for text in boxes.get(name, ())))
        for slot, names in layout.boxes.items()
        if any(name in boxes for name in names)
    }


def _has_abilities(layout: FormLayout, boxes: FieldValues) -> bool:
    slots = _values_by_stat(layout, boxes)
    is_there = all(ability in slots or f"{ability}-score" in slots for ability in ABILITIES)
    return is_there and (not layout.must_add_up or _numbers_are_consistent(slots))


def _numbers_are_consistent(slots: FieldValues) -> bool:
    """Whether the numbers are those of a 5e character, each in the box where it belongs."""
    numbers = {slot: parse_written_bonus(texts[0]) for slot, texts in slots.items() if texts}
    modifiers, agreements = {}, []
    for ability in ABILITIES:
        written = [numbers[slot] for slot in (f"{ability}-score", ability) if slot in numbers]
        pair = sorted(number for number in written if number is not None)
        if not pair or len(pair) < len(written):
            return False
        modifiers[ability] = pair[0] if pair[0] < LOWEST_LIKELY_SCORE else ability_modifier(pair[0])
        agreements += [ability_modifier(pair[1]) == pair[0]] if pair[1:] else []
    totals = {check: numbers[check] for check in ABILITY_OF if check in numbers}
    gaps = [None if n is None else n - modifiers[ABILITY_OF[check]] for check, n in totals.items()]
    odd_ones = agreements.count(False) + sum(gap not in _PLAUSIBLE_OFFSETS for gap in gaps)
    proofs = sum(agreements) + sum(g == 0 != n for g, n in zip(gaps, totals.values(), strict=True))
    return (
        proofs >= _MIN_EXACT_MATCHES
        and odd_ones <= _MAX_MISMATCHES
        and len(set(gaps)) <= _MAX_DISTINCT_OFFSETS
    )


def _read_with_layout(layout: FormLayout, boxes: FieldValues) -> ImportedCharacter:
    slots = _values_by_stat(layout, boxes)
    doubts: ChecksByIssue = {}
    for slot in (
        slot for slot, texts in slots.items() if texts[1:] and slot not in ("name", "hit-dice")
    ):
        check = slot.removesuffix("-score")
        doubts[f"The sheet has two boxes for {check}, and the first is used."] = [check]

    def first(texts: list[str] | None) -> str:
        return texts[0] if texts else ""

    def numbered(*names: str) -> list[str]:
        return [text for key in boxes if key.rstrip("0123456789") in names for text in boxes[key]]

    text = {slot: first(texts) for slot, texts in slots.items()}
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
        hit_dice=" ".join(slots.get("hit-dice", ())),
        spellcasting=[first(numbered(name)) for name in _SPELLCASTING_FIELDS],
        spells=numbered("spells", "spellname"),
    )
    return import_raw_fields(written, doubts, map(CustomCheck, numbered("customskill")))

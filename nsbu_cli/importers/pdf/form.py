"""A filled-in PDF form. One whose saves and skills cannot all be found is refused."""

import json
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import request
from nsbu_cli.importers.pdf.layouts import Layout, field_key, layouts
from nsbu_cli.importers.shared.imported_character import (
    ABILITY_OF,
    DoubtedChecks,
    Imported,
    OwnCheck,
)
from nsbu_cli.importers.shared.precomputed_bonuses import (
    LOWEST_LIKELY_SCORE,
    Written,
    from_totals,
    read_total,
)
from nsbu_cli.rules.games.ability_scores import modifier
from nsbu_cli.rules.games.definitions import ABILITIES, SAVES, SKILLS

Boxes = Mapping[str, list[str]]  # By a field's key, each different thing that is written in it.

_READER = Path(__file__).with_name("field_extractor.py")
_BY_HAND = request("new_character", rules="5e")
_FAULTS = {
    "encrypted": "it is a PDF that needs a password. Save a copy without one, or type it in",
    "damaged": "it is a PDF that is damaged or cut short",
    "too-much": "it is a PDF that holds far more than a character sheet does",
}
_LIKELY_GAPS = range(-1, 18)  # How far a save or a skill may be from its ability's modifier.
_KINDS_OF_GAP = 8  # Proficiency, half of it, expertise and a few items make no more.
_ODD_ONES = 2  # So many of a form's numbers may be slips or house rules.
_PROOFS = 5  # And so many must be just as the rules would have them.


def read_pdf(content: bytes) -> Imported:
    # A process of its own can be stopped, however long a PDF would keep pypdf busy.
    done = subprocess.run([sys.executable, "-P", _READER], input=content, capture_output=True)
    answer = json.loads(done.stdout) if done.returncode == 0 else "too-much"
    if isinstance(answer, str):
        raise Refusal(_FAULTS[answer], way_out=_BY_HAND if answer == "encrypted" else None)
    return read_boxes(answer)


def read_boxes(fields: list[tuple[str, str]]) -> Imported:
    if not fields:
        message = (
            "it is a PDF with no form fields, such as a scan or a sheet that was flattened or "
            "printed to PDF. Use the fillable original, or type the character in"
        )
        raise Refusal(message, way_out=_BY_HAND)
    found: dict[str, dict[str, None]] = {}
    for name, value in fields:
        found.setdefault(field_key(name), {}).update({value.strip(): None} if value.strip() else {})
    boxes = {key: list(written) for key, written in found.items()}
    fitting = [layout for layout in layouts() if _has_abilities(layout, boxes)]
    if not fitting:
        message = (
            "it is a PDF form, but no character sheet that nsbu knows, or none that is filled in"
        )
        raise Refusal(message, way_out=_BY_HAND)
    layout = min(fitting, key=lambda each: len({*SAVES, *SKILLS} - _slots(each, boxes).keys()))
    return _read(layout, boxes)


def _slots(layout: Layout, boxes: Boxes) -> dict[str, list[str]]:
    """What is written for each thing that this form has a box for."""
    return {
        slot: list(dict.fromkeys(text for name in names for text in boxes.get(name, ())))
        for slot, names in layout.boxes.items()
        if any(name in boxes for name in names)
    }


def _has_abilities(layout: Layout, boxes: Boxes) -> bool:
    slots = _slots(layout, boxes)
    is_there = all(ability in slots or f"{ability}-score" in slots for ability in ABILITIES)
    return is_there and (not layout.must_add_up or _adds_up(slots))


def _adds_up(slots: Boxes) -> bool:
    """Whether the numbers are those of a 5e character, each in the box where it belongs."""
    numbers = {slot: read_total(texts[0]) for slot, texts in slots.items() if texts}
    modifiers, agreements = {}, []
    for ability in ABILITIES:
        written = [numbers[slot] for slot in (f"{ability}-score", ability) if slot in numbers]
        pair = sorted(number for number in written if number is not None)
        if not pair or len(pair) < len(written):
            return False
        modifiers[ability] = pair[0] if pair[0] < LOWEST_LIKELY_SCORE else modifier(pair[0])
        agreements += [modifier(pair[1]) == pair[0]] if pair[1:] else []
    totals = {check: numbers[check] for check in ABILITY_OF if check in numbers}
    gaps = [None if n is None else n - modifiers[ABILITY_OF[check]] for check, n in totals.items()]
    odd_ones = agreements.count(False) + sum(gap not in _LIKELY_GAPS for gap in gaps)
    proofs = sum(agreements) + sum(g == 0 != n for g, n in zip(gaps, totals.values(), strict=True))
    return proofs >= _PROOFS and odd_ones <= _ODD_ONES and len(set(gaps)) <= _KINDS_OF_GAP


def _read(layout: Layout, boxes: Boxes) -> Imported:
    slots = _slots(layout, boxes)
    doubts: DoubtedChecks = {}
    for slot in (
        slot for slot, texts in slots.items() if texts[1:] and slot not in ("name", "hit-dice")
    ):
        check = slot.removesuffix("-score")
        doubts[f"The sheet has two boxes for {check}, and the first is used."] = [check]

    def first(texts: list[str] | None) -> str:
        return texts[0] if texts else ""

    text = {slot: first(texts) for slot, texts in slots.items()}
    abilities = {a: (text.get(f"{a}-score", ""), text.get(a, "")) for a in ABILITIES}
    lacks_scores = layout.needs_scores and not all(score for score, _ in abilities.values())
    if lacks_scores or not any(map(any, abilities.values())):
        raise Refusal("it is a character sheet whose abilities are not filled in")
    written = Written(
        name=text.get("name", ""),
        abilities=abilities,
        totals={check: text[check] for check in ABILITY_OF if check in text},
        hp=text.get("hp"),
        ac=text.get("ac"),
        attacks=[[first(boxes.get(field)) for field in row] for row in layout.attacks],
        level=text.get("level"),
        hit_dice=" ".join(slots.get("hit-dice", ())),
    )
    custom = [
        name for key in boxes if key.rstrip("0123456789") == "customskill" for name in boxes[key]
    ]
    return from_totals(written, doubts, map(OwnCheck, custom))

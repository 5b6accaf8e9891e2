"""A filled-in PDF: the official 2014 sheet, or D&D Beyond's."""

import json
import subprocess
import sys
from pathlib import Path

from nsbu_cli.importers.common import ABILITY_OF, DoubtedChecks, Imported, OwnCheck
from nsbu_cli.importers.totals import from_totals
from nsbu_cli.rules.games.known import ABILITIES, SAVES
from nsbu_cli.words.errors import Refusal

_READER = Path(__file__).with_name("pdf_fields.py")
_OTHER_NAMES = {"animal-handling": "animal", "initiative": "init"} | {
    save: f"st{ABILITIES[ability]}" for save, ability in SAVES.items()
}
_FAULTS = {
    "encrypted": "it is an encrypted PDF. Save a copy without a password",
    "damaged": "it is a PDF that is damaged or cut short",
    "too-much": "it is a PDF that holds far more than a character sheet does",
}


def read_pdf(content: bytes) -> Imported:
    # A process of its own can be stopped, however long a PDF would keep pypdf busy.
    done = subprocess.run([sys.executable, "-P", _READER], input=content, capture_output=True)
    answer = json.loads(done.stdout) if done.returncode == 0 else "too-much"
    if isinstance(answer, str):
        raise Refusal(_FAULTS[answer])
    return read_boxes(answer)


def read_boxes(fields: list[tuple[str, str]]) -> Imported:
    if not fields:
        raise Refusal(
            "it is a PDF with no form fields, such as a scan or a sheet that was flattened or "
            "printed to PDF. Use the fillable original, or new-character"
        )
    boxes: dict[str, dict[str, None]] = {}
    for name, value in fields:
        written = boxes.setdefault(_letters(name), {})
        written |= {value.strip(): None} if value.strip() else {}
    if not all(ability in boxes or f"{ability}mod" in boxes for ability in ABILITIES):
        raise Refusal("it is a PDF form, but neither the official 2014 sheet nor D&D Beyond's")
    doubts: DoubtedChecks = {}

    def box(check: str, *names: str) -> str:
        written = list({text: None for name in names for text in boxes.get(name, ())})
        if written[1:] and check:
            doubts[f"The sheet has two boxes for {check}, and the first is used."] = [check]
        return written[0] if written else ""

    abilities = {a: (box(a, a), box(a, f"{a}mod")) for a in ABILITIES}
    if not any(map(any, abilities.values())):
        raise Refusal("it is a character sheet whose abilities are not filled in")
    totals = {c: box(c, _letters(c), _OTHER_NAMES.get(c, "")) for c in ABILITY_OF}
    custom = [OwnCheck(name) for name in boxes.get("customskill", ())]
    return from_totals(box("", "charactername"), abilities, totals, doubts, custom)


def _letters(name: str) -> str:
    """The forms' names have stray spaces and capitals."""
    return "".join(filter(str.isalpha, name)).lower() or "?"

"""Fill a folder with what the benchmarks run on: two tables and a large export."""

import io
import json
import os
import sys
from contextlib import redirect_stdout
from itertools import cycle, islice
from pathlib import Path

from nsbu_cli.cli.app import dispatch
from nsbu_cli.cli.process import Sitting
from nsbu_cli.table.journal.entry import decode_entry, encode_entry
from nsbu_cli.table.table import Table

CHARACTERS = 50
ENTRIES = 20_000
ROLLS_EACH = 4
EXPORT_BYTES = 2 * 1024 * 1024


def nsbu(table: Path, line: str) -> None:
    with redirect_stdout(io.StringIO()):
        dispatch([*line.split(), "--dir", str(table)], Sitting())


def seat(table: Path, name: str) -> None:
    nsbu(table, f"new-character {name} --scores 10,16,14,8,12,13 --proficient stealth,dex-save")


def long_campaign(table: Path) -> None:
    """Real rolls, copied until the log is long, then enough more to fill the undo stack."""
    names = [f"Hero{number:02}" for number in range(CHARACTERS)]
    for name in names:
        seat(table, name)
        nsbu(table, f"roll dex --dc 15 -c {name}")
    log = Table(table).log
    entries = [decode_entry(line) for line in log.lines_from(0)]
    rolls = [entry for entry in entries if entry and entry.command == "roll"]
    with log.path.open("ab") as file:
        for entry in islice(cycle(rolls), ENTRIES - len(entries) - ROLLS_EACH * CHARACTERS):
            file.write(encode_entry(entry._replace(id=os.urandom(8).hex())))
    for name in names * ROLLS_EACH:
        nsbu(table, f"roll wis --dc 15 -c {name}")


def large_export() -> str:
    """Shaped like a D&D Beyond file, most of which describes spells and items."""

    def thing(number: int) -> dict[str, object]:
        details = {f"detail{key}": key for key in range(40)}
        return {"definition": {"id": number, "description": "Long prose. " * 100} | details}

    modifier = {"type": "proficiency", "subType": "stealth", "restriction": "", "value": None}
    character = {
        "name": "Large",
        "stats": [{"id": number, "value": 12} for number in range(1, 7)],
        "classes": [{"level": 9, "classFeatures": [thing(number) for number in range(60)]}],
        "inventory": [thing(number) | {"equipped": True} for number in range(200)],
        "modifiers": {"class": [modifier] * 200},
    }
    room = EXPORT_BYTES - len(json.dumps(character))
    spells = [thing(number) for number in range(room // len(json.dumps(thing(0))))]
    return json.dumps({"success": True, "data": character | {"spells": spells}})


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    seat(folder / "new", "Vic")
    long_campaign(folder / "long")
    (folder / "export.json").write_text(large_export())

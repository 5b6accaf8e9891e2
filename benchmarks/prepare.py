"""Fill a folder with what the benchmarks run on: tables, a large export and a PDF."""

import io
import json
import os
import sys
from contextlib import redirect_stdout
from itertools import cycle, islice
from pathlib import Path

from pypdf import PdfWriter

from nsbu_cli.cli.app import run
from nsbu_cli.cli.state import CliState
from nsbu_cli.rules.games.definitions import ABILITIES, SKILLS
from nsbu_cli.storage.journal.log_entry import decode_entry, encode_entry
from nsbu_cli.storage.transactions import Table

ROLLS_EACH = 4
EXPORT_BYTES = 2 * 1024 * 1024


def nsbu(table: Path, line: str, *more: str) -> None:
    with redirect_stdout(io.StringIO()):
        if run([*line.split(), *more, "--dir", str(table)], CliState()):
            sys.exit(f"This failed: {line}")


def add_hero(table: Path, name: str) -> None:
    nsbu(table, f"new-character {name} --scores 10,16,14,8,12,13 --proficient stealth,dex-save")


def campaign(table: Path, heroes: int, length: int) -> None:
    """Build a one-session log of `length` entries, mostly by copying real rolls."""
    names = [f"Hero{number:02}" for number in range(heroes)]
    for name in names:
        add_hero(table, name)
        nsbu(table, f"roll dex --dc 15 -c {name}")
    log = Table(table).log
    entries = [decode_entry(line) for line in log.lines_from(0)]
    rolls = [entry for entry in entries if entry and entry.command == "roll"]
    with log.path.open("ab") as file:
        for entry in islice(cycle(rolls), length - len(entries) - ROLLS_EACH * heroes):
            file.write(encode_entry(entry._replace(id=os.urandom(8).hex())))
    for name in names * ROLLS_EACH:
        nsbu(table, f"roll wis --dc 15 -c {name}")


def add_heroes(table: Path, count: int) -> None:
    for number in range(count):
        add_hero(table, f"Hero{number}")


def fight(table: Path) -> None:
    add_heroes(table, 8)
    nsbu(table, "villain Goon --count 30")
    nsbu(table, "turns start")
    nsbu(table, "use Hero0")


def goblin_fights(folder: Path) -> None:
    for hero in ("Fighter", "Cleric", "Rogue", "Wizard"):
        nsbu(folder / "goblins", f"new-character {hero} --like {hero}")
    for table in ("horde", "turns"):
        nsbu(folder / table, "new-character Wizard --like Wizard")
    for number in range(50):
        nsbu(folder / "battle", f"new-character Hero{number} --like Fighter")
    for table, count in {"goblins": 6, "turns": 6, "horde": 50, "battle": 50}.items():
        nsbu(folder / table, f"villain goblin --count {count}")
    nsbu(folder / "turns", "turns start --seed 1")


def with_effects(table: Path) -> None:
    """Create a hero with 20 effects: 5 apply to every roll, and 5 can be invoked on dex."""
    add_hero(table, "Vic")
    kinds = [
        ["--does", "bonus +1", "--when", "always"],
        ["--does", "dc -1", "--on", "dex", "--when", "invoked"],
        ["--does", "advantage", "--on", "wis"],
        ["--does", "reroll", "--on", "cha", "--price", "2", "--uses", "1/session"],
    ]
    for number, options in enumerate(kinds * 5):
        nsbu(table, f"gain Knack{number:02}", *options)


def with_rerolls(table: Path, count: int) -> None:
    """Create a hero whose offers are the slowest to compute: extra dice, rerolls, many tokens."""
    add_hero(table, "Vic")
    nsbu(table, "edit --tokens 1000")
    for number in range(count):
        nsbu(table, f"gain Surge{number:02} --when invoked --does", "bonus 10d100, reroll")


def crowd(table: Path) -> None:
    """Create 50 heroes who have nearly all just failed, and can pay for each other's rolls."""
    for number in range(50):
        nsbu(table, f"new-character Hero{number} --rules classic --tokens {10 + number}")
    nsbu(table, "roll stunts --dc 12 --all --seed 1")


def large_export() -> str:
    """Return a large D&D Beyond export, made mostly of spell and item descriptions."""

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


def write_pdf(path: Path, other_boxes: int) -> None:
    boxes = {f"Box {number}": "" for number in range(other_boxes)}
    boxes |= dict.fromkeys(ABILITIES, "12") | dict.fromkeys(SKILLS, "+1")
    boxes |= {f"ST {name}": "+1" for name in ABILITIES.values()}
    writer = PdfWriter()
    writer.add_blank_page(612, 792)
    for name, value in boxes.items():
        writer.add_annotation(0, {"/Subtype": "/Widget", "/T": name, "/V": value})
    writer.write(path)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name in ("new", "played"):
        add_hero(folder / name, "Vic")
    with_effects(folder / "effects")
    with_rerolls(folder / "reroll", 1)
    with_rerolls(folder / "rerolls", 100)
    fight(folder / "fight")
    add_heroes(folder / "five", 5)
    add_heroes(folder / "six", 6)
    add_heroes(folder / "hundred", 50)
    nsbu(folder / "hundred", "villain Goon --count 50")
    goblin_fights(folder)
    crowd(folder / "crowd")
    campaign(folder / "long", heroes=50, length=20_000)
    campaign(folder / "epic", heroes=5, length=50_000)
    (folder / "export.json").write_text(large_export())
    write_pdf(folder / "sheet.pdf", other_boxes=300)
    write_pdf(folder / "endless.pdf", other_boxes=80_000)

"""Make the README's pictures from real commands. Usage: python docs/pictures.py"""

import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

WIDTH = 72
SETUP = "new-character Vic Nitro --tokens 4"
PICTURES = {
    "chain": ["roll dex --dc 20 --faces 4,6,6", "spend-tokens 4 --faces 7"],
    "odds": ["odds dex --dc 3..15"],
}


def nsbu(line: str, table: str) -> Text:
    settings = {"NSBU_DIR": table, "NSBU_CHARACTER": "", "COLUMNS": str(WIDTH), "PYTHONUTF8": "1"}
    terminal = {"FORCE_COLOR": "1", "NO_COLOR": "", "TERM": "xterm-256color"}
    output = subprocess.check_output(
        [sys.executable, "-m", "nsbu_cli", *line.split()], env=os.environ | settings | terminal
    )
    return Text.from_ansi(output.decode().rstrip())


def draw(name: str) -> str:
    console = Console(record=True, width=WIDTH, file=io.StringIO(), color_system="truecolor")
    with tempfile.TemporaryDirectory() as table:
        nsbu(SETUP, table)
        screens = [
            Text.assemble((f"$ nsbu {line}\n", "bold"), nsbu(line, table))
            for line in PICTURES[name]
        ]
    console.print(Text("\n\n").join(screens))
    return console.export_svg(title="nsbu", theme=MONOKAI, unique_id=name)


if __name__ == "__main__":
    for picture in PICTURES:
        Path(__file__).with_name(f"{picture}.svg").write_text(draw(picture), encoding="utf-8")

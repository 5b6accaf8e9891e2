"""Make the README's pictures from real commands. Usage: python docs/pictures.py"""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from base64 import b64encode
from pathlib import Path

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

WIDTH = 72
SETUP = "new-character Vic Nitro --tokens 4"
PICTURES = {
    "chain": ["roll dex --dc 20 --faces 4,6,6", "spend-tokens 4 --faces 7"],
    "odds": ["odds dex --dc 3..15"],
}
SCENE = """
new-character Jack Manhattan rules classic tokens 6 die weapons=d10 drive=d6 catchphrase Buckle up
new-character Liv Skyler tokens 5 die sneak=d8 tech=d6
new-character Greg Stocks tokens 2 die hot=d12
new-character Paula Drips tokens 3 die brawl=d8 wits=d6
villain Kingskin
villain Henchman count 3
villain Viper
gain lucky liv
injure greg
note The vault job
track alarm 4/6 table
turns start order jack,kingskin,liv,henchman1,henchman2,henchman3,viper
liv sneak 9 faces 5
ask liv stunts 3
jack stunts 25 faces 4,6,8,10,7 off the roof and into the helicopter
"""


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


def photograph(path: Path) -> None:
    """The stage and a phone, side by side."""
    program = [sys.executable, "-m", "nsbu_cli"]
    with tempfile.TemporaryDirectory() as table, sync_playwright() as playwright:
        settings = os.environ | {"NSBU_DIR": table, "XDG_DATA_HOME": f"{table}/.data"}
        subprocess.run([*program, "play"], input=SCENE.encode(), env=settings, check=True)
        serve = [*program, "serve", "--json", "--port", "0"]
        with subprocess.Popen(serve, env=settings, stdout=subprocess.PIPE) as server:
            try:
                links = json.loads(server.stdout.readline())
                installed = shutil.which("chromium-headless-shell") or shutil.which("chromium")
                browser = playwright.chromium.launch(executable_path=installed)
                shots = []
                for link, width in (("stage_url", 1280), ("url", 360)):
                    size = {"width": width, "height": 720}
                    page = browser.new_page(viewport=size, color_scheme="dark")
                    page.goto(links[link])
                    if link == "url":
                        page.get_by_role("button", name="Liv").click()
                        page.get_by_role("button", name="Sneak 5").click()
                    page.wait_for_timeout(1500)
                    shots.append(b64encode(page.screenshot()).decode())
            finally:
                server.kill()
        page = browser.new_page(viewport={"width": 1656, "height": 720})
        images = "".join(f'<img src="data:image/png;base64,{shot}">' for shot in shots)
        page.set_content(f'<body style="margin: 0; display: flex; gap: 16px">{images}')
        page.screenshot(path=path, omit_background=True)


if __name__ == "__main__":
    photograph(Path(__file__).with_name("table.png"))
    for picture in PICTURES:
        Path(__file__).with_name(f"{picture}.svg").write_text(draw(picture), encoding="utf-8")

"""Regenerates the last part of commands.md from the commands' own help.

Usage: python docs/reference.py
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from nsbu_cli.cli.app import root_command
from nsbu_cli.cli.command import Command
from nsbu_cli.cli.registry import COMMANDS, HEADINGS

PAGE = Path(__file__).with_name("commands.md")
MARKER = "<!-- docs/reference.py generates the rest of this page. -->\n"
SHARED_FLAGS = {"--character", "--dir", "--json", "--help"}


def current_page() -> str:
    introduction = PAGE.read_text("utf-8").partition(MARKER)[0]
    return introduction + MARKER + "\n" + "\n\n".join(_blocks()) + "\n"


def _blocks() -> Iterator[str]:
    described: dict[tuple[str, str], str] = {}
    for heading, commands in groupby(COMMANDS.values(), lambda each: HEADINGS[each.topic]):
        yield f"## {heading}"
        for command in commands:
            yield f"### {command.name}"
            yield command.summary.strip()
            yield "\n".join(["```sh", *command.examples, "```"])
            yield from _options(command, described)


def _options(command: Command, described: dict[tuple[str, str], str]) -> Iterator[str]:
    """A table of the options. One that an earlier command describes is only named."""
    rows, repeated = [], defaultdict[str, list[str]](list)
    for option in root_command().commands[command.name].params:
        flag, about = option.opts[0], getattr(option, "help", None) or ""
        if flag.startswith("--") and flag not in SHARED_FLAGS:
            first = described.setdefault((flag, about), command.name)
            if first == command.name:
                usage = f"{flag} {option.metavar or ''}".strip()
                rows.append(f"| `{_cell(usage)}` | {_cell(about)} |")
            else:
                repeated[first].append(f"`{flag}`")
    if rows:
        yield "\n".join(["| option | meaning |", "|---|---|", *rows])
    if repeated:
        parts = (f"{', '.join(flags)} (see [{name}](#{name}))" for name, flags in repeated.items())
        yield f"It {'also ' * bool(rows)}takes {'; '.join(parts)}."


def _cell(text: str) -> str:
    return text.replace("|", r"\|")


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")

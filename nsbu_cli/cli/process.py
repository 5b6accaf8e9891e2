"""What lasts from one command to the next in a process. Outside `play` there is only one."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nsbu_cli.rules.sheets.roll import Roll


class Offer(NamedTuple):
    """The spends that were last listed, for a number to pick from."""

    path: Path
    roll: Roll
    spends: list[list[str]]


@dataclass
class Sitting:
    in_play: bool = False
    as_json: bool = False
    folder: str | None = None
    usual_character: str | None = field(default_factory=lambda: os.environ.get("NSBU_CHARACTER"))
    speaker: str | None = None  # A name typed in front of the current line.
    offer: Offer | None = None

    @property
    def at_terminal(self) -> bool:
        return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))

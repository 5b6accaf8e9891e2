"""Refusals and warnings. They name no flag or command line: each front end words those."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nsbu_cli.words.frozen import frozen


class WayOut(NamedTuple):
    """Something to try next: a method of the referee, who it is for, and its other values."""

    action: str
    character: str | None
    values: Mapping[str, object]


def way(action: str, character: str | None = None, /, **values: object) -> WayOut:
    return WayOut(action, character, frozen(values))


class Notice(str):
    """A warning. Its `steps`, taken in order, deal with it."""

    steps: tuple[WayOut, ...]

    def __new__(cls, message: str, *steps: WayOut) -> "Notice":
        notice = super().__new__(cls, message)
        notice.steps = steps
        return notice


class Refusal(ValueError):
    """A request that cannot be met. Nothing has changed.

    `code` is stable, and the message is not. `names` are the values at fault, which the message
    gives in backticks. Being a ValueError lets pydantic attach the field to the message.
    """

    code = "bad-value"
    warnings: tuple[Notice, ...] = ()

    def __init__(
        self,
        message: str,
        code: str | None = None,
        way_out: WayOut | None = None,
        names: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.code = code or self.code
        self.way_out = way_out
        self.names = tuple(names)

    @property
    def sentence(self) -> str:
        """A message about one value is a fragment, so that it can follow a field's name."""
        text = str(self)
        is_whole = "\n" in text or text.endswith((".", "?"))
        return text if is_whole else f"{text[:1].upper()}{text[1:]}."


class Misuse(Refusal):
    """Values that make no sense together, whatever the sheets hold."""

    code = "misuse"


def clash(message: str) -> Misuse:
    """For a message of nsbu's own words alone, where all backticks mark names of values."""
    return Misuse(message, names=re.findall(r"`(\w+)`", message))

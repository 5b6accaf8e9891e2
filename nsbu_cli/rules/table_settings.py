"""What the GM has said of the whole table: its game, and the scene."""

from typing import NamedTuple


class TableGame(NamedTuple):
    rules: str


class Scene(NamedTuple):
    title: str

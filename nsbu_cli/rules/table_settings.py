"""Settings that the GM makes for the whole table: the game, and the current scene."""

from typing import NamedTuple


class TableGame(NamedTuple):
    rules: str


class Scene(NamedTuple):
    title: str

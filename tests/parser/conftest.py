import re
import shutil
from functools import cache
from itertools import count

import pytest

from tests.parser.tables import SETUP, Prompt


@pytest.fixture(scope="session")
def shared_table(tmp_path_factory):
    """Gives a game's table, built on first use. Tests only parse and preview at it."""

    @cache
    def build(game):
        prompt = Prompt(tmp_path_factory.mktemp(game))
        prompt.do(*re.split(r"[;\n]\s*", SETUP[game]))
        return prompt

    return build


@pytest.fixture
def new_table(shared_table, tmp_path):
    """Gives a copy of a game's table, for a test to change."""
    numbers = count()

    def copy(game):
        folder = tmp_path / f"table-{next(numbers)}"
        return Prompt(shutil.copytree(shared_table(game).folder, folder))

    return copy

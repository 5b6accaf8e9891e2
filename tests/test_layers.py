"""Imports point one way, as docs/architecture.md says."""

import re

import pytest

from tests.support.driver import ROOT

LAYERS = ["words", "dice", "rules", "table", "importers", "referee", "views", "chat", "web", "cli"]
CORE = ["words", "dice", "rules", "table", "referee"]


def source_of(package):
    return "".join(path.read_text("utf-8") for path in (ROOT / "nsbu_cli" / package).rglob("*.py"))


def test_every_package_has_its_place():
    assert {path.parent.name for path in (ROOT / "nsbu_cli").glob("*/__init__.py")} <= set(LAYERS)


@pytest.mark.parametrize("package", LAYERS[:-1])
def test_a_package_imports_only_those_before_it(package):
    later = "|".join(LAYERS[LAYERS.index(package) + 1 :])
    libraries = "typer|rich" if package != "views" else "typer"
    forbidden = rf"(?:from|import) (?:{libraries}|nsbu_cli\.(?:{later}))\b.*"
    assert re.findall(forbidden, source_of(package)) == []


@pytest.mark.parametrize("package", CORE)
def test_the_core_speaks_no_shell(package):
    assert re.findall(r"""[\s"'](?:--[a-z]{2,}|-c\b).*""", source_of(package)) == []

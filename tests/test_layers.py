"""Imports point one way, as docs/architecture.md says."""

import re
from graphlib import TopologicalSorter

import pytest

from tests.support.driver import ROOT

LAYERS = [
    "common",
    "dice",
    "rules",
    "storage",
    "importers",
    "actions",
    "parser",
    "views",
    "chat",
    "web",
    "cli",
]
CORE = ["common", "dice", "rules", "storage", "actions"]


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
    source = re.sub(r"(?m)^ +nsbu .*", "", source_of(package))  # The examples for the help.
    assert re.findall(r"""[\s"'](?:--[a-z]{2,}|-c\b).*""", source) == []


def test_no_modules_import_each_other_in_a_circle():
    imports = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts): re.findall(
            r"(?m)^ *from (nsbu_cli\.[\w.]+) import", path.read_text("utf-8")
        )
        for path in (ROOT / "nsbu_cli").rglob("*.py")
    }
    assert len([*TopologicalSorter(imports).static_order()]) >= len(imports)

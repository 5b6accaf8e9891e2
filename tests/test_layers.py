"""Imports point one way, as docs/architecture.md says."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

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
    "referee",
    "views",
    "chat",
    "web",
    "cli",
    "__main__",
]
CORE = ["common", "dice", "rules", "storage", "actions"]
LIBRARY_USERS = {"typer": ("nsbu_cli.cli.",), "rich": ("nsbu_cli.cli.", "nsbu_cli.views.terminal.")}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "nsbu_cli").rglob("*.py")
}


def imports_of(path):
    """The modules that a file imports, including inside functions and for type checking."""
    package = ".".join(path.parent.relative_to(ROOT).parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            names = (f"{source}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else source for name in names)


IMPORTS = {module: set(imports_of(path)) for module, path in MODULES.items()}
LAYER_OF = {module: module.split(".")[1] for module in MODULES if module != "nsbu_cli"}


def test_every_module_is_in_a_layer():
    assert set(LAYER_OF.values()) == set(LAYERS)


def test_a_layer_imports_only_earlier_layers():
    assert [
        (module, imported)
        for module, layer in LAYER_OF.items()
        for imported in IMPORTS[module] & LAYER_OF.keys()
        if LAYERS.index(LAYER_OF[imported]) > LAYERS.index(layer)
    ] == []


@pytest.mark.parametrize("library", LIBRARY_USERS)
def test_only_the_terminal_imports_its_libraries(library):
    users = [m for m in MODULES if library in {name.partition(".")[0] for name in IMPORTS[m]}]
    assert users
    assert [module for module in users if not module.startswith(LIBRARY_USERS[library])] == []


def test_there_are_no_import_cycles():
    # Subpackages such as rules.checks and rules.effects may import each other. Modules may not.
    TopologicalSorter(IMPORTS).prepare()  # Raises CycleError, which lists the cycle.


@pytest.mark.parametrize("package", CORE)
def test_the_core_names_no_command_line_flags(package):
    paths = (ROOT / "nsbu_cli" / package).rglob("*.py")
    source = "".join(path.read_text("utf-8") for path in paths)
    source = re.sub(r"(?m)^ +nsbu .*", "", source)  # The examples for the help.
    assert re.findall(r"""[\s"'](?:--[a-z]{2,}|-c\b).*""", source) == []

"""Loading the supported PDF form layouts from layouts.toml."""

import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nsbu_cli.common.value_parsing import as_string_list

_LAYOUTS_FILE = Path(__file__).with_suffix(".toml")


class FormLayout(NamedTuple):
    boxes: Mapping[str, list[str]] = {}  # For each statistic, the fields that may hold it.
    attacks: Sequence[list[str]] = ()
    needs_scores: bool = False
    must_add_up: bool = False


@cache
def load_layouts() -> list[FormLayout]:
    layouts: dict[str, FormLayout] = {}
    for name, values in tomllib.loads(_LAYOUTS_FILE.read_text("utf-8")).items():
        base = layouts.get(values.pop("like", ""), FormLayout())
        boxes = {stat: _normalized(names) for stat, names in values["boxes"].items()}
        attacks = [*map(_normalized, values.get("attacks", base.attacks))]
        values |= {"boxes": {**base.boxes, **boxes}, "attacks": attacks}
        layouts[name] = base._replace(**values)
    return list(layouts.values())


def _normalized(names: str | list[str]) -> list[str]:
    return [normalize_field_name(name) for name in as_string_list(names)]


def normalize_field_name(name: str) -> str:
    """Remove the stray spaces, punctuation, capitals and accents from a field name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name))).lower()

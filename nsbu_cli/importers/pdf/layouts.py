"""Loading the supported PDF form layouts from layouts.toml."""

import tomllib
import unicodedata
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nsbu_cli.common.value_parsing import as_string_list


class FormLayout(NamedTuple):
    boxes: Mapping[str, list[str]] = {}  # For each statistic, the fields that may hold it.
    attacks: tuple[tuple[str, ...], ...] = ()
    needs_scores: bool = False
    must_add_up: bool = False


@cache
def load_layouts() -> list[FormLayout]:
    known: dict[str, FormLayout] = {}
    for name, values in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text("utf-8")
    ).items():
        base = known.get(values.pop("like", ""), FormLayout())
        boxes = {
            key: [*map(normalize_field_name, as_string_list(names))]
            for key, names in values["boxes"].items()
        }
        attacks = tuple(
            tuple(map(normalize_field_name, row)) for row in values.get("attacks", base.attacks)
        )
        known[name] = base._replace(
            **values | {"boxes": {**base.boxes, **boxes}, "attacks": attacks}
        )
    return list(known.values())


def normalize_field_name(name: str) -> str:
    """Remove the stray spaces, punctuation, capitals and accents from a field name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name))).lower()

"""Loading the patterns of grammar.txt."""

import json
import re
from pathlib import Path

from nsbu_cli.parser.patterns import CHECK, Pattern

_VALUE = r'(\w+)=("[^"]*"|[^\s:]+)'


def _load() -> dict[str, list[Pattern]]:
    """Return the patterns of each section, keyed by its name."""
    sections: dict[str, list[Pattern]] = {}
    shared, action, values = {"CHECK": CHECK}, "", dict[str, object]()
    for text in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        line = re.sub(r"^#.*|(?<!^)\$([A-Z_]+)", lambda name: shared.get(name[1], ""), text)
        if definition := re.fullmatch(r"\$(\w+) = (.*)", line):
            shared[definition[1]] = definition[2]
        elif heading := re.fullmatch(r"\[(\w+)\]", line):
            patterns = sections[heading[1]] = []
        elif line:
            if group := re.match(rf"(\w+)((?: {_VALUE})*):", line):
                action, line = group[1], line[group.end() :]
                values = {key: json.loads(value) for key, value in re.findall(_VALUE, group[2])}
            patterns += [Pattern(action, line.strip(), values)] if line else []
    return sections


PATTERNS, OPTIONS, QUESTIONS = _load().values()

"""The dice that a check climbs through."""

import re

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import listed, quoted
from nsbu_cli.common.value_parsing import as_integer

LADDER = (4, 6, 8, 10, 12, 20)
SMALLEST, LARGEST = LADDER[0], LADDER[-1]


def next_size(size: int) -> int:
    """The die that this one blows up to. A d20 stays a d20."""
    return size if size == LARGEST else LADDER[LADDER.index(size) + 1]


def die_size(value: object) -> int:
    """Read 12, 'd12', 'D12' and '1d12' alike."""
    size = as_integer(re.sub(r"^\s*1?[dD]", "", value) if isinstance(value, str) else value)
    if size is None or size not in LADDER:
        sizes = listed((f"d{size}" for size in LADDER), "or")
        raise Refusal(f"a die must be {sizes}, not {quoted(value)}")
    return size

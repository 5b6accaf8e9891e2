"""The die sizes from d4 to d20, in the order in which dice blow up."""

import re

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.common.value_parsing import try_parse_int

DIE_SIZES = (4, 6, 8, 10, 12, 20)
SMALLEST_DIE, LARGEST_DIE = DIE_SIZES[0], DIE_SIZES[-1]


def next_die_size(size: int) -> int:
    """The die that this one blows up to. A d20 stays a d20."""
    return size if size == LARGEST_DIE else DIE_SIZES[DIE_SIZES.index(size) + 1]


def parse_die_size(value: object) -> int:
    """Parse 12, 'd12', 'D12' or '1d12'."""
    size = try_parse_int(re.sub(r"^\s*1?[dD]", "", value) if isinstance(value, str) else value)
    if size is None or size not in DIE_SIZES:
        sizes = format_list((f"d{size}" for size in DIE_SIZES), "or")
        raise Refusal(f"a die must be {sizes}, not {quoted(value)}")
    return size

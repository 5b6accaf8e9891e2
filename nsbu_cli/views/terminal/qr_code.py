"""Draws a link as a QR code, dark on light for scanners whatever the terminal's theme."""

from itertools import zip_longest

import segno
from rich.console import Console

from nsbu_cli.views.terminal.style import View, no_wrap_text

_WHITE_ON_BLACK = "color(231) on color(16)"  # A theme may repaint the first 16 colours.
_BLOCKS = {(False, False): " ", (True, False): "▀", (False, True): "▄", (True, True): "█"}
_GAP = "  "


def qr_code(link: str, console: Console) -> View:
    squares = [list(map(bool, row)) for row in segno.make(link, micro=False).matrix_iter(border=2)]
    for_dark = _to_half_blocks([[not is_dark for is_dark in row] for row in squares])
    if console.color_system and not console.no_color:
        return [no_wrap_text(row, _WHITE_ON_BLACK) for row in for_dark]
    # Without colour the terminal's background is unknown, so print a version for each.
    for_light = _to_half_blocks(squares)
    rows = [_GAP.join(pair) for pair in zip(for_dark, for_light, strict=True)]
    if len(rows[0]) > console.width:
        rows = [*for_dark, "", *for_light]
    return [*map(no_wrap_text, rows), "Of the two codes, scan the dark one on a light background."]


def _to_half_blocks(inked: list[list[bool]]) -> list[str]:
    """Draw the squares with half-block characters, two rows to a line of text."""
    lines = zip_longest(inked[::2], inked[1::2], fillvalue=[False] * len(inked))
    return ["".join(_BLOCKS[pair] for pair in zip(*line, strict=True)) for line in lines]

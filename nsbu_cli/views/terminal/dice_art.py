"""Draws a chain of dice and its banners: as boxes in a terminal, otherwise as plain lines."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from nsbu_cli.common.text_formatting import escape_unprintable
from nsbu_cli.rules.games.ruleset import GameTerminology
from nsbu_cli.rules.sheets.roll import ChainLink
from nsbu_cli.views.phrases import RollCallout
from nsbu_cli.views.terminal.style import BAD, DIE_STYLES, DIM, GOOD, HIGHLIGHT, styled_die

_NORMAL_BORDER = tuple("╭─╮│╰╯")
_BLOWN_UP_BORDER = tuple("╔═╗║╚╝")
_BLOW_UP_MARK = " 💥 "
_FACE_WIDTH = 7
_BLOW_UP_STYLES = ("bold black on yellow", "bold black on bright_red", "bold white on magenta")
_SIZES_IN_BANNER = 7
_DIGITS = {
    "0": "█▀▀█|█  █|█▄▄█",
    "1": "▀█ | █ |▄█▄",
    "2": "▀▀▀█|█▀▀▀|█▄▄▄",
    "3": "▀▀▀█| ▀▀█|▄▄▄█",
    "4": "█  █|▀▀▀█|   █",
    "5": "█▀▀▀|▀▀▀█|▄▄▄█",
    "6": "█▀▀▀|█▀▀█|█▄▄█",
    "7": "▀▀▀█|  █ | █  ",
    "8": "█▀▀█|█▀▀█|█▄▄█",
    "9": "█▀▀█|▀▀▀█|▄▄▄█",
    "-": "  |▀▀|  ",
}
_CALLOUT_STYLES = {
    "chain": ("💥", "bold black on bright_yellow"),
    "d20": ("★", "bold white on red"),
    "triumph": ("★", "bold black on green"),
    "disaster": ("✘", "bold white on red"),
    "adrenaline": ("⚡", "bold white on magenta"),
    "damage": ("⚔", "bold white on red"),
    "suite": ("★", "bold black on cyan"),
}


def chain_lines(chain: Sequence[ChainLink], terminology: GameTerminology) -> Text:
    """A chain as a line for each die, for a pipe or a terminal that cannot draw."""
    lines = []
    for link, following in zip(chain, [*chain[1:], None], strict=True):
        line = Text.assemble("  ", styled_die(link.size), f": {_format_face(link)}")
        if link.value != link.face:
            line.append(f" = {link.value}")
        if following:
            line.append(f" 💥 {terminology.blows_up.upper()} → d{following.size}", HIGHLIGHT)
        lines.append(line)
    return Text("\n").join(lines)


def draw_chain(
    chain: Sequence[ChainLink], terminology: GameTerminology, width: int, total: Sequence[Text] = ()
) -> Text:
    """A chain as a row of boxes. Without a `total`, the last die shows a question mark."""
    rows: list[list[Text]] = []
    for place, link in enumerate(chain, 1):
        blown = place < len(chain)
        box = _draw_die(link.size, _format_face(link) if total or blown else "?", blown)
        _append_block(rows, box, width)
    if total:
        _append_block(rows, total, width)
    lines = [line for row in rows for line in row]
    if len(chain) > 1:
        lines.append(_blow_up_banner(chain, terminology))
    return Text("\n").join(lines)


def draw_large_total(total: int, passed: bool | None) -> list[Text]:
    """The total in digits three rows high, to stand beside the dice."""
    style = {True: GOOD, False: BAD, None: "bold"}[passed]
    glyphs = [_DIGITS[digit].split("|") for digit in str(total)]
    rows = ("  ".join(glyph[row] for glyph in glyphs) for row in range(3))
    return [
        Text.assemble((" = " if n == 1 else "   ", DIM), (row, style)) for n, row in enumerate(rows)
    ]


def callout_banner(callout: RollCallout) -> Text:
    mark, style = _CALLOUT_STYLES[callout.kind]
    return Text(f" {mark} {escape_unprintable(callout.words)} {mark} ", style)


def _append_block(rows: list[list[Text]], block: Sequence[Text], width: int) -> None:
    if not rows or rows[-1][0].cell_len + block[0].cell_len > width:
        rows.append([Text(), Text(), Text()])
    for line, part in zip(rows[-1], block, strict=True):
        line.append(part)


def _format_face(link: ChainLink) -> str:
    return "+".join(str(part) for part in (link.face, link.mastery, link.boost) if part)


def _draw_die(size: int, face: str, blown: bool) -> list[Text]:
    outline = _BLOWN_UP_BORDER if blown else _NORMAL_BORDER
    top_left, edge, top_right, side, bottom_left, bottom_right = outline
    inside = max(_FACE_WIDTH, len(face) + 2)
    border = HIGHLIGHT if blown else DIE_STYLES[size]
    mark = _BLOW_UP_MARK if blown else ""
    gap = " " * cell_len(mark)
    return [
        Text(top_left + f"{edge} d{size} ".ljust(inside, edge) + top_right + gap, border),
        Text.assemble((side, border), (face.center(inside), "bold"), (side, border), mark),
        Text(bottom_left + edge * inside + bottom_right + gap, border),
    ]


def _blow_up_banner(chain: Sequence[ChainLink], terminology: GameTerminology) -> Text:
    blasts = len(chain) - 1
    times = f" x{blasts}" if blasts > 1 else ""
    intensity = min(blasts, len(_BLOW_UP_STYLES))
    shout = f" {terminology.blows_up.upper()}{times}{'!' * intensity} "
    sizes = Text(" → ").join(styled_die(link.size) for link in chain[:_SIZES_IN_BANNER])
    return Text.assemble((shout, _BLOW_UP_STYLES[intensity - 1]), " ", sizes)

"""The dice of a chain: drawn for a terminal, or a line each for anything else."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from nsbu_cli.common.text_formatting import printable
from nsbu_cli.rules.games.ruleset import Words
from nsbu_cli.rules.sheets.roll import Link
from nsbu_cli.views.phrases import Moment
from nsbu_cli.views.terminal.style import BAD, DIE_STYLES, FIRE, GOOD, QUIET, die

_CALM = tuple("╭─╮│╰╯")
_BLOWN = tuple("╔═╗║╚╝")
_BLAST = " 💥 "
_BLAST_WIDTH = 4
_FACE_WIDTH = 7
_HEAT = ("bold black on yellow", "bold black on bright_red", "bold white on magenta")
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
_MOMENTS = {
    "chain": ("💥", "bold black on bright_yellow"),
    "d20": ("★", "bold white on red"),
    "triumph": ("★", "bold black on green"),
    "disaster": ("✘", "bold white on red"),
    "adrenaline": ("⚡", "bold white on magenta"),
    "damage": ("⚔", "bold white on red"),
    "suite": ("★", "bold black on cyan"),
}


def chain_lines(chain: Sequence[Link], words: Words) -> Text:
    """A chain as a line for each die, for a pipe or a terminal that cannot draw."""
    lines = []
    for link, following in zip(chain, [*chain[1:], None], strict=True):
        line = Text.assemble("  ", die(link.size), f": {_shown(link)}")
        if link.value != link.face:
            line.append(f" = {link.value}")
        if following:
            line.append(f" 💥 {words.blows_up.upper()} → d{following.size}", FIRE)
        lines.append(line)
    return Text("\n").join(lines)


def chain_picture(
    chain: Sequence[Link], words: Words, width: int, total: list[Text] | None = None
) -> Text:
    """A chain as a row of boxes. Without a `total`, the last die shows a question mark."""
    hide_last = total is None
    rows: list[list[Text]] = []
    for place, link in enumerate(chain, 1):
        blown = place < len(chain)
        box = _box(link.size, "?" if hide_last and not blown else _shown(link), blown)
        _add(rows, box, width)
    if total:
        _add(rows, total, width)
    lines = [line for row in rows for line in row]
    if len(chain) > 1:
        lines.append(_banner(chain, words))
    return Text("\n").join(lines)


def chain_frames(chain: Sequence[Link], words: Words, width: int, first: int) -> Iterator[Text]:
    """The chain as it unfolds, with a moment of suspense for each die from `first` on."""
    for count in range(max(2, first + 1), len(chain) + 1):
        yield chain_picture(chain[:count], words, width)


def large_total(total: int, passed: bool | None) -> list[Text]:
    """The total in digits three rows high, to stand beside the dice."""
    style = {True: GOOD, False: BAD, None: "bold"}[passed]
    glyphs = [_DIGITS[digit].split("|") for digit in str(total)]
    rows = ("  ".join(glyph[row] for glyph in glyphs) for row in range(3))
    return [
        Text.assemble((" = " if n == 1 else "   ", QUIET), (row, style))
        for n, row in enumerate(rows)
    ]


def moment_banner(moment: Moment) -> Text:
    mark, style = _MOMENTS[moment.kind]
    return Text(f" {mark} {printable(moment.words)} {mark} ", style)


def _add(rows: list[list[Text]], block: list[Text], width: int) -> None:
    if not rows or rows[-1][0].cell_len + block[0].cell_len > width:
        rows.append([Text(), Text(), Text()])
    for line, part in zip(rows[-1], block, strict=True):
        line.append(part)


def _shown(link: Link) -> str:
    return "+".join(str(part) for part in (link.face, link.mastery, link.boost) if part)


def _box(size: int, face: str, blown: bool) -> list[Text]:
    top_left, edge, top_right, side, bottom_left, bottom_right = _BLOWN if blown else _CALM
    inside = max(_FACE_WIDTH, len(face) + 2)
    border = FIRE if blown else DIE_STYLES[size]
    gap = " " * _BLAST_WIDTH if blown else ""
    return [
        Text(top_left + f"{edge} d{size} ".ljust(inside, edge) + top_right + gap, border),
        Text.assemble(
            (side, border), (face.center(inside), "bold"), (side, border), _BLAST if blown else ""
        ),
        Text(bottom_left + edge * inside + bottom_right + gap, border),
    ]


def _banner(chain: Sequence[Link], words: Words) -> Text:
    blasts = len(chain) - 1
    shout = words.blows_up.upper() + (f" x{blasts}" if blasts > 1 else "") + "!" * min(blasts, 3)
    climb = Text(" → ").join(die(link.size) for link in chain[:_SIZES_IN_BANNER])
    return Text.assemble((f" {shout} ", _HEAT[min(blasts, len(_HEAT)) - 1]), " ", climb)

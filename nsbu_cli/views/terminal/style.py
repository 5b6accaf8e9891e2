"""Styles and layout helpers for all views. Colour never carries information on its own."""

from collections.abc import Callable, Iterable

from rich.console import Console, RenderableType
from rich.text import Text

from nsbu_cli.common.requests import Request
from nsbu_cli.common.text_formatting import escape_unprintable

View = list[RenderableType]
RequestFormatter = Callable[[Request], str]  # The exact line to type.

GOOD = "bold green"
BAD = "bold red"
HIGHLIGHT = "bold yellow"
DIM = "dim"
EFFECT = "cyan"
COMMAND = "bold cyan"
DIE_STYLES = {4: "", 6: "green", 8: "cyan", 10: "magenta", 12: "yellow", 20: "bold red"}


def styled_die(size: int) -> Text:
    """A die's name, in the colour of its size."""
    return Text(f"d{size}", DIE_STYLES[size])


def no_wrap_text(text: str, style: str = "") -> Text:
    """A line to copy, such as a command or a path. It is printed without line breaks."""
    return Text(escape_unprintable(text), style, no_wrap=True)


def suggested_command_view(lead: str, command: str, width: int) -> View:
    """A command to type next: beside its reason where that fits, else below it."""
    line = Text.assemble(f"{lead}: ", (escape_unprintable(command), COMMAND))
    if line.cell_len <= width:
        return [line]
    return [Text(f"{lead}:"), no_wrap_text(f"  {command}", COMMAND)]


def join_with_dots(parts: Iterable[Text | str | tuple[str, str]]) -> Text:
    """The parts that are not empty, with a dot between them. A pair is text and its style."""
    shown = (part for part in parts if (part[0] if isinstance(part, tuple) else part))
    return Text.assemble(*[each for part in shown for each in (" · ", part)][1:])


def wrap_cells(
    cells: Iterable[Text], width: int, indent: str = "  ", gap: str = "  "
) -> list[Text]:
    """Fill lines with cells, never breaking one."""
    lines: list[Text] = []
    for cell in cells:
        if lines and lines[-1].cell_len + len(gap) + cell.cell_len <= width:
            lines[-1].append(gap).append(cell)
        else:
            lines.append(Text.assemble(indent, cell))
    for line in lines:
        line.rstrip()
    return lines


def wrap_with_hanging_indent(line: RenderableType, console: Console) -> RenderableType:
    """Wrap an indented or bulleted line so that its later rows stay under its first word."""
    if not isinstance(line, Text):
        return line
    indent = len(line.plain) - len(line.plain.lstrip(" ▶"))
    if not 0 < indent < console.width // 2 or line.cell_len <= console.width or "\n" in line.plain:
        return line
    rows = line[indent:].wrap(console, console.width - indent)
    return Text.assemble(line[:indent], Text("\n" + " " * indent).join(rows))

"""A typed or pasted line, as words."""

import re

from nsbu_cli.words.values import Quoted

# A quote counts only around a whole word, so O'Brien and C:\Users are read as typed.
_WORD = re.compile(
    r"""
    (?P<flag>--[\w-]+=)?
    (?: "(?P<double>[^"]*)"
      | [\u201c\u201d\u201e](?P<curly>[^\u201c\u201d]*)[\u201c\u201d"]
      | \u2018(?P<curly_single>[^\u2018]*?)\u2019
      | (?<![^\s=])'(?P<single>(?:[^']|'\\'')*)'
    )(?!\S)
    | (?P<dragged>(?:~|\.{0,2})/(?:\\.|[^\s\\])*|[^\s\\]+(?:\\[ ][^\s\\]+)+\.(?:json|pdf))(?!\S)
    | \S+
    """,
    re.VERBOSE,
)


def split_line(line: str) -> list[str]:
    words = [_word(found) for found in _WORD.finditer(line)]
    return words[1:] if words[:1] == ["nsbu"] else words


def _word(found: re.Match[str]) -> str:
    kind = found.lastgroup
    if kind is None:
        return found[0]
    if kind == "dragged":  # A terminal escapes the spaces and brackets of a dropped file's path.
        return re.sub(r"\\(\W)", r"\1", found[0])
    text = found[kind].replace(r"'\''", "'") if kind == "single" else found[kind]
    return found["flag"] + text if found["flag"] else Quoted(text)

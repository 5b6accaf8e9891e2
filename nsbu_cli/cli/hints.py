"""The referee's ways out and names of values, as command lines and flags."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from nsbu_cli.referee.action import HEROES
from nsbu_cli.words.errors import Misuse, Refusal, WayOut
from nsbu_cli.words.values import several

_COMMANDS = {
    "add_turn": "turns add",
    "end_turns": "turns end",
    "import_character": "import",
    "next_turn": "next",
    "roll_all": "roll",
    "spend": "spend-tokens",
    "start_turns": "turns start",
}
_ARGUMENTS = {"amount", "check", "expression", "file", "name", "ruling", "text"}
_FLAGS = {
    "advantage": "--adv",
    "bonuses": "--bonus",
    "character": "-c",
    "dice": "--die",
    "disadvantage": "--dis",
    "effects": "--with",
    "friend": "--from",
    "house_rules": "--house-rule",
}
_PLAIN_WORD = r"[\w./:=+-]+"
_PLAIN_WINDOWS_WORD = r"[\w./\\:=+-]+"


class Hints:
    def __init__(
        self, in_play: bool, folder: str | None = None, sheet_file: Path | None = None
    ) -> None:
        self.in_play = in_play
        self.folder = folder  # As it was typed.
        self.sheet_file = sheet_file  # A sheet given by its path, which says where the table is.

    def __call__(self, step: WayOut) -> str:
        """The exact line that takes this step at this table."""
        line = " ".join(map(self.quoted, command_words(step, self._place(step))))
        return line if self.in_play else f"nsbu {line}"

    def ending_with(self, message: str, steps: Sequence[WayOut]) -> str:
        return f"{message}\nTry: {', then '.join(map(self, steps))}" if steps else message

    def worded(self, refusal: Refusal) -> Refusal:
        """The refusal with flags for its values, ending with the command that it suggests."""
        message = refusal.sentence
        for name in refusal.names:
            message = message.replace(f"`{name}`", flag_for(name))
        message = self.ending_with(message, [refusal.way_out] if refusal.way_out else [])
        return (Misuse if isinstance(refusal, Misuse) else Refusal)(message, refusal.code)

    def quoted(self, word: str) -> str:
        return windows_word(word) if os.name == "nt" and not self.in_play else posix_word(word)

    def _place(self, step: WayOut) -> list[str]:
        if step.action == "dice" or (step.character and Path(step.character).is_absolute()):
            return []
        folder = self.folder
        if self.sheet_file and not step.character:
            folder = str(self.sheet_file.parent)
        return ["--dir", folder] if folder else []


def command_words(step: WayOut, more_options: Sequence[str] = ()) -> list[str]:
    arguments: list[str] = []
    options: list[str] = []
    for name, value in {**step.values, "character": step.character}.items():
        if value is None or value is False:
            continue
        if name in _ARGUMENTS:
            arguments += several(value)
        elif (name, value) == ("who", HEROES):
            options.append("--all")
        elif value is True:
            options.append(flag_for(name))
        else:
            settings = value.items() if isinstance(value, Mapping) else None
            for text in [f"{k}={v}" for k, v in settings] if settings else several(value):
                options += [flag_for(name), text]
    command = _COMMANDS.get(step.action, step.action.replace("_", "-")).split()
    if any(argument.startswith("-") for argument in arguments):
        return [*command, *options, *more_options, "--", *arguments]
    return [*command, *arguments, *options, *more_options]


def flag_for(name: str) -> str:
    return _FLAGS.get(name) or f"--{name.replace('_', '-')}"


def posix_word(word: str) -> str:
    """Double quotes where they will do. `play` reads these forms too."""
    if re.fullmatch(_PLAIN_WORD, word):
        return word
    if re.search(r'["$`!\\\u201c\u201d]', word):
        return "'" + word.replace("'", r"'\''") + "'"
    return f'"{word}"'


def windows_word(word: str) -> str:
    """Double quotes serve cmd and PowerShell alike, unless PowerShell would expand the word."""
    if re.fullmatch(_PLAIN_WINDOWS_WORD, word):
        return word
    in_cmd = "PROMPT" in os.environ
    if re.search(r'["$`\u201c\u201d]', word) and not in_cmd:
        return "'" + re.sub(r"['\u2018\u2019]", r"\g<0>\g<0>", word) + "'"
    # A backslash before a quote would escape it.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'

"""The referee's ways out and names of values, as command lines and flags."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from nsbu_cli.actions.framework.action_registry import action_named
from nsbu_cli.actions.framework.context import EVERYONE, HEROES
from nsbu_cli.common.errors import Misuse, Refusal
from nsbu_cli.common.parameters import Holds, Value
from nsbu_cli.common.requests import Request
from nsbu_cli.common.value_parsing import Quoted, several

_PLAIN_WORD = r"[\w./:=+-]+"
_PLAIN_WINDOWS_WORD = r"[\w./\\:=+-]+"


class Hints:
    def __init__(
        self, in_play: bool, folder: str | None = None, sheet_file: Path | None = None
    ) -> None:
        self.in_play = in_play
        self.folder = folder  # As it was typed.
        self.sheet_file = sheet_file  # A sheet given by its path, which says where the table is.

    def __call__(self, step: Request) -> str:
        """The exact line that takes this step at this table."""
        place = self._place(step)
        if self.in_play and not place:
            return prompt_line(step)
        line = " ".join(map(self.quoted, command_words(step, place)))
        return line if self.in_play else f"nsbu {line}"

    def ending_with(self, message: str, steps: Sequence[Request]) -> str:
        return f"{message}\nTry: {', then '.join(map(self, steps))}" if steps else message

    def worded(self, refusal: Refusal, values: Iterable[Value] = ()) -> Refusal:
        """The refusal with flags for these values, ending with the command that it suggests."""
        flags = {value.name: self._word_for(value) for value in values}
        message = refusal.sentence(lambda name: flags.get(name, name))
        kind = Misuse if isinstance(refusal, Misuse) else Refusal
        if self.in_play:  # There the way out is offered by number, if it would be allowed.
            worded = kind(message, refusal.code, refusal.way_out, word=refusal.word)
        else:
            message = self.ending_with(message, [refusal.way_out] if refusal.way_out else [])
            worded = kind(message, refusal.code)
        worded.suggestions = refusal.suggestions
        return worded

    def _word_for(self, value: Value) -> str:
        if not self.in_play:
            return flag_for(value)
        return "a name in front" if value.name == "character" else f"'{value.word}'"

    def quoted(self, word: str) -> str:
        return windows_word(word) if os.name == "nt" and not self.in_play else posix_word(word)

    def _place(self, step: Request) -> list[str]:
        if step.action == "dice" or (step.character and Path(step.character).is_absolute()):
            return []
        folder = self.folder
        if self.sheet_file and not step.character:
            folder = str(self.sheet_file.parent)
        return ["--dir", folder] if folder else []


def command_words(step: Request, more_options: Sequence[str] = ()) -> list[str]:
    action = action_named(step.action)
    arguments: list[str] = []
    options: list[str] = []
    for name, value in {**step.values, "character": step.character}.items():
        if value is None or value is False:
            continue
        takes = action.values[name]
        if takes.is_argument and name != "character":
            arguments += several(value)
        elif (name, value) == ("who", HEROES):
            options.append("--all")
        elif value is True:
            options.append(flag_for(takes))
        else:
            for text in _texts(value):
                options += [flag_for(takes), text]
    if any(argument.startswith("-") for argument in arguments):
        return [*action.words, *options, *more_options, "--", *arguments]
    return [*action.words, *arguments, *options, *more_options]


def prompt_line(step: Request) -> str:
    """As it is said at the prompt: who, the command, and its options without their dashes."""
    action, values = action_named(step.action), dict(step.values)
    if step.character and not re.fullmatch(r"[^\W\d][\w-]*", step.character):
        return " ".join(map(posix_word, command_words(step)))  # No name in front finds a file.
    who = ",".join(several(values.pop("who", None))) if "character" in action.values else ""
    words = [step.character or ("everyone" if who == HEROES else who), *action.words]
    if who == EVERYONE:  # In front, that would mean the heroes.
        words[0], values["who"] = "", who
    for takes in action.values.values():
        value = values.get(takes.name)
        if value is True:
            words.append(takes.word)
        elif value is not None and value is not False and takes.option:
            label = [] if takes.is_argument else [takes.word]
            is_a_group = takes.option.holds is Holds.GROUP
            for text in [",".join(_texts(value))] if is_a_group else _texts(value):
                words += [*label, _as_typed(text, takes.option.holds)]
    return " ".join(filter(None, words))


def _texts(value: object) -> list[str]:
    return [f"{k}={v}" for k, v in value.items()] if isinstance(value, Mapping) else several(value)


def _as_typed(text: str, holds: object) -> str:
    """One's own words go in quotes, so that none of them is taken for an option."""
    is_own = holds is Holds.TEXT or isinstance(text, Quoted) or bool(re.match("-[^0-9d]", text))
    is_free = holds in (Holds.NAME, Holds.LISTING, Holds.CHECK) and " " in text
    if not (is_own or is_free) and re.fullmatch(r"[\w=,+'/ -]+", text) and text[0] != "'":
        return text
    return posix_word(text, always=is_own)


def flag_for(value: Value) -> str:
    return "-c" if value.name == "character" else f"--{value.word}"


def posix_word(word: str, *, always: bool = False) -> str:
    """Double quotes where they will do. `play` reads these forms too."""
    if re.fullmatch(_PLAIN_WORD, word) and not always:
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

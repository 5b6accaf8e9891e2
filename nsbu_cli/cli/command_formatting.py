"""Formatting requests as shell commands or prompt lines, and quoting their words."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from nsbu_cli.actions.framework.action_registry import action_named
from nsbu_cli.actions.framework.context import EVERYONE, HEROES
from nsbu_cli.common.errors import Refusal, UsageError
from nsbu_cli.common.parameters import Parameter, ValueKind
from nsbu_cli.common.requests import Request
from nsbu_cli.common.value_parsing import QuotedWord, as_string_list

_UNQUOTED_POSIX_WORD = r"[\w./:=+-]+"
_UNQUOTED_WINDOWS_WORD = r"[\w./\\:=+-]+"


class CommandFormatter:
    def __init__(
        self, at_prompt: bool, folder: str | None = None, sheet_file: Path | None = None
    ) -> None:
        self.at_prompt = at_prompt
        self.folder = folder  # As it was typed.
        self.sheet_file = sheet_file  # A sheet given by its path, which says where the table is.

    def __call__(self, request: Request) -> str:
        """Return the line that the user would type to run this request at this table."""
        dir_option = self._dir_option(request)
        if self.at_prompt and not dir_option:
            return format_prompt_line(request)
        line = " ".join(map(self.quote, command_words(request, dir_option)))
        return line if self.at_prompt else f"nsbu {line}"

    def append_suggestion(self, message: str, requests: Sequence[Request]) -> str:
        return f"{message}\nTry: {', then '.join(map(self, requests))}" if requests else message

    def format_refusal(self, refusal: Refusal, values: Iterable[Parameter] = ()) -> Refusal:
        """Copy a refusal, with parameters written as flags and its suggested command added."""
        flags = {value.name: self._format_parameter(value) for value in values}
        message = refusal.sentence(lambda name: flags.get(name, name))
        kind = UsageError if isinstance(refusal, UsageError) else Refusal
        if self.at_prompt:  # The prompt shows the suggestion as a numbered choice instead.
            formatted = kind(message, refusal.code, refusal.way_out, word=refusal.word)
        else:
            message = self.append_suggestion(message, [refusal.way_out] if refusal.way_out else [])
            formatted = kind(message, refusal.code)
        formatted.suggestions, formatted.answers = refusal.suggestions, refusal.answers
        return formatted

    def _format_parameter(self, value: Parameter) -> str:
        if not self.at_prompt:
            return flag_for(value)
        return "a name in front" if value.name == "character" else f"'{value.option_name}'"

    def quote(self, word: str) -> str:
        return quote_windows(word) if os.name == "nt" and not self.at_prompt else quote_posix(word)

    def _dir_option(self, request: Request) -> list[str]:
        if request.action == "dice" or (
            request.character and Path(request.character).is_absolute()
        ):
            return []
        folder = self.folder
        if self.sheet_file and not request.character:
            folder = str(self.sheet_file.parent)
        return ["--dir", folder] if folder else []


def command_words(request: Request, more_options: Sequence[str] = ()) -> list[str]:
    action = action_named(request.action)
    arguments: list[str] = []
    options: list[str] = []
    for name, value in {**request.values, "character": request.character}.items():
        if value is None or value is False:
            continue
        parameter = action.parameters[name]
        if parameter.is_argument and name != "character":
            arguments += as_string_list(value)
        elif (name, value) == ("who", HEROES):
            options.append("--all")
        elif value is True:
            options.append(flag_for(parameter))
        else:
            for text in _format_values(value):
                options += [flag_for(parameter), text]
    if any(argument.startswith("-") for argument in arguments):
        return [*action.command_words, *options, *more_options, "--", *arguments]
    return [*action.command_words, *arguments, *options, *more_options]


def format_prompt_line(request: Request) -> str:
    """Format a request for the prompt: the character, the command, and options without dashes."""
    action, values = action_named(request.action), dict(request.values)
    if request.character and not re.fullmatch(r"[^\W\d][\w-]*", request.character):
        return " ".join(map(quote_posix, command_words(request)))  # A path needs -c.
    who = (
        ",".join(as_string_list(values.pop("who", None)))
        if "character" in action.parameters
        else ""
    )
    words = [request.character or ("everyone" if who == HEROES else who), *action.command_words]
    if who == EVERYONE:  # In front, that would mean the heroes.
        words[0], values["who"] = "", who
    for parameter in action.parameters.values():
        value = values.get(parameter.name)
        if value is True:
            words.append(parameter.option_name)
        elif value is not None and value is not False and parameter.option:
            label = [] if parameter.is_argument else [parameter.option_name]
            is_a_group = parameter.option.value_kind is ValueKind.GROUP
            for text in [",".join(_format_values(value))] if is_a_group else _format_values(value):
                words += [*label, _quote_for_prompt(text, parameter.option.value_kind)]
    return " ".join(filter(None, words))


def _format_values(value: object) -> list[str]:
    return (
        [f"{k}={v}" for k, v in value.items()]
        if isinstance(value, Mapping)
        else as_string_list(value)
    )


def _quote_for_prompt(text: str, value_kind: object) -> str:
    """Quote free text, so that none of its words is parsed as an option."""
    needs_quotes = (
        value_kind is ValueKind.TEXT
        or isinstance(text, QuotedWord)
        or bool(re.match("-[^0-9d]", text))
    )
    is_phrase = (
        value_kind in (ValueKind.NAME, ValueKind.CATALOGUE_ENTRY, ValueKind.CHECK) and " " in text
    )
    if not (needs_quotes or is_phrase) and re.fullmatch(r"[\w=,+'/ -]+", text) and text[0] != "'":
        return text
    return quote_posix(text, always=needs_quotes)


def flag_for(value: Parameter) -> str:
    return "-c" if value.name == "character" else f"--{value.option_name}"


def quote_posix(word: str, *, always: bool = False) -> str:
    """Quote a word for a POSIX shell or `play`, preferring double quotes."""
    if re.fullmatch(_UNQUOTED_POSIX_WORD, word) and not always:
        return word
    if re.search(r'["$`!\\\u201c\u201d]', word):
        return "'" + word.replace("'", r"'\''") + "'"
    return f'"{word}"'


def quote_windows(word: str) -> str:
    """Quote a word for cmd or PowerShell: in double quotes, unless PowerShell would expand it."""
    if re.fullmatch(_UNQUOTED_WINDOWS_WORD, word):
        return word
    in_cmd = "PROMPT" in os.environ
    if re.search(r'["$`\u201c\u201d]', word) and not in_cmd:
        return "'" + re.sub(r"['\u2018\u2019]", r"\g<0>\g<0>", word) + "'"
    # A backslash before a quote would escape it.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'

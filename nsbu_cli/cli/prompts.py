"""Asking a person something. No lock is held meanwhile."""

from collections.abc import Callable
from typing import TypeVar

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.output import print_aside
from nsbu_cli.table.draft import Draft
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.text import listed

Result = TypeVar("Result")


def ask(call: Call, question: str, read: Callable[[str], Result], default: str = "") -> Result:
    """Ask until `read` accepts the answer."""
    if call.as_json or (call.sitting.in_play and not call.sitting.at_terminal):
        raise Refusal("nsbu cannot ask questions here. Give the values in the command.")
    call.asked = True
    while True:
        try:
            print_aside(f"{question} [{default}]: " if default else f"{question}: ", end="")
            answer = input().removeprefix("\ufeff").strip()
        except (EOFError, KeyboardInterrupt):
            print_aside("")
            raise Refusal("Stopped before the last answer. Nothing was saved.") from None
        if not call.sitting.at_terminal:
            print_aside(answer)
        try:
            return read(answer or default)
        except Refusal as refusal:
            print_aside(f"  {refusal.sentence}")


def confirm(call: Call, question: str, default: str) -> None:
    def read_yes(answer: str) -> bool:
        if answer.lower() not in ("y", "yes", "n", "no"):
            raise Refusal("Answer y or n.")
        return answer.lower().startswith("y")

    if not ask(call, f"{question} (y/n)", read_yes, default):
        raise Refusal("Nothing was changed.")


class _FatalChoice(Exception):
    pass


def change_with_care(call: Call, apply: Callable[[Draft], Result], *, sure: bool) -> Result:
    """Make a change that no die decides, but ask first if it would be fatal."""

    def stopping_short(draft: Draft) -> Result:
        result = apply(draft)
        if dying := draft.newly_dying():
            raise _FatalChoice(listed(dying))
        return result

    if call.interactive and not sure:
        try:
            return call.change(stopping_short)
        except _FatalChoice as victims:
            confirm(call, f"That is a fatal injury for {victims}. Go on?", default="n")
    return call.change(apply)

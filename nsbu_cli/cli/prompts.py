"""Asking a person something. No lock is held meanwhile."""

from collections.abc import Callable
from typing import TypeVar

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.output import print_aside
from nsbu_cli.words.errors import Refusal

Result = TypeVar("Result")


def ask(call: Call, question: str, read: Callable[[str], Result], default: str = "") -> Result:
    """Ask until `read` accepts the answer."""
    if call.as_json or (call.sitting.in_play and not call.sitting.at_terminal):
        raise Refusal("nsbu cannot ask questions here. Give the values in the command.")
    call.give_warnings()
    call.conversation.waited = True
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
            print_aside(f"  {call.hint.worded(refusal)}")


def confirm(call: Call, question: str, default: str) -> None:
    def read_yes(answer: str) -> bool:
        if answer.lower() not in ("y", "yes", "n", "no"):
            raise Refusal("Answer y or n.")
        return answer.lower().startswith("y")

    if not ask(call, f"{question} (y/n)", read_yes, default):
        raise Refusal("Nothing was changed.")


def with_care(call: Call, attempt: Callable[[bool], Result], *, sure: bool) -> Result:
    """Ask before a fatal injury that no die decides. `attempt` is told if one is allowed."""
    try:
        return attempt(sure or not call.interactive)
    except Refusal as refusal:
        if refusal.code != "fatal-choice":
            raise
        confirm(call, f"{refusal} Go on?", default="n")
    return attempt(True)

"""The faces of real dice: given in an option, or asked for one by one."""

from collections.abc import Callable
from typing import TypeVar

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.prompts import ask
from nsbu_cli.rules.checks.faces import OutOfFaces, RandomFaces, face_on, read_faces
from nsbu_cli.words.errors import Misuse, Refusal
from nsbu_cli.words.values import as_integer

Made = TypeVar("Made")


class RealDice:
    def __init__(self, call: Call, manual: bool, **typed: str | None) -> None:
        """`typed` holds each option that gives faces, by the referee's name for it."""
        if manual and call.as_json:
            raise Misuse("--manual asks questions, so it does not go with --json. Use --faces.")
        self._call = call
        self.may_ask = manual or call.interactive
        self._faces = {
            name: read_faces(text, name) for name, text in typed.items() if text is not None
        }
        if manual:
            self._faces.setdefault("faces", [])

    def of(self, name: str = "faces") -> list[int] | None:
        return self._faces.get(name)

    def until_thrown(self, attempt: Callable[[], Made]) -> Made:
        """Try the whole command again with one more face, each time that they run out."""
        while True:
            try:
                return attempt()
            except OutOfFaces as shortage:
                if not self.may_ask:
                    raise
                self._faces.setdefault(shortage.names[0], []).append(self._ask(shortage.size))

    def _ask(self, size: int) -> int:
        def read(answer: str) -> int:
            if not answer:
                return RandomFaces().throw(size)
            if (face := as_integer(answer)) is None:
                raise Refusal(f"Type the face of the d{size}, from 1 to {size}.")
            return face_on(size, face)

        return ask(self._call, f"Face of the d{size} (Enter rolls it)", read)

"""Choosing where a command's faces come from, and asking for those of real dice."""

from collections.abc import Callable
from typing import TypeVar

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.prompts import ask
from nsbu_cli.rules.checks.faces import FaceSource, ListedFaces, OutOfFaces, RandomFaces, face_on
from nsbu_cli.words.errors import Misuse, Refusal
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import as_integer, number_list

Result = TypeVar("Result")


class Thrower:
    def __init__(self, call: Call, faces: str | None, manual: bool, seed: int | None) -> None:
        self.real_dice = manual or faces is not None
        if manual and call.as_json:
            raise Misuse("--manual asks questions, so it does not go with --json. Use --faces.")
        if self.real_dice and seed is not None:
            raise Misuse(
                "--seed is for nsbu's own dice, so it goes with neither --faces nor --manual."
            )
        self._call = call
        self._may_ask = manual or call.interactive
        self._seed = seed
        self._faces = [] if faces is None else _read_faces(faces)

    def throw(self, use: Callable[[FaceSource], Result], *, real_so_far: bool = False) -> Result:
        """A chain that began with real dice goes on with them, if someone is there to ask."""
        if not (self.real_dice or (real_so_far and self._may_ask and self._seed is None)):
            return use(RandomFaces(self._seed))
        source = ListedFaces(self._faces)
        result = use(source)
        source.require_all_used()
        return result

    def until_thrown(self, attempt: Callable[[], Result]) -> Result:
        """Try the whole command again with one more face, each time that they run out."""
        while True:
            try:
                return attempt()
            except OutOfFaces as shortage:
                if not self._may_ask:
                    raise
                self._faces.append(self._ask_face(shortage.size))

    def _ask_face(self, size: int) -> int:
        def read(answer: str) -> int:
            if not answer:
                return RandomFaces().throw(size)
            if (face := as_integer(answer)) is None:
                raise Refusal(f"Type the face of the d{size}, from 1 to {size}.")
            return face_on(size, face)

        return ask(self._call, f"Face of the d{size} (Enter rolls it)", read)


def _read_faces(typed: str) -> list[int]:
    faces = [as_integer(face) for face in number_list(typed)]
    if not faces or None in faces:
        raise Misuse(f"--faces takes numbers such as 4,6,5, not {quoted(typed)}.")
    return [face for face in faces if face is not None]

"""Where the faces of dice come from."""

import random
from collections.abc import Sequence
from typing import Protocol

from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.text import listed


class FaceSource(Protocol):
    def throw(self, size: int) -> int: ...


class RandomFaces:
    """The operating system's randomness, or a repeatable stream if given a seed."""

    def __init__(self, seed: int | None = None) -> None:
        self.generator = random.SystemRandom() if seed is None else random.Random(seed)

    def throw(self, size: int) -> int:
        return self.generator.randint(1, size)


class OutOfFaces(Refusal):
    def __init__(self, size: int) -> None:
        super().__init__(f"The faces ran out: a d{size} is still to roll. Add its face to --faces.")
        self.size = size


class ListedFaces:
    """Real dice, in the order thrown."""

    def __init__(self, faces: Sequence[int]) -> None:
        self._faces = faces
        self._used = 0

    def throw(self, size: int) -> int:
        if self._used == len(self._faces):
            raise OutOfFaces(size)
        self._used += 1
        return face_on(size, self._faces[self._used - 1])

    def require_all_used(self) -> None:
        if spare := self._faces[self._used :]:
            raise Refusal(
                f"Too many faces: {listed(map(str, spare))} left over. "
                "Only a die that reaches its top is followed by another."
            )


def face_on(size: int, face: int) -> int:
    if (size, face) == (10, 0):  # Most d10s print their ten as 0.
        return 10
    if not 1 <= face <= size:
        raise Refusal(f"A d{size} has no face {face}: it shows 1 to {size}.")
    return face

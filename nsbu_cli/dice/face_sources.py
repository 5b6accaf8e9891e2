"""Sources of die faces: random numbers, real dice that were typed in, and placeholders."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal, UsageError
from nsbu_cli.common.text_formatting import format_subject, quoted
from nsbu_cli.common.value_parsing import split_numbers, try_parse_int

_MIDDLE_FACE_THROWS = 60


class FaceSource(Protocol):
    def throw(self, size: int) -> int: ...


class PlaceholderDice:
    """Dice for a dry run. Each shows its middle face, so that none blows up."""

    def __init__(self, extend_lists: bool) -> None:
        self.extend_lists = extend_lists  # Whether to take over when real dice run out.
        self.count = 0

    def throw(self, size: int) -> int:
        self.count += 1
        # Vary the face eventually, since an expression may reroll until it changes.
        return (size + 1) // 2 if self.count <= _MIDDLE_FACE_THROWS else self.count % size + 1


_placeholder_dice: ContextVar[PlaceholderDice | None] = ContextVar("placeholders", default=None)


@contextmanager
def use_placeholder_dice(dice: PlaceholderDice) -> Iterator[None]:
    """Make `RandomFaces` return placeholder faces, in this thread only."""
    token = _placeholder_dice.set(dice)
    try:
        yield
    finally:
        _placeholder_dice.reset(token)


class RandomFaces:
    """The operating system's randomness, or a repeatable stream if given a seed."""

    def __init__(self, seed: int | None = None) -> None:
        self.generator = random.SystemRandom() if seed is None else random.Random(seed)

    def throw(self, size: int) -> int:
        placeholders = _placeholder_dice.get()
        return placeholders.throw(size) if placeholders else self.generator.randint(1, size)


class OutOfFaces(Refusal):
    def __init__(self, size: int, name: str = "faces") -> None:
        message = f"A d{size} must still be rolled. Add its number to {{{name}}}, after a comma."
        super().__init__(MessageTemplate(message), ErrorCode.OUT_OF_FACES)
        self.name = name  # The request parameter that gave the faces.
        self.size = size
        self.why = ""  # What the die is for, if it is not the first.


def throw_with_reason(why: str, faces: FaceSource, size: int) -> int:
    """Throw a die. If the real dice have run out, add `why` to the error."""
    try:
        return faces.throw(size)
    except OutOfFaces as error:
        error.why = why
        raise


class ListedFaces:
    """The faces of real dice, in the order in which they were thrown."""

    def __init__(self, faces: Sequence[int], name: str = "faces") -> None:
        self._name = name
        self._faces = faces
        self._used = 0

    def throw(self, size: int) -> int:
        if self._used == len(self._faces):
            if (placeholders := _placeholder_dice.get()) and placeholders.extend_lists:
                return placeholders.throw(size)
            raise OutOfFaces(size, self._name)
        self._used += 1
        return validate_face(size, self._faces[self._used - 1])

    def require_all_used(self) -> None:
        if unused := self._faces[self._used :]:
            they_were = format_subject([*map(str, unused)], "was", "were")
            raise Refusal(
                f"You gave too many numbers, and {they_were} not used. "
                "A die is only rolled again when it shows its highest number."
            )


@contextmanager
def open_face_source(
    faces: Iterable[int] | None, random_faces: RandomFaces, name: str = "faces"
) -> Iterator[FaceSource]:
    """Yield the given real faces, all of which must be used, or else the random source."""
    if faces is None:
        yield random_faces
        return
    source = ListedFaces(parse_faces(faces, name), name)
    yield source
    source.require_all_used()


def require_one_source(seed: int | None, real_faces: object) -> None:
    if seed is not None and real_faces is not None:
        raise UsageError(
            MessageTemplate("{seed} is for nsbu's own dice, so it cannot be used with real ones.")
        )


def make_random_faces(seed: int | None, real_faces: object = None) -> RandomFaces:
    require_one_source(seed, real_faces)
    if seed is not None and try_parse_int(seed) is None:
        raise Refusal(f"a seed must be a whole number, not {quoted(seed)}")
    return RandomFaces(seed)


def parse_faces(typed: object, name: str = "faces") -> list[int]:
    items = split_numbers(typed) if isinstance(typed, str) else typed
    faces = [*map(try_parse_int, items)] if isinstance(items, Iterable) else [None]
    if None in faces or (isinstance(typed, str) and not faces):
        message = f"{{{name}}} takes numbers such as 4,6,5, not {{typed}}."
        raise UsageError(MessageTemplate(message, typed=quoted(typed)))
    return [face for face in faces if face is not None]


def validate_face(size: int, face: int) -> int:
    if (size, face) == (10, 0):  # Most d10s print their ten as 0.
        return 10
    if not 1 <= face <= size:
        raise Refusal(f"A d{size} cannot show {face}. Give a number from 1 to {size}.")
    return face

"""`ParsedBy[T, parse]`: the annotation of a model's field that `parse` alone validates."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import PlainValidator

__all__ = ["ParsedBy"]

if TYPE_CHECKING:
    from typing import Annotated as ParsedBy
else:

    class ParsedBy:
        """Shows `T` to type checkers only. Pydantic would spend 8 ms on unused schemas for it."""

        def __class_getitem__(cls, arguments):
            _, parse = arguments
            return Annotated[Any, PlainValidator(parse)]

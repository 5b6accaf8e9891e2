"""Turning Pydantic's validation errors into messages for players."""

from collections.abc import Iterable

from pydantic import BaseModel, ValidationError

from nsbu_cli.common.text_formatting import quoted

_MESSAGES_BY_ERROR_TYPE = {
    "missing": "it is missing",
    "extra_forbidden": "nsbu does not know this key",
    "list_type": "it must be a list in [ ]",
    "tuple_type": "it must be a list in [ ]",
    "dict_type": "it must be names and values in { }",
    "model_type": "it must be names and values in { }",
}


def describe_validation_error(error: ValidationError) -> str:
    """Describe only the first error, since the later ones often follow from it."""
    fault = error.errors(include_url=False, include_input=False)[0]
    reason = _MESSAGES_BY_ERROR_TYPE.get(fault["type"], fault["msg"])
    reason = str(fault["ctx"]["error"]) if fault["type"] == "value_error" else reason
    field = ".".join(map(str, fault["loc"]))
    return f"field {quoted(field)}: {reason}" if field else reason


def require_fields(model: type[BaseModel], names: Iterable[str]) -> None:
    """Raise TypeError for an unknown field name, which Pydantic would keep or drop silently."""
    if unknown := set(names) - model.model_fields.keys():
        raise TypeError(f"{model.__name__} has no field {', '.join(sorted(unknown))}")

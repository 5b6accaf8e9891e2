"""Parses a POST's JSON into a request, and words validation errors for players."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from nsbu_cli.actions.framework.action_registry import Action
from nsbu_cli.actions.framework.context import PlayerPolicy
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.requests import Request
from nsbu_cli.common.text_formatting import quoted

_FIELD_LABELS = {
    "abilities": "the list of abilities",
    "ac": "the AC",
    "hp": "hit points",
    "hit_die": "the hit die",
    "attacks": "the weapons",
    "by": "the amount",
    "expertise": "expertise",
    "on": "the skill",
    "proficient": "proficiencies",
    "scores": "ability scores",
    "versus": "the foe",
    "character": "the hero",
    "dc": "a DC",
    "difficulty": "a difficulty",
    "advantage": "advantage",
    "disadvantage": "disadvantage",
    "expression": "what to roll",
    "from": "the friend who pays",
    "take_half": "taking half",
    "tokens": "the number of tokens",
    "using": "the other die",
}
_ERROR_PHRASES = {
    "missing": "is missing",
    "int_type": "must be a whole number",
    "string_type": "must be text",
    "bool_type": "must be on or off",
}


class RequestBodyParser:
    """Validates a route's JSON against the action parameters that players may set."""

    def __init__(self, action: Action[..., Any], policy: PlayerPolicy) -> None:
        assert action.players
        required, optional, aliases, _ = action.players.under_policy(policy)
        fields: dict[str, Any] = {
            name: (
                str if name == "character" else action.parameters[name].type,
                Field(... if name in required else None, alias=aliases.get(name)),
            )
            for name in (*required, *optional)
        }
        settings = ConfigDict(extra="forbid", strict=True)
        self._action = action.name
        self._model: type[BaseModel] = create_model(action.name, __config__=settings, **fields)

    def parse(self, content: bytes) -> Request:
        try:
            values = self._model.model_validate_json(content).model_dump(exclude_none=True)
        except ValidationError as error:
            raise _validation_refusal(error) from None
        return Request(self._action, values.pop("character", None), values)


def field_label(field: str) -> str:
    return _FIELD_LABELS.get(field, f"the {field.replace('_', ' ')}")


def _validation_refusal(error: ValidationError) -> Refusal:
    fault = error.errors(include_url=False, include_input=False)[0]
    if not fault["loc"]:
        return Refusal("The server could not read that. Reload the page.", ErrorCode.BAD_REQUEST)
    field = str(fault["loc"][0])
    if fault["type"] == "extra_forbidden":
        return Refusal(
            f"A player cannot choose {quoted(field)}.", ErrorCode.BAD_REQUEST, field=field
        )
    message = f"{field_label(field)} {_ERROR_PHRASES.get(fault['type'], 'cannot be that')}"
    return Refusal(message, ErrorCode.BAD_REQUEST, field=field)

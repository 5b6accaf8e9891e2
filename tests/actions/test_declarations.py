"""Action declarations, and the command line, Python and HTTP interfaces built from them."""

import ast
import asyncio
import inspect
import pydoc
import re
from typing import Annotated

import httpx
import pytest

from nsbu_cli import Referee, Refusal, referee
from nsbu_cli.actions.framework import action_registry
from nsbu_cli.actions.framework.action_registry import (
    PlayerAccess,
    action,
    action_named,
    all_actions,
)
from nsbu_cli.actions.framework.context import Actor, PlayerPolicy
from nsbu_cli.actions.framework.dispatch import perform
from nsbu_cli.actions.framework.shared_parameters import CharacterParam
from nsbu_cli.cli import registry
from nsbu_cli.common.errors import ErrorCode
from nsbu_cli.common.parameters import Option
from nsbu_cli.common.requests import request
from nsbu_cli.web.access_keys import AccessKeys
from nsbu_cli.web.broadcast import TableBroadcaster
from nsbu_cli.web.player_requests import HostSettings
from nsbu_cli.web.routes import create_app
from tests.support.driver import ROOT, has

CALLS = [
    node
    for path in (ROOT / "nsbu_cli").rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text("utf-8")))
    if isinstance(node, ast.Call) and node.args
]


def called(*names):
    return [c for c in CALLS if ast.unparse(c.func).removeprefix("field_types.") in names]


def test_a_new_action_reaches_the_terminal_python_and_http(vic, monkeypatch):
    def tip(ctx, amount: Annotated[int, Option("How many.")], *, character: CharacterParam = None):
        """Give tokens away."""
        return ctx.update_sheets(
            character, None, lambda sheet: sheet.changed(tokens=sheet.tokens - amount)
        )

    tip.__module__ = "nsbu_cli.actions.handlers.awards_and_injuries"
    declared = action_registry._actions_by_module
    monkeypatch.setitem(declared, tip.__module__, [*declared[tip.__module__]])
    monkeypatch.setattr(registry, "_commands_in", registry._commands_in.__wrapped__)
    tip = action(saves=True, players=PlayerAccess(("character", "amount")))(tip)
    monkeypatch.setattr(Referee, "tip", referee._method_for(tip), raising=False)

    assert vic.text("tip 1 -c vic") == "Vic: tokens 4 → 3\n"
    assert Referee().tip(1).sheet.tokens == 2
    app = create_app(
        TableBroadcaster(vic.folder, print, PlayerPolicy()),
        AccessKeys("player", "stage"),
        HostSettings(PlayerPolicy(), print),
    )
    phone = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")
    body, key = {"character": "Vic", "amount": 1}, {"Authorization": "Bearer player"}
    has(asyncio.run(phone.post("/api/tip", json=body, headers=key)).json(), tokens=1)


def test_pythons_help_shows_every_option():
    shown = pydoc.render_doc(Referee.roll, renderer=pydoc.plaintext)
    for name in ("dc", "advantage", "effects", "their_faces", "secret"):
        assert name in inspect.signature(Referee.roll).parameters
        assert re.search(rf"\n +{name}: \w", shown)
    with pytest.raises(TypeError, match="advantge"):
        Referee().roll("dex", advantge=True)


def test_every_method_is_declared_for_type_checkers():
    source = inspect.getsource(Referee)
    assert [each.name for each in all_actions() if f".{each.name}\n" not in source] == []


def test_every_suggestion_is_a_valid_request_for_its_action():
    named = [call for call in called("request") if isinstance(call.args[0], ast.Constant)]
    assert len(named) > 40
    for call in named:
        takes = action_named(call.args[0].value).parameters
        assert {keyword.arg for keyword in call.keywords} - {None} <= takes.keys(), ast.unparse(
            call
        )


def test_every_kind_of_unknown_name_has_a_code():
    lookups = called(
        "resolve_name",
        "require_single_match",
        "unknown_name_error",
        "exact_name_parser",
        "find_check",
    )
    nouns = {call.args[-1].value for call in lookups if isinstance(call.args[-1], ast.Constant)}
    assert {f"unknown-{noun.replace(' ', '-')}" for noun in nouns} <= set(ErrorCode) != nouns


@pytest.mark.parametrize(
    "asked",
    [
        request("award", "Vic", amount=1),
        request("roll", "Vic", check="dex", seed=1),
        request("roll", check="dex"),
    ],
)
def test_a_player_can_make_only_what_is_declared_for_players(vic, asked):
    with pytest.raises(Refusal) as refused:
        perform(asked, vic.folder, Actor.PLAYER)
    assert refused.value.code == "forbidden"

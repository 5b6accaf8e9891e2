"""Answers of a line each: tokens, counters, passive checks, the game and the scene."""

from rich.text import Text

from nsbu_cli.actions.handlers.counters_and_rests import ClockList, Readings
from nsbu_cli.actions.handlers.game_and_scene import GameInPlay, SceneTitle
from nsbu_cli.actions.handlers.tokens_and_passives import Passives, Tokens
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import counted, listed
from nsbu_cli.views.terminal.call_lines import clocks_view
from nsbu_cli.views.terminal.screen import Screen, view
from nsbu_cli.views.terminal.style import QUIET, View


@view.register
def tokens_view(held: Tokens, screen: Screen) -> View:
    sheets = (character.sheet for character in held.characters)
    return [_line(each.name, counted(each.tokens, each.ruleset.words.token)) for each in sheets]


@view.register
def readings_view(read: Readings, screen: Screen) -> View:
    shown = View()
    for character, name, number in read.readings:
        sheet = character.sheet
        is_a_level = name == "injury" and sheet.ruleset.injuries
        shown.append(
            _line(sheet.name, f"{name} {sheet.injury or 'none' if is_a_level else number}")
        )
    return shown


@view.register
def clock_list_view(listing: ClockList, screen: Screen) -> View:
    first = request("clock", name="alarm", amount="4")
    return [*clocks_view(listing.clocks, screen.width)] or screen.step("No clocks yet", first)


@view.register
def passives_view(passives: Passives, screen: Screen) -> View:
    shown = View()
    for name, _, label, total, bonus, edge in passives.scores:
        working = f"10 {bonus:+}" + (f", with {edge}" if edge else "")
        shown.append(_line(name, f"passive {label} {total}").append(f" ({working})", QUIET))
    return shown


@view.register
def game_view(playing: GameInPlay, screen: Screen) -> View:
    if playing.is_chosen:
        shown: View = [Text(f"New heroes, villains and guests play {playing.game}.")]
    else:
        shown = [Text(f"No game is set. New heroes and guests play {playing.game}.")]
    if others := [f"{name} ({game})" for name, game in playing.others]:
        shown.append(Text(f"Those already seated keep their own: {listed(others)}."))
    return shown


@view.register
def scene_view(scene: SceneTitle, screen: Screen) -> View:
    if scene.title is None:
        return screen.step("The scene has no title", request("scene", title="The Vault"))
    return [Text.assemble(("Scene: ", QUIET), (scene.title, "bold"))]


def _line(name: str, words: str) -> Text:
    return Text.assemble((name, "bold"), f": {words}")

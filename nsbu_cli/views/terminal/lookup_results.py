"""Views of short lookups: tokens, counters, clocks, passive checks, the game and the scene."""

from rich.text import Text

from nsbu_cli.actions.handlers.counters_and_rests import ClockList, CounterListResult
from nsbu_cli.actions.handlers.game_and_scene import SceneTitle, TableGameResult
from nsbu_cli.actions.handlers.tokens_and_passives import PassivesResult, TokensResult
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_count, format_list
from nsbu_cli.rules.sheets.attacks import AC
from nsbu_cli.views.terminal.call_lines import clocks_view
from nsbu_cli.views.terminal.screen import Screen, render_result
from nsbu_cli.views.terminal.sheet_panel import format_counter
from nsbu_cli.views.terminal.style import DIM, View


@render_result.register
def tokens_view(result: TokensResult, screen: Screen) -> View:
    sheets = (character.sheet for character in result.characters)
    return [
        _named_line(each.name, format_count(each.tokens, each.ruleset.terminology.token))
        for each in sheets
    ]


@render_result.register
def counter_list_view(result: CounterListResult, screen: Screen) -> View:
    view = View()
    for character, name, number in result.readings:
        sheet = character.sheet
        value = format_counter(sheet, name) if name == AC and AC in sheet.counters else number
        if name == "injury" and sheet.ruleset.injuries:
            value = sheet.injury or "none"
        view.append(_named_line(sheet.name, f"{name} {value}"))
    return view


@render_result.register
def clock_list_view(result: ClockList, screen: Screen) -> View:
    first = request("clock", name="alarm", amount="4")
    view: View = [*clocks_view(result.clocks, screen.width)]
    return view or screen.suggest_command("No clocks yet", first)


@render_result.register
def passives_view(passives: PassivesResult, screen: Screen) -> View:
    view = View()
    for name, _, label, total, bonus, edge in passives.scores:
        working = f"10 {bonus:+}" + (f", with {edge}" if edge else "")
        view.append(_named_line(name, f"passive {label} {total}").append(f" ({working})", DIM))
    return view


@render_result.register
def game_view(result: TableGameResult, screen: Screen) -> View:
    who = "New heroes, villains" if result.is_chosen else "No game is set. New heroes"
    view: View = [Text(f"{who} and guests play {result.game}.")]
    if others := [f"{name} ({game})" for name, game in result.others]:
        view.append(Text(f"These characters keep their own game: {format_list(others)}."))
    return view


@render_result.register
def scene_view(scene: SceneTitle, screen: Screen) -> View:
    if scene.title is None:
        return screen.suggest_command("The scene has no title", request("scene", title="The Vault"))
    return [Text.assemble(("Scene: ", DIM), (scene.title, "bold"))]


def _named_line(name: str, words: str) -> Text:
    return Text.assemble((name, "bold"), f": {words}")

"""The commands that have no action: `play`, `explain`, `serve` and `share`."""

import gc
import threading
from copy import copy
from typing import TYPE_CHECKING, Annotated

from nsbu_cli.actions.framework.context import PlayerPolicy
from nsbu_cli.actions.framework.shared_parameters import CharacterParam
from nsbu_cli.cli.chat_posting import ChatPoster, send_to_chat
from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.cli.output import print_json, print_stderr
from nsbu_cli.cli.state import CliState
from nsbu_cli.common.errors import Refusal, UsageError
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_count
from nsbu_cli.rules.games.definitions import find_game
from nsbu_cli.storage.transactions import Table

if TYPE_CHECKING:
    from nsbu_cli.web.server import Links, Server


def play(run: CommandRun, *, character: CharacterParam = None) -> None:
    """Open a prompt, where you type commands without the word nsbu.

    Type a check to roll it (dex 15), with a name in front to say who rolls (jen stealth 20). Piped
    input is read as one command per line. With --json, each line gets one line of JSON in reply.

    Examples:
        nsbu play
    """
    from nsbu_cli.cli.prompt.loop import read_piped_lines, run_lines  # Only play needs it.

    if run.state.at_prompt:
        raise Refusal("You are already at the prompt. To leave, type quit.")
    state = CliState(at_prompt=True, as_json=run.as_json, folder=str(run.folder))
    if character or run.state.default_character:
        state.default_character = str(
            run.perform(request("show", str(character) if character else None)).path
        )
    Table(run.folder, run.warn).read()  # Finishes any save that was cut short.
    run.print_warnings()
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()  # It was disabled for a quick start, but this process runs for hours.
    with state.exit_stack:
        state.chat_poster = state.exit_stack.enter_context(
            ChatPoster(run.folder, state.warn_from_background)
        )
        if run.interactive:
            from nsbu_cli.cli.prompt.line_editor import read_prompt_lines  # It is slow to import.

            run_lines(read_prompt_lines(state), state)
        else:
            run_lines(read_piped_lines(), state)


def explain(
    run: CommandRun,
    line: Annotated[
        str,
        Option("A line, as you would type it at the prompt.", "LINE", value_kind=ValueKind.TEXT),
    ] = "",
) -> None:
    """Show what a line would do at the prompt, without running it.

    Examples:
        nsbu explain "dex 15 adv"
    """
    from nsbu_cli.cli.prompt import preview  # Only explain needs it.

    state = copy(run.state)
    state.folder, state.as_json = str(run.folder), run.as_json
    description = preview.explain(line, state)
    if run.as_json:
        print_json({"heard": description})
    else:
        print(description)


def serve(
    run: CommandRun,
    *,
    lan: Annotated[bool, Option("Let other devices on the local network connect.")] = False,
    port: Annotated[int | None, Option("The port to listen on. 0 picks a free one.")] = None,
    url: Annotated[str | None, Option("The address to put in the links.", "URL")] = None,
    new_keys: Annotated[bool, Option("Make new links, and disable the old ones.")] = False,
    rules: Annotated[
        str | None, Option("Set the table's game first.", "NAME", value_kind=ValueKind.GAME)
    ] = None,
    no_join: Annotated[bool, Option("Do not let players create heroes from their phones.")] = False,
    real_dice: Annotated[bool, Option("Let players roll real dice and enter the results.")] = False,
) -> None:
    """Let players roll on their phones, and show the dice on a stage.

    This is plain HTTP, for a network or a tunnel that you trust.

    Examples:
        nsbu serve --lan
    """
    from nsbu_cli.web.player_requests import HostSettings
    from nsbu_cli.web.server import Server

    state = run.state
    if state.server and (lan or port is not None or url or new_keys or no_join or real_dice):
        raise Refusal("The server is already running. To change its options, quit and start again.")
    game = None if rules is None else find_game(rules).name
    # The prompt already prints every change, so it needs no announcement when a player joins.
    host = HostSettings(
        PlayerPolicy(not no_join, real_dice),
        (lambda _: None) if state.at_prompt else print_stderr,
    )
    server = state.server or Server(
        run.folder,
        state.warn_from_background,
        host,
        lan=lan,
        port=port,
        url=url,
        new_keys=new_keys,
    )
    if game:  # Only now, so that a port that is taken changes nothing.
        run.perform(request("game", rules=game))
    if run.as_json:
        print_json(server.links._asdict())
    else:
        _show_links(run, server.links, with_qr_code=lan or url is not None)
    if not state.at_prompt:
        gc.enable()
        with ChatPoster(run.folder, state.warn_from_background):
            server.run()
    elif not state.server:
        _serve_in_background(state, server)


def share(
    run: CommandRun,
    url: Annotated[
        str | None, Option("The URL of a chat's webhook.", "URL", value_kind=ValueKind.TEXT)
    ] = None,
    *,
    off: Annotated[bool, Option("Stop posting.")] = False,
) -> None:
    """Post the table's rolls and notes to a chat, from now on.

    Examples:
        nsbu share
        nsbu share --off
    """
    from nsbu_cli.chat.outbox import Outbox

    if url and (off or " " in url.strip()):
        raise UsageError("Give one URL, or --off.")
    outbox = Outbox(run.folder)
    if off:
        outbox.stop()
    elif url:
        from nsbu_cli.chat.services import check_webhook

        warning = check_webhook(url)
        outbox.start(url)
        if warning:
            run.warn(warning)
    outbox.queue_new_entries()
    for notice in outbox.take_notices():
        run.warn(notice)
    # A check of the URL may have taken all the time that a command waits.
    send_to_chat(run, wait=not url)
    service, waiting, is_gone, problem = outbox.status()
    if problem:
        run.warn(problem)
    is_shared = bool(service) and not is_gone
    if run.as_json:
        print_json(
            {"shared": is_shared, "service": service, "waiting": waiting, "trouble": problem}
        )
    elif is_shared:
        behind = f" {format_count(waiting, 'message')} waiting to be sent." if waiting else ""
        print(f"Rolls and notes are posted to {service}.{behind}")
    else:
        cause = "The webhook no longer exists, so this" if is_gone else "This"
        print(f"{cause} table is not shared. To post its rolls, run share with a webhook's URL.")


def _show_links(run: CommandRun, links: "Links", *, with_qr_code: bool) -> None:
    from nsbu_cli.views.terminal.style import View, no_wrap_text

    view: View = []
    if with_qr_code and run.screen.console.encoding.startswith("utf"):
        from nsbu_cli.views.terminal.qr_code import qr_code

        view += qr_code(links.url, run.screen.console)
    # Only the terminal's own colour can be read on every background.
    view += [no_wrap_text(f"Players: {links.url}", "bold")]
    view += [no_wrap_text(f"Stage:   {links.stage_url}", "bold")]
    reach = "" if with_qr_code else "Only this computer can open these; --lan lets phones in. "
    ending = "It runs until you quit." if run.state.at_prompt else "Ctrl-C stops."
    run.screen.show([*view, reach + ending])


def _serve_in_background(state: CliState, server: "Server") -> None:
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    state.server = server
    state.exit_stack.callback(thread.join, 2)
    state.exit_stack.callback(server.stop)


CUSTOM_HANDLERS = {"play": play, "explain": explain, "serve": serve, "share": share}

"""The commands that are no actions: the prompt, the server and the chat."""

import gc
import threading
from copy import copy
from typing import TYPE_CHECKING, Annotated

from nsbu_cli.actions.framework.context import Door
from nsbu_cli.actions.framework.shared_parameters import Who
from nsbu_cli.cli.chat_posting import Courier, send_to_chat
from nsbu_cli.cli.command_run import Run
from nsbu_cli.cli.output import print_aside, print_json
from nsbu_cli.cli.state import Sitting
from nsbu_cli.common.errors import Misuse, Refusal
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import counted
from nsbu_cli.rules.games.definitions import find_game
from nsbu_cli.storage.transactions import Table

if TYPE_CHECKING:
    from nsbu_cli.web.server import Links, Server


def play(run: Run, *, character: Who = None) -> None:
    """Open the interactive table, where commands need no nsbu in front.

    A bare check rolls it (dex 15), and a name in front picks who (jen stealth 20). A pipe is
    read a command a line, and with --json each is answered by one line of JSON.

    Examples:
        nsbu play
    """
    from nsbu_cli.cli.prompt.loop import piped_lines, play_lines  # It runs all other commands.

    if run.sitting.in_play:
        raise Refusal("You are already at the table. To leave, type quit.")
    sitting = Sitting(in_play=True, as_json=run.as_json, folder=str(run.folder))
    if character or run.sitting.usual_character:
        sitting.usual_character = str(
            run.perform(request("show", str(character) if character else None)).path
        )
    Table(run.folder, run.warn).read()  # Finishes any save that was cut short.
    run.give_warnings()
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()  # Off for a quick start, but this process lasts all night.
    with sitting.at_the_end:
        sitting.courier = sitting.at_the_end.enter_context(Courier(run.folder, sitting.warn_aside))
        if run.interactive:
            from nsbu_cli.cli.prompt.line_editor import typed_lines  # It is slow to import.

            play_lines(typed_lines(sitting), sitting)
        else:
            play_lines(piped_lines(), sitting)


def explain(
    run: Run, line: Annotated[str, Option("As typed at the prompt.", "LINE", holds=Holds.TEXT)] = ""
) -> None:
    """Say what a line would do at the prompt, and do nothing.

    Examples:
        nsbu explain "dex 15 adv"
    """
    from nsbu_cli.cli.prompt import preview  # It reads all other commands.

    sitting = copy(run.sitting)
    sitting.folder, sitting.as_json = str(run.folder), run.as_json
    heard = preview.explain(line, sitting)
    if run.as_json:
        print_json({"heard": heard})
    else:
        print(heard)


def serve(
    run: Run,
    *,
    lan: Annotated[bool, Option("Open it to the local network.")] = False,
    port: Annotated[int | None, Option("0 picks a free one.")] = None,
    url: Annotated[str | None, Option("The address to put in the links.", "URL")] = None,
    new_keys: Annotated[bool, Option("End the old links.")] = False,
    rules: Annotated[
        str | None, Option("Set the table's game first.", "NAME", holds=Holds.GAME)
    ] = None,
    no_join: Annotated[bool, Option("Let nobody make a hero from a phone.")] = False,
    real_dice: Annotated[bool, Option("Let players roll their own, and tap the faces.")] = False,
) -> None:
    """Let players roll on their phones, and show the dice on a stage.

    This is plain HTTP, for a network or a tunnel that you trust.

    Examples:
        nsbu serve --lan
    """
    from nsbu_cli.web.player_requests import Host
    from nsbu_cli.web.server import Server

    sitting = run.sitting
    if sitting.server and (lan or port is not None or url or new_keys or no_join or real_dice):
        raise Refusal("The table is being served already. To change how, quit and start again.")
    game = None if rules is None else find_game(rules).name
    # The prompt tells of all that others do, so there a newcomer needs no word of their own.
    host = Host(Door(not no_join, real_dice), (lambda _: None) if sitting.in_play else print_aside)
    server = sitting.server or Server(
        run.folder, sitting.warn_aside, host, lan=lan, port=port, url=url, new_keys=new_keys
    )
    if game:  # Only now, so that a port that is taken changes nothing.
        run.perform(request("game", rules=game))
    if run.as_json:
        print_json(server.links._asdict())
    else:
        _show_links(run, server.links, with_code=lan or url is not None)
    if not sitting.in_play:
        gc.enable()
        with Courier(run.folder, sitting.warn_aside):
            server.run()
    elif not sitting.server:
        _beside_the_prompt(sitting, server)


def share(
    run: Run,
    url: Annotated[str | None, Option("A chat's webhook.", "URL", holds=Holds.TEXT)] = None,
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
        raise Misuse("Give one URL, or --off.")
    box = Outbox(run.folder)
    if off:
        box.stop()
    elif url:
        from nsbu_cli.chat.services import check_webhook

        doubt = check_webhook(url)
        box.start(url)
        if doubt:
            run.warn(doubt)
    box.collect()
    for notice in box.take_notices():
        run.warn(notice)
    # A check of the URL may have taken all the time that a command waits.
    send_to_chat(run, wait=not url)
    service, waiting, is_gone, trouble = box.standing()
    if trouble:
        run.warn(trouble)
    is_shared = bool(service) and not is_gone
    if run.as_json:
        print_json(
            {"shared": is_shared, "service": service, "waiting": waiting, "trouble": trouble}
        )
    elif is_shared:
        behind = f" {counted(waiting, 'message')} still to go." if waiting else ""
        print(f"Rolls and notes are posted to {service}.{behind}")
    else:
        cause = "Its webhook is gone, so this" if is_gone else "This"
        print(f"{cause} table is not shared. To post its rolls, give share a webhook's URL.")


def _show_links(run: Run, links: "Links", *, with_code: bool) -> None:
    from nsbu_cli.views.terminal.style import View, unbroken

    view: View = []
    if with_code and run.screen.console.encoding.startswith("utf"):
        from nsbu_cli.views.terminal.qr_code import qr_code

        view += qr_code(links.url, run.screen.console)
    # Only the terminal's own colour can be read on every background.
    view += [unbroken(f"Players: {links.url}", "bold")]
    view += [unbroken(f"Stage:   {links.stage_url}", "bold")]
    reach = "" if with_code else "Only this computer can open these; --lan lets phones in. "
    ending = "It runs until you quit." if run.sitting.in_play else "Ctrl-C stops."
    run.screen.show([*view, reach + ending])


def _beside_the_prompt(sitting: Sitting, server: "Server") -> None:
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    sitting.server = server
    sitting.at_the_end.callback(thread.join, 2)
    sitting.at_the_end.callback(server.stop)


DIALOGUES = {"play": play, "explain": explain, "serve": serve, "share": share}

"""The table on phones, on a stage and in a chat."""

import gc
import threading
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from nsbu_cli.cli import showing
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.courier import Courier, missing_extra, need_httpx, send_to_chat
from nsbu_cli.cli.process import Sitting
from nsbu_cli.words.errors import Misuse, Refusal

if TYPE_CHECKING:
    from nsbu_cli.chat.outbox import Outbox
    from nsbu_cli.web.server import Server


def serve(
    call: Call,
    lan: Annotated[bool, Option("--lan", help="Open it to the local network.")] = False,
    port: Annotated[int | None, Option("--port", metavar="N", help="0 picks a free one.")] = None,
    url: Annotated[str | None, Option("--url", metavar="URL", help="A tunnel's address.")] = None,
    new_keys: Annotated[bool, Option("--new-keys", help="End the old links.")] = False,
) -> None:
    """Let players roll on their phones, and show the dice on a stage.

    This is plain HTTP, for a network or a tunnel that you trust.

    Examples:
        nsbu serve --lan
    """
    try:
        from nsbu_cli.web.server import Server
    except ImportError:
        raise missing_extra() from None
    sitting = call.sitting
    if sitting.server and (lan or port is not None or url or new_keys):
        raise Refusal("The table is being served already. To change how, quit and start again.")
    server = sitting.server or Server(
        call.folder, sitting.warn_aside, lan=lan, port=port, url=url, new_keys=new_keys
    )
    links, with_code = server.links, lan or url is not None
    call.answer(links._asdict(), lambda: showing.stories.links_view(call, links, with_code))
    if not sitting.in_play:
        gc.enable()
        with Courier(call.folder, sitting.warn_aside):
            server.run()
    elif not sitting.server:
        _beside_the_prompt(sitting, server)


def share(
    call: Call,
    url: Annotated[list[str] | None, Argument(metavar="[URL]", help="A chat's webhook.")] = None,
    off: Annotated[bool, Option("--off", help="Stop posting.")] = False,
) -> None:
    """Post the table's rolls and notes to a chat, from now on.

    Examples:
        nsbu share
        nsbu share --off
    """
    if url and (off or url[1:]):
        raise Misuse("Give one URL, or --off.")
    box = outbox(call)
    if off:
        box.stop()
    elif url:
        _start(call, box, url[0])
    box.collect()
    for notice in box.take_notices():
        call.warn(notice)
    # A check of the URL may have taken all the time that a command waits.
    send_to_chat(call, wait=not url)
    service, waiting, is_gone, trouble = box.standing()
    if trouble:
        call.warn(trouble)
    document = {
        "shared": bool(service) and not is_gone,
        "service": service,
        "waiting": waiting,
        "trouble": trouble,
    }
    call.answer(document, lambda: showing.stories.sharing_view(service, waiting, is_gone))


def outbox(call: Call) -> "Outbox":
    from nsbu_cli.chat.outbox import Outbox

    need_httpx()
    return Outbox(call.folder)


def _start(call: Call, box: "Outbox", url: str) -> None:
    from nsbu_cli.chat.services import check_webhook

    doubt = check_webhook(url)
    box.start(url)
    if doubt:
        call.warn(doubt)


def _beside_the_prompt(sitting: Sitting, server: "Server") -> None:
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    sitting.server = server
    sitting.at_the_end.callback(thread.join, 2)
    sitting.at_the_end.callback(server.stop)

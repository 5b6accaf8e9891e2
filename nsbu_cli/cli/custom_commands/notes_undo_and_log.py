"""The `log` command, which streams its output, and the `recap` command."""

import json
from collections.abc import Iterator
from typing import Annotated

from nsbu_cli.actions.handlers.notes_undo_and_log import LogResult
from nsbu_cli.actions.players.player_view import public_log_events, public_roll_as_json
from nsbu_cli.actions.players.session_recap import SessionRecap
from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.cli.output import print_json, print_streamed
from nsbu_cli.common.parameters import Option
from nsbu_cli.common.requests import request
from nsbu_cli.views.log_markdown import format_log_markdown
from nsbu_cli.views.recap_markdown import format_recap_markdown

_DEFAULT_LOG_ENTRIES = 30


def log(
    run: CommandRun,
    *,
    markdown: Annotated[bool, Option("Print Markdown, without secrets.")] = False,
) -> None:
    is_shortened = run.interactive and not (markdown or run.request.values)
    parsed_request = run.request.giving(last=_DEFAULT_LOG_ENTRIES) if is_shortened else run.request
    history: LogResult = run.perform(parsed_request)
    run.print_warnings()
    if run.as_json:
        print_streamed(_stream_log_json(history, for_players=markdown))
    elif markdown:
        print_streamed(format_log_markdown(public_log_events(history.events())))
    else:
        _print_rows(run, history, is_shortened=is_shortened)


def recap(
    run: CommandRun, *, share: Annotated[bool, Option("Post it to the table's chat.")] = False
) -> None:
    session_recap: SessionRecap = run.perform(run.request)
    if share:
        from nsbu_cli.chat.outbox import Outbox  # Most tables share nothing.

        Outbox(run.folder).add_recap(session_recap)
    run.print_warnings()
    if run.as_json:
        print_json({"markdown": format_recap_markdown(session_recap)})
    else:
        print(format_recap_markdown(session_recap))
    if share:
        from nsbu_cli.cli.chat_posting import send_to_chat

        send_to_chat(run)


def _print_rows(run: CommandRun, history: LogResult, *, is_shortened: bool) -> None:
    from nsbu_cli.views.terminal.log_lines import log_rows  # JSON needs no rich.

    screen = run.screen
    if next(history.events(), None) is None:
        screen.show(["Nothing has happened yet."])
    print_streamed(
        f"{row}\n" for row in log_rows(history.events(), screen.width, screen.apply_style)
    )
    if is_shortened and sum(1 for _ in history.events()) == _DEFAULT_LOG_ENTRIES:
        screen.show(
            screen.suggest_command(
                "To see earlier entries", request("log", run.request.character, last=200)
            )
        )


def _stream_log_json(history: LogResult, *, for_players: bool) -> Iterator[str]:
    """Yield the log's JSON document in pieces, since it may not fit in memory."""
    yield '{"entries": ['
    documents = (event.as_json() for event in history.events())
    if for_players:
        documents = (
            event.as_json() | {"rolls": [*map(public_roll_as_json, event.entry.public_rolls)]}
            for event in public_log_events(history.events())
        )
    for index, document in enumerate(documents):
        yield f", {json.dumps(document)}" if index else json.dumps(document)
    yield "]"
    if for_players:
        yield ', "markdown": "'
        for index, line in enumerate(format_log_markdown(public_log_events(history.events()))):
            yield ("\\n" if index else "") + json.dumps(line.removesuffix("\n"))[1:-1]
        yield '"'
    yield "}\n"


CUSTOM_HANDLERS = {"log": log, "recap": recap}

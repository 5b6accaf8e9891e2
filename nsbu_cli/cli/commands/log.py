"""Undo, redo and the log."""

import json
from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli import showing
from nsbu_cli.cli.commands.sharing import outbox
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.courier import send_to_chat
from nsbu_cli.cli.output import print_pieces
from nsbu_cli.referee.asides import Asides
from nsbu_cli.referee.past import Past, Reversal
from nsbu_cli.views.markdown import markdown_log
from nsbu_cli.views.recap import recap_markdown
from nsbu_cli.views.story_documents import log_as_json, reversal_document

_SCREENFUL = 30


def undo(call: Call) -> None:
    """Take back the table's last command, or with -c one character's.

    Examples:
        nsbu undo
        nsbu undo -c vic
    """
    _answer(call, call.referee(Past).undo(character=call.character))


def redo(call: Call) -> None:
    """Bring back what undo took, with the same dice.

    Examples:
        nsbu redo
    """
    _answer(call, call.referee(Past).redo(character=call.character))


def log(
    call: Call,
    last: Annotated[int | None, Option("--last", metavar="N", help="Only the newest N.")] = None,
    session: Annotated[
        int | None, Option("--session", metavar="N", help="As each character counts, from 1.")
    ] = None,
    markdown: Annotated[bool, Option("--markdown", help="To paste; without secrets.")] = False,
) -> None:
    """Show the table's rolls and changes, or with -c one character's.

    Examples:
        nsbu log --last 10
        nsbu log --session 1 --markdown
    """
    shortened = last is None and session is None and call.interactive and not markdown
    cut_at = _SCREENFUL if shortened else None
    history = call.referee(Past).log(character=call.character, last=cut_at or last, session=session)
    call.give_warnings()
    if call.as_json:
        print_pieces(log_as_json(history, markdown_log(history.events()) if markdown else None))
    elif markdown:
        print_pieces(markdown_log(history.events()))
    else:
        showing.stories.print_log(call, history, cut_at=cut_at)


def note(
    call: Call,
    text: Annotated[list[str], Argument(metavar="TEXT", help="In your own words.")],
    secret: shared.Secret = False,
) -> None:
    """Write a line in the log and the recap, such as a scene's title.

    Examples:
        nsbu note The vault job
    """
    if text[1:] and text[0].lower().rstrip(":,") == "secret":
        text, secret = text[1:], True
    noted = call.referee(Asides).note(" ".join(word.strip() for word in text), secret=secret)
    document = {"note": noted.text} | ({"secret": True} if noted.secret else {})
    call.answer(document, lambda: showing.stories.note_view(noted))


def recap(
    call: Call,
    night: Annotated[int | None, Option("--night", metavar="N", help="From 1.")] = None,
    share: Annotated[bool, Option("--share", help="Post it to the table's chat.")] = False,
) -> None:
    """Tell the story of the night, as Markdown to paste into a chat.

    Examples:
        nsbu recap
    """
    told = call.referee(Past).recap(night)
    markdown = recap_markdown(told)
    if share:
        outbox(call).add_recap(told)
    call.give_warnings()
    print(json.dumps({"markdown": markdown}) if call.as_json else markdown)
    if share:
        send_to_chat(call)


def _answer(call: Call, reversal: Reversal) -> None:
    call.answer(reversal_document(reversal), lambda: showing.stories.undone_view(call, reversal))

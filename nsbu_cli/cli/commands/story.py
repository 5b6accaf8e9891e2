"""What happens to a character between rolls."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli import showing
from nsbu_cli.cli.answers import answer_change
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.options import group
from nsbu_cli.cli.prompts import ask, with_care
from nsbu_cli.referee.action import Who
from nsbu_cli.referee.results import Changes
from nsbu_cli.referee.story import Story
from nsbu_cli.views.documents import sheet_document
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import own_spellings, pick
from nsbu_cli.words.text import listed, plain_text

Wound = Annotated[
    str | None, Option("--consequence", metavar="TEXT", help="The wound, in the player's words.")
]


def award(
    call: Call,
    number: Annotated[int, Argument(metavar="N", help="How many.")],
    everyone: shared.Everyone = False,
    chosen: shared.Chosen = None,
) -> None:
    """Hand out tokens. The last roll stays open.

    Examples:
        nsbu award 2 -c vic
    """
    who = group(call, everyone, chosen)
    awarded = call.referee(Story).award(number, character=call.character, who=who)
    answer_change(call, awarded, as_group=bool(who))


def injure(call: Call, consequence: Wound = None, yes: shared.Yes = False) -> None:
    """Add one level of injury (Flux, classic).

    Examples:
        nsbu injure --consequence "cracked ribs" -c rook
    """

    def attempt(allow_fatal: bool) -> Changes:
        return call.referee(Story).injure(
            character=call.character, consequence=consequence, allow_fatal=allow_fatal
        )

    hurt, named = with_care(call, attempt, sure=yes), consequence is not None
    call.answer(
        sheet_document(hurt.sheet), lambda: showing.sheets.injury_view(call, hurt, named=named)
    )


def heal(call: Call) -> None:
    """Take away one level of injury (Flux, classic).

    Examples:
        nsbu heal -c rook
    """
    answer_change(call, call.referee(Story).heal(character=call.character))


def stabilize(call: Call, consequence: Wound = None) -> None:
    """Bring a character back from a fatal injury (Flux, classic).

    Examples:
        nsbu stabilize --consequence "a glass eye" -c rook
    """
    attempt = partial(call.referee(Story).stabilize, character=call.character)
    try:
        stable = attempt(consequence=consequence)
    except Refusal as refusal:
        if refusal.code != "needs-consequence" or not call.interactive:
            raise
        stable = attempt(consequence=ask(call, "The permanent consequence", plain_text))
    answer_change(call, stable)


def consequence(
    call: Call,
    text: Annotated[list[str], Argument(metavar="TEXT", help="The wound, in the player's words.")],
    permanent: Annotated[bool, Option("--permanent", help="It will never heal.")] = False,
    remove: Annotated[bool, Option("--remove", help="Remove the wound that starts so.")] = False,
) -> None:
    """Name a wound, without adding a level of injury (Flux, classic).

    Examples:
        nsbu consequence sprained wrist -c rook
        nsbu consequence sprained --remove -c rook
    """
    name_it = partial(
        call.referee(Story).consequence, " ".join(text), permanent=permanent, remove=remove
    )
    answer_change(call, name_it(character=call.character if remove else _wounded(call)))


def _wounded(call: Call) -> Who:
    if call.character is not None or not call.interactive:
        return call.character
    paths = {each.name: each.path for each in call.referee(Story).just_hurt().characters}
    if len(paths) == 1:
        return None
    read = partial(pick, spellings=own_spellings(paths), noun="character")
    return paths[ask(call, f"Whose wound: {listed(paths, 'or')}", read, next(iter(paths)))]


def track(
    call: Call,
    words: Annotated[
        list[str], Argument(metavar="NAME [24/24|-7|+5]", help="A counter, and its value or move.")
    ],
    remove: Annotated[bool, Option("--remove", help="Remove the counter.")] = False,
    everyone: shared.Everyone = False,
    chosen: shared.Chosen = None,
) -> None:
    """Keep a number on a sheet, such as hit points.

    Examples:
        nsbu track hp 24/24
        nsbu track hp -7
    """
    who = group(call, everyone, chosen)
    name, amount = (words, None) if remove or not words[1:] else (words[:-1], words[-1])
    tracked = call.referee(Story).track(
        " ".join(name), amount, character=call.character, who=who, remove=remove
    )
    answer_change(call, tracked, as_group=bool(who))

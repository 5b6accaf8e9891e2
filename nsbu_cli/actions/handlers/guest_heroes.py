"""A guest makes their own hero, from a phone."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, cast

from nsbu_cli.actions.framework.action_registry import Players, action
from nsbu_cli.actions.framework.context import Context, Door
from nsbu_cli.actions.framework.results import Origin
from nsbu_cli.actions.handlers.characters import Newcomer
from nsbu_cli.actions.players.permissions import offered_listing
from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.rules.book.loading import BOOK_GAME, hero_names, sheet_of
from nsbu_cli.rules.book.search import hero_named
from nsbu_cli.rules.effects.gaining_and_losing import (
    already_held,
    catalogue_of,
    effect_for,
    gain,
    missing_step,
)
from nsbu_cli.rules.games.die_sizes import SMALLEST
from nsbu_cli.rules.sheets.creation import SheetOptions, from_ready, new_sheet, read_edit, shared_by
from nsbu_cli.rules.sheets.editing import Edit, apply_edit
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.roster import Roster

_MAY_GIVE = (
    *("like", "catchphrase", "abilities", "scores", "level", "proficient", "expertise"),
    *("hp", "ac", "attacks"),
)


@action("", saves=True, players=Players(("name",), _MAY_GIVE))
def join(
    ctx: Context,
    name: str,
    *,
    like: str | None = None,
    catchphrase: str | None = None,
    abilities: Sequence[Mapping[str, str | None]] = (),
    scores: str | Sequence[int] | None = None,
    level: int | None = None,
    proficient: str | Sequence[str] | None = None,
    expertise: str | Sequence[str] | None = None,
    hp: int | None = None,
    ac: int | None = None,
    attacks: Mapping[str, str] | Sequence[str] | None = None,
) -> Newcomer:
    """Seat a guest's hero, who plays the table's game and does not become active.

    `like` names a ready hero of the book. Each of the `abilities` has a `name`, and an `on` if it
    is for one skill.
    """
    if not (sheet := blank_hero(ctx.roster, ctx.door)):
        cause = "The table is full" if ctx.door.is_open else "The GM makes the heroes here"
        raise Refusal(f"{cause}. Ask the GM for a seat.", Code.FORBIDDEN)
    from nsbu_cli.actions.steps.guest_names import guest_name  # It loads a large table of letters.

    with _pointing_at("name"):
        name = guest_name(name, ctx.roster)
    with _pointing_at("like"):
        ready = None if like is None else _ready_hero(str(like), sheet)
    given: dict[str, Any] = {"catchphrase": catchphrase, "scores": scores, "level": level}
    given |= {"proficient": proficient, "expertise": expertise, "hp": hp, "ac": ac}
    given |= {"attacks": attacks} if attacks else {}
    blank, so_far = sheet, SheetOptions()
    for field, value in given.items():  # A field at a time, so that a refusal is about that one.
        so_far = cast("SheetOptions", {**so_far, field: value})
        with _pointing_at(field):
            edit = read_edit(name, so_far)
            sheet = from_ready(ready, edit, None, blank) if ready else apply_edit(blank, edit)
    with _pointing_at("abilities"):
        seat = ctx.draft.add(_with_abilities(sheet, abilities), is_guest=True)
    origin = Origin(ready.name, is_in_book=True) if ready else None
    return Newcomer(*ctx.describe(seat)._replace(origin=origin))


@contextmanager
def _pointing_at(field: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.field = field
        raise


def blank_hero(roster: Roster, door: Door) -> Sheet | None:
    """What a guest starts from. None if nobody may join."""
    if not door.is_open or len(roster.heroes) >= limits.JOINED_HEROES:
        return None
    model = shared_by([seat.sheet for seat in roster.heroes], roster.chosen_game)
    return new_sheet(Edit(), None, None, model)


def _ready_hero(typed: str, blank: Sheet) -> Sheet:
    """The refusal is the same for any other name, so it tells of no monster or villain."""
    if blank.rules != BOOK_GAME:
        raise blank.ruleset.lacks("ready heroes")
    if not (name := hero_named(typed)):
        raise Refusal(f"The ready heroes are {listed(hero_names())}.", Code.BAD_VALUE)
    return sheet_of(name)


def _with_abilities(sheet: Sheet, abilities: Sequence[Mapping[str, str | None]]) -> Sheet:
    most = catalogue_of(sheet).starting_picks
    if len(abilities) > most:
        message = f"A new hero picks {f'at most {most}' if most else 'no'} abilities in this game."
        raise Refusal(message, Code.TOO_LARGE)
    for ability in abilities:
        if ability.keys() - {"name", "on"}:
            raise Refusal("An ability has a name, and may have a skill.")
        listing = offered_listing(sheet, ability.get("name") or "", ability.get("on"))
        if listing.opens_at > SMALLEST:
            message = f"{listing.suite} opens once every hero has a d{listing.opens_at}."
            raise Refusal(message, Code.LOCKED)
        effect, _ = effect_for(sheet, listing.name, {"on": ability.get("on")})
        if already_held(sheet, effect):
            raise Refusal(f"You have picked {effect.name} already.", Code.NAME_TAKEN)
        if refusal := missing_step(sheet, listing, effect):
            raise refusal
        sheet = gain(sheet, effect)
    return sheet

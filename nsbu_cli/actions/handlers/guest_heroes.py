"""The `join` action, with which a guest creates a hero from a phone."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, cast

from nsbu_cli.actions.framework.action_registry import PlayerAccess, action
from nsbu_cli.actions.framework.context import Context, PlayerPolicy
from nsbu_cli.actions.framework.results import TemplateOrigin
from nsbu_cli.actions.handlers.characters import NewCharacterResult
from nsbu_cli.actions.players.permissions import find_purchasable_entry
from nsbu_cli.actions.steps.turn_updates import add_guest_to_turns
from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.rules.book.loading import BOOK_GAME, hero_names, load_book_sheet
from nsbu_cli.rules.book.search import find_hero_name
from nsbu_cli.rules.effects.gaining_and_losing import (
    build_effect,
    catalogue_of,
    find_same_or_better_effect,
    gain,
    missing_prerequisite_error,
)
from nsbu_cli.rules.games.ruleset import SMALLEST_DIE
from nsbu_cli.rules.sheets.creation import (
    SheetOptions,
    common_template_sheet,
    new_sheet,
    parse_sheet_edit,
    sheet_from_premade,
)
from nsbu_cli.rules.sheets.editing import SheetEdit, apply_edit
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.roster import Roster

_OPTIONAL_JOIN_PARAMS = (
    *("like", "catchphrase", "abilities", "scores", "level", "proficient", "expertise"),
    *("hp", "ac", "hit_die", "attacks"),
)
_DEFAULT_HIT_DIE = "d8"


@action("", saves=True, players=PlayerAccess(("name",), _OPTIONAL_JOIN_PARAMS))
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
    hit_die: int | str | None = None,
    attacks: Mapping[str, str] | Sequence[str] | None = None,
) -> NewCharacterResult:
    """Add a guest's hero, who plays the table's game and does not become active.

    `like` names a ready hero of the book. Each of the `abilities` has a `name`, and an `on` if it
    is for one skill. During turns the hero enters the order, and is called to roll for it.
    """
    if not (sheet := guest_starting_sheet(ctx.roster, ctx.player_policy)):
        is_full = ctx.player_policy.allows_guests
        cause = "The table is full" if is_full else "The GM makes the heroes here"
        raise Refusal(f"{cause}. Ask the GM to add you.", ErrorCode.FORBIDDEN)
    from nsbu_cli.actions.steps.guest_names import validate_guest_name  # It loads a Unicode table.

    with _tag_errors_with_field("name"):
        name = validate_guest_name(name, ctx.roster)
    with _tag_errors_with_field("like"):
        premade = None if like is None else _find_premade_hero(str(like), sheet)
    given: dict[str, Any] = {"catchphrase": catchphrase, "scores": scores, "level": level}
    given |= {"proficient": proficient, "expertise": expertise, "hp": hp, "ac": ac}
    needs_hit_die = hit_die is None and sheet.ruleset.has_hit_points and not premade
    given |= {"hit_die": _DEFAULT_HIT_DIE if needs_hit_die else hit_die}
    given |= {"attacks": attacks} if attacks else {}
    blank, so_far = sheet, SheetOptions()
    for field, value in given.items():  # One at a time, so that an error names its field.
        so_far = cast("SheetOptions", {**so_far, field: value})
        with _tag_errors_with_field(field):
            edit = parse_sheet_edit(name, so_far)
            if premade:
                sheet = sheet_from_premade(premade, edit, None, blank)
            else:
                sheet = apply_edit(blank, edit)
    with _tag_errors_with_field("abilities"):
        file = ctx.pending.add(_with_abilities(sheet, abilities), is_guest=True)
    add_guest_to_turns(ctx.pending, file)
    origin = TemplateOrigin(premade.name, is_in_book=True) if premade else None
    return NewCharacterResult(*ctx.build_character_result(file)._replace(origin=origin))


@contextmanager
def _tag_errors_with_field(field: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.field = field
        raise


def guest_starting_sheet(roster: Roster, policy: PlayerPolicy) -> Sheet | None:
    """Return the blank sheet that a guest starts from, or None if guests cannot join."""
    if not policy.allows_guests or len(roster.heroes) >= limits.JOINED_HEROES:
        return None
    template = common_template_sheet([file.sheet for file in roster.heroes], roster.chosen_game)
    return _blank_sheet_like(template)


@lru_cache(maxsize=1)  # The server asks for it after every change.
def _blank_sheet_like(template: Sheet | None) -> Sheet:
    return new_sheet(SheetEdit(), None, None, template)


def _find_premade_hero(typed: str, blank: Sheet) -> Sheet:
    """Return a premade hero's sheet. All other names get one error, which reveals no villain."""
    if blank.rules != BOOK_GAME:
        raise blank.ruleset.missing_feature_error("ready heroes")
    if not (name := find_hero_name(typed)):
        raise Refusal(f"The ready heroes are {format_list(hero_names())}.", ErrorCode.BAD_VALUE)
    return load_book_sheet(name)


def _with_abilities(sheet: Sheet, abilities: Sequence[Mapping[str, str | None]]) -> Sheet:
    most = catalogue_of(sheet).starting_picks
    if len(abilities) > most:
        message = f"A new hero picks {f'at most {most}' if most else 'no'} abilities in this game."
        raise Refusal(message, ErrorCode.TOO_LARGE)
    for ability in abilities:
        if ability.keys() - {"name", "on"}:
            raise Refusal("An ability has a name, and may have a skill.")
        entry = find_purchasable_entry(sheet, ability.get("name") or "", ability.get("on"))
        if entry.unlock_die_size > SMALLEST_DIE:
            message = f"{entry.suite} is unlocked when every hero has a d{entry.unlock_die_size}."
            raise Refusal(message, ErrorCode.LOCKED)
        effect, _ = build_effect(sheet, entry.name, {"on": ability.get("on")})
        if find_same_or_better_effect(sheet, effect):
            raise Refusal(f"You have picked {effect.name} already.", ErrorCode.NAME_TAKEN)
        if refusal := missing_prerequisite_error(sheet, entry, effect):
            raise refusal
        sheet = gain(sheet, effect)
    return sheet

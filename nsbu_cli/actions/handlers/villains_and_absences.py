"""Who is at the table: villains, absences and removals."""

import re
from collections.abc import Collection
from typing import Annotated, NamedTuple, Unpack

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import (
    Change,
    Changes,
    Character,
    Document,
    Warnings,
    documents,
)
from nsbu_cli.actions.framework.shared_parameters import Game, Group, Who
from nsbu_cli.actions.handlers.characters import Like, Name, Skills, warn_of_stale_attacks
from nsbu_cli.actions.steps.sheet_templates import Model, game_of, model_named, nearest_words
from nsbu_cli.actions.steps.turn_updates import finish_turns, give_turn, how_to_join, set_turns
from nsbu_cli.common import limits
from nsbu_cli.common.errors import Misuse, Notice, Wording
from nsbu_cli.common.name_matching import slug, unnumbered, valid_name
from nsbu_cli.common.parameters import Option
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.common.value_parsing import whole_number
from nsbu_cli.rules.book.loading import BOOK_GAME, monster_names, sheet_of
from nsbu_cli.rules.book.search import called, monster_named
from nsbu_cli.rules.sheets.attacks import AC, HP
from nsbu_cli.rules.sheets.creation import (
    SheetOptions,
    from_ready,
    gives_numbers,
    new_villain,
    read_edit,
    shared_by,
)
from nsbu_cli.rules.sheets.public_events import DEFEATED, FLED, Sight
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.pending_changes import Draft
from nsbu_cli.storage.roster import Roster


class Villains(Changes):
    """Villains who have just been seated."""

    @property
    def doubts(self) -> Warnings:
        return self.advice


class Removal(NamedTuple):
    """Those who have left, each with the path where the sheet is now kept."""

    characters: tuple[Character, ...]
    warnings: Warnings = ()

    def as_json(self) -> Document:
        kept = [str(character.path) for character in self.characters]
        return {"characters": documents(self.characters), "kept": kept}


@action(saves=True)
def villain(
    ctx: Context,
    name: Name,
    *,
    count: Annotated[int | None, Option("So many, numbered.")] = None,
    away: Annotated[bool, Option("Keep it out of sight until it is back.")] = False,
    rules: Game = None,
    skills: Skills = None,
    like: Like = None,
    **options: Unpack[SheetOptions],
) -> Villains:
    """Seat someone whom the GM plays.

    It plays the table's game, or else the active hero's. One that is like another takes its dice
    and bonuses too. In 5e, a monster's name with none of its numbers seats the book's.

    Examples:
        nsbu villain Krull --die all=d8
        nsbu villain Goon --count 3
        nsbu villain goblins --count 2 --rules 5e
    """
    edit, name = read_edit(name, options), valid_name(name)
    hero, chosen = _leading_hero(ctx.roster), ctx.roster.chosen_game
    if chosen and rules is None and not (hero and hero.rules == chosen):
        hero = shared_by([seat.sheet for seat in ctx.roster.heroes], chosen)
    game = game_of(rules, hero)
    model = None if like is None else model_named(ctx, like, game, for_villain=True)
    if not (model or skills or gives_numbers(edit)):
        name, model = _known_by_name(ctx.roster, name, game, is_game_named=rules is not None)
    if model and model.is_in_book:
        sheet = from_ready(model.sheet, edit, skills, hero).changed(villain=True)
        warn_of_stale_attacks(ctx, model.sheet, sheet, edit)
    else:
        sheet = new_villain(edit, rules, skills, model and model.sheet, hero)
    names = [name]
    if count is not None:
        many = whole_number(count, limits.VILLAINS_AT_ONCE, "the count")
        fellow = _latest_of_its_kind(ctx.roster, name)
        names = _numbered(ctx.roster, unnumbered(fellow.name) if fellow else name, many)
    seats = [ctx.draft.add(sheet.changed(name=each, away=bool(away))) for each in names]
    changes = (
        Change(character._replace(origin=model and model.origin), found)
        for character, found in (ctx.put(seat, seat.sheet) for seat in seats)
    )
    advice = () if ctx.is_rehearsal else _what_it_lacks(sheet, name, is_blank=not model)
    advice += () if away else how_to_join(ctx.roster, seats)
    return Villains(tuple(changes), advice, is_group=count is not None)


@action(saves=True)
def away(ctx: Context, character: Who = None, *, who: Group = None) -> Changes:
    """Mark a hero whose player has left, or keep a villain for later.

    Groups and turns pass them by.

    Examples:
        nsbu away jen
    """
    changes = ctx.revise(character, who, lambda sheet: sheet.changed(away=True))
    if villains := [seat for seat in ctx.group(character, who) if seat.sheet.villain]:
        _go_on_without(ctx.draft, villains)
    return changes


@action(saves=True)
def back(ctx: Context, character: Who = None, *, who: Group = None) -> Changes:
    """Bring back someone who was away.

    Examples:
        nsbu back jen
    """
    changes = ctx.revise(character, who, lambda sheet: sheet.changed(away=False))
    return changes._replace(advice=how_to_join(ctx.roster, ctx.group(character, who)))


@action(saves=True)
def remove(
    ctx: Context,
    character: Who = None,
    *,
    who: Group = None,
    defeated: Annotated[bool, Option("Tell the players that they were beaten.")] = False,
    fled: Annotated[bool, Option("Tell the players that they got away.")] = False,
) -> Removal:
    """Take someone off the table. The sheet is kept, and import brings it back.

    Examples:
        nsbu remove rook
        nsbu remove --who villains
    """
    if character is None and who is None:
        raise Misuse(Wording("Say who to remove: by name, or with {who}."))
    if defeated and fled:
        raise Misuse(Wording("Give {defeated} or {fled}, not both."))
    seats, fate = ctx.group(character, who), DEFEATED if defeated else FLED if fled else None
    for seat in seats if fate else ():
        ctx.draft.witness(seat, Sight.FATE, str(fate))
    kept = tuple(Character(seat.sheet, ctx.draft.remove(seat), None) for seat in seats)
    _go_on_without(ctx.draft, seats)
    return Removal(kept)


def _known_by_name(
    roster: Roster, typed: str, game: str, *, is_game_named: bool
) -> tuple[str, Model | None]:
    """A villain of that name or else the book's, with the name as it is spelt there."""
    monster = monster_named(unnumbered(typed)) if game == BOOK_GAME else None
    number = typed.removeprefix(unnumbered(typed))
    kind = called(monster, unnumbered(typed)) if monster else unnumbered(typed)
    fellow = _latest_of_its_kind(roster, unnumbered(typed)) or _latest_of_its_kind(roster, kind)
    if fellow and (fellow.rules == game or not is_game_named):
        return unnumbered(fellow.name) + number, Model(fellow)
    return kind + number, Model(sheet_of(monster), is_in_book=True) if monster else None


def _what_it_lacks(sheet: Sheet, name: str, *, is_blank: bool) -> Warnings:
    """So that nobody takes a blank for the book's."""
    kind = unnumbered(name)
    if sheet.rules != BOOK_GAME:
        monster = monster_named(kind) if is_blank else None
        message = f"The book's {monster} is for {BOOK_GAME}, so this one has none of its numbers."
        return (Notice(message),) if monster else ()
    if missing := [word for word, key in (("hp", HP), ("AC", AC)) if key not in sheet.counters]:
        near = nearest_words(kind, monster_names()) or " The book has no such monster."
        return (Notice(f"{name} has no {listed(missing, 'or')}.{near}"),)
    return ()


def _latest_of_its_kind(roster: Roster, name: str) -> Sheet | None:
    """The Goon with the highest number, for more Goons to be like."""
    villains = (seat.sheet for seat in reversed(roster.playable) if seat.sheet.villain)
    return next((each for each in villains if slug(unnumbered(each.name)) == slug(name)), None)


def _numbered(roster: Roster, name: str, count: int) -> list[str]:
    """The numbers go on from the highest at the table."""
    pattern = re.compile(rf"{re.escape(slug(name))}-([0-9]+)")
    found = filter(None, (pattern.fullmatch(slug(seat.name)) for seat in roster.characters))
    first = max((int(each[1]) for each in found), default=0) + 1
    return [f"{name} {number}" for number in range(first, first + count)]


def _leading_hero(roster: Roster) -> Sheet | None:
    """The active hero. While a villain is active, the one who was before."""
    before = roster.by_who.get(roster.turns.resume or "") if roster.turns else None
    seats = (seat for seat in (roster.active, before, *roster.characters) if seat)
    return next((s.sheet for s in seats if not (s.problem or s.sheet.villain)), None)


def _go_on_without(draft: Draft, seats: Collection[Seat]) -> None:
    roster, gone = draft.roster, {seat.who for seat in seats}
    if turns := roster.turns:
        left = turns.among(roster.by_who.keys() - gone, roster.able - gone)
        if left is None:
            finish_turns(draft, leaving=seats)
        elif left.current != turns.current or roster.active in seats:
            give_turn(draft, left)
        else:
            set_turns(draft, left)

"""Completion of checks and characters. Slugs only, since shells do not quote spaces."""

from collections.abc import Iterable
from contextlib import suppress

from nsbu_cli.cli.process import Sitting
from nsbu_cli.rules.games.catalogue import catalogue_named
from nsbu_cli.rules.games.known import DEFAULT_GAME, GAMES, difficulty_names
from nsbu_cli.rules.sheets.sheet import stand_in
from nsbu_cli.table.folder import find_folder, sheet_path
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.table.table import Table
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import easy_word, slug
from nsbu_cli.words.options import Holds


def completions(
    holds: Holds | tuple[str, ...], incomplete: str, named: str | None, folder: str | None
) -> list[str]:
    """For a shell, given any character and folder that its line has named so far."""
    sitting = Sitting()
    file = sheet_path(named or sitting.usual_character)
    words: Iterable[str] = ()
    with suppress(Refusal):
        roster = Table(file.parent if file else find_folder(folder)).peek()
        words = words_for(holds, roster, seat_meant(roster, named, sitting))
    # Typer keeps only what starts exactly as typed, and nsbu reads names in any case.
    begun = incomplete.lower()
    return [incomplete + word[len(begun) :] for word in words if word.startswith(begun)]


def words_for(holds: Holds | tuple[str, ...], roster: Roster, seat: Seat | None) -> list[str]:
    """The words that a value could be, for this character."""
    sheet = seat.sheet if seat and not seat.problem else None
    names: Iterable[str] = ()
    match holds:
        case tuple():
            return list(holds)
        case Holds.CHARACTER | Holds.GROUP:
            return character_words(roster)
        case Holds.MODEL:
            from nsbu_cli.rules.book.pages import hero_names, monster_names  # Seldom needed.

            return [*character_words(roster), *map(slug, [*hero_names(), *monster_names()])]
        case Holds.CHECK:
            return list(sheet.die_of) if sheet else all_checks(roster)
        case Holds.GAME:
            return list(GAMES)
        case Holds.DIFFICULTY:
            return [name for name, _ in difficulty_names(GAMES.values())]
        case Holds.COUNTER if sheet:
            names = sheet.counters
        case Holds.EFFECT if sheet:
            names = (effect.name for effect in sheet.effects)
        case Holds.LISTING if sheet:
            names = catalogue_named(sheet.ruleset.catalogue).listings
    return list(dict.fromkeys(map(easy_word, names)))


def seat_meant(roster: Roster, named: str | None, sitting: Sitting) -> Seat | None:
    """Who a command would be for, if that is clear."""
    typed = named or sitting.usual_character
    file = sheet_path(typed)
    with suppress(Refusal):
        return roster.find(file.name if file else typed) if typed else roster.default()
    return None


def all_checks(roster: Roster) -> list[str]:
    sheets = [seat.sheet for seat in roster.playable] or [stand_in(DEFAULT_GAME)]
    return list({check: None for sheet in sheets for check in sheet.die_of})


def character_words(roster: Roster) -> list[str]:
    return [
        word if (word := slug(seat.name)).replace("-", "").isalnum() else roster.handle(seat)
        for seat in roster.characters
    ]

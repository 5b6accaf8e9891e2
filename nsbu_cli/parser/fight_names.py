"""Reading the names of a 5e fight: spells, their targets, and a monster's special actions."""

from collections.abc import Iterator, Sequence

from nsbu_cli.common.name_matching import Spellings, identity_spellings, slug
from nsbu_cli.parser.free_text import read_new_name
from nsbu_cli.parser.names import WHOLE, on_sheet, read_lists, read_name
from nsbu_cli.parser.numbers import read_count
from nsbu_cli.parser.people import read_people
from nsbu_cli.parser.scope import Cursor, People, Reading, Readings
from nsbu_cli.parser.vocabulary import is_misspelling
from nsbu_cli.rules.sheets.sheet import Sheet

_MOST_RAYS = 12


def spell_spellings(at: Cursor) -> Spellings:
    if not at.sheets[0].ruleset.has_hit_points:
        return []
    from nsbu_cli.rules.book.spells import spell_names  # Most lines need no spells.

    return identity_spellings(spell_names())


def read_spell(at: Cursor) -> Iterator[Reading]:
    return read_name(at, spell_spellings(at), WHOLE)


def read_unlisted_spell(at: Cursor) -> Readings:
    """A name that could be a listed spell with a mistake in it, or after it, needs quotes."""
    listed = [slug(name) for name, _ in spell_spellings(at)]
    for each in read_new_name(at):
        name = slug(each.value) if isinstance(each, Reading) and at.stem else ""
        words = name.split("-")
        is_near = any(is_misspelling(name, spell) for spell in listed)
        later = range(at.position + 1, each[0]) if name else ()
        has_a_target = any(e.cost < 1 for n in later for e in read_people(at.at(n)))
        if name in listed or not (is_near or has_a_target or {"on", "at"} & {*words}):
            yield each


def read_split_targets(at: Cursor) -> Iterator[Reading]:
    """'two at the ogre and one at goblin 1', as a list in which a name repeats."""
    for shares in read_lists(_read_share, at):
        files = tuple(file for share in shares for file in share.value)
        people = People(files, tuple(file.file for file in files), True)
        yield Reading(shares[-1].end, people, sum(share.cost for share in shares))


def _read_share(at: Cursor) -> Iterator[Reading]:
    for count in read_count(at):
        end = count.end + (at.line.stem_at(count.end) in ("ray", "dart", "beam", "missile"))
        if at.line.stem_at(end) in ("at", "on") and 0 < count.value <= _MOST_RAYS:
            start = end + 1 + (at.line.stem_at(end + 1) == "the")
            for each in read_people(at.at(start)):
                if not (each.value.is_group or each.question):
                    yield each._replace(value=each.value.seats * count.value)


def _legendary_actions(sheets: Sequence[Sheet]) -> Spellings:
    actions = [each for s in sheets if s.features for each in s.features.legendary_actions]
    names = {slug(name): name for each in actions for name in (*each.uses_one_of, each.name)}
    return [*names.items()]


def read_action_out_of_turn(at: Cursor) -> Iterator[Reading]:
    """On another's turn, 'tail attack' is the legendary action, and not the free attack."""
    turns, files = at.scope.roster.turns, at.seats_in("character")
    features = at.sheets[0].features
    if features and turns and files and turns.current != files[0].character_id:
        names = identity_spellings(each.name for each in features.legendary_actions)
        yield from read_name(at, names, WHOLE)


def _other_actions(sheets: Sequence[Sheet]) -> Spellings:
    features = [sheet.features for sheet in sheets if sheet.features]
    names = [name for each in features for name in (*each.other_actions, *each.reactions)]
    return [(slug(name.partition(" (")[0]), name.partition(" (")[0]) for name in names]


read_legendary_action = on_sheet(_legendary_actions, WHOLE)
read_other_action = on_sheet(_other_actions, WHOLE)

"""Reading the names of a 5e fight: spells, their targets, and a monster's special actions."""

from collections.abc import Iterator, Sequence

from nsbu_cli.common.name_matching import Spellings, identity_spellings, slug
from nsbu_cli.parser.characters import read_characters
from nsbu_cli.parser.free_text import read_new_name
from nsbu_cli.parser.names import EXACT_ONLY, on_sheet, read_lists, read_name
from nsbu_cli.parser.numbers import read_count
from nsbu_cli.parser.scope import Cursor, Selection, SlotMatch, SlotResults
from nsbu_cli.parser.vocabulary import is_misspelling
from nsbu_cli.rules.sheets.sheet import Sheet

_MAX_RAYS = 12


def spell_spellings(cursor: Cursor) -> Spellings:
    if not cursor.sheets[0].ruleset.has_hit_points:
        return []
    from nsbu_cli.rules.book.spells import spell_names  # Most lines need no spells.

    return identity_spellings(spell_names())


def read_spell(cursor: Cursor) -> Iterator[SlotMatch]:
    return read_name(cursor, spell_spellings(cursor), EXACT_ONLY)


def read_unlisted_spell(cursor: Cursor) -> SlotResults:
    """A name that could be a listed spell with a mistake in it, or after it, needs quotes."""
    listed = [slug(name) for name, _ in spell_spellings(cursor)]
    for each in read_new_name(cursor):
        name = slug(each.value) if isinstance(each, SlotMatch) and cursor.stem else ""
        words = name.split("-")
        is_near = any(is_misspelling(name, spell) for spell in listed)
        later = range(cursor.position + 1, each[0]) if name else ()
        has_a_target = any(e.cost < 1 for n in later for e in read_characters(cursor.at(n)))
        if name in listed or not (is_near or has_a_target or {"on", "at"} & {*words}):
            yield each


def read_split_targets(cursor: Cursor) -> Iterator[SlotMatch]:
    """'two at the ogre and one at goblin 1', as a list in which a name repeats."""
    for counts in read_lists(_read_target_count, cursor):
        files = tuple(file for count in counts for file in count.value)
        selection = Selection(files, tuple(file.file for file in files), True)
        yield SlotMatch(counts[-1].end, selection, sum(count.cost for count in counts))


def _read_target_count(cursor: Cursor) -> Iterator[SlotMatch]:
    for count in read_count(cursor):
        end = count.end + (cursor.line.stem_at(count.end) in ("ray", "dart", "beam", "missile"))
        if cursor.line.stem_at(end) in ("at", "on") and 0 < count.value <= _MAX_RAYS:
            start = end + 1 + (cursor.line.stem_at(end + 1) == "the")
            for each in read_characters(cursor.at(start)):
                if not (each.value.is_group or each.question):
                    yield each._replace(value=each.value.characters * count.value)


def _legendary_actions(sheets: Sequence[Sheet]) -> Spellings:
    actions = [each for s in sheets if s.features for each in s.features.legendary_actions]
    names = {slug(name): name for each in actions for name in (*each.uses_one_of, each.name)}
    return [*names.items()]


def read_action_out_of_turn(cursor: Cursor) -> Iterator[SlotMatch]:
    """On another's turn, 'tail attack' is the legendary action, and not the free attack."""
    turns, files = cursor.scope.roster.turns, cursor.characters_in("character")
    features = cursor.sheets[0].features
    if features and turns and files and turns.current != files[0].character_id:
        names = identity_spellings(each.name for each in features.legendary_actions)
        yield from read_name(cursor, names, EXACT_ONLY)


def _other_actions(sheets: Sequence[Sheet]) -> Spellings:
    features = [sheet.features for sheet in sheets if sheet.features]
    names = [name for each in features for name in (*each.other_actions, *each.reactions)]
    return [(slug(name.partition(" (")[0]), name.partition(" (")[0]) for name in names]


read_legendary_action = on_sheet(_legendary_actions, EXACT_ONLY)
read_other_action = on_sheet(_other_actions, EXACT_ONLY)

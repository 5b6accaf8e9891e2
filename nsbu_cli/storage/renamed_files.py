"""Matching sheet files to the characters in the log, after files are renamed or copied."""

from collections.abc import Callable, Iterable, Mapping

from nsbu_cli.common.name_matching import slug
from nsbu_cli.rules.sheets.differences import diff_sheets
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_file import LogFile
from nsbu_cli.storage.journal.log_index import KnownCharacter
from nsbu_cli.storage.sheet_writing import file_name_for


def match_files_to_characters(
    characters: Iterable[CharacterFile], known: Mapping[str, KnownCharacter], log: LogFile
) -> dict[str, CharacterFile]:
    """Match files to the characters in the log, and return them by character id."""
    unmatched = {
        character.file: character
        for character in characters
        if character.is_named or character.is_unreadable
    }
    absent = dict(sorted(known.items(), key=lambda item: -item[1].last_offset))
    found: dict[str, CharacterFile] = {}

    def match(find_file: Callable[[KnownCharacter], CharacterFile | None]) -> None:
        for character_id, record in list(absent.items()):
            if (
                unmatched
                and (character := find_file(record))
                and unmatched.pop(character.file, None)
            ):
                character.character_id = character_id
                character.first_offset = record.first_offset
                character.foreign = False
                character.name = character.name if character.is_named else record.name
                found[character_id] = character
                del absent[character_id]

    def in_place(record: KnownCharacter) -> CharacterFile | None:
        character = unmatched.get(record.file)
        is_renamed = character and character.is_named and slug(character.name) != slug(record.name)
        return None if is_renamed else character

    def edited_name(record: KnownCharacter) -> CharacterFile | None:
        character = unmatched.get(record.file)
        return character if character and _is_renamed_character(character, record, log) else None

    match(in_place)
    if absent and unmatched:
        plainest = sorted(unmatched.values(), key=original_first_key, reverse=True)
        by_name = {slug(character.name): character for character in plainest if character.is_named}
        match(lambda record: by_name.get(slug(record.name)))
        match(edited_name)
    return found


def original_first_key(character: CharacterFile) -> tuple[bool, bool, int, str]:
    """Sorts the file that is likeliest to be the original first."""
    return (
        not character.is_named,
        character.file != file_name_for(character.name, ()),
        len(character.file),
        character.file,
    )


def _is_renamed_character(character: CharacterFile, record: KnownCharacter, log: LogFile) -> bool:
    """Whether this is the sheet that nsbu last saved, with a new name typed into it."""
    entry = log.entry_at(record.last_offset)
    saved = next((c.after for c in (entry.files if entry else ()) if c.file == record.file), None)
    if not saved:
        return False
    old = CharacterFile(character.path, saved)
    if old.problem or character.problem:
        return False
    if old.sheet.open_roll:
        return old.sheet.open_roll == character.sheet.open_roll
    return diff_sheets(old.sheet.changed(name=character.name), character.sheet) == []

"""Finding the folder that holds the table."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from nsbu_cli.table.journal.staging import replace_file

FOLDER_NAME = "characters"
RECORDS = ".nsbu"
REMOVED = "removed"
SHARED_MARK = f"{RECORDS}/shared"  # Empty. It spares every other table a look for a webhook.
_GIT_FILES = {
    ".gitattributes": b"* -text\n/*.json* merge=union\n",
    ".gitignore": b"lock\nshared\ntyped.txt\n.*.part\n",
}


def find_folder(given: str | None = None) -> Path:
    if named := given or os.environ.get("NSBU_DIR"):
        return user_path(named)
    here = Path.cwd()
    if (here / FOLDER_NAME).is_dir():
        return here / FOLDER_NAME
    for above in here.parents:
        if (above / FOLDER_NAME / RECORDS).is_dir():
            return above / FOLDER_NAME
    return user_folder() / FOLDER_NAME


def user_folder() -> Path:
    import platformdirs  # Most commands never get this far.

    return platformdirs.user_data_path("nsbu", appauthor=False)


def sheet_path(character: str | None) -> Path | None:
    """The sheet at this path. A bare file name that is not here is left for the table to find."""
    if not (character and character.lower().endswith(".json")):
        return None
    path = user_path(character)
    return path if path.name != character or os.path.lexists(path) else None


def user_path(typed: str) -> Path:
    # Path.expanduser raises on a name such as '~x' that is nobody's home.
    return path_in(os.path.expanduser(typed)).absolute()  # noqa: PTH111


@lru_cache(maxsize=512)
def path_in(folder: str | Path, *names: str) -> Path:
    """Remembered, since making a path costs as much as reading a sheet."""
    return Path(folder, *names)


def is_sheet_name(file: str) -> bool:
    return file.lower().endswith(".json") and not file.startswith(".")


def is_shared(folder: Path) -> bool:
    return (folder / SHARED_MARK).exists()


def prepare_for_git(records: Path) -> None:
    """So that a checkout keeps the history's line ends, and a merge keeps both sides of it."""
    for name in _GIT_FILES.keys() - os.listdir(records):  # noqa: PTH208
        with suppress(OSError):  # The game does not depend on these.
            replace_file(records / name, _GIT_FILES[name])

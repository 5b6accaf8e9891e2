"""The table's folder: finding it, paths inside it, and its marker and git files."""

import os
import stat
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from nsbu_cli.storage.journal.atomic_files import replace_file

FOLDER_NAME = "characters"
RECORDS_FOLDER = ".nsbu"
REMOVED_FOLDER = "removed"
# Empty if the table is shared. Otherwise it holds the time of a check that found no webhook.
_SHARED_MARKER_FILE = f"{RECORDS_FOLDER}/shared"
_MAX_MARKER_BYTES, _MARKER_TOLERANCE_SECONDS = 20, 3
_GIT_FILES = {
    ".gitattributes": b"* -text\n/*.json* merge=union\n",
    ".gitignore": b"lock\nshared\ntyped.txt\n.*.part\n",
}


def find_table_folder(given: str | None = None) -> Path:
    """The folder given, else $NSBU_DIR, else the nearest table upwards, else the user's own."""
    if named := given or os.environ.get("NSBU_DIR"):
        return expand_path(named)
    here = Path.cwd()
    if (here / FOLDER_NAME).is_dir():
        return here / FOLDER_NAME
    for above in here.parents:
        if (above / FOLDER_NAME / RECORDS_FOLDER).is_dir():
            return above / FOLDER_NAME
    return user_data_folder() / FOLDER_NAME


def user_data_folder() -> Path:
    """Where the system keeps this user's data for nsbu."""
    import platformdirs  # Most commands never get this far.

    return platformdirs.user_data_path("nsbu", appauthor=False)


def sheet_path(character: str | None) -> Path | None:
    """The path that a character argument names. None for a name, or a bare file name not here."""
    if not (character and character.lower().endswith(".json")):
        return None
    path = expand_path(character)
    return path if path.name != character or os.path.lexists(path) else None


def expand_path(typed: str) -> Path:
    """The absolute path that someone typed, with ~ expanded."""
    # Path.expanduser raises on a name such as '~x' that is nobody's home.
    return join_path(os.path.expanduser(typed)).absolute()  # noqa: PTH111


@lru_cache(maxsize=512)
def join_path(folder: str | Path, *names: str) -> Path:
    """Join a path. It is cached, since making one costs as much as reading a sheet."""
    return Path(folder, *names)


def is_sheet_file_name(file: str) -> bool:
    return file.lower().endswith(".json") and not file.startswith(".")


def may_be_shared(folder: Path) -> bool:
    """Whether the table may have a webhook. False lets a command skip looking for one."""
    mark = folder / _SHARED_MARKER_FILE
    with suppress(OSError, ValueError):
        status = mark.lstat()
        if stat.S_ISREG(status.st_mode) and status.st_size < _MAX_MARKER_BYTES:
            # A marker newer than the time it holds came from a backup, and may be stale.
            written = max(status.st_ctime, status.st_mtime)
            return abs(written - int(mark.read_bytes())) > _MARKER_TOLERANCE_SECONDS
    return True


def mark_shared(folder: Path) -> None:
    (folder / RECORDS_FOLDER).mkdir(parents=True, exist_ok=True)
    (folder / _SHARED_MARKER_FILE).unlink(missing_ok=True)
    (folder / _SHARED_MARKER_FILE).touch()


def mark_unshared(folder: Path) -> None:
    """Note that this user has no webhook, unless another user has marked the table as shared."""
    mark = folder / _SHARED_MARKER_FILE
    with suppress(OSError):  # The game does not depend on it.
        if mark.exists() and mark.stat().st_size:
            mark.unlink()
        with mark.open("x", encoding="ascii") as file:
            file.write(str(int(time.time())))


def prepare_for_git(records: Path) -> None:
    """Write the git files that preserve the log's line endings and merge it by union."""
    for name in _GIT_FILES.keys() - os.listdir(records):  # noqa: PTH208
        with suppress(OSError):  # The game does not depend on these.
            replace_file(records / name, _GIT_FILES[name])

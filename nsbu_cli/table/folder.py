"""Finding the folder that holds the table."""

import os
from pathlib import Path

FOLDER_NAME = "characters"
RECORDS = ".nsbu"


def find_folder(given: str | None = None) -> Path:
    if named := given or os.environ.get("NSBU_DIR"):
        return user_path(named)
    here = Path.cwd()
    if (here / FOLDER_NAME).is_dir():
        return here / FOLDER_NAME
    for above in here.parents:
        if (above / FOLDER_NAME / RECORDS).is_dir():
            return above / FOLDER_NAME

    import platformdirs  # Most commands never get this far.

    return platformdirs.user_data_path("nsbu", appauthor=False) / FOLDER_NAME


def sheet_path(character: str | None) -> Path | None:
    """The sheet that a path gives. A bare file name that is not here is left for the table to find."""
    if not (character and character.lower().endswith(".json")):
        return None
    path = user_path(character)
    return path if path.name != character or os.path.lexists(path) else None


def user_path(typed: str) -> Path:
    # Path.expanduser raises on a name such as '~x' that is nobody's home.
    return Path(os.path.expanduser(typed)).absolute()  # noqa: PTH111

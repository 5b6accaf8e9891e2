"""The secret keys in the player and stage links."""

import secrets
from pathlib import Path
from typing import Literal, NamedTuple

from nsbu_cli.storage.private_files import PrivateFile


class AccessKeys(NamedTuple):
    player: str
    stage: str

    def role_of(self, header: str) -> Literal["player", "stage"] | None:
        scheme, _, key = header.partition(" ")
        given = key.strip().encode() if scheme.lower() == "bearer" else b""
        if secrets.compare_digest(given, self.player.encode()):
            return "player"
        return "stage" if secrets.compare_digest(given, self.stage.encode()) else None


def load_or_create_keys(table: Path, *, renew: bool = False) -> AccessKeys:
    """Keys are stored, so that links keep working from session to session."""
    file = PrivateFile(table, "keys.json")
    match file.read():
        case {"player": str(player), "stage": str(stage)} if player and stage and not renew:
            return AccessKeys(player, stage)
    keys = AccessKeys(secrets.token_urlsafe(16), secrets.token_urlsafe(16))
    file.write(keys._asdict())
    return keys

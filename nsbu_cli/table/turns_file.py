"""The turn order as a file of the table."""

from contextlib import suppress

from nsbu_cli.rules.turns import Place, Turns
from nsbu_cli.table.folder import RECORDS
from nsbu_cli.table.journal.records import decode_record, encode_record

TURNS_FILE = f"{RECORDS}/turns.json"


def write_turns(turns: Turns | None) -> bytes | None:
    return turns and encode_record(turns._asdict())


def read_turns(content: bytes | None) -> Turns | None:
    """After a merge there may be two, and the first counts."""
    for values in filter(None, map(decode_record, (content or b"").splitlines())):
        with suppress(KeyError, TypeError):
            turns = Turns(**values)._replace(order=tuple(Place(*p) for p in values["order"]))
            return turns if turns.place_of(turns.current) else None
    return None

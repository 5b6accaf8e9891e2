"""Two tables that differ only in a secret give players the same bytes, refusals included."""

import asyncio
import json
import random
from datetime import datetime
from itertools import count
from types import SimpleNamespace

import httpx
import pytest

from nsbu_cli.actions.framework.action_registry import all_actions
from nsbu_cli.actions.framework.context import PlayerPolicy
from nsbu_cli.actions.players.table_snapshot import TableWatcher
from nsbu_cli.web.access_keys import AccessKeys
from nsbu_cli.web.broadcast import TableBroadcaster
from nsbu_cli.web.player_requests import HostSettings
from nsbu_cli.web.routes import create_app
from tests.support.driver import Nsbu

TABLE = """
    new wizard Wyn; new rogue Pip; new fighter Ann; add a goblin; goblin edit hp 900
    pip tokens +9; pip track ammo 9/9; pip gain Again --does reroll
    pip gain Mend --does "hp 1d4" --uses 9 --for ally; pip gain Concentrating
    turns start --order goblin,wyn,pip,ann
"""
DYING = "wyn takes 17 damage; wyn temp hp 3"
OLD_MAN = 'villain {0} like vampire away; {0} edit name "Old Man"'


def death_saves(*faces):
    return "; ".join([DYING, *(f"wyn death save secret faces {face}" for face in faces)])


def either(lines, *secrets):
    return [lines.format(secret) for secret in secrets]


# The GM's lines for each of the two tables.
SECRETS = {
    "a death": [death_saves(1, 2), death_saves()],
    "being stable": [death_saves(12, 12, 12), death_saves(2, 12)],
    "a death save short": [death_saves(2, 2), death_saves(12, 12)],
    "damage to a villain": either(
        "ann dex vs goblin; goblin dex save 30 secret --damage {}", 1, 60
    ),
    "a secret attack": either("goblin scimitar vs ann secret faces {}", 2, 3),
    "a secret roll": either("ann stealth 12 secret faces {}", 1, "4,6,8,5"),
    "a secret spend": either("pip stealth 30 secret faces 1; pip spend {}", 2, 4),
    "a hidden DC": either("ask dex {} hide dc --all; pip answer faces 1", 60, 8),
    "clocks and notes": ["clock doom 4 secret; clock doom +4; note secret Ann is the mole", ""],
    "a villain who is away": [
        "villain Strahd like vampire away; strahd stealth 5; strahd dice 2d6; strahd hp -3",
        "",
    ],
    "a villain in the order who is away": either(
        "add an ogre; turns start --order wyn,ogre,pip; away ogre; ogre edit name {}",
        "Strahd",
        "Rahadin",
    ),
    "a group who are away": ["villain Cultist --count 2 --away", ""],
    "a group who are yet to be met": ["villain Cultist --count 2", ""],
    "a villain's sheet": [
        "goblin edit hp 500; goblin tokens +7; goblin gain Wards --does 'resist cold'",
        "goblin track mana 3; goblin edit --attack Claw=+9,2d6",
    ],
    "a villain's skills": either(
        "villain Krull --rules classic --skills {}; turns start --order wyn,krull", "bite", "fly"
    ),
    "a villain's file": either(
        OLD_MAN + "; back old man; turns start --order 'old man,wyn,pip'"
        "; wyn gain Frightened --rounds 1; old man gain Gift --does lend-die --for ally --uses 1"
        "; old man invoke gift --for pip --using dex",
        "Strahd",
        "Rahadin",
    ),
    "a villain's earlier name": either(
        "villain {0} like vampire away; {0} gain Prone; pip rapier vs {0} secret"
        "; wyn athletics vs {0}; wyn dex; {0} edit --attack 'Hex=wis save 12,1d4'; {0} hex vs ann"
        "; {0} edit name 'Old Man'; back old man; reveal -c pip; reveal -c wyn; reveal -c ann",
        "Strahd",
        "Rahadin",
    ),
}
# These do show the secret: the dead regain no hit points, and nobody spends tokens twice.
REVEALING = {"a death": "Mend", "a death save short": "Mend", "a secret spend": "Pip"}

# What the GM does in the open, and what players send. ROLL and CALL are the hero's own.
MOVES = [
    *("next", "ask wyn and pip con save 12", "wyn takes 4 damage", "wyn and pip death save"),
    *("stabilize wyn", "short rest all", "goblin scimitar vs wyn"),
    ("roll", "Wyn", {"check": "death-save", "faces": [5]}),
    ("roll", "Wyn", {"check": "death-save", "faces": [15]}),
    ("roll", "Wyn", {"check": "dex-save", "dc": 10}),
    ("roll", "Wyn", {"check": "shatter", "versus": ["Goblin"]}),
    ("roll", "Wyn", {"check": "shatter", "versus": ["Krull"]}),
    ("roll", "Ann", {"check": "athletics", "versus": "Strahd"}),
    ("roll", "Pip", {"check": "rapier", "versus": "Goblin"}),
    ("roll", "Pip", {"check": "athletics", "versus": "Goblin", "effects": ["Wards"]}),
    ("cast", "Wyn", {"spell": "magic missile", "targets": ["Goblin"]}),
    ("cast", "Wyn", {"spell": "scorching ray", "targets": ["Strahd"]}),
    ("roll", "Strahd", {"check": "dex"}),
    ("answer", "Wyn", {"call": "CALL", "faces": [2]}),
    ("spend", "Pip", {"roll": "ROLL", "tokens": "pass"}),
    ("spend", "Pip", {"roll": "ROLL", "tokens": 2}),
    ("spend", "Pip", {"roll": "ROLL", "tokens": 2, "from": "Wyn"}),
    ("spend", "Ann", {"roll": "ROLL", "tokens": 2, "from": "strahd.json"}),
    ("invoke", "Pip", {"roll": "ROLL", "name": "Again"}),
    ("invoke", "Pip", {"name": "Mend", "for": "Wyn"}),
    ("track", "Wyn", {"name": "hp", "by": 1}),
    ("track", "Wyn", {"name": "hp", "by": -1}),
    ("track", "Pip", {"name": "hp", "by": -1}),
    ("track", "Pip", {"name": "ammo", "by": -1}),
    ("track", "Pip", {"name": "doom", "by": 1}),
    ("next", "Wyn", {}),
    ("next", "Strahd", {}),
    ("take_action", "Wyn", {"name": "dodge"}),
    ("take_action", "Pip", {"name": "help", "for": "Strahd"}),
    ("spend_hit_die", "Wyn", {}),
    ("buy", "Wyn", {"name": "Lucky"}),
    ("dice", "Wyn", {"expression": "2d6"}),
    ("join", None, {"name": "Zed", "like": "Strahd"}),
    ("join", None, {"name": "Zed", "like": "rogue"}),
    *(("join", None, {"name": name}) for name in ("Doom", "Wards", "Mana", "Claw", "Bite")),
    *(("join", None, {"name": name}) for name in ("Cultists", "Cultist", "Strahd 2", "Strah")),
]


# Moves that are allowed only after others.
SEQUENCES = [
    ["next", *[("roll", "Wyn", {"check": "death-save", "faces": [15]})] * 2, ("next", "Wyn", {})],
    ["turns end", ("take_action", "Pip", {"name": "stabilize", "for": "Wyn", "faces": [4, 6, 5]})],
    ["turns end", "pip takes 3 damage", "short rest all", ("spend_hit_die", "Pip", {})],
]


def test_the_moves_try_every_route():
    routes = {action.route for action in all_actions() if action.players}
    assert {move[0] for move in MOVES if isinstance(move, tuple)} == routes


def test_a_heros_id_cannot_be_worked_out_from_a_file_name(nsbu, tmp_path):
    ids = set()
    for table in (nsbu, Nsbu(tmp_path)):
        table.seat("Wyn")
        ids |= TableWatcher(table.folder, PlayerPolicy()).snapshot().heroes.keys()
    assert len(ids) == 2


@pytest.fixture
def chance(monkeypatch):
    """The one source of dice and ids, with the clock stopped, so that no byte need be ignored."""
    source, noon = random.Random(), datetime(2020, 1, 1, 12).astimezone()
    monkeypatch.setattr("random.SystemRandom", lambda: source)
    monkeypatch.setattr("os.urandom", source.randbytes)
    monkeypatch.setattr(
        "nsbu_cli.storage.journal.log_entry.datetime", SimpleNamespace(now=lambda: noon)
    )
    monkeypatch.setattr("nsbu_cli.web.player_requests._MAX_CHANGES_PER_SECOND", 1000)
    return source


def type_lines(nsbu, chance, lines):
    for place, line in enumerate(filter(str.strip, lines.replace("\n", ";").split(";"))):
        chance.seed(f"{place} {lines is TABLE}")
        assert "error" not in nsbu.play(line)[0], line


async def all_that_players_get(nsbu, chance, rounds):
    """Each round of moves starts from the table as it is now."""
    door, got, steps = PlayerPolicy(allows_real_dice=True), [], count()
    broadcast = TableBroadcaster(nsbu.folder, lambda _: None, door)
    app = create_app(broadcast, AccessKeys("key", "stage"), HostSettings(door, lambda _: None))
    settings = {"base_url": "http://localhost", "headers": {"Authorization": "Bearer key"}}
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), **settings) as client:

        async def send(what, method, route, **options):
            answer = await client.request(method, f"/api/{route}", **options)
            assert answer.status_code < 500
            got.append((what, answer.text, answer.status_code, answer.headers.raw))
            return answer.json()

        async def make(move):
            if isinstance(move, str):
                return nsbu.play(move)
            route, name, body = move
            table = (await client.get("/api/table")).json()
            hero = next((each for each in table["characters"] if each["name"] == name), {})
            ids = {key: (hero.get(key) or {"id": "none"})["id"] for key in ("roll", "call")}
            body = {key: ids.get(key, value) for key, value in body.items()}
            body |= {"character": name} if name else {}
            once = {"Idempotency-Key": str(step)} if step % 2 else {}
            return await send(move, "POST", route, json=body, headers=once)

        await send("the table", "GET", "table")
        events, start = broadcast.add_listener(), files_in(nsbu.folder)
        for moves in rounds:
            cursor = (await client.get("/api/news")).json()["cursor"]
            for move, step in zip(moves, steps, strict=False):
                chance.seed(step)
                await make(move)
                cursor = (await send(move, "GET", "news", params={"after": cursor}))["cursor"]
                got.extend((move, events.get_nowait()) for _ in range(events.qsize()))
            if moves is not rounds[-1]:
                put_back(nsbu.folder, start)
    return [*got, ("log", nsbu.text("log --markdown")), ("recap", nsbu.text("recap"))]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def put_back(folder, files):
    now = files_in(folder)
    for path in now | files:
        if path not in files:
            path.unlink()
        elif now.get(path) != files[path]:
            path.write_bytes(files[path])


@pytest.mark.parametrize("secret", SECRETS)
def test_players_get_the_same_whatever_the_secret_is(nsbu, chance, secret):
    moves = [move for move in MOVES if not is_revealing(secret, move)]
    rounds = [[move] for move in moves] + [random.Random(secret).choices(moves, k=12)]
    rounds += SEQUENCES
    type_lines(nsbu, chance, TABLE)
    start, seen, tables = files_in(nsbu.folder), [], []
    for lines in SECRETS[secret]:
        put_back(nsbu.folder, start)
        type_lines(nsbu, chance, lines)
        tables.append(nsbu.files())
        seen.append(asyncio.run(all_that_players_get(nsbu, chance, rounds)))
    assert tables[0] != tables[1]
    for one, other in zip(*seen, strict=True):
        if one != other:
            pytest.fail(f"{one[0]}:\n{where_they_part(str(one), str(other))}")


def is_revealing(secret, move):
    return secret in REVEALING and REVEALING[secret] in json.dumps(move) and move[0] != "track"


def where_they_part(one, other):
    place = next(n for n, pair in enumerate(zip(one, other, strict=False)) if len({*pair}) == 2)
    return "\n".join(text[max(0, place - 200) : place + 200] for text in (one, other))

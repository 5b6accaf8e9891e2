"""Builders of D&D Beyond and Foundry exports. Scores default to 10, and proficiency to +3."""

import json

from tests.support.driver import has

ABILITIES = ["str", "dex", "con", "int", "wis", "cha"]


def beyond(scores=(10,) * 6, modifiers=None, **parts):
    return {
        "name": "Mara",
        "stats": [{"id": number, "value": score} for number, score in enumerate(scores, 1)],
        "classes": [{"level": 5, "isStartingClass": True}],
        "background": {"definition": None},
        "modifiers": modifiers or {},
    } | parts


def mod(kind, subject, value=None, **more):
    return {"type": kind, "subType": subject, "value": value, "restriction": None} | more


def foundry(system=None, items=(), version="5.1.0", key="system", **parts):
    system = dict(system or {})
    abilities = {ability: {"value": 10} for ability in ABILITIES} | system.pop("abilities", {})
    plain = {"hp": {"max": 30}, "ac": {"calc": "default"}}
    return {
        "name": "Mara",
        "type": "character",
        key: {"abilities": abilities}
        | system
        | {"attributes": plain | system.get("attributes", {})},
        "items": [
            {"type": "class", key: {"levels": 5, "identifier": "bard", "hitDice": "d8"}},
            *items,
        ],
        "_stats": {"systemVersion": version},
    } | parts


def effect(path, value, mode=2, priority=None, **more):
    change = {"key": path, "mode": mode, "value": value, "priority": priority}
    return {"disabled": False, "transfer": True, "changes": [change]} | more


def item(*effects, **system):
    return {
        "_id": "abc",
        "name": "Cloak",
        "type": "equipment",
        "system": system,
        "effects": list(effects),
    }


def save(nsbu, document):
    path = nsbu.folder.parent / "export.json"
    path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())


def imported(nsbu, document):
    """Import the document, and return its bonuses and the warnings printed."""
    save(nsbu, document)
    result = nsbu.run("import export.json --json")
    assert result.status == 0, result.err
    return json.loads(result.out)["bonuses"], result.err


def assert_imports_whole(nsbu, document, expected):
    bonuses, warnings = imported(nsbu, document)
    has(bonuses, **expected)
    assert "Left out" not in warnings

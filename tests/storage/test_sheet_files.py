"""Reading and saving hand-edited sheet files, including invalid ones."""

import json
import os
import re
import time
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from nsbu_cli.common.errors import Refusal
from nsbu_cli.rules.sheets.sheet import sheet_to_json
from nsbu_cli.storage.json_reading import parse_json
from nsbu_cli.storage.sheet_writing import encode_sheet, validate_sheet_document
from tests.support.driver import has
from tests.support.fuzzing import mutations

CLEAN = {
    "name": "Łucja",
    "dice": {"dex": "d12", "str": "d8"},
    "bonuses": {"dex": 3, "sleight-of-hand": -1, "dex-save": 5},
    "tokens": 4,
}
FULL = {
    "format": 2,
    "effects": [
        {"name": "Deck", "does": ["dc -2", "die hack"], "on": ["deck"], "uses": 1, "per": "scene"}
    ],
    "counters": {"hp": {"value": 3, "max": 9}},
    "name": "Rook",
    "rules": "flux",
    "skills": ["hack", "tough"],
    "dice": {"hack": "d8"},
    "checks": {"deck": "hack"},
    "bonuses": {"deck": 1},
    "tokens": 2,
    "mastery": {"hack": 1},
    "stress": 1,
    "injury": "mild",
    "out": False,
    "consequences": [{"text": "limp", "permanent": True}],
    "purchases": [{"name": "rope", "kind": "tool", "cost": 1}],
    "house_rules": {"ties_pass": True, "defense_skill": "hack"},
    "sessions_played": 2,
    "last_rolled": "2026-01-01T00:00:00+00:00",
    "open_roll": {"check": "hack", "chain": [[8, 3, 0, 1]], "seal": "x"},
    "notes": {"a": [1.5, None]},
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_any_unicode_encoding_reads_the_same_and_undoes_byte_for_byte(nsbu, encoding):
    path = nsbu.seat("x", **{key: value for key, value in CLEAN.items() if key != "name"})
    expected = nsbu.json("show") | {"name": "Łucja"}
    content = json.dumps(CLEAN, ensure_ascii=False, indent=1).replace("\n", "\r\n").encode(encoding)
    path.write_bytes(content)
    assert nsbu.json("show") == expected
    nsbu.json("roll dex --dc 99")
    nsbu.json("undo")
    assert path.read_bytes() == content


def test_values_as_people_type_them():
    typed = {
        "name": " Łucja ",
        "rules": "\uff15E",
        "dice": {"Dexterity": 12, "STR": "D8"},
        "bonuses": {"dex": "+3", "Sleight of Hand": "\N{MINUS SIGN}1", "Dexterity_Save": 5.0},
        "tokens": "4",
    }
    assert validate_sheet_document(typed) == validate_sheet_document(CLEAN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{"name": "Bad",\n"tokens": ', "cut short at line 2"),
        (b'{"name": "Bad",\n\n "tokens": 4,}', "line 3"),
        (b'{"name": "Bad",\n}', "remove the comma"),
        (b'// mine\n{"name": "Bad"}', "remove the comment"),
        (b'```json\n{"name": "Bad"}\n```', "remove the ```"),
        ('{"name": \u201cBad\u201d}'.encode(), "straight double quotes"),
        (b'{"name": "Bad", "bonuses": {"dex": +3}}', "without its plus"),
        (b'{"name": "Bad", "tokens": null}', "not 'null'"),
        (b'{"name": "B\xe4d"}', "line 1 is not UTF-8"),
        (b"[]", "not an nsbu sheet"),
        (b'{"name": "bad", "version": "1.0", "scripts": {}}', "not an nsbu sheet"),
        (b'{"tokens": 1}', "'name': it is missing"),
        (b'{"name": 7}', "'name'"),
        (b'{"name": "Bad", "tokens": 1, "tokens": 2}', "'tokens' is given twice"),
        (b'{"name": "Bad", "dice": {"dex": 4, "Dexterity": 6}}', "dex is given twice"),
        (b'{"name": "Bad", "dice": {"dex": 7}}', "'dice': for dex, a die must be"),
        (b'{"name": "Bad", "dice": []}', "'dice'"),
        (b'{"name": "Bad", "bonuses": {"stelth": 1}}', "Did you mean stealth?"),
        (b'{"name": "Bad", "tokens": true}', "'tokens'"),
        (b'{"name": "Bad", "tokens": -1}', "'tokens'"),
        (b'{"name": "Bad", "tokens": 1.5}', "'tokens'"),
        (b'{"name": "Bad", "stress": 1}', "5e game has no stress"),
        (b'{"name": "Bad", "rules": "flux", "injury": "adrenalized"}', "'injury'"),
        (b'{"name": "Bad", "rules": "flux", "stress": 101}', "'stress'"),
        (b'{"name": "Bad", "rules": "flux", "mastery": {"hot": 101}}', "'mastery'"),
        (b'{"name": "Bad", "format": 99, "dice": 1}', "newer nsbu"),
        (b'{"name": "Bad", "x": NaN}', "NaN"),
        (b'{"name": "Bad", "x": 1e999}', "1e999"),
        pytest.param(
            b'{"name": "Bad", "tokens": ' + b"9" * 5000 + b"}", "digits", id="long number"
        ),
        pytest.param(
            b'{"name": "Bad", "x": ' + b"[" * 200 + b"]" * 200 + b"}", "deeply", id="deep"
        ),
    ],
)
def test_a_broken_sheet_is_named_and_blocks_nobody(vic, content, cause):
    (vic.folder / "bad.json").write_bytes(content)
    message = vic.refused("roll dex -c bad")
    assert "bad.json" in message
    assert cause in message
    has(vic.json("roll dex"), character="Vic")
    assert "bad.json" in vic.run("party").err
    vic.json("end-session --all")
    assert (vic.folder / "bad.json").read_bytes() == content


def test_a_broken_only_sheet_is_not_replaced_by_a_new_character(nsbu):
    (nsbu.folder / "vic.json").write_text("{")
    assert "vic.json" in nsbu.refused("roll dex")


def test_unknown_keys_are_kept_and_typos_pointed_out(nsbu):
    extras = {"tokns": 3, "notes": {"a": [None, 0, "\ud83d é"]}, "empty": [], "changed": 1}
    path = nsbu.seat("Vic", **extras)
    warning = nsbu.run("roll dex --dc 99").err
    assert "Did you mean 'tokens'?" in warning
    assert "notes" not in warning
    has(json.loads(path.read_bytes()), **extras)


def test_a_sheet_is_never_saved_too_large_to_open(nsbu):
    nsbu.seat("Vic", notes="x" * (1024 * 1024 - 40))
    assert "1 MB" in nsbu.refused("roll dex")


def test_what_show_prints_is_itself_a_sheet():
    values = sheet_to_json(validate_sheet_document(FULL))
    assert sheet_to_json(validate_sheet_document(values)) == values


@settings(max_examples=500)
@given(mutations(FULL) | mutations(CLEAN) | st.binary(max_size=30))
def test_any_file_gives_a_sheet_that_saves_whole_or_a_refusal(content):
    try:
        document = parse_json(content)
        assume(isinstance(document, dict))  # Any other JSON is passed over as no sheet.
        sheet = validate_sheet_document(document)
    except Refusal:
        return
    assert sheet_to_json(validate_sheet_document(parse_json(encode_sheet(sheet)))) == sheet_to_json(
        sheet
    )


@pytest.mark.parametrize("age", [0, 60])
def test_an_edit_of_the_same_size_is_never_missed(vic, monkeypatch, age):
    file, real_time, real_stat = vic.folder / "vic.json", time.time, Path.stat
    monkeypatch.setattr(time, "time", lambda: real_time() + age)
    if not age:  # A file system whose times are too coarse to show a quick edit.
        status = file.stat()
        monkeypatch.setattr(
            Path, "stat", lambda path, **how: status if path == file else real_stat(path, **how)
        )
    assert vic.json("show")["tokens"] == 4
    file.write_bytes(re.sub(rb'("tokens": ?)4', rb"\g<1>7", file.read_bytes()))
    os.utime(file, (real_time() + 1, real_time() + 1))
    assert vic.json("show")["tokens"] == 7

"""The `import` command: new characters, updates, warnings and invalid files."""

import json
import re
import shutil
import sys
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsbu_cli.rules.games.definitions import SAVES, SKILLS
from tests.importers import test_dnd_beyond, test_foundry, test_roll20
from tests.support.driver import has
from tests.support.exports import beyond, effect, foundry, imported, item, mod, save
from tests.support.fuzzing import mutations


def test_only_the_name_and_bonuses_are_kept(vic):
    save(vic, beyond(name='Ödön "Lucky" [b]\x1b ', secret="password"))
    assert 'Ödön "Lucky" [b]' in vic.text("import export.json")
    has(vic.json("show"), name='Ödön "Lucky" [b]', tokens=0)
    assert b"password" not in b"".join([*vic.sheets().values(), vic.files()[1]])


def test_an_import_never_overwrites(nsbu):
    save(nsbu, beyond())
    nsbu.json("import export.json")
    assert "--update" in nsbu.refused("import export.json")
    has(nsbu.json("import export.json --name Twin"), name="Twin")
    assert "--update -c twin" in nsbu.refused("import export.json --name Twin")


def test_an_update_keeps_what_was_played(nsbu):
    save(nsbu, beyond(modifiers={"class": [mod("proficiency", "arcana")]}))
    assert "no Mara to update" in nsbu.refused("import export.json --update")
    nsbu.json("import export.json")
    nsbu.json("edit --check axe=str --bonus axe=5 --name Marabel")
    nsbu.json("roll dex --dc 9 --faces 4,1")
    before = nsbu.sheets()
    save(nsbu, beyond((14, 10, 10, 10, 10, 10)))

    shown = nsbu.text("import export.json --update -c mara")
    assert all(
        told in shown for told in ("str +0 → +2", "arcana +3 → +0", "nsbu edit --bonus axe=N")
    )
    sheet = nsbu.json("show")
    has(sheet, name="Marabel", tokens=1, checks={"axe": "str"})
    has(sheet["bonuses"], athletics=2, arcana=0, axe=5)
    assert sheet["dice"]["dex"] == "d6"
    assert len(nsbu.json("log")["entries"]) == 4
    nsbu.json("undo")
    assert nsbu.sheets() == before


def test_an_update_is_for_5e_characters(nsbu):
    nsbu.seat("Mara", rules="flux")
    save(nsbu, foundry())
    assert "plays flux" in nsbu.refused("import export.json --update")


def checks_to_set(advice):
    """Return the checks in the suggested command, and those named in the sentence before it."""
    advice = advice.partition("Warning: The import left out")[0]
    assert len(advice.partition("Try: ")[2]) < 70
    reach = "".join(re.findall(r"This affects (.*)\.", advice))
    reach = reach.replace("every save", ", ".join(SAVES)).replace("every skill", ", ".join(SKILLS))
    named = set(re.findall(r"[a-z-]+", reach)) - {"and"}
    return named | set(re.findall(r"--bonus ([a-z-]+)=N", advice))


def passing(path):
    return foundry(effects=[effect(f"system.{path}", "1", duration={"seconds": 60})])


@pytest.mark.parametrize(
    "document",
    [
        beyond(modifiers={"feat": [mod("bonus", "proficiency-bonus")]}),
        beyond(modifiers={"feat": [mod("bonus", "proficiency-bonus", 1, restriction="at night")]}),
        foundry(items=[item(effect("system.attributes.prof", "1d4"), equipped=True)]),
        passing("attributes.prof"),
    ],
)
def test_a_warning_about_proficiency_names_every_skill_and_save(nsbu, document):
    bonuses, advice = imported(nsbu, document)
    assert checks_to_set(advice) == bonuses.keys() - {"str", "dex", "con", "int", "wis", "cha"}


@pytest.mark.parametrize(
    ("path", "reached"),
    [
        ("abilities.dex.value", {"dex"}),
        ("abilities.dex.proficient", {"dex-save"}),
        ("abilities.dex.bonuses.save", {"dex-save"}),
        ("abilities.dex.bonuses.check", {"acrobatics", "sleight-of-hand", "stealth", "initiative"}),
        ("skills.ste.value", {"stealth"}),
        ("attributes.init.bonus", {"initiative"}),
        ("bonuses.abilities.save", set(SAVES)),
        ("bonuses.abilities.skill", set(SKILLS)),
        ("bonuses.abilities.check", {*SKILLS, "initiative"}),
    ],
)
def test_an_effect_that_is_left_out_names_the_checks_that_it_reaches(nsbu, path, reached):
    assert checks_to_set(imported(nsbu, passing(path))[1]) == reached


def test_a_friends_sheet_imports_as_it_is(nsbu):
    sheet = nsbu.json("new-character Nyx --rules flux --die hot=d20 --tokens 3 --dir friend")
    assert nsbu.json("import friend/nyx.json") == sheet


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_exports_saved_by_windows(nsbu, encoding):
    save(nsbu, json.dumps(foundry(name="Ödön"), ensure_ascii=False).encode(encoding))
    has(nsbu.json("import export.json"), name="Ödön")


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (b"%PDF-1.7\n\xff", "a PDF"),
        (b"\n<!DOCTYPE html><html>", "web page"),
        ("<html>".encode("utf-16"), "web page"),
        (b'<?xml version="1.0"?><pc><character/></pc>', "XML"),
        (b'<?xml version="1.0"?><html></html>', "web page"),
        (b"\xff\xd8\xff\xe0", "a picture"),
        pytest.param(b"[" + b"{}," * 300_000 + b"{}]", "far more values", id="tiny parts"),
        (b"", "empty"),
        pytest.param(json.dumps(beyond()).encode()[:90], "cut short", id="cut"),
        (foundry(type="npc"), "monster"),
        (foundry(type="vehicle"), "'vehicle'"),
        ({"type": "character", "system": {"attributes": {}}}, "dnd5e"),
        ({"data": {"name": "Goblin", "stats": [], "challengeRatingId": 3}}, "monster"),
        ({"success": False, "data": {"serverMessage": "Unauthorized Access Attempt."}}, "private"),
        ({"name": "Fireball", "level": 3}, "no character"),
        ([], "not one character"),
        (beyond(("high",) * 6), "stats.0.value"),
        (foundry({"abilities": {"str": {"value": "mighty"}}}), "abilities.str.value"),
    ],
)
def test_other_files_are_named_for_what_they_are(nsbu, document, cause):
    save(nsbu, document)
    message = nsbu.refused("import export.json")
    assert "export.json" in message
    assert cause in message
    assert list(nsbu.folder.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps a cap on memory")
@pytest.mark.parametrize(("part", "count"), [("1", 1_400_000), ("{}", 240_000), ("[]", 6_000_000)])
def test_a_large_file_gives_a_sheet_or_a_refusal_under_a_memory_cap(nsbu, part, count):
    import resource

    content = json.dumps(beyond(inventory=["PARTS"], notes="PROSE"))
    content = content.replace('"PARTS"', ",".join([part] * count))
    save(nsbu, content.replace("PROSE", "💥".ljust(20_000_000 - len(content))).encode())
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (600_000_000,) * 2)
    result = nsbu.process("import export.json", preexec_fn=cap)
    assert result.status == 0 or result.err.startswith("Cannot import")


SEEDS = [
    test_dnd_beyond.CUSTOM,
    *(
        case[0]
        for tests in (test_dnd_beyond, test_foundry, test_roll20)
        for case in tests.CASES.values()
    ),
]


@settings(max_examples=700)
@given(st.sampled_from(SEEDS).flatmap(mutations))
def test_any_export_gives_a_sheet_or_a_refusal(nsbu, content):
    save(nsbu, content)
    result = nsbu.run("import export.json --name X --json")
    assert result.status in (0, 1)
    if result.status == 0:
        sheet = json.loads(result.out)
        assert len(sheet["bonuses"].keys() - {"death-save"}) == 31 + len(sheet["checks"])
        shutil.rmtree(nsbu.folder / ".nsbu")
        (nsbu.folder / "x.json").unlink()

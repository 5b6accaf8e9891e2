"""Contests stay consistent through undo and redo, and never block them."""

import json

import pytest

from tests.support.driver import has


@pytest.fixture
def duel(nsbu):
    nsbu.do("new-character Krull --rules classic --die all=d8; new-character Bob --tokens 9")
    nsbu.json("roll wits vs bob -c krull --faces 3 --their-faces 1")
    return nsbu


def verdicts(nsbu):
    return [nsbu.json(f"spend-tokens -c {who}")["passed"] for who in ("krull", "bob")]


def undo_all(nsbu):
    while nsbu.run("undo").status == 0:
        pass
    assert "nothing to undo" in nsbu.refused("undo")
    assert nsbu.json("party")["characters"] == []


def test_a_side_reopened_by_undo_is_compared_with_the_others_current_total(duel):
    duel.do("roll hot -c krull --faces 1; spend-tokens 2 -c bob")
    assert "tokens 0 → 1" in duel.text("undo -c krull")
    assert verdicts(duel) == [False, True]
    duel.json("undo")
    assert verdicts(duel) == [True, False]
    has(duel.json("show -c krull"), tokens=0)
    duel.json("redo")
    assert verdicts(duel) == [False, True]
    has(duel.do("redo; spend-tokens -c krull"), check="hot")
    undo_all(duel)


def test_a_reopened_side_is_compared_with_a_closed_sides_last_total(duel):
    duel.do("roll hot -c krull --faces 1; spend-tokens 2 -c bob; roll hot -c bob --faces 1")
    roll = duel.do("undo -c krull; spend-tokens -c krull")
    assert (roll["passed"], roll["against"]["total"]) == (False, 3)
    duel.json("undo")
    assert verdicts(duel) == [False, True]
    undo_all(duel)


@pytest.mark.parametrize("name", ["Krull", "Twin"])
def test_a_copied_sheet_is_not_part_of_the_contest(duel, name):
    duel.json("award 5 -c krull")
    sheet = json.loads((duel.folder / "krull.json").read_bytes())
    (duel.folder / "twin.json").write_text(json.dumps(sheet | {"name": name}))
    assert "no roll to spend on" in duel.refused("spend-tokens 1 -c twin.json")
    assert verdicts(duel) == [True, False]


def test_changes_that_cancel_out_do_not_block_undo(duel):
    duel.do(
        "track hp 9/9 -c bob; roll wits vs bob -c krull; track hp -3 -c bob; track hp +3 -c bob"
    )
    assert "Try: nsbu undo -c bob" in duel.refused("undo -c krull")
    undo_all(duel)


def test_reused_names_do_not_block_undo(duel):
    duel.do("edit --name Zed -c krull; edit --name Kay -c zed")
    duel.do("edit --name Zed -c bob; edit --name Bea -c zed")
    duel.refused("undo -c kay")
    undo_all(duel)


def test_redo_out_of_order_needs_the_earlier_changes_first(duel):
    duel.do("track hp 9/9 -c bob; track hp -3 -c bob; track hp +3 -c bob; award 1 --all")
    duel.do("undo; undo; undo")
    duel.refused("redo -c krull")
    has(duel.do("redo; redo; redo")["characters"][0], tokens=11)


@pytest.mark.parametrize(
    ("game", "check", "answer"),
    [
        ("flux", "weapons", "tough"),
        ("flux", "fight", "tough"),
        ("flux", "wits", "wits"),
        ("classic", "brawl", "tough"),
        ("classic", "weapons", "tough"),
        ("classic --house-rule defense_skill=stunts", "brawl", "stunts"),
        ("classic --house-rule defense_skill=none", "brawl", "brawl"),
    ],
)
def test_an_attack_is_opposed_by_the_defense_skill(nsbu, game, check, answer):
    nsbu.do(f"new-character Jack --rules {game}; villain Krull --die all=d8")
    jack = nsbu.json(f"roll {check} vs jack -c krull --faces 7 --their-faces 1")["against"]
    assert (jack["check"], bool(jack["injury"])) == (answer, answer != check)

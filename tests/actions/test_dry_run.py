"""Dry runs, which preview a request without saving anything or rolling real dice."""

import random

import pytest

from nsbu_cli.actions.framework.dispatch import dry_run, perform
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import request


def every_file(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "asked",
    [
        request("roll", "vic", check="dex", dc=15),
        request("roll", "vic", check="dex", faces=["4"]),
        request("roll", "vic", check="dex", faces=[4]),
        request("spend", "vic", amount=3),
        request("undo"),
        request("new_character", name="Jen"),
        request("dice", "vic", expression="2d6"),
        request("dice", expression="d6rr3"),
        request("end_session", "vic"),
        request("recap"),
        request("import_character", file="characters/vic.json", name="Twin"),
    ],
)
def test_a_dry_run_takes_no_lock_writes_nothing_and_rolls_no_dice(vic, asked, monkeypatch):
    vic.do("roll dex 15 --faces 1")
    before = every_file(vic.folder)
    monkeypatch.delattr("nsbu_cli.storage.transactions.locked")
    monkeypatch.delattr(random.Random, "randint")
    assert dry_run(asked, vic.folder).result.warnings == ()
    assert every_file(vic.folder) == before


@pytest.mark.parametrize(
    "asked",
    [
        request("roll", "vic", check=["juggling"]),
        request("roll", "vic", check=["dex"], faces=[2, 2]),
        request("spend", "vic", amount=3),
        request("redo"),
        request("new_character", name="Vic"),
        request("import_character", file="none.json"),
        request("recap", night=2),
    ],
)
def test_a_dry_run_gets_the_same_refusal_as_a_real_run(vic, asked):
    with pytest.raises(Refusal) as rehearsed:
        dry_run(asked, vic.folder)
    with pytest.raises(Refusal) as real:
        perform(asked, vic.folder)
    assert (str(rehearsed.value), rehearsed.value.code) == (str(real.value), real.value.code)


def test_too_few_faces_are_refused_when_nobody_can_be_asked(vic):
    with pytest.raises(Refusal, match="must still be rolled"):
        dry_run(request("roll", check=["dex"], faces=[4]), vic.folder, can_ask=False)


def test_dice_are_random_again_after_a_dry_run(vic):
    dry_run(request("dice", expression="d6"), vic.folder)
    totals = {perform(request("dice", expression="d100", seed=n), vic.folder).total for n in (1, 2)}
    assert len(totals) == 2


def test_a_wound_that_a_terminal_would_ask_for_is_not_refused(nsbu):
    nsbu.do("new-character Nyx --rules flux")
    while not perform(request("show"), nsbu.folder).sheet.is_dying:
        nsbu.do("injure")
    assert not dry_run(request("stabilize"), nsbu.folder).result.sheet.is_dying
    with pytest.raises(Refusal):
        dry_run(request("stabilize"), nsbu.folder, can_ask=False)

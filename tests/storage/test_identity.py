"""A new character inherits nothing from an earlier one of the same name."""

import pytest

from nsbu_cli.storage.journal.checksummed_lines import decode_record, encode_record
from nsbu_cli.storage.transactions import Table

GOBLIN = "villain Goblin --hp 10 --ac 15"
MISS = "roll axe vs goblin -c vic --faces 1"


@pytest.fixture
def fight(nsbu):
    nsbu.do("new-character Vic --hp 10 --attack axe=+0,3")
    return nsbu


def goblin(nsbu):
    return Table(nsbu.folder).read().find_exact("Goblin")


def hp_after_a_late_hit(nsbu):
    nsbu.run("verdict pass -c vic")
    return goblin(nsbu).sheet.counters["hp"].value


def test_a_namesake_takes_no_damage_aimed_at_a_removed_character(fight):
    fight.do(f"{GOBLIN}; {MISS}; remove goblin; {GOBLIN}")
    assert hp_after_a_late_hit(fight) == 10


def test_undo_restores_the_original_target(fight):
    fight.do(f"{GOBLIN}; {MISS}; remove goblin; {GOBLIN}; undo; undo")
    assert hp_after_a_late_hit(fight) == 7


def test_a_handwritten_file_is_a_new_character_who_can_be_targeted(fight):
    fight.do(f"{GOBLIN}; {MISS}")
    sheet = goblin(fight).content
    fight.do("remove goblin")
    (fight.folder / "goblin.json").write_bytes(sheet)
    assert hp_after_a_late_hit(fight) == 10
    fight.do(MISS)
    assert hp_after_a_late_hit(fight) == 7


def test_a_target_missing_from_the_history_is_not_inherited(fight):
    path = fight.seat("Goblin", villain=True, counters={"hp": "10/10", "ac": 15})
    fight.do(MISS)
    path.unlink()
    fight.do(GOBLIN)
    assert hp_after_a_late_hit(fight) == 10


def test_removed_characters_missing_from_the_state_are_read_from_the_log(fight):
    fight.do(f"{GOBLIN}; remove goblin")
    path = fight.folder / ".nsbu" / "state.json"
    state = decode_record(path.read_bytes().strip())
    del state["gone"]
    path.write_bytes(encode_record(state))
    fight.do(GOBLIN)
    assert goblin(fight).character_id == "goblin.json#2"


@pytest.mark.parametrize("arrival", [GOBLIN, "new-character Goblin"])
def test_each_of_many_namesakes_is_another_character(fight, arrival):
    whos = set()
    for _ in range(4):
        fight.do(arrival)
        whos.add(goblin(fight).character_id)
        fight.do("remove goblin")
    assert len(whos) == 4


def test_a_namesake_is_in_no_contest_call_or_turn_order(fight):
    fight.do("new-character Goblin; turns start --seed 1; roll str vs goblin -c vic --seed 1")
    fight.do("ask goblin dex 5; remove goblin; new-character Goblin")
    roster = Table(fight.folder).read()
    assert roster.find_exact("Vic").sheet.open_roll.contest.rival not in roster.by_id
    assert not roster.turns.slot_of(goblin(fight).character_id)
    assert goblin(fight).character_id not in roster.log_index.rollers
    assert "No check is waiting" in fight.refused("answer goblin")

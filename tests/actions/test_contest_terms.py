"""Which side's rules decide a contest, and how undo affects both sides."""

import pytest

from tests.support.driver import has


def seat_both(nsbu, game):
    for name in ("Ann", "Bob"):
        nsbu.json(f"new-character {name} --rules {game} --die all=d12 --tokens 9")
    return nsbu


@pytest.fixture
def pair(nsbu):
    return seat_both(nsbu, "classic")


def verdicts(nsbu):
    return [nsbu.json(f"spend-tokens -c {who}")["passed"] for who in ("ann", "bob")]


@pytest.mark.parametrize(
    ("first", "second", "winners"),
    [("flux", "classic", [False, True]), ("classic", "flux", [True, False])],
)
def test_a_tie_goes_by_the_defenders_game(nsbu, first, second, winners):
    nsbu.do(f"new-character Ann --rules {first}; new-character Bob --rules {second}")
    nsbu.json("roll wits vs bob -c ann --faces 2 --their-faces 2")
    assert verdicts(nsbu) == winners


def test_the_defenders_stress_counts_for_both_sides(nsbu):
    seat_both(nsbu, "flux").hand_edit("bob.json", stress=2)
    nsbu.json("roll fight vs bob -c ann --faces 3 --their-faces 5")
    assert verdicts(nsbu) == [True, False]


def test_when_both_roll_their_defense_the_second_defends(pair):
    pair.json("roll tough vs bob -c ann --faces 3 --their-faces 3")
    assert verdicts(pair) == [False, True]


def test_a_rival_without_the_defense_skill_rolls_the_attackers_check(pair):
    pair.seat("Cy", rules="classic", skills=["brawl", "wits"])
    has(pair.json("roll brawl vs cy -c ann --faces 3 --their-faces 1")["against"], check="brawl")


def test_the_second_sides_note_and_harmless_are_for_both(pair):
    roll = pair.json(
        "roll tough vs bob brawl harmless 'a friendly bout' -c ann --faces 1 --their-faces 11"
    )
    has(roll, passed=False, injury=None, note="a friendly bout")


def test_without_a_second_check_trailing_words_apply_to_the_first_side(pair):
    roll = pair.json("roll wits vs bob +2 -c ann --faces 3 --their-faces 4")
    assert (roll["total"], roll["against"]["total"]) == (5, 4)


def test_a_rival_is_matched_by_a_later_word_of_their_name(pair):
    pair.json("villain 'The Red Baron'")
    has(pair.json("roll wits vs red baron -c ann")["against"], character="The Red Baron")


@pytest.mark.parametrize(
    ("contest", "cause"), [("wits vs ann", "both sides"), ("wits vs bob wits 7", "no DC")]
)
def test_invalid_contests_are_refused(pair, contest, cause):
    assert cause in pair.refused(f"roll {contest} -c ann")


def test_a_restored_old_contest_is_not_part_of_the_rematch(pair):
    pair.json("roll wits vs bob -c ann --faces 3 --their-faces 5")
    old = (pair.folder / "ann.json").read_bytes()
    pair.json("roll hot vs bob -c ann --faces 9 --their-faces 2")
    (pair.folder / "ann.json").write_bytes(old)  # As `git checkout` might.
    bob = pair.json("show -c bob"), pair.json("spend-tokens -c bob")
    has(pair.json("spend-tokens 1 -c ann")["against"], check="wits", total=5)
    assert (pair.json("show -c bob"), pair.json("spend-tokens -c bob")) == bob


def test_undo_of_a_spend_does_not_lose_a_hand_edit_to_a_side(pair):
    pair.do("roll wits vs bob -c ann --faces 3 --their-faces 5; spend-tokens 1 -c ann")
    pair.hand_edit("ann.json", counters={"hp": 7})
    assert "changed since" in pair.refused("undo")


def test_undo_for_one_passes_over_a_change_of_who_is_active(pair):
    pair.do("new-character Cy; new-character Di; undo -c cy")
    assert [sheet["name"] for sheet in pair.json("party")["characters"]] == ["Ann", "Bob", "Di"]


def test_undo_of_a_spend_puts_both_open_sides_back(pair):
    pair.json("roll wits vs bob -c ann --faces 3 --their-faces 5")
    before = pair.sheets()
    pair.do("spend-tokens 3 -c ann; undo")
    assert pair.sheets() == before


def test_reopening_one_side_leaves_a_closed_sides_sheet_alone(pair):
    pair.do("roll wits vs bob -c ann --faces 3 --their-faces 5; roll hot -c bob --faces 2")
    bob = pair.sheets()["bob.json"]
    pair.do("spend-tokens 3 -c ann; roll hot -c ann --faces 2; undo -c ann")
    assert pair.sheets()["bob.json"] == bob


def test_a_side_closed_by_hand_keeps_its_last_total(pair):
    pair.do("roll wits vs bob -c ann --faces 5 --their-faces 3; roll hot -c ann --faces 2")
    pair.json("spend-tokens 3 -c bob")
    pair.hand_edit("bob.json", open_roll=None)
    roll = pair.do("undo -c ann; spend-tokens -c ann")
    assert (roll["passed"], roll["against"]["total"]) == (False, 6)


def test_an_undo_that_settles_a_contest_still_reports_what_it_undid(pair):
    pair.do("roll wits vs bob -c ann --faces 5 --their-faces 3; roll hot -c ann --faces 12,1")
    pair.json("spend-tokens 3 -c bob")
    told = pair.text("undo -c ann")
    assert ("d20 → d12" in told, "tokens 9 → 10" in told) == (True, True)


def test_a_later_change_blocks_undo_after_its_file_is_renamed(pair):
    pair.do("track hp 9/9 -c bob; roll wits vs bob -c ann")
    (pair.folder / "bob.json").rename(pair.folder / "robert.json")
    pair.do("track hp -3 -c bob; track hp +3 -c bob")
    assert "changed the same things. Undo that first." in pair.refused("undo -c ann")


def test_undo_does_not_take_back_a_name_that_a_removed_hero_would_need(pair):
    pair.do("edit --name Zed -c ann; new-character Ann; remove Ann")
    assert "changed the same things. Undo that first." in pair.refused("undo -c zed")

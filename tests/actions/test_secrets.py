"""Secret rolls and notes stay hidden from players until they are revealed."""

import json

import pytest

from tests.support.driver import has


def seen(nsbu):
    return nsbu.text("log --markdown --json") + nsbu.text("recap")


def test_a_secret_roll_changes_nothing_that_a_player_can_see(vic, served):
    vic.json("gain Flash --does dc-5 --when after-blow-up")
    before = served.table()
    roll = vic.json("roll insight 15 --secret --faces 4,2 --note hush")
    has(roll, passed=False, tokens=4, die="d4", held={"tokens": 1, "dice": {"wis": "d6"}})
    assert served.table() == before
    for line in ("show", "party", "spend-tokens"):
        assert "1 token and wis d6" in " ".join(vic.text(line).replace("│", "").split())

    has(vic.json("reveal")["characters"][0], tokens=5, held=None)
    table = served.table()
    has(table["feed"][0]["rolls"][0], total=6, passed=False, note="hush")
    has(table["characters"][0]["roll"], total=6, tokens=5, spendable=4, die="d6")
    assert "wis d4 → d6" in vic.text("recap")
    vic.refused("reveal")
    has(vic.json("undo")["characters"][0], tokens=4)
    assert "hush" not in vic.text("recap")


@pytest.mark.parametrize(
    "ending", ["reveal; reveal; reveal -c vic", "reveal; reveal; reveal --all", "end-scene"]
)
def test_what_several_rolls_earned_is_all_handed_over(vic, ending):
    vic.do("roll insight 15 secret --faces 4,6,1; roll insight 15 secret --faces 4,1")
    vic.do("roll dex 2 secret --faces 1; spend-tokens 2; roll wis --faces 4,1")
    [sheet] = vic.do(ending)["characters"]
    assert (sheet["tokens"], sheet["dice"]["wis"], sheet["held"]) == (4, "d8", None)
    totals = [
        roll["total"]
        for entry in json.loads(seen(vic).split("\n")[0])["entries"]
        for roll in entry["rolls"]
    ]
    assert totals == ([5] if ending == "end-scene" else [5, 2, 5, 11])


def test_held_growth_counts_before_the_session_ends(nsbu):
    nsbu.do("new-character Nyx --rules flux --die hot=d12; roll hot secret --faces 12,1")
    ended = nsbu.json("end-session")
    has(ended["characters"][0], mastery={"hot": 1}, held=None)


def test_harm_from_a_secret_roll_applies_at_once(nsbu):
    nsbu.seat("Jack", rules="classic", injury="severe")
    roll = nsbu.json("roll tough 9 secret --faces 1")
    has(roll, injury="adrenalized", tokens=10, held={"tokens": 1, "dice": {}})


def test_a_contest_is_revealed_whole_and_a_villains_other_secrets_are_not(vic):
    vic.do("villain Krull; roll cha secret --note plot -c krull")
    vic.json("roll insight vs krull secret --faces 1 --their-faces 3")
    assert [roll["character"] for roll in vic.json("reveal -c vic")["rolls"]] == ["Vic", "Krull"]
    has(vic.json("spend-tokens 2"), total=2, tokens=3)
    assert "plot" not in seen(vic)
    assert "Insight 2" in seen(vic)


def test_a_bare_reveal_is_for_the_latest_secret(vic):
    vic.do(
        "new-character Jen; roll wis 99 secret -c vic; roll wis 99 secret -c jen; roll dex -c jen"
    )
    assert [sheet["name"] for sheet in vic.json("reveal")["characters"]] == ["Jen"]
    assert [sheet["name"] for sheet in vic.json("reveal")["characters"]] == ["Vic"]


@pytest.mark.parametrize("line", ["secret the mole", "the mole --secret", "Secret: the mole"])
def test_a_secret_note_is_for_the_log_alone(vic, served, line):
    assert "Secret note saved" in vic.text(f"note {line}")
    vic.do("undo; redo")
    assert "note: the mole (secret)" in vic.text("log")
    assert "mole" not in seen(vic) + json.dumps(served.table())


def test_a_note_may_mention_a_secret(vic):
    answers = vic.play('note "secret" door', "note the secret door", "note secret")
    assert answers == [{"note": text} for text in ("secret door", "the secret door", "secret")]


def test_a_latecomer_to_a_secret_order_rolls_in_secret(vic):
    vic.do("turns start initiative secret; villain Orc")
    has(vic.json("turns add orc")["rolls"][0], secret=True)
    assert "Initiative" not in seen(vic)


def test_the_json_beside_the_markdown_is_as_players_see_it(vic):
    vic.do("villain Krull --tokens 77; roll dex -c krull; roll wis secret --note hush -c vic")
    [entry] = vic.json("log --markdown")["entries"]
    assert (entry["changes"], "tokens" in entry["rolls"][0]) == ([], False)
    assert "hush" in vic.text("log --json")


def test_each_reveal_shows_one_roll_and_the_latest_first(vic):
    vic.do("roll wis secret --note first; roll dex secret --note second; roll str")
    for note in ("second", "first"):
        assert note not in seen(vic)
        assert [roll["note"] for roll in vic.json("reveal")["rolls"]] == [note]
    vic.refused("reveal")


@pytest.mark.parametrize("slip", ["note hush", "roll wis secret --note hush; reveal"])
def test_undo_removes_an_accidentally_public_entry_from_players_screens(vic, served, slip):
    vic.do(f"{slip}; undo")
    assert "hush" not in seen(vic) + json.dumps(served.table())


def test_ending_a_scene_does_not_show_who_rolled_in_secret(vic):
    vic.do("roll wis 1 secret --faces 2; end-scene --all")
    assert "Vic" not in seen(vic)


@pytest.mark.parametrize("start", ["roll initiative secret; turns start", "turns start --secret"])
def test_an_order_is_secret_if_any_roll_for_it_is(vic, start):
    vic.do(f"villain Imp; {start}; villain Orc; turns add orc")
    assert "Initiative" not in seen(vic)


@pytest.mark.parametrize("line", ["2d6 stays hidden", "2d6 adv secret"])
def test_no_public_dice_are_offered_for_a_refused_secret_line(vic, line):
    refusal, picked = vic.play(line, "1")
    assert (refusal["suggestions"], "error" in picked) == ([], True)
    assert "2d6" not in seen(vic)

"""Rules specific to the flux game: DCs, stress, injuries and mastery."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.driver import has


def flux(nsbu, **values):
    nsbu.seat("Rook", rules="flux", **values)
    return nsbu


@pytest.mark.parametrize(
    ("words", "dc"),
    [
        ("", 4),
        ("easy", 3),
        ("very hard", 8),
        ("--difficulty damn", 10),
        ("--difficulty -3", 1),
        ("--dc 9", 9),
    ],
)
def test_the_dc_comes_from_the_die(nsbu, words, dc):
    has(flux(nsbu, dice={"fight": 8}).json(f"roll fight {words} --faces 1"), dc=dc)


@pytest.mark.parametrize(
    ("face", "passed", "critical"),
    [
        (5, False, True),
        (6, False, False),
        (10, False, False),
        (11, True, False),
        (14, True, False),
        (15, True, True),
    ],
)
def test_ties_and_criticals(nsbu, face, passed, critical):
    has(
        flux(nsbu, dice={"hot": 20}).json(f"roll hot --faces {face}"),
        passed=passed,
        critical=critical,
    )


def test_output_uses_the_games_own_terms(nsbu):
    shown = flux(nsbu, tokens=5).text("roll wits --faces 4,5")
    assert all(words in shown for words in ("POPS OFF", "Flux tokens", "pop off to a d8"))
    assert "blow" not in shown.lower()


def test_stress_raises_a_named_dc_once(nsbu):
    flux(nsbu, stress=2)
    has(nsbu.json("roll tough --dc 3 --faces 1"), dc=5, stress=3)
    has(nsbu.json("verdict 1"), dc=3, stress=3)
    has(nsbu.json("verdict pass"), critical=False, stress=2)
    has(nsbu.json("amend --difficulty hard"), dc=7, passed=False, stress=2, injury="mild")
    has(nsbu.json("amend --harmless"), stress=2, injury=None, tokens=1)
    has(nsbu.json("amend --harmful"), injury="mild")


def test_an_injury_can_be_bought_off_and_its_name_survives(nsbu):
    shown = flux(nsbu, dice={"tough": 12}, tokens=3).text("roll tough --dc 8 --faces 1")
    assert "3 tokens: avoid the injury" in shown
    assert "nsbu consequence" not in shown
    nsbu.json("consequence split lip")
    has(nsbu.json("spend-tokens avoid-injury"), spent=3, injury=None, stress=1)
    has(nsbu.json("show"), consequences=[{"text": "split lip", "permanent": False}])


def test_a_fatal_roll_can_be_rescued_at_the_earlier_price(nsbu):
    roll = flux(nsbu, injury="severe", tokens=2).json("roll tough --faces 2")
    has(roll, injury="fatal", stress=0)
    assert {(option["goal"], option["tokens"]) for option in roll["options"]} == {
        ("pass", 2),
        ("avoid-injury", 2),
    }
    has(nsbu.json("spend-tokens pass"), injury="severe", tokens=0)


def test_choosing_to_fail(nsbu):
    has(
        flux(nsbu, tokens=3).json("fail tough"),
        chain=[],
        total=None,
        passed=False,
        stress=1,
        tokens=4,
    )
    assert "no roll that can still be changed" in nsbu.refused("spend-tokens 1")
    has(nsbu.json("fail tough --harmless"), stress=1, tokens=5)


def test_a_d20_that_does_not_repeat_takes_any_boost(nsbu):
    flux(nsbu, dice={"hot": 20}, tokens=9).json("roll hot --faces 19")
    assert "cannot pop off" in nsbu.refused("spend-tokens pop-off")
    has(nsbu.json("spend-tokens 9"), total=28, spent=9)


def test_the_largest_mastery_counts_once(nsbu):
    flux(nsbu, dice={"hot": 20}, mastery={"hot": 100}, house_rules={"d20_repeats": True})
    has(nsbu.json("roll hot --faces 1,2"), total=103)
    assert nsbu.json("end-session")["characters"][0]["mastery"] == {"hot": 100}


@pytest.mark.parametrize(
    ("state", "line", "way_out"),
    [
        ({"injury": "fatal"}, "roll wits", "nsbu stabilize --consequence"),
        ({"injury": "fatal"}, "fail wits", "nsbu stabilize"),
        ({"injury": "fatal"}, "heal", "nsbu stabilize"),
        ({"injury": "fatal"}, "injure", "nsbu stabilize"),
        ({"injury": "fatal"}, "stabilize", "--consequence"),
        ({"injury": "severe", "out": True}, "roll wits", "nsbu end-scene"),
        ({"injury": "mild"}, "stabilize", "nsbu heal"),
        ({}, "heal", "no injury"),
        ({"tokens": 1}, "buy rope --cost 3", "nsbu award 2"),
        ({"tokens": 1}, "buy Tough --cost 1 --kind skill", "already has tough"),
        ({}, "consequence limp --remove", "no consequence"),
        ({}, "roll wits --take-half", "nsbu roll wits"),
        ({}, "edit --scores 10,10,10,10,10,10", "--bonus"),
    ],
)
def test_forbidden_steps(nsbu, state, line, way_out):
    assert way_out in flux(nsbu, **state).refused(line)


@pytest.mark.parametrize(
    "line", ["fail dex", "injure", "heal", "stabilize", "consequence limp", "buy rope --cost 1"]
)
def test_5e_has_no_flux_rules(vic, line):
    message = vic.refused(line)
    assert "5e has no" in message
    assert ("Try: nsbu " in message) == line.startswith("fail")


@pytest.mark.parametrize(("hours", "reminded"), [(11, False), (13, True)])
def test_a_long_pause_brings_one_reminder(nsbu, hours, reminded):
    flux(nsbu, last_rolled=(datetime.now(UTC) - timedelta(hours=hours)).isoformat())
    assert ("end-session" in nsbu.run("roll wits").err) is reminded
    assert nsbu.run("roll wits").err == ""


def test_a_skill_list_without_tough_is_warned_of(nsbu):
    assert "no tough skill" in nsbu.run("new-character Nyx --rules flux --skills hack,grit").err
    assert nsbu.run("edit --house-rule defense_skill=grit").err == ""
    assert nsbu.run("fail grit").err == ""
    has(nsbu.json("show"), stress=1)


def test_two_whole_sessions(nsbu):
    nsbu.json("new-character Nyx --rules flux --skills 'Hack,Kung Fu,Tough'")
    nsbu.json("new-character Oz --like nyx")
    nsbu.json("use nyx")
    has(nsbu.json("roll hack --faces 4,6,8,10,12,3"), die="d20", total=43)
    has(nsbu.json("roll tough --faces 2"), stress=1)
    has(nsbu.json("roll tough hard --faces 1"), dc=6, injury="mild")
    has(nsbu.json("injure --consequence 'broken arm'"), injury="moderate")
    nsbu.json("roll kung fu --faces 2")
    has(nsbu.json("spend-tokens pass"), spent=2, tokens=0)
    nsbu.json("injure")
    has(nsbu.json("fail tough"), injury="fatal", tokens=1)
    has(nsbu.json("stabilize --consequence 'a glass eye'"), injury="severe", out=True)
    nsbu.json("award 4")
    nsbu.json("buy Lockpicking --cost 3 --kind skill")

    ended = nsbu.json("end-session --all")
    nyx, oz = ended["characters"]
    has(nyx, mastery={"hack": 1}, tokens=0, stress=0, out=False, injury="severe", sessions_played=1)
    assert nyx["dice"] == {"hack": "d4", "kung-fu": "d4", "tough": "d4", "lockpicking": "d4"}
    has(oz, skills=["hack", "kung-fu", "tough"], mastery={}, sessions_played=1)
    has(
        ended["recaps"][0],
        rolls=4,
        dice_grown={"hack": ["d4", "d20"]},
        mastery_won=["hack"],
        tokens_lost=2,
        wounds=["severe injury", "broken arm", "a glass eye (permanent)"],
    )

    assert [nsbu.json("heal")["injury"] for _ in range(3)] == ["moderate", "mild", None]
    nsbu.json("consequence broken --remove")
    has(nsbu.json("roll hack --faces 3,6,8,10,12,1"), total=41, die="d20")
    nsbu.json("roll lock --faces 4,1")
    nsbu.json("undo")
    recap = nsbu.text("end-session")
    for told in (
        "session 2",
        "1 roll",
        "6 dice on Hack",
        "Best roll: 41",
        "Hack, now 2",
        "a glass eye",
    ):
        assert told in recap
    has(
        nsbu.json("show"),
        mastery={"hack": 2},
        injury=None,
        consequences=[{"text": "a glass eye", "permanent": True}],
        purchases=[{"name": "Lockpicking", "kind": "skill", "cost": 3}],
        sessions_played=2,
    )


@pytest.mark.parametrize("text", ["a moderate injury", "Moderate wound.", "moderate!"])
def test_a_consequence_that_only_names_a_level_is_that_level(nsbu, text):
    sheet = nsbu.do(f"new-character Oz --rules flux; injure --consequence '{text}'")
    assert (sheet["injury"], sheet["consequences"]) == ("moderate", [])


def test_tracking_a_lower_injury_heals_to_that_level(nsbu):
    sheet = nsbu.do("new-character Oz --rules flux; injure --level severe; track injury mild")
    assert sheet["injury"] == "mild"

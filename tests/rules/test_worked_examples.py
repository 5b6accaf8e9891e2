"""Twenty worked examples of the three games, through the command line, one process a command."""

import json

import pytest

from tests.support.driver import has

D12 = {"dice": {"dex": "d12"}, "tokens": 4}
SNEAK = "roll stealth --dc 20 --faces 10"
HURT = {"rules": "flux", "dice": {"tough": "d6"}, "injury": "mild", "tokens": 1}
HIT = "roll tough --difficulty hard --faces 1"

EXAMPLES = {
    "two blow-ups reach the DC": (
        {},
        ["roll dex --dc 15 --faces 4,6,5"],
        {"total": 15, "passed": True, "die": "d8"},
    ),
    "a failure earns a token that it cannot spend": (
        D12,
        [SNEAK],
        {"total": 10, "passed": False, "tokens": 5, "spendable": 4},
    ),
    "a spend blows the die up and passes": (
        D12,
        [SNEAK, "spend-tokens 4 --faces 8"],
        {"total": 20, "passed": True, "die": "d20", "tokens": 0},
    ),
    "a spend blows the die up and still fails": (
        D12,
        [SNEAK, "spend-tokens 4 --faces 7"],
        {"total": 19, "passed": False, "die": "d20", "tokens": 1},
    ),
    "an odd token is kept": (
        D12,
        [SNEAK, "spend-tokens 3"],
        {"spent": 2, "total": 11, "passed": False, "tokens": 3},
    ),
    "a boost stops at the top face": (
        D12 | {"tokens": 9},
        ["roll dex --dc 20 --faces 11", "spend-tokens 8 --faces 3"],
        {"spent": 2, "total": 15, "passed": False, "die": "d20", "tokens": 8},
    ),
    "a d20 repeats": (
        {"dice": {"wis": "d20"}, "bonuses": {"perception": 5}},
        ["roll perception --faces 20,20,3"],
        {"total": 48, "passed": None, "die": "d20", "tokens": 0},
    ),
    "a bonus never blows a die up": (
        {"bonuses": {"str": 3}},
        ["roll str --dc 5 --faces 1"],
        {"total": 4, "passed": False, "die": "d4", "tokens": 1},
    ),
    "disadvantage counts on the first die only": (
        {"bonuses": {"cha": -1}},
        ["roll cha --dis --dc 3 --faces 4,4,2"],
        {"total": 5, "passed": True, "die": "d6"},
    ),
    "a tie fails in Flux": (
        {"rules": "flux", "dice": {"fight": "d8"}},
        ["roll fight --difficulty hard --faces 7"],
        {"dc": 7, "passed": False, "tokens": 1},
    ),
    "popping off can be critical": (
        {"rules": "flux"},
        ["roll wits --faces 4,3"],
        {"dc": 2, "total": 7, "passed": True, "critical": True, "die": "d6"},
    ),
    "a near miss adds stress": (
        {"rules": "flux", "dice": {"tough": "d6"}, "stress": 1},
        ["roll tough --faces 4"],
        {"dc": 4, "passed": False, "stress": 2, "tokens": 1},
    ),
    "a wide miss injures": (
        HURT,
        [HIT],
        {
            "dc": 6,
            "passed": False,
            "critical": True,
            "injury": "moderate",
            "stress": 0,
            "tokens": 2,
        },
    ),
    "a spend turns an injury into stress": (
        HURT,
        [HIT, "spend-tokens 1"],
        {"total": 2, "passed": False, "injury": "mild", "stress": 1, "tokens": 1},
    ),
    "mastery counts toward popping off": (
        {"rules": "flux", "mastery": {"tech": 1}},
        ["roll tech --faces 3,5"],
        {"total": 9, "passed": True, "critical": True, "die": "d6"},
    ),
    "a Flux d20 does not repeat": (
        {"rules": "flux", "dice": {"hot": "d20"}},
        ["roll hot --faces 20"],
        {"dc": 10, "total": 20},
    ),
    "adrenaline cannot be spent on its own roll": (
        {"rules": "classic", "injury": "severe"},
        ["roll tough --dc 9 --faces 2"],
        {"passed": False, "injury": "adrenalized", "tokens": 11, "spendable": 0},
    ),
}


def play(nsbu, *lines):
    for line in lines:
        result = nsbu.process(f"{line} --json")
        assert result.status == 0, result.err
    return json.loads(result.out)


@pytest.mark.parametrize("example", EXAMPLES)
def test_example(nsbu, example):
    sheet, lines, expected = EXAMPLES[example]
    nsbu.seat("Vic", **sheet)
    roll = play(nsbu, *lines)
    has(roll, **expected)
    saved = nsbu.json("show")
    has(saved, tokens=roll["tokens"], stress=roll["stress"], injury=roll["injury"])
    assert (
        saved["dice"][{"stealth": "dex", "perception": "wis"}.get(roll["check"], roll["check"])]
        == roll["die"]
    )


def test_a_roll_cannot_spend_what_it_earned(nsbu):
    nsbu.seat("Vic", **D12)
    play(nsbu, SNEAK)
    before = nsbu.files()
    result = nsbu.process("spend-tokens 5")
    assert (result.status, result.out, nsbu.files()) == (1, "", before)
    assert "4 turbo tokens to spend on this roll, but needs 5" in result.err
    assert "nsbu award 1" in result.err


def test_a_flux_session_ends(nsbu):
    nsbu.seat("Vic", rules="flux", dice={"hot": "d20", "tech": "d12"}, tokens=3)
    [sheet] = play(nsbu, "end-session")["characters"]
    has(sheet, mastery={"hot": 1}, tokens=0)
    assert set(sheet["dice"].values()) == {"d4"}


def test_a_friend_pays(nsbu):
    nsbu.seat("Vic", rules="classic", dice={"drive": "d6"})
    nsbu.seat("Pal", rules="classic", tokens=4)
    roll = play(nsbu, "roll drive --dc 5 --faces 3 -c vic", "spend-tokens 4 --from pal")
    has(roll, total=5, passed=True, tokens=0)
    assert nsbu.json("show -c pal")["tokens"] == 0


def test_the_complete_json_of_a_roll(nsbu):
    nsbu.seat("Jennifer Drips", **D12)
    assert nsbu.json(SNEAK)["options"] == [{"goal": "blow-up", "tokens": 4, "chance": "13/20"}]
    assert nsbu.json("spend-tokens 4 --faces 8") == {
        "character": "Jennifer Drips",
        "check": "stealth",
        "chain": [
            {"die": "d12", "face": 10, "boost": 2, "value": 12, "blew_up": True},
            {"die": "d20", "face": 8, "boost": 0, "value": 8, "blew_up": False},
        ],
        "bonus": 0,
        "total": 20,
        "dc": 20,
        "passed": True,
        "critical": False,
        "die": "d20",
        "spent": 4,
        "tokens": 0,
        "spendable": 0,
        "stress": 0,
        "injury": None,
        "real_dice": True,
        "effects": [],
        "offers": [],
        "options": [],
    }

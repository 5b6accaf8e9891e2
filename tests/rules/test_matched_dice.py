"""A book monster rolls the heroes' dice in initiative and contests."""

import pytest


@pytest.fixture
def table(nsbu):
    for name, size in {"Ann": 4, "Bo": 6, "Cy": 10, "Di": 12}.items():
        nsbu.seat(name, rules="5e", dice={"dex": f"d{size}"})
    nsbu.do("villain Goblin")
    return nsbu


def goblins_dice(table):
    rolls = [roll for line in table.play("log") for roll in _rolls(line)]
    return [die["die"] for die in [r for r in rolls if r["character"] == "Goblin"][-1]["chain"]]


def _rolls(answer):
    events = answer if isinstance(answer, list) else answer.get("entries", [answer])
    return [roll for event in events for roll in event["rolls"]]


@pytest.mark.parametrize(
    ("lines", "die"),
    [
        ("turns start", "d6"),
        ("turns start --ask", "d6"),
        ("turns start --who cy,di; turns add goblin", "d6"),
        ("roll initiative -c goblin", "d6"),
        ("roll stealth -c ann --vs goblin", "d6"),
        ("roll athletics -c goblin --vs ann", "d4"),
        ("ask stealth -c ann --vs goblin", "d6"),
        ("away ann; turns start", "d10"),
        ("away ann; away bo; away cy; away di; roll initiative -c goblin", "d20"),
        ("roll stealth 12 -c goblin", "d20"),
        ("roll stealth -c goblin --passive", "d20"),
        ("villain Orc; roll stealth -c goblin --vs orc", "d20"),
        ("edit -c goblin --die str=d8; turns start", "d20"),
    ],
)
def test_the_die_that_a_monster_rolls(table, lines, die):
    table.do(lines)
    assert goblins_dice(table)[0] == die


def test_a_blow_up_is_not_kept_even_when_it_is_bought_late(table):
    table.do("edit -c goblin --tokens 5")
    assert "is now" not in table.text("roll initiative -c goblin --faces 6,7")
    table.do("spend 2 -c goblin --faces 2")
    assert goblins_dice(table) == ["d6", "d8", "d10"]
    assert set(table.json("show -c goblin")["dice"].values()) == {"d20"}


def test_copies_keep_the_key_and_the_sheet_says_so(table):
    table.do("villain Grik --like goblin --hp 20; villain Snag --like goblin --die dex=d8")
    assert "it rolls the median of the heroes'" in table.text("show -c grik")
    assert not table.json("show -c snag")["matches_heroes"]


def test_odds_and_previews_use_the_matched_die(table):
    assert table.json("odds initiative -c goblin")["rows"][0]["die"] == "d6"
    assert table.json("odds stealth --dc 12 -c goblin")["rows"][0]["die"] == "d20"
    matched = table.text("explain ann stealth vs goblin")
    table.do("edit -c goblin --die dex=d6")
    assert table.text("explain ann stealth vs goblin") == matched

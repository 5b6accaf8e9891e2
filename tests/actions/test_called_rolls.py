"""Rolls that the GM calls for with `ask`, and how players answer them."""

import pytest

from tests.support.driver import has


@pytest.fixture
def table(nsbu):
    for name in ("Ann", "Jen", "Vic"):
        nsbu.seat(name, rules="classic", tokens=6)
    nsbu.do("use ann; villain Krull --die all=d8")
    return nsbu


def rows(nsbu, place=0):
    return [tuple(row.values()) for row in nsbu.json("ask")["calls"][place]["rows"]]


def states(nsbu, place=0):
    return [row[1] for row in rows(nsbu, place)]


def test_ask_calls_a_check_and_answer_rolls_it(table):
    [call] = table.play("ask jen sneak 8 +1 dis over the wall")[0]["calls"]
    waiting = {"character": "Jen", "state": "waiting", "total": None, "passed": None}
    has(call, check="sneak", dc=8, passed=None, rows=[waiting])
    roll = table.json("answer --faces 3,2")
    has(roll, character="Jen", dc=8, total=3, edge="disadvantage", note="over the wall")
    has(table.json("ask")["calls"][0], id=call["id"], passed=False)
    assert "No check is waiting for anyone" in table.refused("answer")


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("ask sneak 6", ["Ann"]),
        ("ask jen and vic sneak 6", ["Jen", "Vic"]),
        ("ask all sneak 6 the floor gives way", ["Ann", "Jen", "Vic"]),
        ("ask sneak 6 all", ["Ann", "Jen", "Vic"]),
        ("ask everyone to roll sneak 6", ["Ann", "Jen", "Vic"]),
        ("ask jen for a sneak check dc 6", ["Jen"]),
        ("vic ask sneak 6 hide dc", ["Vic"]),
        ("ask jen sneak 6 hide dc the roof falls", ["Jen"]),
        ("ask the party sneak 6 secret dc", ["Ann", "Jen", "Vic"]),
        ("ask everyone but jen sneak 6", ["Ann", "Vic"]),
        ("everyone give me a sneak check dc 6", ["Ann", "Jen", "Vic"]),
    ],
)
def test_who_is_called(table, line, names):
    [call] = table.play(line)[0]["calls"]
    assert (call["dc"], [row["character"] for row in call["rows"]]) == (6, names)


def test_a_group_passes_by_half_and_rows_follow_spends_and_undo(table):
    table.do("ask sneak 3 --who ann,jen; answer ann --faces 1")
    has(table.json("ask")["calls"][0], passed=None)
    assert "0 of 2 passed, so the group fails" in table.text("roll sneak --faces 2 -c jen")
    assert "1 of 2 passed, so the group passes" in table.text("spend-tokens 1")
    assert rows(table) == [("Ann", "rolled", 1, False), ("Jen", "rolled", 3, True)]
    table.do("undo; undo")
    assert rows(table) == [("Ann", "rolled", 1, False), ("Jen", "waiting", None, None)]


def test_one_answer_is_undone_though_another_has_come_since(table):
    table.do("ask sneak 3 --all; answer ann --faces 1; answer jen --faces 3; undo -c ann")
    assert states(table) == ["waiting", "rolled", "waiting"]
    table.do("undo")
    assert states(table) == ["waiting"] * 3
    table.do("redo -c ann; undo; undo")
    assert table.json("ask") == {"calls": []}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("roll sneak --faces 3,2", {"dc": 8, "total": 4}),
        ("roll sneak 2 --faces 3,2", {"dc": 2, "total": 4}),
        ("roll sneak adv -1 --faces 3,2", {"dc": 8, "total": 2}),
        ("answer --adv --faces 3,2", {"dc": 8, "total": 5}),
        ("roll sneak half --all", {}),
        ("roll sneak vs krull --seed 1", {}),
    ],
)
def test_any_roll_of_the_check_answers_and_the_gms_terms_override_the_calls(table, line, expected):
    table.do("ask sneak 8 dis +2")
    has(table.json(line), **expected)
    assert states(table) == ["rolled"]


@pytest.mark.parametrize("line", ["roll wits", "roll sneak secret", "roll sneak -c jen"])
def test_a_roll_of_another_check_leaves_the_call_open(table, line):
    table.do("ask sneak 8")
    has(table.json(line), dc=None)
    assert states(table) == ["waiting"]


@pytest.mark.parametrize(
    "lines",
    [
        "away jen; back jen",
        "injure jen; " * 4 + "stabilize jen; end-scene -c krull",
        "remove jen",
        "end-scene jen",
        "end-session jen",
        "ask --cancel -c jen",
        "ask cancel jen",
        "ask jen wits 4",
    ],
)
def test_what_excuses_a_hero_from_a_call(table, lines):
    table.do(f"ask sneak 8 --who jen,vic; {lines}")
    assert states(table) == ["skipped", "waiting"]
    assert table.json("answer vic --faces 1")["dc"] == 8


def test_the_last_waiting_hero_stays_excused(table):
    table.do("ask jen sneak 8; away jen; back jen")
    assert states(table) == ["skipped"]


def test_a_call_that_replaces_one_says_so(table):
    table.do("ask jen sneak 8")
    assert "replaces Jen's call for Sneak, DC 8" in table.run("ask jen wits 3").err


def test_a_hidden_dc_is_shown_to_players_only_after_the_last_answer(table):
    table.do("ask sneak 77 --hide-dc --who ann,jen")
    assert table.json("answer ann")["dc"] == 77
    assert "DC 77" not in table.text("log --markdown")
    table.do("answer")
    assert "DC 77" in table.text("log --markdown")


def test_cancel_ends_every_call_and_answer_all_rolls_every_one(table):
    table.do("ask jen sneak 8; ask vic wits 2; ask --cancel")
    assert table.json("party")["calls"] == []
    table.do("undo")
    assert "Wits, DC 2: waiting for Vic" in table.text("party")
    assert "Who answers: Jen or Vic?" in table.refused("answer")
    rolls = table.json("answer --all")["rolls"]
    assert {roll["character"]: roll["dc"] for roll in rolls} == {"Jen": 8, "Vic": 2}


def test_in_flux_a_call_holds_the_difficulty(nsbu):
    nsbu.do("new-character Nyx --rules flux; new-character Rook --die wits=d12")
    has(nsbu.json("ask wits hard --all")["calls"][0], dc=None, difficulty="hard")
    has(nsbu.json("answer nyx --faces 1"), dc=5)
    has(nsbu.json("fail wits"), passed=False)
    assert rows(nsbu) == [("Nyx", "rolled", 1, False), ("Rook", "rolled", None, False)]
    assert nsbu.do("ask wits hard; answer --faces 1")["dc"] == 9


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("ask sneak 8 secret", "Use roll.\nTry: nsbu roll sneak --secret --dc 8"),
        ("ask sneak 8 --secret --all", "Use roll."),
        ("ask krull sneak 8", "Only heroes can be asked"),
        ("ask juggling 8", "no check 'juggling'"),
        ("ask sneak 8 --with nothing", "no effect"),
        ("ask jen and vic brawl vs krull", "one against one"),
        ("ask --dc 8", "which check"),
        ("ask --cancel", "No check is waiting"),
        ("turns start ask", "which check"),
        ("turns start wits --ask --secret", "cannot ask players"),
    ],
)
def test_a_bad_call_is_refused(table, line, says):
    assert says in table.refused(line)


def test_a_villain_rolls_now_and_nobody_has_a_verdict_until_the_hero_has(table):
    asked = table.json("ask krull weapons +4 half vs jen tough")
    has(asked["rolls"][0], total=8, passed=None)
    has(asked["calls"][0], check="tough", versus="Krull", dc=None)
    roll = table.json("answer --faces 3")
    has(roll, character="Jen", dc=8, passed=False, injury="superficial")
    has(roll["against"], character="Krull", passed=True)
    has(table.json("spend-tokens 1 --faces 4"), total=8, passed=True, injury=None)
    assert rows(table) == [("Jen", "rolled", 8, True)]
    assert table.json("spend-tokens -c krull")["passed"] is False


def test_a_called_contest_resolves_after_the_villain_rolls_again(table):
    table.do("ask krull brawl half vs jen; ask krull brawl half +5 vs vic")
    has(table.json("answer jen --faces 3"), check="tough", dc=4, passed=False)
    has(table.json("spend-tokens -c krull"), total=9, passed=None)
    has(table.json("answer vic --faces 1"), dc=9)


def test_between_two_heroes_both_are_called(table):
    table.do("ask jen wits vs vic sneak")
    has(table.json("answer vic --faces 3"), passed=None, tokens=6)
    has(table.json("answer --faces 2"), character="Jen", passed=False, tokens=7)
    assert rows(table) == [("Jen", "rolled", 2, False), ("Vic", "rolled", 3, True)]
    assert table.json("end-session vic")["recaps"][0]["rolls"] == 1
    both = table.do("ask jen wits vs ann; answer --all")["rolls"]
    assert sorted(roll["passed"] for roll in both) == [False, True]


def test_a_contest_ends_when_its_villain_has_gone(table):
    table.do("ask krull brawl vs jen; remove krull")
    assert states(table) == ["skipped"]


def test_initiative_fills_in_as_the_heroes_answer(table):
    started = table.json("turns start wits half --ask")
    assert [tuple(each.values()) for each in started["order"]][:2] == [("Krull", 4), ("Ann", None)]
    assert "answer --all" in table.refused("next")
    table.do("edit --bonus wits=9 -c vic; answer vic; away ann; answer --all")
    order = table.json("turns")
    assert [each["character"] for each in order["order"]] == ["Vic", "Krull", "Jen", "Ann"]
    assert (order["current"], table.json("next")["current"]) == ("Vic", "Krull")
    table.do("turns start wits --ask; turns end")
    assert table.json("party")["calls"] == []


def test_a_villain_who_is_away_is_in_no_group_or_order(table):
    table.do("villain Dragon --away; villain Goon --count 2; away goon-2")
    for line in ("roll tough --who villains", "roll tough --who goons,krull"):
        assert {roll["character"] for roll in table.json(line)["rolls"]} == {"Goon 1", "Krull"}
    assert "Dragon" not in table.text("turns start wits") + table.text("log --markdown")
    assert "nsbu back -c dragon" in table.refused("turns add dragon")
    assert "turns add" in table.text("back dragon")
    assert "Dragon" in table.text("turns add dragon")
    table.do("away dragon; remove villains")
    assert "Dragon" not in table.text("turns")
    assert [each["name"] for each in table.json("party")["villains"]] == ["Dragon", "Goon 2"]


def test_the_tables_own_counters(table):
    table.play(
        "track alarm 0/6 table", "track doom 1 table secret", "alarm +2", "doom +1", "alarm +9"
    )
    counters = {"alarm": {"value": 6, "max": 6}, "doom": {"value": 2, "secret": True}}
    assert table.json("party")["counters"] == counters
    assert "doom" not in table.text("log --markdown")
    assert table.do("undo; track doom 5 --table")["counters"]["alarm"]["value"] == 2
    assert "doom 5 (secret)" in table.text("party")
    assert [*table.json("track doom --remove")["counters"]] == ["alarm"]
    assert "--table" in table.refused("track hp 3 --secret")
    assert "Ann has no counter" in table.refused("track alarm +1 -c ann")


def test_a_called_contest_that_the_gm_rolls_is_answered(table):
    table.do("ask krull brawl vs jen; roll brawl vs vic -c jen; roll tough vs vic -c jen")
    assert states(table) == ["waiting"]
    roll = table.json("roll brawl vs jen -c krull --faces 2 --their-faces 3")
    has(roll["against"], total=3, passed=True)
    assert rows(table) == [("Jen", "rolled", 3, True)]


def test_the_last_call_settled_is_shown_under_the_heros_present_name(table):
    table.do("ask jen sneak 8; ask vic wits 2; answer vic; answer jen; edit --name Joy -c jen")
    [call] = table.json("ask")["calls"]
    assert (call["check"], call["rows"][0]["character"]) == ("sneak", "Joy")


def test_a_calls_effects_stay_and_a_bonus_replaces_its_extra_dice(table):
    table.do("gain burglar; ask sneak 8 +1d4 --with burglar")
    has(table.json("roll sneak +1 --faces 2"), total=3, effects=["Burglar"])


def test_nobody_who_is_away_is_called(table):
    table.do("away jen; away krull")
    assert "Jen is away" in table.refused("ask jen sneak 8")
    assert "Krull is away" in table.refused("ask vic brawl vs krull")


def test_a_side_whose_roll_has_closed_gets_its_verdict(table):
    table.do("ask jen wits vs vic sneak; answer vic --faces 3; roll hot -c vic; answer --faces 2")
    assert rows(table) == [("Jen", "rolled", 2, False), ("Vic", "rolled", 3, True)]


def test_a_new_order_ends_the_call_for_the_old_one(table):
    table.do("turns start wits --ask; turns start --order jen,vic")
    assert table.json("next")["current"] == "Vic"


def test_a_heros_own_counter_comes_before_the_tables_and_keeps_its_maximum(table):
    table.do("track heat 0/6 --table; track heat 1/3 -c ann; track heat 2")
    assert table.json("party")["counters"] == {"heat": {"value": 0, "max": 6}}
    assert table.json("show")["counters"] == {"heat": {"value": 2, "max": 3}}

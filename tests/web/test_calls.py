"""Calls, joining and buying, through the players' key."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.driver import has

MARKUP = "[red]<b>../x *y* $(z)"


@pytest.fixture
def table(nsbu):
    for name in ("Jen", "Vic"):
        nsbu.seat(name, rules="classic", tokens=6)
    nsbu.do("use jen; villain Krull --die all=d8; villain Dragon --away; villain Sleeper")
    return nsbu


def call_id(nsbu, line):
    return nsbu.json(f"ask {line}")["calls"][0]["id"]


def refusal(nsbu, served, route, **body):
    before, answer = nsbu.files(), served.post(route, **body)
    assert nsbu.files() == before
    return answer.status_code, answer.json()["code"]


def test_a_call_shows_its_chance_and_two_answers_at_once_roll_once(table, served):
    call = call_id(table, "sneak 4")
    has(served.table()["characters"][0]["call"], words="Sneak, DC 4", chance="25%")
    with ThreadPoolExecutor() as phones:
        answers = phones.map(lambda _: served.post("answer", character="Jen", call=call), "ab")
    assert sorted(answer.status_code for answer in answers) == [200, 409]


def test_the_chance_of_a_defense_is_against_the_villains_total(table, served):
    call_id(table, "krull brawl half -1 vs jen")
    has(served.table()["characters"][0]["call"], chance="50%")
    call_id(table, "jen brawl vs krull tough half -1")
    has(served.table()["characters"][0]["call"], chance="25%")


def test_a_stale_or_foreign_call_is_refused(table, served):
    old, _ = call_id(table, "sneak 4"), call_id(table, "wits 4")
    assert refusal(table, served, "answer", character="Jen", call=old) == (409, "stale-call")
    assert refusal(table, served, "answer", character="Vic", call=_) == (409, "stale-call")


def test_a_hidden_dc_is_in_nothing_before_the_result(table, served):
    call = call_id(table, "sneak 137 --hide-dc")
    seen = served.table()
    has(seen["characters"][0]["call"], words="Sneak", chance=None)
    has(seen["calls"][0], dc=None)
    assert "DC 137" not in json.dumps(seen) + table.text("log --markdown")
    assert served.post("answer", character="Jen", call=call).json()["dc"] == 137


def test_a_player_adds_to_a_call_and_changes_none_of_it(table, served):
    table.do("gain burglar")
    call = call_id(table, "tough 9 dis")
    assert refusal(table, served, "answer", character="Jen", call=call, take_half=True)[0] == 422
    roll = served.post("roll", character="Jen", check="tough", dc=1, harmless=True, bonus=9).json()
    has(roll, dc=9, edge="disadvantage", bonus=0, call=call)
    assert roll.keys().isdisjoint({"harmless", "player_chose"})
    call = call_id(table, "sneak 9")
    answer = served.post("answer", character="Jen", call=call, effects=["Burglar"], take_half=True)
    has(answer.json(), dc=6, total=2)


def test_a_dc_that_a_player_chose_says_so_until_the_gm_names_one(table, served):
    roll = served.post("roll", character="Jen", check="tough", dc=99, harmless=True).json()
    words = "player chose the DC and harmless"
    assert words in roll["details"]
    for line in ("spend-tokens", "log", "log --markdown"):  # A long chain wraps the line.
        assert words in " ".join(table.text(line).split())
    assert table.json("verdict 3")["player_chose"] == ["harmless"]


def test_a_player_meets_only_a_villain_who_is_in_the_fight(table, served):
    table.do("villain Fallen; turns start --order jen,vic,krull,fallen" + "; injure fallen" * 4)
    assert served.table()["foes"] == ["Krull"]
    names = ("Dragon", "Sleeper", "Fallen", "Nobody", "Vic", "krull.json", "krull wits")
    answers = [served.post("roll", character="Jen", check="brawl", versus=name) for name in names]
    assert {(answer.status_code, answer.text) for answer in answers} == {(404, answers[0].text)}
    theirs = served.post("roll", character="Jen", check="brawl", versus="Krull").json()["against"]
    assert (theirs["check"], theirs.keys() & {"tokens", "injury", "die"}) == ("tough", set())


def test_players_see_the_tables_counters_but_for_the_secret_and_move_none(table, served):
    table.do("track alarm 1/6 --table; track doom 3 --table --secret")
    seen = served.table()
    assert (seen["counters"], "doom" in json.dumps(seen)) == (
        {"alarm": {"value": 1, "max": 6}},
        False,
    )
    assert refusal(table, served, "track", character="Jen", name="alarm", by=1)[0] == 422


def test_a_guest_joins_the_tables_game_and_does_not_become_active(table, served):
    table.do("edit --house-rule ties_pass=false --all")
    abilities = [{"name": "Lucky"}, {"name": "Trained", "on": "drive"}]
    sheet = served.post("join", name=MARKUP, catchphrase=MARKUP, abilities=abilities).json()
    has(sheet, rules="classic", tokens=0, house_rules={"ties_pass": False})
    assert [effect["name"] for effect in sheet["effects"]] == ["Lucky", "Trained"]
    assert (table.json("party")["active"], "red-b-x-y-z.json" in table.sheets()) == ("Jen", True)
    assert f'"{sheet["catchphrase"]}"' in table.text(["show", sheet["name"]])
    table.do("undo")
    assert len(served.table()["characters"]) == 2
    said = served.stop()
    assert ("[red]<b>" in said, "has joined" in said) == (True, True)


def test_a_bad_hero_is_refused(table, served):
    def picks(*names):
        return {"name": "Ann", "abilities": [{"name": name} for name in names]}

    bodies = [
        ({"name": "jen"}, "name-taken"),
        ({"name": "Everyone"}, "name-taken"),
        ({"name": "krull.json"}, "name-taken"),
        ({"name": " "}, "bad-value"),
        ({"name": "Ann\x1b[2J"}, "bad-value"),
        ({"name": "Ann", "catchphrase": "\u202eyes"}, "bad-value"),
        (picks("Grit", "Lucky", "Loyal", "Hacker"), "too-large"),
        (picks("Grit", "Grit"), "name-taken"),
        (picks("Suit Up"), "locked"),
        (picks("Trained"), "needs-skill"),
        ({"name": "Ann", "abilities": [{"name": "Mastery", "on": "hot"}]}, "locked"),
        (picks("Laser Eyes"), "unknown-effect"),
        ({"name": "Ann", "abilities": [{"name": "Grit", "on": "hot"}]}, "does-not-apply"),
        ({"name": "Ann", "abilities": [{"name": "Grit", "does": "dc -9"}]}, "bad-value"),
        ({"name": "Ann", "scores": [10] * 6}, "other-game"),
        ({"name": "Ann", "tokens": 9}, "bad-request"),
    ]
    for body, code in bodies:
        assert refusal(table, served, "join", **body) == (422, code), body
    assert served.post("join", name="Dragon").text == served.post("join", name="Jen").text


def test_the_door_names_the_game_and_closes(nsbu, served):
    scores = {"scores": [10, 16, 10, 10, 10, 10], "level": 5, "proficient": ["stealth"]}
    assert served.post("join", name="Mara", **scores).json()["bonuses"]["stealth"] == 6
    served.stop()
    served.start("--rules", "flux")
    assert served.table()["joining"]["game"] == "flux"
    nsbu.do("remove mara")
    assert {served.post("join", name=f"Guest {n}").json()["rules"] for n in range(12)} == {"flux"}
    assert refusal(nsbu, served, "join", name="Late") == (403, "forbidden")
    nsbu.do("undo")
    served.stop()
    served.start("--no-join")
    assert (served.table()["joining"], served.post("join", name="Late").status_code) == (None, 403)


def test_a_player_buys_from_the_catalogue_at_its_price(table, served):
    for skill in ("wits", "tech", "sneak"):  # Her free picks.
        has(served.post("buy", character="Jen", name="Trained", on=skill).json(), tokens=6)
    has(served.post("buy", character="Jen", name="Trained", on="drive").json(), tokens=4)
    [trained] = [
        each for each in served.table()["characters"][0]["shop"] if each["name"] == "Trained"
    ]
    assert "drive" not in trained["skills"]
    for name, on, code in [
        ("Suit Up", None, "locked"),
        ("Jetpack", None, "unknown-effect"),
        ("Grit, Lucky", None, "unknown-effect"),
        ("Grit", "hot", "does-not-apply"),
        ("Trained", "drive,hot", "needs-skill"),
        ("Trained", "drive", "name-taken"),
    ]:
        assert refusal(table, served, "buy", character="Jen", name=name, on=on) == (422, code)


def test_a_player_attacks_and_sees_the_ac_and_the_damage_but_never_the_hp(nsbu, served):
    nsbu.do("new-character Brann --attack axe=+50,3d1; villain Ogre --hp 7919 --ac 11")
    nsbu.do("villain Imp --die all=d4")
    nsbu.do("turns start --order brann,ogre,imp")
    assert served.table()["targets"] == ["Ogre"]
    roll = served.post("roll", character="Brann", check="axe", versus="Ogre", dc=1).json()
    has(roll, dc=11, target="Ogre")
    left = nsbu.json("show ogre")["counters"]["hp"]["value"]
    assert left == 7919 - (roll["damage"] or 0)
    seen = json.dumps([roll, served.table()]) + nsbu.text("log --markdown")
    assert ("/7919" in seen, f": {left}" in seen) == (False, False)
    assert refusal(nsbu, served, "roll", character="Brann", check="str", damage="1d6")[0] == 422


def test_a_player_gives_only_what_is_for_an_ally(table, served):
    table.do("gain Inspiring; gain Tip --does 'tokens 1' --uses 1; roll wits 1 --faces 2")
    giving = {"character": "Jen", "roll": served.table()["characters"][0]["roll"]["id"]}
    assert refusal(table, served, "invoke", **giving, name="Tip", **{"for": "Vic"})[0] == 403
    assert (
        refusal(table, served, "invoke", **giving, name="Inspiring", **{"for": "Krull"})[0] == 404
    )
    assert served.post("invoke", **giving, name="Inspiring", **{"for": "Vic"}).is_success
    has(table.json("show vic"), tokens=7)


def test_an_effect_that_takes_half_drops_no_called_disadvantage(table, served):
    table.do("gain 'Nerves of Steel'")
    answering = {"character": "Jen", "effects": ["Nerves of Steel"]}
    assert (
        refusal(table, served, "answer", **answering, call=call_id(table, "wits 2 dis"))[0] == 422
    )
    assert served.post("answer", **answering, call=call_id(table, "wits 2")).json()["took_half"]


def test_a_player_answers_with_no_gift_that_is_the_gms_and_with_no_contest(table, served):
    table.do("gain Tip --does 'tokens 1' --when invoked; turns start --order jen,krull")
    call = call_id(table, "brawl 9")
    assert refusal(table, served, "answer", character="Jen", call=call, effects=["Tip"])[0] == 403
    assert served.post("roll", character="Jen", check="brawl", versus="Krull").is_success
    assert served.post("answer", character="Jen", call=call).json()["dc"] == 9


def test_an_attack_at_another_than_the_gm_named_leaves_the_call_waiting(nsbu, served):
    nsbu.do("new-character Brann --attack axe=+5,1; villain Ogre --ac 19; villain Imp --ac 2")
    nsbu.do("turns start --order brann,ogre,imp")
    for line, is_answered in {"axe vs ogre": False, "axe vs imp": True, "axe": True}.items():
        call = call_id(nsbu, line)
        roll = served.post("roll", character="Brann", check="axe", versus="Imp").json()
        assert (roll["target"], roll.get("call") == call) == ("Imp", is_answered)

"""What a player can do on their turn, in a rest and on joining, through the server."""

import pytest

from tests.support.driver import has
from tests.support.serving import Served


@pytest.fixture
def served(nsbu):
    server = Served().start("--real-dice")
    yield server
    assert "Traceback" not in server.stop()
    server.client.close()


@pytest.fixture
def fight(nsbu):
    nsbu.play("new wizard Wyn", "new rogue Pip", "add a troll", "turns start --order pip,wyn,troll")
    return nsbu


def hero(served, name):
    return next(each for each in served.table()["characters"] if each["name"] == name)


def actions(served, name):
    return {each["words"]: each for each in hero(served, name)["turn_actions"]}


def press(served, name, button, **more):
    answer = served.post(button["route"], character=name, **button["body"], **more)
    assert answer.status_code == 200, answer.text
    return answer.json()


def effects(nsbu, name):
    return [each["name"] for each in nsbu.json(f"show -c {name}")["effects"]]


def test_only_whoever_has_the_turn_ends_it(fight, served):
    has(hero(served, "Wyn"), has_turn=False, end_turn=None, turn_actions=[])
    has(served.post("next", character="Wyn").json(), error="It is not Wyn's turn.")
    press(served, "Pip", hero(served, "Pip")["end_turn"])
    assert served.post("next", character="Pip").status_code == 422
    press(served, "Wyn", hero(served, "Wyn")["end_turn"])
    has(served.post("next", character="Troll").json(), code="unknown-character")
    has(fight.json("turns"), current="Troll", round=1)


def test_only_the_gm_sees_the_turn_start_that_a_player_caused(fight, served):
    fight.play("troll takes 15 damage", "next")
    answer = served.post("next", character="Wyn").text
    assert "regenerat" not in (answer + str(served.table())).lower()
    assert [line["words"] for line in served.table()["feed"][0]["story"]] == [
        "Round 1, Troll's turn"
    ]
    has(fight.json("turns")["turn_start"], character="Troll", regenerated=10)
    assert "Troll regenerates 10" in fight.text("turns")
    fight.do("next")
    assert "turn_start" not in fight.json("turns")


def test_regeneration_is_hidden_however_the_turn_arrives(fight, served):
    fight.play("troll takes 15 damage", "next")
    assert "Troll regenerates 10" in fight.text("remove wyn")
    assert "Troll" not in [line["name"] for line in served.table()["feed"][0]["story"]]


def test_a_note_does_not_use_the_action_but_stabilizing_does(fight, served):
    fight.do("track hp 0 -c wyn")
    served.post("roll", character="Pip", check="medicine", note="to stabilize Wyn")
    press(served, "Pip", actions(served, "Pip")["Stabilize Wyn"])
    assert actions(served, "Pip") == {}


def test_a_latecomer_does_not_give_back_the_action(fight, served):
    fight.do("next; next; next")
    press(served, "Pip", actions(served, "Pip")["Dodge"])
    fight.do("villain goblin; turns add goblin")
    assert actions(served, "Pip") == {}


def test_players_are_told_when_an_attack_was_not_against_the_ac(fight, served):
    fight.do("roll shortbow vs troll --dc 5 -c pip")
    has(served.table()["feed"][0]["rolls"][0], dc=5, overrides_ac=True)


@pytest.mark.parametrize(
    ("words", "holder", "gained"), [("Dodge", "pip", "Dodging"), ("Help Wyn", "wyn", "Helped")]
)
def test_a_turn_has_one_action_and_standing_is_free(fight, served, words, holder, gained):
    fight.do("gain Prone -c pip")
    offered = actions(served, "Pip")
    assert [*offered] == ["Stand up", "Dodge", "Help Wyn"]
    assert served.post("take_action", character="Wyn", name="dodge").status_code == 422
    press(served, "Pip", offered[words])
    assert gained in effects(fight, holder)
    assert [*actions(served, "Pip")] == ["Stand up"]
    assert "has used" in served.post("take_action", character="Pip", name="dodge").text
    press(served, "Pip", offered["Stand up"])
    assert "Prone" not in effects(fight, "pip")
    fight.do("next; next; next")
    assert "Dodging" not in effects(fight, "pip")
    assert "Dodge" in actions(served, "Pip")


@pytest.mark.parametrize(
    ("setup", "body"),
    [
        ("gain Stunned -c pip", {"name": "dodge"}),
        ("turns end", {"name": "dodge"}),
        ("gain Prone -c pip; gain Grappled -c pip", {"name": "stand"}),
        ("turns", {"name": "stand"}),
        ("turns", {"name": "fly"}),
        ("turns", {"name": "help"}),
        ("turns", {"name": "help", "for": "Pip"}),
        ("turns", {"name": "help", "for": "Troll"}),
        ("turns", {"name": "stabilize", "for": "Wyn"}),
        ("away wyn", {"name": "help", "for": "Wyn"}),
    ],
)
def test_an_action_that_is_not_allowed_is_neither_offered_nor_taken(fight, served, setup, body):
    fight.do(setup)
    before = fight.files()
    assert body not in [each["body"] for each in actions(served, "Pip").values()]
    assert served.post("take_action", character="Pip", **body).status_code in (404, 422)
    assert fight.files() == before


def test_a_late_spend_on_medicine_stabilizes_and_settles_the_death_save(fight, served):
    fight.do("edit --tokens 20 --all; track hp 0 -c wyn; roll death-save --faces 3 -c wyn")
    old_save = hero(served, "Wyn")["roll"]["id"]
    roll = press(served, "Pip", actions(served, "Pip")["Stabilize Wyn"], faces=[1])
    has(roll, check="medicine", dc=10, passed=False)
    has(hero(served, "Wyn"), stable=False, death_saves={"passes": 0, "failures": 1})
    assert actions(served, "Pip") == {}
    for faces in ([5], [7]):  # The d4 and then the d6 are bought up to a blow-up.
        roll = served.post("spend", character="Pip", roll=roll["id"], tokens="blow-up", faces=faces)
        roll = roll.json()
    has(roll, passed=True)
    has(hero(served, "Wyn"), stable=True, roll=None)
    assert served.post("spend", character="Wyn", roll=old_save, tokens=1).status_code == 409


def test_the_gms_stabilize_settles_the_death_save_too(fight, served):
    fight.do("gain Again --does reroll -c wyn; track hp 0 -c wyn; roll death-save --faces 3 -c wyn")
    fight.do("stabilize -c wyn")
    has(hero(served, "Wyn"), roll=None)
    assert "no roll that can still be changed" in fight.refused("invoke again -c wyn")


@pytest.mark.parametrize("healing", ["wyn hp 3", "sera casts cure wounds on wyn"])
def test_healing_settles_the_death_save(fight, served, healing):
    fight.play("new cleric Sera")
    fight.do("gain Again --does reroll -c wyn; edit --tokens 20 --all; track hp 0 -c wyn")
    fight.do("roll death-save --faces 3 -c wyn")
    old_save = hero(served, "Wyn")["roll"]["id"]
    fight.play(healing)
    has(hero(served, "Wyn"), roll=None)
    assert "no roll that can still be changed" in fight.refused("invoke again -c wyn")
    assert served.post("spend", character="Wyn", roll=old_save, tokens=1).status_code == 409


def test_a_dying_hero_ends_the_turn_only_after_the_death_save(fight, served):
    fight.do("track hp 0 -c wyn; next")
    has(hero(served, "Wyn"), has_turn=True, end_turn=None)
    has(served.post("next", character="Wyn").json(), error="Wyn must roll a death save first.")
    served.post("roll", character="Wyn", check="death-save", faces=[12]).raise_for_status()
    press(served, "Wyn", hero(served, "Wyn")["end_turn"])
    fight.do("next; track hp 0 -c pip")  # Pip falls during her own turn.
    press(served, "Pip", hero(served, "Pip")["end_turn"])


@pytest.mark.parametrize("later", ["next; next; next", "turns end; rest --short --all"])
def test_unused_help_ends(fight, served, later):
    press(served, "Pip", actions(served, "Pip")["Help Wyn"])
    fight.do(later)
    assert "Helped" not in effects(fight, "wyn")


def test_a_healing_effect_replaces_its_spell_and_heals_its_holder(nsbu, served):
    nsbu.play("new cleric Sera", "sera hp 1")
    sera = hero(served, "Sera")
    assert "Cure Wounds" not in [each["name"] for each in sera["casting"]["spell_list"]]
    has(sera["powers"][0], name="Cure Wounds", allies=["Sera"])
    answer = served.post("invoke", character="Sera", name="Cure Wounds", **{"for": "Sera"}).json()
    assert (answer["title"], answer["counters"]["hp"]["value"] > 1) == ("Cure Wounds", True)


def test_a_death_save_and_a_medicine_check_say_what_they_did(fight, served):
    fight.do("track hp 0 -c wyn; roll death-save --faces 1 -c wyn")
    words = "A 1 counts as two failures. Three failures kill you."
    has(hero(served, "Wyn")["roll"], outcome_words=words)
    roll = press(served, "Pip", actions(served, "Pip")["Stabilize Wyn"], faces=[1])
    has(roll, outcome_words="Wyn is still dying.")


def test_helpful_conditions_are_marked(fight, served):
    fight.do(
        "; ".join(f"gain {c} -c pip" for c in ("Bless", "Bane", "Dodging", "Prone", "Charmed"))
    )
    has(hero(served, "Pip"), helpful=["Bless", "Dodging"])


def test_a_rest_outlasts_the_feed(fight, served):
    fight.do("turns end; track hp 1 -c wyn; rest --short --all" + "; note Talk" * 21)
    assert hero(served, "Wyn")["rest"]["hit_die"]


def test_a_death_save_is_made_once_on_the_heros_own_turn(fight, served):
    def save():
        is_offered = hero(served, "Wyn")["may_roll_death_save"]
        answer = served.post("roll", character="Wyn", check="death-save", faces=[12])
        assert is_offered == (answer.status_code == 200)
        return is_offered

    fight.do("track hp 0 -c wyn")
    assert not save()
    fight.do("next; roll death-save --secret --faces 5 -c wyn")
    assert [save(), save()] == [True, False]
    fight.do("undo")
    assert save()
    fight.do("villain Rat --like rat; turns add rat")
    assert not save()
    fight.do("turns end")
    assert save()


def test_a_due_save_is_a_button_unless_it_is_secret(fight, served):
    fight.do("gain Concentrating -c wyn; edit --hp 200 -c wyn")
    fight.do("roll claw vs wyn --secret --faces 19 -c troll")
    assert actions(served, "Wyn") == {}
    fight.do("track hp -30 -c wyn")
    [button] = actions(served, "Wyn").values()
    has(press(served, "Wyn", button), check="con-save", dc=15)
    assert actions(served, "Wyn") == {}


def test_a_guest_who_joins_during_turns_rolls_for_a_place(nsbu, served):
    nsbu.play("new wizard Wyn", "new rogue Pip")
    nsbu.do("roll initiative --faces 1 -c wyn; roll initiative --faces 2 -c pip; turns start; next")
    served.post("join", name="Zed", like="rogue").raise_for_status()

    def order():
        return [each["character"] for each in nsbu.json("turns")["order"]]

    assert order() == ["Pip", "Wyn", "Zed"]
    call = hero(served, "Zed")["call"]
    has(call, check="initiative")
    assert served.table()["turns"]["is_settled"]
    served.post("answer", character="Zed", call=call["id"], faces=[4, 5]).raise_for_status()
    assert order() == ["Zed", "Pip", "Wyn"]
    has(nsbu.json("turns"), current="Wyn")
    served.post("join", name="Yan", like="rogue").raise_for_status()
    has(nsbu.json("next"), current="Yan")


def test_hit_dice_heal_from_a_short_rest_until_the_next_fight(nsbu, served):
    nsbu.do("game 5e")
    served.post("join", name="Zed", hp=30, level=3).raise_for_status()
    nsbu.do("track hp 5 -c zed")
    has(hero(served, "Zed"), rest=None, hit_die="d8")
    assert served.post("spend_hit_die", character="Zed").status_code == 422
    nsbu.do("rest --short --all")
    for hp in (13, 21):
        press(served, "Zed", hero(served, "Zed")["rest"]["hit_die"], faces=[8])
        has(nsbu.json("show -c zed")["counters"]["hp"], value=hp)
    for ending in ("turns start; turns end", "scene Later", "rest --all; track hp 5 -c zed"):
        nsbu.do(f"rest --short --all; {ending}")
        has(hero(served, "Zed"), rest=None)
        assert served.post("spend_hit_die", character="Zed").status_code == 422
    nsbu.do("track hit-dice 0 -c zed; rest --short --all")
    has(hero(served, "Zed")["rest"], hit_die=None)
    assert hero(served, "Zed")["rest"]["words"].endswith("You have no hit dice left.")


def test_a_guest_has_a_hit_die_and_ranged_weapons(nsbu, served):
    nsbu.do("game 5e")
    names = ("Longbow", "Light Crossbow", "Elbow", "Bow Staff")
    attacks = dict.fromkeys(names, "+4,1d8") | {"Rock": "+2,1d4,ranged"}
    zed = served.post("join", name="Zed", hit_die="d10", attacks=attacks).json()
    assert zed["hit_die"] == "d10"
    ranged = [name for name, attack in zed["attacks"].items() if attack.get("ranged")]
    assert ranged == ["longbow", "light-crossbow", "rock"]
    has(served.post("join", name="Yan", hit_die="d7").json(), field="hit_die")


def test_picks_that_are_left_are_free_later(nsbu, served):
    nsbu.do("game classic")
    served.post(
        "join", name="Zed", abilities=[{"name": "Trained", "on": "wits"}]
    ).raise_for_status()
    nsbu.do("award 2 -c zed; buy Studied --on wits -c zed")
    has(hero(served, "Zed"), free_picks=2, tokens=0)
    assert {each["cost"] for each in hero(served, "Zed")["shop"]} == {0}
    for skill, status in (("tech", 200), ("hot", 200), ("drive", 422)):
        assert served.post("buy", character="Zed", name="Trained", on=skill).status_code == status
    has(hero(served, "Zed"), free_picks=0, tokens=0, shop=[])


def test_a_roll_is_no_longer_own_dice_once_nsbu_throws(nsbu, served):
    nsbu.do("game classic")
    for name in ("Zed", "Yan"):
        served.post("join", name=name).raise_for_status()
    nsbu.do("award 9 -c yan")
    roll = served.post("roll", character="Zed", check="wits", dc=6, faces=[3]).json()
    assert roll["own_dice"]
    paid = served.post(
        "spend", character="Zed", roll=roll["id"], tokens=2, **{"from": "Yan"}
    ).json()
    assert len(paid["chain"]) > 1
    assert not any(map(paid.get, ("own_dice", "real_dice")))

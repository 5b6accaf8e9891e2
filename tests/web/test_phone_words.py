"""The sentences that the server gives a phone."""

import pytest

from nsbu_cli.rules.games.catalogue import load_catalogue
from nsbu_cli.rules.games.definitions import CHECK_USES, GAMES, SAVES
from nsbu_cli.rules.sheets.effects import parse_effect
from nsbu_cli.views.effect_sentences import describe_catalogue_entry, describe_effect
from tests.support.driver import has


def hero(served, name):
    return next(each for each in served.table()["characters"] if each["name"] == name)


def play(nsbu, lines):
    assert [answer for answer in nsbu.play(*lines.split("; ")) if "error" in answer] == []


def alerts_after(served, act):
    cursor = served.news()["cursor"]
    act()
    changes = served.news(after=cursor, wait=5)["changes"]
    return [(alert["name"], alert["words"]) for change in changes for alert in change["alerts"]]


@pytest.fixture
def jack(nsbu, served):
    nsbu.do("new-character Liv --rules classic --tokens 20; new-character Jack --rules classic")
    return nsbu


@pytest.fixture
def sera(nsbu, served):
    nsbu.do("new-character Bo --like fighter; new-character Sera --like cleric")
    return nsbu


@pytest.mark.parametrize(
    ("game", "name", "sentences"),
    [
        ("classic", "Burglar", "Sneak checks are 3 easier when breaking in."),
        ("classic", "Trained", "Checks of one skill that you pick are 1 easier."),
        (
            "classic",
            "Inspiring",
            "After you pass a check, give an ally 1 token. That ends the roll.",
        ),
        ("5e", "Bane", "Saves and your attacks get -1d4. It lasts until the scene ends."),
        ("5e", "Deafened", "You cannot hear. The GM applies it."),
    ],
)
def test_an_effect_is_described_in_sentences(game, name, sentences):
    assert describe_catalogue_entry(load_catalogue(game).entries[name]) == sentences


def test_an_effects_own_text_stays_text():
    effect = parse_effect({"name": "X", "does": "reroll", "on": "hot", "text": "my {checks}!"})
    assert describe_effect(effect) == "Roll a check again. My {checks}! It is for Hot checks."


def test_every_check_and_ability_is_explained(jack, served):
    checks = {check for game in GAMES.values() for check in (*game.dice, *game.checks)}
    assert checks == {*CHECK_USES, *SAVES}
    listings = served.table()["listings"]
    assert (listings["Grit"]["group"], listings["Marauders: +10"]["group"]) == (
        "Fighting",
        "Marauders",
    )


def test_help_says_that_it_buys_only_a_blow_up(jack, served):
    jack.text("roll wits 6 --faces 3 -c jack")
    [choice] = hero(served, "Jack")["roll"]["choices"]
    assert choice["payer_words"].startswith("Pay 2 tokens to blow up to a d6. Paying up to ")


def test_a_roll_says_what_it_waits_for(jack, served):
    has(
        served.post("roll", character="Jack", check="hot").json(),
        verdict_words="Waiting for the GM",
    )
    jack.text("turns start wits")
    assert hero(served, "Jack")["roll"]["verdict_words"] == "For the turn order"


@pytest.mark.parametrize(
    ("terms", "warns"), [("9", True), ("9 hide dc", True), ("9 harmless", False)]
)
def test_a_fatal_check_has_a_warning(jack, served, terms, warns):
    def warned():
        return [each["check"] for each in hero(served, "Jack")["buttons"] if each["warning"]]

    jack.do("injure jack; injure jack")
    assert warned() == []
    jack.do(f"injure jack; ask jack tough {terms}")
    assert warned() == ["tough"]
    assert bool(hero(served, "Jack")["call"]["warning"]) is warns
    has(hero(served, "Jack")["health"], words="Adrenalized injury", fraction=0.25, is_down=False)


def test_harm_from_a_roll_is_an_alert(jack, served):
    told = alerts_after(served, lambda: jack.text("roll tough 9 --faces 1 -c jack"))
    assert told == [("Jack", "You fail Tough: superficial injury.")]


def test_a_lender_sees_sizes_and_hears_of_growth(jack, served):
    play(jack, "edit liv --die hot=d8; liv gain Gift --does lend-die --for ally --uses 1")
    assert hero(served, "Liv")["powers"][0]["dice_choices"][0] == {"name": "hot", "words": "Hot d8"}
    play(jack, "liv invoke gift --for jack --using hot")
    told = alerts_after(served, lambda: jack.text("roll hot 5 --faces 8,2 -c jack"))
    assert told == [("Liv", "Your Hot die grows to a d10, thanks to a friend.")]


def test_the_reason_for_no_foe_reveals_no_villain(sera, served):
    nobody = served.table()["no_foe_words"]
    sera.do("add a goblin")
    assert served.table()["no_foe_words"] == nobody
    sera.do("turns start --order sera,goblin")
    has(served.table(), foes=["Goblin"], no_foe_words=None)
    play(sera, "goblin takes 50")
    has(served.table(), foes=[], no_foe_words="Every foe that you have met is down.")


def test_a_caster_is_told_what_a_spell_did(sera, served):
    served.stop()
    served.start("--real-dice")
    play(sera, "bo takes 20; add an ogre; turns start --order sera,ogre")
    cast = {"character": "Sera", "spell": "cure wounds", "targets": ["Bo"], "faces": [4]}
    healed = served.post("cast", **cast).json()
    assert healed["title"] == "Sera casts Cure Wounds on Bo"
    assert healed["lines"][-1].startswith("Bo regains 6 hp, and now has ")
    cast |= {"spell": "guiding bolt", "targets": ["Ogre"], "faces": [19]}
    [line] = served.post("cast", **cast).json()["lines"]
    assert line.startswith("Ogre is hit (")
    assert "4d6 radiant; the dice show" in line
    spells = {each["name"]: each for each in hero(served, "Sera")["casting"]["spell_list"]}
    has(
        spells["Healing Word"],
        about="It heals 1d4+2 hit points.",
        aims_at="friends",
        most_targets=1,
    )
    assert spells["Bless"]["about"].endswith("Bless: Saves and your attacks get +1d4.")


def test_a_villains_damage_dice_are_not_shown(sera, served):
    play(sera, "villain Imp --attack 'Hex=wis save 30,7d2'; imp hex vs bo")
    words = hero(served, "Bo")["roll"]["damage_words"]
    assert "damage" in words
    assert "7d2" not in words


def test_a_short_rest_is_announced(sera, served):
    play(sera, "bo takes 5")
    told = alerts_after(served, lambda: play(sera, "short rest all"))
    assert sorted(told) == [(name, "You take a short rest.") for name in ("Bo", "Sera")]
    assert hero(served, "Bo")["rest"]["hit_die"]
    assert alerts_after(served, lambda: served.post("spend_hit_die", character="Bo")) == []


def test_the_end_of_a_flux_night(nsbu, served):
    nsbu.do("new-character Rook --rules flux --tokens 3; roll hot 2 --faces 4,2")
    assert "your 3 Flux tokens" in hero(served, "Rook")["reminder"]
    has(hero(served, "Rook"), ending=None)
    nsbu.text("end-session --all --yes")
    has(hero(served, "Rook"), reminder=None)
    assert hero(served, "Rook")["ending"]["lines"] == [
        "Your dice go back to d4s for the next session.",
        "You lost 3 Flux tokens when the session ended.",
    ]

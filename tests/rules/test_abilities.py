"""Abilities that affect an ally, an opponent or the die itself."""

import pytest

from tests.support.driver import has


@pytest.fixture
def crew(nsbu):
    nsbu.seat("Liv", rules="classic")
    nsbu.seat("Gone", rules="classic", away=True)
    nsbu.seat("Jack", rules="classic", tokens=4, dice={"tech": "d8", "drive": "d12"})
    nsbu.do("use jack; villain Krull")
    return nsbu


def tokens(nsbu):
    return [sheet["tokens"] for sheet in nsbu.json("party")["characters"]]  # Gone, Jack, Liv.


def test_a_medkit_heals_a_friend(crew):
    crew.do("gain Medkit --does heal --uses 2; injure; injure liv")
    crew.play("medkit for liv")
    assert [crew.json(f"show {who}")["injury"] for who in ("jack", "liv")] == ["superficial", None]
    has(crew.json("effects")["effects"][0], uses_left=1, **{"for": "self"})
    for friend, says in {
        "liv": "no injury",
        "gone": "is away",
        "zed": "no character",
        "jack": "other than",
    }.items():
        assert says in crew.refused(f"invoke medkit --for {friend}")


def test_an_effect_says_whom_it_is_for(crew):
    crew.play("gain Pep does tokens 1 for ally", "gain Rally --does 'tokens 1' --for everyone")
    assert "Say who with --for: Liv" in crew.refused("invoke pep")
    assert "name nobody" in crew.refused("invoke rally --for liv")
    assert "affects others" in crew.refused("roll wits --with rally")
    assert "gives tokens or heals" in crew.refused("gain Aim --does 'bonus 1' --for ally")
    crew.do("roll wits 9 --faces 1 -c liv; invoke pep --for liv -c jack; invoke rally -c jack")
    assert tokens(crew) == [0, 5, 3]
    has(crew.json("spend-tokens 2 -c liv"), total=3)


def test_inspiring(crew):
    crew.do("gain Inspiring; roll wits 9 --faces 1")
    assert "has passed" in crew.refused("invoke inspiring --for liv")
    assert "invoke inspiring --for WHO" in crew.text("verdict 1")
    crew.do("invoke inspiring --for liv")
    assert tokens(crew) == [0, 4, 1]
    assert "no roll that can still be changed" in crew.refused("invoke inspiring --for liv")


def test_nerves_of_steel(crew):
    has(crew.do("gain 'Nerves of Steel'; roll drive 6 nerves"), total=6, took_half=True, tokens=3)


def test_martial_artist(crew):
    crew.do("gain 'Martial Artist'")
    roll = crew.json("roll brawl +5 martial artist vs krull --faces 2 --their-faces 1")
    has(roll, tokens=3, passed=True)
    has(roll["against"], check="wits", injury="superficial")
    assert "roll wits" in crew.refused("roll brawl martial artist vs krull tough")
    has(
        crew.json("roll wits +9 vs krull --faces 2 --their-faces 1")["against"],
        injury="superficial",
    )


def test_suit_up(crew):
    crew.do("gain 'Suit Up'; invoke suit up")
    assert (tokens(crew), crew.json("show krull")["tokens"]) == ([0, 6, 2], 0)


def test_each_step_of_the_ladder_is_bought_after_the_last(crew):
    crew.do("award 9; buy Trained --on hot")
    assert "builds on Trained in drive" in crew.refused("buy Studied --on drive")
    assert "builds on Studied" in crew.refused("buy Mastery --on hot")
    assert "has no effect yet" not in crew.text("buy Studied --on hot") + crew.text("effects")
    sheet = crew.do("buy Mastery --on hot; gain Mastery --on wits")
    assert [(each["name"], *each["on"]) for each in sheet["effects"]] == [
        ("Mastery", "hot"),
        ("Mastery", "wits"),
    ]


def test_the_tech_die_is_added_and_never_blows_up(crew):
    roll = crew.do("gain 'Criminal Conspiracy: Tech'; roll sneak 30 --faces 2; invoke tech")
    [die] = roll["effect_dice"]
    assert (die["die"], roll["total"], len(roll["chain"])) == ("d8", 2 + die["value"], 1)


def test_max_roll_is_for_a_one_on_the_last_die(crew):
    crew.do("gain 'Max Roll'; roll wits 30 --faces 1; spend-tokens 3 --faces 2")
    assert "shows a 1" in crew.refused("invoke max roll")
    roll = crew.json("roll hot 12 --faces 4,1")
    assert [(offer["name"], offer["chance"]) for offer in roll["offers"]] == [
        ("The Ones: Max Roll", "1")
    ]
    has(crew.json("invoke max roll --faces 3"), total=13, die="d8", passed=True)


def test_turbo_tokens(crew):
    crew.do("gain 'Turbo Tokens'; gain 'Max Roll'; roll drive 9 --faces 1")
    assert "Max Roll" not in crew.text("invoke turbo tokens")
    assert tokens(crew) == [0, 4 + 1 + 6, 0]
    assert "no roll that can still be changed" in crew.refused("spend-tokens 1")


def test_a_failure_is_tried_again_on_another_die_and_harm_follows_the_check(crew):
    crew.do("gain 'The Ones: Reroll'; edit --tokens 0; roll tough 1 --faces 1")
    assert "has failed" in crew.refused("invoke reroll --using drive")
    assert "--using drive" in crew.text("verdict 9")
    for line in ("invoke reroll", "invoke reroll --using tough"):
        assert "Say which with --using" in crew.refused(line)
    has(
        crew.json("invoke reroll --using tech --faces 3"),
        check="tough",
        using="tech",
        injury="superficial",
    )


def test_token_gain_applies_only_with_no_tokens(crew):
    crew.do("gain 'Token Gain' --who jack,liv; roll wits --faces 1; end-scene --all")
    assert tokens(crew) == [0, 4, 1]


def test_two_reminder_effects_appear_at_their_triggers(crew):
    crew.do("gain 'Drive Check'; gain 'Marauders: +10'")
    assert "Drive Check" in crew.text("roll drive 2 --faces 2")
    assert "Drive Check" not in crew.text("roll wits 2 --faces 2") + crew.text(
        "roll drive 3 --faces 2"
    )
    assert "+10" in crew.text("roll drive +1 vs krull --faces 11 --their-faces 1")
    assert "+10" not in crew.text("roll drive vs krull --faces 11 --their-faces 1")


def test_max_roll_takes_the_place_of_a_boost(crew):
    crew.do("gain 'Max Roll'; roll drive 30 --faces 1; spend-tokens 2")
    has(crew.json("invoke max roll --faces 3"), total=15)


def test_a_villains_gift_is_for_the_villains(crew):
    crew.do("villain Imp; gain Rally --does 'tokens 1' --for everyone -c krull")
    crew.do("invoke rally -c krull")
    assert (tokens(crew), crew.json("show imp")["tokens"]) == ([0, 4, 0], 1)

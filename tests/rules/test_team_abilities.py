"""The classic game's suite abilities that affect other heroes or change a die permanently."""

import pytest

from tests.support.driver import has


@pytest.fixture
def crew(nsbu):
    nsbu.seat("Jen", rules="classic", tokens=3, dice={"hot": "d20"})
    nsbu.seat("Liv", rules="classic", tokens=5, dice={"tough": "d8", "drive": "d10", "hot": "d12"})
    nsbu.do("use liv; villain Krull")
    return nsbu


def die(nsbu, who, skill):
    return nsbu.json(f"show {who}")["dice"][skill]


def test_a_friends_tough_is_on_the_holders_die_and_the_harm_and_token_are_the_friends(crew):
    crew.do("gain 'La Familia: Tough'; ask jen tough 19; invoke tough --for jen")
    roll = crew.json("answer jen --faces 8,3")
    assert [link["die"] for link in roll["chain"]] == ["d8", "d10"]
    has(roll, character="Jen", total=11, tokens=4, injury="superficial", die="d4")
    has(crew.json("show liv"), tokens=5, injury=None)
    assert die(crew, "liv", "tough") == "d10"
    assert "no use" in crew.refused("invoke tough --for jen -c liv")
    crew.text("undo")
    assert die(crew, "liv", "tough") == "d8"


def test_a_lent_die_waits_for_its_skill_and_is_for_one_roll(crew):
    crew.do("gain 'Skill Die'")
    assert "Say which with --using" in crew.refused("invoke skill die --for jen")
    crew.play("liv lends jen her drive die")
    lines = ("wits", "drive secret", "drive", "drive")
    chains = [crew.json(f"roll {line} -c jen --faces 2")["chain"] for line in lines]
    assert [chain[0]["die"] for chain in chains] == ["d4", "d4", "d10", "d4"]


def test_a_spend_grows_the_lenders_die_and_leaves_their_roll_open(crew):
    crew.do("gain 'Skill Die'; invoke skill die --for jen --using drive; roll wits 3 --faces 2")
    crew.do("roll drive 12 --faces 9 -c jen; spend-tokens 1 --faces 5")
    assert (die(crew, "liv", "drive"), die(crew, "jen", "drive")) == ("d12", "d4")
    has(crew.json("spend-tokens 1 -c liv"), passed=True)


def test_the_odds_and_the_preview_count_on_the_lent_die(crew):
    crew.do("gain 'Skill Die'; invoke skill die --for jen --using drive")
    has(crew.json("odds drive --dc 6 -c jen")["rows"][0], die="d10", chance="1/2")
    assert crew.text("explain jen drive 6").endswith("50%\n")


def test_a_retry_on_ones_own_die_grows_that_one(crew):
    crew.do("gain 'Skill Die'; invoke skill die --for jen --using drive")
    crew.do("gain 'The Ones: Reroll' -c jen; roll drive 9 --faces 1 -c jen")
    crew.do("invoke reroll --using wits --faces 4,6,8,10,1")
    assert (die(crew, "jen", "wits"), die(crew, "liv", "drive")) == ("d12", "d10")


def test_with_two_ways_to_lend_the_gm_is_asked_which(crew):
    crew.do("gain 'Skill Die'; gain 'La Familia: Tough'")
    [answer] = crew.play("liv lends jen her tough die")
    assert sum("La Familia" in line for line in answer["suggestions"]) == 2
    crew.do("invoke tough --for jen")
    assert "already" in crew.refused("invoke skill die --for jen --using tough")


@pytest.mark.parametrize(("does", "says"), [("lend-die", "ally"), ("borrowed d20", "lender")])
def test_a_loan_needs_a_lender_and_a_friend(crew, does, says):
    assert says in crew.refused(f"gain Trick --does '{does}'")


def test_hot_opposes_one_attack_a_scene_and_can_injure(crew):
    crew.do("gain 'Criminal Conspiracy: Hot'")
    line = "roll brawl +9 vs liv tough hot -c krull --faces 2 --their-faces 3"
    has(crew.json(line)["against"], using="hot", die="d12", injury="superficial")
    assert "until the scene ends" in crew.refused(line)


def test_double_explosion_doubles_tokens_once_after_two_blow_ups(crew):
    crew.do("gain 'Double Explosion'; roll wits --faces 4,1")
    assert "blown up twice" in crew.refused("invoke double explosion")
    assert "nsbu invoke diesel" in crew.text("roll tech --faces 4,6,1")
    has(crew.json("invoke double explosion"), tokens=10)
    assert "no roll that can still be changed" in crew.refused("invoke double explosion")


def test_track_restart_trades_a_d20_for_a_d4_with_advantage(crew):
    crew.do("use jen; gain 'Track Restart'; roll hot --faces 19")
    assert "shows a 20" in crew.refused("invoke track restart")
    crew.do("roll hot --faces 20,7; invoke track restart; end-session")
    has(crew.json("roll hot --faces 1,3"), total=3, edge="advantage", die="d4")
    assert "edge" not in crew.json("roll wits --faces 1")


def test_group_explosion_grows_the_smallest_dice_of_the_other_heroes(crew):
    crew.do('use jen; gain "Bustin\' Makes Me Feel Good: Group Explosion"; roll hot --faces 20,7')
    crew.do("invoke group explosion")
    sizes = [
        sorted({*crew.json(f"show {who}")["dice"].values()}) for who in ("liv", "jen", "krull")
    ]
    assert sizes == [["d10", "d12", "d6", "d8"], ["d20", "d4"], ["d4"]]
    assert "already been used" in crew.refused("invoke group explosion")


def test_a_borrowed_d20_cannot_restart_ones_own_die(crew):
    crew.do("gain 'Track Restart'; gain 'Skill Die' -c jen")
    crew.do("invoke skill die --for liv --using hot -c jen; roll hot --faces 20,1 -c liv")
    assert "own die" in crew.refused("invoke track restart")


@pytest.mark.parametrize(
    "line",
    [
        "krull weapons +9 vs liv hot",
        "krull weapons +9 vs liv with hot",
        "krull weapons +9 with criminal conspiracy hot vs liv",
        "liv tough vs krull weapons +9 with criminal conspiracy hot",
    ],
)
def test_hot_applies_to_its_holder_wherever_the_line_names_it(crew, line):
    crew.do("gain 'Criminal Conspiracy: Hot' -c liv")
    [roll] = crew.play(f"{line} --faces 3 --their-faces 3")
    [livs] = [side for side in (roll, roll["against"]) if side["character"] == "Liv"]
    has(livs, check="tough", using="hot", injury="superficial")
    assert "note" not in livs
    assert crew.play(line)[0]["code"] == "no-uses-left"


def test_hot_against_a_non_attack_is_a_plain_check(crew):
    crew.do("gain 'Criminal Conspiracy: Hot' -c liv")
    has(crew.json("roll tough vs liv hot -c krull")["against"], check="hot")
    has(crew.json("roll brawl vs liv stunts -c krull")["against"], check="stunts")


@pytest.mark.parametrize(
    "line",
    [
        "liv tough 9 in the blast, thanks to criminal conspiracy hot",
        "liv wits 9 finds her second wind at last",
        "jen wits 9 with nerves of steel",
        "jen wits 9 nerves of steel",
    ],
)
def test_an_abilitys_name_is_never_read_as_a_note(crew, line):
    crew.do("gain 'Criminal Conspiracy: Hot' -c liv; gain Second Wind --does reroll -c liv")
    [answer] = crew.play(line)
    assert answer["code"] == "bad-phrase"
    assert not any(offer.endswith(("uses", "with of steel")) for offer in answer["suggestions"])


def test_an_ability_that_does_not_apply_stops_the_whole_line(crew):
    crew.do("gain 'Criminal Conspiracy: Hot' -c liv")
    before = crew.files()
    has(crew.play("krull attacks liv with weapons, liv uses hot")[0], code="does-not-apply")
    assert crew.files() == before


def test_taking_a_friends_hit_hurts_nobody(crew):
    crew.do("gain 'La Familia: Tough' -c liv")
    [refusal] = crew.play("liv takes the hit for jen")
    assert "Harm cannot be moved" in refusal["error"]
    has(crew.json("show liv"), injury=None)
    has(crew.json("show jen"), injury=None)


def test_a_loan_after_the_roll_says_that_the_roll_stands(crew):
    crew.do("gain 'La Familia: Tough' -c liv")
    crew.do("roll wits 9 --faces 1 -c jen")
    assert "stands" not in crew.text("invoke tough --for jen -c liv")
    crew.do("undo; roll tough 9 --faces 1 -c jen")
    assert "The last roll is unchanged" in crew.text("invoke tough --for jen -c liv")


def test_the_end_of_an_abilitys_name_is_enough(crew):
    [effect] = crew.play("give jen track restart")[0]["effects"]
    assert effect["name"].endswith(": Track Restart")


def test_a_loan_with_no_die_named_offers_the_largest(crew):
    crew.do("gain 'Skill Die' -c liv")
    offers = crew.play("liv uses skill die for jen")[0]["suggestions"]
    assert offers[0].endswith("for jen using hot")


def test_a_restart_reports_the_current_die(crew):
    crew.do("gain 'Track Restart' -c liv; roll hot --faces 12,20,7 -c liv")
    assert "Hot is now a d4." in crew.text("invoke track restart")


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("give jen group explosion", ["squad-group-explosion", "good-group-explosion"]),
        ("jen gain bustin group explosion", []),
        ("jen has La Familia", []),
    ],
)
def test_an_unclear_name_of_an_ability_is_not_guessed(crew, line, offered):
    offers = crew.play(line)[0]["suggestions"]
    assert len(offers) == len(offered)
    assert all(name in offer for name, offer in zip(offered, offers, strict=True))


def test_an_effect_that_both_sides_hold_stays_with_the_one_that_names_it(crew):
    crew.do("gain Burglar -c liv; gain Burglar -c krull")
    roll = crew.json("roll sneak burglar vs liv -c krull")
    assert (roll["effects"], roll["against"]["effects"]) == (["Burglar"], [])


def test_a_loan_never_shrinks_a_die_that_has_grown_since_it_was_lent(crew):
    crew.do("gain 'La Familia: Tough'; invoke tough --for jen; roll tough --faces 8,10,1 -c liv")
    roll = crew.json("roll tough --faces 8,1 -c jen")
    assert [link["die"] for link in roll["chain"]] == ["d8", "d10"]
    assert die(crew, "liv", "tough") == "d12"


def test_the_lenders_die_grows_to_the_end_of_a_long_chain(crew):
    crew.do("gain 'La Familia: Tough'; invoke tough --for jen; roll tough --faces 8,10,1 -c jen")
    assert die(crew, "liv", "tough") == "d12"


def test_a_secret_roll_cannot_restart_a_die(crew):
    crew.do("use jen; gain 'Track Restart'; roll hot --secret --faces 20,7")
    assert "own die" in crew.refused("invoke track restart")


def test_a_restart_keeps_the_other_effects(crew):
    crew.do("use jen; gain Burglar; gain 'Track Restart'; roll hot --faces 20,7")
    crew.do("invoke track restart")
    assert "Burglar" in [effect["name"] for effect in crew.json("effects jen")["effects"]]

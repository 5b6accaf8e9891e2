"""Attacks, damage, dying and levels in 5e."""

from fractions import Fraction
from itertools import product

import pytest

from nsbu_cli.common.errors import Refusal
from nsbu_cli.dice.face_sources import ListedFaces, OutOfFaces
from nsbu_cli.rules.checks import spending_tokens
from nsbu_cli.rules.checks.resolver import roll_check
from nsbu_cli.rules.effects.invoking import invoke_on_roll
from nsbu_cli.rules.odds.before_rolling import build_odds_table
from nsbu_cli.rules.odds.rescue_offers import rescue_offers
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import make_sheet
from tests.support.driver import has

ATTACK = "roll longsword vs goblin --faces"


@pytest.fixture
def fight(nsbu):
    nsbu.do("new-character Brann --attack longsword=+5,4d1+2 --hp 12 --ac 10 --tokens 2")
    nsbu.do("villain Goblin --hp 7 --ac 15 --attack bite=+0,2d1")
    return nsbu


def hp(nsbu, who="brann"):
    return nsbu.json(f"show {who}")["counters"]["hp"]["value"]


def saves(nsbu):
    return tuple(nsbu.json("show brann")["death_saves"].values())


def test_a_hit(fight):
    has(fight.json(f"{ATTACK} 10"), passed=True, dc=15, target="Goblin", damage=6, die="d20")
    assert hp(fight, "goblin") == 1


def test_a_spend_turns_a_miss_into_a_hit_and_undo_reverses_it(fight):
    assert "amage" not in fight.text(f"{ATTACK} 9") + fight.text("log")
    has(fight.json("spend-tokens"), passed=False, damage=None, tokens=3)
    has(fight.json("spend-tokens 2"), passed=True, damage=6, tokens=0)
    assert hp(fight, "goblin") == 1
    fight.do("undo")
    assert hp(fight, "goblin") == 7


def test_a_critical_downs_the_target_and_next_skips_it(fight):
    fight.do("turns start --order brann,goblin")
    has(fight.json(f"{ATTACK} 20"), total=25, critical=True, damage=10, fells=True)
    assert hp(fight, "goblin") == 0
    assert "is down" in fight.refused("roll bite vs brann -c goblin")
    has(fight.json("next"), current="Brann", round=2)
    fight.do("verdict fail")
    assert hp(fight, "goblin") == 7  # What was taken, and not the 10 that was dealt.


def test_damage_on_a_save_follows_a_spend(fight):
    has(fight.json("roll dex-save 3 --damage 7d1 --faces 2"), passed=False, damage=7)
    assert hp(fight) == 5
    has(fight.json("spend-tokens 2"), passed=True, damage=3)
    assert hp(fight) == 9
    fight.do("roll dex-save 1 --damage 7d1 --no-half --faces 2")
    assert hp(fight) == 9


def test_a_groups_damage_is_rolled_once_and_a_call_deals_it_as_each_answers(fight):
    fight.do("villain Imp --count 5 --hp 900")
    rolls = fight.play("imps dex save 99 8d100 fire damage")[0]["rolls"]
    [damage] = {roll["damage"] for roll in rolls}
    assert hp(fight, "imp-5") == 900 - damage
    fight.do("ask dex-save 9 --damage 5d1")
    assert hp(fight) == 12
    has(fight.json("answer --faces 1"), damage=5)
    assert hp(fight) == 7


def test_a_one_and_a_twenty_on_death_saves(fight):
    fight.do("track hp 0; roll death-save --faces 1")
    assert saves(fight) == (0, 2)
    fight.do("roll death-save --faces 20")
    assert (hp(fight), saves(fight)) == (1, (0, 0))
    fight.do("verdict fail")
    assert (hp(fight), saves(fight)) == (0, (0, 3))


@pytest.mark.parametrize(("face", "settled"), [(10, (0, 0)), (9, (0, 3))])
def test_three_passes_or_failures_end_death_saves_until_any_healing(fight, face, settled):
    fight.do("turns start --order goblin,brann; track hp 0 -c brann")
    assert "Brann is dying" in fight.run("next").err + fight.run("roll str --faces 1").err
    fight.do(f"roll death-save --faces {face};" * 3 + "next")
    assert (saves(fight), fight.json("next")["current"]) == (settled, "Goblin")
    assert "death saves" in fight.refused("roll death-save -c brann")
    fight.do("track hp +1 -c brann")
    assert (saves(fight), fight.json("next")["current"]) == ((0, 0), "Brann")


def test_a_spend_rescues_a_death_save_and_bless_applies_to_it(fight):
    fight.do("track hp 0; roll death-save --faces 1; spend-tokens 2")
    assert saves(fight) == (0, 1)
    has(fight.do("gain Bless; roll death-save --faces 9"), effects=["Bless"], passed=True)
    assert saves(fight) == (1, 1)


def test_damage_at_zero_is_a_failure_and_a_critical_two(fight):
    fight.do("track hp 0" + "; roll death-save --faces 10" * 3)
    fight.do("edit goblin --attack bite=+4,2,ranged; roll bite vs brann -c goblin --faces 19")
    assert saves(fight) == (0, 1)
    fight.do("award 2 goblin; spend-tokens 2")
    assert saves(fight) == (0, 2)
    fight.do("verdict fail")
    assert (hp(fight), saves(fight), fight.json("show brann")["stable"]) == (0, (0, 0), True)


def test_typed_damage_at_zero_is_a_failure_and_first_aid_ends_the_saves(fight):
    fight.do("track hp -23")
    assert saves(fight) == (0, 0)
    fight.do("track hp -1")
    assert saves(fight) == (0, 1)
    has(fight.json("stabilize"), stable=True, death_saves={"passes": 0, "failures": 0})


def test_going_down_excuses_a_hero_and_a_death_save_can_be_called(fight):
    fight.do("ask stealth 9; track hp 0")
    assert fight.json("party")["calls"] == []
    has(fight.do("ask death-save; answer --faces 12"), dc=10, passed=True)


def test_a_one_misses_a_twenty_hits_and_boosts_stop_there(fight):
    fight.do("award 20")
    has(fight.json("roll longsword 2 --faces 1"), passed=False, target=None, damage=None)
    has(fight.json("spend-tokens pass"), passed=True, spent=2, damage=6)
    roll = fight.json("roll longsword 99 --faces 18")
    assert [(each["goal"], each["tokens"]) for each in roll["options"]] == [("pass", 4)]
    has(fight.json("spend-tokens 10"), total=25, spent=4, critical=True)
    assert "stops at 20" in fight.refused("spend-tokens 2")
    assert (hp(fight, "goblin"), set(fight.json("show")["dice"].values())) == (7, {"d4"})


@pytest.mark.parametrize(
    ("die", "faces", "critical"),
    [("d4", "4,5", False), ("d4", "4,6,1", True), ("d20", "20,1", True), ("d12", "12,3", False)],
)
def test_an_attack_on_a_growing_die(fight, die, faces, critical):
    fight.do(f"edit --die str={die} --attack 'axe=str +9 2d1'")
    has(
        fight.json(f"roll axe vs goblin --faces {faces}"),
        critical=critical,
        damage=2 + 2 * critical,
    )
    assert die == "d20" or fight.json("show")["dice"]["str"] != die


@pytest.mark.parametrize(
    ("effect", "touches"),
    [("Bless", True), ("Bane", True), ("Poisoned", True), ("Guidance", False)],
)
def test_which_effects_apply_to_an_attack(fight, effect, touches):
    assert bool(fight.do(f"gain {effect}; roll longsword vs goblin")["effects"]) == touches


@pytest.mark.parametrize(
    "line",
    [
        "brann attacks goblin faces 10",
        "brann attacks the goblin with his longsword faces 10",
        "longsword vs goblin ac faces 10",
        "longsword adv vs goblin over the table faces 10,2",
        "longsword vs goblin 3 faces 2",
    ],
)
def test_phrases_for_an_attack(fight, line):
    has(fight.play(line)[0], target="Goblin", damage=6)


def test_a_group_attacks_and_a_call_is_for_an_attack(fight):
    fight.play("villain Rat count 3 hp 2 ac 9 attack bite +30 1d1 + 1")
    rolls = fight.play("rats attack brann seed 2")[0]["rolls"]
    assert hp(fight) == 12 - sum(roll["damage"] or 0 for roll in rolls) < 12
    has(fight.do("ask longsword vs goblin; answer --faces 10"), target="Goblin", damage=6)


def test_a_villain_like_another_fights_like_it_and_is_unhurt(fight):
    twin = fight.do(f"{ATTACK} 10; villain Twin --like goblin")
    has(twin, counters={"hp": {"value": 7, "max": 7}, "ac": {"value": 15}})
    assert twin["attacks"] == {"bite": {"bonus": 0, "damage": "2d1"}}


def test_rest_refills_what_has_a_maximum(fight):
    fight.do(
        "track slots 0/3; track gold 5; track hp 0; roll death-save --faces 2; track hp 1 -c goblin"
    )
    fight.do("stabilize")
    counters = fight.json("rest --all")["characters"][0]["counters"]
    assert {name: count["value"] for name, count in counters.items()} == {
        "hp": 12,
        "ac": 10,
        "slots": 3,
        "gold": 5,
    }
    assert (saves(fight), hp(fight, "goblin")) == ((0, 0), 1)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("edit --attack axe=+5,banana", "Damage is dice"),
        ("edit --attack axe=+5,1000d6", "at most 100 dice"),
        ("edit --attack axe=1d8", "a bonus or a save, and damage"),
        ("edit --attack stealth=+5,1d8", "has a check named stealth"),
        ("edit --attack death-save=+5,1d8", "has a check named"),
        ("edit --attack axe=none", "no attack 'axe'"),
        ("roll dex-save 9 --damage lots", "Damage is dice"),
        ("roll longsword vs ghost", "nsbu edit --ac 15 -c ghost"),
        ("roll longsword vs brann", "both sides"),
        ("roll longsword 9 --damage 1d6", "use --extra"),
        ("roll str vs goblin bite", "needs a DC"),
        ("edit --attack axe=+5,1d8 -c nyx", "Flux has no attack"),
        ("roll tough --damage 1d6 -c nyx", "no hit points"),
    ],
)
def test_bad_input_changes_nothing(fight, line, says):
    fight.do("villain Ghost --die all=d4; villain Nyx --rules flux")
    assert says in fight.refused(line)


def test_stored_sheets_play_as_they_did(nsbu):
    nsbu.seat("Nyx", format=2, rules="flux", villain=True, counters={"hp": "0/9"})
    own = {"longsword": "str", "death-save": "con"}
    nsbu.seat(
        "Ann", format=2, checks=own, counters={"hp": 0}, attacks="two", death_saves={"passes": 1}
    )
    has(nsbu.json("roll wits --faces 1 -c nyx"), total=1)
    for check in own:
        roll = nsbu.json(f"roll {check} --faces 4,1 -c ann")
        assert (roll["die"], roll["dc"], "damage" in roll) == ("d6", None, False)
    has(nsbu.json("show ann"), my_attacks="two", my_death_saves={"passes": 1})


def bonuses(sheet, *checks):
    return [
        sheet["attacks"][c]["bonus"] if c in sheet["attacks"] else sheet["bonuses"][c]
        for c in checks
    ]


def test_a_level_up_in_one_option(nsbu):
    checks = ("dex", "stealth", "arcana", "acrobatics", "bow", "knife")
    nsbu.do(
        "new-character Mara --scores 10,16,10,10,10,10 --proficient arcana --expertise stealth"
        " --attack bow=+5,1d6 --attack knife=dex,+5,1d4; edit --bonus acrobatics=4"
    )
    assert bonuses(nsbu.json("edit --level 5"), *checks) == [3, 9, 3, 4, 6, 6]
    assert bonuses(nsbu.json("edit --proficient acrobatics"), *checks) == [3, 9, 3, 7, 6, 6]
    assert bonuses(nsbu.json("edit --scores 10,18,10,10,10,10"), *checks) == [4, 10, 3, 7, 6, 7]
    assert bonuses(nsbu.json("edit --level 1 --expertise none"), *checks) == [4, 4, 2, 6, 5, 6]
    assert "scores" not in nsbu.json("show")


def test_a_level_up_needs_unknown_proficiencies_only_once(nsbu):
    nsbu.seat("Mara", bonuses={"dex": 3, "stealth": 6}, attacks={"bow": "+6,1d6"})
    for line in ("edit --level 9", "edit --scores 10,18,10,10,10,10"):
        assert "--proficient" in nsbu.refused(line)
    assert bonuses(nsbu.json("edit --level 9 --proficient stealth"), "stealth", "bow") == [7, 7]
    assert bonuses(nsbu.json("edit --level 13"), "stealth", "bow") == [8, 8]


def chance_of(throw, then, faces=()):
    """The mean of `then` over every way that the dice of `throw` can fall."""
    try:
        outcome = throw(ListedFaces(faces))
    except OutOfFaces as short:
        ways = (chance_of(throw, then, (*faces, face)) for face in range(1, short.size + 1))
        return Fraction(sum(ways), short.size)
    return then(outcome)


def best_with_tokens(outcome):
    if outcome.verdict.passed:
        return 1
    try:
        return chance_of(
            lambda faces: spending_tokens.spend(outcome.sheet, 2, faces), best_with_tokens
        )
    except Refusal:
        return 0


@pytest.mark.parametrize(("edge", "dc"), [*product([None, "disadvantage"], [2, 8, 15, 27, 40])])
@pytest.mark.parametrize("effects", [[], [{"name": "Bane", "does": ["bonus -1d2"]}]])
def test_the_odds_of_an_attack_match_an_exhaustive_search(edge, dc, effects):
    sheet = make_sheet({"name": "A", "tokens": 4, "attacks": {"axe": "+5,1"}, "effects": effects})
    declared = Declaration("axe", dc=dc, edge=edge)
    [[row]] = build_odds_table(sheet, declared, [20], [dc])

    def throw(faces):
        return roll_check(sheet, declared, faces)

    assert row.chance == chance_of(throw, lambda outcome: outcome.verdict.passed)
    assert row.chance_with_tokens == chance_of(throw, best_with_tokens)


@pytest.mark.parametrize(
    ("does", "face", "dc"), [*product(["reroll", "bonus 1d6", "advantage"], [1, 7], [3, 16, 30])]
)
def test_the_chance_of_an_offer_for_a_miss_matches_an_exhaustive_search(does, face, dc):
    effects = [{"name": "Luck", "does": [does], "when": "invoked"}]
    sheet = make_sheet({"name": "A", "tokens": 2, "attacks": {"axe": "+5,1"}, "effects": effects})
    miss = roll_check(sheet, Declaration("axe", dc=dc), ListedFaces([face]))
    chance = chance_of(
        lambda dice: invoke_on_roll(miss.sheet, sheet.effects[0], dice, dice), best_with_tokens
    )
    expected = [chance] if chance and not miss.verdict.passed else []
    assert [offer.chance for offer in rescue_offers(miss, [])] == expected


def test_odds_take_a_target(fight):
    has(fight.json("odds longsword vs goblin")["rows"][0], chance="11/20", chance_with_tokens="3/5")
    chances = [row["chance"] for row in fight.json("odds longsword")["rows"]]
    assert (chances[:2], chances[-2:]) == (["19/20", "9/10"], ["1/10", "1/20"])


def test_a_hero_who_is_hit_while_all_answer_keeps_the_wound(fight):
    fight.do("new-character Cy --hp 30 --ac 1; ask brann longsword vs cy")
    fight.do("ask cy dex-save 99 --damage 5d1")
    rolls = fight.json("answer --all --seed 1")["rolls"]
    assert hp(fight, "cy") == 30 - sum(roll["damage"] for roll in rolls) < 25
    fight.do("edit --attack axe=+30,2d1 -c cy; rest --all")
    fight.do("ask brann longsword vs cy; ask cy axe vs brann")
    dealt = {
        roll["target"]: roll["damage"] for roll in fight.json("answer --all --seed 1")["rolls"]
    }
    assert (hp(fight), hp(fight, "cy")) == (12 - dealt["Brann"], 30 - dealt["Cy"])
    fight.do("verdict fail -c brann; verdict fail -c cy")
    assert (hp(fight), hp(fight, "cy")) == (12, 30)


def test_no_call_names_a_target_who_is_away(fight):
    fight.do("ask longsword vs goblin; away goblin")
    assert fight.json("party")["calls"] == []
    assert "Goblin is away" in fight.refused("ask longsword vs goblin")
    assert "Goblin is away" in fight.refused("ask longsword vs goblin --all")
    fight.do("back goblin; ask longsword vs goblin; remove goblin")
    assert fight.json("party")["calls"] == []


def test_a_death_save_that_nobody_could_roll_is_not_called(fight):
    fight.do("track hp 0; stabilize")
    assert "needs no more death saves" in fight.refused("ask death-save")


def test_naming_the_proficiencies_does_not_cost_a_sheet_its_level(nsbu):
    nsbu.seat("Mara", bonuses={"dex": 3, "stealth": 7}, attacks={"bow": "+7,1d6"})
    for options in ("", "--scores 10,18,10,10,10,10"):
        assert "--level" in nsbu.refused(f"edit --proficient stealth {options}")


def test_a_villain_like_another_levels_up_like_it(nsbu):
    nsbu.do("villain Spy --scores 10,16,10,10,10,10 --proficient stealth")
    assert bonuses(nsbu.json("villain Chief --like spy --level 5"), "stealth") == [6]


def test_healing_past_the_maximum_is_not_damage(fight):
    fight.do("track hp 0/0; track hp +1")
    assert saves(fight) == (0, 0)


def test_damage_is_never_negative_and_may_be_very_large(fight):
    fight.do("edit --attack jab=+5,3-2d1 --attack poke=+5,1-5 --attack doom=+5,999999999")
    for attack, left in {"jab": 6, "poke": 6, "doom": 0}.items():
        fight.do(f"roll {attack} vs goblin --faces 15")
        assert hp(fight, "goblin") == left
    assert not fight.json(f"{ATTACK} 15,15").get("fells")  # It was down already.


def test_no_tokens_are_spent_on_the_death_save_of_one_who_is_healed(fight):
    fight.do("track hp 0; roll death-save --faces 19; track hp 5")
    assert "no roll that can still be changed" in fight.refused("spend-tokens 2")
    assert (hp(fight), saves(fight)) == (5, (0, 0))


def test_a_miss_is_never_critical(fight):
    has(fight.do("edit --attack axe=str,+0,1; roll axe 99 --faces 4,6,1"), critical=False)


def test_a_group_does_not_attack_its_own_and_no_half_needs_damage(fight):
    fight.do("new-character Cy --ac 9")
    assert "both sides" in fight.refused("roll longsword vs cy --all")
    assert "goes with --damage" in fight.refused("roll dex-save 9 --no-half", status=2)


def test_a_list_beside_new_scores_replaces_and_a_removed_check_is_forgotten(nsbu):
    nsbu.do("new-character Mara --check locks=dex --proficient arcana")
    sheet = nsbu.do("edit --scores 10,10,10,10,10,10 --proficient locks,stealth")
    assert sheet["training"]["proficient"] == ["locks", "stealth"]
    assert nsbu.json("edit --check locks=none")["training"]["proficient"] == ["stealth"]


def test_the_smallest_proficiency_is_not_lost_either(nsbu):
    nsbu.seat("Mara", bonuses={"stealth": 2})
    assert "--proficient" in nsbu.refused("edit --scores 10,10,10,10,10,10")


def test_a_first_level_up_keeps_what_a_feat_adds_and_lowers_nothing(nsbu):
    nsbu.seat("Mara", bonuses={"dex": 3, "dex-save": 6, "stealth": 10, "initiative": 8})
    assert "--expertise" in nsbu.refused("edit --level 6 --proficient initiative")
    sheet = nsbu.json("edit --level 9 --proficient dex-save,arcana --expertise stealth")
    assert bonuses(sheet, "dex-save", "stealth", "initiative", "arcana") == [7, 12, 8, 4]


def test_the_kind_of_damage_may_be_typed_loosely(fight):
    sheet = fight.json(["edit", "--attack", "dart=+5,1d4 + 3 Piercing damage"])
    assert sheet["attacks"]["dart"]["damage"] == "1d4+3 piercing"
    assert "Damage is dice" in fight.refused(["edit", "--attack", "dart=+5,1d4 dex"])

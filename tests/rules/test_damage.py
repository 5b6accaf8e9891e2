"""Types of damage, defences, temporary hit points and extra dice."""

import pytest

from tests.support.driver import has

BRANN = "new-character Brann --hp 12 --ac 16 --attack 'longsword=+5,4d1+2 slashing'"


@pytest.fixture
def table(nsbu):
    nsbu.do(f"{BRANN}; villain ogre")
    return nsbu


def hp(table, name):
    return table.json(f"show {name}")["counters"]["hp"]["value"]


def test_a_specter_resists_a_plain_sword_and_not_a_magic_one(table):
    _, hit = table.play("villain specter", "brann longsword vs specter --faces 15")
    has(hit, damage=3, damage_steps=["6 slashing, resisted: 3"])
    assert hp(table, "specter") == 19
    table.do("edit brann --attack 'longsword=+5,4d1+2 slashing magical'")
    has(table.json("roll longsword vs specter --faces 15 -c brann"), damage=6)


@pytest.mark.parametrize(
    "words",
    ["extra 2d1", "--extra 2d1", "+2d1 damage", "sneak attack 2d1", "with sneak attack 2d1"],
)
def test_a_critical_rolls_extra_dice_twice(table, words):
    [hit] = table.play(f"brann longsword vs ogre {words} --faces 20")
    has(hit, damage=14, total=25, critical=True)
    assert hp(table, "ogre") == 45


@pytest.mark.parametrize("line", ["amend --extra 2d1", "sneak attack 2d1", "add 2d1 damage"])
def test_extra_damage_can_follow_the_hit(table, line):
    has(table.play("brann longsword vs ogre --faces 15", line)[1], damage=8)
    assert hp(table, "ogre") == 51


def test_extra_damage_has_the_first_type_unless_it_names_one(table):
    table.do("edit ogre --resists slashing")
    assert table.json("roll longsword vs ogre --extra 4 --faces 15 -c brann")["damage"] == 5
    assert table.json("roll longsword vs ogre --extra '4 fire' --faces 15 -c brann")["damage"] == 7


def test_bare_dice_are_a_bonus_to_hit_and_the_reply_says_so(table):
    assert "count towards the attack roll" in table.text(
        "roll longsword vs ogre +2d6 --seed 1 -c brann"
    )
    assert table.json("verdict hit")["damage"] in (6, 10)


def test_only_an_attack_takes_extra_damage(table):
    assert "Only an attack" in table.refused("roll str 10 --extra 2d6 -c brann")


@pytest.mark.parametrize(
    ("line", "lost"),
    [
        ("ogre takes 7 fire damage", 3),
        ("ogre takes 7 cold damage", 14),
        ("ogre takes 7 poison damage", 0),
        ("ogre takes 7 damage", 7),
        ("ogre takes 7 fire damage halved", 1),
        ("ogre takes 7 cold damage halved", 6),
        ("ogre takes 5 damage and 3 fire damage", 6),
        ("ogre takes 3 fire and 3 fire", 3),
        ("ogre hp -5 acid + 4d1 cold", 13),
        ("ogre hp -5 -3 fire", 4),
        ("ogre dex save 30 damage 7 fire faces 2", 3),
        ("ogre dex save 2 damage 7 fire faces 15", 1),
    ],
)
def test_all_damage_takes_one_path(table, line, lost):
    table.do("edit ogre --resists fire --vulnerable cold --immune poison")
    assert "error" not in table.play(line)[0]
    assert hp(table, "ogre") == 59 - lost


def test_the_reply_shows_each_step(table):
    table.do("edit ogre --resists fire; track temp-hp 1 -c ogre")
    reply = table.text("track hp '-9 fire' --halved -c ogre")
    for step in ("9 fire, halved: 4", "4 fire, resisted: 2", "Temporary hit points take 1"):
        assert step in reply


def test_two_sources_of_resistance_count_once(table):
    table.play("edit brann resists slashing", "brann rages", "brann takes 8 slashing damage")
    assert hp(table, "brann") == 8


def test_defences_add_up_until_they_are_cleared(table):
    assert table.play("ogre resists fire", "ogre resists cold")[1]["resists"] == ["fire", "cold"]
    assert table.json("edit ogre --resists none")["resists"] == []


@pytest.mark.parametrize("line", ["hp '+5 fire'", "ac '-1 fire'", "ac -1 --halved", "hp '5 fire'"])
def test_only_a_loss_of_hit_points_has_a_type(table, line):
    assert "Only a loss of hit points" in table.refused(f"track {line} -c ogre")


def test_temporary_hit_points_never_add_up(table):
    *_, sheet = table.play("brann gains 5 temp hp", "brann gains 3 temp hp", "brann takes 7")
    assert sheet["counters"] == {"hp": {"value": 10, "max": 12}, "ac": {"value": 16}}


def test_temporary_hit_points_can_be_set_lower_are_not_healed_and_end_with_a_rest(table):
    lines = ("brann temp-hp 9", "brann temp-hp 5", "brann takes 2", "brann heals 4", "long rest")
    *_, healed, _ = table.play(*lines)
    assert healed["counters"]["temp-hp"] == {"value": 3}
    assert "temp-hp" not in table.json("show brann")["counters"]


def test_a_late_miss_gives_temporary_hit_points_back(table):
    table.do("edit ogre --attack club=+9,7; track temp-hp 5 -c brann")
    table.do("roll club vs brann --faces 15 -c ogre; track temp-hp +2 -c brann; verdict miss")
    has(
        table.json("show brann")["counters"],
        hp={"value": 12, "max": 12},
        **{"temp-hp": {"value": 5}},
    )


def test_an_invoked_effect_is_offered_after_a_hit_and_not_after_a_miss(table):
    table.do("gain Smite --does 'damage 3 radiant' --when invoked -c brann")
    assert "Smite" not in table.text("play", "brann longsword vs ogre faces 2")
    assert " 1  Smite" in table.text("play", "brann longsword vs ogre faces 15\n1")
    assert hp(table, "ogre") == 50


def test_a_healing_effect_heals_its_holder_or_a_friend(table):
    table.do("gain Potion --does 'hp 2d4+2' --uses 2 -c brann; track hp -11 -c brann")
    table.do("track hp -20 -c ogre; invoke potion --faces 1,3 -c brann")
    table.do("invoke potion --for ogre --faces 4,4 -c brann")
    assert (hp(table, "brann"), hp(table, "ogre")) == (7, 49)
    assert "no use" in table.refused("invoke potion -c brann")


def test_healing_that_would_do_nothing_costs_no_use(table):
    table.do("gain Potion --does 'hp 5' --uses 1 -c brann")
    assert "no hit points" in table.refused("invoke potion -c brann")
    assert "no hit points" in table.refused("invoke potion --for ogre -c brann")
    table.do("track hp -12 -c brann")
    assert "at 0 hit points" in table.refused("invoke potion -c brann")


def test_a_cleric_heals_a_friend_or_herself(table):
    table.play("new cleric Sera", "sera takes 20", "brann takes 12")
    table.play(*(f"sera casts cure wounds on {name} faces 3" for name in ("brann", "sera")))
    assert (hp(table, "brann"), hp(table, "sera")) == (5, 9)


def test_an_effect_cannot_combine_hit_point_healing_with_a_roll_bonus(table):
    assert "by itself" in table.refused("gain Surge --does 'hp 5, bonus 1' -c brann")


def test_hit_dice_heal_with_the_con_bonus_and_run_out(table):
    table.play("new fighter Tam", "tam takes 25")
    [sheet] = table.play("tam spends 2 hit dice faces 3,6")
    has(sheet["counters"], hp={"value": 16, "max": 28}, **{"hit-dice": {"value": 1, "max": 3}})
    assert "has only 1 hit die left" in table.refused("rest tam --short --hit-dice 2")
    assert "no hit die" in table.refused("rest brann --short --hit-dice 1")


def test_each_kind_of_rest_refills_its_own_resources(table):
    table.play(
        "new fighter Tam", "tam takes 20", "tam second wind faces 1", "tam track exhaustion 2/6"
    )
    table.do("gain Surge --uses 1/long-rest -c tam; invoke surge -c tam")

    def state():
        uses = [each["uses_left"] for each in table.json("effects tam")["effects"]]
        return uses, hp(table, "tam"), table.json("show tam")["counters"]["exhaustion"]["value"]

    assert "Tam has hp 12/28, hit dice 3/3 (d10)" in table.text("play", "short rest")
    assert state() == ([1, 0], 12, 2)
    table.play("long rest")
    assert state() == ([1, 1], 28, 1)


def test_resistance_rounds_down_before_vulnerability_doubles(table):
    table.do("edit ogre --resists fire --vulnerable fire; track hp '-7 fire' -c ogre")
    assert hp(table, "ogre") == 59 - 6


@pytest.mark.parametrize(("faces", "healed"), [("1,1", 0), ("1,8", 5)])
def test_each_hit_die_heals_at_least_zero(table, faces, healed):
    table.do("edit brann --hit-die d8 --bonus con=-3; track hit-dice 2/2 -c brann")
    table.do(f"track hp 4 -c brann; rest brann --short --hit-dice 2 --faces {faces}")
    assert hp(table, "brann") == 4 + healed


@pytest.mark.parametrize(
    ("damage", "faces", "lost"), [("9-2d1", 15, 7), ("9-2d1", 20, 5), ("1d1-3", 15, 0)]
)
def test_subtracted_damage_lowers_a_hit_but_not_below_zero(table, damage, faces, lost):
    table.do(f"edit brann --attack jab=+5,{damage}; roll jab vs ogre --faces {faces} -c brann")
    assert hp(table, "ogre") == 59 - lost


def test_each_type_of_damage_counts_only_its_own_dice(table):
    table.do("edit brann --attack 'jab=+5,2d1 fire + 4d1 cold'; edit ogre --immune fire")
    hit = table.json("roll jab vs ogre --faces 15 -c brann")
    has(hit, damage=4, damage_steps=["2 fire, immune: 0"])


def test_typed_extra_damage_does_not_give_its_type_to_an_untyped_attack(table):
    table.do("edit brann --attack jab=+5,5; edit ogre --immune fire")
    has(table.json("roll jab vs ogre --extra '3 fire' --faces 15 -c brann"), damage=5)


@pytest.mark.parametrize(
    ("face", "shown"), [(15, "the die shows 1)"), (20, "show 1, 1; a critical hit doubles")]
)
def test_the_reply_shows_the_second_damage_dice_only_for_a_critical(table, face, shown):
    table.do("edit brann --attack jab=+5,1d1")
    assert shown in table.text(f"roll jab vs ogre --faces {face} -c brann")


def test_the_last_hit_die_can_be_spent_but_not_at_full_hit_points(table):
    table.do("edit brann --hit-die d8; track hit-dice 1/1 -c brann")
    assert "no hit points to regain" in table.refused("rest brann --short --hit-dice 1")
    table.do("track hp 4 -c brann")
    shown = table.text("rest brann --short --hit-dice 1 --faces 3")
    assert "Brann's hit dice roll is 3 (1d8: 3; Constitution +0 per die)." in shown


def test_a_long_rest_ends_the_last_level_of_exhaustion(table):
    table.do("track exhaustion 1/6 -c brann; rest brann")
    assert table.json("show brann")["counters"]["exhaustion"]["value"] == 0


def test_a_short_rest_refills_nothing_for_a_fallen_hero(table):
    table.do("new-character Sera --hp 9; gain Surge --uses 1/short-rest -c brann")
    table.do("invoke surge -c brann; track hp -24 -c brann; rest --short --all")
    assert table.json("effects brann")["effects"][0]["uses_left"] == 0


def test_extra_damage_cannot_be_invoked_on_a_miss(table):
    table.do("gain Smite --does 'damage 3' --when invoked -c brann")
    table.do("roll longsword vs ogre --faces 2 -c brann")
    assert "has hit" in table.refused("invoke smite -c brann")

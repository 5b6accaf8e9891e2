"""Monsters' limited, legendary and unresolved actions, their traits and their defences."""

import pytest

from nsbu_cli import Referee
from nsbu_cli.actions.framework.dispatch import perform_all
from nsbu_cli.common.requests import request
from nsbu_cli.rules.book.loading import load_book_sheet, monster_names
from tests.support.driver import has


@pytest.fixture
def seat(nsbu):
    nsbu.do("game 5e; new-character Brann --hp 900 --ac 10")
    return lambda monster: nsbu.json(["villain", "Boss", "--like", monster])


def sheet(nsbu, name="Boss"):
    return Referee(nsbu.folder).show(character=name).sheet


def prompt(nsbu, *lines):
    result = nsbu.run("play", "\n".join(lines))
    return " ".join((result.out + result.err).split())


def test_a_spent_breath_is_refused_and_the_offered_line_overrides_that(nsbu, seat):
    seat("silver dragon wyrmling")
    nsbu.do("roll cold-breath --vs brann -c boss")
    for breath in ("cold-breath", "paralyzing-breath"):
        assert "Rolling 5 or more on a d6" in nsbu.refused(f"roll {breath} --vs brann -c boss")
    before = sheet(nsbu, "Brann").hp.value
    assert "anyway" in prompt(nsbu, "boss cold breath vs brann", "1")
    assert sheet(nsbu, "Brann").hp.value < before
    nsbu.do("undo; undo")
    assert sheet(nsbu).attacks["cold-breath"].uses_left == 1


def test_daily_uses_run_out(nsbu, seat):
    seat("aboleth")
    nsbu.do("; ".join(["roll enslave --vs brann -c boss"] * 3))
    assert "long rest" in nsbu.refused("roll enslave --vs brann -c boss")


def test_a_group_spends_each_members_use(nsbu, seat):
    nsbu.do("villain 'giant spider' --count 2; roll web --who villains --vs brann")
    assert sheet(nsbu, "Giant Spider 2").attacks["web"].uses_left == 0
    assert "spent" in nsbu.refused("roll web --who villains --vs brann")


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("legendary detect", 2),
        ("legendary tail", 2),
        ("legendary wing", 1),
        ("roll wing-attack", 1),
        ("roll tail", 3),
    ],
)
def test_the_cost_of_a_legendary_action(nsbu, seat, line, left):
    seat("adult red dragon")
    result = nsbu.run(f"{line} --vs brann -c boss")
    assert sheet(nsbu).features.legendary_actions_left == left
    assert (result.status, result.err) == (0, "")
    assert result.out.count(f"\nBoss has {left} legendary action") == (left < 3)
    nsbu.do("undo")
    assert sheet(nsbu).features.legendary_actions_left == 3


def test_there_are_three_legendary_actions_a_round(nsbu, seat):
    seat("adult red dragon")
    nsbu.do("legendary wing --vs brann -c boss")
    assert "1 legendary action left" in nsbu.refused("legendary wing --vs brann -c boss")
    assert "Boss uses Detect. The GM resolves it" in nsbu.text("legendary detect -c boss")
    assert "uses Detect" in nsbu.text("log")
    assert "Detect" not in nsbu.text("log --markdown")
    assert "0 legendary actions" in nsbu.refused("legendary tail --vs brann -c boss")
    has(nsbu.json("legendary tail --vs brann --anyway -c boss"), check="tail")


def test_a_legendary_action_with_a_choice_asks_which(nsbu, seat):
    seat("tarrasque")
    assert "bite and swallow" in nsbu.refused("legendary chomp --vs brann -c boss")
    has(nsbu.json("legendary swallow --vs brann -c boss"), targets=["Brann"], left_to_gm=True)
    assert sheet(nsbu).features.legendary_actions_left == 1


def test_an_action_needs_a_monster_that_has_it_and_can_act(nsbu, seat):
    seat("unicorn")
    assert "no legendary action" in nsbu.refused("legendary hooves -c brann")
    assert "Teleport" in nsbu.refused("act juggle -c boss")
    nsbu.do("gain Stunned -c boss")
    for line in ("legendary heal", "act teleport"):
        assert "Stunned" in nsbu.refused(f"{line} -c boss")


def test_legendary_resistance_takes_back_a_failed_save_three_times(nsbu, seat):
    seat("adult red dragon")
    nsbu.do("villain harpy")
    failure = "harpy luring song vs boss faces 1"
    for left in (3, 2, 1):
        assert f"Legendary Resistance ({left} left)" in prompt(nsbu, failure, "1")
        assert not sheet(nsbu).effects
        nsbu.refused("legendary-resistance")
    assert "Legendary Resistance" not in prompt(nsbu, failure)
    assert "long rest" in nsbu.refused("legendary-resistance")
    assert [effect.name for effect in sheet(nsbu).effects] == ["Charmed"]


def test_a_reaction_is_named_only_on_a_hit(nsbu, seat):
    seat("knight")
    nsbu.do("villain ogre")
    assert "Parry" not in prompt(nsbu, "ogre greatclub vs boss faces 2")
    text = prompt(nsbu, "ogre greatclub vs boss faces 15", "1")
    assert "Boss may react: Parry" in text
    assert "Boss uses Parry" in text


def test_pack_tactics_is_named_and_invoked_by_one_word(nsbu, seat):
    seat("wolf")
    for face in (2, 15):
        assert prompt(nsbu, f"boss bite vs brann faces {face}").count("Pack Tactics") == 1
    has(nsbu.play("boss bite vs brann pack faces 2,15")[0], total=19)


@pytest.mark.parametrize(
    ("monster", "damage", "taken"),
    [
        ("werewolf", "8 slashing", 0),
        ("werewolf", "8 silvered slashing", 8),
        ("werewolf", "8 slashing magical", 8),
        ("werewolf", "8 adamantine slashing", 0),
        ("gargoyle", "8 slashing adamantine", 8),
        ("gargoyle", "8 silvered slashing", 4),
        ("grick", "8 silvered slashing", 4),
    ],
)
def test_a_material_passes_only_its_own_defence(nsbu, seat, monster, damage, taken):
    seat(monster)
    nsbu.do(f"villain Ann --die all=d20 --attack 'sword=+20,{damage}'")
    has(nsbu.json("roll sword --vs boss --faces 10 -c ann"), damage=taken)


@pytest.mark.parametrize(
    ("monster", "rolled", "named"),
    [
        ("grick", "tentacles", "Beak, at the same target"),
        ("tyrannosaurus rex", "bite", "Tail, at another"),
    ],
)
def test_a_dependent_attack_is_left_to_the_gm(nsbu, seat, monster, rolled, named):
    seat(monster)
    assert [each["check"] for each in nsbu.play("boss multiattack vs brann")[0]["rolls"]] == [
        rolled
    ]
    assert f"left to the GM: {named}" in prompt(nsbu, "boss multiattack vs brann")


@pytest.mark.parametrize(
    ("monster", "words"),
    [
        ("lich", ["DC 20, +12 to hit", "4 of level 1", "Fireball", "Disrupt Life", "3 of 3 a day"]),
        ("troll", ["10 hp a turn", "stopped by fire"]),
        ("knight", ["Reactions: Parry", "Leadership (1/rest)"]),
        ("chuul", ["escape DC 14", "paralyzed ends after 10 rounds"]),
    ],
)
def test_the_book_shows_every_feature(nsbu, monster, words):
    text = " ".join(nsbu.text(f"book {monster}").replace("│", "").split())
    assert [each for each in words if each not in text] == []


def uses_of(monster):
    """Every request that uses one of a monster's actions or spells."""
    at_brann = {"versus": "Brann", "anyway": True, "seed": 1}
    for name in [*monster.attacks, *["multiattack"] * bool(monster.multiattack)]:
        yield request("roll", "Boss", check=name, **at_brann)
    if features := monster.features:
        for each in features.legendary_actions:
            for name in each.uses_one_of or [each.name]:
                yield request("legendary", "Boss", name=name, **at_brann)
        for name in (*features.other_actions, *features.reactions):
            yield request("act", "Boss", name=name, versus="Brann")
    for name in monster.spellcasting.spells if monster.spellcasting else ():
        yield request("cast", "Boss", spell=name, targets="Brann", seed=1)


def test_everything_that_a_monster_has_is_run_or_left_to_the_gm(nsbu):
    referee, count = Referee(nsbu.folder), 0
    referee.new_character("Brann", hp=100_000, ac=1)
    for name in monster_names():
        monster = load_book_sheet(name)
        uses = [*uses_of(monster)]
        steps = [request("villain", name="Boss", like=name), *uses, request("remove", "Boss")]
        _, *results, _ = perform_all(steps, nsbu.folder)
        for use, result in zip(uses, results, strict=True):
            document, count = result.as_json(), count + 1
            rolls = document.get("rolls", [document])
            is_run = rolls and all(roll.get("passed") is not None for roll in rolls)
            changes = [each.differences for each in getattr(result, "changes", ())]
            is_left = document.get("left_to_gm") or "GM" in " ".join(getattr(result, "advice", ()))
            assert is_run or is_left or any(changes), (name, use)
            if attack := monster.attacks.get(check := use.values.get("check")):
                assert rolls[0]["check"] == (attack.save.check if attack.save else check)
    assert count > 1200


def test_silvered_damage_hurts_a_werewolf(nsbu):
    nsbu.play("game 5e", "add werewolf", "werewolf takes 8 silvered slashing damage")
    assert sheet(nsbu, "Werewolf").hp.value == 50
    nsbu.play("werewolf takes 8 slashing damage")
    assert sheet(nsbu, "Werewolf").hp.value == 50

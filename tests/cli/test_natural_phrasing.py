"""Natural phrases have the same effect as the commands that they stand for."""

import pytest

from tests.support.driver import has


@pytest.fixture
def table(nsbu):
    nsbu.do("new-character Nyx --rules flux --tokens 5; new-character Brann --rules 5e")
    nsbu.do("track hp 9/20; track gold 5; gain Poisoned; gain Lucky --does reroll --price 0")
    nsbu.do(
        "new-character Jen --rules classic --tokens 9; villain Goon --count 2; injure -c goon-2"
    )
    nsbu.do("track alarm 0/4 --table")
    nsbu.do("new-character Vic --rules classic --tokens 6; roll wits 9 --faces 1")
    return nsbu


def without_marks(answer):
    """Remove the values that differ between otherwise equal rolls or sheets."""
    if isinstance(answer, dict):
        return {k: without_marks(v) for k, v in answer.items() if k not in ("id", "roll", "time")}
    return [*map(without_marks, answer)] if isinstance(answer, list) else answer


@pytest.mark.parametrize(
    ("said", "plain"),
    [
        ("jen rolls sneak against a 6 seed 1", "jen sneak 6 seed 1"),
        ("jen's sneak check plus 2 dc 6 seed 1", "jen sneak 6 +2 seed 1"),
        ("jen sneak 6 minus 1 in secret seed 1", "jen sneak 6 -1 secret seed 1"),
        ("secretly roll jen sneak 6 seed 1", "jen sneak 6 secret seed 1"),
        ("nyx makes a very hard stunts check seed 1", "nyx stunts very hard seed 1"),
        ("brann makes a dc 12 dex saving throw seed 1", "brann dex save 12 seed 1"),
        ("all the goons roll tough 4 seed 1", "goons tough 4 seed 1"),
        ("jen sneak against vic wits seed 1", "jen sneak vs vic wits seed 1"),
        ("jen attacks goon 1 with her brawl seed 1", "jen brawl vs goon 1 seed 1"),
        ("jen takes half on sneak 2", "jen sneak 2 half"),
        ("nyx chooses to fail hot", "nyx fail hot"),
        ("vic succeeds", "verdict pass"),
        ("vic spends 2 tokens", "spend 2"),
        ("spend a token", "spend 1"),
        ("jen helps vic with two tokens", "spend 2 from jen"),
        ("jen spends 2 for vic", "spend 2 from jen"),
        ("spend 2 on vic from jen", "spend 2 from jen"),
        ("give jen a token", "award 1 jen"),
        ("jen gets 2 tokens", "award 2 jen"),
        ("jen has 3 tokens", "jen edit tokens 3"),
        ("brann takes 5 fire damage", "brann hp -5"),
        ("heal brann 5", "brann hp +5"),
        ("nyx heals brann for 5", "brann hp +5"),
        ("brann is blessed", "brann gain bless"),
        ("nyx casts bless on brann", "brann gain bless"),
        ("brann gold goes up by 5", "brann gold +5"),
        ("alarm goes up 1", "alarm +1"),
        ("that hits", "verdict pass"),
        ("verdict hit", "verdict pass"),
        ('brann edit attack "fire bolt=+5,1d10"', "brann edit attack fire-bolt +5 1d10"),
        ("heal goon 2", "heal -c goon-2"),
        ("brann heals 1d1 + 2", "brann hp +3"),
        ("brann finds 20 gold", "brann gold +20"),
        ("goon 1 hp 40", "goon 1 track hp 40"),
        ("goon 1 ac 15", "goon 1 track ac 15"),
        ("nyx takes an injury", "injure nyx"),
        ("goon 1 is dead", "remove goon 1"),
        ("brann is no longer poisoned", "brann lose poisoned"),
        ("jen leaves", "away jen"),
        ("add a flux hero called Ann Lee", "new-character Ann Lee rules flux"),
        ("add 3 Imps", "villain Imp count 3"),
        ("villain Imp x3", "villain Imp count 3"),
        ('villain "Imp x3"', "villain --name 'Imp x3'"),
        ("nyx buys skill hacking for 2 tokens", "nyx buy hacking cost 2 kind skill"),
        ("secret note the butler did it", "note the butler did it --secret"),
        ("note the butler did it, keep it secret", "note the butler did it --secret"),
        ("note the butler did it (GM only)", "note the butler did it --secret"),
        ('note "for me only" she said', "note 'for me only she said'"),
        ("start the fight --seed 1", "turns start --seed 1"),
        ("3 villains Imp", "villain Imp count 3"),
        ("new scene", "end-scene all"),
        ("end scene", "end-scene all"),
        ("end the scene for all", "end-scene all"),
        ("add 3 villains called Imp", "villain Imp count 3"),
        ("goon 2's wound is a bad knee", "goon 2 consequence a bad knee"),
        ("brann edit attack fire bolt +5 1d10", "brann edit attack fire-bolt=+5,1d10"),
        ("brann edit attack hand axe str +5 1d6", "brann edit attack hand-axe=str,+5,1d6"),
        ("secretly roll insight for brann dc 12 seed 1", "brann insight 12 secret seed 1"),
        ("nyx heals brann 1d1+3", "brann hp +4"),
        ("brann heals for 5", "brann hp +5"),
        ("brann drinks a potion 2d1+2", "brann hp +4"),
        ("long rest for everyone", "rest all"),
        ("nyx rolls a hot check, hard seed 1", "nyx hot hard seed 1"),
        ("how many tokens does jen have?", "jen tokens"),
        ("nyx takes a moderate injury sprained ankle", "nyx injure moderate sprained ankle"),
        ("nyx is severely injured", "nyx injure --level severe"),
        ("nyx takes 1 stress", "nyx track stress +1"),
        ("nyx gets stress", "nyx track stress +1"),
        ("jen heals goon 2", "heal goon 2"),
        ("jen helps vic 2", "spend 2 from jen"),
        ("vic spends a token to blow up", "spend 1"),
        ("take 1 token from vic", "vic track tokens -1"),
        ("jen gets ability Smokin", "jen gain smokin"),
        ("jen picks grit, burglar and lucky", "jen gain grit, burglar, lucky"),
        ("poisoned wears off", "lose poisoned --who brann"),
        ("brann takes 3 slashing damage and 2 fire damage", "brann hp -3 -2"),
        ("brann takes 5-3", "brann hp -2"),
        ("villain Krull all d8", "villain Krull --die all=d8"),
        ("new villain: Krull, d8s across the board", "villain Krull --die all=d8"),
        ("villain Guard brawl d8 tough d6", "villain Guard --die brawl=d8 --die tough=d6"),
        ("villain Guard with d8 in brawl, d6 tough", "villain Guard die brawl=d8 tough=d6"),
        ("villain Rat 5e with 7 hp 12 ac", "villain Rat --rules 5e --hp 7 --ac 12"),
        ("villain Rat 2 hp 7", "villain --name 'Rat 2' --hp 7"),
        ("add two wolves", "villain wolf --count 2"),
        ("add 2 zombies", "villain zombie --count 2"),
        ("set jen's brawl to d8", "jen edit die brawl=d8"),
        ("nyx buys a grappling hook 2", "nyx buy 'grappling hook' --cost 2"),
        ("nyx buys Field Surgeon for 3 tokens", "nyx buy 'Field Surgeon' --cost 3"),
        ("start a clock called Big Bomb with 4 segments", "clock 'Big Bomb' 4"),
        ("tick the alarm clock", "alarm +1"),
        ("jen sneak, difficulty 6 seed 1", "jen sneak 6 seed 1"),
        ("jen brawl vs vic's tough seed 1", "jen brawl vs vic tough seed 1"),
        ("brann dex save 13 or take 2d1 fire damage seed 1", "brann dex save 13 damage 2d1 seed 1"),
        ("end the episode", "end-session --all"),
        ("long rest", "rest --all"),
        ("brann passive perception", "passive perception -c brann"),
    ],
)
def test_a_phrase_does_the_same_as_its_command(table, said, plain):
    first, _, second = table.play(said, "undo", plain)
    assert "error" not in first
    assert without_marks(first) == without_marks(second)


def test_rolling_for_someone_answers_their_call(table):
    answers = table.play("ask jen sneak 6", "roll for jen", "roll for wits faces 2")
    has(answers[1], character="Jen", check="sneak", dc=6)
    has(answers[2], character="Vic", check="wits", total=2)
    has(table.play("ask jen hot 7", "jen rolls")[1], check="hot", dc=7)


def test_typed_damage_says_who_falls(table):
    table.do("villain Rat --like brann")
    for line, said in {"-8 -c brann": False, "-1 -c brann": True, "-2 -c brann": False}.items():
        assert ("Brann is dying." in table.text(f"track hp {line}")) == said
    assert "Rat is down" in table.text("track hp 0 -c rat")


def test_more_of_a_villain_are_like_it_unless_they_are_described(table):
    table.do("villain Goblin --like brann --hp 7 --ac 15; track hp -3 -c goblin")
    more, other = table.play("add 2 goblins", "villain Goblin count 1 rules flux")
    assert [sheet["name"] for sheet in more["characters"]] == ["Goblin 1", "Goblin 2"]
    assert more["characters"][1]["counters"]["hp"] == {"value": 7, "max": 7}
    has(other["characters"][0], name="Goblin 3", rules="flux")
    assert not table.play("villain Goblin count 1 tokens 1")[0]["characters"][0].get("counters")


def test_use_is_for_an_effect_as_well_as_a_character(table):
    answers = table.play("use brann", "dex save 15 faces 1", "use lucky faces 2")
    has(answers[2], character="Brann", total=2)


def test_a_command_after_a_note_is_not_part_of_it(table):
    roll, spend = table.play("jen sneak 6 faces 1 past them and spend 2")[0]["results"]
    assert (roll["note"], spend["spent"]) == ("past them", 2)


def test_oops_takes_back_the_last_line(table):
    assert table.play("award 2", "oops", "award 1", "undo that", "show")[-1]["tokens"] == 7


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("injure nyx twice", "'twice'"),
        ("goons brawl vs jen", "one against one"),
        ("jen is dead", "understand 'dead'"),
        ("brann levels up", "does not say its level"),
        ("jen gives vic 1 token", "cannot give each other tokens"),
        ("jen gives a token to vic", "cannot give each other tokens"),
        ("jen picks the lock", "no effect 'lock'"),
        ("brann takes 10 damage halved twice", "understand 'twice'"),
        ("brann takes 2 damage and nyx takes 3", "Flux has no hit points"),
        ("brann takes -3 damage", "understand '-3'"),
        ("brann gets up", "no effect 'Prone'"),
        ("brann is right", "no effect 'right'"),
        ("brann gain bless ends", "understand 'ends'"),
        ("brann gain Big Bless", "understand 'Bless'"),
        ("brann gains advantage", "understand 'advantage'"),
        ("brann gold is about 5", "don't understand"),
        ("villain Viper is the boss", "understand 'is'"),
        ("villain Viper brawl d8 2d6", "understand '2d6'"),
        ("brann stealth 9 sneak attack 2d6", "Only an attack"),
        ("brann takes " + "12+" * 900 + "1 x", "understand 'x'"),
        ("jen sneak 6 past them plus 2", "understand 'plus'"),
    ],
)
def test_phrases_that_cannot_be_run_are_refused(table, line, says):
    before = table.files()
    assert says in table.play(line)[0]["error"]
    assert table.files() == before


@pytest.mark.parametrize("line", ["end-scene", "end session"])
def test_an_end_command_on_a_villains_turn_applies_to_all_heroes(table, line):
    ended = table.play("turns start order goon 1,jen", line)[1]
    assert [sheet["name"] for sheet in ended["characters"]] == ["Brann", "Jen", "Nyx", "Vic"]


def test_a_scene_that_ends_for_one_says_who_is_left(table):
    assert "goes on for Brann, Jen and Nyx" in table.text("end-scene")


def test_one_heros_initiative_says_how_to_start_the_fight(table):
    assert "start a fight: turns start" in table.run("play", typed="brann initiative\n").out
    assert "turns start" not in table.run("play", typed="brann stealth\n").out


def test_an_exact_effect_name_takes_priority_over_a_phrase(table):
    table.do("gain Short Rest --does 'tokens 1' -c jen")
    assert table.play("jen short rest", "show jen")[1]["tokens"] == 10

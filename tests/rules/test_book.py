"""The built-in monsters and ready-made heroes: their stats, searching for them and adding them."""

import json
import subprocess
import sys
import tomllib

import pytest

from nsbu_cli import Referee, Refusal
from nsbu_cli.actions.framework.context import Actor
from nsbu_cli.actions.framework.dispatch import dry_run, perform
from nsbu_cli.common.requests import request
from nsbu_cli.rules.book import loading
from nsbu_cli.rules.book.search import find_monster_name, premade_hero_summaries
from nsbu_cli.views.previews import describe_request
from tests.support.driver import ROOT, has

BOOK = ROOT / "nsbu_cli" / "rules" / "book"
# Each with the ability that they attack by.
HEROES = {
    "Barbarian": "str",
    "Cleric": "wis",
    "Fighter": "str",
    "Ranger": "dex",
    "Rogue": "dex",
    "Wizard": "int",
}
WEAPONS = ["nonmagical-bludgeoning", "nonmagical-piercing", "nonmagical-slashing"]
WATCHING_FILES = """
import sys
from nsbu_cli.__main__ import main
sys.addaudithook(lambda event, of: event == "open" and print("opened", of[0], file=sys.stderr))
main()
"""


def counters(sheet):
    return {name: count["value"] for name, count in sheet["counters"].items()}


def names(answer):
    return [each["name"] for each in answer.get("entries", answer.get("characters"))]


def as_a_guest(nsbu, **values):
    return perform(request("join", name="Pip", **values), nsbu.folder, Actor.PLAYER)


def test_every_monster_can_be_added_with_all_its_stats(nsbu, tmp_path):
    lines = [*map(json.loads, (BOOK / "monsters.jsonl").read_text("utf-8").splitlines())]
    assert len({line["name"] for line in lines}) == 334
    for number, line in enumerate(lines):
        seated = Referee(tmp_path / str(number)).villain(line["name"].lower()).as_json()
        has(seated, name=line["name"], villain=True, from_book=line["name"])
        assert counters(seated) == {"hp": line["hp"], "ac": line["ac"]}
        assert set(seated["dice"].values()) == {"d20"}
        assert line["bonuses"].items() <= seated["bonuses"].items()
        for key in ("attacks", "multiattack", "traits", "resists", "immune", "vulnerable"):
            assert (seated[key] or None) == line.get(key), (line["name"], key)


def test_two_goblins(nsbu):
    goblins = nsbu.json("villain goblins --count 2")
    assert names(goblins) == ["Goblin 1", "Goblin 2"]
    for goblin in goblins["characters"]:
        assert counters(goblin) == {"hp": 7, "ac": 15}
        assert goblin["attacks"] == {
            "scimitar": {"bonus": 4, "damage": "1d6+2 slashing"},
            "shortbow": {"bonus": 4, "damage": "1d6+2 piercing", "ranged": True},
        }
    has(nsbu.json("roll stealth -c goblin-2 --faces 11"), total=17, die="d20")


def test_monsters_are_added_at_the_prompt(nsbu):
    [added] = nsbu.play("add 2 goblins")
    assert names(added) == ["Goblin 1", "Goblin 2"]
    assert counters(added["characters"][0]) == {"hp": 7, "ac": 15}


@pytest.mark.parametrize(("kind", "left"), [("slashing", 19), ("slashing magical", 16)])
def test_a_specter_resists_an_ordinary_sword(nsbu, kind, left):
    nsbu.do(f"new-character Brann --attack 'longsword=+5,4d1+2 {kind}'; villain specter")
    nsbu.json("roll longsword vs specter --faces 15")
    assert counters(nsbu.json("show -c specter"))["hp"] == left


def test_stats_match_the_srd(nsbu):
    def sheet(name):
        return nsbu.json(f"book {name}")["sheet"]

    dragon = sheet("adult red dragon")
    assert counters(dragon) == {"hp": 256, "ac": 19}
    has(dragon, immune=["fire"], multiattack=["bite", "claw", "claw"])
    has(dragon["bonuses"], str=8, athletics=8, perception=13, **{"con-save": 13, "int-save": 3})
    assert dragon["traits"] == ["Legendary Resistance"]
    assert dragon["attacks"]["bite"] == {"bonus": 14, "damage": "2d10+8 piercing + 2d6 fire"}
    breath = {"save": "dex-save", "dc": 21, "damage": "18d6 fire", "recharge": 5}
    assert dragon["attacks"]["fire-breath"] == breath
    spider = sheet("giant spider")["attacks"]
    has(spider["web"], bonus=5, damage="", ranged=True, more=True, recharge=5)
    assert spider["bite"]["then"] == {"save": "con-save", "dc": 11, "damage": "2d8 poison"}
    assert sheet("giant centipede")["attacks"]["bite"]["then"]["no_half"]
    has(sheet("wolf")["attacks"]["bite"]["then"], save="str-save", dc=11, condition="prone")
    has(sheet("skeleton"), vulnerable=["bludgeoning"])
    assert set(sheet("skeleton")["immune"]) == {"poison", "poisoned", "exhaustion"}
    unsilvered = [each.replace("-", "-nonsilvered-") for each in WEAPONS]
    has(sheet("werewolf"), immune=unsilvered, multiattack=["bite", "claws"])
    has(sheet("rakshasa"), immune=WEAPONS, vulnerable=[])
    assert sheet("stone golem")["attacks"]["slam"]["damage"] == "3d8+6 bludgeoning magical"
    has(sheet("adult silver dragon")["attacks"]["paralyzing-breath"], dc=20, repeats=True)
    assert [counters(sheet(name))["ac"] for name in ("azer", "lizardfolk")] == [17, 15]
    assert counters(sheet("cult fanatic"))["hp"] == 33
    bonuses = {"black bear": 4, "brown bear": 6, "gynosphinx": 8, "purple worm": 14, "kraken": 17}
    for name, bonus in bonuses.items():
        assert {each["bonus"] for each in sheet(name)["attacks"].values() if "bonus" in each} == {
            bonus
        }
    assert "deafened" in sheet("shrieker")["immune"]
    has(sheet("dust mephit")["spellcasting"], dc=10, bonus=2)


@pytest.mark.parametrize(
    ("name", "attacks"),
    [
        ("hydra", "bite bite bite bite bite"),
        ("violet fungus", "rotting-touch"),
        ("dragon turtle", "bite claw claw"),
        ("vampire", "unarmed-strike"),
        ("shambling mound", "slam slam"),
        ("veteran", "longsword longsword shortsword"),
        ("mummy", "rotting-fist"),
    ],
)
def test_a_multiattack_is_of_its_own_attack_rolls(name, attacks):
    assert loading.load_book_sheet(find_monster_name(name)).multiattack == tuple(attacks.split())


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("wolves", "Wolf"),
        ("HARPIES", "Harpy"),
        ("liches", "Lich"),
        ("zombies", "Zombie"),
        ("dire-wolves", "Dire Wolf"),
        ("swarms of rats", "Swarm of Rats"),
        ("will o wisp", "Will-o'-Wisp"),
        ("incubus", "Incubus"),
        ("succubi", "Succubus"),
    ],
)
def test_monster_names_as_people_type_them(nsbu, typed, name):
    assert find_monster_name(typed)
    assert names(nsbu.json(f"villain {typed} --count 1")) == [f"{name} 1"]


@pytest.mark.parametrize("typed", ["gob", "dragon", "rogue", "", "s", "goblin king", "👺goblin"])
def test_only_a_whole_name_is_a_monster(typed):
    assert find_monster_name(typed) is None


def test_a_villain_of_that_name_comes_before_the_book(nsbu):
    assert "like the book's Goblin" in nsbu.text("villain goblin --count 2")
    nsbu.do("edit -c goblin-2 --hp 11; track hp -3 -c goblin-2")
    assert "like Goblin 2 at this table" in nsbu.text("villain goblins --count 1")
    for line in ("show -c goblin-3", "villain 'goblin 7'", "villain goblin"):
        more = nsbu.json(line)
        assert (counters(more), "from_book" in more) == ({"hp": 11, "ac": 15}, False)


def test_like_starts_from_the_book(nsbu):
    nsbu.do("villain goblin --count 2; villain 'Goblin Boss' --hp 40 --ac 17")
    grik = nsbu.json("villain Grik --like goblin --hp 20")
    has(grik, name="Grik", from_book="Goblin", traits=["Nimble Escape"])
    assert counters(grik) == {"hp": 20, "ac": 15}
    assert counters(nsbu.json("villain Snik --like gri")) == {"hp": 20, "ac": 15}
    has(nsbu.json("villain Rival --like rogue"), villain=True, from_book="Rogue")


@pytest.mark.parametrize("numbers", ["--hp 20", "--ac 9", "--die all=d6", "--resists fire"])
def test_a_villain_given_its_own_stats_takes_none_from_the_book(nsbu, numbers):
    assert "Nearest in the book: Ogre" in nsbu.text(f"villain ogre {numbers}")
    assert nsbu.json("show -c ogre")["attacks"] == {}


def test_options_other_than_stats_keep_the_books_stats(nsbu):
    nsbu.json("new-character Brann --house-rule ties_pass=false")
    ogre = nsbu.json("villain ogre --away --catchphrase Hungry")
    has(ogre, from_book="Ogre", away=True, house_rules={"ties_pass": False})
    pip = nsbu.json("new-character Pip --like rogue")
    has(pip, from_book="Rogue", house_rules={"ties_pass": False})


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("villain gobiln", "gobiln has no hp or AC. Nearest in the book: Goblin."),
        ("villain 'Orc Chief' --hp 9", "Orc Chief has no AC. Nearest in the book: Orc."),
        ("villain naga --ac 9", "no hp. Nearest in the book: Spirit Naga or Guardian Naga."),
        ("villain Al", "Al has no hp or AC. The book has no such monster."),
        ("villain orc --rules flux", "Orc is for 5e, so its statistics were not used"),
    ],
)
def test_a_character_without_stats_gets_a_notice(nsbu, line, said):
    assert said in " ".join(nsbu.text(line).split())
    nsbu.json("undo")
    assert said in nsbu.run(f"{line} --json").err


def test_there_is_no_notice_when_no_stats_are_missing(nsbu):
    for line in ("villain Krull --hp 9 --ac 9", "villain Goon --rules classic"):
        assert "book" not in nsbu.text(line)


def test_outside_5e(nsbu):
    nsbu.json("new-character Jack --rules classic")
    has(nsbu.json("villain troll"), rules="classic", counters={})
    for line in ("villain Grik --like goblin", "new-character Pip --like rogue"):
        assert "is for 5e, not classic" in nsbu.refused(line)
        has(nsbu.json(f"{line} --rules 5e"), rules="5e")
    has(nsbu.json("villain 'troll 2' --rules 5e"), from_book="Troll")
    assert "book" not in nsbu.refused("villain Goon --like nobody --rules classic")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("villain Grik --like gobiln", "Nearest in the book: Goblin."),
        ("new-character Pip --like rouge", "Nearest in the book: Rogue."),
        ("new-character Pip --like paladin", "no character 'paladin'. The book has none either."),
        ("new-character Pip --like goblin", "The built-in Goblin is a monster."),
        ("new-character Pip --like rogue --skills a,b", "custom skill list"),
        ("villain goblin --count 51", "from 1 to 50"),
        ("book owlbare", "Nearest in the book: Owlbear"),
        ("book ???", "The book has no '???'."),
        ("book --cr 1/0", "like 2, 1/4 or 1..3"),
        ("book --cr 1e999999999", "like 2, 1/4 or 1..3"),
    ],
)
def test_refusals(nsbu, line, said):
    assert said in nsbu.refused(line)


def test_listing_and_searching(nsbu):
    assert len(names(nsbu.json("book"))) == 340
    has(nsbu.json("book dragons"), sheet=None)
    assert len(names(nsbu.json("book dragons"))) == 43
    assert names(nsbu.json("book red dragon --cr 10..17")) == [
        "Adult Red Dragon",
        "Young Red Dragon",
    ]
    assert names(nsbu.json("book --cr 0.25")) == names(nsbu.json("book --cr 1/4"))
    assert {entry.cr for entry in Referee().book(cr=2).entries} == {"2"}
    goblin = nsbu.json("book goblin")
    assert (names(goblin), goblin["sheet"]["name"]) == (["Goblin", "Hobgoblin"], "Goblin")
    assert nsbu.json("book tarras")["sheet"]["name"] == "Tarrasque"
    has(nsbu.json("book goblin --cr 9"), entries=[], sheet=None)
    assert nsbu.files() == ({}, b"")


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("book", "Challenge rating 30 Tarrasque"),
        ("book", "Rogue Hides"),
        ("book --cr 2", "Ogre 2 59 11"),
        (
            "book goblin",
            "Challenge rating 1/4. See also Hobgoblin. To add one: nsbu villain goblin",
        ),
        ("book rogue", "Sneak Attack"),
        ("book --cr 29", "no such monster"),
    ],
)
def test_on_a_terminal(nsbu, line, shown):
    assert shown in " ".join(nsbu.text(line).split())


def test_a_preview_says_where_the_numbers_come_from(nsbu):
    for asked, said in [
        (request("villain", name="goblins", count=2), "like the book's Goblin"),
        (request("new_character", name="Pip", like="rogue"), "like the book's Rogue"),
        (request("book", name="dragon"), "Looks in the book for dragon"),
    ]:
        assert said in describe_request(asked, dry_run(asked, nsbu.folder))


@pytest.mark.parametrize("name", HEROES)
def test_a_ready_heros_numbers_follow_from_the_standard_array(nsbu, name):
    written = tomllib.loads((BOOK / "heroes.toml").read_text("utf-8"))[name]["sheet"]
    assert sorted(written["scores"]) == [8, 10, 12, 13, 14, 15]
    hero = nsbu.json(f"new-character Pip --like {name.lower()}")
    has(hero, name="Pip", villain=False, from_book=name)
    assert (hero["training"]["level"], set(hero["dice"].values())) == (3, {"d4"})
    bonuses, size = hero["bonuses"], int(hero["hit_die"][1:])
    hp = size + 2 * (size // 2 + 1) + 3 * bonuses["con"]
    assert counters(hero) == {"hp": hp, "ac": written["ac"], "hit-dice": 3}
    assert len(hero["attacks"]) in (2, 3)
    for action, attack in hero["attacks"].items():
        modifier = bonuses["str" if action == "mace" else HEROES[name]]
        assert (attack["dc"] - 8 if "dc" in attack else attack["bonus"]) == modifier + 2
    row = f"| {name} | {hp} | {written['ac']} | {', '.join(hero['attacks']).replace('-', ' ')} |"
    assert f"{row} {hero['effects'][0]['name']}" in (ROOT / "docs/book.md").read_text("utf-8")


@pytest.mark.parametrize(("name", "effect"), [("rogue", "sneak"), ("ranger", "colossus")])
def test_a_ready_heros_signature_effect_adds_damage(nsbu, name, effect):
    nsbu.do(f"new-character Pip --like {name}; villain ogre; edit -c pip --attack poke=+5,1")
    nsbu.json(f"roll poke vs ogre --with {effect} --faces 15")
    assert counters(nsbu.json("show -c ogre"))["hp"] < 58


def test_second_wind_and_cure_wounds(nsbu):
    nsbu.do("new-character Sera --like cleric; new-character Brann --like fighter; track hp -20")
    nsbu.json("invoke second-wind --faces 4")
    assert counters(nsbu.json("show"))["hp"] == 8 + 7
    assert "no use of Second Wind left" in nsbu.refused("invoke second-wind")
    nsbu.json("invoke cure-wounds -c sera --for brann --faces 5")
    assert counters(nsbu.json("show -c brann"))["hp"] == 15 + 7


def test_danger_sense_and_second_sight(nsbu):
    nsbu.json("new-character Ugg --like barbarian")
    has(nsbu.json("roll dex-save --faces 1,3"), total=4, effects=["Danger Sense"])
    nsbu.do("new-character Wyn --like wizard; roll arcana 7 --faces 1")
    has(nsbu.json("invoke second-sight --faces 3"), total=7, passed=True)


def test_a_character_of_that_name_comes_before_a_ready_hero(nsbu):
    nsbu.json("new-character Rogue --hp 3")
    assert "like Rogue at this table" in nsbu.text("new-character Pip --like rogue")
    has(nsbu.json("show -c pip"), counters={}, attacks={})


def test_new_scores_warn_of_the_attacks_that_stayed(nsbu):
    made = Referee().new_character("Pip", like="rogue", scores=[8, 20, 14, 12, 10, 13])
    assert made.sheet.all_bonuses["stealth"] == 9
    assert "did not change rapier and shortbow" in made.warnings[0]


def test_a_guest_picks_a_ready_hero(nsbu):
    assert list(premade_hero_summaries()) == list(HEROES)
    assert all(premade_hero_summaries().values())
    nsbu.do("new-character Brann --house-rule ties_pass=false; villain Rogue --hp 99")
    pip = as_a_guest(nsbu, like="rogue", catchphrase="Boo").as_json()
    has(pip, name="Pip", catchphrase="Boo", villain=False, house_rules={"ties_pass": False})
    assert (counters(pip)["hp"], nsbu.json("party")["active"]) == (24, "Brann")


@pytest.mark.parametrize("like", ["goblin", "Brann", "Krull", "brann.json", ""])
def test_a_guest_picks_nothing_else(nsbu, like):
    nsbu.do("new-character Brann; villain Krull")
    before = nsbu.files()
    with pytest.raises(Refusal, match=r"^The ready heroes are Barbarian, .* and Wizard\.$"):
        as_a_guest(nsbu, like=like)
    assert nsbu.files() == before


def test_a_guest_has_no_ready_hero_outside_5e_and_never_the_book(nsbu):
    nsbu.json("game flux")
    with pytest.raises(Refusal, match="ready heroes"):
        as_a_guest(nsbu, like="rogue")
    with pytest.raises(Refusal, match="Only the GM"):
        perform(request("book"), nsbu.folder, Actor.PLAYER)


@pytest.mark.parametrize(
    ("line", "typed", "read"),
    [
        ("roll dex --dc 15", "", []),
        ("roll scimitar vs brann -c goblin", "", []),
        ("play", "dex 15\n", []),
        ("new-character Pip", "", []),
        ("villain Krull --hp 9 --ac 9", "", []),
        ("villain ogre", "", ["monsters.jsonl"]),
    ],
)
def test_the_book_is_read_only_when_asked_for(nsbu, line, typed, read):
    nsbu.do("new-character Brann --like fighter; villain goblin")
    program = [sys.executable, "-c", WATCHING_FILES, *line.split()]
    said = subprocess.run(program, input=typed, capture_output=True, text=True, check=True).stderr
    assert "brann.json" in said
    assert [file for file in ("monsters.jsonl", "heroes.toml") if file in said] == read


def test_one_monster_is_parsed_alone(monkeypatch):
    parsed, loads = [], json.loads
    monkeypatch.setattr(json, "loads", lambda text: parsed.append(text) or loads(text))
    loading._monster_lines.cache_clear()
    assert loading.load_book_sheet(find_monster_name("ogres")).name == "Ogre"
    assert len(parsed) == 1

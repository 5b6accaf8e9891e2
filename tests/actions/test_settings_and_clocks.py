"""The table's game, scenes, clocks, read-only commands, amounts, injuries and numbered names."""

import pytest

from nsbu_cli import Referee, Refusal
from nsbu_cli.actions.framework.context import PlayerPolicy
from nsbu_cli.actions.players.table_snapshot import TableWatcher
from nsbu_cli.web.responses import table_payload


@pytest.fixture
def gm(nsbu):
    return Referee(nsbu.folder)


def for_players(gm):
    return table_payload(TableWatcher(gm.folder, PlayerPolicy()).snapshot())


def refusal_of(method, *arguments, **options):
    with pytest.raises(Refusal) as caught:
        method(*arguments, **options)
    return caught.value


def test_the_tables_game_applies_to_characters_created_later(nsbu, gm):
    assert "nsbu game flux" in nsbu.text("rules flux")
    assert nsbu.json("game") == {"game": "5e", "chosen": False, "others": {}}
    nsbu.text("game classic")
    assert gm.rules().sheet.rules == gm.odds().forecasts[0].sheet.rules == "classic"
    assert gm.villain("Krull").sheet.rules == gm.join("Guest").sheet.rules == "classic"
    assert "keep their own game: Guest (classic) and Krull (classic)" in nsbu.text("game flux")
    assert gm.villain("Ogre").sheet.rules == "flux"
    assert gm.new_character("Nyx", skills="hack,tough").sheet.rules == "flux"
    assert list(gm.new_character("Doc").sheet.all_dice) == ["hack", "tough"]
    assert gm.new_character("Ada", rules="5e").sheet.rules == "5e"
    assert gm.new_character("Bo", like="guest").sheet.rules == "classic"
    gm.game("5e")
    gm.game("5e")
    gm.undo()
    assert gm.game().game == "flux"


def test_the_first_roll_and_the_interview_play_the_tables_game(nsbu, gm):
    gm.game("flux")
    assert gm.roll("tech").character.sheet.rules == "flux"
    gm.undo()
    nsbu.text("new-character", typed="Nyx\n\n\n\n")
    assert gm.show("nyx").sheet.rules == "flux"


@pytest.mark.parametrize("secret", [False, True])
@pytest.mark.parametrize("mover", ["clock", "track"])
def test_a_clock_fills_once_and_says_so(nsbu, gm, mover, secret):
    assert gm.clock("Alarm", 4, secret=secret).words == "alarm 0/4"
    assert gm.clock("alarm", 3).words == "alarm 0/4 → 3/4"
    assert "size or its value" in str(refusal_of(gm.clock, "alarm", 4))
    assert "3/4 → 4/4, and is full!" in nsbu.text(f"{mover} alarm +1")
    assert "is full" in nsbu.text("log")
    assert ("is full" in str(for_players(gm))) != secret
    assert gm.clock("alarm", "+1").filled is None
    assert "alarm 4/4" in nsbu.text("clocks")
    assert gm.track("alarm").as_json() == gm.clock("al").as_json() == gm.clocks().as_json()
    gm.clock("alarm", remove=True)
    assert nsbu.json("clocks") == {"counters": {}}


@pytest.mark.parametrize("ending", ["end-scene --all", "end-session"])
def test_a_scene_has_its_title_until_it_ends(vic, gm, ending):
    gm.scene("The Mole")
    gm.undo()
    assert "Mole" not in str(for_players(gm))
    assert vic.text("scene The Vault") == vic.text("scene") == "Scene: The Vault\n"
    assert for_players(gm)["scene"] == "The Vault"
    assert gm.recap().notes == ("The Vault",)
    vic.do(ending)
    assert gm.scene().title is for_players(gm)["scene"] is None
    gm.undo()
    assert gm.scene().title == "The Vault"


def test_read_only_commands_change_nothing(vic, gm):
    vic.seat("Nyx", rules="flux", tokens=1, stress=2, injury="mild")
    vic.seat("Gone", away=True)
    gm.villain("Ogre", rules="5e", hp=59)
    before = vic.files()
    assert vic.text("tokens") == "Nyx: 1 Flux token\nVic: 4 turbo tokens\n"
    assert vic.json("tokens -c vic") == {"tokens": {"Vic": 4}}
    assert vic.text("track hp -c ogre") == "Ogre: hp 59/59\n"
    assert vic.text("track stress -c nyx") == "Nyx: stress 2\n"
    assert vic.text("track injury -c nyx") == "Nyx: injury mild\n"
    assert vic.json("track hp --who everyone") == {
        "readings": [{"character": "Ogre", "name": "hp", "value": 59, "max": 59}]
    }
    assert vic.text("passive perception -c vic") == "Vic: passive Perception 10 (10 +0)\n"
    assert vic.files() == before


def test_a_passive_check_counts_only_lasting_flat_bonuses(vic, gm):
    def total(words="perception"):
        return gm.passive(words).scores[0].total

    gm.edit(bonuses={"perception": 3})
    gm.gain("Lens", does="bonus 2", on="perception")
    gm.gain("Hunch", does="bonus 4", until="roll")
    gm.gain("Charm", does="bonus 1d4")
    assert (total(), total("perception dis"), total("stealth")) == (15, 10, 10)
    gm.gain("Keen", does="advantage", on="perception")
    assert (total(), total("perception dis")) == (20, 15)
    assert "understand '15'" in str(refusal_of(total, "perception 15"))


@pytest.mark.parametrize(
    ("amount", "faces", "move"),
    [
        *((amount, None, -8) for amount in ("-5 -3", "-5-3", "-5 + 3", "-5+3", "-(10-2)")),
        ("+5 +3", None, 8),
        ("-2d4+2", [1, 2], -5),
        ("-2d4 +2", [1, 2], -5),
        ("-1d4-1", [3], -2),
        ("-1d4-1 -1d6", [3, 5], -7),
        ("-" + "+".join(["12"] * 23), None, -276),
    ],
)
def test_amounts(vic, gm, amount, faces, move):
    gm.track("hp", "500/900")
    assert gm.track("hp", amount, faces=faces).sheet.hp.value == 500 + move


@pytest.mark.parametrize(
    "amount", ["-5 +3", "+3 -5", "-1d4 -1", "-5-3+1", "-5 3", "", "-", "-" + "+".join(["12"] * 200)]
)
def test_ambiguous_amounts_are_refused(vic, gm, amount):
    gm.track("hp", "500/900")
    refusal_of(gm.track, "hp", amount)
    assert gm.show().sheet.hp.value == 500


def test_an_injury_by_its_name(nsbu, gm):
    for name in ("Nyx", "Doc"):
        gm.new_character(name, rules="flux")
    hurt = gm.injure(character="nyx", consequence="Moderate").sheet
    assert (hurt.injury, list(hurt.consequences)) == ("moderate", [])
    for level in ("mild", "moderate"):
        assert "no worse" in nsbu.refused(f"injure --level {level} -c nyx")
    for options in ("--level 2", "--consequence superficial"):
        assert "mild, moderate, severe or fatal" in nsbu.refused(f"injure {options} -c doc")
    assert "--level severe" in nsbu.refused("consequence severe -c doc")
    shown = nsbu.text("injure --level severe --consequence burns --all")
    assert shown.count("→ severe") == shown.count("suffers burns") == 2


def test_numbered_names(vic, gm):
    gm.villain("Goblin", count=10, hp=7)
    for typed in ("goblin two", "goblin #2", "goblin2", "goblin number two"):
        assert gm.show(typed).name == "Goblin 2"
    gm.remove("goblin one")
    assert refusal_of(gm.show, "goblin one").code == "unknown-character"
    gm.away(who=[f"goblin {number}" for number in range(4, 11)])
    assert refusal_of(gm.show, "goblin").code == "ambiguous-name"
    gm.track("hp", "-7", character="goblin 2")
    assert gm.show("goblin").name == "Goblin 3"
    gm.villain("Goblin King", away=True)
    assert refusal_of(gm.show, "goblin").code == "ambiguous-name"


@pytest.mark.parametrize(
    ("game", "ask", "message", "way_out"),
    [
        ("flux", lambda gm: gm.spend(1, friend="pal"), "Flux has no helping.", None),
        ("flux", lambda gm: gm.track("hp", "-5"), "Flux has no hit points.", "injure"),
        ("classic", lambda gm: gm.track("hp", "+5"), "Classic has no hit points.", None),
        ("flux", lambda gm: gm.track("ac"), "Flux has no AC.", None),
        ("flux", lambda gm: gm.roll("fight vs pal ac"), "Flux has no AC.", None),
        ("flux", lambda gm: gm.roll("death save"), "Flux has no death saves.", None),
        ("flux", lambda gm: gm.roll("attack", dc=12), "Flux has no attack rolls.", None),
        ("flux", lambda gm: gm.roll("tech half"), "Flux has no taking half.", "roll"),
        ("flux", lambda gm: gm.passive("wits"), "Flux has no passive checks.", None),
        ("classic", lambda gm: gm.track("stress", "+1"), "Classic has no stress.", None),
        ("5e", lambda gm: gm.injure(), "5e has no injuries.", None),
        ("5e", lambda gm: gm.track("injury", "+1"), "5e has no injuries.", None),
        ("5e", lambda gm: gm.buy("Sword", cost=1, kind="tool"), "5e has no purchases", None),
        ("5e", lambda gm: gm.clock("doom", "+1"), "The table has no counter", "clock"),
    ],
)
def test_a_feature_that_a_game_lacks_is_refused_with_a_working_suggestion(
    gm, game, ask, message, way_out
):
    gm.game(game)
    gm.new_character("Pal", tokens=5)
    sheet = gm.new_character("Hero", tokens=5).sheet
    gm.roll(next(iter(sheet.all_dice)), dc=9, faces=[1])
    refusal = refusal_of(ask, gm)
    assert str(refusal).startswith(message)
    assert (refusal.way_out and refusal.way_out.action) == way_out
    if refusal.way_out:
        gm.perform(refusal.way_out)

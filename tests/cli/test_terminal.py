"""nsbu in a real pseudo-terminal."""

import os
import shlex

import pytest

from tests.support.driver import PROGRAM, has

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
PROMPT = "nsbu>"
LEFT, CTRL_Z = "\x1b[D", "\x1a"


class Terminal:
    def __init__(self, line, program=PROGRAM):
        environment = os.environ | {"NO_COLOR": "1", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self.child = pexpect.spawn(
            program[0],
            [*program[1:], *line.split()],
            encoding="utf-8",
            timeout=30,
            env=environment,
            dimensions=(40, 100),
        )

    def sees(self, *texts):
        for text in texts:
            self.child.expect_exact(text)
        return self

    def answers(self, question, answer):
        self.sees(question).child.sendline(answer)
        return self

    def status(self):
        self.child.expect(pexpect.EOF)
        self.child.close()
        assert "Traceback" not in self.child.before
        return self.child.exitstatus


def test_a_scene_in_play(nsbu):
    nsbu.seat("Jen", dice={"dex": 12}, tokens=4)
    play = Terminal("play")
    play.answers(PROMPT, "stealth 20 --faces 10").sees(
        "FAIL", "4 tokens: blow up to a d20. The chance to pass is then 65%"
    )
    play.answers(PROMPT, "1").answers("Number on the d20", "8").sees("BLOWS UP!", "PASS")
    has(nsbu.json("show"), tokens=0)
    play.answers(PROMPT, "stelth").sees("1  stealth", PROMPT).child.sendintr()
    play.answers(PROMPT, "undo").sees("Undid the change to a roll", "dex d20 → d12")
    play.answers(PROMPT, "quit")
    assert play.status() == 0
    has(nsbu.json("show"), tokens=5)


def test_play_sees_what_another_terminal_does(vic):
    play = Terminal("play").answers(PROMPT, "dex 2 --faces 1").sees("2 tokens: pass")
    vic.json("roll str --dc 3 --faces 1")
    play.answers(PROMPT, "1").sees("That roll has changed")
    play.answers(PROMPT, "dex --manual").sees("Number on the d4").child.sendintr()
    play.sees("nothing was saved", PROMPT).child.sendeof()
    assert play.status() == 0
    has(vic.json("show"), tokens=6)


def test_a_blow_up_chain_is_animated_and_a_plain_roll_is_not(vic):
    assert (
        Terminal("roll dex --faces 4,6,5")
        .sees("?", "BLOWS UP!", "?", "BLOWS UP x2!!", "15")
        .status()
        == 0
    )
    plain = Terminal("roll str --faces 1")
    assert plain.status() == 0
    assert "d4" in plain.child.before
    assert "?" not in plain.child.before


def test_faces_that_run_out_are_asked_for(vic):
    assert Terminal("roll dex --faces 4").answers("d6", "7").answers("d6 (Enter", "2").status() == 0
    has(vic.json("spend-tokens"), total=6)


def test_an_answer_about_a_sheet_that_changed_meanwhile_is_not_saved(vic):
    asking = Terminal("roll dex --dc 9 --manual").sees("Number on the d4")
    vic.json("edit --die dex=d20")
    asking.child.sendline("3")
    assert asking.sees("changed while nsbu waited").status() == 1
    has(vic.json("show"), tokens=4)


def test_spend_tokens_asks_which(vic):
    vic.json("roll dex --dc 3 --faces 2")
    assert Terminal("spend-tokens").answers("Which one?", "").status() == 0
    assert Terminal("spend-tokens").answers("Which one?", "1").sees("PASS").status() == 0
    has(vic.json("show"), tokens=2)


@pytest.mark.parametrize(
    ("sheet", "line"),
    [
        ({"rules": "flux", "injury": "severe"}, "fail tough"),
        ({"rules": "flux", "injury": "severe"}, "injure"),
        ({"rules": "classic", "injury": "adrenalized"}, "roll tough 9 --take-half"),
    ],
)
def test_a_fatal_choice_is_confirmed(nsbu, sheet, line):
    nsbu.seat("Rook", **sheet)
    assert Terminal(line).answers("fatal injury for Rook", "").status() == 1
    has(nsbu.json("show"), injury=sheet["injury"])
    assert Terminal(line).answers("fatal injury for Rook", "y").sees("stabilize").status() == 0
    has(nsbu.json("show"), injury="fatal")


def test_end_session_offers_purchases_before_tokens_are_lost(nsbu):
    nsbu.seat("Rook", rules="flux", tokens=5)
    before = nsbu.files()

    def shop():
        ending = Terminal("end-session").answers("What to buy", "Lore").answers("costs", "9")
        ending.answers("costs", "3").answers("Kind", "skill").answers("What to buy", "")
        return ending.sees("2 tokens will be lost")

    interrupted = shop()
    interrupted.child.sendintr()
    assert (interrupted.status(), nsbu.files()) == (1, before)
    assert shop().answers("[y]", "").sees("Tokens lost: 2").status() == 0
    assert nsbu.json("show")["dice"]["lore"] == "d4"


@pytest.mark.parametrize("command", ["end-session", "buy"])
def test_a_purchase_is_asked_what_it_does(nsbu, command):
    nsbu.seat("Rook", rules="flux", tokens=3)
    asking = Terminal(command).answers("What to buy", "Medkit").answers("costs", "3")
    asking.answers("Kind", "tool").answers("What does it do", "+2 on juggling")
    asking.sees("no check").answers("What does it do", "+2 on med")
    assert (asking if command == "buy" else asking.answers("[y]", "")).status() == 0
    has(nsbu.json("show")["effects"][0], name="Medkit", kind="tool", does=["bonus 2"], on=["med"])


def test_the_shop_accepts_a_purchase_in_natural_phrasing(nsbu):
    nsbu.seat("Doc", rules="flux", tokens=3)
    nsbu.seat("Nyx", rules="flux")
    shop = Terminal("end-session doc").answers("What to buy", "nyx buys Rope for 1 token")
    shop.sees("Doc is buying").answers("What to buy", "quit").sees("That is a command")
    shop.answers("What to buy", "doc buys Field Surgeon for 3 tokens")
    assert shop.answers("Kind", "skill").answers("[y]", "").status() == 0
    has(nsbu.json("show doc")["purchases"][0], name="Field Surgeon", cost=3)


def test_a_catalogue_ability_at_the_gms_price_works(nsbu):
    nsbu.seat("Kim", rules="classic", tokens=3)
    assert Terminal("buy trained cost 1").answers("For which skill", "drive").status() == 0
    has(
        nsbu.json("show"),
        tokens=2,
        effects=[{"name": "Trained", "does": ["dc -1"], "on": ["drive"]}],
    )


def test_the_interview_shows_what_each_ability_does(nsbu):
    asking = Terminal("new-character --rules classic --tokens 0").answers("Name", "Kim")
    asking.answers("Your own", "").sees("Burglar: Sneak checks are 3 easier when breaking in.")
    assert asking.answers("Ability 1", "").status() == 0


def test_the_watch_follows_the_table(vic):
    watch = Terminal("party --watch").sees("4 turbo tokens")
    vic.json("award 3")
    watch.sees("7 turbo tokens").child.sendintr()
    assert watch.status() == 0


def test_pasted_lines_run_one_by_one(nsbu):
    nsbu.seat("Oz", rules="flux", stress=1)
    play = Terminal("play").answers(PROMPT, "\x1b[200~consequence bad knee\nend-scene\x1b[201~")
    assert play.sees("stress 1 → 0").answers(PROMPT, "quit").status() == 0
    has(nsbu.json("show"), consequences=[{"text": "bad knee", "permanent": False}])


def test_a_wound_just_after_anothers_injury_asks_whose(nsbu):
    nsbu.seat("Oz", rules="flux")
    nsbu.json("new-character Pia --rules flux")
    nsbu.json("injure -c oz")
    asking = Terminal("consequence black eye").answers("Oz or Pia", "")
    assert asking.sees("Oz", "suffers black eye").status() == 0


def test_typing_is_not_echoed_into_the_animation(vic):
    roll = Terminal("roll dex --faces 4,6,5").answers("?", "typed ahead")
    assert roll.status() == 0
    assert "typed ahead" not in roll.child.before


def test_the_interview_follows_the_table(nsbu):
    nsbu.json("new-character Oz --rules flux --skills hack,grit")
    asking = Terminal("new-character").answers("Name", "Pia").answers("[flux]", "")
    asking.answers("hack and grit", "").answers("replaces it", "gr").answers("Starting", "")
    assert asking.status() == 0
    has(nsbu.json("show"), skills=["hack", "grit"], house_rules={"defense_skill": "grit"})


def test_the_interview_keeps_the_good_items_of_a_list(nsbu):
    asking = Terminal("new-character --tokens 0 --rules 5e").answers("Name", "Pia")
    asking.answers("Str Dex", "").answers("Level", "")
    asking.answers("Proficient", "stealth, land vehicles, arcana").answers("In place of", "")
    assert all(len(row) <= 100 for row in asking.child.before.splitlines())
    assert asking.answers("Expertise", "").status() == 0
    has(nsbu.json("show")["bonuses"], stealth=2, arcana=2)


def test_play_shows_what_others_roll(vic):
    vic.json("villain Krull")
    play = Terminal("play").sees(PROMPT)
    vic.json("roll athletics 9 --faces 3 -c krull")
    play.sees("Krull", "Athletics 3")
    assert play.answers(PROMPT, "quit").status() == 0


def test_play_shows_a_monsters_turn_start_that_another_causes(nsbu):
    nsbu.do("new-character Ann; villain troll; track hp 20 -c troll; turns start --order ann,troll")
    play = Terminal("play").sees(PROMPT)
    nsbu.do("next")
    play.sees("Troll regenerates 10", "Actions: Multiattack")
    nsbu.do("note later")
    play.sees("later").answers(PROMPT, "quit").child.expect(pexpect.EOF)
    assert "regenerates" not in play.child.before


@pytest.mark.parametrize("answer", ["3", "classic"])
def test_nsbu_alone_asks_the_game_and_says_how_to_start(nsbu, answer):
    play = Terminal("").sees("Which game?", "3  classic").answers(PROMPT, answer)
    play.sees("three lines", "hero Jen", "jen stunts 6", "serve lan").answers(PROMPT, "hero Jen")
    play.sees("classic · 0 turbo tokens").answers(PROMPT, "quit")
    assert play.status() == 0
    play = Terminal("").sees("has 1 hero, in", "Type a name and a check").answers(PROMPT, "quit")
    assert play.status() == 0


def test_the_game_is_asked_again_after_an_invalid_answer(nsbu):
    play = Terminal("").sees("Which game?").answers(PROMPT, "xyzzy")
    play.sees("understand", "Which game?").answers(PROMPT, "3")
    assert play.sees("jen stunts 6").answers(PROMPT, "quit").status() == 0


@pytest.mark.parametrize(
    ("typed", "back", "completed"),
    [
        ("roll longsword 12", 8, "roll longsword! 12"),
        ("roll longsw", 2, "roll longsword!"),
        ("roll longs 12", 3, "roll longsword! 12"),
        ("roll longs 12", 8, "roll longsword! 12"),
        ("roll sleight-of 12", 9, "roll sleight-of-hand! 12"),
        ("roll longs, 12", 4, "roll longsword!, 12"),
    ],
)
def test_tab_completes_the_whole_word_at_the_cursor(nsbu, typed, back, completed):
    nsbu.json("new-character Brann --attack longsword=+5,1d8")
    play = Terminal("play").sees(PROMPT)
    play.child.send(typed + LEFT * back + "\t")
    # Completion is asynchronous, and another's roll is shown only after it has had its turn.
    for text in ("first", "second"):
        nsbu.json(f"note {text}")
        play.sees(text, PROMPT)
    play.child.sendline("!")
    play.child.sendline("quit")
    assert play.status() == 0
    assert f"+{completed}\n" in (nsbu.folder / ".nsbu" / "typed.txt").read_text()


def in_a_shell(line):
    """Only a job of an interactive shell can be suspended."""
    shell = Terminal("--norc --noediting -i", program=["bash"])
    shell.child.sendline(f"{shlex.join(PROGRAM)} {line}")
    return shell


@pytest.mark.parametrize("term", ["xterm", "dumb"])
def test_ctrl_z_suspends_the_prompt_and_keeps_the_line(vic, monkeypatch, term):
    monkeypatch.setenv("TERM", term)
    shell = in_a_shell("play").sees(PROMPT)
    vic.json("note ready")
    shell.sees("ready", PROMPT).child.send(f"award{CTRL_Z}")
    shell.answers("Stopped", "fg").sees("nsbu_cli play")
    vic.json("note resumed")
    shell.sees("resumed", PROMPT).answers("award", " 3").sees("4 → 7")
    shell.answers(PROMPT, "quit").child.close(force=True)


def test_ctrl_z_gives_the_shell_its_screen_back_from_the_watch(vic):
    shell = in_a_shell("party --watch").sees("4 turbo tokens")
    for _ in range(2):
        shell.child.send(CTRL_Z)
        shell.sees("\x1b[?25h", "\x1b[?1049l").answers("Stopped", "fg")
        shell.sees("\x1b[?1049h", "4 turbo tokens")
    shell.child.close(force=True)


def test_a_dumb_terminal_shows_what_others_roll_and_then_the_unfinished_line(vic, monkeypatch):
    monkeypatch.setenv("TERM", "dumb")
    play = Terminal("play").sees(PROMPT)
    play.child.send("qui")
    play.sees("qui")
    vic.json("roll athletics 9 --faces 3")
    play.sees("\n", "Athletics 3").answers(f"{PROMPT} qui", "t")
    assert play.status() == 0


def test_the_watch_follows_the_table_on_a_dumb_terminal(vic, monkeypatch):
    monkeypatch.setenv("TERM", "dumb")
    test_the_watch_follows_the_table(vic)

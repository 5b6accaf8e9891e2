"""The stage in a browser: every roll is displayed, and fits on the screen."""

import itertools
import re

import pytest
from playwright.sync_api import expect

LONG = "Bartholomew Featherstonehaugh the Unready"
TWELVE = "4,6,8,10,12,20,20,20,20,20,20,7"
# Lists the panel's elements that overflow, are covered, or are too small to read.
FAULTS = """() => {
  const room = main.getBoundingClientRect();
  const texts = [...show.querySelectorAll("*")].filter((node) =>
    [...node.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim()));
  const faults = texts.filter((node) => {
    const range = new Range();
    range.selectNodeContents(node);
    const box = range.getBoundingClientRect();
    const [line] = range.getClientRects();
    const top = document.elementFromPoint(line.x + line.width / 2, line.y + line.height / 2);
    const isDie = node.closest("svg");
    return box.top < room.top - 1 || box.bottom > room.bottom + 1 || box.left < 0
      || box.right > innerWidth || !(isDie ?? node).contains(top)
      || (!isDie && parseFloat(getComputedStyle(node).fontSize) < innerHeight / 45);
  });
  return texts.length ? faults.map((node) => node.textContent) : ["nothing is shown"];
}"""
# Lists the text that is off the screen, or cut by an element that contains it.
CLIPPED = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const clipped = [];
  while (walker.nextNode()) {
    const range = new Range();
    range.selectNodeContents(walker.currentNode);
    const text = range.getBoundingClientRect();
    let parent = walker.currentNode.parentElement;
    if (!text.width || parent.closest("#spoken")) continue;
    const slack = parseFloat(getComputedStyle(parent).fontSize) / 5; // A line's empty leading.
    for (; parent; parent = parent.parentElement) {
      const box = parent.getBoundingClientRect();
      const isInside = text.left >= box.left - 1 && text.right <= box.right + 1
        && text.top >= box.top - slack && text.bottom <= box.bottom + slack;
      if (!isInside && getComputedStyle(parent).overflow !== "visible") clipped.push(`${range}`);
    }
  }
  return clipped;
}"""
# Records each verdict shown, and for how many milliseconds.
WATCH = """() => {
  window.shown = [];
  const look = () => {
    const words = document.querySelector(".outcome:not(.waiting) .total")?.textContent;
    const last = shown[shown.length - 1];
    if (last?.words === words) return;
    if (last) last.stayed = performance.now() - last.since;
    const tokens = heroes.querySelector(".coin").textContent;
    shown.push({ words, since: performance.now(), tokens });
  };
  new MutationObserver(look).observe(show, { subtree: true, childList: true, attributes: true });
}"""


@pytest.fixture
def full_table(nsbu):
    wounds = [{"text": "a long and ugly scar across the back", "permanent": True}, {"text": "limp"}]
    dice = dict.fromkeys(["stunts", "brawl", "tech", "weapons", "drive", "sneak", "hot"], "d12")
    counters = {"hp": "100/120", "ammunition": 30, "gold": 12000}
    for number in range(1, 13):
        values = {"dice": dice, "consequences": wounds, "counters": counters, "injury": "severe"}
        nsbu.seat(f"{LONG} {number}", rules="classic", tokens=100, **values)
    nsbu.json(["villain", "Skeletal Archer of the Drowned King", "--count", 30])
    return nsbu


def test_no_part_of_a_result_is_cut_or_covered(full_table, served, visit):
    nsbu, stages = full_table, [visit(size=size) for size in ((1280, 720), (3840, 2160))]
    hero, note = f"-c '{LONG} 1'", f"--note '{'over the wall and far away ' * 30}'"
    archer = "'Skeletal Archer of the Drowned King 30'"
    scenes = [
        ("turns start wits --seed 1", "30 villains"),
        (f"roll wits 9 +2 +d4 --dis --seed 1 {note} --who everyone", "of 42 pass"),
        (f"roll tough 6 --harmless --seed 1 {note} --all", "of 12 pass"),
        (f"edit --die wits=d4 --die tough=d4 {hero}; edit --die all=d4 -c {archer}", ""),
        (f"roll wits 200 +2 --adv --faces 1,{TWELVE} {note} {hero}", "blew up 11 times"),
        (f"roll tough vs {archer} --faces {TWELVE} --their-faces {TWELVE} {note} {hero}", "wins"),
        (f"dice 200d6 {hero}", "200d6"),
        ("buy 'A very long grappling hook' --cost 1 --kind tool --all", ""),
        ("consequence 'lost the left eye to the Drowned King' --permanent " + hero, ""),
        ("end-session --all", "That's a wrap"),
    ]
    for line, sign in scenes:
        nsbu.do(line)
        for stage in stages:
            expect(stage.locator("#show")).to_contain_text(sign)
            assert stage.evaluate(FAULTS) == [], line
    served.stop()
    expect(stages[0].locator("#link")).to_contain_text("Connection lost")
    assert stages[0].evaluate(FAULTS) == []


def test_nothing_is_clipped_in_the_largest_fight(nsbu, visit):
    heroes = [f"Adventur{letter}an" for letter in "bcdfghjklmnp"]
    nsbu.play(*(f"new fighter {name}" for name in heroes))
    nsbu.play(*(f"{name} is poisoned" for name in heroes[3:]))
    villains = [f"Raider{letter}{end}" for letter in "bcdfghjklm" for end in ("ax", "or", "us")]
    conditions = itertools.cycle(["poisoned", "prone", "frightened", "restrained"])
    nsbu.play(*(f"villain {name}" for name in villains))
    nsbu.play(*(f"{name} is {next(conditions)}" for name in villains for _ in range(3)))
    nsbu.play("scene The siege of the old mill", f"turns start order {','.join(villains[::-1])}")
    nsbu.play(*(f"clock {name} 6" for name in ("alarm", "ritual", "reinforcements")))
    nsbu.play(f"ask {heroes[0]} athletics 12", f"ask {heroes[1]} perception 9")
    nsbu.text(f"roll stealth 9 --faces 3 -c {heroes[2]} --note 'over the wall'")
    stage = visit(size=(1280, 720))
    expect(stage.locator(".die text")).to_have_text("3")
    for part, count in {".hero": 12, ".clocks i": 3, ".call": 2, ".villain.current": 1}.items():
        expect(stage.locator(part)).to_have_count(count)
    expect(stage.locator(".villain.current p")).to_have_text(re.compile(r"\w+, \w+ \+1"))
    rest = int(stage.locator(".more h3").inner_text().split()[0])
    assert stage.locator(".villain:not(.more)").count() + rest == 30
    assert stage.evaluate(CLIPPED) == stage.evaluate(FAULTS) == []
    for part in ("villains", "heroes", "strip", "clocks"):  # The check finds a planted fault.
        stage.evaluate(f"{part}.style.maxHeight = '8px'")
        assert stage.evaluate(CLIPPED), part
        stage.evaluate(f"{part}.style.maxHeight = ''")


def test_an_announcement_is_brief_and_covers_no_roll(vic, visit):
    vic.text("roll dex 9 --faces 3")
    stage = visit()
    expect(stage.locator(".total")).to_have_text("3")
    play = """async () => {
      (await import("./stage/moments.js")).playMoment({ kind: "round", words: "Round 2" });
      const band = announcements.firstChild;
      return [band.textContent, band.getBoundingClientRect().bottom <= main.offsetTop + 1];
    }"""
    assert stage.evaluate(play) == ["Round 2", True]
    expect(stage.locator(".announcement")).to_have_count(0)


@pytest.mark.parametrize("motion", ["reduce", "no-preference"])
def test_a_single_die_is_large_and_tumbles_unless_motion_is_reduced(vic, visit, motion):
    script = "played = []; addEventListener('animationstart', (e) => played.push(e.animationName))"
    stage = visit(motion=motion, script=script, size=(1280, 720))
    expect(stage.locator("#show")).to_have_text("Roll something")
    vic.text("roll dex 9 --faces 3")
    expect(stage.locator("#spoken")).to_contain_text("Total 3")
    assert stage.evaluate("played") == ([] if motion == "reduce" else ["bounce"])
    assert stage.locator(".die .shape").bounding_box()["height"] > 720 / 3


def test_each_of_six_quick_rolls_stays_its_second(vic, visit):
    stage = visit(motion="no-preference")
    expect(stage.locator("#show")).to_have_text("Roll something")
    stage.evaluate(WATCH)
    for number, check in enumerate(["str", "dex", "con", "int", "wis", "cha"]):
        vic.do(f"roll {check} 12 --faces 4,6,{number + 1}; award 1")
    expect(stage.locator(".outcome:not(.waiting) .total")).to_have_text("16")
    shown = [each for each in stage.evaluate("shown") if each.get("words")]
    assert [each["words"] for each in shown] == [*map(str, range(11, 17))]
    assert min(each["stayed"] for each in shown[:-1]) >= 1000


def test_rolls_that_wait_are_not_given_away_nor_shown_once_undone(nsbu, served, visit):
    nsbu.seat("Ann")
    stage = visit()
    expect(stage.locator("#show")).to_have_text("Roll something")
    stage.evaluate(WATCH)
    served.stop()
    nsbu.play("str 9 faces 1", "dex 9 faces 2", "undo", "con 9 faces 3")
    served.start()
    expect(stage.locator(".coin")).to_have_text("2")
    shown = [(each.get("words"), each["tokens"]) for each in stage.evaluate("shown")]
    assert [pair for pair in shown if pair[0]] == [("1", "0"), ("3", "0")]


def test_a_covered_window_keeps_up(vic, visit):
    stage = visit(script="Object.defineProperty(document, 'hidden', {value: true})")
    vic.text("roll dex 9 --faces 3")
    expect(stage.locator(".total")).to_have_text("3")


def test_turns_a_title_clocks_a_call_and_a_whole_card_show_together(nsbu, visit):
    nsbu.play(
        "new fighter Brann", "new rogue Pip", "add an ogre", "roll initiative", "scene The Mill"
    )
    nsbu.play(*(f"clock {name} 6" for name in ("alarm", "ritual", "flood", "reinforcements")))
    nsbu.play("brann is poisoned", "brann is prone", "brann gains 5 temp hp", "ogre is stunned")
    nsbu.play("ask pip stealth 12", "brann athletics 9")
    stage = visit(size=(1280, 720))
    for words in ("The Mill", "Round 1", "reinforcements", "Pip to roll", "Stunned", "Prone"):
        expect(stage.get_by_text(words).first).to_be_in_viewport(ratio=1)


def test_what_is_no_roll_pushes_out_neither_a_roll_nor_the_awards(nsbu, visit):
    nsbu.seat("Nyx", rules="flux", injury="mild")
    nsbu.play("wits faces 3", *["award 1"] * 25, "note The vault")
    stage = visit()
    expect(stage.locator("#title")).to_have_text("The vault")
    expect(stage.locator(".total")).to_have_text("3")
    nsbu.do("consequence 'lost an eye' --permanent; end-session; heal; award 7")
    expect(stage.locator(".coin")).to_have_text("7")
    expect(stage.locator(".deeds")).to_have_text("Nyx has a permanent wound: lost an eye")


def test_a_contest_shows_both_chains_and_is_coloured_for_the_heroes(nsbu, visit):
    nsbu.do("new-character Vic --rules classic --tokens 9; villain Krull")
    stage = visit()
    nsbu.text("roll wits vs vic -c krull --faces 4,1 --their-faces 3")
    expect(stage.locator(".winner.bad")).to_have_text("Krull wins")
    nsbu.text("spend-tokens 1 --faces 6,8,3")
    expect(stage.locator(".winner.good")).to_have_text("Vic wins")
    expect(stage.locator(".side .total")).to_have_text(["5", "21"])
    assert [side.locator(".die").count() for side in stage.locator(".side").all()] == [2, 4]


def test_a_group_is_in_name_order_and_a_card_changes_in_place(nsbu, visit):
    for name, bonus in {"Ann": 0, "Bob": 40, "Cy": 20, "Di": 0}.items():
        nsbu.seat(name, rules="classic", tokens=9, dice={"wits": "d20"}, bonuses={"wits": bonus})
    stage = visit()
    nsbu.text("roll wits 12 up the wall --take-half --who ann,bob,cy")
    expect(stage.locator(".heading")).to_have_text("3 heroes roll Wits")
    expect(stage.locator("#show")).to_contain_text("DC 12 · 2 of 3 passedup the wall")
    for line, result in (("spend-tokens 2 -c ann", "12 pass"), ("undo", "10 fail")):
        nsbu.text(line)
        expect(stage.locator(".result")).to_have_text([result, "50 pass", "30 pass"])
        expect(stage.locator(".card h3")).to_have_text(["Ann", "Bob", "Cy"])
        expect(stage.locator(".bonus")).to_have_text(["bonus +40", "bonus +20"])


def test_the_strip_and_the_bar_show_who_is_down_away_up_and_next(nsbu, visit):
    for name in ("Ann", "Bob", "Cy", "Di"):
        nsbu.seat(name, rules="classic", dice={"hot": "d8"})
    nsbu.do("turns start --order ann,bob,cy,di; away cy" + "; injure -c bob" * 4)
    stage = visit()
    expect(stage.locator("#turns")).to_have_text("Round 1Annthen Di")
    expect(stage.locator(".hero .chips")).to_have_text(
        ["8hot", re.compile("^down"), re.compile("^away"), "8hot"]
    )


def test_sound_waits_for_a_click_and_each_blast_is_deeper(vic, visit):
    listen = """window.heard = [];
      const start = OscillatorNode.prototype.start;
      OscillatorNode.prototype.start = function (when) {
        heard.push([this.type, this.frequency.value]);
        start.call(this, when);
      };"""
    stage = visit(motion="no-preference", script=listen)
    expect(stage.locator("#show")).to_have_text("Roll something")
    vic.text("roll str 9 --faces 1")
    expect(stage.locator("#spoken")).to_contain_text("Total 1")
    assert stage.evaluate("heard") == []
    stage.locator("#main").click()
    vic.text("roll dex 9 --faces 4,6,2")
    expect(stage.locator("#spoken")).to_contain_text("Total 12")
    heard = stage.evaluate("heard")
    assert [kind for kind, _ in heard] == ["sine"] * 2 + ["triangle"] * 4
    assert heard[0][1] > heard[1][1]


def test_sound_comes_back_after_an_interruption(vic, visit):
    script = """const Real = AudioContext;
      AudioContext = function () { return (window.audio = new Real()); };"""
    stage = visit(script=script)
    stage.locator("#main").click()
    stage.evaluate("audio.suspend()")
    stage.wait_for_function("() => audio.state === 'running'")


def test_a_roll_that_is_undone_leaves_and_last_nights_does_not_come_back(vic, visit):
    vic.do("roll str --faces 3; end-session; scene Night two")
    stage = visit(motion="no-preference")
    expect(stage.locator("#show")).to_have_text("Night two")
    vic.text("roll dex 9 --faces 4,6,8,10,2")
    expect(stage.locator(".heading")).to_have_text("Vic Dexterity")
    vic.text("undo")
    expect(stage.locator("#show")).to_have_text("Vic's roll was undone")
    assert stage.locator(".is-undo").count() == 0

"""Effects through the command line: worked examples, every term, and bad input."""

import re

import pytest

from nsbu_cli.rules.games.catalogue import load_catalogue
from tests.support.driver import ROOT, has

D8 = {"dice": {"brawl": 8, "tough": 8}}
FLUX_HERO = {"rules": "flux", "tokens": 3}
BURGLAR = {"dice": {"sneak": 6}}

# The sheet, the lines, what the last one answers, and what the sheet then holds.
EXAMPLES = {
    "invoked with the roll": (
        BURGLAR,
        "gain Burglar; roll sneak 8 --with burglar --faces 5",
        {"dc": 5, "passed": True, "effects": ["Burglar"]},
    ),
    "offered after a failure": (
        BURGLAR,
        "gain Burglar; roll sneak 8 --faces 5",
        {
            "tokens": 1,
            "offers": [{"kind": "effect", "name": "Burglar", "tokens": 0, "chance": "1"}],
        },
    ),
    "invoked late": (
        BURGLAR,
        "gain Burglar; roll sneak 8 --faces 5; invoke burglar",
        {"passed": True, "tokens": 0},
    ),
    "a higher replaces a lower": (
        {},
        "gain Trained --on drive; gain Studied --on drive; gain Trained --on drive; "
        "roll drive 6 --faces 3",
        {"dc": 3, "passed": True},
    ),
    "Relentless": ({}, "gain Relentless; roll hot 9 --faces 1", {"tokens": 2, "spendable": 0}),
    "Lucky": (
        {"tokens": 3},
        "gain Lucky; roll wits 9 --faces 4,2; invoke lucky --faces 6,3",
        {"total": 9, "passed": True, "die": "d8", "tokens": 1},
    ),
    "Resilient": (
        D8 | {"tokens": 2},
        "gain Resilient; roll tough 7 --with resilient --faces 4; spend-tokens pass",
        {"total": 7, "spent": 2, "passed": True},
    ),
    "half price is rounded up once": (
        D8 | {"tokens": 3},
        "gain Resilient; roll tough 2 resilient --faces 1; spend-tokens pass; "
        "verdict 5; spend-tokens pass",
        {"total": 5, "tokens": 1},
    ),
    "Flashy is armed": ({}, "gain Flashy; roll drive --faces 4,1; roll hot 8 --faces 3", {"dc": 3}),
    "Flashy is spent by any roll": (
        {},
        "gain Flashy; roll drive --faces 4,1; roll wits --faces 1; roll hot 8 --faces 3",
        {"dc": 8},
    ),
    "a bought tool": (
        FLUX_HERO,
        "buy Cyberdeck --kind tool --cost 3 --does 'dc -2' --on tech; roll tech hard --faces 4,1",
        {"dc": 3, "passed": True, "tokens": 0},
    ),
    "for one roll": (
        FLUX_HERO,
        "gain Opening --does 'dc -2' --until roll; roll fight --faces 1",
        {"dc": 0, "passed": True},
    ),
    "and then gone": (
        FLUX_HERO,
        "gain Opening --does 'dc -2' --until roll; roll fight --faces 1; roll fight --faces 1",
        {"dc": 2, "passed": False},
    ),
    "another die": (
        {"rules": "5e", "bonuses": {"str": 3, "cha": -1, "intimidation": 1}},
        "roll intimidation --using str --faces 4,2",
        {"total": 11, "die": "d6"},
    ),
    "a reroll keeps its DC": (
        FLUX_HERO,
        "gain Again --does reroll; roll wits 'very hard' --faces 4,1; invoke again --faces 5",
        {"dc": 6, "total": 5, "die": "d6"},
    ),
    "a later verdict is moved too": (
        {},
        "gain Mastery --on hot; roll hot --faces 1; verdict 6",
        {"dc": 1},
    ),
    "an easier DC spares an injury": (
        {},
        "gain Grit; roll tough 7 --faces 1; invoke grit",
        {"injury": None},
    ),
    "a gain leaves the roll untouched": (
        {"tokens": 1},
        "roll hot 9 --faces 1; gain Studied --on hot; spend-tokens 1",
        {"dc": 9},
    ),
    "another check has other effects": (
        {"checks": {"charm": "hot"}},
        "gain Smile --does 'bonus 2' --on charm; roll hot --faces 1; amend --check charm",
        {"total": 3},
    ),
    "Skilled": ({}, "gain Skilled --on wits; roll wits 3 half", {"total": 3}),
    "Injury Advantage": (
        {},
        "gain 'Diesel Circus: Injury Advantage'; injure; roll hot --faces 1,3",
        {"total": 3},
    ),
    "Tactical Command: Reroll": (
        {},
        "gain 'Tactical Command: Reroll'; roll hot 3 --faces 1; invoke reroll --faces 3",
        {"passed": True, "tokens": 0},
    ),
    "Suit Up": (
        {},
        "gain 'Suit Up'; roll hot 3 --faces 1; invoke 'suit up'; spend-tokens pass",
        {"passed": True, "tokens": 0},
    ),
    "Destroyer": ({}, "gain Destroyer; invoke destroyer; invoke destroyer", {"tokens": 2}),
    "Quick Healing waits for a roll": (
        {"injury": "adrenalized"},
        "gain 'Quick Healing'; end-scene; end-scene; show",
        {"injury": "severe"},
    ),
    "and then heals again": (
        {"injury": "severe"},
        "gain 'Quick Healing'; end-scene; roll hot; end-session; show",
        {"injury": None},
    ),
    "a note keeps its price": (
        {"tokens": 3},
        "gain Prepared; roll hot 9 --faces 1; invoke prepared; spend-tokens",
        {"tokens": 2, "spendable": 1},
    ),
    "edges cancel": ({"rules": "5e"}, "gain Poisoned; roll stealth adv --faces 2", {"total": 2}),
    "a save is no check": (
        {"rules": "5e"},
        "gain Poisoned; gain Guidance; roll dex save --faces 2",
        {"effects": []},
    ),
    "a scene ends a spell": ({"rules": "5e"}, "gain Bless; end-scene; show", {"effects": []}),
}


def run(nsbu, sheet, lines):
    nsbu.seat("Jack", **{"rules": "classic"} | sheet)
    return [nsbu.json(line) for line in lines.split("; ")][-1]


@pytest.mark.parametrize("example", EXAMPLES)
def test_example(nsbu, example):
    sheet, lines, expected = EXAMPLES[example]
    has(run(nsbu, sheet, lines), **expected)


EASED = {
    "hot": ["Smokin'", "Connected", "By the Book", "Protector"],
    "sneak": ["Burglar", "Escape Artist", "Stealthy"],
    "wits": ["Suspicious", "Interrogator"],
    "tech": ["Hacker", "Demolitions"],
    "drive": ["Transporter"],
    "tough": ["Grit"],
    "stunts": ["Leap of Faith"],
    "weapons": ["Duelist"],
}


@pytest.mark.parametrize(("skill", "name"), [(s, n) for s, names in EASED.items() for n in names])
def test_an_invoked_ability_eases_its_skill_by_three(nsbu, skill, name):
    has(run(nsbu, {}, f'gain "{name}"; roll {skill} 4 --faces 1'), dc=4)
    has(nsbu.play(f"{skill} 4 {name} faces 1")[0], dc=1, effects=[name])


@pytest.mark.parametrize(("name", "dc"), [("Trained", 8), ("Studied", 6), ("Mastery", 4)])
def test_training_always_eases_one_skill(nsbu, name, dc):
    has(run(nsbu, {}, f"gain {name} --on drive; roll drive 9"), dc=dc)
    has(nsbu.json("roll hot 9"), dc=9)


@pytest.mark.parametrize(
    ("name", "check", "die"),
    [("Menacing", "hot", "brawl"), ("Poker-Face", "hot", "tough"), ("Hotwire", "tech", "drive")],
)
def test_a_borrowed_die_is_the_one_that_grows(nsbu, name, check, die):
    has(
        run(nsbu, {"dice": {die: 8}}, f"gain {name}; roll {check} 20 --with {name} --faces 8,1"),
        total=9,
        injury=None,
    )
    has(nsbu.json("show")["dice"], **{die: "d10", check: "d4"})


@pytest.mark.parametrize("name", ["Loyal", "La Familia: Tokens"])
def test_a_friend_helps_at_a_token_a_point(nsbu, name):
    nsbu.seat("Kim", rules="classic", tokens=2)
    roll = run(nsbu, {}, f"gain '{name}' -c kim; roll tech 3 --faces 1 -c jack")
    assert roll["offers"] == [{"kind": "friend", "name": "Kim", "tokens": 2, "chance": "1"}]
    has(nsbu.play("spend", "1")[-1], paid_by="Kim", passed=True)
    has(nsbu.json("show -c kim"), tokens=0)


def test_the_catalogue_is_complete(nsbu):
    classic = nsbu.json("effects --catalogue --rules classic")["effects"]
    assert (len(classic), sum(bool(effect["does"]) for effect in classic)) == (64, 47)
    assert len({effect["suite"] for effect in classic} - {None}) == 9
    assert len(nsbu.json("effects --catalogue")["effects"]) == 24


def test_uses_come_back_with_the_session_and_with_undo(nsbu):
    run(nsbu, {"tokens": 9}, "gain Lucky; roll wits 99 --faces 1; invoke lucky --faces 1")
    nsbu.play("end-scene", "wits 99 faces 1")
    assert "until the session ends" in nsbu.refused("invoke lucky")
    assert nsbu.play("end-session", "effects")[1]["effects"][0]["uses_left"] == 1
    assert nsbu.play("undo", "effects")[1]["effects"][0]["uses_left"] == 0


def test_a_suite_opens_is_announced_and_is_shared(nsbu):
    nsbu.seat("Kim", rules="classic", tokens=13, dice={"hot": 6})
    nsbu.seat("Jack", rules="classic", tokens=9)
    assert "Jack does not have one yet" in nsbu.refused("buy 'La Familia: Tokens' -c kim")
    has(
        nsbu.json("roll wits --faces 4,1 -c jack"),
        suites_opened=["La Familia", "Criminal Conspiracy"],
    )
    bought = nsbu.json("buy 'La Familia: Tokens' --all")["characters"]
    assert [(sheet["tokens"], len(sheet["effects"])) for sheet in bought] == [(2, 1), (2, 1)]


def test_an_opened_suite_comes_with_the_command_that_lists_it(nsbu):
    nsbu.seat("Jack", rules="classic")
    [command] = re.findall("can be bought now: nsbu (.+)", nsbu.text("roll wits --faces 4,1"))
    assert "La Familia: Tokens" in nsbu.text(command)
    assert "can be bought" not in nsbu.text("roll hot --faces 4,1")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gain X --does 'explode 2'", "no term 'explode'"),
        ("gain X --does 'dc 2'", "dc -2 or dc +2"),
        ("gain X --does reroll --when always", "cannot be always"),
        ("gain X --does 'dc -1' --on swim", "no check 'swim'"),
        ("gain X --does 'die swim'", "no die 'swim'"),
        ("gain X --uses 1/week", "no period 'week'"),
        ("gain Burgler", "Did you mean Burglar?"),
        ("gain Trained", "--on"),
        ("buy Burglar", "already has"),
        ("roll hot 5 --with burglar", "does not apply to Hot"),
        ("roll hot 5 with burgler", "Did you mean burglar?"),
        ("roll hot 5 --with lucky", "once you have seen"),
        ("roll hot 5 --with flashy", "not ready"),
        ("invoke lucky", "can spend 0"),
        ("invoke menacing", "before the roll"),
        ("invoke protector", "already been used"),
    ],
)
def test_bad_input_changes_nothing(nsbu, line, cause):
    gains = "; ".join(f"gain {n}" for n in ("Burglar", "Lucky", "Flashy", "Menacing", "Protector"))
    run(nsbu, {}, f"{gains}; roll hot 9 protector --faces 1")
    assert cause in nsbu.refused(line)


def test_a_broken_effect_is_named_by_file_and_field(nsbu):
    nsbu.seat("Jack", format=2, effects=[{"name": "A"}, {"name": "B", "does": ["fly"]}])
    assert "jack.json: field 'effects': in effect 2, 'does'" in nsbu.refused("show")


def test_a_roll_shows_the_effects_that_changed_it(nsbu):
    run(nsbu, {}, "gain Burglar")
    assert "DC 8 \N{MINUS SIGN} 3 Burglar" in nsbu.text("roll sneak 8 burglar")
    for line in ("show", "party", "log", "effects", "end-session"):
        assert "Burglar" in nsbu.text(line), line


def test_a_critical_offers_commands_that_run(nsbu):
    nsbu.seat("Rook", rules="flux")
    for command in re.findall(r"nsbu (gain.*|award.*)", nsbu.text("roll wits --faces 4,3")):
        nsbu.json(command)
    has(nsbu.json("roll hot --faces 1"), dc=0, tokens=1)


def test_a_purchase_that_is_only_a_name_can_be_made_to_work(nsbu):
    has(run(nsbu, {"tokens": 4}, "buy Burglar --cost 2"), effects=[])
    [wake] = re.findall(r"nsbu (gain.*)", nsbu.text("effects"))
    [burglar] = nsbu.json(wake)["effects"]
    has(burglar, name="Burglar", does=["dc -3"], on=["sneak"], when="invoked")


def test_in_play_a_whole_word_beats_a_start_and_a_command_beats_a_check(nsbu):
    run(nsbu, {"skills": ["effectsmith", "luckyshot", "back", "tough"], "tokens": 2}, "gain Lucky")
    lines = ("effects", "back", "roll back", "luckys 9 faces 1", "lucky")
    listed, returned, rolled, begun, invoked = nsbu.play(*lines)
    assert (listed["effects"][0]["name"], returned["away"]) == ("Lucky", False)
    assert (rolled["check"], begun["check"], invoked["effects"]) == ("back", "luckyshot", ["Lucky"])


def test_the_resolver_names_no_effect():
    rules = ROOT / "nsbu_cli/rules"
    effects = [rules / f"effects/{name}.py" for name in ("applying_to_rolls", "invoking")]
    source = "".join(p.read_text("utf-8") for p in [*rules.glob("checks/*.py"), *effects])
    code = re.sub(r'(?s)""".*?"""', "", source)
    names = [*load_catalogue("classic").entries, *load_catalogue("5e").entries]
    assert [name for name in names if name in code] == []

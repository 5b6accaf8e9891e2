"""The stable code of each refusal by the rules, and the step that it suggests."""

import pytest

from nsbu_cli import Referee, Refusal

FLUX = "new-character Ann --rules flux --tokens 2"
CLASSIC = "new-character Ann --rules classic --tokens 2"
FIFTH = "new-character Ann --hp 9 --attack axe=+5,7 --tokens 2"
DYING = f"{FLUX}; injure --level fatal --yes"
RESTING = f"{FIFTH} --hit-die d8; track hit-dice 1/2"
SCAR, NO_SCAR = {"consequence": "a lasting scar"}, {"consequence": None}


def call(method, *words, **values):
    return lambda referee: getattr(referee, method)(*words, character="ann", **values)


def refusal_of(nsbu, setup, action):
    nsbu.do(setup)
    nsbu.do("new-character Bo --like ann --tokens 4")
    with pytest.raises(Refusal) as caught:
        action(Referee(nsbu.folder))
    return caught.value


@pytest.mark.parametrize(
    ("setup", "action", "code", "step", "values"),
    [
        (DYING, call("roll", "hot"), "cannot-act", "stabilize", SCAR),
        (DYING, call("injure"), "cannot-act", "stabilize", SCAR),
        (DYING, call("heal"), "cannot-act", "stabilize", SCAR),
        (DYING, call("stabilize"), "needs-consequence", "stabilize", SCAR),
        (
            f"{DYING}; stabilize --consequence limp",
            call("roll", "hot"),
            "cannot-act",
            "end_scene",
            {},
        ),
        (f"{FIFTH}; track hp -18", call("roll", "dex"), "cannot-act", "stabilize", NO_SCAR),
        (
            "villain Ann --hp 5; track hp 0 -c ann",
            call("roll", "dex"),
            "cannot-act",
            "track",
            {"name": "hp", "amount": "+1"},
        ),
        (FLUX, call("heal"), "not-hurt", "show", {}),
        (FLUX, call("stabilize"), "not-hurt", "show", {}),
        (FIFTH, call("stabilize"), "not-hurt", "show", {}),
        (
            f"{FLUX}; injure",
            call("injure", level="mild", consequence="cut"),
            "nothing-to-do",
            "injure",
            {"consequence": "cut"},
        ),
        (FIFTH, call("rest", short=True, hit_dice=1), "unknown-counter", "edit", {"hit_die": "d8"}),
        (RESTING, call("rest", short=True, hit_dice=2), "no-uses-left", "rest", {"hit_dice": 1}),
        (FIFTH, call("invoke", "luck"), "unknown-effect", "effects", {}),
        (FIFTH, call("spend", 2), "no-open-roll", "roll", {"check": "str"}),
        (f"{FIFTH}; roll dex --faces 1", call("amend", check="str"), "too-late", "undo", {}),
        (
            f"{FIFTH}; gain Limp --does dis --on stealth; roll dex --faces 1",
            call("amend", check="stealth"),
            "too-late",
            "undo",
            {},
        ),
        (
            f"{FIFTH}; roll dex --faces 1",
            call("spend", "pass"),
            "no-such-spend",
            "verdict",
            {"ruling": 15},
        ),
        (
            f"{FIFTH}; roll dex --dc 1 --faces 1",
            call("spend", "pass"),
            "no-such-spend",
            "spend",
            {},
        ),
        (
            f"{FIFTH}; roll dex --dc 9 --faces 1",
            call("spend", "pass"),
            "no-such-spend",
            "spend",
            {"amount": "blow-up"},
        ),
        (
            f"{FIFTH}; roll dex --faces 1",
            call("spend", 6),
            "too-few-tokens",
            "award",
            {"amount": 4},
        ),
        (
            f"{FIFTH}; gain Luck --does 'bonus 1' --price 5",
            call("roll", "dex", effects="luck"),
            "too-few-tokens",
            "award",
            {"amount": 3},
        ),
    ],
)
def test_a_refusal_suggests_the_step_that_resolves_it(nsbu, setup, action, code, step, values):
    refusal = refusal_of(nsbu, setup, action)
    assert (refusal.code, refusal.way_out) == (code, (step, "ann", values))


@pytest.mark.parametrize(
    ("does", "code", "says"),
    [
        ("'damage 2' --when invoked", "does-not-apply", "nothing for this roll"),
        ("bigger-half --when invoked", "does-not-apply", "nothing for this roll"),
        ("'bonus 1' --on str", "does-not-apply", "does not apply to"),
        ("reroll", "does-not-apply", "rerolls"),
        ("top-face", "does-not-apply", "acts on the dice"),
        ("'foe-rolls wis'", "does-not-apply", "contest"),
        ("'tokens 1' --for ally", "does-not-apply", "affects others"),
        ("'bonus 1' --when after-blow-up", "does-not-apply", "Trick"),
    ],
)
def test_an_effect_that_does_not_fit_a_roll_is_refused(nsbu, does, code, says):
    action = call("roll", "dex", effects="trick")
    refusal = refusal_of(nsbu, f"{FIFTH}; gain Trick --does {does}", action)
    assert (refusal.code, says in str(refusal)) == (code, True)


@pytest.mark.parametrize(
    ("setup", "action", "code"),
    [
        (RESTING, call("rest", short=True, hit_dice=1), "not-hurt"),
        (f"{FLUX}; gain Kit --does heal", call("invoke", "kit"), "not-hurt"),
        (f"{FIFTH}; gain Kit --does 'hp 2'", call("invoke", "kit"), "not-hurt"),
        (f"{CLASSIC}; gain Loyal", call("invoke", "loyal"), "does-not-apply"),
        (f"{FIFTH}; roll dex --faces 4,1", call("amend", advantage=True), "too-late"),
        (f"{FIFTH}; roll dex --faces 1", call("spend", 1), "no-such-spend"),
        (f"{FIFTH}; roll axe --faces 20", call("spend", 2), "no-such-spend"),
        (f"{FIFTH}; roll dex --faces 1", call("spend", "everything"), "misuse"),
        (FIFTH, call("passive", "axe"), "does-not-apply"),
        (FIFTH, call("roll", "dex", extra="1d6"), "does-not-apply"),
        (FIFTH, call("roll", "axe", damage="1d6"), "bad-phrase"),
        (FIFTH, call("roll", "dex vs bo", dc=5), "takes-no-dc"),
        (f"{FIFTH}; gain Stunned", call("roll", "dex-save vs bo"), "cannot-act"),
        (CLASSIC, call("roll", "hot", take_half=True, advantage=True), "misuse"),
        (
            f"{CLASSIC}; gain Menacing; gain 'Poker Face'",
            call("roll", "hot", effects=["menacing", "poker face"]),
            "does-not-apply",
        ),
        (
            f"{CLASSIC} --house-rule help_per_point=null; roll hot --faces 1",
            call("spend", 2, friend="bo"),
            "other-game",
        ),
    ],
)
def test_a_refusal_has_its_code(nsbu, setup, action, code):
    assert refusal_of(nsbu, setup, action).code == code

"""Each kind of effect term is defined by one `TermRule`, and no other code refers to it by name."""

import ast
from fractions import Fraction
from itertools import product

import pytest

from nsbu_cli.actions.players.permissions import invoke_timing
from nsbu_cli.common.errors import Refusal
from nsbu_cli.rules.checks.amending import amend
from nsbu_cli.rules.checks.boost_prices import friend_as_payer, roller_as_payer
from nsbu_cli.rules.checks.resolver import choose_failure, roll_check
from nsbu_cli.rules.effects.gaining_and_losing import build_effect
from nsbu_cli.rules.effects.invoking import invoke_on_roll, invoke_without_roll
from nsbu_cli.rules.odds.before_rolling import build_odds_table
from nsbu_cli.rules.odds.rescue_offers import rescue_offers
from nsbu_cli.rules.scene_and_session_end import trigger_scene_end_effects
from nsbu_cli.rules.sheets.effect_terms import TERM_RULES, TermRule, Timing, parse_term
from nsbu_cli.rules.sheets.effects import TRIGGERS
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import make_sheet
from tests.support.driver import ROOT

ALSO_PLAIN_WORDS = {
    "damage",
    "critical",
    "hp",
    "fails",
    "dc",
    "bonus",
    "tokens",
    "die",
    "advantage",
    "disadvantage",
    "heal",
}
VALUES = {"dc": "-2", "bonus": "1d4", "earn": "3", "tokens": "2", "help-price": "1", "die": "wits"}
VALUES |= {"add-die": "wits", "foe-rolls": "wits", "top-up": "5"}
CHECK = Declaration("brawl", dc=8)


class Faces:
    """A face source that returns the given faces, and then twos."""

    def __init__(self, *faces):
        self._faces = iter(faces)

    def throw(self, size):
        return next(self._faces, 2)


@pytest.fixture
def add_entry(monkeypatch):
    def add(kind, rule):
        monkeypatch.setitem(TERM_RULES, kind, rule)

    yield add
    parse_term.cache_clear()


def hero(does, when=None, **values):
    effects = [{"name": "Trick", "does": does, "when": when}]
    dice = {"brawl": "d6", "wits": "d10"}
    return make_sheet(
        {"name": "Vic", "rules": "classic", "dice": dice, "effects": effects} | values
    )


def test_no_other_module_names_a_term_or_compares_its_kind():
    found = []
    for path in (ROOT / "nsbu_cli").rglob("*.py"):
        if path.name == "effect_terms.py":
            continue
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            names_one = isinstance(node, ast.Constant) and node.value in TERM_RULES
            if names_one and node.value not in ALSO_PLAIN_WORDS:
                found.append((path.name, node.lineno))
            if isinstance(node, ast.Compare | ast.comprehension | ast.SetComp | ast.Match):
                found += [path.name] if "term.kind" in ast.unparse(node) else []
    assert found == []


def everything_about(does, when):
    """Return how the rules treat an effect, at each point where they read one."""

    def sheet():
        return hero(does, when, tokens=3, injury="superficial")

    def effect():
        return sheet().effects[0]

    def failure():
        return roll_check(sheet(), CHECK, Faces())

    def summary(outcome):
        roll, after = outcome.roll, outcome.sheet
        return roll.chain, roll.bonus, outcome.verdict, roller_as_payer(after, roll), after.injury

    invoked = CHECK._replace(effects=("Trick",))
    questions = [
        lambda: (effect().when, invoke_timing(effect())),
        lambda: build_effect(sheet(), "Other", {"does": does, "when": when})[0].when,
        lambda: summary(failure()),
        lambda: summary(roll_check(sheet(), invoked, Faces(3, 1))),
        lambda: summary(roll_check(sheet(), invoked._replace(take_half=True), Faces())),
        lambda: summary(roll_check(sheet(), invoked._replace(using="hot"), Faces())),
        lambda: choose_failure(sheet(), invoked).sheet.tokens,
        lambda: summary(invoke_on_roll(failure().sheet, effect(), Faces(5), Faces())),
        lambda: summary(amend(failure().sheet, Declaration(edge="advantage"), Faces(), Faces(4))),
        lambda: (invoke_without_roll(sheet(), effect()).tokens, effect().is_prepaid),
        lambda: trigger_scene_end_effects(sheet(), bool)[0].injury,
        lambda: friend_as_payer(sheet(), failure().roll, sheet()),
        lambda: rescue_offers(failure(), []),
        lambda: build_odds_table(sheet(), invoked, [6], [8]),
    ]
    for ask in questions:
        try:
            yield ask()
        except Refusal as refusal:
            yield refusal.code


@pytest.mark.parametrize("kind", TERM_RULES)
def test_an_entry_does_the_same_under_another_name(kind, add_entry):
    add_entry("twin", TERM_RULES[kind]._replace(alias=None))
    for when, beside in product([None, *TRIGGERS], [[], ["dc -1"]]):
        real, twin = ([f"{name} {VALUES.get(kind, '')}", *beside] for name in (kind, "twin"))
        assert [*everything_about(twin, when)] == [*everything_about(real, when)]


def late(does, *faces):
    """Roll a 1, and invoke the effect: the chance that was offered, and what came of it."""
    failed = roll_check(hero(does, "invoked"), CHECK, Faces(1))
    outcome = invoke_on_roll(failed.sheet, failed.sheet.effects[0], Faces(*faces), Faces(*faces))
    return [offer.chance for offer in rescue_offers(failed, [])], outcome


def test_a_new_entry_can_add_one_of_the_sheets_dice(add_entry):
    rule = TermRule(TERM_RULES["die"].syntax, extra_dice=lambda term, sizes: (sizes[term.die],))
    add_entry("trial", rule)
    chances, outcome = late("trial wits", 10)
    assert (chances, outcome.roll.total) == ([Fraction(4, 10)], 11)


def test_a_new_entry_can_override_the_last_face(add_entry):
    add_entry("trial", TermRule(may_rescue=True, override_last_face=lambda size, face: size))
    chances, outcome = late("trial", 3)
    assert (chances, outcome.roll.total) == ([Fraction(7, 8)], 9)


def test_a_new_entry_can_reroll_on_another_die(add_entry):
    add_entry(
        "trial", TERM_RULES["reroll"]._replace(syntax=TERM_RULES["die"].syntax, swaps_die=True)
    )
    chances, outcome = late("trial wits", 10, 1)
    assert (chances, outcome.roll.total) == ([Fraction(3, 10)], 11)
    assert (outcome.sheet.size_of("wits"), outcome.sheet.size_of("brawl")) == (12, 6)


def test_a_new_entry_can_pay_by_the_die_and_close_the_roll(add_entry):
    add_entry("trial", TermRule(tokens=lambda term, size, held: size // 2, closes_roll=True))
    chances, outcome = late("trial")
    assert (chances, outcome.sheet.tokens, outcome.sheet.valid_open_roll) == ([], 1 + 3, None)


def test_a_new_entry_can_take_half(add_entry):
    add_entry("trial", TermRule(timing=Timing.BEFORE, takes_half=True))
    roll = roll_check(hero("trial", "invoked"), CHECK._replace(effects=("Trick",)), Faces()).roll
    assert (roll.took_half, roll.total) == (True, 3)

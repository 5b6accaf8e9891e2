"""Random play with any effect that `gain` accepts."""

import tempfile
from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from nsbu_cli import Referee, Refusal
from nsbu_cli.rules.sheets.effects import ARMED_BY, WHENS

NAMES = ("Ann", "Bob", "Cy")
WHO, SEEDS = st.sampled_from(NAMES), st.integers(0, 99)
EFFECT_NAMES = st.sampled_from(["Axe", "Boon"])
TERMS = [
    *("tokens 2", "tokens 2", "tokens 2", "earn 3", "dc -2", "bonus 1d4", "advantage", "reroll"),
    *("disadvantage", "die hot", "help-price 1", "half-price", "bigger-half", "heal"),
]
EFFECTS = st.fixed_dictionaries(
    {
        "name": EFFECT_NAMES,
        "does": st.lists(st.sampled_from(TERMS), max_size=2, unique=True),
        "when": st.sampled_from([None, *WHENS, *ARMED_BY]),
        "on": st.sampled_from([None, None, "tough", "wits"]),
        "price": st.sampled_from([None, None, 1, 3]),
        "uses": st.sampled_from([None, None, 1, "1/scene"]),
        "until": st.sampled_from([None, None, None, "roll"]),
    }
)
CHECKS = st.sampled_from(["tough", "wits", "tough secret"])


def wealth(sheet):
    """The tokens that no new judging of the open roll can take back."""
    roll = sheet.live_roll
    return sheet.spendable + sheet.held.tokens - (roll.withheld if roll else 0)


class AnyEffect(RuleBasedStateMachine):
    @initialize(
        game=st.sampled_from(["classic", "flux"]), effects=st.lists(EFFECTS, min_size=3, max_size=6)
    )
    def sit_down(self, game, effects):
        self.scratch = tempfile.TemporaryDirectory()
        self.referee = Referee(self.scratch.name)
        for name in NAMES:
            self.referee.new_character(name, rules=game, tokens=8)
        self.referee.track("hp", "5/9", who="heroes")
        for effect in effects:
            self.attempt("gain", who="heroes", **effect)

    def teardown(self):
        if hasattr(self, "referee"):
            with self.scratch:
                self.walk("redo")
                self.walk("undo")
                assert self.referee.party().characters == ()

    def walk(self, direction):
        """It must go on to the very end."""
        while True:
            try:
                getattr(self.referee, direction)()
            except Refusal as refusal:
                code = refusal.code
                break
            self.a_contest_has_one_winner()
        assert code == "nothing-to-do"

    def attempt(self, action, *values, **options):
        with suppress(Refusal):
            return getattr(self.referee, action)(*values, **options)
        return None

    def sheets(self):
        return {each.name: each.sheet for each in self.referee.party().characters}

    @rule(
        who=WHO,
        check=CHECKS,
        dc=st.integers(1, 12),
        seed=SEEDS,
        effects=st.lists(EFFECT_NAMES, max_size=1),
    )
    def roll(self, who, check, dc, seed, effects):
        before = self.sheets()[who]
        if roll := self.attempt("roll", check, character=who, dc=dc, seed=seed, effects=effects):
            met = roll.outcome.roll.effects
            assert len({effect.name for effect in met}) == len(met)
            gains = sum(effect.total("tokens") for effect in met)
            assert wealth(roll.character.sheet) <= before.tokens + before.held.tokens + gains

    @rule(who=WHO, rival=WHO, check=CHECKS, seed=SEEDS)
    def contest(self, who, rival, check, seed):
        self.attempt("roll", f"wits vs {rival} {check}", character=who, seed=seed)

    @rule(who=WHO, name=EFFECT_NAMES, seed=SEEDS)
    def invoke(self, who, name, seed):
        """Tokens come only from an effect that the GM may hand out at will, or at its moment."""
        before = self.sheets()[who]
        if not self.attempt("invoke", name, character=who, seed=seed):
            return
        after = self.sheets()[who]
        held = [effect for effect in before.effects if effect.name == name]
        if after.live_roll and wealth(after) > wealth(before):
            assert wealth(after) - wealth(before) in [e.total("tokens") - e.price for e in held]
        if all(effect.when in ARMED_BY for effect in held):
            assert name in before.live_roll.readied
        if all(effect.does and effect.when != "invoked" for effect in held):
            self.attempt("verdict", "pass", character=who)
            again = self.sheets()[who]
            self.attempt("invoke", name, character=who, seed=seed)
            assert self.sheets()[who].tokens <= again.tokens

    @rule(who=WHO, friend=st.none() | WHO, amount=st.sampled_from([1, 4, "pass"]), seed=SEEDS)
    def spend(self, who, friend, amount, seed):
        before = self.sheets()
        if roll := self.attempt("spend", amount, character=who, friend=friend, seed=seed):
            after = self.sheets()
            assert roll.record.spent > 0
            assert wealth(after[who]) == wealth(before[who]) - (0 if friend else roll.record.spent)
            if friend:
                assert after[friend].tokens == before[friend].tokens - roll.record.spent
                assert all(each.used <= (each.uses or 0) for each in after[friend].effects)

    @rule(who=WHO, ruling=st.sampled_from(["pass", "fail", 3, 12]))
    def judge_again(self, who, ruling):
        before = self.sheets()[who]
        self.attempt("verdict", ruling, character=who)
        assert wealth(self.sheets()[who]) == wealth(before)

    @rule(who=WHO, move=st.sampled_from(["+1", "-1"]))
    def track(self, who, move):
        self.attempt("track", "hp", move, character=who)

    @rule(who=WHO, action=st.sampled_from(["undo", "undo", "redo", "reveal", "end_scene"]))
    def step(self, who, action):
        self.attempt(action, character=who)

    @invariant()
    def a_contest_has_one_winner(self):
        for name, sheet in self.sheets().items():
            assert sheet.spendable >= 0
            if sheet.live_roll and (roll := self.referee.standing(character=name)).against:
                assert roll.passed != roll.against.passed


TestAnyEffect = AnyEffect.TestCase
TestAnyEffect.settings = settings(max_examples=40, stateful_step_count=25)

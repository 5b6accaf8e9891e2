"""Random play with any effect that `gain` accepts.

No token comes from nothing, a contest has one winner, and undo is always able to go on.
"""

from contextlib import suppress
from random import Random

import pytest

from nsbu_cli import Referee, Refusal, RollResult

NAMES, EFFECT_NAMES = ("Ann", "Bob", "Cy"), ("Axe", "Boon", "Charm")
ARMED_BY = ("after-blow-up", "after-injury")
WHENS = ("always", "invoked", "scene-end", "pass", "face-1", "face-20", *ARMED_BY)
TERMS = [
    *("tokens 2", "tokens 2", "tokens 2", "earn 3", "dc -2", "bonus 1d4", "advantage", "reroll"),
    *("disadvantage", "die hot", "help-price 1", "half-price", "bigger-half", "heal"),
]
CHECKS = ("tough", "wits", "tough secret")


class Table:
    """A state machine whose steps each check what they did to everyone's tokens."""

    def __init__(self, folder, seed):
        self.random = random = Random(seed)
        self.pick = random.choice
        self.referee = Referee(folder)
        game = self.pick(["classic", "flux"])
        for name in NAMES:
            self.referee.new_character(name, rules=game, tokens=12)
        self.referee.track("hp", "5/9", who="heroes")
        # Namesakes share their terms and price, so that a roll's record says what is owed.
        self.does = {name: random.sample(TERMS, self.pick([0, 1, 2, 2])) for name in EFFECT_NAMES}
        self.price = {name: self.pick([0, 0, 1, 3]) for name in EFFECT_NAMES}
        for name in (*EFFECT_NAMES, self.pick(EFFECT_NAMES)):
            self.attempt(
                "gain",
                name,
                who="heroes",
                does=self.does[name],
                price=self.price[name],
                when=self.pick([None, "invoked", "invoked", *WHENS, *ARMED_BY]),
                on=self.pick([None, None, None, "tough", "wits"]),
                uses=self.pick([None, None, None, 1, "1/scene"]),
                until=self.pick([None, None, None, "roll"]),
            )

    def walk(self, direction):
        """Repeat undo or redo, which must succeed until no steps are left."""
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

    def throw(self, action, who, *values, **options):
        seed = self.random.randrange(1000)
        return self.attempt(action, *values, character=who, seed=seed, **options)

    def sheet(self, who):
        return self.referee.show(who).sheet

    def open_roll(self, who):
        return self.attempt("standing", character=who)

    def roller(self):
        """Return a character with an open roll, making the roll if necessary."""
        who = self.pick(NAMES)
        if not self.open_roll(who):
            self.roll_for(who)
        return who

    def tokens(self, who):
        sheet = self.sheet(who)
        return sheet.tokens + sheet.held.tokens

    def earned_by(self, record):
        """Compute the tokens earned from the rules, independently of the referee's report."""
        is_wise = any("earn 3" in self.does[name] for name in record.effects)
        return record.adrenaline + (record.passed is False) * (3 if is_wise else 1)

    def wealth(self, who):
        """Return the tokens that judging the open roll again cannot take back."""
        roll = self.open_roll(who)
        return self.tokens(who) - (self.earned_by(roll.record) if roll else 0)

    def worth(self, *names):
        return sum(2 * self.does[name].count("tokens 2") - self.price[name] for name in names)

    def armed(self, who):
        """For a roll's note, which remembers them through undo and redo."""
        return " ".join([who, *(f"{who}:{e.name}" for e in self.sheet(who).effects if e.armed)])

    def check_new_roll(self, record, tokens_before):
        assert len(set(record.effects)) == len(record.effects)
        owed = self.worth(*record.effects) + self.earned_by(record)
        assert self.tokens(record.character) == tokens_before + owed

    def roll_for(self, who):
        before, dc = self.tokens(who), self.random.randint(1, 9)
        effects = self.random.sample(EFFECT_NAMES, self.pick([0, 0, 1]))
        note = self.armed(who)
        if roll := self.throw("roll", who, self.pick(CHECKS), dc=dc, effects=effects, note=note):
            self.check_new_roll(roll.record, before)

    def contest_of(self, who, rival):
        """Gives the winner and the loser."""
        before = self.tokens(who), self.tokens(rival)
        note = f"{self.armed(who)} {self.armed(rival)}"
        if roll := self.throw("roll", who, f"wits vs {rival} {self.pick(CHECKS)}", note=note):
            self.check_new_roll(roll.record, before[0])
            self.check_new_roll(roll.against.record, before[1])
        return (who, rival) if roll and roll.passed else (rival, who)

    def spend_for(self, who, friend=None):
        before = {name: self.wealth(name) for name in NAMES}
        if roll := self.throw("spend", who, self.pick([1, 4, "pass", "pass"]), friend=friend):
            assert roll.record.spent > 0
            before[friend or who] -= roll.record.spent
            assert {name: self.wealth(name) for name in NAMES} == before
            assert all(each.used <= (each.uses or 0) for each in self.sheet(friend or who).effects)

    def invoke_for(self, who, name):
        roll, wealth, tokens = self.open_roll(who), self.wealth(who), self.tokens(who)
        whens = {each.when for each in self.sheet(who).effects if each.name == name}
        answer = self.throw("invoke", who, name)
        if isinstance(answer, RollResult):
            assert name not in roll.record.effects
            assert self.tokens(who) - self.earned_by(answer.record) == wealth + self.worth(name)
            if whens <= {*ARMED_BY}:
                assert f"{who}:{name}" in roll.record.note
        elif answer:
            assert self.tokens(who) == tokens + self.worth(name)
            assert not self.does[name] or "invoked" in whens

    def roll(self):
        self.roll_for(self.pick(NAMES))

    def contest(self):
        _, loser = self.contest_of(*self.random.sample(NAMES, 2))
        self.a_contest_has_one_winner()
        self.spend_for(loser)

    def invoke(self):
        who = self.roller()
        for name in EFFECT_NAMES * 2:
            self.invoke_for(who, name)

    def spend(self):
        self.spend_for(self.roller(), self.pick([None, None, *NAMES]))

    def judge_again(self):
        who = self.roller()
        before = self.wealth(who)
        self.attempt("verdict", self.pick(["pass", "fail", 3, 12]), character=who)
        assert self.wealth(who) == before

    def hand_over(self):
        action, who = self.pick(["reveal", "end_scene"]), self.pick(NAMES)
        before = self.tokens(who)
        due = [e.name for e in self.sheet(who).effects if e.when == "scene-end"]
        self.attempt(action, character=who)
        gifts = sum(max(0, self.worth(name)) for name in due) if action == "end_scene" else 0
        assert self.tokens(who) <= before + gifts

    def step(self):
        self.attempt(self.pick(["undo", "undo", "redo"]), character=self.pick(NAMES))

    def reopen_a_side(self):
        """Close one side, change the other, and then reopen the first with undo."""
        who, rival = self.contest_of(*self.random.sample(NAMES, 2))
        self.roll_for(who)
        self.spend_for(rival)
        if self.pick([True, False]):
            self.roll_for(rival)
        self.attempt("undo", character=who)

    def undo_past_changes_that_cancel_out(self):
        who, rival = self.random.sample(NAMES, 2)
        self.contest_of(who, rival)
        for move in ("-1", "+1"):
            self.attempt("track", "hp", move, character=rival)
        self.attempt("undo", character=who)

    def a_contest_has_one_winner(self):
        for roll in filter(None, map(self.open_roll, NAMES)):
            assert roll.spendable >= 0
            if roll.against:
                assert roll.passed != roll.against.passed


STEPS = [
    *(Table.roll, Table.contest, Table.invoke, Table.invoke, Table.invoke, Table.spend),
    *(Table.judge_again, Table.hand_over, Table.step, Table.step),
    *(Table.reopen_a_side, Table.undo_past_changes_that_cancel_out),
]


@pytest.mark.parametrize("seed", range(12))
def test_random_play_with_any_effect_keeps_the_invariants(nsbu, seed):
    table = Table(nsbu.folder, seed)
    for step in table.random.sample(STEPS, len(STEPS)):
        step(table)
        table.a_contest_has_one_winner()
    table.walk("redo")
    table.walk("undo")
    assert table.referee.party().characters == ()

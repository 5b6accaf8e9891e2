"""Random play in all three games, through the command line."""

import json
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from nsbu_cli.rules.checks.resolver import judge
from nsbu_cli.rules.games.ruleset import DIE_SIZES
from nsbu_cli.rules.sheets.roll import ChainLink, Roll
from nsbu_cli.rules.sheets.sheet import make_sheet
from tests.support.driver import Nsbu

SEEDS = st.integers(0, 999)
WHO = st.sampled_from(["ann", "bob"])
GAMES = st.sampled_from(["5e", "flux", "classic"])
BETWEEN_ROLLS = st.sampled_from(
    [
        "award 3",
        "injure",
        "heal",
        "stabilize --consequence scar",
        "buy rope --cost 1",
        "fail tough",
        "gain Edge --does dc-2 --uses 2/scene",
        "gain Again --does reroll --price 1 --uses 1/session",
        "track hp 5/9",
        "end-scene",
        "end-session",
    ]
)
AFTERWARDS = st.sampled_from(
    [
        "spend-tokens 2",
        "spend-tokens pass",
        "amend --bonus 2",
        "amend --adv",
        "invoke edge",
        "invoke again",
    ]
)


class Table(Nsbu):
    def __init__(self, game):
        self.scratch = tempfile.TemporaryDirectory()
        super().__init__(Path(self.scratch.name))
        self.seat("Ann", rules=game, tokens=9)
        self.seat("Bob", rules=game, tokens=9)

    def everything(self):
        return self.sheets(), self.attempt("party"), sorted(self.folder.glob("removed/*"))

    def attempt(self, line):
        """The command's document, or None for a refusal, which must change nothing."""
        before = self.files()
        result = self.run([*line.split(), "--json", "--dir", self.folder])
        assert result.status == 0 or (result.status, self.files()) == (1, before), result
        return json.loads(result.out) if result.status == 0 else None


AT_A_CALL = st.tuples(
    st.sampled_from(
        [
            "answer",
            "answer",
            "roll {}",
            "spend-tokens 2",
            "invoke again",
            "undo",
            "redo",
            "ask --cancel",
        ]
    ),
    WHO,
)

IN_A_FIGHT = st.sampled_from(
    ["verdict pass", "verdict fail", "verdict 9", "spend-tokens 2", "invoke again", "undo", "redo"]
)


class Play(RuleBasedStateMachine):
    @initialize(game=GAMES)
    def sit_down(self, game):
        self.table = Table(game)
        for who in ("ann", "bob"):
            self.table.attempt(f"gain Edge --does dc-2 --uses 2/scene -c {who}")
            self.table.attempt(f"gain Again --does reroll --price 1 --uses 1/session -c {who}")
        self.checks = ["dex", "stealth"] if game == "5e" else ["tough", "wits"]

    def teardown(self):
        if hasattr(self, "table"):
            self.table.scratch.cleanup()

    @rule(who=WHO, line=BETWEEN_ROLLS)
    def between_rolls(self, who, line):
        self.table.attempt(f"{line} -c {who}")

    @rule(
        check=st.integers(0, 1),
        dc=st.integers(1, 16),
        bonus=st.integers(-3, 3),
        seed=SEEDS,
        steps=st.lists(
            st.sampled_from(
                [
                    *(
                        f"spend-tokens {amount}"
                        for amount in (1, 2, 5, "pass", "blow-up", "avoid-injury")
                    ),
                    "spend-tokens 2 --from bob",
                    "amend --bonus 2",
                ]
            )
            | st.integers(1, 16),
            max_size=4,
        ),
    )
    def roll_and_rescue(self, check, dc, bonus, seed, steps):
        before = self.table.attempt("show -c ann")
        roll = self.table.attempt(
            f"roll {self.checks[check]} --dc {dc} --bonus {bonus} --seed {seed} -c ann"
        )
        paid = 0
        for step in steps if roll else ():
            line = f"verdict {step}" if isinstance(step, int) else f"{step} --seed {seed}"
            if later := self.table.attempt(line):
                assert DIE_SIZES.index(int(later["die"][1:])) >= DIE_SIZES.index(
                    int(roll["die"][1:])
                )
                roll, dc = later, step if isinstance(step, int) else dc
                paid += 0 if "paid_by" in later else later["spent"]
        if roll:
            self.assert_as_if_judged_once(before, roll, dc, paid)

    @rule(
        check=st.integers(0, 1), seed=SEEDS, steps=st.lists(st.tuples(AFTERWARDS, WHO), max_size=5)
    )
    def contest(self, check, seed, steps):
        before = {who: self.table.attempt(f"show -c {who}") for who in ("ann", "bob")}
        line = f"roll {self.checks[1]} vs bob {self.checks[check]} --seed {seed} -c ann"
        paid = Counter()
        has_rolled = self.table.attempt(line)
        for line, who in steps if has_rolled else ():
            used = self.uses(who)
            if later := self.table.attempt(f"{line} --seed {seed} -c {who}"):
                paid[who] += later["spent"]
                assert self.uses(who) == used + line.startswith("invoke")
            sides = {who: self.table.attempt(f"spend-tokens -c {who}") for who in before}
            assert [side["passed"] for side in sides.values()].count(True) == 1
            for who, side in sides.items():
                assert side["spendable"] == before[who]["tokens"] - paid[who]
                assert side["tokens"] == side["spendable"] + (not side["passed"]) + side.get(
                    "adrenaline", 0
                )

    @rule(check=st.integers(0, 1), dc=st.integers(1, 9), seed=SEEDS, steps=st.lists(AT_A_CALL))
    def call(self, check, dc, seed, steps):
        """Check that each row of a call matches the rolls in the log that are not undone."""
        asked = self.table.attempt(f"ask {self.checks[check]} {dc} --all")
        for line, who in steps[:8] if asked else ():
            line = line.format(self.checks[check])
            seeded = line if line.startswith(("undo", "redo", "ask")) else f"{line} --seed {seed}"
            self.table.attempt(f"{seeded} -c {who}")
            entries = self.table.attempt("log")["entries"]
            rolls = [roll for entry in entries if not entry["undone"] for roll in entry["rolls"]]
            for call in self.table.attempt("ask")["calls"]:
                last = {roll["character"]: roll for roll in rolls if roll.get("call") == call["id"]}
                for row in call["rows"]:
                    roll = last.get(row["character"], {})
                    assert (row["state"] == "rolled") == bool(roll)
                    assert (row["total"], row["passed"]) == (roll.get("total"), roll.get("passed"))
                if any(row["state"] == "waiting" for row in call["rows"]):
                    assert call["passed"] is None

    @precondition(lambda self: self.checks[0] == "dex")
    @rule(hp=st.integers(1, 12), is_save=st.booleans(), seed=SEEDS, steps=st.lists(IN_A_FIGHT))
    def blow(self, hp, is_save, seed, steps):
        """Check that a hit's damage applies exactly once through verdicts, undo and redo."""
        self.table.attempt(f"edit --hp {hp} --ac 12 --attack axe=+2,2d4 --who ann,bob")
        for who in ("ann", "bob"):
            self.table.attempt(f"track hp {hp} -c {who}")
        line, hurt = ("dex-save 4 --damage 3d4", "ann") if is_save else ("axe vs bob", "bob")
        assert self.table.attempt(f"roll {line} --seed {seed} -c ann")
        changes = 0
        for step in [*steps[:8], "spend-tokens"]:
            if step != "undo" or changes:
                is_made = self.table.attempt(f"{step} --seed {seed}" if "again" in step else step)
                changes += bool(is_made) * (-1 if step == "undo" else 1)
            damage = self.table.attempt("spend-tokens -c ann")["damage"] or 0
            left = self.table.attempt(f"show {hurt}")["counters"]["hp"]["value"]
            assert left == max(0, hp - damage)
        for who in ("ann", "bob"):
            self.table.attempt(f"track hp {hp} -c {who}")

    def uses(self, who):
        return sum(effect["used"] for effect in self.table.attempt(f"effects -c {who}")["effects"])

    def assert_as_if_judged_once(self, before, roll, dc, paid):
        assert roll["total"] == sum(link["value"] for link in roll["chain"]) + roll["bonus"]
        assert 0 <= roll["spendable"] == before["tokens"] - paid <= roll["tokens"]
        chain = [
            ChainLink(
                int(link["die"][1:]),
                link["face"],
                link["boost"],
                link["value"] - link["face"] - link["boost"],
            )
            for link in roll["chain"]
        ]
        assert f"d{chain[0].size}" == before["dice"].get(roll["check"], before["dice"].get("dex"))
        record = Roll(
            check=roll["check"],
            chain=chain,
            modifier=roll["bonus"],
            named_dc=dc,
            stress_before=before["stress"],
            injury_before=before["injury"],
        )
        once = judge(make_sheet(before), record, paid).sheet
        rescued = make_sheet(self.table.attempt("show -c ann"))
        for value in ("all_dice", "tokens", "stress", "injury"):
            assert getattr(rescued, value) == getattr(once, value)


TestPlay = Play.TestCase
TestPlay.settings = settings(max_examples=40, stateful_step_count=12)

ANY_COMMAND = st.one_of(
    st.tuples(BETWEEN_ROLLS | st.sampled_from(["edit --name Anna", "edit --tokens 2"]), WHO).map(
        " -c ".join
    ),
    st.tuples(st.sampled_from(["roll dex 9", "roll tough 9", "spend-tokens 2"]), WHO).map(
        " -c ".join
    ),
    st.sampled_from(["roll dex 5", "roll tough 7", "end-session"]).map(
        lambda line: f"{line} --all"
    ),
    st.sampled_from(["spend-tokens 2 --from bob", "verdict pass", "new-character Cy", "use bob"]),
    st.sampled_from(
        [
            *(
                "villain Goon --count 2",
                "remove --who villains",
                "remove bob",
                "away ann",
                "back ann",
            ),
            *("turns start", "turns end", "next", "note dawn", "invoke edge", "invoke again"),
            *("ask dex 5 --all", "ask wits vs bob -c ann", "answer --all", "answer bob"),
            *("ask --cancel", "turns start wits --ask", "track alarm 2/6 --table"),
            *("roll dex vs bob -c ann", "roll wits vs bob tough -c ann --secret"),
        ]
    ),
)


@settings(max_examples=60)
@given(GAMES, st.lists(st.tuples(ANY_COMMAND, SEEDS), min_size=3, max_size=12))
def test_undo_and_redo_walk_back_and_forth_through_every_state(game, lines):
    table = Table(game)
    with table.scratch:
        states = [table.everything()]
        for line, seed in lines:
            log = table.files()[1]
            table.attempt(
                f"{line} --seed {seed}" if line.startswith(("roll", "spend", "answer")) else line
            )
            if table.files()[1] != log:
                states.append(table.everything())
        for command, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
            for state in expected:
                assert table.attempt(command)
                assert table.everything() == state
            assert table.attempt(command) is None

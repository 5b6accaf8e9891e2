"""Two rolls judged against each other. The defender's DC is the other side's total."""

import json
from collections.abc import Sequence

from nsbu_cli.rules.checks.record import record_of
from nsbu_cli.rules.checks.resolver import Outcome, judge
from nsbu_cli.rules.checks.verdict import dc_shift
from nsbu_cli.rules.sheets.roll import Contest, Roll
from nsbu_cli.rules.sheets.sheet import Sheet

Side = tuple[Sheet, Roll]


def open_contest(
    first: Side, second: Side, whos: Sequence[str], mark: str
) -> tuple[Outcome, Outcome]:
    """The second side defends, unless only the first rolls its defense."""
    defenses = [roll.check == sheet.ruleset.defense_skill for sheet, roll in (first, second)]
    swapped = defenses == [True, False]
    one = first[0], first[1].changed(contest=Contest(mark, whos[1], defends=swapped))
    two = second[0], second[1].changed(contest=Contest(mark, whos[0], defends=not swapped))
    outcomes = _answering(one, two), _answering(two, one)
    return _linked(*(each._replace(new_dice=len(each.roll.chain)) for each in outcomes))


def settle(acted: Outcome, rival: Sheet) -> tuple[Outcome, Outcome | None]:
    """Judge the other side afresh. If its roll has closed, it is left alone."""
    roll = rivals_open_roll(acted.roll, rival)
    if roll is None:
        return acted, None
    return _linked(acted, _answering((rival, roll), (acted.sheet, acted.roll)))


def rivals_open_roll(roll: Roll, rival: Sheet) -> Roll | None:
    theirs = rival.live_roll
    is_theirs = (
        theirs and theirs.contest and roll.contest and theirs.contest.mark == roll.contest.mark
    )
    return theirs if is_theirs else None


def _answering(side: Side, other: Side) -> Outcome:
    (sheet, roll), (their_sheet, theirs) = side, other
    assert roll.contest
    level = theirs.total
    if not roll.contest.defends:  # The lowest total that the defender fails against.
        rules = their_sheet.ruleset
        level += 1 - rules.passing_total(dc_shift(theirs, rules))
    return judge(sheet, roll.changed(contest=roll.contest._replace(level=level)))


def _linked(one: Outcome, two: Outcome) -> tuple[Outcome, Outcome]:
    def knowing(outcome: Outcome, other: Outcome) -> Outcome:
        assert outcome.roll.contest
        told = record_of(other)._replace(against=None).as_json()
        contest = outcome.roll.contest._replace(rivals_roll=json.dumps(told, ensure_ascii=False))
        roll = outcome.roll.changed(contest=contest)
        sheet = outcome.sheet.holding(roll) if outcome.sheet.open_roll else outcome.sheet
        return outcome._replace(sheet=sheet, roll=sheet.open_roll or roll)

    return knowing(one, two), knowing(two, one)

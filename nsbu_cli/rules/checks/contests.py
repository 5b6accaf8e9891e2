"""Opposed checks: contests and passive checks.

In a contest, two rolls are judged against each other. The defender's DC is the other side's total.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import match_names
from nsbu_cli.rules.checks.resolver import Outcome, build_roll_record, judge, with_roll
from nsbu_cli.rules.checks.setup import set_up_check
from nsbu_cli.rules.checks.verdict import calculate_verdict, dc_shift
from nsbu_cli.rules.effects.applying_to_rolls import effect_spellings, find_effect
from nsbu_cli.rules.games.ruleset import LARGEST_DIE
from nsbu_cli.rules.sheets.roll import Contest, Declaration, Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.turn_order import INITIATIVE

ContestSide = tuple[Sheet, Roll]
_PASSIVE_BASE = 10
_ADVANTAGE_MODIFIERS = {"advantage": 5, "disadvantage": -5}


def default_opposing_check(check: str, rival: Sheet) -> str:
    """Return the rival's default check: their defense against an attack, else the same check."""
    defense = rival.ruleset.defense_skill
    is_attack = check in rival.ruleset.attack_skills
    return defense if is_attack and defense and defense in rival.die_by_check else check


def convert_to_defense(declared: Declaration, attack: str, sheet: Sheet) -> Declaration:
    """Treat a check named against an attack as a defense, if an effect allows that die.

    For example, if an ability defends on the Hot die, then rolling Hot invokes that ability.
    """
    defense = default_opposing_check(attack, sheet)
    if defense in (attack, declared.check):
        return declared
    for effect in (each for each in sheet.effects if defense in each.on):
        if any(term.rule.swaps_die and term.die == declared.check for term in effect.does):
            return declared._replace(check=defense, effects=(*declared.effects, effect.name))
    return declared


def assign_effects_to_sides(*sides: tuple[Sheet, Declaration]) -> list[Declaration]:
    """Move each named effect to the side that holds it, wherever in the line it was named."""
    held = [effect_spellings(sheet) for sheet, _ in sides]
    effects: list[list[str]] = [[], []]
    for side, (_, declared) in enumerate(sides):
        for name in declared.effects:
            is_rivals = match_names(name, held[1 - side]) and not match_names(name, held[side])
            effects[1 - side if is_rivals else side].append(name)
    return [d._replace(effects=tuple(own)) for (_, d), own in zip(sides, effects, strict=True)]


def check_forced_on_foe(sheet: Sheet, declared: Declaration) -> str | None:
    """Return the check that an invoked effect forces the other side to roll, if any."""
    effects = (find_effect(sheet, name, declared.check) for name in declared.effects)
    return next((t.die for effect in effects for t in effect.does if t.rule.sets_foes_check), None)


def first_defends(first: tuple[Sheet, str], second: tuple[Sheet, str]) -> bool:
    """Whether the first side defends, which it does when it alone rolls the defense skill."""
    one, other = (check == sheet.ruleset.defense_skill for sheet, check in (first, second))
    return one and not other


def open_contest(
    first: ContestSide, second: ContestSide, ids: Sequence[str], mark: str
) -> tuple[Outcome, Outcome]:
    """Judge two new rolls. The second defends, unless only the first is a defense check."""
    swapped = first_defends(*((sheet, roll.check) for sheet, roll in (first, second)))
    one = first[0], first[1].changed(contest=Contest(mark, ids[1], swapped, roller=ids[0]))
    two = second[0], second[1].changed(contest=Contest(mark, ids[0], not swapped, roller=ids[1]))
    outcomes = _judge_against(one, two), _judge_against(two, one)
    return _link_outcomes(*(each._replace(new_dice=len(each.roll.chain)) for each in outcomes))


def rejudge_rival(acted: Outcome, who: str, rival: Sheet) -> tuple[Outcome, Outcome | None]:
    """After one side's roll has changed, judge the other's again, unless it has closed."""
    roll = rival.valid_open_roll
    if not (roll and are_in_same_contest(acted.roll, who, roll)):
        return acted, None
    return _link_outcomes(acted, _judge_against((rival, roll), (acted.sheet, acted.roll)))


def are_in_same_contest(roll: Roll, who: str, theirs: Roll | None) -> bool:
    """Whether this roll of `who` and another are the two sides of one contest."""
    mine, other = roll.contest, theirs and theirs.contest
    return bool(mine and other and (other.mark, other.rival) == (mine.mark, who))


def sync_with_rival(sheet: Sheet, other: ContestSide) -> Sheet:
    """Judge the sheet's side of a contest again, if the other side's roll has changed."""
    roll = sheet.valid_open_roll
    if not (roll and roll.contest) or roll.contest.level == _threshold_for_roll(roll, other):
        return sheet
    theirs = Outcome(*other, calculate_verdict(other[1], other[0].ruleset))
    return _with_rival_record(_judge_against((sheet, roll), other), theirs).sheet


def differs_only_by_rejudging(sheet: Sheet, earlier: Sheet) -> bool:
    """Whether the two sheets differ only because the other side of a contest changed its roll."""
    now, then = sheet.valid_open_roll, earlier.valid_open_roll
    if not (now and now.contest and then and then.contest) or now.contest.mark != then.contest.mark:
        return False
    return judge(earlier, then.changed(contest=now.contest, against=now.against)).sheet == sheet


def _threshold_for_roll(roll: Roll, other: ContestSide) -> int:
    return contest_threshold(other, defends=bool(roll.contest and roll.contest.defends))


def contest_threshold(other: ContestSide, *, defends: bool) -> int:
    """Return the defender's DC, or for the attacker the lowest total that beats the defender."""
    their_sheet, theirs = other
    if defends:
        return theirs.total
    rules = their_sheet.ruleset
    return theirs.total + 1 - rules.passing_total(dc_shift(theirs, rules))


def _judge_against(side: ContestSide, other: ContestSide) -> Outcome:
    sheet, roll = side
    assert roll.contest
    contest = roll.contest._replace(level=_threshold_for_roll(roll, other))
    return judge(sheet, roll.changed(contest=contest))


def _link_outcomes(one: Outcome, two: Outcome) -> tuple[Outcome, Outcome]:
    return _with_rival_record(one, two), _with_rival_record(two, one)


def _with_rival_record(outcome: Outcome, other: Outcome) -> Outcome:
    roll = outcome.roll.changed(against=build_roll_record(other)._replace(against=None))
    return with_roll(outcome, roll)


def with_matched_dice(sheet: Sheet, declared: Declaration, heroes: Iterable[Sheet]) -> Sheet:
    """Give a book monster the heroes' median dice, if it is rolling initiative or a contest."""
    is_initiative = declared.check == INITIATIVE and declared.dc is None
    if not (sheet.matches_heroes and (declared.takes_no_dc or is_initiative)):
        return sheet
    from statistics import median_low  # Imported late, to keep a plain roll fast.

    party = [hero.all_dice for hero in heroes]
    medians = {
        die: median_low([dice[die] for dice in party if die in dice] or [size])
        for die, size in sheet.all_dice.items()
        if size == LARGEST_DIE  # Any other size was set by hand in the file.
    }
    return sheet.changed(dice=sheet.dice | medians)


class PassiveCheck(NamedTuple):
    character: str
    check: str
    label: str
    total: int
    bonus: int
    edge: str | None


def passive_check(sheet: Sheet, declared: Declaration) -> PassiveCheck:
    """Calculate a passive check. Extra dice, and effects that a roll would use up, do not count."""
    check, label = declared.check, sheet.ruleset.check_label(declared.check)
    if check not in sheet.check_bonuses:
        raise Refusal(f"{label} is never passive.", ErrorCode.DOES_NOT_APPLY)
    if declared._replace(edge=None, edges_cancel=False, modifier=0) != Declaration(check):
        message = "A passive check takes only advantage, disadvantage or a flat bonus."
        raise Refusal(message, ErrorCode.DOES_NOT_APPLY)
    permanent = [
        effect
        for effect in sheet.effects
        if effect.when == "always" and effect.until != "roll"
        if effect.uses is None and not effect.price
    ]
    roll = set_up_check(sheet.changed(effects=permanent), declared).roll
    total = _PASSIVE_BASE + roll.bonus + _ADVANTAGE_MODIFIERS.get(roll.edge or "", 0)
    return PassiveCheck(sheet.name, check, label, total, roll.bonus, roll.edge)

"""Rolling a check, and judging it again whenever its record changes."""

from typing import NamedTuple

from nsbu_cli.rules.checks.faces import FaceSource
from nsbu_cli.rules.checks.harm import harm_from, require_able
from nsbu_cli.rules.checks.verdict import Verdict, verdict_on
from nsbu_cli.rules.games.ladder import next_size
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets.roll import Declaration, Edge, ExtraDie, Link, Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.values import whole_number


class Outcome(NamedTuple):
    """A judged roll, and the sheet as it leaves it."""

    sheet: Sheet
    roll: Roll
    verdict: Verdict
    new_dice: int = 0  # How many of the chain's dice this step threw.
    spent: int = 0
    unspent: int = 0  # Tokens that were offered and not needed.
    payer: Sheet | None = None  # A friend who paid, after paying.
    spared: bool = False  # Whether this step took back the roll's injury.

    @property
    def spendable(self) -> int:
        return self.sheet.tokens - self.roll.credited


def roll_check(sheet: Sheet, declared: Declaration, faces: FaceSource) -> Outcome:
    require_able(sheet)
    require_game_allows(sheet, declared)
    size = sheet.size_of(declared.check)
    face, dropped = (size // 2, None) if declared.take_half else _first_face(size, declared, faces)
    by_difficulty = declared.dc is None and sheet.ruleset.difficulties
    roll = _begin(sheet, declared).changed(
        chain=(Link(size, face, mastery=sheet.mastery_of(declared.check)),),
        sheet_bonus=sheet.all_bonuses[declared.check],
        modifier=declared.modifier,
        edge=declared.edge,
        dropped_face=dropped,
        took_half=declared.take_half,
        real_dice=declared.real_dice,
        named_dc=declared.dc,
        difficulty=(declared.difficulty or 0) if by_difficulty else None,
    )
    roll = blow_up(roll, sheet.ruleset, faces)
    roll = roll.changed(extra_dice=_throw_extra(declared.extra_dice, faces))
    return judge(sheet, roll)._replace(new_dice=len(roll.chain))


def choose_failure(sheet: Sheet, declared: Declaration) -> Outcome:
    if not sheet.ruleset.may_choose_failure:
        raise _other_game(sheet, "choosing to fail", f"roll {declared.check}")
    require_able(sheet)
    return judge(sheet, _begin(sheet, declared).changed(ruling=False))


def give_verdict(sheet: Sheet, *, passed: bool | None = None, dc: int | None = None) -> Outcome:
    return judge(sheet, open_roll(sheet).changed(ruling=passed, named_dc=dc, difficulty=None))


def amend(
    sheet: Sheet, correction: Declaration, faces: FaceSource, *, harmful: bool = False
) -> Outcome:
    """Apply whatever the correction declares to the open roll, keeping its faces."""
    roll = open_roll(sheet)
    check = correction.check or roll.check
    require_game_allows(sheet, correction._replace(check=check))
    if sheet.die_of[check] != sheet.die_of[roll.check]:
        label = sheet.ruleset.label
        raise Refusal(
            f"{label(check)} does not roll the {label(sheet.die_of[roll.check])} die, "
            "so these faces cannot stand for it. Take the roll back and roll again.",
            fix="undo",
            about=sheet.name,
        )
    require_few_extra_dice(len(roll.extra_dice) + len(correction.extra_dice))
    roll = roll.changed(
        check=check,
        sheet_bonus=sheet.all_bonuses[check],
        modifier=whole_number(roll.modifier + correction.modifier, limits.BONUS, "the added bonus"),
        extra_dice=roll.extra_dice + _throw_extra(correction.extra_dice, faces),
        harmless=(roll.harmless or correction.harmless) and not harmful,
        note=correction.note or roll.note,
    )
    if correction.difficulty is not None:
        roll = roll.changed(difficulty=correction.difficulty, named_dc=None, ruling=None)
    return judge(sheet, roll)


def judge(sheet: Sheet, roll: Roll, paid: int = 0) -> Outcome:
    """Withdraw what the roll brought before, and apply what it brings now."""
    rules = sheet.ruleset
    verdict = verdict_on(roll, rules)
    harm = harm_from(roll, verdict, rules)
    held = sheet.tokens - roll.credited - paid
    earned = harm.adrenaline + (rules.tokens_per_failure if verdict.passed is False else 0)
    roll = roll.changed(credited=min(earned, limits.TOKENS.high - held))
    grown = {sheet.die_of[roll.check]: roll.chain[-1].size} if roll.chain else {}
    judged = sheet.holding(
        roll if roll.chain else None,
        dice=sheet.dice | grown,
        tokens=held + roll.credited,
        stress=harm.stress,
        injury=harm.injury,
    )
    spared = sheet.injury != harm.injury == roll.injury_before
    return Outcome(judged, judged.open_roll or roll, verdict, spared=spared)


def blow_up(roll: Roll, rules: Ruleset, faces: FaceSource) -> Roll:
    """Throw larger dice for as long as the last one reaches its size."""
    if roll.took_half:
        return roll
    chain = list(roll.chain)
    while rules.points_to_blow_up(chain[-1].size, chain[-1].value) == 0:
        size = next_size(chain[-1].size)
        chain.append(Link(size, faces.throw(size)))
    return roll.changed(chain=tuple(chain))


def open_roll(sheet: Sheet) -> Roll:
    if roll := sheet.live_roll:
        return roll
    cause = "an edit to the sheet closed it" if sheet.open_roll else "roll a check first"
    raise Refusal(
        f"{sheet.name} has no open roll: {cause}.",
        fix=f"roll {next(iter(sheet.all_dice))}",
        about=sheet.name,
    )


def standing_outcome(sheet: Sheet) -> Outcome:
    """The open roll as it stands."""
    roll = open_roll(sheet)
    return Outcome(sheet, roll, verdict_on(roll, sheet.ruleset))


def kept_face(edge: Edge, first: int, second: int) -> int:
    return max(first, second) if edge == "advantage" else min(first, second)


def require_game_allows(sheet: Sheet, declared: Declaration) -> None:
    rules = sheet.ruleset
    if declared.difficulty is not None and not rules.difficulties:
        raise _other_game(sheet, "difficulty: the GM names a DC", f"roll {declared.check} --dc 10")
    if declared.take_half and not rules.may_take_half:
        raise _other_game(sheet, "taking half", f"roll {declared.check}")
    if declared.harmless and not rules.injuries:
        raise _other_game(sheet, "harm, so no check is harmless", f"roll {declared.check}")


def require_few_extra_dice(count: int) -> None:
    if count > limits.EXTRA_DICE:
        raise Refusal(f"A check takes at most {limits.EXTRA_DICE} extra dice.")


def _other_game(sheet: Sheet, feature: str, fix: str) -> Refusal:
    message = f"{sheet.name} plays {sheet.rules}, which has no {feature}."
    return Refusal(message, fix=fix, about=sheet.name)


def _begin(sheet: Sheet, declared: Declaration) -> Roll:
    return Roll(
        check=declared.check,
        harmless=declared.harmless,
        note=declared.note,
        stress_before=sheet.stress,
        injury_before=sheet.injury,
    )


def _first_face(size: int, declared: Declaration, faces: FaceSource) -> tuple[int, int | None]:
    """The face that counts, and the one that advantage or disadvantage drops."""
    first = faces.throw(size)
    if declared.edge is None:
        return first, None
    second = faces.throw(size)
    kept = kept_face(declared.edge, first, second)
    return kept, first + second - kept


def _throw_extra(sizes: tuple[int, ...], faces: FaceSource) -> tuple[ExtraDie, ...]:
    return tuple(
        ExtraDie(abs(size), faces.throw(abs(size)) * (1 if size > 0 else -1)) for size in sizes
    )

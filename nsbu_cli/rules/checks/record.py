"""The record of a judged roll."""

from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.sheets.record import AddedDie, ChainDie, RollRecord


def record_of(outcome: Outcome) -> RollRecord:
    sheet, roll, verdict = outcome.sheet, outcome.roll, outcome.verdict
    is_hurt = sheet.injury != roll.injury_before
    return RollRecord(
        character=sheet.name,
        check=roll.check,
        chain=tuple(
            ChainDie(f"d{link.size}", link.face, link.boost, link.value, place < len(roll.chain))
            for place, link in enumerate(roll.chain, 1)
        ),
        bonus=roll.bonus,
        total=roll.total if roll.chain else None,
        dc=verdict.dc,
        passed=verdict.passed,
        critical=verdict.critical,
        die=f"d{sheet.size_of(roll.using or roll.check)}",
        spent=outcome.spent,
        tokens=sheet.tokens,
        spendable=outcome.spendable if roll.chain else 0,
        stress=sheet.stress,
        injury=sheet.injury,
        note=roll.note,
        edge=roll.edge,
        dropped_face=roll.dropped_face,
        mastery=roll.chain[0].mastery if roll.chain else 0,
        extra_dice=tuple(AddedDie(f"d{size}", value) for size, value in roll.extra_dice),
        took_half=roll.took_half,
        harmless=roll.harmless,
        paid_by=outcome.payer.name if outcome.payer else None,
        effects=tuple(effect.name for effect in roll.effects),
        using=roll.using,
        rerolled=roll.rerolled_from is not None,
        adrenaline=sheet.ruleset.injury(sheet.injury).adrenaline if is_hurt else 0,
        secret=roll.secret,
        villain=sheet.villain,
        against=_rivals_record(outcome),
        label=sheet.ruleset.label(roll.check),
    )


def _rivals_record(outcome: Outcome) -> RollRecord | None:
    """A side whose roll has closed keeps its total, and loses if the other now wins."""
    theirs, passed = outcome.roll.against, not outcome.verdict.passed
    if theirs is None or theirs.passed == passed:
        return theirs
    return theirs._replace(passed=passed, critical=False)

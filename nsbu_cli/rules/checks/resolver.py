"""Rolling a check, and judging it again whenever its record changes."""

from collections.abc import Sequence
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import shell_safe_name
from nsbu_cli.common.requests import request
from nsbu_cli.dice.face_sources import FaceSource, throw_with_reason
from nsbu_cli.rules.checks.damage import (
    add_damage,
    apply_roll_to_hp,
    damage_for_verdict,
    extra_damage_expressions,
)
from nsbu_cli.rules.checks.setup import (
    CheckSetup,
    set_up_check,
    take_half_face,
    tokens_for_failure,
    unsupported_feature_error,
)
from nsbu_cli.rules.checks.stress_and_injuries import harm_from, require_can_act
from nsbu_cli.rules.checks.verdict import Verdict, calculate_verdict, stress_penalty
from nsbu_cli.rules.games.ruleset import Ruleset, next_die_size
from nsbu_cli.rules.hit_points import damage_notes_for_roll
from nsbu_cli.rules.sheets.effect_terms import AdvantageState
from nsbu_cli.rules.sheets.hit_point_state import OWN_ROLL
from nsbu_cli.rules.sheets.roll import AppliedEffect, ChainLink, Declaration, ExtraDie, Roll
from nsbu_cli.rules.sheets.roll_record import AddedDie, ChainDie, EffectDie, RollRecord
from nsbu_cli.rules.sheets.secret_earnings import merge_larger_dice
from nsbu_cli.rules.sheets.sheet import Sheet

_UNROLLED_FIELDS = {
    "sheet_bonus": 0,
    "modifier": 0,
    "edge": None,
    "named_dc": None,
    "difficulty": None,
}


class Outcome(NamedTuple):
    """A judged roll, with the resulting sheet."""

    sheet: Sheet
    roll: Roll
    verdict: Verdict
    new_dice: int = 0  # How many of the chain's dice this step threw.
    spent: int = 0
    unspent: int = 0  # Tokens that were offered and not needed.
    payer: Sheet | None = None  # The sheet of a friend who paid, after paying.
    injury_avoided: bool = False  # Whether this step took back the roll's injury.
    damage_notes: tuple[str, ...] = ()  # Explanations of the damage, for display.

    @property
    def spendable(self) -> int:
        return self.sheet.tokens - self.roll.credited


def roll_check(
    sheet: Sheet, declared: Declaration, faces: FaceSource, own: FaceSource | None = None
) -> Outcome:
    """Throw and judge a check. If `own` is given, the extra dice come from it."""
    sheet, roll = throw_check(sheet, declared, faces, own or faces)
    return judge(sheet, roll)._replace(new_dice=len(roll.chain))


def throw_check(
    sheet: Sheet, declared: Declaration, faces: FaceSource, own: FaceSource
) -> tuple[Sheet, Roll]:
    """Throw a check without judging it. Return the sheet, charged for effects, and the roll."""
    require_can_act(sheet)
    setup = set_up_check(sheet, declared)
    if setup.roll.is_doomed:
        return setup.sheet, setup.roll.changed(ruling=False, **_UNROLLED_FIELDS)
    roll = throw_chain(setup, faces)
    if setup.all_extra_dice:
        roll = roll.changed(
            extra_dice=throw_extra_dice(setup.extra_dice, own),
            effects=[throw_effect_dice(effect, sheet, own) for effect in roll.effects],
        )
    if attack := sheet.attacks.get(roll.check):
        texts = filter(None, [attack.damage, declared.extra, *extra_damage_expressions(roll.terms)])
        roll = add_damage(roll, texts, own)
    return setup.sheet, roll


def choose_failure(sheet: Sheet, declared: Declaration) -> Outcome:
    """Fail a check on purpose, without dice, and earn its tokens."""
    if not sheet.ruleset.may_choose_failure:
        raise unsupported_feature_error(sheet, "choosing to fail", declared.check)
    require_can_act(sheet)
    setup = set_up_check(sheet, declared._replace(chooses_failure=True))
    return judge(setup.sheet, setup.roll.changed(ruling=False, **_UNROLLED_FIELDS))


def throw_effect_dice(effect: AppliedEffect, sheet: Sheet, faces: FaceSource) -> AppliedEffect:
    """Throw an effect's extra dice, and return the effect with their values."""
    thrown = throw_extra_dice(effect.dice(sheet.all_dice), faces)
    return effect._replace(thrown=tuple(die.value for die in thrown))


def throw_chain(setup: CheckSetup, faces: FaceSource) -> Roll:
    """Throw a check's first die, and every larger one that it blows up to."""
    roll, size = setup.roll, setup.size
    face = take_half_face(roll, size) if roll.took_half else faces.throw(size)
    first, dropped = ChainLink(size, face, mastery=setup.mastery), None
    if roll.edge:
        why = f"This is the second die of your {roll.edge}, and only one counts."
        other = setup.other_die or first._replace(face=throw_with_reason(why, faces, size))
        low, high = sorted((first, other), key=lambda link: link.value)
        first, dropped = (high, low.face) if roll.edge == "advantage" else (low, high.face)
    return blow_up(roll.changed(chain=(first,), dropped_face=dropped), setup.sheet.ruleset, faces)


def throw_extra_dice(sizes: Sequence[int], faces: FaceSource) -> tuple[ExtraDie, ...]:
    """Throw dice that do not blow up. A negative size gives a negative value."""
    return tuple(
        ExtraDie(abs(size), faces.throw(abs(size)) * (1 if size > 0 else -1)) for size in sizes
    )


def judge(sheet: Sheet, roll: Roll, paid: int = 0) -> Outcome:
    """Calculate a roll's verdict and apply its results, replacing those of any earlier verdict."""
    rules = sheet.ruleset
    verdict = calculate_verdict(roll, rules)
    harm = harm_from(roll, verdict, rules)
    damage_notes: tuple[str, ...] = ()
    if roll.is_death_save or (roll.damage and not roll.is_attack):
        # The damage of a forced save can be withdrawn even after the roll has closed.
        source = (roll.landed.by if roll.landed else roll.consequence) or OWN_ROLL
        sheet, roll = apply_roll_to_hp(sheet, roll, verdict, source)
        damage_notes = damage_notes_for_roll(sheet, source)
    kept, held = sheet.tokens - roll.credited - paid, sheet.held.tokens - roll.withheld
    earned = tokens_for_failure(sheet, roll) if verdict.passed is False else 0
    die, is_hidden = roll.rolled_die_name(sheet.die_by_check), roll.secret and not sheet.villain
    size = roll.chain[-1].size if roll.chain else 0
    grown = {die: size} if size > sheet.size_of(die) and not roll.lender else {}
    roll = roll.changed(
        credited=min(harm.adrenaline + (0 if is_hidden else earned), limits.TOKENS.high - kept),
        withheld=min(earned if is_hidden else 0, limits.TOKENS.high - held),
    )
    arming = {
        "after-blow-up": len(roll.chain) > 1 and not is_hidden,
        "after-injury": harm.injury != roll.injury_before,
    }
    values = {
        "dice": merge_larger_dice(sheet.dice, {} if is_hidden else grown),
        "tokens": kept + roll.credited,
        "held": sheet.held._replace(
            tokens=held + roll.withheld,
            dice=merge_larger_dice(sheet.held.dice, grown if is_hidden else {}),
        ),
        "stress": harm.stress,
        "injury": harm.injury,
        "effects": tuple(e._replace(armed=arming.get(e.when, e.armed)) for e in sheet.effects),
    }
    # Most rolls change none of these, and validating effects is slow.
    changes = {key: value for key, value in values.items() if value != getattr(sheet, key)}
    judged = sheet.with_open_roll(roll if roll.chain else None, **changes)
    spared = sheet.injury != harm.injury == roll.injury_before
    return Outcome(
        judged, judged.open_roll or roll, verdict, injury_avoided=spared, damage_notes=damage_notes
    )


def apply_attack_to_target(outcome: Outcome, who: str, target: Sheet) -> tuple[Outcome, Sheet]:
    """Apply an attack's damage to its target. Return the updated outcome and target."""
    target, roll = apply_roll_to_hp(target, outcome.roll, outcome.verdict, who)
    return with_roll(outcome, roll)._replace(
        damage_notes=damage_notes_for_roll(target, who)
    ), target


def with_roll(outcome: Outcome, roll: Roll) -> Outcome:
    """Replace the outcome's roll without judging it again. The verdict must be unaffected."""
    sheet = outcome.sheet.with_open_roll(roll) if outcome.sheet.open_roll else outcome.sheet
    return outcome._replace(sheet=sheet, roll=sheet.open_roll or roll)


def blow_up(roll: Roll, rules: Ruleset, faces: FaceSource) -> Roll:
    """Throw the next larger die for as long as the last die blows up."""
    if not roll.may_blow_up:
        return roll
    chain = list(roll.chain)
    while rules.points_to_blow_up(chain[-1].size, chain[-1].value) == 0:
        size = next_die_size(chain[-1].size)
        why = f"Your d{chain[-1].size} {rules.terminology.blows_up}!"
        chain.append(ChainLink(size, throw_with_reason(why, faces, size)))
    return roll if len(chain) == len(roll.chain) else roll.changed(chain=tuple(chain))


def require_open_roll(sheet: Sheet) -> Roll:
    """Return the roll that can still be changed, or raise a Refusal if there is none."""
    if roll := sheet.valid_open_roll:
        return roll
    cause = "The sheet has changed since the last roll" if sheet.open_roll else "Roll a check first"
    raise Refusal(
        f"{sheet.name} has no roll that can still be changed. {cause}.",
        ErrorCode.NO_OPEN_ROLL,
        request(
            "roll", sheet.name, check=shell_safe_name(next(iter(sheet.all_dice)), sheet.spellings)
        ),
    )


def open_roll_outcome(sheet: Sheet) -> Outcome:
    """Return the open roll and its current verdict, without changing the sheet."""
    roll = require_open_roll(sheet)
    return Outcome(sheet, roll, calculate_verdict(roll, sheet.ruleset))


def kept_and_dropped(edge: AdvantageState, first: int, second: int) -> tuple[int, int]:
    """Return the face that advantage or disadvantage keeps, and the one that it drops."""
    low, high = sorted((first, second))
    return (high, low) if edge == "advantage" else (low, high)


def build_roll_record(outcome: Outcome) -> RollRecord:
    """Build the record of a judged roll that is stored in the log."""
    sheet, roll, verdict = outcome.sheet, outcome.roll, outcome.verdict
    is_hurt, dealt = sheet.injury != roll.injury_before, damage_for_verdict(roll, verdict)
    is_defending = roll.contest and roll.contest.defends
    is_thrown = bool(roll.chain) and not roll.took_half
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
        adrenaline=sheet.ruleset.injury_level(sheet.injury).adrenaline if is_hurt else 0,
        secret=roll.secret,
        villain=sheet.villain,
        against=_rivals_record(outcome),
        label=sheet.ruleset.check_label(roll.check),
        effect_dice=tuple(
            EffectDie(effect.name, f"d{abs(size)}", value)
            for effect in roll.effects
            for size, value in zip(effect.dice(sheet.all_dice), effect.thrown, strict=False)
        ),
        is_attack=roll.is_attack,
        target=roll.target.name if roll.target and roll.is_attack else None,
        damage=dealt.amount if dealt else None,
        damage_steps=dealt.steps if dealt else (),
        overrides_ac=roll.overrides_ac,
        is_doomed=roll.is_doomed,
        effect_words=tuple(effect.description for effect in roll.effects),
        stress_counted=stress_penalty(roll, sheet.ruleset) if is_defending else 0,
        real_dice=roll.real_dice and is_thrown,
        own_dice=roll.own_dice and is_thrown,
        fells=roll.fells,
        withheld=roll.withheld,
        call=roll.call,
        cause=roll.cause,
        player_chose=roll.player_chose,
        harm="injury" if is_hurt else "stress" if sheet.stress > roll.stress_before else None,
    )


def _rivals_record(outcome: Outcome) -> RollRecord | None:
    """Return the rival's record. A closed roll keeps its total, but not its verdict."""
    theirs, passed = outcome.roll.against, not outcome.verdict.passed
    if theirs is None or theirs.passed == passed:
        return theirs
    return theirs._replace(passed=passed, critical=False)

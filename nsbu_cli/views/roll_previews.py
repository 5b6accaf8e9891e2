"""Descriptions of checks that have not been rolled yet, and of their odds."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.rules.checks.setup import CheckSetup
from nsbu_cli.rules.checks.verdict import effective_dc
from nsbu_cli.rules.odds.before_rolling import chance_defender_wins, chance_of_passing
from nsbu_cli.storage.roster import Roster
from nsbu_cli.views.phrases import (
    describe_damage,
    describe_damage_on_pass,
    describe_dc,
    format_percent,
)

MAX_NAMES = 6


def format_truncated_names(names: Sequence[str]) -> str:
    if len(names) <= MAX_NAMES:
        return format_list(names)
    return format_list([*names[: MAX_NAMES - 1], f"{len(names) - MAX_NAMES + 1} more"])


def setup_without_faces(result: RollResult, roster: Roster) -> CheckSetup:
    """Rebuild a dry-run roll's setup without its faces, so that no preview can show them."""
    roll, sheet = result.outcome.roll, roster.character_in_file(result.character.path.name).sheet
    if roll.check not in sheet.die_by_check:  # A spell joins the sheet when it is first cast.
        sheet = result.character.sheet
    extra = tuple(size if value > 0 else -size for size, value in roll.extra_dice)
    effects = tuple(effect._replace(thrown=()) for effect in roll.effects)
    bare = roll.model_copy(update={"chain": (), "extra_dice": (), "effects": effects})
    die = roll.rolled_die_name(sheet.die_by_check)
    is_borrowed = roll.lender or sheet.matches_heroes
    size = roll.chain[0].size if is_borrowed and roll.chain else sheet.size_of(die)
    return CheckSetup(bare, size, sheet.mastery_of(die), extra, sheet)


def describe_planned_rolls(
    setups: Sequence[CheckSetup], typed: Collection[str], verb: str = "roll"
) -> str:
    """Describe the rolls, with one clause for each set of options. `typed` is the user's words."""
    if len(setups) == 2 and setups[0].roll.contest:
        sides = (describe_planned_rolls([side], typed) for side in setups)
        return ", and against that ".join(sides)
    clauses: dict[tuple[str, str], list[str]] = {}
    for setup in setups:
        target, label = setup.roll.target, setup.sheet.ruleset.check_label(setup.roll.check)
        if target and verb == "roll":
            action, check = "attack", f"{target.name} with {label}"
        else:
            action, check = verb, f"{label} at {target.name}" if target else label
        options = _describe_roll_options(setup, typed, is_alone=not setups[1:])
        clauses.setdefault((action, ", ".join([check, *options])), []).append(setup.sheet.name)
    return "; ".join(_format_clause(names, *clause) for clause, names in clauses.items())


def _format_clause(names: list[str], verb: str, words: str) -> str:
    each = [*dict.fromkeys(names)]
    times = f", {len(names)} times" if len(each) < len(names) else ""
    return f"{format_truncated_names(each)} {verb}{'' if each[1:] else 's'} {words}{times}"


def describe_chances(setups: Sequence[CheckSetup]) -> str:
    """The chances of success without tokens, or an empty string if there is no DC or opponent."""
    with suppress(Refusal):  # The totals may be too large to work out.
        if len(setups) == 2 and (contest := setups[0].roll.contest):
            defender_wins = chance_defender_wins(*(setups if contest.defends else setups[::-1]))
            wins = defender_wins if contest.defends else 1 - defender_wins
            return f"{format_percent(wins)} that {setups[0].sheet.name} wins"
        is_one_roller = len({setup.sheet.name for setup in setups}) == 1
        known: dict[str, Fraction] = {
            setup.roll.check if is_one_roller else setup.sheet.name: chance
            for setup in setups
            if not setup.roll.contest and (chance := chance_of_passing(setup)) is not None
        }
        are_saves = known and all(setup.roll.check.endswith("-save") for setup in setups)
        goal = " to save" if are_saves else ""
        if known and (len(known) > MAX_NAMES or is_one_roller):
            extremes = sorted({min(known.values()), max(known.values())})
            return " to ".join(map(format_percent, extremes)) + goal
        return ", ".join(f"{name} {format_percent(each)}" for name, each in known.items()) + goal
    return ""


def _describe_roll_options(
    setup: CheckSetup, typed: Collection[str], is_alone: bool
) -> Iterator[str]:
    roll, sheet = setup.roll, setup.sheet
    faced = None if roll.contest else effective_dc(roll, setup.size, sheet.ruleset)
    if roll.difficulty is not None and not roll.contest:
        level = sheet.ruleset.difficulty_name(roll.difficulty).replace("-", " ")
        yield f"{level} (DC {faced})" if is_alone else level
    elif roll.named_dc is not None and (
        str(roll.named_dc) in typed or not roll.target or roll.overrides_ac
    ):
        moved = f" (now {faced})" if faced != roll.named_dc else ""
        yield describe_dc(roll.named_dc, roll) + moved
    if roll.edge:
        yield f"with {roll.edge}"
    if roll.modifier:
        yield f"{roll.modifier:+}"
    for size, count in Counter(setup.extra_dice).items():
        yield f"{'+' if size > 0 else '-'}{count if count > 1 else ''}d{abs(size)}"
    if roll.using:
        yield f"on the {roll.using} die"
    if roll.effects:
        yield f"with {format_list(effect.name for effect in roll.effects)}"
    own = sheet.attacks.get(roll.check)
    if roll.damage and not (own and own.damage == roll.damage.expression) and not roll.is_doomed:
        damage = describe_damage(roll.damage.expression)
        yield damage if own else f"{damage} {describe_damage_on_pass(roll.damage.is_halved)}"
    if roll.condition:
        yield f"{roll.condition.title()} on a failure"
    switches = {"taking half": roll.took_half, "harmless": roll.harmless, "in secret": roll.secret}
    yield from (words for words, is_on in switches.items() if is_on)
    if roll.call:
        yield "as asked"
    if roll.note:
        yield f'noted "{roll.note}"'

"""Checks that are yet to be rolled, in plain words and with their chances."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.rules.checks.setup import Setup
from nsbu_cli.rules.checks.verdict import faced_dc
from nsbu_cli.rules.odds.before_rolling import chance_of, chance_of_holding
from nsbu_cli.rules.sheets.attacks import AC
from nsbu_cli.storage.roster import Roster
from nsbu_cli.views.phrases import percent

MOST_NAMES = 6


def some_of(names: Sequence[str]) -> str:
    if len(names) <= MOST_NAMES:
        return listed(names)
    return listed([*names[: MOST_NAMES - 1], f"{len(names) - MOST_NAMES + 1} more"])


def before_the_throw(result: RollResult, roster: Roster) -> Setup:
    """A new roll with its faces taken out again, so that none of them can be shown."""
    roll, sheet = result.outcome.roll, roster.in_file(result.character.path.name).sheet
    extra = tuple(size if value > 0 else -size for size, value in roll.extra_dice)
    effects = tuple(effect._replace(thrown=()) for effect in roll.effects)
    bare = roll.model_copy(update={"chain": (), "extra_dice": (), "effects": effects})
    die = roll.die_among(sheet.die_of)
    size = roll.chain[0].size if roll.lender and roll.chain else sheet.size_of(die)
    return Setup(bare, size, sheet.mastery_of(die), extra, sheet)


def rolls_words(
    setups: Sequence[Setup], roster: Roster, typed: Collection[str], verb: str = "roll"
) -> str:
    """Those who roll on the same terms share a clause. `typed` has the request's own words."""
    if len(setups) == 2 and setups[0].roll.contest:
        return ", and against that ".join(rolls_words([side], roster, typed) for side in setups)
    clauses: dict[tuple[bool, str], list[str]] = {}
    for setup in setups:
        roll, label = setup.roll, setup.sheet.ruleset.label(setup.roll.check)
        target = roll.target if verb == "roll" else None
        aim = f" at {roll.target.name}" if roll.target else ""
        deed = f"{target.name} with {label}" if target else label + aim
        terms = _terms(setup, roster, typed, is_alone=not setups[1:])
        clauses.setdefault((bool(target), ", ".join([deed, *terms])), []).append(setup.sheet.name)
    return "; ".join(
        _clause(names, "attack" if aimed else verb, words)
        for (aimed, words), names in clauses.items()
    )


def _clause(names: list[str], verb: str, words: str) -> str:
    each = [*dict.fromkeys(names)]
    times = f", {len(names)} times" if len(each) < len(names) else ""
    return f"{some_of(each)} {verb}{'' if each[1:] else 's'} {words}{times}"


def chances_words(setups: Sequence[Setup]) -> str:
    """Without tokens. Empty if there is nothing to meet."""
    with suppress(Refusal):  # The totals may be too large to work out.
        if len(setups) == 2 and (contest := setups[0].roll.contest):
            first, second = setups
            wins = (
                chance_of_holding(first, second)
                if contest.defends
                else 1 - chance_of_holding(second, first)
            )
            return f"{percent(wins)} that {first.sheet.name} wins"
        is_one_roller = len({setup.sheet.name for setup in setups}) == 1
        known: dict[str, Fraction] = {
            setup.roll.check if is_one_roller else setup.sheet.name: chance
            for setup in setups
            if not setup.roll.contest and (chance := chance_of(setup)) is not None
        }
        if known and (len(known) > MOST_NAMES or is_one_roller):
            return " to ".join(map(percent, sorted({min(known.values()), max(known.values())})))
        return ", ".join(f"{name} {percent(chance)}" for name, chance in known.items())
    return ""


def _terms(setup: Setup, roster: Roster, typed: Collection[str], is_alone: bool) -> Iterator[str]:
    roll, sheet = setup.roll, setup.sheet
    faced = None if roll.contest else faced_dc(roll, setup.size, sheet.ruleset)
    if roll.difficulty is not None and not roll.contest:
        level = sheet.ruleset.difficulty_name(roll.difficulty).replace("-", " ")
        yield f"{level} (DC {faced})" if is_alone else level
    elif roll.named_dc is not None and (
        str(roll.named_dc) in typed or not _is_at_ac(setup, roster)
    ):
        yield f"DC {roll.named_dc}" + (f" (now {faced})" if faced != roll.named_dc else "")
    if roll.edge:
        yield f"with {roll.edge}"
    if roll.modifier:
        yield f"{roll.modifier:+}"
    for size, count in Counter(setup.extra_dice).items():
        yield f"{'+' if size > 0 else '-'}{count if count > 1 else ''}d{abs(size)}"
    if roll.using:
        yield f"on the {roll.using} die"
    if roll.effects:
        yield f"with {listed(effect.name for effect in roll.effects)}"
    own = sheet.attacks.get(roll.check)
    if roll.damage and not (own and own.damage == roll.damage.expression) and not roll.is_doomed:
        on_a_pass = "" if own else f" ({'half' if roll.damage.is_halved else 'none'} on a pass)"
        yield f"{roll.damage.expression} damage{on_a_pass}"
    switches = {"taking half": roll.took_half, "harmless": roll.harmless, "in secret": roll.secret}
    yield from (words for words, is_on in switches.items() if is_on)
    if roll.call:
        yield "as asked"
    if roll.note:
        yield f'noted "{roll.note}"'


def _is_at_ac(setup: Setup, roster: Roster) -> bool:
    target = setup.roll.target and roster.by_who[setup.roll.target.who].sheet
    return bool(
        target and AC in target.counters and target.counters[AC].value == setup.roll.named_dc
    )

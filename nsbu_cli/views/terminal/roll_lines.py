"""The text lines of a roll: its heading, sum, verdict and changes to the character."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.common.text_formatting import format_count, format_list
from nsbu_cli.rules.checks.damage import counted_damage_faces, damage_for_verdict
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.checks.verdict import Verdict, stress_penalty
from nsbu_cli.rules.effects.conditions import exhaustion_level
from nsbu_cli.rules.sheets.effects import ARMING_TRIGGERS
from nsbu_cli.rules.sheets.public_events import zero_hp_status
from nsbu_cli.rules.sheets.roll import AppliedEffect, Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.views.phrase_parts import RollParts, roll_parts
from nsbu_cli.views.phrases import (
    capitalize_first,
    describe_damage_roll,
    describe_dc,
    describe_secret_earnings,
    describe_status,
    describe_verdict,
)
from nsbu_cli.views.terminal.style import (
    BAD,
    DIM,
    GOOD,
    HIGHLIGHT,
    View,
    join_with_dots,
    styled_die,
    wrap_cells,
)

MINUS = "\N{MINUS SIGN}"
SECRET_ROLL_VISIBLE_NOTICE = Text(
    "The roll is secret, but the players see this on the sheet at once.", HIGHLIGHT
)

_EXHAUSTION_FOR_THE_GM = {2: "half speed", 4: "half maximum hp", 5: "no speed", 6: "death"}


def roll_heading_view(outcome: Outcome, parts: RollParts) -> View:
    """The character, check and DC, and the roll's note."""
    sheet, roll = outcome.sheet, outcome.roll
    name, secret = (sheet.name, "bold"), ("secret" * roll.secret, HIGHLIGHT)
    title = join_with_dots([name, parts.check, _describe_dc(outcome), secret])
    return [title, Text(roll.note, "italic")] if roll.note else [title]


def outcome_view(outcome: Outcome, parts: RollParts, width: int) -> View:
    """The lines below a roll's dice: the sum, verdict, sheet changes and token balance."""
    total = (
        Text(f"{capitalize_first(parts.no_roll)}.") if parts.no_roll else _sum_text(outcome.roll)
    )
    return [
        *(Text(line, DIM) for line in _describe_roll_details(outcome, parts)),
        *wrap_cells([total, _verdict_text(outcome, parts)], width, indent="", gap=" "),
        *sheet_change_lines(outcome),
        *_token_lines(outcome),
    ]


def brief_outcome_view(outcome: Outcome) -> View:
    """A short result for the side of a contest that did not act, but was judged again."""
    label = outcome.sheet.ruleset.check_label(outcome.roll.check)
    name, total = (outcome.sheet.name, "bold"), f"{label} {outcome.roll.total}"
    return [join_with_dots([name, total, styled_verdict(outcome.verdict)]), *harm_lines(outcome)]


def group_outcome_view(rolls: Sequence[RollResult]) -> View:
    """Rolls of one check, several attacks, or the sides of contests, a line or two each."""
    first, is_contest = rolls[0].record, bool(rolls[0].record.against)
    is_mixed = any(roll.record.check != first.check for roll in rolls)
    title = "Contest" if is_contest else "Attacks" if is_mixed else first.label
    count = "secret" if first.secret else format_count(len(rolls), "roll")
    view: View = [join_with_dots([(title, "bold"), count])]
    view += [Text(first.note, "italic")] if first.note else []
    for result in rolls:
        roll, parts = result.outcome.roll, roll_parts(result.record)
        dice = Text(" 💥 ").join(
            Text.assemble(styled_die(link.size), f": {link.value}") for link in roll.chain
        )
        total = f"{roll.total if roll.chain else '-':>3}  {result.character.name}"
        earned = f"earns {format_count(roll.credited, 'token')}" if roll.credited else ""
        aim = parts.check if is_mixed or is_contest else parts.target
        view.append(join_with_dots([(total, "bold"), aim, styled_verdict(result.outcome.verdict)]))
        details = [dice, roll.edge or "", parts.bonus, parts.effects, parts.opposition, earned]
        lines = [join_with_dots(details), *sheet_change_lines(result.outcome)]
        view += [Text.assemble("     ", line) for line in lines]
    if is_contest:
        view += [Text(f"{roll.character.name} wins.", "bold") for roll in rolls if roll.passed]
    elif judged := [roll.passed for roll in rolls if roll.passed is not None]:
        verb = "hit" if first.is_attack else "passed"
        view.append(Text(f"{sum(judged)} of {len(judged)} {verb}.", "bold"))
    return view


def styled_verdict(verdict: Verdict) -> Text:
    if verdict.passed is None:
        return Text()
    words = describe_verdict(verdict).upper()
    return Text(f"✔ {words}", GOOD) if verdict.passed else Text(f"✘ {words}", BAD)


def sheet_change_lines(outcome: Outcome) -> Iterator[Text]:
    """What a roll did to the sheet: dice grown, harm taken, and effects made ready."""
    sheet, roll = outcome.sheet, outcome.roll
    restarts = [term.rule.restarts_at for term in roll.terms if term.rule.restarts_at]
    has_grown = roll.chain and roll.chain[0].size != roll.chain[-1].size
    if roll.secret and not sheet.villain:
        if held := describe_secret_earnings(sheet):
            yield Text(f"Held back until you reveal the roll or end the scene: {held}.", HIGHLIGHT)
    elif restarts or (has_grown and not sheet.matches_heroes):
        size = restarts[0] if restarts else roll.chain[-1].size
        name = sheet.ruleset.check_label(roll.rolled_die_name(sheet.die_by_check))
        name = "The lender's die" if roll.lender else name
        yield Text.assemble((f"{name} is now a ", HIGHLIGHT), styled_die(size), (".", HIGHLIGHT))
    yield from harm_lines(outcome)
    yield from _damage_lines(outcome)
    if roll.secret and not sheet.villain and _is_visible_to_players(outcome):
        yield SECRET_ROLL_VISIBLE_NOTICE
    if armed := [e.name for e in sheet.effects if e.armed and e.when in ARMING_TRIGGERS]:
        yield Text(f"Ready for the next roll: {format_list(armed)}.", HIGHLIGHT)


def _is_visible_to_players(outcome: Outcome) -> bool:
    sheet, roll = outcome.sheet, outcome.roll
    event = None if roll.is_attack else roll.landed
    has_moved_hp = event and (event.critical if roll.is_death_save else event.amount)
    is_hurt = (sheet.stress, sheet.injury) != (roll.stress_before, roll.injury_before)
    return bool(has_moved_hp or is_hurt)


def harm_lines(outcome: Outcome) -> Iterator[Text]:
    sheet, roll = outcome.sheet, outcome.roll
    if sheet.stress != roll.stress_before:
        yield Text(f"Stress: {roll.stress_before} → {sheet.stress}", BAD)
    if sheet.injury != roll.injury_before:
        yield Text(f"Injury: {roll.injury_before or 'unhurt'} → {sheet.injury}", BAD)
    elif outcome.injury_avoided:
        yield Text("The injury is avoided.", GOOD)


def _damage_lines(outcome: Outcome) -> Iterator[Text]:
    sheet, roll, verdict = outcome.sheet, outcome.roll, outcome.verdict
    if roll.damage and (damage := damage_for_verdict(roll, verdict)):
        faces = [*counted_damage_faces(roll.damage, verdict)]
        working = [describe_damage_roll(roll.damage.expression, faces)]
        working += ["a critical hit doubles the dice"] if verdict.critical else []
        is_avoided = verdict.passed and not (roll.is_attack or roll.damage.is_halved)
        working += ["avoided"] if is_avoided else damage.steps
        left = f" · hp {sheet.hp}" if sheet.hp and not roll.is_attack else ""
        how = f" ({'; '.join(working)})"
        yield Text.assemble((f"Damage {damage.amount}", BAD), (how, DIM), left)
    yield from (Text(step, DIM) for step in outcome.damage_notes)
    if (attack := sheet.attacks.get(roll.check)) and verdict.passed:
        label = sheet.ruleset.check_label(roll.check)
        yield from (Text(reminder, DIM) for reminder in attack.gm_reminders(label))
    if roll.is_death_save or (roll.damage and not roll.is_attack and sheet.is_at_zero_hp):
        status = zero_hp_status(sheet) or f"up, with hp {sheet.hp}"
        yield Text(f"{sheet.name} {describe_status(status)}.", BAD)


def _describe_dc(outcome: Outcome) -> str:
    roll, rules = outcome.roll, outcome.sheet.ruleset
    if outcome.verdict.dc is None or roll.contest:
        return ""
    reasons = [] if roll.difficulty is None else [rules.difficulty_name(roll.difficulty)]
    if stress := stress_penalty(roll, rules):
        reasons.append(f"+{stress} stress")
    moves = [(roll.dc_from(effect), effect.name) for effect in roll.effects]
    dc = outcome.verdict.dc - sum(move for move, _ in moves)
    moved = "".join(f" {'+' if by > 0 else MINUS} {abs(by)} {name}" for by, name in moves if by)
    why = f" ({', '.join(reasons)})" if reasons else ""
    return describe_dc(dc, roll) + why + moved


def _edge_sources(roll: Roll, edge: str) -> str:
    names = (e.name for e in roll.effects if any(t.rule.advantage_state == edge for t in e.terms))
    return format_list(names) or "declared"


def _describe_roll_details(outcome: Outcome, parts: RollParts) -> Iterator[str]:
    roll = outcome.roll
    if roll.harmless:
        yield "Harmless: failing cannot hurt."
    if parts.choices:
        yield f"The {parts.choices}."
    if roll.own_dice:
        yield "Rolled with their own dice."
    if roll.using:
        yield f"Rolls the {outcome.sheet.ruleset.check_label(roll.using)} die."
    yield from (_describe_applied_effect(outcome.sheet, effect) for effect in roll.effects)
    if roll.is_attack and any(die.value > 0 for die in roll.extra_dice):
        yield "The added dice count towards the attack roll. For damage, type extra before them."
    edges = {term.rule.advantage_state for term in roll.terms}
    if roll.chain and not (roll.edge or roll.took_half) and edges - {None}:
        gains, losses = (_edge_sources(roll, edge) for edge in ("advantage", "disadvantage"))
        yield f"Advantage ({gains}) and disadvantage ({losses}) cancel."
    if (level := exhaustion_level(outcome.sheet)) > 1:
        others = (text for least, text in _EXHAUSTION_FOR_THE_GM.items() if level >= least)
        yield f"Exhaustion {level}, for the GM to apply: {format_list(others)}."
    if roll.took_half:
        yield f"Takes half of the d{roll.chain[0].size}."
    if roll.edge:
        yield f"{roll.edge.title()}: kept {roll.chain[0].face}, dropped {roll.dropped_face}."
    for link in roll.chain:
        if link.mastery:
            yield f"Mastery adds {link.mastery} to the d{link.size}."
        if link.boost:
            yield f"Tokens boost the d{link.size} by {link.boost}."


def _describe_applied_effect(sheet: Sheet, applied: AppliedEffect) -> str:
    held = [e for e in sheet.effects if (e.name, e.on) == (applied.name, applied.on)]
    left = f" ({format_count(held[0].uses_left or 0, 'use')} left)" if held and held[0].uses else ""
    return f"{applied.name}: {applied.description}{left}."


def _sum_text(roll: Roll) -> Text:
    first, *later = (link.value for link in roll.chain)
    bonuses = [(roll.sheet_bonus, " bonus"), (roll.modifier, " bonus")]
    terms = [(value, "") for value in later] + bonuses
    terms += [(value, f" (d{size})") for size, value in roll.extra_dice]
    terms += [(roll.bonus_from(effect), f" {effect.name}") for effect in roll.effects]
    added = "".join(f" {'-' if n < 0 else '+'} {abs(n)}{label}" for n, label in terms if n)
    working = f"{first}{added} = " if added else "Total "
    return Text.assemble(working, (str(roll.total), "bold"))


def _verdict_text(outcome: Outcome, parts: RollParts) -> Text:
    roll, verdict = outcome.roll, outcome.verdict
    if not parts.to_beat:
        by_the_gm = roll.chain and verdict.passed is not None
        return Text.assemble(styled_verdict(verdict), " (the GM's call)" if by_the_gm else "")
    if verdict.passed or (roll.contest and not verdict.missed_by):
        miss = ""
    elif roll.is_plain and roll.chain[-1].value == 1:
        miss = " on a 1"
    else:
        miss = f" by {verdict.missed_by}" if verdict.missed_by else " (a tie fails)"
    return Text.assemble(f"vs {parts.to_beat}  ", styled_verdict(verdict), miss)


def _token_lines(outcome: Outcome) -> Iterator[Text]:
    sheet, roll = outcome.sheet, outcome.roll
    spent, payer = format_count(outcome.spent, "token"), outcome.payer
    if payer:
        yield Text(f"{payer.name} paid {spent} and has {payer.tokens} left.")
    elif outcome.spent:
        yield Text(f"Spent {spent}.")
    if outcome.unspent:
        is_at_the_top = outcome.new_dice or outcome.roll.room_to_boost == 0
        limit = "tokens cannot raise a die above its highest number"
        reason = limit if is_at_the_top else "that is not enough for another +1"
        yield Text(f"Kept the other {outcome.unspent}: {reason}.")
    if sheet.tokens or not sheet.villain:
        spendable = f", {outcome.spendable} spendable" if sheet.open_roll else ""
        earned = f" (+{roll.credited} earned{spendable})" if roll.credited else ""
        label = f"{capitalize_first(sheet.ruleset.terminology.token)}s: "
        yield Text.assemble(label, (str(sheet.tokens), "bold"), earned)

"""The JSON that scripts rely on. Keys may be added here, and never removed or changed."""

from collections.abc import Iterable, Sequence
from typing import Any

from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.odds.advice import Option
from nsbu_cli.rules.sheets.sheet import Sheet, sheet_values

Document = dict[str, Any]


def roll_facts(outcome: Outcome) -> Document:
    sheet, roll, verdict = outcome.sheet, outcome.roll, outcome.verdict
    return {
        "character": sheet.name,
        "check": roll.check,
        "chain": [
            {
                "die": f"d{link.size}",
                "face": link.face,
                "boost": link.boost,
                "value": link.value,
                "blew_up": place < len(roll.chain),
            }
            for place, link in enumerate(roll.chain, 1)
        ],
        "bonus": roll.bonus,
        "total": roll.total if roll.chain else None,
        "dc": verdict.dc,
        "passed": verdict.passed,
        "critical": verdict.critical,
        "die": f"d{sheet.size_of(roll.check)}",
        "spent": outcome.spent,
        "tokens": sheet.tokens,
        "spendable": outcome.spendable if roll.chain else 0,
        "stress": sheet.stress,
        "injury": sheet.injury,
    } | _where_they_apply(outcome)


def roll_document(outcome: Outcome, options: Sequence[Option]) -> Document:
    return roll_facts(outcome) | {
        "options": [
            {"goal": goal, "tokens": tokens, "chance": None if chance is None else str(chance)}
            for goal, tokens, chance in options
        ]
    }


def sheet_document(sheet: Sheet) -> Document:
    return sheet_values(sheet) | {"bonuses": sheet.all_bonuses}


def party_document(sheets: Iterable[Sheet]) -> Document:
    return {"characters": [sheet_document(sheet) for sheet in sheets]}


def _where_they_apply(outcome: Outcome) -> Document:
    roll = outcome.roll
    details = {
        "note": roll.note,
        "edge": roll.edge,
        "dropped_face": roll.dropped_face,
        "mastery": roll.chain and roll.chain[0].mastery,
        "extra_dice": [{"die": f"d{size}", "value": value} for size, value in roll.extra_dice],
        "took_half": roll.took_half,
        "harmless": roll.harmless,
        "paid_by": outcome.payer and outcome.payer.name,
    }
    return {key: value for key, value in details.items() if value}

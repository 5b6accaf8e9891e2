"""Lines that show called rolls and the table's clocks."""

from rich.text import Text

from nsbu_cli.actions.framework.results import Call, CallAnswer
from nsbu_cli.actions.steps.call_updates import describe_call_outcome, describe_call_terms
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.table_state import Clocks
from nsbu_cli.views.terminal.roll_lines import styled_verdict
from nsbu_cli.views.terminal.style import BAD, DIM, GOOD, HIGHLIGHT, wrap_cells


def call_line(call: Call) -> Text:
    """The called check, followed by who has yet to roll or by its outcome."""
    terms = describe_call_terms(call) + " (hidden)" * call.hide_dc
    return Text.assemble((terms, HIGHLIGHT), f": {describe_call_outcome(call)}")


def call_view(call: Call, width: int) -> list[Text]:
    rows = [_answer_cell(call, row) for row in call.rows if row.state != "waiting"]
    return [call_line(call), *wrap_cells(rows, width, gap=" · ")]


def clocks_view(clocks: Clocks, width: int) -> list[Text]:
    cells = [
        Text.assemble((f"{name} {count}", HIGHLIGHT), " (secret)" if name in clocks.secret else "")
        for name, count in clocks.counters.items()
    ]
    return wrap_cells(cells, width, indent="", gap=" · ")


def _answer_cell(call: Call, row: CallAnswer) -> Text:
    if row.state == "skipped":
        return Text(f"{row.character} skipped", DIM)
    total = "" if row.total is None else f" {row.total}"
    verdict = styled_verdict(Verdict(passed=row.passed))
    if verdict and call.kind == "contest":
        verdict = Text("wins", GOOD) if row.passed else Text("loses", BAD)
    return Text.assemble(row.character, total, " " if verdict else "", verdict)

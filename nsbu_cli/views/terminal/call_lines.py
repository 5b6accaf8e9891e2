"""Calls, and the table's own counters."""

from rich.text import Text

from nsbu_cli.actions.framework.results import Answer, Call
from nsbu_cli.actions.steps.call_updates import outcome_words, terms_words
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.counters.updating import Clocks
from nsbu_cli.views.terminal.roll_lines import verdict_word
from nsbu_cli.views.terminal.style import FIRE, QUIET, flowed


def call_line(call: Call) -> Text:
    """What is asked, and who is still waited for or how it went."""
    hidden = " (hidden)" if call.hide_dc else ""
    return Text.assemble((terms_words(call) + hidden, FIRE), f": {outcome_words(call)}")


def call_view(call: Call, width: int) -> list[Text]:
    rows = [_answer(row) for row in call.rows if row.state != "waiting"]
    return [call_line(call), *flowed(rows, width, gap=" · ")]


def clocks_view(clocks: Clocks, width: int) -> list[Text]:
    cells = [
        Text.assemble((f"{name} {count}", FIRE), " (secret)" if name in clocks.secret else "")
        for name, count in clocks.counters.items()
    ]
    return flowed(cells, width, indent="", gap=" · ")


def _answer(row: Answer) -> Text:
    if row.state == "skipped":
        return Text(f"{row.character} let off", QUIET)
    total = "" if row.total is None else f" {row.total}"
    verdict = verdict_word(Verdict(passed=row.passed))
    return Text.assemble(row.character, total, " " if verdict else "", verdict)

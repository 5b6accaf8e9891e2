"""The GM's screen: the latest roll, the turns and everyone at the table, fitted to a pane."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.text import Text

from nsbu_cli.actions.framework.results import Party
from nsbu_cli.common.text_formatting import printable
from nsbu_cli.rules.checks.boost_prices import own_purse
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.games.die_sizes import SMALLEST, die_size
from nsbu_cli.rules.games.ruleset import Words
from nsbu_cli.rules.sheets.roll import Link
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.journal.log_reading import Event
from nsbu_cli.views.phrases import level_words, moments, own_terms_words
from nsbu_cli.views.terminal.call_lines import call_line, clocks_view
from nsbu_cli.views.terminal.dice_art import chain_picture, large_total, moment_banner
from nsbu_cli.views.terminal.log_lines import log_rows
from nsbu_cli.views.terminal.roll_lines import verdict_word
from nsbu_cli.views.terminal.sheet_panel import condition, effect_tags, marked_name
from nsbu_cli.views.terminal.style import BAD, FIRE, GOOD, QUIET, die, flowed
from nsbu_cli.views.terminal.turn_lines import turns_view

_TWO_COLUMNS = 100
_GUTTER = " │ "


def gm_screen(party: Party, events: Sequence[Event], width: int, height: int) -> list[Text]:
    """The screen's rows, cut and never wrapped. `events` are the latest, newest first."""
    if width < _TWO_COLUMNS:
        rows = _latest(party, events, width)
        rows += _table(party, width, height - len(rows))
        return _fitted(rows + _recent(events, width), width, height)
    left = width * 9 // 20
    right = width - left - len(_GUTTER)
    columns = (
        _fitted(_latest(party, events, left) + _recent(events, left), left, height),
        _fitted(_table(party, right, height), right, height),
    )
    pairs = zip_longest(*columns, fillvalue=Text())
    return [Text.assemble(_padded(one, left), (_GUTTER, QUIET), two) for one, two in pairs]


def _latest(party: Party, events: Sequence[Event], width: int) -> list[Text]:
    rolls = (t.roll for e in events if e.stands for t in e.entry.touches if t.roll and t.roll.chain)
    roll = next(rolls, None)
    if roll is None or roll.total is None:
        return []
    sheets = (each.sheet for each in (*party.characters, *party.villains))
    words = next((s.ruleset.words for s in sheets if s.name == roll.character), Words())
    chain = [Link(die_size(d.die), d.face, d.boost, d.value - d.face - d.boost) for d in roll.chain]
    verdict = verdict_word(Verdict(None, roll.passed, roll.critical, is_attack=roll.is_attack))
    parts = [
        Text(roll.character, "bold"),
        Text(roll.label),
        Text(f"vs {level_words(roll)}" if roll.against else level_words(roll)),
        verdict,
        Text(own_terms_words(roll.player_chose) if roll.player_chose else "", QUIET),
        Text("secret" if roll.secret else "", FIRE),
    ]
    picture = chain_picture(chain, words, width, large_total(roll.total, roll.passed))
    heading = flowed([part for part in parts if part], width, indent="", gap=" · ")
    return [*heading, *picture.split("\n"), *map(moment_banner, moments(roll))]


def _table(party: Party, width: int, height: int) -> list[Text]:
    """With everyone's dice if there is room, else with the heroes', else with none."""
    turns = turns_view(party.turns, width) if party.turns.order else []
    turns += [*map(call_line, party.calls), *clocks_view(party.clocks, width)]
    problems = [Text(printable(problem), BAD) for problem in party.warnings]
    for detail in (2, 1, 0):
        rows = [*turns, *problems, _rule("Heroes", width)]
        for hero in party.characters:
            rows += _character(hero.sheet, party.active, width, with_dice=detail > 0)
        if party.villains:
            rows.append(_rule("Villains", width))
        villains = [
            _character(v.sheet, party.active, width, with_dice=detail > 1) for v in party.villains
        ]
        lines = [row for villain in villains for row in villain]
        rows += lines if detail else flowed(lines, width, indent="", gap="   ")
        if len(rows) <= height:
            break
    return rows


def _character(sheet: Sheet, active: str | None, width: int, *, with_dice: bool) -> list[Text]:
    roll = sheet.live_roll
    purse = own_purse(sheet, roll) if roll else None
    spending = [Text(f"can spend {purse.spendable}", GOOD)] if purse and purse.points else []
    cells = [marked_name(sheet, active), *condition(sheet, brief=width < 50), *spending]
    rows = flowed(cells, width, indent="", gap=" · ")
    grown = [
        Text.assemble(f"{skill} ", die(size))
        for skill, size in sheet.all_dice.items()
        if size > SMALLEST
    ]
    return rows + flowed(grown + effect_tags(sheet), width) if with_dice else rows


def _recent(events: Sequence[Event], width: int) -> list[Text]:
    rows = list(log_rows(events, width, lambda text, _: text))[1:]
    return [_rule("Latest", width), *(Text(row, QUIET) for row in rows)] if rows else []


def _rule(title: str, width: int) -> Text:
    return Text(f"── {title} ".ljust(width, "─"), QUIET)


def _padded(row: Text, width: int) -> Text:
    return Text.assemble(row, " " * (width - row.cell_len))


def _fitted(rows: list[Text], width: int, height: int) -> list[Text]:
    for row in rows:
        row.truncate(width, overflow="ellipsis")
    return rows[:height]

"""The log and the session recap, for a terminal and as JSON."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.journal.entry import Entry, Touch
from nsbu_cli.table.journal.history import Event, Highlights
from nsbu_cli.views.documents import Document
from nsbu_cli.views.terminal.change_lines import changes_view, phrase
from nsbu_cli.views.terminal.style import FIRE, QUIET, View
from nsbu_cli.words.names import title
from nsbu_cli.words.text import counted, printable


class Recap(NamedTuple):
    before: Sheet  # After purchases, and before the session's end.
    after: Sheet
    highlights: Highlights

    @property
    def mastered(self) -> list[str]:
        old = self.before.mastery
        return [die for die, level in self.after.mastery.items() if level > old.get(die, 0)]

    @property
    def tokens_lost(self) -> int:
        return self.before.tokens - self.after.tokens


def log_view(events: Sequence[Event]) -> Iterator[Text]:
    day = None
    for entry, undone in events:
        if day != entry.time[:10]:
            day = entry.time[:10]
            yield Text(printable(day), "bold underline")
        for touch in entry.touches:
            yield Text.assemble(
                (f"{printable(entry.time[11:16])} ", QUIET),
                (printable(touch.name), "bold"),
                (f" {touch_words(entry, touch)}", "strike" if undone else ""),
                (" (undone)" if undone else "", FIRE),
            )


def reversal_view(entry: Entry, width: int) -> View:
    verb = "Undid" if entry.command == "undo" else "Redid"
    rolls = [touch.roll for touch in entry.touches if touch.roll]
    which = f": {roll_words(rolls[0])}" if len(rolls) == 1 else "."
    view: View = [Text.assemble((f"{verb} {entry.target_command}", FIRE), which)]
    for touch in entry.touches:
        view += changes_view(touch.name, touch.differences, width)
    return view


def recap_view(recap: Recap) -> View:
    sheet = recap.after
    lines = list(highlight_lines(recap.highlights)) or ["A quiet night: no rolls."]
    lines += [f"Mastery won: {title(die)}, now {sheet.mastery[die]}" for die in recap.mastered]
    lines.append(
        f"Tokens lost: {recap.tokens_lost}"
        if sheet.ruleset.tokens_expire
        else f"Tokens kept: {sheet.tokens}"
    )
    lines.append("Every die is back to d4." if sheet.ruleset.dice_reset else "The dice stay.")
    if wounds := _wounds(sheet):
        lines.append(f"Wounds carried on: {'; '.join(wounds)}")
    heading = Text(f"{sheet.name} · the end of session {sheet.sessions_played}", "bold")
    return [heading, *(Text(f"  {line}") for line in lines)]


def highlight_lines(highlights: Highlights) -> Iterator[str]:
    longest, best = highlights.longest_chain, highlights.best_roll
    if not (longest and best):
        return
    yield counted(highlights.rolls, "roll")
    if grown := [f"{die} {old} → {new}" for die, (old, new) in highlights.grown.items()]:
        yield f"Dice grown: {', '.join(grown)}"
    if len(longest["chain"]) > 1:
        yield f"Longest chain: {len(longest['chain'])} dice on {longest['label']}"
    note = f" ({best['note']})" if "note" in best else ""
    yield f"Best roll: {best['total']} on {best['label']}{note}"


def touch_words(entry: Entry, touch: Touch) -> str:
    command = f"{entry.command} {entry.target_command}" if entry.target else entry.command
    parts = [roll_words(touch.roll)] if touch.roll and not entry.target else []
    if touch.differences:
        parts.append(", ".join(map(phrase, touch.differences)))
    return printable(f"{command}: {'; '.join(parts)}" if parts else command)


def roll_words(roll: Document) -> str:
    words: str = roll["label"]
    if roll["chain"]:
        dice = " 💥 ".join(f"{link['die']}: {link['value']}" for link in roll["chain"])
        bonus = f", bonus {roll['bonus']:+}" if roll["bonus"] else ""
        words += f" {roll['total']} ({dice}{bonus})"
    if roll["dc"] is not None:
        words += f" vs DC {roll['dc']}"
    if roll["passed"] is not None:
        words += ", " + "critical " * roll["critical"] + ("pass" if roll["passed"] else "fail")
    return f'{words}, "{roll["note"]}"' if "note" in roll else words


def event_document(event: Event) -> Document:
    entry = event.entry
    return {
        "id": entry.id,
        "time": entry.time,
        "command": entry.command,
        "undone": event.undone,
        "target": entry.target,
        "characters": [touch.name for touch in entry.touches],
        "sessions": [touch.session for touch in entry.touches],
        "rolls": [touch.roll for touch in entry.touches if touch.roll and not entry.target],
        "changes": [
            {"character": touch.name} | item._asdict()
            for touch in entry.touches
            for item in touch.differences
        ],
    }


def recap_document(recap: Recap) -> Document:
    highlights = recap.highlights
    return {
        "character": recap.after.name,
        "session": recap.after.sessions_played,
        "rolls": highlights.rolls,
        "dice_grown": highlights.grown,
        "longest_chain": highlights.longest_chain,
        "best_roll": highlights.best_roll,
        "mastery_won": recap.mastered,
        "tokens_lost": recap.tokens_lost,
        "wounds": _wounds(recap.after),
    }


def _wounds(sheet: Sheet) -> list[str]:
    injury = [f"{sheet.injury} injury"] if sheet.injury else []
    return injury + [wound.text + " (permanent)" * wound.permanent for wound in sheet.consequences]

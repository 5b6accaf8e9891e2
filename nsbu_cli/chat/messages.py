"""A roll as a chat message, and as it changes with each spend and undo."""

from pydantic import BaseModel

from nsbu_cli.chat.dialects import Escape
from nsbu_cli.rules.sheets.record import RollRecord
from nsbu_cli.table.journal.entry import Entry, Logged
from nsbu_cli.views.moments import moments
from nsbu_cli.views.phrases import verdict_words
from nsbu_cli.views.recap import LONGEST_MESSAGE, chat_length
from nsbu_cli.words.text import clipped, counted, listed

_LONGEST_CHAIN = 12


class Version(BaseModel):
    """What one entry of the log says, by whom it is about."""

    entry: str
    lines: dict[str, str]
    undone: bool = False


class Message(BaseModel):
    id: str | None = None
    versions: list[Version]

    @property
    def entries(self) -> list[str]:
        return [version.entry for version in self.versions]

    def text(self) -> str:
        first, *later = self.versions
        lines = dict(first.lines)
        for version in later:
            lines |= {} if version.undone else version.lines
        heading = "↩ **Undone:**\n" if first.undone else ""
        footing = "\n↩ A later change was undone." * (self.versions[-1].undone and not first.undone)
        kept = list(lines.values())
        while True:
            more = f"\nand {len(lines) - len(kept)} more" * (len(kept) < len(lines))
            text = heading + "\n".join(kept) + more + footing
            if chat_length(text) <= LONGEST_MESSAGE:
                return text
            kept.pop()


def lines_for(entry: Entry, escape: Escape) -> dict[str, str]:
    """For an entry that players may see. Empty unless it is a roll or a note."""
    if entry.command == Logged.NOTE and entry.text:
        return {"": f"🎬 **{_fitted(entry.text, escape, 1800)}**"}
    if entry.dice:
        dice = entry.dice
        label = f" {_fitted(dice['label'], escape, 200)}" if "label" in dice else ""
        working = f"{_fitted(dice['working'], escape, 1000)} = **{dice['total']}**{label}"
        return {"": f"🎲 **{escape(entry.touches[0].name)}** · {working}"}
    return {touch.who: _roll_lines(touch.roll, escape) for touch in entry.touches if touch.roll}


def _roll_lines(roll: RollRecord, escape: Escape) -> str:
    level = "" if roll.dc is None else f"DC {roll.dc}"
    level = f"against {escape(roll.against.character)}" if roll.against else level
    heading = " · ".join(
        filter(None, [f"🎲 **{escape(roll.character)}**", escape(roll.label), level])
    )
    dice = [
        f"{die.die}: {die.face}" + f"+{die.value - die.face}" * (die.value != die.face)
        for die in roll.chain
    ]
    if len(dice) > _LONGEST_CHAIN:
        dice[_LONGEST_CHAIN - 1 : -1] = ["…"]
    bonus = f", bonus {roll.bonus:+}" * bool(roll.bonus)
    working = f"{' 💥 '.join(dice)}{bonus} = **{roll.total}**" if dice else "chooses to fail"
    verdict = verdict_words(roll.passed, roll.critical)
    verdict = verdict and f" {'✅' if roll.passed else '❌'} {verdict}"
    extras = [
        f"with {_fitted(listed(roll.effects), escape, 200)}" * bool(roll.effects),
        f"{escape(roll.paid_by or roll.character)} paid {counted(roll.spent, 'token')}"
        * bool(roll.spent),
        *(f"**{escape(moment.words)}**" for moment in moments(roll)),
    ]
    note = f" · “{_fitted(roll.note, escape, 300)}”" if roll.note else ""
    return "\n".join(
        filter(None, [heading + note, working + verdict, " · ".join(filter(None, extras))])
    )


def _fitted(text: str, escape: Escape, room: int) -> str:
    while chat_length(escape(text)) > room:
        text = clipped(text, len(text) * 4 // 5)
    return escape(text)

"""Formatting log entries as chat messages, and revising them after a spend or an undo."""

from pydantic import BaseModel

from nsbu_cli.actions.players.player_view_types import PublicLogEntry, PublicRoll
from nsbu_cli.chat.service_markup import EscapeFunction
from nsbu_cli.common.text_formatting import format_count, truncate
from nsbu_cli.storage.journal.log_entry import LoggedCommand
from nsbu_cli.views.phrase_parts import roll_parts
from nsbu_cli.views.phrases import (
    roll_callouts,
)
from nsbu_cli.views.public_event_phrases import build_announcements
from nsbu_cli.views.recap_markdown import MAX_MESSAGE_LENGTH, chat_length

_MAX_CHAIN_DICE = 12


class MessageRevision(BaseModel):
    """What one entry of the log adds to a message: a text for each character."""

    entry: str
    lines: dict[str, str]
    undone: bool = False


class ChatMessage(BaseModel):
    """One chat message, which is edited as later entries change its roll."""

    id: str | None = None
    versions: list[MessageRevision]

    @property
    def entry_ids(self) -> list[str]:
        return [version.entry for version in self.versions]

    def text(self) -> str:
        """The current text, without any lines that would make the message too long."""
        first, *later = self.versions
        lines = dict(first.lines)
        for version in later:
            if not version.undone:
                lines |= version.lines
        heading = footing = ""
        if first.undone:
            heading = "↩ **Undone:**\n"
        elif self.versions[-1].undone:
            footing = "\n↩ A later change was undone."
        kept = list(lines.values())
        while True:
            more = f"\nand {len(lines) - len(kept)} more" if len(kept) < len(lines) else ""
            text = heading + "\n".join(kept) + more + footing
            if chat_length(text) <= MAX_MESSAGE_LENGTH:
                return text
            kept.pop()


def format_entry_for_chat(entry: PublicLogEntry, escape: EscapeFunction) -> dict[str, str]:
    """An entry's chat text, by character id. Empty if the entry is not posted to chat."""
    if entry.narration:
        return {"": f"🎬 **{_shorten(entry.narration, escape, 1800)}**"}
    if entry.filled_clock and entry.text:
        return {"": f"⏰ **{_shorten(entry.text, escape, 1800)}**"}
    if entry.command == "cast" and entry.text:
        news = [entry.text, *(each.words for each in build_announcements(entry.touches))]
        return {"": "✨ " + "\n".join(_shorten(line, escape, 200) for line in news[:9])}
    if dice := entry.dice:
        label = f" {_shorten(dice['label'], escape, 200)}" if "label" in dice else ""
        working = f"{_shorten(dice['working'], escape, 1000)} = **{dice['total']}**{label}"
        return {"": f"🎲 **{escape(entry.touches[0].name)}** · {working}"}
    rolls = {}
    for place, change in enumerate(entry.touches):
        if change.roll:  # Only a character's last roll can be changed later.
            key = change.who if change is entry.change_for(change.who) else f"{change.who}/{place}"
            rolls[key] = _format_roll(change.roll, escape)
    if entry.text and (entry.is_call or (rolls and entry.command != LoggedCommand.TURNS)):
        # The text announces a call or a group's result.
        line = {"": f"📣 {_shorten(entry.text, escape, 900)}"}
        return line | rolls if entry.is_call else rolls | line
    return rolls


def _format_roll(roll: PublicRoll, escape: EscapeFunction) -> str:
    parts = roll_parts(roll)
    heading = [f"🎲 **{escape(roll.character)}**", escape(parts.check), escape(parts.opposition)]
    heading += [f"“{_shorten(roll.note, escape, 300)}”"] if roll.note else []
    dice = [
        f"{die.die}: {die.face}" + (f"+{die.value - die.face}" if die.value != die.face else "")
        for die in roll.chain
    ]
    if len(dice) > _MAX_CHAIN_DICE:
        dice[_MAX_CHAIN_DICE - 1 : -1] = ["…"]
    working = ", ".join(filter(None, [" 💥 ".join(dice), parts.bonus]))
    result = parts.no_roll or f"{working} = **{roll.total}**"
    if parts.verdict:
        result += f" {'✅' if roll.passed else '❌'} {parts.verdict}"
    extras = [parts.effects and f"with {_shorten(parts.effects, escape, 200)}", *parts.inputs]
    if roll.spent:
        payer = escape(roll.paid_by or roll.character)
        extras.append(f"{payer} paid {format_count(roll.spent, 'token')}")
    extras += map(escape, roll.damage_steps)
    extras += [f"**{escape(callout.words)}**" for callout in roll_callouts(roll)]
    lines = (" · ".join(filter(None, line)) for line in (heading, [result], extras))
    return "\n".join(filter(None, lines))


def _shorten(text: str, escape: EscapeFunction, room: int) -> str:
    """The escaped text, truncated until it fits."""
    while chat_length(escape(text)) > room:
        text = truncate(text, len(text) * 4 // 5)
    return escape(text)

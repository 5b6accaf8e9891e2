"""Formatting log entries as chat messages, and revising them after a spend or an undo."""

from pydantic import BaseModel

from nsbu_cli.actions.players.player_view_types import PublicLogEntry, PublicRoll
from nsbu_cli.chat.service_markup import EscapeFunction
from nsbu_cli.common.text_formatting import format_count, format_list, truncate
from nsbu_cli.storage.journal.log_entry import LoggedCommand
from nsbu_cli.views.phrases import (
    describe_automatic_failure,
    describe_player_inputs,
    describe_target_number,
    describe_verdict,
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
        return {"": f"🎬 **{_escape_and_truncate(entry.narration, escape, 1800)}**"}
    if entry.filled_clock and entry.text:
        return {"": f"⏰ **{_escape_and_truncate(entry.text, escape, 1800)}**"}
    if entry.command == "cast" and entry.text:
        news = [entry.text, *(each.words for each in build_announcements(entry.touches))]
        return {"": "✨ " + "\n".join(_escape_and_truncate(line, escape, 200) for line in news[:9])}
    if entry.dice:
        dice = entry.dice
        label = f" {_escape_and_truncate(dice['label'], escape, 200)}" if "label" in dice else ""
        working = (
            f"{_escape_and_truncate(dice['working'], escape, 1000)} = **{dice['total']}**{label}"
        )
        return {"": f"🎲 **{escape(entry.touches[0].name)}** · {working}"}
    rolls = {
        # Only a character's last roll can be changed later.
        change.who if change is entry.change_for(change.who) else f"{change.who}/{place}": (
            _format_roll(change.roll, escape)
        )
        for place, change in enumerate(entry.touches)
        if change.roll
    }
    if entry.text and (entry.is_call or (rolls and entry.command != LoggedCommand.TURNS)):
        # The text announces a call or a group's result.
        line = {"": f"📣 {_escape_and_truncate(entry.text, escape, 900)}"}
        return line | rolls if entry.is_call else rolls | line
    return rolls


def _format_roll(roll: PublicRoll, escape: EscapeFunction) -> str:
    heading = f"🎲 **{escape(roll.character)}**"
    if roll.label:
        heading += f" · {escape(roll.label)}"
    if roll.target:
        heading += f" at {escape(roll.target)}"
    if roll.against:
        is_stressed = roll.stress_counted or roll.against.stress_counted
        heading += (
            f" · against "
            f"{escape(describe_target_number(roll) if is_stressed else roll.against.character)}"
        )
    elif roll.dc is not None:
        heading += f" · DC {roll.dc}"
    if roll.note:
        heading += f" · “{_escape_and_truncate(roll.note, escape, 300)}”"
    dice = [
        f"{die.die}: {die.face}" + (f"+{die.value - die.face}" if die.value != die.face else "")
        for die in roll.chain
    ]
    if len(dice) > _MAX_CHAIN_DICE:
        dice[_MAX_CHAIN_DICE - 1 : -1] = ["…"]
    bonus = f", bonus {roll.bonus:+}" if roll.bonus else ""
    working = (
        f"{' 💥 '.join(dice)}{bonus} = **{roll.total}**"
        if dice
        else describe_automatic_failure(roll)
    )
    if verdict := describe_verdict(roll):
        working += f" {'✅' if roll.passed else '❌'} {verdict}"
    extras = (
        [f"with {_escape_and_truncate(format_list(roll.effects), escape, 200)}"]
        if roll.effects
        else []
    )
    extras += describe_player_inputs(roll)
    if roll.spent:
        payer = escape(roll.paid_by or roll.character)
        extras.append(f"{payer} paid {format_count(roll.spent, 'token')}")
    extras += map(escape, roll.damage_steps)
    extras += [f"**{escape(moment.words)}**" for moment in roll_callouts(roll)]
    return "\n".join(filter(None, [heading, working, " · ".join(extras)]))


def _escape_and_truncate(text: str, escape: EscapeFunction, room: int) -> str:
    while chat_length(escape(text)) > room:
        text = truncate(text, len(text) * 4 // 5)
    return escape(text)

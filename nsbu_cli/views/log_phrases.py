"""Plain-text descriptions of log entries, rolls and sheet differences."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from nsbu_cli.common.text_formatting import escape_unprintable, format_count
from nsbu_cli.rules.games.ruleset import format_house_rule
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.public_events import STABLE
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.storage.journal.log_entry import LogEntry, LoggedCommand
from nsbu_cli.storage.journal.session_highlights import Highlights
from nsbu_cli.views.phrase_parts import PRESENT_TENSE, change_parts, roll_parts
from nsbu_cli.views.public_event_phrases import describe_public_events

# For a change to each field: the phrase if it now has a value, and the phrase if it has none.
_CHANGE_TEMPLATES = {
    "character": ("joins the table", "leaves the table"),
    "reason": ('"{after}"', '"{before}"'),
    "active": ("is now active", "is no longer active"),
    "matches_heroes": ("rolls the heroes' median dice", "rolls its own dice"),
    "out": ("out for this scene", "no longer out"),
    "checks": ("{key} rolls {after}", "drops the check {key}"),
    "consequences": ("suffers {key}", "recovers from {key}"),
    "lasts": ("{key} lasts {after}", "{key} lasts until it is removed"),
    "invoked": ("{key} takes effect", "{key} is taken back"),
    "fired": ("{key} takes effect", "{key} is taken back"),
    "held": ("{key} held back: {after}", "{key} no longer held back"),
    "level": ("level {after}", "level unknown"),
    "death_saves": ("death saves {after}", "death saves cleared"),
    "catchphrase": ('says "{after}"', "has no catchphrase"),
    "away": ("is away", "is back"),
    "villain": ("is now a villain", "is now a hero"),
}
# Changes that a short summary leaves out.
BOOKKEEPING_FIELDS = ("active", "invoked", "reason")


def describe_log_entry(entry: LogEntry) -> Iterator[tuple[str, str]]:
    """An entry as (name, description) lines. The name is empty for a table-wide line."""
    command = f"{entry.command} {entry.target_command}" if entry.target else entry.command
    if entry.text:
        yield "", escape_unprintable(f"{command}: {entry.text}") + " (secret)" * entry.is_secret
    for change in entry.touches:
        parts = [describe_roll(change.roll)] if change.roll and not entry.target else []
        if entry.dice:
            parts.append(describe_dice(entry.dice) + (" (secret)" if entry.secret else ""))
        found = [item for item in change.differences if not (entry.text and item.field == "active")]
        if found:
            parts.append(", ".join(describe_differences(found)))
        elif change.sights:  # Players see only a villain's public events.
            parts.append(describe_public_events(change))
        if parts or not (entry.text or entry.rolls_made):
            words = f"{command}: {'; '.join(parts)}" if parts else command
            yield escape_unprintable(change.name), escape_unprintable(words)


def name_undone_command(entry: LogEntry) -> str:
    """What an undo or a redo is about. Most commands have names that a typed line never uses."""
    if entry.target_command in (LoggedCommand.ROLL, LoggedCommand.NOTE):
        return str(entry.target_command)
    if entry.target_command in set(LoggedCommand):
        return f"{entry.target_command} command"
    return "change to a roll" if any(change.roll for change in entry.touches) else "change"


def describe_dice(dice: Mapping[str, Any]) -> str:
    return f"{dice['working']} = {dice['total']} {dice.get('label', '')}".strip()


def describe_roll(roll: RollRecord) -> str:
    """A roll in one line, from its check to its verdict and note."""
    parts = roll_parts(roll)
    words = parts.check
    if roll.chain:
        dice = " 💥 ".join([f"{link.die}: {link.value}" for link in roll.chain])
        words += f" {roll.total} ({', '.join(filter(None, [dice, parts.bonus]))})"
    words += f" with {parts.effects}" if parts.effects else ""
    words += f" vs {parts.to_beat}" if parts.to_beat else ""
    words = ", ".join(filter(None, [words, parts.verdict, parts.damage]))
    if parts.damage and roll.damage_steps:
        words += f" ({'; '.join(roll.damage_steps)})"
    if parts.inputs:
        words += f" ({', '.join(parts.inputs)})"
    if roll.secret:
        words += " (secret)"
    return f'{words}, "{roll.note}"' if roll.note else words


def describe_highlights(highlights: Highlights) -> Iterator[str]:
    longest, best = highlights.longest_chain, highlights.best_roll
    if not (longest and best):
        return
    yield format_count(highlights.rolls, "roll")
    if grown := [f"{die} {old} → {new}" for die, (old, new) in highlights.grown.items()]:
        yield f"Dice grown: {', '.join(grown)}"
    if len(longest.chain) > 1:
        yield f"Longest chain: {len(longest.chain)} dice on {longest.label}"
    yield f"Best roll: {best.total} on {best.label}" + (f" ({best.note})" if best.note else "")
    if used := [f"{name} x{n}" if n > 1 else name for name, n in highlights.effects.items()]:
        yield f"Rolled with: {', '.join(used)}"


def local_date_and_time(entry: LogEntry) -> tuple[str, str]:
    """An entry's date and time of day, converted to the local time zone."""
    try:
        stamp = datetime.fromisoformat(entry.time).astimezone().isoformat()
    except (ValueError, OverflowError, OSError):
        stamp = "?" * 16
    return stamp[:10], stamp[11:16]


def describe_differences(found: Iterable[Difference]) -> list[str]:
    """A phrase for each change. A new effect and its duration share one phrase."""
    phrases: list[str] = []
    gained, lost = None, set()
    for item in found:
        if item.field == "lasts" and item.after and item.key == gained:
            phrases[-1] += f" (lasts {item.after})"
        elif item.field not in ("lasts", "used") or item.key not in lost:  # An undo lists both.
            phrases.append(describe_difference(item))
        gained = item.key if item.field == "effects" and not item.before else None
        if item.field == "effects" and not item.after:
            lost.add(item.key)
    return phrases


def describe_difference(difference: Difference) -> str:
    """One change to a sheet in a few words, such as 'dex d4 → d6'."""
    field, key, before, after = difference
    match field:
        case "dice" | "counters" | "attacks" | "injury":
            return f"{key or field} {before or 'none'} → {after or 'none'}"
        case "bonuses":
            return f"{key} {before or 0:+} → {after or 0:+}"
        case "mastery":
            return f"{key} mastery {before or 0} → {after or 0}"
        case "consequences" if after == "permanent":
            return f"suffers {key} (permanent)"
        case "death_saves" if after == STABLE:
            return "needs no more death saves"
        case "purchases":
            return f"buys {key}" if int(after or 0) > int(before or 0) else f"gives up {key}"
        case "effects" if before and after:
            return f"{key} changes"
        case "effects" if parts := change_parts(difference):
            return parts.fill(PRESENT_TENSE)
        case "resists" | "immune" | "vulnerable" | "hit_die" | "spellcasting" | "multiattack":
            return f"{field.replace('_', ' ')} {after or 'none'}"
        case "used":
            return f"uses {key}" if int(after or 0) > int(before or 0) else f"{key} is refilled"
        case "house_rules":
            return f"{key} {format_house_rule(before)} → {format_house_rule(after)}"
    if templates := _CHANGE_TEMPLATES.get(field):
        return templates[not after].format(key=key, before=before, after=after)
    return f"{field.replace('_', ' ')} {before} → {after}"

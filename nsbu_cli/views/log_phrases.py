"""Plain-text descriptions of log entries, rolls and sheet differences."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from nsbu_cli.common.text_formatting import escape_unprintable, format_count
from nsbu_cli.rules.games.ruleset import format_house_rule
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.storage.journal.log_entry import LogEntry
from nsbu_cli.storage.journal.session_highlights import Highlights
from nsbu_cli.views.phrase_parts import PRESENT_TENSE, change_parts, roll_parts
from nsbu_cli.views.public_event_phrases import describe_public_events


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


def describe_dice(dice: Mapping[str, Any]) -> str:
    return f"{dice['working']} = {dice['total']} {dice.get('label', '')}".strip()


def describe_roll(roll: RollRecord) -> str:
    """A roll in one line, from its check to its verdict and note."""
    parts = roll_parts(roll)
    words = parts.check
    if roll.chain:
        dice = " 💥 ".join([f"{link.die}: {link.value}" for link in roll.chain])
        words += f" {roll.total} ({', '.join(filter(None, [dice, parts.bonus]))})"
    for lead, part in (
        (" with ", parts.effects),
        (" vs ", parts.to_beat),
        (", ", parts.verdict),
        (", ", parts.damage),
    ):
        words += lead + part if part else ""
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
    gained = None
    for item in found:
        if item.field == "lasts" and item.after and item.key == gained:
            phrases[-1] += f" (lasts {item.after})"
        else:
            phrases.append(describe_difference(item))
        gained = item.key if item.field == "effects" and not item.before else None
    return phrases


def describe_difference(difference: Difference) -> str:
    """One change to a sheet in a few words, such as 'dex d4 → d6'."""
    field, key, before, after = difference
    match field:
        case "character":
            return "joins the table" if after else "leaves the table"
        case "reason":
            return f'"{after or before}"'
        case "active":
            return "is now active" if after else "is no longer active"
        case "matches_heroes":
            return "matches the heroes' dice" if after else "no longer matches the heroes' dice"
        case "out":
            return "out for this scene" if after else "no longer out"
        case "dice" | "counters" | "attacks":
            return f"{key} {before or 'none'} → {after or 'none'}"
        case "bonuses":
            return f"{key} {before or 0:+} → {after or 0:+}"
        case "checks":
            return f"{key} rolls {after}" if after else f"drops the check {key}"
        case "mastery":
            return f"{key} mastery {before or 0} → {after or 0}"
        case "injury":
            return f"injury {before or 'none'} → {after or 'none'}"
        case "consequences":
            lasting = " (permanent)" if after == "permanent" else ""
            return f"suffers {key}{lasting}" if after else f"recovers from {key}"
        case "purchases":
            return f"buys {key}" if int(after or 0) > int(before or 0) else f"gives up {key}"
        case "effects" if before and after:
            return f"{key} changes"
        case "effects" if parts := change_parts(difference):
            return parts.fill(PRESENT_TENSE)
        case "lasts":
            return f"{key} lasts {after or 'until it is removed'}"
        case "resists" | "immune" | "vulnerable" | "hit_die" | "spellcasting" | "multiattack":
            return f"{field.replace('_', ' ')} {after or 'none'}"
        case "used":
            return f"uses {key}" if int(after or 0) > int(before or 0) else f"{key} is refilled"
        case "invoked" | "fired":
            return f"{key} {'takes effect' if after else 'is taken back'}"
        case "held":
            return f"{key} held back: {after}" if after else f"{key} no longer held back"
        case "level":
            return f"level {after or 'unknown'}"
        case "death_saves":
            return f"death saves {after or 'cleared'}"
        case "catchphrase":
            return f'says "{after}"' if after else "has no catchphrase"
        case "away":
            return "is away" if after else "is back"
        case "villain":
            return "is now a villain" if after else "is now a hero"
        case "house_rules":
            return f"{key} {format_house_rule(before)} → {format_house_rule(after)}"
    return f"{field.replace('_', ' ')} {before} → {after}"

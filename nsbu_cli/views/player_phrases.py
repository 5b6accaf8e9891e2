"""The table in a player's words: what a roll was made of, what harm means, and what happened."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from nsbu_cli.actions.players.player_view_types import (
    SeenChange,
    SeenEvent,
    SeenGroup,
    SeenRoll,
    SeenSheet,
    SeenTouch,
)
from nsbu_cli.common.text_formatting import counted
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.public_events import standing_at_zero
from nsbu_cli.storage.journal.log_entry import OPENS_A_ROLL, Logged
from nsbu_cli.views.log_phrases import dice_words, phrase, roll_words
from nsbu_cli.views.phrases import (
    moments,
    own_words,
    sentence,
    unrolled_words,
)
from nsbu_cli.views.public_event_phrases import all_sights_words

# The changes that are part of the story. Any other is bookkeeping.
_TOLD = {"character", "away", "consequences", "purchases", "counters", "level"}


class Condition(NamedTuple):
    """Something that is wrong with a hero, and what it does to them."""

    kind: str
    words: str
    meaning: str


def conditions(sheet: SeenSheet) -> Iterator[Condition]:
    rules = sheet.ruleset
    if sheet.away:
        yield Condition("away", "away", "groups and turns pass you by")
    if standing := standing_at_zero(sheet):
        yield Condition("hp", standing, "any healing brings you back")
    if sheet.injury:
        level = rules.injury(sheet.injury)._replace(adrenaline=0)  # Those tokens are already in.
        yield Condition("injury", _injury_words(sheet.injury), level.meaning)
    if sheet.stress:
        meaning = f"{rules.label(rules.defense_skill or '')} checks are {sheet.stress} harder"
        yield Condition("stress", f"{sheet.stress} stress", meaning)
    if sheet.out:
        yield Condition("out", "out for the scene", "no rolls until it ends")
    for wound in sheet.consequences:
        yield Condition("wound", wound.text, "a lasting wound" if wound.permanent else "a wound")


def badges(sheet: SeenSheet) -> Iterator[str]:
    """What a player must always have in sight."""
    if sheet.hp:
        yield f"hp {sheet.hp}"
    yield from (each.words for each in conditions(sheet))
    yield from (effect.name for effect in sheet.effects if effect.kind == "condition")


def harm_words(roll: SeenRoll, sheet: SeenSheet) -> str | None:
    """The harm that a roll has brought, with what it means."""
    brought = (each for each in conditions(sheet) if each.kind == roll.harm)
    return next((sentence(f"{words}: {meaning}.") for _, words, meaning in brought), None)


def roll_details(roll: SeenRoll) -> Iterator[str]:
    """All that went into a total, besides the chain."""
    if roll.edge:
        yield f"{roll.edge}, dropped a {roll.dropped_face}"
    if not roll.chain:
        yield unrolled_words(roll)
    if roll.took_half:
        yield "took half"
    lent = {die.effect for die in roll.effect_dice}
    for name, words in zip_longest(roll.effects, roll.effect_words):  # An older log has no words.
        yield from () if name in lent else [f"{name}: {words}" if words else name]
    yield from (f"{effect} {die}: {value:+}" for effect, die, value in roll.effect_dice)
    yield from (f"extra {die}: {value:+}" for die, value in roll.extra_dice)
    if flat := roll.bonus - sum(
        die.value for dice in (roll.effect_dice, roll.extra_dice) for die in dice
    ):
        yield f"bonus {flat:+}"
    yield from roll.damage_steps
    yield from own_words(roll)
    if roll.paid_by:
        yield f"{roll.paid_by} paid"


def what_it_did(result: SeenChange) -> str:
    """The answer to a tap that rolled nothing."""
    told = [", ".join(map(phrase, found)) for found in result.differences if found]
    return sentence("\n".join([*result.advice, *told])) or "Nothing changed."


def how_they_saved(group: SeenGroup) -> str:
    def line(roll: SeenRoll) -> str:
        cost = [moment.words for moment in moments(roll) if moment.kind == "damage"]
        return ", ".join([f"{roll.character} {'saves' if roll.passed else 'fails'}", *cost])

    return "\n".join(map(line, group.rolls))


def story_of(event: SeenEvent) -> Iterator[tuple[str, str]]:
    """Pairs of a name and what they did. What was taken back never happened."""
    entry = event.entry
    if not event.stands:
        return
    if entry.text:
        yield "", sentence(entry.text)
    for touch in entry.touches:
        if entry.dice:
            yield touch.name, f"rolls {dice_words(entry.dice)}"
        elif touch.roll:
            yield touch.name, _roll_story(touch.roll, is_new=entry.command in OPENS_A_ROLL)
        elif entry.command == Logged.END_SESSION:
            yield touch.name, "ends the session"
        elif entry.command != Logged.END_SCENE and (told := _changes(touch, entry.command)):
            yield touch.name, told
    if entry.command == Logged.END_SCENE:
        yield "", "The scene ends"


def _roll_story(roll: SeenRoll, *, is_new: bool) -> str:
    lead = "rolls" if is_new else "now has"
    if roll.spent:
        paying = f"has {roll.paid_by} pay" if roll.paid_by else "spends"
        lead = f"{paying} {counted(roll.spent, 'token')}:"
    harm = {"injury": f"; {_injury_words(roll.injury)}", "stress": f"; {roll.stress} stress"}
    return f"{lead} {roll_words(roll)}{harm.get(roll.harm or '', '')}"


def _changes(touch: SeenTouch, command: str) -> str:
    if touch.villain:
        return all_sights_words(touch)
    return ", ".join(filter(None, (_change(item, command) for item in touch.differences)))


def _change(item: Difference, command: str) -> str:
    match item:
        case Difference("tokens", _, int(before), int(after)) if after > before:
            return "" if command == "edit" else f"gains {counted(after - before, 'token')}"
        case Difference("injury", _, _, after):
            return f"has an injury, now {after}" if after else "is healed"
        case Difference("invoked", name, _, _):
            return f"uses {name}"
        case Difference("counters", name, None, after):
            return f"has {name} {after}"
        case Difference("effects", name, _, after) if command != "buy":
            return f"{'gains' if after else 'loses'} {name}"
    return phrase(item) if item.field in _TOLD else ""


def _injury_words(injury: object) -> str:
    return f"{injury} injury"

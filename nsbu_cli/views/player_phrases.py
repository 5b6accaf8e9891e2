"""Text for players' phones: hero statuses, roll details and the story feed."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from nsbu_cli.actions.players.player_view_types import (
    PublicChanges,
    PublicCharacterChange,
    PublicGroupRoll,
    PublicLogEvent,
    PublicRoll,
    PublicRollResult,
    PublicSheet,
)
from nsbu_cli.common.text_formatting import format_count
from nsbu_cli.rules.games.ruleset import InjuryLevel
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, HIT_DICE, HP
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.public_events import zero_hp_status
from nsbu_cli.rules.sheets.roll import RolledDamage
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS, LoggedCommand
from nsbu_cli.views.log_phrases import describe_dice, describe_difference, describe_roll
from nsbu_cli.views.phrase_parts import (
    PRESENT_TENSE,
    ChangeKind,
    change_parts,
    describe_injury,
    roll_parts,
)
from nsbu_cli.views.phrases import (
    capitalize_first,
    describe_damage,
    describe_damage_roll,
    describe_target_number,
    describe_verdict,
    roll_callouts,
)
from nsbu_cli.views.public_event_phrases import describe_public_events

# The differences that the story feed shows in the log's wording.
_STORY_FIELDS = {"character", "away", "consequences", "purchases", "counters", "level"}
_STORY_TEMPLATES: dict[ChangeKind, str] = PRESENT_TENSE | {"injured": "has an injury, now {detail}"}
_RESULT_TITLES = {"buy": "New ability", "invoke": "Your ability", "spend_hit_die": "Hit die"}


class HeroStatus(NamedTuple):
    """A status such as an injury or stress, with its label and its effect on play."""

    kind: str
    words: str
    meaning: str


def hero_statuses(sheet: PublicSheet) -> Iterator[HeroStatus]:
    rules = sheet.ruleset
    if sheet.away:
        yield HeroStatus("away", "away", "Group rolls and turns skip you.")
    if standing := zero_hp_status(sheet):
        way_back = "Only the GM can bring" if sheet.has_failed_death_saves else "Any healing brings"
        yield HeroStatus("hp", standing, f"{way_back} you back.")
    if sheet.injury:
        meaning = _describe_injury_level(rules.injury_level(sheet.injury))
        yield HeroStatus("injury", describe_injury(sheet.injury), meaning)
    if sheet.stress:
        checks, stress = rules.check_label(rules.defense_skill or ""), sheet.stress
        yield HeroStatus("stress", f"{stress} stress", f"{checks} checks are {stress} harder.")
    if sheet.out:
        yield HeroStatus("out", "out for the scene", "You cannot roll until the scene ends.")
    for wound in sheet.consequences:
        meaning = "This wound is permanent." if wound.permanent else "This wound can heal."
        yield HeroStatus("wound", wound.text, meaning)


def _describe_injury_level(level: InjuryLevel) -> str:
    if level.fatal:
        return "You cannot act until someone stabilizes you."
    price = "Adding to a roll costs twice as many tokens." * level.doubles_prices
    danger = " Any further harm is fatal." * level.last_stand
    return (price + danger).strip() or "It does not hinder you yet."


def status_badges(sheet: PublicSheet) -> Iterator[str]:
    """Short labels for a hero's hit points, statuses and conditions."""
    if sheet.hp:
        yield f"hp {sheet.hp}"
    yield from (each.words for each in hero_statuses(sheet))
    yield from (effect.name for effect in sheet.effects if effect.kind == "condition")


def is_helpful(condition: Effect) -> bool:
    """A condition with no terms, such as Grappled, is taken to be harmful."""
    return bool(condition.does) and not any(
        term.rule.is_harmful or min((term.number, *term.dice)) < 0 for term in condition.does
    )


def describe_outcome(result: PublicRollResult) -> str | None:
    """What a death save, or a check to stabilize a friend, has done."""
    roll, friend = result.record, result.outcome.roll.target
    if roll.passed is None:
        return None
    if friend and not roll.is_attack:
        return f"{friend.name} is {'stable, and no longer' if roll.passed else 'still'} dying."
    if roll.check != DEATH_SAVE:
        return None
    if not result.sheet.is_at_zero_hp:
        return "You are back up, with 1 hp." if result.outcome.roll.is_death_save else None
    if roll.passed:
        return "Three passes make you stable."
    is_a_one = result.outcome.roll.ruling is None and [d.value for d in roll.chain[-1:]] == [1]
    return "A 1 counts as two failures. " * is_a_one + "Three failures kill you."


def describe_harm(roll: PublicRoll, sheet: PublicSheet) -> str | None:
    """The injury or stress that a roll caused and its effect, or None if it caused neither."""
    brought = (each for each in hero_statuses(sheet) if each.kind == roll.harm)
    return next((capitalize_first(f"{words}. {meaning}") for _, words, meaning in brought), None)


def roll_details(roll: PublicRoll) -> Iterator[str]:
    """Phrases for everything but the chain that affected a roll: advantage, effects, bonuses."""
    parts = roll_parts(roll)
    if roll.edge:
        yield f"{roll.edge}, dropped a {roll.dropped_face}"
    if parts.no_roll:
        yield parts.no_roll
    if roll.took_half:
        yield "took half"
    lent = {die.effect for die in roll.effect_dice}
    for name, words in zip_longest(roll.effects, roll.effect_words):  # Old logs lack effect_words.
        yield from () if name in lent else [f"{name}: {words}" if words else name]
    yield from (f"{effect} {die}: {value:+}" for effect, die, value in roll.effect_dice)
    yield from (f"extra {die}: {value:+}" for die, value in roll.extra_dice)
    added = sum(die.value for dice in (roll.effect_dice, roll.extra_dice) for die in dice)
    if flat := roll.bonus - added:
        yield f"bonus {flat:+}"
    yield from roll.damage_steps
    yield from parts.inputs
    if roll.paid_by:
        yield f"{roll.paid_by} paid"


def describe_change_result(result: PublicChanges) -> str:
    """The reply to a player request that changed sheets without a roll."""
    lines = [", ".join(map(describe_difference, found)) for _, found in result.differences if found]
    return capitalize_first("\n".join([*result.advice, *lines])) or "Nothing changed."


def summarize_changes(result: PublicChanges) -> tuple[str, list[str]]:
    """A title and sentences for a request that made no roll."""
    lines = [*result.advice]
    title = lines.pop(0).removesuffix(".") if result.action == "cast" and lines else None
    for name, found in result.differences:
        title = next((item.key for item in found if item.field == "used"), title)
        phrases = (_describe_hp_change(d) or _describe_change(d, result.action) for d in found)
        lines += [f"{name} {words}." for words in phrases if words]
    return title or _RESULT_TITLES.get(result.action, "Done"), lines


def _describe_hp_change(item: Difference) -> str | None:
    if item[:2] != ("counters", HP) or None in item:
        return None
    before, after = (int(str(count).partition("/")[0]) for count in item[2:])
    verb = "regains" if after > before else "loses"
    return f"{verb} {abs(after - before)} hp, and now has {item.after}"


def summarize_group_roll(group: PublicGroupRoll) -> tuple[str, list[str]]:
    """A title, and a sentence for each attack or save of a spell."""
    lines = []
    for roll, dice in zip(group.rolls, group.damage_dice, strict=True):
        outcome = ("hit", "missed") if roll.target else ("saves", "fails the save")
        who = f"{roll.target} is" if roll.target else roll.character
        numbers = "" if roll.total is None else f" ({roll.total} vs {describe_target_number(roll)})"
        damage = describe_damage_dice(roll, dice) or ""
        lines.append(f"{who} {outcome[not roll.passed]}{numbers}. {damage}".strip())
    return next((roll.cause or roll.label for roll in group.rolls), "Done"), lines


def describe_damage_dice(roll: PublicRoll, dice: RolledDamage | None) -> str | None:
    """The damage of a roll, with the dice if they are given. A villain's dice must not be."""
    if roll.damage is None:
        return None
    words = describe_damage(roll.damage)
    if dice and dice.faces and (roll.damage or roll.damage_steps):
        faces = dice.faces + (dice.critical_faces if roll.critical else ())
        words += f": {describe_damage_roll(dice.expression, faces)}"
    down = f" {roll.target or roll.character} is down." if roll.fells else ""
    return "; ".join([words, *roll.damage_steps]) + f".{down}"


def describe_open_verdict(result: PublicRollResult) -> str:
    """The verdict, or else what the roll is waiting for."""
    kind = result.call.kind if result.call else None
    if verdict := describe_verdict(result.record):
        return capitalize_first(verdict)
    if kind == "turns" or result.outcome.roll.is_placed:
        return "For the turn order"
    return "Waiting for the other side" if kind == "contest" else "Waiting for the GM"


def describe_group_saves(group: PublicGroupRoll) -> str:
    def line(roll: PublicRoll) -> str:
        cost = [callout.words for callout in roll_callouts(roll) if callout.kind == "damage"]
        if roll.target:
            return ", ".join([f"{'Hits' if roll.passed else 'Misses'} {roll.target}", *cost])
        return ", ".join([f"{roll.character} {'saves' if roll.passed else 'fails'}", *cost])

    return "\n".join(map(line, group.rolls))


def describe_event_for_players(event: PublicLogEvent) -> Iterator[tuple[str, str]]:
    """The (name, description) lines of the story feed. An undone event has none."""
    entry = event.entry
    if not event.is_in_effect:
        return
    if entry.text:
        yield "", capitalize_first(entry.text)
    for change in entry.touches:
        if entry.dice:
            yield change.name, f"rolls {describe_dice(entry.dice)}"
        elif change.roll:
            is_new = entry.command in ROLL_OPENING_COMMANDS
            yield change.name, _describe_roll_event(change.roll, is_new=is_new)
        elif entry.command == LoggedCommand.END_SESSION:
            yield change.name, "ends the session"
        elif entry.command != LoggedCommand.END_SCENE and (
            lines := _describe_changes(change, entry.command)
        ):
            yield change.name, lines
    if entry.command == LoggedCommand.END_SCENE:
        yield "", "The scene ends"


def _describe_roll_event(roll: PublicRoll, *, is_new: bool) -> str:
    lead = "rolls" if is_new else "now has"
    if roll.spent:
        paying = f"has {roll.paid_by} pay" if roll.paid_by else "spends"
        lead = f"{paying} {format_count(roll.spent, 'token')}:"
    return "; ".join(filter(None, [f"{lead} {describe_roll(roll)}", roll_parts(roll).harm]))


def _describe_changes(change: PublicCharacterChange, command: str) -> str:
    if change.villain:
        return describe_public_events(change)
    return ", ".join(filter(None, (_describe_change(item, command) for item in change.differences)))


def _describe_change(item: Difference, command: str) -> str:
    match item:
        case Difference("tokens", _, int(before), int(after)) if after > before:
            return "" if command == "edit" else f"gains {format_count(after - before, 'token')}"
        case Difference("invoked", name, _, _):
            return f"uses {name}"
        case Difference("counters", name, None, after):
            return f"has {name} {after}"
        case Difference("counters", name, _, str(after)) if name == HIT_DICE:
            return f"has {after.replace('/', ' of ')} hit dice left"
        case Difference("effects") if command == "buy":
            return ""
    if parts := change_parts(item):
        if parts.is_a_state:
            return f"is {'now' if parts.kind == 'gained' else 'no longer'} {parts.what}"
        return parts.fill(_STORY_TEMPLATES)
    return describe_difference(item) if item.field in _STORY_FIELDS else ""

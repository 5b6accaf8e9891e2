"""The `end_scene` and `end_session` actions, and their results."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import EVERYONE, HEROES, Context, OneOrManyNames
from nsbu_cli.actions.framework.results import (
    Changes,
    Character,
    JsonObject,
    Warnings,
    characters_as_json,
)
from nsbu_cli.actions.framework.shared_parameters import CharacterParam, GroupParam
from nsbu_cli.actions.handlers.effects import parse_requested_effects
from nsbu_cli.actions.handlers.invoking_effects import effect_reminder
from nsbu_cli.actions.steps.call_updates import excuse_from_calls
from nsbu_cli.actions.steps.ended_sessions import characters_with_session_ended
from nsbu_cli.actions.steps.turn_updates import finish_turns
from nsbu_cli.common.errors import ErrorCode, Notice, Refusal
from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list, validate_text
from nsbu_cli.common.value_parsing import as_string_list, split_on_commas
from nsbu_cli.rules import scene_and_session_end
from nsbu_cli.rules.effects import buying
from nsbu_cli.rules.effects.gaining_and_losing import EffectOptions
from nsbu_cli.rules.games.catalogue import CatalogueEntry
from nsbu_cli.rules.scene_and_session_end import release_secret_earnings
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.table_state import Scene
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS
from nsbu_cli.storage.journal.log_reading import (
    events_before,
    offset_before_sessions,
    read_log_range,
)
from nsbu_cli.storage.journal.session_highlights import Highlights, session_highlights
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.state_files import SCENE_FILE


class PurchaseOrder(NamedTuple):
    """Something that a character buys as the session ends."""

    character: str
    name: str
    cost: int | None = None  # None for the catalogue's own.
    kind: str | None = None
    on: str | None = None
    does: str | None = None
    when: str | None = None


class HeroSessionSummary(NamedTuple):
    """A summary of one hero's session."""

    before: Sheet  # After purchases, and before the session's end.
    character: Character
    highlights: Highlights
    affordable: tuple[CatalogueEntry, ...] = ()  # What the tokens could still have bought.

    @property
    def mastered(self) -> list[str]:
        old, new = self.before.mastery, self.character.sheet.mastery
        return [die for die, level in new.items() if level > old.get(die, 0)]

    @property
    def tokens_lost(self) -> int:
        return self.before.tokens - self.character.sheet.tokens

    @property
    def wounds(self) -> list[str]:
        sheet = self.character.sheet
        named = [f"{w.text} (permanent)" if w.permanent else w.text for w in sheet.consequences]
        return [f"{sheet.injury} injury", *named] if sheet.injury else named

    def as_json(self) -> JsonObject:
        highlights = self.highlights
        return {
            "character": self.character.name,
            "session": self.character.sheet.sessions_played,
            "rolls": highlights.rolls,
            "dice_grown": highlights.grown,
            "longest_chain": highlights.longest_chain and highlights.longest_chain.as_json(),
            "best_roll": highlights.best_roll and highlights.best_roll.as_json(),
            "effects": highlights.effects,
            "mastery_won": self.mastered,
            "tokens_lost": self.tokens_lost,
            "wounds": self.wounds,
        }


class SceneEndResult(Changes):
    """The changes made by `end_scene`. `is_group` means that it ended for the whole table."""

    def as_json(self) -> JsonObject:
        everyone = [change.character for change in self.changes]
        villains = [each for each in everyone if each.sheet.villain and self.is_group]
        heroes = [each for each in everyone if each not in villains]
        return {"characters": characters_as_json(heroes), "villains": characters_as_json(villains)}


class SessionEndResult(NamedTuple):
    endings: tuple[HeroSessionSummary, ...]
    finale_due: bool
    still_playing: tuple[str, ...] = ()  # Present heroes whose session has not ended.
    warnings: Warnings = ()

    @property
    def advice(self) -> tuple[Notice, ...]:
        if not self.still_playing:
            return ()
        names = format_list(self.still_playing)
        message = f"The session has not ended for {names}. To end it for them"
        return (Notice(message, request("end_session", who=HEROES)),)

    def as_json(self) -> JsonObject:
        return {
            "characters": characters_as_json(ending.character for ending in self.endings),
            "recaps": [ending.as_json() for ending in self.endings],
            "finale_due": self.finale_due,
            "still_playing": self.still_playing,
        }


@action(saves=True)
def end_scene(
    ctx: Context,
    *,
    character: CharacterParam = None,
    who: GroupParam = None,
    next_title: Annotated[
        str | None, Option("The title of the next scene.", "TITLE", "next", ValueKind.TEXT)
    ] = None,
) -> SceneEndResult:
    """End the scene. Stress clears, and stabilized characters can act again.

    Ending it for all heroes also ends it for villains and absent heroes, and ends the turn order.

    Examples:
        nsbu end-scene --all
    """
    who = _heroes_if_villain_active(ctx, character, who)
    pending, files = ctx.pending, ctx.resolve_group(character, who)
    if _is_whole_table(who):
        files += [file for file in ctx.roster.playable if file not in files]
        finish_turns(pending)
        pending.set_state(SCENE_FILE, None)
    if next_title is not None:
        pending.text = validate_text(next_title, "the title")
        pending.set_state(SCENE_FILE, Scene(pending.text))
    excuse_from_calls(pending, files)
    pending.drop_due_saves(files)
    changes, advice = [], []
    for file in files:
        sheet, fired = _fire_scene_end_effects(pending, file)
        changes.append(ctx.update_sheet(file, scene_and_session_end.end_scene(sheet)))
        advice += [Notice(f"For {file.name}, {effect_reminder(effect)}") for effect in fired]
    advice += _scene_continues_notices(pending, files)
    advice += [Notice(f"Scene: {pending.text}")] if pending.text else []
    return SceneEndResult(tuple(changes), tuple(advice), _is_whole_table(who))


@action()
def end_session(
    ctx: Context,
    *,
    character: CharacterParam = None,
    who: GroupParam = None,
    purchases: Sequence[PurchaseOrder] = (),
    dry_run: bool = False,
) -> SessionEndResult:
    """End the session, and show a summary of it.

    In a terminal, nsbu first offers purchases, and asks before any tokens are lost.

    Examples:
        nsbu end-session --all
    """

    def end_sessions() -> tuple[dict[CharacterFile, Sheet], tuple[str, ...]]:
        roster, pending, sheets_after_purchases = ctx.roster, ctx.pending, {}
        ended = characters_with_session_ended(roster)
        party = [file.sheet for file in roster.present_heroes]
        group = _heroes_if_villain_active(ctx, character, who)
        files = _characters_ending_session(ctx, character, group, ended)
        playing = tuple(s.name for s in roster.present_heroes if s not in files and s not in ended)
        pending.ends_session = not playing or None
        if not playing:
            pending.set_state(SCENE_FILE, None)
        excuse_from_calls(pending, files)
        pending.drop_due_saves(files)
        if _is_whole_table(group):
            _end_scene_for_others(pending, files)
        for file in files:
            sheet, _ = _fire_scene_end_effects(pending, file)
            for item in (item for item in purchases if roster.find(item.character) is file):
                given = EffectOptions(kind=item.kind, on=item.on, does=item.does, when=item.when)
                for name, options in parse_requested_effects(sheet, item.name, given):
                    [sheet] = buying.buy([sheet], party, name, item.cost, options)
            sheets_after_purchases[file] = sheet
            pending.set_sheet(file, scene_and_session_end.end_session(sheet))
        return sheets_after_purchases, playing

    sheets_after_purchases, playing = ctx.run_and_save("end-session", end_sessions, dry_run=dry_run)
    # A long log is slow to read, so read it after the lock is released.
    is_saved = not (dry_run or ctx.is_dry_run)
    highlights = _load_session_highlights(ctx, sheets_after_purchases) if is_saved else {}
    heroes = [file.sheet for file in ctx.roster.present_heroes]
    endings = tuple(
        HeroSessionSummary(
            before,
            ctx.build_character_result(file, ctx.pending.sheet_of(file)),
            highlights.get(file.character_id, Highlights()),
            tuple(buying.affordable_entries(before, heroes)) if dry_run else (),
        )
        for file, before in sheets_after_purchases.items()
    )
    has_finale = any(sheet.ruleset.finale for sheet in sheets_after_purchases.values())
    party = [ctx.pending.sheet_of(file) for file in ctx.roster.playable]
    is_finale_due = has_finale and scene_and_session_end.finale_is_due(party)
    return SessionEndResult(endings, is_finale_due, playing)


def _heroes_if_villain_active(
    ctx: Context, character: CharacterParam, who: OneOrManyNames
) -> OneOrManyNames:
    """Default to all the heroes if nobody is named and the active character is a villain."""
    is_open = who is None and not ctx.is_named(character) and ctx.roster.present_heroes
    return HEROES if is_open and ctx.resolve_character(None).sheet.villain else who


def _is_whole_table(who: OneOrManyNames) -> bool:
    names = split_on_commas(",".join(as_string_list(who)))
    return any(slug(name) in (HEROES, EVERYONE) for name in names)


def _characters_ending_session(
    ctx: Context,
    character: CharacterParam,
    who: GroupParam,
    ended: Mapping[CharacterFile, bytes | None],
) -> list[CharacterFile]:
    """Return the characters whose session ends now, omitting any whose session already has.

    For the whole table, this includes heroes who played and left early, and no villains.
    """
    if _is_whole_table(who):
        away = [file for file in ctx.roster.characters if file.has_value("away")]
        highlights = _load_session_highlights(ctx, away)
        played = [
            file for file in away if highlights[file.character_id].rolls or file.sheet.last_rolled
        ]
        files = ctx.resolve_group(character, [HEROES, *(file.file for file in played)])
        done = [file for file in files if file in ended]
    else:  # A named character may have been edited for a new session since the last one ended.
        files = ctx.resolve_group(character, who)
        done = [file for file in files if ended.get(file) == file.content]
    if done:
        message = f"This session has already ended for {format_list(s.name for s in done)}."
        if done == files and not _is_whole_table(who):
            raise Refusal(message, ErrorCode.NOTHING_TO_DO)
        ctx.warn(message)
    return [file for file in files if file not in done]


def _end_scene_for_others(pending: PendingChanges, files: Collection[CharacterFile]) -> None:
    finish_turns(pending)
    pending.drop_due_saves(pending.roster.playable)
    for file in (file for file in pending.roster.playable if file not in files):
        sheet = scene_and_session_end.end_scene(_fire_scene_end_effects(pending, file)[0])
        if sheet.villain:
            sheet = sheet.changed(
                effects=scene_and_session_end.effects_after_period(sheet, "session")
            )
        pending.set_sheet(file, sheet)


def _fire_scene_end_effects(
    pending: PendingChanges, file: CharacterFile
) -> tuple[Sheet, list[Effect]]:
    """Trigger end-of-scene effects, each only if the log has a roll since it last triggered."""
    roster = pending.roster

    def is_due(effect: Effect) -> bool:
        firing = _effect_fired_difference(effect)
        for _, event in events_before(roster.log, roster.log_index.offset):
            for change in event.entry.touches if event.is_in_effect else ():
                if change.roll and event.entry.command in ROLL_OPENING_COMMANDS:
                    return True
                if change.who == file.character_id and firing in change.differences:
                    return False
        return True

    sheet = release_secret_earnings(pending.sheet_of(file))
    sheet, fired = scene_and_session_end.trigger_scene_end_effects(sheet, is_due)
    for effect in fired:
        pending.add_to_log(file, _effect_fired_difference(effect))
    return sheet, fired


def _effect_fired_difference(effect: Effect) -> Difference:
    return Difference("fired", effect.name, None, True)


def _scene_continues_notices(
    pending: PendingChanges, ended: Collection[CharacterFile]
) -> list[Notice]:
    sheets = [pending.sheet_of(file) for file in pending.roster.playable]
    if hurt := [sheet.name for sheet in sheets if sheet.stress or sheet.out]:
        message = f"Still stressed or out: {format_list(hurt)}"
    elif others := [file.name for file in pending.roster.present_heroes if file not in ended]:
        message = f"The scene goes on for {format_list(others)}"
    else:
        return []
    return [Notice(f"{message}. For all", request("end_scene", who=HEROES))]


def _load_session_highlights(
    ctx: Context, files: Collection[CharacterFile]
) -> dict[str, Highlights]:
    if not files:
        return {}
    sessions = {file.character_id: file.sheet.sessions_played + 1 for file in files}
    log, end = ctx.roster.log, ctx.roster.log_index.offset
    first = min(file.first_offset for file in files)
    start = max(offset_before_sessions(log, end, sessions), first)
    return session_highlights(read_log_range(log, start, end, ctx.warn).events(), sessions)

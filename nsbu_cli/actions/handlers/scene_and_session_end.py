"""The ends of scenes and sessions."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import EVERYONE, HEROES, Context, Several
from nsbu_cli.actions.framework.results import Changes, Character, Document, Warnings, documents
from nsbu_cli.actions.framework.shared_parameters import Group, Who
from nsbu_cli.actions.handlers.effects import wanted_in
from nsbu_cli.actions.handlers.invoking_effects import reminder_of
from nsbu_cli.actions.steps.call_updates import let_off
from nsbu_cli.actions.steps.ended_sessions import ended_tonight
from nsbu_cli.actions.steps.turn_updates import finish_turns
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Notice, Refusal
from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import listed, plain_text
from nsbu_cli.common.value_parsing import comma_list, several
from nsbu_cli.rules import scene_and_session_end
from nsbu_cli.rules.effects import buying
from nsbu_cli.rules.effects.gaining_and_losing import EffectOptions
from nsbu_cli.rules.games.catalogue import Listing
from nsbu_cli.rules.scene_and_session_end import released
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.table_settings import Scene
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.journal.log_entry import OPENS_A_ROLL
from nsbu_cli.storage.journal.log_reading import events_before, start_of_sessions, stretch
from nsbu_cli.storage.journal.session_highlights import Highlights, session_highlights
from nsbu_cli.storage.pending_changes import Draft
from nsbu_cli.storage.state_files import SCENE


class Basket(NamedTuple):
    """Something that a character buys as the session ends."""

    character: str
    name: str
    cost: int | None = None  # None for the catalogue's own.
    kind: str | None = None
    on: str | None = None
    does: str | None = None
    when: str | None = None


class Ending(NamedTuple):
    """How one hero's session went."""

    before: Sheet  # After purchases, and before the session's end.
    character: Character
    highlights: Highlights
    affordable: tuple[Listing, ...] = ()  # What the tokens could still have bought.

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

    def as_json(self) -> Document:
        night = self.highlights
        return {
            "character": self.character.name,
            "session": self.character.sheet.sessions_played,
            "rolls": night.rolls,
            "dice_grown": night.grown,
            "longest_chain": night.longest_chain and night.longest_chain.as_json(),
            "best_roll": night.best_roll and night.best_roll.as_json(),
            "effects": night.effects,
            "mastery_won": self.mastered,
            "tokens_lost": self.tokens_lost,
            "wounds": self.wounds,
        }


class SceneEnd(Changes):
    """Here `is_group` says that the scene ended for the whole table."""

    def as_json(self) -> Document:
        everyone = [change.character for change in self.changes]
        villains = [each for each in everyone if each.sheet.villain and self.is_group]
        heroes = [each for each in everyone if each not in villains]
        return {"characters": documents(heroes), "villains": documents(villains)}


class SessionEnd(NamedTuple):
    endings: tuple[Ending, ...]
    finale_due: bool
    still_playing: tuple[str, ...] = ()  # The heroes present whose session goes on.
    warnings: Warnings = ()

    @property
    def advice(self) -> tuple[Notice, ...]:
        if not self.still_playing:
            return ()
        message = f"Still in their session: {listed(self.still_playing)}. To end it for them"
        return (Notice(message, request("end_session", who=HEROES)),)

    def as_json(self) -> Document:
        return {
            "characters": documents(ending.character for ending in self.endings),
            "recaps": [ending.as_json() for ending in self.endings],
            "finale_due": self.finale_due,
            "still_playing": self.still_playing,
        }


@action(saves=True)
def end_scene(
    ctx: Context,
    *,
    character: Who = None,
    who: Group = None,
    next_title: Annotated[str | None, Option("Of the next.", "TITLE", "next", Holds.TEXT)] = None,
) -> SceneEnd:
    """End the scene: stress clears, and the stabilized are back.

    For all the heroes, it also ends for villains and those away, and so do the turns.

    Examples:
        nsbu end-scene --all
    """
    who = _unless_a_villain_is_up(ctx, character, who)
    draft, seats = ctx.draft, ctx.group(character, who)
    if _is_whole_table(who):
        seats += [seat for seat in ctx.roster.playable if seat not in seats]
        finish_turns(draft)
        draft.store(SCENE, None)
    if next_title is not None:
        draft.text = plain_text(next_title, "the title")
        draft.store(SCENE, Scene(draft.text))
    let_off(draft, seats)
    changes, advice = [], []
    for seat in seats:
        sheet, fired = _with_scene_end_effects(draft, seat, seat.sheet)
        changes.append(ctx.put(seat, scene_and_session_end.end_scene(sheet)))
        advice += [Notice(f"For {seat.name}, {reminder_of(effect)}") for effect in fired]
    advice += _still_in_the_scene(draft, seats)
    advice += [Notice(f"Scene: {draft.text}")] if draft.text else []
    return SceneEnd(tuple(changes), tuple(advice), _is_whole_table(who))


@action()
def end_session(
    ctx: Context,
    *,
    character: Who = None,
    who: Group = None,
    purchases: Sequence[Basket] = (),
    dry_run: bool = False,
) -> SessionEnd:
    """End the session, and tell the story of the night.

    A terminal offers purchases first, and asks before any token is lost.

    Examples:
        nsbu end-session --all
    """

    def end_them() -> tuple[dict[Seat, Sheet], tuple[str, ...]]:
        roster, draft, shoppers = ctx.roster, ctx.draft, {}
        ended, party = ended_tonight(roster), [seat.sheet for seat in roster.present]
        group = _unless_a_villain_is_up(ctx, character, who)
        seats = _whose_session(ctx, character, group, ended)
        playing = tuple(s.name for s in roster.present if s not in seats and s not in ended)
        draft.ends_night = not playing or None
        if not playing:
            draft.store(SCENE, None)
        let_off(draft, seats)
        if _is_whole_table(group):
            _end_for_the_rest(draft, seats)
        for seat in seats:
            sheet, _ = _with_scene_end_effects(draft, seat, seat.sheet)
            for item in (item for item in purchases if roster.find(item.character) is seat):
                given = EffectOptions(kind=item.kind, on=item.on, does=item.does, when=item.when)
                for name, options in wanted_in(sheet, item.name, given):
                    [sheet] = buying.buy([sheet], party, name, item.cost, options)
            shoppers[seat] = sheet
            draft.put(seat, scene_and_session_end.end_session(sheet))
        return shoppers, playing

    shoppers, playing = ctx.change("end-session", end_them, dry_run=dry_run)
    # A long log takes a while to read, so that waits until the lock is free.
    nights = {} if dry_run or ctx.is_rehearsal else _nights(ctx, shoppers)
    heroes = [seat.sheet for seat in ctx.roster.present]
    endings = tuple(
        Ending(
            before,
            ctx.describe(seat, ctx.draft.sheet_of(seat)),
            nights.get(seat.who, Highlights()),
            tuple(buying.affordable(before, heroes)) if dry_run else (),
        )
        for seat, before in shoppers.items()
    )
    campaigning = any(sheet.ruleset.finale for sheet in shoppers.values())
    party = [ctx.draft.sheet_of(seat) for seat in ctx.roster.playable]
    return SessionEnd(endings, campaigning and scene_and_session_end.finale_is_due(party), playing)


def _unless_a_villain_is_up(ctx: Context, character: Who, who: Several) -> Several:
    """Nobody means to end a scene or a session just for the goon whose turn it is."""
    is_open = who is None and not ctx.is_named(character) and ctx.roster.present
    return HEROES if is_open and ctx.one(None).sheet.villain else who


def _is_whole_table(who: Several) -> bool:
    return not {HEROES, EVERYONE}.isdisjoint(map(slug, comma_list(",".join(several(who)))))


def _whose_session(
    ctx: Context, character: Who, who: Group, ended: Mapping[Seat, bytes | None]
) -> list[Seat]:
    """The whole table's includes a hero who left early, and no villain. None ends twice."""
    if _is_whole_table(who):
        away = [seat for seat in ctx.roster.characters if seat.says("away")]
        nights = _nights(ctx, away)
        played = [seat for seat in away if nights[seat.who].rolls or seat.sheet.last_rolled]
        seats = ctx.group(character, [HEROES, *(seat.file for seat in played)])
        done = [seat for seat in seats if seat in ended]
    else:  # Someone named may have been set up for another session since.
        seats = ctx.group(character, who)
        done = [seat for seat in seats if ended.get(seat) == seat.content]
    if done:
        message = f"Tonight's session has already ended for {listed(s.name for s in done)}."
        if done == seats and not _is_whole_table(who):
            raise Refusal(message, Code.NOTHING_TO_DO)
        ctx.warn(message)
    return [seat for seat in seats if seat not in done]


def _end_for_the_rest(draft: Draft, seats: Collection[Seat]) -> None:
    finish_turns(draft)
    for seat in (seat for seat in draft.roster.playable if seat not in seats):
        sheet = scene_and_session_end.end_scene(_with_scene_end_effects(draft, seat, seat.sheet)[0])
        refilled = sheet.changed(effects=scene_and_session_end.refreshed(sheet, "session"))
        draft.put(seat, refilled if sheet.villain else sheet)


def _with_scene_end_effects(draft: Draft, seat: Seat, sheet: Sheet) -> tuple[Sheet, list[Effect]]:
    """Each fires only if someone has rolled since it last did, which the log remembers."""
    roster = draft.roster

    def is_due(effect: Effect) -> bool:
        for _, event in events_before(roster.log, roster.state.offset):
            for touch in event.entry.touches if event.stands else ():
                if touch.roll and event.entry.command in OPENS_A_ROLL:
                    return True
                if touch.who == seat.who and _firing(effect) in touch.differences:
                    return False
        return True

    sheet, fired = scene_and_session_end.fire_at_scene_end(released(sheet), is_due)
    for effect in fired:
        draft.remark(seat, _firing(effect))
    return sheet, fired


def _firing(effect: Effect) -> Difference:
    return Difference("fired", effect.name, None, True)


def _still_in_the_scene(draft: Draft, ended: Collection[Seat]) -> list[Notice]:
    sheets = [draft.sheet_of(seat) for seat in draft.roster.playable]
    if hurt := [sheet.name for sheet in sheets if sheet.stress or sheet.out]:
        message = f"Still stressed or out: {listed(hurt)}"
    elif others := [seat.name for seat in draft.roster.present if seat not in ended]:
        message = f"The scene goes on for {listed(others)}"
    else:
        return []
    return [Notice(f"{message}. For all", request("end_scene", who=HEROES))]


def _nights(ctx: Context, seats: Collection[Seat]) -> dict[str, Highlights]:
    if not seats:
        return {}
    sessions = {seat.who: seat.sheet.sessions_played + 1 for seat in seats}
    log, end = ctx.roster.log, ctx.roster.state.offset
    start = max(start_of_sessions(log, end, sessions), min(seat.since for seat in seats))
    tonight = stretch(log, start, end, ctx.warn)
    return session_highlights(tonight.events(), sessions)

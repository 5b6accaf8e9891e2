"""Actions that award tokens, and that add or heal injuries and wounds."""

from itertools import islice
from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Changes, Character, Warnings
from nsbu_cli.actions.framework.shared_parameters import CharacterParam, GroupParam, ReasonParam
from nsbu_cli.common.errors import ErrorCode, Notice, Refusal, UsageError
from nsbu_cli.common.name_matching import identity_spellings, shell_safe_name, slug
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.rules.checks import spending_tokens, stress_and_injuries
from nsbu_cli.rules.games.definitions import INJURY_LEVELS
from nsbu_cli.rules.hit_points import apply_hp_events
from nsbu_cli.rules.sheets.hit_point_state import HpEvent
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.journal.log_reading import events_before

_RECENT_ENTRIES = 5
WoundParam = Annotated[
    str | None, Option("A description of the wound.", "TEXT", value_kind=ValueKind.TEXT)
]


class InjuryResult(Changes):
    """The changes made by `injure`."""


class WoundCandidates(NamedTuple):
    characters: tuple[Character, ...]  # The likeliest first.
    warnings: Warnings = ()


@action(saves=True)
def award(
    ctx: Context,
    amount: Annotated[int, Option("The number of tokens to give.", "N")],
    *,
    character: CharacterParam = None,
    who: GroupParam = None,
    reason: ReasonParam = None,
) -> Changes:
    """Give tokens to a character. The last roll can still be changed afterwards.

    Examples:
        nsbu award 2 -c vic
    """
    changes = ctx.update_sheets(character, who, lambda sheet: spending_tokens.award(sheet, amount))
    ctx.pending.record_reason(reason)
    return changes


@action(saves=True)
def injure(
    ctx: Context,
    *,
    character: CharacterParam = None,
    who: GroupParam = None,
    level: Annotated[
        str | None,
        Option(
            "Set the injury to this level, skipping any between.", "NAME", value_kind=INJURY_LEVELS
        ),
    ] = None,
    consequence: WoundParam = None,
    reason: ReasonParam = None,
    allow_fatal: bool = True,
) -> InjuryResult:
    """Add one level of injury, or set a worse level by name (Flux, classic).

    Examples:
        nsbu injure --consequence "cracked ribs" -c rook
        nsbu injure --level severe -c rook
    """
    if named := stress_and_injuries.parse_injury_level(consequence):
        if level is not None and not named.startswith(slug(str(level))):
            levels = f"{quoted(str(level))} and {quoted(named)}"
            raise UsageError(f"Give one level of injury, not {levels}.")
        level, consequence = named, None

    def injured(sheet: Sheet) -> Sheet:
        if level is None:
            return stress_and_injuries.injure(sheet, consequence)
        return stress_and_injuries.injure_to(sheet, str(level), consequence)

    hurt = ctx.update_sheets(character, who, injured)
    ctx.pending.record_reason(reason)
    if not allow_fatal:
        ctx.forbid_fatal()
    return InjuryResult(*hurt)


@action(saves=True)
def heal(ctx: Context, *, character: CharacterParam = None, who: GroupParam = None) -> Changes:
    """Heal one level of injury (Flux, classic).

    Examples:
        nsbu heal -c rook
    """
    is_anyone_hurt = any(file.sheet.injury for file in ctx.resolve_group(character, who))

    def treated(sheet: Sheet) -> Sheet:
        return sheet if is_anyone_hurt and not sheet.injury else stress_and_injuries.heal(sheet)

    healed = ctx.update_sheets(character, who, treated)
    wounds = healed.sheet.consequences
    if temporary := [wound.text for wound in wounds if not wound.permanent]:
        text = shell_safe_name(temporary[-1], identity_spellings(wound.text for wound in wounds))
        removal = request("consequence", healed.character.short_name, remove=True, text=text)
        lead = f'{healed.sheet.name} still has the wound "{temporary[-1]}". To remove it'
        return healed._replace(advice=(Notice(lead, removal),))
    return healed


@action(saves=True)
def stabilize(
    ctx: Context, *, character: CharacterParam = None, consequence: WoundParam = None
) -> Changes:
    """Bring a character back from a fatal injury, or end a 5e hero's death saves.

    Examples:
        nsbu stabilize --consequence "a glass eye" -c rook
    """
    file = ctx.resolve_character(character)
    sheet = file.sheet
    is_stable = sheet.is_stable and sheet.without_secret_saves.is_stable
    if sheet.is_at_zero_hp and not (is_stable or sheet.villain) and consequence is None:
        stable = apply_hp_events(sheet, HpEvent("stabilize", revives=True))
        return Changes((ctx.update_sheet(file, stable),))
    change = ctx.update_sheet(file, stress_and_injuries.stabilize(sheet, consequence))
    ending = request("end_scene", change.character.short_name)
    return Changes((change,), (Notice("When the scene ends", ending),))


@action(saves=True)
def consequence(
    ctx: Context,
    text: Annotated[str, Option("A description of the wound.", "TEXT", value_kind=ValueKind.TEXT)],
    *,
    character: CharacterParam = None,
    permanent: Annotated[bool, Option("Mark the wound as one that never heals.")] = False,
    remove: Annotated[
        bool, Option("Remove the wound whose description starts with this text.")
    ] = False,
) -> Changes:
    """Record a wound on the sheet, without adding a level of injury (Flux, classic).

    Examples:
        nsbu consequence sprained wrist -c rook
        nsbu consequence sprained --remove -c rook
    """
    file = ctx.resolve_character(character)
    if remove:
        sheet = stress_and_injuries.remove_consequence(file.sheet, str(text))
    elif level := stress_and_injuries.parse_injury_level(text):
        stress_and_injuries.injure_to(file.sheet, level)  # Refuses if the suggestion would fail.
        message = f"{quoted(level)} is a level of injury, not a description of a wound."
        raise Refusal(message, ErrorCode.BAD_PHRASE, request("injure", file.name, level=level))
    else:
        sheet = stress_and_injuries.add_consequence(file.sheet, text, permanent=permanent)
    return Changes((ctx.update_sheet(file, sheet),))


@action("")
def just_hurt(ctx: Context) -> WoundCandidates:
    """List who a wound may be for: the active character if injured, else recently injured first."""
    roster, active = ctx.roster, ctx.resolve_character(None)
    recent = islice(events_before(roster.log, roster.log_index.offset), _RECENT_ENTRIES)
    hurt = {
        roster.by_id.get(change.who): None
        for _, event in recent
        for change in event.entry.touches
        if event.is_in_effect and any(item.field == "injury" for item in change.differences)
    }
    files = [file for file in hurt if file and not file.problem and file.sheet.injury]
    files = [active] if active.sheet.injury else [*files, active]
    return WoundCandidates(tuple(map(ctx.build_character_result, map(ctx.use_character, files))))

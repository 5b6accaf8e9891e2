"""Stress, injuries and their consequences."""

import re
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import identity_spellings, match_names, resolve_name, slug
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.text_formatting import format_list, quoted, validate_text
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.games.definitions import INJURY_LEVELS
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets.field_types import Consequence
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet


class Harm(NamedTuple):
    """The stress and injury after a roll, and the tokens that the injury grants."""

    stress: int
    injury: str | None
    adrenaline: int = 0


def harm_from(roll: Roll, verdict: Verdict, rules: Ruleset) -> Harm:
    """Return the roller's stress and injury after a roll. Only a failed defense check hurts."""
    stress, injury = roll.stress_before, roll.injury_before
    exposed = rules.injuries and roll.is_defense_check(rules) and not roll.harmless
    attacks = roll.contest and not roll.contest.defends
    if verdict.passed is not False or attacks or not exposed:
        return Harm(stress, injury)
    if rules.injury_level(injury).last_stand:
        return Harm(stress, rules.injuries[-1].name)
    if verdict.missed_by >= rules.injury_margin:
        worse = _shift_injury(rules, injury, +1)
        return Harm(stress, worse, rules.injury_level(worse).adrenaline)
    return Harm(min(stress + 1, limits.STRESS.high) if rules.has_stress else stress, injury)


def require_can_act(sheet: Sheet) -> None:
    """Refuse if the character is dying, or out of the scene."""
    if sheet.is_dying:
        message = f"{sheet.name} has a fatal injury and cannot act until stabilized."
        raise _dying_error(sheet, message)
    if sheet.villain and sheet.is_at_zero_hp:
        healing = request("track", sheet.name, name="hp", amount="+1")
        raise Refusal(f"{sheet.name} is down, at 0 hit points.", ErrorCode.CANNOT_ACT, healing)
    if sheet.without_secret_saves.has_failed_death_saves:
        raise failed_death_saves_error(sheet)
    if sheet.out:
        raise Refusal(
            f"{sheet.name} is stabilized, but out until the scene ends.",
            ErrorCode.CANNOT_ACT,
            request("end_scene", sheet.name),
        )


def failed_death_saves_error(sheet: Sheet) -> Refusal:
    """Return the error for a hero who has failed three death saves."""
    message = f"{sheet.name} has failed three death saves. Only the GM can bring them back."
    return _dying_error(sheet, message)


def _dying_error(sheet: Sheet, message: str) -> Refusal:
    """Return an error that suggests stabilizing the character."""
    return Refusal(message, ErrorCode.CANNOT_ACT, stabilize_request(sheet))


def require_injury_track(sheet: Sheet) -> None:
    if not sheet.ruleset.injuries:
        raise sheet.ruleset.missing_feature_error("injuries")


def stabilize_request(sheet: Sheet) -> Request:
    scar = "a lasting scar" if sheet.ruleset.stabilizing_scars else None
    return request("stabilize", sheet.name, consequence=scar)


def injure(sheet: Sheet, consequence: str | None = None) -> Sheet:
    """Move one level up the injury track, with any tokens that the new level brings."""
    require_injury_track(sheet)
    if sheet.is_dying:
        message = f"{sheet.name}'s injury is already fatal. Death is the GM's call."
        raise _dying_error(sheet, message)
    worse = sheet.ruleset.injury_level(_shift_injury(sheet.ruleset, sheet.injury, +1))
    hurt = sheet.changed(
        injury=worse.name,
        effects=[e._replace(armed=e.armed or e.when == "after-injury") for e in sheet.effects],
        out=sheet.out and not worse.fatal,
        tokens=min(sheet.tokens + worse.adrenaline, limits.TOKENS.high),
    )
    return hurt if consequence is None else add_consequence(hurt, consequence)


def injure_to(sheet: Sheet, typed: str, consequence: str | None = None) -> Sheet:
    """Move up the injury track to the level of this name."""
    require_injury_track(sheet)
    names = [level.name for level in sheet.ruleset.injuries]
    if len(found := match_names(typed, identity_spellings(names))) != 1:
        feature = f"injury level {quoted(typed)}. Choose from {format_list(names, 'or')}"
        raise sheet.ruleset.missing_feature_error(feature)
    if (level := names.index(found[0]) + 1) <= injury_level(sheet):
        raise Refusal(
            f"{sheet.name}'s injury is already {sheet.injury}, and {found[0]} is no worse.",
            ErrorCode.NOTHING_TO_DO,
            None if sheet.is_dying else request("injure", sheet.name, consequence=consequence),
        )
    return injure(set_injury_level(sheet, level - 1), consequence)


def parse_injury_level(wound: str | None) -> str | None:
    """Return the injury level, of any game, named by text such as 'a moderate injury'."""
    name = re.sub(r"^an?-|-(injury|wound)$", "", slug(str(wound)).rstrip(".!"))
    return name if name in INJURY_LEVELS else None


def is_healable(sheet: Sheet) -> bool:
    """Whether there is an injury that is not fatal."""
    return sheet.injury is not None and not sheet.is_dying


def heal(sheet: Sheet) -> Sheet:
    """Move one level down the injury track."""
    require_injury_track(sheet)
    if sheet.injury is None:
        raise Refusal(
            f"{sheet.name} has no injury to heal.", ErrorCode.NOT_HURT, request("show", sheet.name)
        )
    if sheet.is_dying:
        message = f"A fatal injury cannot be healed: {sheet.name} must be stabilized first."
        raise _dying_error(sheet, message)
    return sheet.changed(injury=_shift_injury(sheet.ruleset, sheet.injury, -1))


def stabilize(sheet: Sheet, consequence: str | None = None) -> Sheet:
    """Bring a dying character back one level. They are out until the scene ends."""
    if sheet.hp and consequence is None:
        state = "stable already" if sheet.is_stable else "not dying"
        raise Refusal(f"{sheet.name} is {state}.", ErrorCode.NOT_HURT, request("show", sheet.name))
    require_injury_track(sheet)
    if not sheet.is_dying:
        raise Refusal(
            f"Only a fatal injury needs stabilizing, and {sheet.name} has none.",
            ErrorCode.NOT_HURT,
            request("heal" if sheet.injury else "show", sheet.name),
        )
    if consequence is None and sheet.ruleset.stabilizing_scars:
        raise Refusal(
            "Coming back from a fatal injury leaves a permanent consequence. Name it.",
            ErrorCode.NEEDS_CONSEQUENCE,
            stabilize_request(sheet),
        )
    stable = sheet.changed(injury=_shift_injury(sheet.ruleset, sheet.injury, -1), out=True)
    return stable if consequence is None else add_consequence(stable, consequence, permanent=True)


def add_consequence(sheet: Sheet, text: str, *, permanent: bool = False) -> Sheet:
    """Record a wound. Repeating one does not duplicate it, but can make it permanent."""
    require_injury_track(sheet)
    text = validate_text(text, "the consequence")
    same = [old for old in sheet.consequences if slug(old.text) == slug(text)]
    named = Consequence(text=text, permanent=permanent or any(old.permanent for old in same))
    others = [old for old in sheet.consequences if old not in same]
    return sheet.changed(consequences=[*others, named])


def remove_consequence(sheet: Sheet, typed: str) -> Sheet:
    require_injury_track(sheet)
    spellings = identity_spellings(old.text for old in sheet.consequences)
    text = resolve_name(typed, spellings, "consequence")
    return sheet.changed(consequences=[old for old in sheet.consequences if old.text != text])


def set_injury_level(sheet: Sheet, level: int) -> Sheet:
    """Injure or heal one step at a time until this level is reached. Level 0 is unhurt."""
    for _ in range(level - injury_level(sheet)):
        sheet = injure(sheet)
    for _ in range(injury_level(sheet) - level):
        sheet = heal(sheet)
    return sheet


def injury_level(sheet: Sheet) -> int:
    return [None, *(level.name for level in sheet.ruleset.injuries)].index(sheet.injury)


def _shift_injury(rules: Ruleset, injury: str | None, levels: int) -> str | None:
    track = [None, *(level.name for level in rules.injuries)]
    return track[track.index(injury) + levels]

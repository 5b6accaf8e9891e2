"""Stress, injuries and their consequences."""

import re
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import meanings, own_spellings, pick, slug
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.text_formatting import listed, plain_text, quoted
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.games.definitions import INJURY_LEVELS
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets.field_types import Consequence
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet


class Harm(NamedTuple):
    """The stress and injury that a roll leaves, and the tokens that the injury brings."""

    stress: int
    injury: str | None
    adrenaline: int = 0


def harm_from(roll: Roll, verdict: Verdict, rules: Ruleset) -> Harm:
    """What a judged roll does to its roller. Only a failed defense check hurts."""
    stress, injury = roll.stress_before, roll.injury_before
    exposed = rules.injuries and roll.defends_with(rules) and not roll.harmless
    attacks = roll.contest and not roll.contest.defends
    if verdict.passed is not False or attacks or not exposed:
        return Harm(stress, injury)
    if rules.injury(injury).last_stand:
        return Harm(stress, rules.injuries[-1].name)
    if verdict.missed_by >= rules.injury_margin:
        worse = _step(rules, injury, +1)
        return Harm(stress, worse, rules.injury(worse).adrenaline)
    return Harm(min(stress + 1, limits.STRESS.high) if rules.has_stress else stress, injury)


def require_able(sheet: Sheet) -> None:
    """Refuse if the character is dying, or out of the scene."""
    if sheet.is_dying:
        raise Refusal(
            f"{sheet.name} has a fatal injury and cannot act until stabilized.",
            Code.CANNOT_ACT,
            way_to_stabilize(sheet),
        )
    if sheet.villain and sheet.is_at_zero:
        message = f"{sheet.name} is down, at 0 hit points."
        raise Refusal(
            message, Code.CANNOT_ACT, request("track", sheet.name, name="hp", amount="+1")
        )
    if sheet.as_players_know.has_fallen:
        raise has_fallen(sheet)
    if sheet.out:
        raise Refusal(
            f"{sheet.name} is stabilized, but out until the scene ends.",
            Code.CANNOT_ACT,
            request("end_scene", sheet.name),
        )


def has_fallen(sheet: Sheet) -> Refusal:
    """The refusal for a hero whom only the GM can bring back, and only by name."""
    message = f"{sheet.name} has failed three death saves. Only the GM can bring them back."
    return Refusal(message, Code.CANNOT_ACT, way_to_stabilize(sheet))


def require_injury_track(sheet: Sheet) -> None:
    if not sheet.ruleset.injuries:
        raise sheet.ruleset.lacks("injuries")


def way_to_stabilize(sheet: Sheet) -> Request:
    scar = "a lasting scar" if sheet.ruleset.stabilizing_scars else None
    return request("stabilize", sheet.name, consequence=scar)


def injure(sheet: Sheet, consequence: str | None = None) -> Sheet:
    """Move one level up the injury track, with any tokens that the new level brings."""
    require_injury_track(sheet)
    if sheet.is_dying:
        raise Refusal(
            f"{sheet.name}'s injury is already fatal. Death is the GM's call.",
            Code.CANNOT_ACT,
            way_to_stabilize(sheet),
        )
    worse = sheet.ruleset.injury(_step(sheet.ruleset, sheet.injury, +1))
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
    if len(found := meanings(typed, own_spellings(names))) != 1:
        choices = listed(names, "or")
        raise sheet.ruleset.lacks(f"injury level {quoted(typed)}. Choose from {choices}")
    if (level := names.index(found[0]) + 1) <= injury_level(sheet):
        raise Refusal(
            f"{sheet.name}'s injury is already {sheet.injury}, and {found[0]} is no worse.",
            Code.NOTHING_TO_DO,
            None if sheet.is_dying else request("injure", sheet.name, consequence=consequence),
        )
    return injure(with_injury(sheet, level - 1), consequence)


def level_named(wound: str | None) -> str | None:
    """The level of any game that a wound's text is, such as 'a moderate injury'."""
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
            f"{sheet.name} has no injury to heal.", Code.NOT_HURT, request("show", sheet.name)
        )
    if sheet.is_dying:
        raise Refusal(
            f"A fatal injury cannot be healed: {sheet.name} must be stabilized first.",
            Code.CANNOT_ACT,
            way_to_stabilize(sheet),
        )
    return sheet.changed(injury=_step(sheet.ruleset, sheet.injury, -1))


def stabilize(sheet: Sheet, consequence: str | None = None) -> Sheet:
    """Bring a dying character back one level. They are out until the scene ends."""
    if sheet.hp and consequence is None:
        state = "stable already" if sheet.is_stable else "not dying"
        raise Refusal(f"{sheet.name} is {state}.", Code.NOT_HURT, request("show", sheet.name))
    require_injury_track(sheet)
    if not sheet.is_dying:
        raise Refusal(
            f"Only a fatal injury needs stabilizing, and {sheet.name} has none.",
            Code.NOT_HURT,
            request("heal" if sheet.injury else "show", sheet.name),
        )
    if consequence is None and sheet.ruleset.stabilizing_scars:
        raise Refusal(
            "Coming back from a fatal injury leaves a permanent consequence. Name it.",
            Code.NEEDS_CONSEQUENCE,
            way_to_stabilize(sheet),
        )
    stable = sheet.changed(injury=_step(sheet.ruleset, sheet.injury, -1), out=True)
    return stable if consequence is None else add_consequence(stable, consequence, permanent=True)


def add_consequence(sheet: Sheet, text: str, *, permanent: bool = False) -> Sheet:
    """Record a wound. Naming one again does not double it, but can make it permanent."""
    require_injury_track(sheet)
    text = plain_text(text, "the consequence")
    same = [old for old in sheet.consequences if slug(old.text) == slug(text)]
    named = Consequence(text=text, permanent=permanent or any(old.permanent for old in same))
    others = [old for old in sheet.consequences if old not in same]
    return sheet.changed(consequences=[*others, named])


def remove_consequence(sheet: Sheet, typed: str) -> Sheet:
    require_injury_track(sheet)
    text = pick(typed, own_spellings(old.text for old in sheet.consequences), "consequence")
    return sheet.changed(consequences=[old for old in sheet.consequences if old.text != text])


def with_injury(sheet: Sheet, level: int) -> Sheet:
    """At this level of the injury track, counted from 1, reached a step at a time."""
    for _ in range(level - injury_level(sheet)):
        sheet = injure(sheet)
    for _ in range(injury_level(sheet) - level):
        sheet = heal(sheet)
    return sheet


def injury_level(sheet: Sheet) -> int:
    return [None, *(level.name for level in sheet.ruleset.injuries)].index(sheet.injury)


def _step(rules: Ruleset, injury: str | None, levels: int) -> str | None:
    track = [None, *(level.name for level in rules.injuries)]
    return track[track.index(injury) + levels]

"""Scenes, sessions and purchases."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from nsbu_cli.rules.checks.tokens import too_few_tokens
from nsbu_cli.rules.games.ladder import LARGEST
from nsbu_cli.rules.sheets.fields import read_kind
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal, way
from nsbu_cli.words.names import valid_name, valid_slug
from nsbu_cli.words.text import counted
from nsbu_cli.words.values import whole_number

_LONG_PAUSE = timedelta(hours=12)


def end_scene(sheet: Sheet) -> Sheet:
    return sheet.changed(stress=0, out=False, open_roll=None)


def end_session(sheet: Sheet) -> Sheet:
    rules = sheet.ruleset
    mastered = {
        die: min(sheet.mastery.get(die, 0) + 1, limits.MASTERY.high)
        for die in (_top_dice(sheet) if rules.has_mastery else [])
    }
    return end_scene(sheet).changed(
        mastery=sheet.mastery | mastered,
        tokens=0 if rules.tokens_expire else sheet.tokens,
        dice={} if rules.dice_reset else sheet.dice,
        sessions_played=sheet.sessions_played + 1,
        last_rolled=None,
    )


def buy(sheet: Sheet, name: str, kind: str, cost: int) -> Sheet:
    if not sheet.ruleset.has_purchases:
        raise Refusal(
            f"{sheet.name} plays {sheet.rules}, where tokens buy only boosts to a roll.",
            "other-game",
            way("spend", sheet.name),
        )
    kind, cost = read_kind(kind), whole_number(cost, limits.TOKENS, "the cost")
    if cost > sheet.tokens:
        held = counted(sheet.tokens, sheet.ruleset.words.token)
        shortage = f"{sheet.name} has {held}, not {cost}."
        raise too_few_tokens(shortage, sheet.name, cost - sheet.tokens)
    skills = sheet.skills
    if kind == "skill":
        if (skill := valid_slug(name)) in sheet.die_of:
            raise Refusal(
                f"{sheet.name} already has {skill}.", "name-taken", way("show", sheet.name)
            )
        skills = (*sheet.all_dice, skill)
    return sheet.changed(
        skills=skills,
        tokens=sheet.tokens - cost,
        purchases=[*sheet.purchases, {"name": valid_name(name), "kind": kind, "cost": cost}],
    )


def note_play(sheet: Sheet, now: datetime) -> Sheet:
    """Keep the time of the roll, where a forgotten end of session would leave dice too large."""
    return sheet.changed(last_rolled=now) if sheet.ruleset.dice_reset else sheet


def session_seems_over(sheet: Sheet, now: datetime) -> bool:
    last = sheet.last_rolled
    return sheet.ruleset.dice_reset and last is not None and now - last >= _LONG_PAUSE


def finale_is_due(party: Sequence[Sheet]) -> bool:
    campaigners = [(sheet, sheet.ruleset.finale) for sheet in party if sheet.ruleset.finale]
    return bool(campaigners) and (
        any(sheet.sessions_played >= finale.sessions for sheet, finale in campaigners)
        or all(len(_top_dice(sheet)) >= finale.top_dice for sheet, finale in campaigners)
    )


def _top_dice(sheet: Sheet) -> list[str]:
    return [die for die, size in sheet.all_dice.items() if size == LARGEST]

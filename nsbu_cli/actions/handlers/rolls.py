"""Making a check, and throwing ordinary dice."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, Unpack

from nsbu_cli.actions.framework.action_registry import Players, action
from nsbu_cli.actions.framework.context import HEROES, Context
from nsbu_cli.actions.framework.results import (
    Document,
    GroupRoll,
    RollResult,
    Warnings,
    highest_first,
)
from nsbu_cli.actions.framework.shared_parameters import Check, Faces, Group, Secret, Seed, Who
from nsbu_cli.actions.steps.forced_saves import declare_saves, forces_a_save
from nsbu_cli.actions.steps.multiattack import roll_multiattack
from nsbu_cli.actions.steps.opponents import (
    OpposedRollOptions,
    check_on,
    declare_for_group,
    declare_sides,
    find_opponents,
    passive_scores,
)
from nsbu_cli.actions.steps.recording_rolls import keep, keep_all
from nsbu_cli.actions.steps.rolling import (
    about_to_roll,
    call_for,
    declared_by,
    outcomes_of,
    require_one_chain,
    roll_contest,
    roll_each,
    roll_one,
    with_faces,
)
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Notice, Refusal, Wording
from nsbu_cli.common.parameters import Option
from nsbu_cli.dice.face_sources import own_dice, require_one_source, throwing
from nsbu_cli.rules.called_rolls import as_called
from nsbu_cli.rules.checks.resolver import choose_failure
from nsbu_cli.rules.checks.roll_options import CheckOptions, Dc, Difficulty, Harmless, Note, declare
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, MULTIATTACK
from nsbu_cli.rules.sheets.check_names import find_check
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, make_sheet
from nsbu_cli.storage.character_file import Seat


@action(
    saves=True,
    players=Players(
        ("character", "check"), (*CheckOptions.__annotations__, "versus", "faces", "allow_fatal")
    ),
)
def roll(
    ctx: Context,
    check: Check,
    *,
    character: Who = None,
    secret: Secret = False,
    faces: Faces = None,
    their_faces: Annotated[
        Sequence[int] | None, Option("Real dice for a contest's second side.", "4,6")
    ] = None,
    seed: Seed = None,
    allow_fatal: bool = True,
    **options: Unpack[OpposedRollOptions],
) -> RollResult | GroupRoll:
    """Roll a check. A die at its top face grows for good and rolls again.

    Say the rest after the check, in any order: a DC or difficulty, adv or dis, +2 or +d4, vs and
    a rival, and last a note.

    Examples:
        nsbu roll dex --dc 15
        nsbu roll sleight of hand 12 adv +d4 lifting the keys
        nsbu roll athletics vs jen acrobatics -c vic
        nsbu roll dex save 12 --all --damage 2d6
    """
    own = own_dice(seed, None if their_faces is None else faces)
    declared = with_faces(ctx, declared_by(options, own, secret=secret), faces)
    seat = _roller(ctx, character)
    if ctx.is_player:
        check, declared = _as_a_player_may(seat, check, declared)
    opponents = find_opponents(ctx, options)
    is_multiattack = check == MULTIATTACK and check not in seat.sheet.die_of
    if not (is_multiattack or forces_a_save(seat.sheet, check, opponents)):
        declared = declared._replace(check=check_on([seat.sheet], check))
        sides = declare_sides(ctx, seat, declared, opponents)
        if len(sides) > 1:
            return roll_contest(ctx, sides, (faces, their_faces), own)
        _require_one_side(seed, faces, their_faces)
        result = roll_one(ctx, seat, sides[seat], faces, own, allow_fatal=allow_fatal)
        return result._replace(passives=passive_scores(opponents))
    _require_one_side(seed, faces, their_faces)
    require_one_chain(declared)
    with throwing(faces, own) as source:
        if is_multiattack:
            return roll_multiattack(ctx, seat, opponents, declared, source, own)
        saves = declare_saves(ctx, seat, check, declared, opponents, own)
        rolls = keep_all(ctx, outcomes_of(ctx, saves, source, own)).values()
    attack = seat.sheet.attacks.get(check)
    advice = attack.left_to_the_gm(seat.sheet.ruleset.label(check)) if attack else []
    return GroupRoll(highest_first(rolls), tuple(map(Notice, advice)))


def _roller(ctx: Context, character: Who) -> Seat:
    """At an empty table, a plain character is made for the roll."""
    if ctx.has_someone(character):
        return ctx.one(character)
    return ctx.draft.add(make_sheet({"name": DEFAULT_NAME, "rules": ctx.roster.game.name}))


def _as_a_player_may(seat: Seat, typed: str, declared: Declaration) -> tuple[str, Declaration]:
    from nsbu_cli.actions.players.permissions import require_offered_with_a_roll  # Slow to load.

    check = find_check(typed, seat.sheet.spellings)
    require_offered_with_a_roll(seat.sheet, check, declared.effects)
    declared = declared._replace(dc=None) if check == DEATH_SAVE else declared
    return check, declared._replace(player_chose=_chosen_in(declared))


def _require_one_side(seed: int | None, faces: Faces, their_faces: Faces) -> None:
    if their_faces is not None:
        raise Misuse(Wording("{their_faces} is for the second side of a contest."))
    require_one_source(seed, faces)


def _chosen_in(declared: Declaration) -> tuple[str, ...]:
    """These two can earn tokens at no risk, so the table is told when a player picks them."""
    has_dc = declared.dc is not None or declared.difficulty is not None
    return tuple(
        term for term, is_set in (("dc", has_dc), ("harmless", declared.harmless)) if is_set
    )


@action("roll", saves=True)
def roll_all(
    ctx: Context,
    check: Check,
    *,
    who: Group = HEROES,
    character: Who = None,
    secret: Secret = False,
    seed: Seed = None,
    allow_fatal: bool = True,
    **options: Unpack[OpposedRollOptions],
) -> GroupRoll:
    """Roll one check for each of a group who has it and can act."""
    own, seats = own_dice(seed), ctx.group(character, who)
    declared, opponents = declared_by(options, own, secret=secret), find_opponents(ctx, options)
    declared = declare_for_group(ctx, seats, check, declared, opponents)
    passives = passive_scores(opponents)
    rolls = [
        roll._replace(passives=passives) for roll in roll_each(ctx, seats, declared, own).values()
    ]
    if not (allow_fatal or declared.has_dice):
        ctx.forbid_fatal()
    return GroupRoll(highest_first(rolls))


@action(saves=True)
def fail(
    ctx: Context,
    check: Check,
    *,
    character: Who = None,
    dc: Dc = None,
    difficulty: Difficulty = None,
    harmless: Harmless = False,
    note: Note = None,
    secret: Secret = False,
    allow_fatal: bool = True,
) -> RollResult:
    """Choose to fail a check without rolling, and earn its token (Flux).

    Examples:
        nsbu fail hot --note "trips over the punchline" -c rook
    """
    seat = ctx.one(character)
    declared = declare(dc=dc, difficulty=difficulty, harmless=harmless, note=note)
    secret = bool(secret) or seat.sheet.is_hidden
    declared = declared._replace(check=check_on([seat.sheet], check), secret=secret)
    if (row := call_for(ctx, seat, declared)) and row.kind == "check":
        declared = as_called(row, declared, by_player=False)
    result = keep(ctx, seat, choose_failure(about_to_roll(ctx, [seat])[0], declared))
    if not allow_fatal:
        ctx.forbid_fatal()
    return result


class DiceResult(NamedTuple):
    """Ordinary dice as they fell."""

    expression: str
    working: str  # Every face, with dropped ones in square brackets.
    total: int
    label: str | None = None
    character: str | None = None
    secret: bool = False
    warnings: Warnings = ()

    def as_json(self) -> Document:
        optional = {"label": self.label, "character": self.character, "secret": self.secret}
        document = {"expression": self.expression, "working": self.working, "total": self.total}
        return document | {key: value for key, value in optional.items() if value}


@action(players=Players(("character", "expression")))
def dice(
    ctx: Context,
    expression: Annotated[str, Option("Dice and arithmetic.", "EXPR")],
    *,
    character: Who = None,
    secret: Secret = False,
    faces: Faces = None,
    seed: Seed = None,
) -> DiceResult:
    """Roll ordinary dice, which never blow up. They are logged only if rolled for someone.

    Examples:
        nsbu dice 2d6+3
        nsbu dice 4d6k3
    """
    from nsbu_cli.dice.evaluation import throw_expression  # A check needs none of it.

    with throwing(faces, own_dice(seed, faces)) as source:
        fell = throw_expression(expression, source)
    if fell.is_secret and ctx.is_player:
        raise Refusal("Only the GM can roll in secret.", Code.FORBIDDEN)
    thrown = DiceResult(fell.expression, fell.working, fell.total, fell.label)
    secret = (
        secret or fell.is_secret or (character is not None and ctx.one(character).sheet.is_hidden)
    )

    def log_it() -> DiceResult:
        seat = ctx.one(character)
        ctx.draft.remark(seat)
        ctx.draft.dice, ctx.draft.secret = thrown.as_json(), bool(secret) or None
        return thrown._replace(character=seat.name)

    result = thrown if character is None else ctx.change("dice", log_it)
    return result._replace(secret=bool(secret))

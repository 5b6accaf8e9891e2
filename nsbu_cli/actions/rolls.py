"""Making a check, and throwing ordinary dice."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, NamedTuple, Unpack

from nsbu_cli.actions.context import HEROES, Context
from nsbu_cli.actions.declaration import Players, action
from nsbu_cli.actions.offered import require_offered_with_a_roll
from nsbu_cli.actions.options import Check, Faces, Group, Secret, Seed, Who
from nsbu_cli.actions.outcomes import keep, keep_all, keep_sides
from nsbu_cli.actions.results import Document, GroupRoll, RollResult, Warnings
from nsbu_cli.actions.sides import counter_as_dc, declare_contest, read_versus
from nsbu_cli.dice.faces import FaceSource, RandomFaces, own_dice, throwing
from nsbu_cli.rules.checks.applying import effect_spellings
from nsbu_cli.rules.checks.contests import open_contest
from nsbu_cli.rules.checks.declaring import CheckOptions, Harmless, Note, declare
from nsbu_cli.rules.checks.grammar import is_for_all, split_at_versus, with_check
from nsbu_cli.rules.checks.resolver import choose_failure, roll_check, throw_check
from nsbu_cli.rules.session import note_play, session_seems_over
from nsbu_cli.rules.sheets.check_names import find_check
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet, make_sheet
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Misuse, Refusal, Wording
from nsbu_cli.words.names import meanings
from nsbu_cli.words.options import Option
from nsbu_cli.words.requests import request
from nsbu_cli.words.text import listed
from nsbu_cli.words.values import words_of


@action(saves=True, players=Players(("character", "check"), (*CheckOptions.__annotations__,)))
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
    **options: Unpack[CheckOptions],
) -> RollResult:
    """Roll a check. A die at its top face grows for good and rolls again.

    Say the rest after the check, in any order: a DC or difficulty, adv or dis, +2 or +d4, vs and
    a rival, and last a note.

    Examples:
        nsbu roll dex --dc 15
        nsbu roll sleight of hand 12 adv +d4 lifting the keys
        nsbu roll athletics vs jen acrobatics -c vic
        nsbu roll dex save 12 --all
    """
    own = own_dice(seed, None if their_faces is None else faces)
    declared = declare(**options)._replace(secret=bool(secret), real_dice=faces is not None)
    words = words_of(check)
    if not ctx.is_player and is_for_all(
        words, (seat.sheet for seat in ctx.roster.characters if not seat.problem)
    ):
        together = request("roll_all", check=words, who=HEROES)
        raise Refusal("That is a roll for a group.", Code.GROUP_ROLL, together)
    if ctx.has_someone(character):
        seat = ctx.one(character)
    else:
        seat = ctx.draft.add(make_sheet({"name": DEFAULT_NAME}))
    if ctx.is_player:  # A phrase could hold what only the GM may say.
        words = [find_check(" ".join(words), seat.sheet.spellings)]
        require_offered_with_a_roll(seat.sheet, words[0], declared.effects)
    words, rival = split_at_versus(words, seat.sheet)
    if rival is not None:
        versus = read_versus(ctx, seat, words, rival)
        if (against := counter_as_dc(versus)) is None:
            sides = declare_contest(seat, declared, words, versus)
            return _contest(ctx, sides, (faces, their_faces), own)
        words += against
    if their_faces is not None:
        raise Misuse(Wording("{their_faces} is for the second side of a contest."))
    own, declared = own_dice(seed, faces), with_check(declared, words, [seat.sheet])
    _require_one_chain(declared)
    with throwing(faces, own) as source:
        outcome = roll_check(_rolling(ctx, [seat])[0], declared, source, own)
    result = keep(ctx, seat, outcome)
    if not (allow_fatal or declared.has_dice):
        ctx.forbid_fatal()
    return result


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
    **options: Unpack[CheckOptions],
) -> GroupRoll:
    """Roll one check for each of a group who has it and can act."""
    own, declared = own_dice(seed), declare(**options)._replace(secret=bool(secret))
    seats = ctx.group(character, who)
    if split_at_versus(words_of(check), seats[0].sheet)[1] is not None:
        first = request("roll", seats[0].name, check=words_of(check))
        raise Refusal("A contest is one against one, so take them in turn.", Code.BAD_PHRASE, first)
    declared = with_check(declared, words_of(check), [seat.sheet for seat in seats])
    rolls = roll_each(ctx, seats, declared, own).values()
    if not (allow_fatal or declared.has_dice):
        ctx.forbid_fatal()
    return GroupRoll(tuple(sorted(rolls, key=lambda roll: -roll.outcome.roll.total)))


@action(saves=True)
def fail(
    ctx: Context,
    check: Check,
    *,
    character: Who = None,
    harmless: Harmless = False,
    note: Note = None,
    allow_fatal: bool = True,
) -> RollResult:
    """Choose to fail a check without rolling, and earn its token (Flux).

    Examples:
        nsbu fail hot --note "trips over the punchline" -c rook
    """
    seat = ctx.one(character)
    declared = with_check(declare(harmless=harmless, note=note), words_of(check), [seat.sheet])
    result = keep(ctx, seat, choose_failure(_rolling(ctx, [seat])[0], declared))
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
    from nsbu_cli.dice.expressions import throw_expression  # A check needs none of it.

    with throwing(faces, own_dice(seed, faces)) as source:
        thrown = DiceResult(*throw_expression(expression, source))

    def log_it() -> DiceResult:
        seat = ctx.one(character)
        ctx.draft.remark(seat)
        ctx.draft.dice, ctx.draft.secret = thrown.as_json(), bool(secret) or None
        return thrown._replace(character=seat.name)

    result = thrown if character is None else ctx.change("dice", log_it)
    return result._replace(secret=bool(secret))


def roll_each(
    ctx: Context,
    seats: list[Seat],
    declared: Declaration,
    faces: FaceSource,
    own: FaceSource | None = None,
) -> dict[Seat, RollResult]:
    """Draft a roll for each of these who has the check and can act."""
    able = []
    for seat in (seat for seat in seats if declared.check in seat.sheet.die_of):
        if seat.sheet.can_act:
            able.append(seat)
        else:
            ctx.warn(f"{seat.name} is out of action, and does not roll.")
    if not able:
        raise Refusal(
            f"Nobody who has {declared.check} can act.", Code.CANNOT_ACT, request("party")
        )
    outcomes = {
        seat: roll_check(sheet, _with_own_effects(declared, seat, able), faces, own)
        for seat, sheet in zip(able, _rolling(ctx, able), strict=True)
    }
    return keep_all(ctx, outcomes)


def _contest(
    ctx: Context,
    sides: Mapping[Seat, Declaration],
    real_faces: Sequence[Sequence[int] | None],
    own: RandomFaces,
) -> RollResult:
    seats, thrown = list(sides), []
    sheets, names = _rolling(ctx, seats), ("faces", "their_faces")
    for sheet, declared, faces, name in zip(sheets, sides.values(), real_faces, names, strict=True):
        declared = declared._replace(real_dice=faces is not None)
        _require_one_chain(declared)
        with throwing(faces, own, name) as source:
            thrown.append(throw_check(sheet, declared, source, own))
    mark = os.urandom(6).hex()
    outcomes = open_contest(thrown[0], thrown[1], [seat.who for seat in seats], mark)
    return keep_sides(ctx, dict(zip(seats, outcomes, strict=True)))


def _with_own_effects(declared: Declaration, seat: Seat, group: Sequence[Seat]) -> Declaration:
    """An effect named for a group is invoked by those who hold it. If none does, that is said."""

    def holds(holder: Seat, name: str) -> bool:
        return bool(meanings(name, effect_spellings(holder.sheet)))

    own = [n for n in declared.effects if holds(seat, n) or not any(holds(s, n) for s in group)]
    return declared._replace(effects=tuple(own))


def _rolling(ctx: Context, seats: list[Seat]) -> list[Sheet]:
    """Make these the last to have rolled, and give their sheets with the time noted."""
    ctx.draft.set_rollers(seats)
    now = datetime.now(UTC)
    rested = [s.name for s in seats if session_seems_over(s.sheet, now) and not s.sheet.villain]
    if rested:
        alone = [request("undo", rested[0]), request("end_session", rested[0])]
        ctx.warn(
            f"{listed(rested)} last rolled over half a day ago, and dice reset between sessions.\n"
            "If this is a new one, take the roll back and end the old one.",
            *(alone if len(seats) == 1 else [request("undo"), request("end_session", who=HEROES)]),
        )
    return [note_play(seat.sheet, now) for seat in seats]


def _require_one_chain(declared: Declaration) -> None:
    if declared.real_dice and (declared.extra_dice or declared.take_half):
        raise Misuse(
            Wording(
                "Real dice give the faces of one chain, so they do not go with {take_half} or "
                "extra dice. Give an extra die's face as a number: {bonus} 3."
            )
        )

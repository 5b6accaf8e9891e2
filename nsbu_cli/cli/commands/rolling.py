"""Making a check."""

from datetime import UTC, datetime
from functools import partial
from typing import Annotated

from typer import Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.prompts import change_with_care
from nsbu_cli.cli.real_dice import Thrower
from nsbu_cli.cli.showing import Judged, present_roll, record
from nsbu_cli.rules.checks.declaring import with_check
from nsbu_cli.rules.checks.faces import FaceSource
from nsbu_cli.rules.checks.resolver import choose_failure, roll_check
from nsbu_cli.rules.odds import advice
from nsbu_cli.rules.session import note_play, session_seems_over
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet, make_sheet, pooled_spellings
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.roster import Seat
from nsbu_cli.views.documents import roll_document
from nsbu_cli.views.terminal.next_steps import after_roll, spend_choices
from nsbu_cli.views.terminal.roll_lines import group_result
from nsbu_cli.views.terminal.style import View
from nsbu_cli.words.errors import Misuse, Refusal


def roll(
    call: Call,
    check: shared.CheckWords,
    dc: Annotated[int | None, Option("--dc", metavar="N", help="The total to reach.")] = None,
    difficulty: shared.Difficulty = None,
    bonus: shared.Bonuses = None,
    adv: shared.Advantage = False,
    dis: shared.Disadvantage = False,
    take_half: shared.TakeHalf = False,
    harmless: shared.Harmless = False,
    note: shared.Note = None,
    everyone: shared.Everyone = False,
    faces: shared.Faces = None,
    manual: shared.Manual = False,
    seed: shared.Seed = None,
    yes: shared.Yes = False,
) -> None:
    """Roll a check. A die at its top face grows for good and rolls again.

    A DC or a difficulty may also follow the check directly.

    Examples:
        nsbu roll dex --dc 15
        nsbu roll sleight of hand 12 --adv --bonus 1d4
        nsbu roll initiative --all
    """
    thrower = Thrower(call, faces, manual, seed)
    declared = shared.declare(
        dc=dc,
        difficulty=difficulty,
        bonuses=bonus,
        adv=adv,
        dis=dis,
        take_half=take_half,
        harmless=harmless,
        note=note,
    )._replace(real_dice=thrower.real_dice)
    if thrower.real_dice and (everyone or declared.extra_dice or take_half):
        raise Misuse(
            "--faces and --manual give the dice of one chain, so they do not go with --all, "
            "--take-half or extra dice. Give an extra die's face as a number: --bonus 3."
        )
    shared.require_one_or_all(call, everyone)

    def apply(draft: Draft) -> list[Judged]:
        if everyone or call.has_someone(draft.roster):
            seats = call.one_or_all(draft.roster, everyone)
        else:
            seats = [draft.add(make_sheet({"name": DEFAULT_NAME}))]
        named = with_check(declared, check, pooled_spellings(seat.sheet for seat in seats))
        seats = _able_to_roll(call, seats, named.check) if everyone else seats
        draft.set_rollers(seats)
        return thrower.throw(partial(_roll_each, call, draft, seats, named))

    # Only taking half has a result that is known beforehand.
    sure = yes or not take_half or bool(declared.extra_dice)
    rolls = thrower.until_thrown(lambda: change_with_care(call, apply, sure=sure))
    if everyone:
        _present_group(call, sorted(rolls, key=lambda judged: -judged[1].roll.total))
        return
    seat, outcome = rolls[0]
    if seat.is_new:
        print_aside(f"There was no character yet, so nsbu made {seat.name} in {seat.path}")
    present_roll(call, seat, outcome)


def fail(
    call: Call,
    check: shared.CheckWords,
    harmless: shared.Harmless = False,
    note: shared.Note = None,
    yes: shared.Yes = False,
) -> None:
    """Choose to fail a check without rolling, and earn its token (Flux).

    Examples:
        nsbu fail hot --note "trips over the punchline" -c rook
    """
    declared = shared.declare(harmless=harmless, note=note)

    def apply(draft: Draft) -> Judged:
        seat = call.who(draft.roster)
        named = with_check(declared, check, seat.sheet.spellings)
        draft.set_rollers([seat])
        return record(draft, seat, choose_failure(_at_play(call, seat), named))

    present_roll(call, *change_with_care(call, apply, sure=yes))


def _able_to_roll(call: Call, seats: list[Seat], check: str) -> list[Seat]:
    able = []
    for seat in seats:
        if check not in seat.sheet.die_of:
            continue
        if seat.sheet.is_dying or seat.sheet.out:
            call.warn(f"{seat.name} is out of action, and does not roll.")
        else:
            able.append(seat)
    if not able:
        raise Refusal(f"Nobody who has {check} can act.", fix="party")
    return able


def _roll_each(
    call: Call, draft: Draft, seats: list[Seat], declared: Declaration, faces: FaceSource
) -> list[Judged]:
    return [record(draft, s, roll_check(_at_play(call, s), declared, faces)) for s in seats]


def _at_play(call: Call, seat: Seat) -> Sheet:
    now = datetime.now(UTC)
    if session_seems_over(seat.sheet, now):
        call.warn(
            f"{seat.name} last rolled over half a day ago, and dice reset between sessions.\n"
            f"If this is a new one, run {call.command_line('undo', seat)}, "
            f"then {call.command_line('end-session', seat)}"
        )
    return note_play(seat.sheet, now)


def _present_group(call: Call, rolls: list[Judged]) -> None:
    spends = [advice.options(outcome) for _, outcome in rolls]

    def view() -> View:
        lines, width = group_result([outcome for _, outcome in rolls]), call.screen.width
        for (seat, outcome), open_to_them in zip(rolls, spends, strict=True):
            hint = call.hint_for(seat)
            lines += after_roll(outcome, hint, width)
            if outcome.verdict.passed is False:
                lines += spend_choices(outcome, open_to_them, hint, width, numbered=False)
        return lines

    documents = [roll_document(judged[1], s) for judged, s in zip(rolls, spends, strict=True)]
    passed = sum(bool(outcome.verdict.passed) for _, outcome in rolls)
    call.answer({"rolls": documents, "passed": passed}, view)

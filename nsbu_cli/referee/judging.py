"""What can still be done to the open roll. With no character, it is the last one made."""

from collections.abc import Sequence

from nsbu_cli.referee.action import Action, Who
from nsbu_cli.referee.base import Base
from nsbu_cli.referee.outcomes import keep, tell_standing
from nsbu_cli.referee.results import RollResult
from nsbu_cli.rules.checks import amending, tokens
from nsbu_cli.rules.checks.declaring import declare
from nsbu_cli.rules.checks.faces import own_dice, throwing
from nsbu_cli.rules.checks.verdict import read_dc
from nsbu_cli.rules.sheets.check_names import find_check
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.errors import Misuse, Refusal, clash, way
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import as_integer, several

RULINGS = {"pass": True, "fail": False}


class Judging(Base):
    def standing(self, *, character: Who = None, friend: str | None = None) -> RollResult:
        """The open roll, with the spends open to the roller or to a friend. Nothing changes."""

        def carry_out(action: Action) -> RollResult:
            roster = action.read()
            return tell_standing(action, roster, *_parties(action, roster, friend))

        return self._act(character, carry_out)

    def spend(
        self,
        amount: int | str | None = None,
        *,
        character: Who = None,
        friend: str | None = None,
        faces: Sequence[int] | None = None,
        seed: int | None = None,
        keep_real: bool = False,
    ) -> RollResult:
        """Boost the roll by so many tokens, or to "pass", "blow-up" or "avoid-injury".

        With no amount, nothing is spent. With `keep_real`, a chain that began with real dice
        needs `faces` to go on.
        """
        if amount is None:
            return self.standing(character=character, friend=friend)

        def apply(action: Action, draft: Draft) -> RollResult:
            own, wanted = own_dice(seed, faces), tokens.read_amount(amount)
            seat, payer = _parties(action, draft.roster, friend)
            _require_own_roll(draft.roster, seat, wanted)
            with throwing(faces_to_go_on(seat, faces, keep_real and seed is None), own) as source:
                outcome = tokens.spend(seat.sheet, wanted, source, payer.sheet if payer else None)
            if payer and outcome.payer:
                draft.put(payer, outcome.payer)
            return keep(action, draft, seat, outcome)

        return self._change("spend-tokens", character, apply)

    def verdict(
        self, ruling: int | str, *, character: Who = None, allow_fatal: bool = True
    ) -> RollResult:
        """Judge the roll as "pass", as "fail", or against a DC."""
        passed = RULINGS.get(str(ruling).lower())
        if passed is None and as_integer(ruling) is None:
            raise Misuse(f"A verdict is pass, fail or a DC, not {quoted(ruling)}.")
        dc = read_dc(ruling) if passed is None else None

        def apply(action: Action, draft: Draft) -> RollResult:
            seat = action.last_roller(draft.roster)
            outcome = amending.give_verdict(seat.sheet, passed=passed, dc=dc)
            return keep(action, draft, seat, outcome)

        return self._change("verdict", character, apply, allow_fatal=allow_fatal)

    def amend(
        self,
        *,
        character: Who = None,
        check: str | None = None,
        bonus: int | str | Sequence[int | str] | None = None,
        dc: int | None = None,
        difficulty: int | str | None = None,
        advantage: bool = False,
        harmless: bool = False,
        harmful: bool = False,
        note: str | None = None,
        faces: Sequence[int] | None = None,
        seed: int | None = None,
        keep_real: bool = False,
        allow_fatal: bool = True,
    ) -> RollResult:
        """Correct the roll, and keep its faces. A late `advantage` throws the second die."""
        declared = declare(
            dc=dc,
            difficulty=difficulty,
            bonus=bonus,
            advantage=advantage,
            harmless=harmless,
            note=note,
        )
        if not (check or several(bonus) or harmful or note or declared != Declaration()):
            raise clash(
                "Say what to correct: `dc`, `advantage`, `check`, `bonus`, `difficulty`, "
                "`harmless` or `note`."
            )
        if harmless and harmful:
            raise clash("Give `harmless` or `harmful`, not both.")

        def apply(action: Action, draft: Draft) -> RollResult:
            seat = action.last_roller(draft.roster)
            named = find_check(str(check), seat.sheet.spellings) if check else ""
            correction = declared._replace(check=named)
            own = own_dice(seed, faces)
            with throwing(faces_to_go_on(seat, faces, keep_real and seed is None), own) as source:
                outcome = amending.amend(seat.sheet, correction, own, source, harmful=harmful)
            return keep(action, draft, seat, outcome)

        dice_decide = bool(declared.extra_dice or declared.edge)
        return self._change("amend", character, apply, allow_fatal=allow_fatal or dice_decide)


def faces_to_go_on(
    seat: Seat, faces: Sequence[int] | None, keep_real: bool
) -> Sequence[int] | None:
    roll = seat.sheet.live_roll
    return () if faces is None and keep_real and roll and roll.real_dice else faces


def _parties(action: Action, roster: Roster, friend: str | None) -> tuple[Seat, Seat | None]:
    seat = action.last_roller(roster)
    payer = None if friend is None else action.take(action.find(roster, str(friend)))
    if payer is seat:
        raise Refusal(
            f"This is {seat.name}'s own roll, so leave out `friend`.",
            "own-roll",
            way("spend", seat.name),
            names=["friend"],
        )
    return seat, payer


def _require_own_roll(roster: Roster, seat: Seat, amount: int | str) -> None:
    """Someone who spends with no open roll, just after a friend's, most likely means to help."""
    if seat.sheet.live_roll:
        return
    for roller in filter(None, map(roster.by_who.get, roster.state.rollers[:1])):
        if not roller.problem and roller.sheet.live_roll and roller.sheet.ruleset.help_per_point:
            raise Refusal(
                f"{seat.name} has no open roll, but may pay for {roller.name}'s.",
                "no-open-roll",
                way("spend", roller.name, amount=amount, friend=roster.handle(seat)),
            )

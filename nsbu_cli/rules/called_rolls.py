"""The checks that the GM has called for, and who has answered them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.rules.checks.roll_options import net_advantage_state
from nsbu_cli.rules.sheets.roll import Declaration

CallRowState = Literal["waiting", "rolled", "skipped"]


class CallRow(NamedTuple):
    """One character's part in a call. Format 3 stored it as a list, so a new field goes last."""

    call: str
    who: str
    name: str
    terms: Declaration
    kind: Literal["check", "contest", "turns"] = "check"
    hides_dc: bool = False
    villain: bool = False  # Whether this is the GM's side of a contest.
    state: CallRowState = "waiting"
    total: int | None = None
    passed: bool | None = None
    # This side's contest roll, which may close before the other.
    roll: dict[str, Any] | None = None
    changed_at: int = 0  # The length of the log when this row last changed.


class Calls(NamedTuple):
    """The rows of open and recently completed calls. A contest's rows are in order of side."""

    rows: tuple[CallRow, ...] = ()

    @classmethod
    def from_rows_by_key(cls, parts: Mapping[Any, CallRow]) -> "Calls":
        return cls(tuple(parts.values()))

    @property
    def rows_by_key(self) -> dict[Any, CallRow]:
        return {(row.call, row.who): row for row in self.rows}

    @property
    def waiting(self) -> list[CallRow]:
        return [row for row in self.rows if row.state == "waiting"]

    @property
    def current_call_ids(self) -> list[str]:
        """Return the ids of the open calls, followed by that of the last completed one."""
        waited_on = [*dict.fromkeys(row.call for row in self.waiting)]
        settled = [row for row in self.rows if row.call not in waited_on]
        return waited_on + ([max(settled, key=lambda row: row.changed_at).call] if settled else [])

    @property
    def settled_at(self) -> int:
        """Return the length of the log when a completed call last changed, or -1."""
        waited_on = {row.call for row in self.waiting}
        return max((row.changed_at for row in self.rows if row.call not in waited_on), default=-1)

    def rows_of(self, call: str) -> list[CallRow]:
        return [row for row in self.rows if row.call == call]

    def waiting_for(self, who: str) -> CallRow | None:
        return next((row for row in self.waiting if row.who == who), None)

    def rival_of(self, row: CallRow) -> CallRow | None:
        if row.kind != "contest":
            return None
        return next((other for other in self.rows_of(row.call) if other.who != row.who), None)

    def with_rows(self, rows: Iterable[CallRow]) -> "Calls":
        return self.from_rows_by_key(self.rows_by_key | {(row.call, row.who): row for row in rows})

    def with_call(self, rows: Collection[CallRow], in_use: Collection[object]) -> "Calls":
        """Append a new call, and drop old calls that are neither current nor `in_use`."""
        kept = {*self.current_call_ids, *in_use}
        return Calls((*(row for row in self.rows if row.call in kept), *rows))

    def with_excused(self, is_out: Callable[[CallRow], bool], now: int) -> "Calls":
        """Mark waiting rows as skipped if the character, or their rival in a contest, is out."""
        return self.with_rows(
            row._replace(state="skipped", changed_at=now)
            for row in self.waiting
            if is_out(row) or ((rival := self.rival_of(row)) and is_out(rival))
        )


def apply_call_terms(row: CallRow, declared: Declaration, *, by_player: bool) -> Declaration:
    """Merge a call's terms into a declaration. The GM overrides them; a player only adds."""
    terms = row.terms._replace(call=row.call, effects=(*row.terms.effects, *declared.effects))
    return (_apply_player_additions if by_player else _apply_gm_overrides)(terms, declared)


def _apply_gm_overrides(terms: Declaration, declared: Declaration) -> Declaration:
    if declared.dc is not None or declared.difficulty is not None or declared.takes_no_dc:
        terms = terms._replace(dc=None, difficulty=None)
    if declared.edge or declared.edges_cancel or declared.take_half:
        terms = terms._replace(edge=None, edges_cancel=False, take_half=False)
    if declared.modifier or declared.extra_dice:
        terms = terms._replace(modifier=0, extra_dice=())
    given = declared._replace(effects=terms.effects)._asdict()
    defaults = Declaration._field_defaults
    return terms._replace(**{key: value for key, value in given.items() if value != defaults[key]})


def _apply_player_additions(terms: Declaration, declared: Declaration) -> Declaration:
    if declared.take_half and terms.edge == "disadvantage":
        raise Refusal(
            "The GM called for disadvantage, so this one must be rolled.", ErrorCode.TOO_LATE
        )
    if declared.target and not terms.target:  # The GM left the choice of target to the player.
        dc = declared.dc if terms.dc is None else terms.dc
        terms = terms._replace(target=declared.target, target_ac=declared.target_ac, dc=dc)
    edges = {terms.edge, declared.edge}
    return terms._replace(
        take_half=terms.take_half or declared.take_half,
        edge=net_advantage_state("advantage" in edges, "disadvantage" in edges),
        edges_cancel=terms.edges_cancel or edges >= {"advantage", "disadvantage"},
        note=terms.note or declared.note,
        real_dice=declared.real_dice,
        own_dice=declared.own_dice,
    )

"""Result types shared by several actions. Their `as_json` output is a public interface."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from nsbu_cli.common.errors import Notice
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.requests import Request, request
from nsbu_cli.rules.called_rolls import CallRowState
from nsbu_cli.rules.checks.boost_prices import Payer
from nsbu_cli.rules.checks.contests import PassiveCheck
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.checks.setup import CheckSetup
from nsbu_cli.rules.odds.useful_spends import RescueOffer, SpendOption
from nsbu_cli.rules.sheets.attacks import ForcedSave
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll_record import ChainDie, RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet, sheet_to_full_json
from nsbu_cli.rules.table_state import Clocks

if TYPE_CHECKING:
    from nsbu_cli.rules.turn_start import Recharge

Warnings = tuple[Notice, ...]
JsonObject = dict[str, Any]


class TemplateOrigin(NamedTuple):
    """The sheet that a new character was copied from."""

    name: str
    is_in_book: bool


class Character(NamedTuple):
    """A character's sheet and file, as they are after a request."""

    sheet: Sheet
    path: Path
    short_name: str | None  # A value for `character`, or None if there is only one character.
    warnings: Warnings = ()
    origin: TemplateOrigin | None = None  # Set only in the result that creates the character.

    @property
    def name(self) -> str:
        return self.sheet.name

    def as_json(self) -> JsonObject:
        book = {"from_book": self.origin.name} if self.origin and self.origin.is_in_book else {}
        return sheet_to_full_json(self.sheet) | book


def characters_as_json(characters: Iterable[Character]) -> list[JsonObject]:
    return [character.as_json() for character in characters]


class FollowUpSave(NamedTuple):
    """A saving throw that a character must make after a hit or damage."""

    character: Character
    cause: str  # The attack that forces the save, or the effect that needs concentration.
    save: ForcedSave
    is_concentration: bool = False
    secret: bool = False
    id: str = ""

    @property
    def roll_request(self) -> Request:
        save, why = self.save, {"effects" if self.is_concentration else "note": self.cause}
        step = request("roll", self.character.short_name, check=save.check, dc=save.dc)
        harm = {"damage": save.damage, "no_half": not save.is_halved} if save.damage else {}
        given = {**harm, **why, "secret": self.secret}
        return step.giving(**{name: value for name, value in given.items() if value})

    def as_json(self) -> JsonObject:
        return {"character": self.character.name, "cause": self.cause, **self.save.as_json()}


class EffectUpdate(NamedTuple):
    """An effect that a roll gave to someone, or ended."""

    character: str
    effect: Effect
    is_gained: bool

    def as_json(self) -> JsonObject:
        return {"character": self.character, "effect": self.effect.name, "gained": self.is_gained}


def _follow_ups_as_json(follow_ups: tuple[FollowUpSave, ...]) -> JsonObject:
    return {"follow_ups": [each.as_json() for each in follow_ups]} if follow_ups else {}


class RollResult(NamedTuple):
    """The current state of a roll. Properties expose the most used fields of `record`."""

    character: Character
    record: RollRecord
    options: tuple[SpendOption, ...]  # The spends worth making.
    outcome: Outcome
    payer: Payer  # The source of the tokens for `options`.
    offers: tuple[RescueOffer, ...] = ()  # Other ways to turn a failure around.
    helpers: Mapping[str, Character] = FrozenDict()  # The friends in `offers`, by name.
    friend: Character | None = None  # The character who pays, if not the roller.
    against: "RollResult | None" = None  # The other side of a contest, while that is open too.
    turns: "TurnOrder | None" = None  # The turn order, if this roll changed it.
    target_change: "SheetChange | None" = None  # An attack's target.
    gifts: tuple["SheetChange", ...] = ()  # What an effect gave to others.
    call: "Call | None" = None  # The updated call that this roll answers.
    follow_ups: tuple[FollowUpSave, ...] = ()
    effect_updates: tuple[EffectUpdate, ...] = ()
    is_left_to_gm: bool = False  # The save failed, and nsbu has no figures for what that does.
    passives: tuple[PassiveCheck, ...] = ()  # The opposing passive checks, highest first.
    is_closed: bool = False  # Whether a later roll of the same request closed it.
    is_new: bool = False  # The table was empty, so the character was made for this roll.
    warnings: Warnings = ()
    new_turn: "TurnOrder | None" = None  # Set if the request passed the turn to a monster.
    remarks: tuple[str, ...] = ()  # Lines for the GM, such as the legendary actions left.

    @property
    def total(self) -> int | None:
        return self.record.total

    @property
    def dc(self) -> int | None:
        return self.record.dc

    @property
    def passed(self) -> bool | None:
        return self.record.passed

    @property
    def critical(self) -> bool:
        return self.record.critical

    @property
    def chain(self) -> tuple[ChainDie, ...]:
        return self.record.chain

    @property
    def tokens(self) -> int:
        return self.record.tokens

    @property
    def spendable(self) -> int:
        return self.record.spendable

    @property
    def sides(self) -> tuple["RollResult", ...]:
        """This roll, and the other side of a contest if that is open too."""
        return (self, self.against) if self.against else (self,)

    def is_noticed_by(self, passive: PassiveCheck) -> bool:
        return (self.total or 0) < self.character.sheet.ruleset.passing_total(passive.total)

    def as_json(self) -> JsonObject:
        document, held = self.record._replace(label="").as_json(), self.character.sheet.held
        if self.against:
            document["against"] = self.against.as_json()
        if self.passives:
            document["passives"] = [
                {
                    "character": each.character,
                    "total": each.total,
                    "notices": self.is_noticed_by(each),
                }
                for each in self.passives
            ]
        if self.effect_updates:
            document["effect_updates"] = [update.as_json() for update in self.effect_updates]
        if self.is_left_to_gm:
            document["left_to_gm"] = True
        if held.tokens or held.dice:
            document["held"] = held.as_json()
        return document | self.ways_out_as_json() | _follow_ups_as_json(self.follow_ups)

    def ways_out_as_json(self) -> JsonObject:
        return {
            "options": [
                {"goal": goal, "tokens": tokens, "chance": None if chance is None else str(chance)}
                for goal, tokens, chance, _ in self.options
            ],
            "effects": list(self.record.effects),
            "offers": [
                {"kind": o.kind, "name": o.name, "tokens": o.tokens, "chance": str(o.chance)}
                | ({"goal": "avoid-injury"} if o.avoids_injury else {})
                for o in self.offers
            ],
        }


def sort_highest_first(rolls: Iterable[RollResult]) -> tuple[RollResult, ...]:
    return tuple(sorted(rolls, key=lambda roll: -roll.outcome.roll.total))


class GroupRoll(NamedTuple):
    """A group's rolls of one check, highest first; or one character's attacks, in order."""

    rolls: tuple[RollResult, ...]
    advice: tuple[Notice, ...] = ()
    warnings: Warnings = ()
    setups: tuple[CheckSetup, ...] = ()  # In a preview, these take the place of the rolls.
    new_turn: "TurnOrder | None" = None
    remarks: tuple[str, ...] = ()

    @property
    def passed(self) -> int:
        return sum(bool(roll.passed) for roll in self.rolls)

    def as_json(self) -> JsonObject:
        return {"rolls": [roll.as_json() for roll in self.rolls], "passed": self.passed}


class SheetChange(NamedTuple):
    character: Character
    differences: tuple[Difference, ...]


class Changes(NamedTuple):
    """What one request did to one or more sheets."""

    changes: tuple[SheetChange, ...]
    advice: tuple[Notice, ...] = ()  # Suggested next steps.
    is_group: bool = False  # Whether the request named a group, even a group of one.
    follow_ups: tuple[FollowUpSave, ...] = ()
    warnings: Warnings = ()
    new_turn: "TurnOrder | None" = None

    @property
    def character(self) -> Character:
        return self.changes[0].character

    @property
    def sheet(self) -> Sheet:
        return self.character.sheet

    def as_json(self) -> JsonObject:
        if self.is_group:
            document = {"characters": characters_as_json(each.character for each in self.changes)}
        else:
            document = self.character.as_json()
        return document | _follow_ups_as_json(self.follow_ups)


class Turn(NamedTuple):
    name: str
    total: int | None
    can_act: bool


class TurnStart(NamedTuple):
    """The start of a monster's turn. It is for the GM only."""

    sheet: Sheet
    regenerated: int | None = None  # 0 if damage stopped it.
    recharges: tuple["Recharge", ...] = ()

    def as_json(self) -> JsonObject:
        from nsbu_cli.rules.turn_start import action_names, combat_traits  # Not for a plain roll.

        legendary = self.sheet.features.legendary_actions if self.sheet.features else ()
        return {
            "character": self.sheet.name,
            "regenerated": self.regenerated,
            "recharges": [recharge._asdict() for recharge in self.recharges],
            "actions": action_names(self.sheet),
            "legendary_actions": [each.name for each in legendary],
            "traits": combat_traits(self.sheet),
        }


class TurnOrder(NamedTuple):
    """The turn order and the current turn. It is empty when no turns are running."""

    order: tuple[Turn, ...] = ()
    round: int | None = None
    current: str | None = None
    rolls: tuple[RollResult, ...] = ()  # The rolls that this request made.
    calls: tuple["Call", ...] = ()  # Open calls for rolls that decide the order.
    is_unrolled: bool = False  # Whether it just started with neither a check nor a given order.
    ended: tuple[tuple[str, str], ...] = ()  # (character name, effect name) for expired effects.
    follow_ups: tuple[FollowUpSave, ...] = ()  # The saves that a hero repeats as their turn ends.
    start: TurnStart | None = None
    has_begun: bool = False  # Whether anyone has finished a turn.
    warnings: Warnings = ()

    @property
    def following(self) -> str | None:
        """The name of the character whose turn is next."""
        place = next((n for n, turn in enumerate(self.order) if turn.name == self.current), None)
        if place is None:
            return None
        later = (*self.order[place + 1 :], *self.order[:place])
        return next((turn.name for turn in later if turn.can_act), None)

    def as_json(self) -> JsonObject:
        order = [{"character": turn.name, "total": turn.total} for turn in self.order]
        rolls = {"rolls": [roll.as_json() for roll in self.rolls]} if self.rolls else {}
        calls = {"calls": [call.as_json() for call in self.calls]} if self.calls else {}
        ended = [{"character": name, "effect": effect} for name, effect in self.ended]
        more: JsonObject = {**rolls, **calls, **({"ended": ended} if ended else {})}
        more |= _follow_ups_as_json(self.follow_ups)
        more |= {"turn_start": self.start.as_json()} if self.start else {}
        return {"round": self.round, "current": self.current, "order": order} | more


class CallAnswer(NamedTuple):
    """One hero's state and result in a call."""

    character: str
    state: CallRowState
    total: int | None
    passed: bool | None


class Call(NamedTuple):
    """A check that the GM has called for."""

    id: str
    check: str
    label: str
    dc: int | None
    difficulty: str | None  # In Flux, where the DC follows each hero's die.
    hide_dc: bool
    edge: str | None
    note: str | None
    kind: str  # "check", "contest" or "turns".
    versus: str | None  # The opposing villain's name.
    rows: tuple[CallAnswer, ...]

    @property
    def waiting(self) -> list[str]:
        return [row.character for row in self.rows if row.state == "waiting"]

    @property
    def verdicts(self) -> list[bool]:
        return [row.passed for row in self.rows if row.passed is not None]

    @property
    def passed(self) -> bool | None:
        """Whether at least half of those who rolled passed. None while anyone has yet to roll."""
        verdicts = [] if self.waiting else self.verdicts
        return 2 * sum(verdicts) >= len(verdicts) if verdicts else None

    def as_json(self) -> JsonObject:
        rows = [row._asdict() for row in self.rows]
        return self._asdict() | {"passed": self.passed, "rows": rows}


class Party(NamedTuple):
    """All the characters at the table, with its turn order, calls, clocks and scene."""

    folder: Path
    characters: tuple[Character, ...]  # The heroes, including those who are away.
    villains: tuple[Character, ...]
    turns: TurnOrder
    active: str | None
    finale_due: bool
    calls: tuple[Call, ...] = ()  # The open ones.
    clocks: Clocks = Clocks()
    game: str | None = None  # If the GM has named one.
    scene: str | None = None
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        return {
            "characters": characters_as_json(self.characters),
            "table": str(self.folder),
            "active": self.active,
            "villains": characters_as_json(self.villains),
            "turns": self.turns.as_json() if self.turns.order else None,
            "calls": [call.as_json() for call in self.calls],
            "counters": self.clocks.as_json(),
            "game": self.game,
            "scene": self.scene,
        }

"""Effects: gaining, buying, losing, listing and invoking them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple, Unpack

from nsbu_cli.referee.action import Action, Group, Who
from nsbu_cli.referee.base import Base, put
from nsbu_cli.referee.forecasting import sheet_playing
from nsbu_cli.referee.judging import faces_to_go_on
from nsbu_cli.referee.outcomes import keep
from nsbu_cli.referee.results import Changes, Character, RollResult, Warnings
from nsbu_cli.rules import buying, gaining
from nsbu_cli.rules.checks.applying import effect_spellings, find_effect
from nsbu_cli.rules.checks.faces import own_dice, throwing
from nsbu_cli.rules.checks.invoking import invoke_by_itself, invoke_on_roll, needs_a_roll
from nsbu_cli.rules.checks.resolver import open_roll
from nsbu_cli.rules.gaining import Described, catalogue_of
from nsbu_cli.rules.games.catalogue import Catalogue
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.fields import Purchase
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.errors import Notice, Refusal
from nsbu_cli.words.names import meanings


class Holdings(NamedTuple):
    character: Character
    asleep: tuple[Notice, ...]  # Purchases that are only names, each with the step that wakes it.
    warnings: Warnings = ()


class Shelf(NamedTuple):
    game: str
    catalogue: Catalogue
    warnings: Warnings = ()


class Abilities(Base):
    def gain(
        self, name: str, *, character: Who = None, who: Group = None, **values: Unpack[Described]
    ) -> Changes:
        """Give an effect, free. With no `does`, it is looked up, and else it is a note."""

        def apply(action: Action, draft: Draft) -> Changes:
            holders = [seat.sheet for seat in draft.roster.characters if seat.says("effects")]
            changes = []
            for seat in action.one_or_group(draft.roster, who):
                effect, listing = gaining.effect_for(seat.sheet, name, values, holders)
                _note_surprises(action, seat.sheet, effect, is_listed=listing is not None)
                changes.append(put(action, draft, seat, gaining.gain(seat.sheet, effect)))
            return Changes(tuple(changes))

        return self._change("gain", character, apply)

    def lose(
        self, name: str, *, character: Who = None, who: Group = None, on: str | None = None
    ) -> Changes:
        """Remove an effect. `on` says which, of several with one name."""

        def apply(action: Action, draft: Draft) -> Changes:
            seats = action.one_or_group(draft.roster, who)
            holders = [seat for seat in seats if _holds(seat, name)] or seats
            lost = [put(action, draft, s, gaining.lose(s.sheet, str(name), on)) for s in holders]
            return Changes(tuple(lost))

        return self._change("lose", character, apply)

    def buy(
        self,
        name: str,
        *,
        cost: int | None = None,
        character: Who = None,
        who: Group = None,
        **values: Unpack[Described],
    ) -> Changes:
        """Buy an effect. With only a `cost` and a `kind`, it is just a name, or a new skill."""

        def apply(action: Action, draft: Draft) -> Changes:
            seats = action.one_or_group(draft.roster, who)
            party = [seat.sheet for seat in draft.roster.present]
            buyers = [seat.sheet for seat in seats]
            bought = buying.buy(buyers, party, str(name), cost, values, as_group=who is not None)
            changes = [put(action, draft, *pair) for pair in zip(seats, bought, strict=True)]
            return Changes(tuple(changes), _asleep(changes[0].character, bought[0].purchases[-1:]))

        return self._change("buy", character, apply)

    def effects(self, character: Who = None) -> Holdings:
        shown = self._act(character, lambda action: action.describe(action.who(action.read())))
        return Holdings(shown, _asleep(shown, shown.sheet.purchases), shown.warnings)

    def catalogue(self, rules: str | None = None, *, character: Who = None) -> Shelf:
        """A game's list of effects: the character's, unless one is named."""

        def carry_out(action: Action) -> Shelf:
            sheet = sheet_playing(action, rules)
            return Shelf(sheet.rules, catalogue_of(sheet))

        return self._act(character, carry_out)

    def invoke(
        self,
        name: str,
        *,
        character: Who = None,
        faces: Sequence[int] | None = None,
        seed: int | None = None,
        keep_real: bool = False,
    ) -> RollResult | Changes:
        """Invoke an effect on the open roll, or by itself if it touches no check."""

        def apply(action: Action, draft: Draft) -> RollResult | Changes:
            own, seat = own_dice(seed, faces), _invoker(action, draft.roster, str(name))
            sheet, effect = seat.sheet, find_effect(seat.sheet, str(name))
            with throwing(faces_to_go_on(seat, faces, keep_real and seed is None), own) as source:
                if not needs_a_roll(effect):
                    change = put(action, draft, seat, invoke_by_itself(sheet, effect))
                    draft.remark(seat, Difference("invoked", effect.name, None, True))
                    return Changes((change,), (reminder_of(effect),))
                effect = find_effect(sheet, str(name), open_roll(sheet).check)
                return keep(action, draft, seat, invoke_on_roll(sheet, effect, source, own))

        return self._change("invoke", character, apply)


def reminder_of(effect: Effect) -> Notice:
    said = f": {effect.text}" if effect.text else ""
    return Notice(f"{effect.name}{said}." + ("" if effect.does else " The GM applies it."))


def _holds(seat: Seat, name: str) -> bool:
    return seat.says("effects") and bool(meanings(str(name), effect_spellings(seat.sheet)))


def _invoker(action: Action, roster: Roster, name: str) -> Seat:
    """Whoever rolled last, unless the effect is the active character's and needs no roll."""
    with suppress(Refusal):
        usual = action.who(roster)
        if not needs_a_roll(find_effect(usual.sheet, name)):
            return usual
    rollers = [roster.by_who.get(who) for who in roster.state.rollers]
    holders = [seat for seat in rollers if seat and _holds(seat, name)]
    if action.character is None and len(holders) == 1:
        return action.take(holders[0])
    return action.last_roller(roster)


def _asleep(character: Character, purchases: Iterable[Purchase]) -> tuple[Notice, ...]:
    steps = {bought.name: buying.waking(character.sheet, bought) for bought in purchases}
    return tuple(
        Notice(
            f"{name} is only a name. To make it work" + ", for example" * ("does" in step.values),
            step._replace(character=character.handle),
        )
        for name, step in steps.items()
        if step
    )


def _note_surprises(action: Action, sheet: Sheet, effect: Effect, *, is_listed: bool) -> None:
    held = gaining.already_held(sheet, effect)
    if held and held._replace(name=effect.name, used=0, armed=False) != effect:
        action.warn(
            f"{sheet.name} keeps the {held.name} on the sheet. To replace it, lose it first."
        )
    if not (is_listed or effect.does) and (near := gaining.near_miss(sheet, effect.name)):
        action.warn(f"{effect.name} is a note of your own, and not the catalogue's {near}.")

"""Plays one fight on an in-memory table, by making the requests that a GM would make."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from nsbu_cli.actions.framework.results import FollowUpSave, GroupRoll, RollResult
from nsbu_cli.actions.framework.simulation import Simulation
from nsbu_cli.actions.steps.fight_tactics import Move, Tactics, is_attack_boost, is_healing
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import Request, request
from nsbu_cli.rules.effects.conditions import effect_preventing_attacks
from nsbu_cli.rules.games.ruleset import DIE_SIZES
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, MULTIATTACK
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.roster import Roster

MAX_ROUNDS = 30


class FightOutcome(NamedTuple):
    is_won: bool
    has_drop: bool
    has_death: bool
    rounds: int
    blow_ups: int  # The sizes that the heroes' dice grew by, in all.
    is_unfinished: bool
    refused: frozenset[tuple[str, str]]  # Each character and action that the rules refused.


class SimulatedFight:
    """One fight. Characters are referred to by name."""

    def __init__(
        self, roster: Roster, tactics: Mapping[CharacterFile, Tactics], generator: random.Random
    ) -> None:
        self._table = Simulation(roster, generator.getrandbits(64))
        self._generator = generator
        self._files = {file.name: file for file in tactics}
        self._tactics = {file.name: each for file, each in tactics.items()}
        self._heroes = [file.name for file in tactics if not file.sheet.villain]
        self._villains = [file.name for file in tactics if file.sheet.villain]
        self._spent = defaultdict[str, Counter[str]](Counter)
        self._refused = set[tuple[str, str]]()
        self._has_drop = False

    def play(self) -> FightOutcome:
        for name in self._villains:
            if self._sheet(name).away:
                self._table.perform(request("back", name))
        turn, rounds = self._table.perform(request("start_turns", who=[*self._files])), 1
        while not self._is_over() and turn.round <= MAX_ROUNDS:
            rounds = turn.round
            self._take_turn(turn.current)
            self._use_legendary_actions(after=turn.current)
            if not self._is_over():
                turn = self._table.perform(request("next_turn"))
                self._roll_saves(turn.follow_ups)
        is_over, is_won = self._is_over(), not self._standing(self._villains)
        for name in self._heroes if is_over and not is_won else ():  # Nobody is left to help.
            while self._sheet(name).needs_death_saves and self._roll(name, DEATH_SAVE):
                pass
        sheets = [(self._files[name].sheet, self._sheet(name)) for name in self._heroes]
        has_death = any(not after.can_act for _, after in sheets)
        growth = sum(_die_steps(after) - _die_steps(before) for before, after in sheets)
        refused = frozenset(self._refused)
        return FightOutcome(is_won, self._has_drop, has_death, rounds, growth, not is_over, refused)

    def _sheet(self, name: str) -> Sheet:
        return self._table.roster.character_files[self._files[name].file].sheet

    def _hp(self, name: str) -> int:
        return hp.value if (hp := self._sheet(name).hp) else 0

    def _standing(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self._hp(name)]

    def _is_over(self) -> bool:
        return not (any(map(self._hp, self._heroes)) and any(map(self._hp, self._villains)))

    def _can_attack(self, name: str) -> bool:
        return bool(self._hp(name)) and not effect_preventing_attacks(self._sheet(name))

    def _take_turn(self, name: str) -> None:
        sheet = self._sheet(name)
        if sheet.needs_death_saves:
            self._roll(name, DEATH_SAVE)
        if not self._can_attack(name) or (not sheet.villain and self._heal(name)):
            return
        foes = self._standing(self._heroes if sheet.villain else self._villains)
        move = self._tactics[name].best_move(sheet, self._spent[name], len(foes))
        if move and move.spell:
            self._cast(name, move, self._targets(name, move.targets))
        elif move:
            attacks = sheet.multiattack if move.name == MULTIATTACK else [move.name]
            for place, attack in enumerate(attacks):
                if targets := self._targets(name, move.targets):
                    boosts = self._boosts(name, attack, is_first=not place)
                    self._roll(name, attack, versus=targets, effects=boosts)

    def _targets(self, name: str, count: int) -> list[str]:
        if name in self._heroes:
            return sorted(self._standing(self._villains), key=self._hp)[:count]
        heroes = self._standing(self._heroes)
        return self._generator.sample(heroes, min(count, len(heroes)))

    def _boosts(self, name: str, attack: str, *, is_first: bool) -> list[str]:
        sheet, side = self._sheet(name), self._heroes if name in self._heroes else self._villains
        boosts = [
            effect.name
            for effect in sheet.effects
            if is_attack_boost(effect) and (is_first or [*map(str, effect.does)] == ["advantage"])
        ]
        is_usable = boosts and not sheet.attacks[attack].save and self._standing(side)[1:]
        return boosts if is_usable else []

    def _heal(self, name: str) -> bool:
        """Heal oneself or a fallen friend. Return whether that took the turn."""
        sheet = self._sheet(name)
        fallen = [each for each in self._heroes if not self._hp(each) and self._sheet(each).can_act]
        for effect in (each for each in sheet.effects if is_healing(each) and each.uses_left != 0):
            invoking = request("invoke", name, name=effect.name)
            if effect.for_ == "self" and sheet.hp and sheet.hp.value * 2 < (sheet.hp.max or 0):
                self._attempt(invoking, effect.name)
            elif effect.for_ == "ally" and fallen:
                return self._attempt(invoking.giving(friend=fallen[0]), effect.name)
        move = self._tactics[name].healing_spell(sheet, self._spent[name]) if fallen else None
        return bool(move and self._cast(name, move, fallen[:1]))

    def _use_legendary_actions(self, after: str) -> None:
        for name in self._villains:
            if name == after or not self._tactics[name].legendary or not self._can_attack(name):
                continue
            move = self._tactics[name].legendary_move(self._sheet(name))
            if move and (targets := self._targets(name, move.targets)):
                self._attempt(request("legendary", name, name=move.name, versus=targets), move.name)

    def _cast(self, name: str, move: Move, targets: list[str]) -> bool:
        self._spent[name].update(filter(None, [move.cost]))
        return self._attempt(request("cast", name, spell=move.name, targets=targets), move.name)

    def _roll(self, name: str, check: str, **values: object) -> bool:
        return self._attempt(request("roll", name, check=check, **values), check)

    def _roll_saves(self, saves: Iterable[FollowUpSave]) -> None:
        for save in saves:
            with suppress(Refusal):  # An earlier save may have ended the need for this one.
                asked = save.roll_request._replace(character=save.character.name)
                self._follow_up(self._table.perform(asked))

    def _attempt(self, asked: Request, label: str) -> bool:
        """Perform a request and what follows from it. A refusal is noted, for the report."""
        try:
            result = self._table.perform(asked)
        except Refusal:
            self._refused.add((str(asked.character), label))
            return False
        self._follow_up(result)
        return True

    def _follow_up(self, result: Any) -> None:
        results = result.rolls if isinstance(result, GroupRoll) else [result]
        final = [self._rescue(each) if isinstance(each, RollResult) else each for each in results]
        self._roll_saves(save for each in final for save in getattr(each, "follow_ups", ()))
        self._has_drop = self._has_drop or any(
            not (self._hp(name) or self._files[name].sheet.is_at_zero_hp) for name in self._heroes
        )

    def _rescue(self, roll: RollResult) -> Any:
        """Turn a failure into a pass, with a hero's own tokens or with Legendary Resistance."""
        if roll.passed is not False or roll.is_closed:
            return roll
        name, sheet = roll.character.name, roll.character.sheet
        with suppress(Refusal):  # Some failures cannot be changed, such as a natural 1.
            if not sheet.villain and roll.spendable >= max(1, (roll.dc or 0) - (roll.total or 0)):
                return self._table.perform(request("spend", name, amount="pass"))
            if sheet.features and sheet.features.legendary_resistance_left:
                return self._table.perform(request("legendary_resistance", name))
        return roll


def _die_steps(sheet: Sheet) -> int:
    return sum(map(DIE_SIZES.index, sheet.all_dice.values()))

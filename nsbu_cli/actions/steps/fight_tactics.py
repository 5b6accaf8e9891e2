"""What a character chooses to do in a forecast. docs/preparing.md states these tactics."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from nsbu_cli.actions.steps.casting import as_cast_by
from nsbu_cli.rules.book.spells import Spell, find_spell
from nsbu_cli.rules.sheets.attacks import MULTIATTACK
from nsbu_cli.rules.sheets.damage_notation import parse_damage
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.turn_start import combat_traits

AREA_TARGETS = 2
_SPELLS_WITHOUT_SLOTS = 3
_CONDITION_WEIGHT = 1.5  # So that a ghoul prefers its paralyzing claws to its bite.


class Move(NamedTuple):
    """An attack, a multiattack or a spell that a character could use."""

    name: str
    damage: float  # The average for one target, if everything hits.
    targets: int = 1
    spell: Spell | None = None
    cost: str | None = None  # The key in `Tactics.spell_uses` that it spends.


class Tactics:
    """One character's choices, worked out once for all the fights."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.spell_uses = Counter[str]()
        self.moves = [*self._attacks(), *self._spells()]
        self.legendary = sheet.features.legendary_actions if sheet.features else ()
        self._legendary_only = {
            name for each in self.legendary if each.is_legendary_only for name in each.uses_one_of
        }

    def best_move(self, sheet: Sheet, spent: Counter[str], foes: int) -> Move | None:
        """The available move with the most damage. The first on the sheet wins a tie."""
        moves = [
            move
            for move in self.moves
            if move.damage and move.name not in self._legendary_only
            if self._is_available(move, sheet, spent)
        ]
        return max(moves, key=lambda move: move.damage * min(foes, move.targets), default=None)

    def healing_spell(self, sheet: Sheet, spent: Counter[str]) -> Move | None:
        moves = (move for move in self.moves if move.spell and move.spell.heals)
        return next((move for move in moves if self._is_available(move, sheet, spent)), None)

    def legendary_move(self, sheet: Sheet) -> Move | None:
        """The affordable legendary attack with the most damage for its cost."""
        left = sheet.features.legendary_actions_left if sheet.features else 0
        moves = [
            (move.damage / each.cost, move)
            for each in self.legendary
            for move in self.moves
            if each.cost <= left and move.damage and move.name in each.uses_one_of
            if self._is_available(move, sheet, Counter())
        ]
        return max(moves, key=lambda pair: pair[0])[1] if moves else None

    def unused(self) -> list[str]:
        """The names of what is on the sheet, and these tactics never use."""
        sheet, usable = self._sheet, {m.name for m in self.moves if m.damage or m.spell}
        names = [sheet.ruleset.check_label(name) for name in sheet.attacks if name not in usable]
        for name in self._spell_names():
            names += [] if (spell := find_spell(name)) and spell.name in usable else [name]
        names += [
            effect.name
            for effect in sheet.effects
            if not (effect.does and effect.when != "invoked")
            if not (is_attack_boost(effect) or is_healing(effect))
        ]
        names += [trait for trait in combat_traits(sheet) if not _is_automatic(trait, sheet)]
        names += [
            f"part of {sheet.ruleset.check_label(name)}"
            for name, attack in sheet.attacks.items()
            if attack.more and name in usable
        ]
        if features := sheet.features:
            names += [each.name for each in self.legendary if usable.isdisjoint(each.uses_one_of)]
            names += [*features.other_actions, *features.reactions]
            names += ["part of Multiattack"] if features.multiattack_also else []
        return [*dict.fromkeys(names)]

    def _is_available(self, move: Move, sheet: Sheet, spent: Counter[str]) -> bool:
        if move.cost and spent[move.cost] >= self.spell_uses[move.cost]:
            return False
        attack = sheet.attacks.get(move.name)
        counted = attack and sheet.attacks.get(attack.shares_uses_of or move.name)
        return not counted or counted.uses_left != 0

    def _attacks(self) -> Iterator[Move]:
        sheet, damage = self._sheet, dict[str, float]()
        for name, attack in sheet.attacks.items():
            saves = [*filter(None, [attack.save, attack.then])]
            damage[name] = _average(attack.damage) + sum(_average(save.damage) for save in saves)
            damage[name] *= _CONDITION_WEIGHT if any(save.condition for save in saves) else 1
        if sheet.multiattack:
            yield Move(MULTIATTACK, sum(damage[name] for name in sheet.multiattack))
        for name, attack in sheet.attacks.items():
            if not find_spell(name):
                yield Move(name, damage[name], AREA_TARGETS if attack.save else 1)

    def _spell_names(self) -> list[str]:
        casting = self._sheet.spellcasting
        return [*casting.spells, *casting.per_day] if casting else []

    def _spells(self) -> Iterator[Move]:
        sheet, casting = self._sheet, self._sheet.spellcasting
        slots = casting.slots if casting else {}
        per_day = casting.per_day if casting else {}
        daily = {found.name: per_day[name] for name in per_day if (found := find_spell(name))}
        self.spell_uses.update(slots or {"any": _SPELLS_WITHOUT_SLOTS})
        known = filter(None, map(find_spell, [*sheet.attacks, *self._spell_names()]))
        for listed in {each.name: each for each in known}.values():
            if not (listed.damage or listed.heals) or listed.lingers:
                continue
            spell = as_cast_by(sheet, listed)
            cost = None if spell.level == 0 else str(spell.level) if slots else "any"
            if spell.name in daily:
                cost, self.spell_uses[spell.name] = spell.name, daily[spell.name]
            targets = min(AREA_TARGETS, spell.targets or AREA_TARGETS) if spell.save else 1
            yield Move(spell.name, _average(spell.damage) * (spell.rays or 1), targets, spell, cost)


def is_attack_boost(effect: Effect) -> bool:
    """Whether it is a free, unlimited effect to invoke on attacks, such as Sneak Attack."""
    is_free = effect.when == "invoked" and not effect.price and effect.uses is None
    return is_free and bool(effect.does) and "attacks" in effect.on


def is_healing(effect: Effect) -> bool:
    return effect.when == "invoked" and effect.gives_hp and not effect.price


def _is_automatic(trait: str, sheet: Sheet) -> bool:
    applied = ("Legendary Resistance", "Regeneration", *(effect.name for effect in sheet.effects))
    return trait.startswith(applied)


def _average(damage: str) -> float:
    parts = parse_damage(damage) if damage else ()
    dice = [size for part in parts for size in part.dice]
    return sum(p.flat_bonus for p in parts) + sum(s + (1 if s > 0 else -1) for s in dice) / 2

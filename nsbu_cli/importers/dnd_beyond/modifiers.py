"""Evaluating a D&D Beyond character's modifiers, and calculating ability scores from them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.importers.dnd_beyond.schema import BeyondCharacter, Modifier, Stat
from nsbu_cli.importers.shared.imported_character import (
    SCORE_CAP,
    ChecksByIssue,
    default_ability_score,
)
from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.sheets.ability_scores import ability_modifier

ABILITY_BY_ID: dict[int | None, str] = dict(enumerate(ABILITIES, 1))
PROFICIENCY_BONUS, ATTUNED_ITEMS = 1, 2  # The values of `bonusTypes`.
_BONUSES = ("bonus", "stacking-bonus")
_NOT_A_BONUS = {"advantage", "disadvantage", "immunity", "resistance"}
# A restriction is free text. These distinguish a note about a cap from a real condition.
_CAP_NOTE = re.compile(r"max|higher|greater|already", re.IGNORECASE)
_CIRCUMSTANCE = re.compile(r"\b(while|when|during|until|only|for (\d|an?\b|one\b))", re.IGNORECASE)
_NAMED_CAP = re.compile(r"max\D{0,40}\b([23]\d)\b", re.IGNORECASE)
_RAISED_CAP = re.compile(r"\+(\d) to\D{0,20}max", re.IGNORECASE)


class ModifierEvaluator:
    def __init__(self, character: BeyondCharacter, doubts: ChecksByIssue) -> None:
        self._character = character
        self._doubts = doubts
        self.by_subject: dict[str, list[Modifier]] = defaultdict(list)
        for mod in character.active_modifiers():
            if mod.type not in _NOT_A_BONUS:
                self.by_subject[mod.sub_type].append(mod)
        self.ability_modifiers: dict[str, int] = {}  # Empty while the scores are worked out.
        self.ability_modifiers = {
            name: ability_modifier(self._score(n)) for n, name in enumerate(ABILITIES, 1)
        }
        if replaced := {mod.sub_type[:3] for mod in character.replaced_increases}:
            reason = "The file has the race's increases and your own in their place. Yours count."
            doubts[reason] = list(replaced)

    def unconditional(self, subject: str, *checks: str) -> Iterator[Modifier]:
        for mod in self.by_subject[subject]:
            if _is_situational(mod):
                self._warn_skipped(mod, checks, f"it has a condition, {quoted(mod.restriction)}")
            else:
                yield mod

    def amount(self, mod: Modifier, *checks: str, kinds: Iterable[str] = _BONUSES) -> int:
        size = self._modifier_value(mod, checks)
        if mod.dice:
            dice = mod.dice.get("diceString") if isinstance(mod.dice, dict) else mod.dice
            self._warn_skipped(mod, checks, f"it is dice, {quoted(dice)}")
        elif mod.type not in kinds or size is None:
            self._warn_skipped(mod, checks, "nsbu cannot tell its size")
        else:
            return size
        return 0

    def _modifier_value(self, mod: Modifier, checks: Iterable[str]) -> int | None:
        """Return a modifier's value, or None if unknown. Proficiency is counted separately."""
        if mod.bonus_types:
            is_about_checks = not mod.sub_type.endswith(("-score", "proficiency-bonus"))
            if not (is_about_checks and {*mod.bonus_types} <= {PROFICIENCY_BONUS, ATTUNED_ITEMS}):
                return None
            attuned = self._character.attuned_item_count * (ATTUNED_ITEMS in mod.bonus_types)
            return attuned + (try_parse_int(mod.value) or 0)
        if mod.value is not None:
            return try_parse_int(mod.value)
        ability = ABILITY_BY_ID.get(mod.stat_id, "")
        size = self.ability_modifiers.get(ability)
        if size is None or size >= 1 or mod.sub_type == "initiative":
            return size
        if (ability, mod.sub_type) == ("cha", "saving-throws"):
            return 1  # A paladin's aura gives at least +1.
        self._doubts[f"A feature adds {ability}, {size:+}, but may give at least +1."] += checks
        return size

    def _score(self, number: int) -> int:
        ability, character = ABILITY_BY_ID[number], self._character

        def own(stats: list[Stat]) -> int | None:
            return next((stat.value for stat in stats if stat.id == number), None)

        if override := own(character.override_stats):
            return override
        if (base := own(character.stats)) is None:
            base = default_ability_score(ability, self._doubts)
        mods = list(self.unconditional(f"{ABILITIES[ability]}-score", ability))
        score = self._apply_score_increases(
            number, base, [mod for mod in mods if mod.type != "set"]
        )
        set_to = [self.amount(mod, ability, kinds=["set"]) for mod in mods if mod.type == "set"]
        return max([score + (own(character.bonus_stats) or 0), *set_to])

    def _apply_score_increases(self, number: int, base: int, increases: list[Modifier]) -> int:
        ability, raised, with_own_cap = ABILITY_BY_ID[number], base, []
        for mod in increases:
            if named := _NAMED_CAP.search(mod.restriction):
                with_own_cap.append((int(named[1]), self.amount(mod, ability)))
            else:
                raised += self.amount(mod, ability)
        maximums = self.by_subject["ability-score-maximum"]
        # A higher cap may be recorded twice: as a modifier, and in the increase's restriction.
        cap = SCORE_CAP + max(
            sum(
                try_parse_int(mod.value) or 0
                for mod in maximums
                if mod.type in _BONUSES and mod.stat_id == number
            ),
            sum(int(by[1]) for mod in increases if (by := _RAISED_CAP.search(mod.restriction))),
        )
        score = min(raised, cap)
        if raised > cap and (base > cap or any(mod.restriction for mod in increases)):
            reason = f"A {ABILITIES[ability]} score of {raised} was capped at {cap}."
            self._doubts[reason] = [ability]
        for own_cap, amount in sorted(with_own_cap):
            score = max(score, min(score + amount, own_cap))
        return score

    def _warn_skipped(self, mod: Modifier, checks: Iterable[str], why: str) -> None:
        size = "" if try_parse_int(mod.value) is None else f" of {try_parse_int(mod.value)}"
        what = quoted(f"{mod.type} to {mod.sub_type}")
        self._doubts[f"Left out {what}{size}: {why}."] += checks


def _is_situational(mod: Modifier) -> bool:
    words = mod.restriction.strip()
    if not words or mod.type == "proficiency":
        return False
    may_be_a_note = mod.sub_type.endswith("-score") or mod.type.startswith("half-proficiency")
    return not (may_be_a_note and _CAP_NOTE.search(words) and not _CIRCUMSTANCE.search(words))

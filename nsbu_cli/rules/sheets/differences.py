"""Comparing two versions of a sheet, to list the changed values for the log."""

from collections import Counter
from typing import NamedTuple

from nsbu_cli.rules.games.ruleset import HOUSE_RULE_PARSERS
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.sheet import Sheet

JsonScalar = bool | int | str | None


class Difference(NamedTuple):
    """One value that changed. `key` says which, in a field that holds several."""

    field: str
    key: str | None
    before: JsonScalar
    after: JsonScalar

    def reversed(self) -> "Difference":
        return self._replace(before=self.after, after=self.before)


def diff_sheets(before: Sheet | None, after: Sheet) -> list[Difference]:
    """Every value that differs between two sheets. No `before` means a new character."""
    if before is None:
        return [Difference("character", None, None, after.name)]
    duplicate_names = _duplicate_effect_names(before) | _duplicate_effect_names(after)
    old, new = _flatten(before, duplicate_names), _flatten(after, duplicate_names)
    if after.villain and not after.can_act:  # That it lies prone goes without saying.
        old["effects", "Prone"] = new["effects", "Prone"] = None
    return [
        Difference(*key, old.get(key), new.get(key))
        for key in new | old
        if old.get(key) != new.get(key) and (key[0] not in ("used", "lasts") or key in new)
    ]


def _flatten(sheet: Sheet, duplicate_names: set[str]) -> dict[tuple[str, str | None], JsonScalar]:
    flat: dict[tuple[str, str | None], JsonScalar] = {("name", None): sheet.name}
    flat |= {("dice", die): f"d{size}" for die, size in sheet.all_dice.items()}
    flat |= {("checks", check): die for check, die in sheet.checks.items()}
    flat |= {
        ("bonuses", check): bonus
        for check, bonus in (sheet.check_bonuses | sheet.bonuses).items()
        if bonus or check in sheet.ruleset.checks or check in sheet.ruleset.dice
    }
    flat |= {("attacks", name): str(attack) for name, attack in sheet.attacks.items()}
    for field in ("resists", "immune", "vulnerable"):
        flat[field, None] = ", ".join(getattr(sheet, field)) or None
    flat["hit_die", None] = sheet.hit_die and f"d{sheet.hit_die}"
    if casting := sheet.spellcasting:
        flat["spellcasting", None] = f"{casting.ability}, DC {casting.dc}, {casting.bonus:+}"
    flat["multiattack", None] = ", ".join(sheet.multiattack) or None
    flat["level", None] = sheet.training and sheet.training.level
    saves = _describe_death_saves(sheet)
    public_saves = _describe_death_saves(sheet.without_secret_saves)
    flat["death_saves", None] = public_saves
    flat["held", "death saves"] = None if saves == public_saves else saves
    flat |= {("mastery", die): level for die, level in sheet.mastery.items()}
    for field in ("tokens", "stress", "injury", "out", "sessions_played", "catchphrase"):
        flat[field, None] = getattr(sheet, field)
    for consequence in sheet.consequences:
        kind = "permanent" if consequence.permanent else "temporary"
        flat["consequences", consequence.text] = kind
    owned = Counter(purchase.name for purchase in sheet.purchases)
    flat |= {("purchases", name): count for name, count in owned.items()}
    flat |= {("house_rules", name): getattr(sheet.ruleset, name) for name in HOUSE_RULE_PARSERS}
    for effect in sheet.effects:
        key = effect.name
        if key in duplicate_names:
            key += f" on {', '.join(effect.on) or 'any check'}"
        flat["effects", key] = ", ".join(map(str, effect.does)) or "a note"
        flat["used", key] = effect.used or None
        flat["lasts", key] = _describe_duration(effect)
    flat["held", "tokens"] = sheet.held.tokens or None
    flat |= {("held", f"{die} die"): f"d{size}" for die, size in sheet.held.dice.items()}
    flat |= {("counters", name): str(count) for name, count in sheet.counters.items()}
    flat["villain", None], flat["away", None] = sheet.villain or None, sheet.away or None
    flat["matches_heroes", None] = sheet.matches_heroes or None
    return flat


def _describe_duration(effect: Effect) -> str | None:
    if effect.ends_in_round:
        return f"into round {effect.ends_in_round}"
    if effect.ends_at:
        return "into the first round, once turns start"
    return effect.rounds_in_words


def _describe_death_saves(sheet: Sheet) -> str | None:
    if sheet.is_stable:
        return "stable"
    return str(sheet.death_saves) if any(sheet.death_saves) else None


def _duplicate_effect_names(sheet: Sheet) -> set[str]:
    """Return the names that more than one effect on the sheet has."""
    return {name for name, count in Counter(e.name for e in sheet.effects).items() if count > 1}

"""Collecting imported attacks, and the attack and AC calculations that all formats share."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.name_matching import is_exact_match
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.importers.shared.imported_character import (
    BUILT_IN_CHECK_NAMES,
    ImportIssue,
    slugify_name,
)
from nsbu_cli.importers.shared.uncounted_features import WEAPON, UncountedFeature
from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.sheets.attacks import RESERVED_NAMES, Attack, ForcedSave
from nsbu_cli.rules.sheets.damage_notation import (
    DAMAGE_TYPES,
    DamagePart,
    format_damage,
    normalize_damage,
    parse_damage,
)

# These look like simple damage spells in the data, but are not.
_SPECIAL_SPELLS = {
    *("alter-self", "bestow-curse", "booming-blade", "chaos-bolt", "contact-other-plane"),
    *("control-water", "delayed-blast-fireball", "dream", "earthquake", "ensnaring-strike"),
    *("feeblemind", "glyph-of-warding", "green-flame-blade", "hail-of-thorns", "heat-metal"),
    *("lightning-arrow", "phantasmal-force", "phantasmal-killer", "prismatic-spray"),
    *("prismatic-wall", "shillelagh", "spike-growth", "storm-of-vengeance", "transmute-rock"),
    *("true-strike", "web", "weird"),
}
_NO_NAME_REASON, _TOO_MANY_REASON = (
    "it needs a name of its own",
    f"a sheet can have only {limits.ATTACKS}",
)


def blank_attack_template(*, is_ranged: bool = False, save: str | None = None) -> str:
    """Return a template for entering an attack by hand. `save` is the ability of a forced save."""
    if save is not None:
        return f"{save if save in ABILITIES else 'ABILITY'}-save,N,NdN"
    return "+N,NdN+N" + ",ranged" * is_ranged


class AttackCandidate(NamedTuple):
    """A weapon or a spell, with its attack or the reason why it could not be imported."""

    name: str
    attack: Attack | str
    source: str = WEAPON
    template: str = blank_attack_template()  # Suggested to the user if the import failed.
    omitted: str = ""  # Anything in the file that the attack does not include.


def collect_attacks(
    candidates: Iterable[AttackCandidate],
    taken: Collection[str],
    doubts: list[ImportIssue],
    uncounted: Iterable[UncountedFeature] = (),
) -> dict[str, Attack]:
    """Return the usable attacks by name, in order, and append issues for the rest to `doubts`.

    `taken` has the names of the character's custom checks.
    """
    attacks: dict[str, Attack] = {}
    kinds: dict[str, tuple[str, bool]] = {}
    left_out: dict[str, dict[str, tuple[str, str]]] = {}
    omitted = []
    for candidate in candidates:
        name, attack, word = candidate.name, candidate.attack, slugify_name(candidate.name)
        if attacks.get(word) == attack:
            continue
        is_used = is_exact_match(word, BUILT_IN_CHECK_NAMES) or word in (
            *attacks,
            *taken,
            *RESERVED_NAMES,
        )
        word = "" if is_used else word
        if isinstance(attack, str):
            reason, template = attack, candidate.template
        elif not word or len(attacks) == limits.ATTACKS:
            reason, template = _TOO_MANY_REASON if word else _NO_NAME_REASON, str(attack)
        else:
            attacks[word], kinds[word] = attack, (candidate.source, attack.ranged)
            omitted += [(candidate.omitted, word)] if candidate.omitted else []
            continue
        left_out.setdefault(reason, {})[quoted(name)] = word or "NAME", template
    for reason, names in left_out.items():
        templates = tuple(names.values()) if len(attacks) < limits.ATTACKS else ()
        doubts.append(
            ImportIssue(
                f"Did not add an attack for {format_list(names)}: {reason}.", attacks=templates
            )
        )
    by_reach: dict[tuple[tuple[str, ...], bool], dict[str, None]] = {}
    for what, word in omitted:
        by_reach[(word,), True] = {what: None}
    for each in dict.fromkeys(uncounted):
        if reach := tuple(each.affected_attacks(kinds)):
            by_reach.setdefault((reach, each.is_editable), {})[each.description] = None
    for (reach, is_editable), whats in by_reach.items():
        reason = f"nsbu does not count {format_list(whats)}, which may change {format_list(reach)}."
        templates = tuple((word, _attack_template(attacks[word])) for word in reach if is_editable)
        doubts.append(ImportIssue(reason, attacks=templates))
    return attacks


def _attack_template(attack: Attack) -> str:
    """Return an attack as a template, with N in place of the numbers that may be wrong."""
    damage = attack.save.damage if attack.save else attack.damage
    first, *rest = parse_damage(damage) if damage else [DamagePart("0", "", False)]
    dice = re.sub(r"(^|[+-])[0-9]+$", "", first.sum)
    damage = format_damage([first._replace(sum=f"{dice}+N" if dice else "N"), *rest])
    if save := attack.save:
        return f"{save.check},N,{damage}" + ",no-half" * (not save.is_halved)
    return f"+N,{damage}" + ",ranged" * attack.ranged


def martial_arts_dice(dice: str, size: int) -> str:
    """Return the monk's die if `dice` is blank or one smaller die, and otherwise `dice`."""
    single = re.fullmatch("1d([0-9]{1,2})", dice)
    return f"1d{size}" if not dice or (single and int(single[1]) < size) else dice


def weapon_ability(
    modifiers: Mapping[str, int], *, is_ranged: bool, is_finesse: bool, others: Iterable[str] = ()
) -> str:
    """Return the best ability for a weapon. `others` are extra choices, such as Charisma."""
    own = ["dex", "str"] if is_finesse else ["dex" if is_ranged else "str"]
    return max([*own, *others], key=modifiers.__getitem__)


def damage_part(dice: str, bonus: int, kind: str | None, *, is_magical: bool = False) -> DamagePart:
    """Build a damage part. An unknown type is dropped, and untyped damage is never magical."""
    kind = (kind or "").lower()
    kind = kind if kind in DAMAGE_TYPES else ""
    text = f"{dice}{bonus:+}" if dice and bonus else dice or str(max(0, bonus))
    return DamagePart(text.replace(" ", ""), kind, is_magical and bool(kind))


def format_damage_parts(parts: Iterable[DamagePart]) -> str:
    """Format damage parts as one expression. Raise a Refusal unless they are dice and numbers."""
    return normalize_damage(format_damage(sorted(parts, key=lambda part: not part.type)))


def is_special_spell(word: str) -> bool:
    """Whether a spell's damage is not simply dealt on a hit or a failed save."""
    return word in _SPECIAL_SPELLS or word.endswith("-smite")


def save_dc(proficiency: int, modifier: int) -> int:
    return 8 + proficiency + modifier


def build_save_attack(ability: str, dc: int, damage: str, *, is_halved: bool) -> Attack:
    return Attack(0, "", save=ForcedSave(f"{ability}-save", dc, damage, is_halved))


def armour_class(base: int, dex: int, most_dex: int | None) -> int:
    """Add Dexterity, up to `most_dex`, to a base AC. A limit of 0 also ignores a penalty."""
    if most_dex is None:
        return base + dex
    return base + (min(dex, most_dex) if most_dex else 0)

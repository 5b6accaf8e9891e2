"""Collecting imported attacks, and the attack and AC calculations that all formats share."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import is_exact_match
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.common.value_parsing import parse_int_in_range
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
    *("alter-self", "bestow-curse", "booming-blade", "chaos-bolt", "control-water"),
    *("delayed-blast-fireball", "earthquake", "ensnaring-strike", "feeblemind"),
    *("green-flame-blade", "hail-of-thorns", "heat-metal", "lightning-arrow", "phantasmal-force"),
    *("phantasmal-killer", "prismatic-spray", "prismatic-wall", "shillelagh", "spike-growth"),
    *("storm-of-vengeance", "transmute-rock", "true-strike", "web", "weird"),
}
PHYSICAL = ("bludgeoning", "piercing", "slashing")
COMPLEX_DAMAGE_REASON = "its damage is not simply dealt on a hit or a failed save"
_NO_NAME_REASON = "it needs a name of its own"
_TOO_MANY_REASON = f"a sheet can have only {limits.ATTACKS}"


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


def read_or_report(
    read: Callable[[], int], failure: str, option: str, issues: list[ImportIssue]
) -> int | None:
    """Return `read()`. If it is refused, append an issue that starts with `failure`."""
    try:
        return read()
    except Refusal as refusal:
        issues.append(ImportIssue(f"{failure}: {refusal}.", option=option))
        return None


def collect_attacks(
    candidates: Iterable[AttackCandidate],
    taken: Collection[str],
    issues: list[ImportIssue],
    uncounted: Iterable[UncountedFeature] = (),
) -> dict[str, Attack]:
    """Return the usable attacks by name, in order, and append issues for the rest to `issues`.

    `taken` has the names of the character's custom checks.
    """
    attacks: dict[str, Attack] = {}
    kinds: dict[str, tuple[str, bool]] = {}
    left_out: dict[str, dict[str, tuple[str, str]]] = {}
    # The features that are not counted, by the attacks they affect and whether an edit can help.
    omitted: dict[tuple[tuple[str, ...], bool], dict[str, None]] = defaultdict(dict)
    reserved = (*taken, *RESERVED_NAMES)
    for candidate in candidates:
        name, attack, word = candidate.name, candidate.attack, slugify_name(candidate.name)
        if attacks.get(word) == attack:
            continue
        if word in (*attacks, *reserved) or is_exact_match(word, BUILT_IN_CHECK_NAMES):
            word = ""
        if isinstance(attack, str):
            reason, template = attack, candidate.template
        elif not word or len(attacks) == limits.ATTACKS:
            reason, template = _TOO_MANY_REASON if word else _NO_NAME_REASON, str(attack)
        else:
            attacks[word], kinds[word] = attack, (candidate.source, attack.ranged)
            if candidate.omitted:
                omitted[(word,), True][candidate.omitted] = None
            continue
        left_out.setdefault(reason, {})[quoted(name)] = word or "NAME", template
    for reason, names in left_out.items():
        templates = tuple(names.values()) if len(attacks) < limits.ATTACKS else ()
        message = f"Did not add an attack for {format_list(names)}: {reason}."
        issues.append(ImportIssue(message, attacks=templates))
    for each in dict.fromkeys(uncounted):
        if affected := tuple(each.affected_attacks(kinds)):
            omitted[affected, each.is_editable][each.description] = None
    for (words, is_editable), features in omitted.items():
        message = f"nsbu does not count {format_list(features)}, which may change "
        templates = tuple((word, _attack_template(attacks[word])) for word in words if is_editable)
        issues.append(ImportIssue(f"{message}{format_list(words)}.", attacks=templates))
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


def build_attack_roll(bonus: int, damage: str, *, is_ranged: bool) -> Attack:
    return Attack(parse_int_in_range(bonus, limits.BONUS, "its bonus"), damage, ranged=is_ranged)


def build_save_attack(ability: str, dc: object, damage: str, *, is_halved: bool) -> Attack:
    dc = parse_int_in_range(dc, limits.DC, "its DC")
    return Attack(0, "", save=ForcedSave(f"{ability}-save", dc, damage, is_halved))


def armour_class(base: int, dex: int, max_dex: int | None) -> int:
    """Add Dexterity, up to `max_dex`, to a base AC. A limit of 0 also ignores a penalty."""
    if max_dex is None:
        return base + dex
    return base + (min(dex, max_dex) if max_dex else 0)

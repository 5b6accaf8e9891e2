"""What a character fights with, and the arithmetic of it that all formats share."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from nsbu_cli.importers.common import TAKEN, Doubt, check_word
from nsbu_cli.rules.sheets.attacks import RESERVED_NAMES, Attack, Save
from nsbu_cli.rules.sheets.damage_text import DAMAGE_TYPES, Part, read_damage, written
from nsbu_cli.words import limits
from nsbu_cli.words.names import is_whole_name
from nsbu_cli.words.text import listed, quoted

_CANTRIPS_GROW_AT = (5, 11, 17)
# By their data, these would pass for spells that simply deal their damage.
_SPECIAL_SPELLS = {
    *("alter-self", "bestow-curse", "booming-blade", "chaos-bolt", "contact-other-plane"),
    *("control-water", "delayed-blast-fireball", "dream", "earthquake", "ensnaring-strike"),
    *("feeblemind", "glyph-of-warding", "green-flame-blade", "hail-of-thorns", "heat-metal"),
    *("lightning-arrow", "phantasmal-force", "phantasmal-killer", "prismatic-spray"),
    *("prismatic-wall", "shillelagh", "spike-growth", "storm-of-vengeance", "transmute-rock"),
    *("true-strike", "web", "weird"),
}
_NO_NAME, _NO_ROOM = "it needs a name of its own", f"a sheet holds {limits.ATTACKS}"


class Candidate(NamedTuple):
    """A weapon or a spell: its attack, or else why nsbu cannot make one."""

    name: str
    attack: Attack | str


def named_attacks(
    candidates: Iterable[Candidate], taken: Collection[str], doubts: list[Doubt]
) -> dict[str, Attack]:
    """In the order given, and once each. `taken` are the character's own checks."""
    attacks: dict[str, Attack] = {}
    left_out: dict[str, dict[str, None]] = {}
    for name, attack in candidates:
        word = check_word(name)
        if attacks.get(word) == attack:
            continue
        if isinstance(attack, str):
            reason = attack
        elif not word or is_whole_name(word, TAKEN) or word in (*attacks, *taken, *RESERVED_NAMES):
            reason = _NO_NAME
        elif len(attacks) == limits.ATTACKS:
            reason = _NO_ROOM
        else:
            attacks[word] = attack
            continue
        left_out.setdefault(reason, {})[quoted(name)] = None
    for reason, names in left_out.items():
        doubts.append(Doubt(f"Made no attack of {listed(names)}: {reason}.", is_an_attack=True))
    return attacks


def weapon_ability(
    modifiers: Mapping[str, int], *, is_ranged: bool, is_finesse: bool, others: Iterable[str] = ()
) -> str:
    """The best of those that the weapon allows. `others` are such as a warlock's Charisma."""
    own = ["dex", "str"] if is_finesse else ["dex" if is_ranged else "str"]
    return max([*own, *others], key=modifiers.__getitem__)


def damage_part(dice: str, bonus: int, kind: str | None, *, is_magical: bool = False) -> Part:
    """A kind that is none of the thirteen is left off. Only a type can be marked as magical."""
    kind = (kind or "").lower()
    kind = kind if kind in DAMAGE_TYPES else ""
    text = f"{dice}{bonus:+}" if dice and bonus else dice or str(max(0, bonus))
    return Part(text.replace(" ", ""), kind, is_magical and bool(kind))


def damage_text(parts: Iterable[Part]) -> str:
    """Refuses what is not plain dice and numbers."""
    return read_damage(written(sorted(parts, key=lambda part: not part.type)))


def is_special_spell(word: str) -> bool:
    """Whether its damage is dealt otherwise than on a hit or a failed save."""
    return word in _SPECIAL_SPELLS or word.endswith("-smite")


def cantrip_steps(level: int) -> int:
    """How often a cantrip has gained a die."""
    return sum(level >= step for step in _CANTRIPS_GROW_AT)


def save_dc(proficiency: int, modifier: int) -> int:
    return 8 + proficiency + modifier


def save_action(ability: str, dc: int, damage: str, *, is_halved: bool) -> Attack:
    return Attack(0, "", save=Save(f"{ability}-save", dc, damage, is_halved))


def armour_class(base: int, dex: int, most_dex: int | None) -> int:
    """`most_dex` is 0 for heavy armour, on which a low Dexterity costs nothing either."""
    if most_dex is None:
        return base + dex
    return base + (min(dex, most_dex) if most_dex else 0)

"""Finding the features that may change an attack, and the attacks that each may change.

An export rarely says this in its data, so it is read from the feature's description. That also
works for a feature that nsbu has never seen.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.importers.shared.imported_character import plain_prose

WEAPON, UNARMED, CANTRIP, SPELL = "weapon", "unarmed", "cantrip", "spell"

# These are also found where the description is missing or translated.
_KNOWN = {
    "agonizing-blast": "cantrip",
    "alchemical-savant": "spell",
    "arcane-firearm": "spell",
    "archery": "ranged weapon",
    "dueling": "melee weapon",
    "elemental-affinity": "spell",
    "empowered-evocation": "spell",
    "hex-warrior": "weapon",
    "improved-divine-smite": "melee weapon",
    "lifedrinker": "weapon",
    "martial-arts": "unarmed, melee weapon",
    "pact-of-the-blade": "melee weapon",
    "potent-cantrip": "cantrip",
    "potent-spellcasting": "cantrip",
    "radiant-soul": "spell",
    "radiant-strikes": "unarmed, melee weapon",
}
_A_NUMBER = re.compile(
    r"(attack|damage) (rolls?|dic?e)|\b(to (\S+ ){0,3}|normal )damage(?! bonus)|spell save dc"
)
_CHANGES_IT = re.compile(r"\b(adds?|bonus (to|of|equal)|instead of|in place of|increases?)\b")
_MORE_DAMAGE = re.compile(r"\b(deals?|takes?) (an )?(extra|additional) .{0,60}damage")
_CHANGES_THE_DICE = re.compile(r"critical hit on a roll|\b1 (or 2 )?on a damage die")
_NOT_EVERY_ATTACK = re.compile(
    r"\b(once (per|on|during|within)|expend|spend|forgo|reaction|minutes?|against you"
    r"|(as an?|use an?|use your|this) (bonus )?action|score a critical hit with"
    r"|(first|second|next) (time|turn|attack|target|creature))\b"
)


class Uncounted(NamedTuple):
    """Something that nsbu has not counted in any attack."""

    what: str
    scope: str  # Words that name the attacks or their kind. With neither, it may change any.
    is_editable: bool = True  # False for a condition or a rule about dice: a sheet holds neither.

    def reach(self, kinds: Mapping[str, tuple[str, bool]]) -> list[str]:
        """`kinds` has each attack's source, and whether it is ranged."""
        words = re.sub(r"[\W_]+", " ", self.scope)
        named = [name for name in kinds if re.search(rf"\b{name.replace('-', ' ')}s?\b", words)]
        sources = {each for each in (WEAPON, UNARMED, CANTRIP, SPELL) if each in words}
        if SPELL in sources:
            sources.add(CANTRIP)
        if not (sources or named):
            sources = {WEAPON, UNARMED, CANTRIP, SPELL}
        only = {word == "ranged" for word in re.findall(r"\b(?:melee|ranged)\b", words)}
        return [
            name
            for name, (source, is_ranged) in kinds.items()
            if name in named or (source in sources and (not only or is_ranged in only))
        ]


def is_named(word: str, *names: str) -> bool:
    """Whatever stands around it, as in 'Invocations: Agonizing Blast (Eldritch Blast)'."""
    return any(f"-{word}-" in f"-{'-'.join(re.findall('[a-z]+', name.lower()))}-" for name in names)


def uncounted_feature(name: str, description: object, identifier: str = "") -> Uncounted | None:
    """None unless it may change every use of an attack. One with a cost or a limit does not."""
    for word, scope in _KNOWN.items():
        if is_named(word, name, identifier):
            return Uncounted(quoted(name), scope)
    text = plain_prose(description).partition("foundry note")[0]
    lasting = [each for each in text.split(".") if not _NOT_EVERY_ATTACK.search(each)]
    if sentences := [each for each in lasting if _changes_a_number(each)]:
        return Uncounted(quoted(name), " ".join(sentences))
    if sentences := [each for each in lasting if _CHANGES_THE_DICE.search(each)]:
        return Uncounted(quoted(name), " ".join(sentences), is_editable=False)
    return None


def _changes_a_number(sentence: str) -> bool:
    is_changed = _A_NUMBER.search(sentence) and _CHANGES_IT.search(sentence)
    return bool(is_changed or _MORE_DAMAGE.search(sentence))

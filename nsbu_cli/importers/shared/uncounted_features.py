"""Finding the features that may change an attack, and the attacks that each may change.

An export rarely says this in its data, so it is read from the feature's description. That also
works for a feature that nsbu has never seen.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.importers.shared.imported_character import html_to_plain_text

WEAPON, UNARMED, CANTRIP, SPELL = "weapon", "unarmed", "cantrip", "spell"

# These are also found where the description is missing or translated.
_KNOWN_FEATURE_SCOPES = {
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
_ATTACK_STAT_PHRASE = re.compile(
    r"(attack|damage) (rolls?|dic?e)|\b(to (\S+ ){0,3}|normal )damage(?! bonus)|spell save dc"
)
_MODIFYING_PHRASE = re.compile(r"\b(adds?|bonus (to|of|equal)|instead of|in place of|increases?)\b")
_EXTRA_DAMAGE_PHRASE = re.compile(r"\b(deals?|takes?) (an )?(extra|additional) .{0,60}damage")
_CHANGES_THE_DICE = re.compile(r"critical hit on a roll|\b1 (or 2 )?on a damage die")
_LIMITED_USE_PHRASE = re.compile(
    r"\b(once (per|on|during|within)|expend|spend|forgo|reaction|minutes?|against you"
    r"|(as an?|use an?|use your|this) (bonus )?action|score a critical hit with"
    r"|(first|second|next) (time|turn|attack|target|creature))\b"
)


class UncountedFeature(NamedTuple):
    """A feature that may change attacks, and that no imported attack includes."""

    description: str
    # Text that names the attacks or their kind. If it names neither, any may be affected.
    scope: str
    is_editable: bool = True  # False for a condition or a dice rule, which a sheet cannot store.

    def affected_attacks(self, kinds: Mapping[str, tuple[str, bool]]) -> list[str]:
        """Return the attacks in scope. `kinds` has each one's source, and whether it is ranged."""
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


def name_contains(word: str, *names: str) -> bool:
    """Whether any name has the slug as whole words, as in 'Invocations: Agonizing Blast (1)'."""
    return any(f"-{word}-" in f"-{'-'.join(re.findall('[a-z]+', name.lower()))}-" for name in names)


def detect_uncounted_feature(
    name: str, description: object, identifier: str = ""
) -> UncountedFeature | None:
    """Return the feature if it may change every use of an attack. Limited-use ones give None."""
    for word, scope in _KNOWN_FEATURE_SCOPES.items():
        if name_contains(word, name, identifier):
            return UncountedFeature(quoted(name), scope)
    text = html_to_plain_text(description).partition("foundry note")[0]
    lasting = [each for each in text.split(".") if not _LIMITED_USE_PHRASE.search(each)]
    if sentences := [each for each in lasting if _changes_attack_stat(each)]:
        return UncountedFeature(quoted(name), " ".join(sentences))
    if sentences := [each for each in lasting if _CHANGES_THE_DICE.search(each)]:
        return UncountedFeature(quoted(name), " ".join(sentences), is_editable=False)
    return None


def _changes_attack_stat(sentence: str) -> bool:
    is_changed = _ATTACK_STAT_PHRASE.search(sentence) and _MODIFYING_PHRASE.search(sentence)
    return bool(is_changed or _EXTRA_DAMAGE_PHRASE.search(sentence))

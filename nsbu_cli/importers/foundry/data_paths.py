"""The data paths of a Foundry actor's bonuses. Canonical paths are those of dnd5e 2 to 5."""

import re
from functools import lru_cache

from nsbu_cli.importers.shared.imported_character import ABILITY_CHECKS, ABILITY_OF
from nsbu_cli.rules.games.definitions import ABILITIES, SAVES, SKILLS

SKILL_KEYS = {skill: skill[:3] for skill in SKILLS} | {
    "intimidation": "itm",
    "perception": "prc",
    "performance": "prf",
    "sleight-of-hand": "slt",
}
_MOVED_IN_6 = {
    "bonuses.abilities.*": "rolls.ability.*.bonus",
    "abilities.*.bonuses.*": "abilities.*.*.roll.bonus",
    "skills.*.bonuses.check": "skills.*.roll.bonus",
    "tools.*.bonuses.check": "tools.*.roll.bonus",
    "attributes.init.bonus": "attributes.init.roll.bonus",
    "attributes.death.bonuses.save": "attributes.death.roll.bonus",
    "bonuses.*.attack": "rolls.attack.*.bonus",
    "bonuses.*.damage": "rolls.damage.*.bonus",
}
_CANONICAL_BY_V6_PATH = {new: usual for usual, new in _MOVED_IN_6.items()}
_KINDS_OF_ROLL = {"check": ABILITY_CHECKS, "save": SAVES, "skill": SKILLS, "d20": ABILITY_OF}
_CHECK_BONUS_PATH = re.compile(
    r"(abilities|skills|tools|bonuses\.abilities|rolls\.(ability|d20)|attributes\.(init|prof))\b"
)
_COMBAT_PATH = re.compile(
    r"attributes\.(ac|hp\.(max|bonuses))\b|traits\.(d[rivm]|ci)\b"
    r"|bonuses\.(?!abilities|heal)|(rolls\.)?(attack|damage)\b|abilities\.\w+\.bonuses\.attack"
)
_IGNORED_PATH = re.compile(r".*\.(passive|dc|max|min|mode|attack(\..*)?)")


def canonical_path(key: str) -> str:
    path = re.sub(r"^(system|data)\.", "", key.strip())
    return _translate_path(path, _CANONICAL_BY_V6_PATH)


@lru_cache(maxsize=512)
def v6_path(path: str) -> str:
    return _translate_path(path, _MOVED_IN_6)


def shared_bonus_paths(kind: str, part: str) -> list[str]:
    """Return the paths of the attack or damage (`part`) bonuses that several attack kinds share.

    All but the first are keys of the module Dynamic Active Effects.
    """
    group = "weapon" if kind.endswith("wak") else "spell"
    every = "All-Attacks" if part == "attack" else "All-Damage"
    return [f"rolls.{part}.bonus", f"bonuses.{group}.{part}", f"bonuses.{every}"]


def affects_check_bonuses(path: str) -> bool:
    """Whether a path affects a check bonus. In dnd5e 6, a kind of roll is itself an effect key."""
    is_near = path in _KINDS_OF_ROLL or _CHECK_BONUS_PATH.match(path)
    return bool(is_near) and not _IGNORED_PATH.fullmatch(path)


def affects_combat(path: str) -> bool:
    return bool(_COMBAT_PATH.match(path)) and not path.endswith((".mode", ".cover"))


def affects_attacks(path: str) -> bool:
    return affects_combat(path) and not path.startswith(("attributes.", "traits."))


def checks_affected_by(path: str) -> list[str]:
    """Return the checks that a change to this path is likely to affect."""
    group, name, *_ = *path.split("."), ""
    if group == "skills":
        return [skill for skill, key in SKILL_KEYS.items() if key == name]
    if group == "attributes":
        return ["initiative"] if name == "init" else list(ABILITY_OF)
    if group in ("bonuses", "rolls", *_KINDS_OF_ROLL):
        return list(next((on for kind, on in _KINDS_OF_ROLL.items() if kind in path), ABILITY_OF))
    if name not in ABILITIES:
        return []
    if "save" in path or "proficient" in path:
        return [f"{name}-save"]
    return [c for c in ABILITY_CHECKS if ABILITY_OF[c] == name] if "check" in path else [name]


def _translate_path(path: str, moves: dict[str, str]) -> str:
    for old, new in moves.items():
        if found := re.fullmatch(re.escape(old).replace(r"\*", r"([^.]+)"), path):
            return new.replace("*", "{}").format(*found.groups())
    return path

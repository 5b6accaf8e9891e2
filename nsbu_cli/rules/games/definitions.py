"""The rulesets of the three games: 5e, Flux and classic. Add a similar game here."""

from collections.abc import Iterable

from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.name_matching import Spellings, identity_spellings, resolve_name
from nsbu_cli.rules.games.ruleset import FinaleThreshold, GameTerminology, InjuryLevel, Ruleset

ABILITIES = {
    "str": "strength",
    "dex": "dexterity",
    "con": "constitution",
    "int": "intelligence",
    "wis": "wisdom",
    "cha": "charisma",
}
SAVES = {f"{ability}-save": ability for ability in ABILITIES}
SKILLS = {
    "athletics": "str",
    **dict.fromkeys(["acrobatics", "sleight-of-hand", "stealth"], "dex"),
    **dict.fromkeys(["arcana", "history", "investigation", "nature", "religion"], "int"),
    **dict.fromkeys(["animal-handling", "insight", "medicine", "perception", "survival"], "wis"),
    **dict.fromkeys(["deception", "intimidation", "performance", "persuasion"], "cha"),
}

# What each check of any game is for. Each follows the words "Roll it to".
CHECK_USES = {
    "str": "lift, push or break something",
    "dex": "move quickly or precisely",
    "con": "endure pain, hunger or a long march",
    "int": "remember or work something out",
    "wis": "notice something, or trust your instincts",
    "cha": "impress or influence someone",
    "initiative": "find your place in the turn order",
    "athletics": "climb, jump, swim or wrestle",
    "acrobatics": "keep your balance, tumble or slip free",
    "sleight-of-hand": "pick a pocket or hide a small object",
    "stealth": "hide or move unheard",
    "arcana": "know about magic",
    "history": "know about the past",
    "investigation": "search for clues and work out what they mean",
    "nature": "know about plants, animals and the weather",
    "religion": "know about gods and rites",
    "animal-handling": "calm or control an animal",
    "insight": "tell what someone feels, or whether they are lying",
    "medicine": "treat a wound or recognize an illness",
    "perception": "see, hear or smell something hidden",
    "survival": "follow tracks, or find food and shelter",
    "deception": "tell a convincing lie",
    "intimidation": "frighten someone into obeying",
    "performance": "entertain an audience",
    "persuasion": "win someone over honestly",
    "arcane": "use or understand magic",
    **dict.fromkeys(["fight", "brawl"], "punch, kick or wrestle"),
    "hot": "charm, persuade or scare someone",
    "med": "treat a wound, or survive in the wild",
    **dict.fromkeys(["pilot", "drive"], "handle any vehicle"),
    "stunts": "leap, climb or do something daring",
    "tech": "use, fix or hack a machine",
    "tough": "take a hit without being injured",
    "weapons": "attack with anything that you can hold",
    "wits": "notice or know something",
    "sneak": "go unseen and unheard",
}

_ATTACK_SKILLS = ("fight", "brawl", "weapons")

FIFTH_EDITION = Ruleset(
    name="5e",
    title="Never Stop Blowing Up for Fifth Edition",
    tagline="for D&D characters",
    dice=FrozenDict(
        str="force",
        dex="agility",
        con="endurance",
        int="learning",
        wis="awareness",
        cha="presence",
    ),
    checks=FrozenDict(SAVES | SKILLS | {"initiative": "dex"}),
    full_names=FrozenDict(
        ABILITIES | {save: f"{ABILITIES[ability]}-save" for save, ability in SAVES.items()}
    ),
    ties_pass=True,
    tokens_per_point=2,
    help_per_point=None,
    tokens_per_failure=1,
    d20_repeats=True,
    dice_reset=False,
    tokens_expire=True,
    defense_skill=None,
    finale=FinaleThreshold(sessions=10, top_dice=4),
    has_scores=True,
    has_hit_points=True,
    has_passive_checks=True,
    rerolls_one_die=True,
    catalogue="5e",
)

FLUX = Ruleset(
    name="flux",
    title="Flux",
    tagline="a fan's variant, with stress and named difficulties",
    dice=FrozenDict(
        arcane="magic",
        fight="close combat",
        hot="persuading, intimidating",
        med="medicine, survival",
        pilot="any vehicle",
        stunts="acrobatics, sneaking",
        tech="machines, computers",
        tough="taking a hit",
        weapons="anything you wield",
        wits="noticing, knowing",
    ),
    terminology=GameTerminology("Flux token", "pop off", "pops off"),
    ties_pass=False,
    tokens_per_point=1,
    help_per_point=None,
    tokens_per_failure=1,
    d20_repeats=False,
    dice_reset=True,
    tokens_expire=True,
    defense_skill="tough",
    attack_skills=_ATTACK_SKILLS,
    difficulties=FrozenDict(
        {
            "easy": -1,
            "normal": 0,
            "moderate": 1,
            "intense": 2,
            "hard": 3,
            "very-hard": 4,
            "extremely-hard": 5,
            "damn-near-impossible": 6,
        }
    ),
    critical_margin=5,
    injuries=(
        InjuryLevel("mild"),
        InjuryLevel("moderate", doubles_prices=True),
        InjuryLevel("severe", doubles_prices=True, last_stand=True),
        InjuryLevel("fatal", doubles_prices=True, last_stand=True, fatal=True),
    ),
    has_stress=True,
    has_mastery=True,
    has_purchases=True,
    has_custom_skills=True,
    may_choose_failure=True,
    stabilizing_scars=True,
)

CLASSIC = Ruleset(
    name="classic",
    title="Never Stop Blowing Up",
    tagline="the show's own game, an action film",
    dice=FrozenDict(
        stunts="leaps, feats of daring",
        brawl="close combat",
        tough="taking a hit",
        tech="machines, computers",
        weapons="anything you wield",
        drive="any vehicle",
        sneak="going unseen",
        wits="noticing, knowing",
        hot="charm",
    ),
    ties_pass=True,
    tokens_per_point=1,
    help_per_point=2,
    tokens_per_failure=1,
    d20_repeats=True,
    dice_reset=False,
    tokens_expire=True,
    defense_skill="tough",
    attack_skills=_ATTACK_SKILLS,
    injuries=(
        InjuryLevel("superficial"),
        InjuryLevel("severe", doubles_prices=True),
        InjuryLevel("adrenalized", doubles_prices=True, last_stand=True, adrenaline=10),
        InjuryLevel("fatal", doubles_prices=True, last_stand=True, fatal=True),
    ),
    has_purchases=True,
    has_custom_skills=True,
    may_take_half=True,
    catalogue="classic",
)

GAMES = {game.name: game for game in (FIFTH_EDITION, FLUX, CLASSIC)}
DEFAULT_GAME = FIFTH_EDITION
INJURY_LEVELS = tuple({level.name: None for game in GAMES.values() for level in game.injuries})


def find_game(typed: str) -> Ruleset:
    return GAMES[resolve_name(typed, identity_spellings(GAMES), "game")]


def difficulty_names(games: Iterable[Ruleset]) -> Spellings:
    """Return these games' difficulty names.

    If they have none, return every game's, so that one is recognized and gets a clear error.
    """
    own = [name for game in games for name in game.difficulties]
    every = (name for game in GAMES.values() for name in game.difficulties)
    return identity_spellings(own or every)


def is_a_worse_injury(level: object, than: object) -> bool:
    """Whether `level` is worse than `than` in a game that has both. None means unhurt."""
    tracks: list[list[object]] = [[None, *(i.name for i in g.injuries)] for g in GAMES.values()]
    return any(t.index(level) > t.index(than) for t in tracks if level in t and than in t)

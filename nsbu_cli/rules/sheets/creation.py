"""Parsing command options into a `SheetEdit`, and creating new heroes and villains."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, TypedDict

from nsbu_cli.common import limits
from nsbu_cli.common.errors import MessageTemplate, UsageError
from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import (
    as_string_list,
    is_blank_or_none,
    parse_int_in_range,
    split_on_commas,
)
from nsbu_cli.rules.games.definitions import ABILITIES, DEFAULT_GAME, find_game
from nsbu_cli.rules.sheets.ability_scores import parse_level, parse_scores_to_modifiers
from nsbu_cli.rules.sheets.attacks import AC, HP
from nsbu_cli.rules.sheets.damage_notation import Defences
from nsbu_cli.rules.sheets.editing import NameValuePairs, SheetEdit, apply_edit
from nsbu_cli.rules.sheets.levelling import BuildChanges
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet, make_sheet

NameValueInput = Mapping[str, object] | Sequence[str | tuple[str, object]]  # Or as "name=value".
NameListInput = str | Sequence[str] | None
_COPIED_FIELDS = ("multiattack", "traits", "ready_hero", "spellcasting", "matches_heroes")
# What a monster has spent or suffered, which a copy does not inherit.
_FEATURE_STATE: dict[str, Any] = {
    "legendary_actions_used": True,
    "legendary_resistance_used": True,
    "regeneration": {"is_stopped"},
}


class SheetOptions(TypedDict, total=False):
    """The options that set values on a sheet. Names may be abbreviated."""

    tokens: Annotated[int | None, Option("Set the number of tokens.")]
    catchphrase: Annotated[
        str | None,
        Option(
            "A phrase that the stage shows after several blow-ups in a row.",
            "TEXT",
            value_kind=ValueKind.TEXT,
        ),
    ]
    dice: Annotated[
        NameValueInput, Option("Set the size of a die.", "dex=d8", "die", ValueKind.DICE)
    ]
    bonuses: Annotated[
        NameValueInput,
        Option(
            "Set a bonus. Changing an ability's bonus also changes the checks that use it.",
            "stealth=7",
            "bonus",
        ),
    ]
    checks: Annotated[
        NameValueInput,
        Option("Add a check and name its die. NAME=none removes it.", "longsword=str", "check"),
    ]
    mastery: Annotated[NameValueInput, Option("Flux: set a skill's mastery.", "tech=1")]
    house_rules: Annotated[
        NameValueInput,
        Option("Set a house rule for this character.", "ties_pass=true", "house-rule"),
    ]
    scores: Annotated[
        str | Sequence[int] | None,
        Option(
            "5e: the six ability scores, from which all bonuses are worked out.",
            "10,16,14,8,12,13",
            value_kind=ValueKind.SCORES,
        ),
    ]
    modifiers: Mapping[str, int] | None  # In place of scores.
    level: Annotated[
        int | None, Option("5e: set the level, and update proficiency and hit points.")
    ]
    proficient: Annotated[
        NameListInput,
        Option(
            "5e: the saves and skills with proficiency.",
            "stealth,dex-save",
            value_kind=ValueKind.CHECK,
        ),
    ]
    expertise: Annotated[
        NameListInput,
        Option("5e: the skills with double proficiency.", "stealth", value_kind=ValueKind.CHECK),
    ]
    hp: Annotated[int | None, Option("Maximum hit points. Damage taken is kept.")]
    ac: Annotated[int | None, Option("5e: armor class, the total that an attack needs to hit.")]
    hit_die: Annotated[
        int | str | None,
        Option("5e: the die for short rest healing.", "d10", value_kind=ValueKind.DIE),
    ]
    resists: Annotated[
        NameListInput,
        Option("5e: damage types that are halved.", "fire,cold", value_kind=ValueKind.DAMAGE_TYPES),
    ]
    immune: Annotated[
        NameListInput,
        Option(
            "5e: damage types or conditions that have no effect.",
            "poison",
            value_kind=ValueKind.DAMAGE_TYPES,
        ),
    ]
    vulnerable: Annotated[
        NameListInput,
        Option("5e: damage types that are doubled.", "fire", value_kind=ValueKind.DAMAGE_TYPES),
    ]
    spellcasting: Annotated[
        str | None,
        Option(
            "5e: the spellcasting ability, and optionally the DC and bonus.",
            "wis,14,+6",
            value_kind=ValueKind.LIST,
        ),
    ]
    attacks: Annotated[
        NameValueInput,
        Option(
            "5e: an attack's bonus and damage.", "longsword=+5,1d8+3", "attack", ValueKind.ATTACK
        ),
    ]


def parse_sheet_edit(name: str | None, values: SheetOptions) -> SheetEdit:
    """Parse a command's options into a `SheetEdit`."""
    return SheetEdit(
        name,
        values.get("tokens"),
        _parse_build_changes(values),
        _parse_pairs(values.get("dice")),
        _parse_pairs(values.get("bonuses")),
        _parse_pairs(values.get("checks")),
        _parse_pairs(values.get("mastery")),
        _parse_pairs(values.get("house_rules")),
        values.get("catchphrase"),
        _parse_pairs(values.get("attacks"), _parse_attack_pair),
        _parse_positive_count(values.get("hp"), "hit points"),
        _parse_positive_count(values.get("ac"), "an AC"),
        values.get("hit_die"),
        tuple(
            (key, as_string_list(given)) for key in Defences._fields if (given := values.get(key))
        ),
        ",".join(as_string_list(values.get("spellcasting"))) or None,
    )


def new_sheet(edit: SheetEdit, rules: str | None, skills: object, model: Sheet | None) -> Sheet:
    """Make a character, with the game, skill list and house rules of `model` if there is one."""
    game = None if rules is None else find_game(rules).name
    own_skills = None if skills is None else split_on_commas(",".join(as_string_list(skills)))
    values: dict[str, object] = {"rules": game or DEFAULT_GAME.name, "skills": own_skills}
    if model:
        if game not in (None, model.rules):
            message = "{who} plays {game}. Give {like} or {rules}, not both."
            raise UsageError(MessageTemplate(message, who=model.name, game=model.rules))
        own_skills = own_skills or starting_skills(model)
        values = {"rules": model.rules, "skills": own_skills, "house_rules": model.house_rules}
    return apply_edit(make_sheet({"name": DEFAULT_NAME} | values), edit)


def new_villain(
    edit: SheetEdit, rules: str | None, skills: object, like: Sheet | None, hero: Sheet | None
) -> Sheet:
    """Make a villain who plays the game of `hero`, or who has the dice and bonuses of `like`."""
    if like is None:
        is_same_game = hero and (rules is None or find_game(rules).name == hero.rules)
        return new_sheet(edit, rules, skills, hero if is_same_game else None).changed(villain=True)
    sheet = new_sheet(SheetEdit(), rules, like.skills if skills is None else skills, like)
    checks = {check: die for check, die in like.checks.items() if die in sheet.all_dice}
    sheet = sheet.changed(checks=checks)
    combat_counters = (HP, AC) if like.ruleset.has_hit_points else ()
    sheet = sheet.changed(
        **{key: getattr(like, key) for key in (*_COPIED_FIELDS, *Defences._fields)},
        dice={die: size for die, size in like.dice.items() if die in sheet.all_dice},
        bonuses={check: n for check, n in like.bonuses.items() if check in sheet.die_by_check},
        attacks={name: attack._replace(used=0) for name, attack in like.attacks.items()},
        features=like.features and like.features.model_dump(exclude=_FEATURE_STATE),
        hit_die=like.hit_die if like.ready_hero else None,
        training=like.training if skills is None else None,
        counters={name: n.refilled for name, n in like.counters.items() if name in combat_counters},
        villain=True,
    )
    return apply_edit(sheet, edit)


def sheet_from_premade(
    premade: Sheet, edit: SheetEdit, skills: object, template: Sheet | None
) -> Sheet:
    """Edit a premade sheet. It takes the house rules of `template` if their games match."""
    if skills is not None:
        raise premade.ruleset.missing_feature_error("custom skill list")
    house_rules = template.house_rules if template and template.rules == premade.rules else {}
    return apply_edit(premade.changed(house_rules=house_rules), edit)


def changes_stats(edit: SheetEdit) -> bool:
    """Whether the edit changes anything but the name, catchphrase and house rules."""
    return edit._replace(name=None, catchphrase=None, house_rules=()) != SheetEdit()


def common_template_sheet(heroes: Sequence[Sheet], game: str | None = None) -> Sheet | None:
    """Return a sheet with the game, skills and house rules that these heroes share.

    Without `game`, return None unless they all play one game. With it, ignore other heroes.
    """
    heroes = [hero for hero in heroes if game in (None, hero.rules)]
    if game and not heroes:
        return make_sheet({"name": DEFAULT_NAME, "rules": game})
    if len({hero.rules for hero in heroes}) != 1:
        return None
    first, *others = heroes
    skills, settings = starting_skills(first), first.differing_house_rules.items()
    is_shared = all(set(starting_skills(other) or ()) == set(skills or ()) for other in others)
    house_rules = {
        name: value
        for name, value in settings
        if all(getattr(other.ruleset, name) == value for other in others)
    }
    values = {"name": DEFAULT_NAME, "rules": first.rules, "house_rules": house_rules}
    return make_sheet(values | {"skills": skills if is_shared else None})


def starting_skills(sheet: Sheet) -> list[str] | None:
    """Return the sheet's skills without purchased ones, or None if they are the game's."""
    bought = {slug(purchase.name) for purchase in sheet.purchases if purchase.kind == "skill"}
    skills = [skill for skill in sheet.all_dice if skill not in bought]
    return None if skills in ([], list(sheet.ruleset.dice)) else skills


def _parse_build_changes(values: SheetOptions) -> BuildChanges | None:
    scores, level = values.get("scores"), values.get("level")
    build = BuildChanges(
        values.get("modifiers")
        if scores is None
        else parse_scores_to_modifiers(" ".join(as_string_list(scores))),
        None if level is None else parse_level(level),
        _parse_check_names(values.get("proficient")),
        _parse_check_names(values.get("expertise")),
    )
    return None if build == BuildChanges() else build


def _parse_check_names(given: NameListInput) -> tuple[str, ...] | None:
    text = ",".join(as_string_list(given))
    return None if not text else () if is_blank_or_none(text) else tuple(split_on_commas(text))


def _parse_positive_count(given: int | None, what: str) -> int | None:
    span = limits.COUNTER._replace(low=1)
    return None if given is None else parse_int_in_range(given, span, what)


def _parse_attack_pair(typed: str) -> tuple[str, str]:
    """Split an attack's name from its value, with or without '=': 'axe str +5 1d8'."""
    dice = "|".join([*ABILITIES, *ABILITIES.values()])
    ability = rf"(?:{dice})(?:[ -]save)?[, ]+(?:dc ?)?"
    match = re.fullmatch(rf"([^=]+?) ((?:{ability})?(?:\W? ?[0-9][^=]*|none))", typed, re.I)
    return (match[1], match[2]) if match else _parse_pair(typed)


def _parse_pair(typed: str) -> tuple[str, str]:
    name, equals, value = typed.rpartition("=")
    if not (equals and name.strip()):
        raise UsageError(f"Write NAME=VALUE, such as dex=d8 or stealth=7, not {quoted(typed)}.")
    return name, value


def _parse_pairs(
    given: NameValueInput | None, parse: Callable[[str], tuple[str, str]] = _parse_pair
) -> NameValuePairs:
    if isinstance(given, Mapping):
        return tuple(given.items())
    return tuple(parse(each) if isinstance(each, str) else each for each in given or ())

"""From plain values to an edit, or to a new sheet."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, TypedDict

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Misuse, Wording
from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import comma_list, is_nothing, several, whole_number
from nsbu_cli.rules.games.ability_scores import read_level, read_scores
from nsbu_cli.rules.games.definitions import ABILITIES, DEFAULT_GAME, find_game
from nsbu_cli.rules.sheets.attacks import AC, HP
from nsbu_cli.rules.sheets.damage_notation import Defences
from nsbu_cli.rules.sheets.editing import Edit, Pairs, apply_edit
from nsbu_cli.rules.sheets.levelling import Build
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet, make_sheet

Settings = Mapping[str, object] | Sequence[str | tuple[str, object]]  # Or as "name=value".
Names = str | Sequence[str] | None


class SheetOptions(TypedDict, total=False):
    """The values that may be set on a sheet. Names are read as people type them."""

    tokens: Annotated[int | None, Option("The tokens held.")]
    catchphrase: Annotated[
        str | None, Option("The stage shouts it on a long chain.", "TEXT", holds=Holds.TEXT)
    ]
    dice: Annotated[Settings, Option("A die's size.", "dex=d8", "die", Holds.DICE)]
    bonuses: Annotated[Settings, Option("An ability's moves its checks.", "stealth=7", "bonus")]
    checks: Annotated[Settings, Option("Add a check; =none removes it.", "longsword=str", "check")]
    mastery: Annotated[Settings, Option("Flux: a skill's mastery.", "tech=1")]
    house_rules: Annotated[Settings, Option("Change a setting.", "ties_pass=true", "house-rule")]
    scores: Annotated[
        str | Sequence[int] | None,
        Option("5e: work out all bonuses.", "10,16,14,8,12,13", holds=Holds.SCORES),
    ]
    modifiers: Mapping[str, int] | None  # In place of scores.
    level: Annotated[int | None, Option("5e: proficient checks and attacks move with it.")]
    proficient: Annotated[
        Names, Option("5e: saves and skills.", "stealth,dex-save", holds=Holds.CHECK)
    ]
    expertise: Annotated[Names, Option("5e: twice the bonus.", "stealth", holds=Holds.CHECK)]
    hp: Annotated[int | None, Option("The maximum of hit points. Damage stays.")]
    ac: Annotated[int | None, Option("5e: the DC of an attack on them.")]
    hit_die: Annotated[
        int | str | None, Option("5e: what a short rest heals by.", "d10", holds=Holds.DIE)
    ]
    resists: Annotated[Names, Option("5e: takes half of these.", "fire,cold", holds=Holds.TYPES)]
    immune: Annotated[Names, Option("5e: types, or conditions.", "poison", holds=Holds.TYPES)]
    vulnerable: Annotated[Names, Option("5e: takes double of these.", "fire", holds=Holds.TYPES)]
    attacks: Annotated[
        Settings, Option("5e: its bonus and damage.", "longsword=+5,1d8+3", "attack", Holds.ATTACK)
    ]


def read_edit(name: str | None, values: SheetOptions) -> Edit:
    """Gather a command's options into an edit."""
    return Edit(
        name,
        values.get("tokens"),
        _read_build(values),
        _pairs(values.get("dice")),
        _pairs(values.get("bonuses")),
        _pairs(values.get("checks")),
        _pairs(values.get("mastery")),
        _pairs(values.get("house_rules")),
        values.get("catchphrase"),
        _pairs(values.get("attacks"), _attack_pair),
        _count(values.get("hp"), "hit points"),
        _count(values.get("ac"), "an AC"),
        values.get("hit_die"),
        tuple((key, several(given)) for key in Defences._fields if (given := values.get(key))),
    )


def new_sheet(edit: Edit, rules: str | None, skills: object, model: Sheet | None) -> Sheet:
    """Make a character, with the game, skill list and house rules of `model` if there is one."""
    game = None if rules is None else find_game(rules).name
    own_skills = None if skills is None else comma_list(",".join(several(skills)))
    values: dict[str, object] = {"rules": game or DEFAULT_GAME.name, "skills": own_skills}
    if model:
        if game not in (None, model.rules):
            message = "{who} plays {game}. Give {like} or {rules}, not both."
            raise Misuse(Wording(message, who=model.name, game=model.rules))
        values = {
            "rules": model.rules,
            "skills": own_skills or starting_skills(model),
            "house_rules": model.house_rules,
        }
    return apply_edit(make_sheet({"name": DEFAULT_NAME} | values), edit)


def new_villain(
    edit: Edit, rules: str | None, skills: object, like: Sheet | None, hero: Sheet | None
) -> Sheet:
    """Make a villain who plays the game of `hero`, or who has the dice and bonuses of `like`."""
    if like is None:
        fits = hero and (rules is None or find_game(rules).name == hero.rules)
        return new_sheet(edit, rules, skills, hero if fits else None).changed(villain=True)
    sheet = new_sheet(Edit(), rules, like.skills if skills is None else skills, like)
    sheet = sheet.changed(
        checks={c: die for c, die in like.checks.items() if die in sheet.all_dice}
    )
    fighting = (HP, AC) if like.ruleset.has_hit_points else ()
    sheet = sheet.changed(
        dice={die: size for die, size in like.dice.items() if die in sheet.all_dice},
        bonuses={check: bonus for check, bonus in like.bonuses.items() if check in sheet.die_of},
        **{
            key: getattr(like, key)
            for key in ("attacks", "multiattack", "traits", *Defences._fields)
        },
        training=like.training if skills is None else None,
        counters={name: count.full for name, count in like.counters.items() if name in fighting},
        villain=True,
    )
    return apply_edit(sheet, edit)


def from_ready(ready: Sheet, edit: Edit, skills: object, usual: Sheet | None) -> Sheet:
    """Change a ready sheet, which takes the house rules of a `usual` one of its game."""
    if skills is not None:
        raise ready.ruleset.lacks("custom skill list")
    house_rules = usual.house_rules if usual and usual.rules == ready.rules else {}
    return apply_edit(ready.changed(house_rules=house_rules), edit)


def gives_numbers(edit: Edit) -> bool:
    """Whether it says anything of how someone rolls or fights."""
    return edit._replace(name=None, catchphrase=None, house_rules=()) != Edit()


def shared_by(heroes: Sequence[Sheet], game: str | None = None) -> Sheet | None:
    """A sheet with the game that all these play, and any skills and house rules that all have.

    With a `game`, it plays that, and only those who play it too are looked at.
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
    """The table's own skill list, if it has one, without what this character bought."""
    bought = {slug(purchase.name) for purchase in sheet.purchases if purchase.kind == "skill"}
    skills = [skill for skill in sheet.all_dice if skill not in bought]
    return None if skills in ([], list(sheet.ruleset.dice)) else skills


def _read_build(values: SheetOptions) -> Build | None:
    scores, level = values.get("scores"), values.get("level")
    build = Build(
        values.get("modifiers") if scores is None else read_scores(" ".join(several(scores))),
        None if level is None else read_level(level),
        _checks(values.get("proficient")),
        _checks(values.get("expertise")),
    )
    return None if build == Build() else build


def _checks(given: Names) -> tuple[str, ...] | None:
    text = ",".join(several(given))
    return None if not text else () if is_nothing(text) else tuple(comma_list(text))


def _count(given: int | None, what: str) -> int | None:
    return None if given is None else whole_number(given, limits.COUNTER._replace(low=1), what)


def _attack_pair(typed: str) -> tuple[str, str]:
    """As it is said, an attack needs no equals sign: 'fire bolt +5 1d10', 'axe str +5 1d8'."""
    dice = "|".join([*ABILITIES, *ABILITIES.values()])
    said = re.fullmatch(
        rf"([^=]+?) ((?:(?:{dice})(?:[ -]save)?[, ]+(?:dc ?)?)?(?:\W? ?[0-9][^=]*|none))",
        typed,
        re.I,
    )
    return (said[1], said[2]) if said else _pair(typed)


def _pair(typed: str) -> tuple[str, str]:
    name, equals, value = typed.rpartition("=")
    if not (equals and name.strip()):
        raise Misuse(f"Write NAME=VALUE, such as dex=d8 or stealth=7, not {quoted(typed)}.")
    return name, value


def _pairs(given: Settings | None, read: Callable[[str], tuple[str, str]] = _pair) -> Pairs:
    if isinstance(given, Mapping):
        return tuple(given.items())
    return tuple(read(each) if isinstance(each, str) else each for each in given or ())

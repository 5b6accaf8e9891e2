"""The `cast` action."""

from typing import Annotated

from nsbu_cli.actions.framework.action_registry import PlayerAccess, action
from nsbu_cli.actions.framework.context import Context, OneOrManyNames
from nsbu_cli.actions.framework.results import Changes, GroupRoll
from nsbu_cli.actions.framework.shared_parameters import (
    CharacterParam,
    FacesParam,
    SecretParam,
    SeedParam,
)
from nsbu_cli.actions.steps import casting
from nsbu_cli.actions.steps.rolling import mark_real_dice
from nsbu_cli.common.errors import ErrorCode, Notice, Refusal
from nsbu_cli.common.limits import IntRange
from nsbu_cli.common.name_matching import identity_spellings, match_names, parse_name, slug
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.text_formatting import format_count, format_list
from nsbu_cli.common.value_parsing import as_string_list, parse_int_in_range, split_on_commas
from nsbu_cli.dice.face_sources import open_face_source
from nsbu_cli.rules.book.spells import Spell, find_spell
from nsbu_cli.rules.checks.roll_options import build_declaration
from nsbu_cli.rules.checks.stress_and_injuries import require_can_act
from nsbu_cli.rules.effects.conditions import effect_preventing_attacks
from nsbu_cli.rules.sheets.editing import SheetEdit, apply_edit
from nsbu_cli.rules.sheets.sheet import Sheet, find_die
from nsbu_cli.storage.character_file import CharacterFile

_HIGHEST_LEVEL = 9
_USUAL_ABILITIES = ("int", "wis", "cha")


@action(
    saves=True,
    players=PlayerAccess(
        ("character", "spell"),
        ("targets", "level", "ability", "advantage", "disadvantage", "faces"),
    ),
)
def cast(
    ctx: Context,
    spell: Annotated[
        str, Option("The name of the spell or potion.", "NAME", value_kind=ValueKind.NAME)
    ],
    *,
    character: CharacterParam = None,
    targets: Annotated[
        OneOrManyNames,
        Option("Who it is cast on. Repeat a name for more rays.", "a,b", None, ValueKind.GROUP),
    ] = None,
    level: Annotated[int | None, Option("Cast the spell at this higher level.")] = None,
    ability: Annotated[
        str | None, Option("Set the caster's spellcasting ability.", "int|wis|cha")
    ] = None,
    advantage: Annotated[
        bool, Option("Roll the spell's attacks or saves with advantage.", cli_name="adv")
    ] = False,
    disadvantage: Annotated[
        bool, Option("Roll the spell's attacks or saves with disadvantage.", cli_name="dis")
    ] = False,
    secret: SecretParam = False,
    faces: FacesParam = None,
    seed: SeedParam = None,
) -> GroupRoll | Changes:
    """Cast a 5e spell with the caster's own DC and bonus, or drink a potion.

    Examples:
        nsbu new-character Sera --like cleric
        nsbu cast bless --targets sera --level 2 -c sera
    """
    file, name = ctx.resolve_character(character), parse_name(spell)
    listed = find_spell(name)
    base = listed or Spell(slug(name), level=1)
    _require_able_to_cast(file.sheet, base)
    level = _parse_level(base, level)
    chosen = _find_targets(ctx, targets)
    sheet = file.sheet if ability is None else _with_ability(ctx, file.sheet, ability)
    rolls = bool(base.attack or base.save)
    needs_numbers = base.adds_modifier or not listed or (rolls and base.name not in sheet.attacks)
    if needs_numbers and not sheet.spellcasting:
        given = {"targets": targets, "level": level, "secret": secret, "faces": faces}
        given |= {"advantage": advantage, "disadvantage": disadvantage}
        again = request("cast", file.name, spell=name, **{k: v for k, v in given.items() if v})
        raise _ability_question(sheet, again)
    scaled = casting.as_cast_by(sheet, base, level)
    chosen = _assign_targets(file, scaled, chosen)
    ctx.pending.set_sheet(file, sheet)
    ctx.pending.secret = bool(secret) or sheet.is_hidden or None
    if scaled.concentration:
        casting.begin_concentration(ctx, file, scaled)
    random_faces = ctx.random_faces(seed, faces)
    result: GroupRoll | Changes
    with open_face_source(faces, random_faces) as source:
        if rolls and chosen:
            terms = build_declaration(advantage=advantage, disadvantage=disadvantage)
            terms = mark_real_dice(ctx, terms._replace(secret=bool(ctx.pending.secret)), faces)
            roll = casting.roll_saves if scaled.save else casting.roll_attacks
            result = roll(ctx, file, scaled, chosen, terms, (source, random_faces))
        else:
            ctx.pending.text = _announcement(file, scaled, chosen, level)
            result = casting.apply_without_rolls(ctx, file, scaled, chosen, source)
    advice = (*filter(None, [ctx.pending.text]), *result.advice, *_left_to_gm(sheet, scaled))
    return result._replace(advice=tuple(map(Notice, advice)))


def _require_able_to_cast(sheet: Sheet, spell: Spell) -> None:
    if not sheet.ruleset.has_hit_points:
        raise sheet.ruleset.missing_feature_error("spells")
    require_can_act(sheet)
    if effect := effect_preventing_attacks(sheet):
        message = f"{sheet.name} cannot use {spell.title}: {effect.name}."
        raise Refusal(message, ErrorCode.CANNOT_ACT)


def _parse_level(spell: Spell, level: int | None) -> int | None:
    if level is None:
        return None
    if not spell.level:
        raise Refusal(f"{spell.title} has no higher levels.", ErrorCode.DOES_NOT_APPLY)
    span = IntRange(spell.level, _HIGHEST_LEVEL)
    return parse_int_in_range(level, span, f"the level of {spell.title}")


def _with_ability(ctx: Context, sheet: Sheet, typed: str) -> Sheet:
    if ctx.is_player and sheet.spellcasting:
        raise Refusal("Only the GM can change a spellcasting ability.", ErrorCode.FORBIDDEN)
    return apply_edit(sheet, SheetEdit(spellcasting=find_die(sheet, typed)))


def _ability_question(sheet: Sheet, again: Request) -> Refusal:
    best_first = sorted(_USUAL_ABILITIES, key=lambda name: -sheet.all_bonuses[name])
    answers = {name: again.giving(ability=name) for name in best_first}
    message = f"Which ability does {sheet.name} cast spells with? nsbu asks only once."
    best = answers[best_first[0]]
    return Refusal(message, ErrorCode.NEEDS_SKILL, best, field="ability", answers=answers)


def _find_targets(ctx: Context, typed: OneOrManyNames) -> list[CharacterFile]:
    """Resolve the names, keeping repeats. A player's error reveals no hidden villain."""
    names, roster = as_string_list(typed), ctx.roster
    if not ctx.is_player:
        names = [n for t in names for n in ([t] if roster.find_exact(t) else split_on_commas(t))]
        return [file for name in names for file in ctx.resolve_group(None, name)]
    known = {file.name: file for file in (*roster.present_heroes, *roster.foes)}
    found = [match_names(name, identity_spellings(known)) for name in names]
    if any(len(matches) != 1 for matches in found):
        raise Refusal("There is nobody of that name in the fight.", ErrorCode.UNKNOWN_CHARACTER)
    return [ctx.use_character(known[matches[0]]) for matches in found]


def _assign_targets(
    caster: CharacterFile, spell: Spell, named: list[CharacterFile]
) -> list[CharacterFile]:
    """Return the target of each ray, dealt out in turn, or else each target once."""
    if not named and (spell.attack or spell.save or spell.damage):
        if spell.lingers:
            return []
        raise Refusal(f"Say who {spell.title} is cast on.", ErrorCode.WHO, request("party"))
    if not named:
        return [caster] if spell.heals or spell.condition else []
    named = named if spell.rays else [*dict.fromkeys(named)]
    most = spell.rays or (1 if spell.attack else spell.targets)
    if most and len(named) > most:
        message = f"{spell.title} has at most {format_count(most, 'target')} at this level."
        raise Refusal(message, ErrorCode.DOES_NOT_APPLY)
    return [named[ray % len(named)] for ray in range(spell.rays)] or named


def _announcement(
    caster: CharacterFile, spell: Spell, targets: list[CharacterFile], level: int | None
) -> str:
    """The sentence for the log, which players read too."""
    names = [file.name for file in dict.fromkeys(targets) if not file.sheet.is_hidden]
    if spell.is_potion:
        verb = "drinks" if targets == [caster] else f"gives {format_list(names) or 'someone'}"
        return f"{caster.name} {verb} a {spell.title}."
    words = f"{caster.name} {'uses' if spell.level is None else 'casts'} {spell.title}"
    words += f" at level {level}" if level and not caster.sheet.villain else ""
    return f"{words} on {format_list(names)}." if set(names) - {caster.name} else f"{words}."


def _left_to_gm(sheet: Sheet, spell: Spell) -> list[str]:
    lines = [f"Left to the GM: {spell.gm}."] if spell.gm else []
    if spell.concentration and spell.save:
        lines.append(f"{sheet.name} is concentrating on {spell.title}, whether or not it works.")
    if spell.lingers:
        lines.append(f"{spell.title} stays in effect. Cast it again each time it affects someone.")
    if not (lines or spell.dice or spell.condition or spell.save):
        own = sheet.spellcasting
        numbers = f": save DC {own.dc}, {own.bonus:+} to hit" if own else ""
        lines.append(f"The GM resolves {spell.title}{numbers}.")
    return lines

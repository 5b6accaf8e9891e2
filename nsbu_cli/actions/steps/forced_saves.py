"""Declares the saving throws against an action such as a fireball."""

from collections.abc import Mapping
from string import capwords

from nsbu_cli.actions.framework.context import HEROES, VILLAINS, Context
from nsbu_cli.actions.steps.opponents import Opponents, OpposedRollOptions, resolve_check
from nsbu_cli.actions.steps.rolling import declare_for_able_rollers
from nsbu_cli.common.errors import ErrorCode, Refusal, UsageError
from nsbu_cli.common.name_matching import parse_name
from nsbu_cli.common.requests import request
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.checks.damage import throw_damage
from nsbu_cli.rules.checks.roll_options import build_declaration
from nsbu_cli.rules.checks.stress_and_injuries import require_can_act
from nsbu_cli.rules.effects.conditions import require_able_to_attack
from nsbu_cli.rules.sheets.attacks import ForcedSave
from nsbu_cli.rules.sheets.check_names import possible_checks
from nsbu_cli.rules.sheets.damage_notation import NONMAGICAL, as_magical, combine_damage
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile


def forces_a_save(sheet: Sheet, name: object, opponents: Opponents) -> bool:
    """Whether this action forces a save. If the sheet lacks it, whether the GM named a save."""
    if not (found := possible_checks(str(name), sheet.spellings)):
        return sheet.ruleset.has_hit_points and str(opponents.check).endswith("save")
    return bool(found[0] in sheet.attacks and sheet.attacks[found[0]].save)


def is_cast_as_spell(sheet: Sheet, check: str, options: Mapping[str, object]) -> bool:
    """Whether a roll with these options is a spell on the sheet that does more than its roll."""
    given = {name for name in OpposedRollOptions.__annotations__ if options.get(name)}
    is_plain = given - {"advantage", "disadvantage"} == {"versus"}
    if not (is_plain and sheet.spellcasting and check in sheet.attacks):
        return False
    from nsbu_cli.rules.book.spells import needs_casting  # Most rolls need no spells.

    return needs_casting(check)


def declare_saves(
    ctx: Context,
    caster: CharacterFile,
    name: str,
    declaration: Declaration,
    opponents: Opponents,
    random_faces: FaceSource,
    *,
    save: ForcedSave | None = None,
    needs_concentration: bool = False,
) -> dict[CharacterFile, Declaration]:
    """Return the declaration of each target's saving throw. `save` overrides the sheet's."""
    # A check needs neither module.
    from nsbu_cli.actions.steps.follow_up_saves import new_consequence, with_save_record
    from nsbu_cli.rules.book.spells import is_spell

    sheet, targets = caster.sheet, list(opponents.files)
    if not targets:
        others = HEROES if sheet.villain else VILLAINS
        raise Refusal(
            f"Say who makes the save, as in: vs {others}.", ErrorCode.WHO, request("party")
        )
    if not save and possible_checks(name, sheet.spellings):
        save = sheet.attacks[name := resolve_check([sheet], name)].save
    if save:
        if ctx.is_player and declaration != Declaration():
            raise Refusal(
                "The targets roll a save against this, so you cannot add roll options.",
                ErrorCode.DOES_NOT_APPLY,
            )
        declaration = _apply_save_terms(declaration, save, random_faces)
    if opponents.check:
        theirs = build_declaration(**opponents.options)
        declaration = declaration._replace(
            check=resolve_check([each.sheet for each in targets], opponents.check)
        )
        terms = ("edge", "modifier", "extra_dice", "effects", "using")
        declaration = declaration._replace(
            **{term: value for term in terms if (value := getattr(theirs, term))}
        )
    if declaration.dc is None:
        raise Refusal(f"{parse_name(name)} is not on {sheet.name}'s sheet, so give the save's DC.")
    require_can_act(sheet)
    require_able_to_attack(sheet)
    title = capwords(parse_name(name).replace("-", " "))
    cause, secret = f"{sheet.name}'s {title}", declaration.secret or sheet.is_hidden
    save = (save or ForcedSave("", 0))._replace(check=declaration.check, dc=declaration.dc)
    note = ": ".join(filter(None, [cause, declaration.note]))
    declaration = _with_magical_damage(declaration._replace(note=note, secret=secret), targets)
    declarations = declare_for_able_rollers(ctx, targets, declaration)
    rows = {
        target: new_consequence(target)._replace(
            save=save,
            cause=cause,
            source=caster.character_id,
            spell=title if is_spell(name) else None,
            needs_concentration=needs_concentration,
        )
        for target in declarations
    }
    ctx.pending.add_consequences(rows.values())
    return {
        file: with_save_record(each, rows[file], file.sheet) for file, each in declarations.items()
    }


def _apply_save_terms(
    declaration: Declaration, save: ForcedSave, random_faces: FaceSource
) -> Declaration:
    """Apply a save's terms. A given DC or damage overrides the save's, and extra damage adds."""
    if declaration.damage and declaration.extra:
        raise UsageError("Give either the whole damage or the extra damage, not both.")
    if not declaration.damage and (texts := [*filter(None, [save.damage, declaration.extra])]):
        thrown = throw_damage(combine_damage(*texts), random_faces)._replace(
            is_halved=save.is_halved
        )
        declaration = declaration._replace(damage=thrown, extra=None)
    return declaration._replace(
        check=save.check, dc=save.dc if declaration.dc is None else declaration.dc
    )


def _with_magical_damage(declaration: Declaration, targets: list[CharacterFile]) -> Declaration:
    """Mark the damage as magical, but only if a target has a defence against nonmagical damage."""
    defences = (name for t in targets for name in (*t.sheet.resists, *t.sheet.immune))
    if not (declaration.damage and any(name.startswith(NONMAGICAL) for name in defences)):
        return declaration
    magical = as_magical(declaration.damage.expression)
    return declaration._replace(damage=declaration.damage._replace(expression=magical))

"""Declares the saving throws against an action such as a fireball."""

from string import capwords

from nsbu_cli.actions.framework.context import HEROES, VILLAINS, Context
from nsbu_cli.actions.steps.opponents import Opponents, resolve_check
from nsbu_cli.actions.steps.rolling import declare_for_able_rollers
from nsbu_cli.common.error_codes import ErrorCode
from nsbu_cli.common.errors import Refusal, UsageError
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


def declare_saves(
    ctx: Context,
    caster: CharacterFile,
    name: str,
    declared: Declaration,
    opponents: Opponents,
    own: FaceSource,
) -> dict[CharacterFile, Declaration]:
    """Return the declaration of each target's saving throw."""
    sheet, targets = caster.sheet, list(opponents.seats)
    if not targets:
        others = HEROES if sheet.villain else VILLAINS
        raise Refusal(
            f"Say who makes the save, as in: vs {others}.", ErrorCode.WHO, request("party")
        )
    if possible_checks(name, sheet.spellings) and (
        save := sheet.attacks[name := resolve_check([sheet], name)].save
    ):
        if ctx.is_player and declared != Declaration():
            raise Refusal(
                "Its targets roll, so it takes no terms of yours.", ErrorCode.DOES_NOT_APPLY
            )
        declared = _apply_save_terms(declared, save, own)
    if opponents.check:
        theirs = build_declaration(**opponents.options)
        declared = declared._replace(
            check=resolve_check([each.sheet for each in targets], opponents.check)
        )
        terms = ("edge", "modifier", "extra_dice", "effects", "using")
        declared = declared._replace(
            **{term: value for term in terms if (value := getattr(theirs, term))}
        )
    if declared.dc is None:
        raise Refusal(f"{parse_name(name)} is not on {sheet.name}'s sheet, so give the save's DC.")
    require_can_act(sheet)
    require_able_to_attack(sheet)
    label = f"{sheet.name}'s {capwords(parse_name(name).replace('-', ' '))}"
    note = ": ".join(filter(None, [label, declared.note]))
    declared = declared._replace(note=note, secret=declared.secret or sheet.is_hidden)
    return declare_for_able_rollers(ctx, targets, _with_magical_damage(declared, targets))


def _apply_save_terms(declared: Declaration, save: ForcedSave, own: FaceSource) -> Declaration:
    """Apply a save's terms. A given DC or damage overrides the save's, and extra damage adds."""
    if declared.damage and declared.extra:
        raise UsageError("Give all the damage at once, or only the extra.")
    if not declared.damage and (texts := [*filter(None, [save.damage, declared.extra])]):
        thrown = throw_damage(combine_damage(*texts), own)._replace(is_halved=save.is_halved)
        declared = declared._replace(damage=thrown, extra=None)
    return declared._replace(check=save.check, dc=save.dc if declared.dc is None else declared.dc)


def _with_magical_damage(declared: Declaration, targets: list[CharacterFile]) -> Declaration:
    """Mark the damage as magical, but only if a target has a defence against nonmagical damage."""
    defences = (name for t in targets for name in (*t.sheet.resists, *t.sheet.immune))
    if not (declared.damage and any(name.startswith(NONMAGICAL) for name in defences)):
        return declared
    magical = as_magical(declared.damage.expression)
    return declared._replace(damage=declared.damage._replace(expression=magical))

"""The `cast` action, which suggests a command for a spell that is not on the caster's sheet."""

from typing import Annotated, NoReturn

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context, OneOrManyNames
from nsbu_cli.actions.framework.shared_parameters import CharacterParam
from nsbu_cli.common.error_codes import ErrorCode
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import parse_name, slug
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.rules.book.spells import spells_for
from nsbu_cli.rules.sheets.attacks import HP


@action("")
def cast(
    ctx: Context,
    spell: Annotated[str, Option("The spell's name.", "NAME", value_kind=ValueKind.NAME)],
    *,
    character: CharacterParam = None,
    targets: Annotated[
        OneOrManyNames, Option("Who it is cast on.", "a,b", value_kind=ValueKind.GROUP)
    ] = None,
) -> NoReturn:
    """Refuse a spell that is not on the sheet. For a common one, suggest its usual numbers."""
    sheet, name = ctx.resolve_character(character).sheet, parse_name(spell)
    known = spells_for(sheet) if sheet.ruleset.has_hit_points else ()
    way_out = request("note", text=f"{sheet.name} casts {name}")
    wanted = "potion" if slug(name) in ("healing-potion", "potion-of-healing") else slug(name)
    for each, kind, text in (each for each in known if each.name == wanted):
        if kind == "action":
            way_out = request("edit", sheet.name, attacks={each: text})
        elif kind == "hp" and targets:
            giver = ctx.roster.short_name(ctx.resolve_character(character))
            way_out = request("track", name=HP, amount=text, who=targets, giver=giver)
        elif kind == "hp" and text.startswith("+"):
            way_out = request("track", sheet.name, name=HP, amount=text)
    on_sheet = [
        *map(sheet.ruleset.check_label, sheet.attacks),
        *(effect.name for effect in sheet.effects),
    ]
    has = f" It has {format_list(on_sheet)}." if on_sheet else ""
    raise Refusal(
        f"{sheet.name}'s sheet has no {quoted(name)}.{has}", ErrorCode.UNKNOWN_EFFECT, way_out
    )

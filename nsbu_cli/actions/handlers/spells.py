"""Casting a spell that is not on the caster's sheet."""

from typing import Annotated, NoReturn

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context, Several
from nsbu_cli.actions.framework.shared_parameters import Who
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import slug, valid_name
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import listed, quoted
from nsbu_cli.rules.book.spells import spells_for
from nsbu_cli.rules.sheets.attacks import HP


@action("")
def cast(
    ctx: Context,
    spell: Annotated[str, Option("The spell's name.", "NAME", holds=Holds.NAME)],
    *,
    character: Who = None,
    targets: Annotated[Several, Option("Who it is cast on.", "a,b", holds=Holds.GROUP)] = None,
) -> NoReturn:
    """Refuse the spell. For a common one, the way out has its usual numbers for this caster."""
    sheet, name = ctx.one(character).sheet, valid_name(spell)
    known = spells_for(sheet) if sheet.ruleset.has_hit_points else ()
    way_out = request("note", text=f"{sheet.name} casts {name}")
    wanted = "potion" if slug(name) in ("healing-potion", "potion-of-healing") else slug(name)
    for each, kind, text in (each for each in known if each.name == wanted):
        if kind == "action":
            way_out = request("edit", sheet.name, attacks={each: text})
        elif kind == "hp" and targets:
            giver = ctx.roster.handle(ctx.one(character))
            way_out = request("track", name=HP, amount=text, who=targets, giver=giver)
        elif kind == "hp" and text.startswith("+"):
            way_out = request("track", sheet.name, name=HP, amount=text)
    own = [*map(sheet.ruleset.label, sheet.attacks), *(effect.name for effect in sheet.effects)]
    has = f" It has {listed(own)}." if own else ""
    raise Refusal(f"{sheet.name}'s sheet has no {quoted(name)}.{has}", Code.UNKNOWN_EFFECT, way_out)

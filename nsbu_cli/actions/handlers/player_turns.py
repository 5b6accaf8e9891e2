"""Actions with which a player runs their own turn and rest. The GM has commands for the same."""

from nsbu_cli.actions.framework.action_registry import PlayerAccess, action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Changes, RollResult, TurnOrder
from nsbu_cli.actions.framework.shared_parameters import CharacterParam, FacesParam
from nsbu_cli.actions.handlers.effects import gain, lose
from nsbu_cli.actions.handlers.turn_order import next_turn
from nsbu_cli.actions.steps.rolling import mark_real_dice, roll_one
from nsbu_cli.actions.steps.turn_options import STABILIZE_DC, TurnAction, TurnOptions
from nsbu_cli.common.errors import Notice, Refusal
from nsbu_cli.dice.face_sources import make_random_faces, open_face_source
from nsbu_cli.rules.resting import spend_hit_dice
from nsbu_cli.rules.sheets.roll import AttackTarget, Declaration
from nsbu_cli.storage.journal.log_entry import Subcommand


@action("", players=PlayerAccess(("character",), route="next"))
def end_turn(ctx: Context, *, character: CharacterParam = None) -> TurnOrder:
    """End this character's turn. It is refused unless they have the turn."""

    def advance() -> TurnOrder:
        sheet = ctx.resolve_character(character).sheet
        _raise_if(TurnOptions.at_table(ctx.roster, sheet).why_no_end_turn())
        return next_turn.handler(ctx)

    return ctx.run_and_save("next", advance)


@action("", players=PlayerAccess(("character", "name"), ("friend", "faces"), {"friend": "for"}))
def take_action(
    ctx: Context,
    name: TurnAction,
    *,
    character: CharacterParam = None,
    friend: str | None = None,
    faces: FacesParam = None,
) -> Changes | RollResult:
    """5e: dodge, stand, help a friend, or stabilize one with a DC 10 Medicine check."""

    def take() -> Changes | RollResult:
        file = ctx.resolve_character(character)
        other = None if friend is None else ctx.resolve_character(friend)
        options = TurnOptions.at_table(ctx.roster, file.sheet)
        _raise_if(options.why_not(name, other.sheet if other else None))
        if name == "dodge":
            return gain.handler(ctx, "Dodging", character=character)
        if other is None:
            return lose.handler(ctx, "Prone", character=character)
        if name == "help":
            return gain.handler(ctx, "Helped", character=friend, giver=[file.name])
        ctx.pending.subcommand = Subcommand.STABILIZE
        terms = Declaration("medicine", STABILIZE_DC, note=f"to stabilize {other.name}")
        terms = terms._replace(target=AttackTarget(other.character_id, other.name))
        terms = mark_real_dice(ctx, terms, faces)
        return roll_one(ctx, file, terms, faces, make_random_faces(None, faces))

    return ctx.run_and_save("roll" if name == "stabilize" else name, take)


@action("", players=PlayerAccess(("character",), ("faces",)))
def spend_hit_die(
    ctx: Context, *, character: CharacterParam = None, faces: FacesParam = None
) -> Changes:
    """5e: heal with one hit die, after a short rest."""

    def heal() -> Changes:
        file = ctx.resolve_character(character)
        _raise_if(TurnOptions.at_table(ctx.roster, file.sheet).why_no_hit_die())
        with open_face_source(faces, make_random_faces(None, faces)) as source:
            sheet, working = spend_hit_dice(file.sheet, 1, source)
        ctx.pending.subcommand = Subcommand.SHORT_REST
        return Changes((ctx.update_sheet(file, sheet),), (Notice(working),))

    return ctx.run_and_save("rest", heal)


def _raise_if(refusal: Refusal | None) -> None:
    if refusal:
        raise refusal

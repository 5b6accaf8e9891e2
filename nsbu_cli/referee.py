"""The Python interface: one method for each action."""

import inspect
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from nsbu_cli.actions.framework.action_registry import Action, all_actions
from nsbu_cli.actions.framework.context import CharacterRef, RequestSession
from nsbu_cli.actions.framework.dispatch import perform, perform_all
from nsbu_cli.actions.framework.results import GroupRoll
from nsbu_cli.common.errors import ErrorCode, Refusal, UsageError
from nsbu_cli.common.requests import Request
from nsbu_cli.common.value_parsing import as_string_list
from nsbu_cli.parser.lines import parse_arguments
from nsbu_cli.parser.matching import Grammar
from nsbu_cli.parser.outcomes import Parsed
from nsbu_cli.parser.patterns import Signature
from nsbu_cli.parser.scope import Scope
from nsbu_cli.storage.table_folder import find_table_folder, sheet_path
from nsbu_cli.storage.transactions import Table

if TYPE_CHECKING:
    from nsbu_cli.actions.handlers import (
        awards_and_injuries,
        called_rolls,
        characters,
        counters_and_rests,
        forecasting,
        game_and_scene,
        guest_heroes,
        importing,
        invoking_effects,
        monster_actions,
        notes_undo_and_log,
        odds_and_rules,
        open_roll,
        player_turns,
        revealing_rolls,
        rolls,
        scene_and_session_end,
        spells,
        tokens_and_passives,
        turn_order,
        villains_and_absences,
    )
    from nsbu_cli.actions.handlers import book as book_
    from nsbu_cli.actions.handlers import effects as effects_

# A phrase may say "all", so `roll` is parsed with the parameters of `roll_all` too.
_PARAMETERS = {each.name: dict(each.parameters) for each in all_actions()}
_PARAMETERS["roll"] = _PARAMETERS["roll_all"] | _PARAMETERS["roll"]
_GRAMMAR = Grammar(
    {e.name: Signature(e.name, e.command_words, _PARAMETERS[e.name]) for e in all_actions()}
)


class Referee:
    """Runs the table in one folder. Threads and other programs may use it at the same time.

    A method takes plain values, and returns a frozen result with its `warnings`. What it cannot
    do raises `Refusal`, and changes nothing.
    """

    def __init__(
        self, folder: str | os.PathLike[str] | None = None, character: CharacterRef = None
    ) -> None:
        """With no `folder`, the table is found as the command finds it.

        `character` is who a method is for when it names nobody, in place of the active one.
        """
        self.folder = find_table_folder(None if folder is None else os.fspath(folder))
        self._default_character = character

    def perform(self, request: Request) -> Any:
        """Run a request, such as a refusal's `way_out`."""
        return perform(request, self.folder, session=RequestSession(self._default_character))

    def _perform_phrase(self, request: Request, phrase: str) -> Any:
        """Parse and run a request whose check is a phrase, such as 'athletics vs krull'."""
        name_or_path = request.character or str(self._default_character or "") or None
        file = sheet_path(name_or_path)
        roster = Table(file.parent if file else self.folder).read_unlocked()
        scope = Scope(roster, name_or_path, at_prompt=False)
        given = {
            name: value
            for name, value in request.values.items()
            if value is not None and value is not False
        }
        del given["check"]
        outcome = parse_arguments(request._replace(values=given), phrase, _GRAMMAR, scope)
        if not isinstance(outcome, Parsed):
            raise outcome.refusal()
        first, *others = outcome.requests
        if first.action != request.action:
            raise Refusal("That is a roll for a group.", ErrorCode.GROUP_ROLL, first)
        if not others:
            return self.perform(first)
        if first.action != "roll":
            raise UsageError("That is against one foe at a time.")
        results = perform_all(
            outcome.requests, self.folder, RequestSession(self._default_character)
        )
        rolls = (roll for result in results for roll in getattr(result, "rolls", [result]))
        return GroupRoll(tuple(rolls), warnings=results[-1].warnings)

    if TYPE_CHECKING:  # Editors and type checkers cannot follow the loop below.
        answer = called_rolls.answer
        ask = called_rolls.ask
        book = book_.book
        clock = counters_and_rests.clock
        clocks = counters_and_rests.clocks
        rest = counters_and_rests.rest
        track = counters_and_rests.track
        forecast = forecasting.forecast
        join = guest_heroes.join
        edit = characters.edit
        new_character = characters.new_character
        level_up = characters.level_up
        party = characters.party
        show = characters.show
        use = characters.use
        buy = effects_.buy
        catalogue = effects_.catalogue
        effects = effects_.effects
        gain = effects_.gain
        invoke = invoking_effects.invoke
        lose = effects_.lose
        passive = tokens_and_passives.passive
        tokens = tokens_and_passives.tokens
        log = notes_undo_and_log.log
        note = notes_undo_and_log.note
        notes = notes_undo_and_log.notes
        recap = notes_undo_and_log.recap
        redo = notes_undo_and_log.redo
        undo = notes_undo_and_log.undo
        import_character = importing.import_character
        amend = open_roll.amend
        spend = open_roll.spend
        standing = open_roll.standing
        verdict = open_roll.verdict
        odds = odds_and_rules.odds
        rules = odds_and_rules.rules
        dice = rolls.dice
        act = monster_actions.act
        legendary = monster_actions.legendary
        legendary_resistance = monster_actions.legendary_resistance
        fail = rolls.fail
        roll = rolls.roll
        roll_all = rolls.roll_all
        away = villains_and_absences.away
        back = villains_and_absences.back
        remove = villains_and_absences.remove
        villain = villains_and_absences.villain
        reveal = revealing_rolls.reveal
        cast = spells.cast
        end_scene = scene_and_session_end.end_scene
        end_session = scene_and_session_end.end_session
        game = game_and_scene.game
        scene = game_and_scene.scene
        award = awards_and_injuries.award
        consequence = awards_and_injuries.consequence
        heal = awards_and_injuries.heal
        injure = awards_and_injuries.injure
        just_hurt = awards_and_injuries.just_hurt
        stabilize = awards_and_injuries.stabilize
        end_turn = player_turns.end_turn
        spend_hit_die = player_turns.spend_hit_die
        take_action = player_turns.take_action
        add_turn = turn_order.add_turn
        end_turns = turn_order.end_turns
        next_turn = turn_order.next_turn
        start_turns = turn_order.start_turns
        turns = turn_order.turns


def _method_for(action: Action[..., Any]) -> Callable[..., Any]:
    positional, keyword = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter("self", positional)] + [
        inspect.Parameter(
            name, positional if is_argument else keyword, default=default, annotation=kind
        )
        for name, kind, default, _, is_argument in action.parameters.values()
    ]
    signature = inspect.signature(action.handler).replace(parameters=parameters)

    def method(self: Referee, /, *arguments: object, **options: object) -> Any:
        _, *given = signature.bind(self, *arguments, **options).arguments.items()
        values = dict(given)
        character = values.pop("character", None)
        request = Request(action.name, None if character is None else str(character), values)
        phrase = " ".join(as_string_list(values.get("check"))) if action.name != "amend" else ""
        return self._perform_phrase(request, phrase) if " " in phrase else self.perform(request)

    summary = (inspect.getdoc(action.handler) or "").partition("Examples:")[0].strip()
    options = [f"{v.name}: {v.option.help}" for v in action.parameters.values() if v.option]
    method.__doc__ = "\n".join([summary, "", *options])
    method.__name__, method.__qualname__ = action.name, f"Referee.{action.name}"
    method.__signature__ = signature  # type: ignore[attr-defined]
    return method


for _action in all_actions():
    setattr(Referee, _action.name, _method_for(_action))

"""A 5e monster's legendary actions, Legendary Resistance, and actions that the GM resolves."""

from typing import Annotated, NamedTuple, Unpack

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import GroupRoll, JsonObject, RollResult, Warnings
from nsbu_cli.actions.framework.shared_parameters import (
    CharacterParam,
    FacesParam,
    SecretParam,
    SeedParam,
)
from nsbu_cli.actions.handlers.rolls import AnywayParam, roll
from nsbu_cli.actions.steps.limited_actions import spend_legendary_action
from nsbu_cli.actions.steps.opponents import OpposedRollOptions, VersusOption, find_opponents
from nsbu_cli.actions.steps.recording_rolls import last_roller, record_roll
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import (
    Spellings,
    identity_spellings,
    match_names,
    parse_name,
    require_single_match,
    slug,
)
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.rules.checks.amending import give_verdict
from nsbu_cli.rules.checks.stress_and_injuries import require_can_act
from nsbu_cli.rules.checks.verdict import calculate_verdict
from nsbu_cli.rules.effects.conditions import require_able_to_attack
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.storage.character_file import CharacterFile

_NameParam = Annotated[
    str, Option("The action's name on the monster's sheet.", "NAME", value_kind=ValueKind.NAME)
]


class UnresolvedAction(NamedTuple):
    """An action that nsbu has logged, and has no figures for."""

    character: str
    action: str
    targets: tuple[str, ...] = ()
    warnings: Warnings = ()
    remarks: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        return f"uses {self.action}" + (f" on {format_list(self.targets)}" if self.targets else "")

    def as_json(self) -> JsonObject:
        document = {"character": self.character, "action": self.action}
        return document | {"targets": list(self.targets), "left_to_gm": True}


@action()
def legendary(
    ctx: Context,
    name: _NameParam,
    *,
    character: CharacterParam = None,
    secret: SecretParam = False,
    faces: FacesParam = None,
    seed: SeedParam = None,
    anyway: AnywayParam = False,
    **options: Unpack[OpposedRollOptions],
) -> RollResult | GroupRoll | UnresolvedAction:
    """Use one of a monster's legendary actions, of which it has three a round (5e).

    Examples:
        nsbu villain "Adult Red Dragon" --rules 5e
        nsbu legendary detect -c dragon
    """

    def apply() -> RollResult | GroupRoll | UnresolvedAction:
        file = ctx.resolve_character(character)
        features = file.sheet.features
        actions = {each.name: each for each in features.legendary_actions} if features else {}
        spellings = [(slug(each), each) for each in actions]
        spellings += [(use, each.name) for each in actions.values() for use in each.uses_one_of]
        chosen = actions[_find_action(file, name, spellings, "legendary action")]
        again = request("legendary", file.name, name=name, **options, secret=secret)
        uses = chosen.uses_one_of or (chosen.name,)
        use, *others = match_names(name, identity_spellings(uses)) or uses
        if others:
            message = f"{chosen.name} is one of {format_list(uses)}. Name the one that it uses."
            raise Refusal(message, ErrorCode.BAD_PHRASE, again.giving(name=use))
        is_rolled = use in file.sheet.attacks
        if not (is_rolled and chosen.is_legendary_only):  # Rolling one of those pays its cost.
            spend_legendary_action(ctx, file, chosen, None if anyway else again)
        if not is_rolled:
            ctx.pending.command = "legendary"
            return _leave_to_gm(ctx, file, use[:1].upper() + use[1:], options)
        return roll.handler(
            ctx,
            use,
            character=character,
            secret=secret,
            faces=faces,
            seed=seed,
            anyway=anyway,
            **options,
        )

    return ctx.run_and_save("roll", apply)


@action(saves=True)
def act(
    ctx: Context, name: _NameParam, *, character: CharacterParam = None, versus: VersusOption = None
) -> UnresolvedAction:
    """Log a monster's reaction, or an action that has no roll, for the GM to resolve (5e).

    Examples:
        nsbu villain Knight --rules 5e
        nsbu act parry -c knight
    """
    file = ctx.resolve_character(character)
    features = file.sheet.features
    names = (*features.other_actions, *features.reactions) if features else ()
    spellings = [(slug(text), each) for each in names for text in (each, each.partition(" (")[0])]
    found = _find_action(file, name, spellings, "reaction or other action")
    return _leave_to_gm(ctx, file, found, {"versus": versus})


@action()
def legendary_resistance(ctx: Context, *, character: CharacterParam = None) -> RollResult:
    """Spend a use of Legendary Resistance, to turn a monster's failed save into a pass (5e).

    Examples:
        nsbu villain Lich --rules 5e
        nsbu roll con save 30 --faces 1 -c lich
        nsbu legendary-resistance -c lich
    """

    def resist() -> RollResult:
        file = last_roller(ctx, character)
        sheet, features, save = file.sheet, file.sheet.features, file.sheet.valid_open_roll
        if not (features and features.legendary_resistance_left):
            left = " left until a long rest" if features and features.legendary_resistance else ""
            message = f"{file.name} has no Legendary Resistance{left}."
            raise Refusal(message, ErrorCode.DOES_NOT_APPLY)
        is_save = save and save.check.endswith("-save")
        if not (save and is_save) or calculate_verdict(save, sheet.ruleset).passed:
            raise Refusal(f"{file.name} has not just failed a save.", ErrorCode.NO_OPEN_ROLL)
        used = {"legendary_resistance_used": features.legendary_resistance_used + 1}
        sheet = sheet.changed(features=features.model_copy(update=used))
        return record_roll(ctx, file, give_verdict(sheet, passed=True))

    return ctx.run_and_save("verdict", resist)


def _find_action(file: CharacterFile, typed: str, spellings: Spellings, noun: str) -> str:
    if not spellings:
        raise Refusal(f"{file.name} has no {noun}.", ErrorCode.DOES_NOT_APPLY)
    require_can_act(file.sheet)
    require_able_to_attack(file.sheet)
    if not (found := match_names(parse_name(typed), spellings)):
        choices = format_list(dict.fromkeys(name for _, name in spellings), "or")
        message = f"{file.name} has no {noun} {quoted(typed)}. Choose from {choices}."
        raise Refusal(message, ErrorCode.UNKNOWN_ATTACK)
    return require_single_match(found, typed, spellings, noun)


def _leave_to_gm(
    ctx: Context, file: CharacterFile, name: str, options: OpposedRollOptions
) -> UnresolvedAction:
    targets = tuple(target.name for target in find_opponents(ctx, options).files)
    result = UnresolvedAction(file.name, name, targets)
    ctx.pending.add_to_log(file, Difference("reason", None, None, result.description))
    ctx.pending.secret = True  # The name comes from a villain's sheet.
    return result

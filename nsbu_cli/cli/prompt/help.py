"""The prompt's help: examples for the table's own game, or one command by any of its verbs."""

import shutil
import textwrap
from collections.abc import Iterator

from nsbu_cli.cli.registry import COMMANDS, GRAMMAR, command_for
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import shell_safe_name
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.parser.tokens import Line, stem
from nsbu_cli.storage.roster import Roster

_MAX_FORMS = 8


def format_help_overview(roster: Roster) -> str:
    examples = dict(_examples(roster))
    width = max(map(len, examples)) + 2
    names = ", ".join(name for name in COMMANDS if name != "play")
    columns = shutil.get_terminal_size().columns
    return "\n".join(
        [
            *(f"{line:<{width}}{purpose}" for line, purpose in examples.items()),
            "",
            *textwrap.wrap(f"Commands: {names}", columns, break_on_hyphens=False),
        ]
    )


def format_command_help(topic: str) -> str:
    """Format the help of the command that best matches a verb, and name any other matches."""
    stems = Line(topic).stems
    verbs = (
        each for each in GRAMMAR.patterns_for_verbs(stems[:1]) if "_refusal" not in each.values
    )
    found = [each for each in verbs if GRAMMAR.signatures[each.action].words]
    found.sort(
        key=lambda each: (
            f" {topic.replace('-', ' ')} " not in f" {each.usage(stems).replace('-', ' ')} "
        )
    )
    found.sort(
        key=lambda each: (
            not (each.verb and {stems[0], "-".join(stems)} & {*map(stem, each.verb.written)})
        )
    )
    commands = [*dict.fromkeys(command_for(each.action) for each in found)]
    if not commands or commands[0].name not in COMMANDS:
        raise Refusal(
            f"There is no command {quoted(topic)}. Type help for all of them.", word=topic
        )
    first, *others = commands
    own = (each for each in GRAMMAR.patterns if each.verb and command_for(each.action) is first)
    forms = [
        *dict.fromkeys(
            each.usage(stems)
            for each in (*(f for f in found if command_for(f.action) is first), *own)
        )
    ]
    options = [
        f"{word:<13}{v.option.help}"
        for word, v in first.options.items()
        if v.option and word not in ("dir", "json", "character")
    ]
    lines = [first.summary.strip(), "", "Forms:", *(f"  {form}" for form in forms[:_MAX_FORMS])]
    lines += ["", "Options, with or without dashes:", *(f"  {each}" for each in options)] * bool(
        options
    )
    see_also = ", ".join(f"help {each.name}" for each in others)
    return "\n".join([*lines, *(["", f"See also: {see_also}"] if others else [])])


def _examples(roster: Roster) -> Iterator[tuple[str, str]]:
    game, heroes = roster.game, roster.present_heroes
    hero, friend, *_ = [*map(roster.short_name, heroes[:2]), "jen", "vic"]
    foe = next(
        map(roster.short_name, roster.villains), "goblin" if game.has_hit_points else "krull"
    )
    dice = [*(heroes[0].sheet.all_dice if heroes else game.dice)]
    check = (
        "stealth" if game.has_scores else "stunts" if "stunts" in dice else shell_safe_name(dice[0])
    )
    level = "hard" if game.difficulties else "12" if game.has_scores else "6"
    if game.has_hit_points:
        attack = next(iter(heroes[0].sheet.attacks), "rapier") if heroes else "rapier"
        yield "new rogue Pip", "add a ready-made hero"
        yield "add 3 goblins", "add monsters from the book"
        fight = [("roll initiative", "start a fight; next passes the turn")]
        fight += [
            (f"{hero} {attack} vs {foe}", "attack"),
            (f"{foe} takes 7 fire damage", "deal damage"),
        ]
        fight += [(f"{hero} is poisoned", "give a condition")]
    else:
        yield "hero Nova", "add a hero"
        yield "villain Viper all d8", "add a villain for you to play"
        strike = next((each for each in game.attack_skills if each in dice), check)
        fight = [
            (f"{foe} {strike} vs {hero}", "roll a contest"),
            (f"injure {hero}", "add an injury"),
        ]
    yield f"{hero} {check} {level}", "roll a check; add adv, dis, +2 or secret"
    yield f"everyone {check} {level}", "roll for all the heroes"
    yield f"ask {friend} {check} {level}", "call for a roll on a player's phone"
    yield from fight
    yield "1", "take one of the numbered choices"
    yield "spend 2", "boost the last roll with tokens"
    yield f"give {friend} 2 tokens", "hand out tokens"
    yield f"show {hero}", "see a sheet; party shows everyone"
    yield "2d6+3", "roll ordinary dice"
    yield "undo", "undo the last line"
    yield "end session", "end the session; recap sums it up"
    yield "help give", "learn more about any command"
    yield "quit", "leave (or press Ctrl-D)"

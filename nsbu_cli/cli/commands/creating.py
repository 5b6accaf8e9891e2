"""Making a character."""

from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli.commands import edit as editing
from nsbu_cli.cli.completion import complete_character
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.interview import Plan, interview
from nsbu_cli.cli.overviews import arrival_view
from nsbu_cli.rules.games.known import find_game
from nsbu_cli.rules.session import starting_skills
from nsbu_cli.rules.sheets.editing import Edit
from nsbu_cli.views.documents import sheet_document
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.values import comma_list


def new_character(
    call: Call,
    words: Annotated[
        list[str] | None, Argument(metavar="[NAME]", help="Leave it out to be asked step by step.")
    ] = None,
    rules: shared.Game = None,
    skills: Annotated[
        str | None, Option("--skills", metavar="a,b,c", help="Flux, classic: your own skill list.")
    ] = None,
    like: Annotated[
        str | None,
        Option(
            "--like",
            metavar="NAME",
            help="Take that character's game, skill list and house rules.",
            autocompletion=complete_character,
        ),
    ] = None,
    name: editing.Name = None,
    tokens: editing.Tokens = None,
    die: editing.Dice = None,
    bonus: editing.Bonuses = None,
    check: editing.Checks = None,
    mastery: editing.Mastery = None,
    house_rule: editing.HouseRules = None,
    scores: editing.Scores = None,
    level: editing.Level = None,
    proficient: editing.Proficient = None,
    expertise: editing.Expertise = None,
) -> None:
    """Make a character, who becomes the active one.

    Examples:
        nsbu new-character
        nsbu new-character Mara Quick --scores 10,16,14,8,12,13 --proficient stealth
        nsbu new-character Nyx --rules flux --skills hack,drive,tough
    """
    if words and name is not None:
        raise Misuse("Give the name once: by itself, or after --name.")
    edit = Edit(
        " ".join(words) if words else name,
        tokens,
        editing.read_build(scores, level, proficient, expertise),
        *map(editing.pairs, (die, bonus, check, mastery, house_rule)),
    )
    game = None if rules is None else find_game(rules).name
    plan = Plan(edit, game, None if skills is None else comma_list(skills))
    if like is not None:
        model = call.read().find(like).sheet
        if game not in (None, model.rules):
            raise Misuse(f"{model.name} plays {model.rules}. Give --like or --rules, not both.")
        plan = Plan(edit, model.rules, plan.skills or starting_skills(model), model)
    sheet = (interview(call, plan) if edit.name is None else plan).sheet()

    seat = call.change(lambda draft: draft.add(sheet))
    call.now_active(seat)
    call.answer(sheet_document(sheet), lambda: arrival_view(call, seat))

"""Making a check."""

from typing import Annotated

from typer import Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli.answers import answer_group, answer_roll
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.options import group
from nsbu_cli.cli.prompts import with_care
from nsbu_cli.cli.real_dice import RealDice
from nsbu_cli.referee.action import HEROES
from nsbu_cli.referee.results import GroupRoll, RollResult
from nsbu_cli.referee.rolling import Rolling
from nsbu_cli.rules.checks.declaring import Declared
from nsbu_cli.words.errors import Misuse, Refusal

_NO_SUCH_CHECK = ("unknown-check", "who")


def roll(
    call: Call,
    check: shared.CheckWords,
    dc: Annotated[int | None, Option("--dc", metavar="N", help="The total to reach.")] = None,
    difficulty: shared.Difficulty = None,
    bonus: shared.Bonuses = None,
    adv: shared.Advantage = False,
    dis: shared.Disadvantage = False,
    take_half: shared.TakeHalf = False,
    harmless: shared.Harmless = False,
    note: shared.Note = None,
    effects: shared.With = None,
    using: shared.Using = None,
    everyone: shared.Everyone = False,
    chosen: shared.Chosen = None,
    secret: shared.Secret = False,
    faces: shared.Faces = None,
    their_faces: Annotated[
        str | None, Option("--their-faces", metavar="4,6", help="In a contest, the second side's.")
    ] = None,
    manual: shared.Manual = False,
    seed: shared.Seed = None,
    yes: shared.Yes = False,
) -> None:
    """Roll a check. A die at its top face grows for good and rolls again.

    Say the rest after the check, in any order: a DC or difficulty, adv or dis, +2 or +d4, and
    last a note.

    Examples:
        nsbu roll dex --dc 15
        nsbu roll sleight of hand 12 adv +d4 lifting the keys
        nsbu roll athletics vs jen acrobatics -c vic
        nsbu roll dex save 12 --all
    """
    real = RealDice(call, manual, faces=faces, their_faces=their_faces)
    declared = Declared(
        dc=dc,
        difficulty=difficulty,
        bonus=bonus,
        advantage=adv,
        disadvantage=dis,
        take_half=take_half,
        harmless=harmless,
        note=note,
        effects=effects,
        using=using,
        secret=secret,
    )

    def alone(allow_fatal: bool) -> RollResult:
        return call.referee(Rolling).roll(
            check,
            character=call.character,
            faces=real.of(),
            their_faces=real.of("their_faces"),
            seed=seed,
            allow_fatal=allow_fatal,
            **declared,
        )

    def together(allow_fatal: bool) -> GroupRoll:
        if real.of() is not None or their_faces is not None:
            raise Misuse("--faces and --manual give one chain, so they do not go with --all.")
        return call.referee(Rolling).roll_all(
            check,
            character=call.character,
            who=who or HEROES,
            seed=seed,
            allow_fatal=allow_fatal,
            **declared,
        )

    who = group(call, everyone, chosen)
    try:
        if who:
            answer_group(call, with_care(call, together, sure=yes))
        else:
            answer_roll(call, real.until_thrown(lambda: with_care(call, alone, sure=yes)))
    except Refusal as refusal:
        has_options = who or any(declared.values()) or real.of() is not None or seed is not None
        if refusal.code == "group-roll":
            answer_group(call, with_care(call, together, sure=yes))
            return
        from nsbu_cli.cli.commands.dice import dice  # Spares every other roll these imports.
        from nsbu_cli.dice.notation import looks_like_dice

        if (
            has_options
            or refusal.code not in _NO_SUCH_CHECK
            or not looks_like_dice(" ".join(check))
        ):
            raise
        dice(call, check)


def fail(
    call: Call,
    check: shared.CheckWords,
    harmless: shared.Harmless = False,
    note: shared.Note = None,
    yes: shared.Yes = False,
) -> None:
    """Choose to fail a check without rolling, and earn its token (Flux).

    Examples:
        nsbu fail hot --note "trips over the punchline" -c rook
    """

    def attempt(allow_fatal: bool) -> RollResult:
        return call.referee(Rolling).fail(
            check, character=call.character, harmless=harmless, note=note, allow_fatal=allow_fatal
        )

    answer_roll(call, with_care(call, attempt, sure=yes))

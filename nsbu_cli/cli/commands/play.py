"""The command that opens the interactive table."""

import gc

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.courier import Courier
from nsbu_cli.cli.play.loop import piped_lines, play_lines
from nsbu_cli.cli.process import Sitting
from nsbu_cli.referee.characters import Characters
from nsbu_cli.table.table import Table
from nsbu_cli.words.errors import Refusal


def play(call: Call) -> None:
    """Open the interactive table, where commands need no nsbu in front.

    A bare check rolls it (dex 15), and a name in front picks who (jen stealth 20). A pipe is
    read a command a line, and with --json each is answered by one line of JSON.

    Examples:
        nsbu play
    """
    if call.sitting.in_play:
        raise Refusal("You are already at the table. To leave, type quit.")
    sitting = Sitting(in_play=True, as_json=call.as_json, folder=str(call.folder))
    if call.character or call.sitting.usual_character:
        sitting.usual_character = str(call.referee(Characters).show(call.character).path)
    Table(call.folder, call.warn).read()  # Finishes any save that was cut short.
    call.give_warnings()
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()  # Off for a quick start, but this process lasts all night.
    with sitting.at_the_end:
        sitting.courier = sitting.at_the_end.enter_context(Courier(call.folder, sitting.warn_aside))
        if call.interactive:
            from nsbu_cli.cli.play.line_editor import typed_lines  # It is slow to import.

            play_lines(typed_lines(sitting), sitting)
        else:
            play_lines(piped_lines(), sitting)

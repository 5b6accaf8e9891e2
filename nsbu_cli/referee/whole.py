"""The referee with all its topics. A command loads only the topic that it needs."""

from nsbu_cli.referee.abilities import Abilities
from nsbu_cli.referee.asides import Asides
from nsbu_cli.referee.characters import Characters
from nsbu_cli.referee.forecasting import Forecasting
from nsbu_cli.referee.judging import Judging
from nsbu_cli.referee.past import Past
from nsbu_cli.referee.revealing import Revealing
from nsbu_cli.referee.rolling import Rolling
from nsbu_cli.referee.seating import Seating
from nsbu_cli.referee.sessions import Sessions
from nsbu_cli.referee.story import Story
from nsbu_cli.referee.turn_taking import TurnTaking


class Referee(
    Rolling,
    Judging,
    Revealing,
    Forecasting,
    Characters,
    Seating,
    TurnTaking,
    Abilities,
    Story,
    Asides,
    Sessions,
    Past,
):
    """Runs the table in one folder. Threads and other programs may use it at the same time.

    A method takes plain values, and returns a frozen result with its `warnings`. What it cannot
    do raises `Refusal`, and changes nothing.
    """

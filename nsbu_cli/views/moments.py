"""The things in a roll that deserve a cheer, in words that every screen shares."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from nsbu_cli.rules.games.ladder import LARGEST
from nsbu_cli.rules.sheets.record import RollRecord
from nsbu_cli.words.text import listed

_LONG_CHAIN = 3
_CHAINS = ("DOUBLE BLAST", "TRIPLE BLAST", "UNSTOPPABLE", "NEVER STOP BLOWING UP")


class Moment(NamedTuple):
    kind: Literal["chain", "d20", "triumph", "disaster", "adrenaline", "suite"]
    words: str


def moments(roll: RollRecord) -> Iterator[Moment]:
    chain = roll.chain
    if len(chain) >= _LONG_CHAIN:
        shout = _CHAINS[min(len(chain) - _LONG_CHAIN, len(_CHAINS) - 1)]
        yield Moment("chain", f"{shout}: {len(chain)} dice")
    if chain and chain[0].die != chain[-1].die == f"d{LARGEST}":
        yield Moment("d20", f"MAXED OUT: a d{LARGEST}")
    if roll.critical and roll.passed:
        yield Moment("triumph", "CRITICAL! What a move")
    elif roll.critical:
        yield Moment("disaster", "CRITICAL! That went badly")
    if roll.adrenaline:
        yield adrenaline_moment(str(roll.injury), roll.adrenaline)
    if roll.suites_opened:
        yield Moment("suite", f"UNLOCKED: {listed(roll.suites_opened)}")


def adrenaline_moment(injury: str, tokens: int) -> Moment:
    return Moment("adrenaline", f"{injury.upper()}: +{tokens} tokens")

"""Sheets that hold each bonus ready added up, as a PDF and Roll20 do."""

from collections.abc import Iterable, Mapping

from nsbu_cli.importers.common import (
    ABILITY_OF,
    DoubtedChecks,
    Imported,
    OwnCheck,
    assumed_score,
    imported,
)
from nsbu_cli.rules.games.known import ABILITIES
from nsbu_cli.rules.games.scores import modifier
from nsbu_cli.words import limits
from nsbu_cli.words.text import listed, quoted
from nsbu_cli.words.values import as_integer

_LOWEST_LIKELY_SCORE = 6  # Below it, a number with no sign is more likely a modifier.


def from_totals(
    name: str,
    abilities: Mapping[str, tuple[str, str]],
    totals: Mapping[str, str],
    doubts: DoubtedChecks,
    own: Iterable[OwnCheck] = (),
) -> Imported:
    """All as written. `abilities` holds what is in each one's score box and modifier box."""
    bonuses = {ability: _modifier(ability, *abilities[ability], doubts) for ability in ABILITIES}
    blank = []
    for check, ability in ABILITY_OF.items():
        written = totals[check].strip()
        number = read_total(written)
        bonuses[check] = bonuses[ability] if number is None else number
        if not written:
            blank.append(check)
        elif number is None:
            reason = f"{quoted(written)} is no bonus, so the ability's own is used."
            doubts.setdefault(reason, []).append(check)
    if blank:
        doubts[f"Blank, and so given their ability's bonus: {listed(blank)}."] = blank
    return imported(name, bonuses, own, doubts, {})


def read_total(written: str) -> int | None:
    sign, rest = written.strip()[:1], written.strip()[1:]
    number = as_integer(sign + (rest if sign.isdigit() else rest.lstrip()))
    return (
        number if number is not None and limits.BONUS.low <= number <= limits.BONUS.high else None
    )


def _modifier(ability: str, score_box: str, modifier_box: str, doubts: DoubtedChecks) -> int:
    """Players and old exports put the score and the modifier in each other's box."""
    boxes = [text.strip() for text in (score_box, modifier_box) if text.strip()]
    numbers = [(text, n) for text in boxes if (n := read_total(text)) is not None]
    unsigned = [n for text, n in numbers if text.isdigit() and n > 0]
    for score in unsigned:
        if any(n == modifier(score) for _, n in numbers):
            return modifier(score)
    if not boxes:
        return modifier(assumed_score(ability, doubts))
    scores = [n for n in unsigned if n >= _LOWEST_LIKELY_SCORE]
    modifiers = [n for _, n in numbers if n not in scores]
    chosen = modifiers[-1] if modifiers else modifier(scores[0]) if scores else 0
    is_in_its_box = bool(score_box.strip()) == bool(scores)
    is_plain = is_in_its_box or not unsigned or max(unsigned) > modifier(limits.SCORE.high)
    if boxes[1:] or not (numbers and is_plain):
        written = listed(map(quoted, boxes))
        doubts[f"The sheet gives {ABILITIES[ability]} as {written}; {chosen:+} is used."] = [
            ability
        ]
    return chosen

"""How many words make an option's value. Its type says how it is read."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import Any, get_origin

from nsbu_cli.cli.grammar.subjects import subjects_in_front
from nsbu_cli.rules.checks.grammar import check_length, leading_name
from nsbu_cli.rules.games.catalogue import listed_in
from nsbu_cli.rules.games.known import GAMES, difficulty_names
from nsbu_cli.rules.sheets.damage_text import CONDITIONS, DAMAGE_TYPES
from nsbu_cli.rules.sheets.sheet import pooled_spellings
from nsbu_cli.table.roster import Roster
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.names import is_whole_name, meanings, nearest, own_spellings, slug
from nsbu_cli.words.options import Holds, Value
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import as_integer, is_quoted, with_plain_minus

# Patterns are left to compile when they are first used, since a plain roll needs none.
_NUMERIC = r"[+-]?d?[0-9]"
TERM = r"(?:[0-9]*+[dD][0-9][0-9a-zA-Z]*+|[0-9]++)"
TYPE = rf"(?:magical )?(?:{'|'.join(DAMAGE_TYPES)})(?: magical)?"
_SUM = rf"{TERM}(?: {TYPE})?(?: ?[+-] ?{TERM}(?: {TYPE})?)*"
_DAMAGE = rf"{_SUM},? "
_ATTACK = (
    rf"[^\s=]+[= ]([a-z-]+[,= ]+){{0,5}}[+-]?[0-9]+[, ]+{_SUM}(?:[, ]+(?:ranged|no[ -]half))?,? "
)
_FEATURE = "sneak attack|divine smite|smite"
_EXTRA = (
    rf"(?:extra|{_FEATURE})(?: damage)?(?: for| of|:)? \+?({_SUM})(?: damage)?,? ",
    rf"(?:\+ ?|plus |add )({_SUM}) (?:damage|dmg),? ",
    (rf"(?:\+ ?|plus |(?=[0-9]*d))({_SUM}) (?:extra|more|bonus|{_FEATURE})(?: damage)?,? "),
)
_DEFENCE = rf"(?:nonmagical[ -])?(?:{'|'.join([*DAMAGE_TYPES, *CONDITIONS])}|all|none)"
_DEFENCES = rf"{_DEFENCE}(?:, ?{_DEFENCE})*,? "
_ROUNDS_IN = {"round": 1, "minute": 10, "min": 10, "hour": 600}
_DURATION = rf"(?:([0-9]{{1,9}}) |one |an? )?({'|'.join(_ROUNDS_IN)})s?,? (?![0-9])"
_SIX_NUMBERS = r"([+-]?[0-9]+ ){6}"
_DIE = r"(d[0-9]+)(?:'?s)?"
_EVERY_DIE = ("all", "everything", "everywhere", "all-skills", "every-skill", "across-the-board")
_MOST_WORDS = 24


def value_length(value: Value, words: Sequence[str], roster: Callable[[], Roster]) -> int:
    """How many of these words make such a value. A slip for a name counts, to be refused."""
    assert value.option
    holds, first = value.option.holds, words[0].rstrip(",")
    text = with_plain_minus(" ".join(words[:_MOST_WORDS])) + " "
    match holds:
        case Holds.MODEL if length := _book_length(words):
            return length
        case Holds.CHARACTER | Holds.GROUP | Holds.MODEL:
            rests = (rest for subject, rest in subjects_in_front(words, roster()) if subject.fit)
            length = len(words) - len(next(rests, words))
            return length or int(bool(nearest(first, roster().spellings, 0.8)))
        case Holds.CHECK:
            return _check_length(words, roster())
        case Holds.DIFFICULTY:
            names = difficulty_names(GAMES.values())
            lengths = [n for n in (3, 2, 1) if meanings(" ".join(words[:n]), names)]
            return min(len(words), max(lengths, default=int(as_integer(first) is not None)))
        case Holds.GAME | tuple():
            choices = holds if isinstance(holds, tuple) else GAMES
            lengths = [n for n in (3, 2, 1) if slug(" ".join(words[:n])) in choices]
            return min(lengths, default=int(bool(nearest(first, own_spellings(choices), 0.8))))
        case Holds.ATTACK:
            return _length(re.match(_ATTACK, text.lower())) or int("=" in first)
        case Holds.TYPES:
            return _length(re.match(_DEFENCES, text.lower())) or int("," in first)
        case Holds.LISTING:
            listed = listed_in(GAMES.values())
            return leading_name(words, partial(is_whole_name, spellings=own_spellings(listed)))
        case Holds.DAMAGE:
            return damage_length(words)
        case Holds.LIST:
            return int("," in words[0])
        case Holds.SCORES if re.match(_SIX_NUMBERS, text):
            return 6
        case Holds.DIE if first == "all":
            return 1
    if _is_settings(value):
        return len([*takewhile(lambda word: "=" in word, words)])
    is_numeric = holds in (Holds.DIE, Holds.SCORES) or any(
        kind in (int, Sequence[int]) for kind in value.types
    )
    return int(is_numeric and bool(re.match(_NUMERIC, with_plain_minus(first))))


def damage_length(words: Sequence[str]) -> int:
    return _length(re.match(_DAMAGE, _as_text(words)))


def extra_damage(words: Sequence[str]) -> tuple[str, int]:
    """'sneak attack 2d6' or '+2d6 damage', and how many words that took."""
    found = next(filter(None, (re.match(each, _as_text(words)) for each in _EXTRA)), None)
    return found[1] if found else "", _length(found)


def duration(words: Sequence[str]) -> tuple[str, int]:
    """'1 minute' in rounds, and how many words that took."""
    found = re.match(_DURATION, _as_text(words))
    return str(int(found[1] or 1) * _ROUNDS_IN[found[2]]) if found else "", _length(found)


def _as_text(words: Sequence[str]) -> str:
    plain = takewhile(lambda word: not is_quoted(word), words[:_MOST_WORDS])
    return with_plain_minus(" ".join(plain)).lower() + " "


def _length(found: re.Match[str] | None) -> int:
    return len(found[0].split()) if found else 0


def dice_sizes(words: Sequence[str], roster: Callable[[], Roster]) -> tuple[list[str], int]:
    """'fight d8, d6 in tough' as settings, and how many words those took. A lone d8 is for all."""
    said = [word.lower().strip(",()") for word in takewhile(lambda w: not is_quoted(w), words)]
    if not any(re.fullmatch(_DIE, word.rpartition("=")[2]) for word in said[:3]):
        return [], 0
    names = {name for game in GAMES.values() for name in (*game.dice, *game.full_names.values())}
    names |= {name for seat in roster().playable for name in seat.sheet.all_dice}
    name = "|".join(re.escape(n).replace(r"\-", "[ -]") for n in sorted({*names, *_EVERY_DIE}))
    size = r"(?P<size>d[0-9]+)(?:'?s)?"
    pairs = [
        rf"(?:and )?(?P<name>{name})(?: dice| die| skills)?(?: at| is|:)?[ =]{size} ",
        rf"(?:and )?(?:an? )?{size} (?:in |for |on )?(?P<name>{name}) ",
    ]
    text, settings, at = " ".join([*said, ""]), list[str](), 0
    while found := next(filter(None, (re.compile(p).match(text, at) for p in pairs)), None):
        die = "all" if slug(found["name"]) in _EVERY_DIE else found["name"]
        settings, at = [*settings, f"{die}={found['size']}"], found.end()
    if not settings and (lone := re.fullmatch(_DIE, said[0])):
        return [f"all={lone[1]}"], 1
    return settings, len(text[:at].split())


def give(values: dict[str, Any], value: Value, text: str) -> None:
    """Put an option's text among the values, as the type that the flag would have given."""
    said = quoted(value.word or value.name)
    if value.type is bool:
        values[value.name] = True
    elif value.is_repeatable:
        is_several = _is_settings(value) and value.option and value.option.holds is not Holds.ATTACK
        parts = re.split(r",?\s+(?=[\w-]+=)", text) if is_several else [text]
        values[value.name] = [*values.get(value.name, ()), *parts]
    elif value.name in values:
        raise Misuse(f"{said} is given twice.")
    elif value.types == [int]:
        if as_integer(text) is None:
            raise Misuse(f"{said} takes a whole number, not {quoted(text)}.", word=text)
        values[value.name] = as_integer(text)
    else:
        values[value.name] = text


def _is_settings(value: Value) -> bool:
    return any(get_origin(kind) is Mapping for kind in value.types)


def _book_length(words: Sequence[str]) -> int:
    from nsbu_cli.rules.book.finding import name_in_book  # Few lines need the book.

    return leading_name([word.rstrip(",") for word in words], lambda n: bool(name_in_book(n)))


def _check_length(words: Sequence[str], roster: Roster) -> int:
    sheets, first = [seat.sheet for seat in roster.playable], words[0].rstrip(",")
    length = check_length([word.rstrip(",") for word in words], sheets) if first[2:] else 0
    name = first.partition(",")[0]
    is_near = name in ("saves", "checks", "attacks") or nearest(name, pooled_spellings(sheets), 0.8)
    return length or int(bool(is_near))

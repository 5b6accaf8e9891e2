"""Reading numbers, dice, damage and the other values that have a notation."""

import re
from collections.abc import Callable, Iterator

from nsbu_cli.parser.scope import INEXACT, NEW_NAME, PROSE, Cursor, Reading, Several
from nsbu_cli.parser.tokens import SEPARATORS
from nsbu_cli.parser.vocabulary import NUMBERS
from nsbu_cli.rules.games.definitions import GAMES, INJURY_LEVELS
from nsbu_cli.rules.sheets.damage_notation import CONDITIONS, DAMAGE_TYPES, QUALITIES, DamagePart

_NUMBER = rf"(?:[0-9]{{1,9}}|{'|'.join(sorted(NUMBERS, key=len, reverse=True))})"
_TERM = r"(?:[0-9]*+d[0-9][0-9a-z]*+|[0-9]++)"
_SUM = rf"{_TERM}(?: ?[+-] ?{_TERM})*+"
_QUALITY = f"(?:{'|'.join(QUALITIES)})"
_TYPE = rf"(?:{_QUALITY} )*(?:{'|'.join(DAMAGE_TYPES)})(?: {_QUALITY})*"
_TYPED_SUM = rf"{_SUM}(?: {_TYPE})?(?: ?\+ ?{_SUM}(?: {_TYPE})?)*"
_MOVE = rf"(?: ?[+-] ?(?:{_TERM}|\([0-9d +-]+\))(?: {_TYPE}(?: damage)?)?)"
_NONMAGICAL = "nonmagical[ -](?:non(?:silvered|adamantine)[ -])?"
_DEFENCE = rf"(?:{_NONMAGICAL})?(?:{'|'.join([*DAMAGE_TYPES, *CONDITIONS])}|all|none)"
_DIE = r"(?P<size>d[0-9]+)(?:'?s)?"
_EVERY_DIE = "all(?: stats| skills| dice)?|every(?:thing| stat| skill| die)|across the board"
_ROUNDS_IN = {"round": 1, "minute": 10, "min": 10, "hour": 600}
_ONE = {"a": 1, "an": 1, "another": 1, "once": 1, "twice": 2}


def notation(
    pattern: str, convert: Callable[[re.Match[str]], object] = lambda found: found[0]
) -> Callable[[Cursor], Iterator[Reading]]:
    """A reader for a regular expression. It is compiled only if a line gets to it."""

    def read(at: Cursor) -> Iterator[Reading]:
        if matched := at.regex(pattern):
            yield Reading(matched[1], convert(matched[0]))

    return read


def read_number(at: Cursor) -> Iterator[Reading]:
    stem = at.stem or ""
    if stem in NUMBERS or (stem.isascii() and stem.isdigit() and len(stem) <= 30):
        yield Reading(at.position + 1, NUMBERS[stem] if stem in NUMBERS else int(stem))


def read_count(at: Cursor) -> Iterator[Reading]:
    """A number, or the 'a' of 'a token'."""
    yield from [Reading(at.position + 1, _ONE[at.stem])] if at.stem in _ONE else read_number(at)


def read_integer(at: Cursor) -> Iterator[Reading]:
    is_signed = (at.stem or "")[:1] in ("+", "-") and (at.stem or "")[1:].isdecimal()
    yield from [Reading(at.position + 1, int(at.stem or ""))] if is_signed else read_number(at)


def read_difficulty(at: Cursor) -> Iterator[Reading]:
    """A number after 'difficulty'. In a game that has no difficulties, it is the DC."""
    has_levels = any(sheet.ruleset.difficulties for sheet in at.sheets)
    for number in read_integer(at):
        yield number if has_levels else number._replace(value=Several(dc=number.value))


def read_bonus(at: Cursor) -> Iterator[Reading]:
    sign = {"plus": "+", "minus": "-"}.get(at.text.lower(), (at.stem or "")[:1])
    matched = sign in ("+", "-") and at.regex(rf"(?:[+-]|plus|minus) ?([0-9]*d[0-9]+|{_NUMBER})")
    if matched:
        yield Reading(matched[1], f"{sign}{NUMBERS.get(matched[0][1], matched[0][1])}")


def read_sum(at: Cursor) -> Iterator[Reading]:
    """A number or dice, with no sign in front."""
    if at.stem in NUMBERS:
        yield Reading(at.position + 1, str(NUMBERS[at.stem]))
    elif re.match("d?[0-9]", at.stem or at.text) and (matched := at.regex(_SUM)):
        yield Reading(matched[1], matched[0][0].replace(" ", ""))


def read_damage(at: Cursor) -> Iterator[Reading]:
    """'5 points of fire damage and 2d6 cold'. A type is for all that stands before it."""
    parts, position = list[DamagePart](), at.position
    while amount := next(read_sum(at.at(position)), None):
        end = amount.end
        for words in (
            ["more"],
            ["point"],
            ["of"],
            *[QUALITIES] * 2,
            DAMAGE_TYPES,
            *[QUALITIES] * 2,
        ):
            end += at.line.stem_at(end) in words
        said = at.line.stems[amount.end : end]
        kind = next((word for word in said if word in DAMAGE_TYPES), "")
        text = f"({amount.value})" if re.fullmatch("[0-9]+-.*", amount.value) else amount.value
        parts.append(DamagePart(text, kind).with_qualities(said))
        value = "+".join(map(str, sorted(parts, key=lambda part: not part.type)))
        yield Reading(end, value)
        if at.line.stem_at(end) in ("damage", "dmg"):
            end += 1
            yield Reading(end, value)
        if at.line.stem_at(end) not in ("and", "plu", "+"):
            return
        position = end + 1


def signed(
    sign: str, read: Callable[[Cursor], Iterator[Reading]]
) -> Callable[[Cursor], Iterator[Reading]]:
    """The same amount, as a counter's move."""
    return lambda at: (each._replace(value=f"{sign}{each.value}") for each in read(at))


def read_dice_expression(at: Cursor) -> Iterator[Reading]:
    """Ordinary dice with any label. The dice notation has its own parser, which checks them."""
    line = at.line
    start = line.text_between(at.position, at.position + 8)
    is_named = at.line.stem_at(at.position - 1) == "dice"
    if not (start and (is_named or re.match(r"[-+(\d\s]*d[\d%]", start, re.IGNORECASE))):
        return
    stops = {None, "for", "faces", "face", "seed", "manual", "rolled", "character", *SEPARATORS}
    for end in range(at.position + 1, len(line) + 1):
        if line.stem_at(end) in stops or line.tokens[end].is_flag or end in line.secrecy:
            first, *others = words = line.words_between(at.position, end)
            label = (f'"{w}"' if type(w) is not str and w[:2].isalpha() else w for w in others)
            cost = PROSE * any(word[:2].isalpha() for word in words[1:])
            yield Reading(end, " ".join([first, *label]), cost)
        if line.stem_at(end) in (None, ";", "then", "character") or line.tokens[end].is_flag:
            return


def read_die_sizes(at: Cursor) -> Iterator[Reading]:
    """'fight d8', 'a d6 in tough', 'all d8' or 'd8s across the board', as one setting."""
    if not any(re.search("(^|=)d[0-9]", stem) for stem in at.line.stems[at.position :][:5]):
        return
    names = {name for game in GAMES.values() for name in (*game.dice, *game.full_names.values())}
    names |= {name for sheet in at.scope.all_sheets for name in sheet.all_dice}
    name = "|".join(re.escape(each).replace(r"\-", "[ -]") for each in sorted(names))
    name = rf"(?:(?P<name>{name})|{_EVERY_DIE})"
    forms = (
        rf"{name}(?: die)?(?: at| is(?: now)?| to| of|:| goes(?: up)? to)?[ =](?:an? )?{_DIE}",
        rf"{_DIE} (?:in |for |on )?{name}",
    )
    for found, end in filter(None, map(at.regex, forms)):
        yield Reading(end, f"{found['name'] or 'all'}={found['size']}")
    if "dice" not in at.values and (lone := at.regex(_DIE)):
        yield Reading(lone[1], f"all={lone[0]['size']}", INEXACT)


def read_save_damage(at: Cursor) -> Iterator[Reading]:
    """After a save, dice by themselves are its damage."""
    is_a_save = any(str(at.values.get(name)).endswith("save") for name in ("check", "their_check"))
    for dice in _read_typed_dice(at):
        if (
            is_a_save
            or at.line.stem_at(dice.end) in ("damage", "dmg")
            or not dice.value[-1].isdigit()
        ):
            yield dice


def read_word(at: Cursor) -> Iterator[Reading]:
    """Whatever stands up to the next space."""
    if at.position < len(at.line) and not at.line.tokens[at.position].is_flag:
        end = at.line.word_end(at.position)
        yield Reading(end, at.line.text_between(at.position, end), NEW_NAME)


def read_settings(at: Cursor) -> Iterator[Reading]:
    """'stealth=7 dex=2'."""
    settings: list[str] = []
    while (word := next(read_word(at), None)) and "=" in word.value:
        settings, at = [*settings, word.value], at.at(word.end)
        yield Reading(word.end, settings)


def _rounds(found: re.Match[str]) -> int:
    count = found[1] or "1"
    return (NUMBERS[count] if count in NUMBERS else int(count)) * _ROUNDS_IN[found[2]]


_FACE = rf"(?:an? )?(?:nat(?:ural)? ?)?{_NUMBER}"
read_faces = notation(
    rf"{_FACE}(?:(?:,? and then |,? and |,? then |, ?){_FACE})*",
    lambda found: [NUMBERS.get(face) or int(face) for face in re.findall(_NUMBER, found[0])],
)
read_move = notation(rf"{_MOVE}++")
read_amount = notation(
    rf"{_MOVE}++|[0-9]++ ?/ ?[0-9]++|{_TERM}{_MOVE}*+|none|{'|'.join(INJURY_LEVELS)}"
)
read_duration = notation(rf"(?:({_NUMBER}) |an? )?({'|'.join(_ROUNDS_IN)})s?", _rounds)
read_die = notation(_DIE, lambda found: found["size"])
_read_typed_dice = notation(rf"(?=[0-9]*d){_TYPED_SUM}")
read_added_dice = notation(rf"\+? ?((?=[0-9]*d){_TYPED_SUM})", lambda found: found[1])
read_scores = notation(r"[+-]?[0-9]+(?:(?:, ?| )[+-]?[0-9]+){5}")
read_defences = notation(
    rf"{_DEFENCE}(?:(?:,? and |, ?){_DEFENCE})*", lambda found: re.sub(",? and ", ",", found[0])
)
read_attack_numbers = notation(
    rf"[^\s=]+[= ](?:[a-z-]+[,= ]+){{0,5}}[+-]?[0-9]+(?: to hit)?[, ]+{_TYPED_SUM}"
    r"(?:[, ]+(?:ranged|no[ -]half))?",
    lambda found: found[0].replace(" to hit", ""),
)
read_times = notation("[x\u00d7] ?([0-9]{1,9})", lambda found: int(found[1]))
read_segments = notation(r"([0-9]{1,9})[- ](?:segment|step|tick|part|slice)s?", lambda f: f[1])
read_range = notation(r"-?[0-9]+\.\.-?[0-9]+")

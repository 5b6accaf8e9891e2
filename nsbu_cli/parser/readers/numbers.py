"""Readers for numbers, dice, damage and other values that have a notation."""

import re
from collections.abc import Callable, Iterator

from nsbu_cli.common.parameters import ValueKind
from nsbu_cli.parser.readers.checks import read_difficulty_name, suggest_difficulties
from nsbu_cli.parser.slots import (
    INEXACT_COST,
    NEW_NAME_COST,
    PROSE_COST,
    Cursor,
    NamedValues,
    Reader,
    SlotMatch,
    SlotResults,
    SlotType,
    SlotTypes,
    either,
)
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
_CHANGE = rf"(?: ?[+-] ?(?:{_TERM}|\([0-9d +-]+\))(?: {_TYPE}(?: damage)?)?)"
_NONMAGICAL = "nonmagical[ -](?:non(?:silvered|adamantine)[ -])?"
_DEFENCE = rf"(?:{_NONMAGICAL})?(?:{'|'.join([*DAMAGE_TYPES, *CONDITIONS])}|all|none)"
_DIE = r"(?P<size>d[0-9]+)(?:'?s)?"
_EVERY_DIE = "all(?: stats| skills| dice)?|every(?:thing| stat| skill| die)|across the board"
_ROUNDS_IN = {"round": 1, "minute": 10, "min": 10, "hour": 600}
_DAMAGE_WORDS = (["more"], ["point"], ["of"], *[QUALITIES] * 2, DAMAGE_TYPES, *[QUALITIES] * 2)
_BONUS = rf"(?:[+-]|plus|minus) ?([0-9]*d[0-9]+|{_NUMBER})"
_COUNT_WORDS = {"a": 1, "an": 1, "another": 1, "once": 1, "twice": 2}


def _match_regex(cursor: Cursor, pattern: str) -> tuple[re.Match[str], int] | None:
    """Match lower-cased text up to the end of a token. Return the match and its end position."""
    text, ends = "", {}
    for position in range(cursor.position, min(cursor.position + 40, len(cursor.line))):
        token = cursor.line.tokens[position]
        if not token.stem and text:
            break
        text += " " * bool(text and cursor.line.starts_word(position))
        text += re.sub(r"[\u2010-\u2015\u2212]", "-", token.text.lower())
        ends[len(text)] = position + 1
    found = re.match(rf"(?:{pattern})(?![\w/=+-])", text)
    return (found, ends[found.end()]) if found and found.end() in ends else None


def regex_reader(
    pattern: str, convert: Callable[[re.Match[str]], object] = lambda found: found[0]
) -> Reader:
    """Return a reader for a regular expression, which is compiled on first use."""

    def read(cursor: Cursor) -> Iterator[SlotMatch]:
        if matched := _match_regex(cursor, pattern):
            yield SlotMatch(matched[1], convert(matched[0]))

    return read


def read_number(cursor: Cursor) -> Iterator[SlotMatch]:
    stem = cursor.stem or ""
    if stem in NUMBERS or (stem.isascii() and stem.isdigit() and len(stem) <= 30):
        yield SlotMatch(cursor.position + 1, NUMBERS[stem] if stem in NUMBERS else int(stem))


def read_count(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a number, or a word for one, such as the 'a' of 'a token'."""
    if cursor.stem in _COUNT_WORDS:
        yield SlotMatch(cursor.position + 1, _COUNT_WORDS[cursor.stem])
    yield from read_number(cursor)


def read_integer(cursor: Cursor) -> Iterator[SlotMatch]:
    if (stem := cursor.stem) and stem[0] in "+-" and stem[1:].isdecimal():
        yield SlotMatch(cursor.position + 1, int(stem))
    yield from read_number(cursor)


def read_difficulty(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a number after 'difficulty'. In a game without difficulties, it is the DC."""
    has_levels = any(sheet.ruleset.difficulties for sheet in cursor.sheets)
    for number in read_integer(cursor):
        yield number if has_levels else number._replace(value=NamedValues(dc=number.value))


def read_bonus(cursor: Cursor) -> Iterator[SlotMatch]:
    sign = {"plus": "+", "minus": "-"}.get(cursor.text.lower(), (cursor.stem or "")[:1])
    if sign in ("+", "-") and (matched := _match_regex(cursor, _BONUS)):
        yield SlotMatch(matched[1], f"{sign}{NUMBERS.get(matched[0][1], matched[0][1])}")


def read_sum(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read an unsigned sum of numbers and dice."""
    if cursor.stem in NUMBERS:
        yield SlotMatch(cursor.position + 1, str(NUMBERS[cursor.stem]))
    elif re.match("d?[0-9]", cursor.stem or cursor.text):
        yield from _read_digit_sum(cursor)


def read_damage(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read damage, such as '5 points of fire damage and 2d6 cold'."""
    parts, position = list[DamagePart](), cursor.position
    while amount := next(read_sum(cursor.at(position)), None):
        end = amount.end
        for allowed in _DAMAGE_WORDS:  # Each is optional, but they come in this order.
            end += cursor.line.stem_at(end) in allowed
        words = cursor.line.stems[amount.end : end]
        damage_type = next((word for word in words if word in DAMAGE_TYPES), "")
        text = f"({amount.value})" if re.fullmatch("[0-9]+-.*", amount.value) else amount.value
        parts.append(DamagePart(text, damage_type).with_qualities(words))
        value = "+".join(map(str, sorted(parts, key=lambda part: not part.type)))
        yield SlotMatch(end, value)
        if cursor.line.stem_at(end) in ("damage", "dmg"):
            end += 1
            yield SlotMatch(end, value)
        if cursor.line.stem_at(end) not in ("and", "plu", "+"):
            return
        position = end + 1


def signed(sign: str, read: Reader) -> Reader:
    """Return a reader that puts this sign before the amount."""
    return lambda cursor: (each._replace(value=f"{sign}{each.value}") for each in read(cursor))


def read_dice_expression(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a dice expression and any label. The dice parser validates it later."""
    line = cursor.line
    start = line.text_between(cursor.position, cursor.position + 8)
    is_named = cursor.line.stem_at(cursor.position - 1) == "dice"
    if not (start and (is_named or re.match(r"[-+(\d\s]*d[\d%]", start, re.IGNORECASE))):
        return
    stops = {None, "for", "faces", "face", "seed", "manual", "rolled", "character", *SEPARATORS}
    for end in range(cursor.position + 1, len(line) + 1):
        if line.stem_at(end) in stops or line.tokens[end].is_flag or end in line.secrecy_phrases:
            first, *others = words = line.words_between(cursor.position, end)
            label = (f'"{w}"' if type(w) is not str and w[:2].isalpha() else w for w in others)
            cost = PROSE_COST * any(word[:2].isalpha() for word in words[1:])
            yield SlotMatch(end, " ".join([first, *label]), cost)
        if line.stem_at(end) in (None, ";", "then", "character") or line.tokens[end].is_flag:
            return


def read_die_sizes(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a die setting: 'fight d8', 'a d6 in tough', 'all d8' or 'd8s across the board'."""
    if not any(re.search("(^|=)d[0-9]", stem) for stem in cursor.line.stems[cursor.position :][:5]):
        return
    names = {name for game in GAMES.values() for name in (*game.dice, *game.full_names.values())}
    names |= {name for sheet in cursor.scope.all_sheets for name in sheet.all_dice}
    name = "|".join(re.escape(each).replace(r"\-", "[ -]") for each in sorted(names))
    name = rf"(?:(?P<name>{name})|{_EVERY_DIE})"
    forms = (
        rf"{name}(?: die)?(?: at| is(?: now)?| to| of|:| goes(?: up)? to)?[ =](?:an? )?{_DIE}",
        rf"{_DIE} (?:in |for |on )?{name}",
    )
    for found, end in filter(None, (_match_regex(cursor, form) for form in forms)):
        yield SlotMatch(end, f"{found['name'] or 'all'}={found['size']}")
    if "dice" not in cursor.values and (lone := _match_regex(cursor, _DIE)):
        yield SlotMatch(lone[1], f"all={lone[0]['size']}", INEXACT_COST)


def read_save_damage(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read dice as damage if they follow a save, have a type, or precede the word 'damage'."""
    checks = (str(cursor.values.get(name)) for name in ("check", "their_check"))
    is_a_save = any(check.endswith("save") for check in checks)
    for dice in _read_typed_dice(cursor):
        has_type = not dice.value[-1].isdigit()
        if is_a_save or has_type or cursor.line.stem_at(dice.end) in ("damage", "dmg"):
            yield dice


def read_word(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read any text up to the next space."""
    if cursor.position < len(cursor.line) and not cursor.line.tokens[cursor.position].is_flag:
        end = cursor.line.word_end(cursor.position)
        yield SlotMatch(end, cursor.line.text_between(cursor.position, end), NEW_NAME_COST)


def read_settings(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read key=value words, such as 'stealth=7 dex=2'."""
    settings: list[str] = []
    while (word := next(read_word(cursor), None)) and "=" in word.value:
        settings, cursor = [*settings, word.value], cursor.at(word.end)
        yield SlotMatch(word.end, settings)


def _rounds(found: re.Match[str]) -> int:
    count = found[1] or "1"
    return (NUMBERS[count] if count in NUMBERS else int(count)) * _ROUNDS_IN[found[2]]


_FACE = rf"(?:an? )?(?:nat(?:ural)? ?)?{_NUMBER}"
read_faces = regex_reader(
    rf"{_FACE}(?:(?:,? and then |,? and |,? then |, ?){_FACE})*",
    lambda found: [NUMBERS.get(face) or int(face) for face in re.findall(_NUMBER, found[0])],
)
_read_digit_sum = regex_reader(_SUM, lambda found: found[0].replace(" ", ""))
read_change = regex_reader(rf"{_CHANGE}++")
read_amount = regex_reader(
    rf"{_CHANGE}++|[0-9]++ ?/ ?[0-9]++|{_TERM}{_CHANGE}*+|none|{'|'.join(INJURY_LEVELS)}"
)
read_duration = regex_reader(rf"(?:({_NUMBER}) |an? )?({'|'.join(_ROUNDS_IN)})s?", _rounds)
read_die = regex_reader(_DIE, lambda found: found["size"])
_read_typed_dice = regex_reader(rf"(?=[0-9]*d){_TYPED_SUM}")
read_added_dice = regex_reader(rf"\+? ?((?=[0-9]*d){_TYPED_SUM})", lambda found: found[1])
read_scores = regex_reader(r"[+-]?[0-9]+(?:(?:, ?| )[+-]?[0-9]+){5}")
read_defences = regex_reader(
    rf"{_DEFENCE}(?:(?:,? and |, ?){_DEFENCE})*", lambda found: re.sub(",? and ", ",", found[0])
)
read_attack_numbers = regex_reader(
    rf"[^\s=]+[= ](?:[a-z-]+[,= ]+){{0,5}}[+-]?[0-9]+(?: to hit)?[, ]+{_TYPED_SUM}"
    r"(?:[, ]+(?:ranged|no[ -]half))?",
    lambda found: found[0].replace(" to hit", ""),
)
read_times = regex_reader("[x\u00d7] ?([0-9]{1,9})", lambda found: int(found[1]))
read_segments = regex_reader(r"([0-9]{1,9})[- ](?:segment|step|tick|part|slice)s?", lambda f: f[1])
read_ordinal = regex_reader("([1-9])(?:st|nd|rd|th)(?:-level)?", lambda found: int(found[1]))
read_range = regex_reader(r"-?[0-9]+\.\.-?[0-9]+")


def _number_type(read: Callable[[Cursor], SlotResults], noun: str = "number") -> SlotType:
    return SlotType(read, noun, colour="number")


SLOT_TYPES: SlotTypes = {
    ValueKind.DIFFICULTY: SlotType(
        either(read_difficulty_name, read_difficulty), "difficulty", suggest_difficulties
    ),
    ValueKind.AMOUNT: _number_type(either(read_amount, read_sum), "amount"),
    ValueKind.DAMAGE: _number_type(read_damage, "amount"),
    ValueKind.ATTACK: SlotType(either(read_attack_numbers, read_settings)),
    ValueKind.DIE: _number_type(either(read_die, regex_reader("all|[0-9]+"))),
    ValueKind.DICE: SlotType(either(read_die_sizes, read_settings)),
    ValueKind.SCORES: _number_type(read_scores),
    ValueKind.DAMAGE_TYPES: SlotType(read_defences),
    ValueKind.LIST: SlotType(regex_reader("[^ ,]+(?:, ?[^ ,]+)+")),
    ValueKind.WORD: SlotType(read_word),
    "ordinal": _number_type(read_ordinal, ""),
    "integer": _number_type(read_integer),
    "number": _number_type(read_number),
    "count": _number_type(read_count),
    "signed": _number_type(read_bonus, ""),
    "bonus": _number_type(either(read_bonus, read_sum)),
    "change": _number_type(read_change, "amount"),
    "loss": _number_type(signed("-", read_damage), "amount"),
    "gain": _number_type(signed("+", read_sum), "amount"),
    "up": _number_type(signed("+", read_count)),
    "down": _number_type(signed("-", read_count)),
    "dice_sum": _number_type(read_save_damage, ""),
    "expression": _number_type(read_dice_expression, ""),
    **dict.fromkeys(["faces", "their_faces"], _number_type(read_faces)),
    "sizes": SlotType(lambda cursor: (e for e in read_die_sizes(cursor) if not e.cost)),
    "fraction": _number_type(regex_reader("[0-9]+/[0-9]+"), ""),
    "added": _number_type(read_added_dice, ""),
    "duration": _number_type(read_duration, ""),
    "times": _number_type(read_times, ""),
    "segments": _number_type(read_segments, ""),
    "range": _number_type(read_range, ""),
    "settings": SlotType(read_settings),
}

"""The words that may follow a check, in any order: 'stealth adv dc 15 +2 past the guards'."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, takewhile
from typing import Any

from nsbu_cli.rules.checks.applying import effect_spellings
from nsbu_cli.rules.checks.declaring import net_edge, read_bonuses
from nsbu_cli.rules.checks.verdict import read_dc
from nsbu_cli.rules.games.catalogue import listed_in
from nsbu_cli.rules.games.known import DEFAULT_GAME, difficulty_names
from nsbu_cli.rules.sheets.check_names import find_check, possible_checks
from nsbu_cli.rules.sheets.effect_terms import require_few_extra_dice
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import Sheet, pooled_spellings, stand_in
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Misuse, Refusal, Wording
from nsbu_cli.words.names import (
    is_whole_name,
    meanings,
    nearest,
    own_spellings,
    slip_for,
    slug,
    unknown,
)
from nsbu_cli.words.text import plain_text, quoted
from nsbu_cli.words.values import Quoted, as_integer, is_quoted, with_plain_minus

_LONGEST_NAME = 12  # In words, as is the next.
_LONGEST_DIFFICULTY = 3
_SIGNED = re.compile(r"[+-]([0-9]+|[0-9]*d[0-9]+)")
_DC = re.compile(r"dc[=:]?([+-]?[0-9]+)")
_SWITCHES = {
    "harmless": "harmless",
    "half": "take_half",
    "take-half": "take_half",
    "all": "everyone",
    **dict.fromkeys(["secret", "secretly", "in-secret"], "secret"),
}
_SIGNS = {"plus": "+", "minus": "-", "+": "+", "-": "-", "dc": "dc"}
_FOR_A_CHECK = ("check", "roll", "test", "throw")  # As in 'a stealth check'.
_BEFORE_A_DC = r"((against|vs\.?|versus|at|target|needs|to beat) )(an? )?|an? "
_EDGES = ("advantage", "disadvantage")
# A note that holds one of these, or a slip for one, was probably not meant as a note.
_TELLING_WORDS = ("adv", "dis", "dc", *_EDGES, "harmless", "secret", "using", "vs")
# Nor was one that holds a number, dice or a word of the rules, or that starts another clause.
_NO_NOTE = (
    r"\W*(?:[0-9]*d)?[0-9].*|(?:tokens?|spend(?:s|ing)?|help(?:s|ed|ing)?|damage|secretly|bonus)\W*"
)
_NO_START = ("and", "then", "but", "or", "if", "else", "plus", "minus")
_TELLING_AT_THE_END = ("all", "half", "with")
_BEFORE_AN_EFFECT = ("with", "use", "uses", "using")


# The options that a phrase reads for itself, since in a contest each side has its own.
OWN_WORDS = frozenset({*_SWITCHES, *_TELLING_WORDS, "with"})


def with_check(
    declared: Declaration, words: Sequence[str], sheets: Sequence[Sheet], rival: Sheet | None = None
) -> Declaration:
    """Fill in the check, and all that the words after it declare, a `rival`'s effects included."""
    if not words:
        raise Refusal("Say which check to roll.", Code.UNKNOWN_CHECK)
    spellings, words = pooled_spellings(sheets), _check_first(words, sheets)
    name, challenge = _split_challenge(words, sheets)
    if possible_checks(name, spellings) and not is_signed(challenge):
        declared = declared._replace(check=find_check(name, spellings))
        return _with_challenge(declared, challenge, Misuse) if challenge else declared
    length = check_length(words, sheets)
    if not length:
        owner = sheets[0].name if len(sheets) == 1 else None
        raise unknown(_unknown_name(words), spellings, "check", owner)
    check = find_check(" ".join(words[:length]), spellings)
    return _Reader(declared._replace(check=check), words[length:], sheets, rival).read()


def split_at_versus(words: Sequence[str], sheet: Sheet) -> tuple[list[str], list[str] | None]:
    """The first side's words, and those after 'vs' if this is a contest."""
    words = _check_first(words, [sheet])
    start = check_length(words, [sheet])
    for place in range(start, len(words)):
        versus = ["vs", "vs.", "versus", *["against"] * (place == start)]
        if words[place].lower() in versus and not is_quoted(words[place]):
            after = list(words[place + 1 :])
            if not _challenge_length(after[after[:1] in (["a"], ["an"]) :], [sheet]):
                return list(words[:place]), after
    return list(words), None


def is_for_all(words: Sequence[str], sheets: Iterable[Sheet]) -> bool:
    """Whether these words say that every hero rolls."""
    own = takewhile(lambda word: word not in ("vs", "versus"), words)
    if "all" not in (word.strip(",").lower() for word in own):
        return False
    return with_check(Declaration(), words, [*sheets] or [stand_in(DEFAULT_GAME)]).everyone


def check_length(words: Sequence[str], sheets: Sequence[Sheet]) -> int:
    """How many of the first words name a check."""
    return leading_name(words, lambda name: bool(possible_checks(name, pooled_spellings(sheets))))


def leading_name(words: Sequence[str], is_name: Callable[[str], bool]) -> int:
    lengths = range(min(len(words), _LONGEST_NAME), 0, -1)
    return next((n for n in lengths if is_name(" ".join(words[:n])) and words[n - 1] != "+"), 0)


def is_signed(word: str) -> bool:
    return bool(_SIGNED.fullmatch(with_plain_minus(word).lower()))


def _check_first(words: Sequence[str], sheets: Sequence[Sheet]) -> list[str]:
    """'a dc 15 dex saving throw' is 'dex save dc 15'."""
    said = list(words)
    while said[1:] and said[0] in ("a", "an", "for") and not as_integer(said[1]):
        said.pop(0)
    lead = 0 if check_length(said, sheets) else _challenge_length(said, sheets)
    rest = said[lead:]
    if rest[1:2] == ["saving"] or rest[1:2] == ["saves"]:
        rest[1] = "save"
    if not (length := check_length(rest, sheets)):
        return said
    is_filled = any(
        word.rstrip(",") in _FOR_A_CHECK and not is_quoted(word) for word in rest[length:][:1]
    )
    return [*rest[:length], *said[:lead], *rest[length + is_filled :]]


def _challenge_length(words: Sequence[str], sheets: Sequence[Sheet]) -> int:
    """How many of the first words are a DC or a difficulty."""
    names = {name for name, _ in difficulty_names(sheet.ruleset for sheet in sheets)}
    return leading_name(
        words[:_LONGEST_DIFFICULTY],
        lambda typed: slug(typed) in names or bool(re.fullmatch(r"(dc\W*)?[0-9]+", typed.lower())),
    )


def _split_challenge(words: Sequence[str], sheets: Sequence[Sheet]) -> tuple[str, str]:
    whole = " ".join(words)
    if len(words) < 2 or possible_checks(whole, pooled_spellings(sheets)):
        return whole, ""
    difficulties = difficulty_names(sheet.ruleset for sheet in sheets)
    for cut in range(max(1, len(words) - _LONGEST_DIFFICULTY), len(words)):
        tail = " ".join(words[cut:])
        if as_integer(tail) is not None or meanings(tail, difficulties):
            return " ".join(words[:cut]), tail
    return whole, ""


def _unknown_name(words: Sequence[str]) -> str:
    later = takewhile(lambda word: word.isalpha() and word not in _TELLING_WORDS, words[1:])
    return " ".join([*words[:1], *later])


def _with_challenge(declared: Declaration, typed: str, fault: type[Refusal]) -> Declaration:
    if declared.dc is not None or declared.difficulty is not None:
        raise fault(f"{quoted(typed)} would be a second DC or difficulty. Give one.")
    if as_integer(typed) is not None:
        return declared._replace(dc=read_dc(typed))
    return declared._replace(difficulty=typed)


class _Reader:
    def __init__(
        self,
        declared: Declaration,
        words: Sequence[str],
        sheets: Sequence[Sheet],
        rival: Sheet | None,
    ) -> None:
        self._declared = declared
        self._rest = deque(words)
        self._sheets = sheets
        self._edges = {declared.edge}
        self._bonuses: list[str] = []
        holders = [*sheets, rival] if rival else sheets
        self._effects = [pair for sheet in holders for pair in effect_spellings(sheet)]
        self._has_difficulties = any(sheet.ruleset.difficulties for sheet in sheets)

    @property
    def _has_challenge(self) -> bool:
        declared = self._declared
        return declared.dc is not None or declared.difficulty is not None or declared.takes_no_dc

    def read(self) -> Declaration:
        while self._rest and (self._secrecy() or self._other_term()):
            pass
        if self._rest:
            self._leftovers(list(self._rest))
        self._require_plain_bonus()
        declared = self._declared
        modifier, dice = read_bonuses([*self._bonuses, str(declared.modifier)])
        require_few_extra_dice(len(dice) + len(declared.extra_dice))
        edge = net_edge("advantage" in self._edges, "disadvantage" in self._edges)
        if declared.take_half and edge:
            raise Misuse(f"Taking half rolls no die, so it does not go with {edge}.")
        return declared._replace(
            modifier=modifier,
            extra_dice=declared.extra_dice + dice,
            edge=edge,
            edges_cancel=declared.edges_cancel or self._edges >= set(_EDGES),
        )

    def _other_term(self) -> bool:
        return (
            self._term()
            or self._effect()
            or self._quoted_note()
            or self._difficulty()
            or self._lead_to_a_dc()
        )

    def _secrecy(self) -> bool:
        """'hidden' is a term before another term, and not in 'hidden door'."""
        words = list(islice(self._rest, _LONGEST_NAME))
        if not re.search(r"[^\W\d]{2}", words[0]):  # A bare DC is spared the search.
            return False
        from nsbu_cli.words.secrecy import asking_at

        asking = asking_at(words)
        if not asking or leading_name(words, self._is_an_effect) >= asking.length:
            return False
        self._drop(asking.length)
        if not (asking.is_sure or asking_at(words, asking.length) or self._other_term()):
            self._rest.extendleft(reversed(words[: asking.length]))
            return False
        self._declared = self._declared._replace(secret=True)
        return True

    def _term(self) -> bool:
        """Take one term of a word or two, if one comes next."""
        words = [with_plain_minus(word).lower().rstrip(",") for word in islice(self._rest, 2)]
        words = [] if isinstance(self._rest[0], Quoted) else words
        for length in range(len(words), 0, -1):
            if self._take(words[:length]):
                self._drop(length)
                return True
        return False

    def _take(self, words: list[str]) -> bool:
        *lead, word = words
        joined = word if not lead else _SIGNS[lead[0]] + word if lead[0] in _SIGNS else ""
        edge = next((edge for edge in _EDGES if len(word) > 2 and edge.startswith(word)), None)
        if found := _DC.fullmatch(joined):
            self._declared = _with_challenge(self._declared, found[1], Refusal)
        elif _SIGNED.fullmatch(joined):
            self._bonuses.append(joined)
        elif not lead and as_integer(word) is not None:
            self._declared = _with_challenge(self._declared, word, Refusal)
        elif edge and lead in ([], ["with"], ["at"]):
            self._edges.add("advantage" if edge == "advantage" else "disadvantage")
        elif lead in (["with"], ["and"]) and _SIGNED.fullmatch(word):
            self._bonuses.append(word)
        elif lead == ["using"] and not leading_name([*self._rest][1:], self._is_an_effect):
            self._declared = self._declared._replace(using=word)
        elif "-".join(words) in _SWITCHES and not self._starts_a_note(len(words)):
            switch: dict[str, Any] = {_SWITCHES["-".join(words)]: True}
            self._declared = self._declared._replace(**switch)
        else:
            return False
        return True

    def _effect(self) -> bool:
        """By its whole name anywhere, and by its start after 'with' or as the last word."""
        is_led = self._rest[0].lower() in (*_BEFORE_AN_EFFECT, "and") and len(self._rest) > 1
        words = list(islice(self._rest, is_led, _LONGEST_NAME))
        if is_quoted(words[0]) and not is_led:
            return False
        length = leading_name(words, self._is_an_effect)
        if not length and (is_led or len(words) == 1) and len(words[0]) > 2:
            length = leading_name(words, lambda typed: bool(meanings(typed, self._effects)))
        if not length and is_led and len(words) == 1 and not slip_for(words[0], _EDGES):
            length = 1  # It is refused as an effect that the sheet lacks.
        if length:
            invoked = (*self._declared.effects, " ".join(words[:length]).rstrip(","))
            self._declared = self._declared._replace(effects=invoked)
            self._drop(is_led + length)
        return bool(length)

    def _is_an_effect(self, typed: str) -> bool:
        return is_whole_name(typed, self._effects)

    def _lead_to_a_dc(self) -> bool:
        """Pass over the first words of 'against a 6'."""
        words = list(islice(self._rest, 3 + _LONGEST_DIFFICULTY))
        found = None if self._has_challenge else re.match(_BEFORE_A_DC, " ".join(words).lower())
        length = len(found[0].split()) if found else 0
        if is_lead := bool(length and _challenge_length(words[length:], self._sheets)):
            self._drop(length)
        return is_lead

    def _starts_a_note(self, length: int) -> bool:
        """'all' and 'half' also begin sentences, as in 'all the way up'."""
        following = self._rest[length].lower() if len(self._rest) > length else ""
        is_prose = following.isalpha() and following not in (*_TELLING_WORDS, *_TELLING_AT_THE_END)
        return self._rest[0].lower() in _TELLING_AT_THE_END and self._has_challenge and is_prose

    def _quoted_note(self) -> bool:
        is_note = is_quoted(self._rest[0])
        if is_note and not (self._has_difficulties and self._difficulty()):
            self._note(self._rest.popleft())
        return is_note

    def _difficulty(self) -> bool:
        if self._has_challenge and not self._has_difficulties:
            return False
        names = {name for name, _ in difficulty_names(sheet.ruleset for sheet in self._sheets)}
        words = [word.rstrip(",") for word in islice(self._rest, _LONGEST_DIFFICULTY + 1)]
        if length := leading_name(words, lambda typed: slug(typed) in names):
            self._declared = _with_challenge(self._declared, " ".join(words[:length]), Refusal)
            self._drop(length + (words[length : length + 1] == ["difficulty"]))
        return bool(length)

    def _leftovers(self, words: list[str]) -> None:
        from nsbu_cli.words.secrecy import part_secrecy  # Only a roll with words needs it.

        is_secret, words = part_secrecy(words)
        if is_secret:
            self._declared = self._declared._replace(secret=True)
        if not words:
            return
        text = " ".join(words)
        telling = [
            *_TELLING_WORDS,
            *(n for sheet in self._sheets for n in sheet.ruleset.difficulties),
        ]
        telling += [slug(name) for name, _ in self._effects]
        for place, word in enumerate(words, 1):
            at_the_end = _TELLING_AT_THE_END if place == len(words) else ()
            is_term = is_signed(word) or _DC.fullmatch(word.lower())
            if meant := word if is_term else slip_for(word, [*telling, *at_the_end]):
                raise _unread(word, _likely_meaning(word, meant))
        if len(words) < 2 or not self._has_challenge:
            check = self._declared.check
            near = nearest(f"{check} {words[0]}", pooled_spellings(self._sheets), 0.85)
            is_near = near and near != check
            raise _unread(
                words[0], f"Did you mean {near}?" if is_near else "A note comes after the DC."
            )
        plain = (word for word in words if not is_quoted(word))
        if telling_word := next(filter(lambda w: re.fullmatch(_NO_NOTE, w.lower()), plain), None):
            raise _unread(telling_word, "Give each term once, before any note.")
        if words[0].lower() in _NO_START:
            raise _unread(words[0], "A line does one thing.")
        self._require_no_listing_in(words)
        self._note(text)

    def _require_no_listing_in(self, note: list[str]) -> None:
        """Under a roll's heading, 'with nerves of steel' would look as if it had been used."""
        names = own_spellings(listed_in(sheet.ruleset for sheet in self._sheets))
        for place in range(max(0, len(note) - _LONGEST_NAME), len(note)):
            is_led = note[place].lower() in _BEFORE_AN_EFFECT
            typed = " ".join(note[place + is_led :])
            if (is_led or not place) and not is_quoted(note[-1]) and is_whole_name(typed, names):
                raise _unread(note[place], f"Nobody in this roll has {meanings(typed, names)[0]}.")

    def _note(self, text: str) -> None:
        if text.strip():
            note = " ".join(filter(None, [self._declared.note, text.strip()]))
            self._declared = self._declared._replace(note=plain_text(note, "the note"))

    def _require_plain_bonus(self) -> None:
        numbers = [term for term in self._bonuses if as_integer(term) is not None]
        if numbers and self._has_difficulties and not self._has_challenge:
            message = (
                "'{number}' could be a bonus or a difficulty. Say {bonus} {number} or "
                "{difficulty} {number}, or name the difficulty first."
            )
            raise Misuse(Wording(message, number=numbers[0]))

    def _drop(self, count: int) -> None:
        for _ in range(count):
            self._rest.popleft()


def _likely_meaning(word: str, meant: str) -> str:
    if slug(word) != slug(meant):
        return f"By {quoted(word)}, did you mean {meant}?"
    return f"If {quoted(word)} is meant for the roll, put it before any note, with what it needs."


def _unread(word: str, advice: str) -> Refusal:
    message = f"nsbu has no place for {quoted(word)} after the check. {advice}"
    return Refusal(
        f"{message}\nTo keep it as a note, put it in quotes.", Code.BAD_PHRASE, word=word
    )

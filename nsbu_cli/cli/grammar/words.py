"""The words after a command's name, read by what its actions declare."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from nsbu_cli.actions.machinery.context import EVERYONE, HEROES
from nsbu_cli.cli.command import Command
from nsbu_cli.cli.grammar import free_words
from nsbu_cli.cli.grammar.free_words import no_place
from nsbu_cli.cli.grammar.option_values import TERM, TYPE, give
from nsbu_cli.cli.grammar.options import BareOptions
from nsbu_cli.cli.grammar.subjects import (
    EVERYBODY,
    Fit,
    Subject,
    subject_in,
    subjects_behind,
    subjects_in_front,
)
from nsbu_cli.rules.checks.applying import effect_spellings, name_spellings
from nsbu_cli.rules.checks.grammar import OWN_WORDS, check_length, is_signed, with_check
from nsbu_cli.rules.games.catalogue import listed_in
from nsbu_cli.rules.games.known import INJURY_LEVELS
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.roster import Roster
from nsbu_cli.words import limits
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Misuse, Refusal
from nsbu_cli.words.names import Spellings, is_whole_name, meanings, own_spellings, slip_for, slug
from nsbu_cli.words.options import Holds, Option, Value
from nsbu_cli.words.secrecy import part_secrecy
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import as_integer, is_quoted, with_plain_minus

_MOVE = rf"(?:\s*+[+-]\s*+{TERM}(?: {TYPE}(?: damage)?)?)"
AMOUNT = (
    rf"(.{{1,{limits.NAME_LENGTH}}}?)"
    rf"(?:\s*+({_MOVE}++)|\s*+=\s*+(\S+)|\s++([0-9]++\s*+/\s*+[0-9]++|{TERM}{_MOVE}*+))"
)
_NAMED = (Holds.LISTING, Holds.EFFECT, Holds.COUNTER)
_FREE = (*_NAMED, Holds.CHECK, Holds.NAME, Holds.TEXT)
_SECRET = Value("secret", bool, False, Option(""))


class Reading:
    """One command's words, as the values of a request."""

    def __init__(self, command: Command, said: Sequence[str], roster: Callable[[], Roster]) -> None:
        self._command = command
        self._roster = cache(roster)
        step = [word.lower() for word in said[:1]]
        named = [action for action in command.actions if action.words[1:] == step != []]
        self.actions = named or command.actions
        self._said = said[1:] if named else said
        self._takes = self.actions[0].values if self.actions else command.dialogue_values
        self._arguments = [
            value
            for value in self._takes.values()
            if value.is_argument and value.name not in ("character", "who")
        ]
        first = self._arguments[0].option if self._arguments else None
        self._holds = first.holds if first else None

    def values(self, flagged: Mapping[str, Any], subject: Subject | None) -> dict[str, Any]:
        """`flagged` are those that flags gave, and `subject` is who was named in front."""
        words, values = self._options().part(self._said)
        if str(values.get("difficulty")).isdigit() and "dc" not in values:
            sheets = [seat.sheet for seat in subject.seats] if subject else self._sheets()
            if not any(sheet.ruleset.difficulties for sheet in sheets):  # There it means the DC.
                give(values, self._command.options["dc"], values.pop("difficulty"))
        for name, given in flagged.items():
            if name in values and not isinstance(given, list | bool):
                raise Misuse(f"{quoted(name)} is given twice.")
            values[name] = [*values.get(name, ()), *given] if isinstance(given, list) else given
        if values.get("secret") and "secret" not in self._command.options:
            message = f"What {self._command.name} does cannot be secret."
            raise Refusal(
                f"{message} If the word is part of a name, put that in quotes.", Code.BAD_PHRASE
            )
        if self._takes.keys() & {"character", "who"}:
            is_open = not (subject or values.keys() & {"character", "who", "all"})
            subject, words = self._named_after(words) if is_open else (subject, words)
        if subject:
            self._give_subject(values, subject)
        self._give_arguments(values, words, is_named=subject is not None)
        return values

    def _options(self) -> BareOptions:
        options = {"secret": _SECRET, **self._command.options}
        beside = Holds.WORD if self._command.name == "dice" else self._holds
        beside = beside if beside in _FREE or self._command.name == "dice" else None
        dropped = {"dir", "json"} if beside else set()
        if self._holds is Holds.LISTING and not {"ally", "self"} & set(self._said):
            dropped.add("for")  # As in 'gain bless for jen', or for everyone.
        if self._holds is Holds.CHECK:
            dropped |= OWN_WORDS - {w for w in ("dc",) if any(".." in word for word in self._said)}
            dropped -= set() if self._said[1:] else {"secret"}
        options = {word: value for word, value in options.items() if word not in dropped}
        assert not isinstance(beside, tuple)
        return BareOptions(options, self._roster, beside)

    def _named_after(self, words: list[str]) -> tuple[Subject | None, list[str]]:
        """Who is named after the command, at either end of the words, and the other words."""
        if not any(re.search(r"[^\W\d]", word) for word in words[bool(self._arguments) :]):
            is_numeric = self._holds not in _FREE and words[1:] and not words[0][0].isdigit()
            if self._arguments and not is_numeric:
                return None, words
        roster = self._roster()
        if not self._arguments:
            led = words[1:] if words[:1] in (["to"], ["for"]) else words
            return next(subjects_in_front(led, roster), (None, words))
        for subject, rest in subjects_in_front(words, roster):
            if rest and not is_quoted(words[0]) and self._may_lead(subject, words, rest):
                return subject, rest
        leads = ("to", "for") if self._holds in _FREE else ("to", "for", "on")
        for subject, rest in subjects_behind(words, roster):
            is_led = rest[-1].lower() in leads and len(rest) > 1
            head = rest[:-1] if is_led else rest
            if self._may_trail(subject, words, head, is_led=is_led):
                return subject, head
        return None, words

    def _may_lead(self, subject: Subject, words: list[str], rest: list[str]) -> bool:
        sheets, length = self._sheets(), len(words) - len(rest)
        if self._holds is Holds.CHECK:
            own = check_length(words, sheets)
            is_theirs = check_length(rest, sheets) or rest[0] == "vs"
            return own <= length and bool(is_theirs or (subject.fit and not own))
        if self._holds in _NAMED:
            is_known = meanings(" ".join(words[: length + 1]), self._names(sheets))
            return not is_known and self._is_plainly_a_name(subject, words[0], rest)
        if self._holds is Holds.TEXT:
            return not subject.is_group and subject.fit > Fit.LETTER and words[0].islower()
        return not words[0][0].isdigit() and (subject.fit > Fit.LETTER or rest[0].isdigit())

    def _may_trail(
        self, subject: Subject, words: list[str], head: list[str], *, is_led: bool
    ) -> bool:
        if self._holds is Holds.CHECK:
            if subject.fit and check_length(words, self._sheets()) <= len(head):
                with suppress(Refusal):  # Where a note has begun, the name belongs to it.
                    return not with_check(Declaration(), head, self._sheets()).note
            return False
        if self._holds in _NAMED:
            if meanings(" ".join(words), self._names(self._sheets())):
                return False
            return (
                bool(subject.fit) if is_led else self._is_plainly_a_name(subject, words[-1], head)
            )
        if self._command.name == "dice":  # Its last word is a label.
            return is_led and bool(subject.fit)
        return self._holds is not Holds.TEXT and (subject.fit > Fit.LETTER or head[0].isdigit())

    def _is_plainly_a_name(self, subject: Subject, word: str, others: list[str]) -> bool:
        """Beside a name of one's own, such as Second Wind, a start of Windsor is not enough."""
        amount = re.fullmatch(AMOUNT, " ".join(others)) if self._holds is Holds.COUNTER else None
        if self._holds is Holds.COUNTER and not (amount or others[0][0].isalpha()):
            return False
        if amount or meanings(" ".join(others), self._names(self._sheets())):
            return subject.fit > Fit.LETTER
        return (
            subject.fit > Fit.LETTER
            and word.islower()
            and (subject.fit is Fit.WHOLE or len(word) == 3)
        )

    def _sheets(self) -> list[Sheet]:
        return [seat.sheet for seat in self._roster().playable]

    def _names(self, sheets: Sequence[Sheet]) -> Spellings:
        """All that the first argument could name at this table."""
        if self._holds is Holds.COUNTER:
            own = (name for sheet in sheets for name in sheet.counters)
            return own_spellings([*own, *self._roster().clocks.counters])
        listed = listed_in(s.ruleset for s in sheets if self._holds is Holds.LISTING)
        return [*name_spellings(listed), *(pair for s in sheets for pair in effect_spellings(s))]

    def _give_subject(self, values: dict[str, Any], subject: Subject) -> None:
        name, takes = self._command.name, {n for a in self.actions for n in a.values}
        if values.keys() & {"who", "all"} or (subject.is_group and "character" in values):
            raise Misuse("Say who it is for only once.")
        if not subject.is_group and "character" in takes:
            values.setdefault("character", subject.members[0])
        elif "who" in takes:
            usual = self._takes["who"].default if "who" in self._takes else None
            everybody = EVERYONE if usual == EVERYONE else HEROES
            values["who"] = [everybody if each == EVERYBODY else each for each in subject.members]
        elif "character" in takes:
            raise Misuse(f"The command {name} is for one character at a time.")
        else:
            raise Misuse(f"The command {name} is for the whole table, so leave the name out.")

    def _give_arguments(self, values: dict[str, Any], words: list[str], *, is_named: bool) -> None:
        if not self._arguments:
            self._give_leftovers(values, words, is_named=is_named)
            return
        first, *later = self._arguments
        if self._holds not in _FREE and first.name == "amount":
            words = [word for word in words if word.lower() not in ("token", "tokens")]
        if not words:
            return
        if first.name in values:
            raise Misuse(f"Give the {first.name} once: by itself, or after --{first.word}.")
        if self._holds is Holds.CHECK:
            values[first.name] = words
            return
        if "secret" in self._command.options and words[1:] and not is_quoted(words[0]):
            _require_no_slip_for_secret(words[0])
        text = " ".join(self._as_text(values, words))
        if (
            later
            and not values.get("remove")
            and (found := re.fullmatch(AMOUNT, with_plain_minus(text)))
        ):
            text, values[later[0].name] = found[1], found[2] or found[3] or found[4]
            if self._holds is Holds.COUNTER and not any(map(is_quoted, words)):
                self._require_a_counters_name(text.split())
        elif later and words[1:] and not values.get("remove") and not self._is_known(text):
            moves = [place for place, word in enumerate(words[:-1]) if place and is_signed(word)]
            if moves:
                raise no_place(words[moves[-1] + 1])
            text, values[later[0].name] = " ".join(words[:-1]), words[-1]
        give(values, first._replace(type=int if first.types == [int] else str), text)

    def _as_text(self, values: dict[str, Any], words: list[str]) -> list[str]:
        """The argument's words, which may hold nothing that was meant for something else."""
        if self._holds is Holds.NAME:
            free_words.require_a_name(words)
        elif self._holds is Holds.LISTING and "does" not in values:
            is_led = words[1:] and words[0] in ("a", "an", "the") and not is_quoted(words[0])
            words = words[1:] if is_led else words
            parts = re.split(r"\s*,\s*|\s+and\s+", " ".join(words))
            if not all(map(self._is_known, parts)):
                listed = listed_in(sheet.ruleset for sheet in self._sheets())
                free_words.require_an_effects_name(words, sorted(listed))
        elif self._holds is Holds.TEXT and "secret" in self._command.options and words[1:]:
            is_secret, words = part_secrecy(words, doubting=False)
            values |= {"secret": True} if is_secret else {}
        elif self._command.name == "dice":
            return [
                f'"{w}"' if is_quoted(w) and n and w[:2].isalpha() else w
                for n, w in enumerate(words)
            ]
        return words

    def _is_known(self, name: str) -> bool:
        return bool(meanings(name, self._names(self._sheets())))

    def _require_a_counters_name(self, words: list[str]) -> None:
        """'gold is about 5' sets no counter named gold-is-about."""
        is_longer = words[1:] and not words[-1].isdigit() and not self._is_known(" ".join(words))
        if is_longer and is_whole_name(words[0], self._names(self._sheets())):
            raise no_place(words[1])

    def _give_leftovers(self, values: dict[str, Any], words: list[str], *, is_named: bool) -> None:
        """Without an argument to take them, words must be what one of the options takes."""
        takes = self._takes
        if words == ["for"] and values.keys() & {"all", "who"}:
            return
        if words and is_named and "consequence" in takes and "consequence" not in values:
            if "level" in takes and slug(words[0].rstrip(",:")) in INJURY_LEVELS:
                values["level"], words = words[0].rstrip(",:"), words[1:]
            if words:
                values["consequence"] = " ".join(words)
                free_words.require_a_wound(words)
            return
        for word in words:
            if "dc" in takes and (is_signed(word) or as_integer(word) is not None):
                give(values, takes["bonus" if is_signed(word) else "dc"], word)
            elif near := slip_for(word, self._command.options):
                raise Misuse(
                    f"{self._command.name} has no {quoted(word)}. Did you mean {near}?", word=word
                )
            elif takes.keys() & {"character", "who"} and not (is_named or "character" in values):
                name = " ".join(words)
                if not subject_in(words, self._roster()):
                    self._roster().find(name)  # It says whether nobody fits, or several.
                values["character" if "character" in takes else "who"] = name
                return
            else:
                raise Misuse(f"{self._command.name} has no place for {quoted(word)}.", word=word)


def _require_no_slip_for_secret(word: str) -> None:
    if word.lower() != "secret" and sorted(word.lower()) == sorted("secret"):
        message = f"By {quoted(word)}, did you mean secret? To keep the word, put it in quotes."
        raise Refusal(message, Code.BAD_PHRASE, word=word)

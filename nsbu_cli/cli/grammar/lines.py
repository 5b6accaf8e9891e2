"""A line at the prompt: who, in front; what, as a command or the thing itself; and the rest."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from nsbu_cli.actions.machinery.declaration import all_actions
from nsbu_cli.cli.grammar.free_words import no_place
from nsbu_cli.cli.grammar.sayings import USUAL_COUNTERS
from nsbu_cli.cli.grammar.slots import stem
from nsbu_cli.cli.grammar.speech import Speaker, is_a_verb, said, stray_word
from nsbu_cli.cli.grammar.subjects import Fit, Subject, alone, subject_in, subjects_in_front
from nsbu_cli.cli.grammar.words import AMOUNT
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.cli.understanding import Line
from nsbu_cli.dice.notation import looks_like_dice
from nsbu_cli.rules.checks.applying import effect_spellings
from nsbu_cli.rules.checks.grammar import check_length, leading_name
from nsbu_cli.rules.gaining import catalogue_of
from nsbu_cli.rules.games.known import DEFAULT_GAME
from nsbu_cli.rules.sheets.sheet import Sheet, pooled_spellings, stand_in
from nsbu_cli.table.folder import find_folder
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.table.table import Table
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import (
    Spellings,
    is_whole_name,
    meanings,
    own_spellings,
    unknown,
)
from nsbu_cli.words.text import listed, quoted
from nsbu_cli.words.values import Quoted, is_quoted, with_plain_minus

_ONESELF = ("herself", "himself", "themself", "themselves", "itself", "myself", "self")


class _Meaning(NamedTuple):
    words: list[str]
    length: int  # How many of the typed words name it.
    is_whole: bool


def with_command(words: Sequence[str]) -> list[str] | None:
    """The words with a command's own name first, if they start with any way to say one."""
    plain = takewhile(lambda word: not isinstance(word, Quoted), words[:2])
    start = [word.lower().removeprefix("/").rstrip(":?.!") for word in plain]
    for length in range(len(start), 0, -1):
        if command := _ways_to_say().get("-".join(start[:length])):
            return [*command, *words[length:]]
    return None


@cache
def _ways_to_say() -> dict[str, list[str]]:
    """A command's name, or its action's, such as 'start turns' for 'turns start'."""
    own_name = (
        each for each in all_actions() if each.name in ("spend", "next_turn") or each.words[1:]
    )
    by_action = {each.name.replace("_", "-"): each.words for each in own_name}
    return by_action | {name: [name] for name in COMMANDS}


def read_command(words: Sequence[str], sitting: Sitting) -> Line | None:
    """Read a shell's words. None if they start with no way to say a command."""
    command = list(words) if words[0] in COMMANDS else with_command(words)
    if (command or words[0] == "give") and is_a_verb(words[0]):
        folder = next((later for flag, later in pairwise(words) if flag == "--dir"), sitting.folder)
        if line := _saying([(None, words)], Table(find_folder(folder)).peek()):
            return line
    return Line(command) if command else None


def read_line(words: list[str], roster: Roster, usual: Seat | None) -> Line:
    """Read a line at the prompt. `usual` is who it is for if it names nobody."""
    own = _meaning(words, _sheets_of([usual] if usual else []))
    if own and own.is_whole and own.words[0] == "roll" and _are_numbers(words[own.length :]):
        return Line(own.words)
    is_a_command = (with_command(words) or ["use"])[0] != "use"
    is_a_command &= not (words[0].lower() == "party" and words[1:] and is_a_verb(words[1]))
    subjects = [] if is_a_command else [*subjects_in_front(words, roster)]
    subjects = [(subject, _with_own_name(subject, rest)) for subject, rest in subjects]
    speakers = [(subject, rest) for subject, rest in subjects if subject.fit and rest]
    if line := _saying([(None, words), *speakers], roster):
        return line
    for subject, rest in subjects:
        theirs = _meaning(rest, _sheets_of(subject.seats)) if rest else None
        if not rest and not subject.is_group and (not own or subject.fit is Fit.WHOLE):
            return Line(["use", subject.seats[0].file])
        if theirs and _beats(subject, theirs, own, len(words) - len(rest)):
            return Line(theirs.words, subject)
    if own and own.words[0] == "dice" and not is_a_command and usual and not usual.problem:
        return Line(own.words, alone(usual, roster))  # So that they are logged.
    if not (own and own.is_whole) and _moves_a_clock(words, roster):
        return Line(["track", *words])
    if own:
        return Line(own.words)
    if (rollers := _meaning(words, _sheets_of(roster.rollers))) and rollers.words[0] == "invoke":
        return Line(rollers.words)
    rolling: list[Speaker] = [*subjects, (None, words)]
    for who, phrase in rolling:
        if phrase and check_length(phrase, _sheets_of(roster.playable)):
            return Line(["roll", *phrase], who)
    raise _not_understood(speakers[0] if speakers else (None, words), roster)


def _with_own_name(subject: Subject, words: list[str]) -> list[str]:
    """In 'casts bless on herself', but not in a note such as 'throws herself clear'."""
    is_named = [word in ("on", "and", "heals") or word.endswith(",") for word in ["", *words]]
    return [
        subject.members[0] if is_named[place] and word in _ONESELF and not is_quoted(word) else word
        for place, word in enumerate(words)
    ]


def _saying(speakers: Sequence[Speaker], roster: Roster) -> Line | None:
    """A saying yields to a name: 'heal goon 2' is not two hit points, nor 'short rest' a rest."""

    def is_only_a_name(subject: Subject | None, words: Sequence[str]) -> bool:
        plain = [*takewhile(lambda word: not word.startswith("-"), words)]
        if with_command(plain[:1]):
            named = subject_in(plain[1:], roster) if plain[1:] else None
            return bool(named and not named.is_group)
        theirs = _named(plain, _sheets_of(subject.seats), wholly=True) if subject else None
        return bool(theirs and _are_numbers(plain[theirs.length :]))

    return said([speaker for speaker in speakers if not is_only_a_name(*speaker)], roster)


def _are_numbers(words: Sequence[str]) -> bool:
    return all(map(str.isdigit, words))


def _moves_a_clock(words: list[str], roster: Roster) -> bool:
    moved = re.match(AMOUNT, with_plain_minus(" ".join(words)))
    name = moved[1] if moved else " ".join(words)
    return is_whole_name(name, own_spellings(roster.clocks.counters))


def _beats(subject: Subject, theirs: _Meaning, own: _Meaning | None, length: int) -> bool:
    """Whether the first words are a name, though they could also be a check or the like."""
    if own is None:
        return True
    if own.length > length:
        return False
    if not own.is_whole:
        return True
    return theirs.is_whole and (subject.fit is Fit.WHOLE or theirs.words[0] == "roll")


def _meaning(words: list[str], sheets: Sequence[Sheet]) -> _Meaning | None:
    """What these words ask of someone with one of these sheets. A whole name beats a start."""
    if command := with_command(words):
        return _Meaning(command, len(words) - len(command) + 1, True)
    if whole := _named(words, sheets, wholly=True):
        return whole
    verb = words[0] if isinstance(words[0], Quoted) else stem(words[0])
    if command := with_command([verb, *words[1:]]):
        return _Meaning(["invoke", *command[1:]] if command[0] == "use" else command, 1, True)
    return _named(words, sheets, wholly=False)


def _named(words: list[str], sheets: Sequence[Sheet], *, wholly: bool) -> _Meaning | None:
    """A check, an effect or a counter, by its whole name; or else by its start, or dice."""
    phrase = [*takewhile(lambda word: not word.startswith("--") and word != "-c", words)]
    checks = pooled_spellings(sheets)
    effects = [pair for sheet in sheets for pair in effect_spellings(sheet)]
    counters = own_spellings([*USUAL_COUNTERS, *(name for s in sheets for name in s.counters)])

    def whole(spellings: Spellings) -> int:
        return leading_name(phrase, lambda name: is_whole_name(name, spellings)) if spellings else 0

    def begun(spellings: Spellings) -> int:
        return leading_name(phrase, lambda name: bool(meanings(name, spellings)))

    moved = re.fullmatch(AMOUNT, with_plain_minus(" ".join(phrase)))
    is_moved = bool(moved and is_whole_name(moved[1], counters))
    kinds: dict[str, Callable[[], int]] = {
        "roll": lambda: whole(checks) if wholly else check_length(phrase, sheets),
        "invoke": lambda: whole(effects) if wholly else begun(effects),
        "track": lambda: wholly and (whole(counters) or is_moved),
        "dice": lambda: not wholly and looks_like_dice(" ".join(words)),
    }
    for command_name, length_of in kinds.items():
        if length := length_of():
            return _Meaning([command_name, *words], length, wholly or command_name == "dice")
    return None


def _sheets_of(seats: Sequence[Seat]) -> list[Sheet]:
    return [seat.sheet for seat in seats if not seat.problem] or [stand_in(DEFAULT_GAME)]


def _not_understood(speaker: Speaker, roster: Roster) -> Refusal:
    subject, words = speaker
    if not subject and len(several := [seat.name for seat in roster.meanings(words[0])]) > 1:
        message = f"{quoted(words[0])} could be {listed(several, 'or')}."
        return Refusal(message, Code.AMBIGUOUS_NAME, word=words[0])
    caster = subject.seats[0] if subject and stem(words[0]) == "cast" else None
    if caster and not caster.problem and (lack := _not_on_the_sheet(caster.sheet, words[1:])):
        return lack
    word = stray_word(speaker, roster)
    if subject and word is words[0] and not is_a_verb(word) and words[-1].isdigit():
        name = " ".join(takewhile(str.isalpha, words)) or word
        sheets = _sheets_of(subject.seats)
        owner = None if subject.is_group else sheets[0].name
        return unknown(name, pooled_spellings(sheets), "check", owner)
    return no_place(word)


def _not_on_the_sheet(sheet: Sheet, words: Sequence[str]) -> Refusal | None:
    name = " ".join(takewhile(lambda word: word not in ("at", "on", "against"), words))
    own = [*map(sheet.ruleset.label, sheet.attacks), *(effect.name for effect in sheet.effects)]
    if not name or is_whole_name(name, own_spellings([*own, *catalogue_of(sheet).listings])):
        return None
    has = f" It has {listed(own)}." if own else ""
    message = f"{sheet.name}'s sheet has no {quoted(name)}.{has}"
    return Refusal(message, Code.UNKNOWN_EFFECT, word=words[0])

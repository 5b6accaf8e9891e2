"""A line at the prompt: who, in front; what, as a command or the thing itself; and the rest."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from nsbu_cli.actions.declaration import all_actions
from nsbu_cli.cli.completion import all_checks
from nsbu_cli.cli.grammar.speech import OF_VILLAINS, SAYINGS, rephrased, require_a_command_for
from nsbu_cli.cli.grammar.subjects import Fit, Subject, alone, subject_in, subjects_in_front
from nsbu_cli.cli.grammar.words import AMOUNT
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.dice.notation import looks_like_dice
from nsbu_cli.rules.checks.applying import effect_spellings
from nsbu_cli.rules.checks.grammar import check_length, is_signed, leading_name
from nsbu_cli.rules.gaining import listing_for
from nsbu_cli.rules.games.known import DEFAULT_GAME
from nsbu_cli.rules.sheets.sheet import Sheet, pooled_spellings, stand_in
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import (
    Spellings,
    is_whole_name,
    meanings,
    nearest,
    own_spellings,
    slip_for,
)
from nsbu_cli.words.text import listed, quoted
from nsbu_cli.words.values import Quoted, as_integer, with_plain_minus

# Words that people reach for, with the command that may be what they want.
_LIKELY = {"kill": "remove", "delete": "remove", "hurt": "injure", "add": "new-character"}
_LIKELY |= {"end": "end-session", "rename": "edit --name", "set": "edit", "switch": "use"}
_AMENDMENTS = ("adv", "advantage", "dc", "harmless", "harmful")


class Line(NamedTuple):
    words: list[str]  # A command's name, and the words after it.
    subject: Subject | None = None


class _Meaning(NamedTuple):
    words: list[str]
    length: int  # How many of the typed words name it.
    is_whole: bool
    is_a_saying: bool = False

    @property
    def is_about_two(self) -> bool:
        """As 'jen spends 2 for vic' is, where the name in front is only who helps."""
        is_for_another = self.words[0] == "track" or not {"from", "for"}.isdisjoint(self.words)
        return self.is_a_saying and is_for_another


def with_command(words: Sequence[str]) -> list[str] | None:
    """The words with a command's own name first, if they start with any way to say one."""
    said = [word.lower().removeprefix("/") for word in words[:2] if not isinstance(word, Quoted)]
    if said == ["give", "me"]:
        return ["ask", *words[2:]]
    if said[:1] == ["give"]:
        is_tokens = any(as_integer(word) is not None for word in [*words[1:2], words[-1]])
        is_tokens |= any(word.lower() in ("token", "tokens") for word in words[1:])
        return ["award" if is_tokens else "gain", *words[1:]]
    for length in range(len(said), 0, -1):
        if command := _ways_to_say().get("-".join(said[:length])):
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


def read_line(words: list[str], roster: Roster, usual: Seat | None) -> Line:
    """Read a line that starts with no command. `usual` is who it is for if it names nobody."""
    own = _meaning(words, _sheets_of([usual] if usual else []))
    if own and own.words[:2] == ["roll", "for"] and (called := _called(words[2:], roster)):
        return Line(["answer"], called)
    is_plain_roll = own and own.is_whole and all(map(str.isdigit, words[own.length :]))
    subjects = [] if is_plain_roll else [*subjects_in_front(words, roster)]
    for subject, rest in subjects:
        theirs = _meaning(rest, _sheets_of(subject.seats)) if rest else None
        if not rest and not subject.is_group and (not own or subject.fit is Fit.WHOLE):
            return Line(["use", subject.seats[0].file])
        if theirs and _beats(subject, theirs, own, len(words) - len(rest)):
            return Line(theirs.words, subject)
    if own and own.words[0] == "dice" and usual and not usual.problem:  # So that they are logged.
        return Line(own.words, alone(usual, roster))
    if not (own and own.is_whole) and _moves_a_clock(words, roster):
        return Line(["track", *words])
    if own:
        return Line(own.words)
    if (rollers := _meaning(words, _sheets_of(roster.rollers))) and rollers.words[0] == "invoke":
        return Line(rollers.words)
    for subject, rest in subjects:
        if rest and (subject.fit or check_length(rest, _sheets_of(roster.playable))):
            return Line(["roll", *rest], subject)
    if check_length(words, _sheets_of(roster.playable)):
        return Line(["roll", *words])
    raise _not_understood(words, roster)


def _called(words: list[str], roster: Roster) -> Subject | None:
    """Who 'roll for ...' names, unless that is a check, as in 'roll for stealth'."""
    is_a_check = check_length(words, _sheets_of(roster.playable))
    return None if is_a_check or not words else subject_in(words, roster)


def _moves_a_clock(words: list[str], roster: Roster) -> bool:
    moved = AMOUNT.match(with_plain_minus(" ".join(words)))
    return bool(moved and is_whole_name(moved[1], own_spellings(roster.clocks.counters)))


def _beats(subject: Subject, theirs: _Meaning, own: _Meaning | None, length: int) -> bool:
    """Whether the first words are a name, though they could also be a check or the like."""
    if own is None:
        return True
    if own.length > length or own.is_about_two:
        return False
    if not own.is_whole:
        return True
    return theirs.is_whole and (subject.fit is Fit.WHOLE or theirs.words[0] == "roll")


def _meaning(words: list[str], sheets: Sequence[Sheet]) -> _Meaning | None:
    """What these words ask of someone with one of these sheets. A whole name beats a start."""
    if command := with_command(words):
        is_use = command[0] == "use" and command[1:]
        used = _named(command[1:], sheets, wholly=True) if is_use else None
        return used if used and used.words[0] == "invoke" else _Meaning(command, 1, True)
    if whole := _named(words, sheets, wholly=True):
        return whole
    require_a_command_for(words)
    sayings = [*OF_VILLAINS, *SAYINGS] if all(sheet.villain for sheet in sheets) else SAYINGS
    verb = words[0] if isinstance(words[0], Quoted) else words[0].removesuffix("s")
    if command := rephrased(words, sayings) or with_command([verb, *words[1:]]):
        return _Meaning(command, 1, True, is_a_saying=True)
    return _named(words, sheets, wholly=False)


def _named(words: list[str], sheets: Sequence[Sheet], *, wholly: bool) -> _Meaning | None:
    """A check, an effect or a counter, by its whole name; or else by its start, or dice."""
    phrase = [*takewhile(lambda word: not word.startswith("--") and word != "-c", words)]
    checks = pooled_spellings(sheets)
    effects = [pair for sheet in sheets for pair in effect_spellings(sheet)]
    counters = own_spellings(name for sheet in sheets for name in sheet.counters)

    def whole(spellings: Spellings) -> int:
        return leading_name(phrase, lambda name: is_whole_name(name, spellings)) if spellings else 0

    def begun(spellings: Spellings) -> int:
        return leading_name(phrase, lambda name: bool(meanings(name, spellings)))

    moved = AMOUNT.fullmatch(with_plain_minus(" ".join(phrase))) if counters else None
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


def _not_understood(words: list[str], roster: Roster) -> Refusal:
    first, rest = words[0].lower(), words[1:]
    if len(several := meanings(first, roster.spellings)) > 1:
        return Refusal(f"{quoted(words[0])} could be {listed(several, 'or')}.", Code.AMBIGUOUS_NAME)
    known = [*own_spellings([*COMMANDS, *all_checks(roster), "help", "quit"]), *roster.spellings]
    message = f"{quoted(words[0])} is no command, check or character."
    if amendment := first if is_signed(first) else slip_for(first, _AMENDMENTS):
        message += f"\nTo change the last roll: {' '.join(['amend', amendment, *rest])}"
    elif any(listing_for(sheet, first) for sheet in _sheets_of(roster.playable)):
        message += f"\nTo give it: {' '.join(['gain', first, *rest])}"
    elif first in _LIKELY:
        message += f"\nTry: {' '.join([_LIKELY[first], *rest])}"
    elif near := nearest(first, [pair for pair in known if pair[0][:1].lower() == first[:1]], 0.76):
        message += f" Did you mean {near}?"
    return Refusal(message, Code.BAD_PHRASE)

"""What the next words could be: a name, a check, a number, damage. A saying is made of these."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, islice, takewhile
from typing import NamedTuple

from nsbu_cli.cli.grammar.option_values import TERM, dice_sizes, duration, extra_damage
from nsbu_cli.cli.grammar.sayings import (
    DEEDS,
    ENDS_IN_IE,
    FILLERS,
    IRREGULAR,
    SAYINGS,
    USUAL_COUNTERS,
)
from nsbu_cli.cli.grammar.subjects import Subject, subjects_in_front
from nsbu_cli.rules.checks.applying import effect_spellings
from nsbu_cli.rules.checks.grammar import is_signed, leading_name
from nsbu_cli.rules.games.catalogue import listed_in
from nsbu_cli.rules.games.known import GAMES, INJURY_LEVELS
from nsbu_cli.rules.games.ladder import next_size
from nsbu_cli.rules.sheets.check_names import possible_checks
from nsbu_cli.rules.sheets.damage_text import DAMAGE_TYPES, Part
from nsbu_cli.rules.sheets.sheet import Sheet, pooled_spellings
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.names import Spellings, is_whole_name, meanings, own_spellings, slug, unnumbered
from nsbu_cli.words.values import Quoted, is_quoted, with_plain_minus

_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_VALUES = {"a": 1, "an": 1, "another": 1, "once": 1, "twice": 2}
_VALUES |= {word: value for value, word in enumerate(_NUMBERS, 1)}
_COUNTED = ("token", "turbo", "flux", "point", "stress", "segment", "tick")  # After a, as one.
_FACE, _THEN = "(?: an?)? [0-9]+", "(?:,? and then|,? and|,? then|,)"
_THROWN = re.compile(rf"(?:rolled|threw|faces?|came up|landed on){_FACE}(?:{_THEN}{_FACE})*")
_AFTER_DAMAGE = (["point"], ["of"], ["magical"], DAMAGE_TYPES, ["magical"], ["damage", "dmg"])
_LONGEST_CHAIN = 16
_SUM = re.compile(rf"{TERM}(?: ?[+-] ?{TERM})*+(?=[,.]?(?: |$))")
_LONGEST_NAME = 5  # In words.


class Setting(NamedTuple):
    """Where something is said, and the sheets that it could be about."""

    roster: Roster
    sheets: Sequence[Sheet]


class Fill(NamedTuple):
    """So many typed words, and the grammar's own for them."""

    length: int
    words: Sequence[str] = ()
    subject: Subject | None = None


Slot = Callable[[Sequence[str], Setting], Iterable[Fill]]


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """The form in which 'Takes,' and 'took' count as 'take'."""
    word = re.sub("['\u2019]", "", word.lower().strip(",.:;!?()"))
    word = IRREGULAR.get(word, word)
    if len(word) < 4:
        return word
    return re.sub(r"(?:(?<=ss|sh|ch)|(?<=[xo]))es$|(?<!s)s$", "", re.sub("ies$", "y", word))


@cache
def _fillers() -> set[str]:
    return {*map(stem, FILLERS.split())}


@cache
def vocabulary() -> frozenset[str]:
    """The words of the sayings."""
    shapes = " ".join(re.sub("<.*?>", "", shape) for shape, _ in SAYINGS)
    return frozenset(map(stem, re.findall("[a-z']+", shapes)))


def is_filler(word: str) -> bool:
    return not is_quoted(word) and (stem(word) in _fillers() or not word.strip(",.:;!?"))


def _who(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    for subject, rest in subjects_in_front(words, at.roster):
        if subject.fit:
            said = words[: len(words) - len(rest)]
            named = said if subject.is_group else [slug(subject.seats[0].name)]
            yield Fill(len(said), named, subject)
            return


def _is_a_foe(seat: Seat) -> bool:
    return seat.says("villain")


def _number(words: Sequence[str], _: Setting) -> Iterator[Fill]:
    word = stem(words[0])
    if is_filler(word) and stem("".join(words[1:2])) not in _COUNTED:
        return
    if word in _VALUES or re.fullmatch("[0-9]{1,9}", word):
        yield Fill(1, [str(_VALUES.get(word, word))])


def _amount(words: Sequence[str], _: Setting) -> Iterator[Fill]:
    """A number or dice, with no sign in front."""
    if found := _SUM.match(with_plain_minus(" ".join(words)).lower()):
        yield Fill(found[0].count(" ") + 1, [found[0].replace(" ", "")])
    elif stem(words[0]) in _NUMBERS:
        yield Fill(1, [str(_VALUES[stem(words[0])])])


def _damage(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """'5 points of fire damage and 2d6 cold'."""
    parts: list[Part] = []
    place = end = 0
    while place < len(words) and (amount := next(_amount(words[place:], at), None)):
        [text], start = amount.words, place + amount.length
        place = start
        for follows in _AFTER_DAMAGE:
            place += place < len(words) and stem(words[place]) in follows
        said, end = [*map(stem, words[start:place])], place
        kind = next((word for word in said if word in DAMAGE_TYPES), "")
        text = f"({text})" if re.fullmatch("[0-9]+-.*", text) else text  # Else -5-3 is 8.
        parts.append(Part(text, kind, "magical" in said))
        if not any(word.lower() in ("and", "plus", "+") for word in words[place : place + 1]):
            break
        place += 1
    if parts:  # A type is for all that stands before it.
        yield Fill(end, ["+".join(map(str, sorted(parts, key=lambda part: not part.type)))])


def _read_by(read: Callable[[Sequence[str]], tuple[str, int]]) -> Slot:
    def slot(words: Sequence[str], _: Setting) -> Iterator[Fill]:
        text, length = read(words)
        if length:
            yield Fill(length, [text])

    return slot


def _in_the_book(*, is_a_monster: bool) -> Slot:
    def slot(words: Sequence[str], at: Setting) -> Iterator[Fill]:
        from nsbu_cli.rules.book import finding  # Only a line that seats someone needs it.

        named = finding.monster_named if is_a_monster else finding.hero_named
        said = [re.sub("(['\u2019]s)?[,:?]?$", "", word) for word in words[:_LONGEST_NAME]]
        length = at.roster.game.has_hit_points and leading_name(said, lambda n: bool(named(n)))
        if length:
            typed = " ".join(said[:length])
            yield Fill(length, finding.called(named(typed) or typed, typed).split())

    return slot


def _villains(at: Setting) -> Spellings:
    """Their kinds: Goon, for Goon 2."""
    return own_spellings({unnumbered(s.name): None for s in at.roster.playable if s.sheet.villain})


def _monsters(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """Each of '2 ghouls and an ogre zombie', with its number."""
    kinds: list[list[str]] = []
    place = end = 0
    while words[place:]:
        count = next(_number(words[place:], at), None)
        place += bool(count or is_filler(words[place]))
        if not (words[place:] and (kind := next(iter(SLOTS["monster"](words[place:], at)), None))):
            break
        kinds.append([*kind.words, *(["--count", *count.words] if count else [])])
        end = place + kind.length
        place = end + (words[end : end + 1] == ["and"])
    yield from (Fill(end, kind) for kind in kinds)


def _action(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """An attack by its name, or as a verb: 'bites', 'claws'."""
    names = own_spellings(name for sheet in at.sheets for name in sheet.attacks)
    alike = [name for name, _ in names if stem(name) == stem(words[0])]
    yield from [*_named(lambda _: names)(words, at)] or [Fill(1, [name]) for name in alike[:1]]


def _doing(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """'dodges' is Dodging."""
    name = stem(words[0]).removesuffix("e") + "ing"
    yield from _named(_catalogue)([name], at)


def _kind(words: Sequence[str], _: Setting) -> Iterator[Fill]:
    """'giant rats' are each a 'giant rat'."""
    said = [
        *takewhile(lambda word: word[0].isalpha() and stem(word) not in vocabulary(), words[:3])
    ]
    for length, word in enumerate(said, 1):
        if word[3:] and (one := _singular(word.rstrip(","))) != word.rstrip(","):
            yield Fill(length, [*said[: length - 1], one])
            return


def _singular(word: str) -> str:
    if word[:-1].lower() in ENDS_IN_IE.split():
        return word[:-1]
    endings = {"ies$": "y", "(?<=[la])ves$": "f", "(?<=ie)ves$": "f", "men$": "man"}
    endings |= {"(?<=ss|sh|ch)es$": "", "(?<![su])s$": ""}
    forms = (re.sub(many, one, word) for many, one in endings.items())
    return next((form for form in forms if form != word), word)


def _matching(pattern: str) -> Slot:
    def slot(words: Sequence[str], _: Setting) -> Iterator[Fill]:
        if found := re.fullmatch(pattern, stem(with_plain_minus(words[0]))):
            yield Fill(1, [found[found.lastindex or 0]])

    return slot


def _named(spellings_at: Callable[[Setting], Spellings]) -> Slot:
    """A slot for the whole of one of these names. 'blessed' is Bless, and 'mildly' mild."""

    def slot(words: Sequence[str], at: Setting) -> Iterator[Fill]:
        spellings = spellings_at(at)
        said = [*takewhile(lambda word: word[:1].isalnum(), words[:_LONGEST_NAME])]
        if length := leading_name(said, lambda name: is_whole_name(name, spellings)):
            yield Fill(length, meanings(" ".join(said[:length]), spellings)[:1])
        elif said[1:] and is_whole_name(bare := f"{said[0]} {stem(said[1])}", spellings):
            yield Fill(2, meanings(bare, spellings)[:1])
        elif said and is_whole_name(root := re.sub("(ed|ly)$", "", stem(said[0])), spellings):
            yield Fill(1, meanings(root, spellings)[:1])

    return slot


def _effects(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """'grit, burglar and lucky'."""
    names: list[str] = []
    place = end = 0
    while words[place:] and (effect := next(iter(_named(_known_effects)(words[place:], at)), None)):
        names += effect.words
        end = place + effect.length
        place = end + (words[end : end + 1] == ["and"])
    if names:
        yield Fill(end, [", ".join(names)])


def _some_of_a_listing(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """Each entry of the catalogue with these words in its name: 'bustin group explosion'."""
    said = [*map(stem, words[:_LONGEST_NAME])]
    listed = {name: {*map(stem, name.split())} for name, _ in _catalogue(at)}
    held = _held(at) if len(at.sheets) == 1 else ()
    for length in range(len(said), 1, -1):
        if names := [name for name, parts in listed.items() if parts.issuperset(said[:length])]:
            yield from (Fill(length, [name]) for name in names if not is_whole_name(name, held))
            return


def _check(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    spellings = pooled_spellings(at.sheets)
    said = [*takewhile(lambda word: word[:1].isalnum(), words[:_LONGEST_NAME])]
    if length := leading_name(said, lambda name: is_whole_name(name, spellings)):
        yield Fill(length, possible_checks(" ".join(said[:length]), spellings)[:1])


def _deed(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """The checks that a verb such as 'hides' or 'hacking' calls for."""
    word = stem(words[0])
    root = re.sub(r"(.)\1?(?:ing|ed)$", r"\1", word)
    forms = {word, root, root + "e", root + root[-1:]}
    for check in sorted(_all_checks(at), key=lambda check: check not in forms):
        if check in forms or not forms.isdisjoint(DEEDS.get(check, "").split()):
            yield Fill(1, [check])


def _challenge(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """A DC, or a difficulty."""
    yield from _named(_difficulties)(words, at)
    yield from _matching("(?:dc)?([0-9]{1,3})")(words, at)


def _term(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """Anything that may follow a check. 'rolled a 3' is a real die."""
    if thrown := _THROWN.match(" ".join(words[:_LONGEST_CHAIN]).lower()):
        yield Fill(len(thrown[0].split()), ["faces", ",".join(re.findall("[0-9]+", thrown[0]))])
        return
    plain = (_challenge, _move, _edge, _matching("harmless|half"))
    held = (Fill(fill.length, ["with", *fill.words]) for fill in _named(_held)(words, at))
    yield from islice(chain(*(slot(words, at) for slot in plain), held), 1)


def _sizes(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """'fight d8 tough d6'."""
    settings, length = dice_sizes(words, lambda: at.roster)
    if length > 1:
        yield Fill(length, [word for setting in settings for word in ("--die", setting)])


def _grown(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """A check's die, one size up."""
    for length, [check], _ in _check(words, at):
        for sheet in [sheet for sheet in at.sheets if sheet.die_of.get(check)][:1]:
            yield Fill(length, [f"{sheet.die_of[check]}=d{next_size(sheet.size_of(check))}"])


def _wound(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """By any long word of it."""
    for wound in (wound.text for sheet in at.sheets for wound in sheet.consequences):
        if words[0][2:] and not is_filler(words[0]) and stem(words[0]) in map(stem, wound.split()):
            yield Fill(1, [Quoted(wound)])


def _each(words: Sequence[str], at: Setting) -> Iterator[Fill]:
    """Each of some new names: 'Dex, Mara Quick and Okoye'."""
    said = [*takewhile(lambda word: word[0].isupper() or word in ("and", "&"), words)]
    for name in filter(None, re.split(r"(?:^|,? )(?:and\b|&) ?|, ?", " ".join(said))):
        yield Fill(len(said), name.split())


def _move(words: Sequence[str], _: Setting) -> Iterator[Fill]:
    if is_signed(word := words[0].rstrip(",.")):
        yield Fill(1, [word])


def _everyone(at: Setting) -> list[Sheet]:
    return [seat.sheet for seat in at.roster.playable]


def _all_checks(at: Setting) -> list[str]:
    return list({check: None for sheet in at.sheets for check in sheet.die_of})


def _has_attacks(at: Setting) -> bool:
    return any(sheet.attacks for sheet in at.sheets)


def _only_ranged_attack(at: Setting) -> list[str]:
    names = {name for sheet in at.sheets for name, attack in sheet.attacks.items() if attack.ranged}
    return [*names] if len(names) == 1 else []


def _strikes(at: Setting) -> list[str]:
    sheet = at.sheets[0]
    return [*sheet.attacks, *(check for check in sheet.ruleset.strikes if check in sheet.die_of)]


def _counters(at: Setting) -> Spellings:
    own = (name for sheet in at.sheets for name in sheet.counters)
    return own_spellings([*own, *USUAL_COUNTERS, *at.roster.clocks.counters])


def _held(at: Setting) -> Spellings:
    return [pair for sheet in at.sheets for pair in effect_spellings(sheet)]


def _powers(at: Setting) -> Spellings:
    effects = (effect for sheet in at.sheets for effect in sheet.effects)
    return own_spellings(effect.name for effect in effects if effect.kind != "condition")


def _catalogue(at: Setting) -> Spellings:
    return own_spellings(listed_in(sheet.ruleset for sheet in at.sheets))


def _if_listed(name: str) -> Callable[[Setting], list[str]]:
    return lambda at: [name] if is_whole_name(name, _catalogue(at)) else []


def _loans(at: Setting) -> list[str]:
    return [effect.name for sheet in at.sheets for effect in sheet.effects if effect.lends]


def _known_effects(at: Setting) -> Spellings:
    """The catalogue's, and any that someone at the table has."""
    listed = {name for name, _ in _catalogue(at)}
    held = {effect.name for seat in at.roster.playable for effect in seat.sheet.effects}
    return own_spellings(sorted(listed | held))


def _difficulties(at: Setting) -> Spellings:
    return own_spellings(name for sheet in at.sheets for name in sheet.ruleset.difficulties)


def _levels(at: Setting) -> Spellings:
    return own_spellings(INJURY_LEVELS)


_game = _matching("|".join(GAMES))
_edge = _matching("(adv|dis)(?:antage|adv|advantage)?")
SLOTS: dict[str, Slot] = {
    "who": _who,
    "other": _who,
    "foes": lambda words, at: (
        fill for fill in _who(words, at) if fill.subject and all(map(_is_a_foe, fill.subject.seats))
    ),
    "n": _number,
    "kind": _kind,
    "amount": _amount,
    "damage": _damage,
    "move": _move,
    "fraction": _matching("[0-9]+/[0-9]+"),
    "die": _matching("(d[0-9]+)s?"),
    "segments": _matching("([0-9]+)-(?:segment|step|tick|part|slice|piece|section)"),
    "edge": _edge,
    "term": _term,
    "sizes": _sizes,
    "grown": _grown,
    "wound": _wound,
    "each": _each,
    "game": _game,
    "opening": lambda words, at: () if at.roster.characters else _game(words, at),
    "span": _matching("scene|session|roll"),
    "check": _check,
    "theirs": lambda words, at: _check(words, at._replace(sheets=_everyone(at))),
    "deed": _deed,
    "dc": _challenge,
    "difficulty": _named(_difficulties),
    "counter": _named(_counters),
    "clock": _named(lambda at: own_spellings(at.roster.clocks.counters)),
    "held": _named(_held),
    "power": _named(_powers),
    "doing": _doing,
    "effect": _effects,
    "listing": _some_of_a_listing,
    "extra": lambda words, at: _read_by(extra_damage)(words, at) if _has_attacks(at) else (),
    "rounds": _read_by(duration),
    "seated": _named(_villains),
    "monster": _in_the_book(is_a_monster=True),
    "monsters": _monsters,
    "action": _action,
    "ready": _in_the_book(is_a_monster=False),
    "state": _matching("[a-z]{3,}(?:ed|ing|en)|prone|invisible|unconscious|asleep|blind|drunk"),
    "level": _named(_levels),
}
LISTS = ("each", "monsters")  # These give a line for each of their items.
# What a meaning may use though it was not typed. A guess is offered once for each.
CHOICES: dict[str, Callable[[Setting], list[str]]] = {
    "strike": _strikes,
    "any": _all_checks,
    "bow": _only_ranged_attack,
    "armed": lambda at: ["vs"] if _has_attacks(at) else [],
    "loans": _loans,
    "loan": lambda at: [] if _loans(at)[1:] else _loans(at),
    "helped": _if_listed("Helped"),
    "prone": _if_listed("Prone"),
}

"""Reading words of the user's own: new names, notes, reasons and wounds.

These slots would take any words, so the rules here keep them from swallowing one that was meant
for the game. Quotes turn all of those rules off.
"""

import re

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import is_exact_match, slug
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.parser.names import held_effects, known_effects, read_lists
from nsbu_cli.parser.people import read_people
from nsbu_cli.parser.scope import (
    AMBIGUOUS,
    LONGEST_NAME,
    NEW_NAME,
    PROSE,
    Cursor,
    Each,
    Reading,
    Readings,
    Rejection,
    Several,
)
from nsbu_cli.parser.tokens import PUNCTUATION, SEPARATORS, stem
from nsbu_cli.parser.vocabulary import (
    FILLERS,
    GAME_WORDS,
    NEGATIONS,
    PREPOSITIONS,
    PRONOUNS,
    is_misspelling,
    stems,
    verbs,
)
from nsbu_cli.storage.character_file import CharacterFile

_PARTICLES = stems("the of on von van de la le du del di da bin ibn al el")
_NOT_IN_NAMES = NEGATIONS | PREPOSITIONS | PRONOUNS | GAME_WORDS | FILLERS
_NOT_IN_NAMES |= stems("is has who named called playing each all ends tool skill ability")
_MODIFIERS = stems("adv advantage dis disadvantage dc harmless secret vs versus bonus plus minus")
_MODIFIERS |= stems("difficulty")
_NOT_IN_NOTES = _MODIFIERS | stems("token spend spending help damage hp odds passive if unless")
_NOT_IN_REASONS = _MODIFIERS | stems("token hp halved if unless")
_NOT_IN_STORIES = NEGATIONS | stems("fail failed pass passed succeed succeeded miss missed rolled")
_NOT_IN_STORIES |= stems("would could might should maybe chance ask injury stress dead already")
# After "and" or a comma, one of these starts another command.
_COMMAND_VERBS = PRONOUNS | stems("is take get gain lose give end next undo add heal award start")
# Ordinary words that are one letter away from a check.
_NOT_MISSPELLINGS = stems("with though touch dive speak snack flight fright plot steal hand card")
_NOT_MISSPELLINGS |= stems("wins wets wit hit herd hood east teach stung brave wish wits sneaky")
_ENDS_PROSE = stems("dc faces seed manual rolled")


def read_new_name(at: Cursor) -> Readings:
    """A name for something new. In lower case it may hold no word that means something else."""
    line, start, cost = at.line, at.position, NEW_NAME
    if at.stem == "":
        yield Reading(start + 1, at.text)
        return
    is_title = at.text[:1].isupper()
    options = {value.option_name for value in at.signature.parameters.values()}
    position = start
    while position < min(start + LONGEST_NAME, len(line)) and line.stems[position]:
        end, token = line.word_end(position), line.tokens[position]
        word, is_upper = line.text_between(position, end), token.text[0].isupper()
        goes_on = (
            (line.tokens[end].text[0].isupper() or line.stems[end] in _PARTICLES)
            if end < len(line) and line.stems[end]
            else False
        )
        is_particle = token.stem in _PARTICLES and position > start and (goes_on or not is_title)
        if token.stem in SEPARATORS or token.is_flag or token.stem in (":", "-", "?", "("):
            return
        if position in line.secrecy and (line.secrecy[position][1] or not (is_upper and goes_on)):
            return
        if word.isdigit():
            is_allowed = position > start and line.stems[position - 1] not in options
        elif re.match(r"(?i)[+-]?[0-9]*d[0-9]|[+-][0-9]|x[0-9]|.*[=,]", word):
            is_allowed = False
        elif is_upper:
            is_allowed = not (position > start and word.isupper() and token.stem in GAME_WORDS)
        elif position == start:
            is_allowed = token.stem not in _NOT_IN_NAMES | verbs() or not at.scope.at_prompt
        else:
            is_plain = token.stem not in _NOT_IN_NAMES and word not in options
            is_allowed = is_particle or (is_plain and (not is_title or "cost" in options))
        if not is_allowed:
            yield _rejection(at, position, "a name")
            return
        cost += not is_upper
        if not is_particle:
            yield Reading(end, line.text_between(start, end), cost)
        if word.isdigit():
            return
        position = end + (line.stem_at(end) == "." and len(word) < 4)  # As in Dr. Evil.


def read_new_names(at: Cursor) -> Readings:
    """'Ana, Bo and Cy'. After a capitalized name, a word in lower case is none."""
    is_title = at.text[:1].isupper()

    def read_item(item: Cursor) -> Readings:
        return read_new_name(item) if item.text[:1].isupper() or not is_title else ()

    yield from (each for each in read_new_name(at) if isinstance(each, Rejection))
    for names in read_lists(read_item, at):
        cost = sum(each.cost for each in names) + PROSE * (len(names) > 1 and not is_title)
        value = Each({"name": each.value} for each in names) if names[1:] else names[0].value
        yield Reading(names[-1].end, value, cost)


def read_proper_names(at: Cursor) -> Readings:
    """Where the verb alone does not say that a new name follows, a capital or a list must."""
    for each in read_new_names(at):
        if isinstance(each, Rejection) or isinstance(each.value, Each) or not at.text.islower():
            yield each


def read_plural(at: Cursor) -> Readings:
    """A new kind of villain: 'giant rats' are each a 'giant rat'."""
    endings = {"(?<=zomb|.pix|faer|.gen|hipp|rook|book|badd)ies$": "ie", "ies$": "y"}
    endings |= {"(?:(?<=[la])|(?<=ie))ves$": "f", "men$": "man", "(?<=ss|sh|ch)es$": ""}
    for each in read_new_name(at):
        if isinstance(each, Reading) and at.stem and not _is_misspelt_monster(at, each.value):
            forms = (
                re.sub(many, one, each.value)
                for many, one in [*endings.items(), ("(?<![su])s$", "")]
            )
            if singular := next((form for form in forms if form != each.value), None):
                yield each._replace(value=singular)
            elif each.value.lower().endswith(("ninja", "fish", "folk", "police")):
                yield each


def _is_misspelt_monster(at: Cursor, name: str) -> bool:
    from nsbu_cli.rules.book.loading import monster_names  # Few lines need the book.

    known = monster_names() if at.scope.roster.game.has_hit_points else ()
    return any(is_misspelling(stem(name), each.lower()) for each in known)


def read_new_effect(at: Cursor) -> Readings:
    """A name may not hold one of the catalogue's: 'Big Bless' is more likely a mistake."""
    known = [slug(name) for name, _ in known_effects(at)]
    for each in read_new_name(at):
        name = slug(each.value) if isinstance(each, Reading) and at.stem else ""
        inside = next((k for k in known if k != name and f"-{k}-" in f"-{name}-"), None)
        if inside and not any(other.startswith(name) for other in known):
            yield Rejection(at.position, f"That name contains {quoted(inside)}. Put it in quotes.")
        else:
            yield each


def starts_an_option(at: Cursor) -> bool:
    """Whether free text ends here: at a flag, or at 'character' and a name that ends the line."""
    if at.stem == "character" and "character" in at.signature.parameters:
        return any(each.end == len(at.line) for each in read_people(at.at(at.position + 1)))
    return at.line.tokens[at.position].is_flag


def read_text(at: Cursor) -> Readings:
    """A note or a title, which takes the rest of the line up to any flag."""
    line = at.line
    if at.stem in (":", "-", ","):  # As in 'scene: The Docks'.
        return
    end = next((n for n in range(at.position, len(line)) if starts_an_option(at.at(n))), len(line))
    switches = [
        value.option_name for value in at.signature.parameters.values() if value.type is bool
    ]
    is_switch = end - 1 > at.position and line.stems[end - 1] in switches
    if is_switch and line.stems[end - 2] not in FILLERS | stems("is it this that top"):
        end -= 1
    if end > at.position:
        yield _with_secrecy(at, end, NEW_NAME, is_story=True)


def read_option_text(at: Cursor) -> Readings:
    """The text after an option's name, which goes on until another option starts."""
    for end in range(at.position + 1, len(at.line) + 1):
        if at.line.tokens[end - 1].is_flag or at.line.stems[end - 1] in (";", "then"):
            return
        if at.line.stems[end - 1] not in SEPARATORS and at.line.word_end(end - 1) == end:
            yield _with_secrecy(
                at,
                end,
                0 if at.stem == "" == at.line.stems[end - 1] else PROSE + end / 100,
                is_story=True,
            )


def read_quoted(at: Cursor) -> Readings:
    return [Reading(at.position + 1, at.text, 0.5)] if at.stem == "" and at.text.strip() else []


def read_note(at: Cursor) -> Readings:
    """Words after a roll's DC, or between its check and its DC."""
    has_dc = at.values.keys() & {"dc", "difficulty", "versus"}
    is_set_off = at.line.stem_at(at.position - 1) in PUNCTUATION
    if "_no_note" in at.values and not is_set_off:  # 'all the way up' is not for all.
        return
    if "versus" in at.values and not is_set_off and any(e.cost < 1 for e in read_people(at)):
        yield _rejection(at, at.position, "a note", "Put commas between several targets. ")
        return
    names_the_roller = (
        "character" not in at.values
        and at.stem != "all"
        and any(e.cost < 1 for e in read_people(at))
    )
    for each in _prose(at, _NOT_IN_NOTES):
        if isinstance(each, Rejection):
            yield each
        elif not (has_dc or at.stem == "to" or _dc_follows(at, each.end)):
            yield _rejection(at, at.position, "a note", "A note comes after the DC. ")
        elif names_the_roller or len(_content_words(at, each.end)) < 2 - (
            at.stem in ("to", "past", "through")
        ):
            yield _rejection(at, at.position, "a note")
        else:
            yield each


def read_story(at: Cursor) -> Readings:
    """What a character does, between their name and the check. It starts with a verb."""
    verb = at.at(at.position + (at.text.endswith("ly")))
    is_group = len(at.seats_in("character")) > 1 and verb.text.isalpha()
    if at.line.stem_at(at.position - 1) in PUNCTUATION or verb.stem in SEPARATORS | PREPOSITIONS:
        return
    for each in (
        _story(at) if is_group or re.fullmatch("[a-z]+(s|ed|ing)", verb.text.lower()) else ()
    ):
        if isinstance(each, Reading) and (others := _others_named(at, each.end)):
            handles = [
                at.scope.roster.short_name(seat) for seat in (*at.seats_in("character"), *others)
            ]
            words = at.line.text_between(at.position, each.end)
            choices = [f"{words}, {handle}" for handle in dict.fromkeys(handles)]
            each = each._replace(cost=each.cost + AMBIGUOUS, question="Who rolls?", choices=choices)
        yield each


def read_prelude(at: Cursor) -> Readings:
    """A sentence about the characters, set off by a comma from the name of the one who rolls."""
    for each in _story(at) if any(read_people(at)) else ():
        if isinstance(each, Rejection) or (
            at.line.stem_at(each.end) in PUNCTUATION and _content_words(at, each.end)[1:]
        ):
            yield each


def read_reason(at: Cursor) -> Readings:
    """'for the speech'. One word after 'for' or 'from' is more likely a name."""
    for each in _prose(at, _NOT_IN_REASONS) if at.stem in ("for", "from", "because", "to") else ():
        if isinstance(each, Reading):
            words = at.line.stems[at.position + 1 : each.end]
            is_enough = words[1:] or (words and (words[0].endswith("ing") or at.stem == "for"))
            if not is_enough or (at.stem in ("for", "to") and "character" not in at.values):
                continue
            if not _content_words(at.at(at.position + 1), each.end):
                continue
        yield each


def read_wound(at: Cursor) -> Readings:
    if at.stem == "":
        return read_quoted(at)
    is_verb = at.text.islower() and at.stem in _COMMAND_VERBS | PREPOSITIONS | NEGATIONS
    is_verb = is_verb or at.stem == "because"
    if is_verb or at.stem in PUNCTUATION or any(each.cost < 1 for each in read_people(at)):
        return [_rejection(at, at.position, "a wound")] if at.position < len(at.line) else []
    return _prose(at, _NOT_IN_REASONS | stems("twice again stress injury"))


def _story(at: Cursor) -> Readings:
    """Without a comma after it, 'on zed' is more likely an unknown name than a story's end."""
    for each in _prose(at, _NOT_IN_NOTES | _NOT_IN_STORIES, before_check=True):
        is_open = isinstance(each, Reading) and at.line.stem_at(each.end) not in PUNCTUATION
        if not (is_open and at.line.stem_at(each[0] - 2) in ("on", "at", "against")):
            yield each


def _prose(at: Cursor, banned: frozenset[str], *, before_check: bool = False) -> Readings:
    """Each stretch of plain words from here that ends where a clause or an option may start."""
    line, start = at.line, at.position
    if not at.stem or at.stem in PUNCTUATION | SEPARATORS | {"but", "or", "else"}:
        return
    if line.secrecy.get(start, (0, False))[1] or _follows_unsure_secrecy(at):
        return
    telling = _telling_words(at) if "check" in at.signature.parameters else {}
    for end in range(start + 1, len(line) + 1):
        position, word = end - 1, line.stems[end - 1]
        if word in (";", "then", ".") or line.tokens[position].is_flag:
            return
        following = at.at(end)
        if word in SEPARATORS and _starts_a_clause(following, start):
            return
        if word and (rejection := _not_prose(at, position, banned, telling)):
            yield rejection
            return
        is_last = following.stem in (None, *PUNCTUATION, *SEPARATORS, *_ENDS_PROSE)
        is_last = (
            is_last
            or line.tokens[end].is_flag
            or (before_check and _may_lead_to_a_check(following))
        )
        if is_last and word not in PUNCTUATION | SEPARATORS:
            yield _with_secrecy(at, end, PROSE + (end - start) / 100, is_story=False)


def _may_lead_to_a_check(at: Cursor) -> bool:
    starts = (word for word, _ in at.sheets[0].spellings)
    is_a_check = len(at.text) > 2 and any(word.startswith(at.text.lower()[:3]) for word in starts)
    return is_a_check or at.stem in ("with", "using", "on", "roll", "rolling", "a", "an")


def _starts_a_clause(at: Cursor, start: int) -> bool:
    """After 'and' or a comma, a verb, a check or a name does, but not in 'past jen and vic'."""
    is_listed = at.position > start + 2 and any(read_people(at.at(at.position - 2)))
    is_a_check = any(at.text.lower() == word for word, _ in at.sheets[0].spellings)
    return is_a_check or at.stem in _COMMAND_VERBS or (any(read_people(at)) and not is_listed)


def _telling_words(at: Cursor) -> dict[str, bool]:
    """The words that would change a roll, each with whether its mere presence is a doubt."""
    sheets = at.sheets
    spellings = {word: check for sheet in sheets for word, check in sheet.spellings}
    later = (
        slug(at.line.text_between(n, n + k))
        for n in range(at.position, len(at.line))
        for k in (1, 2, 3)
    )
    own = at.values.get("check") or [None, *filter(None, map(spellings.get, later))][-1]
    checks = {word for word, check in spellings.items() if check != own}
    words = {*checks, *(slug(name) for name, _ in held_effects(sheets)), "half"}
    words |= {name for sheet in sheets for name in sheet.ruleset.difficulties}
    return {word: word != "half" for word in words} | dict.fromkeys(_MODIFIERS, False)


def _not_prose(
    at: Cursor, position: int, banned: frozenset[str], telling: dict[str, bool]
) -> Rejection | None:
    line = at.line
    word, text = line.stems[position], line.tokens[position].text.lower()
    if any(start <= position < end for start, (end, _) in line.secrecy.items()):
        return None  # `_with_secrecy` decides on these.
    pair = slug(line.text_between(position, position + 2))
    is_last = position + 1 == len(line)
    if word in banned or re.match(r"[+-]?d?[0-9]", word) or telling.get(text) or telling.get(pair):
        return _rejection(at, position, "a note", "Put the check and its options before any note. ")
    if telling and is_last and word in ("all", "half", "with") and position == at.position + 1:
        return _rejection(at, position, "a note")
    is_ordinary = word in _NOT_MISSPELLINGS or word in telling or text.endswith(("ed", "y", "er"))
    if not is_ordinary and any(is_misspelling(text, w) for w in telling if w[0] in text[:2]):
        return _rejection(at, position, "a note")
    is_led = position == at.position or line.stems[position - 1] in ("with", "using", "use", "is")
    for end in range(position + 1, min(position + 4, len(line)) + 1) if telling and is_led else ():
        if is_exact_match(name := line.text_between(position, end), known_effects(at)):
            return Rejection(position, f"Nobody in this roll has {quoted(name)}.")
    return None


def _follows_unsure_secrecy(at: Cursor) -> bool:
    """'hidden door ahead' is no secret roll with the note 'door ahead'."""
    return any(
        end == at.position and not is_sure and at.line.stems[start] != "secret"
        for start, (end, is_sure) in at.line.secrecy.items()
    )


def _with_secrecy(at: Cursor, end: int, cost: float, *, is_story: bool) -> Reading | Rejection:
    """The text up to `end`, without any request for secrecy in it."""
    from nsbu_cli.common.secrecy_phrases import extract_secrecy  # Its patterns are slow to compile.

    words = at.line.words_between(at.position, end)
    assert at.parameter
    try:
        is_secret, words = extract_secrecy(words, is_story=is_story)
    except Refusal as refusal:
        return Rejection(len(at.line), str(refusal))
    if sorted(at.text.lower()) == sorted("secret") and at.stem not in ("", "secret"):
        return _rejection(at, at.position, "the text")
    if not words:
        is_secret, words = False, at.line.words_between(at.position, end)
    secrecy = {"_secrecy": "all"} if is_secret else {}
    return Reading(
        end, Several({at.parameter.name: " ".join(words)} | secrecy), cost + is_secret / 2
    )


def _dc_follows(at: Cursor, end: int) -> bool:
    following = end + (at.line.stem_at(end) in PUNCTUATION)
    is_set_off = following > end and len(at.line) - following in (1, 2)
    return at.line.stem_at(following) in ("dc", "difficulty") or is_set_off


def _content_words(at: Cursor, end: int) -> list[str]:
    small = FILLERS | {"for", "and", "with", "using", "use"}
    return [word for word in at.line.stems[at.position : end] if word not in small]


def _others_named(at: Cursor, end: int) -> list[CharacterFile]:
    named = (each for n in range(at.position, end) for each in read_people(at.at(n)))
    seats = (
        seat for each in named if each.cost < 1 and each.end <= end for seat in each.value.seats
    )
    return [seat for seat in dict.fromkeys(seats) if seat not in at.seats_in("character")]


def _rejection(at: Cursor, position: int, kind: str, advice: str = "") -> Rejection:
    word = quoted(at.line.tokens[position].text)
    message = (
        f"I don't understand {word} there. {advice}If it is part of {kind}, put that in quotes."
    )
    return Rejection(position, message)

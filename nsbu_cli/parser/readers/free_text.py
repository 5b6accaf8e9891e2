"""Readers for free text: new names, notes, reasons and wounds.

These slots could take any words, so the rules here stop them from consuming a word that was meant
for the game. Quoted text is exempt.
"""

import re
from collections.abc import Iterator

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import is_exact_match, slug
from nsbu_cli.common.parameters import ValueKind
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.parser.readers.characters import read_characters
from nsbu_cli.parser.readers.lookup import list_of, read_lists
from nsbu_cli.parser.readers.names import (
    held_effects,
    known_effects,
    read_counter,
    read_known_effect,
    suggest_counters,
    suggest_known_effects,
)
from nsbu_cli.parser.slots import (
    AMBIGUOUS_COST,
    MAX_NAME_TOKENS,
    NEW_NAME_COST,
    PROSE_COST,
    Cursor,
    ItemList,
    NamedValues,
    SlotError,
    SlotMatch,
    SlotResults,
    SlotType,
    SlotTypes,
    either,
)
from nsbu_cli.parser.tokens import PUNCTUATION, SEPARATORS, stem
from nsbu_cli.parser.vocabulary import (
    FILLERS,
    NEGATIONS,
    PREPOSITIONS,
    PRONOUNS,
    is_misspelling,
    stems,
    verbs,
)
from nsbu_cli.storage.character_file import CharacterFile

GAME_WORDS = stems("hp ac dc token stress injury damage dmg level lvl die dice advantage adv")
GAME_WORDS |= stems("disadvantage dis bonus initiative 5e flux classic")

_PARTICLES = stems("the of on von van de la le du del di da bin ibn al el")
_NOT_IN_NAMES = NEGATIONS | PREPOSITIONS | PRONOUNS | GAME_WORDS | FILLERS
_NOT_IN_NAMES |= stems("is has who named called playing each all ends tool skill ability")
_MODIFIERS = stems("adv advantage dis disadvantage dc harmless secret vs versus bonus plus minus")
_MODIFIERS |= stems("difficulty")
_NOT_IN_NOTES = _MODIFIERS | stems("token spend spending help damage hp odds passive if unless")
_NOT_IN_REASONS = _MODIFIERS | stems("token hp halved if unless")
_NOT_IN_NARRATION = NEGATIONS | stems(
    "fail failed pass passed succeed succeeded miss missed rolled"
)
_NOT_IN_NARRATION |= stems("would could might should maybe chance ask injury stress dead already")
# After "and" or a comma, one of these starts another command.
_COMMAND_VERBS = PRONOUNS | stems("is take get gain lose give end next undo add heal award start")
# Ordinary words that are one letter away from a check.
_NOT_MISSPELLINGS = stems("with though touch dive speak snack flight fright plot steal hand card")
_NOT_MISSPELLINGS |= stems("wins wets wit hit herd hood east teach stung brave wish wits sneaky")
_ENDS_PROSE = stems("dc faces seed manual rolled")


def read_new_name(cursor: Cursor) -> SlotResults:
    """A name for something new. In lower case it may hold no word that means something else."""
    line, start, cost = cursor.line, cursor.position, NEW_NAME_COST
    if cursor.stem == "":
        yield SlotMatch(start + 1, cursor.text)
        return
    is_title = cursor.text[:1].isupper()
    options = {value.option_name for value in cursor.signature.parameters.values()}
    position = start
    while position < min(start + MAX_NAME_TOKENS, len(line)) and line.stems[position]:
        end, token = line.word_end(position), line.tokens[position]
        word, is_upper = line.text_between(position, end), token.text[0].isupper()
        continues = (
            (line.tokens[end].text[0].isupper() or line.stems[end] in _PARTICLES)
            if end < len(line) and line.stems[end]
            else False
        )
        is_particle = token.stem in _PARTICLES and position > start and (continues or not is_title)
        if token.stem in SEPARATORS or token.is_flag or token.stem in (":", "-", "?", "("):
            return
        if position in line.secrecy_phrases and (
            line.secrecy_phrases[position][1] or not (is_upper and continues)
        ):
            return
        if word.isdigit():
            is_allowed = position > start and line.stems[position - 1] not in options
        elif re.match(r"(?i)[+-]?[0-9]*d[0-9]|[+-][0-9]|x[0-9]|.*[=,]", word):
            is_allowed = False
        elif is_upper:
            is_allowed = not (position > start and word.isupper() and token.stem in GAME_WORDS)
        elif position == start:
            is_allowed = token.stem not in _NOT_IN_NAMES | verbs() or not cursor.scope.at_prompt
        else:
            is_plain = token.stem not in _NOT_IN_NAMES and word not in options
            is_allowed = is_particle or (is_plain and (not is_title or "cost" in options))
        if not is_allowed:
            yield _unexpected_word(cursor, position, "a name")
            return
        cost += not is_upper
        if not is_particle:
            yield SlotMatch(end, line.text_between(start, end), cost)
        if word.isdigit():
            return
        position = end + (line.stem_at(end) == "." and len(word) < 4)  # As in Dr. Evil.


def read_new_names(cursor: Cursor) -> SlotResults:
    """'Ana, Bo and Cy'. After a capitalized name, a word in lower case is none."""
    is_title = cursor.text[:1].isupper()

    def read_item(item: Cursor) -> SlotResults:
        return read_new_name(item) if item.text[:1].isupper() or not is_title else ()

    yield from (each for each in read_new_name(cursor) if isinstance(each, SlotError))
    for names in read_lists(read_item, cursor):
        cost = sum(each.cost for each in names) + PROSE_COST * (len(names) > 1 and not is_title)
        value = ItemList({"name": each.value} for each in names) if names[1:] else names[0].value
        yield SlotMatch(names[-1].end, value, cost)


def read_proper_names(cursor: Cursor) -> SlotResults:
    """Where the verb alone does not say that a new name follows, a capital or a list must."""
    for each in read_new_names(cursor):
        if (
            isinstance(each, SlotError)
            or isinstance(each.value, ItemList)
            or not cursor.text.islower()
        ):
            yield each


def read_plural(cursor: Cursor) -> SlotResults:
    """A new kind of villain: 'giant rats' are each a 'giant rat'."""
    endings = {"(?<=zomb|.pix|faer|.gen|hipp|rook|book|badd)ies$": "ie", "ies$": "y"}
    endings |= {"(?:(?<=[la])|(?<=ie))ves$": "f", "men$": "man", "(?<=ss|sh|ch)es$": ""}
    for each in read_new_name(cursor):
        if (
            isinstance(each, SlotMatch)
            and cursor.stem
            and not _is_misspelt_monster(cursor, each.value)
        ):
            forms = (
                re.sub(many, one, each.value)
                for many, one in [*endings.items(), ("(?<![su])s$", "")]
            )
            if singular := next((form for form in forms if form != each.value), None):
                yield each._replace(value=singular)
            elif each.value.lower().endswith(("ninja", "fish", "folk", "police")):
                yield each


def _is_misspelt_monster(cursor: Cursor, name: str) -> bool:
    from nsbu_cli.rules.book.loading import monster_names  # Few lines need the book.

    known = monster_names() if cursor.scope.roster.game.has_hit_points else ()
    return any(is_misspelling(stem(name), each.lower()) for each in known)


def read_new_effect(cursor: Cursor) -> SlotResults:
    """A name may not hold one of the catalogue's: 'Big Bless' is more likely a mistake."""
    known = [slug(name) for name, _ in known_effects(cursor)]
    for each in read_new_name(cursor):
        name = slug(each.value) if isinstance(each, SlotMatch) and cursor.stem else ""
        inside = next((k for k in known if k != name and f"-{k}-" in f"-{name}-"), None)
        if inside and not any(other.startswith(name) for other in known):
            yield SlotError(
                cursor.position, f"That name contains {quoted(inside)}. Put it in quotes."
            )
        else:
            yield each


def _starts_an_option(cursor: Cursor) -> bool:
    """Whether free text ends here: at a flag, or at 'character' and a name that ends the line."""
    if cursor.stem == "character" and "character" in cursor.signature.parameters:
        return any(
            each.end == len(cursor.line) for each in read_characters(cursor.at(cursor.position + 1))
        )
    return cursor.line.tokens[cursor.position].is_flag


def read_text(cursor: Cursor) -> SlotResults:
    """A note or a title, which takes the rest of the line up to any flag."""
    line = cursor.line
    if cursor.stem in (":", "-", ","):  # As in 'scene: The Docks'.
        return
    end = next(
        (n for n in range(cursor.position, len(line)) if _starts_an_option(cursor.at(n))), len(line)
    )
    boolean_options = [
        value.option_name for value in cursor.signature.parameters.values() if value.type is bool
    ]
    ends_in_option = end - 1 > cursor.position and line.stems[end - 1] in boolean_options
    if ends_in_option and line.stems[end - 2] not in FILLERS | stems("is it this that top"):
        end -= 1
    if end > cursor.position:
        yield _match_text(cursor, end, NEW_NAME_COST, is_story=True)


def read_option_text(cursor: Cursor) -> SlotResults:
    """The text after an option's name, which goes on until another option starts."""
    for end in range(cursor.position + 1, len(cursor.line) + 1):
        if cursor.line.tokens[end - 1].is_flag or cursor.line.stems[end - 1] in (";", "then"):
            return
        if cursor.line.stems[end - 1] not in SEPARATORS and cursor.line.word_end(end - 1) == end:
            yield _match_text(
                cursor,
                end,
                0 if cursor.stem == "" == cursor.line.stems[end - 1] else PROSE_COST + end / 100,
                is_story=True,
            )


def read_quoted(cursor: Cursor) -> SlotResults:
    return (
        [SlotMatch(cursor.position + 1, cursor.text, 0.5)]
        if cursor.stem == "" and cursor.text.strip()
        else []
    )


def read_note(cursor: Cursor) -> SlotResults:
    """Words after a roll's DC, or between its check and its DC."""
    has_dc = cursor.values.keys() & {"dc", "difficulty", "versus"}
    is_delimited = cursor.line.stem_at(cursor.position - 1) in PUNCTUATION
    if "_no_note" in cursor.values and not is_delimited:  # 'all the way up' is not for all.
        return
    if (
        "versus" in cursor.values
        and not is_delimited
        and any(e.cost < 1 for e in read_characters(cursor))
    ):
        yield _unexpected_word(
            cursor, cursor.position, "a note", "Put commas between several targets. "
        )
        return
    names_the_roller = (
        "character" not in cursor.values
        and cursor.stem != "all"
        and any(e.cost < 1 for e in read_characters(cursor))
    )
    for each in _read_prose(cursor, _NOT_IN_NOTES):
        if isinstance(each, SlotError):
            yield each
        elif not (has_dc or cursor.stem == "to" or _dc_follows(cursor, each.end)):
            yield _unexpected_word(cursor, cursor.position, "a note", "A note comes after the DC. ")
        elif names_the_roller or len(_content_words(cursor, each.end)) < 2 - (
            cursor.stem in ("to", "past", "through")
        ):
            yield _unexpected_word(cursor, cursor.position, "a note")
        else:
            yield each


def read_narration(cursor: Cursor) -> SlotResults:
    """What a character does, between their name and the check. It starts with a verb."""
    verb = cursor.at(cursor.position + (cursor.text.endswith("ly")))
    is_group = len(cursor.files_in("character")) > 1 and verb.text.isalpha()
    if (
        cursor.line.stem_at(cursor.position - 1) in PUNCTUATION
        or verb.stem in SEPARATORS | PREPOSITIONS
    ):
        return
    for each in (
        _read_narration_text(cursor)
        if is_group or re.fullmatch("[a-z]+(s|ed|ing)", verb.text.lower())
        else ()
    ):
        if isinstance(each, SlotMatch) and (others := _others_named(cursor, each.end)):
            names = [
                cursor.scope.roster.short_name(file)
                for file in (*cursor.files_in("character"), *others)
            ]
            words = cursor.line.text_between(cursor.position, each.end)
            choices = [f"{words}, {name}" for name in dict.fromkeys(names)]
            each = each._replace(
                cost=each.cost + AMBIGUOUS_COST, question="Who rolls?", choices=choices
            )
        yield each


def read_prelude(cursor: Cursor) -> SlotResults:
    """A sentence about the characters, set off by a comma from the name of the one who rolls."""
    for each in _read_narration_text(cursor) if any(read_characters(cursor)) else ():
        if isinstance(each, SlotError) or (
            cursor.line.stem_at(each.end) in PUNCTUATION and _content_words(cursor, each.end)[1:]
        ):
            yield each


def read_reason(cursor: Cursor) -> SlotResults:
    """'for the speech'. One word after 'for' or 'from' is more likely a name."""
    for each in (
        _read_prose(cursor, _NOT_IN_REASONS)
        if cursor.stem in ("for", "from", "because", "to")
        else ()
    ):
        if isinstance(each, SlotMatch):
            words = cursor.line.stems[cursor.position + 1 : each.end]
            is_enough = words[1:] or (words and (words[0].endswith("ing") or cursor.stem == "for"))
            if not is_enough or (cursor.stem in ("for", "to") and "character" not in cursor.values):
                continue
            if not _content_words(cursor.at(cursor.position + 1), each.end):
                continue
        yield each


def read_wound(cursor: Cursor) -> SlotResults:
    if cursor.stem == "":
        return read_quoted(cursor)
    is_verb = cursor.text.islower() and cursor.stem in _COMMAND_VERBS | PREPOSITIONS | NEGATIONS
    is_verb = is_verb or cursor.stem == "because"
    if (
        is_verb
        or cursor.stem in PUNCTUATION
        or any(each.cost < 1 for each in read_characters(cursor))
    ):
        return (
            [_unexpected_word(cursor, cursor.position, "a wound")]
            if cursor.position < len(cursor.line)
            else []
        )
    return _read_prose(cursor, _NOT_IN_REASONS | stems("twice again stress injury"))


def _read_narration_text(cursor: Cursor) -> SlotResults:
    """Without a comma after it, 'on zed' is more likely an unknown name than a story's end."""
    for each in _read_prose(cursor, _NOT_IN_NOTES | _NOT_IN_NARRATION, before_check=True):
        is_open = isinstance(each, SlotMatch) and cursor.line.stem_at(each.end) not in PUNCTUATION
        if not (is_open and cursor.line.stem_at(each[0] - 2) in ("on", "at", "against")):
            yield each


def _read_prose(
    cursor: Cursor, banned: frozenset[str], *, before_check: bool = False
) -> SlotResults:
    """Each stretch of plain words from here that ends where a clause or an option may start."""
    line, start = cursor.line, cursor.position
    if not cursor.stem or cursor.stem in PUNCTUATION | SEPARATORS | {"but", "or", "else"}:
        return
    if line.secrecy_phrases.get(start, (0, False))[1] or _follows_ambiguous_secrecy(cursor):
        return
    keywords = _roll_keywords(cursor) if "check" in cursor.signature.parameters else {}
    for end in range(start + 1, len(line) + 1):
        position, word = end - 1, line.stems[end - 1]
        if word in (";", "then", ".") or line.tokens[position].is_flag:
            return
        following = cursor.at(end)
        if word in SEPARATORS and _starts_a_clause(following, start):
            return
        if word and (error := _check_prose_word(cursor, position, banned, keywords)):
            yield error
            return
        is_last = following.stem in (None, *PUNCTUATION, *SEPARATORS, *_ENDS_PROSE)
        is_last = (
            is_last
            or line.tokens[end].is_flag
            or (before_check and _may_lead_to_a_check(following))
        )
        if is_last and word not in PUNCTUATION | SEPARATORS:
            yield _match_text(cursor, end, PROSE_COST + (end - start) / 100, is_story=False)


def _may_lead_to_a_check(cursor: Cursor) -> bool:
    starts = (word for word, _ in cursor.sheets[0].spellings)
    is_a_check = len(cursor.text) > 2 and any(
        word.startswith(cursor.text.lower()[:3]) for word in starts
    )
    return is_a_check or cursor.stem in ("with", "using", "on", "roll", "rolling", "a", "an")


def _starts_a_clause(cursor: Cursor, start: int) -> bool:
    """After 'and' or a comma, a verb, a check or a name does, but not in 'past jen and vic'."""
    is_listed = cursor.position > start + 2 and any(read_characters(cursor.at(cursor.position - 2)))
    is_a_check = any(cursor.text.lower() == word for word, _ in cursor.sheets[0].spellings)
    return (
        is_a_check
        or cursor.stem in _COMMAND_VERBS
        or (any(read_characters(cursor)) and not is_listed)
    )


def _roll_keywords(cursor: Cursor) -> dict[str, bool]:
    """The words that would change a roll, each with whether its mere presence is a doubt."""
    sheets = cursor.sheets
    spellings = {word: check for sheet in sheets for word, check in sheet.spellings}
    later = (
        slug(cursor.line.text_between(n, n + k))
        for n in range(cursor.position, len(cursor.line))
        for k in (1, 2, 3)
    )
    own = cursor.values.get("check") or [None, *filter(None, map(spellings.get, later))][-1]
    checks = {word for word, check in spellings.items() if check != own}
    words = {*checks, *(slug(name) for name, _ in held_effects(sheets)), "half"}
    words |= {name for sheet in sheets for name in sheet.ruleset.difficulties}
    return {word: word != "half" for word in words} | dict.fromkeys(_MODIFIERS, False)


def _check_prose_word(
    cursor: Cursor, position: int, banned: frozenset[str], keywords: dict[str, bool]
) -> SlotError | None:
    line = cursor.line
    word, text = line.stems[position], line.tokens[position].text.lower()
    if any(start <= position < end for start, (end, _) in line.secrecy_phrases.items()):
        return None  # `_with_secrecy` decides on these.
    pair = slug(line.text_between(position, position + 2))
    is_last = position + 1 == len(line)
    if (
        word in banned
        or re.match(r"[+-]?d?[0-9]", word)
        or keywords.get(text)
        or keywords.get(pair)
    ):
        return _unexpected_word(
            cursor, position, "a note", "Put the check and its options before any note. "
        )
    if keywords and is_last and word in ("all", "half", "with") and position == cursor.position + 1:
        return _unexpected_word(cursor, position, "a note")
    is_ordinary = word in _NOT_MISSPELLINGS or word in keywords or text.endswith(("ed", "y", "er"))
    if not is_ordinary and any(is_misspelling(text, w) for w in keywords if w[0] in text[:2]):
        return _unexpected_word(cursor, position, "a note")
    is_introduced = position == cursor.position or line.stems[position - 1] in (
        "with",
        "using",
        "use",
        "is",
    )
    for end in (
        range(position + 1, min(position + 4, len(line)) + 1) if keywords and is_introduced else ()
    ):
        if is_exact_match(name := line.text_between(position, end), known_effects(cursor)):
            return SlotError(position, f"Nobody in this roll has {quoted(name)}.")
    return None


def _follows_ambiguous_secrecy(cursor: Cursor) -> bool:
    """'hidden door ahead' is no secret roll with the note 'door ahead'."""
    return any(
        end == cursor.position and not is_unambiguous and cursor.line.stems[start] != "secret"
        for start, (end, is_unambiguous) in cursor.line.secrecy_phrases.items()
    )


def _match_text(cursor: Cursor, end: int, cost: float, *, is_story: bool) -> SlotMatch | SlotError:
    """The text up to `end`, without any request for secrecy in it."""
    from nsbu_cli.common.secrecy_phrases import extract_secrecy  # Its patterns are slow to compile.

    words = cursor.line.words_between(cursor.position, end)
    assert cursor.parameter
    try:
        is_secret, words = extract_secrecy(words, is_story=is_story)
    except Refusal as refusal:
        return SlotError(len(cursor.line), str(refusal))
    if sorted(cursor.text.lower()) == sorted("secret") and cursor.stem not in ("", "secret"):
        return _unexpected_word(cursor, cursor.position, "the text")
    if not words:
        is_secret, words = False, cursor.line.words_between(cursor.position, end)
    secrecy = {"_secrecy": "all"} if is_secret else {}
    return SlotMatch(
        end, NamedValues({cursor.parameter.name: " ".join(words)} | secrecy), cost + is_secret / 2
    )


def _dc_follows(cursor: Cursor, end: int) -> bool:
    following = end + (cursor.line.stem_at(end) in PUNCTUATION)
    is_delimited = following > end and len(cursor.line) - following in (1, 2)
    return cursor.line.stem_at(following) in ("dc", "difficulty") or is_delimited


def _content_words(cursor: Cursor, end: int) -> list[str]:
    small = FILLERS | {"for", "and", "with", "using", "use"}
    return [word for word in cursor.line.stems[cursor.position : end] if word not in small]


def _others_named(cursor: Cursor, end: int) -> list[CharacterFile]:
    named = (each for n in range(cursor.position, end) for each in read_characters(cursor.at(n)))
    files = (
        file for each in named if each.cost < 1 and each.end <= end for file in each.value.files
    )
    return [file for file in dict.fromkeys(files) if file not in cursor.files_in("character")]


def _unexpected_word(cursor: Cursor, position: int, noun: str, advice: str = "") -> SlotError:
    word = quoted(cursor.line.tokens[position].text)
    message = (
        f"I don't understand {word} there. {advice}If it is part of {noun}, put that in quotes."
    )
    return SlotError(position, message)


def _read_anything(cursor: Cursor) -> Iterator[SlotMatch]:
    return (SlotMatch(end, None) for end in range(cursor.position, len(cursor.line) + 1))


def _read_rest_of_line(cursor: Cursor) -> Iterator[SlotMatch]:
    if cursor.position < len(cursor.line):
        token = cursor.line.tokens[cursor.position]
        is_whole = cursor.position + 1 == len(cursor.line)
        yield SlotMatch(
            len(cursor.line), token.text if is_whole else cursor.line.text[token.start :]
        )


def _read_file_name(cursor: Cursor) -> Iterator[SlotMatch]:
    """Its name may have spaces, so it goes on until an option starts."""
    options = {
        value.option_name for value in cursor.signature.parameters.values() if value.option_name
    }
    for end in range(cursor.position + 1, len(cursor.line) + 1):
        is_a_word = cursor.position < end - 1 < len(cursor.line) - 1 and cursor.line.starts_word(
            end - 1
        )
        if cursor.line.tokens[end - 1].is_flag or (
            is_a_word and cursor.line.stems[end - 1] in options
        ):
            return
        if cursor.line.starts_word(end):
            yield SlotMatch(end, cursor.line.text_between(cursor.position, end), end / 100)


SLOT_TYPES: SlotTypes = {
    ValueKind.NAME: SlotType(read_new_names),
    ValueKind.TEXT: SlotType(read_option_text),
    ValueKind.CATALOGUE_ENTRY: SlotType(
        either(list_of(read_known_effect), read_new_effect), "effect", suggest_known_effects
    ),
    ValueKind.COUNTER: SlotType(either(read_counter, read_new_name), "counter", suggest_counters),
    "new": SlotType(read_new_name),
    "proper": SlotType(read_proper_names),
    "plural": SlotType(read_plural),
    "text": SlotType(read_text),
    "quoted": SlotType(read_quoted),
    "after_dc": SlotType(read_note),
    "narration": SlotType(read_narration),
    "prelude": SlotType(read_prelude),
    "reason": SlotType(read_reason),
    "wound": SlotType(read_wound),
    "line": SlotType(_read_rest_of_line),
    **dict.fromkeys(["file", "url"], SlotType(_read_file_name)),
    "anything": SlotType(_read_anything),
}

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
from nsbu_cli.parser.readers.characters import is_at_a_character, read_characters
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
    has_dc,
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

_GAME_WORDS = stems("hp ac dc token stress injury damage dmg level lvl die dice advantage adv")
_GAME_WORDS |= stems("disadvantage dis bonus initiative 5e flux classic")

_PARTICLES = stems("the of on von van de la le du del di da bin ibn al el")
_NOT_IN_NAMES = NEGATIONS | PREPOSITIONS | PRONOUNS | _GAME_WORDS | FILLERS
_NOT_IN_NAMES |= stems("is has who named called playing each all ends tool skill ability")
_MODIFIERS = stems("adv advantage dis disadvantage dc harmless secret vs versus bonus plus minus")
_MODIFIERS |= stems("difficulty")
_NOT_IN_NOTES = _MODIFIERS | stems("token spend spending help damage hp odds passive if unless")
_NOT_IN_REASONS = _MODIFIERS | stems("token hp halved if unless")
_NOT_IN_NARRATION = stems("fail failed pass passed succeed succeeded miss missed rolled")
_NOT_IN_NARRATION |= stems("would could might should maybe chance ask injury stress dead already")
# After "and" or a comma, one of these starts another command.
_COMMAND_VERBS = PRONOUNS | stems("is take get gain lose give end next undo add heal award start")
# Ordinary words that are one letter away from a check.
_NOT_MISSPELLINGS = stems("with though touch dive speak snack flight fright plot steal hand card")
_NOT_MISSPELLINGS |= stems("wins wets wit hit herd hood east teach stung brave wish wits sneaky")
_ENDS_PROSE = stems("dc faces seed manual rolled") | PUNCTUATION | SEPARATORS
_SINGULAR_ENDINGS = {"(?<=zomb|.pix|faer|.gen|hipp|rook|book|badd)ies$": "ie", "ies$": "y"}
_SINGULAR_ENDINGS |= {"(?:(?<=[la])|(?<=ie))ves$": "f", "men$": "man"}
_SINGULAR_ENDINGS |= {"(?<=ss|sh|ch)es$": "", "(?<![su])s$": ""}


def read_new_name(cursor: Cursor) -> SlotResults:
    """Read the name of something new. In lower case, it may not contain a keyword."""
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
        following = cursor.at(end)
        continues = following.stem and (following.text[0].isupper() or following.stem in _PARTICLES)
        is_particle = token.stem in _PARTICLES and position > start and (continues or not is_title)
        if token.stem in SEPARATORS or token.is_flag or token.stem in (":", "-", "?", "("):
            return
        secrecy = line.secrecy_phrases.get(position)
        if secrecy and (secrecy[1] or not (is_upper and continues)):
            return
        if word.isdigit():
            is_allowed = position > start and line.stems[position - 1] not in options
        elif re.match(r"(?i)[+-]?[0-9]*d[0-9]|[+-][0-9]|x[0-9]|.*[=,]", word):
            is_allowed = False
        elif is_upper:
            is_allowed = not (position > start and word.isupper() and token.stem in _GAME_WORDS)
        elif position == start:
            is_allowed = token.stem not in _NOT_IN_NAMES | verbs() or not cursor.scope.at_prompt
        else:
            is_plain = token.stem not in _NOT_IN_NAMES and word not in options
            is_allowed = bool(is_particle) or (is_plain and (not is_title or "cost" in options))
        if not is_allowed:
            yield _unexpected_word(cursor.at(position), "a name")
            return
        cost += not is_upper
        if not is_particle:
            yield SlotMatch(end, line.text_between(start, end), cost)
        if word.isdigit():
            return
        position = end + (line.stem_at(end) == "." and len(word) < 4)  # As in Dr. Evil.


def read_new_names(cursor: Cursor) -> SlotResults:
    """Read new names, such as 'Ana, Bo and Cy'. If the first is capitalized, all must be."""
    is_title = cursor.text[:1].isupper()

    def read_item(item: Cursor) -> SlotResults:
        return read_new_name(item) if item.text[:1].isupper() or not is_title else ()

    yield from (each for each in read_new_name(cursor) if isinstance(each, SlotError))
    for names in read_lists(read_item, cursor):
        cost = sum(each.cost for each in names) + PROSE_COST * (len(names) > 1 and not is_title)
        value = ItemList({"name": each.value} for each in names) if names[1:] else names[0].value
        yield SlotMatch(names[-1].end, value, cost)


def read_proper_names(cursor: Cursor) -> SlotResults:
    """Read new names that are capitalized or listed, for verbs that may not introduce a name."""
    is_lower = cursor.text.islower()
    for each in read_new_names(cursor):
        if not is_lower or isinstance(each, SlotError) or isinstance(each.value, ItemList):
            yield each


def read_plural(cursor: Cursor) -> SlotResults:
    """Read a new plural name as its singular: 'giant rats' gives 'giant rat'."""
    for each in read_new_name(cursor) if cursor.stem else ():
        if isinstance(each, SlotMatch) and not _is_misspelt_monster(cursor, each.value):
            forms = (re.sub(plural, one, each.value) for plural, one in _SINGULAR_ENDINGS.items())
            if singular := next((form for form in forms if form != each.value), None):
                yield each._replace(value=singular)
            elif each.value.lower().endswith(("ninja", "fish", "folk", "police")):
                yield each


def _is_misspelt_monster(cursor: Cursor, name: str) -> bool:
    from nsbu_cli.rules.book.loading import monster_names  # Few lines need the book.

    known = monster_names() if cursor.scope.roster.game.has_hit_points else ()
    return any(is_misspelling(stem(name), each.lower()) for each in known)


def read_new_effect(cursor: Cursor) -> SlotResults:
    """Read a new effect's name, but not one that contains a known effect, as 'Big Bless' does."""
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
    """Read a note or a title: the rest of the line, up to any flag."""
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
    """Read the text after an option's name, which may end wherever another option can start."""
    line = cursor.line
    for end in range(cursor.position + 1, len(line) + 1):
        last = line.tokens[end - 1]
        if last.is_flag or last.stem in (";", "then"):
            return
        if last.stem not in SEPARATORS and line.word_end(end - 1) == end:
            cost = PROSE_COST + end / 100 if cursor.stem or last.stem else 0
            yield _match_text(cursor, end, cost, is_story=True)


def read_quoted(cursor: Cursor) -> SlotResults:
    if cursor.stem == "" and cursor.text.strip():
        yield SlotMatch(cursor.position + 1, cursor.text, 0.5)


def read_note(cursor: Cursor) -> SlotResults:
    """Read a roll's note, which follows the DC or stands between the check and the DC."""
    values = cursor.values
    is_delimited = cursor.line.stem_at(cursor.position - 1) in PUNCTUATION
    if "_no_note" in values and not is_delimited:  # 'all the way up' is not for all.
        return
    if "versus" in values and not is_delimited and is_at_a_character(cursor):
        yield _unexpected_word(cursor, "a note", "Put commas between several targets. ")
        return
    names_the_roller = (
        "character" not in values and cursor.stem != "all" and is_at_a_character(cursor)
    )
    min_words = 1 if cursor.stem in ("to", "past", "through") else 2
    for each in _read_prose(cursor, _NOT_IN_NOTES):
        if isinstance(each, SlotError):
            yield each
        elif not (has_dc(values) or cursor.stem == "to" or _dc_follows(cursor, each.end)):
            yield _unexpected_word(cursor, "a note", "A note comes after the DC. ")
        elif names_the_roller or len(_content_words(cursor, each.end)) < min_words:
            yield _unexpected_word(cursor, "a note")
        else:
            yield each


def read_narration(cursor: Cursor) -> SlotResults:
    """Read what a character does, between their name and the check. It starts with a verb."""
    line, start, subjects = cursor.line, cursor.position, cursor.files_in("character")
    verb = cursor.at(start + cursor.text.endswith("ly"))
    if line.stem_at(start - 1) in PUNCTUATION or verb.stem in SEPARATORS | PREPOSITIONS:
        return
    is_plural = len(subjects) > 1 and verb.text.isalpha()
    if not (is_plural or re.fullmatch("[a-z]+(s|ed|ing)", verb.text.lower())):
        return
    for each in _read_narration_text(cursor):
        if isinstance(each, SlotMatch) and (others := _others_named(cursor, each.end)):
            names = dict.fromkeys(map(cursor.scope.roster.short_name, (*subjects, *others)))
            choices = [f"{line.text_between(start, each.end)}, {name}" for name in names]
            each = SlotMatch(
                each.end, each.value, each.cost + AMBIGUOUS_COST, "Who rolls?", choices
            )
        yield each


def read_prelude(cursor: Cursor) -> SlotResults:
    """Read a sentence about the characters that precedes a comma and the roller's name."""
    for each in _read_narration_text(cursor) if any(read_characters(cursor)) else ():
        if isinstance(each, SlotError) or (
            cursor.line.stem_at(each.end) in PUNCTUATION and _content_words(cursor, each.end)[1:]
        ):
            yield each


def read_reason(cursor: Cursor) -> SlotResults:
    """Read a reason, such as 'for the speech'. One word after 'from' is more likely a name."""
    if cursor.stem not in ("for", "from", "because", "to"):
        return
    rest = cursor.at(cursor.position + 1)
    may_be_subject = cursor.stem in ("for", "to") and "character" not in cursor.values
    for each in _read_prose(cursor, _NOT_IN_REASONS):
        if isinstance(each, SlotError):
            yield each
        elif not may_be_subject and _content_words(rest, each.end):
            first, *others = cursor.line.stems[rest.position : each.end]
            if others or first.endswith("ing") or cursor.stem == "for":
                yield each


def read_wound(cursor: Cursor) -> SlotResults:
    if not cursor.stem:
        return read_quoted(cursor)
    is_verb = cursor.text.islower() and cursor.stem in _COMMAND_VERBS | PREPOSITIONS | NEGATIONS
    if is_verb or cursor.stem in PUNCTUATION | {"because"} or is_at_a_character(cursor):
        return [_unexpected_word(cursor, "a wound")]
    return _read_prose(cursor, _NOT_IN_REASONS | stems("twice again stress injury"))


def _read_narration_text(cursor: Cursor) -> SlotResults:
    """Read narration. An ending like 'on zed' needs a comma, since it may be an unknown name."""
    for each in _read_prose(
        cursor, _NOT_IN_NOTES | _NOT_IN_NARRATION | NEGATIONS, before_check=True
    ):
        is_open = isinstance(each, SlotMatch) and cursor.line.stem_at(each.end) not in PUNCTUATION
        if not (is_open and cursor.line.stem_at(each[0] - 2) in ("on", "at", "against")):
            yield each


def _read_prose(
    cursor: Cursor, banned: frozenset[str], *, before_check: bool = False
) -> SlotResults:
    """Read each run of ordinary words that ends where a clause or an option may start."""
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
        is_last = end == len(line) or following.stem in _ENDS_PROSE or line.tokens[end].is_flag
        is_last = is_last or (before_check and _may_lead_to_a_check(following))
        if is_last and word not in PUNCTUATION | SEPARATORS:
            yield _match_text(cursor, end, PROSE_COST + (end - start) / 100, is_story=False)


def _may_lead_to_a_check(cursor: Cursor) -> bool:
    prefix, checks = cursor.text.lower()[:3], cursor.sheets[0].spellings
    is_a_check = len(prefix) == 3 and any(word.startswith(prefix) for word, _ in checks)
    return is_a_check or cursor.stem in ("with", "using", "on", "roll", "rolling", "a", "an")


def _starts_a_clause(cursor: Cursor, start: int) -> bool:
    """Whether a verb, a check or a subject follows a separator. 'past jen and vic' has none."""
    is_listed = cursor.position > start + 2 and any(read_characters(cursor.at(cursor.position - 2)))
    is_a_check = any(cursor.text.lower() == word for word, _ in cursor.sheets[0].spellings)
    is_a_subject = any(read_characters(cursor)) and not is_listed
    return is_a_check or is_a_subject or cursor.stem in _COMMAND_VERBS


def _roll_keywords(cursor: Cursor) -> dict[str, bool]:
    """Map the words that would change a roll to whether a note may never contain them."""
    sheets = cursor.sheets
    spellings = {word: check for sheet in sheets for word, check in sheet.spellings}
    line, starts = cursor.line, range(cursor.position, len(cursor.line))
    later = (slug(line.text_between(n, n + length)) for n in starts for length in (1, 2, 3))
    own = cursor.values.get("check") or [None, *filter(None, map(spellings.get, later))][-1]
    checks = {word for word, check in spellings.items() if check != own}
    words = {*checks, *(slug(name) for name, _ in held_effects(sheets)), "half"}
    words |= {name for sheet in sheets for name in sheet.ruleset.difficulties}
    return {word: word != "half" for word in words} | dict.fromkeys(_MODIFIERS, False)


def _check_prose_word(
    cursor: Cursor, position: int, banned: frozenset[str], keywords: dict[str, bool]
) -> SlotError | None:
    """Return an error if this word of the text is probably meant for the game."""
    line, here, offset = cursor.line, cursor.at(position), position - cursor.position
    word, text = line.stems[position], here.text.lower()
    if any(start <= position < end for start, (end, _) in line.secrecy_phrases.items()):
        return None  # `_match_text` decides on these.
    is_keyword = keywords.get(text) or keywords.get(slug(line.text_between(position, position + 2)))
    if is_keyword or word in banned or re.match(r"[+-]?d?[0-9]", word):
        return _unexpected_word(here, "a note", "Put the check and its options before any note. ")
    if not keywords:
        return None
    if offset == 1 and position + 1 == len(line) and word in ("all", "half", "with"):
        return _unexpected_word(here, "a note")
    is_ordinary = word in _NOT_MISSPELLINGS or word in keywords or text.endswith(("ed", "y", "er"))
    if not is_ordinary and any(is_misspelling(text, w) for w in keywords if w[0] in text[:2]):
        return _unexpected_word(here, "a note")
    if offset == 0 or line.stems[position - 1] in ("with", "using", "use", "is"):
        for end in range(position + 1, min(position + 4, len(line)) + 1):
            if is_exact_match(name := line.text_between(position, end), known_effects(cursor)):
                return SlotError(position, f"Nobody in this roll has {quoted(name)}.")
    return None


def _follows_ambiguous_secrecy(cursor: Cursor) -> bool:
    """Whether the text follows a word that may belong to it, as in 'hidden door ahead'."""
    return any(
        end == cursor.position and not is_unambiguous and cursor.line.stems[start] != "secret"
        for start, (end, is_unambiguous) in cursor.line.secrecy_phrases.items()
    )


def _match_text(cursor: Cursor, end: int, cost: float, *, is_story: bool) -> SlotMatch | SlotError:
    """Match the text up to `end`, and extract any secrecy phrase from it."""
    from nsbu_cli.common.secrecy_phrases import extract_secrecy  # Its patterns are slow to compile.

    words = cursor.line.words_between(cursor.position, end)
    assert cursor.parameter
    try:
        is_secret, words = extract_secrecy(words, is_story=is_story)
    except Refusal as refusal:
        return SlotError(len(cursor.line), str(refusal))
    if sorted(cursor.text.lower()) == sorted("secret") and cursor.stem not in ("", "secret"):
        return _unexpected_word(cursor, "the text")
    if not words:
        is_secret, words = False, cursor.line.words_between(cursor.position, end)
    values = {cursor.parameter.name: " ".join(words)} | ({"_secrecy": "all"} if is_secret else {})
    return SlotMatch(end, NamedValues(values), cost + is_secret / 2)


def _dc_follows(cursor: Cursor, end: int) -> bool:
    following = end + (cursor.line.stem_at(end) in PUNCTUATION)
    is_delimited = following > end and len(cursor.line) - following in (1, 2)
    return cursor.line.stem_at(following) in ("dc", "difficulty") or is_delimited


def _content_words(cursor: Cursor, end: int) -> list[str]:
    skipped = FILLERS | {"for", "and", "with", "using", "use"}
    return [word for word in cursor.line.stems[cursor.position : end] if word not in skipped]


def _others_named(cursor: Cursor, end: int) -> list[CharacterFile]:
    named = (each for n in range(cursor.position, end) for each in read_characters(cursor.at(n)))
    files = (
        file for each in named if each.cost < 1 and each.end <= end for file in each.value.files
    )
    return [file for file in dict.fromkeys(files) if file not in cursor.files_in("character")]


def _unexpected_word(cursor: Cursor, noun: str, advice: str = "") -> SlotError:
    advice += f"If it is part of {noun}, put that in quotes."
    return SlotError(cursor.position, f"I don't understand {quoted(cursor.text)} there. {advice}")


def _read_anything(cursor: Cursor) -> Iterator[SlotMatch]:
    return (SlotMatch(end, None) for end in range(cursor.position, len(cursor.line) + 1))


def _read_rest_of_line(cursor: Cursor) -> Iterator[SlotMatch]:
    line = cursor.line
    if tokens := line.tokens[cursor.position :]:
        yield SlotMatch(len(line), line.text[tokens[0].start :] if tokens[1:] else tokens[0].text)


def _read_file_name(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a file name. It may have spaces, so it continues until an option starts."""
    line, start = cursor.line, cursor.position
    options = {each.option_name for each in cursor.signature.parameters.values()} - {""}
    for position, token in enumerate(line.tokens[start:], start):
        is_inner_word = start < position < len(line) - 1 and line.starts_word(position)
        if token.is_flag or (is_inner_word and token.stem in options):
            return
        if line.starts_word(end := position + 1):
            yield SlotMatch(end, line.text_between(start, end), end / 100)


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

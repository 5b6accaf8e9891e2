"""Detecting phrases that ask to hide something from players. Quoted words never match."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import match_typo
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import is_quoted

_GM = "(?:the )?(?:gm|dm)s?"
_PLAYERS = "(?:the |my |any )?players?"
_IT = "(?:it|this|that|(?:the|this) (?:roll|result))"
_SECRET_ADJECTIVES = "(?:secret|private|hidden|blind|whispered)"
_DO_NOT = "(?:dont|do not|never) (?:tell|show|reveal|share|post|announce)"

# These refer to the GM, the players or the roll, so they cannot be narrative.
_EXPLICIT_PHRASES = "|".join(
    [
        f"(?:for |to )?{_GM}(?: eyes)? only|(?:only|just) (?:for |to )?{_GM}",
        "(?:for )?my eyes only|(?:only|just) for my eyes",
        f"{_DO_NOT}(?: {_IT})?(?: to| with)? {_PLAYERS}|{_DO_NOT} (?:the|this) (?:roll|result)",
        f"(?:(?:hide|keep)(?: {_IT})?(?: {_SECRET_ADJECTIVES})?|{_SECRET_ADJECTIVES}) from "
        f"{_PLAYERS}",
        f"not (?:for|(?:shown|visible) to) {_PLAYERS}|whisper(?:ed)?(?: {_IT})? to {_GM}",
        f"(?:as )?(?:an? )?(?:{_SECRET_ADJECTIVES}|gm|dm) roll|hide (?:the |this )?(?:roll|result)",
        f"(?:{_DO_NOT}(?: them| {_PLAYERS})?|hide|{_SECRET_ADJECTIVES}|without showing) "
        f"(?:the )?dc",
        f"(?:keep )?(?:the )?dc (?:is )?{_SECRET_ADJECTIVES}",
        "gmroll|gmonly|blindroll|behind (?:the (?:gm|dm)s?|my) screen",
    ]
)
# These could also be part of a story, as in 'stays hidden'.
_AMBIGUOUS_PHRASES = "|".join(
    [
        f"(?:(?:keep|make|roll)(?: {_IT})? )?(?:(?:a|in|top) )?{_SECRET_ADJECTIVES}|"
        f"secretly|privately",
        f"hide {_IT}|whisper(?: {_IT})?|keep {_IT} (?:quiet|to myself)|behind (?:the )?screen",
        f"{_DO_NOT}(?: (?:{_IT}|them|anyone|anybody|the (?:table|party)))?",
        "(?:for )?me only|(?:only|just) for me|not public(?:ly)?|off the record",
        "confidential(?:ly)?|hush hush|sub rosa|on the (?:sly|quiet|qt|down low)",
        f"under the table|(?:keep {_IT} )?(?:under wraps|between us)",
    ]
)
# These are usually narrative. They never set secrecy, and are an error only as a whole clause.
_HINT_WORDS = "hide|quiet(?:ly)?|silent(?:ly)?|covert(?:ly)?|discreet(?:ly)?|blindly|sh+|hush|gm|dm"
# Signs of a request for secrecy that none of the phrases above matched.
_PLAYER_VISIBILITY_PATTERN = (
    r"\b(?:dont|not|no|never|cant|cannot|shouldnt|mustnt|wont|only|without|from)\b.*"
    r"\b(?:players?|gm|dm|public|chat|phones)\b"
    r"|\b(?:players?|gm|dm)\b.*\b(?:dont|not|never|cant|cannot|shouldnt|mustnt|wont|only|eyes)\b"
)
_POSSIBLE_SECRECY_PATTERN = (
    r"\b(?:dont|do not) let .*\b(?:see|know)\b|\b(?:only|just) (?:i|me)\b|\b(?:for|to) myself\b"
    r"|\bwithout (?:telling|showing)\b|\btell (?:no one|nobody)\b|\beyes only\b"
    r"|\b(?:nobody|no one)(?: else)? (?:should|must|may) (?:see|know)\b"
    r"|\b(?:doesnt|dont|wont|cant|mustnt|shouldnt|not|never|without)\b.* (?:know|find out|learn)"
    r"|\b(?:keep|kept|hide|conceal|withhold)\w* (?:it|this|that|the (?:roll|result)) .*\bfrom\b"
    r"|\bunbeknown|\bunaware\b|\bin the dark about\b|\bnone the wiser\b"
)
_KEY_WORDS = r"[gd]m|secret|priva|hid|blind|whisper|eyes|n.?t\b|never|screen|keep|only|just|off"
_KEY_WORDS += "|confid|hush|rosa|on the|under|between"
_SUBJECTS = ("he", "she", "they", "we", "who", "to")
_DETERMINERS = ("the", "a", "an", "his", "her", "its", "their", "for", "any", "some")
_NON_STORY_NOUNS = ("roll", "check", "save", "test", "throw", "one", "result", "please")
_OFTEN_MISTYPED = ("secretly", "private", "privately", "hidden", "whisper")
_MAX_PHRASE_WORDS = 8
_OPENERS, _CLOSERS, _DASHES = "([", ",;:.!)]", ("-", "\u2013", "\u2014")


class SecrecyMatch(NamedTuple):
    """A matched phrase that asks for secrecy. `length` is in words."""

    length: int
    is_unambiguous: bool  # If not, they could be the start of a sentence, as in 'hidden door'.


def match_secrecy_phrase(words: Sequence[str], index: int = 0) -> SecrecyMatch | None:
    """Return the secrecy phrase that starts at this word, if there is one."""
    unquoted = [
        *takewhile(lambda word: not is_quoted(word), words[index : index + _MAX_PHRASE_WORDS])
    ]
    for length in range(len(unquoted), 0, -1):
        text = _normalize_words(unquoted[:length])
        if re.fullmatch(f"(?:{_EXPLICIT_PHRASES})(?: please)?", text):
            return SecrecyMatch(length, True)
        if re.fullmatch(f"(?:{_AMBIGUOUS_PHRASES})(?: please)?", text):
            return SecrecyMatch(
                length,
                _is_clause_boundary(words, index) and _is_clause_boundary(words, index + length),
            )
    return None


def has_secrecy_keyword(text: str) -> bool:
    """False if the text has none of the words that every request for secrecy needs."""
    return bool(re.search(_KEY_WORDS, text.lower()))


def extract_secrecy(words: Sequence[str], *, is_story: bool = False) -> tuple[bool, list[str]]:
    """Return whether text asks for secrecy, and its other words. Raise if it is ambiguous.

    Set `is_story` for narrative text, such as a note or a title, which may describe what its
    characters hide or do not know.
    """
    rest: list[str] = []
    is_secret, index, has_key_word = False, 0, has_secrecy_keyword(" ".join(words))
    while index < len(words):
        phrase = match_secrecy_phrase(words, index) if has_key_word else None
        if (
            phrase
            and phrase.is_unambiguous
            and _normalize_words(rest[-1:]) not in ("not", "no", "isnt")
        ):
            is_secret, index = True, index + phrase.length
            rest = _strip_trailing_separator(rest) if index == len(words) else rest
            continue
        is_narrative = is_story and (
            (words[index].istitle() and index) or _normalize_words(rest[-1:]) in _SUBJECTS
        )
        if phrase and is_narrative:
            rest, index = [*rest, *words[index : index + phrase.length]], index + phrase.length
            continue
        if phrase and not _is_story_adjective(words, index):
            raise _ambiguous_secrecy_error(words[index : index + phrase.length])
        if not (phrase or is_quoted(words[index])) and _hints_at_secrecy(words, index):
            raise _ambiguous_secrecy_error([words[index]])
        rest.append(words[index])
        index += 1
    plain = _normalize_words([word for word in rest if not is_quoted(word)])
    if found := re.search(
        _PLAYER_VISIBILITY_PATTERN
        if is_story
        else f"{_PLAYER_VISIBILITY_PATTERN}|{_POSSIBLE_SECRECY_PATTERN}",
        plain,
    ):
        raise _ambiguous_secrecy_error([found[0]])
    return is_secret, rest


def _normalize_words(words: Sequence[str]) -> str:
    text = re.sub("['\u2019]", "", " ".join(words).lower())
    return " ".join(re.sub(r"[^\w]+", " ", word).strip() for word in text.split())


def _is_clause_boundary(words: Sequence[str], index: int) -> bool:
    """Whether a clause ends just before this word."""
    if index in (0, len(words)):
        return True
    before, after = words[index - 1], words[index]
    is_marked = before.endswith(tuple(_CLOSERS)) or after.startswith(tuple(_OPENERS))
    return is_marked or any(is_quoted(word) or word in _DASHES for word in (before, after))


def _strip_trailing_separator(words: list[str]) -> list[str]:
    if not words or is_quoted(words[-1]):
        return words
    last = words[-1].rstrip(",;:")
    return words[:-1] if last in ("", *_DASHES) else [*words[:-1], last]


def _is_story_adjective(words: Sequence[str], index: int) -> bool:
    """Whether the word is an ordinary adjective, as in 'finds the hidden door'."""
    start = index + (words[index].lower() == "a")
    return (
        0 < start < len(words) - 1
        and words[start - 1].lower() in _DETERMINERS
        and bool(re.fullmatch(_SECRET_ADJECTIVES, words[start].lower()))
        and not _is_clause_boundary(words, start + 1)
        and _normalize_words([words[start + 1]]) not in _NON_STORY_NOUNS
    )


def _hints_at_secrecy(words: Sequence[str], index: int) -> bool:
    if not _is_clause_boundary(words, index + 1):
        return False
    word = _normalize_words([words[index]])
    is_apart = _is_clause_boundary(words, index) and re.fullmatch(_HINT_WORDS, word)
    return bool(is_apart or match_typo(word, _OFTEN_MISTYPED))


class AmbiguousSecrecyError(Refusal):
    """The words may or may not ask for secrecy."""


def _ambiguous_secrecy_error(words: Sequence[str]) -> Refusal:
    return AmbiguousSecrecyError(
        f"nsbu cannot tell whether {quoted(' '.join(words))} asks for secrecy. If it does, say "
        "secret in its place, before any note.\nTo keep it as text, put it in quotes.",
        ErrorCode.BAD_PHRASE,
        word=words[0].partition(" ")[0],
    )

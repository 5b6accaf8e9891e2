"""Detecting invisible or lookalike characters that let one name pass for another."""

import re
import unicodedata

from nsbu_cli.common.name_matching import slug

# Letters, marks and symbols that draw nothing, though Unicode does not class them as formatting.
_BLANK_CHARACTERS = (
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\ufff0-\ufff8\ufffc\U0001d159\U000e0000-\U000e0fff]"
)
_JOINERS = "\u200c\u200d\ufe0e\ufe0f"  # Emoji and Persian need these.


def has_invisible_characters(name: str) -> bool:
    return any(_is_invisible(each) and each not in _JOINERS for each in name)


def mixes_alphabets(name: str) -> bool:
    """Whether one word has both Latin letters and Greek or Cyrillic ones."""
    for word in visible_slug(name).split("-"):
        scripts = {unicodedata.name(each, "").partition(" ")[0] for each in word}
        if "LATIN" in scripts and scripts & {"GREEK", "CYRILLIC"}:
            return True
    return False


def has_accents(name: str) -> bool:
    """Whether the name has any combining mark, including a vowel sign in Hindi."""
    return any(unicodedata.category(each)[0] == "M" for each in unicodedata.normalize("NFD", name))


def visible_slug(name: str) -> str:
    """The name without differences of case, width or invisible characters."""
    return slug("".join(each for each in name if not _is_invisible(each)))


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) == "Cf" or bool(re.match(_BLANK_CHARACTERS, character))

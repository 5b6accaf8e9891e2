"""Matching typed names, in full or by a unique prefix, ignoring case and separators."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.text_formatting import format_list, quoted, validate_text

# Pairs of an accepted spelling and the canonical name.
Spellings = Sequence[tuple[str, str]]
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_MAX_LISTED_CHOICES = 12  # A longer list is no help in the middle of a game.


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    """Normalize a name for comparison: 'Sleight of Hand' becomes 'sleight-of-hand'."""
    return re.sub(r"[\s_-]+", "-", unicodedata.normalize("NFKC", name).casefold()).strip("-")


def slug_to_title(name: str) -> str:
    """A slug as a heading: 'sleight-of-hand' is 'Sleight of Hand'."""
    return " ".join(word if word == "of" else word.capitalize() for word in name.split("-"))


def parse_name(value: object) -> str:
    name = validate_text(value, "the name", limits.NAME_LENGTH)
    if not slug(name):
        raise Refusal("the name needs more than hyphens and underscores")
    return name


def parse_slug(value: object) -> str:
    return parse_name(slug(parse_name(value)))


def identity_spellings(names: Iterable[str]) -> Spellings:
    return [(name, name) for name in names]


def match_names(typed: str, spellings: Spellings) -> list[str]:
    """Return the names that match the text exactly, or else those that it is a prefix of."""
    return list(_cached_matches(typed, tuple(spellings)))


@lru_cache(maxsize=64)  # Parsing one line repeats the same lookups.
def _cached_matches(typed: str, spellings: Spellings) -> list[str]:
    for fold in (slug,) if _has_a_symbol(typed) else (slug, fold_to_alphanumeric):
        wanted = fold(typed)
        if not wanted:
            continue
        if prefix_matches := [pair for pair in spellings if fold(pair[0]).startswith(wanted)]:
            exact_matches = [pair for pair in prefix_matches if fold(pair[0]) == wanted]
            return list({meaning: None for _, meaning in exact_matches or prefix_matches})
    return []


def is_exact_match(typed: str, spellings: Spellings) -> bool:
    bare = "" if _has_a_symbol(typed) else fold_to_alphanumeric(typed)
    return any(
        slug(word) == slug(typed) or bare == fold_to_alphanumeric(word) != ""
        for word, _ in spellings
    )


def resolve_name(typed: str, spellings: Spellings, noun: str) -> str:
    return require_single_match(match_names(typed, spellings), typed, spellings, noun)


def require_single_match(found: Sequence[str], typed: str, spellings: Spellings, noun: str) -> str:
    """Return the only match, or raise an error that lists the candidates."""
    if len(found) == 1:
        return found[0]
    if found:
        raise Refusal(
            f"{quoted(typed)} could be {format_list(found, 'or')}.", ErrorCode.AMBIGUOUS_NAME
        )
    raise unknown_name_error(typed, spellings, noun)


def unknown_name_error(
    typed: str, spellings: Spellings, noun: str, owner: str | None = None
) -> Refusal:
    message = f"{owner + ' has' if owner else 'There is'} no {noun} {quoted(typed)}."
    if near := closest_name(typed, spellings):
        message += f" Did you mean {near}?"
    elif 0 < len(choices := {meaning: None for _, meaning in spellings}) <= _MAX_LISTED_CHOICES:
        message += f" Choose from {format_list(choices, 'or')}."
    return Refusal(message, ErrorCode(f"unknown-{slug(noun)}"), word=typed.partition(" ")[0])


def shell_safe_name(name: str, spellings: Spellings = ()) -> str:
    """Return a form of the name that needs no shell quotes, unless that would be ambiguous."""
    word = "-".join(re.findall(r"[^\W_]+", slug(name)))
    return word if match_names(word, [*spellings, (name, name)]) == [name] else name


def closest_name(typed: str, spellings: Spellings, likeness: float = 0.72) -> str | None:
    from difflib import get_close_matches  # Imported late: only a typo needs it.

    by_slug = {slug(spelling): meaning for spelling, meaning in spellings}
    by_first_word = {key.partition("-")[0]: meaning for key, meaning in reversed(by_slug.items())}
    known = by_first_word | by_slug
    close = get_close_matches(slug(typed[: limits.NAME_LENGTH]), known, n=1, cutoff=likeness)
    return known[close[0]] if close else None


@lru_cache(maxsize=4096)
def fold_to_alphanumeric(name: str) -> str:
    """Remove case, accents and punctuation, which are slow to type mid-game."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


def _has_a_symbol(typed: str) -> bool:
    """Whether the text has a symbol such as an emoji, which matching must not ignore."""
    return not typed.isascii() and any(unicodedata.category(each) in ("So", "Cn") for each in typed)


def match_typo(typed: str, words: Iterable[str]) -> str | None:
    """Return the word that the text equals or misspells. Short words need the same letters."""
    typed = slug(typed).strip(".,;:!?")
    for word in words:
        if typed[:1] == word[:1] and (
            sorted(typed) == sorted(word)
            or re.sub(r"(.)\1", r"\1", typed) == word
            or (len(word) > 4 and closest_name(typed, [(word, word)], likeness=0.8))
        ):
            return word
    return None


def trailing_word_spellings(spellings: Spellings) -> Spellings:
    """Return spellings without their leading words, so 'Conrad' matches 'Brother Conrad'."""
    split_names = [(slug(spelling).split("-"), meaning) for spelling, meaning in spellings]
    return [
        ("-".join(words[n:]), meaning)
        for words, meaning in split_names
        for n in range(1, len(words))
    ]


@lru_cache(maxsize=4096)
def natural_sort_key(name: str) -> tuple[str, ...]:
    """A sort key that puts 'Goblin 2' before 'Goblin 10'."""
    parts = re.split(r"([0-9]+)", name)
    parts[1::2] = [digits.zfill(limits.NAME_LENGTH) for digits in parts[1::2]]
    return tuple(parts)


def strip_trailing_number(name: str) -> str:
    return re.sub(r" [0-9]+$", "", name)


def number_word_to_digits(name: str) -> str:
    """Convert 'goblin two' or 'goblin number two' to 'goblin 2'."""
    *before, last = slug(name).split("-")
    number = str(_NUMBER_WORDS.index(last) + 1) if last in _NUMBER_WORDS else last
    before = before[:-1] if before[-1:] == ["number"] else before
    return " ".join([*before, number]) if before and number.isdigit() else name


def names_matching_plural(plural: str, spellings: Spellings) -> list[str]:
    """The names that a plural stands for: 'goons' is Goon 1 to Goon 3, and any plain Goon."""
    stems = singulars(plural)
    return [name for _, name in spellings if re.sub(r"-[0-9]+$", "", slug(name)) in stems]


def singulars(plural: str) -> list[str]:
    """The slugs that this could be the plural of."""
    word = slug(plural)
    endings = [("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("men", "man"), ("bi", "bus")]
    return [word.removesuffix(many) + one for many, one in endings if word.endswith(many)]

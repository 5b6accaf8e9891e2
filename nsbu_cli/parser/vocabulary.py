"""Classes of words that the parser's general rules refer to. All are stems."""

import re
from functools import cache

from nsbu_cli.parser.tokens import stem


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


# These may stand between any two elements of a pattern, and mean nothing.
FILLERS = stems("a an the his her their my our its 's please now ok okay alright let lets just")
FILLERS |= stems("also so too , : ( ) - !")
NEGATIONS = stems("not no never if unless nor neither without cannot")
NEGATIONS |= stems("isn't aren't wasn't don't doesn't didn't can't won't shouldn't wouldn't hasn't")
PREPOSITIONS = stems("with for from by to on at in as but or after using via vs versus against")
PRONOUNS = stems("he she they it him her them")
REFLEXIVES = stems("herself himself themself themselves itself myself self")
QUESTION_WORDS = stems("who whose what which where when why how is do did can has any anyone")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve thirteen"
_NUMBER_WORDS += " fourteen fifteen sixteen seventeen eighteen nineteen twenty"
NUMBERS = {word: value for value, word in enumerate(_NUMBER_WORDS.split())}


@cache
def grammar_words() -> dict[str, str]:
    """Return every word of the patterns, keyed by its stem."""
    from nsbu_cli.parser.grammar import OPTIONS, PATTERNS  # A plain command needs none of them.

    sources = re.sub("<.*?>", "", " ".join(each.source for each in (*PATTERNS, *OPTIONS)))
    return {stem(word): word for word in re.findall("[a-z']+", sources)}


@cache
def verbs() -> frozenset[str]:
    """Return the verbs that may follow a character's name."""
    from nsbu_cli.parser.grammar import PATTERNS

    words = (each.verb for each in PATTERNS if each.subject and each.verb)
    return frozenset(
        first for verb in words for first, phrases in verb.phrases.items() if not phrases[-1][1:]
    )


def is_grammar_word(word: str) -> bool:
    """Whether this stem is never the abbreviation or the misspelling of a name."""
    is_listed = any(word in each for each in (FILLERS, NEGATIONS, PREPOSITIONS, PRONOUNS, NUMBERS))
    return is_listed or word in grammar_words()


def is_misspelling(typed: str, word: str) -> bool:
    """Whether one letter is wrong, missing, added or swapped. Short words allow fewer edits."""
    if typed == word or abs(len(typed) - len(word)) > 1 or len(typed) < 3:
        return False
    same = next((n for n, (a, b) in enumerate(zip(typed, word, strict=False)) if a != b), None)
    same = min(len(typed), len(word)) if same is None else same
    rest, wanted = typed[same:], word[same:]
    if rest[1::-1] + rest[2:] == wanted or (rest[1:] == wanted and rest[0] == typed[same - 1]):
        return True
    is_one_edit = wanted in (rest[1:], wanted[:1] + rest[1:], wanted[:1] + rest)
    return same > 0 and max(len(typed), len(word)) > 3 and is_one_edit

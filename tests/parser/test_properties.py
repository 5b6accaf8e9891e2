"""Rules that hold for every line, tried on variations of the examples."""

import random
import re
import sys
from contextlib import contextmanager
from difflib import SequenceMatcher

import pytest

from nsbu_cli.cli.registry import GRAMMAR
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.limits import LINE_LENGTH
from nsbu_cli.parser.completion import completions
from nsbu_cli.parser.scope import Scope
from nsbu_cli.parser.tokens import Line
from nsbu_cli.parser.vocabulary import QUESTION_WORDS
from tests.parser.example_lines import EXAMPLES, GOOD

GAMES = ["5e", "flux", "classic"]
NAMES = r"(?i)\b(brann|pip|wyn|sera|ogre|goblins?|ana|bo|nyx|krull|goon|jen|vic|kip)\b"
READ_ONLY = {"show", "party", "tokens", "effects", "catalogue", "clocks", "turns", "log", "recap"}
READ_ONLY |= {"book", "rules", "odds", "passive", "help", "explain", "forecast", "notes"}
READ_ONLY_WITHOUT = {name: {"amount", "remove", "secret"} for name in ("track", "clock")}
READ_ONLY_WITHOUT |= {"scene": {"title"}, "game": {"rules"}, "ask": {"check", "cancel"}}
READ_ONLY_WITHOUT |= {"spend": {"amount"}, "buy": {"name"}}
NEGATIONS = ["don't", "isn't", "not", "never", "if"]
SECRECY = [
    "{} gm only",
    "{}, keep it secret",
    "{}, don't tell the players",
    "{} (privately)",
    "secretly {}",
    "gm only: {}",
    "{}; for my eyes only",
]
TAKES_ANY_TEXT = {"note", "scene", "explain", "consequence"}
# The most function calls for one line. A count is the same on every machine, unlike a time.
MAX_CALLS = 3_000_000


def changes(requests):
    """Those that change something. The parser's own list is not used, since it is under test."""
    return [
        each
        for each in requests
        if each.action not in READ_ONLY
        and (
            each.action not in READ_ONLY_WITHOUT
            or READ_ONLY_WITHOUT[each.action] & each.values.keys()
        )
    ]


def lines_at(game, examples=GOOD):
    return [example.line for example in examples if example.game == game]


def changing_lines(prompt, game):
    """The good lines that ask for a change, each with its changes."""
    for line in lines_at(game):
        requests = prompt.parse(line)
        if not isinstance(requests, Refusal) and changes(requests):
            yield line, changes(requests)


def ends_in_text(requests):
    return requests[-1].action in TAKES_ANY_TEXT or "next_title" in requests[-1].values


def assert_none(faults):
    assert not faults, "\n".join([f"{len(faults)} lines:", *faults])


def damaged(line, rng):
    """The line with one word misspelt, with one left out, and with an unknown one put in."""
    words = line.split()
    at = rng.randrange(len(words))
    word, before, after = words[at], words[:at], words[at + 1 :]
    swapped = word[:1] + word[2:3] + word[1:2] + word[3:]
    variants = ([swapped], [], ["blorf", word])
    return [text for each in variants if (text := " ".join([*before, *each, *after]))]


@pytest.mark.parametrize("game", GAMES)
def test_a_choice_differs_from_the_typed_line_in_one_argument(shared_table, game):
    prompt, rng = shared_table(game), random.Random(1)
    faults, checked = [], 0
    for line in (each for good in lines_at(game, EXAMPLES) for each in (good, *damaged(good, rng))):
        refusal = prompt.parse(line)
        for choice in refusal.suggestions if isinstance(refusal, Refusal) else ():
            checked += 1
            typed, offered = (re.findall(r"[+-]?\w[\w'-]*", each) for each in (line, choice))
            edits = SequenceMatcher(None, typed, offered, autojunk=False).get_opcodes()
            edits = [(typed[a:b], offered[c:d]) for kind, a, b, c, d in edits if kind != "equal"]
            old, new = edits[0] if len(edits) == 1 else ([], [])
            if not (len(old) <= 1 <= len(new) <= 2) or re.search(r"\d", "".join(old)):
                faults.append(f"{line!r} offers {choice!r}")
    assert checked > 10
    assert_none(faults)


def negated(line, negation):
    """With the word in front of the line, and in front of the verb that follows a name."""
    yield f"{negation} {line}"
    if subject := re.match(rf"{NAMES}(?: \d)? (?!and)", line):
        rest = line[subject.end() :]
        yield f"{subject[0]}{negation} {rest}"
        if rest.startswith("is ") and negation in ("isn't", "not", "never"):
            yield subject[0] + ("isn't" if negation == "isn't" else f"is {negation}") + rest[2:]


@pytest.mark.parametrize("game", GAMES)
def test_a_negated_line_never_yields_its_change(shared_table, game):
    prompt, faults = shared_table(game), []
    for line, original in changing_lines(prompt, game):
        variants = [each for word in NEGATIONS for each in negated(line, word)]
        variants = random.Random(line).sample(variants, len(variants) // 3)
        for variant in () if re.search(r"n't|\bnot?\b", line) else variants:
            for yielded, requests in prompt.done_or_offered(variant).items():
                if {each.action for each in changes(requests)} & {e.action for e in original}:
                    faults.append(f"{variant!r} yields {yielded!r}: {requests}")
    assert_none(faults)


@pytest.mark.parametrize("unknown", ["zorblax", "Zorblax"])
@pytest.mark.parametrize("game", GAMES)
def test_an_unknown_name_never_yields_the_change(shared_table, game, unknown):
    prompt, faults = shared_table(game), []
    for line, original in changing_lines(prompt, game):
        is_text = ends_in_text(original) or "note" in original[0].values
        is_new = original[0].action in ("villain", "new_character")
        for name in () if is_text or is_new else re.finditer(NAMES, line):
            variant = line[: name.start()] + unknown + line[name.end() :]
            for yielded, requests in prompt.done_or_offered(variant).items():
                if {each.action for each in changes(requests)} & {e.action for e in original}:
                    faults.append(f"{variant!r} yields {yielded!r}: {requests}")
    assert_none(faults)


@pytest.mark.parametrize("game", GAMES)
def test_a_request_for_secrecy_never_yields_a_public_change(shared_table, game):
    prompt, faults, secret = shared_table(game), [], 0
    for line, _ in changing_lines(prompt, game):
        for form in random.Random(line).sample(SECRECY, 2):
            for yielded, requests in prompt.done_or_offered(form.format(line)).items():
                for each in changes(requests):
                    if each.values.get("secret") or each.values.get("away"):
                        secret += 1
                    else:
                        faults.append(f"{form.format(line)!r} yields {yielded!r}: {each}")
    assert_none(faults)
    assert secret


@pytest.mark.parametrize("game", GAMES)
def test_a_line_that_only_shows_something_never_drops_a_request_for_secrecy(shared_table, game):
    prompt, faults, checked = shared_table(game), [], 0
    for line in lines_at(game):
        plain = prompt.parse(line)
        is_question = line.endswith("?") or Line(line).stems[0] in QUESTION_WORDS
        if not (is_question or isinstance(plain, Refusal) or changes(plain)):
            checked += 1
            variants = (f"{line} gm only", f"secretly {line}")
            faults += [each for each in variants if prompt.parse(each) == plain]
    assert checked
    assert_none(faults)


@pytest.mark.parametrize("game", GAMES)
def test_the_preview_agrees_with_enter(new_table, game):
    rng, faults = random.Random(2), []
    good = [line for line in lines_at(game, EXAMPLES) if line != "exit"]
    prompt = new_table(game)
    start = prompt.roster().log_index.offset
    for line in [*good, *(rng.choice(damaged(each, rng)) for each in rng.sample(good, 40))]:
        if prompt.roster().log_index.offset != start:
            prompt = new_table(game)
        prompt.cli_state.suggestions = ()
        preview = prompt.preview(line)
        assert prompt.roster().log_index.offset == start, (
            f"The preview of {line!r} saved something."
        )
        answer = prompt.enter(line)
        expected = None, []
        if isinstance(preview, Refusal):
            expected = str(preview), list(preview.suggestions)
        if (found := (answer.get("error"), answer.get("suggestions", []))) != expected:
            faults.append(f"{line!r} previews {expected}, and Enter gives {found}")
    assert_none(faults)


@pytest.mark.parametrize("game", GAMES)
def test_several_commands_are_done_whole_and_undone_at_once(new_table, shared_table, game):
    rng, shared, done = random.Random(3), shared_table(game), 0
    lines = [
        line
        for line, requests in changing_lines(shared, game)
        if not ends_in_text(requests)
        and requests[0].action not in ("undo", "redo", "quit", "use")
        and not isinstance(shared.preview(line), Refusal)
    ]
    for _ in range(25):
        prompt = new_table(game)
        line = rng.choice(["; ", ", then ", " and then "]).join(rng.sample(lines, 2))
        before, offset = prompt.state(), prompt.roster().log_index.offset
        for last in ("zorblax takes 5", "spend 999"):  # Refused by the parser, and by the rules.
            assert "error" in prompt.enter(f"{line}; {last}"), line
            assert (prompt.state(), prompt.roster().log_index.offset) == (before, offset), line
        answer = prompt.enter(line)
        if "error" not in answer and prompt.roster().log_index.offset != offset:
            done += 1
            assert len(answer["results"]) >= 2, line
            prompt.do("undo")
        assert prompt.state() == before, line
    assert done > 10


class TooMuchWork(BaseException):
    """No Exception, so that nothing under test can catch it."""


@contextmanager
def limited_work():
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1
        if calls > MAX_CALLS:
            raise TooMuchWork

    earlier = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(earlier)
    if calls > MAX_CALLS:  # Python ignores what is raised while it closes a generator.
        raise TooMuchWork


def fault_in_reading(prompt, line):
    """The preview and completion both run on every key."""
    steps = {
        "the preview": lambda: prompt.preview(line),
        "completion": lambda: completions(line, GRAMMAR, Scope(prompt.roster())),
    }
    for name, step in steps.items():
        try:
            with limited_work():
                step()
        except Refusal:
            pass
        except (TooMuchWork, Exception) as error:
            return f"{name} of {line[:80]!r} raises {error!r}"
    return None


@pytest.mark.parametrize(
    ("start", "repeated"),
    [
        *(("", each) for each in ("pip ", ",", ", ", "and ", "the ", "blorf ", "pip and ", "1 ")),
        *(("", each) for each in ("pip takes 1, ", "pip stealth 5 and ", "gm only ", "(", "x")),
        ("pip stealth ", "adv "),
        ("pip stealth ", "+1 "),
        ("pip stealth 15 ", "over walls, "),
        ("pip runs ", "far and "),
        ("pip takes ", "1 and "),
        ("pip is ", "prone and "),
        ("heroes ", "Al, "),
        ("add ", "orc and "),
        ("what ", "pip "),
        ("what ", "is "),
        ("note ", "word "),
        ("d6", "+d6"),
        ("pip takes ", "9"),
        ("", "explain "),
    ],
)
def test_a_long_line_takes_bounded_work(shared_table, start, repeated):
    line = (start + repeated * LINE_LENGTH)[:LINE_LENGTH].rpartition(repeated)[0]
    fault = fault_in_reading(shared_table("5e"), line)
    assert not fault, fault


@pytest.mark.parametrize("game", [*GAMES, "empty"])
def test_no_odd_line_crashes(shared_table, game):
    prompt, rng = shared_table(game), random.Random(4)
    words = [word for example in EXAMPLES for word in example.line.split()]
    odd = [*"\"',;:.?!()-+=#\\", '""', "--", "--dc", "'s", "d0", "0", "-0", "9" * 40, "1/0"]
    odd += ["\u00b2", "\u0663", "\u0130", "\U0001f3b2", "\u2212", "\t", "[b]", "{0}", "and", "then"]
    lines = [*odd]
    for line in rng.choices(lines_at("5e" if game == "empty" else game), k=80):
        parts = line.split()
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(parts))
            parts[at : at + rng.randint(0, 1)] = [rng.choice(rng.choice([words, odd]))]
        lines.append(" ".join(parts))
    assert_none([fault for line in lines if (fault := fault_in_reading(prompt, line))])

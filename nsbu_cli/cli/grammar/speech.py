"""Things as people say them at a table, each with the words that the grammar has for it."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.values import is_quoted

# A pattern for all the words, and what to put for them. In a pattern, <n> is a number, <amount>
# a number or dice, <word> one word, and any other <name> one word or more.
Saying = tuple[str, str]

_MOST_WORDS = 40  # Longer than anything that is said, and short enough to match at once.
_NUMBERS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_VALUES = {"a": 1, "an": 1} | {word: value for value, word in enumerate(_NUMBERS, 1)}
_PARTS = {
    "n": f"[0-9]+|{'|'.join(_VALUES)}",
    "amount": r"[0-9]*d?[0-9]+(?: ?[+-] ?[0-9]*d?[0-9]+)*",
    "word": r"\S+",
    "game": "5e|flux|classic",
}
_HP = "(?:hp|hit ?points?|health)"
_ADD = "(?:add|new|create|make|spawn) (?:an? )?(?:new )?"
_HERO = "(?:hero|character|player|pc)"
_FIGHT = "(?:the )?(?:combat|fight|battle|encounter|initiative)"
_DAMAGE = r"<check>,? (?:or take |for )?(?=\S*d)<amount>(?: [a-z]+)?? damage(?: <rest>)?"
_HIDDEN_DC = "(?:(?:hide|hidden|secret|don'?t show)(?: the)? dc(?! -?[0-9])|dc hidden|hidden$)"
_PRIVATE = "(?:gm only|for me only|only for me|for my eyes only|private)"
_MOVES: Sequence[Saying] = [
    ("<name> (?:goes up(?: by)?|up by) <n>", "track <name> +<n>"),
    ("<name> (?:goes down(?: by)?|down by) <n>", "track <name> -<n>"),
]

# What is said of someone, or of nobody in particular.
SAYINGS: Sequence[Saying] = [
    (f"{_ADD}<game> {_HERO} <rest>", "new-character <rest> --rules <game>"),
    (f"{_ADD}{_HERO}(?: <rest>)?", "new-character <rest>"),
    (f"{_ADD}(?:villain|enemy|npc|monster|boss) <rest>", "villain <rest>"),
    ("(?:add )?<n> (?:villains|enemies) <rest>", "villain <rest> --count <n>"),
    ("(?:add|spawn) <n> <name>(?<!ve|ie|he)s(?: <rest>)?", "villain <name> <rest> --count <n>"),
    (f"(?:start|begin) {_FIGHT}|combat|initiative|rolls? for initiative", "turns start"),
    (f"stop turns|(?:end|stop) {_FIGHT}|{_FIGHT} (?:ends|(?:is )?over)", "turns end"),
    (r"(?:whose turn(?: is it)?|who(?:'s| is) (?:up|next)|(?:turn )?order|turn)\??", "turns"),
    ("skip(?: turn)?|end (?:of )?turn|ends (?:his|her|their) turn", "next"),
    ("end (?:the|this|of) scene(?: <rest>)?", "end-scene <rest>"),
    ("end (?:the|this|of) session(?: <rest>)?", "end-session <rest>"),
    ("oops|whoops", "undo"),
    ("(?:cancel|never ?mind)(?: the calls?)?", "ask --cancel"),
    ("cancel <who>", "ask <who> --cancel"),
    (r"who(?: are we| am i|'s| is) (?:still )?waiting(?: for| on)?\??", "ask"),
    ("clock <rest>", "track <rest> --table"),
    ("tick <name>", "track <name> +1"),
    *_MOVES,
    ("calls?(?: for)?(?: <rest>)?", "ask <rest>"),
    ("shop|store|go(?:es)? shopping", "buy"),
    ("status|who|list|characters", "party"),
    ("sheet|stats|tokens", "show"),
    (
        r"how (?:many|much) \w+(?: points)? (?:does|has) <who> (?:have|got)(?: left)?\??",
        "show <who>",
    ),
    ("abilities|catalog(?:ue)?", "effects --catalogue"),
    (f"(?:secret|{_PRIVATE}|gm) note:? <rest>", "note <rest> --secret"),
    ("note: <rest>", "note <rest>"),
    ("secret(?:ly)? (?:rolls? |makes? )?<rest>", "roll <rest> --secret"),
    ("rolls(?: it)?", "answer"),
    ("(?:rolls?|makes?|attempts?|tries|throws?) <rest>", "roll <rest>"),
    ("takes? half (?:on |for )?<word>(?: <rest>)?", "roll <word> half <rest>"),
    (
        "(?:attacks?|hits?|shoots?) <foe> with (?:his |her |their |an? |the )?<word>(?: <rest>)?",
        "roll <word> vs <foe> <rest>",
    ),
    (".+ casts (?P<name>bless|bane|guidance) on <who>", "gain <name> for <who>"),
    ("casts? <word> at <foe>", "roll <word> vs <foe>"),
    (f".+ heals <who> (?:for|by) <amount>(?: {_HP})?", "track <who> hp +<amount>"),
    (r".+ heals (?!for )(?P<who>\D+?) (?=\d*d\d)<amount>", "track <who> hp +<amount>"),
    (f"drinks .*potion(?: of healing)?,?(?: for)? <amount>(?: {_HP})?", "track hp +<amount>"),
    ("attacks? <rest>", "roll vs <rest>"),
    ("(?:takes? an? )?(?:long )?rest(?: for <who>)?|sleeps?", "rest <who>"),
    ("(?:levels? up to|(?:is (?:now )?)?level) <n>", "edit --level <n>"),
    ("(?:shoots|stabs) (?:at )?<rest>", "roll weapons vs <rest>"),
    ("(?:punches|kicks|tackles) <rest>", "roll brawl vs <rest>"),
    ("(?:chooses?|decides?) to fail(?: <rest>)?", "fail <rest>"),
    ("pass(?:es|ed)?|succeed(?:s|ed)?|success|(?:that )?hits", "verdict pass"),
    ("fails|failed|failure|(?:that )?miss(?:es)?", "verdict fail"),
    ("<payer> helps <who> with <n>(?: tokens?)?", "spend-tokens <who> <n> from <payer>"),
    (
        "<payer> (?:spends|pays) <n>(?: tokens?)? (?:for|on|to help) <who>",
        "spend-tokens <who> <n> from <payer>",
    ),
    ("(?:gets?|earns?|gains|receives?) <n>(?: more)? tokens?(?: .*)?", "award <n>"),
    ("(?:has|starts with) <n> tokens?", "edit --tokens <n>"),
    (f"(?:has|is at|is on) <amount> {_HP}", "track hp <amount>"),
    ("has (?:an )?ac (?:of )?<n>", "track ac <n>"),
    ("has <n> <word>", "track <word> <n>"),
    ("(?P<name>hp|ac|gold|gp|xp) (?P<rest>[0-9/]+)", "track <name> <rest>"),
    (r"takes? <amount>(?: points of)?(?: \w+)?? (?:damage|dmg)(?: .*)?", "track hp -<amount>"),
    (f"(?:takes|loses) <amount>(?: {_HP})?", "track hp -<amount>"),
    (f"(?:heals|regains?|recovers?) (?:for )?<amount>(?: {_HP})?", "track hp +<amount>"),
    ("(?:gets|gains|finds) (?P<n>[0-9]+) <word>", "track <word> +<n>"),
    ("loses (?P<n>[0-9]+) (?!tokens?$)<word>", "track <word> -<n>"),
    ("(?:takes?|gets|suffers) an? (?:injury|wound|hit):?(?: <rest>)?", "injure <rest>"),
    ("(?:is|gets) (?:injured|hurt|wounded)", "injure"),
    ("(?:wound|injury) is <rest>", "consequence <rest>"),
    ("is healed", "heal"),
    ("is (?:stable|stabili[sz]ed)|stabilise", "stabilize"),
    ("(?:is|goes) (?:away|afk)|leaves|steps (?:away|out)", "away"),
    ("(?:is|comes) back|returns|arrives", "back"),
    ("(?:is|are) blessed", "gain bless"),
    ("(?:is|are) no longer <rest>", "lose <rest>"),
    (
        "(?:is|are)(?: now)? (?!dead|down|up|out|next|killed|defeated)<word>"
        "(?P<rest> until .+| for (?:the|this) .+)?",
        "gain <word> <rest>",
    ),
    ("uses (?:his |her |their |an? |the )?<name> on <who>", "invoke <name> for <who>"),
    ("(?:uses|activates) (?:his |her |their )?<rest>", "invoke <rest>"),
    ("(?:gets|takes(?! an? | the )|learns|picks(?! the | up )) (?![0-9])<rest>", "gain <rest>"),
]
# Whole lines that are about the table, though their first word is a command for one character.
OF_THE_TABLE: Sequence[Saying] = [
    (
        "(?:end|new|next)(?: the| this| of)? scene|(?:the )?scene (?:ends|(?:is )?over)",
        "end-scene --all",
    )
]
OF_VILLAINS: Sequence[Saying] = [
    ("(?:is|are) (?:dead|down|out|killed|defeated)|dies?|flees?", "remove")
]

# Other ways to put what follows a command.
_AFTER: dict[str, Sequence[Saying]] = {
    "undo": [("that|it|(?:the )?last(?: \\w+)?", "undo")],
    "roll": [
        (_DAMAGE, "roll <check> <rest> --damage <amount>"),
        (
            r"(?P<check>[a-z]+(?: [a-z]+)?) for (?P<who>\D+?) (?P<rest>(?:dc )?\d.*)",
            "roll <who> <check> <rest>",
        ),
    ],
    "ask": [
        (_DAMAGE, "ask <check> <rest> --damage <amount>"),
        ("(?:cancel|off) <who>", "ask <who> --cancel"),
        (r"(?P<who>\D+?) (?:to roll|to make|for an?) <rest>", "ask <who> <rest>"),
        (f"<check>,? {_HIDDEN_DC},?(?: <rest>)?", "ask <check> <rest> --hide-dc"),
    ],
    "redo": [("that|it", "redo")],
    "show": [("(?:the )?(?:party|table)|all|everyone", "party")],
    "new-character": [("(?:called|named) <rest>", "new-character <rest>")],
    "villain": [
        ("(?:called|named) <rest>", "villain <rest>"),
        ("<name> (?-i:x) ?(?P<n>[0-9]+)(?: <rest>)?", "villain <name> <rest> --count <n>"),
    ],
    "award": [("(?:<who> )??(?:to )?(?!\\d)<n> tokens?(?: <rest>)?", "award <who> <n> <rest>")],
    "spend-tokens": [
        ("(?!\\d)<n> tokens?(?: <rest>)?", "spend-tokens <n> <rest>"),
        ("(?:tokens )?to (?:pass|succeed)(?: <rest>)?", "spend-tokens pass <rest>"),
        ("(?:tokens )?(?:to )?blow (?:it )?up(?: <rest>)?", "spend-tokens blow-up <rest>"),
    ],
    "buy": [
        ("<name> for (?P<n>[0-9]+)(?: tokens?)?(?: <rest>)?", "buy <name> <rest> --cost <n>"),
        (r"(?-i:(?P<name>(?: ?[A-Z]\S*+)+) tool)(?: <rest>)?", "buy <name> <rest> --kind tool"),
        ("(?:an? )?(?:new )?(?P<kind>(?-i:skill|tool)) <name>", "buy <name> --kind <kind>"),
    ],
    "gain": [
        ("<name> until (?:the )?end of (?:the )?<word>", "gain <name> --until <word>"),
        ("<name> until (?:the )?(?:next )?<word> ends", "gain <name> --until <word>"),
        (
            "<name> for (?:the rest of )?(?:the|this) (?P<word>scene|session)",
            "gain <name> --until <word>",
        ),
    ],
    "heal": [(f"(?:<who> )??(?:for |by )?<amount>(?: {_HP})?", "track <who> hp +<amount>")],
    "track": [("(?P<move>.+ [+-]\\S+) (?:from|for|because) .+", "track <move>"), *_MOVES],
    "note": [
        (rf"\(?{_PRIVATE}[):,]* <rest>", "note <rest> --secret"),
        (rf"<rest>,? [(-]? ?{_PRIVATE}[).]*", "note <rest> --secret"),
        (r"<rest>(?:, | - | \(|\. )keep (?:it|this) secret[).]*", "note <rest> --secret"),
    ],
}

# Things that are said, and that are no command, each with what to do.
_NO_COMMAND = {
    "gives (?:.+ )?<n> tokens?(?: to .+)?": (
        "Tokens are not handed over. A friend pays for a roll: jen helps vic with 2"
    ),
    "(?:takes? an? )?short rest(?: for .+)?": (
        "A short rest is what each hero's hit dice heal. Type that as: hp +1d8+2"
    ),
    "levels? up": "Say the new level: level 5",
}


def require_a_command_for(words: Sequence[str]) -> None:
    for pattern, advice in _NO_COMMAND.items():
        if rephrased(words, [(pattern, "")]) is not None:
            raise Refusal(advice, Code.BAD_PHRASE)


def after_a_command(words: Sequence[str]) -> list[str] | None:
    """A command and its words in the grammar's own, if they were put another way."""
    if words[0] == "roll" and {"damage", "for"}.isdisjoint(words):
        return None  # The commonest command is spared the search.
    return rephrased(words[1:], _AFTER.get(words[0], ()))


def rephrased(words: Sequence[str], sayings: Iterable[Saying]) -> list[str] | None:
    """The grammar's words for the first saying that these are. Flags and quoted words stay."""
    said = [*takewhile(lambda word: not re.match("--|-[cyh]$", word), words)]
    text = " ".join('"' if is_quoted(word) else word for word in said)
    for pattern, meaning in sayings if len(said) <= _MOST_WORDS else ():
        if found := re.fullmatch(_expanded(pattern), text, re.IGNORECASE):
            meant = [word for part in meaning.split() for word in _filled(part, found, said)]
            return [*meant, *words[len(said) :]]
    return None


def _expanded(pattern: str) -> str:
    return re.sub(r"(?<!P)<(\w+)>", lambda p: f"(?P{p[0]}{_PARTS.get(p[1], '.+?')})", pattern)


def _filled(part: str, found: re.Match[str], said: Sequence[str]) -> list[str]:
    sign, _, name = part.removesuffix(">").partition("<")
    if not name:
        return [part]
    text = found[name] or ""
    if name in ("n", "amount"):
        return [f"{sign}{_VALUES.get(text.lower(), text)}".replace(" ", "")]
    first = found.string.count(" ", 0, found.start(name))
    words = enumerate(text.split(" "), first)
    return [said[place] if word == '"' else word for place, word in words if word]

"""How a typed line's subject, command and target are parsed."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsbu_cli.cli.registry import COMMANDS, GRAMMAR
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.parameters import ValueKind
from nsbu_cli.parser.lines import parse_line
from nsbu_cli.parser.outcomes import Parsed
from nsbu_cli.parser.requests import is_read_only
from nsbu_cli.parser.scope import Scope
from nsbu_cli.storage.transactions import Table
from tests.support.driver import has


@pytest.fixture
def table(nsbu):
    nsbu.do("new-character Jennifer Drips --rules classic --tokens 6; new-character Windsor")
    nsbu.do(
        "new-character Nyx --rules flux; injure; new-character Brann --rules 5e --check axe=str"
    )
    nsbu.do("villain Goblin; track ac 15 -c goblin; new-character Vic --rules classic --tokens 6")
    nsbu.do("villain Goon --count 3; villain Krull; track hp 20/30; track gold 5; away windsor")
    return nsbu


def names(answer):
    return sorted(
        [roll["character"] for roll in answer.get("rolls", ())]
        or [sheet["name"] for sheet in answer.get("characters", [answer])]
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("tough 4 who villains", ["Goon 1", "Goon 2", "Goon 3", "Krull"]),
        ("everyone sneak 6", ["Jennifer Drips", "Vic"]),
        ("sneak 6 everyone", ["Jennifer Drips", "Vic"]),
        ("jen and vic sneak 6", ["Jennifer Drips", "Vic"]),
        ("jen, vic and krull sneak 6", ["Jennifer Drips", "Krull", "Vic"]),
        ("sneak 6 jen and vic", ["Jennifer Drips", "Vic"]),
        ("roll jen and vic sneak 6", ["Jennifer Drips", "Vic"]),
        ("goons tough 4", ["Goon 1", "Goon 2", "Goon 3"]),
        ("the goons and krull tough 4", ["Goon 1", "Goon 2", "Goon 3", "Krull"]),
        ("goons track hp 7/7", ["Goon 1", "Goon 2", "Goon 3"]),
        ("remove goons", ["Goon 1", "Goon 2", "Goon 3"]),
        ("remove goon 2", ["Goon 2"]),
        ("heal nyx", ["Nyx"]),
        ("show jen", ["Jennifer Drips"]),
        ("show goon 2", ["Goon 2"]),
        ("award 2 jen", ["Jennifer Drips"]),
        ("award 2 jen and nyx", ["Jennifer Drips", "Nyx"]),
        ("give jen 2 tokens", ["Jennifer Drips"]),
        ("give 2 tokens to jen", ["Jennifer Drips"]),
        ("give jen burglar", ["Jennifer Drips"]),
        ("gain burglar jen", ["Jennifer Drips"]),
        ("gain Second Wind", ["Vic"]),
        ("track goblin ac +1", ["Goblin"]),
        ("track ac 12 krull", ["Krull"]),
        ("consequence nyx bad knee", ["Nyx"]),
        ("edit jen tokens 1", ["Jennifer Drips"]),
        ("end scene jen", ["Jennifer Drips"]),
        ("end session vic", ["Vic"]),
        ("new character Ann", ["Ann"]),
        ("villain Count Orlok", ["Count Orlok"]),
        ("villain Imp count three", ["Imp 1", "Imp 2", "Imp 3"]),
        ("villain Imp count 2 tokens 2", ["Imp 1", "Imp 2"]),
        ('villain "Imp count 2"', ["Imp count 2"]),
    ],
)
@pytest.mark.parametrize("at_prompt", [True, False])
def test_which_character_a_line_applies_to(table, line, expected, at_prompt):
    first = line.split()[0]
    if not at_prompt and first not in (*COMMANDS, "give", "end", "new"):
        line = f"roll {line}" if "track" not in line else "track goons hp 7/7"
    assert names(table.play(line)[0] if at_prompt else table.json(line)) == expected


@pytest.mark.parametrize(
    ("line", "counters"),
    [
        ("track hp - 7", {"hp": 13}),
        ("hp -7", {"hp": 13}),
        ("hp +2", {"hp": 22}),
        ("hp-7", {"hp": 13}),
        ("track gold + 25", {"gold": 30}),
        ("vic hp +2d4+2 faces 1,3", {"hp": 26}),
        ("hp - 2d4 + 2 faces 1,3", {"hp": 14}),
        ("track hp 9 / 12", {"hp": 9}),
        ("track slot 1 3/3", {"slot-1": 3}),
    ],
)
def test_phrases_that_change_counters(table, line, counters):
    values = {name: count["value"] for name, count in table.play(line)[0]["counters"].items()}
    assert values == {"hp": 20, "gold": 5} | counters


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("brann athletics vs goblin ac faces 1", {"dc": 15, "passed": False}),
        ("new-character Ann like nyx tokens 2", {"name": "Ann", "rules": "flux", "tokens": 2}),
        ("note everyone runs for the secret door", {"note": "everyone runs for the secret door"}),
        ("note they keep it secret", {"note": "they keep it secret"}),
        ("note Krull is doomed secret", {"note": "Krull is doomed", "secret": True}),
        ("note (secret) Krull", {"note": "Krull", "secret": True}),
        ("sneak 9 past jen and vic", {"character": "Vic", "note": "past jen and vic"}),
        ("sneak 9 reads the note aloud", {"note": "reads the note aloud"}),
        ("sneak 9 guards who sleep", {"note": "guards who sleep"}),
        ("villain Imp secret", {"name": "Imp", "away": True}),
        ("d20 secret", {"secret": True, "character": "Vic"}),
        ("roll 1d20 secret", {"secret": True}),
        (
            "injure nyx cracked ribs",
            {"consequences": [{"text": "cracked ribs", "permanent": False}]},
        ),
    ],
)
def test_a_line_runs_the_expected_command(table, line, expected):
    has(table.play(line)[0], **expected)


@pytest.mark.parametrize(
    ("line", "effects"),
    [
        (
            "gain burglar, stealthy, smokin",
            [("Burglar", "sneak"), ("Stealthy", "sneak"), ("Smokin'", "hot")],
        ),
        ("gain burglar and trained on drive", [("Burglar", "sneak"), ("Trained", "drive")]),
        ("buy burglar, grit", [("Burglar", "sneak"), ("Grit", "tough")]),
        ("gain Kit does +2 on tech, wits until scene", [("Kit", "tech,wits")]),
        ("gain Kit --does '+2 on tech'", [("Kit", "tech")]),
        ("gain Death on Wheels", [("Death on Wheels", "")]),
    ],
)
def test_phrases_for_effects(table, line, effects):
    held = table.play(line)[0]["effects"]
    assert [(each["name"], ",".join(each.get("on", ()))) for each in held] == effects
    assert all(each["does"] == ["bonus 2"] for each in held if each["name"] == "Kit")


def test_a_command_for_one_character_is_run_for_each_of_a_list(table):
    [answer] = table.play("jen and vic show")
    assert [sheet["name"] for sheet in answer["results"]] == ["Jennifer Drips", "Vic"]


def test_a_number_is_never_taken_for_a_numbered_villain(table):
    has(table.play("wits faces 1", "amend 2", "amend +1")[2], character="Vic", dc=2, bonus=1)


def test_phrases_for_spending_and_losing(table):
    assert table.play("wits 9 faces 1", "spend tokens 2")[1]["spent"] == 2
    assert (
        table.play("gain burglar, grit, lucky", "lose burglar and grit")[1]["effects"][0]["name"]
        == "Lucky"
    )


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("jen gain Tracked secret", "cannot be secret"),
        ("award 1 secret", "cannot be secret"),
        ("note secert oops", "Did you mean secret?"),
        ("new-character Ann like zed", "no character 'zed'"),
        ("villain Imp count 2.5", "understand '2.5'"),
        ("gain Trained on drvie", "Did you mean drive?"),
        ("jen next", "understand 'next'"),
        ("heal zed", "no character 'zed'"),
        ("wits 9 advv", "Did you mean adv?"),
        ("brann axe vs goblin", "Goblin has no check 'axe'"),
        ("brann athletics vs krull ac", "Classic has no AC"),
        ("goblin athletics vs brann ac", "Brann has no AC"),
        ("brann juggling 12", "Brann has no check 'juggling'."),
        ("goo tough 4", "Goon 1, Goon 2 or Goon 3"),
        ("xyzzy", "understand 'xyzzy'"),
    ],
)
def test_a_refusal_is_short_and_says_what_was_not_understood(table, line, says):
    before = table.files()
    error, _, forms = table.play(line)[0]["error"].partition("\nThese forms work:\n")
    assert len(forms.splitlines()) <= 3
    assert says in error
    assert (len(error.splitlines()) <= 2, len(error) < 200, table.files()) == (True, True, before)


def test_a_criticals_picks_are_numbered_in_play(nsbu):
    nsbu.json("new-character Nyx --rules flux")
    shown = nsbu.text("play", typed="wits faces 4,3\n2\n")
    assert " 1  Optional reward: lower the next roll's DC by 2\n" in shown
    has(nsbu.json("show"), tokens=1, effects=[])


SAMPLES = {
    ValueKind.TEMPLATE_SHEET: "Jennifer",
    ValueKind.CHARACTER: "jen",
    ValueKind.GROUP: "villains",
    ValueKind.CHECK: "wits",
    ValueKind.GAME: "flux",
    ValueKind.DIFFICULTY: "hard",
    ValueKind.EFFECT: "lucky",
    ValueKind.TEXT: "words",
}
ARGUMENTS = {"amount": "2", "ruling": "2", "night": "2", "check": "wits 9", "expression": "2d6"}
OPTIONS = [
    (command, word)
    for command in COMMANDS.values()
    for word in command.options
    if word not in ("dir", "json", "catalogue")
]


def sample_of(value):
    holds, example = value.option.value_kind, value.option.example
    if value.type is bool:
        return []
    if isinstance(holds, tuple):
        return [holds[0]]
    return [SAMPLES.get(holds) or re.sub("^N$", "3", example.split("|")[0])]


@pytest.mark.parametrize(("command", "word"), OPTIONS, ids=lambda each: getattr(each, "name", each))
def test_an_option_is_applied_or_refused_and_never_read_as_text(nsbu, command, word):
    nsbu.seat("Jennifer", rules="classic", effects=[{"name": "Lucky"}])
    scope, value = Scope(Table(nsbu.folder).read_unlocked(), None), command.options[word]
    takes = command.actions[0].parameters if command.actions else command.custom_parameters
    argument = next((v for v in takes.values() if v.is_argument and v.name != "character"), None)
    is_text = argument and argument.option.value_kind not in (
        ValueKind.WORD,
        ValueKind.CHECK,
        ValueKind.GAME,
    )
    is_text = is_text and not isinstance(argument.option.value_kind, tuple)

    def requests_for(words):
        try:
            outcome = parse_line(" ".join([command.name, *words]), GRAMMAR, scope)
        except Refusal:
            return ()
        return outcome.requests if isinstance(outcome, Parsed) else ()

    @settings(max_examples=8 if is_text else 1)
    @given(st.lists(st.sampled_from(["Red", "rope", "9th", "Jones's", "é"]), max_size=2))
    def holds_after(text):
        said = [*text, "Fox"] if is_text else ARGUMENTS.get(argument and argument.name, "").split()
        option = [word, *sample_of(value)]
        for asked in requests_for([*said, *option]):
            is_for_someone = word in ("all", "who", "character") and (
                asked.character or "who" in asked.values
            )
            has_nothing_to_hide = word == "secret" and is_read_only(asked)
            assert value.name in asked.values or is_for_someone or has_nothing_to_hide, asked
            for name in {"note", argument and argument.name} - {value.name}:
                assert word not in str(asked.values.get(name)).split(), asked
        if is_text and argument.name != "amount":
            for asked in requests_for([*said, *(f'"{each}"' for each in option)]):
                assert word in " ".join(map(str, asked.values.values())).split(), asked

    holds_after()

"""JSON answers stay compatible with those of earlier releases. Never re-record these files."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from tests.released.record import masked

RECORDINGS = sorted(Path(__file__).parent.glob("*.jsonl"))

# The deliberate changes, by recording and line. The changelog lists each.
# Falling to 0 hit points gives Prone. These are the paths of the sheets that now hold it.
NOW_PRONE = {
    ("633d278", "track hp -23 -c brann"): (),
    ("633d278", "track hp +5 -c brann"): (),
    ("633d278", "rest -c brann"): (),
    ("633d278", 100): ("characters", 0),  # One `party` of several, by its line number.
    ("ae59379-5e", "track hp 0 -c wyn"): (),
    ("ae59379-5e", "stabilize wyn"): (),
    ("ae59379-5e", 'edit --attack "fireball=dex-save,15,8d6 fire" --hp 20 -c wyn'): (),
    ("ae59379-5e", "rest --all"): ("characters", 2),
}
NEW_VALUES = {
    # Brann is still Prone, and so has disadvantage.
    ("633d278", "odds longsword vs brute -c brann"): {
        ("rows", 0, "chance"): "9/16",
        ("rows", 0, "chance_with_tokens"): "16/25",
    },
    # A plain Con save answers the concentration save that is due.
    ("ae59379-5e", "roll wyn con save 10 --faces 1"): {("effects",): ["Concentrating"]},
}


def with_deliberate_changes(released, key):
    if key in NOW_PRONE:
        reduce(getitem, NOW_PRONE[key], released)["effects"].append({"name": "Prone"})
    for (*path, last), value in NEW_VALUES.get(key, {}).items():
        reduce(getitem, path, released)[last] = value
    return released


def as_far_as(released, answer):
    """The answer without the keys that have been added since."""
    if isinstance(released, dict) and isinstance(answer, dict):
        return {key: as_far_as(released[key], answer[key]) for key in released if key in answer}
    if isinstance(released, list) and isinstance(answer, list) and len(released) == len(answer):
        return [as_far_as(*pair) for pair in zip(released, answer, strict=True)]
    return answer


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_released_answers_only_gain_keys(nsbu, recording, monkeypatch):
    # A deliberate change: the recorded faces are those of book monsters that always rolled d20s.
    monkeypatch.setattr("nsbu_cli.actions.steps.rolling.with_matched_dice", lambda sheet, *_: sheet)
    for number, step in enumerate(map(json.loads, recording.read_text().splitlines()), 1):
        command, _, piped = step["line"].partition(" < ")
        result = nsbu.run(f"{command} --json", piped)
        assert result.status == step["status"], (step["line"], result.err)
        released = with_deliberate_changes(step["answer"], (recording.stem, step["line"]))
        released = with_deliberate_changes(released, (recording.stem, number))
        answer = as_far_as(released, masked(json.loads(result.out or "null")))
        # As text, since Python takes 1 and true for equal.
        assert json.dumps(answer) == json.dumps(masked(released)), step["line"]

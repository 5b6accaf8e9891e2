"""JSON answers stay compatible with those of earlier releases. Never re-record these files."""

import json
from pathlib import Path

import pytest

from tests.released.record import masked

RECORDINGS = sorted(Path(__file__).parent.glob("*.jsonl"))


def as_far_as(released, answer):
    """The answer without the keys that have been added since."""
    if isinstance(released, dict) and isinstance(answer, dict):
        return {key: as_far_as(released[key], answer[key]) for key in released if key in answer}
    if isinstance(released, list) and isinstance(answer, list) and len(released) == len(answer):
        return [as_far_as(*pair) for pair in zip(released, answer, strict=True)]
    return answer


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_released_answers_only_gain_keys(nsbu, recording):
    for step in map(json.loads, recording.read_text().splitlines()):
        command, _, piped = step["line"].partition(" < ")
        result = nsbu.run(f"{command} --json", piped)
        assert result.status == step["status"], (step["line"], result.err)
        answer = as_far_as(step["answer"], masked(json.loads(result.out or "null")))
        # As text, since Python takes 1 and true for equal.
        assert json.dumps(answer) == json.dumps(masked(step["answer"])), step["line"]

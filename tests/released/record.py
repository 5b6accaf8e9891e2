"""Record what a released nsbu answers. Usage: record.py PROGRAM SCRIPT > answers.jsonl

Each line of the script is a shell command without the program's name. `play < TEXT` pipes TEXT to
the prompt, which is where a refusal has a code.
"""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

CHANGING = {"id", "target", "time", "table", "format", "call", "kept"}
WORDING = {"error", "suggestions", "effect_words", "damage_steps", "about", "credit", "text"}


def masked(value):
    """Without the values that differ from run to run, or from release to release."""
    if isinstance(value, dict):
        return {k: "*" if k in CHANGING and v else masked(v) for k, v in value.items()}
    return [masked(item) for item in value] if isinstance(value, list) else value


def without_wording(value):
    """Without the keys that hold sentences for people, which any release may reword."""
    if isinstance(value, dict):
        return {k: without_wording(v) for k, v in value.items() if k not in WORDING}
    return [without_wording(item) for item in value] if isinstance(value, list) else value


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "characters").mkdir()
        for line in Path(sys.argv[2]).read_text().splitlines():
            command, _, piped = line.partition(" < ")
            words = [sys.argv[1], *shlex.split(command), "--json"]
            done = subprocess.run(words, cwd=folder, input=piped.encode(), capture_output=True)
            answer = without_wording(masked(json.loads(done.stdout or "null")))
            print(json.dumps({"line": line, "status": done.returncode, "answer": answer}))

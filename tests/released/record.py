"""Record what a released nsbu answers. Usage: record.py PROGRAM SCRIPT > answers.jsonl"""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

CHANGING = {"id", "target", "time", "table", "format", "call", "kept"}


def masked(value):
    """Without the values that differ from run to run, or from release to release."""
    if isinstance(value, dict):
        return {k: "*" if k in CHANGING and v else masked(v) for k, v in value.items()}
    return [masked(item) for item in value] if isinstance(value, list) else value


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "characters").mkdir()
        for line in Path(sys.argv[2]).read_text().splitlines():
            words = [sys.argv[1], *shlex.split(line), "--json"]
            done = subprocess.run(words, cwd=folder, capture_output=True)
            answer = masked(json.loads(done.stdout or "null"))
            print(json.dumps({"line": line, "status": done.returncode, "answer": answer}))

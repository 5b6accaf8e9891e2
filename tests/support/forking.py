"""Starts nsbu subprocesses quickly, by forking a process that has already imported it."""

import multiprocessing
import os
import subprocess
import sys

from nsbu_cli.__main__ import main

_SLOW_TO_IMPORT = ["nsbu_cli.cli.app", "nsbu_cli.referee", "nsbu_cli.web.server", "rich.console"]


def start_nsbu(words, first=""):
    """Start nsbu like `Popen` with both outputs piped. `first` is Python code to run before it."""
    if "forkserver" in multiprocessing.get_all_start_methods():
        return _Forked(words, first)
    script = f"{first}\nfrom nsbu_cli.__main__ import main; main()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", script, *words], **pipes)


class _Forked:
    def __init__(self, words, first):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, *_SLOW_TO_IMPORT])
        readers, writers = zip(context.Pipe(False), context.Pipe(False), strict=True)
        world = os.path.realpath("."), dict(os.environ)
        self._process = context.Process(target=_run, args=(words, first, writers, *world))
        self._process.start()
        self.stdout, self.stderr = (os.fdopen(os.dup(end.fileno()), "rb") for end in readers)
        for end in (*readers, *writers):
            end.close()

    def kill(self):
        self._process.kill()

    def poll(self):
        return self._process.exitcode

    def communicate(self):
        outputs = self.stdout.read(), self.stderr.read()
        self._process.join()
        return outputs


def _run(words, first, writers, folder, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, end in enumerate(writers, 1):
        os.dup2(end.fileno(), number)
    sys.stdout, sys.stderr = (os.fdopen(number, "w") for number in (1, 2))
    exec(first, {})
    sys.argv = ["nsbu", *words]
    main()


def modules_loaded_by(words):
    """Run nsbu in a new interpreter. Return its output, and the modules that it loaded."""
    script = "import sys; from nsbu_cli.__main__ import main\n"
    script += "try: main()\nfinally: print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "nsbu_cli.cli.app" in done.stderr.split()
    return done.stdout, set(done.stderr.split())

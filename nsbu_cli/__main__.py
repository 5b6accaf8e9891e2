"""The command's entry point, including its start-up optimizations."""

import atexit
import gc
import os
import sys

INTERRUPTED = 130


def main() -> None:
    # Start-up is nearly all imports. They make no garbage, so collecting it only costs time.
    gc.disable()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    try:
        from nsbu_cli.cli.app import run
        from nsbu_cli.cli.output import drop_unwritable_output, prepare_streams
        from nsbu_cli.cli.state import CliState

        prepare_streams()
        status = run(sys.argv[1:], CliState())
        drop_unwritable_output()
        # Output is flushed and threads are joined first. This skips only freeing every object.
        atexit.register(os._exit, status)
    except KeyboardInterrupt:
        status = INTERRUPTED
    sys.exit(status)


if __name__ == "__main__":
    main()

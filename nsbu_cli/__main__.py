"""The entry point, and all the tuning of start-up time."""

import gc
import os
import sys


def main() -> None:
    # Start-up is nearly all imports. They make no garbage, so collecting it only costs time.
    gc.disable()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")

    from nsbu_cli.cli.app import run
    from nsbu_cli.cli.screen import prepare_streams
    from nsbu_cli.cli.sitting import Sitting

    prepare_streams()
    status = run(sys.argv[1:], Sitting())
    gc.freeze()  # Spares the interpreter a last, full collection.
    sys.exit(status)


if __name__ == "__main__":
    main()

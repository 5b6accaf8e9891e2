"""The entry point, and all the tuning of start-up time."""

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
        from nsbu_cli.cli.process import Sitting

        prepare_streams()
        status = run(sys.argv[1:], Sitting())
        drop_unwritable_output()
    except KeyboardInterrupt:
        status = INTERRUPTED
    _spare_the_clearing_up()
    sys.exit(status)


def _spare_the_clearing_up() -> None:
    """Python frees every object as it exits, but not what a frozen cycle still holds."""
    held: list[object] = [getattr(each, "__dict__", {}).copy() for each in [*sys.modules.values()]]
    held.append(held)
    gc.freeze()


if __name__ == "__main__":
    main()

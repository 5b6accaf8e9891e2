"""The entry point, and all the tuning of start-up time."""

import gc
import os
import sys
from types import ModuleType


def main() -> None:
    # Start-up is nearly all imports. They make no garbage, so collecting it only costs time.
    gc.disable()
    _skip_pydantic_plugins()

    from nsbu_cli.cli.app import run
    from nsbu_cli.cli.output import drop_unwritable_output, prepare_streams
    from nsbu_cli.cli.process import Sitting

    prepare_streams()
    status = run(sys.argv[1:], Sitting())
    drop_unwritable_output()
    gc.freeze()  # Spares the interpreter a last, full collection.
    sys.exit(status)


def _skip_pydantic_plugins() -> None:
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")

    from pydantic import VERSION

    # Even switched off, the plugin loader imports importlib.metadata: a fifteenth of a roll.
    # The module is private, so it is replaced only in the release whose source was checked.
    if VERSION.startswith("2.14."):
        loader = ModuleType("pydantic.plugin._loader")
        vars(loader)["get_plugins"] = tuple
        sys.modules.setdefault(loader.__name__, loader)


if __name__ == "__main__":
    main()

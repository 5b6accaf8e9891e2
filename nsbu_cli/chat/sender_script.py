"""The entry point of the sender process, run with `python -P`.

It imports the copy of nsbu that contains this file, without adding its parent folder to the path.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if __name__ == "__main__":
    spec = spec_from_file_location("nsbu_cli", Path(__file__).parents[1] / "__init__.py")
    assert spec
    assert spec.loader
    sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])

    from nsbu_cli.chat.sender import Sender
    from nsbu_cli.chat.webhook_state import WebhookFile

    Sender(WebhookFile(Path(sys.argv[1]))).run()

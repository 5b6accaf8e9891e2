"""Typer's --install-completion, made safe for PowerShell and ready at the first Tab in zsh."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import typer

from nsbu_cli.words.errors import Refusal

# zsh loads the file at the first Tab, and Typer's only defines what the next Tab will call.
_FIRST_TAB = '[[ $funcstack[1] == _nsbu ]] && _nsbu_completion "$@"\n'


def guarded(install: Callable[..., object]) -> Callable[..., object]:
    def callback(ctx: typer.Context, option: object, wanted: object) -> object:
        shell = _shell(wanted) if wanted and not ctx.resilient_parsing else None
        if shell in ("powershell", "pwsh"):
            raise Refusal(
                "Installing completion would change PowerShell's execution policy, so nsbu leaves "
                "that to you.\nIf your profile may run, add to it: "
                "nsbu --show-completion | Out-String | Invoke-Expression"
            )
        try:
            return install(ctx, option, wanted)
        except SystemExit:
            if shell == "zsh":
                with (Path.home() / ".zfunc" / "_nsbu").open("a") as script:
                    script.write(_FIRST_TAB)
            raise

    return callback


def _shell(wanted: object) -> str | None:
    import shellingham

    if isinstance(wanted, str):
        return str(getattr(wanted, "value", wanted))
    with suppress(shellingham.ShellDetectionFailure):
        return str(shellingham.detect_shell()[0])
    return None

"""Typer's shell completion, made safe for PowerShell and whole in bash and zsh."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import typer

from nsbu_cli.common.errors import Refusal

# zsh loads the file at the first Tab, and Typer's only defines what the next Tab will call.
_ZSH_SCRIPT_SUFFIX = """
_nsbu_word() { compset -P '--[a-z-]#='; _nsbu_completion "$@" }
compdef _nsbu_word nsbu
[[ $funcstack[1] == _nsbu ]] && _nsbu_word "$@"
"""


def fix_bash_completion_words() -> None:
    """Bash parts --character=je at the sign, which Typer would take for the value."""
    if os.environ.get("_NSBU_COMPLETE") == "complete_bash" and "COMP_CWORD" in os.environ:
        words = os.environ.get("COMP_WORDS", "").split("\n")
        current = int(os.environ["COMP_CWORD"])
        signs = [n for n in range(1, min(current, len(words))) if words[n] == "="]
        os.environ["COMP_WORDS"] = "\n".join(w for n, w in enumerate(words) if n not in signs)
        os.environ["COMP_CWORD"] = str(current - len(signs))


def wrap_completion_installer(install: Callable[..., object]) -> Callable[..., object]:
    def callback(ctx: typer.Context, option: object, wanted: object) -> object:
        shell = _detect_shell(wanted) if wanted and not ctx.resilient_parsing else None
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
                    script.write(_ZSH_SCRIPT_SUFFIX)
            raise

    return callback


def _detect_shell(wanted: object) -> str | None:
    import shellingham

    if isinstance(wanted, str):
        return str(getattr(wanted, "value", wanted))
    with suppress(shellingham.ShellDetectionFailure):
        return str(shellingham.detect_shell()[0])
    return None

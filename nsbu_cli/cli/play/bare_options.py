"""Options typed without their dashes: 'spend 2 from bob', 'amend dc 10', 'end-scene all'."""

from nsbu_cli.cli.play.splitting import Quoted
from nsbu_cli.cli.registry import built_command, valued_flags
from nsbu_cli.rules.checks.grammar import is_signed

_CHECKS = {"roll", "odds", "fail"}
_AFTER_A_CHECK = {"faces", "their-faces", "seed", "tokens"}  # The check's grammar reads the rest.
_FREE_TEXT = {"consequence", "dice", "import", "new-character", "note", "use"}
_NAME_FIRST = {"buy", "gain", "invoke", "lose", "track", "villain"}


def with_dashes(words: list[str]) -> list[str]:
    name, *rest = words
    if name == "note":
        return [f"{word} " if isinstance(word, Quoted) else word for word in words]
    if name in _FREE_TEXT or (name == "buy" and any(word.startswith("--cost") for word in rest)):
        return words
    command = built_command(name)
    flags = {flag for option in command.params for flag in option.opts}
    valued = valued_flags(command)
    result = [name]
    for place, (word, following) in enumerate(zip(rest, [*rest[1:], ""], strict=False)):
        flag = f"--{word.lower()}"
        if result[-1] in valued or "--" in result:
            result.append(word)
        elif isinstance(word, Quoted):
            result.append(f"{word} " if name in _CHECKS else word)  # A space marks a note.
        elif name in _CHECKS:
            is_option = flag[2:] in _AFTER_A_CHECK and following[:1].isdigit() and place
            result.append(flag if is_option and flag in flags else word)
        elif name == "amend" and is_signed(word):
            result += ["--bonus", word]
        else:
            result.append(flag if flag in flags and (place or name not in _NAME_FIRST) else word)
    return result

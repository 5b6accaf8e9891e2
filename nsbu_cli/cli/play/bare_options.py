"""Options typed without their dashes: 'spend 2 from bob', 'amend dc 10', 'end-scene all'."""

from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.rules.checks.grammar import is_signed
from nsbu_cli.words.values import Quoted

_CHECKS = {"roll", "odds", "fail"}
_AFTER_A_CHECK = {"faces", "their-faces", "seed", "tokens"}  # The check's grammar reads the rest.
_FREE_TEXT = {"consequence", "dice", "import", "new-character", "note", "use"}
_NAME_FIRST = {"buy", "gain", "invoke", "lose", "track", "villain"}


def with_dashes(words: list[str]) -> list[str]:
    name, *rest = words
    if name in _FREE_TEXT or (name == "buy" and any(word.startswith("--cost") for word in rest)):
        return words
    options = COMMANDS[name].options
    flags = {f"--{word}" for word in options}
    valued = {"-c", *(f"--{word}" for word, value in options.items() if value.type is not bool)}
    result = [name]
    for place, (word, following) in enumerate(zip(rest, [*rest[1:], ""], strict=False)):
        flag = f"--{word.lower()}"
        if result[-1] in valued or "--" in result or isinstance(word, Quoted):
            result.append(word)
        elif name in _CHECKS:
            is_option = flag[2:] in _AFTER_A_CHECK and following[:1].isdigit() and place
            result.append(flag if is_option and flag in flags else word)
        elif name == "amend" and is_signed(word):
            result += ["--bonus", word]
        else:
            result.append(flag if flag in flags and (place or name not in _NAME_FIRST) else word)
    return result

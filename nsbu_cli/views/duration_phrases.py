"""How long an effect lasts, in words."""

from nsbu_cli.common.text_formatting import format_count
from nsbu_cli.rules.sheets.effects import Effect


def describe_duration(effect: Effect) -> list[str]:
    parts = []
    if effect.ends_in_round:
        parts.append(f"ends in round {effect.ends_in_round}")
    elif effect.rounds:
        parts.append(f"for {format_count(effect.rounds, 'round')}")
    elif effect.until:
        ending = effect.until.replace("-", " ")
        parts.append("for one roll" if ending == "roll" else f"until the {ending} ends")
    return parts

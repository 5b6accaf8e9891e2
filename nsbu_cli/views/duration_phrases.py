"""How long an effect lasts, in words."""

from nsbu_cli.rules.sheets.effects import Effect


def describe_duration(effect: Effect) -> list[str]:
    parts = []
    if effect.ends_in_round:
        parts.append(f"ends in round {effect.ends_in_round}")
    elif effect.ends_at:
        parts.append(f"until the {effect.ends_at} of a turn in round 1")
    elif effect.rounds:
        parts.append(f"for {effect.rounds_in_words}")
    elif effect.until:
        ending = effect.until.replace("-", " ")
        parts.append("for one roll" if ending == "roll" else f"until the {ending} ends")
    if effect.repeats:
        check, dc = effect.repeats.split()
        parts.append(f"a DC {dc} {check.replace('-', ' ').capitalize()} each turn ends it")
    return parts

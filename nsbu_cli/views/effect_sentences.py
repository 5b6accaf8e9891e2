"""An ability, a tool or a condition, described in whole sentences."""

from collections.abc import Iterator

from nsbu_cli.common.name_matching import slug_to_title
from nsbu_cli.common.text_formatting import format_count, format_list
from nsbu_cli.rules.games.catalogue import CatalogueEntry
from nsbu_cli.rules.games.definitions import ABILITIES, SAVES
from nsbu_cli.rules.sheets.effect_terms import EffectTerm
from nsbu_cli.rules.sheets.effects import Effect, parse_effect

_TRIGGERS = {
    "invoked": "when you choose",
    "pass": "after you pass a check",
    "scene-end": "when a scene ends",
    "after-blow-up": "on the roll after a blow-up",
    "after-injury": "on the roll after an injury",
    "big-win": "after you win a contest by more than 10",
    "face-1": "when a die shows 1",
    "face-20": "when a die shows 20",
    "double-blow-up": "when a roll blows up twice",
    "always": "every time",
}
_RECIPIENTS = {
    "self": "yourself",
    "ally": "an ally",
    "everyone": "every hero present",
    "others": "every other hero",
}
_PERIODS = {
    "scene": "the next scene",
    "session": "the next session",
    "short-rest": "a short rest",
    "long-rest": "a long rest",
}
_CHECK_NAMES = {
    "checks": "ability checks",
    "saves": "saves",
    "attacks": "your attacks",
    **{ability: f"{name.title()} rolls" for ability, name in ABILITIES.items()},
    **{save: f"{ABILITIES[ability].title()} saves" for save, ability in SAVES.items()},
}
# Text that starts with one of these, such as "when breaking in", completes the first sentence.
_QUALIFIER_WORDS = ("when ", "while ", "on ", "against ", "after ", "if ", "even ")


def describe_effect(effect: Effect, any_check: str = "checks") -> str:
    """What an effect does and when, then its price, remaining uses and duration."""
    clauses = [_describe_term(term, effect, any_check) for term in effect.does]
    text = effect.text or ""
    if clauses and text.startswith(_QUALIFIER_WORDS):
        clauses[0] += f" {text}"
    else:
        clauses += filter(None, [text, "" if clauses else "the GM applies it"])
        if effect.when not in ("", effect.default_trigger):
            clauses[0] = f"{_TRIGGERS[effect.when]}, {clauses[0]}"
    clauses += _describe_limits(effect)
    return " ".join(map(_as_sentence, clauses))


def describe_catalogue_entry(entry: CatalogueEntry) -> str:
    checks = "checks of one skill that you pick" if entry.needs_skill_choice else "checks"
    return describe_effect(parse_effect(entry.values), checks)


def _as_sentence(clause: str) -> str:
    return clause[:1].upper() + clause[1:] + ("" if clause.endswith((".", "!", "?")) else ".")


def _describe_term(term: EffectTerm, effect: Effect, any_check: str) -> str:
    on = [name for name in effect.on if (name, term.reach_limit) != ("attacks", "non-attack")]
    if len(on) < len(effect.on) and on:  # Leaving attacks out of the list says it already.
        term = term._replace(reach_limit="")
    return term.sentence(_describe_checks(on) or any_check, _RECIPIENTS[effect.for_])


def _describe_checks(names: list[str]) -> str:
    return format_list(_CHECK_NAMES.get(name, f"{slug_to_title(name)} checks") for name in names)


def _describe_limits(effect: Effect) -> Iterator[str]:
    names_checks = any("{checks}" in rule.sentence for rule in effect.rules)
    if effect.on and not (names_checks or any(rule.is_passive for rule in effect.rules)):
        yield f"it is for {_describe_checks([*effect.on])}"
    if effect.armed:
        yield "it is ready now"
    if effect.price:
        yield f"it costs {format_count(effect.price, 'token')}"
    if effect.uses:
        uses = format_count(effect.uses, "use")
        yield f"{effect.uses_left} of {uses} left" if effect.used else f"{uses} left"
        if effect.per:
            yield f"{_PERIODS[effect.per]} restores {'it' if effect.uses == 1 else 'them'}"
    if effect.ends_in_round:
        yield f"it ends in round {effect.ends_in_round}"
    elif effect.ends_at:
        yield "once turns start, it ends in the first round"
    elif effect.rounds:
        yield f"it lasts for {effect.rounds_in_words}"
    elif ending := (effect.until or "").replace("-", " "):
        yield "it lasts for one roll" if ending == "roll" else f"it lasts until the {ending} ends"
    if effect.repeats:
        check, dc = effect.repeats.split()
        yield f"a DC {dc} {check.replace('-', ' ').capitalize()} each turn ends it"

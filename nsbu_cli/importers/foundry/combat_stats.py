"""A Foundry actor's combat stats: hit points, AC, defences, death saves and attacks."""

import re
from collections.abc import Callable, Iterator

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.importers.foundry.active_effects import (
    ACTOR_BONUS_SOURCE,
    ActorReader,
    describe_skipped_formula,
    unresolved_change_error,
)
from nsbu_cli.importers.foundry.armour_class import read_ac
from nsbu_cli.importers.foundry.attacks import AttackBuilder
from nsbu_cli.importers.foundry.data_paths import affects_combat
from nsbu_cli.importers.foundry.formulas import evaluate_strictly, split_summands
from nsbu_cli.importers.foundry.items import advancements, as_text, scale_values
from nsbu_cli.importers.foundry.schema import Item
from nsbu_cli.importers.shared.combat_stats import PHYSICAL, read_or_report
from nsbu_cli.importers.shared.imported_character import (
    CombatStats,
    ImportedCharacter,
    ImportIssue,
    get_nested,
    slugify_name,
)
from nsbu_cli.rules.games.ruleset import DIE_SIZES
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE
from nsbu_cli.rules.sheets.damage_notation import CONDITIONS, DAMAGE_TYPES, NONMAGICAL, Defences

_TRAITS = {"dr": "resistances", "di": "immunities", "dv": "vulnerabilities", "ci": "immunities"}
_AURA, _AURA_LEVEL = "aura-of-protection", 6


def with_combat_stats(found: ImportedCharacter, values: ActorReader) -> ImportedCharacter:
    issues = list(found.issues)

    def read(stat: Callable[[ActorReader], int], what: str, option: str) -> int | None:
        return read_or_report(lambda: _in_range(stat(values)), f"Left out {what}", option, issues)

    values.drop_uncertain_references()
    for name, value in scale_values(values.actor):
        if re.fullmatch(r"[0-9]{1,4}", value):
            values.set_reference(name, int(value))
        elif re.fullmatch(r"[0-9]{0,4}d[0-9]{1,4}", value):
            values.dice[name] = value
    builder = AttackBuilder(values)
    stats = CombatStats(
        hp=read(_hit_points, "the hit points", "hp"),
        ac=read(read_ac, "the AC", "ac"),
        hit_die=read(_hit_die, "the hit die", "hit_die"),
        defences=_defences(values, issues),
        death_save=_death_save_bonus(values, issues),
        attacks=builder.attacks(found.checks, issues),
        spellcasting=builder.spellcasting(),
    )
    issues += [
        ImportIssue(describe_skipped_formula(source, change.value))
        for path, source, change in values.unused_changes(affects_combat)
        if path.startswith("traits.")
    ]
    if change := values.raw_value("attributes.hp.tempmax"):
        reason = f"Left out {quoted(change)} from the hit points: it is a temporary change."
        issues.append(ImportIssue(reason, option="hp"))
    return found._replace(combat_stats=stats, issues=list(dict.fromkeys(issues)))


def _in_range(number: int) -> int:
    if not 1 <= number <= limits.COUNTER.high:
        raise Refusal(f"the file makes it {number}")
    return number


def _hit_points(values: ActorReader) -> int:
    if values.raw_value("attributes.hp.max") is not None:  # A manual maximum takes no bonuses.
        return values.strict_number("attributes.hp.max")
    if changes := values.changes.get("attributes.hp.max"):
        raise unresolved_change_error(*changes[0])
    if not (actor := values.actor).level:
        raise Refusal("the file has no maximum")
    con = values.modifier("con")
    rolled = sum(max(1, gain + con) for item in actor.classes for gain in _hp_gains_per_level(item))
    each_level = values.strict_number("attributes.hp.bonuses.level")
    return rolled + each_level * actor.level + values.strict_number("attributes.hp.bonuses.overall")


def _hp_gains_per_level(item: Item) -> Iterator[int]:
    taken = next(iter(advancements(item, "HitPoints")), None)
    for level in range(1, item.system.levels + 1):
        match get_nested(taken, "value", str(level)):
            case None | "" | 0:
                raise Refusal(f"the file has none for level {level} of {quoted(item.name)}")
            case "max":
                yield _class_hit_die(item)
            case "avg":
                yield _class_hit_die(item) // 2 + 1
            case rolled:
                yield evaluate_strictly(rolled, {})


def _class_hit_die(item: Item) -> int:
    die = item.raw_value("hd", "denomination") or item.raw_value("hitDice")
    for size in DIE_SIZES:
        if die == f"d{size}":
            return size
    raise Refusal(f"{quoted(item.name)} has no hit die that nsbu knows")


def _hit_die(values: ActorReader) -> int:
    sizes = sorted({_class_hit_die(item) for item in values.actor.classes if item.system.levels})
    if not sizes:
        raise Refusal("the file has no class")
    if len(sizes) > 1:
        dice = format_list(f"d{size}" for size in sizes)
        raise Refusal(f"the classes have {dice}, and a sheet keeps one")
    return sizes[0]


def _defences(values: ActorReader, issues: list[ImportIssue]) -> Defences:
    found: dict[str, dict[str, None]] = {trait: {} for trait in _TRAITS}
    for trait, what in _TRAITS.items():
        bypasses, unknown = values.string_set(f"traits.{trait}.bypasses"), []
        for word in values.string_set(f"traits.{trait}.value"):
            if word == "physical" or (word in PHYSICAL and bypasses == ["mgc"]):
                kinds = PHYSICAL if word == "physical" else [word]
                found[trait] |= dict.fromkeys(NONMAGICAL + kind for kind in kinds)
            elif word in PHYSICAL and bypasses:
                unknown.append(f"{word} from some weapons")
            elif word in (CONDITIONS if trait == "ci" else DAMAGE_TYPES):
                found[trait][word] = None
            elif word == "all" and trait != "ci":
                found[trait] |= dict.fromkeys(DAMAGE_TYPES)
            else:
                unknown.append(word)
        unknown += [text for _, _, text in values.formula_steps(f"traits.{trait}.custom") if text]
        if names := format_list(map(quoted, unknown)):
            reason = f"Left out {names} among the {what}: a sheet cannot hold that."
            issues.append(ImportIssue(reason))
    amounts = values.raw_value("traits.dm.amount")
    if isinstance(amounts, dict) and (kinds := [quoted(k) for k in amounts if amounts[k]]):
        reason = f"Left out the amount by which {format_list(kinds)} damage is changed."
        issues.append(ImportIssue(reason))
    return Defences(tuple(found["dr"]), tuple(found["di"] | found["ci"]), tuple(found["dv"]))


def _death_save_bonus(values: ActorReader, issues: list[ImportIssue]) -> int:
    try:
        for_all = values.sum_steps(_save_bonuses_without_aura(values))
        own = values.sum_steps(values.formula_steps("attributes.death.bonuses.save"))
        issues += [ImportIssue(reason, (DEATH_SAVE,)) for reason in own.issues]
        total = for_all.total + own.total
        total += values.proficiency() if values.flag("diamondSoul") else 0
        if abs(total) > limits.BONUS.high:
            raise Refusal(f"the file makes it {total}")
    except Refusal as refusal:
        issues.append(ImportIssue(f"Left out the bonus to death saves: {refusal}.", (DEATH_SAVE,)))
        return 0
    return total


def _save_bonuses_without_aura(values: ActorReader) -> list[tuple[str, str, str]]:
    """Return the bonuses to all saves, without a paladin's aura, found by name or by Charisma."""
    steps, has_aura = [], False
    for source, operation, formula in values.formula_steps("bonuses.abilities.save"):
        is_short = len(str(formula)) <= limits.EXPRESSION_LENGTH
        terms = split_summands(as_text(formula)) if is_short else []
        is_aura = _AURA in slugify_name(source)
        kept = [term for term in terms if not (is_aura or "@abilities.cha." in term)]
        has_aura |= kept != terms
        steps.append((source, operation, "+".join(kept)))
    is_paladin = values.references.get("classes.paladin.levels", 0) >= _AURA_LEVEL
    stored = (step for step in steps if step[0] == ACTOR_BONUS_SOURCE)
    if is_paladin and not has_aura and values.sum_steps(stored).total:
        raise Refusal("the file does not say how much of the bonus to all saves is the aura")
    return steps

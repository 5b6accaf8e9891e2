"""A Foundry actor's combat stats: hit points, AC, defences, death saves and attacks."""

import re
from collections.abc import Callable, Iterator

from nsbu_cli.common import limits
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.importers.foundry.active_effects import (
    ACTOR_BONUS_SOURCE,
    ActorReader,
    describe_skipped_formula,
    unresolved_change_error,
)
from nsbu_cli.importers.foundry.armour_class import read_ac
from nsbu_cli.importers.foundry.attacks import read_attacks, read_spellcasting
from nsbu_cli.importers.foundry.data_paths import affects_combat
from nsbu_cli.importers.foundry.formulas import (
    UnresolvedValueError,
    evaluate_strictly,
    split_summands,
)
from nsbu_cli.importers.foundry.items import advancements, as_text, scale_values
from nsbu_cli.importers.foundry.schema import FoundryActor, Item
from nsbu_cli.importers.shared.combat_stats import PHYSICAL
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


def with_combat_stats(
    found: ImportedCharacter, actor: FoundryActor, values: ActorReader
) -> ImportedCharacter:
    issues = list(found.issues)

    def sure(
        what: str, option: str, read: Callable[[FoundryActor, ActorReader], int]
    ) -> int | None:
        try:
            if not 1 <= (number := read(actor, values)) <= limits.COUNTER.high:
                raise UnresolvedValueError(f"the file makes it {number}")
        except UnresolvedValueError as why:
            issues.append(ImportIssue(f"Left out {what}: {why}.", option=option))
            return None
        return number

    values.drop_uncertain_references()
    dice = {}
    for name, value in scale_values(actor):
        if re.fullmatch(r"[0-9]{1,4}", value):
            values.set_reference(name, int(value))
        elif re.fullmatch(r"[0-9]{0,4}d[0-9]{1,4}", value):
            dice[name] = value
    fight = CombatStats(
        hp=sure("the hit points", "hp", _hit_points),
        ac=sure("the AC", "ac", read_ac),
        hit_die=sure("the hit die", "hit_die", _hit_die),
        defences=_defences(values, issues),
        death_save=_death_save_bonus(actor, values, issues),
        attacks=read_attacks(actor, values, dice, found.checks, issues),
        spellcasting=read_spellcasting(actor, values, dice),
    )
    issues += [
        ImportIssue(describe_skipped_formula(source, change.value))
        for path, source, change in values.unused_changes(affects_combat)
        if path.startswith("traits.")
    ]
    if change := values.raw_value("attributes.hp.tempmax"):
        reason = f"Left out {quoted(change)} from the hit points: it is a temporary change."
        issues.append(ImportIssue(reason, option="hp"))
    return found._replace(combat_stats=fight, issues=list(dict.fromkeys(issues)))


def _hit_points(actor: FoundryActor, values: ActorReader) -> int:
    if values.raw_value("attributes.hp.max") is not None:  # A manual maximum takes no bonuses.
        return values.strict_number("attributes.hp.max")
    if changes := values.changes.get("attributes.hp.max"):
        raise unresolved_change_error(*changes[0])
    if not actor.level:
        raise UnresolvedValueError("the file has no maximum")
    con = values.modifier("con")
    rolled = sum(max(1, gain + con) for item in actor.classes for gain in _hp_gains_per_level(item))
    each_level = values.strict_number("attributes.hp.bonuses.level")
    return rolled + each_level * actor.level + values.strict_number("attributes.hp.bonuses.overall")


def _hp_gains_per_level(item: Item) -> Iterator[int]:
    taken = next(iter(advancements(item, "HitPoints")), None)
    for level in range(1, item.system.levels + 1):
        match get_nested(taken, "value", str(level)):
            case None | "" | 0:
                raise UnresolvedValueError(
                    f"the file has none for level {level} of {quoted(item.name)}"
                )
            case "max":
                yield _class_hit_die(item)
            case "avg":
                yield _class_hit_die(item) // 2 + 1
            case rolled:
                yield evaluate_strictly(rolled, {})


def _class_hit_die(item: Item) -> int:
    die = get_nested(item.stored, "hd", "denomination") or get_nested(item.stored, "hitDice")
    for size in DIE_SIZES:
        if die == f"d{size}":
            return size
    raise UnresolvedValueError(f"{quoted(item.name)} has no hit die that nsbu knows")


def _hit_die(actor: FoundryActor, _: ActorReader) -> int:
    sizes = sorted({_class_hit_die(item) for item in actor.classes if item.system.levels})
    if not sizes:
        raise UnresolvedValueError("the file has no class")
    if len(sizes) > 1:
        raise UnresolvedValueError(
            f"the classes have {format_list(f'd{n}' for n in sizes)}, and a sheet keeps one"
        )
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
        unknown += [
            custom for _, _, custom in values.formula_steps(f"traits.{trait}.custom") if custom
        ]
        if unknown:
            names = format_list(map(quoted, unknown))
            issues.append(
                ImportIssue(f"Left out {names} among the {what}: a sheet cannot hold that.")
            )
    amounts = values.raw_value("traits.dm.amount")
    if isinstance(amounts, dict) and (kinds := [quoted(k) for k in amounts if amounts[k]]):
        issues.append(
            ImportIssue(f"Left out the amount by which {format_list(kinds)} damage is changed.")
        )
    return Defences(tuple(found["dr"]), tuple(found["di"] | found["ci"]), tuple(found["dv"]))


def _death_save_bonus(actor: FoundryActor, values: ActorReader, issues: list[ImportIssue]) -> int:
    try:
        for_all = values.sum_steps(_save_bonuses_without_aura(actor, values))
        own = values.sum_steps(values.formula_steps("attributes.death.bonuses.save"))
        issues += [ImportIssue(reason, (DEATH_SAVE,)) for reason in own.issues]
        total = for_all.total + own.total
        total += values.proficiency() if values.flag("diamondSoul") else 0
        if abs(total) > limits.BONUS.high:
            raise UnresolvedValueError(f"the file makes it {total}")
    except UnresolvedValueError as why:
        issues.append(ImportIssue(f"Left out the bonus to death saves: {why}.", (DEATH_SAVE,)))
        return 0
    return total


def _save_bonuses_without_aura(
    actor: FoundryActor, values: ActorReader
) -> list[tuple[str, str, str]]:
    """Return the bonuses to all saves, without a paladin's aura, found by name or by Charisma."""
    steps, has_aura = [], False
    for source, operation, formula in values.formula_steps("bonuses.abilities.save"):
        terms = (
            split_summands(as_text(formula))
            if len(str(formula)) <= limits.EXPRESSION_LENGTH
            else []
        )
        kept = [
            t for t in terms if "@abilities.cha." not in t and _AURA not in slugify_name(source)
        ]
        has_aura |= kept != terms
        steps.append((source, operation, "+".join(kept)))
    is_paladin = values.references.get("classes.paladin.levels", 0) >= _AURA_LEVEL
    if (
        is_paladin
        and not has_aura
        and values.sum_steps(s for s in steps if s[0] == ACTOR_BONUS_SOURCE).total
    ):
        raise UnresolvedValueError(
            "the file does not say how much of the bonus to all saves is the aura"
        )
    return steps

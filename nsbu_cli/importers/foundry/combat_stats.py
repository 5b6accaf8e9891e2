"""A Foundry actor's hit points, AC, defences and death saves, put together with its attacks."""

import re
from collections.abc import Callable, Iterator

from nsbu_cli.common import limits
from nsbu_cli.common.text_formatting import listed, quoted
from nsbu_cli.importers.foundry.active_effects import OWN_BONUS, Values, left_out, unclear_change
from nsbu_cli.importers.foundry.activities import PHYSICAL
from nsbu_cli.importers.foundry.armour_class import read_ac
from nsbu_cli.importers.foundry.attacks import read_attacks
from nsbu_cli.importers.foundry.data_paths import is_about_fights
from nsbu_cli.importers.foundry.formulas import Unclear, exactly, summands
from nsbu_cli.importers.foundry.items import advancements, as_text, scale_values
from nsbu_cli.importers.foundry.schema import Actor, Item
from nsbu_cli.importers.shared.imported_character import Doubt, Fight, Imported, check_word, dig
from nsbu_cli.rules.games.die_sizes import LADDER
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE
from nsbu_cli.rules.sheets.damage_notation import CONDITIONS, DAMAGE_TYPES, NONMAGICAL, Defences

_TRAITS = {"dr": "resistances", "di": "immunities", "dv": "vulnerabilities", "ci": "immunities"}
_AURA, _AURA_LEVEL = "aura-of-protection", 6


def with_fight(found: Imported, actor: Actor, values: Values) -> Imported:
    doubts = list(found.doubts)

    def sure(what: str, option: str, read: Callable[[Actor, Values], int]) -> int | None:
        try:
            if not 1 <= (number := read(actor, values)) <= limits.COUNTER.high:
                raise Unclear(f"the file makes it {number}")
        except Unclear as why:
            doubts.append(Doubt(f"Left out {what}: {why}.", option=option))
            return None
        return number

    values.forget_the_unsure()
    dice = {}
    for name, value in scale_values(actor):
        if re.fullmatch(r"[0-9]{1,4}", value):
            values.refer_to(name, int(value))
        elif re.fullmatch(r"[0-9]{0,4}d[0-9]{1,4}", value):
            dice[name] = value
    fight = Fight(
        hp=sure("the hit points", "hp", _hit_points),
        ac=sure("the AC", "ac", read_ac),
        hit_die=sure("the hit die", "hit_die", _hit_die),
        defences=_defences(values, doubts),
        death_save=_death_save(actor, values, doubts),
        attacks=read_attacks(actor, values, dice, found.checks, doubts),
    )
    doubts += [
        Doubt(left_out(source, change.value))
        for path, source, change in values.unused(is_about_fights)
        if path.startswith("traits.")
    ]
    if change := values.stored("attributes.hp.tempmax"):
        reason = f"Left out {quoted(change)} from the hit points: it is a temporary change."
        doubts.append(Doubt(reason, option="hp"))
    return found._replace(fight=fight, doubts=list(dict.fromkeys(doubts)))


def _hit_points(actor: Actor, values: Values) -> int:
    if values.stored("attributes.hp.max") is not None:  # Set by hand, and no bonus adds to it.
        return values.exact("attributes.hp.max")
    if changes := values.changes.get("attributes.hp.max"):
        raise unclear_change(*changes[0])
    if not actor.level:
        raise Unclear("the file has no maximum")
    con = values.modifier("con")
    rolled = sum(max(1, gain + con) for item in actor.classes for gain in _gains(item))
    each_level = values.exact("attributes.hp.bonuses.level")
    return rolled + each_level * actor.level + values.exact("attributes.hp.bonuses.overall")


def _gains(item: Item) -> Iterator[int]:
    taken = next(iter(advancements(item, "HitPoints")), None)
    for level in range(1, item.system.levels + 1):
        match dig(taken, ["value", str(level)]):
            case None | "" | 0:
                raise Unclear(f"the file has none for level {level} of {quoted(item.name)}")
            case "max":
                yield _die_of(item)
            case "avg":
                yield _die_of(item) // 2 + 1
            case rolled:
                yield exactly(rolled, {})


def _die_of(item: Item) -> int:
    die = dig(item.stored, ["hd", "denomination"]) or dig(item.stored, ["hitDice"])
    for size in LADDER:
        if die == f"d{size}":
            return size
    raise Unclear(f"{quoted(item.name)} has no hit die that nsbu knows")


def _hit_die(actor: Actor, _: Values) -> int:
    sizes = sorted({_die_of(item) for item in actor.classes if item.system.levels})
    if not sizes:
        raise Unclear("the file has no class")
    if len(sizes) > 1:
        raise Unclear(f"the classes have {listed(f'd{n}' for n in sizes)}, and a sheet keeps one")
    return sizes[0]


def _defences(values: Values, doubts: list[Doubt]) -> Defences:
    found: dict[str, dict[str, None]] = {trait: {} for trait in _TRAITS}
    for trait, what in _TRAITS.items():
        bypasses, unknown = values.words(f"traits.{trait}.bypasses"), []
        for word in values.words(f"traits.{trait}.value"):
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
        unknown += [custom for _, _, custom in values.steps(f"traits.{trait}.custom") if custom]
        if unknown:
            names = listed(map(quoted, unknown))
            doubts.append(Doubt(f"Left out {names} among the {what}: a sheet cannot hold that."))
    amounts = values.stored("traits.dm.amount")
    if isinstance(amounts, dict) and (kinds := [quoted(k) for k in amounts if amounts[k]]):
        doubts.append(Doubt(f"Left out the amount by which {listed(kinds)} damage is changed."))
    return Defences(tuple(found["dr"]), tuple(found["di"] | found["ci"]), tuple(found["dv"]))


def _death_save(actor: Actor, values: Values, doubts: list[Doubt]) -> int:
    try:
        for_all = values.sum_of(_without_the_aura(actor, values))
        own = values.sum_of(values.steps("attributes.death.bonuses.save"))
        doubts += [Doubt(reason, (DEATH_SAVE,)) for reason in own.doubts]
        total = for_all.total + own.total
        total += values.proficiency() if values.flag("diamondSoul") else 0
        if abs(total) > limits.BONUS.high:
            raise Unclear(f"the file makes it {total}")
    except Unclear as why:
        doubts.append(Doubt(f"Left out the bonus to death saves: {why}.", (DEATH_SAVE,)))
        return 0
    return total


def _without_the_aura(actor: Actor, values: Values) -> list[tuple[str, str, str]]:
    """The bonus to all saves. An aura is known by its name, or by its being Charisma."""
    steps, has_aura = [], False
    for source, operation, formula in values.steps("bonuses.abilities.save"):
        terms = summands(as_text(formula)) if len(str(formula)) <= limits.EXPRESSION_LENGTH else []
        kept = [t for t in terms if "@abilities.cha." not in t and _AURA not in check_word(source)]
        has_aura |= kept != terms
        steps.append((source, operation, "+".join(kept)))
    is_paladin = values.references.get("classes.paladin.levels", 0) >= _AURA_LEVEL
    if is_paladin and not has_aura and values.sum_of(s for s in steps if s[0] == OWN_BONUS).total:
        raise Unclear("the file does not say how much of the bonus to all saves is the aura")
    return steps

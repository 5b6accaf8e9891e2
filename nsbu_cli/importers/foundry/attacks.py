"""The attacks and forced saves of a Foundry actor's weapons and spells."""

from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from math import floor
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.importers.foundry.active_effects import ActorReader
from nsbu_cli.importers.foundry.activities import (
    ATTACK_KINDS,
    SAVE,
    Activity,
    DamageFormula,
    read_activity,
    weapon_type,
)
from nsbu_cli.importers.foundry.class_features import ClassFeatures, attack_source
from nsbu_cli.importers.foundry.data_paths import shared_bonus_paths
from nsbu_cli.importers.foundry.formulas import (
    DamageTerm,
    UnresolvedValueError,
    evaluate,
    evaluate_strictly,
    parse_damage_terms,
)
from nsbu_cli.importers.foundry.items import ItemReader
from nsbu_cli.importers.foundry.prepared_spells import (
    Spellbook,
    has_rays,
    is_halved,
    require_simple_damage,
)
from nsbu_cli.importers.foundry.schema import FoundryActor, Item
from nsbu_cli.importers.shared.combat_stats import (
    PHYSICAL,
    AttackCandidate,
    blank_attack_template,
    build_save_attack,
    collect_attacks,
    damage_part,
    format_damage_parts,
    save_dc,
    weapon_ability,
)
from nsbu_cli.importers.shared.imported_character import (
    ImportedSpellcasting,
    ImportIssue,
    get_nested,
    slugify_name,
)
from nsbu_cli.rules.book.spells import cantrip_extra_dice
from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.sheets.attacks import Attack
from nsbu_cli.rules.sheets.damage_notation import DAMAGE_TYPES

_PROFICIENCY_GROUPS = {"simpleM": "sim", "simpleR": "sim", "martialM": "mar", "martialR": "mar"}
_THROWN = ("dagger", "handaxe", "javelin", "light-hammer", "spear", "trident")
_ONE_RAY_NOTE = "An attack with {} is one ray or beam. Roll it once for each."
_NO_TYPE_NOTE = "The damage of {} has no type, as you pick one."
_PLAIN_DICE_NOTE = "The damage of {} has plain dice: nsbu does not raise, reroll or explode them."


def read_attacks(
    actor: FoundryActor,
    values: ActorReader,
    dice: Mapping[str, str],
    taken: Collection[str],
    issues: list[ImportIssue],
) -> dict[str, Attack]:
    """Return the actor's attacks by name, and append any issues to `issues`.

    `dice` maps @names to dice, and `taken` has the names of the character's custom checks.
    """
    arms = _AttackBuilder(actor, values, dice)
    attacks = collect_attacks([*arms.candidates()], taken, issues, arms.features.uncounted())
    for note, names in arms.notes.items():
        if made := [quoted(name) for name in names if slugify_name(name) in attacks]:
            issues.append(ImportIssue(note.format(format_list(made))))
    return attacks


def read_spellcasting(
    actor: FoundryActor, values: ActorReader, dice: Mapping[str, str]
) -> ImportedSpellcasting | None:
    with suppress(UnresolvedValueError):
        return _AttackBuilder(actor, values, dice).spellcasting()
    return None


class _AttackBuilder:
    def __init__(self, actor: FoundryActor, values: ActorReader, dice: Mapping[str, str]) -> None:
        self.notes: dict[str, dict[str, None]] = defaultdict(dict)  # The item names for each note.
        self._actor, self._values, self._dice = actor, values, dice
        self._book = Spellbook(actor, values.string("attributes.spellcasting"))
        self._trained = set(values.string_set("traits.weaponProf.value"))
        # Bonuses to a whole kind of attack are summed once, not for each weapon.
        self._to_hit = {
            kind: values.sum_steps(self._global_bonuses(kind, "attack")) for kind in ATTACK_KINDS
        }
        self._to_hit[SAVE] = values.sum_steps(values.formula_steps("bonuses.spell.dc"))
        self._by_ability = {
            each: values.sum_steps(values.formula_steps(f"abilities.{each}.bonuses.attack"))
            for each in ABILITIES
        }
        self._to_damage = {kind: self._global_damage_formula(kind) for kind in ATTACK_KINDS}
        self.features = ClassFeatures(actor, values, dice)

    def spellcasting(self) -> ImportedSpellcasting | None:
        """Return the numbers of the highest spell, unless a bonus to them is in doubt."""
        spells = [i for i in self._actor.items if i.type == "spell" and self._book.is_available(i)]
        to_dc, to_hit = self._to_hit[SAVE], self._to_hit["rsak"]
        if not spells or to_dc.issues or to_hit.issues:
            return None
        highest = ItemReader(max(spells, key=_spell_level), self._values.references)
        if (ability := self._book.casting_ability(highest)) not in ABILITIES:
            return None
        proficiency, modifier = self._values.proficiency(), self._values.modifier(ability)
        dc, bonus = (
            save_dc(proficiency, modifier) + to_dc.total,
            proficiency + modifier + to_hit.total,
        )
        return ImportedSpellcasting(ability, dc, bonus, [spell.name for spell in spells])

    def candidates(self) -> Iterator[AttackCandidate]:
        """Yield candidates for equipped weapons, other weapons, and then spells by level."""
        items = self._actor.items
        weapons = [
            i for i in items if i.type == "weapon"
        ]  # Even at quantity 0, as when all have been thrown.
        spells = [i for i in items if i.type == "spell" and self._book.is_available(i)]
        weapons.sort(key=lambda item: not item.system.equipped)
        for item in [*weapons, *sorted(spells, key=_spell_level)]:
            gear = ItemReader(item, self._values.references)
            template = blank_attack_template()
            try:
                if use := read_activity(gear):
                    save = "".join(use.saves) if use.kind == SAVE else None
                    template = blank_attack_template(is_ranged=_is_ranged(gear, use), save=save)
                    yield AttackCandidate(
                        gear.name, self._build_attack(gear, use), attack_source(gear)
                    )
            except (UnresolvedValueError, Refusal) as why:
                yield AttackCandidate(gear.name, str(why), template=template)

    def _global_bonuses(self, kind: str, part: str) -> list[tuple[str, str, Any]]:
        """Return the attack or damage bonuses for a kind of attack. Custom mode counts as add."""
        shared = (
            step
            for path in shared_bonus_paths(kind, part)
            for step in self._values.formula_steps(path)
        )
        return self._values.formula_steps(f"bonuses.{kind}.{part}") + [
            (source, "add" if operation == "custom" else operation, formula)
            for source, operation, formula in shared
        ]

    def _global_damage_formula(self, kind: str) -> str:
        """Return the damage bonus for a kind of attack, with its effects, as one formula."""
        terms: list[str] = []
        for _, operation, formula in self._global_bonuses(kind, "damage"):
            if operation == "override":
                terms.clear()
            terms.append(str(formula) if operation in ("add", "override") else f"{operation} it")
        return " + ".join(terms)[: limits.EXPRESSION_LENGTH + 1]

    def _build_attack(self, gear: ItemReader, use: Activity) -> Attack:
        is_spell = gear.item.type == "spell"
        if is_spell:
            require_simple_damage(gear, use)
        use = self.features.with_martial_arts(gear, use)
        ability = self._ability(gear, use)
        modifier = self._values.modifier(ability) if ability else 0
        own = {"mod": modifier, "item.level": _spell_level(gear.item)}
        references = ChainMap(own, self._values.references)
        magic = 0 if is_spell else gear.magic_bonus("magicalBonus")
        number = evaluate_strictly(use.bonus, references)
        if not use.is_flat:
            for_all = [self._to_hit[use.kind]]
            for_all += [self._by_ability[ability]] if ability and use.kind != SAVE else []
            if any(each.issues for each in for_all):
                raise UnresolvedValueError("nsbu cannot work out the bonus to all of its kind")
            proficiency = floor(self._values.proficiency() * self._proficiency_multiplier(gear))
            number += sum(each.total for each in for_all) + magic
            number += save_dc(proficiency, modifier) if use.kind == SAVE else proficiency + modifier
        damage = self._damage(gear, use, references, magic)
        if use.kind == SAVE:
            if len(use.saves) != 1 or use.saves[0] not in ABILITIES or not number:
                raise UnresolvedValueError("the file does not name one save and its DC")
            dc = parse_int_in_range(number, limits.DC, "its DC")
            attack = build_save_attack(use.saves[0], dc, damage, is_halved=is_halved(gear, use))
        else:
            bonus = parse_int_in_range(number, limits.BONUS, "its bonus")
            attack = Attack(bonus, damage, ranged=_is_ranged(gear, use))
        gear.require_changes_applied()
        if (
            is_spell
            and has_rays(gear.item)
            and (own["item.level"] or self._cantrip_extra_dice(gear))
        ):
            self.notes[_ONE_RAY_NOTE][gear.name] = None
        return attack._replace(more=use.has_other_damage)

    def _ability(self, gear: ItemReader, use: Activity) -> str:
        if use.ability == "none" or (use.is_flat and "@mod" not in str(use.damage)):
            return ""
        if use.ability not in ("", "spellcasting"):
            return use.ability
        if use.ability or gear.item.type == "spell" or use.kind.endswith("sak"):
            return self._book.casting_ability(gear)
        is_natural = weapon_type(gear) == "natural" and gear.has("activities")
        others = self.features.alternative_abilities(gear)
        return weapon_ability(
            {ability: self._values.modifier(ability) for ability in ("str", "dex", *others)},
            others=others,
            is_ranged=_is_ranged(gear, use),
            is_finesse=is_natural or "fin" in gear.string_set("properties"),
        )

    def _proficiency_multiplier(self, gear: ItemReader) -> float:
        if gear.item.type == "spell":
            return 1
        if gear.has("proficient"):
            return gear.number("proficient")
        kind, base = weapon_type(gear), gear.text("type.baseItem") or gear.text("baseItem")
        if kind == "improv":
            return self._values.flag("tavernBrawlerFeat")
        return (
            kind == "natural"
            or _PROFICIENCY_GROUPS.get(kind) in self._trained
            or base in self._trained
        )

    def _cantrip_extra_dice(self, gear: ItemReader) -> int:
        is_cantrip = gear.item.type == "spell" and not _spell_level(gear.item)
        return cantrip_extra_dice(self._actor.level) if is_cantrip else 0

    def _damage(
        self, gear: ItemReader, use: Activity, references: Mapping[str, int], magic: int
    ) -> str:
        added = [self._to_damage.get(use.kind, ""), gear.text("damageBonus")]
        added += [gear.text("damage.bonus"), str(magic)]
        steps = 0 if has_rays(gear.item) else self._cantrip_extra_dice(gear)
        by_type: dict[str, list[DamageTerm]] = defaultdict(list)
        for place, hurt in enumerate(use.damage):
            terms = self._scaled_damage_terms(hurt, references, steps)
            for formula in added if place == 0 else ():
                terms += parse_damage_terms(formula, references, self._dice)
            terms += self.features.agonizing_blast(gear, terms) if place == 0 else []
            kind = self._damage_type(gear, hurt)
            for term in terms:
                by_type[term.label if term.label in DAMAGE_TYPES else kind].append(term)
                if term.dice_modifier:
                    self.notes[_PLAIN_DICE_NOTE][gear.name] = None
        is_spell = gear.item.type == "spell"
        is_magic = "mgc" in gear.string_set("properties")
        parts = [
            damage_part(
                "+".join(term.dice for term in terms if term.dice),
                floor(sum(term.number for term in terms)),
                kind,
                is_magical=kind in PHYSICAL and (is_spell or is_magic),
            )
            for kind, terms in by_type.items()
        ]
        return format_damage_parts(parts) if parts else ""

    def _scaled_damage_terms(
        self, hurt: DamageFormula, references: Mapping[str, int], steps: int
    ) -> list[DamageTerm]:
        terms = parse_damage_terms(hurt.formula, references, self._dice)
        if not (hurt.scales and steps and terms):
            return terms
        more = parse_damage_terms(hurt.scaling_formula, references, self._dice) * steps
        count, _, size = terms[0].dice.partition("d")
        if size:
            alike = [term for term in more if term.dice.endswith(f"d{size}")]
            gained = hurt.scaling_dice * steps + sum(int(t.dice.partition("d")[0]) for t in alike)
            terms[0] = terms[0]._replace(dice=f"{int(count) + gained}d{size}")
            more = [term for term in more if not term.dice.endswith(f"d{size}")]
        return terms + more

    def _damage_type(self, gear: ItemReader, hurt: DamageFormula) -> str:
        """Return the damage type, or '' if there is a choice. A weapon prefers a physical type."""
        plain = [kind for kind in hurt.types if kind in PHYSICAL and gear.item.type == "weapon"]
        if len(kinds := plain or hurt.types) > 1:
            self.notes[_NO_TYPE_NOTE][gear.name] = None
        return kinds[0] if len(kinds) == 1 else ""


def _is_ranged(gear: ItemReader, use: Activity) -> bool:
    """Whether an attack is ranged. A thrown melee weapon counts as melee."""
    kind = weapon_type(gear) if gear.item.type == "weapon" else ""
    if kind and slugify_name(gear.name).startswith(_THROWN):  # Old files list a throw as ranged.
        return False
    return kind.endswith("R") if kind in _PROFICIENCY_GROUPS else use.kind.startswith("r")


def _spell_level(item: Item) -> int:
    return floor(evaluate(get_nested(item.stored, "level"), {}).value)

"""The attacks and forced saves of a Foundry actor's weapons and spells."""

from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from math import floor
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import format_list, quoted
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
from nsbu_cli.importers.foundry.schema import Item
from nsbu_cli.importers.shared.combat_stats import (
    PHYSICAL,
    AttackCandidate,
    blank_attack_template,
    build_attack_roll,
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
    slugify_name,
)
from nsbu_cli.rules.book.spells import cantrip_extra_dice
from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.sheets.attacks import Attack
from nsbu_cli.rules.sheets.damage_notation import DAMAGE_TYPES

_PROFICIENCY_GROUPS = {"simpleM": "sim", "simpleR": "sim", "martialM": "mar", "martialR": "mar"}
_THROWN = ("dagger", "handaxe", "javelin", "light-hammer", "spear", "trident")
_ONE_RAY_NOTE = "An attack with {} is one ray or beam. Roll it once for each."
_NO_TYPE_NOTE = "The damage of {} has no type, because the caster chooses it."
_PLAIN_DICE_NOTE = "The damage of {} is rolled without its dice's minimums, rerolls or explosions."


class AttackBuilder:
    def __init__(self, values: ActorReader) -> None:
        self.notes: dict[str, dict[str, None]] = defaultdict(dict)  # The item names for each note.
        self._actor, self._values, self._dice = values.actor, values, values.dice
        self._book = Spellbook(values.actor, values.string("attributes.spellcasting"))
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
        self.features = ClassFeatures(values)

    def attacks(self, taken: Collection[str], issues: list[ImportIssue]) -> dict[str, Attack]:
        """Return the attacks by name, and append any issues. `taken` has the custom checks."""
        attacks = collect_attacks(self._candidates(), taken, issues, self.features.uncounted())
        for note, names in self.notes.items():
            if made := [quoted(name) for name in names if slugify_name(name) in attacks]:
                issues.append(ImportIssue(note.format(format_list(made))))
        return attacks

    def spellcasting(self) -> ImportedSpellcasting | None:
        """Return the numbers of the highest spell, unless a bonus to them is uncertain."""
        spells, to_dc, to_hit = self._book.spells, self._to_hit[SAVE], self._to_hit["rsak"]
        if not spells or to_dc.issues or to_hit.issues:
            return None
        with suppress(Refusal):
            highest = ItemReader(max(spells, key=_spell_level), self._values.references)
            if (ability := self._book.casting_ability(highest)) in ABILITIES:
                proficiency, modifier = self._values.proficiency(), self._values.modifier(ability)
                dc = save_dc(proficiency, modifier) + to_dc.total
                bonus = proficiency + modifier + to_hit.total
                return ImportedSpellcasting(ability, dc, bonus, [spell.name for spell in spells])
        return None

    def _candidates(self) -> Iterator[AttackCandidate]:
        """Yield candidates for equipped weapons, other weapons, and then spells by level."""
        # A weapon counts even at quantity 0, as when all have been thrown.
        weapons = [item for item in self._actor.items if item.type == "weapon"]
        weapons.sort(key=lambda item: not item.system.equipped)
        for item in [*weapons, *sorted(self._book.spells, key=_spell_level)]:
            gear = ItemReader(item, self._values.references)
            template = blank_attack_template()
            try:
                if use := read_activity(gear):
                    save = "".join(use.saves) if use.kind == SAVE else None
                    template = blank_attack_template(is_ranged=_is_ranged(gear, use), save=save)
                    attack = self._build_attack(gear, use)
                    yield AttackCandidate(gear.name, attack, attack_source(gear))
            except Refusal as refusal:
                yield AttackCandidate(gear.name, str(refusal), template=template)

    def _global_bonuses(self, kind: str, part: str) -> list[tuple[str, str, Any]]:
        """Return the attack or damage bonuses for a kind of attack. Custom mode counts as add."""
        steps = self._values.formula_steps(f"bonuses.{kind}.{part}")
        for path in shared_bonus_paths(kind, part):
            for source, operation, formula in self._values.formula_steps(path):
                steps.append((source, "add" if operation == "custom" else operation, formula))
        return steps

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
                raise Refusal("nsbu cannot work out a bonus that applies to all such attacks")
            proficiency = floor(self._values.proficiency() * self._proficiency_multiplier(gear))
            number += sum(each.total for each in for_all) + magic
            number += save_dc(proficiency, modifier) if use.kind == SAVE else proficiency + modifier
        damage = self._damage(gear, use, references, magic)
        if use.kind == SAVE:
            if len(use.saves) != 1 or use.saves[0] not in ABILITIES or not number:
                raise Refusal("the file does not name one save and its DC")
            attack = build_save_attack(use.saves[0], number, damage, is_halved=is_halved(gear, use))
        else:
            attack = build_attack_roll(number, damage, is_ranged=_is_ranged(gear, use))
        gear.require_changes_applied()
        has_one_ray = not (own["item.level"] or self._cantrip_extra_dice(gear))
        if is_spell and has_rays(gear.item) and not has_one_ray:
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
        return kind == "natural" or bool({_PROFICIENCY_GROUPS.get(kind), base} & self._trained)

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
        for index, part in enumerate(use.damage):
            terms = self._scaled_damage_terms(part, references, steps)
            for formula in added if index == 0 else ():
                terms += parse_damage_terms(formula, references, self._dice)
            terms += self.features.agonizing_blast(gear, terms) if index == 0 else []
            kind = self._damage_type(gear, part)
            for term in terms:
                by_type[term.label if term.label in DAMAGE_TYPES else kind].append(term)
                if term.dice_modifier:
                    self.notes[_PLAIN_DICE_NOTE][gear.name] = None
        is_magical = "mgc" in gear.string_set("properties") or gear.item.type == "spell"
        parts = [
            damage_part(
                "+".join(term.dice for term in terms if term.dice),
                floor(sum(term.number for term in terms)),
                kind,
                is_magical=kind in PHYSICAL and is_magical,
            )
            for kind, terms in by_type.items()
        ]
        return format_damage_parts(parts) if parts else ""

    def _scaled_damage_terms(
        self, part: DamageFormula, references: Mapping[str, int], steps: int
    ) -> list[DamageTerm]:
        terms = parse_damage_terms(part.formula, references, self._dice)
        if not (part.scales and steps and terms):
            return terms
        more = parse_damage_terms(part.scaling_formula, references, self._dice) * steps
        count, _, size = terms[0].dice.partition("d")
        if size:
            alike = [term for term in more if term.dice.endswith(f"d{size}")]
            gained = part.scaling_dice * steps + sum(int(t.dice.partition("d")[0]) for t in alike)
            terms[0] = terms[0]._replace(dice=f"{int(count) + gained}d{size}")
            more = [term for term in more if not term.dice.endswith(f"d{size}")]
        return terms + more

    def _damage_type(self, gear: ItemReader, part: DamageFormula) -> str:
        """Return the damage type, or '' if there is a choice. A weapon prefers a physical type."""
        plain = [kind for kind in part.types if kind in PHYSICAL and gear.item.type == "weapon"]
        if len(kinds := plain or part.types) > 1:
            self.notes[_NO_TYPE_NOTE][gear.name] = None
        return kinds[0] if len(kinds) == 1 else ""


def _is_ranged(gear: ItemReader, use: Activity) -> bool:
    """Whether an attack is ranged. A thrown melee weapon counts as melee."""
    kind = weapon_type(gear) if gear.item.type == "weapon" else ""
    if kind and slugify_name(gear.name).startswith(_THROWN):  # Old files list a throw as ranged.
        return False
    return kind.endswith("R") if kind in _PROFICIENCY_GROUPS else use.kind.startswith("r")


def _spell_level(item: Item) -> int:
    return floor(evaluate(item.raw_value("level"), {}).value)

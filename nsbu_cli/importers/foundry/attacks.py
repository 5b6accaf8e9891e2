"""The attacks and forced saves of a Foundry actor's weapons and spells."""

from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterator, Mapping
from math import floor
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import listed, quoted
from nsbu_cli.common.value_parsing import whole_number
from nsbu_cli.importers.foundry.active_effects import Values
from nsbu_cli.importers.foundry.activities import (
    ATTACK_KINDS,
    PHYSICAL,
    SAVE,
    Hurt,
    Use,
    use_of,
    weapon_type,
)
from nsbu_cli.importers.foundry.class_features import Features, source_of
from nsbu_cli.importers.foundry.data_paths import shared_paths
from nsbu_cli.importers.foundry.formulas import Term, Unclear, damage_terms, evaluate, exactly
from nsbu_cli.importers.foundry.items import Gear
from nsbu_cli.importers.foundry.prepared_spells import (
    Spellbook,
    has_rays,
    is_halved,
    require_simple,
)
from nsbu_cli.importers.foundry.schema import Actor, Item
from nsbu_cli.importers.shared.combat_stats import (
    Candidate,
    blank_attack,
    cantrip_steps,
    damage_part,
    damage_text,
    named_attacks,
    save_action,
    save_dc,
    weapon_ability,
)
from nsbu_cli.importers.shared.imported_character import Doubt, check_word, dig
from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.sheets.attacks import Attack
from nsbu_cli.rules.sheets.damage_notation import DAMAGE_TYPES

_GROUPS = {"simpleM": "sim", "simpleR": "sim", "martialM": "mar", "martialR": "mar"}
_THROWN = ("dagger", "handaxe", "javelin", "light-hammer", "spear", "trident")
_ONE_RAY = "An attack with {} is one ray or beam. Roll it once for each."
_NO_TYPE = "The damage of {} has no type, as you pick one."
_PLAIN_DICE = "The damage of {} has plain dice: nsbu does not raise, reroll or explode them."


def read_attacks(
    actor: Actor,
    values: Values,
    dice: Mapping[str, str],
    taken: Collection[str],
    doubts: list[Doubt],
) -> dict[str, Attack]:
    """`dice` are the @names that stand for dice, and `taken` the character's own checks."""
    arms = _Arms(actor, values, dice)
    attacks = named_attacks([*arms.candidates()], taken, doubts, arms.features.uncounted())
    for note, names in arms.notes.items():
        if made := [quoted(name) for name in names if check_word(name) in attacks]:
            doubts.append(Doubt(note.format(listed(made))))
    return attacks


class _Arms:
    def __init__(self, actor: Actor, values: Values, dice: Mapping[str, str]) -> None:
        self.notes: dict[str, dict[str, None]] = defaultdict(dict)  # The names that each is for.
        self._actor, self._values, self._dice = actor, values, dice
        self._book = Spellbook(actor, values.word("attributes.spellcasting"))
        self._trained = set(values.words("traits.weaponProf.value"))
        # What is added to all of a kind is summed once, however many weapons there are.
        self._to_hit = {kind: values.sum_of(self._bonuses(kind, "attack")) for kind in ATTACK_KINDS}
        self._to_hit[SAVE] = values.sum_of(values.steps("bonuses.spell.dc"))
        self._by_ability = {
            each: values.sum_of(values.steps(f"abilities.{each}.bonuses.attack"))
            for each in ABILITIES
        }
        self._to_damage = {kind: self._joined(kind) for kind in ATTACK_KINDS}
        self.features = Features(actor, values, dice)

    def candidates(self) -> Iterator[Candidate]:
        """The wielded weapons, the other ones, and then the spells by level."""
        items = self._actor.items
        weapons = [
            i for i in items if i.type == "weapon"
        ]  # Even at quantity 0, as when all are thrown.
        spells = [i for i in items if i.type == "spell" and self._book.is_at_hand(i)]
        weapons.sort(key=lambda item: not item.system.equipped)
        for item in [*weapons, *sorted(spells, key=_spell_level)]:
            gear = Gear(item, self._values.references)
            template = blank_attack()
            try:
                if use := use_of(gear):
                    save = "".join(use.saves) if use.kind == SAVE else None
                    template = blank_attack(is_ranged=_is_ranged(gear, use), save=save)
                    yield Candidate(gear.name, self._attack(gear, use), source_of(gear))
            except (Unclear, Refusal) as why:
                yield Candidate(gear.name, str(why), template=template)

    def _bonuses(self, kind: str, part: str) -> list[tuple[str, str, Any]]:
        """To the attack or the damage of all of a kind. A module's custom mode adds."""
        shared = (step for path in shared_paths(kind, part) for step in self._values.steps(path))
        return self._values.steps(f"bonuses.{kind}.{part}") + [
            (source, "add" if operation == "custom" else operation, formula)
            for source, operation, formula in shared
        ]

    def _joined(self, kind: str) -> str:
        """A field of damage with its effects, as one formula."""
        terms: list[str] = []
        for _, operation, formula in self._bonuses(kind, "damage"):
            if operation == "override":
                terms.clear()
            terms.append(str(formula) if operation in ("add", "override") else f"{operation} it")
        return " + ".join(terms)[: limits.EXPRESSION_LENGTH + 1]

    def _attack(self, gear: Gear, use: Use) -> Attack:
        is_spell = gear.item.type == "spell"
        if is_spell:
            require_simple(gear, use)
        use = self.features.with_martial_arts(gear, use)
        ability = self._ability(gear, use)
        modifier = self._values.modifier(ability) if ability else 0
        own = {"mod": modifier, "item.level": _spell_level(gear.item)}
        references = ChainMap(own, self._values.references)
        magic = 0 if is_spell else gear.magic_bonus("magicalBonus")
        number = exactly(use.bonus, references)
        if not use.is_flat:
            for_all = [self._to_hit[use.kind]]
            for_all += [self._by_ability[ability]] if ability and use.kind != SAVE else []
            if any(each.doubts for each in for_all):
                raise Unclear("nsbu cannot work out the bonus to all of its kind")
            proficiency = floor(self._values.proficiency() * self._training(gear))
            number += sum(each.total for each in for_all) + magic
            number += save_dc(proficiency, modifier) if use.kind == SAVE else proficiency + modifier
        damage = self._damage(gear, use, references, magic)
        if use.kind == SAVE:
            if len(use.saves) != 1 or use.saves[0] not in ABILITIES or not number:
                raise Unclear("the file does not name one save and its DC")
            dc = whole_number(number, limits.DC, "its DC")
            attack = save_action(use.saves[0], dc, damage, is_halved=is_halved(gear, use))
        else:
            bonus = whole_number(number, limits.BONUS, "its bonus")
            attack = Attack(bonus, damage, ranged=_is_ranged(gear, use))
        gear.require_all_read()
        if is_spell and has_rays(gear.item) and (own["item.level"] or self._steps(gear)):
            self.notes[_ONE_RAY][gear.name] = None
        return attack._replace(more=use.has_more)

    def _ability(self, gear: Gear, use: Use) -> str:
        if use.ability == "none" or (use.is_flat and "@mod" not in str(use.damage)):
            return ""
        if use.ability not in ("", "spellcasting"):
            return use.ability
        if use.ability or gear.item.type == "spell" or use.kind.endswith("sak"):
            return self._book.ability(gear)
        is_natural = weapon_type(gear) == "natural" and gear.has("activities")
        others = self.features.abilities(gear)
        return weapon_ability(
            {ability: self._values.modifier(ability) for ability in ("str", "dex", *others)},
            others=others,
            is_ranged=_is_ranged(gear, use),
            is_finesse=is_natural or "fin" in gear.words("properties"),
        )

    def _training(self, gear: Gear) -> float:
        if gear.item.type == "spell":
            return 1
        if gear.has("proficient"):
            return gear.number("proficient")
        kind, base = weapon_type(gear), gear.text("type.baseItem") or gear.text("baseItem")
        if kind == "improv":
            return self._values.flag("tavernBrawlerFeat")
        return kind == "natural" or _GROUPS.get(kind) in self._trained or base in self._trained

    def _steps(self, gear: Gear) -> int:
        is_cantrip = gear.item.type == "spell" and not _spell_level(gear.item)
        return cantrip_steps(self._actor.level) if is_cantrip else 0

    def _damage(self, gear: Gear, use: Use, references: Mapping[str, int], magic: int) -> str:
        added = [self._to_damage.get(use.kind, ""), gear.text("damageBonus")]
        added += [gear.text("damage.bonus"), str(magic)]
        steps = 0 if has_rays(gear.item) else self._steps(gear)
        by_type: dict[str, list[Term]] = defaultdict(list)
        for place, hurt in enumerate(use.damage):
            terms = self._grown(hurt, references, steps)
            for formula in added if place == 0 else ():
                terms += damage_terms(formula, references, self._dice)
            terms += self.features.agonizing_blast(gear, terms) if place == 0 else []
            kind = self._type(gear, hurt)
            for term in terms:
                by_type[term.label if term.label in DAMAGE_TYPES else kind].append(term)
                if term.twist:
                    self.notes[_PLAIN_DICE][gear.name] = None
        is_spell = gear.item.type == "spell"
        is_magic = "mgc" in gear.words("properties")
        parts = [
            damage_part(
                "+".join(term.dice for term in terms if term.dice),
                floor(sum(term.number for term in terms)),
                kind,
                is_magical=kind in PHYSICAL and (is_spell or is_magic),
            )
            for kind, terms in by_type.items()
        ]
        return damage_text(parts) if parts else ""

    def _grown(self, hurt: Hurt, references: Mapping[str, int], steps: int) -> list[Term]:
        terms = damage_terms(hurt.formula, references, self._dice)
        if not (hurt.grows and steps and terms):
            return terms
        more = damage_terms(hurt.more, references, self._dice) * steps
        count, _, size = terms[0].dice.partition("d")
        if size:
            alike = [term for term in more if term.dice.endswith(f"d{size}")]
            gained = hurt.more_dice * steps + sum(int(t.dice.partition("d")[0]) for t in alike)
            terms[0] = terms[0]._replace(dice=f"{int(count) + gained}d{size}")
            more = [term for term in more if not term.dice.endswith(f"d{size}")]
        return terms + more

    def _type(self, gear: Gear, hurt: Hurt) -> str:
        """Of a weapon's choice, such as a javelin of lightning's, it is the plain one."""
        plain = [kind for kind in hurt.types if kind in PHYSICAL and gear.item.type == "weapon"]
        if len(kinds := plain or hurt.types) > 1:
            self.notes[_NO_TYPE][gear.name] = None
        return kinds[0] if len(kinds) == 1 else ""


def _is_ranged(gear: Gear, use: Use) -> bool:
    """A thrown melee weapon is not."""
    kind = weapon_type(gear) if gear.item.type == "weapon" else ""
    if kind and check_word(gear.name).startswith(_THROWN):  # Old files list the throw as ranged.
        return False
    return kind.endswith("R") if kind in _GROUPS else use.kind.startswith("r")


def _spell_level(item: Item) -> int:
    return floor(evaluate(dig(item.stored, ["level"]), {}).value)

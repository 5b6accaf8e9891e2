"""The `Roll` model and its parts: what was declared for a check, and what the dice showed."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, PlainSerializer

from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.validation_messages import require_fields
from nsbu_cli.rules.games.ruleset import LARGEST_DIE, Ruleset
from nsbu_cli.rules.sheets.damage_notation import Defences
from nsbu_cli.rules.sheets.effect_terms import AdvantageState, Attempt, EffectTerm, parse_term
from nsbu_cli.rules.sheets.hit_point_state import HpEvent
from nsbu_cli.rules.sheets.parsed_by import ParsedBy
from nsbu_cli.rules.sheets.roll_record import RollRecord, parse_roll_record


class RolledDamage(NamedTuple):
    """Damage dice, rolled once and stored whether or not the damage is dealt."""

    expression: str
    faces: tuple[int, ...]  # Negative for a die that is subtracted.
    critical_faces: tuple[int, ...] = ()  # The same dice again.
    is_halved: bool = True  # Whether a save that passes takes half, and not none.


class AttackTarget(NamedTuple):
    """The target of an attack."""

    who: str  # A character id.
    name: str


class LegacyDamageDealt(NamedTuple):
    """What a roll that was stored in format 3 did to hit points and death saves."""

    damage: int = 0
    hp: int = 0  # This and the next two are changes, not totals.
    passes: int = 0
    failures: int = 0


class AppliedEffect(NamedTuple):
    """A roll's own copy of an effect, which stays even if the sheet loses the effect."""

    name: str
    does: tuple[str, ...] = ()
    on: tuple[str, ...] = ()
    thrown: tuple[int, ...] = ()  # The signed values of its dice.

    @property
    def terms(self) -> list[EffectTerm]:
        return [*map(parse_term, self.does)]

    @property
    def description(self) -> str:
        return ", ".join(term.description for term in self.terms) or "the GM applies it"

    @property
    def dc(self) -> int:
        return sum(term.rule.dc(term) for term in self.terms)

    @property
    def bonus(self) -> int:
        return sum(term.rule.bonus(term) for term in self.terms) + sum(self.thrown)

    def dice(self, sizes: Mapping[str, int]) -> tuple[int, ...]:
        """Return the sizes of the extra dice that it adds, given the sheet's die sizes."""
        return tuple(size for term in self.terms for size in term.rule.extra_dice(term, sizes))


class Declaration(NamedTuple):
    """The options of a roll. Format 3 stored it as a list, so a new field goes last."""

    check: str = ""
    dc: int | None = None
    difficulty: int | str | None = None  # Each game has its own names.
    modifier: int = 0
    extra_dice: tuple[int, ...] = ()  # Sizes, negative for a die that is subtracted.
    edge: AdvantageState | None = None
    take_half: bool = False
    harmless: bool = False
    note: str | None = None
    real_dice: bool = False
    everyone: bool = False
    chooses_failure: bool = False
    edges_cancel: bool = False
    effects: tuple[str, ...] = ()  # The names of the invoked effects, as typed.
    using: str | None = None
    secret: bool = False
    takes_no_dc: bool = False  # In a contest, or for the turn order.
    call: str | None = None  # The id of the call that it answers.
    player_chose: tuple[str, ...] = ()  # "dc" or "harmless", if a player set them.
    target: AttackTarget | None = None
    damage: RolledDamage | None = None  # What failing this check costs the roller.
    is_defense: bool = False  # Whether a failure injures, as on the defense skill.
    extra: str | None = None  # More damage for an attack.
    openings: tuple[AppliedEffect, ...] = ()  # What the target's effects do to an attack.
    own_dice: bool = False  # Whether a player, not the GM, reported the real dice.
    consequence: str | None = None  # The id of the due save that it answers.
    cause: str | None = None  # The action that forces this save, such as "Wyn's Fireball".
    condition: str | None = None  # What failing this save gives.
    target_ac: int | None = None  # When the attack was declared, and without effects.

    @property
    def has_dice(self) -> bool:
        """Whether any die is rolled."""
        return bool(self.extra_dice) or not self.take_half

    @property
    def attempt(self) -> Attempt:
        if self.chooses_failure:
            return Attempt.CHOOSE_FAILURE
        return Attempt.TAKE_HALF if self.take_half else Attempt.ROLL


class ChainLink(NamedTuple):
    """One die in a chain of dice that blow up."""

    size: int
    face: int
    boost: int = 0
    mastery: int = 0

    @property
    def value(self) -> int:
        return self.face + self.boost + self.mastery


class ExtraDie(NamedTuple):
    """A die that is added to the total, and never blows up."""

    size: int
    value: int  # Negative if the die is subtracted.


class Contest(NamedTuple):
    """One roll's link to the opposing roll in a contest, which may have closed."""

    mark: str  # The contest's id, shared by both rolls.
    rival: str  # A character id.
    defends: bool  # The defender has a DC. The other side passes when the defender fails.
    level: int = 0  # The defender's DC, or the total that the other side needs.
    roller: str = ""  # A character id, so that a copied sheet is not part of the contest.


_StoredRollRecord = Annotated[
    ParsedBy[RollRecord, parse_roll_record], PlainSerializer(RollRecord.as_json)
]


class Roll(BaseModel):
    """One check, with everything needed to recompute its outcome. Stored on the sheet.

    Its hash covers every field of its named tuples, so a new field belongs here and not in those.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    check: str
    chain: tuple[ChainLink, ...] = ()
    sheet_bonus: int = 0
    modifier: int = 0
    extra_dice: tuple[ExtraDie, ...] = ()
    edge: AdvantageState | None = None
    dropped_face: int | None = None
    took_half: bool = False
    real_dice: bool = False
    own_dice: bool = False
    harmless: bool = False
    note: str | None = None

    using: str | None = None
    lender: str | None = None  # The owner of a borrowed die. It grows on the owner's sheet.
    effects: tuple[AppliedEffect, ...] = ()
    halved: int = 0  # The full price of what has been bought at half price.
    rerolled_from: int | None = None  # The size of the die that the first chain began on.
    secret: bool = False
    contest: Contest | None = None
    against: _StoredRollRecord | None = None  # The other side's roll, as last judged.
    readied: tuple[str, ...] = ()  # The effects that were armed for this roll, and not used.
    is_placed: bool = False  # Whether a turn order has used it.
    call: str | None = None
    player_chose: tuple[str, ...] = ()
    is_defense: bool = False
    condition: str | None = None  # What failing this save gives.

    is_plain: bool = False  # On a d20 that is none of the sheet's: a 1 fails, and a 20 passes.
    is_attack: bool = False
    is_death_save: bool = False  # Set only if the roller was dying.
    target: AttackTarget | None = None
    target_ac: int | None = None
    damage: RolledDamage | None = None
    defences: Defences = Defences()  # Of whoever takes the damage, at the time of the roll.

    # At most one of these three is set. It decides whether the roll passes.
    named_dc: int | None = None
    difficulty: int | None = None
    ruling: bool | None = None

    # Consequences that are reverted when the outcome is recomputed.
    credited: int = 0
    withheld: int = 0  # Tokens that a secret roll earned, withheld until it is revealed.
    stress_before: int = 0
    injury_before: str | None = None
    landed: HpEvent | None = None
    fells: bool = False
    consequence: str | None = None  # The id of the record of what followed from it.
    cause: str | None = None
    ended: tuple[dict[str, Any], ...] = ()  # Only in format 4: the effects that its failure ended.
    dealt: LegacyDamageDealt = LegacyDamageDealt()

    seal: str = ""

    @property
    def bonus(self) -> int:
        dice = sum(die.value for die in self.extra_dice)
        return self.sheet_bonus + self.modifier + dice + sum(map(self.bonus_from, self.effects))

    def bonus_from(self, effect: AppliedEffect) -> int:
        """Return what an effect adds to the total. In a contest, a lower DC counts as a bonus."""
        return effect.bonus - effect.dc if self.contest else effect.bonus

    def dc_from(self, effect: AppliedEffect) -> int:
        return 0 if self.contest else effect.dc

    @property
    def terms(self) -> list[EffectTerm]:
        """The terms of every effect that applies to it."""
        return [term for effect in self.effects for term in effect.terms]

    @property
    def overrides_ac(self) -> bool:
        """Whether the GM gave this attack a DC other than its target's AC."""
        return self.target_ac is not None and self.named_dc not in (None, self.target_ac)

    @property
    def is_doomed(self) -> bool:
        """Whether an effect makes the check fail automatically."""
        return any(term.rule.auto_fails for term in self.terms)

    @property
    def extra_dice_thrown(self) -> int:
        return len(self.extra_dice) + sum(len(effect.thrown) for effect in self.effects)

    def has_effect(self, name: str) -> bool:
        """Whether an effect with this name applies to it already."""
        return any(slug(effect.name) == slug(name) for effect in self.effects)

    def rolled_die_name(self, die_by_check: Mapping[str, str]) -> str:
        """The name of the die that was rolled, given each check's usual die."""
        return self.using or die_by_check[self.check]

    @property
    def total(self) -> int:
        return sum(link.value for link in self.chain) + self.bonus

    @property
    def may_blow_up(self) -> bool:
        return not (self.took_half or self.is_plain)

    @property
    def room_to_boost(self) -> int | None:
        """How many points a plain d20 can still be boosted by. None for any other die."""
        return LARGEST_DIE - self.chain[-1].value if self.is_plain else None

    def is_defense_check(self, rules: Ruleset) -> bool:
        return self.is_defense or self.check == rules.defense_skill

    def points_to_blow_up(self, rules: Ruleset) -> int | None:
        """Return the points that the last die needs to blow up, or None if it cannot."""
        last = self.chain[-1]
        return rules.points_to_blow_up(last.size, last.value) if self.may_blow_up else None

    def changed(self, **values: object) -> "Roll":
        require_fields(Roll, values)
        return Roll.model_validate(vars(self) | values)

"""What a spell does once it is cast: attacks, saves, hit points, effects and concentration."""

from collections import Counter

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Changes, GroupRoll
from nsbu_cli.actions.steps.dependent_effects import end_unsustained_effects
from nsbu_cli.actions.steps.effect_durations import with_expiry_round
from nsbu_cli.actions.steps.follow_up_saves import record_damage
from nsbu_cli.actions.steps.forced_saves import declare_saves
from nsbu_cli.actions.steps.multiattack import roll_attacks_in_order
from nsbu_cli.actions.steps.opponents import Opponents, declare_sides
from nsbu_cli.actions.steps.rolling import roll_group
from nsbu_cli.common.errors import Notice
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.book.spells import Spell, find_spell
from nsbu_cli.rules.checks.damage import calculate_damage, throw_damage
from nsbu_cli.rules.checks.stress_and_injuries import failed_death_saves_error
from nsbu_cli.rules.counters.sheet_counters import update_sheet_counter
from nsbu_cli.rules.effects.conditions import catalogue_condition, defences_of, with_condition
from nsbu_cli.rules.hit_points import with_damage_types
from nsbu_cli.rules.sheets.attacks import AC, HP, Attack
from nsbu_cli.rules.sheets.damage_notation import Defences, parse_damage
from nsbu_cli.rules.sheets.effects import Effect, parse_effect
from nsbu_cli.rules.sheets.levelling import known_level
from nsbu_cli.rules.sheets.roll import AttackTarget, Declaration, RolledDamage
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import LoggedCommand

_Sources = tuple[FaceSource, FaceSource]  # For the d20s, and for all other dice.


def as_cast_by(sheet: Sheet, spell: Spell, level: int | None = None) -> Spell:
    """Scale a spell. A bonus to its damage on the sheet, as from Agonizing Blast, is kept."""
    caster_level = (sheet.spellcasting and sheet.spellcasting.level) or known_level(sheet) or 1
    if own := sheet.attacks.get(spell.name):
        damage = own.save.damage if own.save else own.damage
        bonus = _flat_bonus(damage) - _flat_bonus(spell.damage)
        if bonus and not spell.adds_modifier:
            return spell._replace(adds_modifier=True).scaled(caster_level, level, bonus)
    modifier = sheet.all_bonuses[sheet.spellcasting.ability] if sheet.spellcasting else 0
    return spell.scaled(caster_level, level, modifier)


def _flat_bonus(damage: str) -> int:
    return sum(part.flat_bonus for part in parse_damage(damage)) if damage else 0


def begin_concentration(ctx: Context, caster: CharacterFile, spell: Spell) -> None:
    """End the caster's previous spell, unless it lingers and is cast again."""
    pending, sheet = ctx.pending, ctx.pending.sheet_of(caster)
    earlier = [effect for effect in sheet.effects if effect.is_concentration]
    if spell.lingers and any(effect.spell == spell.title for effect in earlier):
        return
    pending.set_sheet(caster, sheet.changed(effects=[e for e in sheet.effects if e not in earlier]))
    for effect in earlier:
        ctx.warn(f"{caster.name} stops concentrating on {effect.spell or 'the earlier spell'}.")
    for holder, effect in end_unsustained_effects(pending):
        ctx.warn(f"{effect.name} ends for {holder.name}.")
    sheet, effect = pending.sheet_of(caster), _timed_effect(ctx, caster, "Concentrating", spell)
    pending.set_sheet(caster, sheet.changed(effects=[*sheet.effects, effect]))


def _timed_effect(ctx: Context, holder: CharacterFile, name: str, spell: Spell) -> Effect:
    effect = catalogue_condition(holder.sheet, name)
    if spell.does and name == spell.condition:
        values = {"name": name, "kind": "condition", "does": spell.does, "on": spell.on}
        effect = parse_effect(values)
    effect = effect._replace(rounds=spell.rounds, spell=spell.title)
    if spell.ends_at:
        effect = effect._replace(ends_at=spell.ends_at, ends_on_turn_of=holder.character_id)
    effect = effect if effect.until == "roll" else effect._replace(until=None)
    return with_expiry_round(effect, ctx.pending.turns)


def _attack_of(sheet: Sheet, spell: Spell) -> Attack:
    """The spell with the caster's DC and bonus, or else with those of the sheet's own attack."""
    if sheet.spellcasting:
        attack = spell.as_attack(sheet.spellcasting.bonus, sheet.spellcasting.dc)
    else:
        own = sheet.attacks[spell.name]
        attack = spell.as_attack(own.bonus, own.save.dc if own.save else own.bonus + 8)
    assert attack
    return attack


def roll_saves(
    ctx: Context,
    caster: CharacterFile,
    spell: Spell,
    targets: list[CharacterFile],
    terms: Declaration,
    sources: _Sources,
) -> GroupRoll:
    ctx.pending.command = LoggedCommand.ROLL
    faces, random_faces = sources
    saves = declare_saves(
        ctx,
        caster,
        spell.name,
        terms,
        Opponents(targets),
        random_faces,
        save=_attack_of(ctx.pending.sheet_of(caster), spell).save,
        needs_concentration=spell.concentration,
    )
    return roll_group(ctx, saves, faces, random_faces)


def roll_attacks(
    ctx: Context,
    caster: CharacterFile,
    spell: Spell,
    targets: list[CharacterFile],
    terms: Declaration,
    sources: _Sources,
) -> GroupRoll:
    """Attack each target. The sheet keeps the lowest level's damage, and the rest is extra."""
    pending, sheet = ctx.pending, ctx.pending.sheet_of(caster)
    pending.command = LoggedCommand.ROLL
    lowest = as_cast_by(sheet, find_spell(spell.name) or spell)
    attacks = {**sheet.attacks, spell.name: _attack_of(sheet, lowest)}
    pending.set_sheet(caster, sheet.changed(attacks=attacks))
    cast, kept = (parse_damage(each.damage)[0] for each in (spell, lowest))
    more = cast.dice[len(kept.dice) :]
    terms = terms._replace(check=spell.name, extra=f"{len(more)}d{more[0]}" if more else None)
    declared = []
    for target in targets:
        aimed = declare_sides(ctx, caster, terms, Opponents([target], AC))[caster]
        # Set here, since the saved sheet may not list the spell as an attack yet.
        aim = AttackTarget(target.character_id, target.name)
        declared.append({caster: aimed._replace(target=aim, target_ac=aimed.dc)})
    return GroupRoll(roll_attacks_in_order(ctx, caster, declared, *sources))


def apply_without_rolls(
    ctx: Context,
    caster: CharacterFile,
    spell: Spell,
    targets: list[CharacterFile],
    faces: FaceSource,
) -> Changes:
    """Apply a spell that has no attack or save. A player's own sheet comes first."""
    pending, advice, hits = ctx.pending, list[Notice](), {}
    shared = _throw(spell.dice, faces, advice) if spell.heals or spell.pool else None
    for target, darts in Counter(targets).items():
        if spell.damage:
            [dart] = parse_damage(spell.damage)
            [size] = dart.dice
            dice = f"{darts}d{size}{darts * dart.flat_bonus:+} {dart.type}"
            hit = calculate_damage(_throw(dice, faces, advice), defences_of(target.sheet))
            after = _move_hp(ctx, target, f"-{hit.amount}")
            pending.set_sheet(target, with_damage_types(after, hit.types))
            hits[target] = hit
        elif spell.heals and shared:
            _move_hp(ctx, target, f"+{calculate_damage(shared, Defences()).amount}")
        elif spell.condition:
            effect = _timed_effect(ctx, target, spell.condition, spell)
            if spell.concentration:
                effect = effect._replace(sustained_by=caster.character_id)
            pending.set_sheet(target, with_condition(pending.sheet_of(target), effect))
    is_shown = ctx.is_player or not targets or pending.sheet_of(caster) != caster.sheet
    files = dict.fromkeys([caster, *targets] if is_shown else targets)
    changes = tuple(ctx.update_sheet(file, pending.sheet_of(file)) for file in files)
    pending.add_to_log(caster)
    notes, follow_ups = record_damage(ctx, hits)
    return Changes(changes, (*advice, *notes), True, follow_ups)


def _throw(dice: str, faces: FaceSource, advice: list[Notice]) -> RolledDamage:
    thrown = throw_damage(dice, faces)
    if thrown.faces:
        total = calculate_damage(thrown, Defences()).amount
        advice.append(Notice(f"{dice} ({', '.join(map(str, thrown.faces))}) = {total}"))
    return thrown


def _move_hp(ctx: Context, target: CharacterFile, move: str) -> Sheet:
    sheet = ctx.pending.sheet_of(target)
    if sheet.without_secret_saves.has_failed_death_saves:
        raise failed_death_saves_error(sheet)
    sheet, _, _ = update_sheet_counter(sheet, HP, move, by_gm=True, by_name=False)
    ctx.pending.set_sheet(target, sheet)
    return sheet

"""Moving a ready hero's class features to a new level, keeping what the player has changed."""

from collections.abc import Collection

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.rules.book.loading import hero_names, load_hero_sheet
from nsbu_cli.rules.book.search import find_hero_name
from nsbu_cli.rules.sheets.attacks import Attack
from nsbu_cli.rules.sheets.levelling import known_level
from nsbu_cli.rules.sheets.sheet import Sheet


def with_class_features(before: Sheet, sheet: Sheet, typed_attacks: Collection[str]) -> Sheet:
    """Apply to `sheet` whatever differs in the book between the level of `before` and its own."""
    old, new = _book_sheet(before), _book_sheet(sheet)
    attacks = dict(sheet.attacks)
    for name in (name for name in old.attacks | new.attacks if name not in typed_attacks):
        if name not in old.attacks:
            attacks.setdefault(name, new.attacks[name])
        elif name in attacks and _damage(attacks[name]) == _damage(old.attacks[name]):
            if name in new.attacks:
                attacks[name] = _with_damage(attacks[name], _damage(new.attacks[name]))
            else:
                del attacks[name]

    effects = {effect.key: effect for effect in sheet.effects}
    was, now = ({effect.key: effect for effect in each.effects} for each in (old, new))
    for key in was | now:
        if key not in was:
            effects.setdefault(key, now[key])
        elif key in effects and effects[key].does == was[key].does:
            if key in now:
                effects[key] = effects[key]._replace(does=now[key].does)
            else:
                del effects[key]

    casting = sheet.spellcasting and sheet.spellcasting.model_dump()
    if casting and old.spellcasting and new.spellcasting:
        had, has = old.spellcasting.spells, new.spellcasting.spells
        kept = [spell for spell in casting["spells"] if spell in has or spell not in had]
        casting["spells"] = kept + [spell for spell in has if spell not in (*had, *kept)]

    multiattack = sheet.multiattack
    if len(multiattack) != len(new.multiattack) and (old.multiattack or new.multiattack):
        weapons = [name for name, attack in attacks.items() if not attack.save]
        multiattack = (*multiattack, *weapons)[:1] * len(new.multiattack)
    return sheet.changed(
        attacks=attacks, effects=[*effects.values()], spellcasting=casting, multiattack=multiattack
    )


def features_not_updated(before: Sheet, after: Sheet) -> list[str]:
    """Name the features that change with this level, but were left because they had been edited."""
    old, new, own = map(_figures, (_book_sheet(before), _book_sheet(after), after))
    return [name for name in new if name in own and new[name] not in (old.get(name), own[name])]


def _book_sheet(sheet: Sheet) -> Sheet:
    if not (name := find_hero_name(sheet.ready_hero or "")):
        raise Refusal(
            f"{sheet.name}'s sheet has {quoted(sheet.ready_hero)} as its ready_hero. Change that "
            f"to {format_list(hero_names(), 'or')}, or delete the key."
        )
    return load_hero_sheet(name, known_level(sheet) or 1)


def _figures(sheet: Sheet) -> dict[str, object]:
    damage = {sheet.ruleset.check_label(n): _damage(a) for n, a in sheet.attacks.items()}
    return {**damage, **{effect.name: effect.does for effect in sheet.effects}}


def _damage(attack: Attack) -> str:
    return (attack.save or attack).damage


def _with_damage(attack: Attack, damage: str) -> Attack:
    if attack.save:
        return attack._replace(save=attack.save._replace(damage=damage))
    return attack._replace(damage=damage)

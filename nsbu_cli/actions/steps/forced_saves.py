"""An action that its targets roll against: 'fireball vs goblins'."""

import re
from collections.abc import Sequence
from contextlib import suppress
from string import capwords

from nsbu_cli.actions.machinery.context import GROUP_WORDS, HEROES, VILLAINS, Context
from nsbu_cli.actions.steps.opponents import foe_named
from nsbu_cli.actions.steps.rolling import for_each_able
from nsbu_cli.dice.faces import FaceSource
from nsbu_cli.rules.checks.damage import throw_damage
from nsbu_cli.rules.checks.grammar import check_length, leading_name, split_at_versus, with_check
from nsbu_cli.rules.checks.harm import require_able
from nsbu_cli.rules.conditions import require_able_to_attack
from nsbu_cli.rules.sheets.attacks import Attack, Save
from nsbu_cli.rules.sheets.check_names import possible_checks
from nsbu_cli.rules.sheets.damage_text import NONMAGICAL, as_magical, with_extra
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Misuse, Refusal
from nsbu_cli.words.names import slug
from nsbu_cli.words.requests import request
from nsbu_cli.words.values import comma_list

_ALL = {"all", "everyone", "everybody"}  # From a villain, the heroes.


def save_action_in(seat: Seat, words: Sequence[str]) -> tuple[str, Attack] | None:
    """The action on the sheet that these words start with, if it forces a save."""
    sheet = seat.sheet
    if not any(attack.save for attack in sheet.attacks.values()):
        return None
    names = possible_checks(" ".join(words[: check_length(words, [sheet])]), sheet.spellings)
    attack = sheet.attacks.get(names[0]) if len(names) == 1 else None
    return (names[0], attack) if attack and attack.save else None


def forced_saves(
    ctx: Context,
    caster: Seat,
    words: Sequence[str],
    declared: Declaration,
    own: FaceSource,
    foes: Sequence[str] = (),
) -> dict[Seat, Declaration] | None:
    """Each target's save, or None if the words are for no such action.

    One that is not on the sheet names its save: 'burning hands vs goblins dex save 13'.
    """
    sheet, action = caster.sheet, save_action_in(caster, words)
    before, after = split_at_versus(words, sheet)
    if action is None and not (before and after and not check_length(before, [sheet])):
        return None
    if foes:
        targets, rest = [*dict.fromkeys(foe_named(ctx, foe) for foe in foes)], list[str]()
    else:
        targets, rest = _read_targets(ctx, caster, after or [], is_sure=action is not None)
    sheets = [target.sheet for target in targets]
    if action and (save := action[1].save):
        name, terms = action[0], before[check_length(before, [sheet]) :]
        if ctx.is_player and declared != Declaration():
            raise Refusal("Its targets roll, so it takes no terms of yours.", Code.DOES_NOT_APPLY)
        declared = _with_the_save(declared, save, [*terms, *rest], targets, own)
    elif check_length(rest, sheets):
        name, declared = " ".join(before), with_check(declared, rest, sheets)
        if not declared.check.endswith("-save") or declared.dc is None:
            return None
    else:
        return None
    require_able(sheet)
    require_able_to_attack(sheet)
    note = ": ".join(
        filter(None, [f"{sheet.name}'s {capwords(name.replace('-', ' '))}", declared.note])
    )
    declared = declared._replace(note=note, secret=declared.secret or sheet.is_hidden)
    return for_each_able(ctx, targets, _as_a_spell(declared, targets))


def _read_targets(
    ctx: Context, caster: Seat, after: list[str], *, is_sure: bool
) -> tuple[list[Seat], list[str]]:
    """Those whom the first words name, and the other words."""

    def named(text: str) -> list[Seat]:
        names = [text] if ctx.roster.named(text) else comma_list(text.replace(" and ", ","))
        bare = [re.sub("^((all|both) (of )?)?(the )?(?=.)", "", name) for name in names]
        is_for_all = not _ALL.isdisjoint(bare)
        if is_for_all and not caster.sheet.villain:
            raise Refusal(f"Say which: {VILLAINS}, {HEROES}, or their names.", Code.WHO)
        bare = [HEROES if name in _ALL else GROUP_WORDS.get(slug(name), name) for name in bare]
        seats = ctx.group(None, bare)
        is_caught_by_a_group = any(
            slug(n) in GROUP_WORDS or not ctx.roster.meanings(n) for n in bare
        )
        return [seat for seat in seats if not (seat is caster and is_caught_by_a_group)]

    def names_someone(text: str) -> bool:
        with suppress(Refusal):
            return not text.endswith((" and", ",")) and bool(named(text))
        return False

    if length := leading_name(after, names_someone):
        return named(" ".join(after[:length])), after[length:]
    if is_sure:
        if after:
            named(after[0])  # It says why that is nobody.
        others = HEROES if caster.sheet.villain else VILLAINS
        raise Refusal(f"Say who makes the save, as in: vs {others}.", Code.WHO, request("party"))
    return [], []


def _with_the_save(
    declared: Declaration, save: Save, terms: list[str], targets: list[Seat], own: FaceSource
) -> Declaration:
    """The GM's own DC or damage replaces the action's, and extra damage adds to it."""
    sheets, check = [target.sheet for target in targets], save.check.split("-")
    if declared.damage and declared.extra:
        raise Misuse("Give all the damage at once, or only the extra.")
    if not declared.damage and (texts := [*filter(None, [save.damage, declared.extra])]):
        thrown = throw_damage(with_extra(*texts), own)._replace(is_halved=save.is_halved)
        declared = declared._replace(damage=thrown, extra=None)
    with suppress(Refusal):  # A note is read only after a DC.
        if (named := with_check(declared, [*check, *terms], sheets)).dc is not None:
            return named
    return with_check(declared._replace(dc=save.dc), [*check, *terms], sheets)


def _as_a_spell(declared: Declaration, targets: list[Seat]) -> Declaration:
    """Its damage is magical, which is said only where that makes a difference."""
    defences = (name for t in targets for name in (*t.sheet.resists, *t.sheet.immune))
    if not (declared.damage and any(name.startswith(NONMAGICAL) for name in defences)):
        return declared
    magical = as_magical(declared.damage.expression)
    return declared._replace(damage=declared.damage._replace(expression=magical))

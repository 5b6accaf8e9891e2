"""Views of one character's sheet, of the party, and of changes to a sheet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.panel import Panel
from rich.text import Text

from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.text_formatting import format_count
from nsbu_cli.rules.checks.verdict import calculate_verdict
from nsbu_cli.rules.effects.conditions import effects_on_attacker
from nsbu_cli.rules.games.ruleset import DIE_SIZES, LARGEST_DIE, format_house_rule
from nsbu_cli.rules.sheets.attacks import AC, DEATH_SAVE, HP, Attack, ForcedSave
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.public_events import zero_hp_status
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.views.effect_sentences import describe_effect
from nsbu_cli.views.log_phrases import describe_differences
from nsbu_cli.views.phrases import (
    describe_attack,
    describe_dc,
    describe_secret_earnings,
    describe_status,
    format_effect_tag,
)
from nsbu_cli.views.terminal.roll_lines import styled_verdict
from nsbu_cli.views.terminal.style import (
    BAD,
    DIE_STYLES,
    DIM,
    EFFECT,
    GOOD,
    HIGHLIGHT,
    View,
    join_with_dots,
    styled_die,
    wrap_cells,
)

_PANEL_WIDTH = 72
_PANEL_FRAME = 4
_LABEL_WIDTH = 16

FINALE_NOTICE = Text("It is time for this campaign's finale. Go out with a bang!", HIGHLIGHT)


def sheet_view(sheet: Sheet, width: int) -> View:
    """A whole sheet in a frame."""
    inside = min(width, _PANEL_WIDTH) - _PANEL_FRAME
    level = f"level {sheet.training.level}" if sheet.training else ""
    role = "villain" if sheet.villain else f"session {sheet.sessions_played + 1}"
    title = join_with_dots([Text(sheet.name, "bold"), sheet.rules, level, role])
    motto = [Text(f'"{sheet.catchphrase}"', "italic")] if sheet.catchphrase else []
    lines = [title, *motto, Text(), *_dice_rows(sheet, inside), Text()]
    lines.append(join_with_dots(status_cells(sheet)))
    lines += [*_wound_lines(sheet), *_feature_lines(sheet), *open_roll_lines(sheet)]
    return [Panel(Text("\n").join(lines), expand=False, width=inside + _PANEL_FRAME)]


def party_view(sheets: Sequence[Sheet], active: str | None, width: int) -> View:
    """A few lines for each hero."""
    view: View = []
    for sheet in sheets:
        dice = []
        for die, size in sheet.all_dice.items():
            mastery = f"+{sheet.mastery[die]}" if die in sheet.mastery else ""
            dice.append(Text.assemble(f"{die} ", styled_die(size), mastery, " " * (size < 10)))
        name = name_with_active_marker(sheet, active)
        view.append(join_with_dots([name, sheet.rules, *status_cells(sheet)]))
        view += wrap_cells(dice, width, gap=" ")
        view += wrap_cells(effect_tags(sheet), width)
        view += _wound_lines(sheet, indent="  ")
    return view


def compact_party_view(sheets: Sequence[Sheet], active: str | None, width: int) -> View:
    """About one line for each character, since there may be dozens."""
    view: View = []
    for sheet in sheets:
        [(usual, _)] = Counter(sheet.all_dice.values()).most_common(1)
        dice = dice_cells(sheet, except_size=usual)
        if not (sheet.matches_heroes and usual == LARGEST_DIE):
            dice.append(Text.assemble("other dice " if dice else "all dice ", styled_die(usual)))
        cells = [name_with_active_marker(sheet, active, BAD if sheet.villain else "bold")]
        cells += [] if sheet.villain else [Text(sheet.rules)]
        cells += [*status_cells(sheet), *map(Text, sheet.attacks), *dice, *effect_tags(sheet)]
        view += wrap_cells(cells, width, indent="", gap=" · ")
        view += _wound_lines(sheet, indent="  ")
    return view


def dice_cells(sheet: Sheet, except_size: int) -> list[Text]:
    """A cell for each die of another size. The d20s that match the heroes' dice share one."""
    omitted = (except_size, LARGEST_DIE) if sheet.matches_heroes else (except_size,)
    dice = ((name, size) for name, size in sheet.all_dice.items() if size not in omitted)
    cells = [Text.assemble(f"{name} ", styled_die(size)) for name, size in dice]
    return [*cells, Text("rolls the heroes' median dice")] if sheet.matches_heroes else cells


def status_line(sheet: Sheet, width: int) -> str:
    """A character in as few plain lines as the width allows."""
    wounds = [wound.text for wound in sheet.consequences]
    dice = [Text(f"{name} d{size}") for name, size in sheet.all_dice.items()]
    status = join_with_dots([sheet.name, *status_cells(sheet), *wounds])
    return "\n".join(line.plain for line in (status, *wrap_cells(dice, width, indent="")))


def name_with_active_marker(sheet: Sheet, active: str | None, style: str = "bold") -> Text:
    """A character's name, with a pointer if they are the active one."""
    return Text.assemble("▶ " if sheet.name == active else "", (sheet.name, style))


def effect_tags(sheet: Sheet) -> list[Text]:
    return [Text(format_effect_tag(effect), EFFECT) for effect in sheet.effects]


def status_cells(sheet: Sheet, *, brief: bool = False) -> Iterator[Text]:
    """Cells for a character's tokens, counters, stress, injury and other statuses."""
    if sheet.tokens or not sheet.villain:
        token = "token" if brief else sheet.ruleset.terminology.token
        yield Text(format_count(sheet.tokens, token), HIGHLIGHT if sheet.tokens else "")
    for name, count in sheet.counters.items():
        yield Text(f"{name} {format_counter(sheet, name)}", "" if count.value else BAD)
    if standing := zero_hp_status(sheet):
        yield Text(standing, BAD)
    if held := describe_secret_earnings(sheet):
        yield Text(f"held back: {held}", EFFECT)
    if sheet.away:
        yield Text("away", DIM)
    if sheet.stress:
        yield Text(f"{sheet.stress} stress", BAD)
    if sheet.injury:
        yield Text(f"injury: {sheet.injury}", BAD)
    if sheet.out:
        yield Text("out for this scene", BAD)


def format_counter(sheet: Sheet, name: str) -> str:
    """A counter's value. AC includes what effects add against every attack."""
    count = sheet.counters[name]
    if name == AC and sheet.effects:
        attacks = (Attack(0, "", ranged=ranged) for ranged in (False, True))
        if bonus := min(sum(e.dc for e in effects_on_attacker(sheet, a)) for a in attacks):
            return f"{count.value + bonus} (base {count})"
    return str(count)


def _dice_rows(sheet: Sheet, width: int) -> Iterator[Text]:
    rules = sheet.ruleset
    label_width = min(_LABEL_WIDTH, max(len(rules.check_label(name)) for name in sheet.all_dice))
    notable: dict[str, list[Text]] = {name: [] for name in sheet.all_dice}
    for check, bonus in sheet.check_bonuses.items():
        name = sheet.die_by_check[check]
        if bonus != sheet.all_bonuses[name] or check in sheet.checks:
            notable[name].append(Text.assemble((f"{check} ", DIM), f"{bonus:+}"))
    for name, size in sheet.all_dice.items():
        rung = DIE_SIZES.index(size) + 1
        row = Text(rules.check_label(name))
        row.pad_right(max(0, label_width - row.cell_len) + 1)
        row.append(f"d{size:<3}" + "■" * rung, DIE_STYLES[size])
        row.append("□" * (len(DIE_SIZES) - rung), DIM)
        if rules.has_scores or sheet.all_bonuses[name]:
            row.append(f" {sheet.all_bonuses[name]:+}")
        if level := sheet.mastery.get(name):
            row.append(f" mastery {level}", HIGHLIGHT)
        yield row
        yield from wrap_cells(notable[name], width)
    if sheet.matches_heroes:
        yield Text("For initiative and contests, it rolls the median of the heroes' dice.", DIM)


def _wound_lines(sheet: Sheet, indent: str = "") -> Iterator[Text]:
    for wound in sheet.consequences:
        label = "Permanent: " if wound.permanent else "Wound: "
        yield Text.assemble(indent, (label, DIM), wound.text)


def _describe_condition_end(save: ForcedSave) -> str:
    edge, _, whose = (save.until or "").partition(" of ")
    ends = [f"after {format_count(save.rounds, 'round')}"] if save.rounds else []
    ends += [f"at the {edge} of the {whose}'s next turn"] if edge else []
    ends += ["on a save at the end of a turn"] * save.repeats
    return f"; {save.condition} ends {' or '.join(ends)}" if ends else ""


def _spellcasting_lists(sheet: Sheet) -> dict[str, Sequence[str]]:
    if not (casting := sheet.spellcasting):
        return {}
    level = [f"level {casting.level}"] if casting.level else []
    daily = {name: f"{name} ({uses}/day)" for name, uses in casting.per_day.items()}
    return {
        "Spellcasting": [casting.ability, f"DC {casting.dc}", f"{casting.bonus:+} to hit", *level],
        "Slots": [f"{count} of level {level}" for level, count in casting.slots.items()],
        "Spells": [daily.get(name, name) for name in casting.spells],
    }


def _monster_lists(sheet: Sheet) -> dict[str, Sequence[str]]:
    if not (features := sheet.features):
        return {}
    resistance = f"{features.legendary_resistance_left} of {features.legendary_resistance} a day"
    regeneration = []
    if regains := features.regeneration:
        regeneration = [f"{regains.hp} hp a turn", *["even at 0 hp"] * regains.at_0_hp]
        regeneration += [f"stopped by {kind}" for kind in regains.stopped_by]
    return {
        "Multiattack, for the GM": [features.multiattack_also] if features.multiattack_also else [],
        "Other actions": features.other_actions,
        "Reactions": features.reactions,
        f"Legendary actions ({features.legendary_actions_left} left)": [
            each.name + f" (costs {each.cost})" * (each.cost > 1)
            for each in features.legendary_actions
        ],
        "Legendary Resistance": [resistance] if features.legendary_resistance else [],
        "Regeneration": regeneration,
    }


def _combat_stat_lines(sheet: Sheet) -> Iterator[Text]:
    lists: dict[str, Sequence[str]] = {
        "Multiattack": sheet.multiattack,
        **_monster_lists(sheet),
        **_spellcasting_lists(sheet),
        "Resists": sheet.resists,
        "Immune": sheet.immune,
        "Vulnerable": sheet.vulnerable,
        "Hit die": [f"d{sheet.hit_die}"] if sheet.hit_die else [],
        "Death saves": [f"{sheet.bonuses[DEATH_SAVE]:+}"] if DEATH_SAVE in sheet.bonuses else [],
        "For the GM": sheet.traits,
    }
    for label, names in lists.items():
        if names:
            yield Text.assemble((f"{label}: ", DIM), ", ".join(names))


def effect_line(effect: Effect) -> Text:
    return Text.assemble((effect.name, EFFECT), f": {describe_effect(effect)}")


def _feature_lines(sheet: Sheet) -> Iterator[Text]:
    for name, attack in sheet.attacks.items():
        ending = _describe_condition_end(save) if (save := attack.save or attack.then) else ""
        yield Text.assemble(("Attack: ", DIM), f"{name} {describe_attack(attack)}{ending}")
    yield from _combat_stat_lines(sheet)
    yield from map(effect_line, sheet.effects)
    active = {slug(effect.name) for effect in sheet.effects}
    for bought in (bought for bought in sheet.purchases if slug(bought.name) not in active):
        yield Text.assemble((f"{bought.kind.capitalize()}: ", DIM), bought.name)
    for setting, value in sheet.differing_house_rules.items():
        yield Text.assemble(("House rule: ", DIM), f"{setting}={format_house_rule(value)}")


def open_roll_lines(sheet: Sheet, lead: str = "Open roll") -> Iterator[Text]:
    if roll := sheet.valid_open_roll:
        verdict = calculate_verdict(roll, sheet.ruleset)
        rival = roll.against and f"{roll.against.character}'s {roll.against.total}"
        to_beat = rival or describe_dc(verdict.dc, roll)
        against = f" vs {to_beat}" if to_beat else ""
        summary = f"{sheet.ruleset.check_label(roll.check)} {roll.total}{against} "
        yield Text.assemble((f"{lead}: ", DIM), summary, styled_verdict(verdict))


def zero_hp_status_view(sheet: Sheet, found: Iterable[Difference]) -> View:
    """A line for a character whom these changes left at 0 hit points, or brought back up."""
    moves = [d for d in found if d.field == "death_saves" or d.key in (HP, "death saves")]
    if moves and (standing := zero_hp_status(sheet)):
        if sheet.features and sheet.features.regeneration and sheet.features.regeneration.at_0_hp:
            standing += ", and will regenerate" if sheet.can_act else ", and will not regenerate"
        return [Text(f"{sheet.name} {describe_status(standing)}.", BAD)]
    was_down = any(str(item.before).partition("/")[0] == "0" for item in moves if item.key == HP)
    return [Text(f"{sheet.name} is up again.", GOOD)] if was_down and sheet.hp else []


def changes_view(name: str, found: Iterable[Difference], width: int) -> View:
    """What changed on one sheet, in one line if it fits."""
    phrases = describe_differences(found) or ["the sheet is unchanged"]
    line = Text.assemble((name, "bold"), f": {', '.join(phrases)}")
    if line.cell_len <= width:
        return [line]
    cells = [Text(f"{text},") for text in phrases[:-1]] + [Text(phrases[-1])]
    return [Text.assemble((name, "bold"), ":"), *wrap_cells(cells, width, gap=" ")]

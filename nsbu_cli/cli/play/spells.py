"""What to offer for a spell that is not on the caster's sheet."""

from collections.abc import Iterator, Sequence

from nsbu_cli.cli.grammar.slots import stem
from nsbu_cli.cli.grammar.subjects import Subject, subjects_in_front
from nsbu_cli.rules.sheets.attacks import HP
from nsbu_cli.table.roster import Roster
from nsbu_cli.words.requests import Request, request


def spell_offers(
    caster: Subject, words: Sequence[str], roster: Roster
) -> Iterator[tuple[float, Request, bool]]:
    """Each with how far it is from the line, and whether the line is to be run again after it."""
    from nsbu_cli.rules.book.spells import spells_for  # Only a refused line needs them.

    sheet, said = caster.seats[0].sheet, f" {' '.join(map(stem, words))} "
    named = (subjects_in_front(words[place:], roster) for place in range(len(words)))
    target = next((subject for each in named for subject, _ in each if subject.fit), None)
    told = request("note", text=" ".join([sheet.name, *words]))
    has_own_dice = any(word[0].isdigit() and "d" in word for word in words)
    for name, kind, text in spells_for(sheet):
        if f" {' '.join(map(stem, name.replace('-', ' ').split()))} " not in said or has_own_dice:
            continue
        if kind == "action" and name not in sheet.die_of:
            yield 0.2, request("edit", caster.members[0], attacks={name: text}), bool(target)
        elif kind == "hp" and (target or text[0] == "+"):
            move = request("track", name=HP, amount=text)
            who = target or caster
            move = move.giving(giver=caster.members[0]) if target else move
            one = move._replace(character=who.members[0])
            yield 0.2, move.giving(who=who.members) if who.is_group else one, False
        elif kind == "told":
            yield 0.2, told, False
    if words and stem(words[0]) in ("cast", "use"):
        yield 3, told, False

"""Importing bonuses from PDF forms, including blank and damaged ones."""

import io
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, TextStringObject

from nsbu_cli.common.errors import Refusal
from nsbu_cli.importers.pdf.field_extractor import extract_fields_or_error
from nsbu_cli.importers.pdf.form import read_form_fields
from nsbu_cli.rules.games.definitions import ABILITIES, SKILLS
from tests.support.driver import has
from tests.support.exports import imported, save

ODD_NAMES = {"animal-handling": "Animal", "sleight-of-hand": "SleightofHand"}
FILLED = (
    {"CharacterName": "Ödön (Lucky)", "Initiative": "+0"}
    | {ability.upper(): "10" for ability in ABILITIES}
    | {f"{ability.upper()}mod ": "+0" for ability in ABILITIES}
    | {f"ST {name.title()}": "0" for name in ABILITIES.values()}
    | {ODD_NAMES.get(skill, f"{skill.title()} "): "+0" for skill in SKILLS}
)


def pdf(boxes, *, password=None, cipher="RC4-128", in_parents=False):
    writer = PdfWriter()
    writer.add_blank_page(612, 792)
    for name, value in boxes.items():
        field = {
            NameObject("/T"): TextStringObject(name),
            NameObject("/V"): TextStringObject(value),
        }
        entries = {NameObject("/Parent"): DictionaryObject(field)} if in_parents else field
        writer.add_annotation(0, {"/Subtype": "/Widget"}).update(entries)
    if password is not None:
        writer.encrypt(password, "owner", algorithm=cipher)
    writer.write(content := io.BytesIO())
    return content.getvalue()


def read(**boxes):
    found = read_form_fields(list((FILLED | boxes).items()))
    return found.bonuses, " ".join(each.reason for each in found.issues)


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"in_parents": True},
        {"password": ""},
        *({"password": "", "cipher": f"AES-{bits}"} for bits in (128, 256)),
    ],
)
def test_a_filled_in_sheet(nsbu, shape):
    boxes = {"DEX": "16", "DEXmod ": "+3", "SleightofHand": "+ 5", "Animal": "\N{MINUS SIGN}1"}
    bonuses, warnings = imported(nsbu, pdf(FILLED | boxes | {"ST Wisdom": "4"}, **shape))
    has(bonuses, **{"dex": 3, "sleight-of-hand": 5, "animal-handling": -1, "wis-save": 4})
    assert nsbu.json("show")["name"] == "Ödön (Lucky)"
    assert warnings.splitlines() == [
        "Warning: The import left out hit points, AC and attacks, because nsbu found no hit point "
        "maximum, no AC and no weapon or prepared spell that deals damage in the file.",
        'Try: nsbu edit --hp N --ac N --attack "NAME=+N,1d8+N"',
    ]


@pytest.mark.parametrize(
    ("score_box", "modifier_box", "modifier", "is_doubted"),
    [
        ("+1", "12", 1, False),
        ("1", "12", 1, False),
        ("-1", "8", -1, False),
        ("3", "-4", -4, False),
        ("0", "10", 0, False),
        ("15", "", 2, False),
        ("", "15", 2, False),
        ("+2", "", 2, False),
        ("", "2", 2, False),
        ("3", "", 3, True),
        ("", "8", -1, True),
        ("16", "+2", 2, True),
        ("16 (19)", "+4", 4, True),
        ("strong", "", 0, True),
        ("", "", 0, True),
    ],
)
def test_score_and_modifier_in_either_box(score_box, modifier_box, modifier, is_doubted):
    bonuses, warnings = read(**{"STR": score_box, "STRmod ": modifier_box})
    assert (bonuses["str"], "strength" in warnings) == (modifier, is_doubted)


def test_blank_and_unreadable_boxes_get_their_abilitys_bonus_and_are_named():
    boxes = {"DEX": "14", "DEXmod ": "", "Stealth ": " ", "Acrobatics ": "+4 adv"}
    bonuses, warnings = read(**boxes, Initiative="", Init="+7")
    has(bonuses, stealth=2, acrobatics=2, initiative=7)
    assert "bonus: stealth." in warnings
    assert "'+4 adv'" in warnings


def endless_pdf():
    """Its one page would take pypdf a minute to parse."""
    page = b"<</Type/Page/Annots[%b]>>" % ((b"[%b]" % (b"[1 2 3]" * 1000)) * 2000)
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Count 1/Kids[3 0 R]>>", page]
    content, table = b"%PDF-1.4\n", b"xref\n0 4\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    return content + table + b"trailer<</Root 1 0 R/Size 4>>\nstartxref\n%d\n%%%%EOF" % len(content)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: pdf({}), "a scan or a sheet that was flattened"),
        (lambda: pdf(FILLED, password="pw"), "needs a password"),
        (lambda: pdf(FILLED, password="pw", cipher="AES-256"), "needs a password"),
        (lambda: pdf(FILLED | {f"Box {n}": "" for n in range(10_000)}), "far more"),
        (lambda: pdf({"Income": "12"}), "not a character sheet that nsbu can read"),
        (lambda: pdf(dict.fromkeys(FILLED, "")), "not filled in"),
        (lambda: pdf(FILLED)[:900], "damaged"),
        (endless_pdf, "far more"),
    ],
)
def test_other_pdfs_are_refused_by_their_cause(nsbu, make, cause):
    save(nsbu, make())
    assert cause in nsbu.refused("import export.json")


WHOLE = pdf(FILLED)


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, len(WHOLE) - 1), st.integers(0, 255)), max_size=6))
def test_any_damage_gives_bonuses_or_a_refusal(changes):
    content = bytearray(WHOLE)
    for place, byte in changes:
        content[place] = byte
    fields = extract_fields_or_error(bytes(content))
    with suppress(Refusal):
        assert isinstance(fields, str) or len(read_form_fields(fields).bonuses) == 31


@given(st.dictionaries(st.sampled_from(list(FILLED)), st.text("0123459+-²٣. x", max_size=4)))
def test_anything_in_the_boxes_gives_bonuses_in_range(boxes):
    with suppress(Refusal):
        assert all(abs(bonus) <= 100 for bonus in read(**boxes)[0].values())

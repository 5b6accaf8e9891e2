"""On a small phone, what the table asks for needs no scrolling, and nothing covers the header."""

import pytest
from playwright.sync_api import expect

from tests.web.test_phone import button, open_tab

SMALL = (360, 640)
CONDITIONS = ("Poisoned", "Frightened", "Blinded", "Deafened", "Prone", "Grappled")
# Lists the nodes that are off the screen, clipped or under something else at an edge or the middle.
OBSCURED = """(nodes) => nodes.filter((node) => {
  const {left, right, top, bottom} = node.getBoundingClientRect();
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  const points = [[x, y], [x, top + 2], [x, bottom - 2], [left + 2, y], [right - 2, y]];
  return points.some((point) => !node.contains(document.elementFromPoint(...point)));
}).map((node) => node.textContent)"""


def assert_in_sight(*targets):
    for target in targets:
        expect(target.first).to_be_visible()
        assert target.evaluate_all(OBSCURED) == []


@pytest.fixture
def fight(nsbu):
    nsbu.play("new cleric Sera", "new rogue Pip", "add 2 goblins")
    nsbu.do("turns start --order pip,sera,goblins")
    return nsbu


def test_a_turn_comes_into_sight_and_is_ended(fight, visit):
    phone = visit("Sera", size=SMALL, tab="Story")
    fight.text("next")
    assert_in_sight(button(phone, "End turn"), phone.locator(".order"), button(phone, "Dodge"))
    assert_in_sight(phone.locator("#attacks button"))
    button(phone, "End turn").click()
    expect(phone.locator("#now h2")).to_have_text("Goblin 1's turn")
    expect(button(phone, "End turn")).to_have_count(0)


def test_a_result_leaves_end_turn_in_sight_and_closes_with_the_turn(fight, visit):
    fight.do("next; track hp 0 -c 'goblin 1'")
    phone = visit("Sera", size=SMALL)
    expect(phone.locator(".order s")).to_have_text(["Goblin 1"])
    button(phone, "d100").click()
    button(phone.locator("#bar"), "End turn").click()
    expect(phone.locator("#tray")).to_be_hidden()


def test_the_dying_are_listed_first_and_described_once(fight, visit):
    fight.do("next; track hp 0 -c pip; track hp 3 -c sera")
    fight.play("new fighter Zed", "zed hp 0", "pip hp 1")
    phone = visit("Sera", size=SMALL)
    button(phone, "Use Cure Wounds").click()
    expect(phone.locator(".target").first).to_contain_text("Zed")
    assert phone.locator(".target").first.inner_text().count("dying") == 1


def test_a_call_a_death_save_and_a_rest_need_no_scrolling(fight, visit):
    phone = visit("Sera", size=SMALL)
    button(phone, "d100").click()
    expect(phone.locator("#roll .total")).to_be_visible()
    fight.text("ask sera stealth 12 past the guards")
    assert_in_sight(button(phone, "Roll Stealth"), phone.locator("#call-note"))
    button(phone, "Roll Stealth").click()
    expect(phone.locator("#tray-title")).to_have_text("Stealth")
    fight.do("track hp 0 -c sera; next")
    assert_in_sight(button(phone, "Roll a death save"))
    expect(button(phone, "End turn")).to_have_count(0)
    fight.do("track hp 1 -c sera; turns end; rest short --all")
    assert_in_sight(phone.locator("#now .primary"))
    phone.locator("#now .primary").click()
    expect(phone.locator("#state")).not_to_contain_text("hp 1/")


def test_free_picks_the_fatal_warning_and_the_ending_need_no_scrolling(nsbu, served, visit):
    served.stop()
    served.start("--rules", "classic")
    served.post("join", name="Jo").raise_for_status()
    phone = visit("Jo", size=SMALL)
    assert_in_sight(button(phone, "Pick 3 free abilities"))
    nsbu.do("use jo; roll wits --faces 4,2; injure; injure; injure; ask jo tough 3")
    assert_in_sight(button(phone, "Roll Tough"), phone.locator("#call-note .warning"))
    nsbu.text("end-session --all")
    assert_in_sight(phone.locator("#now h2"), phone.locator("#now li"))


def test_neither_a_notice_nor_the_tray_covers_the_header_or_a_control(fight, visit):
    phone = visit("Sera", size=SMALL)
    phone.clock.install()
    button(phone, "Cast a spell").click()
    fight.do("; ".join(f"gain {name} -c sera" for name in CONDITIONS))
    expect(phone.locator("#state .hurt")).to_have_text(CONDITIONS)
    header = phone.locator(".who, .tokens, #state > *, #notice")
    assert_in_sight(header, phone.locator("#tray-title, #bar button, #tabs button"))
    open_tab(phone, "Roll")
    assert_in_sight(header, phone.locator(".turn"))
    phone.clock.fast_forward(12_000)
    expect(phone.locator("#notice")).to_be_empty()


def test_the_party_shows_health_and_conditions(fight, visit):
    phone = visit("Sera", size=SMALL, tab="Party")
    fight.do("edit pip --hp 20; track hp 5 -c pip; gain Poisoned -c pip; gain Prone -c 'goblin 2'")
    members = phone.locator(".member")
    expect(members.filter(has_text="Pip").locator(".chip")).to_have_text(["hp 5/20", "Poisoned"])
    expect(members.filter(has_text="Goblin 2").locator(".chip")).to_have_text(["Prone"])


def test_all_that_the_phone_loads_is_under_100_kb(vic, visit):
    sizes = visit("Vic").evaluate(
        """performance.getEntries()
          .filter((each) => each.decodedBodySize && !each.name.includes("/api/"))
          .map((each) => each.decodedBodySize)"""
    )
    assert (len(sizes) > 20, sum(sizes) < 100_000) == (True, True), sum(sizes)

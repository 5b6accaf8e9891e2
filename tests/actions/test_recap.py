"""The events that a recap reports for each hero, such as wounds, rescues and purchases."""


def line_of(nsbu, name):
    [line] = [line for line in nsbu.text("recap").splitlines() if line.startswith(f"- **{name}**")]
    return line.partition(": ")[2]


def test_a_fall_a_rescue_a_wound_and_mastery(nsbu):
    nsbu.seat("Nyx", rules="flux", injury="severe", dice={"tech": "d12"})
    nsbu.do("roll tech --faces 12,3; injure; stabilize --consequence 'lost an eye'")
    nsbu.do("consequence limp; consequence bruise; consequence bruise --remove; end-session")
    assert line_of(nsbu, "Nyx").startswith(
        "went down and was saved; has a permanent wound: lost an eye; is wounded: limp; "
        "mastered tech; 1 "
    )


def test_payers_and_buyers_are_listed_though_they_never_rolled(nsbu):
    nsbu.seat("Jack", rules="classic")
    nsbu.seat("Liv", rules="classic", tokens=20)
    nsbu.do("roll wits 3 --faces 1 -c jack; spend-tokens 2 --from liv; spend-tokens 2 --from liv")
    nsbu.do("buy grit -c liv; buy lucky -c liv; undo")
    assert line_of(nsbu, "Liv") == "bought Grit; paid 4 tokens for Jack"


def test_a_fatal_injury_that_a_spend_reversed_is_left_out(nsbu):
    nsbu.seat("Nyx", rules="flux", injury="severe", tokens=9)
    nsbu.do("roll tough --dc 1 --faces 1")
    assert line_of(nsbu, "Nyx") == "went down, and is still down; 1 roll"
    nsbu.do("spend-tokens pass")
    assert line_of(nsbu, "Nyx") == "1 roll"


def test_a_villains_wounds_are_left_out(nsbu):
    nsbu.do("new-character Nyx --rules flux; roll wits; villain Krull; consequence limp -c krull")
    assert "limp" not in nsbu.text("recap")


def test_a_drop_to_zero_hit_points_counts_as_a_rescue_only_if_not_reversed(nsbu):
    nsbu.do("new-character Bo --hp 5 --tokens 2; roll dex-save 3 --damage 7 --faces 2")
    nsbu.do("spend-tokens 2")
    assert line_of(nsbu, "Bo") == "1 roll"
    nsbu.do("track hp -9; track hp +1")
    assert line_of(nsbu, "Bo").startswith("went down and was saved")

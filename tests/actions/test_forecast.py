"""`forecast` plays fights in memory."""

import json

import pytest

from nsbu_cli import Referee
from nsbu_cli.actions.framework.simulation import Simulation
from nsbu_cli.actions.handlers.forecasting import margin_of_error
from nsbu_cli.actions.steps.simulated_fight import SimulatedFight


def seat(nsbu, *lines):
    for line in lines:
        nsbu.text(line)
    return nsbu


@pytest.fixture
def party(nsbu):
    return seat(nsbu, "new-character Brann --like fighter", "new-character Sera --like cleric")


@pytest.fixture
def requests_made(monkeypatch):
    """The requests that the fights perform without a refusal."""
    made, perform = [], Simulation.perform

    def recording(table, asked):
        result = perform(table, asked)
        made.append(asked)
        return result

    monkeypatch.setattr(Simulation, "perform", recording)
    return made


def files_of(nsbu):
    return {path: path.read_bytes() for path in nsbu.folder.rglob("*") if path.is_file()}


def test_a_seed_repeats_and_no_file_changes(party):
    seat(party, "villain goblin --count 3 --away")
    before = files_of(party)
    first, again, other = (
        party.json(f"forecast --who goblins --fights 6 --seed {n}") for n in "112"
    )
    assert first == again != other
    assert (first["fights"], len(first["villains"])) == (6, 3)
    assert Referee(party.folder).forecast(who="goblins", fights=6, seed=1).as_json() == first
    assert files_of(party) == before


def test_an_easy_fight_is_won_and_the_unused_is_named(party):
    text = seat(party, "villain rat").text("forecast --fights 4 --seed 1")
    assert "The heroes win     100%" in text
    assert "A hero drops         0%" in text
    assert "The forecast left out Guidance, Bless and Hold Person for Sera." in text


def test_a_dragon_wins_with_its_breath_and_legendary_actions(party, requests_made):
    result = seat(party, "villain 'adult red dragon'").json("forecast --fights 6 --seed 1")
    assert (result["win"], result["drop"]) == (0, 1)
    assert result["death"] > 0
    assert "legendary" in {each.action for each in requests_made}
    assert "fire-breath" in {each.values.get("check") for each in requests_made}
    assert "refused" not in json.dumps(result["unused"])


def test_heroes_save_heal_cast_and_spend(party, requests_made):
    result = seat(party, "villain ghoul --count 3").json("forecast --fights 8 --seed 1")
    assert {"invoke", "cast", "spend"} <= {each.action for each in requests_made}
    assert {"con-save", "death-save"} <= {each.values.get("check") for each in requests_made}
    assert result["blow_ups"] > 0
    assert "refused" not in json.dumps(result["unused"])


def test_sneak_attack_and_legendary_resistance_are_used(party, requests_made):
    seat(party, "new-character Pip --like rogue", "villain ogre --like ogre --hp 300")
    seat(party, "edit -c brann --attack roar=wis-save,30,9d6")
    sheet = party.folder / "ogre.json"
    resistant = {"features": {"legendary_resistance": 1}, "attacks": {}, "multiattack": []}
    sheet.write_text(json.dumps(json.loads(sheet.read_text()) | resistant))
    party.json("forecast --fights 1 --seed 1")
    assert [each.action for each in requests_made].count("legendary_resistance") == 1
    assert any("Sneak Attack" in each.values.get("effects", ()) for each in requests_made)


def test_a_fight_without_attacks_is_unfinished(nsbu):
    seat(nsbu, "new-character Vic --hp 5 --ac 9", "villain Statue --hp 5 --ac 9")
    result = nsbu.json("forecast --fights 1")
    assert (result["unfinished"], result["win"], result["rounds"]) == (1, 0, 30)


def test_ctrl_c_gives_the_result_so_far(party, monkeypatch):
    seat(party, "villain rat")
    fights, play = iter([True, True]), SimulatedFight.play

    def interrupted(fight):
        if not next(fights, False):
            raise KeyboardInterrupt
        return play(fight)

    monkeypatch.setattr(SimulatedFight, "play", interrupted)
    assert "Stopped after 2 fights." in party.text("forecast")
    fights = iter([True])
    with pytest.raises(KeyboardInterrupt):
        Referee(party.folder).forecast()


def test_the_preview_plays_no_fight(party, requests_made):
    text = seat(party, "villain rat").text("explain how hard is this fight")
    assert "Forecasts the fight" in text
    assert not requests_made


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([], "", "no villains"),
        (["villain rat --away"], "", "forecast --who"),
        (["villain Krull"], "", "needs the hit points of Krull"),
        (["villain Krull --hp 9"], "", "needs the AC of Krull"),
        (["villain rat", "new-character Ana --rules flux"], "", "Ana plays flux"),
        (["villain rat", "away --who heroes"], "", "no heroes"),
        (["villain rat"], "--who brann", "only villains"),
        (["villain rat"], "--fights 0", "number of fights"),
    ],
)
def test_refusals(party, lines, options, message):
    assert message in seat(party, *lines).refused(f"forecast {options}")


@pytest.mark.parametrize(("share", "margin"), [(0.5, 0.0962), (0, 0.0370), (1, 0.0370)])
def test_the_margin_is_wilsons(share, margin):
    assert margin_of_error(share, 100) == pytest.approx(margin, abs=1e-4)

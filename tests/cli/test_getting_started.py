"""What a new user sees first: help, the first commands and the status bar."""

import pytest

from nsbu_cli.cli.prompt.status_bar import build_bar_content
from nsbu_cli.cli.prompt.welcome import starter_examples
from nsbu_cli.cli.state import CliState
from nsbu_cli.rules.games.definitions import GAMES
from nsbu_cli.storage.transactions import Table


def bar(nsbu, width=60):
    return build_bar_content(
        "", Table(nsbu.folder), CliState(at_prompt=True), width
    ).status.splitlines()


def test_a_pipe_gets_the_help(nsbu):
    assert nsbu.process("").out.startswith("Usage: nsbu")


@pytest.mark.parametrize("game", GAMES)
def test_the_first_lines_work_in_every_game(nsbu, game):
    hero, roll, serve = starter_examples(GAMES[game])
    answers = nsbu.play(game, hero, roll, f"explain {serve}")
    assert (answers[1]["rules"], answers[2]["character"]) == (game, "Jen")
    assert "lan" in answers[3]["heard"]


def test_a_hero_named_like_a_game_is_selected_by_that_name(nsbu):
    nsbu.play("hero Flux", "hero Jen", "flux")
    assert (nsbu.json("party")["active"], nsbu.json("game")["game"]) == ("Flux", "5e")


def test_a_new_hero_is_one_line(nsbu):
    printed = nsbu.text("play", typed="game classic\nhero Jen\nhero Vic die drive=d8")
    assert printed.splitlines()[1:] == [
        "Jen · classic · 0 turbo tokens · all dice d4",
        "Vic · classic · 0 turbo tokens · drive d8 · other dice d4",
    ]


def test_a_total_in_the_turn_order_is_not_part_of_a_name(nsbu):
    nsbu.do(
        "new-character Sera; villain Imp --count 2 --hp 3; roll initiative --faces 1 -c 'imp 1'"
    )
    nsbu.do("roll initiative --faces 3 -c sera; roll initiative --faces 2 -c 'imp 2'; turns start")
    nsbu.text("track hp 0 -c 'imp 1'")
    assert nsbu.text("turns").splitlines()[1] == "  ▶ Sera (3) → Imp 2 (2) → Imp 1 (skipped)"


def test_the_bar_has_everyones_health_from_the_current_turn_on(nsbu):
    nsbu.seat("Nyx", rules="flux", injury="mild", stress=2)
    nsbu.do(
        "new-character Sera --rules 5e --hp 9; villain Imp --rules 5e --hp 7; track hp 0 -c sera"
    )
    assert "Imp" not in "".join(bar(nsbu))
    nsbu.do("turns start --order sera,imp,nyx; next")
    assert bar(nsbu)[:2] == ["Round 1 · Imp's turn", "Imp: 7/7 · Nyx: mild, 2 stress · Sera: 0/9"]


def test_the_bar_counts_those_who_do_not_fit(nsbu):
    nsbu.do("villain Goblin --count 30; turns start")
    rows = bar(nsbu)[1:4]
    assert rows[-1].endswith(f" · {30 - ''.join(rows).count('Goblin')} more")
    assert max(map(len, rows)) <= 60


@pytest.mark.parametrize("game", ["classic", "flux"])
def test_a_villain_gets_no_advice_about_tokens_or_wounds(nsbu, game):
    lines = [f"game {game}", "villain Krull", *["krull tough dc 30 faces 1"] * 2, "injure krull"]
    printed = nsbu.text(
        "play", typed="\n".join([*lines, "krull wits +30 dc 3 faces 2", "injure krull"])
    )
    assert "Krull is down." in printed
    assert [w for w in ("Name the", "cost double", "first aid", "a token") if w in printed] == []

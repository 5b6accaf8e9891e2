"""A line that asks for secrecy either makes a secret roll or is refused."""

import pytest

from nsbu_cli.actions.framework.context import Actor
from nsbu_cli.actions.framework.dispatch import perform
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import request
from nsbu_cli.storage.transactions import Table

ASKINGS = [
    *("gm only", "GM-only", "for the DM's eyes only", "privately", "in private", "hidden"),
    *("hide it", "for my eyes only", "don't tell the players", "don\u2019t show players"),
    *("blind", "whisper", "secret roll", "keep it secret", "behind the screen", "secretly"),
    *("hush hush", "under the table", "on the sly"),
]
UNSURE = [
    *("stays hidden", "hidden door ahead", "not gm only", "players must not see", "privatly"),
    *("don't let them see", "without telling anyone", "quietly", "an unseen hidden one"),
    *("keep the result from her", "so she doesn't know", "unbeknownst to her"),
]


def played(nsbu, line):
    """Return the line's log entry (None if it is refused) and its answer."""
    [answer] = nsbu.play(line)
    roster = Table(nsbu.folder).read()
    return roster.log.entry_at(0) if roster.log_index.offset else None, answer


@pytest.mark.parametrize("asking", ASKINGS)
@pytest.mark.parametrize(
    "line", ["stealth 15 {}", "stealth 15 {} adv", "stealth 15 past the guards, {}", "d20 {}"]
)
def test_a_secrecy_phrase_hides_the_roll(vic, line, asking):
    entry, answer = played(vic, line.format(asking))
    assert entry, answer
    assert entry.is_secret
    assert answer.get("note") == ("past the guards" if "guards" in line else None)
    assert "label" not in answer or "stealth" in line


@pytest.mark.parametrize("asking", ASKINGS)
@pytest.mark.parametrize(
    "line", ["stealth 15 creeps by {} past guards", "vic roll d20 fire {} bolt"]
)
def test_a_secrecy_phrase_inside_a_note_never_gives_a_public_roll(vic, line, asking):
    entry, _ = played(vic, line.format(asking))
    assert entry is None or entry.is_secret


@pytest.mark.parametrize("words", UNSURE)
@pytest.mark.parametrize("start", ["stealth 15", "d20"])
def test_ambiguous_secrecy_is_refused(vic, start, words):
    entry, answer = played(vic, f"{start} {words}")
    assert entry is None
    assert "asks for secrecy" in str(answer)


@pytest.mark.parametrize(
    "words", ['"gm only"', '"stays hidden"', "finds the hidden door", "moves quietly on"]
)
@pytest.mark.parametrize(("start", "key"), [("stealth 15", "note"), ("vic roll d20", "label")])
def test_narrative_text_is_not_read_as_a_secrecy_phrase(vic, start, key, words):
    entry, answer = played(vic, f"{start} {words}")
    assert (entry.is_secret, answer[key]) == (False, words.strip('"'))


def test_a_dice_label_can_make_the_roll_secret(vic):
    assert vic.json(["dice", "d20[gm only]"])["secret"]


def test_a_player_cannot_hide_dice(vic):
    with pytest.raises(Refusal, match="Only the GM"):
        perform(request("dice", "Vic", expression="d20 gm only"), vic.folder, Actor.PLAYER)

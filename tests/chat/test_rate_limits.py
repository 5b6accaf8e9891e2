"""The sender keeps each service's rate limit. Its clock moves only when it sleeps."""

from types import SimpleNamespace

import pytest

from nsbu_cli import Referee
from nsbu_cli.chat.outbox import Outbox
from nsbu_cli.chat.sender import Sender
from nsbu_cli.chat.sender_launcher import launch_sender
from tests.chat.helpers import notes, warnings_of

START = 1_000_000
SLACK = "/services/T0/B0/abc"


class Clock:
    def __init__(self):
        self.now = START
        self.while_asleep = lambda: None

    def time(self):
        return self.now

    monotonic = time

    def sleep(self, seconds):
        self.while_asleep()
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr("nsbu_cli.chat.sender.time", clock)
    return clock


@pytest.fixture
def senders(start_with, clock, vic):
    def run(*_, **__):
        Sender(Outbox(vic.folder).file).run()
        return SimpleNamespace(poll=lambda: 0, wait=lambda: 0)

    start_with(run)


@pytest.fixture
def times(chat, clock):
    """When each request arrives."""
    times = []
    chat.meanwhile += [lambda: times.append(clock.now - START)] * 99
    return times


def post_backlog(nsbu, texts):
    for text in texts[:-1]:
        Referee(nsbu.folder).note(text)
    assert warnings_of(nsbu, ["note", texts[-1]]) == []


def limit(remaining, reset_after):
    return {"X-RateLimit-Remaining": str(remaining), "X-RateLimit-Reset-After": str(reset_after)}


@pytest.mark.parametrize(("path", "expected"), [(SLACK, [0, 1, 2, 3]), ("/hooks/abc", [0] * 4)])
def test_only_slack_gets_a_backlog_at_one_message_a_second(vic, chat, times, path, expected):
    vic.text(["share", chat.base + path])
    post_backlog(vic, "ABCD")
    assert (times, [text.strip("🎬 *") for text in chat.texts]) == (expected, [*"ABCD"])


def test_the_pace_holds_across_commands_and_sharing_again(vic, chat, clock, times):
    for idle in (0, 0.25, 10):
        clock.now += idle
        vic.text(["share", chat.base + SLACK])
        vic.text("note A")
    assert times == [0, 1, 11]


@pytest.mark.parametrize("status", [400, 413])
def test_a_refused_request_counts_toward_the_limit(vic, chat, times, status):
    vic.text(["share", chat.base + SLACK])
    chat.next_answers.append((status, {}))
    vic.text("note A")
    vic.text("note B")
    assert times[:2] == [0, 1]


def test_a_clock_that_is_put_back_holds_nothing_up(vic, chat, clock, times):
    vic.text(["share", chat.base + SLACK])
    vic.text("note A")
    clock.now -= 3600
    vic.text(["share", chat.base + SLACK])
    post_backlog(vic, "BC")
    assert times == [0, -3600, -3599]


def test_no_second_sender_starts_between_paced_messages(vic, chat, clock, start_with):
    vic.text(["share", chat.base + SLACK])
    launched = []

    def launch():
        start_with(lambda *_, **__: pytest.fail("A second sender was started."))
        launched.append(launch_sender(Outbox(vic.folder).file))

    clock.while_asleep = launch
    post_backlog(vic, "AB")
    assert launched == [None]


def test_a_note_undone_while_it_waits_its_turn_is_not_posted(vic, chat, clock):
    vic.text(["share", chat.base + SLACK])
    undos = [Referee(vic.folder).undo]
    clock.while_asleep = lambda: undos and undos.pop()()
    post_backlog(vic, "AB")
    assert chat.texts == ["🎬 *A*"]


@pytest.mark.parametrize("window", [1.5, 30])
def test_discord_gets_a_burst_and_then_nothing_until_its_limit_resets(vic, chat, times, window):
    chat.rate_limit = lambda: limit(3 - times.count(times[-1]), window)
    post_backlog(vic, "ABCDEFG")
    assert times == [0] * 3 + [window] * 3 + [2 * window]
    assert chat.texts == notes(*"ABCDEFG")


def test_discords_edits_are_paced_too(vic, chat, times):
    chat.rate_limit = lambda: limit(0, 2)
    vic.do("roll dex 3 --faces 1; verdict pass; verdict fail")
    assert (times, len(chat.texts)) == ([0, 2, 4], 1)


def test_another_webhook_does_not_wait_for_the_limit_of_the_last(vic, chat, times):
    chat.rate_limit = lambda: limit(0, 30)
    vic.text("note A")
    vic.text(["share", chat.base + SLACK])
    vic.text("note B")
    assert times == [0, 0]


@pytest.mark.parametrize(("header", "wait"), [("soon", 5), ("1e9", 3600), ("-4", 0.05)])
def test_a_bad_reset_header_gives_a_bounded_wait(vic, chat, times, header, wait, monkeypatch):
    monkeypatch.setattr("nsbu_cli.chat.sender._POLL_SECONDS", 600)
    chat.rate_limit = lambda: limit(0, header)
    post_backlog(vic, "AB")
    assert times == pytest.approx([0, wait])

"""Whatever a chat answers, nothing is lost, and the user learns why and what to do."""

import shutil
import ssl
import subprocess

import pytest

from nsbu_cli import Referee
from nsbu_cli.chat.outbox import Outbox
from nsbu_cli.chat.queued_posts import QueuedPost
from nsbu_cli.chat.sender import RETRY_SECONDS, Sender
from tests.chat.helpers import notes, stored, warnings_of
from tests.support.discord import TOKEN
from tests.support.driver import has

GONE = [
    (404, {"code": 10015, "message": "Unknown Webhook"}),
    (401, {"code": 50027, "message": "Invalid Webhook Token"}),
]
FORUM = "Webhooks posted to forum channels must have a thread_name or thread_id"


def rests_of_a_sender(nsbu):
    """Runs a sender to completion, with its sleeps skipped."""
    rests = []

    class Tireless(Sender):
        def _wait_before_retry(self, seconds):
            rests.append(seconds)
            with self._file.editing() as hook:
                hook.not_before = 0
            return True

    Tireless(Outbox(nsbu.folder).file).run()
    return [rest for rest in rests if rest]


@pytest.mark.parametrize(
    "answer",
    [
        (500, {}),
        (408, {}),
        (302, {}),
        (403, {"code": 40333, "message": "internal network error"}),
        (403, b"<html>Blocked</html>"),
        (404, b"<html>Not found</html>"),
        (400, {"code": 50035, "errors": {"thread_id": {}}}),
        (400, [1, 2]),
    ],
)
def test_what_could_not_be_sent_goes_later_in_order(vic, chat, answer):
    chat.next_answers += [answer] * 3
    [warning] = warnings_of(vic, "note One")
    assert (f"status {answer[0]}" in warning, "html" in warning) == (True, False)
    assert warnings_of(vic, "note Two") == [warning]
    has(vic.json("share"), shared=True, waiting=2, trouble=warning.removeprefix("Warning: "))
    assert warnings_of(vic, "note Three") == []
    assert chat.texts == notes("One", "Two", "Three")
    has(vic.json("share"), shared=True, waiting=0, trouble=None)


@pytest.mark.parametrize("status", [403, 408, 503])
def test_passing_trouble_needs_no_further_command(vic, chat, status):
    chat.next_answers += [(status, {})] * 4
    vic.text("note One")
    vic.text("note Two")
    chat.meanwhile += [lambda: None] * 3 + [lambda: chat.next_answers.append((status, {}))]
    assert rests_of_a_sender(vic) == [2, 4, 2]
    assert chat.texts == notes("One", "Two")


@pytest.mark.parametrize(
    ("answer", "rests"),
    [
        ((500, {}), [*RETRY_SECONDS]),
        ((429, {"retry_after": 7}), [7] * len(RETRY_SECONDS)),
        ((429, {"retry_after": 1e9}), [3600] * len(RETRY_SECONDS)),
        ((429, {}), [5] * len(RETRY_SECONDS)),
        ((400, {}), []),
    ],
)
def test_a_sender_gives_up_and_the_message_is_kept(vic, chat, answer, rests):
    chat.next_answers += [(400, {})] + [answer] * 50
    vic.text("note One")
    assert rests_of_a_sender(vic) == rests
    assert (len(stored(vic)["queue"]), bool(stored(vic)["trouble"])) == (1, True)


def test_a_chat_that_is_down(vic, chat):
    chat.shutdown()
    chat.server_close()
    [warning] = warnings_of(vic, "roll dex")
    assert "cannot be reached." in warning
    vic.text("undo")
    has(vic.json("share"), shared=True, waiting=1)


def test_a_chat_that_never_answers(vic, chat, monkeypatch):
    monkeypatch.setattr("nsbu_cli.chat.services.REQUEST_SECONDS", 0.05)
    chat.awake.clear()
    [warning] = warnings_of(vic, "roll dex")
    assert "did not answer" in warning
    assert len(vic.json("log")["entries"]) == len(stored(vic)["queue"]) == 1


def test_a_message_that_may_have_arrived_is_marked_as_a_repeat(vic, chat):
    chat.next_answers.append((None, None))
    vic.text("note One")
    vic.text("note Two")
    assert ["Sent again" in text for text in chat.texts] == [True, False]


def test_a_repeat_with_no_room_for_the_mark_still_goes(vic, chat):
    box, longest = Outbox(vic.folder), "x" * 2000
    with box.file.editing() as hook:
        hook.queue.append(QueuedPost.from_recap(lambda _: longest))
    chat.next_answers.append((None, None))
    vic.text("share")
    vic.text("share")
    assert chat.texts == [longest]


def test_a_pause_may_be_given_in_a_header(vic, chat):
    chat.next_answers.append((429, b"", {"Retry-After": "300"}))
    [warning] = warnings_of(vic, "note One")
    assert "limiting how fast" in warning


def test_a_short_pause_is_waited_out_and_a_long_one_kept(vic, chat):
    chat.next_answers.append((429, {"retry_after": 0.05}))
    assert (warnings_of(vic, "note One"), len(chat.texts)) == ([], 1)
    chat.next_answers.append((429, {"retry_after": 300}))
    assert len(warnings_of(vic, "note Two")) == len(warnings_of(vic, "note Three")) == 1
    vic.text(["share", chat.url])
    assert len(chat.requests) == 3


def test_a_pause_of_seconds_is_no_trouble(vic, chat):
    chat.next_answers.append((429, {"retry_after": 30}))
    assert warnings_of(vic, "note One") == []


@pytest.mark.parametrize("answer", GONE)
def test_a_webhook_that_is_gone_is_left_alone_and_the_next_gets_what_waited(vic, chat, answer):
    chat.next_answers.append(answer)
    [warning] = warnings_of(vic, "note One")
    assert answer[1]["message"] in warning
    assert warnings_of(vic, "note Two") == []
    assert "not shared with a chat" in vic.refused("recap --share")
    has(vic.json("share"), shared=False, waiting=2)
    assert len(chat.requests) == 1
    has(vic.json(["share", f"{chat.url}?thread_id=5"]), shared=True, waiting=0)
    assert chat.texts == notes("One", "Two")


def test_what_waited_is_worded_for_the_service_that_gets_it(vic, chat):
    chat.next_answers += [(500, {})] * 2
    vic.text(["note", "<!channel>"])
    vic.text("recap --share")
    vic.text(["share", f"{chat.base}/services/T0/B0/abc"])
    assert ["&lt;!channel&gt;" in text for text in chat.texts] == [True, True]


def test_only_the_same_webhook_is_asked_to_edit_its_messages(vic, chat):
    vic.text("roll dex 3 --faces 1")
    for url, ruling in ((chat.url, "pass"), (f"{chat.url}?thread_id=5", "fail")):
        vic.text(["share", url])
        vic.text(["verdict", ruling])
    assert [method for method, _ in chat.requests] == ["POST", "PATCH", "POST"]


def test_sharing_again_keeps_what_was_not_yet_queued(vic, chat):
    Referee(vic.folder).note("One")
    vic.text(["share", f"{chat.url}?thread_id=5"])
    assert chat.texts == notes("One")


def test_off_drops_what_waited(vic, chat):
    chat.next_answers.append((500, {}))
    for line in ("note One", "share --off", "note Two", ["share", chat.url], "note Three"):
        vic.text(line)
    assert chat.texts == notes("Three")


@pytest.mark.parametrize("answer", GONE)
def test_a_deleted_webhook_is_not_shared(vic, chat, answer):
    chat.check_answer = answer
    before = stored(vic)
    message = vic.refused(["share", f"{chat.url}?thread_id=5"])
    assert (answer[1]["message"] in message, "new webhook" in message) == (True, True)
    assert (stored(vic), TOKEN in message) == (before, False)


@pytest.mark.parametrize("status", [400, 403, 500])
def test_a_webhook_that_cannot_be_checked_is_shared_with_a_warning(vic, chat, status):
    chat.check_answer = status, {}
    [warning] = warnings_of(vic, ["share", f"{chat.url}?thread_id=5"])
    assert "could not be checked" in warning
    vic.text("note One")
    assert chat.requests == [("POST", {"thread_id": ["5"], "wait": ["true"]})]


@pytest.mark.parametrize(("code", "reason"), [(220001, FORUM), (10003, "Unknown Channel")])
def test_a_forum_says_what_it_needs_and_then_gets_everything(vic, chat, code, reason):
    chat.next_answers.append((400, {"code": code, "message": reason}))
    [warning] = warnings_of(vic, "note One")
    assert (reason in warning, "?thread_id=ID" in warning) == (True, True)
    assert warnings_of(vic, ["share", f"{chat.url}?thread_id=5"]) == []
    assert chat.texts == notes("One")


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ((400, {"message": f"Invalid webhook {TOKEN}.\x1b[2J"}), r"Invalid webhook ….\x1b[2J"),
        ((401, {"error": "Who are you?"}), "Who are you?"),
        ((410, b"channel_is_archived"), "channel_is_archived"),
    ],
)
def test_another_service_gives_its_reason_and_loses_nothing(vic, chat, answer, reason):
    vic.text(["share", f"{chat.base}/hooks/{TOKEN}"])
    chat.next_answers.append(answer)
    [warning] = warnings_of(vic, "note One")
    assert (f'"{reason}"' in warning, "share another" in warning) == (True, True)
    vic.text("note Two")
    assert chat.texts == notes("One", "Two")


@pytest.mark.parametrize(
    "answer",
    [
        (400, {"code": 200000, "message": "No."}),
        (400, {"code": 50035, "message": "No.", "errors": {"content": {}}}),
        (413, {"message": "No."}),
    ],
)
def test_a_message_that_will_never_be_taken_is_named_and_holds_up_no_other(vic, chat, answer):
    chat.next_answers.append(answer)
    [warning] = warnings_of(vic, "note Rude")
    assert ("Rude" in warning, '"No."' in warning) == (True, True)
    assert (warnings_of(vic, "note Polite"), chat.texts) == ([], notes("Polite"))


def test_off_during_a_request_is_the_end(vic, chat):
    chat.next_answers += [(500, {})]
    vic.text("note One")
    chat.meanwhile.append(Outbox(vic.folder).stop)
    vic.text("note Two")
    assert (chat.texts, stored(vic)) == (notes("One"), None)


@pytest.mark.parametrize("answer", [GONE[0], (200, {"id": "99"})])
def test_an_old_webhooks_late_answer_is_not_taken_for_the_new_ones(vic, chat, answer):
    chat.next_answers += [(500, {}), answer]
    vic.text("roll dex 3 --faces 1")
    chat.meanwhile.append(lambda: Outbox(vic.folder).start(f"{chat.url}?thread_id=5"))
    vic.text("note One")
    assert chat.requests[-1][1]["thread_id"] == ["5"]
    assert "99" not in [message["id"] for message in stored(vic)["messages"]]
    has(vic.json("share"), shared=True, waiting=0)


def test_sharing_afresh_during_a_request_loses_nothing(vic, chat):
    def share_afresh():
        box = Outbox(vic.folder)
        box.stop()
        box.start(chat.url)
        Referee(vic.folder).note("Two")
        box.queue_new_entries()

    chat.meanwhile.append(share_afresh)
    vic.text("note One")
    assert chat.texts == notes("One", "Two")


@pytest.mark.parametrize(
    ("status", "code", "state"), [(400, 50083, "archived"), (403, 160005, "locked")]
)
def test_a_closed_thread_is_named_with_the_way_out(vic, chat, status, code, state):
    chat.next_answers.append((status, {"code": code}))
    [warning] = warnings_of(vic, "note One")
    assert (f"thread is {state}" in warning, "Open the thread" in warning) == (True, True)
    vic.text("share")
    assert chat.texts == notes("One")


def test_an_edit_in_an_archived_thread_is_posted_anew(vic, chat):
    vic.text("roll dex 3 --faces 1")
    chat.next_answers.append((400, {"code": 50083}))
    assert warnings_of(vic, "verdict pass") == []
    assert ["✅ pass" in text for text in chat.texts] == [False, True]


def test_a_refusal_after_no_answer_leaves_the_mark(vic, chat):
    chat.next_answers += [(None, None), (500, {})]
    vic.do("note One; share; share")
    assert ["Sent again" in text for text in chat.texts] == [True]


@pytest.mark.skipif(not shutil.which("openssl"), reason="it makes the certificate")
def test_a_certificate_that_is_not_trusted(vic, chat, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=chat"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    settings = tmp_path / "openssl.cnf"  # Not every openssl comes with its own.
    settings.write_text("[req]\ndistinguished_name = name\n[name]\n")
    subprocess.run([*make.split(), *names, "-config", settings], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    chat.socket = context.wrap_socket(chat.socket, server_side=True)
    for line in (["share", chat.url.replace("http:", "https:")], "note One"):
        [warning] = warnings_of(vic, line)
        assert "certificate is not trusted (self" in warning
        assert ("SSL_CERT_FILE" in warning, "cannot be" in warning) == (True, False)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    vic.text("share")
    assert chat.texts == notes("One")

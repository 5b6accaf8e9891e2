"""Helpers for the chat tests."""

from nsbu_cli.storage.private_files import WEBHOOK_FILE, PrivateFile
from tests.support.discord import TOKEN


def warnings_of(nsbu, line):
    """Returns a command's warnings, and checks that it succeeds without printing the URL."""
    result = nsbu.run(line)
    assert (result.status, bool(result.out), TOKEN in result.out + result.err) == (0, True, False)
    return result.err.splitlines()


def notes(*texts):
    return [f"🎬 **{text}**" for text in texts]


def stored(nsbu):
    return PrivateFile(nsbu.folder, WEBHOOK_FILE).read()

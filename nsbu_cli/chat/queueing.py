"""Queues new log entries as posts, and withholds those that are undone before being sent."""

from pathlib import Path

from nsbu_cli.actions.players.player_view import public_entry
from nsbu_cli.chat.queued_posts import RECAP_COMMAND, QueuedPost
from nsbu_cli.chat.webhook_state import WebhookState
from nsbu_cli.storage.journal.log_entry import LoggedCommand
from nsbu_cli.storage.log_follower import LogFollower

_MAX_STORED_MESSAGES = 60  # In addition to those that undo and redo can still change.
_RECAP_DROPPED_NOTICE = (
    "A recap that waited for the chat is dropped, since it may tell of what was undone. "
    "Share the recap again."
)


def queue_new_posts(hook: WebhookState, folder: Path) -> bool:
    """Queue what is new in the log. True if there was any."""
    hook.folder = str(folder.absolute())
    seen = filter(None, map(public_entry, hook.bookmark.read_new_entries(folder)))
    fresh = [*filter(None, map(QueuedPost.from_entry, seen))]
    for news in fresh:
        # Always queue an undo, since its target may be in flight right now.
        hook.queue.append(news)
        if news.target and news.is_retraction:
            _withhold_undone_posts(hook, news.target)
        elif news.target and news.command == LoggedCommand.REDO:
            hook.queue += hook.withheld.pop(news.target, [])
    if fresh:
        _prune_old_messages(hook, folder)
    return bool(fresh)


def _withhold_undone_posts(hook: WebhookState, slip: str) -> None:
    """Withhold an undone post, and later ones that would reveal it: recaps and spends."""
    start = next((place for place, news in enumerate(hook.queue) if news.id == slip), 0)
    earlier, later = hook.queue[:start], hook.queue[start:]
    whos = later[0].character_ids if later[0].id == slip else set()
    is_undone = {news.target: news.command == LoggedCommand.UNDO for news in later}
    sequels = {
        news.id for news in later[1:] if news.character_ids & whos and is_undone.get(news.id)
    }
    hook.queue = earlier
    for news in later:
        if news.id == slip or sequels & {news.id, news.target}:
            hook.withheld.setdefault(slip, []).append(news)
        elif news.command == RECAP_COMMAND:
            hook.notices.append(_RECAP_DROPPED_NOTICE)
        else:
            hook.queue.append(news)


def _prune_old_messages(hook: WebhookState, folder: Path) -> None:
    if (reversible := LogFollower(folder).reversible_ids) is None:
        return
    hook.withheld = {slip: held for slip, held in hook.withheld.items() if slip in reversible}
    reversible |= {news.target for news in hook.queue if news.target}
    hook.messages[:-_MAX_STORED_MESSAGES] = [
        message
        for message in hook.messages[:-_MAX_STORED_MESSAGES]
        if reversible.intersection(message.entry_ids)
    ]

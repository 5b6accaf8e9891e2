"""Queues new log entries as posts, and withholds those that are undone before being sent."""

from pathlib import Path

from nsbu_cli.actions.players.player_view import public_entry
from nsbu_cli.chat.queued_posts import RECAP_COMMAND, QueuedPost
from nsbu_cli.chat.webhook_state import WebhookState
from nsbu_cli.storage.journal.log_entry import LoggedCommand
from nsbu_cli.storage.log_follower import LogFollower

_MAX_STORED_MESSAGES = 60  # In addition to those that undo and redo can still change.
_RECAP_DROPPED_NOTICE = (
    "An unsent recap was cancelled, since it may include what was undone. Share the recap again."
)


def queue_new_posts(hook: WebhookState, folder: Path) -> bool:
    """Queue what is new in the log. True if there was any."""
    hook.folder = str(folder.absolute())
    public_entries = filter(None, map(public_entry, hook.bookmark.read_new_entries(folder)))
    fresh = [*filter(None, map(QueuedPost.from_entry, public_entries))]
    for post in fresh:
        # Always queue an undo, since its target may be in flight right now.
        hook.queue.append(post)
        if post.target and post.is_retraction:
            _withhold_undone_posts(hook, post.target)
        elif post.target and post.command == LoggedCommand.REDO:
            hook.queue += hook.withheld.pop(post.target, [])
    if fresh:
        _prune_old_messages(hook, folder)
    return bool(fresh)


def _withhold_undone_posts(hook: WebhookState, undone_id: str) -> None:
    """Withhold an undone post, and later ones that would reveal it: recaps and spends."""
    start = next((place for place, post in enumerate(hook.queue) if post.id == undone_id), 0)
    earlier, later = hook.queue[:start], hook.queue[start:]
    character_ids = later[0].character_ids if later[0].id == undone_id else set()
    is_undone = {post.target: post.command == LoggedCommand.UNDO for post in later}
    about_same = (post.id for post in later[1:] if post.character_ids & character_ids)
    dependent_ids = set(filter(is_undone.get, about_same))
    hook.queue = earlier
    for post in later:
        if post.id == undone_id or dependent_ids & {post.id, post.target}:
            hook.withheld.setdefault(undone_id, []).append(post)
        elif post.command == RECAP_COMMAND:
            hook.notices.append(_RECAP_DROPPED_NOTICE)
        else:
            hook.queue.append(post)


def _prune_old_messages(hook: WebhookState, folder: Path) -> None:
    if (reversible := LogFollower(folder).reversible_ids) is None:
        return
    hook.withheld = {entry: held for entry, held in hook.withheld.items() if entry in reversible}
    reversible |= {post.target for post in hook.queue if post.target}
    older, recent = hook.messages[:-_MAX_STORED_MESSAGES], hook.messages[-_MAX_STORED_MESSAGES:]
    hook.messages = [each for each in older if reversible.intersection(each.entry_ids)] + recent

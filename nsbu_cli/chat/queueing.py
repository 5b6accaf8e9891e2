"""From the log to the queue, and out of it again for what is undone before the chat has it."""

from pathlib import Path

from nsbu_cli.actions.players.player_view import seen_entry
from nsbu_cli.chat.queued_posts import RECAP, News
from nsbu_cli.chat.webhook_state import Webhook
from nsbu_cli.storage.journal.log_entry import Logged
from nsbu_cli.storage.log_follower import Follower

_MESSAGES_KEPT = 60  # Besides all that undo and redo can reach.
_RECAP_DROPPED = (
    "A recap that waited for the chat is dropped, since it may tell of what was undone. "
    "Share the recap again."
)


def queue_news(hook: Webhook, folder: Path) -> bool:
    """Queue what is new in the log. True if there was any."""
    hook.folder = str(folder.absolute())
    seen = filter(None, map(seen_entry, hook.bookmark.advance(folder)))
    fresh = [*filter(None, map(News.of_entry, seen))]
    for news in fresh:
        # An undo is queued in any case, since its target may be on the way at this moment.
        hook.queue.append(news)
        if news.target and news.takes_back_a_slip:
            _withhold(hook, news.target)
        elif news.target and news.command == Logged.REDO:
            hook.queue += hook.withheld.pop(news.target, [])
    if fresh:
        _forget_what_is_settled(hook, folder)
    return bool(fresh)


def _withhold(hook: Webhook, slip: str) -> None:
    """With all that would repeat it: a recap, or a spend on a revealed roll."""
    start = next((place for place, news in enumerate(hook.queue) if news.id == slip), 0)
    earlier, later = hook.queue[:start], hook.queue[start:]
    whos = later[0].whos if later[0].id == slip else set()
    is_undone = {news.target: news.command == Logged.UNDO for news in later}
    sequels = {news.id for news in later[1:] if news.whos & whos and is_undone.get(news.id)}
    hook.queue = earlier
    for news in later:
        if news.id == slip or sequels & {news.id, news.target}:
            hook.withheld.setdefault(slip, []).append(news)
        elif news.command == RECAP:
            hook.notices.append(_RECAP_DROPPED)
        else:
            hook.queue.append(news)


def _forget_what_is_settled(hook: Webhook, folder: Path) -> None:
    if (reversible := Follower(folder).reversible) is None:
        return
    hook.withheld = {slip: held for slip, held in hook.withheld.items() if slip in reversible}
    reversible |= {news.target for news in hook.queue if news.target}
    hook.messages[:-_MESSAGES_KEPT] = [
        message
        for message in hook.messages[:-_MESSAGES_KEPT]
        if reversible.intersection(message.entries)
    ]

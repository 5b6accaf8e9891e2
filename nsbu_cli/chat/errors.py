"""Errors in posting to a chat. Each message is a clause that follows "since", with no URL."""


class DeliveryError(Exception):
    def __init__(self, reason: str, advice: str = "nsbu will try again.") -> None:
        super().__init__(reason)
        self.advice = advice


class TemporaryError(DeliveryError):
    """A failure that a later retry may not meet."""


class NoResponseError(TemporaryError):
    """The request timed out or was cut off, so the message may have been posted."""


class RateLimitedError(TemporaryError):
    def __init__(self, seconds: float) -> None:
        super().__init__("it is limiting how fast nsbu may post")
        self.seconds = seconds


class DeliveryBlockedError(DeliveryError):
    """No message can be posted until the user fixes something."""


class WebhookGoneError(DeliveryError):
    """The service says that the webhook no longer exists."""


class MessageRejectedError(DeliveryError):
    """The service rejects this message, but may accept others."""

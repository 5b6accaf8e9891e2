"""The ways in which a request can fail. Each message can follow "since", and holds no URL."""


class DeliveryError(Exception):
    def __init__(self, reason: str, advice: str = "The rest will follow.") -> None:
        super().__init__(reason)
        self.advice = advice


class TemporaryError(DeliveryError):
    """It may pass by itself."""


class NoResponseError(TemporaryError):
    """The request went out, and may have been acted on."""


class RateLimitedError(TemporaryError):
    def __init__(self, seconds: float) -> None:
        super().__init__("it asks for a pause")
        self.seconds = seconds


class DeliveryBlockedError(DeliveryError):
    """No message will be taken until someone mends something."""


class WebhookGoneError(DeliveryError):
    """The webhook is known to exist no more."""


class MessageRejectedError(DeliveryError):
    """This message will never be taken, though others may."""

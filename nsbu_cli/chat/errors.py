"""The ways in which a request can fail. Each message can follow "since", and holds no URL."""


class Undelivered(Exception):
    def __init__(self, reason: str, advice: str = "The rest will follow.") -> None:
        super().__init__(reason)
        self.advice = advice


class NotNow(Undelivered):
    """It may pass by itself."""


class NoAnswer(NotNow):
    """The request went out, and may have been acted on."""


class Pause(NotNow):
    def __init__(self, seconds: float) -> None:
        super().__init__("it asks for a pause")
        self.seconds = seconds


class Blocked(Undelivered):
    """No message will be taken until someone mends something."""


class Gone(Undelivered):
    """The webhook is known to exist no more."""


class Rejected(Undelivered):
    """This message will never be taken, though others may."""

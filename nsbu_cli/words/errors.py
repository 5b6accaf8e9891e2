"""The one kind of error that users see."""


class Refusal(ValueError):
    """A request that cannot be met, in words for the player.

    `fix` is the command that offers a way out, without `nsbu` in front, and `about` names the
    character to run it for. Being a ValueError lets pydantic attach the field to the message.
    """

    def __init__(self, message: str, *, fix: str | None = None, about: str | None = None) -> None:
        super().__init__(message)
        self.fix = fix
        self.about = about

    @property
    def sentence(self) -> str:
        """A message about one value is a fragment, so that it can follow a field's name."""
        text = str(self)
        is_whole = "\n" in text or text.endswith((".", "?"))
        return text if is_whole else f"{text[:1].upper()}{text[1:]}."


class Misuse(Refusal):
    """Words that make no sense as a command, whatever the sheets hold."""

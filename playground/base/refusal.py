"""How any layer declines what a user asked for. Pages and commands each show it in their own way."""


class Refusal(Exception):
    """The message names the cause and what to do."""

    def __init__(self, message: str, *, status: int = 400) -> None:
        super().__init__(message)
        self.status = status

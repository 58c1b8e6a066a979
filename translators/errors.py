"""The one exception that the library raises for bad input. Bad model output never raises."""


class InputError(ValueError):
    """Input that cannot be used. `str()` gives the cause and, when known, the place."""

    def __init__(self, reason: str, *, line: int | None = None, column: int | None = None, pointer: str = "") -> None:
        self.reason = reason
        self.line = line
        self.column = column
        self.pointer = pointer
        super().__init__(f"{self.place}: {reason}" if self.place else reason)

    @property
    def place(self) -> str:
        if self.line is None:
            return self.pointer
        return f"line {self.line}" if self.column is None else f"line {self.line}, column {self.column}"

"""Faults in reading that carry what `dimred init` needs to settle them."""

from dimred.common.errors import UserError


class StrayCell(UserError):
    """The text `cell` stands among the numbers of `column`."""

    def __init__(self, message: str, column: str = "", cell: str = "") -> None:
        super().__init__(message)
        self.column, self.cell = column, cell


class NeedsKey(UserError):
    """Reading cannot go on without `key`, whose likeliest value is `value` for this `reason`."""

    def __init__(self, message: str, key: str = "", value: str = "", reason: str = "") -> None:
        super().__init__(message)
        self.key, self.value, self.reason = key, value, reason

"""The one kind of failure that a user can put right."""


class UserError(Exception):
    """What happened, what to do about it, and the setting that the window shows it beside."""

    def __init__(self, message: str, remedy: str = "", setting: str = "", sheets: tuple[str, ...] = ()) -> None:
        super().__init__(message, remedy, setting, sheets)
        self.message = message
        self.remedy = remedy
        self.setting = setting
        self.sheets = sheets  # Of a workbook that could not be read, so that the window can offer the others.

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}".strip()

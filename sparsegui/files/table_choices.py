"""What a user says of a table, where it is not understood as they meant it."""

from dataclasses import dataclass

from sparsegui.errors import InputError

NO_LABELS = ""
NUMBER, CATEGORY, CLASS, NAME, IGNORED = "number", "category", "class", "name", "ignore"
ROLES = {NUMBER: "Number", CATEGORY: "Category", CLASS: "Class", NAME: "Name", IGNORED: "Left out"}
DECIMAL_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class TableChoices:
    """`roles` are pairs of a column's title or number and its role. The rest is found if empty."""

    roles: tuple[tuple[str, str], ...] = ()
    decimal: str = ""
    sheet: str = ""

    def __post_init__(self) -> None:
        for role in (role for _, role in self.roles if role not in ROLES):
            raise InputError(f"“{role}” is no role; a column can be: {', '.join(ROLES)}.")

    def record(self) -> dict[str, object]:
        """For a provenance."""
        return {name: each for name, each in vars(self).items() if each}

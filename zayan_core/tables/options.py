"""What a user can tell the reader in place of what it detects."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from zayan_core.errors import ZayanError

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
MARK_NAMES = {mark: name for name, mark in SEPARATORS.items()} | {".": "point"}  # decimal marks too


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. `None` means detect.

    Attributes:
        separator: One character, or a name from `SEPARATORS`. A space stands for any run of spaces.
        decimal: "." or ",". It settles cells such as 1,234 that can be read either way.
        header_row: The line or sheet row that holds the column names, from 1; 0 if there is none.
        sheet: A workbook's sheet, or a file inside a zip.
        encoding: Any name that Python knows, such as "cp1251".
        nodata: Values that mean "missing", besides the usual ones.
    """

    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    encoding: str | None = None
    nodata: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        named = {**SEPARATORS, "\\t": "\t"}
        object.__setattr__(self, "separator", named.get(self.separator or "", self.separator))
        values = [self.nodata] if isinstance(self.nodata, str | int | float) else self.nodata or ()
        object.__setattr__(self, "nodata", tuple(filter(None, (str(value).strip() for value in values))))
        self._check()

    def _check(self) -> None:
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise ZayanError(f"The separator must be one character, such as ';' or a tab, not {mark!r}.")
        if self.decimal not in (None, ".", ","):
            raise ZayanError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.header_row is not None and self.header_row < 0:
            raise ZayanError(f"The header row must be a line number, or 0 for none, not {self.header_row}.")

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "nodata": list(self.nodata)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "ReadOptions":
        return cls(**{field.name: values[field.name] for field in fields(cls) if field.name in values})

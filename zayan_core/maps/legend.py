"""Each class's code, name and colour in a map."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self
from xml.etree import ElementTree

from zayan_core.errors import ZayanError
from zayan_core.palette import NAMED
from zayan_core.palette import colours as usual_colours
from zayan_core.tables.labels import class_order
from zayan_core.tables.phrases import quote, quoted
from zayan_core.tables.schema import Schema
from zayan_core.tables.spelling import plain_code
from zayan_core.tables.table import Table
from zayan_core.tables.target_copies import target_copies

if TYPE_CHECKING:
    from zayan_core.classifier import ZayanClassifier

LARGEST_CODE = 10**9 - 1
_TYPES = {"uint8": (0, 2**8 - 1), "uint16": (0, 2**16 - 1), "int32": (-(2**31), 2**31 - 1)}
_CONTROLS = re.compile("[\x00-\x1f\ufffe\uffff]")  # XML cannot hold them
# GDAL's attribute table: each column's name, type (0 integer, 2 text) and use.
_FIELDS = (("Value", 0, 5), ("Count", 1, 1), ("Class", 2, 2), ("Red", 0, 6), ("Green", 0, 7), ("Blue", 0, 8))


@dataclass(frozen=True)
class Legend:
    """`classes` are the model's own labels in their usual order, and the other lists follow it."""

    classes: list[str]
    codes: list[int]
    names: list[str]
    colours: list[str]

    @classmethod
    def of(
        cls,
        model: "ZayanClassifier",
        codes: Mapping[str, int] | None = None,
        colours: Mapping[str, str] | None = None,
    ) -> Self:
        """Labels that are integers are their own codes. Others take those that stood beside them in the
        training table, or else 1, 2, 3… The user's `codes` and `colours` win."""
        classes = class_order(map(str, model.classes_))
        stored = model.metadata_.get("legend")
        beside = [str(stored.get(name, name)) for name in classes] if isinstance(stored, dict) else classes
        own = _integers(classes)
        usual = own or _integers(beside) or range(1, len(classes) + 1)
        return cls(
            classes,
            _checked_codes(_with_choices(dict(zip(classes, usual, strict=True)), codes)),
            [_CONTROLS.sub(" ", name) for name in (beside if own else classes)],
            [_hex(colour) for colour in _with_choices(usual_colours(classes), colours).values()],
        )

    @property
    def dtype(self) -> str:
        """A TIFF has a colour table only with the first two."""
        least, most = min(self.codes), max(self.codes)
        fits = (name for name, (low, high) in _TYPES.items() if low <= least and most <= high)
        return next(name for name in fits if len(self.codes) <= _TYPES[name][1])

    @property
    def nodata(self) -> int:
        """0, or if that is a class, the largest value that is not."""
        free = (code for code in range(_TYPES[self.dtype][1], 0, -1) if code not in self.codes)
        return next(free) if 0 in self.codes else 0

    def colour_table(self) -> dict[int, tuple[int, ...]]:
        table = {
            code: (*bytes.fromhex(rgb[1:]), 255) for code, rgb in zip(self.codes, self.colours, strict=True)
        }
        return table | {self.nodata: (0, 0, 0, 0)}

    def sidecar(self, pixels: Iterable[int]) -> bytes:
        """The .aux.xml file, which is where GDAL, QGIS and ArcGIS look for a GeoTIFF's class names."""
        root = ElementTree.Element("PAMDataset")
        band = ElementTree.SubElement(root, "PAMRasterBand", band="1")
        if self.dtype != "int32":
            named = dict(zip(self.codes, self.names, strict=True))
            every = (named.get(code, "") for code in range(max(self.codes) + 1))
            _children(ElementTree.SubElement(band, "CategoryNames"), (("Category", name) for name in every))
        table = ElementTree.SubElement(band, "GDALRasterAttributeTable", tableType="thematic")
        for index, field in enumerate(_FIELDS):
            definition = ElementTree.SubElement(table, "FieldDefn", index=str(index))
            _children(definition, zip(("Name", "Type", "Usage"), field, strict=True))
        lines = sorted(zip(self.codes, pixels, self.names, self.colours, strict=True))
        for index, (*cells, rgb) in enumerate(lines):
            row = ElementTree.SubElement(table, "Row", index=str(index))
            _children(row, (("F", cell) for cell in (*cells, *bytes.fromhex(rgb[1:]))))
        return ElementTree.tostring(root, "unicode").encode()


def remember_legend(model: "ZayanClassifier", table: Table, schema: Schema) -> None:
    """Samples from a GIS often give each class twice, as a code and a name. Store the one that is not the
    target, so that a map can have both. Give it the table without corrections, which would part the two."""
    labels = schema.labels(table)
    for _, lines in target_copies(table, schema, labels[labels.isin(model.classes_)]):
        pairs = lines.drop_duplicates(["class", "text"])
        others = [plain_code(text, table.decimal) for text in pairs["text"]]
        matched = pairs["class"].is_unique and len(set(others)) == len(others) and all(others)
        if matched and bool(_integers(others)) != bool(_integers(pairs["class"])):
            model.metadata_["legend"] = dict(zip(pairs["class"], others, strict=True))
            return


def _integers(texts: Iterable[str]) -> list[int] | None:
    """None unless each is a different whole number."""
    found = [re.fullmatch(r"(-?[0-9]{1,9})(\.0)?", text) for text in texts]
    numbers = [int(match[1]) for match in found if match]
    return numbers if len(set(numbers)) == len(found) else None


def _with_choices(usual: dict[str, Any], choices: Mapping[str, Any] | None) -> dict[str, Any]:
    chosen = {str(name): value for name, value in (choices or {}).items()}
    if unknown := [name for name in chosen if name not in usual]:
        raise ZayanError(f"The model has no class {quoted(unknown)}; it has {quoted(usual)}.")
    return usual | chosen


def _checked_codes(codes: dict[str, Any]) -> list[int]:
    for name, code in codes.items():
        if not isinstance(code, Integral) or abs(int(code)) > LARGEST_CODE:
            raise ZayanError(f"The code of {quote(name)} must be a whole number of at most nine digits.")
        if len(sharing := [name for name in codes if codes[name] == code]) > 1:
            raise ZayanError(f"The classes {quoted(sharing)} cannot share the code {code}.")
    return [int(code) for code in codes.values()]


def _hex(colour: str) -> str:
    if not re.fullmatch("#[0-9A-F]{6}", found := NAMED.get(str(colour).lower(), str(colour).upper())):
        raise ZayanError(f"A colour is a code such as #0072B2, or one of {', '.join(NAMED)}; not {colour!r}.")
    return found


def _children(parent: ElementTree.Element, pairs: Iterable[tuple[str, object]]) -> None:
    for tag, text in pairs:
        ElementTree.SubElement(parent, tag).text = str(text)

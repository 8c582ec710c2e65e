"""What a column's name says of it. A name is matched whole or by its words, never by a fragment."""

import re

from zayan_core.tables.spelling import name_words

_GROUPS = (
    "field|polygon|poly|plot|parcel|parcelle|parcela|segment|seg|site|stand|transect|patch|cluster|block|"
    "roi|aoi|group|station|farm|paddock|quadrat|crown|tile|scene|schlag|talhao"
)
_KEYS = "id|fid|uid|no|nr|num|number|code|name|key|idx"
_GROUP = re.compile(rf"(?:{_KEYS})?(?:{_GROUPS})(?:{_KEYS})?")
_ID = re.compile(
    r"(?:[fogu]|uu|gu|object|global|point|sample|row|pixel|record|feature|cell|origf|targetf|ogcf)?id\d*"
    r"|systemindex|index|indexlevel\d+|rownames?|(?:row|sample|point|record)(?:no|nr|num|number)"
)
_AXIS = (
    "(?:utm|point|coord|coords|centroid|center|centre|pos|map|gps|geo|decimal)?{}"
    "(?:utm|coord|coordinate|dd|deg|m|wgs84|centroid|center|centre)?"
)
_AXES = {
    "x": re.compile(_AXIS.format("(?:x|lon|long|lng|longitude|easting)") + "|utme|rechtswert|coordsx1"),
    "y": re.compile(_AXIS.format("(?:y|lat|latitude|northing)") + "|utmn|hochwert|coordsx2"),
}
_DATE = re.compile(r"date|datum|fecha|time|datetime|timestamp|year|month|day|systemtime(?:start|end)")
_CODES = re.compile(
    r"soil|geology|geol|lithology|litho|landcover|landuse|lulc|lc|ecoregion|biome|habitat|landform|region"
)
_CODE_ENDINGS = ("type", "code", "class", "category")
_TARGETS = re.compile(r"(?:class|classe|klasse|clase|label|target)(?:e?s)?(?:name)?")
_LIKELY_TARGETS = re.compile(r".*(?:class|label|target|landcover|landuse|lulc|crop|covertype|species).*|y")


def _joined(name: str) -> str:
    return "".join(name_words(name))


def is_geometry(name: str) -> bool:
    return _joined(name) in {"geo", "geom", "geometry", "thegeom", "wkt", "wkb", "wktgeom", "wkbgeometry"}


def is_id(name: str) -> bool:
    """`OBJECTID_12`, `system:index`, `tree_id`; not `index_2` or `humid`."""
    words = [word for word in name_words(name) if not word.isdigit()]
    return bool(_ID.fullmatch(_joined(name))) or not {"id", "fid"}.isdisjoint(words[:1] + words[-1:])


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"Unnamed: 0(\.\d)?|\.\.\.1|field_1", name))


def is_group(name: str) -> bool:
    """`field`, `PolygonID`, `training_plot_no`; not `field_area` or `slope_field`."""
    words = name_words(name)
    keyed = len(words) > 2 and re.fullmatch(_KEYS, words[-1])
    return bool(_GROUP.fullmatch("".join(words[-2:] if keyed else words)))


def axis(name: str) -> str | None:
    """Which coordinate this is, "x" or "y"; None for `x.1` and `x2`, which are usually bands."""
    return next((letter for letter, pattern in _AXES.items() if pattern.fullmatch(_joined(name))), None)


def is_date(name: str) -> bool:
    return bool(_DATE.fullmatch(_joined(name))) or name_words(name)[-1:] in (["date"], ["timestamp"])


def is_code(name: str) -> bool:
    """`Geology`, `soil_type`; not `soil_moisture` or the one-hot `Soil_Type7`."""
    words = name_words(name)
    if _CODES.fullmatch("".join(words)) or {"corine", "clc", "nlcd"}.intersection(words):
        return True
    return "".join(words).endswith(_CODE_ENDINGS) or words[-1:] == ["zone"]  # not ozone


def is_band(name: str) -> bool:
    """A name that ends in a number, such as `b1`, `x.12` or `650`: one of a series of measurements."""
    return bool(re.search(r"\d[aA]?$", name)) and not name.startswith("column_")


def is_target(name: str) -> bool:
    return bool(_TARGETS.fullmatch(_joined(name)))


def may_be_target(name: str) -> bool:
    return bool(_LIKELY_TARGETS.fullmatch(_joined(name)))

"""From a path or an upload to the bytes of one table: tell its format, and unpack it within the limit."""

import gzip
import io
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from zayan_core.errors import ZayanError
from zayan_core.tables import limits
from zayan_core.tables.phrases import quote, quoted

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, UnicodeDecodeError)
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods", ".parquet")
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_OTHER_FILES = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"II*\0": "a raster",
    b"MM\0*": "a raster",
    b"II+\0": "a raster",
    b"SQLite format": "a GeoPackage or a database",
    b"\0\0\x27\x0a": "a shapefile",
}


@dataclass(frozen=True)
class Source:
    """The bytes of one table. `member` and `members` are set if it came out of a zip."""

    data: bytes
    format: str
    member: str | None = None
    members: tuple[str, ...] = ()


def open_source(source: Path | str | bytes, name: str, member: str | None) -> Source:
    data = source if isinstance(source, bytes) else _read_file(Path(source), name)
    limits.check_size(len(data), name)
    try:
        return _unpack(data, name, member)
    except DAMAGE as error:
        raise ZayanError(f"{name} is a damaged archive; save or download it again.") from error


def not_a_table(name: str, kind: str = "") -> ZayanError:
    what = f"{kind}, not a table" if kind else "not a table"
    return ZayanError(f"{name} is {what}; export the samples as CSV, Excel or Parquet.")


def _read_file(path: Path, name: str) -> bytes:
    try:
        limits.check_size(path.stat().st_size, name)
        return path.read_bytes()
    except FileNotFoundError as error:
        raise ZayanError(f"The file {name} does not exist.") from error
    except OSError as error:
        raise ZayanError(f"{name} cannot be opened: {(error.strerror or 'no access').lower()}.") from error


def _unpack(data: bytes, name: str, member: str | None) -> Source:
    if data.startswith(b"\x1f\x8b"):
        return _identify(_gunzip(data, name), name)
    if not _is_zip(data) or _is_workbook(data):
        return _identify(data, name)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = _table_members(archive, name)
        chosen = members[0] if member is None else member
        if chosen not in members:
            raise ZayanError(f"{name} holds no file {quote(chosen)}, only {quoted(members)}.")
        with open_member(archive, chosen, name) as stream:
            inner = stream.read(archive.getinfo(chosen).file_size)
    return replace(_identify(inner, name), member=chosen, members=members)


def _gunzip(data: bytes, name: str) -> bytes:
    # A gzip file's own record of its size cannot be trusted, so count before keeping anything.
    size = 0
    with gzip.open(io.BytesIO(data)) as stream:
        while block := stream.read(2**24):
            size += len(block)
            limits.check_size(size, name)
    return gzip.decompress(data)


def open_member(archive: zipfile.ZipFile, member: str, name: str) -> io.BufferedIOBase:
    """A stream that ends at the member's declared size, which is within the limit."""
    info = archive.getinfo(member)
    limits.check_size(info.file_size, name)
    if info.flag_bits & 1:
        raise ZayanError(f"{name} is protected by a password; unpack it first.")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ZayanError(f"{name} uses an unusual kind of compression; unpack it first.")
    if info.header_offset < 0:
        raise zipfile.BadZipFile(member)
    return archive.open(info)  # type: ignore[return-value]


def _table_members(archive: zipfile.ZipFile, name: str) -> tuple[str, ...]:
    visible = [entry for entry in archive.namelist() if not PurePosixPath(entry).name.startswith(".")]
    for suffixes in (_TABLE_SUFFIXES, (".txt", ".dat", ".data")):
        if members := tuple(entry for entry in visible if entry.lower().endswith(suffixes)):
            return members
    raise not_a_table(name, "an archive of other files")


def _is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _is_workbook(data: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


def _identify(data: bytes, name: str) -> Source:
    if data.startswith(b"PAR1\x15") or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        return Source(data, "parquet")
    if data.startswith(b"\xd0\xcf\x11\xe0") or (_is_zip(data) and _is_workbook(data)):
        return Source(data, "excel")
    for start, kind in _OTHER_FILES.items():
        if data.startswith(start):
            raise not_a_table(name, kind)
    return Source(data, "csv")

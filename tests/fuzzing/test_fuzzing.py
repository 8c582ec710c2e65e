"""Damaged files, and small files that stand for huge ones, under a memory cap."""

import gzip
import io
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.tables.test_formats import ROWS, archive, open_document, workbook

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps memory in Linux's way")
LONG = "x" * 2**20
SHEET, TEXTS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"


def fuzz(*arguments):
    """How many files were read, and how many refused."""
    command = [sys.executable, "-m", "tests.fuzzing.fuzz", *map(str, arguments)]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return tuple(map(int, re.match(r"(\d+) read, (\d+) refused", done.stdout).groups()))


@pytest.mark.parametrize("kind", ["tables", "models"])
def test_a_damaged_file_is_read_or_refused(kind):
    assert min(fuzz(kind, 250)) > 20


def edited(data, member, old, new):
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        members = {name: packed.read(name).decode() for name in packed.namelist()}
    assert old in members[member]
    return archive(members | {member: members[member].replace(old, new)})


def parquet(column, **options):
    table = pa.table({"a": column})
    pq.write_table(table, buffer := io.BytesIO(), compression="zstd", store_schema=False, **options)
    return buffer.getvalue()


def repeated(times):
    return pa.DictionaryArray.from_arrays(np.zeros(times, np.int32), [LONG])


def bombs():
    book, row = workbook(data=ROWS), "<table:table-row>"
    shared = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(4, 9000))
    far = f'<row r="1000000">{"<c/>" * 4000}<c><v>1</v></c></row></sheetData>'
    wide = edited(
        open_document(),
        "content.xml",
        "<table:table-cell ",
        '<table:table-cell table:number-columns-repeated="2000" ',
    )
    return {
        "short rows": (",".join(f"b{n}" for n in range(5000)) + "\n" + "1,2\n" * 500_000).encode(),
        "empty lines": gzip.compress(b"a,b\n1,2\n" + b"\n" * 50_000_000, 1),
        "far cell without a name": edited(book, SHEET, "</sheetData>", far),
        "one text in every cell": edited(
            edited(book, TEXTS, "b1", LONG), SHEET, "</sheetData>", f"{shared}</sheetData>"
        ),
        "repeated rows": edited(
            wide, "content.xml", row, '<table:table-row table:number-rows-repeated="300000">'
        ),
        "parquet dictionary": parquet(repeated(8000)),
        "parquet list": parquet(pa.ListArray.from_arrays([0, 8000], repeated(8000))),
        "parquet nulls": parquet(pa.nulls(30_000_000, pa.int8())),
    }


def test_a_small_file_that_stands_for_a_huge_one_is_refused(tmp_path):
    for name, data in (files := bombs()).items():
        assert len(data) < 3 * 2**20
        (tmp_path / name).write_bytes(data)
    assert fuzz("bombs", tmp_path) == (0, len(files))

"""Workbooks, Parquet, archives, and the limits."""

import datetime
import gzip
import io
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from zayan_core.errors import ZayanError
from zayan_core.tables import limits
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.read import load_table

CSV = b"b1,class\n0.5,a\n1.5,b\n"
ROWS = [["b1", "class"], [0.5, "a"], [1.5, "b"]]


def workbook(corner=(0, 0), **sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(corner[0] + index, corner[1], row)
    return buffer.getvalue()


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in files.items():
            packed.writestr(name, data)
    return buffer.getvalue()


def parquet(columns):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer)
    return buffer.getvalue()


def open_document():
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    cells = [
        "".join((text if isinstance(cell, str) else number).format(cell) for cell in row) for row in ROWS
    ]
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table table:name="data">{rows}</table:table>',
        }
    )


FILES = {
    "open document": (open_document(), "excel"),
    "gzip": (gzip.compress(CSV), "csv"),
    "zip": (archive({"readme.txt": b"Hello", "__MACOSX/._t.csv": b"\0", "data/t.csv": CSV}), "csv"),
    "workbook": (workbook(data=ROWS), "excel"),
    "offset": (workbook((3, 2), data=ROWS), "excel"),
    "cover": (workbook(cover=[["Survey"]], data=ROWS), "excel"),
    "zipped workbook": (archive({"t.xlsx": workbook(data=ROWS)}), "excel"),
    "parquet": (parquet({"b1": [0.5, 1.5], "class": pa.array(["a", "b"]).dictionary_encode()}), "parquet"),
}


@pytest.mark.parametrize("name", FILES)
def test_the_format_is_told_from_the_content(name):
    data, kind = FILES[name]
    table = load_table(data, name="wrong.txt")
    assert table.frame.to_dict("list") == {"b1": [0.5, 1.5], "class": ["a", "b"]}
    assert table.format == kind
    pd.testing.assert_frame_equal(load_table(data, table.options).frame, table.frame)


@pytest.mark.parametrize("name", FILES)
def test_a_cut_off_file_is_refused(name):
    with pytest.raises(ZayanError, match="damaged"):
        load_table(FILES[name][0][:-12])


@pytest.mark.parametrize(
    "data",
    [workbook(one=ROWS, two=[["z"], [7]]), archive({"one.csv": CSV, "two.csv": b"z\n7\n"})],
    ids=["book", "zip"],
)
def test_choosing_among_several_tables(data):
    first = load_table(data)
    assert list(first.frame) == ["b1", "class"]
    assert "two" in first.notes[0]
    assert load_table(data, ReadOptions(sheet=first.sheets[1])).frame.to_dict("list") == {"z": [7]}
    with pytest.raises(ZayanError, match=r"'three'.*'one"):
        load_table(data, ReadOptions(sheet="three"))


def test_cell_types_of_a_workbook():
    rows = [["id", "true", "typed", "day", "wet"], ["007", 1.234, "0,5", datetime.date(2020, 3, 1), True]]
    row = load_table(workbook(data=rows)).frame.iloc[0]
    assert list(row) == ["007", 1.234, 0.5, "2020-03-01", "TRUE"]


def test_column_types_of_parquet():
    columns = {
        "id": [2**60 + 1, 2],
        "b1": pa.array([0.5, -9999], pa.float32()),
        "day": [datetime.date(2020, 3, 1), None],
        "wet": [True, False],
        "shape": [b"\x01\xff", None],
        "list": [[1, 2], []],
    }
    table = load_table(parquet(columns))
    assert list(table.frame.iloc[0]) == ["1152921504606846977", 0.5, "2020-03-01", "true", "01ff", "[1, 2]"]
    assert table.nodata["b1"] == 1


@pytest.mark.parametrize(
    "data",
    [
        b"%PDF-1.7\n",
        b"\x89PNG\r\n",
        b"II*\0\x08",
        bytes(range(256)) * 9,
        archive({"a.shp": b"x"}),
        archive({}),
    ],
)
def test_other_files_are_no_tables(data):
    with pytest.raises(ZayanError, match="not a table"):
        load_table(data)


def test_paths_that_cannot_be_read(tmp_path):
    with pytest.raises(ZayanError, match=r"gone\.csv does not exist"):
        load_table(tmp_path / "gone.csv")
    with pytest.raises(ZayanError, match="cannot be opened"):
        load_table(tmp_path)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    path = tmp_path / "big.csv"
    with path.open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(ZayanError, match="1 GB"):
        load_table(path)


@pytest.mark.parametrize(
    "pack",
    [
        lambda text: archive({"t.csv": text}),
        lambda text: gzip.compress(text.encode()),
        lambda text: archive({"xl/workbook.xml": text}),
        lambda text: parquet({"text": [text[:1000]] * 1000}),
    ],
)
def test_a_small_file_that_unpacks_past_the_limit(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    data = pack("1,2\n" * 50_000)
    assert len(data) < 10_000
    with pytest.raises(ZayanError, match="1 GB"):
        load_table(data)


def test_one_far_cell_cannot_fill_the_memory():
    with pytest.raises(ZayanError, match="1 GB"):
        load_table(workbook((1_000_000, 4_000), data=ROWS))


def test_the_column_limit():
    names = [f"b{index}" for index in range(5001)]
    text = f"{','.join(names)}\n{','.join(['1'] * 5001)}\n".encode()
    for data in (text, workbook(data=[names]), parquet({name: [1] for name in names})):
        with pytest.raises(ZayanError, match="5,001 columns, more than the limit of 5,000"):
            load_table(data)

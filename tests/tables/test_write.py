"""Rows go back out as they came in."""

import io
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from zayan_core.errors import ZayanError
from zayan_core.tables.read import load_table
from zayan_core.tables.roles import guess_schema
from zayan_core.tables.write import default_suffix, frame_to_csv, write_table

TEXT = 'id;b1;b2;note\n007;-1,50;1,5;"a;b"\n008;-9999;cloud;forêt \n009;2,0;2,5;=1+1\n010;;3,5;<r>x</r>\n'
TABLE = load_table(TEXT.encode("cp1252"))
EXTRA = pd.DataFrame({"prediction": ["x", "@y", "-1", None], "confidence": [0.25, 1, 0.5, None]})


def test_csv_keeps_the_dialect_and_the_values():
    assert write_table(TABLE, EXTRA, ".csv").decode("cp1252").splitlines() == [
        "id;b1;b2;note;prediction;confidence",
        '007;-1,50;1,5;"a;b";x;0,25',
        "008;-9999;cloud;forêt ;'@y;1",
        "009;2,0;2,5;'=1+1;-1;0,5",
        "010;;3,5;<r>x</r>;;",
    ]


def test_chosen_rows_in_the_chosen_order_and_a_wider_encoding():
    lines = write_table(TABLE, pd.DataFrame({"p": ["лес", "b"]}, index=[3, 0]), ".tsv").decode("utf-8-sig")
    assert lines.splitlines()[1:] == ["010\t\t3,5\t<r>x</r>\tлес", "007\t-1,50\t1,5\ta;b\tb"]


def test_a_workbook_has_numbers_and_text_and_no_formula():
    data = write_table(TABLE, EXTRA, ".xlsx")
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python()[1:] == [
        ["007", -1.5, 1.5, "a;b", "x", 0.25],
        ["008", -9999, "cloud", "forêt ", "@y", 1],
        ["009", 2, 2.5, "=1+1", "-1", 0.5],
        ["010", "", 3.5, "<r>x</r>", "", ""],
    ]
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")


def test_parquet_loses_no_value():
    written = pq.read_table(io.BytesIO(write_table(TABLE, EXTRA, ".parquet"))).to_pydict()
    assert written["id"] == ["007", "008", "009", "010"]
    assert written["b1"] == [-1.5, -9999, 2, None]
    assert written["b2"] == ["1,5", "cloud", "2,5", "3,5"]


def test_geoparquet_stays_geoparquet():
    buffer = io.BytesIO()
    pq.write_table(pa.table({"geometry": [b"\x01"], "code": ["12"]}, metadata={"geo": "{}"}), buffer)
    table = load_table(buffer.getvalue())
    written = pq.read_table(io.BytesIO(write_table(table, EXTRA[:1], default_suffix(table))))
    assert written.schema.metadata[b"geo"] == b"{}"
    assert written.to_pylist() == [{"geometry": b"\x01", "code": "12", "prediction": "x", "confidence": 0.25}]


def test_the_users_names_are_never_taken():
    table = load_table(b",Prediction,prediction_2\n1,a,b\n")
    header = write_table(table, EXTRA[:1], ".csv").splitlines()[0]
    assert header == b",Prediction,prediction_2,prediction_3,confidence"


def test_a_class_like_a_formula_is_the_same_class_when_read_back():
    table = load_table(b"b1,class\n1,=1+1\n2,-x-\n")
    again = load_table(write_table(table, EXTRA[:2], ".csv"))
    assert list(guess_schema(table, "class").labels(again)) == ["=1+1", "-x-"]


def test_suffixes():
    assert default_suffix(TABLE) == ".csv"
    assert default_suffix(load_table(b"a\tb\n1\t2\n")) == ".tsv"
    assert default_suffix(load_table(write_table(TABLE, EXTRA, ".XLSX"))) == ".xlsx"
    with pytest.raises(ZayanError, match=r"\.shp"):
        write_table(TABLE, EXTRA, ".shp")


def test_frame_to_csv():
    frame = pd.DataFrame({"=a": [-0.5, None], "b": ['say "é"', "+cmd"]}, index=["x", "y"])
    assert frame_to_csv(frame).decode() == '\ufeff,\'=a,b\nx,-0.5,"say ""é"""\ny,,\'+cmd\n'
    assert frame_to_csv(frame[:0].reset_index(drop=True)).decode() == "\ufeff'=a,b\n"

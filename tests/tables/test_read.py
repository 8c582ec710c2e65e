"""Text files: dialects, layouts, numbers and missing values."""

from math import nan

import pandas as pd
import pytest

from zayan_core.errors import ZayanError
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.read import load_table, read_table

CLEAN = {"b1": [0.5, 1.5, 2.5], "b2": [10, 20, 30], "class": ["a", "b", "a"]}


def load(text, **options):
    return load_table(text.encode(), ReadOptions(**options), name="t.csv")


def assert_holds(table, columns):
    pd.testing.assert_frame_equal(table.frame.fillna(nan), pd.DataFrame(columns), check_dtype=False)


def says(table, *pieces):
    return any(all(piece in note for piece in pieces) for note in table.notes)


@pytest.mark.parametrize(
    "text",
    [
        "b1,b2,class\n0.5,10,a\n1.5,20,b\n2.5,30,a",
        "b1;b2;class\r\n0,5;10;a\r\n1,5;20;b\r\n2,5;30;a\r\n",
        "b1\tb2\tclass\r0,5\t10\ta\r1,5\t20\tb\r2,5\t30\ta\r",
        "b1|b2|class\n.5|1e1|a\n1.5|+20|b\n2.5|30.0|a\n\n\n",
        'b1,b2,class\n"0,5",10,a\n"1,5",20,b\n"2,5",30,a\n',
        " b1   b2 class\n0.5   10 a\n1.5   20 b \n2.5   30 a\n",
        'b1 , b2, class\n 0.5 , 10, "a"\n1.5,20\xa0, "b" \n2.5,30,a \n',
        "\ufeffb1,b2,class\n０.５,10,a\n1.5,20,b\n2.5,30,a\n",
        "b1,b2,class\n0.5,10,a,\n1.5,20,b,\n2.5,30,a,\n",
        "b1,b2,class\n0.5,10,a,\n1.5,20,b\n2.5,30,a,,\n",
        "b1,b2,class,\n0.5,10,a\n1.5,20,b\n2.5,30,a\n",
        ",,,\n,b1,b2,class\n,0.5,10,a\n,1.5,20,b\n,2.5,30,a\n",
        "sep=;\nb1;b2;class\n0.5;10;a\n1.5;20;b\n2.5;30;a\n",
        "class,b1,b2\na,0.5,10\nb,1.5,20\na,2.5,30\n\nSource: the survey,,\n",
        ",Bands,,\nclass,b1,b2,\na,0.5,10,\nb,1.5,20,\na,2.5,30,\n",
        "class,Bands,\n,b1,b2\na,0.5,10\nb,1.5,20\na,2.5,30\n",
    ],
)
def test_dialects_give_one_table(text):
    table = load(text)
    assert sorted(table.frame) == ["b1", "b2", "class"]
    assert table.frame.to_dict("list") == CLEAN


@pytest.mark.parametrize(
    ("above", "below", "inside", "after", "note"),
    [
        ("Survey, spring, north\n\n", "", "", "", ""),
        ('"Kew" survey\n', "", "", "", "line 1"),
        ("Site:,Kew\nYear:,2020\n", "", "", "", "lines 1 and 2"),
        ("Site,Kew\nYear,2020\n", "", "", "", "lines 1 and 2"),
        ("# made by, R, 4.3\n", "", "", "", "line 1"),
        ("Exported 2020,by me,v2,x\n\n", "", "", "", "line 1"),
        ("", "(m),[%],\n", "", "", "line 2: units"),
        ("", "metres,metres,\n", "", "", "line 2: units"),
        ("", "-,-,\n", "", "", "line 2: units"),
        ("", "", "\n,,\n", "", "lines 3 and 4: blank"),
        ("", "", "\ufeffb1,B2,class\n", "", "line 3: the header again"),
        ("", "", "South\nb1,b2,class\n", "", "line 3: a title"),
        ("", "", "", "Total,60,\n", "line 5: a summary"),
        ("", "", "", "Made with QGIS\n", "line 5: a title"),
    ],
)
def test_what_is_not_data_is_skipped_and_named(above, below, inside, after, note):
    table = load(f"{above}b1,b2,class\n{below}0.5,10,a\n{inside}1.5,20,b\n2.5,30,a\n{after}")
    assert table.frame.to_dict("list") == CLEAN
    assert says(table, "Skipped", note)


@pytest.mark.parametrize(
    "row", [",,red soil", "NA,NA,c", "cloud,cloud,a", "cloud,5,c", "<0.1,<1,c", "1,2,average"]
)
@pytest.mark.parametrize("first", [True, False])
def test_odd_rows_are_still_rows(row, first):
    body = "0.5,10,a\n1.5,20,b\n2.5,30,a\n3.5,40,b\n"
    table = load("b1,b2,class\n" + (f"{row}\n{body}" if first else f"{body}{row}\n"))
    assert table.frame.shape == (5, 3)
    assert table.frame["class"].iloc[0 if first else -1] == row.split(",")[-1]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("400,410,425,class\n.3,.2,.5,a\n", ["400", "410", "425", "class"]),
        ("490,560,665\n.3,.2,.5\n.1,.2,.4\n", ["490", "560", "665"]),
        ("0,1,2,3\n5,2,7,1\n3,1,4,1\n", ["0", "1", "2", "3"]),
        ("2019,2020,crop\n.3,.2,a\n.1,.2,b\n", ["2019", "2020", "crop"]),
        ("colour,shape\nred,round\nblue,flat\n", ["colour", "shape"]),
        (",a,a\n1,2,3\n", ["Unnamed: 0", "a", "a (2)"]),
        ("3,1,soil type\n1,2,water\n5,2,water\n", ["column_1", "column_2", "column_3"]),
        ("1,2,3,a\n4,5,6,b\n7,8,9,b\n", ["column_1", "column_2", "column_3", "column_4"]),
        ("1,3,4,7,8,12\n5,2,7,1,4,4\n3,1,4,1,5,9\n", [f"column_{index}" for index in range(1, 7)]),
    ],
)
def test_column_names(text, names):
    assert list(load(text).frame) == names


def test_row_numbers_that_r_leaves_out_of_the_header():
    table = load('"b1" "class"\n' + "".join(f'"{row}" {row}.5 "a"\n' for row in range(1, 7)))
    assert table.frame.iloc[1].to_dict() == {"Unnamed: 0": 2, "b1": 2.5, "class": "a"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    table = load_table("b1\tclass\n1\tforêt\n2\tprés\n".encode(encoding))
    assert list(table.frame["class"]) == ["forêt", "prés"]
    assert table.options.encoding == encoding


@pytest.mark.parametrize("word", ["榴航函浇", "Земи", "✅", "Ø"])
def test_a_lone_foreign_word_in_utf8(word):
    assert load("b1,class\n" + "1.5,a\n" * 3 + f"2,{word}\n" + "1.5,a\n" * 3).frame["class"][3] == word


def test_other_code_pages_are_chosen():
    data = "b1,class\n1,лес\n2,вода\n".encode("cp1251")
    assert says(load_table(data), "cp1252", "encoding")
    assert list(load_table(data, ReadOptions(encoding="cp1251")).frame["class"]) == ["лес", "вода"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,5", "1.234", "987"], [1234.5, 1234, 987]),
        (["1,234.5", "1,234", "1,000,000"], [1234.5, 1234, 1e6]),
        (["1 234,5", "1\u202f000", "1'000"], [1234.5, 1000, 1000]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["−1.5", "1E-2"], [-1.5, 0.01]),
        (["45%", "7,5 %", "NA"], [45, 7.5, nan]),
        ([".1", ".9", "-9999", "-3.4028235e38", "?", "#N/A", "inf"], [0.1, 0.9, nan, nan, nan, nan, nan]),
        (["1,5", "-9999,0", "n.d.", "-32768", "-", "-998"], [1.5, nan, nan, nan, nan, -998]),
    ],
)
def test_numbers(cells, values):
    assert_holds(load("v;c\n" + "".join(f"{cell};a\n" for cell in cells)), {"v": values, "c": "a"})


def test_one_column_with_decimal_commas():
    assert_holds(load("b1\n0,5\n1,5\n"), {"b1": [0.5, 1.5]})


def test_another_column_settles_the_mark():
    table = load("a;b\n1.234;0,5\n")
    assert table.frame["a"][0] == 1234
    assert says(table, "'1.234' is 1234")


@pytest.mark.parametrize(
    ("text", "assumed", "other", "otherwise"),
    [
        ("a;b\n1.234;5\n", 1.234, ",", 1234),
        ("a;b\n1,234;5\n", 1.234, ".", 1234),
        ('a,b\n"1,234",5\n', 1234, ",", 1.234),
    ],
)
def test_an_unclear_mark_is_owned_up_to_and_can_be_set(text, assumed, other, otherwise):
    assert load(text).frame["a"][0] == assumed
    assert "two ways" in load(text).doubts[0]
    assert load(text, decimal=other).frame["a"][0] == otherwise


def test_a_plain_csv_has_no_notes():
    assert load("a,b\n1.234,5\n2.345,6\n").notes == []


@pytest.mark.parametrize("word", ["n.d.", "cloud"])
@pytest.mark.parametrize("kinds", [500, 2])
def test_a_stray_word_is_one_missing_cell(word, kinds):
    table = load("b1,class\n" + "".join(f"{row % kinds},a\n" for row in range(500)) + f"{word},b\n")
    assert table.frame["b1"].dtype == float
    assert table.frame["b1"].isna().sum() == table.nodata["b1"] == 1
    assert says(table, word, "'b1'", "line 502")


def test_extra_nodata_values():
    table = load("a,b\n0,x\n0.0,void\n3,y\nvoid,y\n", nodata=("0", "void"))
    assert_holds(table, {"a": [nan, nan, 3, nan], "b": ["x", nan, "y", "y"]})
    assert table.nodata == {"a": 3, "b": 1}


def test_a_value_that_may_be_nodata_is_kept_and_pointed_out():
    table = load("a,b\n120,x\n65535,x\n340,y\n500,y\n")
    assert table.frame["a"][1] == 65535
    assert says(table, "65535", "nodata")


def test_text_that_looks_like_something_else():
    table = load("id,long,class\n007,12345678901234567891,None\n8,1,10\n9,2,\n10,3,NA\n11,4, 10\n")
    assert list(table.frame["id"][:2]) == ["007", "8"]
    assert table.frame["long"][0] == "12345678901234567891"
    assert list(table.frame["class"].fillna("-")) == ["None", "10", "-", "-", "10"]
    assert list(table.text("class")) == ["None", "10", "", "NA", " 10"]


def test_a_short_row_is_kept_and_named():
    table = load("class,b1,b2\na,1,2\nb,3\na,5,6\n")
    assert_holds(table, {"class": ["a", "b", "a"], "b1": [1, 3, 5], "b2": [2, nan, 6]})
    assert "line 3" in table.doubts[0]


def test_values_that_have_moved_left_are_not_used():
    table = load("b1,b2,class\n1.5,2.5,a\n3.5,4.5,b\n6.5,a\n7.5,8.5,b\n")
    assert table.frame.iloc[2].isna().all()
    assert says(table, "line 4", "moved one column")


def test_lines_are_counted_past_a_cell_of_several_lines():
    table = load('b1,note\n1.5,"two\nlines"\n2.5,x\nbad,y\n3.5,z\n')
    assert list(table.lines) == [2, 4, 5, 6]
    assert says(table, "'bad' on line 5")
    assert says(table, "several lines", "line 2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,x\n3,4,y,9\n5,6,x\n", "line 3, has 4 cells"),
        ("b1,class\n0,5,a\n1,5,b\n", "line 2, has 3 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "line 3, has a quotation mark"),
        ("a,b\n" + "1,x\n" * 400 + '2,"y\n3,z\n', "line 402, has a quotation mark"),
        ("a,b\n" + "1,x\n" * 400 + '2,"y', "line 402, has a quotation mark"),
        ("a,b,c\n1,2,x\nb,a,c\n3,4,y\n5,6,y\n", "line 3, repeats the header"),
        ("", "is empty"),
        (" \n,,\n", "is empty"),
        ("a,b,class\n", "no rows"),
        ('{"type": "FeatureCollection"}', "JSON, not a table"),
        ("<!DOCTYPE html>\n<p>Log in</p>", "not a table"),
        ("Hello there, this is a letter.\nIt has some lines, and more.\n", "not a table"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(ZayanError, match=f"^t.csv.*{message}"):
        load(text)


def test_choices_win_over_detection():
    assert list(load("a,b\nc,d\n1,2\n", header_row=1).frame) == ["a", "b"]
    assert len(load("a,b\nc,d\ne,f\n", header_row=0)) == 3
    assert list(load("a:b\n1:2\n", separator=":").frame) == ["a", "b"]
    assert list(load("a\tb\n1\t2\n", separator="tab").frame) == ["a", "b"]


@pytest.mark.parametrize(
    "options",
    [
        {"separator": ";;"},
        {"decimal": ";"},
        {"header_row": -1},
        {"header_row": 9},
        {"encoding": "klingon"},
        {"encoding": "ascii"},
    ],
)
def test_impossible_choices(options):
    with pytest.raises(ZayanError):
        load("a,b\n1,é\n", **options)


def test_read_table_warns_of_what_may_be_misread(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("a;b\n1,234;x\n")
    with pytest.warns(UserWarning, match="two ways"):
        assert read_table(path)["a"][0] == 1.234
    assert read_table(str(path), decimal=".")["a"][0] == 1234

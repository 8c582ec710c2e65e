"""A file with odd rows is read in pieces, and must come out as if it had been read row by row."""

import random

import pytest

from zayan_core.errors import ZayanError
from zayan_core.tables import delimited
from zayan_core.tables.options import ReadOptions

ODD_ROWS = [
    "1,2",
    "",
    "Total",
    '1,"two\nlines",a',
    '1,"x\n2,3,a\n4,5,b\n",a',
    '1,5" core,a',
    "1,2,a,",
    '1,"a"b,c',
]
FAULTS = ["1,2,a,extra", '1,2,"open']


def outcome(data):
    try:
        grid = delimited.read_delimited(data, ReadOptions(separator=",", header_row=1), "t.csv")
    except ZayanError as refusal:
        return str(refusal)
    filled = [row for row in range(len(grid)) if any(grid.row(row))]
    return [(grid.lines[row], grid.widths[row], grid.row(row)) for row in filled], len(grid)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_pieces_give_what_the_slow_reader_gives(ending, monkeypatch):
    monkeypatch.setattr(delimited, "HEAD_ROWS", 3)  # or the look for the header would meet every fault first
    for seed in range(120):
        rng = random.Random(seed)
        rows = [f'{n},"é {n}",{"ab"[n % 2]}' for n in range(40)]
        for odd in rng.choices(ODD_ROWS * 3 + FAULTS, k=rng.randint(1, 4)):
            rows.insert(rng.randint(5, len(rows)), odd)
        data = (ending.join(["x,y,class", *rows]) + ending * rng.randint(0, 1)).encode()
        with monkeypatch.context() as slow:
            slow.setattr(delimited._Text, "_regular", lambda *_: None)
            expected = outcome(data)
        with monkeypatch.context() as small:
            small.setattr(delimited, "_PIECE_BYTES", rng.choice([1, 30, 100]))
            assert outcome(data) == expected, data


def test_one_short_row_slows_only_its_piece(monkeypatch):
    slow, gather = [], delimited.gather
    monkeypatch.setattr(delimited, "_PIECE_BYTES", 600)
    monkeypatch.setattr(delimited, "gather", lambda rows, width: slow.append(gather(rows, width)) or slow[-1])
    rows, length = outcome(b"x,y,class\n" + b"1,2,a\n" * 3000 + b"7,8\n" + b"1,2,b\n" * 3000)
    assert (length, rows[3000]) == (6001, (3002, 2, ["7", "8", ""]))
    assert 0 < sum(len(lines) for _, lines, _ in slow) < 110

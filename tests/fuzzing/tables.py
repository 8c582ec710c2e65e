"""Small tables in every format, and ways to damage them."""

import datetime
import gzip
import io
import re
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq

from tests.tables.test_formats import archive, open_document, workbook
from zayan_core.tables.read import load_table
from zayan_core.tables.roles import guess_schema, guess_target
from zayan_core.tables.write import write_table

HEADER = ["id", "red", "nir", "soil", "class"]
ROWS = [[f"{n:03}", n / 7, n * 37 % 11, ["clay", "é, loam"][n % 2], "abc"[n % 3]] for n in range(12)]
PIECES = [
    *(mark.encode() for mark in '",;\t|\n\r \0.-\ufeff²٣\u2028\x85'),
    *b'"" \r\n \n\n\n -9999 1e999 nan NA 1,234 sep=;\n Total \xff\xfe \xff\xff\xff\x7f # %'.split(b" "),
    b"9" * 400,
]
NUMBERS = [b"0", b"-1", b"65536", b"1048576", b"4294967295", b"9" * 30]


def originals(_):
    text = "\n".join(",".join(f'"{cell}"' if "," in str(cell) else str(cell) for cell in row) for row in ROWS)
    text = f"{','.join(HEADER)}\n{text}\n"
    european = "Survey 2024\n\n" + text.replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    columns = dict(zip(HEADER, zip(*ROWS, strict=True), strict=True))
    columns |= {"day": [datetime.date(2024, 1, 1)] * 12, "list": [["a", "b"]] * 12, "wkb": [b"\1\2"] * 12}
    pq.write_table(pa.table(columns), parquet := io.BytesIO(), compression="none", row_group_size=8)
    plain = [text.encode(), european.encode("cp1252"), text.replace(",", "  ").encode()]
    packed = [gzip.compress(text.encode(), mtime=0), archive({"t.csv": text}), text.encode("utf-16")]
    return [*plain * 6, *packed, parquet.getvalue(), workbook(data=[HEADER, *ROWS]), open_document()]


def mutate(data, rng):
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        at, size = rng.randrange(len(data) + 1), rng.choice([1, 1, 3, 10, 80])
        before, part, after = data[:at], data[at : at + size], data[at + size :]
        data = before + rng.choice(
            [
                rng.randbytes(len(part)) + after,
                bytes(byte ^ 1 << rng.randrange(8) for byte in part[:1]) + part[1:] + after,
                rng.choice(PIECES) + part + after,
                rng.choice(PIECES) + after,
                part * rng.choice([0, 2, 50]) + after,
                re.sub(rb"[0-9]+", rng.choice(NUMBERS), part + after, count=1),
                after if rng.random() < 0.7 else b"",
            ]
        )
    return data


def damage(files, path, rng):
    """An archive is mostly damaged inside, where its checksums would not give that away."""
    data = rng.choice(files)
    if data.startswith(b"PK") and rng.random() < 0.7:
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            members = {name: packed.read(name) for name in packed.namelist()}
        name = rng.choice([name for name in members if not re.search("theme|docProps", name)])
        path.write_bytes(archive(members | {name: mutate(members[name], rng)}))
    else:
        path.write_bytes(mutate(data, rng))


def use(path):
    """What an upload goes through, and what comes back with its predictions."""
    table = load_table(path)
    write_table(table, table.frame.iloc[:, :0].assign(prediction="a"), ".csv")
    schema = guess_schema(table, guess_target(table) or table.frame.columns[-1])
    assert len(schema.features(table)) == len(schema.labels(table)) == len(table)

"""Write the tables of tuning.toml and untouched.toml as CSV, from Debian's R packages and scikit-learn.

Needs `apt-get` and `dpkg`, but neither root nor R.
"""

import bz2
import lzma
import subprocess
import tempfile
import tomllib
import zlib
from pathlib import Path

import pandas as pd
import rdata
from sklearn import datasets

HERE = Path(__file__).parent


def unpack(package: str, folder: Path) -> Path:
    """Download an R package once, and return its data folder."""
    home = folder / package
    if not home.exists():
        home.mkdir()
        subprocess.run(["apt-get", "download", "-qq", f"r-cran-{package.lower()}"], cwd=home, check=True)
        subprocess.run(["dpkg", "-x", next(home.glob("*.deb")), home], check=True)
    return next(home.glob(f"usr/lib/R/*library/{package}/data"))


def inflate(block: bytes) -> bytes:
    """Undo the compression of one object in R's lazy-load database: a length, a marker, then the data."""
    if block[4:5] == b"Z":
        return lzma.decompress(block[5:], lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2}])
    return bz2.decompress(block[5:]) if block[4:5] == b"2" else zlib.decompress(block[4:])


def read_r_object(data: Path, name: str) -> pd.DataFrame:
    if (data / f"{name}.rda").exists():
        return rdata.read_rda(data / f"{name}.rda", default_encoding="utf8")[name]
    start, length = rdata.read_rds(data / "Rdata.rdx")["variables"][name]
    block = inflate((data / "Rdata.rdb").read_bytes()[start : start + length])
    return rdata.conversion.convert(rdata.parser.parse_data(block, extension=".rds"), default_encoding="utf8")


def fetch(source: str, folder: Path) -> pd.DataFrame:
    package, name = source.split("/")
    if package == "sklearn":
        return getattr(datasets, name)(as_frame=True).frame
    return read_r_object(unpack(package, folder), name)


def main() -> None:
    (HERE / "tables").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for panel in ("tuning.toml", "untouched.toml"):
            for name, task in tomllib.loads((HERE / panel).read_text()).items():
                frame = fetch(task["source"], Path(folder))
                frame.to_csv(HERE / task["files"][0], index=False)
                print(f"{name}: {len(frame)} rows, {frame.shape[1]} columns")


if __name__ == "__main__":
    main()

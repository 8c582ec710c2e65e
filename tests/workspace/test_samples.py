"""Downloads, from a server on this computer."""

import hashlib
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from zayan_core import ZayanError
from zayan_core.workspace import samples
from zayan_core.workspace.partition import partition

URBAN, FOREST, _ = samples.DOWNLOADS


@pytest.fixture
def server(tmp_path, monkeypatch, survey):
    for sample in samples.DOWNLOADS:
        (tmp_path / sample.path).parent.mkdir()
        with zipfile.ZipFile(tmp_path / sample.path, "w") as archive:
            for name, rows in (("training.csv", survey[:200]), ("data/testing.csv", survey[200:])):
                archive.writestr(name, rows.rename(columns={"cover": "class"}).to_csv(index=False))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(samples, "UCI", f"http://127.0.0.1:{running.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield running
        running.shutdown()


@pytest.mark.parametrize("sample", samples.DOWNLOADS, ids=lambda sample: sample.name)
def test_a_download_becomes_a_dataset_with_its_split_and_credit(server, sample, tmp_path):
    digest = sample.sha256 and hashlib.sha256((tmp_path / sample.path).read_bytes()).hexdigest()
    dataset = samples.download(replace(sample, sha256=digest))
    assert (len(partition(dataset).train), len(partition(dataset).test)) == (200, 40)
    assert "Johnson" in dataset.credit


def test_a_file_with_the_wrong_checksum_is_refused(server):
    with pytest.raises(ZayanError, match="not the Urban land cover table"):
        samples.download(URBAN)


def test_a_login_page_in_place_of_the_zip_is_not_kept(server, tmp_path):
    real = (tmp_path / FOREST.path).read_bytes()
    (tmp_path / FOREST.path).write_text("<html>Log in to the network</html>")
    with pytest.raises(ZayanError, match="not the Forest types table"):
        samples.download(FOREST)
    (tmp_path / FOREST.path).write_bytes(real)
    assert samples.download(FOREST).name == "Forest types"


def test_being_offline_is_a_clear_message(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(ZayanError, match="check your internet connection"):
        samples.download(FOREST)

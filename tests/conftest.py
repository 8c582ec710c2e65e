import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of published tables that cannot ship with the project."""
    folder = os.environ.get("ZAYAN_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("ZAYAN_TEST_DATA does not name a folder of test tables")
    return Path(folder)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Give each test an empty workspace, and keep it out of the user's own."""
    monkeypatch.setenv("ZAYAN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"

"""The reference's examples run, and the settings page is current."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from zayan_core.cli import main
from zayan_core.settings_page import settings_page

ROOT = Path(__file__).parents[1]


@pytest.fixture
def example(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs/reference.md").read_text("utf-8")
    return lambda language: re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_the_python_example(example, capsys):
    exec(example("python"), names := {})
    assert float(capsys.readouterr().out) > 0.89
    assert names["probabilities"].shape == (2000, 6)


def test_the_command_line_example(example):
    assert [main(shlex.split(line)[1:]) for line in example("sh").splitlines()] == [0, 0]
    assert len(Path("predictions.csv").read_text().splitlines()) == 2001


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text("utf-8") == settings_page() + "\n"

"""The examples of the comparison manual run, and its figures are current."""

import re
import shlex
from functools import partial
from pathlib import Path

import pytest

from zayan_core.analysis.ranks import tables_needed
from zayan_core.cli import main

ROOT = Path(__file__).parents[1]
TEXT = (ROOT / "docs/compare.md").read_text("utf-8")


@pytest.fixture
def example(manual, monkeypatch):
    monkeypatch.chdir(ROOT)
    return partial(manual, "compare")


def test_the_commands(example, capsys):
    assert [main(shlex.split(line)[1:]) for line in example("sh").splitlines()] == [0, 0]
    assert "kNN has the highest accuracy" in capsys.readouterr().out


def test_the_python_example(example, capsys):
    exec(example("python"), names := {})
    assert names["ranking"].scores.shape == (3, 2) and "cannot find a difference" in capsys.readouterr().out


def test_the_numbers_of_tables_that_the_tests_need():
    printed = [
        [int(cell) for cell in line] for line in re.findall(r"^\|" + r" (\d+) \|" * 4, TEXT, re.MULTILINE)
    ]
    assert printed and printed == [[models, *tables_needed(models).values()] for models, *_ in printed]

"""The manual's examples run, and the settings page is current."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from zayan_core import read_table
from zayan_core.cli import main
from zayan_core.settings_page import settings_page

ROOT = Path(__file__).parents[1]


@pytest.fixture
def example(manual, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return lambda language, page="reference": manual(page, language)


def test_the_python_example(example, capsys):
    exec(example("python"), names := {})
    assert float(capsys.readouterr().out) > 0.89
    assert names["probabilities"].shape == (2000, 6)


def test_the_command_line_example(example):
    assert [main(shlex.split(line)[1:]) for line in example("sh").splitlines()] == [0, 0]
    assert len(Path("predictions.csv").read_text().splitlines()) == 2001


def test_the_experiments_examples(example, capsys):
    assert [main(shlex.split(line)[1:]) for line in example("sh", "experiments").splitlines()] == [0, 0, 0]
    exec(example("python", "experiments"), names := {})
    assert list(names["findings"].tables["variants"]["name"]) == ["Full model", "No value bins"]


def test_the_input_files_example(example, survey):
    survey.to_csv("samples.csv", index=False)
    with pd.ExcelWriter("survey.xlsx") as book:
        survey.assign(red=[65535, *survey["red"][1:]]).to_excel(
            book, sheet_name="2024", startrow=2, index=False
        )
    exec(example("python", "input-files"), names := {})
    assert names["frame"].shape == survey.shape and names["frame"]["red"].isna().sum() == 1


def test_the_labelling_example(example, dataset_of, survey, train_run, capsys):
    train_run(dataset_of(survey), steps=5)
    start, score = (shlex.split(line, comments=True)[1:] for line in example("sh", "labelling").splitlines())
    assert main(start) == 0
    read_table(start[-1]).assign(human_label="crop").to_excel(score[-1], index=False)
    assert main(score) == 0 and "is closed" in capsys.readouterr().out


def test_the_docs_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text("utf-8") == settings_page() + "\n"

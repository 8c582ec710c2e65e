"""A wheel and a git URL each give a working app outside the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
PIP = sys.executable, "-m", "pip", "--quiet"
OFFLINE = "--no-deps", "--no-build-isolation", "--no-index"


def wheel(folder):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the working tree, so that changes are tested before they are committed."""
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "benchmarks"))
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_three_clicks_train_the_sample(source, serve, tab, tmp_path, home):
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, source(tmp_path / "source")], check=True)
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"bin", "zayan_core", "zayan_lab"}
    where = "from zayan_core.files import APP_FOLDER; print(APP_FOLDER)"
    options = {"env": {"PYTHONPATH": str(site)}, "cwd": tmp_path}
    assert subprocess.check_output([sys.executable, "-c", where], text=True, **options).startswith(str(site))

    tab.goto(serve(site / "bin/zayan", "app", "--port={port}", **options).url)
    for label in ("Use the Landsat sample", "Train a model", "Start training"):
        tab.get_by_role("button", name=label).click()
    expect(tab.get_by_text("of 2,000 test rows")).to_be_visible()
    assert (home / "runs/1/model.safetensors").exists()

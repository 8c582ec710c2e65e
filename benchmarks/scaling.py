"""Every feature through Python, the command line and its page, on generated tables of growing size.

    python -m benchmarks.scaling [--rows 1000,10000,100000] [--only python,commands,experiments,pages]

The pages show what the commands recorded. A tab's time runs from the click until its job, if it has one, is
over and the page is drawn; `again` is the slowest of a page's tabs on a second visit.
Figures are seconds, but for a command's peak memory, workers included. Run it on an otherwise idle machine.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.pages import ROOT, go, serve
from benchmarks.speed import generate

FEATURES = 30
TABLE = "table.csv --target label"
COMMANDS = {
    "--help": "--help",
    "inspect": f"inspect {TABLE}",
    "train": f"train {TABLE} --out model",
    "predict": "predict model table.csv --out predictions.csv",
    "sheet": "sheet --out sheet.csv",
    "report": "report --out report.html",
}
EXPERIMENTS = {
    "cv, 3 folds": f"cv {TABLE} --folds 3",
    "cv --blocks": f"cv {TABLE} --folds 3 --blocks",
    "ablate, 2 variants": f"ablate {TABLE} --folds 3 --only pretraining,bins",
    "tune, 3 trials": f"tune {TABLE} --folds 3 --trials 3",
    "compare": f"compare {TABLE}",
}
Timings = Iterator[tuple[str, float]]
# Idle: the script has ended, no job's bar or placeholder is showing, and nothing has changed for 400 ms.
IDLE = """() => new Promise(resolve => {
    const start = performance.now(), busy = '[data-testid=stProgress], [data-testid=stSkeleton]';
    let last = start;
    const observer = new MutationObserver(() => last = performance.now());
    observer.observe(document.body, {subtree: true, childList: true, characterData: true});
    const timer = setInterval(() => {
        if (document.querySelector(busy) || !document.querySelector('[data-test-script-state=notRunning]'))
            last = performance.now();
        if (performance.now() - last < 400) return;
        clearInterval(timer);
        observer.disconnect();
        resolve();
    }, 20);
})"""


def write_table(rows: int) -> None:
    """With coordinates, and a twentieth of the rows unlabelled."""
    (X, y), rng = generate(rows, FEATURES), np.random.default_rng(1)
    places = {"lon": rng.uniform(10, 11, rows).round(5), "lat": rng.uniform(45, 46, rows).round(5)}
    labels = pd.Series(y).map("class {}".format).where(rng.random(rows) > 0.05)
    X.assign(**places, label=labels).to_csv("table.csv", index=False)


def seconds(action: Callable[[], Any]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def python() -> Timings:
    from zayan_core import ZayanClassifier, read_table

    yield "read_table", seconds(partial(read_table, "table.csv"))
    table, model = read_table("table.csv").dropna(), ZayanClassifier(random_state=0)
    X = table.iloc[:, :FEATURES]
    yield "fit", seconds(partial(model.fit, X, table["label"]))
    yield "predict_proba", seconds(partial(model.predict_proba, X))
    yield "transform", seconds(partial(model.transform, X))


def commands(lines: dict[str, str] = COMMANDS) -> Timings:
    for name, line in lines.items():
        start, peak, quiet = (
            time.perf_counter(),
            0,
            {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL},
        )
        process = psutil.Popen([sys.executable, "-m", "zayan_core.cli", *line.split()], **quiet)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
            time.sleep(0.05)
        if process.returncode:
            raise SystemExit(f"zayan {line} failed.")
        yield f"zayan {name}", time.perf_counter() - start
        yield f"zayan {name}, GB", peak / 1e9


def experiments() -> Timings:
    return commands(EXPERIMENTS)


def pages() -> Timings:
    with sync_playwright() as playwright, serve(ROOT / "app.py") as address:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        )
        tab = browser.new_page(viewport={"width": 1366, "height": 900})
        yield "First screen", _drawn(tab, partial(tab.goto, address))
        for name in tab.get_by_test_id("stSidebarNavLink").locator("p").all_inner_texts():
            yield from _visit(tab, name)
            go(tab, "Train" if name == "Runs" else "Runs")
            tab.evaluate(IDLE)
            yield f"{name}, again", max(taken for _, taken in _visit(tab, name))


def _visit(tab: Page, name: str) -> Timings:
    yield name, _drawn(tab, partial(go, tab, name))
    for label in tab.get_by_role("tab").all_inner_texts()[1:]:
        yield f"{name}: {label}", _drawn(tab, tab.get_by_role("tab", name=label, exact=True).click)


def _drawn(tab: Page, action: Callable[[], Any]) -> float:
    taken = seconds(lambda: (action(), tab.evaluate(IDLE))) - 0.4
    if problems := tab.get_by_test_id("stException").all_inner_texts():
        raise SystemExit(problems[0])
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", default="1000,10000,100000")
    parser.add_argument("--only", default="python,commands,experiments,pages")
    choices, interfaces = (
        parser.parse_args(),
        {each.__name__: each for each in (python, commands, experiments, pages)},
    )
    table: dict[str, dict[str, float]] = {}
    for rows in choices.rows.split(","):
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            os.environ["ZAYAN_HOME"] = f"{scratch}/workspace"
            write_table(int(rows))
            for name, taken in (each for part in choices.only.split(",") for each in interfaces[part]()):
                table.setdefault(name, {})[rows] = taken
                print(f"{rows:>7} rows  {name:44}{taken:7.2f}", file=sys.stderr, flush=True)
    print(pd.DataFrame.from_dict(table, orient="index").round(1).to_string())


if __name__ == "__main__":
    main()

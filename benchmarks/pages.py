"""Time a slider move and a return to a page in Chromium, against a bare page with one slider and chart.

    python -m benchmarks.pages covertype.csv --target Cover_Type
    python -m benchmarks.pages urban/training.csv --test urban/testing.csv --target class

The arguments are those of `zayan train`. With none, it takes the latest run in the workspace. The clock
runs in the browser, from the key press or click until the frame after the page's last change is drawn.

The bare page is timed twice: with Streamlit's own settings, and with the app's. The app turns off the
garbage collection that Streamlit forces after every script run, which is much of a bare page's time.
"""

import math
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).parents[1]
BARE = ROOT / "benchmarks" / "bare_page.py"
TARGET_RATIO = 2
REPEATS = 5  # each move is to a new value, and the shortest slider has six
PAGES = ("Results", "Embeddings", "Redundancy", "Robustness")
SLIDERS = (
    ("Results", "Confidence"),
    ("Results", "Confidence: Reliability"),
    ("Redundancy", "A smaller set"),
    ("Redundancy", "Heatmaps"),
    ("Robustness", "Damage"),
    ("Robustness", "Local sensitivity"),
)
# It ends once a chart has been drawn, the script has finished, and nothing has changed for 300 ms.
STOPWATCH = """() => { window.taken = new Promise(resolve => {
    let start, last, drawn = false, timer;
    for (const name of ['keydown', 'click'])
        addEventListener(name, event => start ??= event.timeStamp, {capture: true, once: true});
    const observer = new MutationObserver(changes => {
        drawn ||= changes.some(change => change.target.closest?.('.js-plotly-plot'));
        clearTimeout(timer);
        requestAnimationFrame(() => setTimeout(() => last = performance.now()));
        timer = setTimeout(() => {
            if (!drawn || !document.querySelector('[data-test-script-state=notRunning]')) return;
            observer.disconnect();
            resolve(last - start);
        }, 300);
    });
    observer.observe(document.body, {subtree: true, childList: true, characterData: true, attributes: true});
})}"""


@contextmanager
def serve(script: Path, *options: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}", *options]
    # Every server starts in the project's folder, and so takes its Streamlit settings.
    with subprocess.Popen(
        [*command, "--server.headless=true"], cwd=ROOT, stdout=subprocess.DEVNULL
    ) as server:
        try:
            while not _answers(port) and server.poll() is None:
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def settle(tab: Page, selector: str = ".js-plotly-plot") -> None:
    """On a first visit, this waits for the page's job too."""
    tab.wait_for_timeout(200)
    tab.wait_for_selector(f"[data-test-script-state=notRunning] {selector}", timeout=600_000)
    tab.wait_for_timeout(200)


def go(tab: Page, page: str) -> None:
    tab.get_by_test_id("stSidebarNav").get_by_text(page, exact=True).click()


def milliseconds(tab: Page, action: Callable[[], None]) -> float:
    tab.evaluate(STOPWATCH)
    action()
    return tab.evaluate("window.taken")


def time_return(tab: Page, page: str) -> float:
    go(tab, page)
    settle(tab)
    times = []
    for _ in range(REPEATS):
        go(tab, "Predict")
        settle(tab, "h1")
        times.append(milliseconds(tab, partial(go, tab, page)))
    return statistics.median(times)


def time_slider(tab: Page, page: str, view: str | None = None) -> float:
    """NaN if the view has no slider, as the heatmaps of a few features have not."""
    go(tab, page)
    settle(tab)
    for role, name in zip(("tab", "radio"), view.split(": ") if view else (), strict=False):
        tab.get_by_role(role, name=name, exact=True).click()  # type: ignore[arg-type]
        settle(tab)
    if not (sliders := tab.get_by_role("slider")).count():
        return math.nan
    sliders.first.press("Home")
    settle(tab)
    return statistics.median(
        milliseconds(tab, partial(tab.keyboard.press, "ArrowRight")) for _ in range(REPEATS)
    )


def measure() -> None:
    with ExitStack() as stack:
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=chromium)
        app, *bare = (browser.new_page(viewport={"width": 1366, "height": 900}) for _ in range(3))
        for tab, collect in zip(bare, ("true", "false"), strict=True):
            tab.goto(stack.enter_context(serve(BARE, f"--runner.postScriptGC={collect}")))
        app.goto(stack.enter_context(serve(ROOT / "app.py")) + "/results")
        settle(app)
        compare(app, bare)


def compare(app: Page, bare: list[Page]) -> None:
    returns = [time_return(tab, "Bare") for tab in bare]
    print(f"{'':42} {'ms':>5}  times the bare page: with Streamlit's settings, with the app's")
    for page in PAGES:
        report(f"Return to {page}", time_return(app, page), returns)
    moves = [time_slider(tab, "Bare") for tab in bare]
    for page, view in SLIDERS:
        report(f"Slider of {page}, {view}", time_slider(app, page, view), moves)


def report(name: str, taken: float, bare: list[float]) -> None:
    ratios = (
        f"{taken / each:.2f} of {each:3.0f} ms{' (over)' * (taken > TARGET_RATIO * each):7}" for each in bare
    )
    print(f"{name:42} {taken:5.0f} ", *ratios, flush=True)


def main(training: list[str]) -> None:
    with tempfile.TemporaryDirectory() as workspace:
        if training:
            os.environ["ZAYAN_HOME"] = workspace
            subprocess.run([sys.executable, "-m", "zayan_core.cli", "train", *training], check=True)
        measure()


if __name__ == "__main__":
    main(sys.argv[1:])

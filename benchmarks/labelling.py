"""Time the next card against a rerun of a bare Streamlit page, in Chromium.

    python -m benchmarks.labelling [DATA TARGET]

Both are timed inside the page, from a click to the frame after its result is there. The answers are scripted.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Locator, sync_playwright

from benchmarks.pages import serve
from zayan_core.files import APP_FOLDER
from zayan_core.jobs.runner import run_job
from zayan_core.jobs.start import add_training
from zayan_core.labelling.setup import Draw, start_study
from zayan_core.workspace import answers, samples
from zayan_core.workspace.datasets import Dataset, Source
from zayan_core.workspace.runs import Plan, get_run

CLICKS, WARM_UP = 45, 5
BARE_PAGE = """
import streamlit as st
st.session_state["runs"] = st.session_state.get("runs", 0) + 1
st.button("Again")
st.text(st.session_state["runs"])
"""
_TIMER = """async (button, [watched, status]) => {
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const change = (element) => new Promise((done) => {
        const before = element.textContent;
        const watch = new MutationObserver(() => element.textContent !== before && done(watch.disconnect()));
        watch.observe(element, { subtree: true, childList: true, characterData: true });
    });
    const [start, shown] = [performance.now(), change(watched)];
    const elapsed = () => performance.now() - start;
    button.click();
    const times = [shown, ...(status ? [change(status)] : [])].map((each) => each.then(frame).then(elapsed));
    return Promise.all(times);
}"""


def time_clicks(button: Locator, *watched: Locator) -> np.ndarray:
    """Milliseconds, (clicks, watched elements)."""
    handles, times = [each.element_handle() for each in watched], []
    for _ in range(CLICKS):
        time.sleep(0.25)
        times.append(button.evaluate(_TIMER, handles))
    return np.array(times[WARM_UP:])


def annotator_of_new_study(dataset: Dataset) -> answers.Annotator:
    run, job_id = add_training(dataset, Plan(settings={"steps": 10, "cl_epochs": 1}))
    run_job(job_id)
    annotator = answers.invite(start_study(get_run(run.id), Draw()).id)
    answers.introduce(annotator, "Script", seen=False)
    return annotator


def measure(dataset: Dataset, bare_page: Path) -> dict[str, np.ndarray]:
    annotator = annotator_of_new_study(dataset)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        )
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        with serve(bare_page) as url:
            page.goto(url)
            bare = time_clicks(page.get_by_role("button", name="Again"), page.get_by_test_id("stText"))
        with serve(APP_FOLDER / "app.py") as url:
            page.goto(f"{url}/?annotator={annotator.token}")
            page.get_by_text("Row 1 of").wait_for()
            status = page.get_by_text("All answers are saved")
            cards = time_clicks(page.locator(".choice").first, page.locator(".cards .title"), status)
    assert len(answers.standing_answers(annotator.id)) == CLICKS
    return {
        "Bare page, rerun": bare[:, 0],
        "Next card": cards[:, 0],
        "Answer confirmed as saved": cards[:, 1],
    }


def main(data: str | None = None, target: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ZAYAN_HOME"], bare_page = folder, Path(folder, "bare.py")
        bare_page.write_text(BARE_PAGE)
        source = data and Source.store(Path(data).read_bytes(), Path(data).name)
        times = measure(Dataset("table", source, None, target) if source else samples.landsat(), bare_page)
    bare = np.median(times["Bare page, rerun"])
    for name, each in times.items():
        median, slow = np.percentile(each, [50, 90])
        print(
            f"{name:<28}median {median:4.0f} ms, 90th percentile {slow:4.0f} ms, {median / bare:.2f} × bare"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])

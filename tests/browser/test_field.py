"""Correcting labels in the real editor, and the report as a browser opens it."""

from playwright.sync_api import expect

from zayan_core.analysis.doubts import doubtful_labels
from zayan_core.cli import main
from zayan_core.jobs.diagnose import ensure
from zayan_core.ui.doubts import OUT_OF_FOLD
from zayan_core.workspace import versions
from zayan_core.workspace.findings import load_finding
from zayan_core.workspace.partition import partition
from zayan_core.workspace.run_rows import load_rows

ODD = {"crop": "</script><b>x</b>", "water": "{{ 7 * 7 }} <img src=water.png>"}


def your_label(tab, line):
    """Where to click in the editor, which is a canvas. Its last two columns are this and a narrow one."""
    box = tab.get_by_test_id("stDataFrame").bounding_box()
    return box["x"] + box["width"] - 220, box["y"] + 35 * line + 53


def expect_changes(tab, number):
    counter = tab.get_by_test_id("stMetric").filter(has_text="Your changes")
    expect(counter.get_by_test_id("stMetricValue")).to_have_text(str(number))
    tab.wait_for_selector("[data-test-script-state=notRunning] .js-plotly-plot")


def test_each_correction_is_saved_at_once_and_survives_a_refresh(serve, tab, survey, dataset_of, train_run):
    train = partition(clean := dataset_of(survey)).train
    wrong = train.positions[train.labels == "crop"][:6]
    ensure(run := train_run(versions.corrected(clean, dict.fromkeys(wrong, "forêt"))), OUT_OF_FOLD)
    tab.goto(f"{serve().url}/doubts")
    for line in range(3):
        expect_changes(tab, line)
        tab.mouse.dblclick(*your_label(tab, line), delay=100)
        tab.get_by_role("option", name="crop").click()
    expect_changes(tab, 3)
    tab.reload()
    expect_changes(tab, 3)
    changed = versions.changes(run.dataset, versions.next_version(run.dataset)[1])
    rows, proba = load_rows(run), load_finding(run, OUT_OF_FOLD, "proba").to_numpy()
    top = rows.train.positions[doubtful_labels(rows.codes(rows.train), proba)["row"][:3]]
    assert changed["after"].to_dict() == dict.fromkeys(top, "crop")

    tab.mouse.click(*your_label(tab, 1), delay=100)
    tab.keyboard.press("Delete", delay=100)
    expect_changes(tab, 2)


def test_the_report_asks_for_nothing_and_shows_names_as_typed(tab, survey, dataset_of, train_run, tmp_path):
    train_run(dataset_of(survey.replace({"cover": ODD}).rename(columns={"nir": ODD["crop"]})))
    out = tmp_path / "report.html"
    assert main(["report", "--out", str(out)]) == 0
    heard = []
    for event in ("request", "console", "pageerror"):  # a request that is blocked shows in the console
        tab.on(event, heard.append)
    tab.set_content(out.read_text("utf-8"))
    expect(tab.locator(".js-plotly-plot .cartesianlayer")).to_have_count(4)
    for name in ODD.values():
        expect(tab.locator(".matrix").get_by_text(name, exact=True)).to_have_count(2)
    expect(tab.locator(".ytick").get_by_text(ODD["crop"], exact=True)).to_be_visible()
    assert heard == []

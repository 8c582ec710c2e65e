"""Sliders and the lasso, in a browser and with real workers."""

import pandas as pd
from playwright.sync_api import expect

from zayan_core.workspace.run_rows import load_rows


def metric(tab, label):
    return tab.get_by_test_id("stMetric").filter(has_text=label).first.get_by_test_id("stMetricValue")


def lasso(tab, box):
    left, top = box["x"] + 2, box["y"] + 2
    right, bottom = left + box["width"] - 4, top + box["height"] - 4
    tab.mouse.move(left, top)
    tab.mouse.down()
    for corner in ((right, top), (right, bottom), (left, bottom), (left, top + 10)):
        tab.mouse.move(*corner, steps=5)
    tab.mouse.up()


def test_move_a_slider_then_lasso_and_download_rows(serve, tab, survey, dataset_of, train_run):
    frame = survey.assign(cover=survey["cover"].replace({"water": "<b>x</b>"}))
    run, app = train_run(dataset_of(frame)), serve()
    tab.goto(f"{app.url}/robustness")
    expect(tab.get_by_role("progressbar")).to_be_visible()
    tab.reload()  # the job goes on
    tab.get_by_role("slider").press("Home")
    expect(metric(tab, "Change")).to_have_text("+0.0 points")
    tab.get_by_role("slider").press("End")
    expect(metric(tab, "Accuracy")).to_have_text("33.3%")
    matrix = tab.locator(".st-key-confusion-matrix-under-damage")
    expect(matrix.locator(".textpoint")).to_have_text(["16"] * 3)

    tab.get_by_role("link", name="Embeddings").click()
    expect(tab.locator(".legendtext").get_by_text("<b>x</b>", exact=True)).to_be_visible()
    expect(tab.locator(".scatterlayer .point")).to_have_count(2 * 48)
    lasso(tab, tab.locator(".nsewdrag").first.bounding_box())
    expect(tab.get_by_role("heading", name="48 rows chosen")).to_be_visible()
    expect(tab.get_by_text("Its nearest training rows")).to_be_visible()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download the chosen rows").click()
    chosen = pd.read_csv(download.value.path(), dtype={"sample_id": str}, encoding="utf-8-sig")
    assert chosen["sample_id"].tolist() == frame["sample_id"][load_rows(run).test.positions].tolist()
    assert (chosen["prediction"] == chosen["cover"]).mean() > 0.85

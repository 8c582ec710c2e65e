"""The main job, in a browser."""

import pandas as pd
from playwright.sync_api import expect

from zayan_core.workspace.runs import get_run

POINTS = """() => document.querySelector('.js-plotly-plot')?.data
    ?.find(trace => trace.meta === 'cross_entropy')?.x?.length ?? 0"""


def wait_for_more_points(tab, known):
    tab.wait_for_function(f"({POINTS})() > {known}")
    return tab.evaluate(POINTS)


def upload(tab, label, path):
    tab.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").set_input_files(path)


def test_upload_train_refresh_restart_and_download(serve, tab, survey, tmp_path):
    survey[:200].to_csv(tmp_path / "samples.csv", index=False)
    survey[200:].drop(columns="cover").to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    app = serve()
    assert not app.answers("127.0.0.2")  # it would, if it listened on every address
    tab.goto(app.url)
    upload(tab, "Upload your samples", tmp_path / "samples.csv")
    tab.get_by_role("button", name="Train a model").click()
    tab.get_by_text("More settings").click()
    tab.get_by_role("tab", name="Training", exact=True).click()
    tab.get_by_role("spinbutton", name="Steps").fill("6000")
    tab.keyboard.press("Enter")
    tab.get_by_text("More settings").click()
    tab.get_by_role("button", name="Start training").click()

    points = wait_for_more_points(tab, wait_for_more_points(tab, 0))
    expect(tab.get_by_text("Learning the classes: about")).to_be_visible()
    tab.reload()
    expect(tab.get_by_role("button", name="Stop training")).to_be_visible()
    assert wait_for_more_points(tab, points) > points
    app.kill()
    assert get_run(1).active
    app.start()
    tab.reload()

    tab.get_by_role("link", name="See the results").click()
    expect(tab.get_by_text("Macro AUC")).to_be_visible()
    tab.get_by_role("link", name="Predict new rows").click()
    upload(tab, "Upload rows to classify", tmp_path / "new.csv")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download predictions").click()
    predicted = pd.read_csv(
        download.value.path(), sep=";", decimal=",", dtype={"sample_id": str}, encoding="utf-8-sig"
    )
    assert download.value.suggested_filename == "new-predictions.csv"
    assert predicted["sample_id"].tolist() == survey["sample_id"][200:].tolist()
    assert (predicted["prediction"] == survey["cover"][200:].to_numpy()).mean() > 0.85


def test_names_that_look_like_markup_are_shown_as_typed(serve, tab, survey, dataset_of, train_run):
    names = {"crop": "a*b*c", "water": "<b>x</b>", "forêt": "=1+1"}
    rare = [
        "![i](http://127.0.0.1:9/i.png)",
        ":smile: :red[x] $y$",
        "www.x.invalid a->b",
        "a@x.invalid :material/map:",
    ]
    frame = survey.assign(cover=[*rare, *survey["cover"][4:].map(names)])
    train_run(dataset_of(frame))
    app = serve()
    for page in ("data", "results"):
        tab.goto(f"{app.url}/{page}")
        warning = tab.get_by_test_id("stAlert").filter(has_text="cannot be evaluated")
        shown = warning.inner_text().replace("\u2060", "")
        assert all(name in shown for name in rare)
        expect(warning.locator("a, img, .katex")).to_have_count(0)
        if page == "results":
            tab.get_by_role("tab", name="Error matrix").click()
        for name in names.values():
            expect(tab.locator(".ytick").get_by_text(name, exact=True)).to_be_visible()

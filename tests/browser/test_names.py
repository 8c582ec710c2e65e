"""Markup, formulas and path separators in users' names stay text on every page, tab, chart and download.

Each piece of markup wraps the word `zq`. Wherever one is interpreted, that word ends up alone in an element.
"""

import csv
import io
import json
import re
import sys
import zipfile

import numpy as np
import pytest
import rasterio
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.labelling.scripted import BRIEFLY, answer, join
from zayan_core.experiments.contest import Contest
from zayan_core.files import APP_FOLDER
from zayan_core.jobs import experiment, runner
from zayan_core.labelling.setup import Draw, start_study
from zayan_core.ui.shell import PAGES
from zayan_core.workspace.datasets import Dataset, Source
from zayan_core.workspace.runs import Plan, set_new_rows
from zayan_core.workspace.studies import close_study

# The product, but with its jobs in its own process, since a dozen workers would each import torch.
QUICK_APP = """
import streamlit as st
from zayan_core.jobs import runner
from zayan_core.ui.shell import main

runner.launch = runner.run_job
app = st.App(main)
"""
SCENE = "predict?run=1"
EXPERIMENTS = {
    "cv": {},
    "ablation": {"only": ["masking"]},
    "tuning": {"trials": 2},
    "compare": Contest(["zayan", "logistic"]).options,
    "spatial": {},
}
FAULTS = r"""() => {
  const within = (each) => [each, ...(each.shadowRoot ? all(each.shadowRoot) : [])];
  const all = (root) => [...root.querySelectorAll(":not(script, style)")].flatMap(within);
  const drawn = (key, value) => (["meta", "legendgroup", "uid"].includes(key) ? 0 : value);
  const found = [];
  for (const each of all(document.body)) {
    const own = [...each.childNodes].map((node) => (node instanceof Text ? node.data : "")).join("");
    const around = () => each.closest("[data-testid=stElementContainer]") ?? each.parentElement ?? each;
    const note = (fault) => found.push(`${fault}: ${around().textContent.slice(0, 300)}`);
    if (own.trim() === "zq" || each.matches("img[src$=zq], .katex")) note("interpreted");
    if (/\\\*zq|&lt;b&gt;/.test(own)) note("escaped twice");
    if (each.matches("[data-testid=stException]")) note("exception");
    const chart = each.matches(".js-plotly-plot") && JSON.stringify(each.data, drawn);
    if (chart && chart.includes("<b>zq")) note("interpreted on hover");
  }
  return found;
}"""


def odd(word):
    return f"={word}/../*zq*<b>zq</b>![](zq)"


def scene(frame):
    """The rows as a GeoTIFF whose bands are named after the columns."""
    grid = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 0, 0, -30, 0), "width": 20, "height": 12}
    with rasterio.open(data := io.BytesIO(), "w", "GTiff", count=2, dtype="float64", **grid) as raster:
        raster.write(frame.to_numpy().T.reshape(2, 12, 20))
        raster.descriptions = tuple(frame.columns)
    return Source.store(data.getvalue(), f"{odd('g')}.tif")


@pytest.fixture
def annotator(survey, dataset_of, train_run):
    """Fills the workspace with one of everything."""
    rng = np.random.default_rng(0)
    classes = {"crop": odd("a"), "water": "@b\\..\\`zq`*zq*<b>zq</b>", "forêt": "+c:red[zq]$zq$*zq*"}
    frame = survey.assign(
        cover=survey["cover"].map(classes).mask(survey.index % 20 == 0).mask(survey.index == 1, odd("r")),
        soil=survey["soil"].map(lambda name: odd(name[0])),
        sample_id=survey["sample_id"].map(odd),
        copy=survey["nir"] * 100,
        field=[odd(number % 60) for number in survey.index],
        x=rng.uniform(10, 11, len(survey)),
        y=rng.uniform(50, 51, len(survey)),
    )
    frame.loc[4::30, "cover"] = classes["water"]  # wrong, so that there are labels to doubt
    bands = frame[["red", "nir", "cover"]].rename(columns=odd)
    set_new_rows(train_run(dataset_of(bands, target=odd("cover")), **BRIEFLY), scene(bands.iloc[:, :2]))
    roles = {"sample_id": "id", "field": "group", "x": "x", "y": "y"}
    source = Source.store(frame.rename(columns=odd).to_csv(index=False).encode(), f"{odd('f')}.csv")
    dataset = Dataset(
        odd("t"), source, None, odd("cover"), tuple((odd(name), role) for name, role in roles.items())
    )
    set_new_rows(run := train_run(dataset, **BRIEFLY), source)
    for kind, options in EXPERIMENTS.items():
        runner.run_job(experiment.add(kind, kind, dataset, Plan(settings=BRIEFLY), {"folds": 2} | options)[1])
    for _ in range(2):
        study = start_study(run, Draw(rows=8), odd("s"))
        for number in range(2):
            answer(study, odd(number), rng.integers(0, 3, 8))
    close_study(study.id)
    return join(start_study(run, Draw(rows=8), odd("s")), odd("p"))


def unescaped(message):
    """Labels, tooltips and closed popovers are Markdown too, though they may not be on the screen."""
    for field, value in message.ListFields():
        if field.name in ("body", "label", "help") and isinstance(value, str):
            yield from [value[:160]] * ("*zq*" in value and message.DESCRIPTOR.name != "Text")
        elif hasattr(value, "ListFields"):
            yield from unescaped(value)


def faults_in_file(name, data, browser):
    suffix = name.rpartition(".")[2]
    if suffix == "csv":
        cells = [cell for row in csv.reader(io.StringIO(data.decode("utf-8-sig"))) for cell in row]
        return [f"formula in {name}: {cell}" for cell in cells if "zq" in cell and cell[0] in "=+-@"][:1]
    if suffix == "html":
        with browser.new_page() as page:
            page.set_content(data.decode())
            assert odd("a") in page.inner_text("body")
            return [f"{name}: {fault}" for fault in page.evaluate(FAULTS)]
    if suffix in ("zip", "xlsx"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {member: archive.read(member) for member in archive.namelist()}
        found = [f"path in {name}: {each}" for each in members if re.search(r"\.\.|^/|\\", each)]
        return found + [fault for member in members.items() for fault in faults_in_file(*member, browser)]
    if suffix == "xml":
        return [f"formula in {name}"] * bool(re.search(rb"<(f|formula1)>[^<]*zq|<b>zq", data))
    if suffix in ("json", "geojson"):
        json.loads(data)
    return []


class Walk:
    def __init__(self, tab):
        self.tab, self.where = tab, ""
        self.faults, self.names_seen, self.files = set(), set(), {}
        tab.on("websocket", lambda socket: socket.on("framereceived", self.hear))

    def hear(self, frame):
        self.add(f"not escaped: {text}" for text in unescaped(ForwardMsg.FromString(frame)))

    def add(self, faults):
        self.faults |= {f"{self.where}: {fault}" for fault in faults}

    def settle(self):
        busy = "[data-test-script-state=running], [data-testid=stSkeleton], [data-stale=true]"
        for _ in range(2):
            self.tab.wait_for_timeout(150)
            expect(self.tab.locator(busy)).to_have_count(0)

    def open(self, url, name):
        """By the sidebar where it can, since loading the app's scripts again takes seconds."""
        link = self.tab.get_by_test_id("stSidebarNav").get_by_text(name.capitalize(), exact=True)
        if link.count():
            link.click()
            self.tab.get_by_role("heading", name=name, level=1).wait_for()
        else:
            self.tab.goto(url)
            self.tab.get_by_test_id("stElementContainer").first.wait_for(state="attached")

    def visit(self, url, name):
        self.where, opened = name, set()
        self.open(url, name)
        self.look()
        if name == SCENE:
            self.tab.get_by_role("button", name="Classify the scene").click()
            self.tab.get_by_text("Pixels classified").wait_for()
        tabs = self.tab.get_by_role("tab")
        while waiting := [title for title in tabs.all_inner_texts() if title not in opened]:
            opened.add(waiting[0])
            self.where = f"{name}, {waiting[0]}"
            self.tab.get_by_role("tab", name=waiting[0], exact=True).first.click()
            self.look()

    def look(self):
        self.settle()
        self.add(self.tab.evaluate(FAULTS))
        if self.tab.get_by_text("zq").or_(self.tab.locator("input[value*=zq]")).count():
            self.names_seen.add(self.where.partition(",")[0])
        for button in self.tab.locator("[data-testid=stDownloadButton] button:visible:enabled").all():
            if (key := (self.where.partition(",")[0], button.inner_text())) not in self.files:
                with self.tab.expect_download() as download:
                    button.dispatch_event("click")  # without scrolling to it
                name, data = download.value.suggested_filename, download.value.path().read_bytes()
                self.files[key] = name
                self.add(faults_in_file(name, data, self.tab.context.browser))


def test_names_stay_text_everywhere(serve, tab, annotator, tmp_path):
    (tmp_path / "quick.py").write_text(QUICK_APP)
    command = sys.executable, "-m", "streamlit", "run", tmp_path / "quick.py", "--server.port={port}"
    flags = "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"
    app, walk = (
        serve(*command, *flags, env={"PYTHONPATH": str(APP_FOLDER), "NUMBA_DISABLE_JIT": "1"}),
        Walk(tab),
    )
    paths = [name for section in PAGES.values() for name in section]
    paths += [SCENE, "labelling?study=2", f"?annotator={annotator.token}"]
    for path in paths:
        walk.visit(f"{app.url}/{path}", path)
    assert not walk.faults, "\n".join(sorted(walk.faults))
    assert walk.names_seen == set(paths)
    assert {name.rpartition(".")[2] for name in walk.files.values()} >= {"csv", "xlsx", "zip", "html"}
    assert not [path for path in tmp_path.rglob("*") if "zq" in path.name]


def test_the_walk_notices_markup_and_formulas(tab):
    tab.set_content(f"<p>{odd('a')}</p>")
    assert "interpreted" in tab.evaluate(FAULTS)[0]
    assert faults_in_file("a.csv", odd("a").encode(), None)
    assert list(unescaped(ForwardMsg(delta={"new_element": {"button": {"help": odd("a")}}})))

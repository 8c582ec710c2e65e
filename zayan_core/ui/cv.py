"""Cross-validation on the Train page."""

import pandas as pd
import streamlit as st

from zayan_core.analysis.wording import CLASS_SCORES, ranges
from zayan_core.charts.cv import main_chart
from zayan_core.experiments.cv import title
from zayan_core.tables.phrases import quote
from zayan_core.ui import experiments, show
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.experiments import Experiment
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.runs import Plan


def form(dataset: Dataset, plan: Plan, key: str) -> None:
    """A new `key` closes the form."""
    with st.popover("Cross-validate", icon=":material/view_week:", key=key), st.container(width=380):
        group = dataset.schema().group
        kept = f"Each {quote(group)} stays in one fold." if group else "Copies of a row stay in one fold."
        st.caption(
            show.safe(f"Scores these settings on every training row in turn, and keeps no model. {kept}")
        )
        options = experiments.fold_fields(repeats=True)
        experiments.start("Start cross-validation", "cv", title(options), dataset, plan, options)


def view(experiment: Experiment, findings: Findings) -> None:
    if findings.note:
        st.info(show.safe(findings.note))
    show.chart(main_chart(findings.tables), "Cross-validation")
    st.caption(
        "Each ring is one fold. The bars are 95% intervals that allow for the folds' shared training rows."
    )
    show.download(findings.tables["folds"], "Folds")
    if (classes := findings.tables.get("classes")) is not None:
        scores = {label: ranges(classes, name) for name, label in CLASS_SCORES.items() if name in classes}
        show.table(
            pd.DataFrame({"Class": classes["class"], "Rows": classes["rows"]} | scores),
            "Classes",
            full=classes,
        )

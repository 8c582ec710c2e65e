"""Is this the best model for my data? Several models on the same rows, of one table or of several."""

import streamlit as st

from zayan_core.experiments.contest import KIND
from zayan_core.ui import experiments, shell
from zayan_core.ui.compare import form, one, several

ONE, SEVERAL = "One table", "Several tables"

header = st.container()
scope = st.segmented_control(
    "Compare on",
    [ONE, SEVERAL],
    default=ONE,
    required=True,
    label_visibility="collapsed",
    key="on",
    bind="query-params",
)
if scope == SEVERAL:
    with header:
        shell.header("Compare")
    several.page()
else:
    with header:
        dataset = experiments.begin("Compare")
    earlier = experiments.of_table(KIND, dataset)
    with experiments.folded(form.NEW, earlier.values()):
        form.one_table(dataset)
    if earlier:
        experiments.follow(earlier, one.view, dataset)

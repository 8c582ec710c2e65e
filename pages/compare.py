"""Is this the best model for my data? Several models on the same rows, of one table or of several."""

from zayan_core.experiments.contest import KIND
from zayan_core.ui import experiments, shell
from zayan_core.ui.compare import form, one, several

ONE, SEVERAL = "One table", "Several tables"

header = shell.header("Compare")
scope = header.segmented_control(
    "Compare on",
    [ONE, SEVERAL],
    default=ONE,
    required=True,
    label_visibility="collapsed",
    key="on",
    bind="query-params",
)
if scope == SEVERAL:
    several.page()
else:
    dataset = experiments.pick_table(header)
    earlier = experiments.of_table(KIND, dataset)
    with experiments.folded(form.NEW, earlier.values()):
        form.one_table(dataset)
    if earlier:
        experiments.follow(earlier, one.view, dataset)

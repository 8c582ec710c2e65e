"""Upload a table, and check how it was understood."""

from dataclasses import replace
from functools import partial

import streamlit as st

from zayan_core.charts.data import class_bars
from zayan_core.charts.style import colours
from zayan_core.tables import profile
from zayan_core.tables.limits import MAX_CLASSES
from zayan_core.tables.phrases import count
from zayan_core.ui import editors, inspection, pickers, shell, show, uploads
from zayan_core.ui.inspection import summary
from zayan_core.workspace.datasets import Source, delete_dataset, list_datasets, update_dataset
from zayan_core.workspace.partition import partition

if not (datasets := list_datasets()):
    st.title("ZAYAN Lab")
    st.markdown(
        "Train a classifier on your samples, see how far to trust it, and take its predictions back to "
        "your GIS."
    )
    own, sample = st.columns(2, border=True)
    with own:
        st.subheader("Start with your table")
        uploads.upload_dataset()
        st.caption(f"{uploads.FORMATS} It stays on this computer.")
    with sample:
        st.subheader("Or try a sample")
        uploads.offer_samples()
    st.stop()

with (bar := shell.header("Data")):
    dataset_id = pickers.pick_dataset(datasets)
dataset, save = datasets[dataset_id], partial(update_dataset, dataset_id)
with bar.popover("Add a table", icon=":material/add:", key=f"add-{dataset_id}"):
    uploads.upload_dataset()
    uploads.offer_samples()
with bar.popover("Remove", icon=":material/delete:", key=f"remove-{dataset_id}"):
    st.markdown("Your own file, and the runs trained on it, are kept.")
    if st.button("Remove this table", type="primary"):
        delete_dataset(dataset_id)
        pickers.forget("dataset")
        st.rerun()


def save_source(source: Source) -> None:
    save(dataset.with_source(source))


def save_test(source: Source | None) -> None:
    save(replace(dataset, test=source))


if (table := uploads.read_or_ask(dataset.source, save_source, "table")) is None:
    st.stop()
schema, names = dataset.schema(), list(table.frame.columns)
left, right = st.columns([2, 3], gap="large", vertical_alignment="center")
index = names.index(schema.target) if schema.target else None
target = left.selectbox(
    "Target: the column that holds the classes", names, index, key=f"target-{dataset_id}-{schema.target}"
)
if target and target != schema.target:
    save(dataset.with_target(target))
    st.rerun()

split = None
with show.errors_here():
    if schema.target:
        split = partition(dataset)
    else:
        st.info("Choose the target above. The preview below shows what each column holds.")

counts = summary(profile.class_counts, dataset) if schema.target else None
counts = counts if counts is not None and 0 < len(counts) <= MAX_CLASSES else None
palette = {} if counts is None else colours(counts.loc[~counts["left_out"], "class"])
if split and counts is not None:
    with left:
        with st.container(horizontal=True):
            st.metric("Training rows", f"{len(split.train):,}")
            st.metric("Features", f"{len(schema.feature_names):,}")
            st.metric("Classes", len(palette))
        blank = f" Training also draws on {count(len(split.unlabelled), 'unlabelled row')}." * bool(
            len(split.unlabelled)
        )
        st.markdown(show.safe(split.method + blank))
        if st.button("Train a model", type="primary", icon=":material/arrow_forward:"):
            st.switch_page(shell.page("train"), query_params={"dataset": str(dataset_id)})
    with right.container(height=380 if len(counts) > 10 else "content", border=False):
        show.chart(class_bars(counts.set_index("class")["rows"], palette), "Rows in each class")
    show.warnings([*summary(profile.giveaways, dataset)["sentence"].head(3), *split.warnings, *table.doubts])
    st.caption(show.safe(inspection.unasked_changes(dataset)))
if dataset.source.edits:
    inspection.download_corrected(dataset)


def columns() -> None:
    st.caption(
        "Double-click a role to change it. Only features are learned from. A group, such as a field, is "
        "never split between training and testing."
    )
    editors.edit_roles(dataset, summary(profile.columns_summary, dataset), save)


def classes() -> None:
    if counts is None:
        st.info(f"Choose a target with up to {MAX_CLASSES} classes first.")
        return
    st.caption(
        "Give two labels the same class to merge them. Clear a class to treat its rows as unlabelled, or "
        "untick it to leave them out."
    )
    editors.edit_classes(dataset, summary(profile.label_spellings, dataset), save)


def test_file() -> None:
    if dataset.test:
        st.markdown(show.safe(f"Models are scored on {dataset.test.name}."))
        uploads.reading_form(dataset.test, save_test, "test")
        st.button("Stop using this test file", on_click=save_test, args=[None])
        return
    st.caption("With a separate file of labelled rows to score on, all of this table is used for training.")
    uploads.on_upload(
        "Upload a test file", "test", lambda data, name: save_test(dataset.source.sibling(data, name))
    )


views = {
    "Preview": lambda: inspection.preview(dataset),
    "Columns": columns,
    "Classes": classes,
    "Gaps and duplicates": lambda: inspection.quality(dataset),
    "Profiles": lambda: inspection.profiles(dataset, palette),
    "Map": lambda: inspection.locations(dataset, palette),
    "Test file": test_file,
    "How it was read": lambda: uploads.reading_form(dataset.source, save_source, "table"),
}
show.tabs("data-tab", views)
if dataset.credit:
    st.caption(show.safe(f"Data: {dataset.credit}"))

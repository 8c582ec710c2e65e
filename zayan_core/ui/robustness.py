"""The Robustness page, a function for each tab."""

from typing import Any

import pandas as pd
import streamlit as st

from zayan_core.analysis.damage import damage_confusion
from zayan_core.analysis.geometry import NEIGHBOURS
from zayan_core.analysis.stress import HEAVY_NOISE, STEPS
from zayan_core.charts import robustness as charts
from zayan_core.charts.scores import confusion_matrix
from zayan_core.tables.phrases import quoted
from zayan_core.ui import show
from zayan_core.ui.diagnostics import finding, note, ready, remembered, results_of, rows_of
from zayan_core.workspace.findings import Task
from zayan_core.workspace.runs import Run

STRESS = Task.of("stress")
# Each kind's button, what its slider sets, and what it stands for.
_KINDS = {
    "drop": (
        "Drop",
        "Features dropped",
        "A dropped feature takes its training mean or commonest category, as if a band were lost.",
    ),
    "shuffle": (
        "Shuffle",
        "Features shuffled",
        "A shuffled feature takes another row's value, as if a layer were misaligned.",
    ),
    "noise": (
        "Add noise",
        "Noise, in standard deviations",
        "Noise is Gaussian, in each feature's own spread; categories are left alone.",
    ),
}
_DAMAGED = {
    "accuracy": ("Accuracy", "The mean of the draws, with a 95% interval for both rows and draws."),
    "change": ("Change", "From the same rows without damage.", "points"),
    "rival": ("Random forest", "Its accuracy on the very same damaged rows."),
    "agreement": (
        "Neighbours agree",
        f"The share of a row's {NEIGHBOURS} nearest test rows, in the learned space, that are of its class.",
    ),
}
_VOTED = {
    "accuracy": ("Accuracy of the vote", "The class that most copies were given."),
    "change": ("Change", "From the plain prediction on the same rows.", "points"),
    "flipped": ("Rows that waver", "At least one copy got another class than the row itself."),
}
_NUDGED = {
    "flipped": ("Rows that change class", "These lie within a nudge of a border between classes."),
    "change": (
        "Mean change in the logits",
        "Logits are the model's scores for the classes: log-odds.",
        ".3f",
    ),
}
_VOTERS = 5  # the paper's number of copies


def damage(run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        kind = show.choice("Damage", {key: about[0] for key, about in _KINDS.items()}, key="damage")
        slot, names = st.container(), rows_of(run).train.schema.feature_names
        named = _pick_features(run, names)
    if not ready(run, task := Task.of("damage", features=named)):
        return
    with slot:
        level = _pick_level(run, task, kind, len(named or names))
    _show_damage(run, task, kind, level)


def _pick_level(run: Run, task: Task, kind: str, pool: int) -> float:
    """Named features start out all lost, since that is the question that naming them asks."""
    levels = finding(run, task, kind)["level"].tolist()
    start = 1 if task.options["features"] else 0.5 if kind == "noise" else 0.25
    return st.select_slider(
        _KINDS[kind][1],
        levels,
        min(levels, key=lambda level: abs(level - start)),
        lambda level: (
            f"{level:g}" if kind == "noise" else f"{round(level * pool):,} of {pool:,} ({level:.0%})"
        ),
        key=f"level-{kind}-{run.id}-{task.path(run).stem}",
        persist_state="session",
    )


def _show_damage(run: Run, task: Task, kind: str, level: float) -> None:
    curve, (curves, matrix, counts) = finding(run, task, kind), _damage_charts(run, task, kind, level)
    show.numbers(*show.estimates(curve.set_index("level").loc[level], _DAMAGED))
    left, right = st.columns(2)
    with left:
        show.chart(curves, "Accuracy under damage")
    with right:
        show.chart(matrix, "Confusion matrix under damage")
    scope = f" The damage is to {quoted(named)} only." if (named := task.options["features"]) else ""
    reading = f"The flatter the curve, the more the model can take. {_KINDS[kind][2]}{scope}"
    st.caption(show.safe(f"{reading} Nothing is retrained. {note(run, task)}"))
    with st.container(horizontal=True):
        show.download(curve, "Damage curves")
        show.download(counts, "Confusion matrix")


def _pick_features(run: Run, names: list[str]) -> list[str]:
    """In a form, so that choosing five bands starts one job."""
    key = f"damaged-{run.id}"
    chosen = set(st.session_state.get(key, ()))
    label = f"{len(chosen):,} chosen" if chosen else "Choose features"
    with show.form(label, "checklist", "Damage these", f"{key}-form"):
        about = "What if you lost the NIR bands? Type part of a name to find them. Leave it empty for all."
        options: dict[str, Any] = {"filter_mode": "contains", "persist_state": "session"}
        st.multiselect(about, names, placeholder="All features", key=key, **options)
    return [name for name in names if name in chosen]


@remembered()
def _damage_charts(run: Run, task: Task, kind: str, level: float) -> tuple[Any, Any, pd.DataFrame]:
    counts = damage_confusion(finding(run, task, f"{kind}-trials"), level, rows_of(run).classes)
    curves = charts.damage_curves(
        finding(run, task, kind), _KINDS[kind][1], "~g" if kind == "noise" else ".0%", level
    )
    return (
        curves,
        confusion_matrix(counts.round().astype(int), 400),
        counts.rename_axis("true (down), predicted (across)"),
    )


def sanity(run: Run) -> None:
    if not ready(run, STRESS):
        return
    modes, guessing = finding(run, STRESS, "sanity"), finding(run, STRESS, "guessing").at[0, "accuracy"]
    show.chart(charts.sanity_chart(modes, guessing), "Sanity checks")
    st.caption(
        "Zeros, means and rows shuffled against their labels hold nothing of the class, so they should do "
        f"about as badly as guessing. Heavy noise is {HEAVY_NOISE} standard deviations. {note(run, STRESS)}"
    )
    shown = {
        "Rows given": modes["mode"],
        "ZAYAN": show.ranges(modes, "accuracy"),
        "Random forest": show.ranges(modes, "rival"),
    }
    show.table(pd.DataFrame(shown), "Sanity checks", full=modes)


def votes(run: Run) -> None:
    if not ready(run, STRESS):
        return
    st.caption("Would it help to classify several slightly disturbed copies of a row, and let them vote?")
    found, settings = finding(run, STRESS, "votes"), results_of(run).settings
    views = st.select_slider(
        "Disturbed copies of each row", found["views"].tolist(), _VOTERS, key="views", width=420
    )
    show.numbers(*show.estimates(found.set_index("views").loc[views], _VOTED))
    show.chart(charts.votes_chart(found), "Test-time augmentation")
    st.caption(
        "Voting helps only where a bar lies wholly above zero. Copies are disturbed as in pretraining: noise "
        f"of {settings['sigma']:g} standard deviations, ranks moved by up to {settings['warp']:.0%}, and "
        f"{settings['mask_prob']:.0%} of the values masked. {note(run, STRESS)}"
    )
    show.download(found, "Votes")


def unfamiliar(run: Run) -> None:
    if not ready(run, STRESS):
        return
    st.caption(
        "How sure is the model of rows that make no sense? These are mean confidences, not accuracies."
    )
    rows, summary = finding(run, STRESS, "unfamiliar"), finding(run, STRESS, "unfamiliar-summary")
    show.numbers(
        *(
            show.estimate(line["regime"], line, "confidence", "The mean confidence.")
            for _, line in summary.iterrows()
        )
    )
    show.chart(charts.unfamiliar_chart(rows, len(rows_of(run).classes)), "Confidence out of distribution")
    st.caption(
        "If confidence stays high on nonsense, it will not warn you of rows from "
        f"another place or sensor. Constant rows are all the training mean. {note(run, STRESS)}"
    )
    shown = {
        "Rows given": summary["regime"],
        "Mean confidence": show.ranges(summary, "confidence"),
        "Mean entropy (nats)": show.ranges(summary, "entropy", ".3f"),
    }
    show.table(pd.DataFrame(shown), "Mean confidence and entropy", full=summary)
    show.download(rows, "Each row's confidence and entropy")


def sensitivity(run: Run) -> None:
    if not ready(run, STRESS):
        return
    st.caption("Does a tiny change in a row's values change the model's answer?")
    step = st.select_slider(
        "Length of the nudge (ε), in standard deviations", STEPS, 0.1, "{:g}".format, key="step", width=420
    )
    rows, summary = finding(run, STRESS, "sensitivity"), finding(run, STRESS, "sensitivity-summary")
    line = summary.set_index("step").loc[step]
    median = show.Number("Median change", f"{line['change_median']:.3f}", "half of the rows move less")
    show.numbers(*show.estimates(line, _NUDGED), median)
    show.chart(charts.sensitivity_chart(rows[rows["step"] == step]), "Local sensitivity")
    st.caption(
        "Each row's numbers are nudged in one random direction. A long tail means that some rows' answers "
        f"hang on tiny differences. {note(run, STRESS)}"
    )
    with st.container(horizontal=True):
        show.download(summary, "Sensitivity summary")
        show.download(rows, "Each row's change")

"""The same comparison on several tables, and the models' ranks over them."""

from collections import Counter

import pandas as pd
import streamlit as st

from zayan_core.analysis import ranks
from zayan_core.analysis.standings import Ranking, rank_models
from zayan_core.analysis.wording import number, p_text, p_words
from zayan_core.charts import grids
from zayan_core.charts import ranks as charts
from zayan_core.errors import ZayanError
from zayan_core.experiments.contest import KIND
from zayan_core.jobs.comparison import accuracies, failure_line, series, table_of
from zayan_core.jobs.experiment import expected
from zayan_core.progress import duration
from zayan_core.tables.phrases import count, listing
from zayan_core.ui import experiments, pickers, shell, show
from zayan_core.ui.compare.form import NEW, contest_form
from zayan_core.workspace.datasets import Dataset, list_datasets
from zayan_core.workspace.experiments import Experiment, list_experiments
from zayan_core.workspace.jobs import ask_to_stop
from zayan_core.workspace.partition import partition


def page() -> None:
    found = {max(each.id for each in members): members for members in series()}
    with experiments.folded(NEW, (each for members in found.values() for each in members)):
        _start()
    if found:
        labels = {
            key: f"{members[0].name}, {members[0].plan.preset}, on {listing(list(_by_name(members)))}"
            for key, members in found.items()
        }
        members = found[pickers.pick_series(labels)]
        ids, active = [each.id for each in members], any(each.active for each in members)
        st.fragment(_body, run_every=2 if active else None)(ids, active)


def _start() -> None:
    datasets = list_datasets()
    if len({table_of(dataset) for dataset in datasets.values()}) < 2:
        st.info("This ranks models over two or more tables.")
        shell.link("data", "Add another table")
        return
    labels = pickers.dataset_labels(datasets)
    ids = st.multiselect(
        "Tables", list(labels), format_func=labels.__getitem__, placeholder="Choose two or more"
    )
    chosen = [datasets[key] for key in ids]
    with st.spinner("Reading the tables"):
        rows = max(map(_training_rows, chosen), default=0)
    contest, plan = contest_form(rows)
    if len(chosen) < 2:
        return
    if len(set(map(table_of, chosen))) < len(chosen):
        raise ZayanError("Two of these tables are the same file, which would count twice in the ranks.")
    fits, seconds = map(
        sum, zip(*(expected(KIND, each, plan, contest.options) for each in chosen), strict=True)
    )
    if experiments.start_button("Start the comparison", fits, seconds):
        for dataset in chosen:
            experiments.launch(KIND, contest.title, dataset, plan, contest.options)
        pickers.forget("series")
        st.rerun()


def _training_rows(dataset: Dataset) -> int:
    try:
        return len(partition(dataset).train)
    except ZayanError as problem:
        raise ZayanError(f"{dataset.name}: {problem}") from problem


def _by_name(members: list[Experiment]) -> dict[str, Experiment]:
    times = Counter(each.dataset.name for each in members)
    return {each.dataset.name + f" ({each.id})" * (times[each.dataset.name] > 1): each for each in members}


def _body(ids: list[int], active: bool) -> None:
    """A fragment reruns outside the page, so it sees for itself to errors and to the comparisons' end."""
    stored = list_experiments(KIND)
    members = _by_name([stored[key] for key in ids if key in stored])
    if len(members) < len(ids) or active != any(each.active for each in members.values()):
        st.rerun()
    with st.container():
        _state(members)
    scores, failures = _results(
        tuple((name, each.id, each.created) for name, each in members.items() if each.finished)
    )
    if min(scores.shape) < 2:
        st.info("Ranks appear once two models have been scored on two tables.")
        show.warnings(failures)
    else:
        _answer(scores, failures)


def _state(members: dict[str, Experiment]) -> None:
    jobs = {name: each.job for name, each in members.items() if each.job and not each.finished}
    for name, job in jobs.items():
        said = job.message if job.active or job.state == "failed" else "Stopped"
        left = f", about {duration(job.seconds_left)} left" if job.active and job.seconds_left else ""
        st.progress(job.done, show.safe(f"{name}: {said}{left}"))
    if running := [job for job in jobs.values() if job.active]:
        if st.button("Stop", icon=":material/stop:"):
            for job in running:
                ask_to_stop(job.id)
    elif jobs and st.button("Resume", icon=":material/resume:"):
        for name in jobs:
            experiments.resume(members[name])
        st.rerun()


@st.cache_data(max_entries=16, show_spinner=False)
def _results(finished: tuple[tuple[str, int, float], ...]) -> tuple[pd.DataFrame, list[str]]:
    """From each finished table's name, experiment and time."""
    stored = list_experiments(KIND)
    results = {name: found for name, key, _ in finished if (found := stored[key].findings())}
    failed: dict[str, list[str]] = {}
    for name, findings in results.items():
        for model, reason in findings.tables["failures"][["model", "reason"]].to_numpy():
            failed.setdefault(failure_line(model, reason), []).append(name)
    return accuracies(results), [f"On {listing(names)}: {line}" for line, names in failed.items()]


_ranking = st.cache_data(max_entries=16, show_spinner=False)(rank_models)


def _answer(scores: pd.DataFrame, failures: list[str]) -> None:
    ranking = _ranking(scores)
    with st.container():
        st.info(show.safe(ranking.verdict))
        show.warnings(filter(None, [ranking.caution, *failures]))
    views = {"Ranks": _ranks, "Tests": _tests, "Profiles": _profiles, "Spread": _spread, "Gains": _gains}
    show.tabs("series-tab", views, ranking)


def _ranks(ranking: Ranking) -> None:
    average, difference = ranks.tested_ranks(ranking.top).mean(axis=1), ranking.critical_difference
    figure = charts.critical_difference(average, difference, ranking.cliques)
    show.chart(figure, "Critical difference diagram")
    chosen = f" These are the best {len(average)}, ranked afresh." * (len(average) < len(ranking.scores))
    st.caption(f"Further left is better. A thick bar joins models that the tests cannot tell apart.{chosen}")
    full = ranking.ranks.join(ranking.scores.add_prefix("accuracy on ")).reset_index()
    show.table(ranking.summary, "Ranks", full=full, height="content")
    st.caption(
        "A star marks a table's highest accuracy, and a model without a score ranks last there. Each table's "
        "intervals are under One table."
    )


def _tests(ranking: Ranking) -> None:
    test, (models, tables) = ranking.friedman, ranking.top.shape
    st.markdown(
        f"Friedman's test on {count(models, 'model')} and {count(tables, 'table')}: "
        f"χ² = {test.statistic:.2f}; {p_words(test.p_shuffled)} by shuffling the ranks, and "
        f"{p_words(test.p)} by the χ² approximation."
    )
    st.subheader("Every pair (Nemenyi)")
    show.chart(charts.pair_tests(ranking.nemenyi), "Nemenyi p of every pair")
    st.caption("Blue pairs have a p under 0.05. Trust them only if Friedman's p is under 0.05 too.")
    show.download(ranking.nemenyi.rename_axis("model").reset_index(), "Tests of every pair")
    st.subheader("One model against the others (Wilcoxon)")
    found = ranks.wilcoxon(ranking.top, _reference(ranking))
    labels = {"p": "p", "p_holm": "p (Holm)", "p_holm_all": "p (Holm, all pairs)"}
    shown = {
        "Against": found["other"],
        "Mean gain (points)": found["gain"].map(lambda gain: number(100 * gain, ".2f")),
    }
    shown |= {"Tables": found["tables"]} | {label: found[name].map(p_text) for name, label in labels.items()}
    show.table(pd.DataFrame(shown), "Signed-rank tests", full=found, height="content")
    st.caption("If you chose this model after seeing the results, go by the last column.")


def _reference(ranking: Ranking) -> str:
    return st.selectbox("Model", ranking.top.index.tolist(), key="series-model", width=300)


def _profiles(ranking: Ranking) -> None:
    steps = ranks.profiles(ranking.top)
    show.chart(charts.profiles(steps), "Dolan-Moré profiles")
    st.caption(
        "A curve that stays high is never far from the best model. Its height at the right edge is the share "
        "of tables on which it is the best."
    )
    show.download(steps, "Profiles")


def _spread(ranking: Ranking) -> None:
    show.chart(charts.boxes(ranking.top), "Accuracy over the tables")
    st.caption("Each dot is a table, and a box holds the middle half of them.")
    show.download(ranking.scores.rename_axis("model").reset_index(), "Accuracies")
    st.subheader("Rank against accuracy")
    show.chart(charts.rank_against_accuracy(ranking.ranks), "Rank against accuracy")
    st.caption("Top left is best. A grey model missed a table, so its mean is not comparable.")
    show.download(ranking.ranks.reset_index(), "Average ranks")


def _gains(ranking: Ranking) -> None:
    found = ranks.gains(ranking.top, _reference(ranking))
    show.chart(grids.changes(found), "Gains")
    st.caption(
        "This model's accuracy minus each other's, in points: blue where it is ahead, orange where behind."
    )
    show.download(found.rename_axis("against").reset_index(), "Gains")
    st.subheader("How close was the second?")
    margins = ranks.margins(ranking.scores)
    show.chart(charts.margins(margins), "Margins")
    show.download(margins, "Margins")

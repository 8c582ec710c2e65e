"""The tasks behind the Embeddings and Redundancy pages."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from zayan_core.analysis import geometry
from zayan_core.analysis import redundancy as overlap
from zayan_core.analysis.probe import Coding
from zayan_core.analysis.projection import project
from zayan_core.jobs.subject import Subject, enough_to_correlate, sampled
from zayan_core.workspace.findings import Findings, Task, load_finding, save_findings
from zayan_core.workspace.run_rows import row_names

_TEST_ROWS, _TRAIN_ROWS = 5000, 50_000
_NEAREST = 10
_COLUMN_ROWS = 2000  # of each raw feature, for placing it in a picture


def space(subject: Subject) -> Findings:
    """The test rows as the model and as the raw features place them, and the geometry of each."""
    rows = subject.rows
    chosen = subject.affordable(len(rows.test), 2, _TEST_ROWS)
    trained = np.sort(subject.affordable(len(rows.train), 1, _TRAIN_ROWS))
    probe, parts = subject.probe(chosen), {}
    tables = {"rows": pd.DataFrame({"row": chosen, "name": row_names(rows.test, chosen)})}
    for name, place, done in (("learned", probe.embeddings, 0.1), ("raw", probe.scaled, 0.25)):
        subject.report("Placing the rows", done)
        vectors, others = place(probe.values), place(probe.train_values[trained])
        tables[name] = pd.DataFrame(vectors)
        parts[name] = {
            "spectrum": geometry.spectrum(vectors),
            "dimensions": geometry.dimensions(vectors),
            "neighbours": geometry.neighbour_scores(probe.held, vectors, others, probe.train_truth[trained]),
        }
        if name == "learned":
            positions, distances = geometry.nearest(vectors, others, _NEAREST)
            tables |= {"nearest": pd.DataFrame(trained[positions]), "distances": pd.DataFrame(distances)}
    for table in parts["raw"]:
        tables[table] = _stacked({name: found[table] for name, found in parts.items()})
    tables["head"] = pd.DataFrame([probe.held.resampler.share(probe.held.hits).columns("accuracy")])
    used = sampled(len(chosen), len(rows.test), "test"), sampled(len(trained), len(rows.train), "training")
    return Findings(tables, f"Measured on {used[0]}, with {used[1]} to choose neighbours from.")


def row_map(subject: Subject, rows: int, **settings: Any) -> Findings:
    """The first `rows` of `space`, which are in random order, as flat pictures."""
    run, task = subject.run, Task.of("space")
    if not task.path(run).exists():
        save_findings(run, task, space(subject))
    spaces = {name: load_finding(run, task, name).head(rows) for name in ("learned", "raw")}
    note = f"The picture has {sampled(len(spaces['raw']), len(subject.rows.test), 'test')}."
    return Findings({"points": _projected(subject, spaces, settings)}, note)


def feature_map(subject: Subject, **settings: Any) -> Findings:
    """The features as the model embeds them, and as their standardised training columns lie."""
    train, learned = subject.rows.train, overlap.feature_embeddings(subject.model)
    coding = Coding(frame := train.features())
    values = pd.DataFrame(coding.scaling.transform(frame)[:, : len(learned)], columns=learned.index)
    columns = ((values - values.mean()) / values.std()).fillna(0)
    highest = columns.groupby(train.labels).mean().idxmax().where(coding.numeric & columns.any())
    raw = columns.sample(min(len(columns), _COLUMN_ROWS), random_state=0).T
    tables = {
        "points": _projected(subject, {"learned": learned, "raw": raw}, settings),
        "features": pd.DataFrame({"feature": learned.index, "highest_in": highest.to_numpy()}),
    }
    return Findings(tables, f"The raw columns hold {sampled(raw.shape[1], len(train), 'training')}.")


def _projected(subject: Subject, spaces: dict[str, pd.DataFrame], settings: dict[str, Any]) -> pd.DataFrame:
    method = settings["method"]
    points: dict[str, pd.DataFrame] = {}
    for (name, vectors), done in zip(spaces.items(), (0.4, 0.7), strict=True):
        slow = ", which takes up to a minute the first time" * (method == "UMAP" and not points)
        call = partial(project, vectors.to_numpy(), **settings)
        points[name] = subject.during(f"Drawing the {name} space with {method}{slow}", done, call)
    return _stacked(points)


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["space", None]).reset_index("space")


def redundancy(subject: Subject) -> Findings:
    """Correlations on the training rows, and the feature embeddings before and after pretraining."""
    train, unlabelled, model = subject.rows.train, subject.rows.unlabelled, subject.model
    frame = train.features()
    subject.report("Correlating the features", 0.3)
    correlations = overlap.spearman(correlated := enough_to_correlate(frame))
    subject.report("Drawing the embeddings as they were before pretraining", 0.7)
    options = {"groups": train.groups, "X_unlabelled": unlabelled.features()}
    tables = {
        "spearman": correlations,
        "gaps": frame.isna().sum().to_frame("gaps"),
        "before": overlap.initial_embeddings(model, frame, train.labels, **options),
        "after": overlap.feature_embeddings(model),
    }
    return Findings(tables, f"Correlations come from {sampled(len(correlated), len(frame), 'training')}.")

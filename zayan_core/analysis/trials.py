"""What a search's trials say about its settings (the paper's Figure A.8 and Tables A.13 and A.15)."""

import numpy as np
import pandas as pd

from zayan_core.analysis.intervals import Z95

LEAST_TRIALS = 8  # fewer say nothing about any setting


def levelled(scores: list[float], first: list[float]) -> float:
    """A trial's mean score, had it run every fold: the first trial's, plus its lead on the folds it did run.

    Folds differ in difficulty, so a pruned trial's own mean would not compare with the others'.
    """
    return float(np.mean(first) + np.mean(np.subtract(scores, first[: len(scores)])))


def trial_statistics(trials: pd.DataFrame) -> pd.DataFrame:
    """The least, mean, median and greatest `accuracy` and `seconds` of the complete trials."""
    complete = trials.loc[trials["state"] == "complete", ["accuracy", "seconds"]]
    return complete.agg(["min", "mean", "median", "max"]).T


def correlations(values: pd.DataFrame, accuracy: pd.Series) -> pd.DataFrame:
    """Each `setting`'s Pearson correlation `r` with accuracy, with Fisher's interval, highest first."""
    with np.errstate(invalid="ignore", divide="ignore"):
        r = values.astype(float).corrwith(accuracy).clip(-1, 1)
        centre, half = np.arctanh(r), Z95 / np.sqrt(len(values) - 3)
    table = pd.DataFrame({"r": r, "r_low": np.tanh(centre - half), "r_high": np.tanh(centre + half)})
    return table.rename_axis("setting").reset_index().sort_values("r", ascending=False)


def fanova(values: pd.DataFrame, accuracy: pd.Series, logarithmic: set[str], seed: int) -> pd.DataFrame:
    """Each `setting`'s `share` of the variation in accuracy that single settings explain, largest first."""
    import optuna

    if accuracy.nunique() < 2:
        return pd.DataFrame({"setting": values.columns, "share": np.nan})
    # Optuna's fANOVA would otherwise weigh a rate's range evenly, where the search drew it by its logarithm.
    scaled = values.astype(float).apply(lambda each: np.log(each) if each.name in logarithmic else each)
    ranges: dict[str, optuna.distributions.BaseDistribution] = {
        name: optuna.distributions.FloatDistribution(each.min(), each.max()) for name, each in scaled.items()
    }
    study = optuna.create_study()
    for params, value in zip(scaled.to_dict("records"), accuracy, strict=True):
        study.add_trial(optuna.trial.create_trial(params=params, distributions=ranges, value=value))
    evaluator = optuna.importance.FanovaImportanceEvaluator(n_trees=32, seed=seed)
    shares = optuna.importance.get_param_importances(study, evaluator=evaluator)
    return pd.DataFrame({"setting": list(shares), "share": list(shares.values())})

"""How long a rival of ZAYAN takes on one core. Classes and early stopping may move it severalfold."""

from zayan_core.experiments.candidates import Candidate

# Seconds for each of `sizes`, from `python -m benchmarks.rival_times`.
_COSTS: dict[str, tuple[float, ...]] = {
    "logistic": (0.0061, 0.0, 0.0026, 0.012, 0.0),
    "decision_tree": (0.0015, 0.0, 0.005, 0.051, 0.0),
    "random_forest": (0.059, 0.0, 0.13, 0.41, 0.0),
    "svm": (0.0069, 0.0, 0.0, 0.06, 0.016),
    "knn": (0.0023, 0.0061, 0.0017, 0.0, 0.00057),
    "naive_bayes": (0.0035, 0.00073, 0.00018, 0.0045, 0.0),
    "adaboost": (0.053, 0.0069, 0.015, 0.47, 0.0),
    "gbm": (0.24, 0.0, 0.42, 9.5, 0.0),
    "xgboost": (0.043, 0.062, 0.0, 0.99, 0.0),
    "lightgbm": (0.027, 0.0, 0.058, 1.7, 0.0),
    "catboost": (0.0, 58.0, 0.0, 14.0, 0.0),
    "mlp": (0.0058, 0.0, 0.32, 0.16, 0.0),
    "cnn": (0.29, 0.43, 1.6, 4.3, 0.0),
    "tabseq": (0.45, 0.19, 1.4, 0.0, 0.0),
    "deepfm": (0.24, 0.19, 0.9, 0.46, 0.0),
    "dcn": (0.22, 0.2, 0.86, 0.095, 0.0),
    "tabnet": (0.76, 0.0, 8.9, 2.4, 0.0),
    "tabm": (0.0, 0.021, 22.0, 2.9, 0.0),
    "tangos": (0.0, 0.79, 12.0, 0.0, 0.0),
    "tabr": (0.6, 0.0, 110.0, 0.12, 0.0),
    "saint": (1.2, 0.0, 0.0, 150.0, 0.0),
    "node": (7.2, 22.0, 130.0, 0.0, 0.0),
    "autoint": (0.0, 18.0, 2.4, 190.0, 0.0),
    "ft_transformer": (0.0, 20.0, 3.6, 210.0, 0.0),
    "tab_transformer": (0.0, 20.0, 2.6, 200.0, 0.0),
    "tabula_rnn": (1.7, 7.2, 9.9, 210.0, 0.0),
}
_UNMEASURED = (5.0, 0.0, 10.0, 50.0, 1.0)  # a guess, as for a network
_HANDLING = 0.05  # of any fit's rows and results


def sizes(rows: int, features: int) -> tuple[float, ...]:
    """One fit; hundreds of features; thousands of rows; their product; and millions of pairs of rows."""
    return 1, features / 100, rows / 1000, rows * features / 100_000, (rows / 1000) ** 2


def rival_seconds(candidate: Candidate, rows: int, features: int) -> float:
    costs = _COSTS.get(candidate.model, _UNMEASURED)
    return _HANDLING + sum(cost * size for cost, size in zip(costs, sizes(rows, features), strict=True))

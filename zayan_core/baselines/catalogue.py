"""The entries of ZAYAN, the classical models and the boosted trees."""

from typing import Any

from zayan_core.baselines.entry import Limits, Model
from zayan_core.baselines.spaces import Choice, Range

_TREES = Range(50, 500, log=True)
_RATE = Range(0.01, 0.3, log=True)
_SHARE = Range(0.5, 1.0)
_PENALTY = Range(1e-3, 10.0, log=True)
_LEAF = Range(1, 20, log=True)


def _boosting(library: str) -> dict[str, Any]:
    return {"family": "Boosting", "extra": "boosting", "library": library}


# fmt: off
ZAYAN = [
    Model("zayan", "ZAYAN",
        "Learns an embedding of each feature without labels, then classifies with a small Transformer.",
        "ZAYAN", "zayan:zayan", class_weighted=True, default=True),
    Model("zayan_paper", "ZAYAN (paper)",
        "ZAYAN as published, with one token a feature; slow on wide tables.",
        "ZAYAN", "zayan:zayan", class_weighted=True, params={"preset": "paper"}),
]

CLASSICAL = [
    Model("logistic", "Logistic regression",
        "A weighted sum of the features for each class; quick and steady, but draws only flat boundaries.",
        "Classical", "classical:Logistic", {"C": Range(1e-3, 1e3, log=True)}, default=True),
    Model("decision_tree", "Decision tree",
        "One chain of yes-or-no questions; easy to read, but changes much with the sample.",
        "Classical", "classical:DecisionTree",
        {"max_depth": Range(2, 40, log=True), "min_samples_leaf": _LEAF,
         "criterion": Choice(("gini", "entropy"))},
        default=True),
    Model("random_forest", "Random forest",
        "The vote of 100 trees grown on random rows and features; the usual choice in remote sensing.",
        "Classical", "forest:Forest",
        {"n_estimators": _TREES, "max_depth": Range(4, 64, log=True), "min_samples_leaf": _LEAF,
         "max_features": Choice(("sqrt", "log2", 0.25, 0.5))},
        default=True),
    Model("svm", "SVM",
        "The widest curved margin between classes; strong on small tables, slow on long ones.",
        "Classical", "classical:Svm",
        {"C": Range(0.01, 1e3, log=True), "gamma": Range(1e-4, 1.0, log=True)},
        limits=Limits(rows=50_000), default=True, quick_rows=10_000),
    Model("knn", "kNN",
        "The vote of the five most similar training rows; misled by features that do not matter.",
        "Classical", "classical:Neighbours",
        {"n_neighbors": Range(1, 50, log=True), "weights": Choice(("uniform", "distance"))},
        default=True, quick_rows=100_000),
    Model("naive_bayes", "Naive Bayes",
        "A bell curve for each class and feature; needs few rows, but is too sure of itself.",
        "Classical", "classical:NaiveBayes", {"var_smoothing": Range(1e-12, 1.0, log=True)}, default=True),
]

BOOSTING = [
    Model("adaboost", "AdaBoost",
        "One-question trees, each aimed at the rows that the last got wrong; weak with many classes.",
        "Boosting", "classical:AdaBoost",
        {"n_estimators": _TREES, "learning_rate": Range(0.01, 2.0, log=True)}),
    Model("gbm", "GBM",
        "Shallow trees, each correcting the errors left by those before; slow on long tables.",
        "Boosting", "classical:Gbm",
        {"n_estimators": _TREES, "learning_rate": _RATE, "max_depth": Range(2, 20, log=True),
         "subsample": _SHARE, "max_features": Range(0.1, 1.0)}),
    Model("xgboost", "XGBoost",
        "Gradient-boosted trees with a penalty on their size; among the best on long tables.",
        maker="boosting:XGBoost", **_boosting("xgboost"),
        space={"n_estimators": _TREES, "max_depth": Range(2, 10), "learning_rate": _RATE, "subsample": _SHARE,
               "colsample_bytree": Range(0.1, 1.0), "reg_lambda": _PENALTY, "reg_alpha": _PENALTY},
        default=True),
    Model("lightgbm", "LightGBM",
        "Gradient-boosted trees grown leaf by leaf; quick on long tables, apt to overfit short ones.",
        maker="boosting:LightGBM", **_boosting("lightgbm"),
        space={"n_estimators": _TREES, "num_leaves": Range(4, 128, log=True), "learning_rate": _RATE,
               "min_child_samples": Range(2, 50, log=True), "colsample_bytree": Range(0.1, 1.0),
               "reg_lambda": _PENALTY}),
    Model("catboost", "CatBoost",
        "A thousand gradient-boosted symmetric trees; accurate untuned, but slow on wide tables.",
        maker="boosting:CatBoost", **_boosting("catboost"),
        space={"iterations": Range(100, 1000, log=True), "learning_rate": _RATE, "depth": Range(3, 8),
               "l2_leaf_reg": Range(1.0, 10.0, log=True)}),
]
# fmt: on

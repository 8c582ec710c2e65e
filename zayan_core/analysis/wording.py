"""Scores as people read them, on a page, in a terminal or in the report.

Each score has a label, an explanation, and perhaps a style of its own.
"""

import pandas as pd

from zayan_core.analysis.intervals import ENDS

SCORES = {
    "accuracy": ("Accuracy", "The share of test rows that were classified correctly."),
    "precision": (
        "Macro precision",
        "Of the rows called a class, the share that belong to it; the mean over classes.",
    ),
    "recall": ("Macro recall", "Of a class's rows, the share that were found; the mean over classes."),
    "f1": ("Macro F1", "Precision and recall in one figure; the mean over classes."),
    "auc": (
        "Macro AUC",
        "How often a class's row is ranked above another row; 50% is chance. The mean over classes.",
    ),
}
AGREEMENT = {
    "accuracy": ("Overall accuracy", SCORES["accuracy"][1]),
    "quantity": (
        "Quantity disagreement",
        "The errors that come from predicting too much or too little of a class. They bias area estimates.",
    ),
    "allocation": (
        "Allocation disagreement",
        "The errors that come from putting the right amount of a class on the wrong rows.",
    ),
    "kappa": (
        "Kappa",
        "Cohen's: 0 is what the same class totals would score by chance, and 1 is perfect.",
        ".3f",
    ),
}
CLASS_SCORES = {
    "recall": "Producer's accuracy (recall)",
    "precision": "User's accuracy (precision)",
    "f1": "F1",
    "auc": "AUC",
}


def number(value: float, style: str = ".1%") -> str:
    """The style "points" is for a change in a share. What is missing is blank."""
    if pd.isna(value):
        return ""
    return (f"{100 * value:+z.1f}" if style == "points" else f"{value:z{style}}").replace("-", "−")


def percent_range(value: float, low: float, high: float, *, style: str = ".1%") -> str:
    middle, start, end = (number(each, style) for each in (value, low, high))
    return f"{middle} ({start} to {end})" if start else middle or "not estimable"


def ranges(frame: pd.DataFrame, name: str, style: str = ".1%") -> list[str]:
    """A column of text from the columns `name`, `name_low` and `name_high`."""
    return [percent_range(*line, style=style) for line in frame[[name + end for end in ENDS]].to_numpy()]


def p_text(p: float) -> str:
    """A conclusive 0.0497 is not shown as 0.050."""
    return "< 0.001" if p < 0.001 else number(p, ".5f" if 0.0495 <= p < 0.0505 else ".3f")


def p_words(p: float) -> str:
    """`p = 0.031`, `p < 0.001`."""
    return f"p {'' if p < 0.001 else '= '}{p_text(p)}"

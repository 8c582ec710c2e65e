"""The words that answers and sheets are written in."""

from collections.abc import Iterable

import pandas as pd

from zayan_core.tables.spelling import code_key, name_key
from zayan_core.workspace.answers import CANT_TELL, SURENESS

ID, LABEL, SURE = "row_id", "human_label", "how_sure"
TRUTH, PREDICTION, CONFIDENCE = "true_label", "model_pred", "model_conf"
SURENESS_NAMES = dict(enumerate(SURENESS))


def answer_names(classes: list[str]) -> dict[int, str]:
    """What each label is called. A class may itself be called "can't tell"."""
    no_class = unused("can't tell", classes, "no class")
    return dict(enumerate(classes)) | {CANT_TELL: no_class}


def unused(name: str, taken: Iterable[str], remark: str) -> str:
    """The name, with a remark after it if a reader of sheets could mistake it for one of the others."""
    keys = {name_key(code_key(each)) for each in taken}
    while name_key(code_key(name)) in keys:
        name = f"{name} ({remark})"
    return name


def beside(ours: pd.DataFrame, theirs: pd.DataFrame, remark: str = "feature") -> pd.DataFrame:
    """Our columns, then the user's for the same rows, renamed where they clash with any of ours."""
    taken = [*ours.columns, ID, LABEL, SURE, TRUTH, PREDICTION, CONFIDENCE]
    return pd.concat(
        [ours, theirs.loc[ours.index].rename(columns=lambda name: unused(name, taken, remark))], axis=1
    )

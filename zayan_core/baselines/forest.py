"""The random forest that every run is set beside."""

from sklearn.ensemble import RandomForestClassifier

from zayan_core.baselines.base import Baseline, threads

_ROWS_A_TREE = 20_000
_CELLS_A_TREE = 10**6  # a tree stores every class's share at every node


class Forest(Baseline):
    """scikit-learn's default forest. On a large table each tree draws a limited number of rows, or the
    forest would take far more time and memory than the model it checks."""

    name = "random_forest"

    def _estimator(self, rows: int, classes: int) -> RandomForestClassifier:
        return RandomForestClassifier(
            max_samples=rows_a_tree(rows, classes), n_jobs=threads(), random_state=self._seed
        )


def rows_a_tree(rows: int, classes: int) -> int:
    return min(rows, _ROWS_A_TREE, _CELLS_A_TREE // classes)

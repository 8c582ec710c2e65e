"""What is known of a model without importing its library."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from zayan_core.baselines.spaces import Space
from zayan_core.errors import ZayanError
from zayan_core.files import install_line, not_installed


@dataclass(frozen=True)
class Limits:
    """The largest training table that a model takes. None is no limit."""

    rows: int | None = None
    features: int | None = None
    classes: int | None = None

    def passed(self, **sizes: int) -> str | None:
        """The first limit that these sizes pass, in words."""
        for name, size in sizes.items():
            if (most := getattr(self, name)) and size > most:
                return f"at most {most:,} {name}, and this table has {size:,} to train on"
        return None


@dataclass(frozen=True)
class Model:
    """One entry of the registry.

    Attributes:
        maker: "module:name" of what makes the estimator from `random_state`, `params` and `device`.
        space: What a search may vary. Each key is a key of `params`.
        extra: The extra of this project that installs `library`, the module that the model needs.
        class_weighted: Whether `params` may hold `class_weighted`.
        default: Whether a comparison includes it unasked, if it is installed.
        quick_rows: Past this many rows it is too slow to be included unasked.
        params: What it is built with, where `build` is not told otherwise.
    """

    name: str
    label: str
    description: str
    family: str
    maker: str
    space: Space = field(default_factory=dict)
    extra: str | None = None
    library: str | None = None
    limits: Limits = Limits()
    class_weighted: bool = False
    default: bool = False
    quick_rows: int | None = None
    params: Mapping[str, Any] = field(default_factory=dict)

    @property
    def installed(self) -> bool:
        return self.library is None or find_spec(self.library) is not None

    @property
    def install_line(self) -> str | None:
        return self.extra and install_line(self.extra)

    def refusal(self, rows: int = 0, features: int = 0, classes: int = 0) -> str | None:
        """One sentence on why it cannot be trained on a table of this size, or None if it can."""
        if self.extra and not self.installed:
            return not_installed(self.label, self.extra)
        passed = self.limits.passed(rows=rows, features=features, classes=classes)
        return passed and f"{self.label} takes {passed}."

    def build(self, params: Mapping[str, Any] | None = None, seed: int = 0, device: str = "auto") -> Any:
        """An unfitted scikit-learn estimator: `fit(X, y, groups=None)`, `predict_proba`, `predict`."""
        if refusal := self.refusal():
            raise ZayanError(refusal)
        chosen = {**self.params, **(params or {})}
        if not self.class_weighted and chosen.pop("class_weighted", False):
            raise ZayanError(f"{self.label} has no class-weighted loss.")
        if self.library:
            import_module(self.library)  # now, or the seconds would count as the first fit's
        return resolve_name(f"zayan_core.baselines.{self.maker}")(seed, chosen, device)

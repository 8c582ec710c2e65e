"""How long a rival's fit will take."""

from zayan_core.experiments.candidates import Candidate


def rival_seconds(candidate: Candidate, rows: int, features: int) -> float:
    return 0.1 + rows * features * 2e-6

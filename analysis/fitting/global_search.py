"""Maxima and profile ranges of likelihoods with several parameters, steps and peaks."""

from collections.abc import Mapping, Sequence

import numpy as np

from analysis.fitting.evolution import evolve
from analysis.fitting.likelihood import RANGE_WITHIN, Fit, Likelihood
from analysis.models.model import Floats

SEED = 2013
_ISLAND = 20
_RUGGED = ((40, 20), (16, 30), (4, 60))
_SMOOTH = ((6, 20), (2, 60))
_RANGE = ((6, 60), (2, 150))


def _positions(
    likelihood: Likelihood, points: Sequence[Mapping[str, float]], names: list[str]
) -> Floats:
    rows = [[likelihood.scales[name].position(point[name]) for name in names] for point in points]
    return np.array(rows, float).reshape(-1, len(names))


def search(likelihood: Likelihood, seeds: Sequence[Mapping[str, float]], effort: float) -> Fit:
    """The best fit found, which is never below a seed's."""
    names = likelihood.searched
    plan = _RUGGED if likelihood.model.rugged else _SMOOTH
    rounds = [(round(islands * effort), generations) for islands, generations in plan]
    best, _ = evolve(
        lambda points: likelihood(likelihood.rows_at(points, names)),
        _positions(likelihood, seeds, names),
        rounds,
        _ISLAND,
        np.random.default_rng(SEED),
    )
    rows = [np.array([seed[name] for name in likelihood.parameters], float) for seed in seeds]
    fits = map(likelihood.fit_at, [*rows, likelihood.rows_at(best[:1], names)[0]])
    return max(fits, key=lambda fit: fit.log_likelihood)


def parameter_range(likelihood: Likelihood, fit: Fit, name: str) -> tuple[float, float]:
    """The least and greatest value at which the other parameters can keep the fit near its best."""
    names = [name, *(other for other in likelihood.searched if other != name)]
    level = fit.log_likelihood - RANGE_WITHIN

    def furthest(direction: int) -> float:
        def reach(points: Floats) -> Floats:
            spare = likelihood(likelihood.rows_at(points, names)) - level
            return np.where(spare >= 0, 2 + direction * points[:, 0], spare)

        start = _positions(likelihood, [fit.values], names)
        best, values = evolve(reach, start, _RANGE, _ISLAND, np.random.default_rng(SEED))
        return float(likelihood.scales[name].value(best[0, 0])) if values[0] > 0 else estimate

    estimate = fit.values[name]
    return min(furthest(-1), estimate), max(furthest(1), estimate)

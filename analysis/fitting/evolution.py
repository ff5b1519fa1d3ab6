"""Differential evolution on islands, for maxima in the unit cube that no slope leads to."""

from collections.abc import Callable, Sequence

import numpy as np

from analysis.models.model import Floats

Objective = Callable[[Floats], Floats]  # points[n, dimensions] -> values[n]


def evolve(
    objective: Objective,
    starts: Floats,
    rounds: Sequence[tuple[int, int]],
    size: int,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Each surviving island's best point and value, best first."""
    dimensions = starts.shape[1]
    points = rng.random((rounds[0][0] * size, dimensions))
    points[: len(starts) * size : size] = starts
    values = objective(points).reshape(-1, size)
    points = points.reshape(-1, size, dimensions)
    for islands, generations in rounds:
        kept = np.argsort(-values.max(axis=1), kind="stable")[:islands]
        points, values = points[kept], values[kept]
        for _ in range(generations):
            children = _children(points, values, rng)
            tried = objective(children.reshape(-1, dimensions)).reshape(values.shape)
            better = tried >= values
            points[better], values[better] = children[better], tried[better]
    order = np.argsort(-values.max(axis=1), kind="stable")
    return points[order, values[order].argmax(axis=1)], values.max(axis=1)[order]


def _children(points: Floats, values: Floats, rng: np.random.Generator) -> Floats:
    islands, size, _ = points.shape
    island = np.arange(islands)[:, None]
    leaders = np.argsort(-values, axis=1)[island, rng.integers(size // 4, size=values.shape)]
    one = rng.integers(size, size=values.shape)
    other = (one + rng.integers(1, size, size=values.shape)) % size
    reach = rng.uniform(0.4, 1, (islands, size, 1))
    pull = points[island, leaders] - points + points[island, one] - points[island, other]
    crossed = rng.random(points.shape) < 0.9
    return np.clip(points + reach * pull * crossed, 0, 1)

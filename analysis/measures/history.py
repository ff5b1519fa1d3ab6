"""Each trial's history as regressors, and a person's logistic regression of accuracy on them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from analysis.measures.keys import BLOCK

# The spreads of the Gaussian penalty. Without it a good learner's weights would be infinite.
WEIGHT_SPREAD, INTERCEPT_SPREAD = 2.5, 10.0
FEWEST_TRIALS = 10


def regressors(trials: pd.DataFrame) -> pd.DataFrame:
    """On the trials' index, within each phase of a block. A miss is shown, and is not correct.

    - `earlier_correct`: earlier correct trials of this input; n/a when it is first shown
    - `delay`, `delay_since_correct`: trials since it was last shown, and last answered correctly
    - `other_context`: earlier correct trials of this stimulus in other contexts of its task-set
    """
    phase = [trials[name] for name in (*BLOCK, "phase")]
    shown = [*phase, trials["context"], trials["stimulus"]]
    right, number = (trials["correct"] == 1).astype(float), trials["trial"]
    own = right.groupby(shown).cumsum() - right
    of_set = right.groupby([*phase, trials["task_set"], trials["stimulus"]]).cumsum() - right
    delay = number.groupby(shown).diff()
    last_right = number.where(right == 1).groupby(shown).shift().groupby(shown).ffill()
    return pd.DataFrame(
        {
            "earlier_correct": own.where(delay.notna()),
            "delay": delay,
            "delay_since_correct": number - last_right,
            "other_context": of_set - own,
        }
    )


def regression_weights(table: pd.DataFrame, predictors: Sequence[str]) -> pd.DataFrame:
    """A row for each block and phase: log-odds of `correct` per standard deviation of each."""
    usable = table.dropna(subset=["correct", *predictors])
    values, keys = usable[["correct", *predictors]].to_numpy(float), [*BLOCK, "phase"]
    rows = [
        (*key, *_weights(values[at, 1:], values[at, 0]))
        for key, at in usable.groupby(keys, sort=False).indices.items()
        if len(at) >= FEWEST_TRIALS
    ]
    return pd.DataFrame(rows, columns=[*keys, *predictors]).astype(dict.fromkeys(predictors, float))


def _weights(predictors: NDArray[np.float64], correct: NDArray[np.float64]) -> NDArray[np.float64]:
    """The maximum of the penalised likelihood, by Newton's method."""
    spread = predictors.std(axis=0)
    standard = (predictors - predictors.mean(axis=0)) / np.where(spread > 0, spread, 1)
    design = np.column_stack([np.ones(len(correct)), standard])
    penalty = np.array([INTERCEPT_SPREAD, *[WEIGHT_SPREAD] * len(spread)]) ** -2
    weights = np.zeros(len(penalty))
    for _ in range(200):
        chance = expit(design @ weights)
        curvature = (design.T * chance * (1 - chance)) @ design + np.diag(penalty)
        step = np.linalg.solve(curvature, design.T @ (correct - chance) - penalty * weights)
        weights += step / max(1, np.abs(step).max())  # a long step can overshoot
        if np.abs(step).max() < 1e-9:
            break
    return np.where(spread > 0, weights[1:], np.nan)

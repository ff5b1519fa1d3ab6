"""How far each of three experts is trusted (Collins & Frank 2013, equations A4 and A5)."""

from analysis.models.beliefs import outcome_probability
from analysis.models.clusters import NEGLIGIBLE
from analysis.models.compiling import step
from analysis.models.model import Floats

Three = tuple[float, float, float]  # of the context, the stimulus and the flat expert


@step
def drift_to_start(weights: Floats, w_flat: float, w_context: float, tau: float) -> None:
    weights[0] = tau * weights[0] + (1 - tau) * (1 - w_flat) * w_context
    weights[1] = tau * weights[1] + (1 - tau) * (1 - w_flat) * (1 - w_context)
    weights[2] = tau * weights[2] + (1 - tau) * w_flat


@step
def weighted(weights: Floats, values: Three) -> float:
    return weights[0] * values[0] + weights[1] * values[1] + weights[2] * values[2]


@step
def reweigh(weights: Floats, expected: Three, reward: int) -> None:
    likelihoods = (
        outcome_probability(expected[0], reward),
        outcome_probability(expected[1], reward),
        outcome_probability(expected[2], reward),
    )
    total = weighted(weights, likelihoods)
    for expert in range(3):
        weight = weights[expert] * likelihoods[expert] / total
        weights[expert] = weight if weight > NEGLIGIBLE else 0.0


@step
def report_weights(weights: Floats, values: Floats) -> None:
    for expert in range(3):
        values[expert] = weights[expert]

"""Figures 11 and A2: what each model predicts for Experiment 1, and the mixture's weights."""

import pandas as pd

from analysis.fitting.values import trial_values
from analysis.reports.sections import Picture
from analysis.reports.style import panels
from analysis.reproduce import drawing
from analysis.reproduce.claims import MORE, NO_EFFECT, Claim, Outcome, mean, tuned
from analysis.reproduce.clustering import GREEDY
from analysis.reproduce.runs import Group, Runs
from analysis.reproduce.scores import POINTS
from analysis.reproduce.transfer import excess_nc, transfer
from protocols.loading import load_protocol

MODELS = {
    "flat": GREEDY,
    "experts": GREEDY | {"tau": 0.9, "w_context": 0.1},
    "sts": GREEDY | {"alpha": 10, "epsilon": 0.2},
    "cts": GREEDY,
    "mixture": GREEDY | {"alpha": 3, "tau": 1},
}
EXPERTS = ("cts", "sts", "flat")

METHOD = (
    "collins2013-exp1 with β = 20, and α = 1 and ε = 0 unless stated. The paper gives no "
    "parameters, and three of its patterns need particular ones: experts has τ = 0.9 and "
    "w_context = 0.1, and sts has α = 10 and ε = 0.2. mixture has equal weights, τ = 1 and α = 3: "
    "at α = 1 it first lumps C2 with C1, and its flat expert wins for good. "
    "Transfer is C3 minus C4 over the first five presentations. The excess of NC is NC "
    "errors minus the mean of NS and NA errors, over the test phase."
)


def run(runs: Runs) -> Outcome:
    protocol = load_protocol("collins2013-exp1")
    played = runs.play({name: Group(protocol, name, 540, own) for name, own in MODELS.items()})
    mixed = played["mixture"].join(trial_values(played["mixture"], "mixture", MODELS["mixture"]))
    claims = []
    for name, trials in played.items():
        own = _claims(name, trials)
        claims += own if MODELS[name] == GREEDY else tuned(own)
    return Outcome(
        "The rival models (Figures 11 and A2)",
        METHOD,
        [*claims, *tuned(_weight_claims(mixed))],
        [_figure(played), _weights_figure(mixed)],
    )


def _claims(model: str, trials: pd.DataFrame) -> list[Claim]:
    moved, excess = mean(transfer(trials), POINTS), mean(excess_nc(trials, "C3", "C4"), POINTS)
    if model in ("cts", "mixture"):
        in_c4 = mean(excess_nc(trials, "C4") - excess_nc(trials, "C3"), POINTS)
        return [
            Claim(f"{model}: transfer", "positive", MORE, moved),
            Claim(f"{model}: excess of NC, C4 minus C3", "positive", MORE, in_c4),
        ]
    published, expected = ("none", NO_EFFECT) if model == "flat" else ("positive", MORE)
    return [
        Claim(f"{model}: transfer", "none", NO_EFFECT, moved),
        Claim(f"{model}: excess of NC", published, expected, excess),
    ]


def _weight_claims(mixed: pd.DataFrame) -> list[Claim]:
    def lead(phase: str, rival: str) -> pd.Series:
        last = mixed[mixed["phase"] == phase].groupby("participant").last()
        return 100 * (last["weight_cts"] - last[f"weight_{rival}"])

    return [
        Claim(
            f"mixture: weight of cts minus {rival}, {when}",
            published,
            expected,
            mean(lead(phase, rival), POINTS),
        )
        for phase, when, published, expected in (
            ("asymptote", "after learning", "equal", NO_EFFECT),
            ("test", "after the test", "cts wins", MORE),
        )
        for rival in EXPERTS[1:]
    ]


def _figure(played: dict[str, pd.DataFrame]) -> Picture:
    figure, axes = panels([1] * len(played), rows=2, height=1.15, gap=0.38)
    drawn = []
    for column, (name, trials) in enumerate(played.items()):
        tested, above, below = drawing.by_context(trials, "C3", "C4"), *axes[column :: len(played)]
        drawn.append(drawing.curves(above, name, tested, x_label="Presentation"))
        drawn.append(drawing.error_bars(below, f"{name}: errors", tested))
        below.legend([], [])
        if column:
            above.legend([], [])
            above.set_ylabel("")
            below.set_ylabel("")
    return drawing.finished("rivals", figure, "Each model in the test phase.", drawn)


def _weights_figure(mixed: pd.DataFrame) -> Picture:
    figure, axes = panels([1, 1, 1])
    drawn = []
    for panel, (phase, trials) in zip(axes, mixed.groupby("phase", sort=False), strict=True):
        # Later presentations of the learning phase are those of slow learners alone.
        shown = trials[
            trials["presentation"] <= trials.groupby("participant")["presentation"].max().min()
        ]
        weights = {name: shown.assign(weight=shown[f"weight_{name}"]) for name in EXPERTS}
        drawn.append(drawing.curves(panel, phase, weights, "weight", "Weight (%)"))
    return drawing.finished("weights", figure, "The mixture's weights in each phase.", drawn)

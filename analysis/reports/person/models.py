"""The sections on the models that were fitted to one person."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.fitting.values import alpha_curve
from analysis.measures import curves
from analysis.measures.replay import replay
from analysis.models.registry import fittable_model
from analysis.reports import charts
from analysis.reports.person import statements
from analysis.reports.person.behaviour import POINTS
from analysis.reports.sections import Block, Section, Table, picture
from analysis.reports.style import GREY, PALE, colour
from analysis.reports.wording import MODELS, counted_stimuli, listed
from protocols.schema import Protocol

RUNS = 100
RANGE_DROP = 1.92  # of log-likelihood: half of χ²'s 95th percentile
_WITH_STEPS = ("cts", "sts")


def comparison(trials: pd.DataFrame, protocol: Protocol, fits: pd.DataFrame) -> Section:
    blocks: list[Block] = [statements.models(fits)]
    if len(order := statements.ranked(fits)):
        scored = listed(phase.name for phase in protocol.phases_of(1) if phase.scored)
        caption = (
            f"Fits to the n = {order['n_trials'].iloc[0]} answered trials of {scored}. A lower AIC "
            "is better; pseudo-r² is 0 for guessing and 1 for perfect prediction. A parameter "
            "marked * lies on a bound, where the data say little about it."
        )
        blocks.append(Table("models", order, caption, _shown(order)))
        blocks += _likelihoods(trials, protocol, order)
    return Section("Models compared", blocks)


def _shown(order: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": order["model"],
            "Idea": order["model"].map(MODELS).fillna(""),
            "AIC": order["aic"].map("{:.1f}".format),
            "Behind": order["behind"].map("{:.1f}".format),
            "Pseudo-r²": order["pseudo_r2"].map("{:.2f}".format),
            "Parameters (range)": [_parameters(fit) for _, fit in order.iterrows()],
        }
    )


def _parameters(fit: pd.Series) -> str:
    bound = str(fit["at_bound"]).split(", ")
    return ", ".join(
        f"{it.name} {statements.parameter(fit, it.name)}{'*' * (it.name in bound)}".replace(
            " ", "\N{NO-BREAK SPACE}"
        )
        for it in fittable_model(fit["model"]).parameters
        if it.free
    )


def _likelihoods(trials: pd.DataFrame, protocol: Protocol, order: pd.DataFrame) -> list[Block]:
    names = [name for name in _WITH_STEPS if name in set(order["model"])]
    if not names:
        return []
    figure, axes = charts.grid(len(names), height=1.35, gap=0.7)
    stairs = {name: alpha_curve(trials, name, actions=protocol.actions) for name in names}
    for index, (panel, name) in enumerate(zip(axes, names, strict=True)):
        fit, steps = order[order["model"] == name].iloc[0], stairs[name]
        edges = np.log10([*steps["alpha_from"], steps["alpha_to"].iloc[-1]])
        panel.axvspan(*np.log10([fit["alpha_low"], fit["alpha_high"]]), color=PALE, alpha=0.4, lw=0)
        panel.axhline(fit["log_likelihood"] - RANGE_DROP, color=GREY, lw=0.7, linestyle=":")
        panel.stairs(steps["log_likelihood"], edges, baseline=None, color=colour(index), lw=1.4)
        charts.few_ticks(panel)
        panel.set_xticks(range(-2, 3), ["0.01", "0.1", "1", "10", "100"])
        panel.set(title=name, xlabel="α (readiness to make a new task-set)", xlim=edges[[0, -1]])
    charts.label_rows(axes, "Log-likelihood")
    charts.letter(axes)
    caption = (
        f"The likelihood of n = {order['n_trials'].iloc[0]} trials over α, at the best β and ε. It "
        "is a staircase, since the learner acts on its likeliest task-set. The shaded range spans "
        f"all α within {RANGE_DROP} of the best (dotted line): one session seldom pins α down more."
    )
    numbers = pd.concat(stairs, names=["model"]).reset_index("model")
    return [picture("alpha-likelihood", figure, caption, numbers)]


def prediction(trials: pd.DataFrame, protocol: Protocol, fit: pd.Series) -> Section:
    model, title = fit["model"], "The person and the model"
    own = curves.binned(curves.curve_trials(trials, protocol), POINTS)
    table = curves.over_trials(own, "correct", curves.CURVE)
    if table.empty:
        return Section(title, ["There is no curve to compare."])
    parameters = {it.name: fit[it.name] for it in fittable_model(model).parameters}
    runs = replay(trials[trials["block"] > 0], protocol, model, parameters, RUNS).loc[own.index]
    means = runs.groupby([own[name] for name in curves.CURVE], sort=False).mean().to_numpy()
    table["model_mean"] = means.mean(axis=1)
    table["model_low"], table["model_high"] = np.quantile(means, [0.05, 0.95], axis=1)
    inside = table["mean"].between(table["model_low"] - 1e-9, table["model_high"] + 1e-9)
    parts = [
        (title if name == curves.NO_CONDITION else f"{title}: {name}", phase, rows)
        for title, phase, whole in charts.by_phase(table, protocol.phases)
        for name in charts.conditions(phase, whole)
        if len(rows := whole[whole["condition"] == name])
    ][-charts.MOST_PANELS :]
    text = (
        f"The fitted {model} played this person's inputs {RUNS} times, making its own choices. "
        f"{inside.sum()} of the person's {len(table)} points lie within its range. It was fitted "
        "to the same session, so this can show a misfit, but can't confirm the model."
    )
    caption = (
        f"Dots are the person (n = {table['n'].sum()} trials). Lines are the mean of the model's "
        f"runs, and bands hold 90% of them.{counted_stimuli(protocol)}"
    )
    figure = charts.learning_figure(parts, protocol.actions, _over_model)
    return Section(title, [text, picture("person-and-model", figure, caption, table)])


def _over_model(
    axes: Axes, table: pd.DataFrame, x: str, series: str, labels: Mapping[str, str]
) -> None:
    for index, name in enumerate(labels):
        if len(own := table[table[series] == name].sort_values(x)):
            shade, symbol = charts.series_style(index, name)
            low, mean, high = (100 * own[f"model_{part}"] for part in ("low", "mean", "high"))
            axes.fill_between(own[x], low, high, color=shade, alpha=0.14, linewidth=0)
            axes.plot(own[x], mean, color=shade, linewidth=1)
            axes.plot(own[x], 100 * own["mean"], symbol, color=shade, ms=4.5)

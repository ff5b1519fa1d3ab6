"""The panels of the report. Each returns the numbers that it drew. Bars are standard errors."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.measures.curves import over_people
from analysis.reports import charts
from analysis.reports.sections import Picture, picture
from analysis.reproduce.scores import errors, stacked


def curves(
    axes: Axes,
    title: str,
    groups: Mapping[str, pd.DataFrame],
    value: str = "correct",
    label: str = "Correct (%)",
    x: str = "presentation",
    x_label: str = "Presentation of an input",
) -> pd.DataFrame:
    """For each group of trials, the mean of `value`, a share, against `x`."""
    table = over_people(stacked(dict(groups), "series"), value, ["series", x])
    charts.lines(axes, table, x, "series", {name: name for name in groups})
    axes.set(title=title, xlabel=x_label, ylabel=label, ylim=(-2, 104), yticks=[0, 50, 100])
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    if len(groups) > 1:
        charts.key(axes)
    return table.rename(columns={x: "x"}).assign(panel=title)


def bars(axes: Axes, title: str, groups: Mapping[str, pd.DataFrame], label: str) -> pd.DataFrame:
    """For each group, a bar for each column of its table, which is indexed by participant."""
    long = {
        name: table.melt(var_name="x", value_name="height", ignore_index=False).reset_index()
        for name, table in groups.items()
    }
    table = over_people(stacked(long, "series"), "height", ["series", "x"])
    names = {name: name for name in next(iter(groups.values()))}
    charts.bars(axes, table, "x", names, "series", {name: name for name in groups}, scale=1)
    axes.set(title=title, ylabel=label)
    if len(groups) > 1:
        axes.margins(y=0.35)
        charts.key(axes, "upper right")
    return table.assign(panel=title)


def error_bars(axes: Axes, title: str, groups: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return bars(axes, title, {name: errors(it) for name, it in groups.items()}, "Trials (%)")


def by_context(trials: pd.DataFrame, *contexts: str) -> dict[str, pd.DataFrame]:
    return {context: trials[trials["context"] == context] for context in contexts}


def finished(name: str, figure: Figure, caption: str, drawn: Sequence[pd.DataFrame]) -> Picture:
    numbers = pd.concat(drawn)[["panel", "series", "x", "mean", "n", "low", "high"]]
    return picture(name, figure, f"{caption} Bars are standard errors.", numbers)

"""The sections on what one person did."""

import pandas as pd
from matplotlib.axes import Axes

from analysis.measures import curves
from analysis.measures.error_types import SHORT_NAMES, error_counts, types_to_show
from analysis.measures.switch_costs import ROLES, by_hierarchy, switch_phases, switch_trials
from analysis.measures.transfer import early_trials, transfer_phases
from analysis.reports import charts
from analysis.reports.person import statements
from analysis.reports.sections import Block, Section, picture
from analysis.reports.style import panels
from analysis.reports.wording import ERROR_KEY, counted, counted_stimuli, listed, with_minus_signs
from protocols.schema import Protocol

POINTS = 7  # of a curve


def learning(trials: pd.DataFrame, protocol: Protocol) -> Section:
    counted_trials = curves.binned(curves.curve_trials(trials, protocol), POINTS)
    table = curves.over_trials(counted_trials, "correct", curves.CURVE)
    blocks: list[Block] = [statements.learning(trials, protocol)]
    if parts := charts.by_phase(table, protocol.phases):
        caption = (
            f"Accuracy as each input comes again, from {counted(table['n'].sum(), 'answer')}"
            f" (n = {table['n'].min()} to {table['n'].max()} a point). Bars are one standard "
            f"error; the dotted line is chance.{counted_stimuli(protocol)}"
        )
        caption += charts.phases_left_out(table)
        figure = charts.learning_figure(parts, protocol.actions)
        blocks.append(picture("learning-curves", figure, caption, table))
    return Section("Learning curves", blocks)


def transfer(trials: pd.DataFrame, protocol: Protocol) -> Section:
    early = early_trials(trials, protocol).dropna(subset="correct")
    table = curves.over_trials(early, "correct", ["phase", "block", "condition"])
    blocks: list[Block] = [with_minus_signs(statements.transfer(trials, protocol))]
    if parts := charts.by_phase(table, protocol.phases):
        figure, axes = charts.grid(len(parts), height=1.45)
        for panel, (title, phase, own) in zip(axes, parts, strict=True):
            if protocol.blocks == 1:
                charts.condition_bars(panel, own, phase, protocol.actions)
            else:
                _by_block(panel, own, "condition", charts.conditions(phase, own))
                charts.accuracy_axis(panel, protocol.actions)
            panel.set_title(charts.brief(title))
        charts.label_rows(axes, "Correct (%)")
        charts.finish(axes)
        windows = listed(f"{rule.first} in {it.name}" for it, rule in transfer_phases(protocol))
        caption = (
            f"Accuracy on the first presentations of each input ({windows}), with one standard "
            f"error; n = {counted(table['n'].max(), 'trial')} a bar at most. One lucky guess moves "
            "a bar a long way: transfer is shown by a group, not by a session."
        )
        caption += charts.phases_left_out(table)
        blocks.append(picture("transfer", figure, caption, table))
    return Section("Transfer", blocks)


def _by_block(
    axes: Axes, table: pd.DataFrame, series: str, labels: dict[str, str], scale: float = 100
) -> None:
    charts.bars(axes, table, "block", {it: str(it) for it in table["block"]}, series, labels, scale)
    axes.set_xlabel("Block")


def errors(trials: pd.DataFrame, protocol: Protocol) -> Section:
    answered = trials.dropna(subset="correct").fillna({"condition": curves.NO_CONDITION})
    types = types_to_show(answered)
    counts = error_counts(answered, ["phase", "condition"], types)
    totals = counts[types].sum()
    if not totals.sum():
        return Section("Error types", [f"No error in {counted(len(answered), 'answered trial')}."])
    table = counts.reset_index().rename(columns={"answered": "n"})
    table = table.melt(["phase", "condition", "n"], var_name="error_type", value_name="errors")
    table = curves.with_share_errors(table.assign(mean=table["errors"] / table["n"]))
    text = f"{counted(totals.sum(), 'error')}: {_tally(totals)}."
    if len(ranked := by_hierarchy(trials, protocol).dropna(subset="error_type")):
        text += (
            f" In {listed(switch_phases(protocol))}, by the person's higher (H) and lower (L) "
            f"dimension: {_tally(ranked['error_type'].value_counts())}."
        )
    figure = charts.errors_figure(charts.by_phase(table, protocol.phases))
    caption = f"Errors in n = {len(answered)} answered trials, with one standard error. {ERROR_KEY}"
    caption += charts.phases_left_out(table)
    return Section("Error types", [text, picture("error-types", figure, caption, table)])


def _tally(counts: pd.Series) -> str:
    return listed(f"{count} {SHORT_NAMES[str(name)]}" for name, count in counts.items())


def switching(trials: pd.DataFrame, protocol: Protocol, costs: pd.DataFrame) -> Section:
    """`costs` is the table of `statements.block_costs`."""
    blocks: list[Block] = [with_minus_signs(statements.switching(costs, protocol))]
    if len(costs):
        right = switch_trials(trials, protocol).query("correct == 1")
        pictures = protocol.pictures
        dimensions: dict[str, str] = {it: it for it in (pictures.context, pictures.stimulus)}
        figure, (left, middle) = panels([1.4, 1], height=1.45)
        _steps(left, right, list(dimensions))
        table = pd.concat(_cost_rows(costs, role) for role in ROLES)
        _by_block(middle, table, "dimension", dimensions, scale=1e3)
        charts.zero_line(middle)
        middle.set(title="Switch cost", ylabel="Switch − stay (ms)")
        charts.finish([left, middle])
        caption = (
            f"Reaction times of n = {len(right)} correct trials in "
            f"{listed(switch_phases(protocol))}, by what changed from the trial before. (a) Each "
            "trial, the mean and its standard error. (b) Each cost, with a 95% interval. People "
            "are slower when the dimension that cues their task-sets changes."
        )
        blocks.append(picture("switch-costs", figure, caption, table))
    return Section("Switch costs", blocks)


def _steps(axes: Axes, trials: pd.DataFrame, dimensions: list[str]) -> None:
    as_drawn = trials["context_dimension"] == dimensions[0]
    first = trials["context_switch"].where(as_drawn, trials["stimulus_switch"])
    second = trials["stimulus_switch"].where(as_drawn, trials["context_switch"])
    kinds = enumerate(["neither", *dimensions, "both"])
    times = {name: trials["response_time"][first + 2 * second == kind] for kind, name in kinds}
    charts.dots(axes, times, scale=1e3, zero=False)
    axes.set(title="What changed", ylabel="Reaction time (ms)")


def _cost_rows(costs: pd.DataFrame, role: str) -> pd.DataFrame:
    cost, margin = costs[f"{role}_switch_cost"], costs[f"{role}_margin"]
    named = {"block": costs["block"], "role": role, "dimension": costs[f"{role}_dimension"]}
    return pd.DataFrame(named | {"mean": cost, "low": cost - margin, "high": cost + margin})

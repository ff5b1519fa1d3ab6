"""One terminal screen on a session: is it usable, and what did the person do?"""

import numpy as np
import pandas as pd
from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from analysis.fitting.fit import fit_trials
from analysis.measures.error_types import error_counts, types_to_show
from analysis.measures.keys import without_practice
from analysis.measures.quality import Check, quality_checks, verdict
from analysis.measures.switch_costs import switch_phases
from analysis.measures.transfer import transfer_phases
from analysis.models.registry import QUICK_MODELS
from analysis.reports.person import statements
from analysis.reports.wording import listed
from protocols.schema import Protocol
from session.record.dataset import StoredSession

WIDTH = 80
_STYLES = {"pass": "green", "warn": "yellow", "fail": "red", "n/a": "dim"}
_ERRORS = {
    "neglect_context": "NC  context neglected",
    "neglect_stimulus": "NS  stimulus neglected",
    "neglect_all": "NA  all neglected",
    "neglect_both": "NC+NS  could be either",
}


def screen(session: StoredSession, hidden: bool) -> RenderableType:
    """With `hidden`, the quality checks alone. Users' words go in as Text, never as markup."""
    checks, trials = quality_checks(session), without_practice(session.trials)
    grade, headline = verdict(checks)
    parts: list[RenderableType] = [
        Rule(Text(_title(session), "bold"), align="left", style="dim"),
        Text(headline, f"bold {_STYLES[grade]}"),
        _checks(checks),
        "",
    ]
    if hidden:
        return Group(*parts, Text("This study is blind, so only the quality checks are shown."))
    if trials["action"].isna().all():
        return Group(*parts, Text("No trial was answered, so there are no results."))
    fits = fit_trials(trials, QUICK_MODELS, actions=session.protocol.actions)
    parts += [_results(session), "", _errors(trials, session.protocol), "", *_models(fits)]
    if slower := [name for name in session.protocol.models if name not in QUICK_MODELS]:
        parts.append(Text(f"The report also fits {listed(slower)}.", "dim"))
    return Group(*parts)


def _title(session: StoredSession) -> str:
    info = session.info
    kind = "" if info.kind == "real" else f"{info.kind.upper()}: "
    player = f", played by {info.model}" if info.model else ""
    return f"{kind}sub-{info.participant}, visit {info.visit}, {info.protocol.name}{player}"


def _checks(checks: list[Check]) -> Table:
    grid = Table.grid(padding=(0, 1))
    for width in (10, 4):
        grid.add_column(width=width, no_wrap=True)
    for check in checks:
        grade = Text(check.grade.upper().replace("N/A", "-"), _STYLES[check.grade])
        grid.add_row(Text(check.name, "bold"), grade, Text(check.sentence(most_spans=6)))
    return grid


def _results(session: StoredSession) -> Table:
    trials, protocol = session.trials, session.protocol
    rows = {"Learning": statements.learning(trials, protocol)}
    if transfer_phases(protocol):
        rows["Transfer"] = statements.transfer(trials, protocol)
    if switch_phases(protocol):
        rows["Switching"] = statements.switching(statements.block_costs(trials, protocol), protocol)
    grid = Table.grid(padding=(0, 1))
    grid.add_column(width=10, no_wrap=True, style="bold")
    for name, text in rows.items():
        grid.add_row(name, Text(text))
    return grid


def _table(first: str, others: list[str]) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 0, 0, 2), header_style="bold")
    table.add_column(Text(first), no_wrap=True)
    for name in others:
        table.add_column(Text(name), justify="right", no_wrap=True)
    return table


def _errors(trials: pd.DataFrame, protocol: Protocol) -> Table:
    types = types_to_show(trials)
    counts = error_counts(trials, ["phase", "condition"], types)
    order = [(it.name, name) for it in protocol.phases for name in (*it.conditions, "")]
    counts = counts.iloc[
        np.argsort([order.index((it, "" if pd.isna(name) else name)) for it, name in counts.index])
    ]
    once = counts.index.get_level_values("condition").dropna().is_unique
    names = [
        phase if pd.isna(condition) else condition if once else f"{phase} {condition}"
        for phase, condition in counts.index
    ]
    # The last phases hold the test, so it is the first that give way on a crowded screen.
    room, shown = WIDTH - max(map(len, _ERRORS.values())), 0
    while shown < len(names) and (room := room - max(len(names[-shown - 1]), 4) - 2) >= 0:
        shown += 1
    table = _table("Errors" if shown == len(names) else "Errors (last phases)", names[-shown:])
    for name, label in (*((it, _ERRORS[it]) for it in types), ("answered", "of answered trials")):
        cells = map(str, counts[name].iloc[-shown:])
        table.add_row(label, *cells, style="dim" if name == "answered" else None)
    return table


def _models(fits: pd.DataFrame) -> list[RenderableType]:
    conclusion = Text(statements.models(fits), "bold")
    if (order := statements.ranked(fits)).empty:
        return [conclusion]
    table = _table("Model", ["AIC", "behind", "pseudo-r2", "alpha (range)", "beta", "epsilon"])
    for _, fit in order.iterrows():
        table.add_row(
            fit["model"],
            *(f"{fit[name]:.1f}" for name in ("aic", "behind")),
            f"{fit['pseudo_r2']:.2f}",
            statements.parameter(fit, "alpha"),
            f"{fit['beta']:.1f}",
            f"{fit['epsilon']:.2f}",
        )
    return [table, conclusion]

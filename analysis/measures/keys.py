"""The columns that name a session and a block, and tables that run over many sessions."""

from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from protocols.schema import Protocol
from session.record.dataset import StoredSession

SESSION = ["participant", "visit"]
BLOCK = [*SESSION, "block"]

Measure = Callable[[pd.DataFrame, Protocol], pd.DataFrame]


def without_practice(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[trials["block"] > 0]


def over_sessions(sessions: Iterable[StoredSession], measure: Measure) -> pd.DataFrame:
    """`measure(trials, protocol)` of each session under its own protocol, as one table."""
    alike: dict[str, list[StoredSession]] = {}
    for session in sessions:
        design = session.protocol.model_dump_json(exclude={"pictures", "text", "factors"})
        alike.setdefault(design, []).append(session)
    tables = [
        measure(pd.concat([it.trials for it in group], ignore_index=True), group[0].protocol)
        for group in alike.values()
    ]
    if not tables:
        return pd.DataFrame(columns=BLOCK)
    filled = [table for table in tables if len(table)] or tables[:1]
    return pd.concat(filled).sort_values(SESSION, kind="stable", ignore_index=True)


def per_person(table: pd.DataFrame, values: Sequence[str], by: Sequence[str] = ()) -> pd.DataFrame:
    """Means over each person's blocks and visits, so that statistics count people."""
    return table.groupby(["participant", *by], sort=False)[list(values)].mean()


def first_blocks(table: pd.DataFrame) -> pd.DataFrame:
    """The rows from when people were new to the task."""
    return table[(table["visit"] == 1) & (table["block"] == 1)]

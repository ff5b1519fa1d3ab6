"""The columns that name a session and a block, and tables that run over many sessions."""

from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from protocols.schema import Protocol
from session.record.dataset import StoredSession

SESSION = ["participant", "visit"]
BLOCK = [*SESSION, "block"]

Design = tuple[pd.DataFrame, Protocol]  # trials, and the protocol that all of them had
Measure = Callable[[pd.DataFrame, Protocol], pd.DataFrame]


def without_practice(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[trials["block"] > 0]


def over_sessions(sessions: Iterable[StoredSession], measure: Measure) -> pd.DataFrame:
    """`measure(trials, protocol)` of each session under its own protocol, as one table."""
    return over_designs(by_design(sessions), measure)


def by_design(sessions: Iterable[StoredSession]) -> list[Design]:
    """Joins the trials of sessions that share a protocol, so a measure runs once on them all."""
    alike: dict[str, list[StoredSession]] = {}
    for session in sessions:
        protocol = session.protocol
        design = protocol.model_dump_json(exclude={"pictures", "text", "factors"})
        if any(phase.choose_context for phase in protocol.phases):
            design += protocol.pictures.context
        alike.setdefault(design, []).append(session)
    return [
        (pd.concat([it.trials for it in group], ignore_index=True), group[0].protocol)
        for group in alike.values()
    ]


def over_designs(designs: Iterable[Design], measure: Measure) -> pd.DataFrame:
    tables = [measure(*design) for design in designs]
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

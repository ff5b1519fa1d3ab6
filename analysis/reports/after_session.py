"""What a live session calls: `warm_up` before it, then `summary`, then `write_reports`."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console, RenderableType

from analysis.fitting import fit
from analysis.fitting.stored import stored_fits
from analysis.fitting.values import trial_values
from analysis.models.registry import QUICK_MODELS, fittable_model
from analysis.reports.person.summary import screen
from analysis.reports.results import (
    join_tables,
    own_fits,
    refusing_unwritable,
    write_session_report,
)
from protocols.loading import load_protocol
from protocols.schema import Protocol
from session.record.dataset import StoredSession


def warm_up(protocol: Protocol) -> None:
    """Refuses models that can't be fitted; then loads and compiles all that the end will need."""
    for name in protocol.models:
        fittable_model(name)
    from analysis.measures.replay import replay
    from analysis.reports.page import render
    from analysis.reports.person.report import session_page
    from analysis.simulation import simulate_into

    with TemporaryDirectory() as folder:
        (rehearsal,) = simulate_into(Path(folder), load_protocol("demo"), "cts")
        Console(file=io.StringIO()).print(screen(rehearsal, protocol.blind))
        render(session_page(rehearsal, None))
        if not protocol.blind:
            fit.warm_up(list(dict.fromkeys([*QUICK_MODELS, *protocol.models])))
            for name in protocol.models:
                trial_values(rehearsal.trials, name, {})
                replay(rehearsal.trials, rehearsal.protocol, name, {}, runs=1)


def summary(session: StoredSession) -> RenderableType:
    """One terminal screen; in a blind study, of the quality checks alone."""
    return screen(session, session.protocol.blind)


def write_reports(session: StoredSession) -> Path:
    """Writes the session's report, which it returns, and its rows of measures.tsv and fits.tsv."""
    with refusing_unwritable():
        fits = None if session.protocol.blind else own_fits(stored_fits([session], progress=False))
        report = write_session_report(session, fits)
        join_tables(session.root)
    return report

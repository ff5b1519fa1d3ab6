"""Long work on all cores, or on whatever joblib is configured to use, with a progress bar."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Result = TypeVar("Result")

# Threads start at once but share Python's lock between kernels; processes take this long to start.
_WORTH_PROCESSES = 6.0  # seconds of work


def run_all(
    work: Callable[..., Result], jobs: Sequence[tuple[Any, ...]], progress: str | None = None
) -> list[Result]:
    """`work(*job)` for each job, in order. `progress` labels a bar on the terminal."""
    results = _results(work, jobs)
    if progress and len(jobs) > 1:
        from rich.console import Console
        from rich.progress import track

        console = Console(stderr=True)
        quiet = not console.is_terminal
        return list(
            track(results, progress, len(jobs), console=console, transient=True, disable=quiet)
        )
    return list(results)


def _results(work: Callable[..., Result], jobs: Sequence[tuple[Any, ...]]) -> Iterator[Result]:
    if len(jobs) == 1:
        yield work(*jobs[0])
    elif jobs:
        from joblib import Parallel, delayed

        yield from Parallel(n_jobs=-1, return_as="generator")(delayed(work)(*job) for job in jobs)

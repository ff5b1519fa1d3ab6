"""How soon a session's summary and report are there, and how `ctslab analyze` grows with a study.

python -m benchmarks.reports session | study | growth | planted
"""

import io
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from rich.console import Console

from analysis import for_session
from analysis.simulation import simulate, simulate_into
from protocols.loading import load_protocol
from session.record import folders
from session.record.dataset import store_tables
from session.record.journal import read_journal

ANALYZE = [sys.executable, str(Path(__file__).parents[1] / "experiment.py"), "analyze"]
THREE = ("cts", "sts", "flat")
SEVEN = (*THREE, "experts", "mixture", "frl", "srl")
DESIGNS = {
    "collins2013-exp1": "cts",
    "collins2013-exp2": "cts",
    "collins2016": "srl",
    "collins2016-eeg": "srl",
}
ROUNDS = 3


def add_people(root: Path, people: int, name: str = "collins2013-exp1", seed: int = 1) -> None:
    random = Random(seed)
    each = [
        {"beta": random.uniform(5, 15), "epsilon": random.uniform(0.02, 0.2), "miss_rate": 0.02}
        for _ in range(people)
    ]
    simulate_into(root, load_protocol(name), DESIGNS[name], people, seed, each)


def wind_up(journal: Path, root: Path, warm: bool) -> tuple[float, float]:
    """What a session does after its end marker: seconds to the summary, and to the report."""
    record = read_journal(journal)
    if warm:
        for_session.warm_up(record.header.protocol)
    start = time.perf_counter()
    stored = store_tables(root, record)
    Console(file=io.StringIO()).print(for_session.summary(stored))
    summary = time.perf_counter() - start
    for_session.write_reports(stored)
    return summary, time.perf_counter() - start


def in_a_new_process(name: str, seed: int, warm: bool) -> tuple[float, float]:
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as process:
        add_people(root := Path(folder), 1, name, seed)
        return process.submit(wind_up, folders.journal_paths(root)[0], root, warm).result()


def session() -> None:
    print(f"Seconds after the end marker: median and worst of {ROUNDS}; the baseline loads then")
    for name in DESIGNS:
        times = zip(*(in_a_new_process(name, seed, True) for seed in range(ROUNDS)), strict=True)
        baselines = in_a_new_process(name, 0, warm=False)
        for what, taken, baseline in zip(("summary", "report"), times, baselines, strict=True):
            print(
                f"{name:17} {what:8} {median(taken):5.2f} {max(taken):5.2f}"
                f"   baseline {baseline:5.2f}: {baseline / median(taken):.1f} times as long"
            )


def analyze(root: Path, models: Sequence[str]) -> float:
    options, start = [f"--model={name}" for name in models], time.perf_counter()
    subprocess.run([*ANALYZE, str(root), *options], check=True, capture_output=True)
    return time.perf_counter() - start


def study(people: int = 35) -> None:
    for models in (THREE, SEVEN):
        with TemporaryDirectory() as folder:
            add_people(root := Path(folder), 1)
            analyze(root, models)  # compiles the models, if this installation never has
            add_people(root, people - 1, seed=2)
            shutil.rmtree(root / "derivatives")
            whole = analyze(root, models)
            add_people(root, 1, seed=3)
            more = analyze(root, models)
        print(
            f"{people} people, {len(models)} models: {whole:.1f} s from nothing; "
            f"{more:.1f} s after one more, {whole / more:.1f} times sooner"
        )


def growth(people: int = 35) -> None:
    times = []
    for size in (people, 10 * people):
        with TemporaryDirectory() as folder:
            add_people(Path(folder), size)
            times.append(analyze(Path(folder), THREE))
        print(f"{size} people: {times[-1]:.1f} s, {times[-1] / times[0]:.1f} times the first")


def planted(studies: int = 1000, people: int = 33) -> None:
    """How often a study finds an effect: one that is absent, and one that is there."""
    from analysis.measures.across.transfer import transfer_tests
    from analysis.measures.transfer import phase_transfer

    for name, model, finding, count, size in (
        ("collins2013-exp1", "flat", "transfer:test", studies, people),
        ("collins2016", "srl", "growth:A:B", 40, 200),
    ):
        protocol, found = load_protocol(name), []
        for seed in range(count):
            table = phase_transfer(simulate(protocol, model, size, seed), protocol)
            found += [it for it in transfer_tests(table, protocol) if it.name == finding]
        print(
            f"{name}, {size} {model} learners, {finding}: p < .05 in "
            f"{sum(it.p < 0.05 for it in found)} of {count} studies; "
            f"median {100 * median(it.estimate for it in found):.1f} points"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (session, study, growth, planted)}
    for part in sys.argv[1:] or parts:
        parts[part]()

"""`ctslab data merge` of 350 people, against copying the folder and reading it back.

python -m benchmarks.merge [PEOPLE]
"""

import os
import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from analysis.simulation import simulate_into
from protocols.loading import load_protocol

ROUNDS = 5
MERGE = [sys.executable, str(Path(__file__).parents[1] / "experiment.py"), "data", "merge"]
COPY = """
import hashlib, os, pathlib, shutil, sys
source, target, flush = sys.argv[1:]
shutil.copytree(source, target)
if flush and hasattr(os, "sync"):
    os.sync()
for path in pathlib.Path(target).rglob("*"):
    if path.is_file():
        hashlib.sha256(path.read_bytes())
"""


def seconds(*command: object) -> float:
    if hasattr(os, "sync"):
        os.sync()  # or one run would pay for what the last left unwritten
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def compare(source: Path) -> None:
    fresh = (source.with_name(f"copy{number}") for number in count())
    times: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        merged = next(fresh)
        for name, command in {
            "copy and read back": [sys.executable, "-c", COPY, source, next(fresh), ""],
            "copy, flush and read back": [sys.executable, "-c", COPY, source, next(fresh), "flush"],
            "merge": [*MERGE, source, "--data", merged],
            "merge again": [*MERGE, source, "--data", merged],
        }.items():
            times.setdefault(name, []).append(seconds(*command))
    for name, taken in times.items():
        print(f"{name:26} {median(taken):5.2f} s ({min(taken):.2f} to {max(taken):.2f})")
    for name in list(times)[:2]:
        print(f"merge / {name}: {median(times['merge']) / median(times[name]):.2f}")


def main(people: int = 350) -> None:
    with TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        simulate_into(source, load_protocol("collins2013-exp1"), "cts", people, seed=1)
        size = sum(path.stat().st_size for path in source.rglob("*") if path.is_file())
        print(f"{people} people, {size / 1e6:.0f} MB; median of {ROUNDS}, start-up included")
        compare(source)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""How long people wait: for a command, for 1,000 simulated people, and for a session's summary.

python -m benchmarks.waiting       (Linux, for the virtual lab of the tests)
"""

import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

from benchmarks.outside import lab_at, play, protocol
from tests.support.commands import CTSLAB

ROUNDS = 5
SIMULATE = """
from analysis.simulation import simulate
from protocols.loading import load_protocol
simulate(load_protocol("collins2013-exp1"), "cts", people={}, seed=7)
"""
COMMANDS = {
    "baseline: import psychopy.core": [sys.executable, "-c", "import psychopy.core"],
    "--help": [*CTSLAB, "--help"],
    "preview collins2013-exp1": [*CTSLAB, "preview", "collins2013-exp1"],
    "preview cluster16": [*CTSLAB, "preview", "cluster16"],
    "100 people in memory": [sys.executable, "-c", SIMULATE.format(100)],
    "1,000 people in memory": [sys.executable, "-c", SIMULATE.format(1000)],
}


def seconds(command: list[str]) -> float:
    with TemporaryDirectory() as folder:
        options = {"cwd": folder, "check": True, "capture_output": True}
        return median(repeat(lambda: subprocess.run(command, **options), number=1, repeat=ROUNDS))


def session(cache: str, name: str) -> None:
    with lab_at(60) as lab:
        lab.env |= {"XDG_CACHE_HOME": cache, "NUMBA_CACHE_DIR": cache}
        started = time.monotonic()
        program = lab.run(protocol(lab, 240, "{feedback: 0.02, iti: 0.02}"), terminal=True)
        opened = lab.open(program)[1]
        play(lab)
        program.expect("F8 shows the results")
        ready, end = time.monotonic(), lab.box.markers()[-1].time
        lab.fingers.tap("f8")
        program.expect("Report: ")
        reported = time.monotonic()
        program.finish()
    print(
        f"{name}: {opened - started:.1f} s to the start marker; from the end marker, "
        f"{ready - end:.2f} s to the summary and {reported - end:.2f} s to the report"
    )


def main() -> None:
    print(f"Median of {ROUNDS}, start-up included")
    times = {name: seconds(command) for name, command in COMMANDS.items()}
    for name, taken in times.items():
        print(f"{name:32}{taken:5.2f} s {taken / next(iter(times.values())):5.1f} × baseline")
    with TemporaryDirectory() as cache:
        session(cache, "240 trials, nothing compiled yet")
        session(cache, "240 trials, a later session")


if __name__ == "__main__":
    main()

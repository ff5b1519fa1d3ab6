"""Memory and timing of `ctslab run` over 2,000 trials: the last 100 beside the first 100.

python -m benchmarks.long_session [TRIALS]       (Linux; the virtual lab of the tests)
"""

import sys

import pandas as pd
import psutil

from benchmarks.outside import beside_the_record, lab_at, play, protocol
from session.record.dataset import load_sessions

TIMING = "{feedback_delay: 0.05, feedback: 0.05, iti: 0.05}"


def main(trials: int = 2000) -> None:
    with lab_at(60, sound=True) as lab:
        program = lab.run(protocol(lab, trials, TIMING), terminal=True)
        lab.open(program)
        process, sizes = psutil.Process(program.process.pid), []
        seen = play(lab, lambda: sizes.append(process.memory_info().rss / 1e6))
        program.expect("F8 shows the results")
        lab.fingers.tap("f8")
        program.finish()
        errors = beside_the_record(seen, load_sessions(lab.data)[0].trials).abs()
    print(f"{len(seen)} trials, {seen.response.isna().sum()} taps lost")
    print(
        f"memory: {sizes[0]:.1f} MB after the first trial, {sizes[-1] - sizes[0]:+.1f} by the last"
    )
    parts = {"first 100": errors[:100], "last 100": errors[-100:], "all": errors}
    table = {
        name: part.quantile(0.95).add_suffix(", p95 in ms")[:-1].to_dict()
        | {"trials on time, %": 100 * part["on time"].mean()}
        for name, part in parts.items()
    }
    print(pd.DataFrame(table).to_string(float_format="{:.2f}".format))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

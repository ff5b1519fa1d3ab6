"""Seeded sessions' markers, and what amplifiers and operators do to them, with the truth kept."""

from collections import namedtuple

import numpy as np

from analysis.eeg.matching.markers import Markers
from analysis.eeg.matching.match import match_markers

FOREIGN = -1
FRAME = 1 / 60
Outcome = namedtuple("Outcome", "right wrong stand_ins survived")


def session_markers(seed, trials=200, rt_sd=0.3, order_seed=None):
    """Markers with the codes and rhythm of the 2013 experiment."""
    random = np.random.default_rng([seed, 1])
    inputs = np.random.default_rng([seed if order_seed is None else order_seed, 2])
    rows, time = [(0.0, 1), (1.0, 31)], 2.0
    for picture in inputs.integers(4, size=trials):
        rows.append((time, 101 + picture))
        rt = 0.6 * np.exp(rt_sd * random.normal())
        if rt > 1.5 or random.random() < 0.02:
            rows.append((time + 1.5, 23))
            time += 3.75
            continue
        action = picture if random.random() < 0.85 else random.integers(4)
        feedback = time + round((rt + 0.1) / FRAME) * FRAME
        rows += [(time + rt, 11 + action), (feedback, 21 if action == picture else 22)]
        time = feedback + 2.75
    return Markers.of(*zip(*rows, (time, 2), strict=True))


def record(sent, seed, *, lost=0.0, foreign=0, drift=0.0, pause=None, rate=500, jitter=0.0005):
    """Times, codes and each marker's index in `sent`. A pause is (start, length), in seconds."""
    random = np.random.default_rng([seed, 3])
    truth = np.flatnonzero(random.random(len(sent)) >= lost)
    strays = random.uniform(sent.times[0] - 10, sent.times[-1] + 10, foreign)
    stray_codes = np.where(
        random.random(foreign) < 0.5,
        random.choice(sent.codes, foreign),
        random.integers(1, 256, foreign),
    )
    times = np.concatenate([sent.times[truth], strays])
    codes = np.concatenate([sent.codes[truth], stray_codes])
    truth = np.concatenate([truth, np.full(foreign, FOREIGN)])
    if pause:
        start, length = pause
        kept = (times < start) | (times >= start + length)
        times, codes, truth = (times - length * (times >= start))[kept], codes[kept], truth[kept]
    times = 20 + times * (1 + drift) + random.normal(0, jitter, len(times))
    order = np.argsort(times)
    return np.ceil(times[order] * rate) / rate, codes[order], truth[order]


def random_damage(sent, seed):
    """Up to 10% lost, up to 30 foreign, up to 200 ppm, and a pause that the file doesn't mark."""
    random = np.random.default_rng([seed, 4])
    return {
        "lost": random.uniform(0, 0.1),
        "foreign": int(random.integers(1, 31)),
        "drift": random.uniform(-200e-6, 200e-6),
        "pause": (random.uniform(0, sent.times[-1] - 60), random.uniform(1, 60)),
        "rate": int(random.choice([250, 500, 512, 1000, 2048])),
    }


def damaged_outcome(seed):
    sent = session_markers(seed)
    damage = random_damage(sent, seed)
    return outcome(sent, record(sent, seed, **damage), damage["rate"])


def outcome(sent, recording, rate=500):
    """Counts of markers matched rightly, wrongly and to a stand-in, and of those that survived.

    A stand-in is a foreign marker with the code of a lost one, within 5 ms of its true time.
    """
    times, codes, truth = recording
    match = match_markers(sent, Markers.of(times, codes), rate)
    ours, theirs = match.sent[match.usable], match.recorded[match.usable]
    right, real = truth[theirs] == ours, truth != FOREIGN
    true_times = np.interp(sent.times[ours], sent.times[truth[real]], times[real])
    on_time = (np.abs(times[theirs] - true_times) < 0.005) & (codes[theirs] == sent.codes[ours])
    stand_in = ~real[theirs] & on_time
    return Outcome(right.sum(), (~right & ~stand_in).sum(), stand_in.sum(), real.sum())

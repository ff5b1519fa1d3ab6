"""An XDF file as MNE's Raw: its EEG stream, with every marker stream as annotations."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any

import mne
import numpy as np

from analysis.eeg.matching.markers import Indexes, Times
from analysis.eeg.reading.xdf_chunks import Stream, read_streams, values_at
from protocols.refusal import Refusal

DROPOUT = 0.25  # seconds without a sample
SMOOTHING = 2.0  # seconds
VOLTS = {"v": 1.0, "volt": 1.0, "volts": 1.0, "mv": 1e-3, "millivolts": 1e-3, "nanovolts": 1e-9}
_TRIGGER = re.compile(r"trig|status|marker|stim", re.IGNORECASE)


class RawXdf(mne.io.BaseRaw):
    """The signal stays on disk."""

    def __init__(self, path: Path, stream: Stream, rate: float) -> None:
        names, kinds, scales = zip(*_channels(stream), strict=True)
        super().__init__(
            mne.create_info(list(names), rate, list(kinds)),
            last_samps=[len(stream.places) - 1],
            filenames=[path],
            raw_extras=[{"places": stream.places, "dtype": stream.dtype, "scales": scales}],
            orig_format="single",
        )

    def _read_segment_file(
        self, data: Times, idx: Any, fi: int, start: int, stop: int, cals: Any, mult: Any
    ) -> None:
        places, dtype, scales = map(self._raw_extras[fi].get, ("places", "dtype", "scales"))
        content, rows = np.memmap(self.filenames[fi], mode="r"), np.arange(len(scales))[idx]
        first, count = rows.min(), np.ptp(rows) + 1
        values = values_at(content, places[start:stop] + first * dtype.itemsize, dtype, count)
        data[:] = (values[:, rows - first] * np.array(scales)[rows]).T


def read_raw_xdf(path: Path) -> mne.io.BaseRaw:
    streams = read_streams(path)
    eeg = _eeg_stream(path, streams)
    edges = np.flatnonzero(np.abs(np.diff(eeg.stamps)) > DROPOUT) + 1
    parts = pairwise([0, *edges, len(eeg.stamps)])
    knots = [_knots(eeg.stamps, start, stop, eeg.rate) for start, stop in parts]
    raw = RawXdf(path, eeg, rate := _rate(knots, eeg.rate))
    raw.annotations.append(edges / rate, np.zeros(len(edges)), ["boundary"] * len(edges))
    for stream in (stream for stream in streams if stream.labels):
        labels = np.array([f"{stream['name']}/{label}" for label in stream.labels])
        for samples, times in knots:
            at = np.interp(stream.stamps, times, samples)
            inside = np.abs(stream.stamps - np.interp(at, samples, times)) < 0.5 / rate
            raw.annotations.append(at[inside] / rate, np.zeros(inside.sum()), labels[inside])
    return raw


def _eeg_stream(path: Path, streams: list[Stream]) -> Stream:
    if not (found := [stream for stream in streams if len(stream.places) > 1]):
        names = ", ".join(f"{stream['name']} ({stream['type']})" for stream in streams)
        raise Refusal(
            f"{path} has no stream of type EEG with samples; it has: {names or 'none'}. "
            "Tick the amplifier's stream in LabRecorder before recording."
        )
    return max(found, key=lambda stream: len(stream.places) * int(stream["channel_count"]))


def _knots(stamps: Times, start: int, stop: int, rate: float) -> tuple[Times, Times]:
    """Samples and their times, free of the jitter with which chunks are stamped."""
    blocks: list[Indexes] = np.array_split(
        np.arange(start, stop), max(int((stop - start) / (SMOOTHING * rate)), 1)
    )
    samples = np.array([start, *(block.mean() for block in blocks), stop - 1])
    lateness = [np.median(stamps[block] - block / rate) for block in blocks]
    return samples, samples / rate + np.array([lateness[0], *lateness, lateness[-1]])


def _rate(knots: list[tuple[Times, Times]], nominal: float) -> float:
    """The rate that the stream declares, unless it plainly ran at another."""
    rates = np.concatenate([np.diff(s[1:-1]) / np.diff(t[1:-1]) for s, t in knots])
    measured = float(np.median(rates)) if len(rates) > 10 else nominal
    return measured if abs(measured / nominal - 1) > 5e-4 else nominal


def _channels(stream: Stream) -> list[tuple[str, str, float]]:
    """Each one's name, type and volts per unit. XDF's convention for EEG is microvolts."""
    described, channels = stream.header.findall("desc/channels/channel"), []
    for index in range(int(stream["channel_count"])):
        label, kind, unit = (
            described[index].findtext(key, "") if index < len(described) else ""
            for key in ("label", "type", "unit")
        )
        is_trigger = _TRIGGER.search(f"{label} {kind}")
        holds = ("stim", 1.0) if is_trigger else ("eeg", VOLTS.get(unit.casefold(), 1e-6))
        channels.append((label or str(index + 1), *holds))
    return channels

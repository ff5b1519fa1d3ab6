"""An XDF file as MNE's Raw: its EEG stream, with every marker stream as annotations."""

import logging
import re
from itertools import pairwise
from pathlib import Path
from typing import Any

import mne
import numpy as np
import pyxdf

from analysis.eeg.matching.markers import Indexes, Times
from protocols.refusal import Refusal

Stream = dict[str, Any]
DROPOUT = 0.25  # seconds without a sample
SMOOTHING = 2.0  # seconds
VOLTS = {"v": 1.0, "volt": 1.0, "volts": 1.0, "mv": 1e-3, "millivolts": 1e-3, "nanovolts": 1e-9}
_TRIGGER = re.compile(r"trig|status|marker|stim", re.IGNORECASE)


def read_raw_xdf(path: Path) -> mne.io.BaseRaw:
    logging.getLogger("pyxdf").setLevel(logging.ERROR)
    # pyxdf's smoothing would spread a short dropout over the whole recording, moving every marker.
    with path.open("rb") as file:
        streams, _ = pyxdf.load_xdf(file, dejitter_timestamps=False)
    eeg = _eeg_stream(path, streams)
    stamps = eeg["time_stamps"]
    edges = np.flatnonzero(np.abs(np.diff(stamps)) > DROPOUT) + 1
    parts = list(pairwise([0, *edges, len(stamps)]))
    knots = [_knots(stamps, start, stop, _nominal_rate(eeg)) for start, stop in parts]
    raw = _as_raw(eeg, _rate(knots, _nominal_rate(eeg)))
    rate = raw.info["sfreq"]
    raw.annotations.append(edges / rate, np.zeros(len(edges)), ["boundary"] * len(edges))
    for stream in filter(_holds_markers, streams):
        name = stream["info"]["name"][0]
        labels = np.array([f"{name}/{sample[0]}" for sample in stream["time_series"]])
        for samples, times in knots:
            at = np.interp(stream["time_stamps"], times, samples)
            inside = np.abs(stream["time_stamps"] - np.interp(at, samples, times)) < 0.5 / rate
            raw.annotations.append(at[inside] / rate, np.zeros(inside.sum()), labels[inside])
    return raw


def _nominal_rate(stream: Stream) -> float:
    return float(stream["info"]["nominal_srate"][0])


def _holds_markers(stream: Stream) -> bool:
    is_text = stream["info"]["channel_format"][0] == "string"
    return len(stream["time_stamps"]) > 0 and (is_text or _nominal_rate(stream) == 0)


def _eeg_stream(path: Path, streams: list[Stream]) -> Stream:
    found = [
        stream
        for stream in streams
        if str(stream["info"]["type"][0]).casefold() in ("eeg", "exg")
        and len(stream["time_stamps"]) > 1
        and not _holds_markers(stream)
    ]
    if not found:
        names = ", ".join(f"{s['info']['name'][0]} ({s['info']['type'][0]})" for s in streams)
        raise Refusal(
            f"{path} has no stream of type EEG with samples; it has: {names or 'none'}. "
            "Tick the amplifier's stream in LabRecorder before recording."
        )
    return max(found, key=lambda stream: stream["time_series"].size)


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


def _as_raw(stream: Stream, rate: float) -> mne.io.BaseRaw:
    signal = stream["time_series"].T.astype(float)
    described = _described_channels(stream)
    names, kinds = [], []
    for index, row in enumerate(signal):
        channel = described[index] if index < len(described) else {}
        label, kind, unit = (str((channel.get(key) or [""])[0] or "") for key in _FIELDS)
        names.append(label or str(index + 1))
        kinds.append("stim" if _TRIGGER.search(f"{label} {kind}") else "eeg")
        if kinds[-1] == "eeg":
            row *= VOLTS.get(unit.casefold(), 1e-6)  # XDF's convention for EEG is microvolts
    return mne.io.RawArray(signal, mne.create_info(names, rate, kinds))


_FIELDS = ("label", "type", "unit")


def _described_channels(stream: Stream) -> list[dict[str, Any]]:
    level = [stream["info"]]
    for key in ("desc", "channels", "channel"):
        level = (level[0] or {}).get(key) or [{}]
    return [channel or {} for channel in level]

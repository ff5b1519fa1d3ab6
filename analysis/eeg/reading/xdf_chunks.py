"""Where an XDF file's samples lie and when they were stamped, found without reading their values.

pyxdf unpacks every sample in Python. Here it gets all but the signal, and still sets the clocks.
"""

import io
import logging
import mmap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, fromstring

import numpy as np
import pyxdf

from analysis.eeg.matching.markers import Indexes, Times

MAGIC = b"XDF:"
HEADER, SAMPLES = 2, 3  # tags of chunks
BOUNDARY = bytes.fromhex("43a546dccbf5410fb30ed5467383cbe4")
FORMATS = {"float32": "<f4", "double64": "<f8"} | {f"int{8 * n}": f"<i{n}" for n in (1, 2, 4, 8)}


@dataclass
class Stream:
    header: Element
    chunks: list[tuple[int, int, int]] = field(default_factory=list)  # start, stop, samples
    places: Indexes = field(default_factory=lambda: np.empty(0, int))  # of each sample's values
    stamps: Times = field(default_factory=lambda: np.empty(0))  # on the recorder's clock
    labels: list[Any] = field(default_factory=list)  # of a stream of markers

    def __getitem__(self, key: str) -> str:
        return self.header.findtext(key) or ""

    @property
    def rate(self) -> float:
        return float(self["nominal_srate"])

    @property
    def is_signal(self) -> bool:
        return self["channel_format"] != "string" and self.rate > 0

    @property
    def is_eeg(self) -> bool:
        return self.is_signal and self["type"].casefold() in ("eeg", "exg")

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(FORMATS[self["channel_format"]])


def read_streams(path: Path) -> list[Stream]:
    """Streams of EEG get `places` and `stamps`, and those of markers `labels` and `stamps`."""
    streams, rest = _split(path)
    for number, stream in streams.items():
        if stream.is_eeg and stream.chunks:
            stream.places, stream.stamps = _locate(np.memmap(path, mode="r"), stream)
            rest += _empty_samples(number)

    def with_stamps(values: Any, stamps: Times, header: Any, number: int) -> tuple[Any, Times, Any]:
        if streams[number].is_eeg:
            return np.empty((len(streams[number].stamps), 0)), streams[number].stamps, header
        return values, stamps, header

    logging.getLogger("pyxdf").setLevel(logging.ERROR)
    # pyxdf's smoothing would spread a short dropout over the whole recording, moving every marker.
    loaded, _ = pyxdf.load_xdf(io.BytesIO(rest), on_chunk=with_stamps, dejitter_timestamps=False)
    for found in loaded:
        stream = streams[found["info"]["stream_id"]]
        stream.stamps = found["time_stamps"]
        stream.places = stream.places[: len(stream.stamps)]
        stream.labels = [] if stream.is_signal else [sample[0] for sample in found["time_series"]]
    return list(streams.values())


def values_at(content: np.ndarray, places: Indexes, dtype: np.dtype, count: int) -> np.ndarray:
    """A row of `count` numbers from each of these bytes on, aligned or not."""
    shape = len(content) - count * dtype.itemsize + 1, count
    return np.ndarray(shape, dtype, content.data, strides=(1, dtype.itemsize))[places]


def _split(path: Path) -> tuple[dict[int, Stream], bytearray]:
    """The streams by number, and the file without the samples of its signals."""
    streams, signals, rest = {}, set(), bytearray(MAGIC)
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content[:4] != MAGIC:
            raise ValueError("it doesn't begin as XDF does")
        for start, body, stop in _chunks(content):
            tag, number = _number(content, body, 2), _number(content, body + 2, 4)
            if tag == HEADER:
                text = content[body + 6 : stop].decode(errors="replace")
                streams[number] = Stream(fromstring(text))
                signals |= {number} if streams[number].is_signal else set()
            if tag == SAMPLES and number in signals:
                size = content[body + 6]
                count = _number(content, body + 7, size)
                streams[number].chunks.append((body + 7 + size, stop, count))
            else:
                rest += content[start:stop]
    return streams, rest


def _chunks(content: mmap.mmap) -> Iterator[tuple[int, int, int]]:
    """Each whole chunk's start, tag and stop. After damage, it goes on from the next boundary."""
    start = len(MAGIC)
    while start < len(content):
        size = content[start]
        body = start + 1 + size
        stop = body + _number(content, start + 1, size)
        if size in (1, 4, 8) and body + 2 <= stop <= len(content):
            yield start, body, stop
            start = stop
        elif (boundary := content.find(BOUNDARY, start)) >= 0:
            start = boundary + len(BOUNDARY)
        else:
            return


def _number(content: mmap.mmap, start: int, size: int) -> int:
    return int.from_bytes(content[start : start + size], "little")


def _empty_samples(stream: int) -> bytes:
    return bytes([1, 8, SAMPLES, 0]) + stream.to_bytes(4, "little") + bytes([1, 0])


def _locate(content: np.ndarray, stream: Stream) -> tuple[Indexes, Times]:
    """A sample may lack its stamp, so its place follows from the last's: in all chunks at once."""
    width = int(stream["channel_count"]) * stream.dtype.itemsize
    fitting = [(start, stop, n) for start, stop, n in stream.chunks if n * width < stop - start]
    at, stops, counts = np.array(fitting, dtype=np.int64).reshape(-1, 3).T
    firsts = np.cumsum(counts) - counts
    places, stamped = np.empty(counts.sum(), np.int64), np.empty(counts.sum(), bool)
    unfinished = np.arange(len(counts))
    for step in range(counts.max(initial=0)):
        unfinished = unfinished[counts[unfinished] > step]
        samples = firsts[unfinished] + step
        stamped[samples] = has_stamp = content.take(at[unfinished], mode="clip") != 0
        places[samples] = at[unfinished] + 1 + 8 * has_stamp
        at[unfinished] = places[samples] + width
    sound = np.repeat(at == stops, counts)
    places, stamped = places[sound], stamped[sound]
    stamps, index = np.zeros(len(places)), np.arange(len(places))
    stamps[stamped] = values_at(content, places[stamped] - 8, np.dtype("<f8"), 1)[:, 0]
    last = np.maximum.accumulate(index * stamped)
    return places, stamps[last] + (index - last) / stream.rate

"""A status channel's values. For a BDF's, MNE would decode every other channel too."""

from pathlib import Path

import mne
import numpy as np

from analysis.eeg.matching.markers import Indexes

BLOCK, WIDTH = 256, 3  # bytes: of the header for each signal, and of a sample


def read_status(path: Path, raw: mne.io.BaseRaw, index: int) -> Indexes:
    if path.suffix.lower() == ".bdf":
        status = _bdf_signal(path, raw.ch_names[index])
        if len(status) == raw.n_times:  # else it has a rate of its own
            return status
    return np.nan_to_num(raw.get_data([index])[0]).round().astype(np.int64)


def _bdf_signal(path: Path, name: str) -> Indexes:
    content = np.memmap(path, mode="r")
    count = int(bytes(content[BLOCK - 4 : BLOCK]))
    header, body = np.split(content[BLOCK:], [BLOCK * count])
    labels = np.char.strip(header[: 16 * count].view("S16"))
    sizes = WIDTH * header[216 * count : 224 * count].view("S8").astype(int)
    mine = np.repeat(labels == name.encode(), sizes)
    records = body[: len(body) // len(mine) * len(mine)].reshape(-1, len(mine))
    return records[:, np.flatnonzero(mine)].reshape(-1, WIDTH) @ np.array([1, 1 << 8, 1 << 16])

"""A recording's BIDS _events.tsv as a Raw without EEG, for checking markers without the signal."""

from pathlib import Path

import mne
import numpy as np

from protocols.refusal import Refusal
from session.record.spreadsheets import read_cells

RATE = 1000.0
LONGEST = 24 * 3600


def read_raw_table(path: Path) -> mne.io.BaseRaw:
    cells = read_cells(path, ["onset", "value", "trial_type"])
    if not {"onset", "value"} <= set(cells):
        raise Refusal(f"{path} needs the columns onset and value, as a BIDS _events.tsv has them.")
    onsets = cells["onset"].str.replace(",", ".").astype(float).to_numpy()
    if not len(onsets) or not 0 <= onsets.min() <= onsets.max() <= LONGEST:
        raise Refusal(f"{path} needs onsets in seconds, from 0 to {LONGEST:,}. Check that column.")
    silence = np.broadcast_to(0.0, (1, int(onsets.max() * RATE) + 2))
    raw = mne.io.RawArray(silence, mne.create_info(["none"], RATE, "misc"))
    labels = cells.get("trial_type", "") + "/" + cells["value"]
    return raw.set_annotations(mne.Annotations(onsets, 0.0, labels.to_list()))

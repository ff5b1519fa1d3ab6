"""Recordings in each format, written by other code than ours."""

import os
import struct
from pathlib import Path

import edfio
import mne
import numpy as np
import pytest
from pybv import write_brainvision

NAMES = ["Fz", "Cz", "Pz"]


def outside(name):
    folder = os.environ.get("CTSLAB_TEST_DATA")
    if not folder:
        pytest.skip("CTSLAB_TEST_DATA does not name the folder of outside data")
    return Path(folder, "eeg", name)


def write_recording(path, times, codes, rate=250, names=NAMES, data=None):
    """The suffix chooses the format. Fz holds a ramp of 1 µV a second unless `data` is given."""
    samples = np.rint(np.asarray(times) * rate).astype(int)
    if data is None:
        data = np.random.default_rng(0).normal(0, 1e-5, (len(names), (int(times[-1]) + 3) * rate))
        data[0] = np.arange(data.shape[1]) / rate * 1e-6
    raw = mne.io.RawArray(data, mne.create_info(names, rate, "eeg"), 1000, verbose="error")
    raw.set_annotations(mne.Annotations((samples + 0.01) / rate, 0, list(map(str, codes))))
    if path.suffix == ".vhdr":
        events = np.column_stack([samples, codes])
        where = {"fname_base": path.stem, "folder_out": path.parent, "overwrite": True}
        write_brainvision(data=data, sfreq=rate, ch_names=names, events=events, **where)
    elif path.suffix == ".bdf":
        write_bdf(path, data, names, rate, samples, codes)
    elif path.suffix == ".xdf":
        stamps = 5000 + np.arange(data.shape[1]) / rate
        write_xdf(path, data * 1e6, names, rate, stamps, stamps[samples], codes)
    elif path.suffix == ".fif":
        raw.save(path, verbose="error")
    else:
        raw.export(path, verbose="error")
    return path


def write_bdf(path, data, names, rate, samples, codes):
    status = np.full(data.shape[1], 0x1CFF00)  # BioSemi's unused inputs and status bits are high
    status[samples[:, None] + np.arange(3)] |= np.asarray(codes)[:, None]
    whole = (-(2**23), 2**23 - 1)
    signals = [
        edfio.BdfSignal(row * 1e6, rate, label=name, physical_dimension="uV")
        for name, row in zip(names, data, strict=True)
    ]
    signals.append(edfio.BdfSignal(status * 1.0, rate, label="Status", physical_range=whole))
    edfio.Bdf(signals).write(path)


def write_xdf(path, microvolts, names, rate, stamps, marker_stamps, codes):
    def chunk(tag, content):
        return struct.pack("<BIH", 4, len(content) + 2, tag) + content

    def stream(number, name, kind, form, rate, labels, samples):
        channels = "".join(f"<channel><label>{label}</label></channel>" for label in labels)
        header = (
            f"<info><name>{name}</name><type>{kind}</type><nominal_srate>{rate}</nominal_srate>"
            f"<channel_count>{len(labels)}</channel_count><channel_format>{form}</channel_format>"
            f"<desc><channels>{channels}</channels></desc></info>"
        )
        who = struct.pack("<I", number)
        body = who + struct.pack("<BI", 4, len(samples)) + b"".join(samples)
        return chunk(2, who + header.encode()) + chunk(3, body) + chunk(4, who + bytes(16))

    rows = zip(stamps, microvolts.T.astype("<f4"), strict=True)
    signal = [struct.pack("<Bd", 8, stamp) + row.tobytes() for stamp, row in rows]
    markers = [
        struct.pack("<BdBB", 8, stamp, 1, len(str(code))) + str(code).encode()
        for stamp, code in zip(marker_stamps, codes, strict=True)
    ]
    path.write_bytes(
        b"XDF:"
        + chunk(1, b"<info><version>1.0</version></info>")
        + stream(1, "amplifier", "EEG", "float32", rate, names, signal)
        + stream(2, "ctslab", "Markers", "string", 0, ["code"], markers)
    )

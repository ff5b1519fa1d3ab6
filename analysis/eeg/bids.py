"""Copying a recording into the dataset. The original is only ever read."""

import re
from pathlib import Path

import mne
from mne_bids import BIDSPath, write_raw_bids

from analysis.eeg.channels import is_eye_channel
from analysis.eeg.reading.codes import BYTE, code_of
from analysis.eeg.reading.recording import Recording
from analysis.eeg.stored import Run

LANDMARKS = ("nasion", "lpa", "rpa")


def stage_recording(recording: Recording, run: Run, photodiode: str | None, root: Path) -> Path:
    """Writes the run under a scratch root, and returns its `eeg` folder there.

    In the dataset itself, MNE-BIDS would rewrite participants.tsv and lose what users typed.
    """
    session = run.session
    target = BIDSPath(
        subject=session.participant,
        session=str(session.visit),
        task=session.protocol.task,
        run=str(run.number),
        datatype="eeg",
        root=root,
    )
    with mne.use_log_level("error"):
        raw = recording.raw.copy()
        kinds = {name: "eog" for name in raw.ch_names if is_eye_channel(name)}
        kinds |= {photodiode: "misc"} if photodiode else {}
        raw.set_channel_types(kinds, on_unit_change="ignore")
        raw.set_annotations(None)
        montage = raw.get_montage()
        if not montage or any(montage.get_positions()[it] is None for it in LANDMARKS):
            raw.set_montage(None)  # BIDS can't place electrodes without them
        if _can_be_copied(recording.path):
            write_raw_bids(raw, target, readme=False, verbose="error")
        else:
            _convert(raw, recording.raw.annotations.copy(), target)
    return Path(target.directory)


def _can_be_copied(path: Path) -> bool:
    """BIDS takes these as they are; a BrainVision header that was renamed must be made again."""
    if re.search(r"\.(eeg|fdt|dat|ds)", str(path.resolve())):
        return False  # MNE-BIDS would replace that, even in a folder's name
    if path.suffix == ".vhdr":
        links = (f"DataFile={path.stem}.eeg", f"MarkerFile={path.stem}.vmrk")
        return all(link.encode() in path.read_bytes() for link in links)
    return path.suffix.lower() in (".bdf", ".edf")


def _convert(raw: mne.io.BaseRaw, annotations: mne.Annotations, target: BIDSPath) -> None:
    """To BrainVision. MNE-BIDS would renumber the markers, so MNE writes those files again."""
    options = {"format": "BrainVision", "allow_preload": True, "readme": False, "verbose": "error"}
    written = write_raw_bids(raw.load_data(), target, **options)
    raw.annotations.append(
        annotations.onset + 0.499 / raw.info["sfreq"],  # the export rounds down
        annotations.duration,
        [_as_marker(label) for label in annotations.description],
    )
    raw.export(written.fpath, overwrite=True)


def _as_marker(label: str) -> str:
    code = code_of(label)
    return f"Stimulus/S{code:>3}" if code and code <= BYTE else re.sub(r"[\s,]+", " ", label)

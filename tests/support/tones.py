"""Finding the tones in a recording."""

import numpy as np

from tests.support.virtual_lab import SAMPLE_RATE


def tones_in(path):
    """Each tone's onset in seconds, whether it rises, and its samples."""
    sound = np.frombuffer(path.read_bytes()[: path.stat().st_size // 4 * 4], np.float32)
    loud = np.flatnonzero(np.abs(sound) > 0.02)
    tones = []
    for part in np.split(loud, np.flatnonzero(np.diff(loud) > 0.08 * SAMPLE_RATE) + 1):
        samples = sound[part[0] : part[-1]]
        first, second = (
            np.abs(np.fft.rfft(half, 8192)).argmax() for half in np.array_split(samples, 2)
        )
        tones.append((part[0] / SAMPLE_RATE, second > first, samples))
    return tones

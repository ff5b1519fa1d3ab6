import numpy as np
import pytest
import soundfile

from stimuli.tones import read_sound, sweep


def pitch(samples, rate):
    return np.abs(np.fft.rfft(samples, rate)).argmax()


@pytest.mark.parametrize("rate", [44_100, 48_000, 96_000])
def test_sweeps_rise_and_fall_with_one_spectrum_and_no_click(rate):
    up, down = sweep(True, rate), sweep(False, rate)
    assert (up.dtype, len(up)) == (np.float32, rate // 5)
    pitches = [pitch(part, rate) for part in np.array_split(up, 5)]
    assert pitches == pytest.approx([536, 616, 707, 812, 933], rel=0.03)
    assert [pitch(part, rate) for part in np.array_split(down, 5)] == pitches[::-1]
    assert np.abs(np.fft.rfft(up)) == pytest.approx(np.abs(np.fft.rfft(down)), abs=1e-3)
    assert up[0] == up[-1] == 0
    assert np.abs(up[: rate // 1000]).max() < 0.02 < 0.49 < np.abs(up).max() <= 0.5


@pytest.mark.parametrize(("suffix", "rate"), [("wav", 48_000), ("flac", 44_100), ("ogg", 22_050)])
def test_a_file_keeps_its_pitch_and_length(tmp_path, suffix, rate):
    wave = 0.8 * np.cos(2 * np.pi * 440 * np.arange(rate // 2) / rate)
    path = tmp_path / f"Études 実験.{suffix}"
    soundfile.write(path, np.column_stack([wave, 0 * wave]), rate)
    sound = read_sound(path, 48_000)
    assert (sound.dtype, sound.shape, pitch(sound, 48_000)) == (np.float32, (24_000,), 440)
    assert sound[0] == sound[-1] == 0
    assert sound.std() == pytest.approx(0.4 / np.sqrt(2), rel=0.05)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [(np.zeros(800), "silent"), (np.zeros(0), "silent"), (np.ones(88_000), "lasts 11.0 s")],
)
def test_a_silent_or_long_file_is_refused(tmp_path, samples, cause):
    soundfile.write(tmp_path / "sound.wav", samples, 8000)
    with pytest.raises(ValueError, match=cause):
        read_sound(tmp_path / "sound.wav", 48_000)


def test_a_missing_or_foreign_file_is_refused(tmp_path):
    with pytest.raises(ValueError, match="Can't read the sound"):
        read_sound(tmp_path / "absent.wav", 48_000)
    with pytest.raises(ValueError, match="not a sound file"):
        read_sound(__file__, 48_000)

import shutil

import pytest

from analysis.simulation import simulate_into
from protocols.loading import load_protocol
from session.record.dataset import load_sessions


@pytest.fixture(scope="session")
def two_people(tmp_path_factory):
    root = tmp_path_factory.mktemp("eeg") / "data"
    short = {"phases": {name: {"repetitions": 4} for name in "ABC"}, "models": ["flat"]}
    simulate_into(root, load_protocol("collins2016", changes=short), "cts", 2, 1, {"beta": 20})
    return root


@pytest.fixture
def session(two_people, tmp_path):
    """The first of two simulated people with 80 trials each, in a data folder of the test's own."""
    return load_sessions(shutil.copytree(two_people, tmp_path / "Études 実験"))[0]

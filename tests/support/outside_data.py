"""Other labs' recordings and choices, which are not part of this project."""

import os
from pathlib import Path

import pytest


def outside_file(*parts):
    folder = os.environ.get("CTSLAB_TEST_DATA")
    if not (folder and Path(folder).is_dir()):
        pytest.skip("CTSLAB_TEST_DATA names no folder of outside data")
    return Path(folder, *parts)

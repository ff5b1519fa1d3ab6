import sys

import pytest

collect_ignore_glob = [] if sys.platform == "linux" else ["test_live_*.py"]  # they need Xvfb


@pytest.fixture
def lab(request, tmp_path):
    from tests.support.virtual_lab import virtual_lab

    sound = request.node.get_closest_marker("sound")
    with virtual_lab(tmp_path, bool(sound), **sound.kwargs if sound else {}) as lab:
        yield lab

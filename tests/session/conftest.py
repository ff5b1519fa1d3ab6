import sys

import pytest

collect_ignore_glob = [] if sys.platform == "linux" else ["test_live_*.py"]  # they need Xvfb


@pytest.fixture
def make_lab(tmp_path):
    from contextlib import ExitStack

    from tests.support.virtual_lab import VirtualLab, promptly, virtual_screen, virtual_speaker
    from tests.triggers.stand_ins import StandIn

    with ExitStack() as stack:

        def make(sound=False, device="triggerbox"):
            display = stack.enter_context(virtual_screen())
            speaker = stack.enter_context(virtual_speaker()) if sound else None
            stack.enter_context(promptly())
            box = stack.enter_context(StandIn(device, tmp_path))
            return stack.enter_context(VirtualLab(tmp_path, display, box, speaker))

        yield make


@pytest.fixture
def lab(make_lab):
    return make_lab()

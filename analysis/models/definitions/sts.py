"""S-TS: C-TS with the two dimensions exchanged, so that stimuli cue the task-sets."""

from dataclasses import replace

from analysis.models.definitions import cts

MODEL = replace(cts.MODEL, exchanged=True)

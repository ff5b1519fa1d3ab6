"""What a user may change in the networks. The first four are the paper's manipulations."""

import math

from analysis.models.parameters import Parameter

STN = Parameter("stn", 1.0, 0, 4)
PFC_STRIATUM = Parameter("pfc_striatum", 1.0, 0, 8)
CONTEXT_PFC = Parameter("context_pfc", 0.0, 0, 1)
RATE = Parameter("rate", 0.055, 0, 1)

ONE_LOOP_RATE = Parameter("rate", 0.1, 0, 1)
TASK_SET_RATE = Parameter("task_set_rate", 0.15, 0, 1)
STRIPES = Parameter("stripes", math.inf, 2, 64)  # infinite: one for each context
VIGILANT_TRIALS = Parameter("vigilant_trials", math.inf, 0, 1e6)

"""A model as a simulated person, one trial at a time."""

from collections.abc import Mapping
from random import Random

import numpy as np

from analysis.models.compiling import bound
from analysis.models.kernels import NO_REWARD_YET, as_thetas, kernels_of
from analysis.models.model import TRIAL, Model, TaskSize


class Player:
    reaction_time = None

    def __init__(self, model: Model, values: Mapping[str, float], size: TaskSize, seed: int):
        self.notes: Mapping[str, float] = {}
        self._exchanged = model.exchanged
        self._actions = int(size.actions)
        self._state = model.new_state(size.exchanged() if model.exchanged else size)
        self._theta = as_thetas(model, [list(values.values())])[0]
        self._trial = np.zeros(1, TRIAL)[0]
        example = (self._state, self._theta, self._trial, 0, 0, 0, self._actions, 0.0)
        self._play = bound(kernels_of(model).play, *example)
        self._draw = Random(int(seed)).random
        self.start_block()

    def start_block(self) -> None:
        self._trial["starts_block"] = 1
        self._reward = NO_REWARD_YET
        self._contexts: dict[int, int] = {}
        self._stimuli: dict[int, int] = {}

    def choose(self, context: int, stimulus: int) -> int:
        if self._exchanged:
            context, stimulus = stimulus, context
        reward, self._reward = self._reward, NO_REWARD_YET
        return self._play(
            self._state,
            self._theta,
            self._trial,
            reward,
            self._contexts.setdefault(context, len(self._contexts)),
            self._stimuli.setdefault(stimulus, len(self._stimuli)),
            self._actions,
            self._draw(),
        )

    def learn(self, reward: int) -> None:
        # Applied at the next choice: calling compiled code costs more than the learning does.
        self._reward = int(reward)

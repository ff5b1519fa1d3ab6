"""The scale on which a parameter is searched: from 0 at its lower bound to 1 at its upper."""

import math
from typing import Any

from analysis.models.parameters import Parameter

_FAR = 1e3  # in widths of the range: from so far off, a logarithm is a straight line


class Scale:
    """Even in log(value − below) − log(above − value), for two poles outside the bounds."""

    def __init__(self, parameter: Parameter):
        self._low, self._high = low, high = parameter.low, parameter.high
        self._below = low - (
            parameter.fine_near_low or (low if parameter.log else _FAR * (high - low))
        )
        self._above = high + (parameter.fine_near_high or _FAR * (high - low))
        self._start = self._odds(low)
        self._span = self._odds(high) - self._start

    def _odds(self, value: float) -> float:
        return math.log((value - self._below) / (self._above - value))

    def position(self, value: float) -> float:
        return (self._odds(min(max(value, self._low), self._high)) - self._start) / self._span

    def value(self, position: Any) -> Any:
        """For a number or an array. The ends give the bounds exactly."""
        odds = math.e ** (self._start + self._span * position)
        inside = self._below + (self._above - self._below) * odds / (1 + odds)
        is_low, is_high = position <= 1e-9, position >= 1 - 1e-9
        return inside * (is_low == is_high) + self._low * is_low + self._high * is_high

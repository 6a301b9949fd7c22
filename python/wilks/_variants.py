"""One model under the settings and data that pyhf's and spey's callers pass with every call."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._histograms import numbers
from ._likelihood import Data
from ._model import Model
from ._run import Recipe, checked
from ._types import Array
from .errors import UsageError

_MOST_KEPT = 8  # A test alternates between two data sets under a few settings.


class Settings(NamedTuple):
    """Vectors about the parameters. The auxiliary measurements here count for fixed parameters too, unlike those of data."""

    init: Array
    lower: Array
    upper: Array
    fixed: Any
    auxiliary: Array = np.empty(0)
    poi: str = ""

    @property
    def held(self) -> Any:
        """Which parameters are fixed, or have no room within their bounds."""
        return self.fixed | (self.lower == self.upper)

    def with_range(self, index: int, lower: float, upper: float) -> Settings:
        """The settings with one parameter free within a range."""
        other = self._replace(init=self.init.copy(), lower=self.lower.copy(), upper=self.upper.copy(), fixed=self.fixed.copy())
        other.init[index] = min(max(self.init[index], lower), upper)
        other.lower[index], other.upper[index], other.fixed[index] = lower, upper, False
        return other


def vector(value: Any, name: str, *shape: int) -> Array:
    """An argument as an array of the shape that the model needs."""
    array = numbers(value, name)
    if array.shape != shape:
        raise UsageError(f"{name} has the shape {array.shape}, and the model needs {shape}")
    return array


def ranges(value: Any, size: int) -> tuple[Array, Array]:
    """The lower and the upper ends in par_bounds. An end that is None is open."""
    lower, upper = vector(value, "par_bounds", size, 2).T
    return np.where(np.isnan(lower), -np.inf, lower), np.where(np.isnan(upper), np.inf, upper)


def minimum(model: Model, held: Mapping[str, float]) -> tuple[Array, float]:
    """The best fit with some parameters held, and its negative log-likelihood. It warns of a bound that holds the fit."""
    if not np.isfinite(list(held.values())).all():
        raise UsageError(f"the parameters are to be held at {held}; give finite values")
    result = model._evaluate(Ask="minimum", Hypothesis=held)
    return result[:-1], float(result[-1])


class Variants:
    """Keeps the latest few variants of a model, so that a loop compiles and fits nothing twice, and its memory stays flat."""

    def __init__(self, model: Model, names: Sequence[str], conventions: Mapping[str, Any] | None = None) -> None:
        self._model = model
        self._constant = {"Names": list(names), **(conventions or {})}
        self._kept: dict[Hashable, Model] = {}

    def get(self, settings: Settings, data: Data | None = None) -> Model:
        """The model with settings in the order of the names, and perhaps with other data."""
        key = _key(settings)
        model = self._keep(key, self._kept.get(key) or self._with_settings(settings))
        if data is None:
            return model
        key = key, _key(data)
        return self._keep(key, self._kept.get(key) or model.with_data(data))

    def _with_settings(self, s: Settings) -> Model:
        vectors = {"Init": s.init, "Lower": s.lower, "Upper": s.upper, "Fixed": s.fixed.tolist(), "Auxiliary": s.auxiliary}
        request = {"Ask": "with settings", "Settings": {**self._constant, **vectors, "POI": s.poi}}
        recipe = Recipe({"Likelihood": request}, self._model._kept())
        checked(recipe.make())
        return Model(recipe)

    def _keep(self, key: Hashable, model: Model) -> Model:
        others = [item for item in self._kept.items() if item[0] != key]
        self._kept = dict([*others, (key, model)][-_MOST_KEPT:])  # a new dict, since threads may be reading the old one
        return model


def _key(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.dtype.char, value.tobytes()
    if isinstance(value, dict):
        return _key(list(value.items()))
    return tuple(map(_key, value)) if isinstance(value, (tuple, list)) else value

"""A back end for spey, through which SModelS, MadAnalysis and Contur get their statistics.

    wrapper = spey.get_backend("wilks")
    model = wrapper(background_only_model=workspace, signal_patch=patch)  # as for spey-pyhf
    model = wrapper(model=wilks.load("card.txt"))

From 0.2.7 on, spey hands its fits to wilks. Earlier versions run their own optimiser on wilks's likelihood and gradient.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from functools import cached_property
from importlib import metadata
from typing import Any, Callable

import numpy as np
from spey.base import BackendBase, ModelConfig

from ._likelihood import Data
from ._model import Model, load
from ._types import Array
from ._variants import Settings, Variants, minimum, ranges, vector
from .errors import FitError, UsageError

__all__ = ["Backend"]

# These tune spey's optimisers, and leave the minimum as it is.
_OPTIMISER_OPTIONS = {"disp", "do_grad", "errordef", "maxiter", "method", "minimizer", "ntrials", "strategy", "tol"}
_PROTOCOL_FRAMES = 2  # from _as_asked, through a hook, to spey's method


def _version() -> str:
    try:
        return metadata.version("wilks")
    except metadata.PackageNotFoundError:  # It runs from a checkout.
        return "0.0.0"


class Backend(BackendBase):  # type: ignore[misc]
    """wilks's likelihood and fits, for a pyhf workspace with a signal patch or for any wilks.Model.

    signal_patch: a JSON Patch that adds the signal, as a list of operations or a file.
    background_only_model: a pyhf workspace, as a dict or a file.
    model: a wilks.Model, in place of those two.

    The parameters are in the order of ``model.parameters``. Data are the counts of ``model.channels``, alone or
    followed by an auxiliary measurement for each parameter, or else a wilks.Data.
    """

    name = "wilks"
    version = _version()
    author = "the wilks authors"
    spey_requires = ">=0.2.0,<0.3.0"

    def __init__(self, signal_patch: Any = None, background_only_model: Any = None, *, model: Model | None = None) -> None:
        if model is None and background_only_model is not None:
            model = load(background_only_model, patch=signal_patch or None)
        elif not isinstance(model, Model) or signal_patch is not None or background_only_model is not None:
            raise UsageError("give either background_only_model and signal_patch, or a wilks.Model as model")
        if not model.pois:
            raise UsageError("the model has no parameter of interest; choose one with its poi")
        self.model = model
        parameters = model.parameters
        self._names, self._poi = parameters.names, parameters.position(model.pois[0])
        self._variants = Variants(model, self._names)
        lower, upper = np.array([p.bounds for p in parameters]).T
        stated = Settings(parameters.init, lower, upper, np.array(parameters.fixed))
        self._is_linear = model._layout["Linear"]
        # spey may hold a signal strength at any value, and gives its fits their range itself.
        widest = (-math.inf, math.inf) if self._is_linear else parameters[self._poi].bounds
        self._settings = stated.with_range(self._poi, *widest)
        self._backgrounds: dict[Any, Data] = {}

    # The model.

    def _nominal(self, mu: float) -> Array:
        x = self._settings.init.copy()
        x[self._poi] = mu
        return x

    @cached_property
    def _background_and_signal(self) -> tuple[Array, Array]:
        background, both = self._variants.get(self._settings).expected([self._nominal(0), self._nominal(1)])
        return background, both - background

    @property
    def is_alive(self) -> bool:
        """Whether there is a signal."""
        return not self._is_linear or bool((self._background_and_signal[1] > 0).any())

    @cached_property
    def _minimum_poi(self) -> float:
        """spey's lowest signal strength is the one that empties a bin."""
        if not self._is_linear:
            return float(self._settings.lower[self._poi])
        background, signal = self._background_and_signal
        return -float(np.min(background[signal > 0] / signal[signal > 0], initial=math.inf))

    def _free(self, allow_negative_signal: bool, upper: float | None = None) -> Settings:
        lower = self._minimum_poi if allow_negative_signal else max(self._minimum_poi, 0)
        return self._settings.with_range(self._poi, lower, upper or self.model.parameters[self._poi].bounds[1])

    def config(self, allow_negative_signal: bool = True, poi_upper_bound: float | None = None) -> Any:
        """The starts and ranges. As everywhere in wilks, a signal strength has no upper bound unless one is given."""
        settings = self._free(allow_negative_signal, poi_upper_bound)
        return ModelConfig(
            poi_index=self._poi,
            minimum_poi=self._minimum_poi,
            suggested_init=settings.init.tolist(),
            suggested_bounds=list(zip(settings.lower.tolist(), settings.upper.tolist())),
            parameter_names=list(self._names),
            suggested_fixed=settings.fixed.tolist(),
        )

    def combine(self, other: Any, **keywords: Any) -> Backend:
        """Both models in one, joined by the names of their parameters. The keywords are those of wilks.load, such as ``separate``."""
        if not isinstance(other, Backend):
            raise NotImplementedError("only two of wilks's back ends can be joined; spey's UnCorrStatisticsCombiner takes any")
        own, others = self._names[self._poi], other._names[other._poi]
        if own != others:
            raise UsageError(f"the parameters of interest are {own!r} and {others!r}; give them one name, with rename_parameter")
        return Backend(model=load(self.model.convert(), other.model.convert(), **keywords))

    # Data.

    @cached_property
    def _prefit_background(self) -> Data:
        return self._variants.get(self._settings).asimov(self._nominal(0))

    def _data(self, expected: Any, data: Any) -> Data | None:
        """The data that a call is about, or None for those observed."""
        if data is None:
            return self._prefit_background if str(expected) == "apriori" else None
        if isinstance(data, Data):
            return data
        bins = self.model._bins()
        if np.size(data) == bins:
            return Data(vector(data, "data", bins))
        values = vector(data, "data, with an auxiliary measurement for each parameter,", bins + len(self._names))
        return Data(values[:bins], values[bins:])

    def expected_data(self, pars: Any) -> Any:
        """The Asimov data at some parameters: one row, or a wilks.Data if they hold unbinned events."""
        data = self._variants.get(self._settings).asimov(pars)
        return data if data.events else np.concatenate([data.counts, np.asarray(data.auxiliary)])

    def get_sampler(self, pars: Any) -> Callable[..., Any]:
        """A function that throws a number of toys. Their seed comes from NumPy's global generator, as that of spey's own toys does."""
        model, x = self._variants.get(self._settings), vector(pars, "pars", len(self._names))

        def sampler(number_of_samples: int, include_auxiliary: bool = True) -> Any:
            toys = model.toys(x, number_of_samples, seed=int(np.random.randint(1, 2**62, dtype=np.int64)))
            if toys.events:
                return [toy if include_auxiliary else toy._replace(auxiliary=None) for toy in toys]
            return np.hstack([toys.counts, toys.auxiliary]) if include_auxiliary else toys.counts

        return sampler

    # The likelihood, for spey's own optimisers.

    def _model_of(self, expected: Any, data: Any) -> Model:
        return self._variants.get(self._settings, self._data(expected, data))

    def get_logpdf_func(self, expected: Any = "observed", data: Any = None) -> Callable[[Any], Any]:
        model = self._model_of(expected, data)
        return lambda pars: -model.nll(pars)

    def get_objective_function(self, expected: Any = "observed", data: Any = None, do_grad: bool = True) -> Callable[[Any], Any]:
        model = self._model_of(expected, data)
        return model.nll_and_gradient if do_grad else model.nll

    def get_hessian_logpdf_func(self, expected: Any = "observed", data: Any = None) -> Callable[[Any], Array]:
        """spey inverts the whole matrix, so a parameter that is fixed or has no effect gets a curvature of its own, and no correlation."""
        model = self._model_of(expected, data)

        def hessian(pars: Any) -> Array:
            matrix = np.array(model._evaluate(Ask="hessian", X=model._one_row(pars)))
            idle = [i for i in np.flatnonzero(~matrix.any(axis=1)) if i != self._poi]
            matrix[idle, idle] = 1
            return -matrix

        return hessian

    # The fits. spey returns what these hooks return, and passes on its caller's keywords.

    def _minimum(
        self, settings: Settings, data: Data | None, held: Any, init_pars: Any = None, par_bounds: Any = None, **options: Any
    ) -> tuple[Array, float]:
        if not _OPTIMISER_OPTIONS.issuperset(options):
            raise NotImplementedError("only spey's own optimiser knows these options")  # It then takes over, as for constraints.
        if init_pars is not None:
            settings = settings._replace(init=vector(init_pars, "init_pars", len(self._names)))
        if par_bounds is not None:
            lower, upper = ranges(par_bounds, len(self._names))
            settings = settings._replace(lower=lower, upper=upper)
        if init_pars is not None or par_bounds is not None:
            settings = settings._replace(init=np.where(settings.fixed, settings.init, settings.init.clip(settings.lower, settings.upper)))
        values = {} if held is None else held if isinstance(held, Mapping) else {self._poi: held}
        named = {self._names[self._index(key)]: float(value) for key, value in values.items()}
        if self._names[self._poi] in named:
            settings = settings.with_range(self._poi, self._settings.lower[self._poi], self._settings.upper[self._poi])
        model = self._variants.get(settings, data)
        try:
            return minimum(model, named)
        except FitError:
            # spey's scans reach hypotheses that cannot give the data, and to which no path leads from the best fit.
            if named and model.nll(named) == math.inf:
                return model._values(named), math.inf
            raise

    def _index(self, key: int | str) -> int:
        return self.model.parameters.position(key) if isinstance(key, str) else int(key)

    def _asimov(self, expected: Any, test_statistics: str, init_pars: Any = None, par_bounds: Any = None, **options: Any) -> Data:
        """The data predicted by the fit without signal or, for q0, with it."""
        mu = 1.0 if test_statistics == "q0" else 0.0
        is_usual, key = init_pars is None and par_bounds is None, (str(expected) == "apriori", mu)
        if is_usual and key in self._backgrounds and _OPTIMISER_OPTIONS.issuperset(options):
            return self._backgrounds[key]
        best, _ = self._minimum(self._settings, self._data(expected, None), mu, init_pars, par_bounds, **options)
        data = self._variants.get(self._settings).asimov(best)
        if is_usual:
            self._backgrounds[key] = data
        return data

    def _best_values(self, best: Array, poi_indices: Any) -> Any:
        return float(best[self._poi]) if poi_indices is None else {key: float(best[self._index(key)]) for key in poi_indices}

    def negative_loglikelihood(
        self, poi_test: Any = 1.0, expected: Any = "observed", data: Any = None, return_parameters: bool = False, **kwargs: Any
    ) -> Any:
        """The profile at a signal strength, or at a dict of values by name or index."""
        best, nll = self._minimum(self._settings, self._data(expected, data), poi_test, **kwargs)
        return (_as_asked(nll), best) if return_parameters else _as_asked(nll)

    def asimov_negative_loglikelihood(
        self, poi_test: Any = 1.0, expected: Any = "observed", test_statistics: str = "qtilde", **kwargs: Any
    ) -> float:
        """The same for the Asimov data."""
        _, nll = self._minimum(self._settings, self._asimov(expected, test_statistics, **kwargs), poi_test, **kwargs)
        return _as_asked(nll)

    def minimize_negative_loglikelihood(
        self,
        expected: Any = "observed",
        allow_negative_signal: bool = True,
        data: Any = None,
        poi_indices: Any = None,
        fixed_poi_value: Any = None,
        **kwargs: Any,
    ) -> tuple[Any, float]:
        """The best signal strength, or a dict of the values that poi_indices names, and the minimum."""
        best, nll = self._minimum(self._free(allow_negative_signal), self._data(expected, data), fixed_poi_value, **kwargs)
        return self._best_values(best, poi_indices), _as_asked(nll)

    def minimize_asimov_negative_loglikelihood(
        self, expected: Any = "observed", test_statistics: str = "qtilde", poi_indices: Any = None, **kwargs: Any
    ) -> tuple[Any, float]:
        """The same for the Asimov data."""
        data = self._asimov(expected, test_statistics, **kwargs)
        best, nll = self._minimum(self._free(test_statistics in ("q", "qmu")), data, None, **kwargs)
        return self._best_values(best, poi_indices), _as_asked(nll)


def _as_asked(nll: float) -> float:
    """The likelihood itself, if spey's caller gave return_nll=False.

    spey 0.2.7 neither passes that to a hook nor applies it to the result, so it can only be read from the frame of spey's method.
    """
    caller = sys._getframe(_PROTOCOL_FRAMES)
    is_spey = caller.f_globals.get("__name__", "").startswith("spey.")
    return math.exp(-nll) if is_spey and not caller.f_locals.get("return_nll", True) else nll

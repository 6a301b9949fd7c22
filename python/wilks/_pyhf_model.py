"""Reads a pyhf.Model, and puts the vectors that go with it into wilks's order."""

from __future__ import annotations

import weakref
from typing import Any

import numpy as np

from ._likelihood import Data
from ._model import Model, load
from ._run import _warn
from ._types import Array
from ._variants import Settings, Variants, ranges, vector
from .errors import InputError, UsageError

_SYSTEMATICS = ("histosys", "normsys")


class Translation:
    """What cannot change in a pyhf.Model once it is built. Its suggestions and its parameter of interest can, so each call reads them."""

    def __init__(self, pdf: Any) -> None:
        _check(pdf)
        config = pdf.config
        self.names: list[str] = config.par_names
        self._bins = config.nmaindata
        self._constrained = _positions(config, config.auxdata_order)
        is_clipped = pdf.main_model.clip_sample_data is not None
        self._clipped_factors = _positions(config, [name for name, kind in config.modifiers if is_clipped and kind not in _SYSTEMATICS])

        model = load(_workspace(pdf))
        self._variants = Variants(model, self.names, {**_interpolations(pdf), "Clip": is_clipped})
        position = {name: i for i, name in enumerate(self.names)}
        self._own_order = np.array([position[name] for name in model.parameters])

    def settings(self, pdf: Any, init_pars: Any, par_bounds: Any, fixed_params: Any) -> Settings:
        """The arguments, or else the model's suggestions."""
        config, size = pdf.config, len(self.names)
        init = vector(_given_or(init_pars, config.suggested_init), "init_pars", size)
        lower, upper = ranges(_given_or(par_bounds, config.suggested_bounds), size)
        fixed = vector(_given_or(fixed_params, config.suggested_fixed), "fixed_params", size).astype(bool)
        return Settings(init, lower, upper, fixed, poi="" if config.poi_index is None else self.names[config.poi_index])

    def model(self, data: Any, settings: Settings) -> Model:
        """The model with pyhf's data: the counts of the sorted channels, and then the auxiliary measurements."""
        for i in self._clipped_factors:
            if settings.lower[i] < 0:
                raise InputError(f"with clip_sample_data, wilks needs factors of 0 or more; raise the lower bound of {self.names[i]!r}")
        values = vector(data, "data, with its auxiliary part,", self._bins + len(self._constrained))
        auxiliary = np.ones(len(self.names))
        auxiliary[self._constrained] = values[self._bins :]
        # Only the measurements of fixed parameters make a new model; the others are data.
        settings = settings._replace(auxiliary=np.where(settings.held, auxiliary, 0.0))
        return self._variants.get(settings, Data(values[: self._bins], auxiliary[self._own_order]))

    def in_order(self, own: Array) -> Array:
        """A vector of wilks's in pyhf's order."""
        values = np.empty(len(own))
        values[self._own_order] = own
        return values


_translations: weakref.WeakKeyDictionary[Any, Translation] = weakref.WeakKeyDictionary()


def translation(pdf: Any) -> Translation:
    """Reads a model once, and keeps it for as long as the caller does."""
    if not hasattr(pdf, "main_model"):
        raise UsageError(f"give a pyhf.Model, such as workspace.model(), and not a {type(pdf).__name__}")
    if pdf not in _translations:
        _translations[pdf] = Translation(pdf)
    return _translations[pdf]


def _given_or(value: Any, suggested: Any) -> Any:
    return suggested() if value is None or np.size(value) == 0 else value


def _positions(config: Any, sets: list[str]) -> list[int]:
    return [i for name in sets for i in range(config.npars)[config.par_slice(name)]]


def _check(pdf: Any) -> None:
    """Refuses a model whose likelihood is not the one that its specification and settings describe."""
    if pdf.batch_size:
        raise InputError("the model is batched; build it without batch_size")
    for method in ("logpdf", "make_pdf", "expected_data"):
        if getattr(type(pdf), method).__module__ != "pyhf.pdf":
            raise InputError(f"the model has a {method} of its own, which wilks cannot run; use pyhf for it")
    for name, kind in pdf.config.modifiers:
        if not type(pdf.main_model.modifiers_appliers[kind]).__module__.startswith("pyhf.modifiers."):
            raise InputError(f"modifier {name!r} has the custom type {kind!r}, which wilks cannot run; wilks.load's scale takes formulas")
    for setting in ("clip_sample_data", "clip_bin_data"):
        if level := getattr(pdf.main_model, setting):
            raise InputError(f"{setting} is {level}, and wilks clips only at zero; give 0 or None")


def _interpolations(pdf: Any) -> dict[str, str]:
    """The codes in use. Those that modifier_settings leaves out are not pyhf's usual ones."""
    used = {kind for _, kind in pdf.config.modifiers}
    codes = {kind: pdf.main_model.modifiers_appliers[kind].interpcode if kind in used else "" for kind in _SYSTEMATICS}
    if codes["histosys"] == "code2":
        _warn("pyhf 0.7's code2 jumps at -1 and 1, where wilks goes on along the tangent, so results differ if a fit goes beyond those")
    return {"Rates": codes["normsys"], "Shapes": codes["histosys"]}


def _workspace(pdf: Any) -> dict[str, Any]:
    """The channels in pyhf's order, with the widths of their constraints. Settings and data give the rest."""
    config, parameters = pdf.config, []
    for name, kind in config.modifiers:
        constraint = config.param_set(name)
        if kind == "shapesys":
            parameters.append({"name": name, "factors": constraint.factors})
        elif kind in ("lumi", "staterror"):
            parameters.append({"name": name, "sigmas": constraint.width(), "auxdata": [1.0] * constraint.n_parameters})
    channels = sorted(pdf.spec["channels"], key=lambda channel: channel["name"])
    return {"channels": channels, "measurements": [{"name": "pyhf", "config": {"poi": "", "parameters": parameters}}]}

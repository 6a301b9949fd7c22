"""Statistical inference for particle physics: p-values, limits and fits by profile likelihood.

    model = wilks.histograms(signal=[12, 11], background=[50, 52], background_error=[3, 7], data=[51, 48])
    model.test().CLs_obs, model.limit().limit_exp

Keywords are the flags of the command line, and the attributes of results are the keys of its JSON.
"""

from __future__ import annotations

import importlib
from typing import Any

from . import data, results, simulate
from ._commands import combine, cuts, dist, inspect, propagate
from ._figure import Figure, plot
from ._likelihood import Channel, Data, Events, Parameter, Parameters, Toys
from ._model import Model, histograms, load
from ._progress import show_progress
from ._results import Result
from .errors import EngineError, FitError, InputError, MissingFileError, UsageError, WilksError, WilksWarning

__all__ = [
    "Channel", "Data", "EngineError", "Events", "Figure", "FitError", "InputError", "MissingFileError", "Model", "Parameter", "Parameters",
    "Result", "Toys", "UsageError", "WilksError", "WilksWarning", "combine", "cuts", "data", "dist", "histograms", "inspect", "load",
    "plot", "propagate", "results", "show_progress", "simulate",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """Imports what most programs do not need only when it is used."""
    if name in ("pyhf", "spey"):
        return importlib.import_module(f"{__name__}.{name}")
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version(__name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

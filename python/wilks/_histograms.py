"""Turns the histograms of other libraries into cells as ROOT lays them out. The engine then treats them as it does a file's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._types import Array
from .errors import InputError, UsageError


def numbers(value: Any, name: str) -> Array:
    """A copy of an array, so that the caller's later changes do not reach a model. What is masked is NaN."""
    try:
        if isinstance(value, np.ndarray) and value.dtype.kind == "c":
            raise TypeError("it is complex")
        if type(value).__name__ == "MaskedArray":
            value = value.astype(float).filled(np.nan)
        return np.array(value, float)
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} is a {type(value).__name__} that makes no array of numbers: {error}") from None


def by_name(value: Any) -> Any:
    """A pandas series or frame whose keys are names, as a dict, so that its order plays no part. Any other value stays as it is."""
    is_named = hasattr(value, "iloc") and all(isinstance(key, str) for key, _ in value.items()) and value.keys().is_unique
    return dict(value.items()) if is_named else value


def is_histogram(value: Any) -> bool:
    if isinstance(value, tuple) and len(value) > 1 and all(isinstance(part, np.ndarray) for part in value):  # as np.histogram gives
        return [edges.shape for edges in value[1:]] == [(bins + 1,) for bins in value[0].shape]
    if isinstance(value, (list, tuple, np.ndarray, float, int, str, Mapping)) or hasattr(value, "iloc"):
        return False
    return hasattr(value, "GetBinContent") or hasattr(value, "variances") and hasattr(value, "axes")


def histogram_input(value: Any, place: str, name: str = "") -> dict[str, Any]:
    """A histogram or one row of bins, as the engine takes it."""
    if is_histogram(value):
        given = cells(value, place)
        return {"As": "histogram", "Cells": {**given, "Name": name or given["Name"]}}
    given = {"As": "histogram", "Name": name}
    parts = value if isinstance(value, (list, tuple)) and value else [value]
    if all(type(part).__name__ in ("WeightedSum", "WeightedSumView") for part in parts):  # boost-histogram's sums and views
        sums = np.hstack([np.array(part) for part in parts])
        value, given["Variances"] = sums["value"], sums["variance"]
    given["Numbers"] = numbers(value, place)
    if given["Numbers"].ndim > 1:
        raise UsageError(f"{place} has the shape {np.shape(value)}; give one row of bins, as ravel() does, or a list of rows to add")
    if by_name(value) is not value:
        given["Names"] = list(value.keys())
    return given


def cells(histogram: Any, name: str) -> dict[str, Any]:
    """The axes of a histogram, and its contents with their underflow and overflow."""
    if isinstance(histogram, tuple):
        axes = [{"Edges": numbers(edges, name)} for edges in histogram[1:]]
        return {"Name": "", "Axes": axes, "Sums": np.pad(numbers(histogram[0], name), 1).ravel(order="F")}
    return _of_root(histogram, name) if hasattr(histogram, "GetBinContent") else _of_uhi(histogram, name)


def _refuse_means(name: str) -> InputError:
    return InputError(f"{name} is a profile, whose bins hold means; give a histogram of counts")


def _of_root(h: Any, name: str) -> dict[str, Any]:
    if not h.InheritsFrom("TH1") or h.InheritsFrom("TH2Poly"):
        raise InputError(f"{name} is a {h.ClassName()}; give a TH1, a TH2 or a TH3")
    if h.ClassName().startswith("TProfile") or h.TestBit(h.kIsAverage):
        raise _refuse_means(name)
    h.BufferEmpty()
    axes = []
    for axis in (h.GetXaxis(), h.GetYaxis(), h.GetZaxis())[: h.GetDimension()]:
        bins = range(1, axis.GetNbins() + 1)
        edges = np.array([*map(axis.GetBinLowEdge, bins), axis.GetXmax()])
        axes.append({"Edges": edges, "Labels": [str(axis.GetBinLabel(i)) for i in bins] if axis.GetLabels() else None})
    every = range(h.GetNcells())
    variances = np.fromiter(map(h.GetSumw2().At, every), float) if h.GetSumw2N() else None
    return {"Name": str(h.GetName()), "Axes": axes, "Sums": np.fromiter(map(h.GetBinContent, every), float), "Variances": variances}


def _of_uhi(h: Any, name: str) -> dict[str, Any]:
    if getattr(h, "kind", "COUNT") != "COUNT":
        raise _refuse_means(name)
    try:
        values, variances = h.values(flow=True), h.variances(flow=True)
    except TypeError:  # The protocol does not ask for the flow.
        values, variances = h.values(), h.variances()
    values = numbers(values, name)
    if not h.axes:
        raise InputError(f"{name} has no axis; give its value as a number")
    padding = [_missing_flow(axis, size) for axis, size in zip(h.axes, values.shape)]

    def with_flow(contents: Array) -> Array:
        return np.pad(contents, padding).ravel(order="F")

    own_name = getattr(h, "name", None)
    return {
        "Name": own_name if isinstance(own_name, str) else "",
        "Axes": [_axis(axis) for axis in h.axes],
        "Sums": with_flow(values),
        "Variances": with_flow(numbers(variances, name)) if _stores_variances(h, values, variances) else None,
    }


def _stores_variances(h: Any, values: Array, variances: Any) -> bool:
    """A histogram without sums of squared weights offers its values as variances, which is right only if they are counts."""
    if variances is None:
        return False
    if hasattr(h, "all_members"):  # It is uproot's, and means what the file does.
        return len(h.all_members.get("fSumw2", ())) > 0
    storage = getattr(getattr(h, "storage_type", None), "__name__", "Weight")
    return storage == "Weight" or bool(np.all(values == np.floor(values)))


def _missing_flow(axis: Any, size: int) -> tuple[int, int]:
    """How many of the underflow and the overflow an axis with a number of cells lacks."""
    if size - len(axis) == 1:
        return (0, 1) if getattr(axis.traits, "underflow", False) else (1, 0)
    return (0, 0) if size > len(axis) else (1, 1)


def _axis(axis: Any) -> dict[str, Any]:
    if axis.traits.discrete and not getattr(axis.traits, "ordered", False):
        return {"Edges": np.arange(len(axis) + 1.0), "Labels": [str(label) for label in axis]}
    edges = getattr(axis, "edges", None)
    if edges is None:
        edges = [axis[0][0], *(high for _, high in axis)]
    return {"Edges": np.array(edges() if callable(edges) else edges, float)}

"""Turns a call's arguments into the words of a command line, and into the inputs that those words name."""

from __future__ import annotations

import copy
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sized, ValuesView
from numbers import Integral, Real
from typing import Any

import numpy as np

from . import _documents
from ._histograms import by_name, cells, histogram_input, is_histogram, numbers
from ._keywords import CONVERSIONS
from .errors import UsageError


def word(value: Any) -> str:
    """A value as the command line has it. Several are joined by commas, and an open end of a range is left out."""
    if isinstance(value, str):
        return value
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real):
        number = float(value)
        return str(int(number)) if number.is_integer() and abs(number) < 2**63 else repr(number)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, np.ndarray):
        return word(value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, (bytes, Mapping)):
        items = list(value)
        open_ends = [-math.inf, math.inf] if len(items) == 2 else [None] * len(items)
        return ",".join("" if item is None or isinstance(item, Real) and item == end else word(item) for item, end in zip(items, open_ends))
    raise UsageError(f"a {type(value).__name__} is given where text, a number or a list of those is needed")


def _is_path(value: Any) -> bool:
    return isinstance(value, (str, os.PathLike))


def _is_one_bin(value: Any) -> bool:
    return not (_is_path(value) or is_histogram(value) or isinstance(value, Sized) and getattr(value, "ndim", 1) > 0)


def _is_gap(cell: Any) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or isinstance(cell, Real) and math.isnan(cell)


def _flag(keyword: str) -> str:
    return "--" + keyword.rstrip("_").replace("_", "-") + "="


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def current_folder() -> bytes:
    try:
        return os.getcwdb()
    except FileNotFoundError:  # It has been deleted, and only absolute paths can be meant.
        return b"/"


class Request:
    """A command for the engine. The methods that CONVERSIONS names each take a value and its keyword, and return a flag's values."""

    def __init__(self, command: str, *, has_model: bool = False) -> None:
        self.command = command
        self.flags: list[str] = []
        self.arguments: list[str] = []
        self.inputs: dict[str, Any] = {}
        self.folder = current_folder()
        # What each line of an analysis that was given as a dict holds.
        self.places: dict[str, list[str]] = {}
        self.has_model = has_model

    def message(self) -> dict[str, Any]:
        inputs = self.inputs
        if any(flag.startswith("--patch") for flag in self.flags):
            inputs = _documents.with_lists_written_out(inputs)
        return {"Command": [*self.command.split(), *self.flags, "--", *self.arguments], "Inputs": inputs, "Folder": self.folder}

    def again(self, command: str) -> Request:
        """A copy to add to, for the same command or another. Its paths start where they did, if that folder is on this machine."""
        other = copy.copy(self)
        other.command, other.flags, other.inputs = command, self.flags[:], dict(self.inputs)
        if not os.path.isdir(self.folder):
            other.folder = current_folder()
        return other

    def has(self, keyword: str) -> bool:
        return any(flag.startswith(_flag(keyword)) for flag in self.flags)

    def drop(self, keyword: str) -> bool:
        """Takes out a keyword's flags with their inputs, and reports whether there were any."""
        dropped = [flag for flag in self.flags if flag.startswith(_flag(keyword))]
        self.flags = [flag for flag in self.flags if flag not in dropped]
        for flag in dropped:
            self.inputs.pop(flag[flag.rfind("=") + 1 :] if flag.endswith(">") else "", None)
        return bool(dropped)

    def add(self, keywords: Mapping[str, Any]) -> Request:
        conversions = CONVERSIONS.get(self.command, {})
        for keyword, value in keywords.items():
            if value is not None:
                keyword = "patch" if keyword == "patches" else keyword
                try:
                    self.flags += [_flag(keyword) + text for text in getattr(self, conversions.get(keyword, "plain"))(value, keyword)]
                except UsageError as error:
                    raise UsageError(str(error) if str(error).startswith(keyword) else f"{keyword}: {error}") from None
        return self

    def attach(self, place: str, given: dict[str, Any]) -> str:
        """Returns the name that stands for an input in the words and in messages."""
        stem = place if place.isidentifier() else re.sub(r"[^\w.\[\]-]", "_", place)
        name, count = f"<{stem}>", len(self.inputs)
        while name in self.inputs:
            name, count = f"<{stem} {count}>", count + 1
        self.inputs[name] = given
        return name

    def _file(self, place: str, text: str | bytes) -> str:
        return self.attach(place, {"As": "file", "Contents": text if isinstance(text, bytes) else text.encode(errors="replace")})

    def _path(self, path: Any) -> str:
        """A path from the current folder, which need not be the request's, to the file as it is now and not to an earlier copy."""
        text = os.path.expanduser(word(path))
        if self.folder != current_folder():
            text = os.path.join(os.fsdecode(current_folder()), text)
        while text.partition(":")[0] in self.inputs:
            text = ("/." if os.path.isabs(text) else "./") + text
        return text

    def _spec(self, text: Any) -> str:
        """A text that may start with a file's name, as "file.root:name" does and "12,11" does not."""
        return self._path(text) if os.path.exists(os.path.expanduser(word(text).partition(":")[0])) else word(text)

    # Words.

    def plain(self, value: Any, _: str) -> list[str]:
        if isinstance(value := by_name(value), Mapping):
            chosen = {word(key): item for key, item in value.items() if item is not False and item is not np.False_}
            return [key if item is None or isinstance(item, (bool, np.bool_)) else f"{key}={word(item)}" for key, item in chosen.items()]
        return [word(value)]

    def settings(self, value: Any, keyword: str) -> list[str]:
        if isinstance(by_name(value), (str, Mapping)) or not isinstance(value, Iterable):
            return self.plain(value, keyword)
        return [text for item in value for text in self.plain(item, keyword)]

    def names(self, value: Any, keyword: str) -> list[str]:
        if isinstance(value, str) or not isinstance(value, Iterable):
            return self.plain(value, keyword)
        text = ",".join('"' + word(name).replace('"', '""') + '"' for name in value)
        if keyword == "channels" and not text:
            raise UsageError("channels is empty; name those to keep")
        return [text]

    def paths(self, value: Any, _: str) -> list[str]:
        if not all(map(_is_path, _several(value))):
            raise UsageError("give the name of a file")
        return [os.path.abspath(path) if word(path).startswith("<") else self._path(path) for path in _several(value)]

    def percent(self, value: Any, keyword: str) -> list[str]:
        if not isinstance(value, Real):
            return self.plain(value, keyword)
        if not 0 <= float(value) <= 1:
            raise UsageError(f"{keyword} is a fraction, and is given as {value}; for {value}% write {float(value) / 100:g} or '{value}%'")
        digits, _, exponent = repr(float(value)).partition("e")
        return [word(float(f"{digits}e{int(exponent or 0) + 2}")) + "%"]  # Multiplying would change the last digit.

    def scan(self, value: Any, keyword: str) -> list[str]:
        if isinstance(value, Mapping) and len(value) == 1:
            ((name, ends),) = value.items()
            value = (name, *ends)
        if isinstance(value, str):
            return [value]
        *name, low, high = _several(value) if len(_several(value)) in (2, 3) else (None, None)
        if low is None or high is None:
            raise UsageError(f"{keyword} is a name, a range such as (0, 3), or both, as in ('mu', 0, 3)")
        return ["=".join([*map(word, name), f"{word(low)}:{word(high)}"])]

    # Documents.

    def sources(self, values: Iterable[Any]) -> list[str]:
        return [
            f"{word(value[0])}={self.document(value[1], 'model')[0]}"
            if isinstance(value, tuple) and len(value) == 2
            else self.document(value, "model")[0]
            for value in values
        ]

    def document(self, value: Any, keyword: str) -> list[str]:
        if _is_path(value):
            return [self._path(value)]
        if isinstance(value, bytes):
            return [self._file(keyword, value)]
        if not isinstance(value, Mapping):
            raise UsageError(f"{keyword}: give a file's name, its contents as bytes, or a dict, and not a {type(value).__name__}")
        if not _documents.is_analysis(value):
            return [self._file("workspace" if keyword == "model" else keyword, _documents.workspace(self, value))]
        text, places = _documents.analysis(self, value)
        name = self._file("analysis", text)
        self.places = {**self.places, name: places}
        return [name]

    def patches(self, value: Any, keyword: str) -> list[str]:
        """A patch is a file, a list of operations, or jsonpatch's or pyhf's object for one."""
        if isinstance(value, (list, tuple)) and not any(isinstance(item, Mapping) for item in value):
            return [name for item in value for name in self.patches(item, keyword)]
        if isinstance(value, (str, os.PathLike, bytes)):
            return self.document(value, keyword)
        return [self._file(keyword, _documents.dumps(_several(getattr(value, "patch", value))))]

    def styles(self, value: Any, keyword: str) -> list[str]:
        return [self._file(keyword, _documents.dumps(item)) if isinstance(item, Mapping) else self._spec(item) for item in _several(value)]

    def table(self, value: Any, keyword: str) -> list[str]:
        if isinstance(value, (str, os.PathLike, bytes)):
            return self.document(value, keyword)
        if not hasattr(value, "items"):
            raise UsageError("give a file's name, a pandas frame or a dict of columns")
        if any(getattr(getattr(value, "index", None), "names", ())):
            value = value.reset_index()
        return [self._csv(keyword, dict(value.items()))]

    def _csv(self, place: str, columns: Mapping[Any, Any]) -> str:
        import csv
        import io

        if len({len(column) for column in columns.values()}) > 1:
            raise UsageError("the columns differ in length")
        text = io.StringIO()
        rows = (["" if _is_gap(cell) else word(cell) for cell in row] for row in zip(*columns.values()))
        csv.writer(text).writerows([list(columns), *rows])
        return self._file(place, text.getvalue())

    # Histograms.

    def histogram(self, value: Any, place: str, name: str = "") -> list[str]:
        if not _is_path(value):
            return [self.attach(place, histogram_input(value, place, name))]
        return [self.attach(place, {"As": "renamed", "Names": [self._spec(value)], "Name": name}) if name else self._spec(value)]

    def histograms(self, value: Any, place: str, name: str = "") -> list[str]:
        """One histogram or a list of them. The keys of a dict are channels if there is a model, and else the names of samples."""
        if hasattr(value, "columns"):
            value = by_name(value)
        if isinstance(value, Mapping):
            if not value:
                raise UsageError(f"{place} is empty")
            if self.has_model:
                return [f"{key}={spec}" for key, item in value.items() for spec in self.histograms(item, f"{place}.{key}")]
            if place == "signal":  # Its keys are likely to be channels, which must not be added.
                raise UsageError("signal is a dict; give histograms to add in a list, or several channels as an analysis to wilks.load")
            return [spec for key, item in value.items() for spec in self.histograms(item, f"{place}.{key}", word(key))]
        if isinstance(value, (Iterator, ValuesView)) or type(value).__name__ in ("Stack", "THStack"):
            value = list(value.GetHists() if hasattr(value, "GetHists") else value)
        is_list = isinstance(value, (list, tuple)) and value and not _is_one_bin(value[0]) and not is_histogram(value)
        # The rows of a signal are not added, since they may as well be a plane of bins or separate points.
        if is_list or place == "background" and isinstance(value, np.ndarray) and value.ndim == 2:
            return [spec for i, item in enumerate(value) for spec in self.histogram(item, f"{place}[{i}]", name)]
        return self.histogram(value, place, name)

    def matrix(self, value: Any, place: str) -> list[str]:
        if _is_path(value):
            return [self._spec(value)]
        if is_histogram(value):
            return [self.attach(place, {"As": "matrix", "Cells": cells(value, place)})]
        rows = np.atleast_2d(numbers(value, place))
        if rows.ndim > 2 or len(rows) != rows.shape[1]:
            raise UsageError(f"{place} has the shape {rows.shape}; give a square matrix")
        return [self.attach(place, {"As": "matrix", "Rows": list(rows)})]

    # Columns.

    def column(self, value: Any, keyword: str) -> list[str]:
        return [self._spec(value) if _is_path(value) else self.columns_of(keyword, named_columns(value, keyword)) + ":"]

    def events(self, value: Any, place: str) -> str:
        """The values of unbinned events, or those and their weights as a pair."""
        if isinstance(value, tuple) and len(value) == 2 and np.ndim(value[0]) == 1:
            return self.columns_of(place, {"x": value[0], "weight": value[1]}) + ":x:weight=weight"
        return self.columns_of(place, named_columns(value, "x"))

    def columns_of(self, place: str, columns: Mapping[str, Any]) -> str:
        try:
            rows = [numbers(column, f"the column {name!r}") for name, column in columns.items()]
        except UsageError:
            if not isinstance(next(iter(next(iter(columns.values()))), None), str) or len(columns) > 2:
                raise
            return self._csv(place, columns) + ":1"  # The first holds labels, and a second their weights.
        if any(row.ndim != 1 for row in rows):
            raise UsageError(f"{place}: a column is one row of numbers")
        return self.attach(place, {"As": "columns", "Names": list(columns), "Rows": rows})


def named_columns(value: Any, name: str) -> dict[str, Any]:
    """The columns of a frame, a dict, a structured array or an array of rows, or a single one."""
    if is_histogram(value):
        raise UsageError("a histogram is given where a column of values is needed; give its centres, with its contents as `counts`")
    if isinstance(value, Mapping) or hasattr(value, "columns"):
        return {str(key): column for key, column in value.items()}
    if fields := getattr(getattr(value, "dtype", None), "names", None):
        return {field: value[field] for field in fields}
    if getattr(value, "ndim", 1) == 2:
        return {f"{name} {i + 1}": column for i, column in enumerate(value.T)}
    own_name = getattr(value, "name", None)
    return {own_name if isinstance(own_name, str) else name: value if isinstance(value, Iterable) else [value]}

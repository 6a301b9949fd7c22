"""Converts the positional arguments of the functions that take no model. Each function is named for the argument that it takes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ._histograms import is_histogram
from ._request import Request, named_columns, word
from .errors import UsageError

_WEIGHTS = ("weights", "counts", "errors")


def sources(request: Request, values: tuple[Any, ...], _: dict[str, Any]) -> list[str]:
    return request.sources(values)


def arguments(request: Request, values: tuple[Any, ...], _: dict[str, Any]) -> list[str]:
    return [text for value in values for text in request.plain(value, "")]


def distribution(_: Request, values: tuple[Any, ...], __: dict[str, Any]) -> list[str]:
    """It is a text such as "normal:0,1", or a name and then its parameters."""
    return [f"{word(values[0])}:{word(values[1:])}"] if len(values) > 1 else [word(value) for value in values]


def formulas(_: Request, values: tuple[Any, ...], keywords: dict[str, Any]) -> list[str]:
    def setting(name: str, value: Any) -> str:
        is_pair = isinstance(value, (tuple, list)) and len(value) == 2
        return f"{name}={word(value[0])}+-{word(value[1])}" if is_pair else f"{name}={word(value)}"

    words = []
    for value in (*values, keywords.pop("inputs")):
        words += [setting(name, item) for name, item in value.items()] if isinstance(value, Mapping) else [word(value)]
    return words


def columns(request: Request, values: tuple[Any, ...], keywords: dict[str, Any]) -> list[str]:
    """Arrays become one table with their weights, so that a row with a gap is left out of all."""
    if len(values) == 1 and request.command == "data fit" and (keywords["histogram"] or is_histogram(values[0])):
        keywords["histogram"] = True
        return request.histogram(values[0], "histogram")
    if not values or any(isinstance(value, (str, os.PathLike)) for value in values):
        return [request.column(value, "data")[0] for value in values]
    table: dict[str, Any] = {}
    for value in values:
        for name, column in named_columns(value, "list").items():
            table[f"{name} {len(table) + 1}" if name in table else name] = column
    for keyword in _WEIGHTS:
        if not isinstance(keywords.get(keyword), (str, os.PathLike, type(None))):
            name = f"{keyword} {len(table) + 1}" if keyword in table else keyword
            table[name], keywords[keyword] = keywords[keyword], name
    return [request.columns_of("data", table)]


def samples(request: Request, values: tuple[Any, ...], keywords: dict[str, Any]) -> list[str]:
    """Each is a table of its own. Their weights are a column's name, or an array for each."""
    weights = {keyword: keywords[keyword] for keyword in _WEIGHTS if not isinstance(keywords.get(keyword), (str, type(None)))}
    if any(len(each) != len(values) for each in weights.values()):
        raise UsageError("the weights are the name of a column, or a pair of arrays, one for each sample")
    keywords.update({keyword: keyword for keyword in weights})
    return [columns(request, (value,), {keyword: each[i] for keyword, each in weights.items()})[0] for i, value in enumerate(values)]

"""Writes a dict as the file that it stands for. Its histograms and long lists stay arrays, which the text refers to by name."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ._histograms import is_histogram
from .errors import UsageError

if TYPE_CHECKING:
    from ._request import Request

_LONG = 100  # The fewest numbers in a list of a workspace that are worth taking out of its text.
_HISTOGRAM_KEYS = {"data", "histogram", "up", "down", "background_error", "third_moments"}


def dumps(document: Any) -> str:
    try:
        return json.dumps(document, default=_plain, ensure_ascii=False, check_circular=False)
    except (TypeError, RecursionError) as error:
        raise UsageError(f"the dict cannot be read as a document: {error}") from None


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}, where only text, numbers, lists and dicts can be")


def is_analysis(document: Mapping[str, Any]) -> bool:
    return not any(key in document for key in ("observations", "measurements", "distributions", "patches")) and not any(
        isinstance(channel, Mapping) and "samples" in channel for channel in document.get("channels") or ()
    )


def workspace(request: Request, document: Mapping[str, Any]) -> str:
    """The JSON of a pyhf workspace, of HS3 or of a patchset."""

    def packed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: packed(item) for key, item in value.items()}
        if isinstance(value, np.ndarray) and value.dtype == float and value.shape[1:] == () or _is_floats(value):
            return request.attach("list", {"As": "list", "Numbers": np.array(value, float)}) if len(value) >= _LONG else value
        return [packed(item) for item in value] if isinstance(value, list) and value and isinstance(value[0], dict) else value

    def is_long(channel: Any) -> bool:
        try:
            return len(channel["samples"][0]["data"]) >= _LONG
        except (LookupError, TypeError):  # The engine says what is wrong.
            return False

    channels = document.get("channels")
    if isinstance(channels, list) and any(map(is_long, channels)):
        document = {**document, "channels": [packed(channel) if is_long(channel) else channel for channel in channels]}
    return dumps(document)


def _is_floats(value: Any) -> bool:
    """Whole numbers must stay as they are written, for a patchset's digest."""
    return isinstance(value, list) and len(value) >= _LONG and set(map(type, value)) == {float}


def with_lists_written_out(inputs: dict[str, Any]) -> dict[str, Any]:
    """The inputs as patches need them, since a patch may change any one number."""
    lists = {f'"{name}"'.encode(): given["Numbers"] for name, given in inputs.items() if given["As"] == "list"}

    def written_out(contents: bytes) -> bytes:
        return re.sub(rb'"<list[ \d]*>"', lambda name: dumps(lists[name[0]]).encode() if name[0] in lists else name[0], contents)

    return {
        name: {**given, "Contents": written_out(given["Contents"])} if lists and name.startswith("<workspace") else given
        for name, given in inputs.items()
        if given["As"] != "list"
    }


def analysis(request: Request, document: Mapping[str, Any]) -> tuple[str, list[str]]:
    """The YAML of an analysis file, and what each of its lines holds."""

    def attached(value: Any, place: str, key: str) -> Any:
        if isinstance(value, (str, os.PathLike)) or value is None:
            return value
        if key == "events" and not isinstance(value, Mapping):
            return request.events(value, place)
        if key == "covariance" and not isinstance(value, Mapping):
            return request.matrix(value, place)[0]
        if is_histogram(value) or key in _HISTOGRAM_KEYS and not isinstance(value, (Mapping, int, float)):
            specs = request.histograms(value, place)
            return specs[0] if len(specs) == 1 else specs
        if isinstance(value, Mapping):  # Under a histogram's key, the keys are channels.
            return {name: attached(item, f"{place}.{name}", key if key in _HISTOGRAM_KEYS else name) for name, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [attached(item, f"{place}[{i}]", key) for i, item in enumerate(value)]
        return value

    lines, places = [], []
    for key, value in {"version": 1, **document}.items():
        value = attached(value, key, key)
        if isinstance(value, list) and value:
            lines += [f"{key}:", *(f"  - {dumps(item)}" for item in value)]
            places += [key, *(f"{key}[{i}]" for i in range(len(value)))]
        else:
            lines.append(f"{key}: {dumps(value)}")
            places.append(key)
    return "\n".join(lines), places

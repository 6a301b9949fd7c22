"""What all results do. The module results has their attributes."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, SupportsIndex, TypeVar, overload

import numpy as np

from ._figure import Figure, draw_saved, shown
from ._keywords import CONVERSIONS, STYLING
from ._request import Request, current_folder
from ._run import Stamps, ask, checked
from .errors import UsageError

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes
    from typing_extensions import Unpack

    from . import _keywords as k
    from . import _types as t

_classes: dict[str, type[Record]] = {}
_EMPTY = {"bool": bool, "int": int, "str": str, "list": list, "Records": list, "dict": dict}
_BAND = ("-2", "-1", "median", "+1", "+2")
_USUAL_ROWS = ("points", "impacts", "columns", "tests", "outputs", "processes", "parameters", "sample", "histograms", "frequencies")
_SHARED_STYLE = ("style", "units", "experiment")  # These suit every figure of a report.


class Record:
    """An object of the JSON. Its keys are attributes, and one that is a reserved word ends in an underscore."""

    _types: ClassVar[dict[str, str]] = {}

    def __init_subclass__(cls, go: str = "") -> None:
        annotations = vars(cls).get("__annotations__") or getattr(cls, "__annotations__", {})
        cls._types = {name: kind for name, kind in annotations.items() if not name.startswith("_")}
        _classes[cls.__name__] = _classes[go] = cls

    def __init__(self, members: dict[str, Any]) -> None:
        self._members = members

    if not TYPE_CHECKING:  # which is to know only the attributes that are declared

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_"):  # Unpickling asks for such names before there are any members.
                raise AttributeError(name)
            key = name.removesuffix("_")
            if name not in self._types and key not in self._members:
                raise AttributeError(f"{type(self).__name__} has no {name!r}; it has {', '.join(self._types or self._members)}")
            kind = self._types.get(name, "")
            value = _typed(self._members[key], kind) if key in self._members else _EMPTY.get(kind.partition("[")[0], type(None))()
            vars(self)[name] = value
            return value

    def __getitem__(self, key: str) -> Any:
        try:
            return getattr(self, key + "_" if key + "_" in self._types else key)
        except AttributeError as error:
            raise KeyError(str(error)) from None

    def __contains__(self, key: str) -> bool:
        return key in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(self._types or self._members)})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and type(other) is type(self) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        def brief(value: Any) -> str:
            is_short = not isinstance(value, (dict, list, np.ndarray)) or isinstance(value, (list, np.ndarray)) and _is_few(value)
            return repr(_plain(value, keep_infinite=True)) if is_short else "..."

        return f"{type(self).__name__}({', '.join(f'{key}={brief(value)}' for key, value in self._members.items())})"

    def to_dict(self) -> dict[str, Any]:
        """The command line's JSON, in plain lists and dicts. A number that is not finite is None there."""
        members: dict[str, Any] = _plain(self._members)
        return members


_R = TypeVar("_R", bound=Record)


class Records(list[_R]):
    """A list of records, which can also be indexed by their names."""

    @overload
    def __getitem__(self, index: SupportsIndex | str) -> _R: ...
    @overload
    def __getitem__(self, index: slice) -> list[_R]: ...
    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, str):
            return super().__getitem__(index)
        for record in self:
            if "name" in record and record["name"] == index:
                return record
        raise KeyError(f"nothing in the list is named {index!r}")


def _is_few(items: Any) -> bool:
    return len(items) <= len(_BAND) and all(isinstance(item, (str, int, float)) for item in items)


def _typed(value: Any, kind: str) -> Any:
    """Converts a value of the JSON by its annotation, or else by what it is."""
    kind = kind.removesuffix(" | None")
    if value is None:
        return None
    if kind == "float":
        return float(value)
    if kind == "Array" or not kind and isinstance(value, list) and value and isinstance(value[0], (int, float)):
        return np.asarray(value, float if kind else None)
    if isinstance(value, list):
        items = [_typed(item, kind.partition("[")[2][:-1]) for item in value]
        return Records(items) if items and isinstance(items[0], Record) else items
    if kind.startswith("dict["):
        return {key: _typed(item, kind[len("dict[str, ") : -1]) for key, item in value.items()}
    return _classes.get(kind, Record)(value) if isinstance(value, dict) else value


def _plain(value: Any, keep_infinite: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item, keep_infinite) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return value.tolist() if keep_infinite or np.isfinite(value).all() else _plain(value.tolist())
    if isinstance(value, list):
        return [_plain(item, keep_infinite) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) and not keep_infinite else value


def _row(members: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Flattens an object. A band or a pair gets a column for each entry, and longer lists are left out."""
    row = {}
    for key, value in members.items():
        if isinstance(value, dict):
            row.update(_row(value, f"{prefix}{key}."))
        elif key in ("format_version", "notes"):
            continue
        elif not isinstance(value, (list, np.ndarray)):
            row[prefix + key] = value
        elif _is_few(value):
            is_band = key.endswith("_exp") and len(value) == len(_BAND)
            row.update({f"{prefix}{key}.{label}": item for label, item in zip(_BAND if is_band else range(len(value)), value)})
    return row


class Result(Record):
    """The result of a command. Printing it gives the command line's text."""

    format_version: int
    notes: list[str]
    _text = ""
    _again: tuple[Request, Stamps] | None = None

    def __repr__(self) -> str:
        return self._text.rstrip() or super().__repr__()

    def _repr_html_(self) -> str:
        import html

        return f"<pre>{html.escape(repr(self))}</pre>"

    def _take(self, reply: dict[str, Any], request: Request, keywords: dict[str, Any], styles: Request | None) -> None:
        """Keeps what a figure needs. This one takes more than the result to draw, so the command is run again for it."""
        if "plot" in CONVERSIONS.get(request.command, ()):
            again = request.again(request.command)
            again.drop("plot")
            self._again = again, Stamps(request.folder, (path for path in reply.get("read", ()) if path not in request.inputs))

    def to_json(self) -> str:
        """The text that the command line's ``wilks plot`` and Go's readers take."""
        return json.dumps(self.to_dict())

    def to_frame(self, key: str | None = None) -> pandas.DataFrame:
        """A pandas frame, with a row for each entry under a key.

        The default is the result's points, impacts, columns or parameters, or else the result itself as one row.
        """
        import pandas

        if key is None and ("line" in self or "plane" in self):
            return pandas.DataFrame(self._scanned())
        key = key or next((key for key in _USUAL_ROWS if len(self._members.get(key, ()))), None)
        if key is None:
            return pandas.DataFrame([_row(self._members)])
        self[key]  # It says what else there is.
        value: Any = self._members.get(key)
        if isinstance(value, dict) and "matrix" in value:
            return pandas.DataFrame(np.asarray(value["matrix"]), value["names"], value["names"])
        if isinstance(value, dict):
            columns = {name: item for name, item in value.items() if isinstance(item, np.ndarray)}
            return pandas.DataFrame(columns if len({len(item) for item in columns.values()}) == 1 else [_row(value)])
        if not isinstance(value, list) or not value or not isinstance(value[0], dict):
            return pandas.DataFrame({key: value}) if np.ndim(value) == 1 else pandas.DataFrame(np.atleast_2d(self[key]))
        frame = pandas.DataFrame([self._with_coordinates(_row(item)) for item in value])
        for name, kind in type(self[key][0])._types.items():  # The JSON leaves out what is false.
            if kind == "bool":
                frame[name] = [record[name] for record in self[key]]
        return frame.set_index("name") if "name" in frame else frame

    def _with_coordinates(self, row: dict[str, Any]) -> dict[str, Any]:
        labels = {f"values.{i}": label for i, label in enumerate(self._members.get("labels", ()))}
        return {labels.get(key, key): value for key, value in row.items()}

    def _scanned(self) -> dict[str, Any]:
        axes = self["parameters"]
        places = np.meshgrid(*(axis.values for axis in axes))
        curves = self._members.get("line") or self._members["plane"]
        return {
            **{axis.name: values.ravel() for axis, values in zip(axes, places)},
            **{name: np.ravel(values) for name, values in curves.items() if name != "regions"},
        }

    def _figure(self, figure: str | None, keywords: dict[str, Any]) -> Figure:
        if not self._again or figure:
            raise UsageError(f"this result has {'only one figure, so leave out its name' if self._again else 'no figure'}")
        request, stamps = self._again
        return Figure(request.again(request.command).add(keywords), "plot", stamps)

    @overload
    def plot(self, figure: str | None = None, *, ax: None = None, **keywords: Unpack[k.PlotKeywords]) -> Figure: ...
    @overload
    def plot(self, figure: str | None = None, *, ax: Axes | list[Axes], **keywords: Unpack[k.PlotKeywords]) -> Axes: ...
    def plot(self, figure: str | None = None, *, ax: Any = None, **keywords: Any) -> Any:
        """The result's usual figure, or the one of a name such as "postfit".

        It shows in a notebook, and has a method ``save``. With ``ax``, it is drawn on those axes of matplotlib, which are returned.
        The keywords are those of wilks.plot.
        """
        return shown(self._figure(figure, keywords), ax)


class Answers(Result):
    """A result whose keys depend on what was asked."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


class Drawable(Result):
    """A result that holds all that its figures need."""

    _styles: Request | None = None
    _styling: dict[str, Any]
    _own_axes: dict[str, list[str]]

    def _take(self, reply: dict[str, Any], request: Request, keywords: dict[str, Any], styles: Request | None) -> None:
        self._styles, self._styling = styles, {key: value for key, value in keywords.items() if key in STYLING}
        self._own_axes = reply.get("own_axes", {})

    def _figure(self, figure: str | None, keywords: dict[str, Any], results: dict[str, Result] | None = None) -> Figure:
        unsuited = tuple(f"{axis}_" for axis in self._own_axes.get(str(figure), ()))
        own = {key: value for key, value in self._styling.items() if not key.startswith(unsuited)}
        request = self._styles.again("plot") if self._styles else Request("plot")
        request.folder = current_folder()  # The files of the styles are in memory.
        return draw_saved(request.add(own).add({"figure": figure, **keywords}), results or {"": self})


class Page(Drawable):
    """A report, which shows as its page in a notebook."""

    _html = b""
    _sources: list[str]

    def _take(self, reply: dict[str, Any], request: Request, keywords: dict[str, Any], styles: Request | None) -> None:
        super()._take(reply, request, {key: value for key, value in keywords.items() if key in _SHARED_STYLE}, styles)
        self._html, self._sources = reply.get("output", b""), reply.get("sources", [])

    @property
    def html(self) -> str:
        return self._html.decode()

    def save(self, path: t.Path) -> None:
        """Writes the page, which works offline."""
        whole = os.path.join(current_folder(), os.fsencode(os.path.expanduser(path)))
        checked(ask({"Save": {"Path": whole, "Contents": self._html, "Sources": self._sources}}))

    def _repr_html_(self) -> str:
        import html

        return f'<iframe sandbox="allow-scripts allow-downloads" width="100%" height="700" srcdoc="{html.escape(self.html)}"></iframe>'


def result_of(reply: dict[str, Any], request: Request, keywords: dict[str, Any], styles: Request | None) -> Result:
    result = _classes.get(reply["type"], Answers)(reply["result"])
    assert isinstance(result, Result)
    result._text = reply.get("text", "")
    result._take(reply, request, keywords, styles)
    return result

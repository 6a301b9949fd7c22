"""Figures, which the engine draws."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

from ._keywords import PLOT_HELP
from ._request import Request
from ._run import Stamps, ask, checked
from .errors import UsageError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from typing_extensions import Unpack

    from . import _keywords as k
    from . import _types as t
    from ._results import Result


class Figure:
    """A figure, which shows in a notebook."""

    def __init__(self, request: Request, keyword: str, stamps: Stamps | None = None) -> None:
        self._request, self._keyword, self._stamps = request, keyword, stamps
        self._value = self.render("json")  # Any fault is raised at once.

    def _write(self, flags: list[str], keywords: dict[str, Any]) -> dict[str, Any]:
        if self._stamps:
            self._stamps.check()
        request = self._request.again(self._request.command).add(keywords)
        request.flags += flags
        reply = ask(request.message())
        reply.pop("notes", None)  # The result gave them.
        return checked(reply)

    def render(self, format: str) -> bytes:
        """The contents of a file in the format "pdf", "svg" or "png", or "json" for the figure's numbers."""
        name = f"<figure>.{format}"
        contents: bytes = self._write([f"--{self._keyword.replace('_', '-')}={name}"], {})["files"][name]
        return contents

    def save(self, path: t.Path, *more: t.Path) -> None:
        """Writes a file for each name, which ends in .pdf, .svg, .png or .json."""
        self._write([], {self._keyword: (path, *more)})

    def draw(self, ax: Axes | Sequence[Axes]) -> list[Axes]:
        """Draws the figure on axes of matplotlib, and returns those of each panel. One set of axes is split if there are more panels."""
        from ._matplotlib import draw

        return draw(json.loads(self._value), ax)

    def _repr_svg_(self) -> str:
        return self.render("svg").decode()

    def _repr_png_(self) -> bytes:
        return self.render("png")

    def __repr__(self) -> str:
        return "<a figure of wilks; write it with save('figure.pdf')>"


def draw_saved(request: Request, results: Mapping[str, Result]) -> Figure:
    for label, result in results.items():
        name = request.document(result.to_json().encode(), "result")[0]
        request.arguments = [*request.arguments, name if label == "" else f"{label}={name}"]
    return Figure(request, "output_file")


def shown(figure: Figure, ax: Axes | Sequence[Axes] | None) -> Figure | Axes:
    return figure if ax is None else figure.draw(ax)[0]


@overload
def plot(results: Mapping[str, Result], figure: str | None = None, *, ax: None = None, **keywords: Unpack[k.PlotKeywords]) -> Figure: ...
@overload
def plot(results: Mapping[str, Result], figure: str | None = None, *, ax: Axes, **keywords: Unpack[k.PlotKeywords]) -> Axes: ...
def plot(results: Mapping[str, Result], figure: str | None = None, *, ax: Axes | None = None, **keywords: Any) -> Any:
    """Overlays results, which are given by their labels, each in a colour and with the bands of the first."""
    from ._results import Drawable

    first = next(iter(results.values()), None) if isinstance(results, Mapping) else None
    if not isinstance(first, Drawable) or not all(isinstance(result, Drawable) for result in results.values()):
        raise UsageError("give the results of a model's methods by their labels, as in {'Run 2': a, 'Run 3': b}")
    return shown(first._figure(figure, keywords, dict(results)), ax)


plot.__doc__ = f"{plot.__doc__}\n{PLOT_HELP}"

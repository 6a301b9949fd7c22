"""Draws a figure's JSON on matplotlib's axes. The engine has made every choice that needs statistics; docs/plot.md lists the keys."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.container import Container
from matplotlib.gridspec import GridSpec
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Transform

_Json = Mapping[str, Any]
_GAP = 5  # points between the frame and a text beside it
_LEAST_SIZE = 4  # points, below which no text shrinks


def draw(figure: Mapping[str, Any], ax: Axes | Sequence[Axes]) -> list[Axes]:
    """Draws the figure, and returns the axes of each panel. If there are too few axes, the last is split."""
    given: list[Axes] = list(np.ravel(np.array(ax, dtype=object)))
    if not given or not all(isinstance(one, Axes) for one in given):
        raise TypeError(f"ax must be matplotlib's Axes or a list of them, as from plt.subplots(), not {ax!r}")
    panels, columns = figure["panels"], figure["columns"]
    axes = given[: len(panels)]
    axes[-1:] = _split(axes[-1], panels[len(axes) - 1 :], columns)
    for one, panel in zip(axes, panels):
        _draw_panel(one, panel)
    for upper, lower in zip(axes, axes[1:] if columns == 0 else []):
        if not lower.get_shared_x_axes().joined(lower, upper) and lower.get_shared_x_axes().get_siblings(lower) == [lower]:
            lower.sharex(upper)
        upper.tick_params(axis="x", which="both", labelbottom=False)
        upper.set_xlabel("")
    axes[0].figure.sca(axes[0])
    return axes


def _split(ax: Axes, panels: Sequence[_Json], columns: int) -> list[Axes]:
    """Shares the room of ax among the panels, of which it keeps the first."""
    if len(panels) == 1:
        return [ax]
    whole = ax.get_subplotspec()
    if whole is None:
        left, bottom, right, top = ax.get_position().extents
        whole = GridSpec(1, 1, ax.get_figure(), left, bottom, right, top)[0]  # type: ignore[arg-type]
    if columns == 0:
        grid = whole.subgridspec(len(panels), 1, height_ratios=[panel["size"][1] for panel in panels], hspace=0.08)
    else:
        columns = min(columns, len(panels))
        has_layout = ax.figure.figure.get_layout_engine() is not None
        grid = whole.subgridspec(-(-len(panels) // columns), columns, **({} if has_layout else {"wspace": 0.45, "hspace": 0.45}))
    ax.set_subplotspec(grid[0])
    return [ax] + [ax.figure.add_subplot(grid[i]) for i in range(1, len(panels))]


def _draw_panel(ax: Axes, panel: _Json) -> None:
    top = ax.twiny() if "top" in panel else ax
    samples = [_draw_mark(ax, mark, (top if mark.get("top") else ax).transData) for mark in panel["marks"]]
    _set_axis(ax, "x", panel["x"])
    _set_axis(ax, "y", panel["y"])
    if top is not ax:
        _set_axis(top, "x", panel["top"])
    left, right = panel["heading"]
    titles = [top.set_title(text, loc=side) for text, side in (("\n".join(filter(None, [panel["title"], left])), "left"), (right, "right")) if text]  # type: ignore[arg-type]
    _shrink(titles, 0.95 * ax.bbox.width, sum(title.get_window_extent().width for title in titles))
    _draw_texts(ax, panel)
    # A legend finds containers after all else, in order, and overlays the samples of each. So the user's ax.legend() lists the same.
    for entry in panel["legend"].get("entries", []):
        ax.add_container(Container([samples[i] for i in entry["marks"]], label=entry["label"]))
    _draw_keys(ax, panel)


def _draw_mark(ax: Axes, mark: _Json, transform: Transform) -> Artist:
    """Draws a mark over the earlier ones and under the user's lines, and returns its sample for a legend."""
    kind, color = mark["kind"], mark.get("color")
    x, y = (np.array(mark.get(name, []), dtype=float) for name in "xy")
    common: dict[str, Any] = {"gid": mark["name"] or None, "zorder": 1}
    if kind == "mesh":
        scale = mark["scale"]
        colors: dict[str, Any] = {"cmap": ListedColormap(mark["colors"]), "norm": (LogNorm if scale["log"] else Normalize)(*scale["range"])}
        mesh = ax.pcolormesh(x, y, np.array(mark["z"], dtype=float), **colors, **common) if "z" in mark else ScalarMappable(**colors)
        bar = ax.figure.colorbar(mesh, ax=ax)
        bar.set_label(scale["label"])
        _shrink([bar.ax.yaxis.label], ax.bbox.height, bar.ax.yaxis.label.get_window_extent().height)
        return bar.ax
    if kind in ("area", "hatch"):
        points = np.column_stack([x, y])
        pieces = (piece[~np.isnan(piece[:, 0])] for piece in np.split(points, np.flatnonzero(np.isnan(x))))
        path = Path.make_compound_path(*(Path(np.vstack([ring, ring[:1]]), closed=True) for ring in pieces if len(ring)))
        fill: dict[str, Any] = {"facecolor": color} if kind == "area" else {"facecolor": "none", "edgecolor": color, "hatch": "/////"}
        return ax.add_artist(PathPatch(path, linewidth=0, transform=transform, **fill, **common))
    if kind == "dots":
        size, face = mark["width"] * mpl.rcParams["lines.markersize"], "white" if mark.get("open") else color
        dots: dict[str, Any] = {"marker": "o", "markersize": 0.8 * size, "markeredgewidth": 0.15 * size, "markerfacecolor": face}
        return ax.plot(x, y, linestyle="none", color=color, transform=transform, **dots, **common)[0]
    width = mark["width"] * mpl.rcParams["lines.linewidth"]
    common.update(color=color, linewidth=width, linestyle=mark.get("dash", "solid"), marker="none", solid_capstyle="butt")
    if kind == "rule":
        return ax.axvline(x[0], **common) if len(x) else ax.axhline(y[0], **common)
    line = ax.plot(x, y, transform=transform, **common)[0]
    if mark.get("upright"):
        height = Text(fontsize=mpl.rcParams["legend.fontsize"]).get_fontsize()
        return ax.plot([], [], linestyle="none", marker="|", color=color, markersize=height, markeredgewidth=width)[0]
    return Rectangle((0, 0), 1, 1, fill=False, edgecolor=color, linewidth=width) if mark.get("open") else line


def _set_axis(ax: Axes, name: str, axis: _Json) -> None:
    own: Axis = getattr(ax, name + "axis")
    if axis["log"] != (own.get_scale() == "log"):
        ax.set(**{name + "scale": "log" if axis["log"] else "linear"})
    length = ax.bbox.width if name == "x" else ax.bbox.height
    if "categories" in axis:
        own.set_ticks(range(len(axis["categories"])), axis["categories"])
        own.set_ticks([], minor=True)
        names, pitch = own.get_ticklabels(), length / len(axis["categories"])
        if name == "x" and max(text.get_window_extent().width for text in names) > 0.95 * pitch:
            for text in names:
                text.set(rotation=45 if pitch > 1.5 * _height(text) else 90, rotation_mode="anchor", ha="right", va="center")
        _shrink(names, 0.85 * pitch, _height(names[0]))
    ax.set(**{name + "lim": axis["range"], name + "label": axis["label"]})
    _shrink([own.label], length, max(own.label.get_window_extent().size))


def _draw_texts(ax: Axes, panel: _Json) -> None:
    numbers = []
    for text in panel["texts"]:
        place: dict[str, Any]
        if "y" not in text:
            place = {"xy": (text["x"], 1), "xycoords": ("data", "axes fraction"), "xytext": (0, _GAP), "ha": "center", "va": "bottom"}
        elif "x" not in text:
            place = {"xy": (1, text["y"]), "xycoords": ("axes fraction", "data"), "xytext": (_GAP, 0), "ha": "left", "va": "center"}
        else:
            numbers.append(ax.text(text["x"], text["y"], text["text"], color=text["color"], ha="center", va="center", clip_on=True))
            continue
        ax.annotate(text["text"], color=text["color"], textcoords="offset points", fontsize=mpl.rcParams["legend.fontsize"], **place)
    if numbers:
        columns, rows = (len({text.get_position()[i] for text in numbers}) for i in (0, 1))
        _shrink(numbers, min(ax.bbox.width / columns / 3.2, ax.bbox.height / rows / 1.2), _height(numbers[0]))


def _draw_keys(ax: Axes, panel: _Json) -> None:
    caption, legend = panel.get("caption"), panel["legend"]
    if caption:
        x, y, ha, va = _anchor(ax, caption["box"])
        ax.text(x, y, "\n".join(caption["lines"]), transform=ax.transAxes, ha=ha, va=va, ma="left", fontsize=mpl.rcParams["legend.fontsize"])
    if "box" in legend:
        x, y, ha, va = _anchor(ax, legend["box"])
        loc = {"top": "upper ", "center": "center ", "bottom": "lower "}[va] + ha
        place: dict[str, Any] = {"loc": loc.replace("center center", "center"), "bbox_to_anchor": (x, y), "borderaxespad": 0, "borderpad": 0.2}
        ax.legend(ncol=legend["columns"], title=legend.get("title"), **place)


def _anchor(ax: Axes, box: Sequence[float]) -> tuple[float, float, str, str]:
    """Returns the point and the sides by which to hold a key, so that a larger font makes it grow away from the frame."""
    left, bottom, right, top = box
    if left > 1:
        return left, top, "left", "top"
    x, ha = (left, "left") if left + right < 0.9 else (right, "right") if left + right > 1.1 else ((left + right) / 2, "center")
    y, va = (top, "top") if top > 0.9 or bottom + top > 1 else (bottom, "bottom")
    return x, y, ha, va


def _height(text: Text) -> float:
    """Returns the size of a text's font in pixels."""
    return float(text.get_fontsize()) * text.figure.dpi / 72


def _shrink(texts: Sequence[Text], room: float, needed: float) -> None:
    """Makes texts smaller than the rcParams have them, but only if they need more room than there is."""
    for text in texts if needed > room else []:
        text.set_fontsize(max(_LEAST_SIZE, float(text.get_fontsize()) * room / needed))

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
from matplotlib.font_manager import FontProperties
from matplotlib.gridspec import GridSpec
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.ticker import LogFormatterSciNotation, ScalarFormatter
from matplotlib.transforms import ScaledTranslation, Transform

from .errors import UsageError

_Json = Mapping[str, Any]
_GAP = 5  # points between the frame and a text beside it
_LEAST_SIZE = 4  # points, below which no text shrinks
_KEY_SLACK = 2  # points by which a caption or a legend may outgrow its box, as the engine keeps the data away from that


def draw(figure: Mapping[str, Any], ax: Axes | Sequence[Axes]) -> list[Axes]:
    """Draws the figure, and returns the axes of each panel. If there are too few axes, the last is split."""
    given: list[Axes] = list(np.ravel(np.array(ax, dtype=object)))
    if not given or not all(isinstance(one, Axes) for one in given):
        raise UsageError(f"ax must be matplotlib's Axes or a list of them, as from plt.subplots(), not {ax!r}")
    panels, columns = figure["panels"], figure["columns"]
    axes = given[: len(panels)]
    axes[-1:] = _split(axes[-1], panels[len(axes) - 1 :], columns)
    for one, panel in zip(axes, panels):
        _draw_panel(one, panel)
    for upper, lower in zip(axes, axes[1:] if columns == 0 else []):
        if len(lower.get_shared_x_axes().get_siblings(lower)) == 1:
            lower.sharex(upper)
        upper.tick_params(axis="x", which="both", labelbottom=False)
        upper.set_xlabel("")
    if axes[0] in axes[0].figure.axes:  # which an inset is not
        axes[0].figure.sca(axes[0])
    return axes


def _split(ax: Axes, panels: Sequence[_Json], columns: int) -> list[Axes]:
    """Shares the room of ax among the panels, of which it keeps the first."""
    if len(panels) == 1:
        return [ax]
    whole = ax.get_subplotspec()
    if whole is None:
        left, bottom, right, top = ax.get_position().extents
        ax.set_axes_locator(None)  # type: ignore[arg-type]
        whole = GridSpec(1, 1, ax.get_figure(), left, bottom, right, top)[0]  # type: ignore[arg-type]
    if columns == 0:
        grid = whole.subgridspec(len(panels), 1, height_ratios=[panel["size"][1] for panel in panels], hspace=0.08)
    else:
        columns = min(columns, len(panels))
        gaps: dict[str, Any] = {"wspace": 1 if "categories" in panels[0]["y"] else 0.45, "hspace": 0.45}
        grid = whole.subgridspec(-(-len(panels) // columns), columns, **({} if _has_layout(ax) else gaps))
    ax.set_subplotspec(grid[0])
    return [ax] + [ax.figure.add_subplot(grid[i]) for i in range(1, len(panels))]


def _has_layout(ax: Axes) -> bool:
    return ax.figure.figure.get_layout_engine() is not None


def _draw_panel(ax: Axes, panel: _Json) -> None:
    top = ax.twiny() if "top" in panel else ax
    samples = [_draw_mark(ax, mark, (top if mark.get("top") else ax).transData) for mark in panel["marks"]]
    _set_axis(ax, "x", panel["x"])
    _set_axis(ax, "y", panel["y"])
    if top is not ax:
        _set_axis(top, "x", panel["top"])
    left, right = panel["heading"]
    sides: dict[Any, str] = {"left": "\n".join(filter(None, [panel["title"], left])), "right": right}
    titles = [top.set_title(text, loc=side) for side, text in sides.items() if text]
    _shrink(titles, 0.95 * ax.bbox.width, sum(title.get_window_extent().width for title in titles))
    _draw_texts(ax, panel)
    # A legend finds containers after all else, in order, and overlays the samples of each. So the user's ax.legend() lists the same.
    for entry in panel["legend"].get("entries", []):
        ax.add_container(Container([samples[i] for i in entry["marks"]], label=entry["label"]))
    color_bars = [sample for sample in samples if isinstance(sample, Axes)]
    _draw_keys(ax, panel, color_bars[0] if color_bars else ax)


def _draw_mark(ax: Axes, mark: _Json, transform: Transform) -> Artist:
    """Draws a mark over the earlier ones and under the user's lines. Returns its sample for a legend, or a mesh's colour bar."""
    kind, color = mark["kind"], mark.get("color")
    x, y = (np.array(mark.get(name, []), dtype=float) for name in "xy")
    common: dict[str, Any] = {"gid": mark["name"] or None, "zorder": 1}
    if kind == "mesh":
        scale = mark["scale"]
        norm = (LogNorm if scale["log"] else Normalize)(scale["range"][0], scale["range"][1], clip=True)
        colors: dict[str, Any] = {"cmap": ListedColormap(mark["colors"]), "norm": norm}
        # Without cells, it is only the scale of areas that are drawn in its colours.
        mesh = ax.pcolormesh(x, y, np.array(mark["z"], dtype=float), **colors, **common) if "z" in mark else ScalarMappable(**colors)
        # A layout would put a bar of its own beyond the keys, which leave room for it next to the frame.
        bar = ax.figure.colorbar(mesh, ax=ax, cax=ax.inset_axes((1.04, 0, 0.05, 1)) if _has_layout(ax) else None)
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
        size = mark["width"] * max(mpl.rcParams["lines.markersize"], 0.4 * _key_size())  # A style with large text may keep small dots.
        common.update(markersize=0.8 * size, markeredgewidth=0.15 * size, markerfacecolor="white" if mark.get("open") else color)
        return ax.plot(x, y, linestyle="none", marker="o", color=color, transform=transform, **common)[0]
    width = mark["width"] * mpl.rcParams["lines.linewidth"]
    common.update(color=color, linewidth=width, linestyle=mark.get("dash", "solid"), marker="none", solid_capstyle="butt")
    if kind == "rule":
        return ax.axvline(x[0], **common) if len(x) else ax.axhline(y[0], **common)
    line = ax.plot(x, y, transform=transform, **common)[0]
    if mark.get("upright"):
        return Line2D([], [], linestyle="none", marker="|", color=color, markersize=0.9 * _key_size(), markeredgewidth=width)
    return Rectangle((0, 0), 1, 1, fill=False, edgecolor=color, linewidth=width) if mark.get("open") else line


class _LogLabels(LogFormatterSciNotation):
    """Labels a short logarithmic axis in plain numbers, as powers of ten would be too few there, or run into each other."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        assert self.axis
        low, high = sorted(self.axis.get_view_interval())
        if high > 125 * low or low < 1e-3 or high > 1e5:
            return super().__call__(x, pos)
        return f"{x:g}" if high < 5 * low or f"{x:e}"[0] in "125" else ""


def _set_axis(ax: Axes, name: str, axis: _Json) -> None:
    own: Axis = getattr(ax, name + "axis")
    if axis["log"] != (own.get_scale() == "log"):
        ax.set(**{name + "scale": "log" if axis["log"] else "linear"})
    if axis["log"]:
        own.set_major_formatter(_LogLabels())
        own.set_minor_formatter(_LogLabels())
    elif isinstance(own.get_major_formatter(), ScalarFormatter):  # A common factor would stand where a label or another panel does.
        ax.ticklabel_format(axis="x" if name == "x" else "y", scilimits=(-5, 6), useOffset=False)
    length = ax.bbox.width if name == "x" else ax.bbox.height
    if "categories" in axis:
        own.set_ticks(range(len(axis["categories"])), axis["categories"])
        own.set_ticks([], minor=True)
        own.set_tick_params(length=0)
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
        ax.annotate(text["text"], color=text["color"], textcoords="offset points", fontsize=_key_size(), **place)
    if numbers:
        columns, rows = (len({text.get_position()[i] for text in numbers}) for i in (0, 1))
        _shrink(numbers, min(ax.bbox.width / columns / 3.2, ax.bbox.height / rows / 1.2), _height(numbers[0]))


def _draw_keys(ax: Axes, panel: _Json, rightmost: Axes) -> None:
    """Draws the caption and the legend where the engine found room, in a smaller font if they would outgrow it."""
    caption, legend = panel.get("caption", {}), panel["legend"]
    beside = ax.transAxes
    if any(key["box"][0] > 1 for key in (caption, legend) if "box" in key):
        extent = rightmost.get_tightbbox() or rightmost.bbox
        shift = ScaledTranslation((extent.x1 - ax.bbox.x1) / ax.figure.dpi + _GAP / 72, 0, ax.figure.dpi_scale_trans)
        beside = ax.transAxes + shift
    if caption:
        x, y, ha, va = _anchor(caption["box"])
        transform = beside if caption["box"][0] > 1 else ax.transAxes
        text = ax.text(x, y, "\n".join(caption["lines"]), transform=transform, ha=ha, va=va, ma="left", fontsize=_key_size())
        text.set_fontsize(_fitting_size(ax, text, caption["box"]))
    if "box" in legend:
        x, y, ha, va = _anchor(legend["box"])
        options: dict[str, Any] = {"borderaxespad": 0, "borderpad": 0.2, "labelspacing": 0.3, "handletextpad": 0.5, "columnspacing": 1}
        options.update(loc={"top": "upper ", "bottom": "lower "}[va] + ha, ncol=legend["columns"], title=legend.get("title"))
        options.update(bbox_to_anchor=(x, y), bbox_transform=beside if legend["box"][0] > 1 else ax.transAxes)
        size = _fitting_size(ax, ax.legend(title_fontsize=_key_size(), **options), legend["box"])
        ax.legend(fontsize=size, title_fontsize=size, markerscale=size / _key_size(), **options)


def _anchor(box: Sequence[float]) -> tuple[float, float, str, str]:
    """Returns the point and the sides by which to hold a key, so that it grows away from the frame."""
    left, bottom, right, top = box
    if left > 1:
        return 1, top, "left", "top"
    x, ha = (left, "left") if left + right < 0.9 else (right, "right") if left + right > 1.1 else ((left + right) / 2, "center")
    y, va = (top, "top") if bottom + top > 1 else (bottom, "bottom")
    return x, y, ha, va


def _key_size() -> float:
    return FontProperties(size=mpl.rcParams["legend.fontsize"]).get_size_in_points()


def _fitting_size(ax: Axes, key: Artist, box: Sequence[float]) -> float:
    """Returns the size of font at which a key fits its box. Beside the frame only its height matters."""
    left, bottom, right, top = box
    room = np.array([np.inf if left > 1 else right - left, top - bottom]) * ax.bbox.size + _KEY_SLACK * ax.figure.dpi / 72
    excess = max(1, *(key.get_window_extent().size / room))
    return float(max(_LEAST_SIZE, _key_size() / excess))


def _height(text: Text) -> float:
    """Returns the size of a text's font in pixels."""
    return float(text.get_fontsize()) * text.figure.dpi / 72


def _shrink(texts: Sequence[Text], room: float, needed: float) -> None:
    """Makes texts smaller than the rcParams have them, but only if they need more room than there is."""
    for text in texts if needed > room else []:
        text.set_fontsize(max(_LEAST_SIZE, float(text.get_fontsize()) * room / needed))

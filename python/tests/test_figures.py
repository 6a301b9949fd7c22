"""Figures, and what matplotlib's artists hold once they are drawn."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import wilks

mpl = pytest.importorskip("matplotlib")
mpl.use("agg")
plt = pytest.importorskip("matplotlib.pyplot")

pytestmark = pytest.mark.filterwarnings("ignore::wilks.WilksWarning")
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
RESONANCE = EXAMPLES / "resonance" / "analysis.yaml"


@pytest.fixture
def ax():
    yield plt.subplots()[1]
    plt.close("all")


@pytest.fixture(scope="module")
def counting():
    return wilks.histograms(signal=[12, 11], background=[50, 52], background_error=[3, 7], data=[51, 48])


@pytest.fixture(scope="module")
def limit(counting):
    return counting.limit(method="asymptotic")


@pytest.fixture(scope="module")
def fit():
    return wilks.load(RESONANCE, point="1200").fit()


@pytest.fixture(scope="module")
def grid():
    return wilks.load(RESONANCE).grid(method="asymptotic")


@pytest.fixture(scope="module")
def plane():
    return wilks.load(EXAMPLES / "stop" / "analysis.yaml").grid(method="asymptotic")


def named(ax, name):
    return [artist for artist in ax.get_children() if artist.get_gid() == name]


def dots(ax):
    (line,) = [line for line in ax.lines if line.get_marker() == "o"]
    return line


def upper_and_lower(patch):
    """A band's ring runs along its top, back along its bottom, and then closes."""
    upper, lower = np.split(patch.get_path().vertices[:-1, 1], 2)
    return upper, lower[::-1]


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def panel_of(figure):
    return json.loads(figure.render("json"))["panels"][0]


def test_limits_along_a_mass(grid, ax):
    assert grid.plot(ax=ax, units=["TeV", "fb"]) is ax
    observed = named(ax, "observed")[0]
    assert_allclose(observed.get_xdata(), [point.values[0] / 1000 for point in grid.points])
    assert_allclose(observed.get_ydata(), [1000 * point.cross_section_limit_obs for point in grid.points])
    band = 1000 * np.array([point.cross_section_limit_exp for point in grid.points]).T
    assert_allclose(named(ax, "expected")[0].get_ydata(), band[2])
    assert_allclose(upper_and_lower(named(ax, "expected_1sigma")[0]), band[[3, 1]])
    assert_allclose(upper_and_lower(named(ax, "expected_2sigma")[0]), band[[4, 0]])
    assert (ax.get_xscale(), ax.get_yscale(), ax.get_xlabel()) == ("linear", "log", "mass [TeV]")
    assert legend_of(ax)[:2] == ["Observed", "Expected"]


def test_cls_crosses_its_level_at_the_limit(limit, ax):
    limit.plot(ax=ax)
    mu, cls = named(ax, "observed")[0].get_data()
    assert_allclose(mu, [point.mu for point in limit.scan])
    assert_allclose(cls, [point.CLs_obs for point in limit.scan])
    assert np.interp(limit.limit_obs, mu, cls) == pytest.approx(0.05, rel=0.02)


@pytest.mark.parametrize("stage", ["prefit", "postfit"])
def test_a_channel_with_its_ratio(fit, ax, stage):
    upper, lower = fit.plot(stage, channel="CR").draw(ax)
    channel = fit.yields["CR"]
    total = channel[stage].total
    assert upper is ax
    assert_allclose(dots(upper).get_data(), [(channel.edges[1:] + channel.edges[:-1]) / 2, channel.data])
    assert_allclose(dots(lower).get_ydata(), channel.data / total.bins)
    for sample in channel[stage].samples:
        top, bottom = upper_and_lower(named(upper, sample.name)[0])
        assert_allclose((top - bottom)[::2], sample.bins)
    top, bottom = upper_and_lower(named(upper, "uncertainty")[0])
    assert_allclose([top[::2], bottom[::2]], [total.bins + total.errors, total.bins - total.errors])
    upper.set_xlim(500, 900)
    assert lower.get_xlim() == (500, 900)


def test_panels_go_on_the_axes_given(fit, ax):
    figure, axes = plt.subplots(2)
    assert fit.plot("postfit", ax=axes) is axes[0]
    assert figure.axes == list(axes)
    assert [(one.get_xlabel(), one.get_ylabel()) for one in axes] == [("", "Events / bin"), ("Observable", "Data / Pred.")]
    inset = ax.inset_axes([0.5, 0.5, 0.4, 0.4])
    upper, lower = fit.plot("postfit").draw(inset)
    ax.figure.canvas.draw()
    assert upper.bbox.y0 > lower.bbox.y1
    with pytest.raises(wilks.UsageError, match="plt.subplots"):
        fit.plot(ax=figure)


def test_correlations(fit, ax):
    fit.plot("correlation", ax=ax)
    rows = [fit.correlation.names.index(label.get_text()) for label in ax.get_yticklabels()]
    assert ax.yaxis_inverted()
    assert_allclose(ax.collections[0].get_array(), fit.correlation.matrix[np.ix_(rows, rows)])
    assert ax.collections[0].get_clim() == (-1, 1)


def test_impacts_are_on_the_top_axis(ax):
    rank = wilks.load(RESONANCE, point="1200").rank(top=3)
    rank.plot(ax=ax)
    impacts = [rank.impacts[label.get_text()] for label in ax.get_yticklabels()]
    to_top = ax.figure.axes[1].transData.inverted()
    ends = [to_top.transform(bars.get_transform().transform(bars.get_path().vertices))[1::6, 0] for bars in ax.patches[:2]]
    assert_allclose(ends, [[impact.postfit.up for impact in impacts], [impact.postfit.down for impact in impacts]])


def test_a_band_between_contours_has_a_hole(plane, ax):
    plane.plot(ax=ax)
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1]

    def is_green(point):
        x, y = ax.transData.transform(point.values + [0, 10]).astype(int)
        return tuple(pixels[y, x, :3]) == (0, 0xCC, 0)

    inner = [point for point in plane.points if ax.get_xlim()[0] < point.values[0] < ax.get_xlim()[1]]
    assert not any(is_green(point) for point in inner if point.limit_exp[4] < 0.5)
    assert any(is_green(point) for point in inner if point.limit_exp[1] < 1 < point.limit_exp[3])


def test_a_map_has_its_colour_bar(plane, ax):
    plane.plot("map", ax=ax)
    bar = ax.figure.axes[1]
    assert bar.get_yscale() == "log"
    assert "limit" in bar.get_ylabel()


def test_a_constrained_layout_keeps_the_keys_and_the_colour_bar_on_the_page(ax):
    scan = wilks.load(EXAMPLES / "eft.yaml").scan(x="cW", y="cB", points=9, method="asymptotic")
    ax.figure.set_layout_engine("constrained")
    scan.plot(ax=ax)
    ax.figure.canvas.draw()
    legend = ax.get_legend().get_window_extent()
    assert ax.figure.bbox.width / 2 < ax.bbox.width
    assert ax.child_axes[0].get_tightbbox().x1 < legend.x0 < legend.x1 < ax.figure.bbox.x1


def test_the_users_additions(limit, ax):
    limit.plot(ax=ax, x_range=(0, 2), y_scale="log", y_range=(1e-3, 1))
    assert_allclose([ax.get_xlim(), ax.get_ylim()], [(0, 2), (1e-3, 1)])
    before = legend_of(ax)
    (line,) = ax.plot([0, 1], [0.1, 0.2], label="Mine")
    ax.legend()
    assert legend_of(ax) == ["Mine", *before]
    assert line.get_color() == mpl.rcParams["axes.prop_cycle"].by_key()["color"][0]
    assert all(artist.get_zorder() < line.get_zorder() for artist in [*ax.patches, *ax.lines[:-1]])


def test_a_short_logarithmic_axis_has_plain_numbers(limit, ax):
    limit.plot(ax=ax, x_scale="log", x_range=(0.15, 3))
    ax.figure.canvas.draw()
    labels = [label for label in ax.get_xticklabels(which="both") if 0.15 < label.get_position()[0] < 3]
    assert sorted(filter(None, (label.get_text() for label in labels))) == ["0.2", "0.5", "1", "2"]


@pytest.mark.parametrize("style", ["default", "ATLAS", "CMS"])
def test_keys_hide_nothing_in_any_style(fit, grid, plane, counting, style):
    scan = wilks.load(EXAMPLES / "eft.yaml").scan(x="cW", y="cB", points=9, method="asymptotic")
    figures = [fit.plot("postfit"), grid.plot(), grid.plot("p0"), plane.plot("points"), scan.plot(), counting.validate(toys=100).plot()]
    with plt.style.context(style if style == "default" else getattr(pytest.importorskip("mplhep").style, style)):
        for figure in figures:
            ax = figure.draw(plt.subplots()[1])[0]
            ax.figure.canvas.draw()
            legend = ax.get_legend().get_window_extent()
            assert not any(legend.overlaps(other.get_tightbbox()) for other in [*ax.texts, *ax.figure.axes[1:]])
            for line in ax.lines:
                assert not legend.count_contains(line.get_transform().transform(line.get_xydata()))
            plt.close(ax.figure)


@pytest.mark.parametrize("text", ["5% <b> a_b^c & #1", "costs $5", "C:\\new\\x"])
def test_text_stays_text(limit, ax, text):
    wilks.plot({text: limit, "b": limit}, ax=ax, title=text, x_label=text, caption=text, show="observed")
    for drawn in (ax.xaxis.label.get_text(), ax.get_title("left"), legend_of(ax)[0], ax.texts[0].get_text().splitlines()[0]):
        assert not mpl.cbook.is_math_text(drawn)
        assert drawn.replace(r"\$", "$") == text


@pytest.mark.parametrize("label", ["_first", r"$\nosuch{x$", "$a^b^c_$", "$#a 5%$", r"\\$x$", r"$\frac$", "$" + "x^{" * 40 + "$"])
def test_any_label_is_drawn(limit, ax, label):
    wilks.plot({label: limit, "b": limit}, ax=ax, show="observed")
    ax.legend()
    ax.figure.canvas.draw()
    assert legend_of(ax)[1:] == ["b", "95% CL"]


def test_overlay(counting, limit, ax):
    other = counting.with_data([60, 60]).limit(method="asymptotic")
    wilks.plot({0: limit, "a=b": other}, ax=ax, show="observed")
    assert legend_of(ax)[:2] == ["0", "a=b"]
    for line, result in zip(named(ax, "observed"), [limit, other]):
        assert_allclose(line.get_ydata(), [point.CLs_obs for point in result.scan])
    assert len(named(ax, "observed")) == 2


def test_a_methods_style_applies_as_on_the_command_line(counting):
    fit = counting.fit(x_label="Score", title="Mine")
    assert panel_of(fit.plot("postfit"))["x"]["label"] == "Score"
    changed = panel_of(fit.plot("postfit", x_label="Other"))
    assert (changed["x"]["label"], changed["title"]) == ("Other", "Mine")
    grid = wilks.load(RESONANCE).grid(method="asymptotic", x_label="M", y_label="Rate")
    assert "Rate" in panel_of(grid.plot("limits"))["y"]["label"]
    p0 = panel_of(grid.plot("p0"))
    assert p0["x"]["label"] == "M [GeV]"
    assert p0["y"]["label"].startswith("Local")


def test_a_pickle_keeps_the_style_of_its_analysis(tmp_path):
    shutil.copytree(RESONANCE.parent, tmp_path / "own")
    analysis = tmp_path / "own" / "analysis.yaml"
    analysis.write_text(analysis.read_text() + "\nstyle:\n  experiment: Mine\n  status: Internal\n")
    pickled = pickle.dumps(wilks.load(analysis, point="1200").fit())
    shutil.rmtree(tmp_path / "own")
    fit = pickle.loads(pickled)
    assert panel_of(fit.plot(channel="SR"))["caption"]["lines"][0] == r"$\mathbf{Mine}$ Internal"
    assert panel_of(fit.plot(channel="SR", experiment="Other"))["caption"]["lines"][0] == r"$\mathbf{Other}$ Internal"


def test_files_are_those_of_the_command_line(limit, command_line, tmp_path):
    inputs = "--signal 12,11 --background 50,52 --background-error 3,7 --data 51,48 --method asymptotic".split()  # noqa: SIM905
    figure = limit.plot()
    for suffix in ("pdf", "svg", "png"):
        command_line("limit", *inputs, "--plot", tmp_path / f"theirs.{suffix}")
        figure.save(tmp_path / f"ours.{suffix}")
        assert (tmp_path / f"ours.{suffix}").read_bytes() == (tmp_path / f"theirs.{suffix}").read_bytes() == figure.render(suffix)
    assert figure._repr_svg_() == (tmp_path / "theirs.svg").read_text(encoding="utf-8")


def test_a_report_has_the_figures_of_its_parts(counting, ax):
    counting.report(method="asymptotic").plot("postfit", ax=ax)
    assert list(dots(ax).get_ydata()) == [51, 48]


def test_a_distribution(ax):
    density, cumulative = wilks.dist("exponential:1", sf=2).plot().draw(ax)
    x, y = max((line.get_data() for line in density.lines), key=lambda data: len(data[0]))
    assert_allclose(y[x > 0], np.exp(-x[x > 0]))
    x, y = cumulative.lines[0].get_data()
    assert_allclose(y[x > 0], -np.expm1(-x[x > 0]))


def test_a_regression_of_arrays(ax):
    x, y = np.arange(5.0), np.array([1, 3.5, 4.5, 7.5, 9])
    result = pickle.loads(pickle.dumps(wilks.data.regress({"y": y, "x": x})))
    upper, lower = result.plot().draw(ax)
    assert_allclose(dots(upper).get_data(), [x, y])
    assert_allclose(dots(lower).get_ydata(), y - np.polyval(np.polyfit(x, y, 1), x), atol=1e-9)

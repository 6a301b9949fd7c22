"""A value that could be misread is read by its names, or refused."""

import json
import math
import shutil
from decimal import Decimal
from pathlib import Path

import hist
import numpy as np
import pandas as pd
import pytest

import wilks

pytestmark = [pytest.mark.usefixtures("examples"), pytest.mark.filterwarnings("ignore::wilks.WilksWarning")]


def two_counts(first="SR", rate="rate"):
    """A background of 10 and 100 events, with one rate of 10%."""
    modifiers = [{"name": rate, "type": "normsys", "data": {"hi": 1.1, "lo": 0.9}}]
    yields = {first: 10, "CR": 100}
    return {
        "channels": [{"name": name, "samples": [{"name": "top", "data": [n], "modifiers": modifiers}]} for name, n in yields.items()],
        "observations": [{"name": name, "data": [n]} for name, n in yields.items()],
        "measurements": [{"name": "m", "config": {"poi": "mu", "parameters": []}}],
        "version": "1.0.0",
    }


def weighted(weight):
    return hist.Hist.new.Reg(2, 0, 2).Weight().fill([0.5] * 400 + [1.5] * 100, weight=weight)


def labelled(order, entries):
    return hist.Hist.new.StrCat(list(order)).Double().fill(list(entries))


@pytest.mark.parametrize("number", [np.array, Decimal, np.float32])
def test_a_list_of_any_numbers_is_a_row_of_bins(number):
    assert list(wilks.histograms([number(1), number(2)], [number(10), number(20)]).expected()) == [11, 22]


@pytest.mark.parametrize(
    "backgrounds",
    [
        pd.DataFrame({"top": [40, 10], "W": [80, 20]}),
        hist.Stack.from_dict({"top": weighted(0.1), "W": weighted(0.2)}),
        {"top": "40,10", "W": "80,20"},
    ],
    ids=["frame", "stack", "texts"],
)
def test_backgrounds_keep_their_names(backgrounds):
    yields = wilks.histograms([1, 1], backgrounds).yields()["SR"]
    assert [*yields["top"], *yields["W"]] == pytest.approx([40, 10, 80, 20])


def test_the_results_of_numpy_are_histograms():
    model = wilks.histograms([1, 1], np.histogram([1, 3, 3, 9], [0, 2, 6]))
    assert list(model.expected()) == [2, 3] and list(model.channels["SR"].edges) == [0, 2, 6]
    plane = np.histogram2d([0, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1], 2)
    assert list(wilks.histograms([1] * 4, [3] * 4).with_data(plane).data.counts) == [1, 2, 3, 0]


@pytest.mark.parametrize("take", [lambda h: h.sum(), lambda h: [h.sum()], lambda h: h[::2j].view()])
def test_a_weighted_sum_keeps_its_variance(take):
    error = wilks.histograms([100], take(weighted(20)), [10_000]).fit(method="asymptotic").parameters["mu"].error
    assert error == pytest.approx(math.sqrt(10_000 + 500 * 20**2) / 100, rel=1e-3)


def test_labels_order_the_bins_of_series_and_of_new_data():
    model = wilks.histograms(pd.Series({"b": 1, "a": 2}), labelled("ab", "aaaab"))
    assert list(model.expected()) == [6, 2]
    assert list(model.with_data(labelled("ba", "aaabb")).data.counts) == [3, 2]
    assert list(model.with_data(pd.Series(list("abb")).value_counts()).data.counts) == [1, 2]


def test_series_and_frames_are_matched_by_name():
    model = wilks.load(two_counts()).with_signal(pd.Series({"CR": 1, "SR": 5}))
    assert list(model.expected()) == [15, 101]
    assert list(model.with_data(pd.Series({"CR": 90, "SR": 7})).data.counts) == [7, 90]
    for names in (["mu", "rate"], ["rate", "mu"]):
        frame = pd.DataFrame({"mu": [2, 0], "rate": [1, -1]})[names]
        np.testing.assert_allclose(model.expected(frame), [[21, 112], [9, 90]])
        np.testing.assert_allclose(model.expected(frame.iloc[0], threads=np.int64(2)), [21, 112])
    np.testing.assert_allclose(model.expected({"mu": np.arange(2), "rate": 1}), [[11, 110], [16, 111]])
    assert model.edited(fix=pd.Series({"rate": 1.0})).parameters["rate"].init == 1
    held = model.edited(fix={"rate": np.True_, "mu": False}).parameters
    assert held["rate"].fixed and not held["mu"].fixed


def test_names_may_hold_an_equals_sign():
    model = wilks.load(two_counts("jets=2", "a=b")).with_signal({"jets=2": [5]}, bounds={"a=b": (-1, 2)})
    assert list(model.expected()) == [15, 100] and model.parameters["a=b"].bounds == (-1, 2)


def test_a_histogram_that_is_given_again_replaces_the_first():
    model = wilks.histograms([1], [10], [12])
    assert model.edited(background=[20]).expected() == [21]
    assert model.edited(signal=[3]).expected() == model.edited(signal=[3], mc_stat="off").expected() == [13]
    assert model.fit(data=[17], method="asymptotic").mu_hat == pytest.approx(7, abs=1e-4)
    assert [s.name for s in wilks.inspect(two_counts(), signal={"SR": [5]}).channels["SR"].samples] == ["top", "signal"]


def test_a_further_file_is_read_from_here_and_now(tmp_path, monkeypatch):
    for folder, count in (("a", 11), ("b", 12)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "data.csv").write_text(f"n\n{count}\n")
    monkeypatch.chdir(tmp_path / "a")
    model = wilks.histograms([1], [10], "data.csv:n")
    Path("data.csv").write_text("n\n13\n")
    assert model.edited(data="data.csv:n").data.counts == [13]
    monkeypatch.chdir(tmp_path / "b")
    assert model.edited(data="data.csv:n").data.counts == [12]
    monkeypatch.setenv("HOME", str(tmp_path))
    assert model.edited(data="~/b/data.csv:n").data.counts == [12]
    assert model.edited(signal_norm=0.1).data.counts == [11]


def test_a_page_is_saved_whole_and_never_over_its_model(tmp_path, monkeypatch):
    path = Path(shutil.copy("workspace/background.json", tmp_path))
    monkeypatch.chdir(tmp_path)
    before, page = path.read_bytes(), wilks.load(path.name).with_signal({"SR": [1, 2, 3]}).report(method="asymptotic")
    page.save("page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == page.html
    with pytest.raises(wilks.InputError, match="would replace an input"):
        page.save(path)
    assert path.read_bytes() == before


def test_no_output_replaces_the_file_of_a_model(tmp_path):
    path = Path(shutil.copy("workspace/background.json", tmp_path))
    before, model = path.read_bytes(), wilks.load(path).with_signal({"SR": [1, 2, 3]})
    with pytest.raises(wilks.InputError, match="would replace an input"):
        model.with_data(model.asimov()).convert(output_file=path)
    assert path.read_bytes() == before


def test_a_grid_with_failed_points_keeps_the_others(tmp_path):
    (tmp_path / "h.csv").write_text("s_1\n20\n")
    analysis = {
        "channels": [{"name": "SR", "data": [100]}],
        "backgrounds": [{"name": "top", "histogram": [100], "weighted": True}],
        "signal": {"histogram": f"{tmp_path}/h.csv:s_{{mass}}", "weighted": True, "points": [{"mass": 1}, {"mass": 2}]},
    }
    with pytest.raises(wilks.FitError, match="s_2") as raised:
        wilks.load(analysis).grid(method="asymptotic")
    want = wilks.histograms([20], [100], [100]).test(method="asymptotic").CLs_obs
    assert raised.value.result.points[0].CLs_obs == pytest.approx(want, rel=1e-6)


def test_legends_name_no_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.json").touch()
    limit = wilks.histograms([10], [100], [100]).limit(method="asymptotic")
    assert "a.json: x" in wilks.plot({"a.json: x": limit, "b": limit}).render("json").decode()
    drawn = json.dumps(json.loads(wilks.data.compare([1, 2, 4], [3, 5, 9]).plot().render("json")))
    assert "Second sample" in drawn and "<data" not in drawn


def test_frames_have_the_rows_of_a_result():
    assert wilks.data.describe(pd.Series(list("aba"))).to_frame().set_index("value")["count"].to_dict() == {"a": 2, "b": 1}
    assert "top" in wilks.inspect("dilepton.root").to_frame().index
    assert wilks.data.describe(pd.DataFrame({"weights": [1, 3]}), weights=[3, 1]).mean == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: wilks.histograms({"SR": [1], "CR": [0]}, {"SR": [10], "CR": [100]}), "as an analysis"),
        (lambda: wilks.histograms(np.ones((2, 2)), np.ones((2, 2))), "one row"),
        (lambda: wilks.load(two_counts()).with_signal({"SR": np.ones((7, 1))}), "one row"),
        (lambda: wilks.histograms([1] * 4, [3] * 4).with_data(np.eye(2)), "one row"),
        (lambda: wilks.histograms([1, 1], weighted(1)).with_data(np.histogram([1], [0, 5, 9])), "edge"),
        (lambda: wilks.load(two_counts(), channels=[]), "empty"),
        (lambda: wilks.load(two_counts(), channels=["SR", "CR"]).inspect(channels="SR"), "only once"),
        (lambda: wilks.histograms([1], [9]).edited(set={"mu": 2}).test(background_norm=0.1), "changed since"),
        (lambda: wilks.histograms([1], [9], bounds={"mu": (math.inf, 1)}), "^`bounds` is given as"),
        (lambda: wilks.histograms([1], [9]).nll(), "with_data"),
        (lambda: wilks.histograms([1], [9], [9]).best_fit("mu"), "finite value"),
        (lambda: wilks.data.describe(np.histogram([1, 2])), "centres"),
    ],
)
def test_refusals(call, words):
    with pytest.raises((wilks.UsageError, wilks.InputError), match=words):
        call()

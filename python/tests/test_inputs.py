"""What users hold in memory gives what the same numbers in a file do."""

import json
import math
import shutil
from pathlib import Path

import boost_histogram as bh
import hist
import numpy as np
import pandas as pd
import pyhf
import pytest
import uproot
import yaml

import wilks

pytestmark = [pytest.mark.usefixtures("examples"), pytest.mark.filterwarnings("ignore::wilks.WilksWarning")]
BACKGROUNDS = ["drell_yan", "top", "diboson"]


def cls(model):
    return model.test(method="asymptotic", only="exclusion").CLs_obs


def read(path):
    return json.loads(Path(path).read_text())


@pytest.mark.parametrize("convert", [list, tuple, np.array, pd.Series, lambda x: np.array(x, np.int32), lambda x: np.repeat(x, 2)[::2]])
def test_rows_of_numbers(convert, command_line):
    model = wilks.histograms(convert([12, 11]), [convert([30, 32]), convert([20, 20])], convert([51, 48]), background_norm=0.07)
    words = "--signal 12,11 --background 30,32 --background 20,20 --data 51,48 --background-norm 7% --method asymptotic"
    assert cls(model) == command_line("test", *words.split())["CLs_obs"]


@pytest.mark.parametrize("convert", [lambda h: h, lambda h: h.to_hist(), lambda h: h.to_boost()], ids=["uproot", "hist", "boost"])
def test_histograms_of_a_root_file(convert):
    with uproot.open("dilepton.root") as file:
        held = wilks.histograms(convert(file["signal"]), {name: convert(file[name]) for name in BACKGROUNDS}, convert(file["data"]))
    named = wilks.histograms("dilepton.root:signal", [f"dilepton.root:{name}" for name in BACKGROUNDS], "dilepton.root:data")
    assert cls(held) == cls(named)
    assert next(iter(held.channels.values())).samples[-3:] == BACKGROUNDS
    np.testing.assert_array_equal(*(next(iter(model.channels.values())).edges for model in (held, named)))


def test_histograms_of_pyroot():
    root = pytest.importorskip("ROOT")
    file = root.TFile.Open("dilepton.root")
    held = wilks.histograms(file.Get("signal"), [file.Get(name) for name in BACKGROUNDS], file.Get("data"))
    named = wilks.histograms("dilepton.root:signal", [f"dilepton.root:{name}" for name in BACKGROUNDS], "dilepton.root:data")
    assert cls(held) == cls(named)


def test_variances_become_the_error_of_the_background():
    background = bh.Histogram(bh.axis.Regular(1, 0, 1), storage=bh.storage.Weight()).fill(np.full(400, 0.5), weight=25)
    error = wilks.histograms([100], background, [10_000]).fit(method="asymptotic").parameters["mu"].error
    assert error == pytest.approx(math.sqrt(10_000 + 400 * 25**2) / 100, rel=1e-3)


def test_labels_overflow_and_two_axes():
    def by_region(*regions):
        return hist.Hist(hist.axis.StrCategory(["low", "high"])).fill(list(regions))

    (channel,) = wilks.histograms(by_region("high"), by_region("low", "low", "high")).channels.values()
    assert channel.labels == ["low", "high"]
    spilled = hist.Hist.new.Reg(2, 0, 2).Double().fill([-1, 0.5, 1.5, 7, 7])
    assert list(wilks.histograms([1, 1], [3, 3], spilled, overflow=True).data.counts) == [1, 3]
    plane = hist.Hist.new.Reg(2, 0, 2).Reg(2, 0, 2).Double().fill([0.5, 1.5, 1.5, 0.5, 0.5, 0.5], [0.5, 0.5, 0.5, 1.5, 1.5, 1.5])
    assert list(wilks.histograms([1] * 4, [3] * 4, plane).data.counts) == [1, 2, 3, 0]


def test_later_changes_do_not_reach_a_model(tmp_path):
    signal = np.array([12.0, 11])
    held = wilks.histograms(signal, [50, 52], [51, 48])
    named = wilks.load(shutil.copy("datacards/counting.txt", tmp_path))
    before = cls(held), cls(named)
    signal[:] = 0
    (tmp_path / "counting.txt").unlink()
    wilks._engine.pool.close_idle()
    assert (cls(held), cls(named)) == before


def test_a_workspace_and_its_patches_in_every_form():
    want = cls(wilks.load("workspace/background.json", patches=["workspace/signal.json"]))
    background, patch = read("workspace/background.json"), read("workspace/signal.json")
    assert cls(wilks.load(background, patches=[patch])) == want
    assert cls(wilks.load(Path("workspace/background.json").read_bytes(), patch=patch)) == want
    assert cls(wilks.load(pyhf.Workspace(background), patches=[Path("workspace/signal.json")])) == want
    patchset = pyhf.PatchSet(read("workspace/patchset.json"))
    name = patchset.patches[0].name
    want = cls(wilks.load("workspace/background.json", patchset="workspace/patchset.json", point=name))
    assert cls(wilks.load(patchset.apply(pyhf.Workspace(background), name))) == want
    assert cls(wilks.load(background, patches=[patchset[name]])) == want
    assert cls(wilks.load(background, patchset=read("workspace/patchset.json"), point=name)) == want


def test_long_lists_of_a_workspace_keep_every_bit(tmp_path):
    rng = np.random.default_rng(1)
    signal, background = rng.uniform(0, 1, 300), rng.uniform(50, 100, 300)
    spec = pyhf.simplemodels.uncorrelated_background(signal.tolist(), background.tolist(), (background / 10).tolist()).spec
    workspace = {
        **spec,
        "observations": [{"name": "singlechannel", "data": rng.poisson(background).tolist()}],
        "measurements": [{"name": "m", "config": {"poi": "mu", "parameters": []}}],
        "version": "1.0.0",
    }
    (tmp_path / "w.json").write_text(json.dumps(workspace))
    assert cls(wilks.load(workspace)) == cls(wilks.load(tmp_path / "w.json"))
    patch = [{"op": "replace", "path": "/channels/0/samples/0/data/7", "value": 9.0}]
    assert wilks.load(workspace, patch=patch).expected()[7] == 9 + background[7]


def test_an_analysis_as_a_dict(tmp_path):
    analysis = {
        "channels": [{"name": "SR", "data": [62, 25]}, {"name": "CR", "data": [410]}],
        "backgrounds": [{"name": "top", "histogram": {"SR": [50.5, 20], "CR": [400]}, "weighted": True, "free": True}],
        "signal": {"histogram": {"SR": [6, 9]}, "weighted": True},
        "systematics": [{"name": "scale", "samples": ["top"], "channels": ["SR"], "shape": {"up": [53, 23], "down": [49, 18]}}],
    }
    (tmp_path / "a.yaml").write_text(yaml.safe_dump({"version": 1, **analysis}, sort_keys=False))
    want = cls(wilks.load(tmp_path / "a.yaml"))
    assert cls(wilks.load(analysis)) == want
    analysis["signal"]["histogram"]["SR"] = np.array([6.0, 9])
    assert cls(wilks.load(analysis)) == want
    analysis["backgrounds"][0]["fre"] = True
    with pytest.raises(wilks.InputError, match=r"backgrounds\[0\].*free"):
        wilks.load(analysis)


def test_unbinned_events_in_a_dict():
    masses = np.random.default_rng(2).exponential(20, 500)
    analysis = {
        "parameters": [{"name": "slope", "start": -0.03}],
        "channels": [{"name": "mass", "events": masses, "range": [0, 2000]}],
        "backgrounds": [{"name": "continuum", "density": {"shape": "exponential", "slope": "slope"}, "free": True}],
        "signal": {"density": {"shape": "gaussian", "mean": 30, "sigma": 2}, "yield": 10},
    }
    model = wilks.load(analysis)
    assert model.best_fit({"mu": 0})[model.parameters.index("slope")] == pytest.approx(-1 / masses.mean(), rel=1e-5)


def test_with_signal_is_a_patch():
    background = read("workspace/background.json")
    sample = {"name": "signal", "data": [3.5, 6, 7], "modifiers": [{"name": "mu", "type": "normfactor", "data": None}]}
    want = cls(wilks.load(background, patch=[{"op": "add", "path": "/channels/0/samples/0", "value": sample}]))
    model = wilks.load(background)
    assert cls(model.with_signal({"SR": [3.5, 6, 7]})) == pytest.approx(want, rel=1e-6)
    assert cls(model.with_signal(np.array([3.5, 6, 7, 0]))) == pytest.approx(want, rel=1e-6)
    assert cls(model.with_signal({"SR": [3.5, 6, 7]}, signal_norm=0.3)) > 1.1 * want


def test_a_frame_of_signal_points():
    want = wilks.load("formats/background.yaml", signal_table="formats/signals.csv").grid(method="asymptotic")
    frame = pd.read_csv("formats/signals.csv", comment="#")
    assert wilks.load("formats/background.yaml", signal_table=frame).grid(method="asymptotic").points == want.points


def test_columns_of_the_toolkit():
    pions, kaons = pd.read_csv("pions.csv", comment="#"), pd.read_csv("kaons.csv", comment="#")
    assert wilks.data.describe(pions.delay, weights=pions.weight).mean == pytest.approx(np.average(pions.delay, weights=pions.weight))
    assert wilks.data.describe([1, 2, math.nan, 6]).mean == 3
    counted = wilks.data.describe(pions.region)
    assert counted.to_dict() == wilks.data.describe("pions.csv:region").to_dict()
    slope, intercept = np.polyfit(pions.momentum, pions.delay, 1)
    assert [p.value for p in wilks.data.regress(pions.delay, pions.momentum).parameters] == pytest.approx([intercept, slope])
    repeats = np.arange(len(kaons)) % 3 + 1
    weighted = wilks.data.compare(kaons.delay, pions.delay, counts=[repeats, np.ones(len(pions))])
    assert weighted.tests[0].t == pytest.approx(wilks.data.compare(np.repeat(kaons.delay, repeats), pions.delay).tests[0].t)


def test_distributions_and_propagation():
    assert wilks.dist("normal", 1, 2, sf=3).sf == pytest.approx(math.erfc(2**-0.5) / 2, rel=1e-13)
    draws = wilks.dist("exponential:2", sample=10_000).sample
    assert draws.shape == (10_000,) and draws.mean() == pytest.approx(0.5, rel=0.04)
    product = wilks.propagate("a*b", a=(2, 0.1), b="3+-10%")
    assert (product.value, product.error) == pytest.approx((6, 6 * math.hypot(0.05, 0.1)))


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: wilks.load("absent.json"), FileNotFoundError, "absent.json"),
        (lambda: wilks.load(3), wilks.UsageError, "not a int"),
        (lambda: wilks.load({"channels": [{"name": "a", "samples": 1}]}), wilks.InputError, "/channels/0/samples"),
        (lambda: wilks.histograms([1, 2], [1, 2, 3]), wilks.InputError, "bins"),
        (lambda: wilks.histograms([1, math.nan], [1, 2]), wilks.InputError, "signal.*bin 2"),
        (lambda: wilks.histograms([1], [1], [-1]), wilks.InputError, "data"),
        (lambda: wilks.histograms([1], [1], background_norm=5), wilks.UsageError, "0.05"),
        (lambda: wilks.histograms([1], [1]).test(metod="toys"), TypeError, "method"),
        (lambda: wilks.histograms([1], [1]).test(method="toy"), ValueError, "toys"),
        (lambda: wilks.histograms([1], [1]).limit(cl=950), wilks.WilksError, "cl|level"),
        (lambda: wilks.load("workspace/background.json").with_signal({"sr1": [1, 2, 3]}), wilks.InputError, "SR"),
        (lambda: wilks.load("resonance/analysis.yaml").test(), wilks.WilksError, "`point`"),
        (lambda: wilks.histograms(hist.Hist.new.Reg(1, 0, 1).Mean(), [1]), wilks.InputError, "profile"),
    ],
)
def test_faults(call, kind, words):
    with pytest.raises(kind, match=words) as raised:
        call()
    assert isinstance(raised.value, wilks.WilksError) and "--" not in str(raised.value)


def test_notes_are_warnings_at_the_callers_line():
    with pytest.warns(wilks.WilksWarning) as caught:
        result = wilks.data.describe([1, 2, 2, math.nan, 6])
    assert [str(warning.message) for warning in caught] == result.notes != []
    assert caught[0].filename == __file__

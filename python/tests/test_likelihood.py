"""The likelihood against closed forms, and as other fitters drive it."""

import json
from pathlib import Path

import iminuit
import numpy as np
import pytest
from scipy import optimize, stats

import wilks

pytestmark = [pytest.mark.usefixtures("examples"), pytest.mark.filterwarnings("ignore::wilks.WilksWarning")]

SIGNAL, BACKGROUND, DATA = np.array([12.0, 5]), np.array([50.0, 20]), np.array([66.0, 21])


@pytest.fixture
def model():
    shape = {"up": BACKGROUND * 1.1, "down": BACKGROUND * 0.9}
    return wilks.load({
        "channels": [{"name": "SR", "data": DATA}],
        "backgrounds": [{"name": "b", "histogram": BACKGROUND, "weighted": True}],
        "signal": {"name": "s", "histogram": SIGNAL, "weighted": True},
        "systematics": [{"name": "scale", "samples": ["b"], "shape": shape}],
    })  # fmt: skip


def means(model, x):
    mu, scale = (x[..., model.parameters.index(name), None] for name in ("mu", "scale"))
    return mu * SIGNAL + BACKGROUND * (1 + 0.1 * scale)


def nll(model, x, data=DATA, measured=0):
    return -stats.poisson.logpmf(data, means(model, x)).sum(-1) - stats.norm.logpdf(measured, x[..., model.parameters.index("scale")])


def test_many_rows_at_once(model):
    x = np.random.default_rng(1).uniform(0, 2, (50, 40, 2))
    np.testing.assert_allclose(model.expected(x), means(model, x), rtol=1e-13)
    np.testing.assert_allclose(model.nll(x), nll(model, x), rtol=1e-12)
    slopes = [(nll(model, x + step) - nll(model, x - step)) / 2e-5 for step in 1e-5 * np.eye(2)]
    np.testing.assert_allclose(model.gradient(x), np.stack(slopes, -1), atol=1e-7)
    np.testing.assert_array_equal(model.nll(x, threads=1), model.nll(x, threads=3))
    assert model.nll(x[3, 4].tolist()) == model.nll(x)[3, 4]
    assert model.nll(np.empty((0, 2))).shape == (0,)


def test_values_by_name(model):
    np.testing.assert_array_equal(model.expected({"mu": 2}), 2 * SIGNAL + BACKGROUND)
    np.testing.assert_array_equal(model.yields({"mu": 2})["SR"]["s"], 2 * SIGNAL)
    assert model.nll({"mu": -100}) == np.inf
    with pytest.raises(wilks.UsageError, match="scale"):
        model.nll({"scal": 1})
    with pytest.raises(wilks.UsageError, match="2 parameters"):
        model.nll([1, 2, 3])


def test_other_fitters_find_the_same_minimum():
    model = wilks.load("workspace/background.json", patches=["workspace/signal.json"])
    p, fit = model.parameters, model.fit(method="asymptotic")
    minuit = iminuit.Minuit(model.nll, p.init, grad=model.gradient, name=p)
    minuit.tol = 1e-4
    minuit.migrad().hesse()
    assert (minuit.values["mu"], minuit.errors["mu"]) == pytest.approx((fit.mu_hat, fit.parameters["mu"].error), rel=2e-3)
    bounds = [(max(low, 1e-3) if low == 0 else low, high) for low, high in p.bounds]
    found = optimize.minimize(model.nll_and_gradient, p.init, jac=True, bounds=bounds, method="SLSQP", tol=1e-12)
    assert found.fun == pytest.approx(model.nll(model.best_fit()), abs=1e-6)


def test_toys_follow_the_model(model):
    x, n = np.array([{"mu": 2, "scale": 0.5}[name] for name in model.parameters]), 20_000
    toys = model.toys(x, n, seed=3)
    np.testing.assert_allclose(toys.counts.mean(0), means(model, x), atol=4 * np.sqrt(80 / n))
    np.testing.assert_allclose(toys.counts.var(0), means(model, x), rtol=4 * np.sqrt(2 / n))
    measured = toys.auxiliary[:, model.parameters.index("scale")]
    assert stats.kstest(measured, stats.norm(0.5).cdf).pvalue > 1e-3
    np.testing.assert_array_equal(model.toys(x, 5, seed=3, first=10).counts, toys[10:15].counts)
    assert model.with_data(toys[7]).nll(x) == pytest.approx(nll(model, x, toys.counts[7], measured[7]), rel=1e-12)


def test_asimov_data_are_fitted_by_their_own_values(model):
    x = np.array([{"mu": 2, "scale": 0.5}[name] for name in model.parameters])
    np.testing.assert_allclose(model.with_data(model.asimov(x)).best_fit(), x, atol=1e-5)
    assert model.with_data([70, 30]).nll(x) == pytest.approx(nll(model, x, np.array([70, 30])), rel=1e-12)


def test_unbinned_data_can_be_replaced():
    model = wilks.load("bump/diphoton.yaml", point="125")
    x = model.best_fit({"mu": 2})
    assert model.with_data(model.data).nll(x) == model.nll(x)
    np.testing.assert_allclose(model.with_data(model.asimov(x)).best_fit(), x, rtol=2e-3)
    masses = model.toys(x, 1)[0].events["diphoton"].values
    assert len(masses) == pytest.approx(model.expected(x).sum(), abs=4 * np.sqrt(len(masses)))
    assert model.with_data({"diphoton": masses}).nll(x) == model.with_data(masses).nll(x) != model.nll(x)


def test_a_model_that_is_loaded_blind_shows_nothing_of_those_data():
    workspace = json.loads(Path("workspace/background.json").read_text())
    signal, answers = {"SR": [2, 3, 4]}, []
    for factor in 1, 3:
        region = next(each for each in workspace["observations"] if each["name"] == "SR")
        region["data"] = [factor * n for n in region["data"]]
        seeing, model = wilks.load(workspace, signal=signal), wilks.load(workspace, signal=signal, blind="SR")
        assert np.isnan(model.data.counts[model.channels["SR"].bins]).all()
        for command in "test", "limit", "fit":
            options = {} if command == "fit" else {"method": "asymptotic", "nuisances": "fitted"}
            assert getattr(model, command)(**options).to_json() == getattr(seeing, command)(blind="SR", **options).to_json()
        assert ["data" in channel for channel in model.inspect().to_dict()["channels"]] == [False, True]
        with pytest.raises(wilks.InputError, match="blinded"):
            model.convert()
        later = wilks.load(workspace).edited(blind="SR").with_signal(signal)
        answers.append((model.nll(model.best_fit()), later.nll(None), model.inspect().to_json(), model.report(method="asymptotic").html))
    assert answers[0] == answers[1]

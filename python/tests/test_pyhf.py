"""wilks.pyhf against pyhf itself."""

import copy
import gc
import os
import subprocess
import sys
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose

import wilks
from wilks import _pyhf_model
from wilks.pyhf import fit, fixed_poi_fit, hypotest, upper_limit

pyhf = pytest.importorskip("pyhf")
stats = pytest.importorskip("scipy.stats")
pytestmark = [pytest.mark.filterwarnings("ignore::DeprecationWarning"), pytest.mark.filterwarnings("error::wilks.WilksWarning")]

EVERYTHING = {"return_tail_probs": True, "return_expected": True, "return_expected_set": True, "calctype": "asymptotics"}
MODIFIERS = {
    "histosys": {"hi_data": [61.0, 45.0], "lo_data": [47.0, 40.5]},
    "lumi": None,
    "normfactor": None,
    "normsys": {"hi": 1.2, "lo": 0.9},
    "shapefactor": None,
    "shapesys": [4.0, 7.0],
    "staterror": [5.0, 3.0],
}
LUMI = {"name": "lumi", "auxdata": [1.1], "sigmas": [0.05], "inits": [1.1], "bounds": [[0.5, 1.5]]}
COUNTS = [105.0, 88.0, 61.0, 41.0]  # The channel "CR" comes first.


@pytest.fixture(autouse=True)
def tight_optimizer():
    pyhf.set_backend("numpy", pyhf.optimize.scipy_optimizer(tolerance=1e-13))


def build(kinds=("histosys", "lumi", "normfactor", "normsys", "shapesys", "staterror"), parameters=(), poi_name="mu", **keywords):
    """A model whose channels, samples and modifiers are all out of pyhf's order, and its data."""
    modifiers = [{"name": "lumi" if kind == "lumi" else f"a,{kind} *", "type": kind, "data": MODIFIERS[kind]} for kind in reversed(kinds)]
    shared = [m for m in modifiers if m["type"] in ("lumi", "normfactor", "shapefactor")]
    signal = {"name": "signal", "data": [12.0, 6.0], "modifiers": [{"name": "mu", "type": "normfactor", "data": None}]}
    channels = [
        {"name": "SR", "samples": [signal, {"name": "background", "data": [50.0, 42.0], "modifiers": modifiers}]},
        {"name": "CR", "samples": [{"name": "background", "data": [100.0, 90.0], "modifiers": shared}]},
    ]
    model = pyhf.Model({"channels": channels, "parameters": [*parameters, *[LUMI] * ("lumi" in kinds)]}, poi_name=poi_name, **keywords)
    return model, COUNTS + model.config.auxdata


def assert_same(ours, theirs, rtol=2e-4, atol=0):
    """Compares the nesting, the types and the shapes, as well as the numbers."""
    assert type(ours) is type(theirs)
    if isinstance(theirs, (tuple, list)):
        assert len(ours) == len(theirs)
        for pair in zip(ours, theirs):
            assert_same(*pair, rtol, atol)
    else:
        assert np.shape(ours) == np.shape(theirs)
        assert_allclose(ours, theirs, rtol, atol)


def assert_same_fit(ours, theirs, data, model):
    assert_same(ours[0], theirs[0], atol=1e-4)
    assert_same(ours[1], theirs[1], rtol=1e-9)
    assert_allclose(ours[1], pyhf.infer.mle.twice_nll(ours[0], data, model)[0], rtol=1e-11)


def compare(model, data, *settings, mu=1.5):
    ours = fit(data, model, *settings, return_fitted_val=True)
    assert_same_fit(ours, pyhf.infer.mle.fit(data, model, *settings, return_fitted_val=True), data, model)
    ours = fixed_poi_fit(mu, data, model, *settings, return_fitted_val=True)
    assert_same_fit(ours, pyhf.infer.mle.fixed_poi_fit(mu, data, model, *settings, return_fitted_val=True), data, model)
    assert_same(hypotest(mu, data, model, *settings, **EVERYTHING), pyhf.infer.hypotest(mu, data, model, *settings, **EVERYTHING))


@pytest.mark.parametrize("kind", MODIFIERS)
def test_each_modifier(kind):
    compare(*build([kind]))


@pytest.mark.parametrize("settings", [{}, {"normsys": {"interpcode": "code4"}}, {"histosys": {"interpcode": "code4p"}}])
def test_interpolation_codes(settings):
    model, data = build(["histosys", "normsys"], modifier_settings=settings)
    data[2:4] = [75, 55]
    compare(model, data)
    usual, _ = build(["histosys", "normsys"])
    assert np.abs(fit(data, model) - fit(data, usual)).max() > 5e-3


def test_code2_is_pyhfs_within_one_sigma():
    model, data = build(["histosys"], modifier_settings={"histosys": {"interpcode": "code2"}})
    with pytest.warns(wilks.WilksWarning, match="code2"):
        compare(model, data, mu=1)


def test_clipping():
    shape = {"name": "shape", "type": "histosys", "data": {"hi_data": [-8.0, 30.0], "lo_data": [10.0, 10.0]}}
    samples = [
        {"name": "signal", "data": [5.0, 1.0], "modifiers": [{"name": "mu", "type": "normfactor", "data": None}]},
        {"name": "rare", "data": [1.0, 20.0], "modifiers": [shape]},
        {"name": "common", "data": [30.0, 30.0], "modifiers": []},
    ]
    spec, data = {"channels": [{"name": "SR", "samples": samples}]}, [34, 66, 0]
    clipped = pyhf.Model(spec, clip_sample_data=0.0, clip_bin_data=0.0)
    compare(clipped, data)
    assert fit(data, pyhf.Model(spec))[1] > fit(data, clipped)[1] + 0.5
    with pytest.raises(wilks.InputError, match="lower bound of 'mu'"):
        fit(data, clipped, par_bounds=[(-5, 5), (-1, 10)])


def test_settings_of_the_measurement():
    parameters = [
        {"name": "a,normsys *", "inits": [0.4], "fixed": True},
        {"name": "a,histosys *", "auxdata": [0.3]},
        {"name": "a,staterror *", "sigmas": [0.2, 0.01]},
        {"name": "a,shapesys *", "factors": [50.0, 20.0], "auxdata": [48.0, 22.0]},
    ]
    compare(*build(parameters=parameters))


def test_settings_as_arguments_and_changes_to_the_config():
    model, data = build()
    config = model.config
    init, bounds, fixed = config.suggested_init(), config.suggested_bounds(), config.suggested_fixed()
    second_bin = config.par_slice("a,staterror *").start + 1
    init[second_bin], fixed[second_bin] = 1.05, True
    compare(model, data, init, bounds, fixed)
    bounds[config.par_slice("a,normfactor *").start] = (1.0, 1.5)
    with pytest.warns(wilks.WilksWarning, match="a bound holds"):
        compare(model, data, init, bounds, fixed)
    config.param_set("a,normsys *").suggested_fixed = True
    compare(model, data)
    config.set_poi("a,histosys *")
    assert_same(fixed_poi_fit(1.2, data, model), pyhf.infer.mle.fixed_poi_fit(1.2, data, model), atol=1e-4)


def test_a_default_bound_holds_with_a_warning():
    model, data = build(["normsys"])
    data[2:4] = [250, 140]
    with pytest.warns(wilks.WilksWarning, match='a bound holds "mu"'):
        best = fit(data, model)
    assert best[model.config.poi_index] == 10
    assert_same(best, pyhf.infer.mle.fit(data, model), atol=1e-4)


def test_a_bin_without_an_error_can_be_freed():
    model = pyhf.simplemodels.uncorrelated_background([12.0, 11.0], [50.0, 52.0], [3.0, 0.0])
    data = [60, 57, *model.config.auxdata]
    compare(model, data)
    compare(model, data, None, None, [False] * 3)


def test_auxiliary_data_of_toys_and_asimov_data():
    model, data = build(parameters=[{"name": "a,normsys *", "fixed": True}])
    truth = pyhf.infer.mle.fixed_poi_fit(1.2, data, model)
    compare(model, model.expected_data(truth), mu=2)
    np.random.seed(3)
    for toy in model.make_pdf(truth).sample((3,)):
        compare(model, toy, mu=4)


def test_a_systematic_as_the_parameter_of_interest():
    model, data = build(["normsys"], [{"name": "mu", "fixed": True}], poi_name="a,normsys *")
    keywords = {**EVERYTHING, "test_stat": "q"}
    assert_same(hypotest(1.0, data, model, **keywords), pyhf.infer.hypotest(1.0, data, model, **keywords))


@pytest.mark.parametrize("counts", [[61, 41], [42, 36], [80, 50]])
@pytest.mark.parametrize("test_stat, mu, lower", [("qtilde", 1.5, 0), ("qtilde", 0, 0), ("q", 1.5, -10), ("q", 0, -10), ("q0", 0, 0)])
def test_statistics(counts, test_stat, mu, lower):
    model, data = build(["normsys"])
    data[2:4] = counts
    keywords = {**EVERYTHING, "test_stat": test_stat, "par_bounds": [(lower, 10), (-5, 5)], "init_pars": [0.5, 0.1]}
    assert_same(hypotest(mu, data, model, **keywords), pyhf.infer.hypotest(mu, data, model, **keywords))


@pytest.mark.parametrize("test_stat, mu", [("qtilde", 1), ("q0", 0)])
@pytest.mark.parametrize("wanted", [[], ["return_tail_probs"], ["return_expected"], ["return_expected_set"]])
def test_shapes(test_stat, mu, wanted):
    model, data = build(["normsys"])
    keywords = {"test_stat": test_stat, "calctype": "asymptotics", **dict.fromkeys(wanted, True)}
    assert_same(hypotest(mu, data, model, **keywords), pyhf.infer.hypotest(mu, data, model, **keywords))


@pytest.mark.parametrize("test_stat, lower", [("q", 0), ("qtilde", -5)])
def test_a_statistic_that_its_bound_contradicts_is_qtilde(test_stat, lower):
    model, data = build(["normsys"])
    data[2:4] = [42, 36]
    with pytest.warns(wilks.WilksWarning, match="qtilde"):
        ours = hypotest(1, data, model, par_bounds=[(lower, 10), (-5, 5)], test_stat=test_stat, calctype="asymptotics")
    assert_same(ours, pyhf.infer.hypotest(1, data, model))


def counting(signal, background):
    samples = [
        {"name": "signal", "data": [signal], "modifiers": [{"name": "mu", "type": "normfactor", "data": None}]},
        {"name": "background", "data": [background], "modifiers": []},
    ]
    return pyhf.Model({"channels": [{"name": "SR", "samples": samples}]})


def test_few_events():
    model = counting(3.0, 2.5)
    with pytest.warns(wilks.WilksWarning, match="too few events"):
        assert_same(hypotest(1, [1], model), pyhf.infer.hypotest(1, [1], model))
    with pytest.warns(wilks.WilksWarning, match="too few events"):
        upper_limit([1], model)
    with pytest.warns(wilks.WilksWarning, match="too few events"):
        hypotest(0, [7], model, test_stat="q0")
    hypotest(1, [10_000], counting(200.0, 10_000.0))  # A warning would be an error.

    exact = stats.poisson.cdf(1, 5.5) / stats.poisson.cdf(1, 2.5)
    assert_allclose(hypotest(1, [1], model, calctype="auto"), exact, rtol=1e-6)
    by_toys = [hypotest(1, [1], model, calctype="toybased", ntoys=20_000, seed=seed) for seed in (1, 2)]
    assert_allclose(by_toys, exact, rtol=0.06)
    assert by_toys[0] != by_toys[1]
    observed, median = hypotest(0, [7], model, test_stat="q0", calctype="auto", return_expected=True)
    assert_allclose([observed, median], stats.poisson.sf([6, stats.poisson.median(5.5) - 1], 2.5), rtol=1e-6)
    assert_allclose(upper_limit([0], model, calctype="auto")[0], -np.log(0.05) / 3, rtol=1e-3)


def test_upper_limit():
    model, data = build(["normsys", "shapesys"])
    theirs = pyhf.infer.intervals.upper_limits.upper_limit(data, model)
    assert_same(upper_limit(data, model, calctype="asymptotics"), theirs)

    observed, expected, (points, results) = upper_limit(data, model, level=0.1, return_results=True, calctype="asymptotics")
    assert_allclose(pyhf.infer.hypotest(observed, data, model), 0.1, rtol=1e-3)
    assert_allclose(pyhf.infer.hypotest(expected[0], data, model, return_expected_set=True)[1][0], 0.1, rtol=1e-3)
    middle = np.searchsorted(points, observed)
    assert_same(results[middle], pyhf.infer.hypotest(points[middle], data, model, return_expected_set=True), rtol=1e-2)


def test_upper_limit_with_q():
    model, data = build(["normsys"])
    data[2:4] = [42, 36]
    keywords = {"test_stat": "q", "par_bounds": [(-10, 10), (-5, 5)], "calctype": "asymptotics"}
    assert_same(upper_limit(data, model, **keywords), pyhf.infer.intervals.upper_limits.upper_limit(data, model, **keywords))


def test_upper_limit_beyond_the_bound():
    theirs = pyhf.infer.intervals.upper_limits.upper_limit([400], counting(50.0, 400.0))
    assert_allclose(upper_limit([400], counting(0.5, 400.0), calctype="asymptotics")[0], 100 * theirs[0], rtol=2e-4)


def test_upper_limit_by_scan():
    model, data = build(["normsys"])
    keywords = {"scan": np.linspace(0, 6, 9), "level": 0.1, "return_results": True, "calctype": "asymptotics"}
    assert_same(upper_limit(data, model, **keywords), pyhf.infer.intervals.upper_limits.upper_limit(data, model, **keywords), rtol=1e-3)
    with pytest.warns(wilks.WilksWarning, match="outside the scan"):
        assert upper_limit(data, model, [0.5, 1.0], calctype="asymptotics")[0] == 1


@pytest.mark.parametrize("held", [(), (0.7,)])
def test_uncertainties_and_correlations(held):
    """The reference is the inverse of the second differences of pyhf's likelihood, since Minuit's errors are distorted near bounds."""
    model, data = build(parameters=[{"name": "a,normsys *", "fixed": True}])
    data[2] = 75
    ours, theirs = (fixed_poi_fit, pyhf.infer.mle.fixed_poi_fit) if held else (fit, pyhf.infer.mle.fit)
    best, twice_nll = theirs(*held, data, model, return_fitted_val=True)
    free = ~np.array(model.config.suggested_fixed())
    free[model.config.poi_index] = not held
    steps = 1e-3 * np.eye(len(best))[free]

    def curvature(a, b):
        return -sum(i * j * model.logpdf(best + i * a + j * b, data)[0] for i in (1, -1) for j in (1, -1)) / 4e-6

    covariance = np.linalg.inv([[curvature(a, b) for a in steps] for b in steps])
    errors, correlations = np.zeros(len(best)), np.zeros((len(best), len(best)))
    errors[free] = np.sqrt(np.diag(covariance))
    correlations[np.ix_(free, free)] = covariance / np.outer(errors[free], errors[free])
    result = ours(*held, data, model, return_uncertainties=True, return_correlations=True, return_fitted_val=True)
    assert_same(result, (np.column_stack([best, errors]), correlations, twice_nll), atol=1e-4)
    assert_same(ours(*held, data, model, return_correlations=True), (best, correlations), atol=1e-4)


def test_a_model_without_a_parameter_of_interest():
    model, data = build(["normsys", "staterror"], poi_name=None)
    assert_same(fit(data, model), pyhf.infer.mle.fit(data, model), atol=1e-4)
    with pytest.raises(wilks.UsageError, match="no parameter of interest"):
        hypotest(1, data, model)


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda d, m: hypotest(1, d, m, return_calculator=True), "no calculator"),
        (lambda d, m: hypotest(1, d, m, calc_base_dist="clipped_normal"), "calc_base_dist"),
        (lambda d, m: hypotest(1, d, m, calctype="toys"), "'toybased'"),
        (lambda d, m: hypotest(1, d, m, test_stat="t"), "'qtilde'"),
        (lambda d, m: hypotest(1, d, m, ntoys=500), "for toys"),
        (lambda d, m: hypotest(1, d, m, n_toys=500), "n_toys"),
        (lambda d, m: hypotest(1, d, m, fixed_params=[True, False]), "is fixed"),
        (lambda d, m: hypotest(1, d, m, par_bounds=[(1, 10), (-5, 5)]), "needs 0"),
        (lambda d, m: hypotest(-1, d, m), "positive"),
        (lambda d, m: hypotest([1, 2], d, m), "poi_test"),
        (lambda d, m: hypotest(0, d, m, test_stat="q0", calctype="toybased", return_expected_set=True), "for q0"),
        (lambda d, m: hypotest(1, d[:4], m), "auxiliary"),
        (lambda d, m: hypotest(1, [-1, *d[1:]], m), "CR"),
        (lambda d, m: hypotest(1, d, m.spec), "pyhf.Model"),
        (lambda d, m: upper_limit(d, m, test_stat="q0"), "no upper limit"),
        (lambda d, m: upper_limit(d, m, level=0.95), "level"),
        (lambda d, m: upper_limit(d, m, scan=[2, 1]), "rising"),
        (lambda d, m: fit(d, m, init_pars=[1]), "init_pars"),
        (lambda d, m: fit(d, m, init_pars=[1, 7]), "outside its bounds"),
        (lambda d, m: fit(d, m, return_result_obj=True), "no optimizer's result"),
        (lambda d, m: fit(d, m, return_errors=True), "return_errors"),
        (lambda d, m: fixed_poi_fit(11, d, m), "par_bounds"),
    ],
)
def test_bad_arguments(call, words):
    model, data = build(["normsys"])
    with pytest.raises(wilks.WilksError, match=words):
        call(data, model)


def test_no_argument_is_ignored_in_silence():
    model, data = build(["normsys"])
    with pytest.warns(wilks.WilksWarning, match="tolerance"):
        fit(data, model, tolerance=1e-3)
    with pytest.warns(wilks.WilksWarning, match="track_progress"):
        hypotest(1, data, model, calctype="toybased", ntoys=200, track_progress=False)
    with pytest.warns(wilks.WilksWarning, match="taken as 0"):
        hypotest(1, data, model, test_stat="q0", calctype="asymptotics")


def test_models_that_cannot_be_honoured():
    class Doubled(pyhf.modifiers.normsys_combined):
        def apply(self, pars):
            return 2 * super().apply(pars)

    custom = {**pyhf.modifiers.histfactory_set, "normsys": (pyhf.modifiers.normsys_builder, Doubled)}
    for keywords, words in ({"modifier_set": custom}, "custom"), ({"batch_size": 2}, "batched"), ({"clip_bin_data": 0.1}, "only at zero"):
        model, data = build(["normsys"], **keywords)
        with pytest.raises(wilks.InputError, match=words):
            fit(data, model)

    class Penalised(pyhf.Model):
        def logpdf(self, pars, data):
            return super().logpdf(pars, data) - pars[0]

    with pytest.raises(wilks.InputError, match="logpdf"):
        fit(data, Penalised(model.spec))


def test_a_model_is_read_once_and_then_forgotten(monkeypatch):
    loads = []
    monkeypatch.setattr(_pyhf_model, "load", lambda workspace: loads.append(1) or wilks.load(workspace))
    model, data = build()
    spec = copy.deepcopy(model.spec)

    def models_alive():
        gc.collect()
        return sum(type(thing) is wilks.Model for thing in gc.get_objects())

    before = models_alive()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for i in range(50):
            hypotest(1 + i / 50, [100 + i, *data[1:]], model)
    assert len(loads) == 1 and model.spec == spec
    assert before < models_alive() < before + 12
    del model
    assert models_alive() == before


def test_importing_does_not_import_pyhf():
    subprocess.run([sys.executable, "-c", "import sys, wilks.pyhf; assert 'pyhf' not in sys.modules"], check=True, env=os.environ)

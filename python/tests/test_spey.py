"""The back end for spey, against pyhf and closed forms. Where spey is not installed, two small classes stand in for it."""

import copy
import importlib
import importlib.util
import os
import pickle
import sys
import types

import numpy as np
import pytest
from numpy.testing import assert_allclose

import wilks

pyhf = pytest.importorskip("pyhf")
stats = pytest.importorskip("scipy.stats")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::wilks.WilksWarning")

os.environ["SPEY_CHECKUPDATE"] = "OFF"  # Importing spey would otherwise go to the network.
HAS_SPEY = importlib.util.find_spec("spey") is not None


def modifier(name, kind, data=None):
    return {"name": name, "type": kind, "data": data}


def workspace(suffix=""):
    scale, rate = modifier("scale" + suffix, "normfactor"), modifier("rate", "normsys", {"hi": 1.15, "lo": 0.9})
    errors = modifier("errors" + suffix, "shapesys", [3.0, 5.0])
    return {
        "channels": [
            {"name": "SR" + suffix, "samples": [{"name": "top", "data": [50.0, 30.0], "modifiers": [scale, rate, errors]}]},
            {"name": "CR" + suffix, "samples": [{"name": "top", "data": [200.0], "modifiers": [scale]}]},
        ],
        "observations": [{"name": "SR" + suffix, "data": [47, 24]}, {"name": "CR" + suffix, "data": [210]}],
        "measurements": [{"name": "search" + suffix, "config": {"poi": "mu", "parameters": []}}],
        "version": "1.0.0",
    }


def patch(yields=(10.0, 12.0)):
    signal = {"name": "signal", "data": list(yields), "modifiers": [modifier("mu", "normfactor")]}
    return [{"op": "add", "path": "/channels/0/samples/1", "value": signal}]


@pytest.fixture(scope="module")
def Backend():
    if HAS_SPEY:
        yield importlib.import_module("wilks.spey").Backend
        return
    base = types.ModuleType("spey.base")
    base.BackendBase, base.ModelConfig = type("BackendBase", (), {}), types.SimpleNamespace
    with pytest.MonkeyPatch.context() as modules:
        modules.setitem(sys.modules, "spey", types.ModuleType("spey"))
        modules.setitem(sys.modules, "spey.base", base)
        yield importlib.import_module("wilks.spey").Backend
    del sys.modules["wilks.spey"], wilks.spey


@pytest.fixture
def backend(Backend):
    return Backend(background_only_model=workspace(), signal_patch=patch())


class Peer:
    """pyhf's answers for the same model."""

    def __init__(self, spec=None, patches=None):
        pyhf.set_backend("numpy", pyhf.optimize.scipy_optimizer(tolerance=1e-13))
        whole = pyhf.Workspace(spec or workspace())
        self.model = whole.model(patches=[patch()] if patches is None else patches)
        self.observed = whole.data(self.model)
        self.apriori = [200.0, 50.0, 30.0, *self.model.config.auxdata]
        self.names = self.model.config.par_names

    def fit(self, data, lowest=0, **held):
        config = self.model.config
        init = [held.get(name, value) for name, value in zip(self.names, config.suggested_init())]
        bounds = config.suggested_bounds()
        bounds[config.poi_index] = (min(lowest, held.get("mu", 0)), 100)
        best, twice = pyhf.infer.mle.fit(data, self.model, init, bounds, [name in held for name in self.names], return_fitted_val=True)
        return dict(zip(self.names, best)), twice / 2

    def asimov(self, data, mu=0.0):
        return self.model.expected_data(list(self.fit(data, mu=mu)[0].values()))


@pytest.fixture
def peer():
    return Peer()


@pytest.mark.parametrize("expected", ["observed", "aposteriori", "apriori"])
def test_fits(backend, peer, expected):
    data = peer.apriori if expected == "apriori" else peer.observed
    for mu in (-0.5, 0.0, 1.0, 12.0):
        assert_allclose(backend.negative_loglikelihood(mu, expected), peer.fit(data, mu=mu)[1], rtol=1e-8)
    for allow_negative_signal, lowest in (True, -2), (False, 0):
        best, nll = peer.fit(data, lowest)
        assert_allclose(backend.minimize_negative_loglikelihood(expected, allow_negative_signal), [best["mu"], nll], atol=1e-5)
    for statistic, mu in ("qtilde", 0), ("q", 0), ("q0", 1):
        asimov = peer.asimov(data, mu)
        assert_allclose(backend.asimov_negative_loglikelihood(2.0, expected, statistic), peer.fit(asimov, mu=2)[1], rtol=1e-6)
        assert_allclose(backend.minimize_asimov_negative_loglikelihood(expected, statistic), [mu, peer.fit(asimov)[1]], atol=1e-5)


def test_parameters_by_name_and_index(backend, peer):
    names = backend.config().parameter_names
    rate = names.index("rate")
    theirs, nll = peer.fit(peer.observed, mu=1, rate=0.5)
    ours = backend.negative_loglikelihood({"mu": 1, rate: 0.5}, return_parameters=True)
    assert_allclose([ours[0], *ours[1]], [nll, *map(theirs.get, names)], atol=1e-5)

    theirs, nll = peer.fit(peer.observed, -2, rate=0.5)
    values, ours = backend.minimize_negative_loglikelihood(poi_indices=["mu", rate], fixed_poi_value={"rate": 0.5})
    assert_allclose([values["mu"], values[rate], ours], [theirs["mu"], 0.5, nll], atol=1e-5)


def test_config_and_bounds(backend, peer):
    config = backend.config()
    assert config.parameter_names[config.poi_index] == "mu" and sorted(config.parameter_names) == sorted(peer.names)
    assert config.minimum_poi == -30 / 12
    assert config.suggested_bounds[config.poi_index] == (-2.5, np.inf)
    bounds = backend.config(allow_negative_signal=False, poi_upper_bound=7).suggested_bounds
    assert bounds[config.poi_index] == (0, 7)

    bounds[config.poi_index] = (1.5, None)
    assert_allclose(backend.minimize_negative_loglikelihood(par_bounds=bounds), [1.5, peer.fit(peer.observed, mu=1.5)[1]], rtol=1e-8)
    assert_allclose(backend.negative_loglikelihood(0.0, par_bounds=bounds), peer.fit(peer.observed, mu=0)[1], rtol=1e-8)


def test_a_fixed_parameter_stays_at_init_pars(Backend, peer):
    backend = Backend(model=wilks.load(workspace(), patch=patch(), fix="rate"))
    config = backend.config()
    rate = config.parameter_names.index("rate")
    assert config.suggested_fixed == [name == "rate" for name in config.parameter_names]
    config.suggested_init[rate] = 0.7
    assert_allclose(backend.negative_loglikelihood(init_pars=config.suggested_init), peer.fit(peer.observed, mu=1, rate=0.7)[1], rtol=1e-8)
    assert_allclose(backend.negative_loglikelihood(), peer.fit(peer.observed, mu=1, rate=0)[1], rtol=1e-8)
    assert np.linalg.inv(-backend.get_hessian_logpdf_func()(config.suggested_init))[config.poi_index, rate] == 0


def test_options_that_only_spey_knows_go_back_to_it(backend):
    assert backend.negative_loglikelihood(method="L-BFGS-B", maxiter=5) == backend.negative_loglikelihood()
    backend.asimov_negative_loglikelihood()
    for hook in backend.negative_loglikelihood, backend.asimov_negative_loglikelihood, backend.minimize_negative_loglikelihood:
        with pytest.raises(NotImplementedError):
            hook(constraints=[{"type": "eq", "fun": sum}])


def test_return_nll_is_read_from_speys_frame(backend):
    def likelihood(backend, return_nll):
        return backend.negative_loglikelihood(), backend.minimize_negative_loglikelihood()[1]

    in_spey = types.FunctionType(likelihood.__code__, {"__name__": "spey.interface"})
    nll = np.array(likelihood(backend, False))
    assert_allclose([in_spey(backend, True), in_spey(backend, False)], [nll, np.exp(-nll)], rtol=1e-14)


def test_likelihood_and_derivatives(Backend):
    signal, background, counts, mu = np.array([4.0, 9.0]), np.array([20.0, 7.0]), np.array([25, 12]), 0.8
    backend, means = Backend(model=wilks.histograms(signal, background, counts)), mu * signal + background
    for keywords, n in ({}, counts), ({"expected": "apriori"}, background), ({"data": [3, 30]}, np.array([3, 30])):
        logpdf = stats.poisson.logpmf(n, means).sum()
        assert_allclose(backend.get_logpdf_func(**keywords)([mu]), logpdf)
        assert_allclose(backend.get_objective_function(**keywords, do_grad=False)([mu]), -logpdf)
        assert_allclose(np.hstack(backend.get_objective_function(**keywords)([mu])), [-logpdf, (signal * (1 - n / means)).sum()])
        assert_allclose(backend.get_hessian_logpdf_func(**keywords)([mu]), [[-(n * (signal / means) ** 2).sum()]], rtol=1e-6)


def test_asimov_data_and_toys(backend):
    truth = np.array([{"mu": 2, "scale": 1.1, "rate": 1.0}.get(name, 1) for name in backend.config().parameter_names])
    asimov = backend.expected_data(truth)
    assert_allclose(asimov[:3], [20 + 50 * 1.1 * 1.15, 24 + 30 * 1.1 * 1.15, 220])
    assert_allclose(backend.negative_loglikelihood(2.0, data=asimov, return_parameters=True)[1], truth, atol=1e-5)

    sampler = backend.get_sampler(truth)
    np.random.seed(5)
    toys, more = sampler(4000), sampler(4000)
    assert (np.abs(toys.mean(axis=0) - asimov) <= 4 * toys.std(axis=0) / np.sqrt(4000) + 1e-12).all()
    assert_allclose(toys[:, 3 + backend.config().parameter_names.index("rate")].std(), 1, rtol=0.05)
    np.random.seed(5)
    assert (sampler(4000, include_auxiliary=False) == toys[:, :3]).all() and (more != toys).any()


def test_pyhfs_data_are_refused(backend, peer):
    with pytest.raises(wilks.UsageError, match="auxiliary measurement for each parameter"):
        backend.negative_loglikelihood(data=peer.observed)


@pytest.mark.parametrize("signal_patch", [patch([0.0, 0.0]), []])
def test_no_signal(Backend, backend, peer, signal_patch):
    dead = Backend(signal_patch, workspace())
    assert backend.is_alive and not dead.is_alive
    assert dead.config().minimum_poi == -np.inf
    nll = peer.fit(peer.observed, mu=0)[1]
    assert_allclose([dead.negative_loglikelihood(3.0), dead.minimize_negative_loglikelihood()[1]], nll, rtol=1e-8)


def test_a_signal_that_the_data_rule_out(Backend):
    backend = Backend(model=wilks.histograms([10.0], [20.0], [15]))
    assert backend.negative_loglikelihood(backend.config().minimum_poi) == np.inf
    assert backend.negative_loglikelihood(-3.0) == np.inf


def test_a_negative_signal_that_the_background_can_make_up_for(backend, peer):
    """The nominal parameters give a negative yield there, so pyhf needs a start."""
    init = [{"mu": -4, "scale": 2}.get(name, value) for name, value in zip(peer.names, peer.model.config.suggested_init())]
    bounds = [(-5, 5) if name == "mu" else ends for name, ends in zip(peer.names, peer.model.config.suggested_bounds())]
    _, twice_nll = pyhf.infer.mle.fixed_poi_fit(-4, peer.observed, peer.model, init, bounds, return_fitted_val=True)
    assert_allclose(backend.negative_loglikelihood(-4.0), twice_nll / 2, rtol=1e-8)


def test_a_model_without_data(Backend):
    backend = Backend(model=wilks.histograms([10.0], [20.0]))
    assert_allclose(backend.negative_loglikelihood(1.0, "apriori"), -stats.poisson.logpmf(20, 30))
    with pytest.raises(wilks.WilksError, match="no data"):
        backend.negative_loglikelihood()


def test_a_coefficient_keeps_its_range(Backend):
    model = wilks.histograms([10.0], [20.0], [25], scale="signal=(1+c)^2", bounds="c=-1,3", set="c=0")
    backend = Backend(model=model)
    assert backend.config().suggested_bounds == [(-1, 3)]
    assert_allclose(backend.minimize_negative_loglikelihood(), [np.sqrt(0.5) - 1, -stats.poisson.logpmf(25, 25)], atol=1e-5)


def test_unbinned_events(Backend, examples):
    model = wilks.load("bump/diphoton.yaml", point="125")
    backend = Backend(model=model)
    result = model.test(method="asymptotic", only="discovery")
    null, (_, best) = backend.negative_loglikelihood(0.0), backend.minimize_negative_loglikelihood()
    assert_allclose(np.sqrt(2 * (null - best)), result.Z_obs, rtol=1e-5)
    assert_allclose(backend.minimize_asimov_negative_loglikelihood(test_statistics="q0")[0], 1, atol=1e-3)
    (toy,) = backend.get_sampler(model.best_fit())(1)
    assert toy.events and np.isfinite(backend.negative_loglikelihood(data=toy))


def test_combine(Backend, backend):
    joined = backend.combine(Backend(patch([5.0, 3.0]), workspace("2")))
    first, second = copy.deepcopy(workspace()), copy.deepcopy(workspace("2"))
    first["channels"][0]["samples"].append(patch()[0]["value"])
    second["channels"][0]["samples"].append(patch([5.0, 3.0])[0]["value"])
    peer = Peer(pyhf.Workspace.combine(pyhf.Workspace(first), pyhf.Workspace(second)), [])
    assert_allclose(joined.negative_loglikelihood(), peer.fit(peer.observed, mu=1)[1], rtol=1e-8)
    with pytest.raises(wilks.UsageError, match="one name"):
        backend.combine(Backend(model=wilks.load(workspace("2"), patch=patch(), rename_parameter="mu=r")))


def test_bad_arguments(Backend, backend):
    for keywords in {}, {"signal_patch": patch()}, {"model": workspace()}, {"model": backend.model, "signal_patch": patch()}:
        with pytest.raises(wilks.UsageError, match="give either"):
            Backend(**keywords)


def test_it_pickles(backend):
    nll = backend.asimov_negative_loglikelihood()
    assert pickle.loads(pickle.dumps(backend)).asimov_negative_loglikelihood() == nll


@pytest.fixture
def spey():
    return pytest.importorskip("spey") if HAS_SPEY else pytest.skip("spey is not installed")


@pytest.mark.parametrize("expected", ["observed", "aposteriori", "apriori"])
def test_speys_results(spey, backend, peer, expected):
    model, kind = spey.StatisticalModel(backend, "search"), getattr(spey.ExpectationType, expected)
    data = peer.apriori if expected == "apriori" else peer.observed
    observed, band = pyhf.infer.hypotest(1, data, peer.model, return_expected_set=True)
    levels = model.exclusion_confidence_level(expected=kind)
    assert_allclose(1 - np.array(levels), [observed] if expected == "observed" else band, rtol=2e-3)
    at_limit = pyhf.infer.hypotest(model.poi_upper_limit(expected=kind), data, peer.model, return_expected=True)
    assert_allclose(at_limit[expected != "observed"], 0.05, rtol=2e-3)
    assert_allclose(model.likelihood(1.0, kind, return_nll=False), np.exp(-peer.fit(data, mu=1)[1]), rtol=1e-4)
    assert_allclose(model.maximize_likelihood(False, kind)[1], np.exp(-peer.fit(data, -2)[1]), rtol=1e-4)


def test_speys_calculators_and_combiner(spey, Backend):
    def both(name, signal, background, data):
        ours = spey.StatisticalModel(Backend(model=wilks.histograms(signal, background, data)), name, ntoys=2000)
        return ours, spey.get_backend("default.poisson")(signal, background, data, analysis=name)

    first, second = both("first", [6.0], [10.0], [9]), both("second", [3.0, 8.0], [40.0, 25.0], [44, 21])
    combined = [spey.UnCorrStatisticsCombiner(*pair) for pair in zip(first, second)]
    for pair in second, combined:
        assert_allclose(*(model.exclusion_confidence_level(calculator="chi_square") for model in pair), rtol=1e-4)
        assert_allclose(*(model.poi_upper_limit() for model in pair), rtol=1e-3)
        assert_allclose(*(model.sigma_mu(1.0) for model in pair), rtol=1e-3)
    np.random.seed(1)
    (level,) = first[0].exclusion_confidence_level(calculator="toy", verbose=False)
    assert_allclose(1 - level, stats.poisson.cdf(9, 16) / stats.poisson.cdf(9, 10), rtol=0.35)  # 2,000 toys give 11%.

"""pyhf's calls, answered by wilks. They take a pyhf.Model and its data, and return pyhf's shapes.

    from wilks.pyhf import fit, fixed_poi_fit, hypotest, upper_limit

The model's interpolation, clipping, starts, bounds and fixed parameters hold as they do in pyhf. It is read only once.
Faults are wilks's exceptions, so a fit that fails raises wilks.FitError.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ._commands import dist
from ._histograms import numbers
from ._pyhf_model import Translation, translation
from ._run import _warn
from ._types import Array
from ._variants import Settings, minimum, vector
from .errors import UsageError
from .results import TestResult

__all__ = ["fit", "fixed_poi_fit", "hypotest", "upper_limit"]

_METHODS = {None: "asymptotic", "asymptotics": "asymptotic", "toybased": "toys", "auto": "auto"}
_OPTIMIZER_OPTIONS = {"do_grad", "do_stitch", "maxiter", "method", "solver_options", "strategy", "tolerance", "verbose"}
_BAND_SIGMAS = (-2, -1, 0, 1, 2)
_SLIGHTEST_SIGNAL = 1e-12  # It stands for none, which the engine does not test.


class _Question:
    """The arguments that a test and a limit share, as a model and the keywords for it."""

    def __init__(
        self,
        data: Any,
        pdf: Any,
        init_pars: Any = None,
        par_bounds: Any = None,
        fixed_params: Any = None,
        calctype: str | None = None,
        test_stat: str = "qtilde",
        calc_base_dist: str = "normal",
        ntoys: int | None = None,
        track_progress: bool | None = None,
        seed: int | None = None,
        threads: int | None = None,
        **unknown: Any,
    ) -> None:
        _refuse(unknown)
        if calctype not in _METHODS:
            raise UsageError(f"calctype is {calctype!r}; give 'asymptotics', 'toybased' or 'auto'")
        if test_stat not in ("qtilde", "q", "q0"):
            raise UsageError(f"test_stat is {test_stat!r}; give 'qtilde', 'q' or 'q0'")
        if calc_base_dist != "normal":
            raise UsageError(f"calc_base_dist is {calc_base_dist!r}, and wilks has only 'normal'; leave it out")
        if _METHODS[calctype] == "asymptotic" and (ntoys is not None or seed is not None):
            raise UsageError("ntoys and seed are for toys; add calctype='toybased', or leave them out")
        if track_progress is not None:
            _warn("track_progress has no effect; wilks.show_progress turns the progress on or off")

        read = translation(pdf)
        settings, poi = read.settings(pdf, init_pars, par_bounds, fixed_params), _poi_index(pdf)
        if settings.held[poi]:
            raise UsageError(f"the parameter of interest, {settings.poi!r}, is fixed; free it in fixed_params")
        self.is_discovery, self._is_default = test_stat == "q0", calctype is None
        self.keywords: dict[str, Any] = {"method": _METHODS[calctype], "toys": ntoys, "seed": seed, "threads": threads}
        self.keywords["test_stat"] = _statistic(test_stat, settings.lower[poi])
        lower = settings.lower[poi] if test_stat == "q" else max(settings.lower[poi], 0)
        # An upper bound changes no CLs below it, so an exclusion can go on where pyhf stops.
        settings = settings.with_range(poi, lower, settings.upper[poi] if self.is_discovery else math.inf)
        settings.init[poi] = max(lower, 0)  # That is the null hypothesis, if the parameter is no signal strength.
        self.model = read.model(data, settings)

    def test(self, mu: float) -> TestResult:
        if self.is_discovery:
            return self.model.test(only="discovery", **self.keywords)
        return self.model.test(only="exclusion", test_poi=mu or _SLIGHTEST_SIGNAL, **self.keywords)

    def check_formulae(self, mu: float) -> None:
        """Warns a caller who has not chosen the asymptotic formulae if they cannot be relied on."""
        if self._is_default and 0 < mu < math.inf and self.model._evaluate(Ask="few events", Mu=float(mu)):
            _warn(
                "this result rests on too few events for the asymptotic formulae, pyhf's default, to hold in every figure; "
                "calctype='auto' uses exact sums or toys where they are needed, and calctype='asymptotics' silences this note"
            )


def _refuse(unknown: dict[str, Any]) -> None:
    if unknown:
        raise UsageError(f"there is no argument {', '.join(map(repr, unknown))} here")


def _poi_index(pdf: Any) -> int:
    if pdf.config.poi_index is None:
        raise UsageError("the model has no parameter of interest; give it one with poi_name")
    return int(pdf.config.poi_index)


def _statistic(test_stat: str, lower: float) -> str:
    """In pyhf the bound chooses the statistic and the name chooses its distribution. They are never mixed here."""
    if test_stat == "q" and lower >= 0:
        _warn("the lower bound of 0 on the parameter of interest turns q into qtilde, which is used; for q, give a negative par_bounds")
    elif test_stat == "qtilde" and lower < 0:
        _warn("qtilde keeps the parameter of interest at or above 0, whatever its lower bound; test_stat='q' lets it go below")
    return "q" if test_stat == "q" and lower < 0 else "qtilde"


def _tensor(value: Any) -> Any:
    import pyhf  # The caller has done so, to build the model.

    return pyhf.tensorlib.astensor(value)


def _packed(first: Any, *optional: tuple[bool, Any]) -> Any:
    """A value alone, or in a tuple with those that are wanted."""
    rest = [value for is_wanted, value in optional if is_wanted]
    return (first, *rest) if rest else first


def _normal_tail(z: float) -> float:
    return float(dist("normal:0,1", sf=z).sf) if math.isfinite(z) else math.nan


def hypotest(
    poi_test: float,
    data: Any,
    pdf: Any,
    init_pars: Any = None,
    par_bounds: Any = None,
    fixed_params: Any = None,
    calctype: str | None = None,
    return_tail_probs: bool = False,
    return_expected: bool = False,
    return_expected_set: bool = False,
    return_calculator: bool = False,
    **kwargs: Any,
) -> Any:
    """pyhf.infer.hypotest: the CLs of a signal strength or, with test_stat="q0", the p-value of the background.

    Any tail probabilities, the expected median and the expected band follow it in a tuple, in that order.

    calctype: "asymptotics", "toybased", or "auto" for wilks's own choice among formulae, exact sums and toys.
        Without it the formulae are used, as in pyhf, with a warning where the events are too few for them.
    test_stat: "qtilde", which is the default, "q" or "q0".
    ntoys: the toys for each hypothesis (default: as many as the precision needs). Their seed and threads can be given too.
    """
    if return_calculator:
        raise UsageError("wilks has no calculator to return; fixed_poi_fit gives the fits, and wilks.Model.test the distributions")
    mu = float(vector(np.ravel(poi_test), "poi_test", 1)[0])
    question = _Question(data, pdf, init_pars, par_bounds, fixed_params, calctype, **kwargs)
    if question.is_discovery:
        observed, tails, band = _discovery(question, mu, return_tail_probs or return_expected_set)
    else:
        observed, tails, band = _exclusion(question, mu, return_tail_probs)
        question.check_formulae(mu)
    tails, band = [_tensor(p) for p in tails], [_tensor(p) for p in band]
    median = band[len(band) // 2]
    return _packed(_tensor(observed), (return_tail_probs, tails), (return_expected, median), (return_expected_set, band))


def _exclusion(question: _Question, mu: float, needs_tails: bool = False) -> tuple[float, list[float], list[float]]:
    if mu == 0:  # The two hypotheses are the same, and so are their tails.
        return 1.0, [question.test(mu).CLb] * 2 if needs_tails else [], [1.0] * len(_BAND_SIGMAS)
    result = question.test(mu)
    return result.CLs_obs, [result.CLsb, result.CLb], list(result.CLs_exp)


def _discovery(question: _Question, mu: float, needs_signal_law: bool) -> tuple[float, list[float], list[float]]:
    if mu != 0:
        _warn(f"q0 tests the background alone, so poi_test is taken as 0 and not as {mu:g}")
    if needs_signal_law and question.keywords["method"] != "asymptotic":
        raise UsageError("for q0, only calctype='asymptotics' gives the tail probability and the band; return_expected gives the median")
    result = question.test(0)
    question.check_formulae(result.mu_hat or 1)
    if not needs_signal_law:
        return result.p0_obs, [], [_normal_tail(result.Z_exp)]
    # With a signal, the significance is Gaussian about that of the Asimov data, with unit width.
    return result.p0_obs, [_normal_tail(result.Z_obs - result.Z_asimov)], [_normal_tail(result.Z_asimov - n) for n in _BAND_SIGMAS]


def upper_limit(data: Any, model: Any, scan: Any = None, level: float = 0.05, return_results: bool = False, **hypotest_kwargs: Any) -> Any:
    """pyhf.infer.intervals.upper_limits.upper_limit: the observed limit, and a list of the five expected ones.

    scan: the signal strengths to test, between which CLs is interpolated. Without it the crossings are solved for, at any size.
    level: the CLs at the limits. Unlike in pyhf 0.7.6, it also holds without a scan.
    return_results: adds a pair, of the signal strengths and of each one's observed CLs and band.
    Further keywords are those of hypotest.
    """
    if not 0 < level <= 0.5:
        raise UsageError(f"level is {level}; give the CLs at the limit, such as 0.05, and at most 0.5")
    question = _Question(data, model, **hypotest_kwargs)
    if question.is_discovery:
        raise UsageError("q0 gives no upper limit; use test_stat='qtilde' or 'q'")
    if scan is None:
        result = question.model.limit(cl=1 - level, **question.keywords)
        limits = [result.limit_obs, *result.limit_exp]
        points = [point.mu for point in result.scan] if return_results else []
        rows = [[point.CLs_obs, *point.CLs_exp] for point in result.scan] if return_results else []
    else:
        points, tested = scan, numbers(scan, "scan")
        if tested.ndim != 1 or len(tested) < 2 or not (np.diff(tested) > 0).all():
            raise UsageError("scan needs two or more signal strengths, in rising order")
        rows = [[observed, *band] for observed, _, band in (_exclusion(question, mu) for mu in tested)]
        limits = _crossings(tested, np.array(rows), level)
    question.check_formulae(limits[0])
    observed, *expected = map(_tensor, limits)
    results = [(_tensor(row[0]), [_tensor(p) for p in row[1:]]) for row in rows]
    return (observed, expected, (points, results)) if return_results else (observed, expected)


def _crossings(points: Array, rows: Array, level: float) -> list[float]:
    if (rows[0] < level).any() or (rows[-1] > level).any():
        _warn("some limits lie outside the scan, and as in pyhf its ends are given in their place; widen it, or leave it out")
    return [float(np.interp(level, curve[::-1], points[::-1])) for curve in rows.T]


def fit(data: Any, pdf: Any, init_pars: Any = None, par_bounds: Any = None, fixed_params: Any = None, **kwargs: Any) -> Any:
    """pyhf.infer.mle.fit: the parameters that fit the data best.

    return_uncertainties: gives a row for each, with its value and Hessian error. That is 0 if it is fixed, and NaN if there is none.
    return_correlations, return_fitted_val: add their matrix and twice the negative log-likelihood, in that order.
    The options of pyhf's optimizers have no effect, and get a warning.
    """
    read = translation(pdf)
    return _fit(read, data, read.settings(pdf, init_pars, par_bounds, fixed_params), {}, **kwargs)


def fixed_poi_fit(
    poi_val: float, data: Any, pdf: Any, init_pars: Any = None, par_bounds: Any = None, fixed_params: Any = None, **kwargs: Any
) -> Any:
    """pyhf.infer.mle.fixed_poi_fit: the same as fit, with the parameter of interest held at a value."""
    read = translation(pdf)
    settings, poi = read.settings(pdf, init_pars, par_bounds, fixed_params), _poi_index(pdf)
    value = float(vector(np.ravel(poi_val), "poi_val", 1)[0])
    lower, upper = settings.lower[poi], settings.upper[poi]
    if not lower <= value <= upper:
        raise UsageError(f"poi_val is {value:g}, and {settings.poi!r} has the bounds {lower:g} and {upper:g}; widen them in par_bounds")
    return _fit(read, data, settings.with_range(poi, lower, upper), {poi: value}, **kwargs)


def _fit(
    read: Translation,
    data: Any,
    settings: Settings,
    held: dict[int, float],
    return_fitted_val: bool = False,
    return_uncertainties: bool = False,
    return_correlations: bool = False,
    return_result_obj: bool = False,
    **options: Any,
) -> Any:
    _refuse({name: value for name, value in options.items() if name not in _OPTIMIZER_OPTIONS})
    if return_result_obj:
        raise UsageError("wilks has no optimizer's result to return; return_uncertainties and return_correlations give what it holds")
    if options:
        _warn(f"wilks's fitter needs no {', '.join(options)}, so that has no effect")
    if not return_uncertainties and not return_correlations:
        best, nll = minimum(read.model(data, settings), {read.names[i]: value for i, value in held.items()})
        return _packed(_tensor(read.in_order(best)), (return_fitted_val, _tensor(2 * nll)))
    for i, value in held.items():
        settings = settings.with_range(i, value, value)
    result = read.model(data, settings)._evaluate(Ask="errors and correlations" if return_correlations else "errors")
    best = read.in_order(result["Values"])
    if return_uncertainties:
        best = np.column_stack([best, np.where(settings.held, 0, read.in_order(result["Errors"]))])
    correlations = _tensor(_correlations(read.names, ~settings.held, **result["Correlation"])) if return_correlations else None
    return _packed(_tensor(best), (return_correlations, correlations), (return_fitted_val, _tensor(result["TwiceNLL"])))


def _correlations(all_names: list[str], is_free: Any, names: list[str] | None, matrix: Any) -> Array:
    """The matrix of the parameters that have errors, with rows of 0 for those that are fixed and of NaN for the others."""
    whole = np.where(np.outer(is_free, is_free), np.nan, 0)
    if names:
        position = {name: i for i, name in enumerate(all_names)}
        known = [position[name] for name in names]
        whole[np.ix_(known, known)] = matrix
    return whole

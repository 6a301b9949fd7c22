"""Does with NumPy and SciPy what `wilks data describe` and `wilks data fit` do, for timing.

Usage: python peer.py describe|normal|gamma FILE.csv
"""
import sys

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Values = NDArray[np.float64]


def describe(x: Values) -> None:
    x.sort()
    summary = stats.describe(x)
    percentiles = np.percentile(x, [5, 25, 50, 75, 95])
    reach = 1.5 * (percentiles[3] - percentiles[1])
    gini = (2 * np.arange(1, len(x) + 1) - len(x) - 1) @ x / len(x) / x.sum()
    interval = stats.t.interval(0.95, len(x) - 1, summary.mean, np.sqrt(summary.variance / len(x)))
    fences = np.searchsorted(x, [percentiles[1] - reach, percentiles[3] + reach])
    print(summary, percentiles, stats.mode(x), fences, gini, interval, sep="\n")


def fit(x: Values, family: str) -> None:
    """Leaves out the errors and the profile intervals, which SciPy does not give."""
    fitted = stats.norm(*stats.norm.fit(x)) if family == "normal" else stats.gamma(*stats.gamma.fit(x, floc=0))
    x.sort()
    counts = np.diff(np.searchsorted(x, fitted.ppf(np.linspace(0, 1, 101))))
    gaps = fitted.cdf(x) - np.arange(len(x)) / len(x)
    distance = max(gaps.max(), 1 / len(x) - gaps.min())
    print(fitted.args, fitted.logpdf(x).sum(), stats.chisquare(counts, ddof=2), distance, sep="\n")


task, path = sys.argv[1:]
values = np.loadtxt(path, skiprows=1)
if task == "describe":
    describe(values)
else:
    fit(values, task)

"""Makes with iminuit and NumPy the plane of `wilks scan -x c1 -y c2 --json`, for timing and as a check.

Usage: python peer.py FOLDER SCAN.json [--every N] [--strategy 0] [--gradient]

FOLDER is what the command in this directory wrote. Each row goes outwards from its lowest
column, and each fit starts from its neighbour's minimum and step sizes.
"""
import argparse
import json
import time
from pathlib import Path

import numpy as np
from iminuit import Minuit  # type: ignore[import-untyped]
from numpy.typing import NDArray

Values = NDArray[np.float64]
LOG_LUMINOSITY = np.log(1.02)


class Likelihood:
    """The parameters are the coefficients, the luminosity and the background's shapes."""

    def __init__(self, folder: Path) -> None:
        table = np.genfromtxt(folder / "templates.csv", delimiter=",", names=True)
        names = table.dtype.names or ()
        self.data, self.background = table["data"].copy(), table["background"].copy()
        self.shapes = np.array([table[name] - self.background for name in names if name.startswith("shape")])
        # A template is scaled by z[i] z[j], where z is 1 and then the coefficients.
        pairs = {"SM": (0, 0)}
        for name in names:
            kind, *indices = name.split("_")
            if kind in ("linear", "quadratic"):
                pairs[name] = (int(indices[0]) if kind == "quadratic" else 0, int(indices[-1]))
        self.first, self.second = np.array(list(pairs.values())).T.copy()
        self.templates = np.array([table[name] for name in pairs])
        self.coefficients = int(self.second.max())
        self.size = self.coefficients + 1 + len(self.shapes)
        self.z = np.ones(1 + self.coefficients)

    def yields(self, x: Values) -> tuple[Values, Values]:
        n, z = self.coefficients, self.z
        z[1:] = x[:n]
        signal = (z[self.first] * z[self.second]) @ self.templates * np.exp(LOG_LUMINOSITY * x[n])
        return signal, signal + self.background + x[n + 1 :] @ self.shapes

    def value(self, x: Values) -> float:
        _, means = self.yields(x)
        pulls = x[self.coefficients :]
        return float(means.sum() - self.data @ np.log(means) + pulls @ pulls / 2)

    def gradient(self, x: Values) -> Values:
        n, z = self.coefficients, self.z
        signal, means = self.yields(x)
        residuals = 1 - self.data / means
        by_pair = np.zeros((n + 1, n + 1))
        by_pair[self.first, self.second] = self.templates @ residuals * np.exp(LOG_LUMINOSITY * x[n])
        by_z = by_pair @ z + z @ by_pair
        return np.concatenate([by_z[1:], [LOG_LUMINOSITY * (signal @ residuals) + x[n]], self.shapes @ residuals + x[n + 1 :]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--every", type=int, default=1, help="fit only each N-th row, and scale the time")
    parser.add_argument("--gradient", action="store_true", help="give Minuit the derivatives, worked out by hand")
    parser.add_argument("--strategy", type=int, default=1, help="Minuit's; 0 spares it the Hessian at each point")
    options = parser.parse_args()
    scan = json.loads(options.scan.read_text())
    columns, rows = (np.array(axis["values"]) for axis in scan["parameters"])
    likelihood = Likelihood(options.folder)

    # Minuit cannot leave the saddle that purely quadratic terms have at zero.
    minuit = Minuit(likelihood.value, np.full(likelihood.size, 0.01), grad=likelihood.gradient if options.gradient else None)
    minuit.errordef, minuit.strategy = Minuit.LIKELIHOOD, options.strategy
    minuit.errors = 0.1
    minuit.migrad()
    best, least = np.array(minuit.values), minuit.fval or 0.0
    minuit.fixed[0] = minuit.fixed[1] = True
    middle = min(int(np.searchsorted(columns, best[0])), len(columns) - 1)
    chosen = range(options.every // 2, len(rows), options.every)
    heights = np.empty((len(chosen), len(columns)))
    began = time.process_time()
    for k, row in enumerate(chosen):
        start = best
        for side in range(middle, len(columns)), range(middle - 1, -1, -1):
            minuit.values = start
            for column in side:
                minuit.values[0], minuit.values[1] = columns[column], rows[row]
                minuit.migrad()
                heights[k, column] = 2 * ((minuit.fval or 0.0) - least)
                if column == middle:
                    start = np.array(minuit.values)
    seconds = (time.process_time() - began) * len(rows) / len(chosen)

    # Each side's heights are above its own best fit.
    excess = heights - np.array(scan["plane"]["twice_delta_nll"], dtype=float)[chosen]
    print(f"{seconds:.1f} s of processor time for {len(rows)} rows, from {len(chosen)}")
    print(f"iminuit less wilks: from {excess.min():.2g} to {excess.max():.2g}, with median {np.median(excess):.2g}")


if __name__ == "__main__":
    main()

"""Times the Python package's import, its calls, and a recast beside pyhf's, for docs/performance.md.

usage: recast.py BACKGROUND.json PATCH.json [POINTS] [numpy|jax]

The patch gives the channels and the size of the signals, which are drawn at random.
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import time
import timeit
import warnings
from pathlib import Path
from typing import Any, Callable

import numpy as np
import pyhf

import wilks


def milliseconds(call: Callable[[], object], repeat: int) -> float:
    return 1000 * statistics.median(timeit.repeat(call, number=1, repeat=repeat))


def import_milliseconds() -> float:
    program = "import numpy, time; start = time.perf_counter(); import wilks; print(time.perf_counter() - start)"
    return 1000 * statistics.median(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(11))


def megabytes() -> list[int]:
    """The resident memory of Python and of its engine."""
    pids = [os.getpid(), wilks._engine.pool.engines[0]._process.pid]
    return [int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) >> 10 for pid in pids]


def pyhf_cls(workspace: dict[str, Any], signal: dict[str, Any]) -> float:
    strength = [{"name": workspace["measurements"][0]["config"]["poi"], "type": "normfactor", "data": None}]
    patch = [
        {"op": "add", "path": f"/channels/{i}/samples/0", "value": {"name": "new", "data": list(signal[c["name"]]), "modifiers": strength}}
        for i, c in enumerate(workspace["channels"])
        if c["name"] in signal
    ]
    spec = pyhf.Workspace(workspace, validate=False)
    model = spec.model(patches=[patch], validate=False)
    return float(pyhf.infer.hypotest(1.0, spec.data(model), model))


def main(workspace_path: str, patch_path: str, points: str = "1000", backend: str = "jax") -> None:
    warnings.simplefilter("ignore", wilks.WilksWarning)
    workspace, patch = (json.loads(Path(path).read_text()) for path in (workspace_path, patch_path))
    sizes = {workspace["channels"][int(step["path"].split("/")[2])]["name"]: np.array(step["value"]["data"]) for step in patch}
    rng = np.random.default_rng(1)

    def draw() -> dict[str, Any]:
        return {name: size * rng.lognormal(0, 0.5, len(size)) for name, size in sizes.items()}

    def cls(signal: dict[str, Any]) -> float:
        return background.with_signal(signal).test(method="asymptotic", only="exclusion").CLs_obs

    print(f"import: {import_milliseconds():.1f} ms beyond NumPy's")
    background, model = wilks.load(workspace), wilks.load(workspace, patch=patch)
    x = model.best_fit()
    rows = np.tile(x, (10_000, 1))
    print(f"nll: {milliseconds(lambda: model.nll(x), 2000):.3f} ms, or {milliseconds(lambda: model.nll(rows), 5) / 10:.1f} us a row")

    for tenth in range(1, 11):
        start = time.perf_counter()
        for _ in range(int(points) // 10):
            cls(draw())
        own = (time.perf_counter() - start) / (int(points) // 10)
        print(f"recast, {tenth * int(points) // 10} points: {1000 * own:.2f} ms each; MB of Python and the engine: {megabytes()}")

    pyhf.set_backend(backend)
    for signal in (draw() for _ in range(3)):
        start = time.perf_counter()
        peer = pyhf_cls(workspace, signal)
        seconds = time.perf_counter() - start
        print(f"pyhf: {seconds:.1f} s, {seconds / own:.0f} times as long; CLs = {peer:.5f}, and {cls(signal):.5f} here")


if __name__ == "__main__":
    main(*sys.argv[1:])

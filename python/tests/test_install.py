"""Installed into a clean environment, the package runs the main job."""

import math
import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
# With nothing observed and no background, the limit is -ln(0.05) events.
JOB = "import wilks; print(wilks.histograms(signal=[1], background=[0], data=[0]).limit().limit_obs, wilks.__file__)"


def pip(*words):
    """Nothing is downloaded: hatchling is this environment's."""
    subprocess.run([sys.executable, "-m", "pip", "--quiet", "--no-cache-dir", *words, "--no-deps", "--no-index"], check=True)


@pytest.mark.parametrize("source", [str(ROOT), f"git+{ROOT.as_uri()}"], ids=["checkout", "git URL"])
def test_install(source, tmp_path, monkeypatch):
    if source.startswith("git") and not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    monkeypatch.delenv("PYTHONPATH")
    pip("wheel", "--no-build-isolation", "--wheel-dir", tmp_path, source)
    (wheel,) = tmp_path.glob("wilks-*-py3-none-*.whl")
    assert {"wilks/py.typed", "wilks/bin/wilks"} < set(zipfile.ZipFile(wheel).namelist())

    clean = tmp_path / "clean"
    venv.create(clean, symlinks=True)
    pip("--python", clean / "bin/python", "install", wheel)
    (packages,) = clean.glob("lib/python3.*/site-packages")
    for folder in Path(np.__file__).parents[1].glob("numpy*"):
        os.symlink(folder, packages / folder.name)

    def run(*words):  # There is no Go on this path.
        return subprocess.run(words, env={"PATH": str(clean / "bin")}, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    limit, module = run("python", "-c", JOB).split()
    assert float(limit) == pytest.approx(-math.log(0.05), rel=1e-4) and module.startswith(str(clean))
    for command in (["wilks"], ["python", "-m", "wilks"]):
        assert "2.996" in run(*command, "limit", "--signal", "1", "--background", "0", "--data", "0")

"""Builds the engine, unless WILKS_BINARY names one."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session", autouse=True)
def engine(tmp_path_factory):
    if "WILKS_BINARY" not in os.environ:
        os.environ["WILKS_BINARY"] = str(tmp_path_factory.mktemp("engine") / "wilks")
        subprocess.run(["go", "build", "-o", os.environ["WILKS_BINARY"], "./cmd/wilks"], cwd=ROOT, check=True)
    os.environ["PYTHONPATH"] = str(ROOT / "python")  # for the programs that tests start
    return os.environ["WILKS_BINARY"]


@pytest.fixture
def examples(monkeypatch):
    """Makes the folder of the examples the current one."""
    monkeypatch.chdir(ROOT / "examples")


@pytest.fixture
def command_line(engine):
    """Runs a command, and returns its JSON."""

    def run(*words):
        done = subprocess.run([engine, *map(str, words), "--json"], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run

"""Every case of the acceptance suites, if those lie beside the checkout, gives the command line's digits."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from forms import call, without_wording

import wilks

SHARED = Path(__file__).resolve().parents[3] / "shared"
LINES = [json.loads(line)["args"] for path in sorted(SHARED.glob("acceptance/**/*.jsonl")) for line in path.read_text().splitlines()]


@pytest.mark.filterwarnings("ignore::wilks.WilksWarning")
@pytest.mark.parametrize("line", LINES)
def test_case(line, engine, monkeypatch):
    monkeypatch.chdir(SHARED)
    line = re.sub(r"--toys \d{5,}", "--toys 5000", line)  # The digits agree at any number, and the suites' own run has them all.
    done = subprocess.run([engine, *shlex.split(line), "--json"], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        with pytest.raises((wilks.InputError, wilks.UsageError, wilks.FitError)):
            call(line)
    else:
        assert without_wording(call(line).to_dict()) == without_wording(json.loads(done.stdout))

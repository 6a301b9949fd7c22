"""The engine's process under threads, forks, signals and its own death."""

import concurrent.futures
import gc
import math
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import wilks
from wilks._engine import pool

pytestmark = pytest.mark.filterwarnings("ignore::wilks.WilksWarning", "ignore::DeprecationWarning")

ENDLESS = "wilks.histograms([5] * 50, [40] * 50, [44] * 50, background_error='9%').limit(method='toys', toys=10**6)"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Interrupted runs leave checkpoints."""
    pool.close_idle()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


@pytest.fixture
def background():
    return wilks.load({"channels": [{"name": "SR", "data": [0]}], "backgrounds": [{"name": "b", "histogram": [2], "weighted": True}]})


def cls(background, events):
    """With nothing observed, it is exp(-events)."""
    return background.with_signal([events]).test(only="exclusion").CLs_obs


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout.strip()
    return bool(state) and not state.startswith("Z")


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


@pytest.mark.parametrize("start", [None, "fork", "spawn"], ids=["threads", "fork", "spawn"])
def test_workers_share_a_model(background, start):
    events = [1 + i / 20 for i in range(60)]
    if start:
        workers = concurrent.futures.ProcessPoolExecutor(3, multiprocessing.get_context(start))
    else:
        workers = concurrent.futures.ThreadPoolExecutor(8)
    with workers:
        assert list(workers.map(cls, [background] * len(events), events)) == pytest.approx([math.exp(-s) for s in events])
    assert cls(background, 3) == pytest.approx(math.exp(-3))


def test_a_fork_uses_its_parents_model_beside_it(background):
    child = os.fork()
    right = False
    try:
        right = all(math.isclose(cls(background, s), math.exp(-s)) for s in [2 if child else 3] * 100)
    finally:
        if not child:
            os._exit(0 if right else 1)
    assert right and os.waitpid(child, 0)[1] == 0


def test_a_pickled_model_needs_no_file(tmp_path, examples):
    model = wilks.load("resonance/analysis.yaml", point="1200").edited(fix={"luminosity": 0})
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).limit(method='asymptotic').limit_obs)"
    done = subprocess.run([sys.executable, "-c", program], input=pickle.dumps(model), cwd=tmp_path, capture_output=True, check=True)
    assert float(done.stdout) == model.limit(method="asymptotic").limit_obs


def test_a_killed_engine_raises_once(background):
    (engine,) = pool.engines
    threading.Timer(0.3, engine._process.kill).start()
    with pytest.raises(wilks.EngineError, match="signal 9"):
        eval(ENDLESS)
    assert cls(background, 3) == pytest.approx(math.exp(-3))
    pool.engines[0]._process.kill()
    pool.engines[0]._process.wait()
    assert cls(background, 2) == pytest.approx(math.exp(-2))


def test_ctrl_c_stops_the_work(background):
    pid = pool.engines[0]._process.pid
    threading.Timer(0.3, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        eval(ENDLESS)
    assert not is_running(pid)
    assert cls(background, 3) == pytest.approx(math.exp(-3))


@pytest.mark.parametrize("work", [ENDLESS, "time.sleep(1000)"], ids=["at work", "idle"])
def test_the_engine_dies_with_its_parent(work):
    program = f"import time, wilks; wilks.dist('poisson:1'); print(wilks._engine.pool.engines[0]._process.pid, flush=True); {work}"
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        time.sleep(0.2)
        assert is_running(pid)
        parent.kill()
    wait_until(lambda: not is_running(pid))


def test_a_long_call_shows_progress():
    def stop(line):
        raise StopIteration(line)

    wilks.show_progress(stop)
    try:
        with pytest.raises(StopIteration, match="toys"):
            eval(ENDLESS)
    finally:
        wilks.show_progress(None)


def test_models_are_freed(background):
    for events in range(1, 50):
        cls(background, events)
    gc.collect()
    assert pool.engines[0].models == {background._recipe.number}


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_engine_has_no_socket(background):
    held = [os.readlink(entry) for entry in Path(f"/proc/{pool.engines[0]._process.pid}/fd").iterdir() if int(entry.name) != 2]
    assert any(name.startswith("pipe") for name in held) and not any(name.startswith("socket") for name in held)


def test_importing_starts_nothing_and_needs_only_numpy():
    program = "import sys, wilks; print(wilks._engine.pool.engines, {'pandas', 'matplotlib', 'pyhf', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "[] set()\n"

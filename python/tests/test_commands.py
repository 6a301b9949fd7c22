"""Each command gives the command line's digits, as an object that has a type for each key."""

import json
import math
import pickle
import shlex

import numpy as np
import pytest
from forms import call, without_wording

import wilks
from wilks._results import Answers, Record

pytestmark = [pytest.mark.usefixtures("examples"), pytest.mark.filterwarnings("ignore::wilks.WilksWarning")]

POINT = "resonance/analysis.yaml --point 1200"
LINES = [
    "test --signal 3 --background 0.5 --data 4 --power",
    "test --signal 5,2 --background 4,1 --background-error 1,0.4 --data 6,2 --method toys --toys 300 --seed 7",
    "test workspace/background.json --patch workspace/signal.json --method asymptotic --only exclusion",
    "test eft.yaml --method asymptotic",
    "test histfactory/search.xml --method asymptotic",
    "limit datacards/counting.txt --method asymptotic --cl 0.9",
    "limit bump/diphoton.yaml --point 125 --method asymptotic",
    "interval eft.yaml --method asymptotic",
    f"interval {POINT} --method asymptotic",
    f"fit {POINT} --method asymptotic",
    "fit bump/envelope.yaml --method asymptotic",
    f"rank {POINT}",
    f"scan {POINT} --method asymptotic",
    "scan eft.yaml -x cW -y cB --method asymptotic",
    f"validate {POINT} --toys 100",
    "functions bump/envelope.yaml --toys 100",
    "posterior --signal 1 --background 1.5 --data 3",
    "grid resonance/analysis.yaml --method asymptotic",
    "grid stop/analysis.yaml --method asymptotic",
    "grid workspace/background.json --patchset workspace/patchset.json --method asymptotic",
    "grid formats/background.yaml --signal-table formats/signals.csv --method asymptotic",
    "reach --signal 10 --background 100 --background-error 5% --lumi 140 --to 3000 --method asymptotic",
    "reach resonance/analysis.yaml --method asymptotic --to 200 --steps 2",
    "cuts --signal 1,3,6,4 --background 900,120,14,3 --background-error 10%",
    "inspect dilepton.root",
    "inspect workspace/background.json",
    "dist poisson:3 --sf 8",
    "dist gamma:3,0.5",
    "propagate 'r=hypot(x,y)' x=3+-0.1 y=4+-0.2 --correlation x,y=0.5 --draws 1000",
    "data describe pions.csv:momentum,delay --weights weight",
    "data describe pions.csv:region",
    "data describe 9.79,9.82,9.81,9.85,9.84 --test-mean 9.8",
    "data efficiency 48 50 --cl 0.68",
    "data compare kaons.csv:momentum,delay pions.csv:momentum,delay",
    "data fit losses.csv --dist landau",
    "data fit diphoton.csv --range 100,160 --signal normal:125,2 --background exponential --method asymptotic",
    "data regress decay.csv:rate,time --errors error --formula 'a*exp(-x/tau)' --start a=100,tau=1",
    "data bayes 3,5,2 --dist poisson --prior gamma:2,0.5",
    "simulate integral 'x^2 + y^2 < 1' x=-1,1 y=-1,1",
    "simulate poisson-process 2 0.5 --duration 20 --split 0.3",
    "simulate bernoulli-process 0.2 0.1 --trials 100",
    "simulate large-numbers normal:0,1",
    "simulate central-limit exponential:1 --terms 1,10",
    "simulate small-numbers 3 --trials 5,20",
    "simulate density '1 + x^2' --range -1,1 --draws 100",
    "simulate park-miller --draws 5",
]


def undeclared(value, path=""):
    """The paths of the keys that have no annotation."""
    if isinstance(value, list):
        return [found for item in value for found in undeclared(item, path)]
    if not isinstance(value, Record) or isinstance(value, Answers):
        return []
    declared = {name.rstrip("_") for name in value._types} | {"format_version", "notes"}
    return [found for key in value for found in (undeclared(value[key], f"{path}.{key}") if key in declared else [f"{path}.{key}"])]


@pytest.mark.parametrize("line", LINES)
def test_command(line, command_line):
    result = call(line)
    assert without_wording(result.to_dict()) == without_wording(command_line(*shlex.split(line)))
    assert undeclared(result) == []
    assert json.loads(result.to_json()) == result.to_dict()
    again = pickle.loads(pickle.dumps(result))
    assert again == result and repr(again) == repr(result)
    assert len(result.to_frame()) > 0


def test_a_count_without_nuisances_has_poisson_tails():
    result = wilks.histograms(signal=[3], background=[0.5], data=[1]).test()
    assert result.CLs_obs == pytest.approx(math.exp(-3) * 4.5 / 1.5, rel=1e-9)
    assert result.p0_obs == pytest.approx(1 - math.exp(-0.5), rel=1e-9)
    assert isinstance(result.CLs_exp, np.ndarray) and result.CLs_exp.shape == (5,)
    assert "CLs" in repr(result) and "<pre>" in result._repr_html_()


def test_what_is_absent_is_nan_and_what_is_unknown_raises():
    result = wilks.histograms(signal=[30], background=[500]).limit()
    assert math.isnan(result.limit_obs)
    with pytest.raises(AttributeError, match="limit_exp"):
        _ = result.limit


def test_a_grid_is_a_frame_with_a_row_for_each_point():
    grid = wilks.load("resonance/analysis.yaml")
    frame = grid.grid(method="asymptotic").to_frame()
    limit = grid.edited(point="1200").limit(method="asymptotic")
    assert len(frame) == 40
    assert frame.loc["1200", "mass"] == 1200
    assert frame.loc["1200", "limit_obs"] == pytest.approx(limit.limit_obs, rel=1e-5)
    assert frame.loc["1200", "limit_exp.+1"] == pytest.approx(limit.limit_exp[3], rel=1e-5)


def test_the_frame_of_a_plane_pairs_each_value_with_its_place():
    model = wilks.load("eft.yaml")
    frame = model.scan(x=("cW", -3, 3), y=("cB", -1, 0.5), method="asymptotic").to_frame()
    least = model.nll(model.best_fit())
    for _, row in frame.iloc[[7, 100, -3]].iterrows():
        held = model.best_fit({"cW": row.cW, "cB": row.cB})
        assert row.twice_delta_nll == pytest.approx(2 * (model.nll(held) - least), abs=1e-4)


def test_parameters_of_a_fit_are_found_by_name():
    fit = wilks.histograms(signal=[10], background=[100], data=[130]).fit(method="asymptotic")
    assert fit.parameters["mu"].value == pytest.approx(3, abs=1e-5)
    assert fit.to_frame().loc["mu", "error"] == pytest.approx(math.sqrt(130) / 10, rel=1e-4)


def test_convert_and_combine_give_workspaces():
    model = wilks.load("datacards/shapes.txt")
    assert wilks.load(model.convert()).fit(method="asymptotic").mu_hat == pytest.approx(model.fit(method="asymptotic").mu_hat, rel=0.05)
    one = wilks.histograms(signal=[10], background=[100], data=[130]).convert()
    other = wilks.histograms(signal=[10], background=[100], data=[110]).convert()
    assert wilks.load(wilks.combine(("a", one), ("b", other))).fit().mu_hat == pytest.approx(2, abs=1e-5)


def test_files_are_written_where_python_is(tmp_path, monkeypatch):
    model = wilks.load("resonance/analysis.yaml")
    monkeypatch.chdir(tmp_path)
    result = model.grid(method="asymptotic", where="name=1200", table="limits.csv")
    assert repr(result.points[0].limit_obs)[:5] in (tmp_path / "limits.csv").read_text()

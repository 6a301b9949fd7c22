"""The manual's Python, and the tutorial notebook, run as they are written."""

import ast
import re
import shutil
from pathlib import Path

import matplotlib as mpl
import nbclient
import nbformat
import pytest

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"```python\n(.*?)```", re.DOTALL)
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "\nimport wilks" in page.read_text()]


@pytest.mark.filterwarnings("ignore::wilks.WilksWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch, capsys):
    mpl.use("agg")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(BLOCK.findall(page.read_text())), page.name, "exec"), {})  # noqa: S102
    assert not re.search(r"\b(nan|None)\b", capsys.readouterr().out)


def test_notebook():
    notebook = nbformat.read(ROOT / "examples/tutorial.ipynb", 4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": ROOT / "examples"}}).execute()
    shown = [output["data"] for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output]
    assert sum("image/svg+xml" in data for data in shown) == 2 and sum("image/png" in data for data in shown) == 4
    fitted, spread = (ast.literal_eval(data["text/plain"].replace("np.float64", "")) for data in shown[-2:])
    assert fitted[0] == pytest.approx(fitted[1], rel=0.01)
    assert spread[0] == pytest.approx(spread[1], rel=0.15)

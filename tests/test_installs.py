"""Installed elsewhere, the CLI and the README's example run: ``pytest -m installs``."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.installs
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_fresh_install(tmp_path, route):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    run(sys.executable, "-m", "venv", "env")
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    python, what = programs / "python", f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run(python, "-m", "pip", "wheel", "--no-deps", ROOT)
        (what,) = tmp_path.glob("netspine-*.whl")
    run(python, "-m", "pip", "install", "--no-compile", what)

    (tmp_path / "flights.csv").write_text("from,to,count\na,b,99\na,c,1\nb,a,2\n")
    run(programs / "netspine", "extract", "flights.csv", "--directed", "-o", "backbone.gexf")
    assert "\na,b,99," in run(programs / "netspine", "score", "backbone.gexf")
    assert "ok " in run(programs / "netspine", "doctor")
    shutil.copy(ROOT / "README.md", tmp_path)
    run(python, "-m", "doctest", "-o", "ELLIPSIS", "README.md")

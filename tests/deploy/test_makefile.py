import shutil
import subprocess

from tests.conftest import program
from tests.support.processes import ROOT


def test_the_project_is_installed_before_pytorchs_own_index_is_asked(tmp_path):
    """That index may lack the pinned versions of what PyTorch shares with the project."""
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    command = [program("make"), "--dry-run", "install", "TORCH_INDEX=the-cpu-index"]
    steps = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert steps.index("--editable .") < steps.index("the-cpu-index") < steps.index("[train")

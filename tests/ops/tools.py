"""Finds and runs the programs that scripts/install-ops-tools.sh installs."""

import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
CHART = ROOT / "helm/glitchwatch"


def tool(name):
    found = next(ROOT.glob(f".tools/ops*/bin/{name}"), None) or shutil.which(name)
    assert found, f"{name} is missing; scripts/install-ops-tools.sh installs it"
    return str(found)


def run(name, *arguments, fails=False, **options):
    """The program's output or, if it is meant to fail, its errors."""
    result = subprocess.run([tool(name), *map(str, arguments)], capture_output=True, text=True, **options)
    assert bool(result.returncode) == fails, result.stdout + result.stderr
    return result.stderr if fails else result.stdout

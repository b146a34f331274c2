import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.conftest import ROOT


def test_the_wheel_holds_every_file_and_runs_the_demo_outside_the_checkout():
    source = Path("source")
    for folder in ("fieldkit", "forms", "templates"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", ".", source], check=True, capture_output=True
    )

    with zipfile.ZipFile(next(Path().glob("*.whl"))) as wheel:
        assert {name if name.startswith("fieldkit/") else f"fieldkit/{name}" for name in expected} <= set(
            wheel.namelist()
        )
        wheel.extractall("installed")
    code = "import fieldkit.cli, fieldkit.forms; print(fieldkit.forms.__file__); fieldkit.cli.main()"
    environment = os.environ | {"PYTHONPATH": str(Path("installed").resolve())}
    done = subprocess.run([sys.executable, "-c", code, "demo"], env=environment, capture_output=True, text=True)
    assert (done.returncode, "installed" in done.stdout.splitlines()[0]) == (0, True), done.stderr
    assert Path("fieldkit-demo/demo-report.xlsx").exists()

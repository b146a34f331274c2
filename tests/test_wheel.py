import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.conftest import ROOT

OFFLINE = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(3))
import fieldkit.cli, fieldkit.forms
print(fieldkit.forms.__file__)
fieldkit.cli.main()
"""


def test_the_wheel_holds_every_file_and_runs_the_demo_outside_the_checkout_with_no_network_into_a_windows_pipe():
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
    environment = os.environ | {"PYTHONPATH": str(Path("installed").resolve()), "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", OFFLINE, "demo", "Łódź"], env=environment, capture_output=True)
    lines = done.stdout.decode("utf-8").splitlines()
    assert (done.returncode, "installed" in lines[0], "Then try:" in lines) == (0, True, True), done.stderr
    assert Path("Łódź/demo-report.xlsx").exists()

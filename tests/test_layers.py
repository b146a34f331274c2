import ast
import subprocess
import sys

import pytest

from tests.conftest import ROOT

LAYERS = [
    "__main__",
    "cli",
    "demo",
    "tui",
    "reports",
    "workflows",
    "importers",
    "scoring",
    "store",
    "iac",
    "elm",
    "hsi",
    "mbes",
    "survey",
    "modelfile",
    "preferences",
    "overwrite",
    "notices",
    "folders",
    "progress",
    "errors",
    "__init__",
]
OWNERS = {"sqlite3": {"store"}, "sqlite_utils": {"store"}, "typer": {"cli"}, "textual": {"tui"}}
NETWORK = {"socket", "urllib", "http", "requests", "httpx", "ssl", "pickle"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")


@pytest.mark.parametrize(
    "path", sorted((ROOT / "fieldkit").rglob("*.py")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_imports_point_down(path):
    layer = path.relative_to(ROOT / "fieldkit").parts[0].removesuffix(".py")
    for package, *inner in imports(path):
        assert package not in NETWORK
        assert layer in OWNERS.get(package, {layer})
        if package == "fieldkit" and inner:
            assert LAYERS.index(inner[0]) >= LAYERS.index(layer)


def test_help_loads_nothing_heavy():
    code = "import sys, fieldkit.cli; print(*sorted({name.split('.')[0] for name in sys.modules}))"
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "typer" in loaded
    assert not loaded & {"textual", "pandas", "numpy", "openpyxl", "sqlite_utils", "pyproj", "chardet"}

"""The shape of the code, as docs/architecture.md describes it."""

import ast
import graphlib
import subprocess
import sys

import pytest

from tests.conftest import ROOT

METHODS = ("iac", "elm", "hsi", "mbes", "inverts", "fish")
LAYERS = [
    ("__main__",), ("cli",), ("demo",), ("tui",), ("reports",), ("team",), ("findings",), METHODS, ("shell",),
    ("scoring",), ("importers",), ("writers",), ("store",), ("survey",),
    ("modelfile", "preferences", "arguments"), ("overwrite",),
    ("errors", "file_kinds", "folders", "lazy", "notices", "progress", "__init__"),
]  # fmt: skip
DEPTH = {package: depth for depth, layer in enumerate(LAYERS) for package in layer}
OWNERS = {
    "sqlite3": {"store"},
    "sqlite_utils": {"store"},
    "textual": {"tui"},
    "typer": {"cli", "shell", *METHODS},
    "pyproj": {"survey", "mbes"},
    "xlsxwriter": {"writers", "reports"},
}
NETWORK = {"socket", "urllib", "http", "requests", "httpx", "ssl", "pickle"}

FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted((ROOT / "fieldkit").rglob("*.py"))
}


def imports(module):
    """Every module that one imports, even inside a function or only for its types."""
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else node.module for name in inner)


def package_of(module):
    return [*module.split("."), "__init__"][1]


def loaded_by(*modules):
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    return {name.partition(".")[0] for name in said.split()}


@pytest.mark.parametrize("module", FILES)
def test_imports_point_down_and_no_method_imports_another(module):
    own = package_of(module)
    for imported in imports(module):
        library = imported.partition(".")[0]
        assert library not in NETWORK
        assert own in OWNERS.get(library, {own}), imported
        if library == "fieldkit" and package_of(imported) != own:
            assert DEPTH[package_of(imported)] > DEPTH[own], imported


def test_there_is_no_circle_of_imports():
    graph = {module: {each for each in imports(module) if each in FILES} - {module} for module in FILES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(FILES)


def test_the_arithmetic_loads_no_sqlite_typer_or_textual():
    arithmetic = [module for module in FILES if ".arithmetic." in module]
    assert {package_of(module) for module in arithmetic} == set(METHODS)
    scorers = [f"fieldkit.scoring.{name}" for name in ("hqa", "hms1998", "hms2003", "qhei", "suitability", "catch")]
    assert not loaded_by(*arithmetic, *scorers, "fieldkit.elm.estimators") & {"sqlite3", "typer", "textual"}


def test_no_file_is_named_after_its_method():
    assert [module for module in FILES if module.rpartition(".")[2].startswith(tuple(f"{m}_" for m in METHODS))] == []


def test_help_loads_nothing_heavy():
    loaded = loaded_by("fieldkit.cli")
    assert "typer" in loaded
    assert not loaded & {"textual", "pandas", "numpy", "openpyxl", "sqlite_utils", "pyproj", "chardet"}


def test_opening_a_store_does_not_wait_for_pandas():
    assert not loaded_by("fieldkit.store", "fieldkit.scoring.rulebook") & {"pandas", "numpy", "sqlite_utils"}

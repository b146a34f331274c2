"""The manual says what the product does."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

from fieldkit.cli import app
from fieldkit.demo import build_demo
from fieldkit.importers.maps import maps_to_try
from fieldkit.store.forms import find_form
from fieldkit.survey.definition import parse_form
from fieldkit.tui.keys import FORM_KEYS, HOME_KEYS
from tests.conftest import ROOT

PAGES = {
    path.name: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def commands(group, path=()):
    for name, command in group.commands.items():
        if getattr(command, "invoke_without_command", False):
            yield (*path, name), command
        yield from commands(command, (*path, name)) if hasattr(command, "commands") else [((*path, name), command)]


COMMANDS = dict(commands(typer.main.get_command(app)))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return build_demo(tmp_path_factory.mktemp("demo")).store.parent


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_every_command_is_documented_and_its_help_has_an_example(words):
    usage = " ".join(("fieldkit", *words))
    assert any(usage in text for text in PAGES.values())
    assert usage in COMMANDS[words].help.partition("Example")[2]


@pytest.mark.parametrize("page", ["first-survey.md", "scores.md", "files.md", "iac.md", "season.md"])
def test_the_documented_commands_run(run, demo, page):
    shutil.copytree(demo, ".", dirs_exist_ok=True)
    lines = [line for block in blocks(page, "console") for line in block.splitlines()]
    assert lines
    for line in lines:
        run(*shlex.split(line)[1:])


def test_the_python_example_runs(demo):
    shutil.copytree(demo, ".", dirs_exist_ok=True)
    exec(blocks("commands.md", "python")[0], {})
    assert Path("season.xlsx").exists()


def test_the_example_form_and_map_load():
    assert parse_form(blocks("forms.md", "toml")[0], "pond.toml").name == "pond"
    Path("map.toml").write_text(blocks("files.md", "toml")[0])
    assert maps_to_try("map.toml", find_form("rhs", None))[0].columns["stanowisko"] == ("site",)


def test_every_key_is_documented():
    for key, does in (entry for keys in (FORM_KEYS, HOME_KEYS) for entries in keys.values() for entry in entries):
        assert f"| {key} | {does} |" in PAGES["keys.md"].replace("`", "")


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    assert [link for link in re.findall(r"\]\(([^)#:]+)[)#]", PAGES[page]) if not (folder / link).exists()] == []

"""The manual says what the product does, and the commands agree with each other."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import typer

from fieldkit.cli import app
from fieldkit.importers.maps import maps_to_try
from fieldkit.reports.template import load_template
from fieldkit.store.forms import find_form
from fieldkit.tui.keys import FORM_KEYS
from tests.conftest import ROOT

PAGES = {
    path.name: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
}
SCREENS = {("new",), ("edit",), ("rekey",)}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def commands(group, path=()):
    for name, command in group.commands.items():
        yield (*path, name), command
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))


COMMANDS = dict(commands(typer.main.get_command(app)))


def does_something(command):
    return not hasattr(command, "commands") or command.invoke_without_command


def options_of(command):
    return {name for each in command.params for name in (*each.opts, *each.secondary_opts) if name.startswith("--")}


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_every_command_is_documented_and_its_help_has_an_example_that_parses(words):
    command, usage = COMMANDS[words], " ".join(("fieldkit", *words))
    assert any(usage in text for text in PAGES.values())
    example = shlex.split(command.help.partition("Example:")[2].strip().splitlines()[0])
    assert example[: len(words) + 1] == ["fieldkit", *words]
    if does_something(command):
        assert command.make_context(usage, example[len(words) + 1 :]).params
    assert [each.name for each in command.params if not each.help and not getattr(each, "hidden", False)] == []


@pytest.mark.parametrize("words", [(), *(words for words, each in COMMANDS.items() if hasattr(each, "commands"))])
def test_no_summary_is_cut_short_in_a_list_of_commands(run, words):
    listed = [line for line in run(*words, "--help").out.splitlines() if line.startswith("  ")]
    assert listed and [line for line in listed if line.endswith("...")] == []


def test_commands_agree_on_their_options():
    for words, command in COMMANDS.items():
        options = options_of(command)
        assert "--json" in options or words in SCREENS or not does_something(command), words
        if options & {"--table", "--sheet", "--encoding"}:
            assert {"--sheet", "--encoding", "--decimal-comma", "--decimal-point"} <= options, words
        if "--river" in options:
            assert {"--form", "--site", "--date", "--from", "--to", "--status"} <= options, words


def test_the_manual_names_no_option_that_does_not_exist():
    known = {"--help", "--install-completion", "--no-index", "--find-links", "--upgrade"}
    known |= {name for command in COMMANDS.values() for name in options_of(command)}
    assert {name for text in PAGES.values() for name in re.findall(r"(?<![\w|-])--[a-z][a-z-]+", text)} <= known


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")])
def test_the_documented_commands_run(run, demo, page):
    """Every `console` block, in order, in a copy of the demo's folder."""
    shutil.copytree(demo[0], ".", dirs_exist_ok=True)
    if page == "forms.md":
        form, rules = blocks(page, "toml")
        Path("pond.toml").write_text(form)
        Path("rules").mkdir(exist_ok=True)
        Path("rules/pond.toml").write_text(rules)
    for line in (line for block in blocks(page, "console") for line in block.splitlines()):
        words = shlex.split(line, comments=True)
        assert words[0] == "fieldkit"
        done = run(*words[1:])
        assert done.out or done.err, line


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_python_examples_run(demo, page):
    shutil.copytree(demo[0], ".", dirs_exist_ok=True)
    for block in blocks(page, "python"):
        assert "assert " in block
        exec(block, {})


def test_the_example_map_and_template_load():
    Path("map.toml").write_text(blocks("files.md", "toml")[0])
    assert maps_to_try("map.toml", find_form("rhs", None))[0].columns["stanowisko"] == ("site",)
    Path("report.toml").write_text(blocks("reports.md", "toml")[0].replace('"logo.png"', '""'))
    assert load_template(Path("report.toml")).look.paper == "Letter"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rep", ["report"]),
        ("hsi cu", ["curves"]),
        ("report r.xlsx --riv", ["--river"]),
        ("new q", ["qhei"]),
        ("show example-c", ["example-creek", "example-cool"]),
        ("show example-draft@", ["example-draft@2026-06-16"]),
        ("set example-cool temp", ["temperature="]),
        ("edit example-draft --at spot.7.fl", ["spot.7.flow"]),
        ("--db none.db show e", []),
    ],
)
def test_the_shell_completes_commands_surveys_and_keys(examples, typed, offered):
    words = {"COMP_WORDS": f"fieldkit {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | words | {"_FIELDKIT_COMPLETE": "complete_bash"}
    done = subprocess.run([sys.executable, "-m", "fieldkit"], env=environment, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr, Path("none.db").exists()) == (offered, "", False)


def test_every_key_is_documented():
    for key, does in (entry for entries in FORM_KEYS.values() for entry in entries):
        assert f"| {key} | {does} |" in PAGES["keys.md"].replace("`", "")


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    assert [link for link in re.findall(r"\]\(([^)#:]+)[)#]", PAGES[page]) if not (folder / link).exists()] == []


def anchors(text):
    """The anchors that GitHub gives a page's headings. A heading that is used again gains -1, -2 and so on."""
    prose = re.sub(r"```.*?```", "", text, flags=re.DOTALL)
    seen = Counter()
    for heading in re.findall(r"^#+ (.+)", prose, re.MULTILINE):
        words = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", heading)
        name = re.sub(r"[^\w -]", "", words.strip().lower()).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def test_anchors_are_made_as_github_makes_them():
    page = "# The project's `own` files\n```toml\n# a comment\n```\n## [Fish](fish.md), what-if\n## Keys\n### Keys\n"
    assert list(anchors(page)) == ["the-projects-own-files", "fish-what-if", "keys", "keys-1"]


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_every_links_anchor_exists(page):
    path = ROOT / page if (ROOT / page).exists() else ROOT / "docs" / page
    broken = []
    for file, anchor in re.findall(r"\]\(([^)#:]*)#([^)]*)\)", path.read_text(encoding="utf-8")):
        target = path.parent / file if file else path
        if anchor not in anchors(target.read_text(encoding="utf-8")):
            broken.append(f"{file}#{anchor}")
    assert broken == []

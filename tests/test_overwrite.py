"""Every file goes through one guard, which destroys nothing and changes a command's files all or none."""

import ast
import os
import shlex
import shutil
from pathlib import Path

import pytest

from fieldkit.errors import FileError
from fieldkit.notices import listening
from fieldkit.overwrite import remove, replacing, together
from tests.conftest import ROOT, stored, write_csv
from tests.examples import COOL
from tests.test_docs import COMMANDS, options_of

GAPS = "--table gaps.csv"
STATIONS = "--stations demo-camera.csv --block 50 --repeats 3 --radius 3 --classifier bayes"
# Each writes only in the folder `out`.
WRITING = [
    "export out/a.csv --site example-cool",
    "export out/a.xlsx --site example-cool",
    "export out/a.gpkg --site example-cool",
    "fish trout-01 --out out/a.csv --plots out/plots",
    "iac recall example-cool --out out/a.svg",
    "hsi show demo-trout.json --out out/a.xlsx",
    "report out/a.xlsx --site example-cool",
    "print out/a.xlsx example-cool",
    "template trout --out out/a.xlsx",
    "template trout --printable --out out/a.xlsx",
    "template --for-report --out out/a.toml",
    "forms copy trout out/a.toml",
    "hbi demo-counts.csv --out out/a.xlsx",
    "hbi demo-counts.csv --out out/a.csv",
    f"iac fill {GAPS} --out out/a.csv",
    f"iac export out/a.xlsx {GAPS}",
    f"iac plot shade=open {GAPS} --out out/a.png",
    "elm train --table sites.csv --target hbi --repeats 1 --out out/a.json --report out/a.xlsx --plots out/plots",
    "elm predict demo-health.json example-creek --out out/a.csv",
    "hsi train --models 4 --folds 2 --features depth,pools --out out/a.json",
    "hsi score --out out/a.csv --report out/a.xlsx --figure out/a.svg --geojson out/a.geojson",
    "hsi couple --out out/a.csv",
    "hsi curves demo-trout.json --out out/a.xlsx",
    "hsi plot demo-trout.json --out out/plots --format pdf",
    "mbes features demo-bay --radius 2 --out out/a.tif",
    f"mbes train demo-bay {STATIONS} --out out/a.json --stations-out out/a.geojson --report out/a.xlsx",
    "mbes classify demo-bay --model demo-bay.json --out out/a.tif --polygons out/a.gpkg --figure out/a.png",
    "mbes cluster demo-bay --clusters 2 --out out/a.tif --points out/a.csv --report out/a.xlsx",
    "mbes compare demo-bay --model demo-bay.json --classifiers none --clusters 2 --out out/a.tif",
]
SHARE_THE_WRITERS_OF_ELM_TRAIN = {("elm", "compare"), ("elm", "explain")}


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def in_demo(demo):
    shutil.copytree(demo[0], ".", dirs_exist_ok=True)
    shades = ("open", "open", "shaded", "", "shaded", "open")
    write_csv("gaps.csv", *({"site": f"s{n}", "shade": s, "bank": s[:1] or "s"} for n, s in enumerate(shades * 3)))
    write_csv("sites.csv", *({"site": f"s{n}", "width": n, "depth": n % 7, "hbi": 2 + n / 9} for n in range(30)))
    Path("out").mkdir()


def lock(monkeypatch, locked):
    """As Windows does for a file that another program has open, at the last moment."""
    replace = Path.replace

    def refuse(self, target):
        if Path(target).resolve() == locked.resolve():
            raise PermissionError(13, "Access is denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", refuse)


def test_the_list_has_every_command_that_names_an_output():
    writers = {words for words, c in COMMANDS.items() if options_of(c) & {"--out", "--report", "--plots", "--figure"}}
    listed = {tuple(command.split()[:length]) for command in WRITING for length in (1, 2)}
    assert writers - listed == SHARE_THE_WRITERS_OF_ELM_TRAIN


@pytest.mark.parametrize("command", WRITING)
def test_every_command_keeps_a_foreign_file_under_each_name_that_it_writes(run, in_demo, command):
    run(*shlex.split(command))
    foreign = {path: f"{path.name} is someone's work".encode() for path in files_in("out")}
    for path, data in foreign.items():
        path.write_bytes(data)
    said = run(*shlex.split(command)).err
    after = files_in("out")
    assert len(after) == 2 * len(foreign) > 0
    for path, data in foreign.items():
        [kept] = [other for other in after if after[other] == data]
        assert (kept.parent, kept.suffix, f"is kept as {kept}" in said) == (path.parent, path.suffix, True)


@pytest.mark.parametrize("command", [c for c in WRITING if c.count("out/") > 1 or "plots" in c or "iac fill" in c])
def test_a_command_changes_all_of_its_files_or_none(run, in_demo, monkeypatch, command):
    run(*shlex.split(command))
    names = sorted(files_in("out"))
    for size, path in enumerate(names, 1):
        path.write_text("x" * size)
    names[0].unlink()
    before = files_in("out")
    lock(monkeypatch, names[-1])
    refusal = run(*shlex.split(command), status=1).err
    assert (files_in("out"), str(names[-1]) in refusal, "Wrote" in refusal) == (before, True, False)


def test_only_own_untouched_output_of_the_same_kind_is_replaced_without_a_copy(run, examples):
    def copies():
        return len(list(Path().glob("a before*.csv")))

    run("export", "a.csv", "--form", "trout")
    run("set", "example-cool", "ph=7")
    assert ("kept" in run("export", "a.csv", "--form", "trout").err, copies()) == (False, 0)
    Path("a.csv").write_bytes(Path("a.csv").read_bytes().replace(b"example-cool", b"example-COOL"))
    assert ("kept" in run("export", "a.csv", "--form", "trout").err, copies()) == (True, 1)
    assert ("kept" in run("iac", "export", "a.csv", "--form", "trout").err, copies()) == (True, 2)


def test_one_methods_model_never_replaces_anothers(run, in_demo):
    run("elm", "train", "--table", "sites.csv", "--target", "hbi", "--repeats", "1", "--out", "out/m.json")
    elm = Path("out/m.json").read_bytes()
    run("hsi", "train", "--models", "4", "--folds", "2", "--features", "depth,pools", "--out", "out/m.json")
    assert elm in files_in("out").values()
    assert "is a fieldkit store" in run("elm", "train", "--table", "sites.csv", "--out", "fieldkit.db", status=1).err


def test_an_edited_model_in_use_is_kept_and_its_copy_is_not_read_as_rules(run, in_demo):
    run("hsi", "use", "demo-trout.json")
    rules = Path("rules/hsi-fitted.toml")
    rules.write_text(edited := rules.read_text(encoding="utf-8") + "# checked in May\n", encoding="utf-8")
    assert "is kept as" in run("hsi", "use", "demo-trout.json").err
    assert [path.read_text(encoding="utf-8") for path in Path("rules").glob("hsi-fitted before*")] == [edited]
    assert run("score", "example-cool", "--json").json[0]["scores"]["hsi"]["predicted"]


def test_results_are_not_attached_if_their_file_cannot_be_written(run, examples, monkeypatch):
    write_csv("counts.csv", {"site": "example-creek", "date": stored()[3].date, "taxon": "Baetidae", "count": "100"})
    before = stored()
    lock(monkeypatch, Path("a.csv"))
    run("hbi", "counts.csv", "--attach", "--update", "--out", "a.csv", status=1)
    assert stored() == before


def test_an_interruption_puts_back_what_was_removed_and_leaves_no_folder():
    Path("old.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), together():
        remove(Path("old.txt"))
        with replacing(Path("new/deep/a.txt"), make_folder=True) as draft:
            draft.write_text("new")
        raise KeyboardInterrupt
    assert [path.name for path in Path().iterdir()] == ["old.txt"]


def test_copies_made_within_one_second_are_all_kept():
    with listening(lambda notice: None):
        for text in "abcd":
            with replacing(Path("a.txt")) as draft:
                draft.write_text(text)
    assert sorted(files_in(".").values()) == [b"a", b"b", b"c", b"d"]


@pytest.mark.skipif(os.name != "nt", reason="only Windows keeps an open file from being replaced")
def test_a_file_that_is_really_open_elsewhere_stops_the_others():
    for name in ("legend.csv", "map.tif"):
        Path(name).write_text("old")
    with Path("map.tif").open(), pytest.raises(FileError, match="open in another program"), together():
        for name in ("legend.csv", "map.tif"):
            with replacing(Path(name)) as draft:
                draft.write_text("new")
    assert list(files_in(".").values()) == [b"old", b"old"]


def test_no_module_goes_round_the_guard():
    """Whatever writes, renames or removes a file is either the guard, or is named here with its reason."""
    allowed = {
        "overwrite.py",
        "store/backup.py",  # retires backups that another holds all of, and moves a damaged store aside
        "store/auto_backup.py",  # its own abandoned drafts
        "store/connection.py",  # the empty journal
        "store/copies.py",  # in a temporary folder
        "mbes/arrays.py",  # a new folder under a new id
        "store/unsaved.py",  # its own note
    }
    changing = {"write_text", "write_bytes", "savefig", "savetxt", "unlink", "rename", "copyfile", "copy2", "rmtree"}
    for path in (ROOT / "fieldkit").rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        calls = {n.func.attr for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Call) and hasattr(n.func, "attr")}
        if calls & changing and path.relative_to(ROOT / "fieldkit").as_posix() not in allowed:
            assert "replacing(" in text or "BytesIO" in text, path
            assert not calls & {"unlink", "rename", "rmtree"}, path


def test_a_python_caller_is_warned_of_a_kept_file(run, store):
    from fieldkit.reports.export import export_file

    run("import", "trout", write_csv("in.csv", COOL))
    with pytest.warns(UserWarning, match="is kept as"):
        export_file(store, Path("in.csv"))


def test_a_workbook_that_was_worked_in_is_kept_before_it_is_replaced(run, examples):
    run("template", "trout", "--out", "a.xlsx")
    before = Path("a.xlsx").read_bytes()
    assert "is kept as" in run("export", "a.xlsx").err
    assert "is kept as" not in run("export", "a.xlsx").err
    assert [path.read_bytes() for path in Path().glob("a before*.xlsx")] == [before]


def test_a_refused_report_leaves_no_copy(run, examples):
    run("template", "trout", "--out", "a.xlsx")
    for command in ("report", "export", "print"):
        run(command, "a.xlsx", "--date", "1999", status=1)
    assert [path.name for path in Path().glob("*.xlsx")] == ["a.xlsx"]

"""A sample project. Every survey in it is constructed: none was observed on a real river."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import as_file, files
from pathlib import Path

from fieldkit.demo.elm import add_qhei_season
from fieldkit.errors import FileError
from fieldkit.importers import import_file
from fieldkit.output import replacing
from fieldkit.reports.export import export_file
from fieldkit.reports.scores import NOT_OFFICIAL
from fieldkit.reports.terminal import Line, overview_lines
from fieldkit.reports.workbook import write_report
from fieldkit.scoring import Rulebook
from fieldkit.store import Store, open_store

_SOURCES = {"demo-rhs.csv": "rhs", "demo-rhs-details.csv": "rhs", "demo-qhei.csv": "qhei", "demo-trout.csv": "trout"}


@dataclass(frozen=True)
class Demo:
    store: Path
    files: list[Path]


def build_demo(folder: Path) -> Demo:
    """Build the store and write its workbooks. A second run keeps the store, with any edits, as it is."""
    path = folder / "fieldkit.db"
    if not path.exists():
        with replacing(path, make_folder=True) as draft:
            _fill(draft)
    report, data, worksheet = (folder / f"demo-{name}.xlsx" for name in ("report", "data", "rhs-worksheet"))
    with open_store(path) as store:
        if not _is_demo(store):
            raise FileError(f"{path} is not a demo store, so it is left alone. Give 'fieldkit demo' another folder.")
        write_report(store, report)
        export_file(store, data)
        export_file(store, worksheet, form="rhs", layout="rhs")
    return Demo(path, [report, data, worksheet])


def _fill(path: Path) -> None:
    with open_store(path, create=True) as store:
        add_qhei_season(store)  # first, so that the examples head the home screen
    for name, form in _SOURCES.items():
        with as_file(files(__name__) / name) as source:
            import_file(path, form, source, update=True)
    with open_store(path) as store:
        upland = store.survey("example-upland")
        keys = list(upland.form.fields)
        begun = {key: upland.answers[key] for key in keys[: keys.index("spot.7.flow")] if key in upland.answers}
        store.add(upland.form, begun | {"site": "example-draft", "date": "2026-06-16"}, origin="demo")


def _is_demo(store: Store) -> bool:
    return any(store.changes(entry.id)[0].origin == "demo" for entry in store.entries(deleted=True)[:1])


def tour_lines(demo: Demo) -> Iterator[Line]:
    yield 0, f"Built {demo.store} from constructed surveys. None is from a real river.", "bold"
    yield 0, "", ""
    with open_store(demo.store) as store:
        rulebook = Rulebook.beside(demo.store)
        examples = [entry.id for entry in store.entries() if (entry.site or "").startswith("example")]
        yield from overview_lines((survey, rulebook.score(survey)) for survey in store.surveys(examples))
        yield (
            0,
            f"It also holds {len(store.entries()) - len(examples)} QHEI surveys for 'fieldkit elm' to learn from.",
            "",
        )
    yield 0, NOT_OFFICIAL, ""
    yield 0, "", ""
    yield 0, "Open in Excel:", "bold"
    yield from ((2, str(file), "") for file in demo.files)
    yield 0, "Then try:", "bold"
    db = f'"{demo.store}"' if " " in str(demo.store) else demo.store
    for command in (
        "",
        " score example-lowland --explain",
        " edit example-draft",
        " iac fill example-draft",
        " elm train --out health.json",
    ):
        yield 2, f"fieldkit --db {db}{command}", ""

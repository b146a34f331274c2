"""A sample project. Every survey in it is constructed: none was observed on a real river."""

from collections.abc import Sequence
from importlib.resources import as_file, files
from pathlib import Path

from fieldkit.demo.catchment import BURN, FARM_STREAMS, TROUT_STREAMS, WATER, river_lines
from fieldkit.demo.pictures import photo_links, write_pictures
from fieldkit.demo.qhei import add_qhei_season
from fieldkit.demo.rivers import UNVISITED, add_main_rivers
from fieldkit.demo.trout import add_trout_season
from fieldkit.errors import FileError
from fieldkit.importers import import_file
from fieldkit.overwrite import replacing
from fieldkit.store import Store, open_store
from fieldkit.store.settings import change_settings
from fieldkit.writers.cells import write_csv

STORE, SITE_LIST, RIVER_LINES = "fieldkit.db", "demo-site-list.csv", "demo-rivers.geojson"

_SOURCES = {"demo-rhs.csv": "rhs", "demo-rhs-details.csv": "rhs", "demo-qhei.csv": "qhei", "demo-trout.csv": "trout"}
_HEADLINE = "hms-1998,hqa-1998"
# The river of each example, and its kilometres from the source.
_EXAMPLES_AT = {
    "example-upland": (WATER, 1.5),
    "example-lowland": (WATER, 39),
    "example-urban": (BURN, 22),
    "example-draft": (BURN, 1.2),
    "example-creek": (FARM_STREAMS[0], 13.2),
    "example-ditch": (FARM_STREAMS[1], 2.2),
    "example-headwater": (FARM_STREAMS[2], 0.3),
    "example-cool": (TROUT_STREAMS[2], 0.3),
    "example-slow": (TROUT_STREAMS[3], 13.2),
    "example-hurried": (TROUT_STREAMS[3], 0.3),
}


def build_store(folder: Path) -> Path:
    """Build the sample store. One that is there already is kept, with any edits; a real project is refused."""
    path, advice = folder / STORE, "Give 'fieldkit demo' another folder."
    if path.exists():
        with open_store(path) as store:
            if not any(store.changes(entry.id)[0].origin == "demo" for entry in store.entries(deleted=True)[:1]):
                raise FileError(f"{path} is not a demo store, so it is left alone. {advice}")
        return path
    # The tour switches a constructed model on, in a folder of rules that every store beside it would follow.
    if taken := [*folder.glob("*.db"), *folder.glob("rules")]:
        raise FileError(f"{taken[0]} belongs to another project, which the demo could disturb. {advice}")
    with replacing(path, make_folder=True) as draft:
        with open_store(draft, create=True) as store, store.transaction():
            add_trout_season(store)
            add_qhei_season(store)
            add_main_rivers(store)
            change_settings(store, {"headline": _HEADLINE})
        add_examples(draft)  # last, so that they head the home screen
        with open_store(draft) as store, store.transaction():
            _place_examples(store)
            for survey in store.surveys(entry.id for entry in store.entries("rhs")):
                write_pictures(survey, folder)
    return path


def _place_examples(store: Store) -> None:
    for survey in list(store.surveys(entry.id for entry in store.entries() if entry.site in _EXAMPLES_AT)):
        river, km = _EXAMPLES_AT[survey.answers["site"]]
        values = river.place(survey.form.name, km)
        if survey.form.name == "rhs" and survey.status != "draft":
            values |= photo_links(survey.answers)
        store.edit(survey, values, origin="demo")


def add_examples(path: Path) -> None:
    """Three surveys of each form, and a draft that stops at spot-check 7."""
    for name, form in _SOURCES.items():
        with as_file(files(__name__) / name) as source:
            import_file(path, form, source, update=True)
    with open_store(path) as store:
        upland = store.survey("example-upland")
        keys = list(upland.form.fields)
        begun = {key: upland.answers[key] for key in keys[: keys.index("spot.7.flow")] if key in upland.answers}
        store.add(upland.form, begun | {"site": "example-draft", "date": "2026-06-16"}, origin="demo")


def write_inputs(store_path: Path) -> None:
    """Files to try the commands on, beside the store: sites, rivers, counts, stations and a report template."""
    for name in ("demo-counts.csv", "demo-stations.csv", "demo-report.toml"):
        with replacing(store_path.with_name(name), "demo") as draft:
            draft.write_bytes((files(__name__) / name).read_bytes())
    with replacing(store_path.with_name(RIVER_LINES), "demo") as draft:
        draft.write_text(river_lines(), encoding="utf-8")
    unvisited = [UNVISITED, WATER.name, WATER.place("rhs", 41.2)["position.spot6"]]
    sites: dict[str | None, Sequence[str | None]] = {UNVISITED: unvisited}
    with open_store(store_path) as store:
        for survey in store.surveys():
            position = survey.answers.get("position") or survey.answers.get("position.spot6")
            sites[survey.site] = [survey.site, survey.answers.get("river"), position]
    sites.pop(None, None)
    write_csv(store_path.with_name(SITE_LIST), [["name", "river", "position"], *sites.values()], "demo")

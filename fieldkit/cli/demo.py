"""`fieldkit demo`: a tour that runs the real commands on a sample project, and says what each one did."""

import io
import json
import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fieldkit.notices import listening
from fieldkit.shell.options import Json
from fieldkit.shell.printing import print_json, print_text, progress, say
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

if TYPE_CHECKING:
    from fieldkit.writers.results import ResultTable
    from fieldkit.writers.text import Line

app = typer.Typer()

Run = Callable[[str], Any]  # runs a command, and gives its JSON

_TO_OPEN = {
    "demo-report.pdf": "the report on the two main rivers, with a page for each site",
    "demo-report.xlsx": "the workbook of every survey: findings, charts and working",
    "demo-rhs-worksheet.xlsx": "the RHS worksheet",
    "demo-data.xlsx": "every answer, as import reads it",
    "demo-template.xlsx": "a blank workbook with drop-down lists",
    "demo-trout-limits.xlsx": "what limits each trout reach",
    "demo-trout-map.png": "habitat suitability, site by site",
    "demo-seabed.png": "the seabed map",
    "demo-seabed.tif": "the same, for QGIS",
    "demo-sites.geojson": "the sites and their scores, for QGIS",
}
_TO_TRY = {
    "fieldkit": "the home screen",
    "fieldkit edit example-draft": "finish a survey; ? shows the keys",
    "fieldkit score example-lowland --explain": "where every point came from",
    "fieldkit compare burn-04": "what has changed at one site",
    "fieldkit --help": "every command",
}


@app.command()
def demo(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to build it.")] = Path("fieldkit-demo"),
    as_json: Json = False,
) -> None:
    """Tour all of fieldkit on a constructed sample project.

    Example: fieldkit demo
    """
    from fieldkit.demo import STORE, build_store, write_inputs

    def show(*lines: "Line | ResultTable") -> None:
        if not as_json:
            print_text(lines)

    def run(command: str) -> Any:
        show(aside(f"> fieldkit {command}", indent=2))
        if as_json:
            say(f"fieldkit {command}")
        notices: list[str] = []
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()), listening(notices.append):
            context.find_root().command.main(["--db", STORE, *shlex.split(command), "--json"], standalone_mode=False)
        for notice in notices:
            say(notice)
        return json.loads(out.getvalue())

    with progress("Building the sample project"):
        store = build_store(folder)
        write_inputs(store)
    show(strong(f"{store} holds constructed surveys. None is from a real river."))
    with chdir(folder):
        for title, stop in _TOUR.items():
            show(BLANK, heading(title))
            for line in stop(run):
                show(line)
    if as_json:
        print_json({"store": str(store), "files": [str(folder / name) for name in _TO_OPEN], "constructed": True})
    else:
        print_text(_ending(folder))


def _scores(run: Run) -> Iterator["Line | ResultTable"]:
    from fieldkit.demo import SITE_LIST
    from fieldkit.scoring.wording import NOT_OFFICIAL
    from fieldkit.writers.results import ResultTable

    run(f"sites import {SITE_LIST}")
    rows = []
    for survey in run("score"):
        scores = [
            (name, score) for name, score in survey["scores"].items() if not (score["estimate"] or score["predicted"])
        ]
        said = [f"{name} {_figure(score['value'])}" for name, score in scores if score["value"] is not None]
        if (survey["site"] or "").startswith("example"):
            rows.append([survey["site"], survey["form"], ", ".join(said) or "withheld: it has gaps"])
    yield ResultTable.of_text("Scores", ["site", "form", "scores"], rows)
    yield Line(NOT_OFFICIAL, indent=2)


def _figure(value: float | str) -> str:
    return value if isinstance(value, str) else f"{round(value, 3):g}"


def _inference(run: Run) -> Iterator[Line]:
    from fieldkit.demo.rivers import SMUDGED

    suggestions = run(f"iac fill {SMUDGED} --accept")[0]["suggestions"]
    for key, each in suggestions.items():
        yield Line(f"{key} = {each['value']}, with confidence {each['confidence']:.2f}", indent=2)
    yield Line("Those are stored, and marked as inferred." if suggestions else "It has no gaps left.", indent=2)


def _findings(run: Run) -> Iterator[Line]:
    name = "hms-1998"
    ranked = run(f"rank --by {name}")
    for site in ranked[:3]:
        causes = ", ".join(f"{each['name']} {each['points']:g}" for each in site["pressures"][:3])
        yield Line(f"{site['site']}: HMS {site['value']:g}, from {causes}.", indent=2)
    worst = ranked[0]
    for best in run(f"what-if {shlex.quote(worst['site'])}")["measures"][:1]:
        yield Line(f"{best['title']}: the HMS would fall from {worst['value']:g} to {best['after'][name]:g}.", indent=2)
    changes = {trend["site"]: trend["visits"][-1]["changes"][name] for trend in run(f"trend --by {name}")}
    moved = [site for site, change in changes.items() if change["change"] and change["pressures"]]
    for site in sorted(moved, key=lambda site: -abs(changes[site]["change"]))[:3]:
        change = changes[site]
        figures = f"HMS {change['before']:g} to {change['after']:g}"
        cause = f"{change['pressures'][0]['name']} {change['pressures'][0]['points']:+g}"
        yield Line(f"{site} is {change['direction']} than at its last visit: {figures}, {cause}.", indent=2)


def _health(run: Run) -> Iterator[Line]:
    samples = run("hbi demo-counts.csv")["samples"]
    indices = ", ".join(f"{each['site'].removeprefix('example-')} {each['hbi']:.2f}" for each in samples)
    yield Line(f"Measured biotic index, where lower is better: {indices}.", indent=2)
    errors = run("elm train --out demo-health.json")["targets"]["hbi"]["errors"]
    run("elm use demo-health.json")
    rmse = ", ".join(f"{name} {each['rmse']:.2f}" for name, each in errors.items())
    yield Line(f"Held-out RMSE of HBI: {rmse}.", indent=2)


def _habitat(run: Run) -> Iterator[Line]:
    methods = run("hsi train --out demo-trout.json")["methods"]
    auc = ", ".join(f"{name} {each['mean']['auc']:.2f}" for name, each in methods.items())
    yield Line(f"Held-out AUC: {auc}.", indent=2)
    reaches = run("hsi score --model demo-trout.json --report demo-trout-limits.xlsx --figure demo-trout-map.png")
    limits = Counter(name for reach in reaches for name in reach["hsi_limiting"]).most_common(2)
    yield Line(f"Most often limiting: {'; '.join(f'{name}, at {count} reaches' for name, count in limits)}.", indent=2)


def _seabed(run: Run) -> Iterator[Line]:
    from fieldkit.demo.seabed import CRS, write_bay

    write_bay(Path("demo-bay.xyz"), Path("demo-camera.csv"))
    run(f"mbes import demo-bay.xyz --name demo-bay --crs {CRS} --z down")
    trained = run("mbes train demo-bay --stations demo-camera.csv --block 50 --repeats 3 --out demo-bay.json")
    yield Line(
        f"Held-out balanced accuracy: {trained['balanced_accuracy']:.2f}. Real seabeds are far harder.", indent=2
    )
    areas = run("mbes classify demo-bay --model demo-bay.json --out demo-seabed.tif --figure demo-seabed.png")["areas"]
    shares = ", ".join(f"{area['name']} {area['percent']:.0f}%" for area in areas)
    yield Line(f"The bay is {shares}.", indent=2)


def _reports(run: Run) -> Iterator[Line]:
    run('report demo-report.pdf --template demo-report.toml --river "Constructed Water,Constructed Burn"')
    surveys = run("report demo-report.xlsx --template demo-report.toml")["surveys"]
    run("export demo-data.xlsx")
    run("export demo-rhs-worksheet.xlsx --form rhs --layout rhs")
    run("export demo-sites.geojson")
    run("template rhs --out demo-template.xlsx")
    yield Line(f"The workbook has {', '.join(f'{count} {form}' for form, count in surveys.items())} surveys.", indent=2)


_TOUR: dict[str, Callable[[Run], Iterator["Line | ResultTable"]]] = {
    "1. Score the three forms": _scores,
    "2. Infer what a smudged sheet said (IAC)": _inference,
    "3. Find the worst reaches, what would mend them, and what has changed": _findings,
    "4. Predict stream health (ELM)": _health,
    "5. Fit trout habitat (HSI)": _habitat,
    "6. Map a seabed (MBES; the first run compiles its kernels)": _seabed,
    "7. Write the reports": _reports,
}


def _ending(folder: Path) -> Iterator[Line]:
    yield BLANK
    yield strong(f"Open these, in {folder.resolve()}")
    yield from (Line(f"{name:25}{holds}", indent=2) for name, holds in _TO_OPEN.items())
    yield strong("Then try:")
    if folder.resolve() != Path.cwd():
        yield Line(f'cd "{folder}"' if " " in str(folder) else f"cd {folder}", indent=2)
    yield from (Line(f"{command:42}{does}", indent=2) for command, does in _TO_TRY.items())

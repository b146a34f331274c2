"""Commands that write the surveys out: data, reports, forms to print, and blanks to fill in."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fieldkit.cli.filters import Chosen, with_filters
from fieldkit.errors import FileError
from fieldkit.overwrite import check_outputs
from fieldkit.shell import completion
from fieldkit.shell.options import Db, Json, Rules, SurveyNames, With, rulebook_for
from fieldkit.shell.printing import done, progress, say
from fieldkit.shell.stores import store_path
from fieldkit.writers.endings import DOCUMENTS, GIS_POINTS, REPORTS, check_ending, has_ending

if TYPE_CHECKING:
    from fieldkit.reports.template import Template

app = typer.Typer()

Workbook = Annotated[Path, typer.Argument(metavar="FILE.xlsx", help="The workbook to write.")]
TemplateFile = Annotated[
    Path | None,
    typer.Option("--template", metavar="FILE", help="Title, logo and sections. Default: report.toml beside the store."),
]


def _template(own: Path | None, store: Path) -> "Template":
    from fieldkit.reports.template import load_template, template_beside

    return load_template(own) if own else template_beside(store)


def _written(file: Path, counts: Mapping[str, int], as_json: bool, notes: Iterable[str] = ()) -> None:
    for note in notes:
        say(note)
    held = ", ".join(f"{count:,} {form}" for form, count in counts.items())
    done(f"Wrote {file}: {held}.", as_json, file=str(file), surveys=counts)


def _by_form(chosen: Chosen, ids: Iterable[str]) -> dict[str, int]:
    forms = {entry.id: entry.form for entry in chosen.store.entries()}
    return Counter(forms[id_] for id_ in ids)


@app.command()
@with_filters
def export(
    chosen: Chosen,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Ends in .csv (UTF-8), .xlsx, .gpkg, .kml or .geojson.")],
    layout: Annotated[
        Literal["table", "rhs", "fish"],
        typer.Option(help="table: a survey in each row. rhs: one in each column. fish: a fish in each row."),
    ] = "table",
    also: With = "",
    rules: Rules = None,
    as_json: Json = False,
) -> None:
    """Write data that 'import' reads back, or sites for a GIS.

    Example: fieldkit export season.xlsx --layout rhs
    """
    from fieldkit.reports.export import EXPORTS, export_file
    from fieldkit.reports.site_points import write_site_points
    from fieldkit.survey.wording import counted, some_of

    store = chosen.store
    check_ending(file, (*EXPORTS, *GIS_POINTS))
    if layout != "table" and not has_ending(file, EXPORTS):
        raise typer.BadParameter(
            f"A {file.suffix} file has a point for each survey, and no other layout."
            f" Leave out --layout {layout}, or write .csv or .xlsx."
        )
    ids, rulebook = chosen.filter.ids(store), rulebook_for(store.path, rules, also)
    check_outputs([file], [store.path])
    notes, counts = [], _by_form(chosen, ids)
    if has_ending(file, EXPORTS):
        with progress("Exporting") as step:
            counts = export_file(
                store,
                file,
                ids=ids,
                layout=layout,
                rulebook=rulebook,
                progress=step,
            )
    elif unplaced := write_site_points(store, file, ids, rulebook):
        notes.append(
            f"No position, so no point on the map, for {counted(len(unplaced), 'survey')}: {some_of(unplaced, 3)}."
        )
    _written(file, counts, as_json, notes)


@app.command()
@with_filters
def report(
    chosen: Chosen,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Ends in .pdf, to read; or .xlsx, with all the data.")],
    printable: Annotated[
        bool | None,
        typer.Option("--printable/--no-printable", help="In a workbook, a form to print for each survey."),
    ] = None,
    template: TemplateFile = None,
    also: With = "",
    rules: Rules = None,
    as_json: Json = False,
) -> None:
    """Write the report for a client, as a PDF or a workbook.

    Example: fieldkit report season.pdf --date 2026 --status complete,approved
    """
    from fieldkit.reports.client import write_report
    from fieldkit.reports.pdf import write_pdf

    store = chosen.store
    check_ending(file, REPORTS)
    is_pdf = has_ending(file, DOCUMENTS)
    if is_pdf and printable:
        raise typer.BadParameter("Forms to print go in a workbook. Leave out --printable, or write .xlsx.")
    ids, rulebook = chosen.filter.ids(store), rulebook_for(store.path, rules, also)
    layout = _template(template, store.path)
    check_outputs([file], [store.path])
    write = write_pdf if is_pdf else partial(write_report, printable=printable)
    with progress("Writing the report") as step:
        written = write(
            store, file, ids=ids, chosen_by=str(chosen.filter), rulebook=rulebook, template=layout, progress=step
        )
    _written(file, written.surveys, as_json, written.notes)


@app.command("print")
@with_filters
def print_(
    chosen: Chosen,
    file: Workbook,
    names: SurveyNames = None,
    template: TemplateFile = None,
    also: With = "",
    rules: Rules = None,
    as_json: Json = False,
) -> None:
    """Write surveys as forms to print, a sheet each.

    Example: fieldkit print upland.xlsx example-upland
    """
    from fieldkit.reports.paper import write_forms

    store = chosen.store
    ids, rulebook = chosen.filter.ids(store, names or ()), rulebook_for(store.path, rules, also)
    layout = _template(template, store.path)
    check_outputs([file], [store.path])
    with progress("Laying out forms") as step:
        write_forms(store, file, ids, rulebook, layout, step)
    _written(file, _by_form(chosen, ids), as_json)


@app.command("template")
def template_(
    context: typer.Context,
    name: Annotated[
        str | None,
        typer.Argument(metavar="FORM", help="rhs, qhei, trout, or your own.", autocompletion=completion.forms),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: FORM-template.xlsx, or FORM-blank-form.xlsx.")
    ] = None,
    printable: Annotated[bool, typer.Option("--printable", help="A blank form to print, for a wet day.")] = False,
    for_report: Annotated[
        bool, typer.Option("--for-report", help="Instead, copy the report's template beside the store, to edit.")
    ] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Write a blank workbook to fill in, or a form to print.

    Example: fieldkit template rhs --out for-colleagues.xlsx
    """
    from fieldkit.reports.blank import write_blank_workbook
    from fieldkit.reports.paper import write_blank_form
    from fieldkit.reports.template import copy_template
    from fieldkit.store import project
    from fieldkit.store.forms import find_form_at
    from fieldkit.store.project_folder import TEMPLATE

    if bool(name) == for_report:
        raise typer.BadParameter("Give a FORM, such as rhs; or else --for-report.")
    path = store_path(context, db)
    form = find_form_at(name, path) if name else None
    out = out or (
        Path(f"{form.name}-{'blank-form' if printable else 'template'}.xlsx") if form else path.parent / TEMPLATE
    )
    if out.resolve() == (path.parent / TEMPLATE).resolve() and (project.catch_up_at(path) / TEMPLATE).exists():
        raise FileError(f"{out} is this project's template. Edit it, or choose another name with --out.")
    if form is None:
        copy_template(out)
        advice = "Edit its title, logo and sections."
    elif printable:
        write_blank_form(form, out, _template(None, path))
        advice = "Print its first sheet for each site, and the second once."
    else:
        write_blank_workbook(form, out)
        advice = f"Once it is filled in: fieldkit import {name} {out}"
    done(f"Wrote {out}. {advice}", as_json, file=str(out))

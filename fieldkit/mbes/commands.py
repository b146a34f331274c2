"""The `mbes` commands that bring soundings in and describe them. Those that make maps are in `map_commands`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from fieldkit.mbes import map_commands, options
from fieldkit.mbes.choices import Direction
from fieldkit.shell.options import Db, DecimalComma, Json, listed, matching_files
from fieldkit.shell.printing import print_json, print_json_list, print_text, progress, say
from fieldkit.shell.stores import existing_store, store_path
from fieldkit.writers.text import aside

app = typer.Typer(
    help="Map the seabed's substrate from multibeam soundings.\n\nExample: fieldkit mbes cluster bay --out clusters.tif"
)


@app.command("import")
def import_(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="XYZ text, GeoTIFF, ESRI ASCII, BAG, LAS or LAZ.", callback=matching_files
        ),
    ],
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="What to call the survey.")],
    crs: Annotated[
        str | None, typer.Option("--crs", metavar="CRS", help="Such as EPSG:32619, or local. Default: the file's.")
    ] = None,
    z: Annotated[Direction | None, typer.Option(help="Which way z is positive: down for depths.")] = None,
    z_units: Annotated[
        str | None, typer.Option(metavar="UNIT", help="m, cm, ft, us-ft, fathom... Default: the file's.")
    ] = None,
    xy_units: Annotated[
        str | None, typer.Option(metavar="UNIT", help="Default: the headings', else those of the CRS.")
    ] = None,
    datum: Annotated[
        str | None, typer.Option(metavar="NAME", help="The vertical datum of files that state none.")
    ] = None,
    band: Annotated[str | None, typer.Option(metavar="NAME", help="A raster's, by name or number.")] = None,
    columns: Annotated[str | None, typer.Option(metavar="X,Y,Z", help="A text file's, by name or number.")] = None,
    swap_xy: Annotated[bool, typer.Option("--swap-xy", help="Northing or latitude comes first.")] = False,
    x_is: Annotated[
        Literal["easting", "northing"] | None, typer.Option(help="What a column headed X is, as on Poland's grid.")
    ] = None,
    drop_strays: Annotated[bool, typer.Option("--drop-strays", help="Leave out soundings far from the rest.")] = False,
    grid: Annotated[float | None, options.length_option("--grid", "Keep the median z in cells of this size.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace the soundings that have this name.")] = False,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Import one or more files of soundings as one survey.

    Example: fieldkit mbes import bay.xyz --name bay --crs EPSG:32619 --z down
    """
    from fieldkit.mbes.outputs.catalogue import survey_facts, survey_lines
    from fieldkit.mbes.readers.common import SoundingOptions
    from fieldkit.mbes.readers.report import reading_lines
    from fieldkit.mbes.surveys import import_soundings

    reading = SoundingOptions(
        crs=crs,
        z=z.value if z else None,
        z_units=z_units,
        xy_units=xy_units,
        datum=datum,
        band=band,
        x_is=x_is,
        columns=tuple(listed(columns)),
        decimal_comma=decimal_comma,
        swap_xy=swap_xy,
        drop_strays=drop_strays,
        grid_m=grid,
    )
    with progress("Reading soundings"):
        imported = import_soundings(store_path(context, db), files, name, reading, replace=replace)
    survey = imported.survey
    lines = [*reading_lines(imported.columns, imported.unusual), *survey_lines(survey)]
    options.finish(survey_facts(survey) | imported.facts, lines, [], as_json)
    if as_json:
        for note in (*survey.notes, *imported.unusual):
            say(note)
    if not imported.changed:
        say("These soundings are already held, so nothing changed.")


@app.command("list")
def list_(context: typer.Context, db: Db = None, as_json: Json = False) -> None:
    """List the sounding surveys.

    Example: fieldkit mbes list
    """
    from fieldkit.mbes.outputs.catalogue import catalogue_table, survey_facts
    from fieldkit.store.soundings import catalogue

    with existing_store(context, db) as store:
        surveys = catalogue(store)
    if as_json:
        print_json_list(map(survey_facts, surveys))
    elif surveys:
        print_text([catalogue_table(surveys)])
    else:
        say("No soundings. Bring some in with 'fieldkit mbes import'.")


@app.command()
def info(context: typer.Context, name: options.Name, db: Db = None, as_json: Json = False) -> None:
    """Show a survey's CRS, depth sign, spacing and extent.

    Example: fieldkit mbes info bay
    """
    from fieldkit.mbes.outputs.catalogue import survey_facts, survey_lines
    from fieldkit.store.soundings import find, folder_of

    with existing_store(context, db) as store:
        survey = find(store, name)
        folder = folder_of(store, survey.id)
    if as_json:
        print_json(survey_facts(survey) | {"folder": str(folder)})
    else:
        missing = "" if folder.is_dir() else ", which is missing"
        print_text([*survey_lines(survey), aside(f"Held in {folder}{missing}.", indent=2)])


@app.command()
def features(
    context: typer.Context,
    name: options.Name,
    out: Annotated[Path, options.file_option("A line for each sounding (.csv), or a band for each feature (.tif).")],
    radius: options.Radii = None,
    extras: Annotated[bool, typer.Option("--extras", help="Add roughness, slope and offset.")] = False,
    threads: options.Threads = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Work out the 16 shape features round every sounding.

    Example: fieldkit mbes features bay --radius 10 --out features.csv
    """
    from fieldkit.mbes.outputs.files import save_features
    from fieldkit.mbes.outputs.report import features_json
    from fieldkit.mbes.outputs.tables import feature_count_table
    from fieldkit.mbes.surveys import open_seabed

    radii = options.radii_of(radius)
    seabed = open_seabed(store_path(context, db), name)
    found = save_features(out, seabed, radii, extras=extras, threads=threads, progress=progress)
    options.finish(features_json(found), [feature_count_table(found)], [out], as_json)


app.add_typer(map_commands.app)

"""The `mbes` commands that bring soundings in and describe them. Those that make maps are in `mbes_maps`."""

from pathlib import Path
from typing import Annotated

import typer

from fieldkit.mbes import map_commands as mbes_maps
from fieldkit.mbes import options as shared
from fieldkit.shell.options import Db, DecimalComma, Json, listed, matching_files
from fieldkit.shell.printing import print_json, print_json_list, print_text, progress, say
from fieldkit.shell.stores import existing_store, store_path
from fieldkit.writers.text import Line, aside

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
    z: Annotated[shared.Direction | None, typer.Option(help="Which way z is positive: down for depths.")] = None,
    z_units: Annotated[shared.Units | None, typer.Option(help="Default: the file's, else those of the CRS.")] = None,
    columns: Annotated[str | None, typer.Option(metavar="X,Y,Z", help="A text file's, by name or number.")] = None,
    swap_xy: Annotated[bool, typer.Option("--swap-xy", help="Northing or latitude comes first.")] = False,
    drop_strays: Annotated[bool, typer.Option("--drop-strays", help="Leave out soundings far from the rest.")] = False,
    grid: Annotated[float | None, shared.length_option("--grid", "Keep the median z in cells of this size.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace the soundings that have this name.")] = False,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Import one or more files of soundings as one survey.

    Example: fieldkit mbes import bay.xyz --name bay --crs EPSG:32619 --z down
    """
    from fieldkit.mbes.outputs.report import survey_json, survey_lines
    from fieldkit.mbes.readers.source import SoundingOptions
    from fieldkit.mbes.surveys import import_soundings

    options = SoundingOptions(
        crs, z and z.value, z_units and z_units.value, tuple(listed(columns)), decimal_comma, swap_xy, drop_strays, grid
    )
    with progress("Reading soundings"):
        survey, changed = import_soundings(store_path(context, db), files, name, options, replace=replace)
    shared.finish(survey_json(survey) | {"changed": changed}, survey_lines(survey), [], as_json)
    for note in survey.notes if as_json else ():
        say(note)
    if not changed:
        say("These soundings are already held, so nothing changed.")


@app.command("list")
def list_(context: typer.Context, db: Db = None, as_json: Json = False) -> None:
    """List the sounding surveys.

    Example: fieldkit mbes list
    """
    from fieldkit.mbes.outputs.report import catalogue_lines, survey_json
    from fieldkit.store.soundings import catalogue

    with existing_store(context, db) as store:
        surveys = catalogue(store)
    if as_json:
        print_json_list(map(survey_json, surveys))
    elif surveys:
        print_text(catalogue_lines(surveys))
    else:
        say("No soundings. Bring some in with 'fieldkit mbes import'.")


@app.command()
def info(context: typer.Context, name: shared.Name, db: Db = None, as_json: Json = False) -> None:
    """Show a survey's CRS, depth sign, spacing and extent.

    Example: fieldkit mbes info bay
    """
    from fieldkit.mbes.outputs.report import survey_json, survey_lines
    from fieldkit.store.soundings import find, folder_of

    with existing_store(context, db) as store:
        survey = find(store, name)
        folder = folder_of(store, survey.id)
    if as_json:
        print_json(survey_json(survey) | {"folder": str(folder)})
    else:
        print_text(
            [
                *survey_lines(survey),
                aside(f"Held in {folder}{'' if folder.is_dir() else ', which is missing'}.", indent=2),
            ]
        )


@app.command()
def features(
    context: typer.Context,
    name: shared.Name,
    out: Annotated[Path, shared.file_option("A line for each sounding (.csv), or a band for each feature (.tif).")],
    radius: shared.Radii = None,
    extras: Annotated[bool, typer.Option("--extras", help="Add roughness, slope and offset.")] = False,
    threads: shared.Threads = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Work out the 16 shape features round every sounding.

    Example: fieldkit mbes features bay --radius 10 --out features.csv
    """
    import numpy as np

    from fieldkit.mbes.arithmetic.eigen import FEATURES
    from fieldkit.mbes.arithmetic.features import EXTRAS, choose_radii, feature_table
    from fieldkit.mbes.outputs.points import feature_headings, write_feature_points
    from fieldkit.mbes.outputs.rasters import write_feature_raster
    from fieldkit.mbes.surveys import open_seabed

    asked, seabed = shared.radii_of(radius), open_seabed(store_path(context, db), name)
    shared.check_outputs({"out": out}, seabed.survey.files, out=shared.FEATURE_FILES, map_=False)
    radii, raster = choose_radii(seabed.soundings, asked), shared.is_raster(out)
    names = [*(() if raster else ("n",)), *FEATURES, *(EXTRAS if extras else ())]
    with progress("Working out features") as advance:
        table = feature_table(seabed.soundings, radii, names, np.float32 if raster else np.float64, threads, advance)
    with progress("Writing") as advance:
        if raster:
            write_feature_raster(out, seabed, feature_headings(names, radii), table)
        else:
            write_feature_points(out, seabed, feature_headings(names, radii), table, advance)
    lacking = [int(np.isnan(sums).sum()) for sums in table.T[names.index("sum") :: len(names)]]
    lines = [
        Line(f"Radius {r:.6g} m: {len(table) - n:,} soundings have features; {n:,} lack the neighbours.")
        for r, n in zip(radii, lacking, strict=True)
    ]
    shared.finish({"soundings": len(table), "radii_m": radii, "without_features": lacking}, lines, [out], as_json)


app.add_typer(mbes_maps.app)

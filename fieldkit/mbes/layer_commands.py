"""The `mbes layer` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fieldkit.mbes import options
from fieldkit.shell.options import Db, Json, input_file
from fieldkit.shell.printing import print_json, print_text, progress, say
from fieldkit.shell.stores import store_path

app = typer.Typer()


@app.command()
def layer(
    context: typer.Context,
    name: options.Name,
    as_: Annotated[str, typer.Option("--as", metavar="LAYER", help="What to call the layer, such as backscatter.")],
    file: Annotated[Path | None, input_file("GeoTIFF, ESRI ASCII or BAG, on any grid and in any CRS.")] = None,
    band: Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: the one so named, else 1.")] = None,
    crs: Annotated[str | None, typer.Option("--crs", metavar="CRS", help="The raster's. Default: the file's.")] = None,
    no_data: Annotated[float | None, typer.Option(metavar="VALUE", help="Another value that marks a gap.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace the layer that has this name.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take the layer away. Give no FILE.")] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Add backscatter or another raster to a survey's predictors.

    Example: fieldkit mbes layer bay mosaic.tif --as backscatter
    """
    from fieldkit.mbes import api
    from fieldkit.mbes.outputs.catalogue import layer_lines

    if remove == bool(file):
        raise typer.BadParameter("Give the raster's FILE, or else --remove.")
    with progress("Reading the layer"):
        facts: dict[Any, Any] = api.layer(
            store_path(context, db),
            name,
            file,
            as_,
            band=band,
            crs=crs,
            no_data=no_data,
            replace=replace,
            remove=remove,
        ).to_dict()
    if as_json:
        print_json(facts)
    elif not remove:
        print_text(layer_lines(facts))
    if remove:
        say(f"Removed the layer {facts['layer']} from {facts['name']}.")
    elif facts["changed"]:
        say("Models that you train from now on will use it.")
    else:
        say("This layer is already held, so nothing changed.")

"""`fieldkit fish`. It is here, and not in its method's package, since it takes the filters."""

from pathlib import Path
from typing import Annotated

import typer

from fieldkit.cli.filters import Chosen, with_filters
from fieldkit.scoring.removal import Estimator, IntervalName, MethodName
from fieldkit.shell.options import Json, PictureFormat, SurveyNames, listed
from fieldkit.shell.printing import print_json_list, print_text, progress, say

app = typer.Typer()


@app.command()
@with_filters
def fish(
    chosen: Chosen,
    names: SurveyNames = None,
    species: Annotated[str, typer.Option(metavar="NAMES", help="Only these species, by any of their names.")] = "",
    method: Annotated[
        MethodName, typer.Option(case_sensitive=False, help="seber-lecren is for two passes.")
    ] = "carle-strub",
    interval: Annotated[
        IntervalName, typer.Option(help="normal is the papers' 1.96 standard errors, too narrow for small catches.")
    ] = "likelihood",
    allow_rising: Annotated[
        bool, typer.Option("--allow-rising", help="Give Carle-Strub's figure even where the catches do not fall.")
    ] = False,
    juvenile_cm: Annotated[
        float | None,
        typer.Option(metavar="CM", help="Where the size classes part. Default: the project's setting, else 15."),
    ] = None,
    lengths: Annotated[
        bool | None,
        typer.Option("--lengths/--no-lengths", help="Draw length frequencies here. Default: for a single visit."),
    ] = None,
    plots: Annotated[Path | None, typer.Option(metavar="DIR", help="Write length-frequency plots here.")] = None,
    picture_format: PictureFormat = "png",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results as CSV or XLSX.")] = None,
    as_json: Json = False,
) -> None:
    """Fish numbers, density, biomass and condition.

    Example: fieldkit fish trout-01 --plots lengths
    """
    from fieldkit.fish.populations import take_census
    from fieldkit.fish.report import census_lines, left_out
    from fieldkit.fish.saving import save_census
    from fieldkit.fish.tables import census_json
    from fieldkit.survey.wording import counted

    store = chosen.store
    ids = [entry.id for entry in chosen.filter.entries(store, names or ())]
    estimator = Estimator(method, interval, allow_rising)
    with progress("Counting the fish"):
        census = take_census(store, ids, estimator, species=listed(species), juvenile_cm=juvenile_cm)
        pictures = save_census(census, out, plots, picture_format, store.path)
    if as_json:
        print_json_list(census_json(census))
    else:
        print_text(census_lines(census, lengths=len(census.visits) == 1 if lengths is None else lengths))
    if sentence := left_out(census):
        say(sentence)
    elif not census.visits:
        say("None of these surveys has a catch. Key one with 'fieldkit new trout', or use 'fieldkit import trout'.")
    if out:
        say(f"Wrote {out}.")
    if plots:
        say(f"Wrote {counted(len(pictures), 'plot')} in {plots}." if pictures else "No plots: no fish was measured.")

"""The files of a census."""

from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.fish.populations import Census
from fieldkit.fish.tables import entries, population_table
from fieldkit.overwrite import check_outputs, together
from fieldkit.writers.endings import PICTURES, has_ending


def save_census(census: Census, out: Path | None, plots: Path | None, picture_format: str, source: Path) -> list[Path]:
    """Write the table and the plots, whichever are named, and return the plots' paths."""
    if plots and has_ending(plots, PICTURES):
        example = f"--plots {plots.with_suffix('')} --format {plots.suffix[1:].lower()}"
        raise FileError(f"There is a plot for each visit and species, so name a folder for them: {example}")
    check_outputs([out], [source])
    with together():
        if out:
            from fieldkit.writers.tables import write_table

            write_table(out, population_table(entries(census, sizes=True)))
        if plots:
            from fieldkit.fish.plots import save_length_plots

            return save_length_plots(census, plots, picture_format)
    return []

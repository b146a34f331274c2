"""Choosing the predictors of a model, and finding their values at a survey's soundings."""

from collections.abc import Callable, Sequence

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.mbes import arrays
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.features import choose_radii
from fieldkit.mbes.arithmetic.predictors import Predictors
from fieldkit.mbes.arithmetic.terrain import all_terrain, choose_bpi, terrain_at
from fieldkit.mbes.choices import GROUPS
from fieldkit.mbes.surveys import Seabed
from fieldkit.notices import notify
from fieldkit.survey.wording import counted, folded, quoted, some_of

FEWEST_STATIONS_ON_LAYER = 5


def layer_values(seabed: Seabed, names: Sequence[str]) -> list[Array]:
    """For each of these layers, a row of its measures for each sounding."""
    survey, found = seabed.survey, []
    for name in names:
        if not (layer := survey.layer(name)):
            held = f" It has {some_of([each.name for each in survey.layers])}." if survey.layers else ""
            raise ModelError(
                f"The model needs the layer {quoted(name)}, which {quoted(survey.name)} lacks.{held} Add it with"
                f" 'fieldkit mbes layer', or train a model without it by naming the others in --predictors."
            )
        found.append(arrays.load_layer(seabed.store_path, survey, layer))
    return found


def choose_predictors(
    seabed: Seabed, asked: Sequence[str], radii_m: Sequence[float], bpi_m: Sequence[float], at_stations: Array
) -> Predictors:
    """Those asked for, or else all. `at_stations` is the sounding at each station, which a layer must cover."""
    known = [*GROUPS, *(layer.name for layer in seabed.survey.layers)]
    wanted = {folded(name) for name in asked}
    takes_all = wanted <= {"all"}
    if not takes_all and not wanted <= set(map(folded, known)):
        raise ModelError(f"Give --predictors all, or some of {', '.join(known)}.")
    chosen = [name for name in known if takes_all or folded(name) in wanted]
    groups, layers = [name for name in chosen if name in GROUPS], []
    for name in chosen[len(groups) :]:
        [values] = layer_values(seabed, [name])
        covered = int(np.count_nonzero(~np.isnan(values[at_stations, 0])))
        if covered >= min(FEWEST_STATIONS_ON_LAYER, len(at_stations)):
            layers.append(name)
            continue
        fault = f"The layer {quoted(name)} covers {counted(covered, 'station')}, too few to learn from"
        if not takes_all:
            raise ModelError(f"{fault}. Leave it out of --predictors.")
        notify(f"{fault}, so it is left out.")
    bpi = choose_bpi(seabed.soundings, bpi_m) if "terrain" in groups else ()
    return Predictors(choose_radii(seabed.soundings, radii_m), tuple(groups), bpi, tuple(layers))


def rows_at(
    seabed: Seabed, predictors: Predictors, numbers: Array, features: Array, z: Array, threads: int | None
) -> Array:
    """The predictors of a few soundings, whose shape features are known."""
    terrain = terrain_at(seabed.soundings, numbers, predictors.bpi_m, threads) if predictors.bpi_m else None
    return predictors.rows(features, z, terrain, [each[numbers] for each in layer_values(seabed, predictors.layers)])


def rows_everywhere(
    seabed: Seabed, predictors: Predictors, threads: int | None
) -> Callable[[Array, Array, Array], Array]:
    """A function that gives the predictors of any soundings, from their numbers, shape features and z."""
    layers = layer_values(seabed, predictors.layers)
    terrain = None
    if predictors.bpi_m:
        terrain = all_terrain(seabed.soundings, choose_bpi(seabed.soundings, predictors.bpi_m), threads)

    def rows(numbers: Array, features: Array, z: Array) -> Array:
        own_terrain = None if terrain is None else terrain[numbers]
        return predictors.rows(features, z, own_terrain, [each[numbers] for each in layers])

    return rows

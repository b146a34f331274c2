"""Adding layers to a survey, and removing them. A layer is held beside the soundings, so its file may then go."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fieldkit.errors import FileError, StoreError
from fieldkit.importers.sources import as_store
from fieldkit.mbes import arrays
from fieldkit.mbes.arithmetic.rasters import map_frame
from fieldkit.mbes.arithmetic.texture import layer_measures
from fieldkit.mbes.choices import GROUPS, MOST_LAYERS
from fieldkit.mbes.layer_files import LayerOptions, read_layer
from fieldkit.mbes.surveys import StoreOrPath
from fieldkit.store import Store
from fieldkit.store.soundings import Layer, SoundingSurvey, find
from fieldkit.survey.coordinates import crs_title
from fieldkit.survey.wording import quoted, some_of


@dataclass(frozen=True)
class LayerChange:
    survey: SoundingSurvey
    layer: Layer
    changed: bool  # adding the same layer twice changes nothing


def _checked_name(name: str) -> str:
    name, taken = str(name).strip(), (*GROUPS, "all")
    if not re.fullmatch(r"\w[\w .-]{0,39}", name) or name.casefold() in taken:
        raise StoreError(
            f"{quoted(name)} will not do as a layer's name. Give --as up to 40 letters and digits, such as backscatter."
            f" These are taken: {', '.join(taken)}."
        )
    return name


def _is_whole(store: Store, survey: SoundingSurvey, layer: Layer) -> bool:
    try:
        arrays.load_layer(store.path, survey, layer)
    except StoreError:
        return False
    return True


def add_layer(
    destination: StoreOrPath, survey_name: str, path: Path, name: str, options: LayerOptions, *, replace: bool = False
) -> LayerChange:
    name = _checked_name(name)
    with as_store(destination) as store:
        survey = find(store, survey_name)
        soundings, earlier = arrays.load(store, survey), survey.layer(name)
        if not earlier and len(survey.layers) >= MOST_LAYERS:
            raise StoreError(f"A survey may have {MOST_LAYERS} layers. Take one away with --remove.")
        cells = read_layer(path, name, survey, map_frame(soundings), options)
        measures = layer_measures(soundings, cells.values, cells.root_mean_squares) if cells else np.empty((0, 1))
        values = measures[:, 0]
        if not cells or not (covered := int(np.count_nonzero(~np.isnan(values)))):
            raise FileError(
                f"{path} has no value at any sounding of {quoted(survey.name)}, whose CRS is {crs_title(survey.crs)}."
                " Check that it covers the same place. If its own CRS is missing or wrong, give it with --crs."
            )
        layer = Layer(
            name=name,
            survey=survey.id,
            covered=covered,
            value_range=[float(np.nanmin(values)), float(np.nanmax(values))],
            file=str(path.resolve()),
            fingerprint=hashlib.sha256(measures.data).hexdigest()[:32],
            notes=cells.notes,
        )
        if earlier and _is_whole(store, survey, earlier):
            if earlier.fingerprint == layer.fingerprint:
                return LayerChange(survey, earlier, False)
            if not replace:
                raise StoreError(
                    f"{quoted(survey.name)} already has another layer named {quoted(earlier.name)}. Choose another name"
                    " with --as, or add --replace."
                )
        arrays.add_layer(store, survey, layer, measures)
        survey = find(store, survey_name)
        return LayerChange(survey, survey.layers[-1], True)


def remove_layer(destination: StoreOrPath, survey_name: str, name: str) -> LayerChange:
    with as_store(destination) as store:
        survey = find(store, survey_name)
        if not (layer := survey.layer(name)):
            held = some_of([each.name for each in survey.layers], MOST_LAYERS) or "none"
            raise StoreError(f"{quoted(survey.name)} has no layer named {quoted(name)}. It has {held}.")
        arrays.remove_layer(store, layer)
        return LayerChange(survey, layer, True)

"""What is said about a sounding survey and its maps, as JSON, as tables and in the terminal."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any

from fieldkit.mbes.arithmetic.rasters import NO_DATA
from fieldkit.store.soundings import SoundingSurvey
from fieldkit.survey.coordinates import crs_title, degrees_of, parse_crs
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.temporary import table_lines
from fieldkit.writers.text import Line, aside, strong

if TYPE_CHECKING:  # these load scikit-learn, which listing a survey should not wait for
    from fieldkit.mbes.arithmetic.clustering import Clusters
    from fieldkit.mbes.arithmetic.correspondence import Correspondence
    from fieldkit.mbes.maps import SeabedMap

CAUTION = "A first guess to guide sampling. Not for navigation."
NOT_SUBSTRATE = "These are terrain clusters, smoothest first. They are not checked against substrate."
UNCLASSIFIED = "unclassified"

Table = dict[str, list[Any]]


def colours_of(map_: "SeabedMap") -> list[str]:
    from matplotlib import colormaps
    from matplotlib.colors import to_hex

    from fieldkit.writers.styles import COLOURS

    count = len(map_.names)
    if map_.kind == "cluster":  # they are in order of roughness, so they get a ramp
        return [to_hex(colormaps["viridis"](n / max(count - 1, 1))).upper() for n in range(count)]
    more = [to_hex(colormaps[name](n)).upper() for name in ("tab20b", "tab20c") for n in range(20)]
    return list(map_.colours) or [*COLOURS, *more[::2], *more[1::2]][:count]


def companions(path: Path) -> dict[str, Path]:
    """The files that go with a map."""
    return {
        "confidence": path.with_name(f"{path.stem}-confidence{path.suffix}"),
        "style": path.with_suffix(".qml"),
        "legend": path.with_name(f"{path.stem}-legend.csv"),
    }


def records(table: Table) -> list[dict[str, Any]]:
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def survey_json(survey: SoundingSurvey) -> dict[str, Any]:
    west, south, east, north = survey.bounds
    crs = parse_crs(survey.crs, survey.name) if survey.crs else None
    code = crs.to_epsg() if crs else None
    return {
        "name": survey.name,
        "layout": survey.layout,
        "soundings": survey.soundings,
        "spacing_m": survey.spacing_m,
        "crs": f"EPSG:{code}" if code else survey.crs or None,
        "crs_name": crs.name if crs else None,
        "bounds": survey.bounds,
        "centre_lon_lat": degrees_of(crs, (west + east) / 2, (south + north) / 2) if crs else None,
        "z_range_m": survey.z_range_m,
        "source_z": survey.source_z,
        "source_z_units": survey.source_z_units,
        "vertical_datum": survey.vertical_datum or None,
        "files": survey.files,
        "imported": survey.imported,
        "notes": survey.notes,
    }


def survey_lines(survey: SoundingSurvey) -> Iterator[Line]:
    west, south, east, north = survey.bounds
    facts = {"CRS": crs_title(survey.crs), "Extent": f"{east - west:,.0f} by {north - south:,.0f} m"}
    if centre := survey_json(survey)["centre_lon_lat"]:
        longitude, latitude = centre
        facts["Extent"] += (
            f", round {abs(latitude):.4f} {'NS'[latitude < 0]}, {abs(longitude):.4f} {'EW'[longitude < 0]}"
        )
    facts |= {
        "Spacing": f"{survey.spacing_m:.6g} m",
        "Elevation": "{:,.2f} to {:,.2f} m, positive up".format(*survey.z_range_m),
        "z in the files": f"positive {survey.source_z}, in {survey.source_z_units}",
        "Vertical datum": survey.vertical_datum or "not stated",
        "Files": some_of([PureWindowsPath(file).name for file in survey.files]),
        "Imported": survey.imported,
    }
    layout = "on a grid" if survey.layout == "grid" else "scattered"
    yield strong(f"{survey.name}: {counted(survey.soundings, 'sounding')}, {layout}")
    yield from (Line(f"{name:16}{fact}", indent=2) for name, fact in facts.items())
    yield from (aside(note, indent=2) for note in survey.notes)


def catalogue_lines(surveys: Sequence[SoundingSurvey]) -> Iterator[Line]:
    rows = [
        [s.name, s.layout, f"{s.soundings:,}", f"{s.spacing_m:.4g} m", crs_title(s.crs).partition(",")[0], s.imported]
        for s in surveys
    ]
    return table_lines(["name", "layout", "soundings", "spacing", "CRS", "imported"], rows)


def area_table(map_: "SeabedMap") -> Table:
    """The legend. Soundings that have no features come last, if there are any."""
    rest = [NO_DATA] * bool(map_.counts[NO_DATA])
    ids, total = [*range(len(map_.names)), *rest], map_.areas_m2.sum()
    return {
        "id": ids,
        "name": [*map_.names, *(UNCLASSIFIED for _ in rest)],
        "colour": [*colours_of(map_), *(None for _ in rest)],
        "soundings": map_.counts[ids].tolist(),
        "area_m2": map_.areas_m2[ids].round(2).tolist(),
        "area_ha": (map_.areas_m2[ids] / 1e4).round(4).tolist(),
        "percent": (100 * map_.areas_m2[ids] / total).round(2).tolist(),
    }


def map_json(map_: "SeabedMap") -> dict[str, Any]:
    return {
        "name": map_.seabed.survey.name,
        "soundings": len(map_.labels.ids),
        UNCLASSIFIED: int(map_.counts[NO_DATA]),
        "edge": map_.at_edge,
        "areas": records(area_table(map_)),
    }


def area_lines(map_: "SeabedMap") -> Iterator[Line]:
    unit, key = ("ha", "area_ha") if map_.areas_m2.sum() > 1e5 else ("m2", "area_m2")
    rows = [
        [str(row["id"]), row["name"], f"{row['soundings']:,}", f"{row[key]:,.1f}", f"{row['percent']:.1f}%"]
        for row in records(area_table(map_))
    ]
    yield from table_lines(["id", map_.kind, "soundings", f"area, {unit}", "share"], rows)
    share = map_.at_edge / len(map_.labels.ids)
    yield aside(f"{counted(map_.at_edge, 'sounding')} ({share:.0%}) near an edge or gap: flagged as less sure.")


def bic_table(found: "Clusters") -> Table:
    return {"clusters": list(found.bic), "bic": [round(bic, 1) for bic in found.bic.values()]}


def terrain_table(found: "Clusters") -> Table:
    headings = ("median_roughness_m", "median_slope_deg", "median_offset_m", "median_vertical_range_m")
    return {"cluster": [*range(found.count)], **dict(zip(headings, found.medians.T.round(4).tolist(), strict=True))}


def _at_end_of_range(found: "Clusters") -> bool:
    return len(found.bic) > 1 and min(found.bic.values()) in (found.bic[min(found.bic)], found.bic[max(found.bic)])


def cluster_json(found: "Clusters") -> dict[str, Any]:
    return {
        "clusters": found.count,
        "cluster_radius_m": found.radius_m,
        "bic": records(bic_table(found)),
        "lowest_bic_at_end_of_range": _at_end_of_range(found),
        "terrain": records(terrain_table(found)),
    }


def cluster_lines(found: "Clusters") -> Iterator[Line]:
    yield strong(f"{found.count} clusters, from {found.sampled:,} soundings at a radius of {found.radius_m:.4g} m")
    lowest = min(found.bic.values())
    rows = [[str(count), f"{bic:,.0f}", "lowest" * (bic == lowest)] for count, bic in found.bic.items()]
    yield from table_lines(["clusters", "BIC", ""], rows, 2)
    if _at_end_of_range(found):
        advice = "Try another range, such as --clusters 2-12, or fix the number."
        yield Line(f"The lowest BIC is at the end of the range, so the data do not single out this count. {advice}")
    rows = [
        [str(id_), f"{r:.3f}", f"{s:.2f}", f"{o:+.3f}", f"{h:.2f}"] for id_, (r, s, o, h) in enumerate(found.medians)
    ]
    yield strong("Median shape")
    yield from table_lines(["cluster", "roughness, m", "slope, deg", "offset, m", "range, m"], rows, 2)


def pair_table(found: "Correspondence", classes: Sequence[str]) -> Table:
    pairs = found.pairs
    shared = [int(found.counts[pair]) for pair in pairs.items()]
    return {
        "class": [classes[id_] for id_ in pairs],
        "cluster": list(pairs.values()),
        "soundings": shared,
        "percent_of_class": [
            round(100 * n / int(found.counts[id_].sum()), 1) for id_, n in zip(pairs, shared, strict=True)
        ],
    }


def correspondence_json(found: "Correspondence", classes: Sequence[str]) -> dict[str, Any]:
    return {
        "agreement": found.agreement,
        "adjusted_rand_index": found.adjusted_rand,
        "pairs": records(pair_table(found, classes)),
        "unpaired_classes": [name for id_, name in enumerate(classes) if id_ not in found.pairs],
        "unpaired_clusters": [n for n in range(found.counts.shape[1]) if n not in found.pairs.values()],
        "counts": found.counts.tolist(),
    }


def correspondence_lines(found: "Correspondence", classes: Sequence[str]) -> Iterator[Line]:
    data = correspondence_json(found, classes)
    yield strong(f"Classes and clusters agree at {found.agreement:.1%} of soundings")
    yield Line(f"Adjusted Rand index {found.adjusted_rand:.2f}, where chance gives 0 and identical maps 1.", indent=2)
    rows = [
        [pair["class"], str(pair["cluster"]), f"{pair['soundings']:,}", f"{pair['percent_of_class']:.0f}%"]
        for pair in data["pairs"]
    ]
    yield from table_lines(["class", "cluster", "soundings", "of the class"], rows, 2)
    for kind in ("classes", "clusters"):
        if left := data[f"unpaired_{kind}"]:
            yield Line(f"Unpaired {kind}: {', '.join(map(str, left))}.", indent=2)

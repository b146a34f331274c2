"""Joining stations to habitat surveys, and reducing a site's observations to one scenario."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fieldkit.hsi.arithmetic.curves import Floats

WITHIN_M = 100.0  # Boets et al. 2018

_EQUATOR_M, _ECCENTRICITY_SQUARED = 6_378_137.0, 6.69437999014e-3  # WGS84
_PRESENCE = ("absent", "present")
# The trout form's classes from worst to best, which settles a tie when the model does not. All our own choice,
# except that algae count as present, which is the paper's example.
WORST_FIRST = {
    "algae": ("present", "absent"),
    "hiding": ("none", "rare", "average", "plenty", "many"),
    "bank": ("strengthened", "partly_strengthened", "natural"),
    "bank_slope": ("steep", "average", "gradual"),
    "velocity_band": ("slow", "moderate", "fast"),
    "substrate": ("fine", "sand", "mixed", "stone"),
    **dict.fromkeys(("pools", "riffles", "curvature", "submerged_plants", "nonsubmerged_plants"), _PRESENCE),
}
_UNORDERED = ("substrate",)


class Site(NamedTuple):
    name: str
    river: str  # "" if it is not known
    point_m: Floats  # NaN if it is not known


class NearestSite(NamedTuple):
    site: str
    distance_m: float


def earth_centred_m(longitude_deg: Floats, latitude_deg: Floats) -> Floats:
    """Points in three dimensions, so that the straight line between two near sites is their distance."""
    longitude, latitude = np.radians(longitude_deg), np.radians(latitude_deg)
    radius_m = _EQUATOR_M / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2)
    from_axis_m = radius_m * np.cos(latitude)
    along_axis_m = radius_m * np.sin(latitude) * (1 - _ECCENTRICITY_SQUARED)
    return np.column_stack([from_axis_m * np.cos(longitude), from_axis_m * np.sin(longitude), along_axis_m])


def nearest_sites(
    stations: Sequence[Site], sites: Sequence[Site], within_m: float = WITHIN_M
) -> dict[str, NearestSite]:
    """Each station's nearest site within the distance, that distance itself included. Ties go to the first name.

    Where both name a river, it must be the same one. A site may serve several stations.
    """
    from scipy.spatial import KDTree  # slow to import, and scoring has no need of it

    placed = [site for site in sites if np.isfinite(site.point_m).all()]
    if not placed:
        return {}
    tree, matches = KDTree([site.point_m for site in placed]), {}
    for station in stations:
        if not np.isfinite(station.point_m).all():
            continue
        near = [
            # To the millimetre, so that the error of a subtraction neither breaks a tie nor loses 100 m exactly.
            (round(float(np.linalg.norm(site.point_m - station.point_m)), 3), site.name)
            for site in (placed[n] for n in tree.query_ball_point(station.point_m, within_m + 0.0005))
            if site.river == station.river or not (site.river and station.river)
        ]
        if near:
            distance_m, name = min(near)
            matches[station.name] = NearestSite(name, distance_m)
    return matches


def typical_class(key: str, seen: Sequence[str], suitability: Mapping[str, float]) -> str:
    """The median of ordered classes, or the commonest of others. Between two, the worse."""
    order = WORST_FIRST.get(key, ())
    if key not in _UNORDERED and set(seen) <= set(order):
        ranked = sorted(seen, key=order.index)
        rivals = {ranked[(len(ranked) - 1) // 2], ranked[len(ranked) // 2]}
    else:
        counts = Counter(seen)
        rivals = {name for name, count in counts.items() if count == max(counts.values())}
    rated = rivals <= suitability.keys()
    return min(
        rivals,
        key=lambda name: (suitability[name] if rated else 0, order.index(name) if name in order else len(order), name),
    )

"""The whole seabed job with the usual libraries: a grid and its stations in, a validated map out.

`python -m benchmarks.mbes job` runs it. It validates once, where fieldkit repeats that ten times.
"""

import sys

import numpy as np
import pandas as pd
import rasterio
from jakteristics import compute_features
from pyproj import Transformer
from scipy.spatial import KDTree
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold, cross_val_score

FEATURES = (
    "eigenvalue_sum omnivariance eigenentropy anisotropy planarity linearity surface_variation sphericity verticality"
)
RADII_IN_CELLS = (2, 5, 10, 20)  # as fieldkit's
BLOCK_M = 200


def main(grid, stations, out):
    with rasterio.open(grid) as source:
        z, profile = source.read(1, masked=True), source.profile
    rows, columns = np.nonzero(~np.ma.getmaskarray(z))
    xyz = np.column_stack([*rasterio.transform.xy(profile["transform"], rows, columns), z.compressed()])
    radii = [cells * profile["transform"].a for cells in RADII_IN_CELLS]
    shapes = [compute_features(xyz, radius, feature_names=FEATURES.split()) for radius in radii]
    predictors = np.nan_to_num(np.column_stack([*shapes, xyz[:, 2]]))

    table = pd.read_csv(stations)
    to_grid = Transformer.from_crs(4326, profile["crs"], always_xy=True)
    at = KDTree(xyz[:, :2]).query(np.column_stack(to_grid.transform(table["Longitude"], table["Latitude"])))[1]
    labels, blocks = pd.factorize(table["Class"])[0], np.unique(xyz[at, :2] // BLOCK_M, axis=0, return_inverse=True)[1]
    forest = RandomForestClassifier(200, class_weight="balanced", n_jobs=-1, random_state=0)
    print(cross_val_score(forest, predictors[at], labels, groups=blocks.ravel(), cv=GroupKFold(5)).mean())

    classes = np.full(z.shape, 255, np.uint8)
    classes[rows, columns] = forest.fit(predictors[at], labels).predict(predictors)
    with rasterio.open(out, "w", **profile | {"driver": "GTiff", "dtype": "uint8", "nodata": 255}) as map_:
        map_.write(classes, 1)


if __name__ == "__main__":
    main(*sys.argv[1:])

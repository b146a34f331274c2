"""The constructed examples of the method specifications, read without fieldkit's own importer."""

import csv
from importlib.resources import files


def _columns(name):
    rows = list(csv.reader((files("fieldkit.demo") / name).read_text(encoding="utf-8").splitlines()))
    return [{row[0]: row[column] for row in rows if row[column]} for column in range(1, len(rows[0]))]


def path_of(name):
    return files("fieldkit.demo") / name


UPLAND, LOWLAND, URBAN = RHS = _columns("demo-rhs.csv")
FULL_RHS = [scored | rest for scored, rest in zip(RHS, _columns("demo-rhs-details.csv"), strict=True)]
QHEI_A, QHEI_B, QHEI_C = _columns("demo-qhei.csv")
COOL, SLOW, HURRIED = _columns("demo-trout.csv")

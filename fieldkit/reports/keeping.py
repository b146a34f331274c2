"""Keeping a workbook that someone has worked in, when a command is about to write over it."""

import datetime
import re
import shutil
import zipfile
from pathlib import Path

from fieldkit.output import replacing
from fieldkit.reports.xlsx import WRITTEN_BY


def _holds_work(path: Path) -> bool:
    """Whether it is a workbook, other than a report or export that has not been saved since fieldkit wrote it."""
    if not zipfile.is_zipfile(path):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            properties = archive.read("docProps/core.xml")
    except (KeyError, OSError, zipfile.BadZipFile):
        return True
    created_and_modified = set(re.findall(rb"\d{4}-\d\d-\d\dT[\d:]{8}", properties))
    return f">{WRITTEN_BY}<".encode() not in properties or len(created_and_modified) != 1


def keep_if_worked_in(path: Path) -> list[str]:
    """Copy such a workbook to a name beside it, and return a sentence that says so."""
    if not _holds_work(path):
        return []
    kept = path.with_stem(f"{path.stem} before {datetime.datetime.now():%Y-%m-%d %H%M%S}")
    with replacing(kept) as draft:
        shutil.copyfile(path, draft)
    return [f"{path} may have held someone's work, so it is kept as {kept}."]

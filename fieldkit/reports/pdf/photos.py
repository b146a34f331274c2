"""Photos for the site pages, made small. Nothing of a camera's own record, such as its position, goes with them."""

import io
import math
import os
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps

from fieldkit.reports.pdf.study import Site
from fieldkit.reports.pdf.wording import capitalised, name_of
from fieldkit.survey.photos import linked_file
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.blocks import Photo
from fieldkit.writers.pdf import shortened
from fieldkit.writers.pdf_tables import day_in_words

MOST_ON_A_PAGE = 6

_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP")
_ALL_BYTES = 28_000_000  # so that a report with its pages and maps stays under 50 MB
_FEW_PHOTOS = 200
_LONGER_SIDE_OF_FEW, _LONGER_SIDE_OF_MANY = 1000, 500  # pixels: a quarter and an eighth of a 12-megapixel photo
_QUALITIES = (80, 65, 50, 35, 20)
_LONGEST_CAPTION = 150
_MOST_WORKERS = 3  # a PNG is unpacked whole, so more would take too much memory


@dataclass(frozen=True)
class _Link:
    survey: Survey
    written: str
    file: Path | None
    caption: str


class Album:
    """The photos are read in the background, while the pages are worked out."""

    def __init__(self, sites: Sequence[Site], folder: Path, workers: ThreadPoolExecutor) -> None:
        self._links = {site.anchor: list(_links(site, folder)) for site in sites}
        files = [[link.file for link in links if link.file][:MOST_ON_A_PAGE] for links in self._links.values()]
        count = sum(map(len, files))
        self._side = _LONGER_SIDE_OF_FEW if count <= _FEW_PHOTOS else _LONGER_SIDE_OF_MANY
        self._most_bytes, self._workers = _ALL_BYTES // max(count, 1), workers
        self._pictures: dict[Path, Future[tuple[bytes, float] | None]] = {}
        self._faults: dict[str, list[str]] = {}
        for file in (file for of_a_site in files for file in of_a_site):
            self._picture(file)

    def _picture(self, file: Path) -> Future[tuple[bytes, float] | None]:
        if file not in self._pictures:
            self._pictures[file] = self._workers.submit(_made_small, file, self._side, self._most_bytes)
        return self._pictures[file]

    def of(self, site: Site) -> tuple[list[Photo], str]:
        """Its photos, latest first, and a remark on any that are not shown."""
        photos, faults, more = list[Photo](), dict[str, list[str]](), 0
        for link in self._links[site.anchor]:
            if link.file and len(photos) == MOST_ON_A_PAGE:
                more += 1
            elif link.file and (picture := self._picture(link.file).result()):
                photos.append(Photo(*picture, link.caption))
            else:
                fault = "damaged or unreadable" if link.file else "missing"
                faults.setdefault(fault, []).append(link.caption)
                self._faults.setdefault(fault, []).append(f"{shortened(link.written, 60)} ({name_of(link.survey, 30)})")
        said = [f"Not shown, as the file is {fault}: {some_of(captions, 2)}." for fault, captions in faults.items()]
        said += [f"There is no room for {counted(more, 'more photo')}."] if more else []
        return photos, " ".join(said)

    def notes(self) -> Iterator[str]:
        for fault, names in self._faults.items():
            advice = "" if fault == "missing" else " A PDF can show JPEG, PNG, TIFF, WebP, GIF and BMP."
            yield f"Left out {counted(len(names), 'photo')} as {fault}: {some_of(names, 3)}.{advice}"


@contextmanager
def open_album(sites: Sequence[Site], folder: Path) -> Iterator[Album]:
    workers = ThreadPoolExecutor(min(_MOST_WORKERS, os.cpu_count() or 1))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")  # of very large pictures, and faults in a camera's record
        try:
            yield Album(sites, folder, workers)
        finally:
            workers.shutdown(cancel_futures=True)


def _links(site: Site, folder: Path) -> Iterator[_Link]:
    seen = set()
    for survey in site.latest_first:
        keys = survey.form.file_keys_among(survey.answers.keys())
        for key in sorted(keys, key=lambda key: (key in survey.form.fields, len(key), key)):
            if (written := survey.answers[key]) not in seen:
                seen.add(written)
                yield _Link(survey, written, linked_file(written, folder), _caption(survey, key))


def _caption(survey: Survey, key: str) -> str:
    row, cell = key.rpartition(".")[0], survey.form.fields.get(key)
    words = survey.answers.get(f"{row}.caption") or (cell.label if cell else "")
    spot = survey.answers.get(f"{row}.spot")
    when = ", ".join(filter(None, (spot and f"spot-check {spot}", day_in_words(survey.date or ""))))
    return " · ".join(filter(None, (shortened(words, _LONGEST_CAPTION), capitalised(when)))) or "Photo"


def _made_small(file: Path, side: int, most_bytes: int) -> tuple[bytes, float] | None:
    """An upright JPEG, and its width over its height. None for a file that cannot be read as a picture."""
    try:
        with Image.open(file, formats=_FORMATS) as opened:
            share = side / max(opened.size)
            opened.draft("RGB", (math.ceil(opened.width * share), math.ceil(opened.height * share)))
            ImageOps.exif_transpose(opened, in_place=True)
            picture: Image.Image = opened
            if picture.mode.startswith("I"):  # 16 bits of grey
                picture = picture.convert("I").point(lambda shade: shade / 256)
            picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
            picture.thumbnail((side, side))
    except Exception:  # Pillow's readers raise errors of many kinds for a damaged file
        return None
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    for quality in _QUALITIES:
        page.save(jpeg := io.BytesIO(), "JPEG", quality=quality, optimize=True)
        if jpeg.tell() <= most_bytes:
            break
    return jpeg.getvalue(), page.width / page.height

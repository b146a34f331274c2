"""Links from a survey to photo files. A link is a path under the project's folder, and no other is ever followed."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

from fieldkit.errors import AnswerError
from fieldkit.notices import notify
from fieldkit.overwrite import copy_file, same_content
from fieldkit.survey.survey import Survey, Values
from fieldkit.survey.wording import quoted

PHOTOS = "photos"  # the project's folder for the pictures that are copied in

_PICTURES = (".jpg", ".jpeg", ".png", ".heic", ".heif", ".tif", ".tiff", ".webp", ".gif", ".bmp", ".dng", ".pdf")


def is_picture(link: str) -> bool:
    return link.lower().endswith(_PICTURES)


def place_of(link: str, folder: Path) -> Path | None:
    """Where a link leads, whether or not a file is there. None if that is outside the project's folder."""
    path = PureWindowsPath(link)  # which takes either slash
    if path.anchor or ":" in link or not path.parts or not all(part.strip(". ") for part in path.parts):
        return None
    place = folder.joinpath(*path.parts)
    real_place, real_folder = (os.path.normcase(os.path.realpath(each)) for each in (place, folder))
    return place if real_place.startswith(real_folder.rstrip(os.sep) + os.sep) else None


def linked_file(link: str, folder: Path) -> Path | None:
    place = place_of(link, folder)
    return place if place and os.path.isfile(place) else None  # noqa: PTH113  (it takes any text)


def checksum_of(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()[:16]


def linked_checksum(link: str, folder: Path) -> str | None:
    with suppress(OSError):
        return checksum_of(file) if (file := linked_file(link, folder)) else None
    return None


def marked_name(link: str, mark: str) -> str:
    """A name among the project's photos that no other picture has: photos/IMG_0007-5e1c09ab.JPG."""
    name = PurePosixPath("".join("_" if c in '<>:"|?*' else c for c in PureWindowsPath(link).name) or "photo")
    return f"{PHOTOS}/{name.stem[:60]}-{mark[:8]}{name.suffix[:10]}"


def link_to(written: str, folder: Path) -> str:
    """The link to a file that someone has just named. A picture from elsewhere is first copied into the project."""
    try:
        path = Path(written.strip().strip("\"'")).expanduser()  # Windows' "Copy as path" adds quotation marks
        found = next((each.resolve() for each in (folder / path, path) if each.is_file()), None)
    except (OSError, RuntimeError, ValueError):
        found = None
    if found is None:
        raise AnswerError(f"there is no file {quoted(written, 60)}")
    if found.is_relative_to(folder.resolve()):
        return found.relative_to(folder.resolve()).as_posix()
    if not is_picture(found.name):
        raise AnswerError(f"{quoted(found.name)} is not a picture; to link it, put it in the project's folder first")
    try:
        link = marked_name(found.name, checksum_of(found))
    except OSError as error:
        raise AnswerError(f"{quoted(found.name)} cannot be read: {error.strerror}") from None
    if not same_content(found, folder / link):
        copy_file(found, folder / link)
    return link


def with_links(survey: Survey, values: Values, folder: Path) -> dict[str, str | None]:
    """Values with each file linked. A path to no file is kept as written, since its picture may come later."""
    linked = dict(values)
    for key, written in values.items():
        if written and survey.form.is_file(key) and written != survey.answers.get(key):
            try:
                linked[key] = written if written in survey.conflicts.get(key, ()) else link_to(written, folder)
            except AnswerError as error:
                notify(f"{key} leads to nothing in the project: {error}.")
    return linked


def photo_values(survey: Survey, written: str, folder: Path, spot_check: str | None) -> dict[str, str | None]:
    """The answers that add a photo to a survey, at a spot-check if one is given."""
    form = survey.form
    section = form.section_of("photo.1.file")
    row = max(form.rows_in(section, [*survey.answers, *survey.conflicts]), default=0) + 1 if section else 0
    file, spot = form.find(f"photo.{row}.file"), form.find(f"photo.{row}.spot")
    if file is None:
        raise AnswerError("this form has no room for a photo")
    values = {file.key: file.parse(link_to(written, folder))}
    return values | ({spot.key: spot.parse(spot_check)} if spot and spot_check else {})

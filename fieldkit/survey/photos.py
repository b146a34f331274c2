"""Links from a survey to photo files."""

from pathlib import Path

from fieldkit.errors import AnswerError
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import quoted


def link_to(written: str, store_path: Path) -> str:
    """The path to store for a file: relative if it is under the store's folder, so that the two can move together."""
    folder = store_path.resolve().parent
    try:
        path = Path(written.strip().strip("\"'")).expanduser()  # Windows' "Copy as path" adds quotation marks
        found = next((each.resolve() for each in (folder / path, path) if each.is_file()), None)
    except (OSError, RuntimeError, ValueError):
        found = None
    if found is None:
        raise AnswerError(f"there is no file {quoted(written, 60)}")
    return found.relative_to(folder).as_posix() if found.is_relative_to(folder) else str(found)


def photo_values(survey: Survey, written: str, store_path: Path, spot_check: str | None) -> dict[str, str | None]:
    """The answers that add a photo to a survey, at a spot-check if one is given."""
    form = survey.form
    section = form.section_of("photo.1.file")
    row = max(form.rows_in(section, [*survey.answers, *survey.conflicts]), default=0) + 1 if section else 0
    file, spot = form.find(f"photo.{row}.file"), form.find(f"photo.{row}.spot")
    if file is None:
        raise AnswerError("this form has no room for a photo")
    values = {file.key: file.parse(link_to(written, store_path))}
    return values | ({spot.key: spot.parse(spot_check)} if spot and spot_check else {})

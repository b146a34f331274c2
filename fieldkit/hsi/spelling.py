"""One spelling for each site and each class, however a table writes them."""

from collections.abc import Collection
from contextlib import suppress

from fieldkit.errors import AnswerError
from fieldkit.survey.fields import Field
from fieldkit.survey.numbers import format_number, parse_number
from fieldkit.survey.wording import bare_name

MISSING = ("", "na", "n/a", "nan", "#n/a")


def class_name(text: str, known: Collection[str] = (), field: Field | None = None) -> str:
    """One spelling for a class: 1.0 is 1, and a form's aliases stand for `known` codes."""
    name = bare_name(text)
    if name in known:
        return name
    if name in MISSING:
        return ""
    with suppress(AnswerError):
        if field and field.codes and (code := (field.parse(name) or "").casefold()) in known:
            return code
    with suppress(AnswerError):
        return format_number(parse_number(name))
    return name

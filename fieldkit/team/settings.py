"""Showing and changing a project's settings."""

import datetime
from collections.abc import Mapping
from pathlib import Path

from fieldkit.errors import AnswerError
from fieldkit.scoring import Rulebook
from fieldkit.store import open_store, store_if_any
from fieldkit.store.settings import (
    ProjectSettings,
    change_settings,
    laptop_code_page,
    laptop_day_first,
    parse_settings,
    read_settings,
)
from fieldkit.survey.wording import quoted
from fieldkit.writers.results import ResultTable


def settings(store_path: Path, texts: Mapping[str, str] | None = None) -> ProjectSettings:
    """The project's settings, after changing any that are given: all of them, or none."""
    values = parse_settings(texts or {})
    if headline := values.get("headline"):
        scores = list(dict.fromkeys(rules.score for rules in Rulebook.beside(store_path).rule_sets))
        for name in headline.split(","):
            if name not in scores:
                raise AnswerError(f"Nothing was changed. There is no score {quoted(name)}. Use {', '.join(scores)}.")
    with open_store(store_path, create=True) if values else store_if_any(store_path) as store:
        if store and values:
            change_settings(store, values)
        return read_settings(store)


def defaults() -> dict[str, str]:
    """What each setting is, in words, while it is not set."""
    day_first = {True: "yes, as on this laptop", False: "no, as on this laptop", None: "asked"}[laptop_day_first()]
    return {
        "headline": "every score",
        "season": "the year of the latest visit",
        "time_zone": f"{datetime.datetime.now().astimezone().tzname()}, as on this laptop",
        "day_first": f"in keying {day_first}; in files, asked",
        "code_page": f"{page}, as on this laptop" if (page := laptop_code_page()) else "cp1252 or cp1250",
        "juvenile_cm": f"{ProjectSettings().juvenile_cm:g}",
        "board_unit": ProjectSettings().board_unit,
        "stop_at_optional": "no",
    }


def settings_table(found: ProjectSettings) -> ResultTable:
    rows = []
    for key, default in defaults().items():
        if key in found.conflicts:
            values = (change.values[key] or "(not set)" for change in found.conflicts[key])
            rows.append([key, f"in conflict: {' or '.join(values)}"])
        else:
            rows.append([key, found.values.get(key, f"(not set: {default})")])
    return ResultTable.of_text("Settings", ["setting", "value"], rows)

"""A project's settings. They are a record of the log, so they merge and conflict as a survey's cells do."""

import codecs
import datetime
import locale
import zoneinfo
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fieldkit.errors import AnswerError
from fieldkit.store.change import Change
from fieldkit.store.log import replay
from fieldkit.store.opening import store_if_any
from fieldkit.store.project import PROJECT
from fieldkit.store.store import Store
from fieldkit.survey.dates import period
from fieldkit.survey.numbers import format_number, parse_number
from fieldkit.survey.species import JUVENILE_CM, LONGEST_JUVENILE_CM
from fieldkit.survey.wording import quoted, suggestion

SETTINGS = "settings"


def _names(text: str) -> str:
    return ",".join(dict.fromkeys(text.lower().replace(",", " ").split()))


def _season_limits(text: str) -> tuple[str, str]:
    start, _, end = text.partition("..")
    return period(start)[0], period(end or start)[1]


def _season(text: str) -> str:
    try:
        first, last = _season_limits(text)
    except AnswerError:
        raise AnswerError("give a year such as 2026, or two months or days, as in 2026-10..2027-03") from None
    if first > last:
        raise AnswerError("it ends before it starts")
    return "..".join(part.strip() for part in text.split(".."))


def _time_zone(text: str) -> str:
    zones = {name.casefold(): name for name in zoneinfo.available_timezones()}
    wanted = text.casefold().replace(" ", "_")
    cities = [name for folded, name in zones.items() if folded.endswith(f"/{wanted}")]
    if wanted in zones or len(cities) == 1:
        return zones.get(wanted) or cities[0]
    raise AnswerError(f"give a zone such as Europe/London or UTC.{suggestion(text, zones.values())}".rstrip(".?"))


def _yes_or_no(text: str) -> str:
    if text.lower() in ("yes", "y", "true", "1"):
        return "yes"
    if text.lower() in ("no", "n", "false", "0"):
        return "no"
    raise AnswerError("give yes for 3/6/26 as 3 June, or no for March 6")


def _code_page(text: str) -> str:
    with suppress(LookupError, ValueError):
        if len(bytes(range(256)).decode(text, "replace")) == 256:
            return codecs.lookup(text).name
    raise AnswerError("give a code page such as cp1252 (western Europe) or cp1250 (central Europe)")


def _juvenile_cm(text: str) -> str:
    with suppress(AnswerError):
        length_cm = parse_number(text.lower().removesuffix("cm"))
        if length_cm > 0 and length_cm <= LONGEST_JUVENILE_CM:
            return format_number(length_cm)
    raise AnswerError(f"give a length in centimetres, up to {LONGEST_JUVENILE_CM}, such as 12.5")


def _board_unit(text: str) -> str:
    if text.lower() not in ("mm", "cm"):
        raise AnswerError("give mm or cm")
    return text.lower()


def _stop_at_optional(text: str) -> str:
    try:
        return _yes_or_no(text)
    except AnswerError:
        raise AnswerError("give yes to make keying stop at optional fields too, or no") from None


PARSERS: dict[str, Callable[[str], str]] = {
    "headline": _names,
    "season": _season,
    "time_zone": _time_zone,
    "day_first": _yes_or_no,
    "code_page": _code_page,
    "juvenile_cm": _juvenile_cm,
    "board_unit": _board_unit,
    "stop_at_optional": _stop_at_optional,
}


@dataclass(frozen=True)
class ProjectSettings:
    """A setting that is in conflict counts as not set."""

    values: Mapping[str, str] = field(default_factory=dict)
    conflicts: Mapping[str, list[Change]] = field(default_factory=dict)  # the changes at odds

    @property
    def headline(self) -> list[str]:
        return [name for name in self.values.get("headline", "").split(",") if name]

    @property
    def season(self) -> tuple[str, str] | None:
        """Its first and last ISO dates."""
        return _season_limits(self.values["season"]) if "season" in self.values else None

    @property
    def time_zone(self) -> datetime.tzinfo | None:
        """None is the laptop's own."""
        with suppress(KeyError, ValueError):  # which includes a zone that this laptop has not heard of
            return zoneinfo.ZoneInfo(self.values["time_zone"])
        return None

    def today(self) -> str:
        return datetime.datetime.now(self.time_zone).date().isoformat()

    @property
    def day_first(self) -> bool | None:
        """For files. The laptop's habit says nothing about a file that may have come from anywhere."""
        return self.values["day_first"] == "yes" if "day_first" in self.values else None

    @property
    def day_first_when_typed(self) -> bool | None:
        return self.day_first if "day_first" in (*self.values, *self.conflicts) else laptop_day_first()

    @property
    def code_page(self) -> str | None:
        return self.values.get("code_page") or laptop_code_page()

    @property
    def juvenile_cm(self) -> float:
        """A fish shorter than this is a juvenile."""
        return float(self.values.get("juvenile_cm", JUVENILE_CM))

    @property
    def board_unit(self) -> str:
        """The unit in which the lengths of fish are keyed."""
        return self.values.get("board_unit", "mm")

    @property
    def stop_at_optional(self) -> bool:
        """Whether keying stops at optional fields too."""
        return self.values.get("stop_at_optional") == "yes"


def laptop_day_first() -> bool | None:
    """None where the laptop has no region set, or writes the year first."""
    before = locale.setlocale(locale.LC_TIME)
    try:
        if locale.setlocale(locale.LC_TIME, "").partition(".")[0] in ("C", "POSIX"):
            return None
        written = datetime.date(2033, 11, 22).strftime("%x")
    except locale.Error:
        return None
    finally:
        locale.setlocale(locale.LC_TIME, before)
    return {"22": True, "11": False}.get(written[:2])


def laptop_code_page() -> str | None:
    """None anywhere but on Windows."""
    encoding = locale.getencoding()
    return encoding if encoding.startswith("cp125") else None


def read_settings(store: Store | None) -> ProjectSettings:
    changes = store.records(PROJECT).get(SETTINGS, []) if store else []
    state, by_id = replay(changes), {change.id: change for change in changes}
    return ProjectSettings(
        {key: value for key, value in state.values.items() if key in PARSERS},
        {key: [by_id[id_] for id_ in reversed(writers)] for key, writers in state.writers.items()},
    )


def settings_at(path: Path) -> ProjectSettings:
    """Those of the store at a path, or the laptop's own where there is none."""
    with store_if_any(path) as store:
        return read_settings(store)


def parse_settings(texts: Mapping[str, str]) -> dict[str, str | None]:
    """An empty text goes back to the default."""
    values = {}
    for name, text in texts.items():
        key = name.lower().replace("-", "_")
        if key not in PARSERS:
            raise AnswerError(f"There is no setting {quoted(name)}. There are: {', '.join(PARSERS)}.")
        try:
            values[key] = PARSERS[key](text.strip()) if text.strip() else None
        except AnswerError as error:
            raise AnswerError(f"Nothing was changed. {key} cannot be {quoted(text)}: {error}.") from None
    return values


def change_settings(store: Store, values: Mapping[str, str | None]) -> None:
    with store.transaction():
        state = replay(store.record(PROJECT + SETTINGS))
        changed = {k: value for k, value in values.items() if value != state.values.get(k) or k in state.conflicts}
        if changed:
            store.log(PROJECT + SETTINGS, state.heads, changed, "set")

"""What tells one sample from another: columns of a table, or the headings over a wide table's samples."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.footers import is_summary
from fieldkit.importers.roles import Role, has_role
from fieldkit.inverts.columns import Columns, refuse_rows
from fieldkit.survey.dates import is_date
from fieldkit.survey.numbers import is_number
from fieldkit.survey.wording import folded, quoted

LABEL_ROLES = (Role.SITE, Role.SAMPLE, Role.DATE, Role.PERIOD, Role.REPLICATE, Role.RIVER)


class SampleLabel(NamedTuple):
    name: str
    site: str | None = None
    date: str | None = None

    @property
    def title(self) -> str:
        return f"{self.name} {self.date}" if self.date and self.date != self.name else self.name

    def lacks_part_of(self, other: "SampleLabel") -> bool:
        """Whether this is the other label, without its site or its date."""
        agrees = self.name == other.name and self.site in (None, other.site) and self.date in (None, other.date)
        return agrees and self != other


def _one_spelling(cells: Sequence[str]) -> list[str]:
    """Letter case and stray spaces make no new name. The first spelling is kept."""
    first: dict[str, str] = {}
    return [first.setdefault(folded(cell), cell) for cell in cells]


class LabelColumns:
    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        table, chosen = columns.table, [columns.table.require(name) for name in columns.chosen.sample]
        columns.spare += chosen  # one of them may be the site too
        site = (columns.told("site") or columns.fitting(Role.SITE))[:1]
        date = (columns.told("date") or columns.fitting(Role.DATE))[:1]
        rivers = [name for name in columns.fitting(Role.RIVER) if len(set(table.columns[name])) > 1 or not site]
        if site and rivers and not _has_namesakes(table, site[0], rivers[0]):
            rivers = []
        sample = columns.fitting(Role.SAMPLE)[:1] or [*rivers[:1], *site]
        if not sample:  # a survey's id, unless it numbers the rows
            sample = [name for name in columns.fitting(Role.KEY) if len(set(table.columns[name])) < len(table)][:1]
        usual = [*sample, *columns.fitting(Role.PERIOD), *columns.fitting(Role.REPLICATE)]
        self.naming = columns.take("the sample", [*(chosen or usual), *columns.told("sample")])
        self.site, self.date = columns.take_first("the site", site), columns.take_first("the date", date)

    @property
    def headings(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (*self.naming, self.site, self.date))))

    def drop_totals(self) -> None:
        cells = [self.columns.table.columns[heading] for heading in self.headings]
        totals = {cell for each in cells for cell in set(each) if is_summary(cell)}
        found = [next(filter(totals.__contains__, row), "") for row in zip(*cells, strict=True)]
        self.columns.leave_out([row for row, total in enumerate(found) if total], "as totals", found)

    def rows_by_sample(self) -> dict[SampleLabel, list[int]]:
        table = self.columns.table
        for first in self.headings[:1]:
            if any(table.columns[first]):
                empty = [row for row, cell in enumerate(table.columns[first]) if not cell]
                refuse_rows(table, empty, f"no {first}; fill it in on every row")
        naming = [_one_spelling(table.columns[heading]) for heading in self.naming]
        sites = _one_spelling(table.columns[self.site]) if self.site else [""] * len(table)
        dates = table.dates(self.date) if self.date else [None] * len(table)
        samples: dict[SampleLabel, list[int]] = defaultdict(list)
        for row in range(len(table)):
            name = " ".join(filter(None, (cells[row] for cells in naming)))
            samples[SampleLabel(name or "sample", sites[row] or None, dates[row])].append(row)
        namesakes: dict[str, list[SampleLabel]] = defaultdict(list)
        for label in samples:
            namesakes[label.name].append(label)
        for label, rows in samples.items():
            # A site or date on the first row alone would split the sample in two.
            if None in label and any(map(label.lacks_part_of, namesakes[label.name])):
                refuse_rows(table, rows, "no site or date, though other rows of that sample have one; fill it in")
        return samples


def _has_namesakes(table: DataTable, site: str, river: str) -> bool:
    """Whether one name, such as Upper, is given to sites on several rivers."""
    pairs = {(folded(one), folded(other)) for one, other in zip(table.columns[site], table.columns[river], strict=True)}
    named = [name for name, its_river in pairs if its_river]
    return len(set(named)) < len(named)


def _is_a_day(text: str) -> bool:
    return is_date(text) and not is_number(text)


def heading_labels(about: Columns, table: DataTable, headings: Sequence[str]) -> list[SampleLabel]:
    """The labels of a wide table's samples. `about` holds what its rows say of them, with a row for each sample."""
    site_row = about.take_first("the site", about.told("site") or about.fitting(Role.SITE))
    date_row = about.take_first("the date", about.told("date") or about.fitting(Role.DATE))
    names, sites, dates = [], [], []
    for place, heading in enumerate(headings):
        below, above = table.dates_below.get(heading, ""), table.above.get(heading, "")
        own = heading.removesuffix(f" {below}").removeprefix(f"{above} ")
        if any(has_role(each, *LABEL_ROLES, Role.COUNT, Role.VALUE) for each in (above, above.rstrip("sS"))):
            above = ""  # it says only what the headings under it are
        parts = [part for part in dict.fromkeys((above, own)) if part]
        words = [part for part in parts if not _is_a_day(part)]
        date = about.table.columns[date_row][place] if date_row else below or next(filter(_is_a_day, parts), "")
        names.append(" ".join(words))
        site = words[0] if words and (date or len(words) > 1) else ""
        sites.append(about.table.columns[site_row][place] if site_row else site)
        dates.append(date)
    days = replace(about.table, columns={"date": dates}).dates("date")
    labels = [
        SampleLabel(name or day or "", site or None, day)
        for name, site, day in zip(_one_spelling(names), _one_spelling(sites), days, strict=True)
    ]
    first: dict[SampleLabel, str] = {}
    for heading, label in zip(headings, labels, strict=True):
        if first.setdefault(label, heading) != heading:
            both = f"{quoted(first[label])} and {quoted(heading)}"
            raise FileError(f"{table.source}: the columns {both} name one sample. Add them together, or rename one.")
    return labels

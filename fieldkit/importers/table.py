"""A table as it was found in a sheet: columns of text under their headings, and where each cell is."""

from dataclasses import dataclass, field

from fieldkit.importers.sheets import Sheet, letters


@dataclass(frozen=True, eq=False)
class FileColumn:
    heading: str
    cells: list[str]
    place: int  # its column in the file, or its row when each record is a column; from 1. 0 if it was made from others
    unit: str = ""  # from a row of units
    above: str = ""  # from a row of headings above its own, such as a site's name over its replicates
    date: str = ""  # from a row of dates under the headings
    rows: list[int] | None = None  # where each cell is, if a record is spread over several rows

    @property
    def has_heading(self) -> bool:
        return self.heading != unheaded(self.place)


@dataclass(frozen=True, eq=False)
class FileTable:
    sheet: Sheet
    columns: list[FileColumn]
    places: list[int]  # where each record is in the file
    transposed: bool = False  # a record in each column, and a field in each row
    notes: list[str] = field(default_factory=list)
    prefix: str = ""  # how a place starts where several tables are read together: "sheet 'Fish', "

    def __len__(self) -> int:
        return len(self.places)

    def record_at(self, record: int) -> str:
        place = self.places[record]
        return self.prefix + (f"column {letters(place)}" if self.transposed else f"row {place}")

    def cell_at(self, record: int, column: FileColumn) -> str:
        if not column.place:
            return f"{self.record_at(record)} ({column.heading})"
        place = (column.rows or self.places)[record]
        row, letter = (column.place, place) if self.transposed else (place, column.place)
        return f"{self.prefix}row {row}, column {letters(letter)} ({column.heading})"


def unheaded(place: int) -> str:
    """What a column with no heading is called."""
    return f"column {letters(place)}"

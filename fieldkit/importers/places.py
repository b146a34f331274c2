"""Positions from a table's columns: latitude and longitude, easting and northing, a grid reference or a geopoint."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from fieldkit.errors import AnswerError, FileError
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.roles import COORDINATES, Role, has_role, headings_for, without_unit, words_of
from fieldkit.importers.table import FileColumn
from fieldkit.survey.numbers import NOT_A_NUMBER, format_number, is_number, parse_number
from fieldkit.survey.positions import WGS84, parse_angle, parse_position
from fieldkit.survey.wording import quoted

_SIGNED = r"([-+]?[0-9]+(?:\.[0-9]+)?)"
_GEOPOINT = re.compile(rf"{_SIGNED} {_SIGNED}(?: {_SIGNED}){{1,2}}")  # with its altitude and accuracy
# POINT (x y), and c(x, y) as R writes one.
_WELL_KNOWN_TEXT = re.compile(rf"(?i)(?:(?:multi)?point ?z? ?|c)\(+ ?{_SIGNED},? {_SIGNED}(?: {_SIGNED})? ?\)+")
_PLAIN_PAIR = re.compile(rf"^{_SIGNED}[ ,;/]+{_SIGNED}$")
_X_AND_Y_IN_A_MAP = re.compile(r"(?i)\{(x)\}[ ,;]+\{(y)\}[ ,;(]*EPSG[: ]*([0-9]{4,6})\)?")
_WHERE_ALONG = re.compile(r"(?i)spot\D{0,7}?(\d+)|\b(start|top|upstream)|\b(end|finish|bottom|downstream)")
_ROWS_TO_JUDGE_BY = 200
_MINUTES, _SECONDS = ("m", "min", "mins", "minutes"), ("s", "sec", "secs", "seconds")

AXES = ("latitude", "longitude", "easting", "northing")  # what --column may call a column


class FoundPosition(NamedTuple):
    column: FileColumn  # in the words that a position field takes
    parts: list[FileColumn]  # what it was made from


@dataclass(frozen=True)
class _Source:
    """One column or two that give a position."""

    kind: str  # "degrees", "grid" or "text"
    columns: list[FileColumn]  # x before y
    parts: Sequence[FileColumn] = ()  # the file's own, where an angle was joined from several

    @property
    def where_along(self) -> str:
        """Which of a reach's positions its heading names: spot1, start, end, or nothing."""
        where = _WHERE_ALONG.search(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", self.columns[0].heading))
        if not where:
            return ""
        return f"spot{where[1]}" if where[1] else "start" if where[2] else "end"


def find_positions(
    keys: Sequence[str], given: Mapping[str, FileColumn], spare: Sequence[FileColumn], options: ImportOptions
) -> tuple[dict[str, FoundPosition], list[str]]:
    """By key, the positions that a table holds, and notes. `given` are the columns that have those keys already.

    A row takes its position from the first source that has one. The others are left spare.
    """
    found, notes = {}, []
    sources = sorted(_sources(spare, options), key=lambda source: bool(source.where_along)) if keys else []
    for key in keys:
        parts = [given[key]] if key in given else []
        cells = [_one_text(cell, options) for cell in parts[0].cells] if parts else []
        own = [source for source in sources if _key_for(source, keys) == key]
        for source in own:
            is_of_use = not cells or any(
                not cell and _filled(x) for cell, x in zip(cells, source.columns[0].cells, strict=True)
            )
            if is_of_use and source.where_along == own[0].where_along:
                more = _texts(source, spare, options)
                if more is not None:
                    cells = [one or other for one, other in zip(cells or more, more, strict=True)]
                    parts += source.parts or source.columns
        if parts and (key not in given or cells != given[key].cells):
            heading = " and ".join(part.heading for part in parts)
            found[key] = FoundPosition(FileColumn(heading, cells, parts[0].place if len(parts) == 1 else 0), parts)
    if keys and not found and not given:
        unread = [quoted(each.heading) for each in spare if any(each.cells) and has_role(each.heading, *COORDINATES)]
        notes += [f"No position could be made of {' or '.join(unread[:4])}."] if unread else []
    if options.crs and not found:
        notes.append("--crs was not used. To name the columns, add --column HEADING=easting --column HEADING=northing.")
    return found, notes


def grid_position(x: FileColumn, y: FileColumn, spare: Sequence[FileColumn], options: ImportOptions) -> FoundPosition:
    """From two columns that are known to be x and y, whatever their headings. The grid must be named."""
    cells = _texts(_Source("grid", [x, y]), spare, replace(options, keep_as_extras=False)) or []
    return FoundPosition(FileColumn(f"{x.heading} and {y.heading}", cells, 0), [x, y])


def _key_for(source: _Source, keys: Sequence[str]) -> str:
    """A site's own position is the middle one, which in RHS is spot-check 6."""
    named = [key for key in keys if source.where_along and key.endswith(source.where_along)]
    return named[0] if named else keys[0] if source.where_along == "start" else keys[len(keys) // 2]


def _filled(cell: str) -> bool:
    return cell.lower() not in ("", "-", *NOT_A_NUMBER)


def _sources(columns: Sequence[FileColumn], options: ImportOptions) -> Iterator[_Source]:
    by_heading = {column.heading: column for column in columns if any(map(_filled, column.cells))}

    def with_role(role: Role) -> list[FileColumn]:
        return [by_heading[heading] for heading in headings_for(role, by_heading)]

    def pairs(kind: str, xs: list[FileColumn], all_ys: list[FileColumn]) -> Iterator[_Source]:
        for x in xs:
            along = _Source(kind, [x]).where_along
            ys = [y for y in all_ys if _holds_figures(y) and _Source(kind, [y]).where_along == along]
            if ys and x.place not in (y.place for y in all_ys) and _holds_figures(x):
                yield _Source(kind, [x, min(ys, key=lambda y: abs(y.place - x.place))])

    latitudes = _whole_angles(with_role(Role.LATITUDE), columns, "NS")
    longitudes = _whole_angles(with_role(Role.LONGITUDE), columns, "EW")
    for source in pairs("degrees", list(longitudes), list(latitudes)):
        x, y = source.columns
        yield _Source("degrees", [x, y], [*longitudes[x], *latitudes[y]])
    last_words = {heading: re.split(r"[-/:]", heading)[-1] for heading in by_heading}
    for heading, column in by_heading.items():
        could_be = headings_for(Role.POSITION, [heading, last_words[heading]]) or has_role(heading, Role.GRID)
        could_be = could_be or _longitude_first(heading) is not None
        speaks_for_itself = _GEOPOINT.fullmatch(column.cells[0]) or _WELL_KNOWN_TEXT.fullmatch(column.cells[0])
        if (could_be or speaks_for_itself) and _holds_positions(column):
            yield _Source("text", [column])
    yield from pairs("grid", with_role(Role.EASTING), with_role(Role.NORTHING))
    by_words = {tuple(words_of(heading)): column for heading, column in by_heading.items()}
    for words, x in by_words.items() if options.crs else ():  # BNG_E and BNG_N, or X_ITM and Y_ITM
        twin = by_words.get(tuple({"x": "y", "e": "n", "east": "north"}.get(word, word) for word in words))
        if twin and twin is not x and _holds_figures(x):
            yield _Source("grid", [x, twin])


def _longitude_first(heading: str) -> bool | None:
    """For a heading that names both angles, as `Long/Lat` does. None for any other."""
    order = [word.startswith("lat") for word in words_of(heading) if has_role(word, Role.LATITUDE, Role.LONGITUDE)]
    return not order[0] if len(set(order)) == 2 else None


def _whole_angles(
    named: Sequence[FileColumn], columns: Sequence[FileColumn], hemispheres: str
) -> dict[FileColumn, list[FileColumn]]:
    """Each latitude or longitude as one column, and what it is made of.

    Its minutes, seconds and hemisphere may be in the columns after it, and its hemisphere in its heading.
    """
    angles: dict[FileColumn, list[FileColumn]] = {}
    by_place = {column.place: column for column in columns}
    for column in sorted(named, key=lambda each: each.place):
        if any(column in parts for parts in angles.values()):
            continue
        parts = [column]
        for words in (_MINUTES, _SECONDS):
            if not (after := by_place.get(parts[-1].place + 1)) or "".join(words_of(after.heading)[-1:]) not in words:
                break
            parts.append(after)
        after = by_place.get(parts[-1].place + 1)
        if after and any(after.cells) and {cell.upper() for cell in after.cells} <= {"", *hemispheres}:
            parts.append(after)
        cells = [" ".join(filter(_filled, each)) for each in zip(*(part.cells for part in parts), strict=True)]
        backwards = hemispheres[1].lower(), {"S": "south", "W": "west"}[hemispheres[1]]
        if not set(backwards).isdisjoint(words_of(f"{column.heading} {column.unit}")):
            cells = [f"-{cell}" if cell[:1].isdigit() and not cell[-1].isalpha() else cell for cell in cells]
        angles[replace(column, cells=cells)] = parts
    return dict(sorted(angles.items(), key=lambda angle: named.index(angle[1][0])))


def _holds_figures(column: FileColumn) -> bool:
    return any(character.isdigit() for cell in column.cells[:_ROWS_TO_JUDGE_BY] for character in cell)


def _holds_positions(column: FileColumn) -> bool:
    """Whether at least half of its cells are positions. Two whole numbers may be anything."""
    cells = [cell for cell in column.cells if _filled(cell)][:_ROWS_TO_JUDGE_BY]
    read = 0
    for cell in cells:
        with suppress(AnswerError):
            if _WELL_KNOWN_TEXT.fullmatch(cell) or parse_position(_one_text(cell, ImportOptions())):
                read += not re.fullmatch(r"[0-9 /;-]*", cell)
    return 2 * read >= len(cells)


def _one_text(cell: str, options: ImportOptions) -> str:
    """A geopoint, well-known text, or a bare easting and northing, as a position field takes it."""
    if geopoint := _GEOPOINT.fullmatch(cell):
        return _in_degrees(geopoint[2], geopoint[1], options)
    if point := _WELL_KNOWN_TEXT.fullmatch(cell):
        is_degrees = abs(float(point[1])) <= 180 and abs(float(point[2])) <= 90
        cell = _in_degrees(point[1], point[2], options) if is_degrees else f"{point[1]} {point[2]}"
    if options.crs and re.fullmatch(r"[0-9]{4,}(\.[0-9]+)?[ ,;]+[0-9]{4,}(\.[0-9]+)?", cell):
        return f"{cell} EPSG:{_epsg(options.crs)}"
    return cell if _filled(cell) else ""


def _texts(source: _Source, spare: Sequence[FileColumn], options: ImportOptions) -> list[str] | None:
    """None where the columns are to be kept as they are."""
    if source.kind == "text":
        [column] = source.columns
        if _longitude_first(column.heading):
            return [_one_text(_PLAIN_PAIR.sub(r"\2 \1", cell), options) for cell in column.cells]
        return [_one_text(cell, options) for cell in column.cells]
    x, y = source.columns
    if source.kind == "degrees" or _look_like_degrees(x, y, options):
        return [_in_degrees(*pair, options) for pair in zip(x.cells, y.cells, strict=True)]
    zones = [column for column in spare if "zone" in words_of(column.heading) and _holds_figures(column)]
    if zones and len({re.sub(r"\D", "", cell) for cell in zones[0].cells if cell}) > 1 and options.crs:
        raise FileError(
            f"{quoted(zones[0].heading)} gives several zones, but --crs names one. In place of that option, add a"
            " column 'EPSG' with each row's code."
        )
    named = next((column for column in spare if has_role(column.heading, Role.CRS)), None)
    if not (options.crs or named):
        if options.keep_as_extras:
            return None
        raise FileError(
            f"{quoted(x.heading)} and {quoted(y.heading)} are on a grid that the file does not name. Say which, as in"
            " --crs EPSG:27700 for the British grid, or keep them as written with --keep-as-extras."
        )
    systems = [options.crs or cell for cell in (named or x).cells]
    if not _x_is_the_easting(x, y, _epsg(next(filter(None, systems), "")), options):
        x, y = y, x
    return [
        f"{_metres(east)} {_metres(north)} EPSG:{_epsg(system)}" if _filled(east) or _filled(north) else ""
        for east, north, system in zip(x.cells, y.cells, systems, strict=True)
    ]


def _look_like_degrees(x: FileColumn, y: FileColumn, options: ImportOptions) -> bool:
    """As Survey123's x and y are."""
    cells = [cell.replace(",", ".") for cell in (*x.cells, *y.cells) if re.fullmatch(r"[-+]?\d+([.,]\d+)?", cell)]
    are_small = any("." in cell or cell == "0" for cell in cells) and all(abs(float(cell)) <= 180 for cell in cells)
    return are_small and not (options.crs and _is_a_grid(options.crs))


def _in_degrees(longitude: str, latitude: str, options: ImportOptions) -> str:
    """What cannot be read is left for the field to refuse. A phone with no fix writes 0, 0."""
    if not (_filled(longitude) or _filled(latitude)):
        return ""
    try:
        x, y = parse_angle(longitude, "EW"), parse_angle(latitude, "NS")
    except AnswerError:
        return f"{latitude or '(no latitude)'} {longitude or '(no longitude)'}"
    if x == y == 0:
        return ""
    east, north = format_number(round(x, 9)), format_number(round(y, 9))
    if options.crs and not _is_a_grid(options.crs) and _epsg(options.crs) != WGS84:
        return f"{east} {north} EPSG:{_epsg(options.crs)}"
    return f"{north} {east}"


def _metres(cell: str) -> str:
    """No grid's coordinate is as small as 394.200, so that is 394200."""
    try:
        return format_number(parse_number(cell, comma="thousands", point="thousands"))
    except AnswerError:
        return cell or "?"


@cache
def _epsg(system: str) -> int:
    from fieldkit.survey.coordinates import parse_crs

    code = parse_crs(system, "The grid of the positions").to_epsg()
    if code is None:
        raise FileError(f"{quoted(system)} has no EPSG code. Give one, as in --crs EPSG:27700.")
    return code


@cache
def _is_a_grid(system: str) -> bool:
    from fieldkit.survey.coordinates import find_crs

    return find_crs(f"EPSG:{_epsg(system)}").is_projected


def _x_is_the_easting(x: FileColumn, y: FileColumn, epsg: int, options: ImportOptions) -> bool:
    """Some countries' surveyors call the northing x, and their GIS does not. The system's area may tell which."""
    from fieldkit.survey.coordinates import calls_the_northing_x, find_crs, misplacement

    if "x" not in words_of(x.heading) and not without_unit(x.heading).startswith("x"):
        return True
    if options.x_is or not calls_the_northing_x(crs := find_crs(f"EPSG:{epsg}")):
        return options.x_is != "northing"
    written = [(_metres(one), _metres(other)) for one, other in zip(x.cells, y.cells, strict=True)]
    pairs = [(float(one), float(other)) for one, other in written if is_number(one) and is_number(other)]
    as_written = sum(not misplacement(epsg, one, other) for one, other in pairs[:_ROWS_TO_JUDGE_BY])
    swapped = sum(not misplacement(epsg, other, one) for one, other in pairs[:_ROWS_TO_JUDGE_BY])
    if as_written and swapped:
        raise FileError(
            f"In {crs.name}, surveyors call the northing x, but a GIS calls the easting x, and {quoted(x.heading)}"
            " could be either. Say which with --x-is northing or --x-is easting."
        )
    return not swapped


def with_easting_first(template: str, parts: Mapping[str, FileColumn], options: ImportOptions) -> str:
    """A map's `{X} {Y} EPSG:2180`, turned round if its X is the northing. Any other template is left alone."""
    both = _X_AND_Y_IN_A_MAP.fullmatch(template.strip())
    if both and not _x_is_the_easting(parts[both[1]], parts[both[2]], _epsg(both[3]), options):
        return f"{{{both[2]}}} {{{both[1]}}} EPSG:{both[3]}"
    return template

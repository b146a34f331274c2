"""How the home screen looks: tabs, a list, and the selected survey below it or beside it, with a map."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from fieldkit.survey.wording import counted
from fieldkit.tui.colours import state_style
from fieldkit.tui.paint import Spans, banner, fit, width_of, wrap
from fieldkit.tui.recent import project_name
from fieldkit.tui.screens import PlainScreen, paragraph
from fieldkit.tui.season import table
from fieldkit.tui.season.listing import Listing, Row
from fieldkit.tui.season.loading import Loader
from fieldkit.tui.season.site_map import SiteMap
from fieldkit.tui.wording import for_screen, sentence

if TYPE_CHECKING:  # the first screen does not wait for the findings to load
    from fieldkit.tui.season.scored import Scored

VIEWS = ("surveys", "sites", "attention")

_WIDE = 120
_FOOT_LINES = 6
_DETAIL_LINES = 25
_LEAST_MAP_LINES = 8
_EMPTY = {
    "surveys": "No surveys yet. Ctrl+N starts one. Ctrl+P opens the menu, where you can import a file or a site list,"
    " or sync with the rest of the team.",
    "sites": "No sites yet. Choose 'Import a site list' in the menu, which Ctrl+P opens.",
    "attention": "Nothing needs attention: no conflicts, drafts, reviews, second entries or missing photos.",
    "deleted": "No deleted surveys. Esc goes back.",
}


class HomeDrawing(PlainScreen):
    """The state of the home screen, and its picture. HomeScreen adds what the keys do."""

    def __init__(self) -> None:
        super().__init__()
        self.view = "surveys"
        self.listings = {view: Listing() for view in (*VIEWS, "deleted")}
        self.loader = Loader(self.fieldkit, self.fill)
        self.scored: Scored | None = None  # until the first screen is up
        self.page = 10
        self._map: SiteMap | None = None

    def fill(self) -> None:
        raise NotImplementedError

    def show(self, view: str) -> None:
        raise NotImplementedError

    @property
    def listing(self) -> Listing:
        return self.listings[self.view]

    def survey_id(self, row: Row | None) -> str:
        """Empty for a row that has no survey behind it."""
        return row.id if row and row.touched else ""

    def _clicking(self, action: Callable[[], None]) -> Callable[[], None]:
        return partial(self.loader.when_read, action, whole=self.view in VIEWS[1:])

    # The top

    def title_bar(self, width: int) -> Spans:
        name, names = f" fieldkit · {project_name(self.fieldkit.path)}", self.loader.names
        note = f" {names.departure} " if names.departure and self.loader.version else ""
        note = note if len(note) <= width - 12 else fit(note, max(width - 12, 1))
        return [(fit(name, width - len(note)), "bar"), (note, "bar" if names.is_all_synced else "warning")]

    def _tabs(self, width: int) -> Spans:
        overview, is_known = self.loader.overview, bool(self.loader.overview.season)
        done, conflicts = overview.done, overview.conflicts
        titles = {
            "surveys": counted(len(self.listings["surveys"].rows), "survey"),
            "sites": f"Sites: {done:,} of {len(overview.sites):,} done" if overview.sites else "Sites",
            "attention": f"Needs attention: {len(overview.attention):,}" if is_known else "Needs attention",
        }
        if self.view == "deleted":
            titles = {"deleted": counted(len(self.listing.rows), "deleted survey")}
        line: Spans = []
        for view, title in titles.items():
            start = width_of(line)
            line += [(f"[{title}]", "cursor") if view == self.view else (f" {title} ", ""), (" ", "")]
            self.on_click_at(0, partial(self.show, view), start, width_of(line))
        if conflicts and self.view != "deleted":
            line.append((f" {counted(conflicts, 'conflict')} ", "error"))
        season = f"season {overview.season} " if is_known else ""
        room = width - width_of(line)
        return [*line, (season.rjust(room), "faint")] if len(season) < room else line

    def _filter_line(self, width: int) -> Spans:
        listing = self.listing
        if not listing.is_filtered and not listing.typed.text:
            self.on_click_at(1, partial(self.press, "ctrl+f"), 0, 54)
            self.on_click_at(1, partial(self.press, "ctrl+o"), 54, 64)
            words = (" Type to filter, or ", "^F", " for a river, surveyor or state  ", "^O", " sort")
            return [(text, "key" if text[0] == "^" else "faint") for text in words]
        chips: Spans = []
        for values in listing.facets.values():
            chips += [(f" {', '.join(sorted(values))} ", "bar"), (" ", "")]
        count = f"  {len(listing.matches):,} of {len(listing.rows):,}; Esc clears"
        return [
            (" Filter: ", "faint"),
            *chips,
            *listing.typed.spans(max(width - width_of(chips) - 36, 12)),
            (count, "faint"),
        ]

    # The list

    def _list_lines(self, width: int, height: int) -> list[Spans]:
        """They start on the body's second line."""
        listing = self.listing
        if not listing.rows:
            is_known = self.loader.overview.season or self.view not in VIEWS[1:]
            unknown = "This could not be read." if self.loader.fault else "Reading the project…"
            return [[], *paragraph(_EMPTY[self.view] if is_known else unknown, width)]
        columns = table.fitted(table.COLUMNS[self.view], listing, width)
        lines, edge = [self._filter_line(width), table.heading_line(columns, listing)], 2
        for column, room in columns:
            if column.title and column.name != "scores":
                self.on_click_at(2, self._clicking(partial(listing.sort_by, column.name)), edge, edge + room)
            edge += room + 1
        self.page = page = max(height - len(lines), 1)
        listing.top = max(min(listing.top, listing.place, len(listing.matches) - page), listing.place - page + 1, 0)
        for place, row in enumerate(listing.matches[listing.top : listing.top + page], listing.top):
            self.on_click_at(len(lines) + 1, partial(self._click_row, place), 0, width)
            lines.append(
                table.row_line(row, columns, self.scored.cells if self.scored else {}, current=place == listing.place)
            )
        return lines if listing.matches else [*lines, [("  Nothing fits that. Esc clears the filter.", "faint")]]

    def _click_row(self, place: int) -> None:
        """The first click selects, and the second opens."""
        if place == self.listing.place:
            self.press("enter")
        else:
            self.listing.place = place

    # The selected row

    def _about_row(self, row: Row, width: int) -> list[Spans]:
        """What the sites' view and the view of needs have to say before the survey's scores."""
        if self.view == "attention":
            return wrap(f"{row.state.capitalize()}: {row.note}.", width, state_style(row.state) or "value")[:2]
        site = self.loader.names.sites.get(row.key) if self.view == "sites" else None
        said = [site.answers[key] for key in ("position", "notes") if key in site.answers] if site else []
        return wrap(" · ".join(said), width, "faint")[: 1 if width > 60 else 2]

    def _title_of(self, row: Row) -> str:
        who = "" if self.view == "sites" else row.surveyor
        date = f"last visit {row.date}" if row.date and self.view == "sites" else row.date
        return " · ".join(filter(None, (row.site or "(no site)", date, row.form, who)))

    def _without_survey(self, row: Row) -> str:
        if self.survey_id(row):
            return ""
        return "It has no survey yet. Enter starts one." if self.view == "sites" else "Enter settles it."

    def _foot(self, row: Row, width: int) -> list[Spans]:
        place = f" {self.listing.place + 1:,} of {len(self.listing.matches):,} "
        title = fit(f" {self._title_of(row)} ", width - len(place) - 4).rstrip() + " "
        rule = [("──", "faint"), (title, "value")]
        lines = [[*rule, ("─" * (width - width_of(rule) - len(place)) + place, "faint")]]
        lines += [[(" ", ""), *line] for line in self._about_row(row, width - 2)]
        if self.scored and self.survey_id(row):
            return lines + self.scored.brief_lines(row.id, width, _FOOT_LINES + 1 - len(lines))
        return lines + paragraph(self._without_survey(row), width, "faint")

    def _side(self, row: Row | None, width: int, height: int) -> list[Spans]:
        lines: list[Spans] = []
        if row:
            lines = [[(fit(self._title_of(row), width), "value")], *self._about_row(row, width), []]
            lines += wrap(self._without_survey(row), width, "faint")
            if self.scored and self.survey_id(row):
                lines += self.scored.full_lines(row.id, width)
        points, site = self.loader.overview.points, row.site.casefold() if row else ""
        if not points:
            return lines
        top = max(min(_DETAIL_LINES, height - _LEAST_MAP_LINES - 1), min(len(lines), height))
        if height - top - 1 < _LEAST_MAP_LINES:
            return lines
        if not (self._map and self._map.suits(points, site, width, height - top - 1)):
            self._map = SiteMap(points, site, width, height - top - 1)
        farther = len(points) - len(self._map.places)
        note = f" {farther:,} more are far from here " if farther else ""
        note = " this site has no position " if row and site not in points else note
        rule = [("Map ", "title"), ("─" * (width - 4 - len(note)) + note, "faint")]
        return [*(lines + [[]] * top)[:top], rule, *self._map.lines(site, ascii_only=self.fieldkit.look.ascii_only)]

    def body(self, width: int, height: int) -> list[Spans]:
        """A fault in reading the project stays in view, since what is listed may be out of date."""
        fault = banner(sentence(for_screen(str(self.loader.fault))), width, "error")[:3] if self.loader.fault else []
        room = max(height - len(fault), 1)
        return [*self._views(width, room)[:room], *fault]

    def _views(self, width: int, height: int) -> list[Spans]:
        row, tabs = self.listing.current, self._tabs(width)
        if width < _WIDE:
            foot = _FOOT_LINES + 1 if row and height > 14 else 0
            room = height - 1 - foot
            return [
                tabs,
                *(self._list_lines(width, room) + [[]] * room)[:room],
                *(self._foot(row, width) if row else ()),
            ]
        side = min(max(width // 3, 44), 70)
        left = width - side - 3
        lines, beside = [tabs], self._side(row, side, height - 1) + [[]] * height
        for line, other in zip(
            (self._list_lines(left - 1, height - 1) + [[]] * height)[: height - 1], beside, strict=False
        ):
            line = line if width_of(line) <= left else [(fit("".join(text for text, _ in line), left), "")]
            lines.append([*line, (" " * (left - width_of(line)), ""), ("│ ", "faint"), *other])
        return lines

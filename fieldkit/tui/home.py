"""The home screen: the project's surveys, its sites and what needs attention, and the keys that act on them."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from textual.timer import Timer

from fieldkit.errors import DamagedStoreError, StoreError
from fieldkit.survey.survey import Survey
from fieldkit.tui.paint import Spans
from fieldkit.tui.screens import Hints, Item, moved
from fieldkit.tui.season.context import with_reason
from fieldkit.tui.season.drawing import VIEWS, HomeDrawing
from fieldkit.tui.season.listing import FACETS, Row
from fieldkit.tui.season.overview import Names, survey_rows
from fieldkit.tui.season.popup import Popup
from fieldkit.tui.season.table import COLUMNS

_PAUSE_S = 0.25  # between keys, before work starts behind the screen
_SENDING_S = 0.03  # for what has just been drawn to reach the terminal
_TICKS_TO_A_REFRESH = 600  # so that "today" does not stand overnight
_TICKS_TO_A_RETRY = 3
_USUAL_ORDERS = {"sites": "as usual: by name", "attention": "as usual: the most pressing first"}
_MENU = ("^P", "menu")
_HINTS: dict[str, Hints] = {
    "surveys": (_MENU, ("Tab", "view"), ("Enter", "open"), ("^N", "new"), ("F5", "sync"), ("F6", "what if")),
    "sites": (_MENU, ("Tab", "view"), ("Enter", "survey it or change it"), ("F5", "sync")),
    "attention": (_MENU, ("Tab", "view"), ("Enter", "deal with it"), ("^A", "approve"), ("F5", "sync")),
    "deleted": (("Del", "restore"), ("Esc", "back"), _MENU),
}
_MORE_HINTS = (("?", "keys"), ("^Q", "quit"), ("^E", "report or export"), ("F3", "working"), ("^T", "sunlight"))


class HomeScreen(HomeDrawing):
    def __init__(self) -> None:
        super().__init__()
        self.hints = (*_HINTS[self.view], *_MORE_HINTS)
        self._last_deleted: str | None = None
        self._pause: Timer | None = None
        self._ticks = 0
        self._popup: Popup | None = None
        self._last_key = 0.0
        self._rows_are_of: tuple[object, object] = (None, None)  # the entries and the names

    # What is listed

    def resume(self) -> None:
        """Read the list again if the store has changed, staying on the same row."""
        self._last_key = time.monotonic()
        self._catch_up()

    def _catch_up(self) -> None:
        with suppress(StoreError):  # another program has it locked; the next tick tries again
            if (store := self.fieldkit.existing_store()) and store.version() != self.loader.version:
                self.read()
            else:
                self.fill()

    def read_again(self) -> None:
        """For what may have changed more than the log shows: the rules, the photos, or the whole store."""
        self.fieldkit.forget_rules()
        self.loader.names = Names(sites=self.loader.names.sites)
        self.read()

    def read(self) -> None:
        self.loader.read_entries()
        self.fill()
        if self.scored:
            self._score_afresh()

    def _score_afresh(self) -> None:
        from fieldkit.tui.season.scored import Scored

        self.scored = Scored(self.fieldkit, self.loader.entries)

    def fill(self) -> None:
        app, loader = self.fieldkit, self.loader
        rows = self.listings["surveys"].rows
        entries, names = self._rows_are_of
        if entries is not loader.entries or names is not loader.names:
            self._rows_are_of = loader.entries, loader.names
            rows = survey_rows([entry for entry in loader.entries if not entry.deleted], loader.names)
            self.listings["deleted"].set_rows(survey_rows([e for e in loader.entries if e.deleted], loader.names))
        for view, found in {
            "surveys": rows,
            "sites": loader.overview.sites,
            "attention": loader.overview.attention,
        }.items():
            wanted = app.last_opened if view == "surveys" and app.top is self else None
            if wanted or found is not self.listings[view].rows:
                self.listings[view].set_rows(found, wanted)
        if app.top is self:
            app.last_opened = None

    def tick(self) -> None:
        self._ticks += 1
        may_pass = self.loader.fault and not isinstance(self.loader.fault, DamagedStoreError)  # such as a lock
        with suppress(StoreError):
            if self.loader.has_overview and self._ticks % (_TICKS_TO_A_RETRY if may_pass else _TICKS_TO_A_REFRESH) == 0:
                self.read()
        if self.loader.has_overview:
            self._catch_up()

    def body(self, width: int, height: int) -> list[Spans]:
        if self._pause:
            self._pause.stop()
        self._pause = self.set_timer(max(self._last_key + _PAUSE_S - time.monotonic(), _SENDING_S), self._paused)
        lines = super().body(width, height)
        if popup := self._popup:
            lines, rows, columns = popup.over(lines, width, height)
            for y in range(height):
                self.on_click_at(y, popup.close)
            for y in rows:
                self.on_click_at(y, partial(popup.click, y), columns.start, columns.stop)
        return lines

    def _paused(self) -> None:
        if self.fieldkit.top is not self or (self._popup and self.loader.has_overview):
            return
        if not self.scored:
            with suppress(StoreError):
                self._score_afresh()
                self.redraw()
        listing = self.listing
        in_view = listing.matches[listing.top : listing.top + self.page] if self.view not in VIEWS[1:] else []
        if self.scored:
            self.scored.work_out(self.survey_id(listing.current), [row.id for row in in_view])
        self.loader.go_on()

    def on_unmount(self) -> None:
        self.loader.stop()

    # What the menu's actions may ask

    @property
    def folder(self) -> Path:
        return self.fieldkit.path.resolve().parent

    def survey(self) -> Survey:
        if not (id_ := self.survey_id(self.listing.current)):
            raise StoreError("that needs a survey, and none is selected")
        return self.fieldkit.store().survey(id_, deleted=True)

    def site_name(self) -> str:
        if not ((row := self.listing.current) and row.site and (row.form or self.view == "sites")):
            raise StoreError("that needs a site, and none is selected")
        return row.site

    def listed_ids(self) -> list[str]:
        """The surveys that pass the view's filter, in the store's order. For sites, those are all their visits."""
        listing, entries = self.listing, [entry for entry in self.loader.entries if not entry.deleted]
        if self.view == "deleted":
            entries = []
        elif listing.is_filtered and self.view == "sites":
            sites = {row.key for row in listing.matches}
            entries = [entry for entry in entries if (entry.site or "").casefold() in sites]
        elif listing.is_filtered:
            ids = {row.id for row in listing.matches}
            entries = [entry for entry in entries if entry.id in ids]
        if not entries:
            raise StoreError("no surveys are listed here")
        return [entry.id for entry in entries]

    def selection(self) -> str:
        """What the menu's actions will work on."""
        row, rows = self.listing.current, len(self.listing.matches)
        selected = f"{row.site or '(no site)'} {row.date}".strip() if row else "nothing"
        return f"{selected} is selected" + (f", and {rows:,} listed" if self.listing.is_filtered else "")

    def chosen_by(self) -> str:
        said = self.listing.description()
        return (
            {"sites": "sites with ", "attention": "needing attention, with "}.get(self.view, "") + said if said else ""
        )

    def show(self, view: str) -> None:
        self.view = view
        self.hints = (*_HINTS[view], *_MORE_HINTS)
        if view in VIEWS[1:]:
            self.loader.go_on()

    def pop_up(self, heading: str, items: Sequence[Item]) -> None:
        def close() -> None:
            self._popup, self._last_key = None, time.monotonic()
            self.show(self.view)

        self._popup = Popup(heading, items, close)
        self.hints = self._popup.hints

    def ask_filter(self) -> None:
        listing, items = self.listing, []
        for facet in FACETS:
            for value, count in listing.values_of(facet):
                about = f"{count:,}" + (
                    "; chosen, and Enter drops it" if value in listing.facets.get(facet, ()) else ""
                )
                items.append(Item(value, partial(listing.toggle, facet, value), facet, "title", about))
        self.pop_up("Show only · Ctrl+F again adds another", items)

    def ask_order(self) -> None:
        listing, usual = self.listing, _USUAL_ORDERS.get(self.view, "as usual: the latest work first")
        titles = {each.name: each.title for each in COLUMNS[self.view] if each.title and each.name != "scores"}
        items = [
            Item(
                title,
                partial(listing.sort_by, name),
                about="now; Enter turns it round" if name == listing.order else "",
            )
            for name, title in (titles | {"": usual.capitalize()}).items()
        ]
        self.pop_up("Sort by", items)

    def delete(self) -> None:
        if self.view == "sites":
            raise StoreError("a survey is deleted from the list of surveys")
        self._set_deleted(self.survey())

    def _set_deleted(self, survey: Survey) -> None:
        def change(reason: str | None) -> None:
            self.fieldkit.store().set_deleted(survey, not survey.deleted, reason)
            self._last_deleted = None if survey.deleted else survey.id
            self.resume()
            deleted = f"Deleted {survey.title}. ^Z restores it; ^R shows all deleted."
            self.message = f"Restored {survey.title}." if survey.deleted else deleted

        with_reason(self.fieldkit, change, is_approved=survey.approved and not survey.deleted, doing="Delete")

    # Keys

    def press(self, key: str) -> None:
        """A key that depends on rows which are still being read waits for them, and so do the keys after it."""
        self.message, self._last_key = "", time.monotonic()
        is_move = moved(key, 0, 0, 0) is not None
        if self._popup:
            self._popup.press(key)
        elif key in ("tab", "shift+tab"):
            place = VIEWS.index(self.view) + (1 if key == "tab" else -1) if self.view in VIEWS else 0
            self.show(VIEWS[place % len(VIEWS)])
        elif self.view in VIEWS[1:]:
            self.loader.when_read(partial(self._press, key), whole=True)
        elif not self.listing.is_filtered and (is_move or key in ("enter", "ctrl+n")):
            self._press(key)
        else:
            self.loader.when_read(partial(self._press, key), whole=False)

    def _press(self, key: str) -> None:
        listing = self.listing
        if (place := moved(key, listing.place, self.page, len(listing.matches) - 1)) is not None:
            listing.place = place
        elif key == "escape" and listing.is_filtered:
            listing.clear()
        elif key == "escape" or (key == "ctrl+r" and self.view == "deleted"):
            listing.clear()
            self.show("surveys")
        elif key == "ctrl+z" and self._last_deleted:
            self._set_deleted(self.fieldkit.store().survey(self._last_deleted, deleted=True))
        elif key == "enter":
            if listing.current:
                self._open(listing.current)
        elif (len(key) == 1 and key != "?") or key in ("backspace", "left", "right"):
            listing.type(key)
        else:
            from fieldkit.tui.season import menu

            menu.press(self, key)

    def _open(self, row: Row) -> None:
        from fieldkit.tui.season import sites, surveys

        if self.view == "deleted":
            self.message = "This survey is deleted. The Delete key restores it."
        elif self.view == "sites":
            sites.offer(self)
        elif self.view == "attention":
            surveys.attend_to(self, row.state, row.id)
        else:
            surveys.open_survey(self)

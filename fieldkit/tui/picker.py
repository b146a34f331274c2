"""The file picker, which serves every path: a file to open, a folder, or a name to save under."""

import datetime
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from fieldkit.errors import FileError
from fieldkit.survey.wording import quoted
from fieldkit.tui.line import TypedLine
from fieldkit.tui.paint import Spans, fit
from fieldkit.tui.places import Place, is_file, is_folder, places, typed_path
from fieldkit.tui.screens import PlainScreen, moved, paragraph

Mode = Literal["file", "folder", "save"]

_PLACES_WIDTH = 18


@dataclass(frozen=True)
class _Row:
    text: str
    path: Path
    kind: Literal["accept", "folder", "file"]


class PickerScreen(PlainScreen):
    """If `chosen` raises a FieldkitError, the picker stays open and shows it.

    `endings` narrows the files listed, and the first is added to a saved name that has none of them. `name` is the
    name offered for saving. With `may_be_new`, a folder that does not exist yet can be named. A picker that `stays` is
    closed by its caller, once the work on the path has gone well.
    """

    def __init__(
        self,
        heading: str,
        chosen: Callable[[Path], None],
        *,
        start: Path,
        mode: Mode = "file",
        endings: Sequence[str] = (),
        name: str = "",
        intro: str = "",
        may_be_new: bool = False,
        stays: bool = False,
    ) -> None:
        super().__init__()
        self.heading, self.chosen, self.mode, self.intro = heading, chosen, mode, intro
        self.endings, self.may_be_new, self.stays = tuple(endings), may_be_new, stays
        self.hints = (
            ("Enter", "save" if mode == "save" else "choose"),
            ("Esc", "back"),
            ("Tab", "next place or stick"),
            ("Left", "up a folder"),
            ("^U", "clear"),
        )
        self.line, self._untouched = TypedLine(name), True
        self.places = places(self.fieldkit.path.resolve().parent)
        self.place = self.top = 0
        self._page = 10
        self._listed: tuple[Path, list[_Row]] | None = None
        self._go(
            next(folder for folder in (start.resolve(), *start.resolve().parents, Path.cwd()) if is_folder(folder))
        )

    # What is listed

    def _go(self, folder: Path) -> None:
        self.folder, self._listed = folder, None
        if self.mode != "save":
            self.line = TypedLine()
        self._list()

    def _contents(self, folder: Path) -> list[_Row]:
        if not self._listed or self._listed[0] != folder:
            rows = []
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if entry.name.startswith((".", "$", "~$")) or entry.name == "System Volume Information":
                            continue
                        if is_folder(path := Path(entry.path)):
                            rows.append(_Row(entry.name, path, "folder"))
                        elif not self.endings or entry.name.lower().endswith(self.endings):
                            rows.append(_Row(entry.name, path, "file"))
            except OSError as error:
                self.complaint = f"Cannot look in {folder}: {(error.strerror or 'it is not there').lower()}."
            self._listed = folder, sorted(rows, key=lambda row: (row.kind == "file", row.text.casefold()))
        return self._listed[1]

    @property
    def _typed(self) -> Path | None:
        return typed_path(self.line.text, self.folder) if self.line.text.strip() else None

    def _list(self) -> None:
        """A typed word narrows the list. A typed path shows its own folder, narrowed by its last part."""
        typed, self.place, self._has_moved = self._typed, 0, False
        self.shown, word = self.folder, ""
        is_path = bool(typed and typed.name != self.line.text.strip())
        if typed and is_path and is_folder(typed):
            self.shown = typed
        elif typed:
            self.shown, word = typed.parent, typed.name.casefold()
        rows = self._contents(self.shown) if not typed or is_folder(self.shown) else []
        up = [_Row("..", self.shown.parent, "folder")] if self.shown.parent != self.shown else []
        if self.mode == "save":
            self.rows = [*self._saving(typed), *up, *rows]
        elif word:
            self.rows = [row for row in rows if word in row.text.casefold()]
            self.rows.sort(key=lambda row: (row.text.casefold() != word, not row.text.casefold().startswith(word)))
            if typed and self.may_be_new and not os.path.lexists(typed):
                self.rows.insert(0 if is_path else len(self.rows), _Row(f"New folder: {typed.name}", typed, "accept"))
        else:
            use = [_Row("Use this folder", self.shown, "accept")] if self.mode == "folder" else []
            self.rows = [*use, *up, *rows]
            self.place = len(up) if rows and not use else 0

    def _saving(self, typed: Path | None) -> list[_Row]:
        if not typed or is_folder(typed) or not typed.name:
            return []
        if self.endings and not typed.name.lower().endswith(self.endings):
            typed = typed.with_name(typed.name + self.endings[0])
        return [_Row(f"Save as {typed.name}{', which exists' if is_file(typed) else ''}", typed, "accept")]

    def tick(self) -> None:
        """A stick that is plugged in while the picker is open is noticed."""
        before, self.places = self.places, places(self.places[0].folder)
        if new := [place.name for place in self.places if place.is_stick and place not in before]:
            self.message = f"{new[0]} was plugged in. Tab goes to it."

    # Keys

    def press(self, key: str) -> None:
        self.message = ""
        is_editing = bool(self.line.text) and not (self.mode == "save" and self._untouched)
        if key == "escape":
            self.fieldkit.close_screen()
        elif key == "enter":
            self._enter()
        elif key in ("tab", "shift+tab"):
            step, here = 1 if key == "tab" else -1, self._current_place()
            folders = list(dict.fromkeys(place.folder for place in self.places))
            self._go(folders[(folders.index(here.folder) + step) % len(folders) if here else 0])
        elif key == "ctrl+u":
            self.line = TypedLine()
            self._list()
        elif (key == "left" and not is_editing) or (key == "backspace" and not self.line.text):
            self._go(self.folder.parent)
        elif key in ("home", "end") and is_editing:
            self.line.press(key)
        elif (place := moved(key, self.place, self._page, len(self.rows) - 1)) is not None:
            self.place, self._has_moved = place, True
        else:
            if self._untouched and len(key) == 1:
                self.line = TypedLine()  # typing replaces the name that was offered
            if self.line.press(key):
                self._untouched = False
                self._list()

    def paste(self, text: str) -> None:
        """A whole path takes the place of what was typed. Its spaces are kept as they are."""
        text = text.strip().partition("\n")[0]
        is_whole = self._untouched or typed_path(text, Path("one")) == typed_path(text, Path("another"))
        self.line, self._untouched = TypedLine(text if is_whole else self.line.text + text), False
        self._list()

    def _enter(self) -> None:
        typed = None if self._has_moved else self._typed
        if typed and self.mode == "file" and is_file(typed):
            self._choose(typed)
        elif typed and self.mode != "folder" and is_folder(typed):
            self.line = TypedLine()
            self._go(typed)
        elif typed and self.mode == "file" and (not self.rows or typed.name.lower().endswith(self.endings)):
            raise FileError(f"there is no file {typed}")
        elif typed and not self.rows:
            raise FileError(f"there is no folder {typed}")
        elif self.rows:
            self._take(self.place)

    def _take(self, place: int) -> None:
        row = self.rows[place]
        if row.kind == "folder":
            if self.mode == "save" and (typed := self._typed):
                self.line = TypedLine("" if is_folder(typed) else typed.name)
            self._go(row.path)
        elif row.kind == "accept" or self.mode == "file":
            self._choose(row.path)
        elif self.mode == "save":
            self.line, self._untouched = TypedLine(row.text), False
            self._go(row.path.parent)
        else:
            raise FileError(f"{quoted(row.text)} is a file. To take the folder that it is in, choose 'Use this folder'")

    def _choose(self, path: Path) -> None:
        if self.mode == "save" and not is_folder(path.parent):
            raise FileError(f"there is no folder {path.parent}")
        self._untouched = True  # if it is refused, typing starts afresh
        self.chosen(path)
        if not self.stays:
            self.fieldkit.finish(self)

    # Drawing

    def _current_place(self) -> Place | None:
        holding = [place for place in self.places if self.shown.is_relative_to(place.folder)]
        return max(holding, key=lambda place: len(place.folder.parts), default=None)

    def body(self, width: int, height: int) -> list[Spans]:
        label = " Name: " if self.mode == "save" else " Find: "
        advice = "" if self.line.text else " type a name or a path, or paste one"
        where = str(self.shown)
        lines: list[Spans] = [
            *paragraph(self.intro, width),
            [(label, "title"), *self.line.spans(width - 8), (advice, "faint")],
            [("   In: ", "faint"), (where if len(where) < width - 8 else "…" + where[9 - width :], "value")],
            [("─" * width, "faint")],
        ]
        self._page = max(height - len(lines), 1)
        self.top = max(min(self.top, self.place, len(self.rows) - self._page), self.place - self._page + 1, 0)
        here, room = self._current_place(), min(width - _PLACES_WIDTH - 2, 100)
        for number in range(self._page):
            line: Spans = [(" " * _PLACES_WIDTH, "")]
            if number < len(self.places):
                place = self.places[number]
                style = "title" if place == here else "good" if place.is_stick else ""
                line = [(fit(f"{'>' if place == here else ' '} {place.name}", _PLACES_WIDTH), style)]
                self.on_click_at(len(lines), partial(self._go, place.folder), 0, _PLACES_WIDTH)
            elif number == len(self.places) + 1 and not any(place.is_stick for place in self.places):
                line = [(fit("  (no USB stick)", _PLACES_WIDTH), "faint")]
            line.append(("│", "faint"))
            if (at := self.top + number) < len(self.rows):
                line += self._row_spans(self.rows[at], room, current=at == self.place)
                self.on_click_at(len(lines), partial(self._take, at), _PLACES_WIDTH)
            elif at == len(self.rows) + 1 and self.mode == "file" and all(row.kind != "file" for row in self.rows):
                kinds = f"No file here ends in {', '.join(self.endings)}." if self.endings else "No files here."
                line.append((fit(f"  {'No such file here.' if self.line.text else kinds}", room), "faint"))
            lines.append(line)
        return lines

    def _row_spans(self, row: _Row, width: int, *, current: bool) -> Spans:
        text, about = row.text, ""
        if row.kind == "folder":
            text += "  (up a folder)" if text == ".." else os.sep
        elif row.kind == "file":
            with suppress(OSError, ValueError, OverflowError):
                status = row.path.stat()
                size = f"{status.st_size / 1e6:,.1f} MB" if status.st_size >= 1e6 else f"{status.st_size / 1e3:.1f} kB"
                about = f" {size:>9}  {datetime.datetime.fromtimestamp(status.st_mtime):%Y-%m-%d %H:%M}"
        style = {"accept": "good", "folder": "value", "file": "" if self.mode == "file" else "faint"}[row.kind]
        return [
            (">" if current else " ", "key"),
            (fit(f" {text}", width - len(about) - 1), "cursor" if current else style),
            (about, "cursor" if current else "faint"),
        ]

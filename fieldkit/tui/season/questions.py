"""The preview of a table's file, where whatever its reader asks can be answered.

A reader that is in doubt names the options that would settle it. Here each of those becomes a line to choose.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from fieldkit.errors import FieldkitError
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.outline import Outline
from fieldkit.survey.wording import quoted
from fieldkit.tui.paint import Spans, banner
from fieldkit.tui.screens import AskScreen, Item, PageScreen, paragraph
from fieldkit.tui.season.context import choose, on_screen
from fieldkit.tui.season.lists import ActionList, button
from fieldkit.tui.wording import OPTION, for_screen
from fieldkit.writers.text import Line


@dataclass(frozen=True)
class Setting:
    label: str
    name: str  # in ImportOptions
    options: Sequence[str]  # those of the shell that it stands for
    choices: dict[str, object] = field(default_factory=dict)  # in words
    typed: str = ""  # how to give a value that is not among the choices


READING = (
    Setting("Sheet", "sheet", ["sheet"], typed="Give the names of the sheets to read, with commas between them."),
    Setting(
        "Dates",
        "day_first",
        ["day-first", "month-first"],
        {"day first: 3/6/26 is 3 June": True, "month first: 3/6/26 is March 6": False},
    ),
    Setting(
        "Numbers",
        "decimal_comma",
        ["decimal-comma", "decimal-point"],
        {"decimal comma: 1,250 is one and a quarter": True, "decimal point: 1,250 is over a thousand": False},
    ),
    Setting(
        "Letters",
        "encoding",
        ["encoding"],
        {"western Europe (cp1252)": "cp1252", "central Europe (cp1250)": "cp1250", "Unicode (UTF-8)": "utf-8"},
        "Give an encoding, such as cp1251.",
    ),
)
OF_SURVEYS = (
    Setting("Years", "year_first", ["year-first"], {"year first: 26-06-15 is in 2026": True}),
    Setting(
        "Coordinate system",
        "crs",
        ["crs"],
        {"British grid": "EPSG:27700", "Irish grid": "EPSG:29903", "degrees (WGS 84)": "EPSG:4326"},
        "Give its EPSG code, such as EPSG:2180 for Poland's grid or EPSG:32617 for UTM zone 17 north.",
    ),
    Setting("Column X", "x_is", ["x-is"], {"is the easting": "easting", "is the northing": "northing"}),
    Setting(
        "Empty cells among ticks",
        "empty_extent",
        ["empty-extent"],
        {"mean absent, as on paper": "absent", "were not answered": "unanswered"},
    ),
    Setting("Cells that are refused", "keep_as_extras", ["keep-as-extras"], {"keep aside, as written": True}),
)


class FilePreview(ActionList):
    """Every answer reads the file again, so what is shown is always what would happen."""

    settings: Sequence[Setting] = READING

    def __init__(self, heading: str, path: Path) -> None:
        self.paths = [path]
        self.options, self.outline = ImportOptions(), Outline()
        self.refusal = ""
        self._chosen = ""  # the line that the cursor goes back to
        super().__init__(heading, list)
        self.find = self._items
        self.hints = (("Enter", "choose or correct"), ("F3", "read it all"), ("Esc", "back"), ("type", "to filter"))

    # What each kind of file has of its own

    def read(self) -> None:
        """Start the work that ends in `was_read`."""
        raise NotImplementedError

    def summary(self) -> Sequence[str]:
        """What would happen, and then anything else that is to be said."""
        raise NotImplementedError

    def details(self) -> Sequence[Any]:
        raise NotImplementedError

    def next_step(self) -> tuple[str, Callable[[], None]]:
        raise NotImplementedError

    def own_items(self) -> Iterator[Item]:
        raise NotImplementedError

    def column_answer(self, option: str, argument: str) -> Item | None:
        raise NotImplementedError

    # Answers

    def read_again(self) -> None:
        """If this is cancelled, the preview before it must not be left to be trusted."""
        self._chosen = self.current.text if self.current and not self.refusal else ""
        self.was_read(FieldkitError("The file has not been read with these answers. Ctrl+R reads it."))
        self.read()

    def was_read(self, refusal: FieldkitError | None) -> None:
        self.refusal = str(refusal or "")
        for path in self.paths:
            self.refusal = self.refusal.replace(str(path), path.name)
        self.resume()
        places = (place for place, item in enumerate(self.matches) if item.text == self._chosen)
        self.place = 0 if self.refusal else next(places, 0)

    def change(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self.read_again()

    def say_of(self, table: str, heading: str, text: str | None) -> None:
        """Give a column a role or a unit; or with None, take back what was said."""
        said = {name: each for name, each in getattr(self.options, table).items() if name != heading}
        self.change(**{table: said if text is None else said | {heading: text}})

    def choices_of(self, setting: Setting) -> list[Item]:
        choices = {name: name for name in self.outline.sheets} if setting.name == "sheet" else setting.choices
        items = [Item(words, partial(self.change, **{setting.name: value})) for words, value in choices.items()]

        def answered(text: str) -> None:
            self.change(**{setting.name: text or None})

        def ask() -> None:
            self.fieldkit.open_screen(AskScreen(setting.label, setting.typed, setting.label, answered))

        return [*items, Item("something else…", ask)] if setting.typed else items

    def _answers(self) -> Iterator[Item]:
        advised = dict.fromkeys(OPTION.findall(self.refusal or " ".join(self.summary())))
        for option, argument in advised:
            if item := self.column_answer(option, argument.strip('"')):
                yield item
        for setting in self.settings:
            if any(option in setting.options for option, _ in advised):
                yield from (replace(item, text=f"{setting.label}: {item.text}") for item in self.choices_of(setting))

    def _items(self) -> list[Item]:
        mark, style = ("answer", "key") if self.refusal else ("if wrong", "faint")
        answers = [replace(item, mark=mark, style=style) for item in self._answers()]
        labels = ", ".join(setting.label.lower() for setting in self.settings)
        how = Item("How it is read…", self._ask_setting, "setting", "faint", labels)
        return [*answers, how, *self.own_items()]

    def _ask_setting(self) -> None:
        def ask(setting: Setting) -> None:
            usual = Item("as fieldkit finds it", partial(self.change, **{setting.name: default(setting)}))
            choose(self.fieldkit, setting.label, [*self.choices_of(setting), usual])

        def default(setting: Setting) -> object:
            return getattr(ImportOptions(), setting.name)

        def now(setting: Setting) -> str:
            value = getattr(self.options, setting.name)
            words = (words for words, each in setting.choices.items() if each == value)
            return "as fieldkit finds it" if value == default(setting) else next(words, str(value))

        items = [Item(each.label, partial(ask, each), about=now(each)) for each in self.settings]
        choose(self.fieldkit, "How the file is read", items)

    def examples_of(self, heading: str) -> str:
        return ", ".join(quoted(text, 16) for text in self.outline.examples.get(heading, ()))

    # Keys and drawing

    def press(self, key: str) -> None:
        if key == "ctrl+s" and self.refusal:
            raise FieldkitError("the file cannot be used as it is read now. Choose an answer, or correct a column")
        if key == "ctrl+s":
            self.next_step()[1]()
        elif key == "ctrl+r":
            self.read_again()
        elif key in ("f3", "ctrl+w"):
            lines = map(Line, self.refusal.splitlines()) if self.refusal else self.details()
            self.fieldkit.open_screen(PageScreen(self.heading, on_screen(lines)))
        else:
            super().press(key)

    def head_lines(self, width: int) -> list[Spans]:
        if self.refusal:
            said = [for_screen(line) for line in self.refusal.splitlines()[:12]]
            lines = [line for text in said if not OPTION.search(text) for line in banner(text, width, "warning")]
            lines = lines or banner(said[0], width, "warning")
            if "--column" in self.refusal:
                lines += paragraph("Enter on a column says what it is.", width)
        else:
            first, *others = map(for_screen, self.summary() or [""])
            lines = [*paragraph(first, width, "good"), *(line for text in others for line in paragraph(text, width))]
        most = max(self.size.height // 4, 6)
        if len(lines) > most:
            lines = [*lines[: most - 1], [(" … F3 shows the rest.", "faint")]]
        if not self.refusal and self.summary():
            self.on_click_at(len(lines), partial(self.press, "ctrl+s"))
            lines.append(button(self.next_step()[0]))
        return [*lines, *super().head_lines(width)]

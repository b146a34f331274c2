"""What the menu's actions may ask of the home screen, and the few things that they all do alike."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from fieldkit.errors import AnswerError
from fieldkit.store import Store
from fieldkit.store.forms import find_form, form_names
from fieldkit.survey.checks import label_of
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.tui.screens import AskScreen, Host, Item, ListScreen
from fieldkit.tui.wording import for_screen, with_labels, with_titles
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import Line

Blocks = list[Line | ResultTable]


class Home(Protocol):
    message: str

    @property
    def fieldkit(self) -> Host: ...
    @property
    def folder(self) -> Path: ...
    def survey(self) -> Survey: ...
    def site_name(self) -> str: ...
    def listed_ids(self) -> list[str]: ...
    def selection(self) -> str: ...
    def chosen_by(self) -> str: ...
    def show(self, view: str) -> None: ...
    def pop_up(self, heading: str, items: Sequence[Item]) -> None: ...
    def ask_filter(self) -> None: ...
    def ask_order(self) -> None: ...
    def delete(self) -> None: ...
    def resume(self) -> None: ...
    def read_again(self) -> None: ...


def on_screen(blocks: Iterable[Line | ResultTable], store: Store | None = None) -> Blocks:
    """What a command would print, without advice about the shell. Given the store, ids and keys become words."""
    for form in store.forms() if store else ():
        blocks = labelled(blocks, form)
    titles = {e.id: f"{e.site or '(no site)'} {e.date or ''}".strip() for e in store.all_entries()} if store else {}
    return [
        replace(each, text=for_screen(with_titles(each.text, titles))) if isinstance(each, Line) else each
        for each in blocks
    ]


def labelled(blocks: Iterable[Line | ResultTable], form: Form) -> Blocks:
    """What a command would print of one form's cells, with their labels for their keys."""

    def relabelled(column: Column) -> Column:
        labels = [label_of(form, str(key)) for key in column.cells]
        return replace(column, cells=labels, heading="answer")

    return [
        replace(each, text=with_labels(each.text, form))
        if isinstance(each, Line)
        else replace(each, columns=[relabelled(column) if column.name == "key" else column for column in each.columns])
        for each in blocks
    ]


def choose(app: Host, heading: str, items: Sequence[Item], intro: str = "") -> None:
    """A list whose items' values are what to do."""
    app.open_screen(ListScreen(heading, items, do, intro))


def do(item: Item) -> None:
    assert callable(item.value)
    item.value()


def ask_form(app: Host, heading: str, then: Callable[[Form], None], intro: str = "") -> None:
    store = app.existing_store()
    forms = {name: find_form(name, store) for name in form_names(store)}
    items = [Item(name, about=form.title) for name, form in forms.items()]
    app.open_screen(ListScreen(heading, items, lambda item: then(forms[item.text]), intro))


def with_reason(app: Host, then: Callable[[str | None], None], *, is_approved: bool, doing: str = "Change") -> None:
    """Changing what has been approved needs a reason."""

    def given(reason: str) -> None:
        if not reason:
            raise AnswerError("give a reason, or press Esc to leave it as it is")
        then(reason)

    if is_approved:
        text = "That needs a reason, which goes into its history. If its answers change, it goes back to review."
        app.open_screen(AskScreen(f"{doing} an approved survey", text, "Reason", given))
    else:
        then(None)

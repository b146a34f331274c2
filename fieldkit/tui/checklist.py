"""The "before you leave the site" list: everything that keeps a survey a draft."""

from collections.abc import Callable
from contextlib import suppress

from fieldkit.errors import AnswerError, StoreError
from fieldkit.survey.checks import Finding, label_of
from fieldkit.survey.form import ACCEPTED
from fieldkit.survey.survey import parse_edits
from fieldkit.survey.wording import counted
from fieldkit.team.sites import far_from_site, site_list
from fieldkit.tui.board import BoardKeyer
from fieldkit.tui.keyer import Keyer
from fieldkit.tui.screens import AskScreen, Item, ListScreen


class ChecklistScreen(ListScreen):
    hints = (
        ("Enter", "go to the cell"),
        ("^A", "accept a warning"),
        ("Esc", "back"),
        ("^Q", "quit"),
        ("type", "to filter"),
    )

    def __init__(self, keyer: Keyer, go: Callable[[str], None]) -> None:
        self.keyer = keyer
        super().__init__(
            f"Before you leave the site: {keyer.draft.survey.site or 'new survey'}", [], lambda item: go(_key(item))
        )
        self.resume()

    def resume(self) -> None:
        draft, refused = self.keyer.draft, self.keyer.refused
        review, form = draft.survey.review, draft.survey.form
        errors = [f for f in review.open_findings if f.level == "error"]
        warnings = [f for f in review.open_findings if f.level == "warning"]
        far = None
        with suppress(StoreError):  # a locked store must not hide the list
            far = far_from_site(draft.survey, site_list(draft.store))
        empty = self.keyer.unconfirmed_pass if isinstance(self.keyer, BoardKeyer) else None
        empty_pass = f"Pass {empty} has no fish. If it was not run, lower Passes."
        self.set_items(
            [
                *(
                    Item(f"{label_of(form, key)}: {typed} was refused", key, "refused", "error")
                    for key, typed in refused.items()
                ),
                *([Item(far, "site", "far away", "warning")] if far else []),
                *([Item(empty_pass, "passes", "note", "warning")] if empty else []),
                *(Item(f.message, f, "error", "error") for f in errors),
                *(Item(f.message, f, "warning", "warning") for f in warnings),
                *(Item(label_of(form, key), key, "gap", "key") for key in review.gaps if key not in refused),
                *(Item(f.message, f, "note", "warning") for f in review.findings if f.level == "note"),
                *(Item(f"{f.message} Reason: {f.reason}", f, "accepted", "faint") for f in review.findings if f.reason),
            ]
        )
        saved = "Some cells are NOT SAVED." if draft.pending else "Everything entered is saved."
        errors_and_warnings = f"{counted(len(errors), 'error')}, {counted(len(warnings), 'warning')}"
        counts = f"{errors_and_warnings} and {counted(len(review.gaps), 'gap')}"
        self.intro = (
            f"Complete: no gaps, and no check left open. {saved}"
            if review.status == "complete"
            else f"A draft, with {counts}. {saved}"
        )

    def press(self, key: str) -> None:
        if key == "ctrl+a":
            self._accept()
        elif key in ("f4", "ctrl+l"):
            self.fieldkit.close_screen()
        else:
            super().press(key)

    def _accept(self) -> None:
        finding = self.current.value if self.current else None
        if not isinstance(finding, Finding) or finding.level != "warning":
            raise AnswerError("only a warning can be accepted; an error or a gap has to be put right")

        def accept(reason: str) -> None:
            if not reason and not finding.reason:
                raise AnswerError("give a reason, or press Esc")
            draft = self.keyer.draft
            draft.put(parse_edits(draft.survey, {ACCEPTED + finding.id: reason}), finding.keys[0])

        text = finding.message
        if finding.reason:
            text += "\n\nClearing the reason opens the warning again."
        self.fieldkit.open_screen(AskScreen("Accept a warning", text, "Reason", accept, finding.reason or ""))


def _key(item: Item) -> str:
    return item.value.keys[0] if isinstance(item.value, Finding) else str(item.value)

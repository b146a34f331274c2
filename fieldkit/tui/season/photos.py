"""Adding a camera's pictures: a preview of the matches, in which the doubtful ones can be settled."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fieldkit.errors import AnswerError
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted
from fieldkit.team import photos
from fieldkit.team.camera import parse_clock_ahead
from fieldkit.team.photos import DOUBTFUL, FAULTY, LINK, Added, Match, PhotoPlan
from fieldkit.tui.jobs import Job, run_job
from fieldkit.tui.paint import Spans
from fieldkit.tui.picker import PickerScreen
from fieldkit.tui.places import stick_or
from fieldkit.tui.screens import AskScreen, Item, PageScreen, paragraph
from fieldkit.tui.season.context import Home, choose, on_screen, with_reason
from fieldkit.tui.season.lists import ActionList, button
from fieldkit.tui.season.writing import launch
from fieldkit.tui.wording import for_screen, without_ids

_MARKS = {LINK: ("link", "good"), DOUBTFUL: ("doubtful", "due"), FAULTY: ("unread", "bad")}


def add(home: Home) -> None:
    app = home.fieldkit

    def chosen(folder: Path) -> None:
        def show(plan: PhotoPlan) -> None:
            app.finish(picker)
            app.open_screen(PhotosScreen(home, folder, plan))

        def work(job: Job) -> PhotoPlan:
            with job.store() as store:
                return photos.plan_photos(store, folder, progress=job.step)

        run_job(app, "Reading the pictures", work, show, only_reads=True)

    intro = "Choose the camera's card or folder. You will see which survey each picture fits before any is linked."
    picker = PickerScreen("Add photos", chosen, start=stick_or(home.folder), mode="folder", intro=intro, stays=True)
    app.open_screen(picker)


def _name(survey: Survey) -> str:
    return f"{without_ids(survey.title)} ({survey.form.name})"


class PhotosScreen(ActionList):
    def __init__(self, home: Home, folder: Path, plan: PhotoPlan) -> None:
        self.home, self.folder, self.plan = home, folder, plan
        self.tracks: list[Path] = []
        self.clock, self.reason = "", ""
        self.takes_positions = False
        self._chosen: dict[Path, Survey | None] = {}  # by the user, which outlasts a new clock or track
        self._as_found = plan
        super().__init__(f"Photos in {folder}", lambda: list(self._items()))
        self.hints = (("^S", "link them"), ("Enter", "change"), ("F3", "by survey"), ("Esc", "back"))

    def _items(self) -> Iterator[Item]:
        if offers := self.plan.offers:
            about = "will be taken from the photos" if self.takes_positions else "Enter takes them from the photos"
            yield Item(
                f"{counted(len(offers), 'survey')} with no position", self._toggle_positions, "offer", "key", about
            )
        if any("approved" in each.why for each in self.plan.matches):
            ask = partial(with_reason, self.fieldkit, lambda reason: self._again(reason=reason), is_approved=True)
            yield Item("Add to approved surveys…", ask, "setting", "key", "that needs a reason")
        yield Item(
            "The camera's clock…",
            self._ask_clock,
            "setting",
            "faint",
            f"{self.clock} ahead" if self.clock else "is taken to be right",
        )
        tracks = ", ".join(track.name for track in self.tracks) or "for a camera that records no position"
        yield Item("A GPS track…", self._ask_track, "setting", "faint", tracks)
        order = (DOUBTFUL, FAULTY, LINK)
        for each in sorted(self.plan.matches, key=lambda each: (*order, each.state).index(each.state)):
            about = ", ".join(filter(None, (_name(each.survey) if each.survey else "", for_screen(each.why))))
            mark, style = _MARKS.get(each.state, ("has it", "faint"))
            yield Item(each.picture.path.name, partial(self._offer, each), mark, style, about)

    # Settling

    def _toggle_positions(self) -> None:
        self.takes_positions = not self.takes_positions
        self.resume()
        if self.takes_positions:
            self.message = "; ".join(f"{offer.survey.site}: {offer.position}" for offer in self.plan.offers)

    def _offer(self, match: Match) -> None:
        path = match.picture.path
        items = [Item(f"It is of {_name(each)}", partial(self._choose, [path], each)) for each in match.candidates]
        for survey in match.candidates:
            alike = [m.picture.path for m in self.plan.matches if any(each.id == survey.id for each in m.candidates)]
            if len(alike) > 1:
                words = f"All {len(alike)} doubtful ones that could be are of {_name(survey)}"
                items.append(Item(words, partial(self._choose, alike, survey)))
        if match.state == LINK:
            items.append(Item("Leave it unlinked", partial(self._choose, [path], None)))
        if match.state in (LINK, DOUBTFUL):
            items.append(Item("It is of another survey…", partial(self._ask_survey, path)))
        items.append(Item("Look at it", partial(launch, path)))
        taken = f"Taken {match.picture.taken:%Y-%m-%d %H:%M}" if match.picture.taken else "Undated"
        choose(self.fieldkit, match.picture.name, items, f"{taken}; {for_screen(match.why) or match.state}.")

    def _ask_survey(self, path: Path) -> None:
        store = self.fieldkit.store()

        def chosen(id_: str) -> None:
            self._choose([path], store.survey(id_))

        entries = [e for e in store.entries() if self.reason or e.status != "approved"]
        entries = [e for e in entries if store.form(e.form_hash).find("photo.1.file")]
        entries.sort(key=lambda entry: entry.date or "", reverse=True)
        items = [Item(f"{e.site or '(no site)'} {e.date or ''}", partial(chosen, e.id), about=e.form) for e in entries]
        choose(self.fieldkit, f"Which survey is {path.name} of?", items)

    def _choose(self, paths: list[Path], survey: Survey | None) -> None:
        self._chosen |= dict.fromkeys(paths, survey)
        self._show(self._as_found)
        self.place = next((n for n, item in enumerate(self.matches) if item.mark == DOUBTFUL and n >= self.place), 0)

    def _show(self, found: PhotoPlan) -> None:
        def settled(match: Match) -> Match:
            if match.picture.path not in self._chosen:
                return match
            if survey := self._chosen[match.picture.path]:
                return Match(match.picture, LINK, "as you chose", survey)
            return Match(match.picture, DOUBTFUL, "you left it out", candidates=[match.survey] if match.survey else [])

        self._as_found, self.plan = found, PhotoPlan(list(map(settled, found.matches)), found.notes)
        self.resume()

    def _again(self, *, clock: str | None = None, track: Path | None = None, reason: str | None = None) -> None:
        clock, reason = self.clock if clock is None else clock, reason or self.reason
        tracks = list(dict.fromkeys([*self.tracks, track])) if track else self.tracks
        ahead = parse_clock_ahead(clock) if clock else None

        def work(job: Job) -> PhotoPlan:
            with job.store() as store:
                return photos.plan_photos(
                    store, self.folder, tracks=tracks, clock_ahead=ahead, reason=reason or None, progress=job.step
                )

        def show(plan: PhotoPlan) -> None:
            self.clock, self.tracks, self.reason = clock, tracks, reason
            self._show(plan)

        run_job(self.fieldkit, "Reading the pictures", work, show, only_reads=True)

    def _ask_clock(self) -> None:
        text = "How far ahead of the true time was it? 1:00 is an hour ahead, and -0:05 is five minutes behind."
        ask = AskScreen("The camera's clock", text, "Ahead by", lambda clock: self._again(clock=clock), self.clock)
        self.fieldkit.open_screen(ask)

    def _ask_track(self) -> None:
        self.fieldkit.open_screen(
            PickerScreen("A GPS track", lambda path: self._again(track=path), start=self.folder, endings=[".gpx"])
        )

    # Linking

    def press(self, key: str) -> None:
        if key == "ctrl+s":
            self._link()
        elif key in ("f3", "ctrl+w"):
            self.fieldkit.open_screen(PageScreen(self.heading, on_screen(photos.plan_lines(self.plan))))
        else:
            super().press(key)

    def _link(self) -> None:
        plan, positions, reason = self.plan, self.takes_positions, self.reason or None
        if not (plan.to_link or (positions and plan.offers)):
            raise AnswerError("there is no picture to link. Enter on a doubtful one says which survey it is of")

        def work(job: Job) -> Added:
            with job.store() as store:
                return photos.add_photos(store, plan, positions=positions, reason=reason, progress=job.step)

        def done(added: Added) -> None:
            self.fieldkit.finish(self)
            self.home.message = photos.added_sentence(added)

        run_job(self.fieldkit, "Copying the pictures", work, done, if_cancelled="Cancelled. No photo was linked.")

    def head_lines(self, width: int) -> list[Spans]:
        counts = Counter(each.state for each in self.plan.matches)
        said = ", ".join(f"{count:,} {'to link' if state == LINK else state}" for state, count in counts.items())
        lines = paragraph(f"{counted(len(self.plan.matches), 'picture')}: {said}.", width, "good")
        lines += paragraph(" ".join(self.plan.notes), width)[:2]
        self.on_click_at(len(lines), partial(self.press, "ctrl+s"))
        return [*lines, button(f"Link {counted(counts[LINK], 'photo')}"), *super().head_lines(width)]

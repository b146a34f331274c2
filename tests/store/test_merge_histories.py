"""Random seasons on three laptops, checked against a model of what everyone did. Set HISTORIES for a longer run."""

import datetime
import itertools
import os
import random
import shutil
from pathlib import Path
from unittest import mock

import pytest

from fieldkit.importers import import_file
from fieldkit.reports.export import export_file
from fieldkit.store import open_store, project
from fieldkit.store.backup import backup
from fieldkit.store.change import DELETED
from fieldkit.store.history import history
from fieldkit.store.merge import merge_into
from fieldkit.store.soundness import rebuild_cache
from fieldkit.survey.definition import parse_form
from tests.conftest import RULEBOOK, read_csv, write_csv

FORM = """
format = 1
name = "pond"
version = 1
title = "Pond"
[[section]]
title = "Visit"
field = [
    { key = "site", label = "Site" },
    { key = "date", label = "Date", type = "date" },
    { key = "surveyor", label = "Surveyor" },
    { key = "tree", label = "Tree" },
]
[[section]]
title = "Fish"
repeats = true
field = [{ key = "fish.{n}.name", label = "Name" }, { key = "fish.{n}.size", label = "Size" }]
[[section]]
title = "Photo"
repeats = true
field = [{ key = "photo.{n}.file", label = "File", type = "file" }, { key = "photo.{n}.caption", label = "Caption" }]
"""
OLD, NEW = (parse_form(FORM.replace("version = 1", f"version = {n}"), "pond.toml") for n in (1, 2))
SHARED = "bcdfghjkmn"
ACTIONS = {
    "edit": 3, "add": 1, "delete": 1, "resolve": 1, "add_fish": 4, "measure_fish": 2, "remove_fish": 1, "add_photo": 2,
    "edit_rules": 2, "import_numbered": 2, "export": 1, "edit_export": 2, "merge": 4, "back_up": 1, "merge_stick": 1,
}  # fmt: skip


class WrongClock(datetime.datetime):
    @classmethod
    def now(cls, tz=None):
        return super().now(tz) - datetime.timedelta(days=4000)


def rows_of(survey, section):
    """Each row's cells, with every side of any conflict."""
    rows = {}
    for key, values in ({key: [value] for key, value in survey.answers.items()} | survey.conflicts).items():
        if key.startswith(section):
            _, number, cell = key.split(".")
            rows.setdefault(int(number), {})[cell] = [value for value in values if value]
    return rows


def every_survey(store):
    return list(store.surveys(entry.id for entry in store.entries(deleted=True)))


def rule_versions(store):
    part = project.parts(store.folder, store).get("rules/own")
    return {version.contents["rules/own.toml"].decode() for version in part.versions} if part else set()


def state(path):
    with open_store(path) as store:
        surveys = {s.id: (s.form.hash, s.answers, s.conflicts, s.deleted, s.status) for s in every_survey(store)}
        return surveys, rule_versions(store)


class Season:
    """The laptops start as copies of one file. The second has a wrong clock, and the third an older form."""

    def __init__(self, seed):
        self.random, self.count = random.Random(seed), itertools.count()
        self.laptops = [Path(f"laptop-{n}", "fieldkit.db") for n in range(3)]
        self.sticks = []
        self.written, self.numbered = set(), set()
        self.fish, self.removed_fish, self.pictures = set(), set(), set()
        self.rules, self.outdated_rules = set(), set()
        for path in self.laptops:
            (path.parent / "photos").mkdir(parents=True)
        with open_store(self.laptops[0], create=True) as store:
            store.add(OLD, {"site": "shared"}, origin="test", id_=SHARED)
        for path in self.laptops[1:]:
            shutil.copy(self.laptops[0], path)

    def step(self):
        laptop = self.random.randrange(3)
        [action] = self.random.choices(list(ACTIONS), list(ACTIONS.values()))
        clock = WrongClock if laptop == 1 else datetime.datetime
        with open_store(self.laptops[laptop]) as store, mock.patch("datetime.datetime", clock):
            surveys = every_survey(store)
            survey = self.random.choice([*surveys, *[store.survey(SHARED, deleted=True)] * len(surveys)])
            getattr(self, action)(store, store.set_deleted(survey, False) if survey.deleted else survey)
            self.check_rows_and_photos(store)

    def edit(self, store, survey):
        value = self.random.choice(["oak", "ash", "elm", None])
        if store.edit(survey, {"tree": value}, origin="set").heads != survey.heads:
            self.written.add((survey.id, "tree", value))

    def add(self, store, survey):
        store.add(OLD if store.path == self.laptops[2] else NEW, {"site": f"s{next(self.count)}"}, origin="test")

    def delete(self, store, survey):
        store.set_deleted(survey, True)

    def resolve(self, store, survey):
        if DELETED in survey.conflicts:
            store.set_deleted(survey, False)
        elif "tree" in survey.conflicts:
            store.edit(survey, {"tree": self.random.choice(survey.conflicts["tree"])}, origin="resolve")

    def new_fish(self, row):
        self.fish.add(name := f"fish{next(self.count)}")
        return {f"fish.{row}.name": name} | ({f"fish.{row}.size": f"{name} big"} if self.random.random() < 0.5 else {})

    def add_fish(self, store, survey):
        for key, value in self.new_fish(max(rows_of(survey, "fish"), default=0) + 1).items():
            survey = store.edit(survey, {key: value}, origin="keyed")

    def some_fish(self, survey):
        rows = [(number, row["name"][0]) for number, row in rows_of(survey, "fish").items() if "name" in row]
        return self.random.sample(rows, min(len(rows), 1))

    def measure_fish(self, store, survey):
        for number, name in self.some_fish(survey):
            store.edit(survey, {f"fish.{number}.size": f"{name} {next(self.count)}"}, origin="set")

    def remove_fish(self, store, survey):
        for number, name in self.some_fish(survey):
            store.edit(survey, {f"fish.{number}.name": None, f"fish.{number}.size": None}, origin="set")
            self.removed_fish.add(name)

    def add_photo(self, store, survey):
        link, row = f"photos/IMG_{self.random.randrange(2)}.JPG", max(rows_of(survey, "photo"), default=0) + 1
        if not (store.folder / link).exists():
            (store.folder / link).write_text(f"picture{next(self.count)}")
        self.pictures.add(picture := (store.folder / link).read_text())
        store.edit(survey, {f"photo.{row}.file": link, f"photo.{row}.caption": picture}, origin="keyed")

    def edit_rules(self, store, survey):
        self.outdated_rules |= rule_versions(store)
        self.rules.add(text := f"# version {next(self.count)}")
        (store.folder / "rules").mkdir(exist_ok=True)
        (store.folder / "rules" / "own.toml").write_text(text)

    def import_numbered(self, store, survey):
        year, river = self.random.choice(["2025", "2026"]), self.random.choice(["Wye", "Usk"])
        rows = [{"ID": number, "site": f"{river}-{number}", "date": f"{year}-06-01"} for number in ("1", "2")]
        import_file(store.path, "pond", Path(write_csv("numbered.csv", *rows)), update=True)
        self.numbered |= {tuple(row.values()) for row in rows}

    def export(self, store, survey):
        export_file(store, store.folder / "export.csv", ids=[survey.id], rulebook=RULEBOOK)

    def edit_export(self, store, survey):
        if (store.folder / "export.csv").exists():
            [row] = read_csv(store.folder / "export.csv")
            last = max((int(key.split(".")[-2]) for key in row if "fish." in key), default=0)
            edited = write_csv(f"copy-{next(self.count)}.csv", row | self.new_fish(last + 1))
            for _ in range(self.random.randint(1, 2)):
                import_file(store.path, "pond", Path(edited), update=True)

    def merge(self, store, survey):
        merge_into(store.path, [self.random.choice(self.laptops)])

    def back_up(self, store, survey):
        self.sticks.append(stick := Path("stick", f"{store.folder.name}.db"))
        backup(store, stick)

    def merge_stick(self, store, survey):
        if self.sticks:
            merge_into(store.path, [self.random.choice(self.sticks)])

    def check_rows_and_photos(self, store):
        """No row mixes two fish, no fish is in two rows, and each photo is the one that was linked."""
        fish, pictures = [], set()
        for survey in every_survey(store):
            for row in rows_of(survey, "fish").values():
                [name] = {value.split()[0] for values in row.values() for value in values}
                fish.append(name)
            for row in rows_of(survey, "photo").values():
                assert [(store.folder / link).read_text() for link in row["file"]] == row["caption"]
                pictures.update(row["caption"])
        assert len(fish) == len(set(fish))
        return set(fish), pictures

    def merged(self, order):
        folder = Path(f"merged-{next(self.count)}")
        shutil.copytree(order[0].parent, folder, ignore=shutil.ignore_patterns("*-backups"))
        for other in order[1:]:
            merge_into(folder / "fieldkit.db", [other])
        return folder / "fieldkit.db"


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", "30"))))
def test_three_laptops_merge_to_one_result_in_any_order_and_lose_nothing(seed):
    season = Season(seed)
    for _ in range(season.random.randint(8, 30)):
        season.step()
    one, other = map(season.merged, season.random.sample(list(itertools.permutations(season.laptops)), 2))
    surveys, _ = state(one)
    assert state(other)[0] == surveys
    # A draft of the rules that a third laptop once found in a folder is outdated by the next look in that folder.
    for merged in (one, other):
        merge_into(merged, [*season.laptops, *set(season.sticks)])
    assert (state(one), state(one)[0]) == (state(other), surveys)

    with open_store(one) as store:
        assert rebuild_cache(store) == []
        fish, pictures = season.check_rows_and_photos(store)
        assert (season.fish - season.removed_fish <= fish, pictures) == (True, season.pictures)
        assert season.rules - season.outdated_rules <= rule_versions(store) <= season.rules
        surveys = every_survey(store)
        numbered = [(s.answers["original.id"], s.site, s.date) for s in surveys if "original.id" in s.answers]
        assert sorted(numbered) == sorted(season.numbered)
        for survey in surveys:
            events = [event for event in history(store, survey) if event.key == "tree"]
            assert {each for each in season.written if each[0] == survey.id} <= {
                (survey.id, e.key, e.new) for e in events
            }
            # Each value is still there, or else was replaced by someone who had it in front of them.
            held = survey.conflicts.get("tree", [survey.answers.get("tree")])
            assert all(event.new in held or any(event.new in later.old for later in events) for event in events)

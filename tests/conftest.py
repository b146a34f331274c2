import csv
import itertools
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

from fieldkit.cli import main
from fieldkit.demo import add_examples
from fieldkit.scoring import Rulebook
from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from fieldkit.survey.survey import Survey, parse_edits

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
RULEBOOK = Rulebook(also=["raleigh1986"])


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Every test runs in an empty folder, with a profile of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FIELDKIT_HOME", str(tmp_path / "profile"))
    monkeypatch.setattr("fieldkit.store.settings.laptop_day_first", lambda: None)
    monkeypatch.setattr("fieldkit.store.settings.laptop_code_page", lambda: None)
    for name in ("FIELDKIT_DB", "FIELDKIT_AUTHOR"):
        monkeypatch.delenv(name, raising=False)


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(capsys, monkeypatch):
    """Run the command in this process, and insist on an exit status."""

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["fieldkit", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        result = Result(stopped.value.code or 0, *capsys.readouterr())
        assert result.status == status, result
        return result

    return run


@pytest.fixture
def store():
    with open_store("fieldkit.db", create=True) as store:
        yield store


@pytest.fixture
def examples():
    """A store of the demo's examples: three surveys of each form, and example-draft."""
    add_examples(Path("fieldkit.db"))


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's folder, which a test copies before changing it, and what the tour said."""
    base = tmp_path_factory.getbasetemp()
    shared_by_workers = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo"
    folder, said = shared_by_workers / "project", shared_by_workers / "said.txt"
    try:
        shared_by_workers.mkdir()
    except FileExistsError:  # another worker makes it
        while not said.exists():
            time.sleep(0.2)
    else:
        environment = os.environ | {"FIELDKIT_HOME": str(tmp_path_factory.mktemp("profile"))}
        tour = subprocess.run([sys.executable, "-m", "fieldkit", "demo", folder], env=environment, capture_output=True)
        said.with_suffix(".part").write_bytes(tour.stderr if tour.returncode else tour.stdout)
        said.with_suffix(".part").rename(said)
        assert tour.returncode == 0, tour.stderr
    return folder, said.read_text(encoding="utf-8")


def shared(name):
    """A file of real data, which is read in place and never committed."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the real data file {name} is not beside this checkout")
    return path


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(name, *surveys):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for survey in surveys for key in survey)))
        writer.writeheader()
        writer.writerows(surveys)
    return name


def survey_of(form, answers):
    """An unsaved survey. An empty text leaves a cell unanswered."""
    blank = Survey("test", find_form(form, None), {})
    return blank.with_values(parse_edits(blank, {key: str(value) for key, value in answers.items()}))


def scores_of(form, answers):
    return RULEBOOK.score(survey_of(form, answers))


def parts_of(score):
    return {part.name: part.value for part in score.parts}


def stored(path="fieldkit.db"):
    with open_store(path) as store:
        return list(store.surveys())


def along(row, *values):
    """One row of the RHS grid, from spot-check 1."""
    return {f"spot.{spot}.{row}": value for spot, value in enumerate(values, 1)}


def colliding_labels(figure):
    """The pairs of texts in a figure that overlap, and any text that runs off it."""
    from matplotlib.text import Text

    figure.draw_without_rendering()
    drawn, original = [], Text.draw

    def draw(text, renderer):
        if text.get_visible() and text.get_text().strip() and text not in drawn:
            drawn.append(text)
        return original(text, renderer)

    with mock.patch.object(Text, "draw", draw):
        figure.draw_without_rendering()
    boxes = [(text.get_text(), Text.get_window_extent(text).padded(-0.5)) for text in drawn]
    page = figure.bbox.padded(1)
    off = [(text, "the edge") for text, box in boxes if not (page.contains(*box.p0) and page.contains(*box.p1))]
    return off + [(a, b) for (a, one), (b, other) in itertools.combinations(boxes, 2) if one.overlaps(other)]

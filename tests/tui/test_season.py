"""A whole season on three laptops, in a pseudo-terminal, with no command but `fieldkit`."""

from contextlib import ExitStack, chdir
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from tests.conftest import stored

pytest.importorskip("pty", reason="pseudo-terminals need a POSIX system")

from tests.tui.terminal import Terminal

ESC, TAB, F5 = "\x1b[27u", "\t", "\x1b[15~"  # this Esc is not taken for Alt with the key after it
APPROVE, GO_TO, NEW, MENU, SAVE = "\x01", "\x07", "\x0e", "\x10", "\x13"


def photograph(path, taken, latitude):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (latitude, 0.0, 0.0), 3: "W", 4: (3.0, 0.0, 0.0)})
    Image.new("RGB", (40, 30), (int(latitude), 120, 60)).save(path, exif=exif)


def cells(**answers):
    return "".join(f"{GO_TO}{key}\r{answer}" for key, answer in answers.items())


def key_a_visit(laptop, site):
    laptop.send(f"{NEW}trout\r{site}\r2026-06-15\r\r")
    laptop.send(cells(temperature="12.5\r", velocity="0.45\r", hiding="2", pools="p", riffles="p", fished="n"))
    laptop.wait_for("Before you leave the site")
    laptop.send(ESC + ESC)


def sync(laptop, folder="", *, came):
    laptop.send(f"{F5}{folder}\r")
    laptop.wait_for("Synced")
    laptop.wait_for(came)
    laptop.send(ESC)
    laptop.wait_for("All work left this laptop today")


def test_a_season_from_the_site_list_to_the_pdf(tmp_path, monkeypatch):
    stick, card = tmp_path / "stick", tmp_path / "card"
    for folder in (stick, card, *map(Path, ("Ann", "Ben", "Cat"))):
        folder.mkdir()
    Path("Ann/sites.csv").write_text("name,river,lat,lon\nWye-1,Wye,52,-3\nWye-2,Wye,52.1,-3\nUsk-1,Usk,51.8,-3\n")
    photograph(card / "IMG_1.JPG", "2026:06:15 09:10:00", 52.0)
    photograph(card / "IMG_2.JPG", "2026:06:15 19:00:00", 55.0)

    with ExitStack() as stack:
        laptops = {}
        for name, size in {"Ann": (80, 24), "Ben": (160, 50), "Cat": (80, 24)}.items():
            monkeypatch.setenv("FIELDKIT_HOME", str(tmp_path / f"profile of {name}"))
            with chdir(name):
                laptops[name] = stack.enter_context(Terminal(size=size))
        for name, laptop in laptops.items():
            laptop.wait_for("Your name:")
            laptop.send(f"{name}\r")
            laptop.wait_for("There is no project")
        assert not list(tmp_path.glob("*/*.db"))
        ann, ben, cat = laptops.values()

        # One burst goes through the picker and two pieces of work, and no key is lost.
        ann.send(f"new project\r\r{MENU}site list\rsites.csv\r{SAVE}")
        ann.wait_for("Sites: 0 of 3 done")
        sync(ann, stick, came="Nothing came")
        for laptop in (ben, cat):
            laptop.send(f"join\r{stick}\r")
            laptop.wait_for("3 sites")
            laptop.send(ESC)

        for laptop, site in ((ann, "Wye-1"), (ben, "Wye-2"), (cat, "Usk-1")):
            key_a_visit(laptop, site)
            laptop.wait_for("Sites: 1 of 3 done")
        ann.send(f"{MENU}photos\r{card}\r")
        ann.wait_for("1 to link, 1 doubtful")
        ann.send(SAVE)
        ann.wait_for("Linked 1 photo to 1 survey")
        ann.wait_for("Work last left today")
        ann.wait_for("newer work has not")
        sync(ann, came="New surveys, 1: Wye-1 2026-06-15")
        sync(ben, came="1 photo")

        # Both correct the same cell before either has heard of the other's correction.
        ann.send(f"{TAB}{TAB}Wye-1\r{cells(temperature='13')}\r{ESC}{ESC}")
        ben.send(f"Wye-1\r{cells(temperature='14')}\r{ESC}{ESC}")
        sync(ben, came="Changed, 1: Wye-1")
        sync(cat, came="New surveys, 2")
        ann.send(f"{F5}\r")
        ann.wait_for("In conflict: Wye-1 2026-06-15: temperature")
        ann.send("\r")
        ann.wait_for("two values in Water temperature")
        ann.send("\r")
        ann.wait_for("Ben on ")
        ann.send("2")
        ann.wait_for("Settled Wye-1 2026-06-15")

        ann.send(APPROVE)
        ann.wait_for("Approve 3 surveys")
        ann.send(SAVE)
        ann.wait_for("Approved 3 surveys")
        ann.wait_for("Nothing needs attention")
        ann.send(f"{MENU}pdf\r\r")
        ann.wait_for("Wrote 3 surveys to report.pdf")
        ann.send(ESC)
        sync(ann, came="Went to")
        for laptop in (ben, cat):
            sync(laptop, came="Came from")
            laptop.wait_for("Sites: 3 of 3 done")
        ben.wait_for("Map ─")
        assert [laptop.quit() for laptop in laptops.values()] == [0, 0, 0]

    for name in laptops:
        surveys = {survey.site: survey for survey in stored(f"{name}/fieldkit.db")}
        assert {site: (survey.answers["surveyor"], survey.status) for site, survey in surveys.items()} == {
            "Wye-1": ("Ann", "approved"),
            "Wye-2": ("Ben", "approved"),
            "Usk-1": ("Cat", "approved"),
        }
        assert surveys["Wye-1"].answers["temperature"] == "14"
        assert Path(name, surveys["Wye-1"].answers["photo.1.file"]).read_bytes() == (card / "IMG_1.JPG").read_bytes()
    assert Path("Ann/report.pdf").read_bytes().startswith(b"%PDF")

"""Distances are from the length of a degree of latitude, 111.3 km: 0.001 is 111 m."""

import datetime
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from fieldkit.store.forms import find_form
from fieldkit.team.camera import parse_clock_ahead
from tests.conftest import stored
from tests.examples import COOL

CARD = Path("..", "card")
DAY = "2026-06-15"


@pytest.fixture(autouse=True)
def apart_from_the_card(project, monkeypatch):
    for folder in ("wye", "card"):
        Path(folder).mkdir()
    monkeypatch.chdir("wye")


def shoot(name, time=None, latitude=None, *, day=DAY, zone=None):
    exif = Image.Exif()
    if time:
        exposure = exif.get_ifd(ExifTags.IFD.Exif)
        exposure[ExifTags.Base.DateTimeOriginal] = f"{day.replace('-', ':')} {time}:00"
        exposure |= {ExifTags.Base.OffsetTimeOriginal: zone} if zone else {}
    if latitude:
        minutes = round(latitude % 1 * 60, 4)
        exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (int(latitude), minutes, 0), 3: "W", 4: (3, 0, 0)})
    exif[ExifTags.Base.ImageDescription] = name
    (CARD / name).parent.mkdir(exist_ok=True)
    Image.effect_noise((64, 48), 50).save(CARD / name, exif=exif)


def visit(store, site, time=None, latitude=None, *, form="trout", surveyor="Ann"):
    answers = {"site": site, "date": DAY, "surveyor": surveyor, "time": time, "position": latitude and f"{latitude} -3"}
    return store.add(find_form(form, None), {key: value for key, value in answers.items() if value}, origin="keyed")


def planned(run, *options):
    pictures = run("photos", "add", CARD, "--dry-run", "--json", *options).json["pictures"]
    return {Path(each["file"]).stem: each["site"] or each["why"] for each in pictures}


def test_pictures_are_copied_in_and_linked_once(run, store):
    visit(store, "Wye-1", "09:00", 52.0)
    visit(store, "Wye-2", "11:30", 52.1)
    shoot("100CANON/IMG_1.JPG", "09:10")
    shoot("101CANON/IMG_1.JPG", "11:40")
    shoot("101CANON/IMG_2.JPG", "17:00", 52.101)
    assert "3 to link" in run("photos", "add", CARD, "--dry-run").out
    assert not Path("photos").exists()
    assert "Linked 3 photos to 2 surveys" in run("photos", "add", CARD).err
    first, second = (survey.answers for survey in stored())
    assert Path(first["photo.1.file"]).read_bytes() == (CARD / "100CANON/IMG_1.JPG").read_bytes()
    assert Path(second["photo.1.file"]).read_bytes() == (CARD / "101CANON/IMG_1.JPG").read_bytes()
    assert second["photo.2.file"].startswith("photos/IMG_2-")
    version = store.version()
    (CARD / "100CANON/IMG_1.JPG").rename(CARD / "renamed.jpg")
    assert "3 linked already" in run("photos", "add", CARD).out
    assert (store.version(), len(list(Path("photos").iterdir()))) == (version, 3)


def test_a_doubtful_picture_is_left_with_its_reason(run, store):
    visit(store, "Wye-1", "09:00", 52.0)
    visit(store, "Wye-2", "10:00", 52.004)
    visit(store, "Usk-1", "10:30", 51.5, surveyor="Bo")
    for name, time, latitude in [
        ("arriving", "08:50", None),
        ("moving on", "09:50", None),
        ("after moving on", "10:10", None),
        ("two teams", "10:40", None),
        ("two teams placed", "10:40", 51.501),
        ("between reaches", "09:20", 52.002),
        ("wrong reach", "09:20", 52.004),
        ("far", "09:20", 52.05),
        ("supper", "19:00", None),
    ]:
        shoot(f"{name}.jpg", time, latitude)
    shoot("undated.jpg")
    shoot("holiday.jpg", "09:10", 52.0, day="2026-06-14")
    (CARD / "twin.jpg").write_bytes((CARD / "arriving.jpg").read_bytes())
    (CARD / "cut.jpg").write_bytes((CARD / "arriving.jpg").read_bytes()[:-600])
    (CARD / "phone.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    (CARD / "._arriving.jpg").write_bytes(b"from a Mac")
    assert planned(run) == {
        "arriving": "Wye-1",
        "moving on": "its time fits Wye-1 (trout) or Wye-2 (trout)",
        "after moving on": "Wye-2",
        "two teams": "its time fits Wye-2 (trout) or Usk-1 (trout)",
        "two teams placed": "Usk-1",
        "between reaches": "Wye-1",
        "wrong reach": "its position fits Wye-2 (trout), but its time Wye-1 (trout)",
        "far": "5.6 km from Wye-1 (trout), which was being surveyed then",
        "supper": "no survey of that day was under way at its time",
        "undated": "it does not say when it was taken",
        "holiday": "no survey is dated 2026-06-14",
        "twin": "it is a copy of arriving.jpg",
        "cut": "it is damaged, or only partly copied",
        "phone": "fieldkit cannot read HEIC files. Save it as a JPEG, or link it in the form",
    }
    chosen = planned(run, "--to", "Wye-2")
    assert (chosen["moving on"], chosen["two teams"], chosen["arriving"]) == ("Wye-2", "Wye-2", "Wye-1")


def test_a_track_places_pictures_by_the_projects_zone_and_the_cameras_clock(run, store):
    """The track is in UTC, and London is an hour ahead of that in June. The surveys have no times."""
    run("settings", "time_zone=Europe/London")
    visit(store, "Wye-1", latitude=52.0, form="qhei")
    visit(store, "Wye-2", latitude=52.1, form="qhei")
    points = [("08:00", 52.0), ("08:40", 52.0005), ("09:00", 52.1), ("09:08", 52.104)]
    track = "".join(f'<trkpt lat="{y}" lon="-3"><time>{DAY}T{time}:00Z</time></trkpt>' for time, y in points)
    Path("day.gpx").write_text(f'<gpx version="1.1" creator="t"><trk><trkseg>{track}</trkseg></trk></gpx>')
    shoot("paused.jpg", "09:20")
    shoot("driving.jpg", "09:50")
    shoot("walking.jpg", "10:04")
    shoot("phone.jpg", "11:04", zone="+02:00")
    found = planned(run, "--track", "day.gpx")
    assert found.pop("driving").startswith("only its date fits")
    assert found == {"paused": "Wye-1", "walking": "Wye-2", "phone": "Wye-2"}
    Path("day.gpx").rename(CARD / "day.gpx")
    pictures = run("photos", "add", CARD, "--dry-run", "--json").json["pictures"]
    assert pictures[-1]["position"] == pytest.approx([52.102, -3])
    assert planned(run, "--clock-ahead", "-40m")["paused"] == "Wye-2"


def test_a_survey_with_no_position_is_offered_its_photos(run, store):
    visit(store, "Wye-1", "09:00", form="rhs")
    for number, latitude in enumerate((52.0, 52.001, 52.004)):
        shoot(f"{number}.jpg", f"09:1{number}", latitude)
    shoot("cafe.jpg", "10:50", 52.05)
    assert "far from other pictures" in planned(run)["cafe"]
    assert "add --positions" in run("photos", "add", CARD).err
    assert "position.spot6" not in stored()[0].answers
    assert run("photos", "add", CARD, "--positions", "--json").json["positions"] == 1
    assert stored()[0].answers["position.spot6"] == "52.00100 -3.00000"


def test_an_approved_survey_takes_photos_only_with_a_reason(run, store):
    store.approve(store.add(find_form("trout", None), COOL | {"date": DAY, "time": "09:00"}, origin="keyed"))
    shoot("late.jpg", "09:10")
    assert "is approved" in run("photos", "add", CARD).out
    assert stored()[0].approved
    assert "Linked 1 photo" in run("photos", "add", CARD, "--reason", "Card found").err


def test_slips_are_explained(run, store):
    assert "card or camera is in" in run("photos", "add", "E", status=1).err
    assert "no pictures" in run("photos", "add", CARD, status=1).err
    shoot("one.jpg", "09:10")
    assert "not a length of time" in run("photos", "add", CARD, "--clock-ahead", "5", status=2).err
    Path("day.gpx").write_text("<gpx")
    assert "not a sound GPX" in run("photos", "add", CARD, "--track", "day.gpx", status=1).err


@pytest.mark.parametrize(("text", "seconds"), [("1h", 3600), ("-0:05", -300), ("+1h 30min", 5400), ("0:00:09", 9)])
def test_a_clocks_error_is_read(text, seconds):
    assert parse_clock_ahead(text) == datetime.timedelta(seconds=seconds)


@pytest.mark.parametrize(("hours", "word"), [(1, "fast"), (-1, "slow")])
def test_a_clock_that_missed_summer_time_links_nothing_to_the_next_survey(run, store, hours, word):
    for hour in (9, 10, 11):
        visit(store, f"Wye-{hour}", f"{hour:02}:00")
        shoot(f"{hour}a.jpg", f"{hour + hours:02}:10")
        shoot(f"{hour}b.jpg", f"{hour + hours:02}:30")
    found = planned(run)
    assert found["10a"] == f"the camera's clock seems to be an hour {word}"
    assert not any(each.startswith("Wye") for each in found.values())
    assert f"--clock-ahead {hours}h" in run("photos", "add", CARD).err
    assert planned(run, "--clock-ahead", "0")["10a"] == f"Wye-{10 + hours}"
    assert planned(run, "--clock-ahead", f"{hours}h")["10a"] == "Wye-10"


def test_a_picture_that_may_be_another_teams_is_not_linked(run, store):
    visit(store, "Wye-1", "09:00")
    visit(store, "Usk-1", latitude=52.0, form="qhei", surveyor="Bo")
    shoot("either.jpg", "09:10")
    shoot("lay-by.jpg", "09:11", 52.007)
    shoot("next reach.jpg", "09:12", 52.005)
    shoot("bank.jpg", "09:13", 52.001)
    shoot("far.jpg", "09:14", 52.3)
    linked = {name: site for name, site in planned(run).items() if not site.startswith("its ")}
    assert linked == {"bank": "Usk-1", "far": "Wye-1"}


def test_a_picture_that_was_taken_off_a_survey_is_not_put_back_unasked(run, store):
    visit(store, "Wye-1", "09:00")
    shoot("lunch.jpg", "10:30")
    run("photos", "add", CARD)
    run("set", "Wye-1", "photo.1.file=")
    assert planned(run) == {"lunch": "it was taken off Wye-1 before"}
    assert planned(run, "--to", "Wye-1") == {"lunch": "Wye-1"}

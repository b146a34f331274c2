import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from fieldkit.store.seal import is_sealed
from fieldkit.store.soundness import check_log, rebuild_cache
from fieldkit.survey.photos import photo_values
from fieldkit.team.departures import departure_sentence, last_departure
from fieldkit.team.sync import sync
from tests.store.test_merge import spoil, state
from tests.store.test_store import sql

STICK = Path("stick")
ANN, BO, CY = (Path(name, "fieldkit.db") for name in ("ann", "bo", "cy"))


@pytest.fixture(autouse=True)
def folders(project):
    for folder in (STICK, ANN.parent, BO.parent, CY.parent):
        folder.mkdir()


def add(laptop, site, photo=None, form="trout", **answers):
    with open_store(laptop, create=True) as store:
        survey = store.add(find_form(form, None), {"site": site} | answers, origin="keyed")
        if photo:
            (laptop.parent / "IMG_1.JPG").write_bytes(photo)
            store.edit(survey, photo_values(survey, "IMG_1.JPG", store.folder, None), origin="keyed")


def edit(laptop, site, **values):
    with open_store(laptop) as store:
        store.edit(store.survey(site), values, origin="set")


def sites(laptop):
    with open_store(laptop) as store:
        return sorted(entry.site for entry in store.entries())


def photos(laptop):
    with open_store(laptop) as store:
        return {s.site: (laptop.parent / s.answers["photo.1.file"]).read_bytes() for s in store.surveys()}


def files_on(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_three_laptops_of_one_user_end_up_alike_and_each_writes_only_its_own_file(run):
    for laptop in (ANN, BO, CY):
        add(laptop, laptop.parent.name, photo=f"picture of {laptop.parent.name}".encode())
    run("settings", "season=2026", "--db", ANN)
    run("rules", "--copy", "qhei", "--db", BO)
    for laptop in (ANN, BO, CY, ANN, BO, CY):
        before = files_on(STICK)
        own = Path(run("sync", STICK, "--db", laptop, "--json").json["file"])
        assert {path for path, data in files_on(STICK).items() if before.get(path, data) != data} <= {own}
    assert len(list(STICK.glob("*.db"))) == 3
    assert state(ANN) == state(BO) == state(CY)
    assert photos(ANN) == photos(CY) == {name: f"picture of {name}".encode() for name in ("ann", "bo", "cy")}
    assert len(list((STICK / "fieldkit-photos").iterdir())) == 3
    assert run("settings", "--db", CY, "--json").json["season"] == "2026"
    assert [file.name for file in (CY.parent / "rules").iterdir()] == ["qhei.toml"]


def test_it_says_what_came_and_went_and_a_second_sync_writes_nothing(run):
    add(ANN, "Wye-1", temperature="10")
    assert "New surveys, 1: Wye-1" in run("sync", STICK, "--db", ANN).out.partition("Went to")[2]
    shutil.copytree(ANN.parent, BO.parent, dirs_exist_ok=True)
    edit(ANN, "Wye-1", temperature="11")
    edit(BO, "Wye-1", temperature="12")
    add(BO, "Wye-2")
    run("sync", STICK, "--db", BO)
    came, went = run("sync", STICK, "--db", ANN).out.split("Went to")
    assert ("New surveys, 1: Wye-2" in came, "In conflict: Wye-1" in came) == (True, True)
    assert ("Changed, 1: Wye-1" in went, "Wye-2" in went) == (True, False)
    assert sites(ANN.parent / "fieldkit-backups" / "before-sync.db") == ["Wye-1"]
    written = {path: path.stat().st_mtime_ns for path in STICK.iterdir()}
    said = run("sync", STICK, "--db", ANN).out
    assert ("Nothing new came" in said, "Nothing new went" in said) == (True, True)
    assert {path: path.stat().st_mtime_ns for path in STICK.iterdir()} == written


def test_a_laptop_with_no_store_starts_from_the_stick_but_not_from_nothing(run):
    assert "no sound copy" in run("sync", STICK, "--db", BO, status=1).err
    assert list(BO.parent.iterdir()) == []
    add(ANN, "Wye-1", photo=b"weir")
    copy = sync(ANN, STICK).file
    sync(BO, STICK)
    run("restore", copy, "--db", CY)
    assert photos(BO) == photos(CY) == {"Wye-1": b"weir"}


def test_a_new_laptop_that_starts_from_the_stick_keeps_to_one_file(monkeypatch, tmp_path):
    add(ANN, "Wye-1")
    sync(ANN, STICK)
    monkeypatch.setenv("FIELDKIT_HOME", str(tmp_path / "a new profile"))
    assert sync(BO, STICK).file == sync(BO, STICK).file
    assert len(list(STICK.glob("*.db"))) == 2


@pytest.mark.parametrize("how", ["newer", "altered", "incomplete", "cut short", "empty", "text"])
def test_a_damaged_copy_is_named_and_passed_over_and_its_laptop_mends_it(run, how):
    for laptop in (ANN, BO, CY):
        add(laptop, laptop.parent.name, photo=b"weir")
    spoilt = sync(ANN, STICK).file
    spoilt.rename("aside.db")
    sync(BO, STICK)
    Path("aside.db").rename(spoilt)
    spoil(spoilt, how)
    data = spoilt.read_bytes()
    assert f"Passed over {spoilt.name}" in run("sync", STICK, "--db", CY).out
    assert (sites(CY), spoilt.read_bytes()) == (["bo", "cy"], data)
    if how == "newer":
        assert "newer fieldkit" in run("sync", STICK, "--db", ANN, status=1).err
    else:
        assert (sync(ANN, STICK).was_damaged, is_sealed(spoilt), sites(spoilt)) == (True, True, ["ann", "bo", "cy"])


def test_damage_is_named_even_where_the_copy_has_nothing_new_and_never_spreads_from_a_laptop():
    add(ANN, "Wye-1", surveyor="Annabel")
    copy = sync(ANN, STICK).file
    sync(BO, STICK)
    sound = copy.read_bytes()
    copy.write_bytes(sound.replace(b"Annabel", b"Annabal"))
    assert list(sync(BO, STICK).passed_over) == [copy.name]
    copy.write_bytes(sound)
    add(ANN, "Wye-2", surveyor="Annette")
    sql("DROP TRIGGER change_no_update", ANN)
    sql("UPDATE change SET author = 'x' WHERE values_json LIKE '%Annette%'", ANN)
    assert "has been altered" in sync(ANN, STICK).failure
    assert copy.read_bytes() == sound


def test_a_damaged_photo_is_not_taken_and_one_cut_short_is_left_again(run):
    add(ANN, "Wye-1", photo=b"the whole weir")
    sync(ANN, STICK)
    [pooled] = (STICK / "fieldkit-photos").iterdir()
    pooled.write_bytes(b"the whole")
    said = run("sync", STICK, "--db", BO)
    assert (pooled.name in said.err, "did not come" in said.out) == (True, True)
    sync(ANN, STICK)
    sync(BO, STICK)
    assert photos(BO) == {"Wye-1": b"the whole weir"}


def test_a_conflicted_copy_is_merged_and_left_alone_and_stray_files_are_not_the_projects():
    add(ANN, "Wye-1")
    copy = sync(ANN, STICK).file
    conflicted = copy.rename(copy.with_stem(f"{copy.stem} (conflicted copy 2026-06-15)"))
    (STICK / "report.toml").write_text('title = "Not ours"')
    (STICK / "Thumbs.db").write_text("Windows")
    result = sync(BO, STICK)
    assert (result.read, result.passed_over, sites(BO)) == ([conflicted.name], {}, ["Wye-1"])
    assert not (BO.parent / "report.toml").exists()
    assert sync(ANN, STICK).file == copy


def test_another_projects_copy_is_passed_over_until_it_is_said_to_be_ours(run):
    for laptop, site in ((ANN, "Wye-1"), (BO, "Tweed-1")):
        add(laptop, site, form="sites")
        add(laptop, site)
    other = sync(BO, STICK).file
    said = run("sync", STICK, "--db", ANN, status=1)
    assert ("may be another project's" in said.out, "Tweed-1" in said.out, sites(ANN)) == (True, True, ["Wye-1"])
    assert list(STICK.iterdir()) == [other]
    Path("aside").mkdir()
    stray = shutil.copy(sync(ANN, Path("aside")).file, STICK / "stray-0123abcd.db")
    assert "holds two projects" in run("sync", STICK, "--db", CY, status=1).err
    run("settings", "season=2026", "--db", CY)
    assert "holds two projects" in run("sync", STICK, "--db", CY, status=1).err
    add(CY, "Usk-1")
    assert (len(sync(CY, STICK).unrelated), sites(CY)) == (2, ["Usk-1"])
    stray.unlink()
    sync(ANN, STICK, cautious=True, join=[other.name])
    assert sites(ANN) == ["Tweed-1", "Wye-1"]


def test_a_project_that_has_its_own_folder_neither_takes_from_nor_gives_to_anothers():
    add(ANN, "Site 1")
    add(BO, "Site 1")
    sync(ANN, STICK)
    Path("tweed").mkdir()
    sync(BO, Path("tweed"))
    before = files_on(STICK)
    assert ("another project's folder" in sync(BO, STICK).failure, sites(BO)) == (True, ["Site 1"])
    assert files_on(STICK) == before


def test_a_team_passes_over_a_strangers_copy_and_one_yes_joins_a_whole_team():
    for laptop in (ANN, BO, CY):
        add(laptop, "Site 1")
    first = sync(ANN, STICK).file
    sync(BO, STICK)
    Path("tweed").mkdir()
    stranger = Path(shutil.copy(sync(CY, Path("tweed")).file, STICK / "cy-0123abcd.db"))
    assert (list(sync(ANN, STICK).unrelated), len(sites(ANN))) == ([stranger.name], 2)
    stranger.unlink()
    assert len(sync(CY, STICK, cautious=True).unrelated) == 2
    assert sync(CY, STICK, cautious=True, join=[first.name]).unrelated == {}


@pytest.mark.parametrize(("position", "is_ours"), [("52.001 -3", True), ("55.6 -2.8", False)])
def test_site_lists_with_the_same_names_are_one_projects_only_if_the_places_agree(position, is_ours):
    add(ANN, "Site 1", form="sites", position="52 -3")
    add(BO, "Site 1", form="sites", position=position)
    sync(ANN, STICK)
    assert bool(sync(BO, STICK, cautious=is_ours).read) == is_ours


def test_a_copy_that_was_edited_on_the_stick_is_merged_without_the_files_beside_it():
    add(ANN, "Wye-1")
    add(sync(ANN, STICK).file, "Wye-2")
    (STICK / "report.toml").write_text('title = "Not ours"')
    for laptop in (BO, ANN):
        sync(laptop, STICK)
        assert (sites(laptop), (laptop.parent / "report.toml").exists()) == (["Wye-1", "Wye-2"], False)


def test_a_backup_on_the_stick_is_merged_only_if_it_shares_a_survey(run):
    add(ANN, "Wye-1", date="2026-06-15")
    shutil.copy(ANN, STICK / "friday.db")
    add(STICK / "friday.db", "Wye-2")
    add(STICK / "last year.db", "Wye-1", date="2025-06-15")
    assert (list(sync(ANN, STICK).unrelated), sites(ANN)) == (["last year.db"], ["Wye-1", "Wye-2"])


@pytest.mark.parametrize("photo", [None, b"weir"])
def test_a_stick_that_is_pulled_out_is_not_replaced_by_a_folder_on_the_laptop(photo):
    add(ANN, "Wye-1", photo=photo)
    result = sync(ANN, STICK, progress=lambda done, total: shutil.rmtree(STICK, ignore_errors=True))
    assert (bool(result.failure), STICK.exists()) == (True, False)


def test_a_wrong_folder_is_refused(run):
    add(ANN, "Wye-1")
    for folder, words in (("E", "stick is in"), (ANN, "is a file"), (ANN.parent, "own folder")):
        assert words in run("sync", folder, "--db", ANN, status=1).err
    (STICK / "wye").mkdir()
    add(BO, "Wye-2")
    sync(BO, STICK / "wye")
    assert "Did you mean" in run("sync", STICK, "--db", ANN).out


def test_a_full_stick_is_told_and_is_no_departure(run, monkeypatch):
    add(ANN, "Wye-1")
    sync(ANN, STICK)
    add(BO, "Wye-2")
    before, copy = files_on(STICK), shutil.copyfile

    def fill_the_stick(source, target):
        if Path(target).parent == STICK:
            raise OSError(28, "No space left on device")
        return copy(source, target)

    monkeypatch.setattr(shutil, "copyfile", fill_the_stick)
    said = " ".join(run("sync", STICK, "--db", BO, status=1).out.split())
    assert ("Wye-1" in said, "has not left this laptop" in said, "no space left" in said) == (True, True, True)
    with open_store(BO) as store:
        assert (files_on(STICK), last_departure(store)) == (before, None)


def test_home_is_told_when_the_work_last_left_and_a_copied_folder_has_not(run):
    def sentence(laptop):
        with open_store(laptop) as store:
            return departure_sentence(store)

    add(ANN, "Wye-1")
    assert "not been synced" in sentence(ANN)
    sync(ANN, STICK)
    assert sentence(ANN).startswith("All work left this laptop today at")
    shutil.copytree(ANN.parent, BO.parent, dirs_exist_ok=True)
    assert "not been synced" in sentence(BO)
    (ANN.parent / "report.toml").write_text('title = "Wye"')
    assert "newer work" in sentence(ANN)
    sync(ANN, STICK)
    assert "newer work" not in sentence(ANN)
    edit(ANN, "Wye-1", temperature="9")
    assert "newer work" in sentence(ANN)


def test_cancelling_at_any_step_loses_nothing():
    add(ANN, "Wye-1", photo=b"weir")
    sync(ANN, STICK)
    add(BO, "Wye-2", photo=b"ford")
    for last in range(20):
        steps = iter(range(last))
        try:
            sync(BO, STICK, progress=lambda done, total, steps=steps: [][0] if next(steps, None) is None else None)
            break
        except IndexError:
            assert photos(BO) in ({"Wye-2": b"ford"}, {"Wye-1": b"weir", "Wye-2": b"ford"})
            assert all(map(is_sealed, STICK.glob("*.db")))
    sync(ANN, STICK)
    assert (last > 3, photos(ANN)) == (True, {"Wye-1": b"weir", "Wye-2": b"ford"})


SYNC = """
from pathlib import Path
from fieldkit.team.sync import sync
print("ready", flush=True)
sync(Path("bo", "fieldkit.db"), Path("stick"))
print("done", flush=True)
"""


def test_killing_a_sync_at_random_moments_loses_nothing_on_either_side(tmp_path):
    """KILLS=100 gives it the full trial."""

    def ids_in(path):
        with open_store(shutil.copy(path, "read.db") if path.parent == STICK else path) as store:
            check_log(store)
            assert rebuild_cache(store) == []
            return store.change_ids()

    def sync_for(seconds):
        environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP"), str(tmp_path))
        with subprocess.Popen([sys.executable, "-c", SYNC], stdout=subprocess.PIPE, env=environment) as process:
            process.stdout.readline()
            started = time.perf_counter()
            time.sleep(seconds) if seconds else process.stdout.readline()
            process.kill()
            return time.perf_counter() - started, b"done" in process.stdout.read()

    random_state, kills, rounds, expected, lasts_s = random.Random(18), 0, 0, {}, 0
    while kills < int(os.environ.get("KILLS", "3")):
        rounds += 1
        for laptop in (ANN, BO):
            site = f"{laptop.parent.name}-{rounds}"
            (picture := tmp_path / f"{site}.jpg").write_bytes(expected.setdefault(site, random_state.randbytes(20_000)))
            with open_store(laptop, create=True) as store:
                survey = store.add(find_form("trout", None), {"site": site}, origin="keyed")
                store.edit(survey, photo_values(survey, str(picture), store.folder, None), origin="keyed")
        anns = sync(ANN, STICK).file
        anns_bytes, held = anns.read_bytes(), {path: ids_in(path) for path in (BO, *STICK.glob("*.db"))}
        took_s, finished = sync_for(random_state.uniform(0, lasts_s))
        kills += bool(lasts_s) and not finished
        lasts_s = took_s if finished or not lasts_s else lasts_s * 1.05
        assert (anns.read_bytes(), all(map(is_sealed, STICK.glob("*.db")))) == (anns_bytes, True)
        assert ids_in(BO) in (held[BO], held[BO] | held[anns])
        assert all(ids <= ids_in(path) for path, ids in held.items())
        assert photos(BO).items() <= expected.items()
    for laptop in (BO, ANN):
        assert sync(laptop, STICK).passed_over == {}
    assert (photos(ANN), photos(BO), state(ANN)) == (expected, expected, state(BO))
    assert list(STICK.rglob("*.part")) == []

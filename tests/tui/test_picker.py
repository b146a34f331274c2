"""The file picker, by its keys."""

import os
from pathlib import Path
from types import SimpleNamespace

import psutil

from fieldkit.errors import FileError
from fieldkit.preferences import save_preferences
from fieldkit.tui.app import FieldkitApp
from fieldkit.tui.picker import PickerScreen
from fieldkit.tui.places import drives, typed_path


def mounted(monkeypatch, *partitions):
    found = [SimpleNamespace(mountpoint=str(mount), fstype=kind, opts=options) for mount, kind, options in partitions]
    monkeypatch.setattr(psutil, "disk_partitions", lambda: found)


def test_sticks_are_listed_on_each_system(monkeypatch):
    mounted(
        monkeypatch,
        ("C:\\", "NTFS", "rw,fixed"),
        ("E:\\", "FAT32", "rw,removable"),
        ("F:\\", "", "removable"),
        ("/", "ext4", "rw"),
        ("/System/Volumes/Data", "apfs", "rw,local"),
        ("/Volumes/FIELD KIT", "msdos", "rw,local"),
        ("/run/media/jo/CARD", "vfat", "rw"),
    )
    assert [place.name for place in drives()] == ["USB E:", "USB FIELD KIT", "USB CARD", "Drive C:"]


def test_a_path_is_read_as_each_desktop_pastes_it(tmp_path):
    wanted = tmp_path / "Łódź 1.jpg"
    pasted = [f'"{wanted}"', f"& '{wanted}' ", wanted.as_uri(), wanted.name]
    if os.sep == "/":
        pasted.append(str(wanted).replace(" ", "\\ "))
    assert {typed_path(text, tmp_path) for text in pasted} == {wanted}


async def test_a_file_a_folder_and_a_name_to_save_under(monkeypatch):
    here = Path.cwd()
    stick = here.parent / f"{here.name}-stick"
    for path in (here / "day 1/[b]11.jpg", here / "day 1/notes.txt", stick / "a.jpg"):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    mounted(monkeypatch, (stick, "FAT32", "rw,removable"))
    save_preferences(welcomed=True)
    app = FieldkitApp(Path("fieldkit.db"), form="rhs")

    def pick(*keys, **options):
        """What was chosen, or else the complaint."""
        got = []
        app.open_screen(picker := PickerScreen("Pick", got.append, start=here, **options))
        for key in keys:
            for each in [key[1:-1]] if key.startswith("<") else key:
                app.route(each)
        assert (app.top is picker) != bool(got)
        return got[0] if got else picker.complaint

    async with app.run_test() as pilot:
        jpg = {"endings": [".jpg"]}
        assert pick("day", "<enter>", "<enter>", **jpg) == here / "day 1/[b]11.jpg"
        assert pick("<tab>", "<enter>", **jpg) == stick / "a.jpg"
        assert pick("day 1/notes.txt", "<enter>", **jpg) == here / "day 1/notes.txt"
        assert "There is no file" in pick("day 1/1.jpg", "<enter>", **jpg)  # and not the one with a like name
        assert "There is no file" in pick("x" * 300, "<enter>")
        assert pick("<tab>", "<enter>", mode="folder") == stick
        assert pick(str(stick), "<enter>", mode="folder") == stick
        assert pick("day", "<enter>", "<left>", "<enter>", mode="folder") == here
        assert "There is no folder" in pick("new", "<enter>", mode="folder")
        assert pick("new", "<enter>", mode="folder", may_be_new=True) == here / "new"
        saving = {"mode": "save", "name": "report.pdf", "endings": [".pdf"]}
        assert pick("<tab>", "<enter>", **saving) == stick / "report.pdf"
        assert pick("june 2.1", "<enter>", **saving) == here / "june 2.1.pdf"
        assert "There is no folder" in pick("no/x.pdf", "<enter>", **saving)

        def refuse(path):
            raise FileError("not that one")

        app.open_screen(picker := PickerScreen("Pick", refuse, start=here / "day 1"))
        await pilot.pause()
        await pilot.click(offset=(30, 5))
        assert (app.top, picker.complaint) == (picker, "Not that one.")

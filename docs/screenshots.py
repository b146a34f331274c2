"""Remake the README's pictures from the real screens, on the demo's data. Run: python -m docs.screenshots"""

import asyncio
import os
import re
import tempfile
from contextlib import chdir
from pathlib import Path

from fieldkit.demo import build_store
from fieldkit.preferences import save_preferences
from fieldkit.tui.app import FieldkitApp

IMAGES = Path(__file__).resolve().parent / "images"
SHOTS = {
    "spot-checks": ({"survey": "example-draft"}, [*"rpnonoea"], (80, 24)),
    "home": ({}, [*"example"], (80, 24)),
    "sunlight": ({"survey": "example-headwater", "at": "channel.sinuosity"}, ["ctrl+t"], (124, 32)),
}


async def shoot(name, opening, keys, size):
    save_preferences(welcomed=True)
    app = FieldkitApp(Path("fieldkit.db"), **opening)
    async with app.run_test(size=size) as pilot:
        await pilot.press(*keys)
        await pilot.pause()
        # Rich's picture would fetch a web font. Without it, the reader's own monospace font is used.
        picture = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
    (IMAGES / f"{name}.svg").write_text(picture, encoding="utf-8")


def main():
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["FIELDKIT_HOME"] = folder
        build_store(Path())
        for name, shot in SHOTS.items():
            asyncio.run(shoot(name, *shot))


if __name__ == "__main__":
    main()

"""Remake the manual's pictures from the real screens and report, on the demo's data. Run: python -m docs.screenshots

The report's pages need `pdftoppm` and `pdftotext`, from Poppler.
"""

import asyncio
import io
import os
import re
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from PIL import Image, ImageOps

from fieldkit.demo import build_store, write_inputs
from fieldkit.preferences import save_preferences
from fieldkit.tui.app import FieldkitApp

IMAGES = Path(__file__).resolve().parent / "images"
SITE = "burn-04"
SHOTS = {
    "spot-checks": ({"survey": "example-draft"}, [*"rpnonoea"], (80, 24)),
    "home": ({}, ["down"] * 7, (80, 24)),
    "home-wide": ({}, [*SITE, "down", "up", "escape"], (150, 42)),
}


async def shoot(name, opening, keys, size):
    save_preferences(welcomed=True)
    app = FieldkitApp(Path("fieldkit.db"), **opening)
    async with app.run_test(size=size) as pilot:
        await pilot.press(*keys)
        await pilot.pause(3)  # for what the home screen works out once the keys pause
        # Rich's picture would fetch a web font. Without it, the reader's own monospace font is used.
        picture = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
    (IMAGES / f"{name}.svg").write_text(picture, encoding="utf-8")


def shoot_report():
    """Its first page, and that of one site."""
    report = ["demo-report.pdf", "--template", "demo-report.toml", "--river", "Constructed Water,Constructed Burn"]
    subprocess.run([sys.executable, "-m", "fieldkit", "report", *report], check=True)
    pages = subprocess.check_output(["pdftotext", report[0], "-"], encoding="utf-8").split("\f")
    site = next(number for number, text in enumerate(pages, 1) if text.startswith(f"{SITE}\n"))
    for name, page in {"report-first-page": 1, "report-site-page": site}.items():
        png = subprocess.check_output(["pdftoppm", "-png", "-r", "100", "-f", str(page), "-l", str(page), report[0]])
        picture = ImageOps.expand(Image.open(io.BytesIO(png)), 1, "silver")
        picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(IMAGES / f"{name}.png", optimize=True)


def main():
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["FIELDKIT_HOME"] = folder
        Path("demo").mkdir()
        os.chdir("demo")  # the home screen shows the folder's name
        write_inputs(build_store(Path()))
        shoot_report()
        for name, shot in SHOTS.items():
            asyncio.run(shoot(name, *shot))


if __name__ == "__main__":
    main()

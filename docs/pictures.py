"""Remake the method pages' pictures by running fieldkit's commands in a copy of the demo.

Run: python -m docs.pictures [DEMO_FOLDER]. Without a folder, it makes the demo first.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from io import StringIO
from pathlib import Path

from PIL import Image
from rich.console import Console
from rich.text import Text

IMAGES = Path(__file__).resolve().parent / "images"
MOST_BYTES = 80_000
COLUMNS = 100

# For each picture: the command, the file that it draws, and the picture's width in pixels.
PLOTS = {
    "elm": ("elm train --target hbi --out model.json --plots plots", "plots/hbi-observed.png", 560),
    "hsi": ("hsi plot demo-trout.json --out plots", "plots/curves.png", 900),
    "mbes": ("mbes classify demo-bay --model demo-bay.json --out bay.tif --figure bay.png", "bay.png", 1000),
    "fish": ("fish trout-01 --plots lengths", "lengths/*.png", 560),
}
# For each picture: the command, and how many of the lines that it prints are shown.
PRINTOUTS = {
    "iac": ("iac fill example-draft", 7),
    "hbi": ("hbi demo-counts.csv", 10),
    "scores": ("score example-lowland", 9),
}


def fieldkit(*words):
    """Run a command, and give what it printed."""
    done = subprocess.run([sys.executable, "-m", "fieldkit", *words], check=True, stdout=subprocess.PIPE)
    return done.stdout.decode("utf-8")


def save_plot(name, command, drawn, width):
    fieldkit(*shlex.split(command))
    (source,) = Path().glob(drawn)
    with Image.open(source) as plot:
        picture = plot.convert("RGB")
    picture.thumbnail((width, picture.height), Image.Resampling.LANCZOS)
    path = IMAGES / f"{name}.png"
    for colours in (256, 128, 64, 32):
        picture.quantize(colours, Image.Quantize.MAXCOVERAGE, kmeans=1).save(path, optimize=True)
        if path.stat().st_size < MOST_BYTES:
            return
    sys.exit(f"{path} is over {MOST_BYTES} bytes.")


def save_printout(name, command, lines):
    printed = fieldkit(*shlex.split(command)).splitlines()
    console = Console(record=True, width=COLUMNS, file=StringIO())
    console.print(Text(f"> fieldkit {command}", style="bold"))
    console.print(Text("\n".join([*printed[:lines], "..."])))
    # Rich's picture would fetch a web font. Without it, the reader's own monospace font is used.
    picture = re.sub(r"@font-face \{.*?\}", "", console.export_svg(title="", unique_id=name), flags=re.DOTALL)
    (IMAGES / f"{name}.svg").write_text(picture.replace("<svg ", '<svg xml:space="preserve" ', 1), encoding="utf-8")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FIELDKIT_HOME"] = folder
        demo = Path(folder, "demo")
        if sys.argv[1:]:
            shutil.copytree(sys.argv[1], demo)
        else:
            fieldkit("demo", str(demo))
        with chdir(demo):
            for name, printout in PRINTOUTS.items():
                save_printout(name, *printout)
            for name, plot in PLOTS.items():
                save_plot(name, *plot)


if __name__ == "__main__":
    main()

"""A PDF of 200 sites, each with two visits and four 12-megapixel photos. Run: python -m benchmarks.pdf

The 800 photos all differ, and take about 3 GB in the temporary folder.
"""

import csv
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import FIELDKIT, measure, verdict, write_surveys

SITES, PHOTOS_EACH, SIZE = 200, 4, (4000, 3000)

# The peer only makes each photo small, by Pillow's usual recipe.
PEER = """
import io, pathlib, sys
from PIL import Image
for file in pathlib.Path(sys.argv[1]).iterdir():
    with Image.open(file) as photo:
        photo.thumbnail((500, 500))
        photo.save(io.BytesIO(), "JPEG")
"""


def write_photos(folder):
    """Each is another part of one scene, which has detail at every scale, as foliage has."""
    random_state, scene_size = np.random.default_rng(0), (SIZE[0] + 1600, SIZE[1] + 1000)
    scene = Image.new("RGB", scene_size, "grey")
    for grain, weight in ((300, 1), (40, 0.4), (8, 0.3), (2, 0.12)):
        noise = random_state.integers(0, 256, (scene_size[1] // grain, scene_size[0] // grain, 3), np.uint8)
        scene = Image.blend(scene, Image.fromarray(noise).resize(scene_size, Image.Resampling.BILINEAR), weight)
    folder.mkdir()
    for number in range(SITES * PHOTOS_EACH):
        left, top = number % 40 * 40, number // 40 * 50
        scene.crop((left, top, left + SIZE[0], top + SIZE[1])).save(folder / f"{number}.jpg", quality=90)


def write_visits(path):
    """Ten rivers of twenty sites. The later visits have the photos."""
    random_state, rows = random.Random(0), []
    for seed, year in enumerate((2024, 2026)):
        write_surveys(path, SITES, seed)
        with path.open(encoding="utf-8") as file:
            for number, row in enumerate(csv.DictReader(file)):
                river, place = divmod(number, 20)
                latitude, longitude = 52 + river * 0.03 + random_state.gauss(0, 0.004), -3 + place * 0.02
                row |= {"date": f"{year}-06-15", "river": f"River {river}", "map.source_distance_km": 2 + place * 1.5}
                for step, key in enumerate(("position.spot1", "position.spot6", "position.end")):
                    row[key] = f"{latitude:.5f} {longitude + step * 0.0036:.5f}"
                for photo in range(1, PHOTOS_EACH + 1) if seed else ():
                    row[f"photo.{photo}.file"] = f"photos/{number * PHOTOS_EACH + photo - 1}.jpg"
                    row[f"photo.{photo}.caption"] = f"Constructed picture {photo}"
                rows.append(row)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[-1]))
        writer.writeheader()
        writer.writerows(rows)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        store, report = folder / "fieldkit.db", folder / "report.pdf"
        write_photos(folder / "photos")
        write_visits(folder / "visits.csv")
        measure(*FIELDKIT, "import", "rhs", folder / "visits.csv", "--db", store)
        photos_mb = sum(file.stat().st_size for file in (folder / "photos").iterdir()) / 1e6
        peer_seconds, peer_cpu, _ = measure(sys.executable, "-c", PEER, folder / "photos")
        print(f"Pillow, making {photos_mb:,.0f} MB of photos small: {peer_seconds:.1f} s, {peer_cpu:.1f} s of CPU")
        seconds, cpu, memory = measure(*FIELDKIT, "report", report, "--db", store)
        size_mb = report.stat().st_size / 1e6
        print(f"report.pdf: {seconds:.1f} s, {cpu:.1f} s of CPU ({cpu / peer_cpu:.2f} x Pillow), {memory:.0f} MB")
        is_met = seconds <= 60 and memory <= 1000 and size_mb <= 50
        print(f"{size_mb:.1f} MB on disk. 60 s, 1 GB, 50 MB: {verdict(is_met)}")


if __name__ == "__main__":
    main()

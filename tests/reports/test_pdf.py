"""The client's PDF, read back with pypdf. Scores are those of the method specifications' worked examples."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from fontTools.ttLib import TTFont
from PIL import Image
from pypdf import PdfReader

from fieldkit.reports.pdf import write_pdf
from fieldkit.store import open_store
from fieldkit.writers.drawing import font_folder
from tests.conftest import ROOT, shared, write_csv
from tests.examples import FULL_RHS, QHEI_A, SLOW

UPLAND, LOWLAND, URBAN = FULL_RHS
MARKUP = "#panic() *x* [/] $a$ <b> @c"


def pages_of(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def add(run, form, *surveys):
    run("import", form, write_csv(f"{form}.csv", *surveys))


def test_the_report_goes_from_the_findings_to_a_page_for_each_site_and_then_the_methods(run):
    on_the_ner = {"river": "Ner", "map.source_distance_km": 3}
    add(
        run,
        "rhs",
        LOWLAND | on_the_ner | {"site": "Łódź", "date": "2024-06-01"},
        URBAN | on_the_ner | {"site": "Łódź", "date": "2026-06-01", "position.spot6": "51.76 19.45", "notes": MARKUP},
        UPLAND | {"site": "Река", "river": "Ner", "map.source_distance_km": 1, "position.spot6": "51.77 19.47"},
    )
    assert run("report", "r.pdf", "--json").json == {"file": "r.pdf", "surveys": {"rhs": 3}}
    first, along, urban, upland, methods = pages = pages_of("r.pdf")
    assert "3 surveys of 2 sites" in first and "The worst is Łódź" in first
    assert re.search(r"93 class 5, severely modified 49 culverts \(32\).* 3 Река", first)  # its page is 3
    assert "River profiles" in along and "Distance from source (km)" in along and "+53, worse" in along
    assert urban.startswith("Łódź") and upland.startswith("Река")
    for said in (MARKUP, "Open every culvert", "1 Jun 2024", "ten spot-checks", "gabion", "N↑"):
        assert said in urban
    assert "help it most is to open every culvert" in first
    assert "How far it is confirmed" in methods and "bad (class V)" in methods and "if it was not." in methods
    assert [page.count("not a forecast") for page in pages] == [0, 0, 0, 0, 1]
    assert not re.search(r"hms-1998|spot\.\d", " ".join(pages[:-1]))


@pytest.mark.skipif(sys.platform != "linux", reason="only fontconfig lets a test install a font")
def test_a_letter_that_the_shipped_fonts_lack_is_set_in_a_font_of_the_laptop_or_else_named(run, monkeypatch):
    Path("fonts").mkdir()
    Path("fonts.conf").write_text(f"<fontconfig><dir>{Path('fonts').resolve()}</dir></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(Path("fonts.conf").resolve()))
    add(run, "rhs", UPLAND | {"site": "水"})
    assert "show as boxes: 水" in run("report", "r.pdf").err

    font = TTFont(font_folder() / "DejaVuSerif.ttf")
    for table in font["cmap"].tables:
        table.cmap = {ord("水"): "W"} if table.isUnicode() else {}
    for name in font["name"].names:
        name.string = "Laptop"
    font.save("fonts/laptop.ttf")
    assert "boxes" not in run("report", "r.pdf").err
    used = PdfReader("r.pdf").pages[0]["/Resources"]["/Font"].values()
    assert any("Laptop" in each["/BaseFont"] for each in used)


def test_three_forms_many_visits_long_notes_and_many_photos_still_make_one_first_page_and_one_site_page(run):
    Path("photos").mkdir()
    photos = {}
    for number in range(1, 11):
        Image.new("RGB", (80, 60), (20 * number, 90, 90)).save(f"photos/{number}.jpg")
        photos |= {f"photo.{number}.file": f"photos/{number}.jpg", f"photo.{number}.caption": f"View{number} {MARKUP}"}
    site = {"site": "Long " * 40 + "W" * 60, "notes": "A line of notes.\n" * 900}
    for form, answers in {"rhs": URBAN | photos, "qhei": QHEI_A | {"hbi": 5.2}, "trout": SLOW}.items():
        add(run, form, *(answers | site | {"date": f"{year}-06-01"} for year in range(2021, 2026)))
    Path("photos/1.jpg").unlink()
    Path("photos/2.jpg").write_bytes(Path("photos/2.jpg").read_bytes()[:200])
    Path("report.toml").write_text('paper = "Letter"\nsections = ["summary", "results", "data"]')
    said = run("report", "r.pdf").err
    assert "1 photo as missing: photos/1.jpg" in said and "1 photo as damaged or unreadable: photos/2.jpg" in said
    first, page = pages_of("r.pdf")
    assert all(title in first for title in ("River Habitat Survey", "Qualitative Habitat", "Trout reach"))
    assert re.findall(r"View(\d+) #panic", page) == ["1", "2", "3", "4", "5", "6", "7", "8"]
    for said in ("no room for 2 more photos", "latest 3 of 5 visits", "shortened", "Stickleback", "5.20, good"):
        assert said in page
    assert (first.count("not a forecast"), page.count("not a forecast")) == (1, 0)


def test_a_teams_own_form_with_no_score_and_no_positions_has_its_observations(run):
    form = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "forms.md").read_text(encoding="utf-8"), re.DOTALL)[0]
    Path("pond.toml").write_text(form)
    run("forms", "add", "pond.toml")
    add(run, "pond", {"site": "Mill", "date": "2026-06-01", "depth_m": "1.2"})
    run("report", "r.pdf")
    first, page, _ = pages_of("r.pdf")
    assert "Field survey report" in first and "1 site was surveyed" in first and "There is no map" in first
    assert "1.2 m" in page and "draft" in page


def test_a_score_with_no_measures_says_nothing_of_them_and_its_change_is_told_by_its_parts(run):
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "forms.md").read_text(encoding="utf-8"), re.DOTALL)
    Path("pond.toml").write_text(blocks[0])
    Path("rules").mkdir()
    Path("rules/pond-habitat.toml").write_text(next(block for block in blocks if "pond-habitat" in block))
    run("forms", "add", "pond.toml")
    pond = {"site": "Mill", "shade": "O", "plants": "S F E"}  # 6 points, and 4 more from a depth of 1 m
    add(run, "pond", pond | {"date": "2025-06-01", "depth_m": "1.2"}, pond | {"date": "2026-06-01", "depth_m": "0.2"})
    run("report", "r.pdf")
    first, page, _ = pages_of("r.pdf")
    assert "from 10 (Good) to 6 (Fair), chiefly in its points for water." in first
    assert "points for water -4" in page and "measures" not in page


def test_the_methods_give_the_limits_of_ratings_and_the_map_says_what_it_hides(run):
    add(run, "qhei", *(QHEI_A | {"site": site, "position": "40 -83"} for site in "AB"))
    add(run, "trout", SLOW)
    Path("report.toml").write_text('sections = ["summary", "methods"]')
    run("report", "r.pdf")
    first, methods = pages_of("r.pdf")
    assert "which hides 1." in first
    assert "Excellent: from 75 (headwater 70)" in methods and "suitable: over 0.60" in methods


def test_a_site_page_says_which_leading_scores_are_withheld(run):
    add(run, "rhs", {key: answer for key, answer in UPLAND.items() if key != "spot.1.flow"})  # which only an HQA reads
    Path("report.toml").write_text('sections = ["results"]')
    run("report", "r.pdf")
    assert "Withheld, as answers are missing or disputed: HQA and Status." in pages_of("r.pdf")[0]


def test_recorded_scores_stay_marked_and_only_the_worst_sites_have_pages(run):
    run("import", "qhei", shared("qhei/kaskaskia_metric_scores.csv"), "--map", "kaskaskia")
    Path("report.toml").write_text("most_site_pages = 1")
    assert "Of the 16 sites, there is a page for only the worst 1." in run("report", "r.pdf").err
    first, _, page, _ = pages_of("r.pdf")
    assert "as recorded in the source" in first
    assert page.startswith("Copper 5") and "As recorded in the source" in page and "Best measures" not in page


def test_raising_from_progress_leaves_no_file(examples):
    def cancel(done, total):
        if done > total / 4:
            raise KeyboardInterrupt

    with open_store("fieldkit.db") as store, pytest.raises(KeyboardInterrupt):
        write_pdf(store, Path("r.pdf"), form="trout", progress=cancel)
    assert not list(Path().glob("*r.pdf*"))


@pytest.mark.parametrize(
    ("arguments", "template", "said"),
    [
        (["r.docx"], "", "End its name with .pdf or .xlsx"),
        (["r.pdf"], 'sections = ["data"]', "must list some of summary, scores, results, methods"),
        (["r.pdf"], '[map]\nriver = "x.gpkg"', "rivers"),
        (["r.pdf"], "", "10 surveys are too many for a PDF"),
    ],
)
def test_what_cannot_be_written_is_refused(run, examples, monkeypatch, arguments, template, said):
    monkeypatch.setattr("fieldkit.reports.pdf.MOST_SURVEYS", 9)
    Path("report.toml").write_text(template)
    assert said in run("report", *arguments, status=1).err
    assert not Path(arguments[0]).exists()


def test_a_missing_or_foreign_map_layer_costs_only_itself(run):
    add(run, "trout", SLOW | {"position": "52 -3"})
    Path("rivers.geojson").write_text(json.dumps({"type": "Topology"}))
    Path("report.toml").write_text('sections = ["summary"]\n[map]\nrivers = "rivers.geojson"\nbackground = "../x.tif"')
    said = run("report", "r.pdf").err
    assert "without their rivers" in said and "not a sound GeoJSON" in said and "no file '../x.tif'" in said
    assert "52°N" in pages_of("r.pdf")[0]


def test_hsi_score_and_mbes_classify_write_their_reports_as_pdfs(run, demo):
    folder, _ = demo
    shutil.copytree(folder, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("photos", "*.xlsx", "*.xyz"))
    run("hsi", "score", "--model", "demo-trout.json", "--report", "h.pdf")
    text = " ".join(pages_of("h.pdf"))
    assert "Reaches with an HSI of 0.6 or less" in text and "predicted by a model, not measured" in text
    areas = run("mbes", "classify", "demo-bay", "--model", "demo-bay.json", "--report", "m.pdf", "--json").json["areas"]
    text = " ".join(pages_of("m.pdf"))
    assert "Not for navigation" in text and f"{areas[0]['name']} {areas[0]['soundings']:,}" in text

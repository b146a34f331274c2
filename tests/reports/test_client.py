"""The report for a client, read back with another library than the one that wrote it."""

import datetime
import json
import re
import zipfile
from itertools import pairwise
from pathlib import Path

import openpyxl
import pytest
from PIL import Image

from fieldkit.reports.client import charts
from fieldkit.reports.client.chart_labels import sides_for_labels
from fieldkit.writers.styles import CLASS_COLOURS
from tests.conftest import ROOT, write_csv
from tests.examples import COOL, FULL_RHS, QHEI_A

UPLAND, LOWLAND, URBAN = FULL_RHS
POND = re.search(r"```toml\n(.*?)```", (ROOT / "docs/forms.md").read_text(encoding="utf-8"), re.DOTALL)[1]


def report(run, *options):
    run("report", "r.xlsx", *options)
    return openpyxl.load_workbook("r.xlsx")


def rows_of(sheet):
    headings, *rows = sheet.values
    return [dict(zip(headings, row, strict=True)) for row in rows]


def texts_of(sheet):
    return [cell for row in sheet.values for cell in row if isinstance(cell, str)]


def cell_of(sheet, site, heading):
    column = [cell.value for cell in sheet[1]].index(heading)
    return next(row[column] for row in sheet.iter_rows() if site in [cell.value for cell in row[:3]])


def look_of(cell):
    return cell.fill.fgColor.rgb, cell.font.b, cell.font.i, cell.font.u


def charts_of(book):
    """By title, each chart's series as lists of the values that its ranges hold."""

    def values(source):
        title, cells = (source.numRef or source.strRef).f.rsplit("!", 1)
        found = book[title.strip("'")][cells.replace("$", "")]
        return [cell.value for (cell,) in found] if isinstance(found, tuple) else [found.value]

    return {
        chart.title.tx.rich.p[0].r[0].t.replace("\u200b", ""): [
            (values(each.xVal or each.cat), values(each.yVal or each.val)) for each in chart.series
        ]
        for chart in book["Summary"]._charts
    }


@pytest.fixture
def river(run):
    """Three reaches of the Wye, named out of order, and one of the Usk."""
    places = [("c", "Wye", 2, "2025-06-01"), ("a", "wye", 30, "2026-06-15"), ("b", "Wye", 11, "2026-07-01")]
    surveys = [
        survey | {"site": site, "river": name, "map.source_distance_km": km, "date": date}
        for survey, (site, name, km, date) in zip((UPLAND, URBAN, LOWLAND), places, strict=True)
    ]
    run("import", "rhs", write_csv("in.csv", *surveys, LOWLAND | {"site": "Usk, upper", "river": ""}))
    run("sites", "import", write_csv("sites.csv", {"name": "Usk, upper", "river": "Usk"}))


def test_the_summary_opens_on_the_findings_and_the_ranking(run, examples):
    book = report(run, "--form", "rhs")
    rows = [row for row in book["Summary"].values if any(row)]
    first = [row[0] for row in rows]
    assert first[5].startswith("Of 3 sites scored by Habitat Modification Score (HMS; lower is better), 1 is severely")
    assert first[6].startswith("The worst is example-urban, at HMS 93 (class 5, severely modified), chiefly from")
    assert sum("not a forecast" in str(text) for text in first) == 1
    headings, urban, lowland, upland, draft = rows[first.index("Site, worst first") :][:5]
    assert headings[2:5] == ("HMS\nhms-1998", "HMS class", "HMS to next class")
    assert lowland[:5] == ("example-lowland", datetime.datetime(2026, 6, 15), 40, "class 4, significantly modified", 20)
    assert (urban[5].startswith("culverts (32)"), upland[0], draft[0]) == (
        True,
        "example-upland",
        "example-draft (draft)",
    )
    assert (draft[2], "missing or disputed" in draft[5]) == ("withheld", True)
    assert rows[first.index("HQA, hqa-1998")][1:4] == (3, 1, "21, 37, 79")
    assert {"Observed", "Recorded", "Inferred", "Predicted", "Draft"} <= set(first)


def test_classes_are_coloured_and_each_heading_names_its_score(run, examples):
    sheet = report(run)["rhs scores"]
    fills = [
        cell_of(sheet, f"example-{site}", "HMS class\nhms-1998").fill.fgColor.rgb[2:] for site in ("upland", "urban")
    ]
    assert fills == [CLASS_COLOURS[0][1:], CLASS_COLOURS[-1][1:]]
    headings = next(sheet.values)
    assert len(set(headings)) == len(headings)
    assert [text for text in headings if "\n" not in text] == ["Site", "River", "Date", "State", "Id", "Remarks"]


def test_a_semi_natural_site_is_not_counted_as_pristine(run):
    bridged = [UPLAND | {"site": site, "structure.bridges.intermediate": 1} for site in "ab"]
    run("import", "rhs", write_csv("in.csv", *bridged, UPLAND))
    counts = [row[4:6] for row in report(run)["Summary"].values]
    assert ((1, "class 1, pristine") in counts, (2, "class 1, semi-natural") in counts) == (True, True)


def test_a_long_ranking_and_the_changes_have_their_own_tabs(run):
    Path("report.toml").write_text("most_listed = 1")
    run("import", "rhs", write_csv("in.csv", UPLAND, URBAN, LOWLAND | {"site": UPLAND["site"], "date": "2024-06-01"}))
    book = report(run)
    assert [row[0] for row in book["rhs ranking"].values][1:] == ["example-urban", "example-upland"]
    assert list(book["rhs change"].values)[1][2:4] == ("40 (4) -> 0 (1)", "-40 better")
    assert any("the worst 1 of 2" in text for text in texts_of(book["Summary"]))


def test_sub_scores_stand_beside_the_scores_and_the_working_adds_up(run, examples):
    book = report(run)
    lowland = next(row for row in rows_of(book["rhs scores"]) if row["Site"] == "example-lowland")
    parts = [lowland[f"HMS: {part}\nhms-1998"] for part in ("Spot-checks", "Sweep-up only", "Whole site")]
    assert lowland["HMS\nhms-1998"] == sum(parts) == 40
    for site, score, total in (("upland", "hqa-1998", 79), ("creek", "qhei", 98.5)):
        *lines, result = [r for r in rows_of(book["Working"]) if (r["Site"], r["Score"]) == (f"example-{site}", score)]
        assert sum(line["Points, or suitability"] for line in lines) == result["Points, or suitability"] == total
        for line in (line for line in lines if "\n" in line["Why"]):
            assert sum(float(each.split()[0]) for each in line["Why"].splitlines()) == line["Points, or suitability"]


@pytest.mark.parametrize("own_forms", [0, 1, 9])
def test_there_are_at_most_15_tabs_and_the_contents_lead_to_every_table(run, examples, own_forms):
    Path("report.toml").write_text("most_listed = 2")
    catch = {f"catch.{n}.{key}": value for n in range(1, 50) for key, value in (("species", "eel"), ("length_cm", 30))}
    run("import", "trout", write_csv("in.csv", COOL | catch | {"date": "2024-08-01", "inferred.width": "0.5"}))
    for number in range(own_forms):
        Path("own.toml").write_text(POND.replace('"pond"', f'"pond{number}"'))
        run("import", "own.toml", write_csv("in.csv", {"site": f"Mere {number}", "depth_m": "1.5"}))
    book = report(run)
    links = {cell.value: cell.hyperlink.location for cell in book["Summary"]["A"] if cell.hyperlink}
    forms = ["rhs", "qhei", "trout", *(f"pond{number}" for number in range(own_forms))]
    tables = {
        "rhs ranking",
        "trout change",
        "trout fish",
        "trout lengths",
        "trout catch",
        "Inferred",
        "Checks",
        "Fields",
    }
    assert len(book.sheetnames) <= 15
    assert links.keys() >= tables | {f"{form} {kind}" for form in forms for kind in ("scores", "data")}
    for name, location in links.items():
        title, cell = location.rsplit("!", 1)
        assert name in (title.strip("'"), book[title.strip("'")][cell].value)
    assert run("import", "qhei", "r.xlsx", "--json").json["unchanged"] == 3


@pytest.mark.parametrize(("paper", "width_pt", "height_pt"), [("A4", 523, 759), ("Letter", 540, 709)])
def test_every_page_of_the_summary_fits_and_no_chart_is_cut(run, examples, paper, width_pt, height_pt):
    Path("report.toml").write_text(f'paper = "{paper}"')
    sheet = report(run)["Summary"]
    assert len(sheet._charts) > 3 and all(chart.anchor._from.row == chart.anchor.to.row for chart in sheet._charts)
    scale = width_pt / sum(0.75 * 7 * sheet.column_dimensions[column].width for column in "ABCDEF")
    heights = [sheet.row_dimensions[row + 1].height or 13.5 for row in range(sheet._charts[-1].anchor.to.row + 1)]
    for start, end in pairwise([0, *(each.id for each in sheet.row_breaks.brk), len(heights)]):
        assert scale * sum(heights[start:end]) <= height_pt


def test_sheets_for_looking_things_up_print_one_page_that_says_so(run, examples):
    book = report(run)
    for name in ("Working", "rhs data", "Codes"):
        sheet = book[name]
        assert (sheet.print_area.endswith(("$15", "$5")), "only its start" in sheet.oddHeader.left.text) == (True, True)
    assert book["qhei scores"].print_area.endswith("$4") and not book["qhei scores"].oddHeader.left.text


def test_the_scatter_names_its_points_and_no_name_covers_another(run, river):
    [scatter, *_] = report(run)["Summary"]._charts
    with zipfile.ZipFile("r.xlsx") as archive:
        texts = re.findall("<a:t>(.*?)</a:t>", archive.read("xl/charts/chart1.xml").decode())
    assert {"a", "b", "c", "Usk, upper (draft)", "Habitat Modification Score, hms-1998"} <= set(texts)
    assert scatter.legend.legendEntry[0].delete
    # At one point there are four sides; at the plot's left edge, a name can stand only to the right.
    assert list(sides_for_labels([(50, 50)] * 6, ["x"] * 6, 100, 100).values()) == ["above", "right", "left", "below"]
    assert sides_for_labels([(0, 50)] * 2, ["name"] * 2, 100, 100) == {0: "right"}


def test_estimates_drafts_and_gaps_are_marked(run, examples):
    book = report(run)
    draft = next(row for row in rows_of(book["rhs scores"]) if row["Site"] == "example-draft")
    assert (draft["State"], draft["HMS\nhms-1998"], "spot.7.flow" in draft["Remarks"]) == ("draft", "withheld", True)
    assert any(row["Site"] == "example-draft" and row["Kind"] == "gaps" for row in rows_of(book["Checks"]))
    named = [text for sheet in book for text in texts_of(sheet) if re.search("hqa-ea|^hms-2003", text, re.IGNORECASE)]
    assert named and all("estimate" in text for text in named)


def test_methods_codes_and_fields_explain_the_rest(run, examples):
    book = report(run)
    methods = {row["Rule set"]: row for row in rows_of(book["Methods"])}
    assert "recalled" in methods["hms-1998"]["How far it is confirmed"]
    assert "severely modified (class 5): from 45" in methods["hms-1998"]["Classes"]
    assert methods["qhei"]["Version"] == run("--version").out.strip()
    assert ("rhs", "Flow type", "UW", "unbroken standing waves") in book["Codes"].values
    assert ("trout", "velocity", "Mean velocity", "m/s") in book["Fields"].values


def test_each_kind_of_value_looks_as_the_key_says(run):
    run("import", "rhs", write_csv("in.csv", UPLAND | {"inferred.spot.1.flow": "0.8"}, LOWLAND | {"recorded.hqa": 41}))
    book = report(run)
    key = {cell.value: look_of(cell) for cell in book["Summary"]["A"] if not cell.hyperlink}
    assert ("Recorded HQA", 1, None, "41, 41, 41") in [row[:4] for row in book["Summary"].values]
    assert len({key[kind][1:] for kind in ("Observed", "Recorded", "Inferred", "Predicted")}) == 4  # without colour
    for sheet, site, heading, kind in (
        ("rhs data", "upland", "spot.1.flow", "Inferred"),
        ("rhs data", "upland", "spot.2.flow", "Observed"),
        ("rhs data", "lowland", "recorded.hqa", "Recorded"),
        ("rhs scores", "upland", "HQA\nhqa-1998", "Inferred"),
        ("rhs scores", "lowland", "HQA\nhqa-1998", "Observed"),
        ("rhs scores", "lowland", "Recorded HQA", "Recorded"),
        ("Inferred", "upland", "Value", "Inferred"),
    ):
        assert look_of(cell_of(book[sheet], f"example-{site}", heading)) == key[kind], (sheet, heading)


def test_a_total_made_from_recorded_metrics_is_shown_as_recorded(run):
    metrics = ("substrate", "cover", "channel", "riparian", "pool", "riffle", "gradient")
    run("import", "qhei", write_csv("in.csv", QHEI_A, {"site": "archive"} | {f"recorded.qhei.{m}": 4 for m in metrics}))
    sheet = report(run)["qhei scores"]
    totals = [cell_of(sheet, site, "QHEI") for site in (QHEI_A["site"], "archive")]
    assert [(cell.value, cell.font.u) for cell in totals] == [(98.5, None), (28, "single")]


def test_the_charts_are_native_and_hold_the_scores(run, river):
    drawn = charts_of(report(run))
    assert drawn["HQA against HMS"][:2] == [([93, 40, 0], [21, 37, 79]), ([40], [37])]  # the draft is set apart
    bars = drawn["HQA sub-scores by site"]
    assert (bars[0][0], [sum(each) for each in zip(*(values for _, values in bars), strict=True)]) == (
        ["a", "b", "c", "Usk, upper (draft)"],
        [21, 37, 79, 37],
    )
    assert drawn["HQA and HMS along wye"][:2] == [([2, 11, 30], [79, 37, 21]), ([2, 11, 30], [0, 40, 93])]
    assert not any("Usk" in title for title in drawn)  # one site makes no profile


def test_without_distances_a_profile_goes_by_name_and_says_so(run):
    run("import", "trout", write_csv("in.csv", *(COOL | {"site": f"R-{n}", "river": "=Wye!A1"} for n in (10, 2, 1))))
    book = report(run)
    assert charts_of(book)["HSI along =Wye!A1"][0][0] == ["R-1", "R-2", "R-10"]
    assert any("in order of name" in text for text in texts_of(book["Chart data"]))


def test_many_sites_are_split_over_charts_and_too_many_are_reported(run, river, monkeypatch):
    monkeypatch.setattr(charts, "SITES_IN_A_CHART", 3)
    assert charts_of(report(run))["HMS sub-scores by site (2 of 2)"][0][0] == ["c", "Usk, upper (draft)"]
    monkeypatch.setattr(charts, "MOST_SITES", 3)
    assert "no chart of HMS by site" in run("report", "r.xlsx").err


@pytest.mark.parametrize(
    ("options", "sites"),
    [
        ("--river WYE", "a b c"),
        ("--river usk,wye --date 2026", "Usk a b"),
        ("--site a,c", "a c"),
        ("--date 2026-06", "Usk a"),
        ("--from 2026-06-15 --to 2026-06-15", "Usk a"),
        ("--from 2026-06-16", "b"),
        ("--to 2025", "c"),
        ("--status approved", "c"),
        ("--status draft,complete --form rhs", "Usk a b"),
    ],
)
def test_filters_agree_across_commands(run, river, options, sites):
    def short(names):
        return " ".join(sorted(name.partition(",")[0] for name in names))

    run("approve", "c")
    book = report(run, *options.split(), "--no-printable")
    assert short(row["Site"] for row in rows_of(book["rhs scores"])) == sites
    assert f"{len(sites.split())} of the 4 surveys" in " ".join(texts_of(book["Summary"]))
    for command in ("list", "score", "check"):
        assert short(each["site"] for each in run(command, *options.split(), "--json").json) == sites
    for command in ("export", "print"):
        assert run(command, "out.xlsx", *options.split(), "--json").json["surveys"] == {"rhs": len(sites.split())}


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--river", "Wey"], 1, "Did you mean"),
        (["--site", "a,d"], 1, "no site 'd'"),
        (["--status", "done"], 1, "draft, complete, approved"),
        (["--date", "03/04/2026"], 2, "could be 3 April or 4 March"),
        (["--date", "2024"], 1, "No survey has date 2024"),
        (["--from", "2030"], 1, "No survey has a date of 2030 or later."),
        (["--form", "rhs", "--to", "2001"], 1, "No survey has form rhs and a date of 2001 or earlier."),
        (["--form", "trout"], 1, "No survey has form trout"),
    ],
)
def test_a_filter_that_finds_nothing_says_why_and_writes_nothing(run, river, options, status, cause):
    assert cause in run("report", "r.xlsx", *options, status=status).err
    assert not Path("r.xlsx").exists()


def test_a_name_with_a_comma_can_be_given_alone(run, river):
    assert [each["site"] for each in run("list", "--site", "usk, upper", "--json").json] == ["Usk, upper"]


def test_a_team_sets_its_title_logo_and_sections(run, examples):
    run("template", "--for-report")
    Image.new("RGB", (300, 100)).save("logo.jpg")
    text = Path("report.toml").read_text().replace("Field survey report", "=Wye & Usk")
    text = re.sub("sections = .*", 'sections = ["methods", "summary"]', text.replace('logo = ""', 'logo = "logo.jpg"'))
    Path("report.toml").write_text(text)
    book = report(run)
    summary = book["Summary"]
    assert book.sheetnames == ["Methods", "Summary", "Chart data"]
    assert (summary["A1"].value, summary["A1"].data_type, len(summary._images)) == ("=Wye & Usk", "s", 1)
    assert "this project's template" in run("template", "--for-report", status=1).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('titel = "x"', "Did you mean title?"),
        ('sections = ["sumary"]', "Did you mean summary?"),
        ("sections = []", "should list some of"),
        ('logo = "gone.png"', "no such file"),
        ('logo = "own.toml"', "not a sound PNG or JPEG"),
        ('colour = "teal"', "'colour' is 'teal'"),
        ('[[chart]]\nkind = "scatter"\nscores = ["qhei"]', "chart 1: a scatter chart takes 2"),
        ('[printed]\nrhs = ["1"]', "a list of pages"),
    ],
)
def test_a_faulty_template_is_located(run, examples, text, cause):
    Path("own.toml").write_text(text)
    refusal = run("report", "r.xlsx", "--template", "own.toml", status=1).err
    assert ("own.toml" in refusal, cause in refusal) == (True, True)


def test_forms_are_left_out_of_a_large_report_unless_asked_for(run, examples):
    assert "example-upland 2026-06-15" not in report(run).sheetnames
    Path("report.toml").write_text('most_printed = 9\nsections = ["summary", "forms"]')
    assert "--printable adds them" in run("report", "r.xlsx").err
    assert "example-upland 2026-06-15" not in openpyxl.load_workbook("r.xlsx").sheetnames
    assert "example-upland 2026-06-15" in report(run, "--printable").sheetnames


@pytest.mark.parametrize("printable", ["--printable", "--no-printable"])
def test_no_text_is_a_formula_and_every_sheet_is_ready_to_print(run, printable):
    awkward = ["=1+1", "@x", "007", "Wye u/s", "Wye u\\s", "'Łódź'", "<r><t>x</t></r>", "{=1}", "http://x.test"]
    surveys = [COOL | {"site": text, "river": "=SUM(1)", "notes": text, "extra.x": text} for text in awkward]
    run("import", "trout", write_csv("in.csv", *surveys))
    book = report(run, printable)
    with zipfile.ZipFile("r.xlsx") as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist() if "worksheets/sheet" in name)
    scores = rows_of(book["trout scores"])
    assert [row["Site"] for row in scores] == [row["notes"] for row in rows_of(book["trout data"])] == awkward
    assert {type(row["Date"]) for row in scores} == {datetime.datetime}
    assert all(sheet.print_area and sheet.column_dimensions["A"].customWidth for sheet in book)
    assert all(book[name].auto_filter.ref for name in ("trout scores", "Working", "trout data", "Codes"))


def test_a_form_with_no_scores_still_has_a_report(run):
    Path("pond.toml").write_text(POND)
    run("import", "pond.toml", write_csv("in.csv", {"site": "Mere", "depth_m": "1.5"}))
    book = report(run, "--printable")
    assert (rows_of(book["pond data"])[0]["depth_m"], "Depth (m)" in texts_of(book["Mere"])) == (1.5, True)


def test_geojson_has_a_point_for_each_visit(run):
    # The Ordnance Survey's worked example: TG 51409 13177 is 52.65798 N, 1.71605 E in WGS84.
    old, new = UPLAND | {"date": "2025-06-01"}, LOWLAND | {"site": UPLAND["site"], "position.spot6": "TG 51409 13177"}
    run("import", "rhs", write_csv("in.csv", new, old))
    run("import", "trout", write_csv("in.csv", COOL | {"site": "listed"}, COOL | {"site": "nowhere"}))
    run("sites", "import", write_csv("sites.csv", {"name": "Listed", "river": "Ner", "position": "51.7 19.4"}))
    assert "1 survey: nowhere" in run("export", "sites.geojson").err
    first, second, listed, nowhere = json.loads(Path("sites.geojson").read_text(encoding="utf-8"))["features"]
    assert first["geometry"]["coordinates"] == pytest.approx([1.71605, 52.65798], abs=1e-4)
    wanted = ("hqa-1998", "hms-1998.class", "latest", "hqa-ea.basis")
    assert [first["properties"][name] for name in wanted] == [37, "4", True, "observed, estimate"]
    assert (second["properties"]["latest"], nowhere["geometry"]) == (False, None)
    assert (listed["geometry"]["coordinates"], listed["properties"]["river"]) == ([19.4, 51.7], "Ner")

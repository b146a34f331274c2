"""Forms to print, and the blank workbook."""

import datetime
from itertools import pairwise
from pathlib import Path

import openpyxl
import pytest

from fieldkit.reports import paper
from fieldkit.reports.paper.pages import lay_out
from fieldkit.store.forms import find_form
from tests.conftest import scores_of, stored, survey_of, write_csv
from tests.examples import COOL, FULL_RHS, QHEI_A

UPLAND = FULL_RHS[0]


def pages_of(sheet):
    """Each printed page as rows of its filled cells."""
    rows = [[cell for cell in row if cell is not None] for row in sheet.values]
    ends = [0, *(each.id for each in sheet.row_breaks.brk), len(rows)]
    return [rows[start:end] for start, end in pairwise(ends)]


def cells_of(page):
    return [cell for row in page for cell in row]


def printed(run, form, answers):
    run("import", form, write_csv("in.csv", answers))
    run("print", "out.xlsx")
    [sheet] = openpyxl.load_workbook("out.xlsx")
    return sheet


def test_an_rhs_form_has_the_papers_four_pages(run):
    pages = pages_of(printed(run, "rhs", UPLAND))
    starts = [["A Survey details", "D Artificial features"], ["E-G Spot-checks"], ["H Land use within 50 m"]]
    for page, headings in zip(pages, [*starts, ["L Bank dimensions", "R Quality control"]], strict=True):
        assert set(headings) <= set(cells_of(page))
    assert ["Flow type", *(UPLAND[f"spot.{n}.flow"] for n in range(1, 11))] in pages[1]
    assert {"79, band 1, the highest", "deep vee", datetime.datetime(2026, 6, 15)} <= set(cells_of(pages[0]))


@pytest.mark.parametrize(("form", "answers", "score"), [("qhei", QHEI_A, "98.5"), ("trout", COOL, "1.00")])
def test_the_other_forms_take_one_page(run, form, answers, score):
    [page] = pages_of(printed(run, form, answers))
    assert any(str(cell).startswith(f"{score}, ") for cell in cells_of(page))


@pytest.mark.parametrize("paper_size", ["A4", "Letter"])
def test_no_page_is_taller_than_its_paper(run, paper_size):
    Path("report.toml").write_text(f'paper = "{paper_size}"')
    catch = {f"catch.{n}.{key}": value for n in range(1, 200) for key, value in (("species", "eel"), ("count", n))}
    sheet = printed(run, "trout", COOL | catch | {"notes": " ".join(f"word{n}" for n in range(1700))})
    width, height = {"A4": (523, 759), "Letter": (540, 709)}[paper_size]  # points, inside the margins
    scale = min(1, width / (16 * 0.75 * 7 * sheet.column_dimensions["A"].width))
    heights = {number: row.height or 15 for number, row in sheet.row_dimensions.items()}
    ends = [0, *(each.id for each in sheet.row_breaks.brk), sheet.max_row]
    for start, end in pairwise(ends):
        assert scale * sum(heights.get(number + 1, 15) for number in range(start, end)) <= height
    cells = [cell for page in pages_of(sheet) for cell in cells_of(page)]
    assert set(range(1, 200)) <= set(cells)
    assert sum(str(cell).count("word") for cell in cells) == 1700


@pytest.mark.parametrize("name", ["rhs", "qhei", "trout"])
def test_every_answer_has_a_box(name):
    form = find_form(name, None)
    rows = [cell for section in form.sections if section.repeats for cell in form.row(section, 1)]
    every = [*form.fields.values(), *rows]
    blank = survey_of(name, {})
    survey = blank.with_values({cell.key: "1" for cell in every if cell.kind != "date"} | {"date": "2026-01-01"})
    boxes = [
        box
        for page in lay_out(survey, scores_of(name, {}), None)
        for placed in page.blocks
        for strip in placed.block.strips
        for box in strip.boxes
    ]
    assert sum(box.style.endswith(("observed", "recorded")) for box in boxes) == len(every)


def test_drafts_inferences_conflicts_and_extra_rows_show(run, store):
    survey = survey_of("rhs", UPLAND | {"inferred.spot.1.flow": "0.8", "macrophyte.1.species": "Lemna minor"})
    seen = store.add(survey.form, survey.answers, origin="test")
    for value in ("NP", "DR"):
        store.edit(seen, {"spot.2.flow": value}, origin="set")
    run("print", "out.xlsx", "example-upland")
    pages = pages_of(openpyxl.load_workbook("out.xlsx").active)
    assert all("DRAFT" in page[0] for page in pages)
    assert next(row for row in pages[1] if row[0] == "Flow type")[1:3] in (["~BW", "DR or NP?"], ["~BW", "NP or DR?"])
    assert "Lemna minor" in cells_of(pages[3])


def test_photos_go_on_the_fourth_page_by_the_end_of_their_paths(run, store):
    photos = {f"photo.{n}.file": f"{'a long folder/' * 20}IMG_{n}.jpg" for n in range(1, 21)}
    store.add(find_form("rhs", store), UPLAND | photos | {"photo.1.caption": "The weir"}, origin="test")
    run("print", "out.xlsx")
    *_, last = pages = pages_of(openpyxl.load_workbook("out.xlsx").active)
    assert (len(pages), "The weir" in cells_of(last)) == (4, True)
    assert sum(str(cell).endswith(".jpg") and len(cell) < 70 for cell in cells_of(last)) == 20


@pytest.mark.parametrize(("form", "answers"), [("rhs", UPLAND), ("qhei", QHEI_A), ("trout", {"site": "bare"})])
def test_a_form_fills_its_pages(run, form, answers):
    sheet = printed(run, form, answers)
    scale = min(1, 523 / (16 * 0.75 * 7 * sheet.column_dimensions["A"].width))  # A4 has 523 by 759 points of room
    for start, end in pairwise([0, *(each.id for each in sheet.row_breaks.brk), sheet.max_row]):
        assert 720 < scale * sum(sheet.row_dimensions[row + 1].height for row in range(start, end)) <= 759


def test_sheets_get_names_that_excel_accepts(run):
    sites = ["Wye u/s", "Wye u?s", "'History'", "x" * 60, "x" * 61, "🐟" * 25]
    run("import", "trout", write_csv("in.csv", *({"site": site} for site in sites)))
    run("print", "out.xlsx")
    names = openpyxl.load_workbook("out.xlsx").sheetnames
    assert names[:5] == ["Wye u s", "Wye u s (2)", "History (2)", "x" * 20, "x" * 20 + " (2)"]
    assert len(names[5].encode("utf-16-le")) <= 62


def test_too_many_forms_are_refused(run, examples, monkeypatch):
    monkeypatch.setattr(paper, "MOST_SHEETS", 5)
    for command in (["print"], ["report", "--printable"]):
        assert "the limit is 5" in run(*command, "out.xlsx", status=1).err


@pytest.mark.parametrize(
    ("form", "count", "choices"),
    [("rhs", 4, "NV FF CH"), ("qhei", 2, "limestone / tills"), ("trout", 1, "many / plenty")],
)
def test_a_blank_form_has_its_choices_and_a_key(run, form, count, choices):
    run("template", form, "--printable")
    book = openpyxl.load_workbook(f"{form}-blank-form.xlsx")
    pages = pages_of(book[f"{form} form"])
    assert (len(pages), book.sheetnames[1]) == (count, "Codes")
    assert any(choices in cell for page in pages for cell in cells_of(page))
    assert not Path("fieldkit.db").exists()


@pytest.mark.parametrize(("form", "answers"), [("rhs", UPLAND), ("qhei", QHEI_A), ("trout", COOL)])
def test_a_filled_in_template_imports(run, form, answers):
    run("template", form)
    name = f"{form}-template.xlsx"
    assert "no surveys" in run("import", form, name, status=1).err
    book = openpyxl.load_workbook(name)
    for row in book[form].iter_rows(max_col=5):
        row[4].value = answers.get(row[0].value)  # column E, after two that were left empty
    book.save(name)
    run("import", form, name)
    assert [survey.answers for survey in stored()] == [survey_of(form, answers).answers]
    assert "is kept as" in run("template", form).err


def test_the_templates_lists_hold_each_fields_codes(run):
    run("template", "rhs", "--out", "t.xlsx")
    book, form = openpyxl.load_workbook("t.xlsx"), find_form("rhs", None)
    sheet = book["rhs"]
    rules = {
        sheet.cell(next(iter(rule.sqref)).min_row, 1).value: rule for rule in sheet.data_validations.dataValidation
    }
    for key, cell in form.fields.items():
        if cell.codes:
            listed = book["Codes"][rules[key].formula1.partition("!")[2].replace("$", "")]
            assert [each.value for (each,) in listed] == list(cell.codes.meanings)
            assert rules[key].showErrorMessage == (cell.most == 1 and not cell.extendable)
    assert (rules["count.pools"].type, rules["count.pools"].formula2, rules["date"].type) == ("whole", "999", "date")
    assert (sheet.row_dimensions[1].number_format, sheet.freeze_panes) == ("@", "C3")

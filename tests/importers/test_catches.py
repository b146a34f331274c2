"""A fish in each row, with its visit in the same table, on another sheet or in another file."""

import zipfile

import pytest

from tests.conftest import shared, stored
from tests.importers import workbooks
from tests.importers.test_layouts import imported, saved
from tests.store.test_identity import rows

FISH = [
    {"species": "brown_trout", "length_cm": "11.2", "pass": "1"},
    {"species": "brown_trout", "length_cm": "14.3", "pass": "1"},
    {"species": "bullhead", "length_cm": "6.1", "pass": "2"},
]
CATCH = ["1,brown trout,112", "1,Salmo trutta,143", "2,bullhead,61"]
HEADINGS = "pass,species,Length (mm)"


def visits():
    return [
        (each.site, each.date, each.answers.get("fished"), each.answers.get("passes"), rows(each)) for each in stored()
    ]


def beside(*starts):
    return "|".join(f"{start},{fish}" for start, fish in zip(starts, CATCH, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        f"site,date,{HEADINGS}|" + beside(*["A,2026-06-01"] * 3),
        f"site,date,{HEADINGS}|" + beside("A,2026-06-01", ",", ","),
        f"ID,site,date,{HEADINGS}|" + beside(*(f"{n},A,1 Jun 2026" for n in (1, 2, 3))),
        "Visit ID,Site code,Survey date,Time,Run,Common name,TL_mm|"
        + beside(*(f"v7,A,2026-06-01,10:0{n}" for n in (1, 2, 3))),
        f"site,date,{HEADINGS}|" + beside(*["A,2026-06-01"] * 3) + "|Total,,,,316",
    ],
)
def test_visits_in_the_same_table(run, text):
    imported(run, text)
    assert visits() == [("A", "2026-06-01", "yes", "2", FISH)]
    assert run("import", "trout", "in.csv", "--json").json["unchanged"] == 1


def test_an_empty_pass_and_an_empty_visit_were_still_fished(run):
    imported(run, "site,pass,species,count|A,1,trout,4|A,2,trout,0|A,3,No fish,|B,1,none,|C,,,")
    caught = [{"species": "brown_trout", "count": "4", "pass": "1"}]
    assert visits() == [("A", None, "yes", "3", caught), ("B", None, "yes", "1", []), ("C", None, None, None, [])]


VISITS = "visit,site,date,passes|v1,A,2026-06-01,1 2 3|v2,A,2026-06-01,1"
JOINED = [("A", "2026-06-01", "yes", "3", FISH), ("A", "2026-06-01", "yes", "1", [])]


@pytest.mark.parametrize("order", [1, -1])
def test_visits_in_a_second_file(run, order):
    files = [saved(VISITS, "visits.csv"), saved(f"visit,{HEADINGS}|" + beside("v1", "v1", "V1"), "fish.csv")]
    run("import", "trout", *files[::order])
    assert visits() == JOINED


def test_a_catch_needs_its_visits_and_can_follow_them(run):
    saved(f"visit,{HEADINGS}|" + beside("v1", "v1", "v1"), "fish.csv")
    assert "Name the file of visits" in run("import", "trout", "fish.csv", status=1).err
    run("import", "trout", saved(VISITS, "visits.csv"))
    run("import", "trout", "fish.csv", "--update")
    assert visits()[0] == JOINED[0]


def test_a_fish_with_no_visit_is_refused(run):
    files = saved(VISITS, "visits.csv"), saved(f"visit,{HEADINGS}|" + beside("v1", "v9", "v1"), "fish.csv")
    assert "fish.csv, row 3" in run("import", "trout", *files, status=1).err


def test_visits_on_another_sheet_by_site_and_date(run):
    fish = [row.split(",") for row in (f"Site,Date,{HEADINGS}|" + beside(*["a,1 June 2026"] * 3)).split("|")]
    run("import", "trout", workbooks.xlsx([["site", "date"], ["A", "2026-06-01"], ["A", "2026-07-01"]], Fish=fish))
    assert visits() == [("A", "2026-06-01", "yes", "2", FISH), ("A", "2026-07-01", None, None, [])]


@pytest.mark.parametrize(
    ("own_key", "parents_key", "keys"),
    [
        ("GlobalID", "ParentGlobalID", ["{G1}", "{G2}"]),
        ("_index", "_parent_index", [1, 2]),
        ("KEY", "PARENT_KEY", ["uuid:a", "uuid:b"]),
    ],
)
def test_a_phones_repeats(run, own_key, parents_key, keys):
    parents = [["site_code", "survey_date", own_key], ["A", "2026-06-01", keys[0]], ["B", "2026-06-02", keys[1]]]
    children = [
        [own_key, "fish/species", "fish/total_length", parents_key],
        [2, "trout", 140, keys[0]],
        [1, "trout", 95, keys[0]],
    ]
    run("import", "trout", workbooks.xlsx(parents, fish_repeat_1=children))
    two = [{"species": "brown_trout", "length_cm": length} for length in ("14", "9.5")]
    assert visits() == [("A", "2026-06-01", "yes", None, two), ("B", "2026-06-02", None, None, [])]


def test_odk_centrals_zip(run):
    with zipfile.ZipFile("form.zip", "w") as archive:
        archive.write(saved("g-site,g-date,KEY|A,2026-06-01,uuid:a", "form.csv"))
        archive.write(saved(f"PARENT_KEY,{HEADINGS}|" + beside(*["uuid:a"] * 3), "form-fish.csv"))
    run("import", "trout", "form.zip")
    assert visits() == [("A", "2026-06-01", "yes", "2", FISH)]


def test_a_fish_that_is_taken_out_of_the_file_goes_with_update(run):
    imported(run, f"site,{HEADINGS}|" + beside("A", "A", "A"))
    imported(run, f"site,{HEADINGS}|A,{CATCH[0]}|A,{CATCH[2]}", "--update")
    assert rows(stored()[0]) == [FISH[0], FISH[2]]


def test_two_files_of_visits_are_not_taken_for_one(run):
    files = saved("site,date,ph,oxygen,river|A,2026-06-01,7,9,Wye", "a.csv"), saved("site|B", "b.csv")
    assert "b.csv" in run("import", "trout", *files, status=1).err


def test_neons_files_go_in_as_they_are(run):
    run("import", "trout", shared("fish/neon_trout_fish.csv"), shared("fish/neon_trout_visits.csv"))
    surveys = stored()
    assert (len(surveys), sum(len(rows(each)) for each in surveys)) == (302, 7280)
    keys = ("passes", "sampled_length", "width", "position", "catch.1.length_cm")
    assert [surveys[0].answers[key] for key in keys] == ["3", "100", "3.88", "37.057599 -119.255367", "7.6"]


@pytest.mark.parametrize(
    "text",
    [
        "site,Species,Pass 1,Pass 2|A,Brown trout,10,5|B,Brown trout,0,0",
        "site,No.,Run,Species,Total|A,1,Run 1,BT,10|,2,II,BT,5|B,3,2nd,BT,0",
        "site,pass,Brown trout,Eel|A,1,10,0|A,2,5,|B,2,0,0",
    ],
)
def test_counts_under_other_headings(run, text):
    imported(run, text)
    trout = [{"species": "brown_trout", "count": count, "pass": number} for count, number in (("10", "1"), ("5", "2"))]
    assert visits() == [("A", None, "yes", "2", trout), ("B", None, "yes", "2", [])]


def test_a_visit_may_be_written_above_its_fish_and_a_pass_beside_its_first(run):
    imported(run, f"Site:,A|Date:,2026-06-01||{HEADINGS}|{CATCH[0]}|{CATCH[1][1:]}|{CATCH[2]}")
    assert visits() == [("A", "2026-06-01", "yes", "2", FISH)]


@pytest.mark.parametrize("apart", ["Year,2024,2025", "Reach,upper,lower", "NGR,SD935893,SD995893"])
def test_two_visits_are_never_taken_for_one(run, apart):
    heading, one, other = apart.split(",")
    file = saved(f"site,{heading},species,count|A,{one},BT,5|A,{other},BT,7")
    assert "'id'" in run("import", "trout", file, status=1).err
    imported(run, f"id,site,{heading},species,count|v1,A,{one},BT,5|v2,A,{other},BT,7")
    assert [rows(each)[0]["count"] for each in stored()] == ["5", "7"]


def test_a_summary_sheet_does_not_double_the_catch(run):
    fish, summary = [["site", "species", "length_mm"], ["A", "BT", 100]], [["site", "species", "count"], ["A", "BT", 1]]
    file = workbooks.xlsx([["site", "date"], ["A", "2026-06-01"]], Fish=fish, Summary=summary)
    assert '--sheet "Visits,Fish"' in run("import", "trout", file, status=1).err
    assert "not used: 'Summary'" in run("import", "trout", file, "--sheet", "Visits,Fish").err
    assert len(rows(stored()[0])) == 1


def test_a_key_must_agree_with_the_rows_own_date(run):
    files = (
        saved("ID,site,date|1,A,2026-06-01|2,B,2026-06-02", "v.csv"),
        saved("ID,date,species,count|1,2026-06-02,BT,4"),
    )
    assert "--column ID=" in run("import", "trout", *files, status=1).err
    run("import", "trout", *files, "--column", "ID=")
    assert [len(rows(each)) for each in stored()] == [0, 1]


def test_fish_that_repeat_within_passes(run):
    passes = [["pass", "KEY", "PARENT_KEY"], [1, "a/p1", "uuid:a"], [2, "a/p2", "uuid:a"], [3, "a/p3", "uuid:a"]]
    fish = [["species", "length_mm", "PARENT_KEY"], ["BT", 112, "a/p1"], ["BT", 143, "a/p1"], ["bullhead", 61, "a/p2"]]
    run("import", "trout", workbooks.xlsx([["site", "KEY"], ["A", "uuid:a"]], Passes=passes, Fish=fish))
    assert visits() == [("A", None, "yes", "3", FISH)]

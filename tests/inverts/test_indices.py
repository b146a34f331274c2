"""Invertebrate indices, against US EPA's published values and hand calculations."""

import math

import openpyxl
import pandas as pd
import pytest

from fieldkit import inverts
from fieldkit.inverts.arithmetic.indices import shipped_tolerances
from fieldkit.scoring.biotic_classes import quality_class
from tests.conftest import read_csv, shared, stored, write_csv
from tests.examples import QHEI_A, QHEI_B
from tests.inverts.files import file


@pytest.fixture
def samples(run):
    return lambda text, *options: run("hbi", file(text), "--json", *options).json["samples"]


@pytest.mark.parametrize("flags", [(), ("--ignore", "distinct")], ids=["EPA's flags", "our own rule"])
def test_every_epa_sample(run, flags):
    found = run("hbi", shared("qhei/wsa_taxa_counts.csv"), "--convention", "all", "--json", *flags).json
    ours = {s["sample"]: (s["individuals"], s["hbi"], s["richness"], s["pct_ept"]) for s in found["samples"]}
    published = read_csv(shared("qhei/wsa_taxa_published.csv"))
    assert len(ours) == len(published) == 23 and found["index"] == "HBI"
    for row in published:
        assert ours[row["sample_id"]] == pytest.approx([float(cell) for cell in list(row.values())[2:]], abs=1e-5)
    assert not any("order" in warning for sample in found["samples"] for warning in sample["warnings"])


def test_the_default_divides_by_the_scored_individuals(run):
    found = run("hbi", shared("qhei/wsa_taxa_counts.csv"), "--json").json["samples"]
    [sample] = [each for each in found if each["sample"] == "WSDP99-0548_2003_1"]
    assert (sample["hbi"], sample["pct_scored"]) == pytest.approx((226.9 / 42, 100 * 42 / 49))


@pytest.mark.parametrize("name", ["hilsenhoff-1988", "nysdec-2009"])
def test_shipped_tables_equal_their_source(name):
    rows, column = read_csv(shared("qhei/family_tolerance.csv")), name.replace("-", "_")
    assert shipped_tolerances(name).values == {row["taxon"]: int(row[column]) for row in rows if row[column]}


def test_the_teaching_example_with_a_table_of_ones_own(samples):
    own = file("family,tolerance|Perlodidae,2|Baetidae,4|Uenoidae,3", "own.csv")
    [sample] = samples("taxon,count|Perlodidae,5|Baetidae,3|Uenoidae,7", "--tolerances", own)
    assert (sample["hbi"], sample["hbi_index"], sample["class"]) == (pytest.approx(43 / 15), "FBI", "Excellent")
    assert (sample["richness"], sample["pct_ept"], sample["ept_richness"]) == (3, 100, 3)
    assert "Under 100 individuals" in sample["warnings"][0]


@pytest.mark.parametrize(
    ("index", "limits"), [("FBI", [3.75, 4.25, 5, 5.75, 6.5, 7.25]), ("HBI", [3.5, 4.5, 5.5, 6.5, 7.5, 8.5])]
)
def test_upper_bounds_are_inclusive_after_rounding(index, limits):
    names = ["Excellent", "Very good", "Good", "Fair", "Fairly poor", "Poor", "Very poor"]
    assert [quality_class(limit + 0.004, index)[0] for limit in limits] == names[:-1]
    assert [quality_class(limit + 0.005, index)[0] for limit in limits] == names[1:]


@pytest.mark.parametrize(
    "text",
    [
        "Site,Taxon,Count|a,Baetidae,30|a,Asellidae,10|b,Asellidae,5|b,Baetidae,0",
        "sample,family,abundance|a,Baetidae,20|b,ASELLIDAE,5|a,Asellidae,10|a,baetidae (larvae),10",
        "order,family,a,b|Ephemeroptera,Baetidae,30,-|Isopoda,Asellidae,10,5|Total,,40,5",
        "Details,Values,|taxon,a,b|Baetidae,30,|Asellidae,10,5",
        "site,taxon,count|,,-|a,Baetidae,30|a,Asellidae,10|b,Asellidae,5|```",
        ",a,b|Baetidae,30,|Asellidae,10,5",
        "site,latitude,Baetidae,Asellidae,Total,notes|a,41.2,30,10,40,wet|b,41.3,,5,5,",
        "stream;Baetidae;Asellidae|a;30;10|b;0;5",
    ],
)
def test_long_and_wide_layouts_agree(samples, text):
    found = [(s["sample"], s["hbi"], s["richness"], s["pct_ept"], s["ept_richness"]) for s in samples(text)]
    assert found == [("a", 5, 2, 75, 1), ("b", 8, 1, 0, 0)]


def test_a_sample_may_be_named_like_a_measurement(samples):
    found = samples("taxon,Taxon ID,Long Creek,Mile 4,Grand Total|Baetidae,7,3.0E+01,1,31")
    assert [(each["sample"], each["individuals"]) for each in found] == [("Long Creek", 30), ("Mile 4", 1)]


@pytest.mark.parametrize("names", [["X", "Y"], ["Site (upper)", "Site (lower)"], ["Count (A)", "Count (B)"]])
def test_samples_may_be_named_like_other_columns(samples, names):
    assert [each["sample"] for each in samples(f"taxon,{','.join(names)}|Baetidae,3,4")] == names


@pytest.mark.parametrize("heading", ["site", "Site ID", "StationCode", "location", "BIO_SITE_ID"])
def test_the_user_is_told_what_each_column_was_taken_for(run, heading):
    result = run("hbi", file(f"{heading},Final ID,Qty,lab|a,Baetidae,3,north|b,Baetidae,4,north"), "--json")
    assert [each["site"] for each in result.json["samples"]] == ["a", "b"]
    taken = f"{heading} as the sample and the site; Final ID as the taxon; Qty as the count. Not used: lab."
    assert taken in result.err


def test_coordinates_are_not_taxa(samples):
    [sample] = samples("site,x,y,Water temp,% sand,Baetidae,Baetis sp. Y|a,500,600,12,40,3,4")
    assert sample["individuals"] == 7


def test_a_workbook_keeps_reaches_apart(run):
    run("hbi", file("reach,taxon,count|1.1,Baetidae,3|1.10,Asellidae,4"), "--out", "out.xlsx")
    rows = list(openpyxl.load_workbook("out.xlsx").active.values)[1:]
    assert [row[:4] for row in rows] == [("1.1", "1.1", None, 4), ("1.10", "1.10", None, 8)]


def test_tables_conventions_and_the_cap(samples):
    text = "taxon,count|Libellulidae,30|Perlidae,5|Physidae,5"
    for options, expected in {
        (): (270 + 5) / 35,
        ("--convention", "all"): (270 + 5) / 40,
        ("--ten-max",): (90 + 5) / 15,
        ("--tolerances", "nysdec-2009"): (60 + 15 + 40) / 40,
    }.items():
        assert samples(text, *options)[0]["hbi"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "richness"),
    [
        ("family,genus,count|Baetidae,,1|Baetidae,Baetis,1|Baetidae,Acentrella,1|Perlidae,,1", 3),
        ("taxon,count|Plecoptera,1|Perlidae,1|Trichoptera,1", 2),
        ("taxon,count|Baetis sp.,1|Baetis tricaudatus,1|Baetis flavistriga,1", 2),
        ("taxon,count|Baetis sp. 1,1|Baetis sp. 2,1", 2),
        ("genus,species,count|Baetis,minor,1|Caenis,minor,1|Caenis,sp.,1", 2),
        ("taxon,count|Chironomidae,1|Tanypodinae,1|Orthocladiinae,1", 2),
        ("taxon,count|Chironomidae,1|Chironomidae (blood-red),1", 1),
    ],
)
def test_a_group_is_not_distinct_from_its_members(samples, text, richness):
    assert samples(text)[0]["richness"] == richness


def test_unknown_names_are_listed_and_never_guessed(run):
    found = run("hbi", file("taxon,count|Beatidae,9|Physidae,2"), "--json").json
    assert (found["samples"][0]["hbi"], found["samples"][0]["pct_ept"]) == (None, None)
    assert found["unknown"][0]["near_matches"] == ["Baetidae"] and found["unknown"][1]["listed_in"] == "nysdec-2009"
    assert "Beatidae (9): did you mean Baetidae?" in run("hbi", "counts.csv").out


def test_working_and_output(run):
    file("family,genus,count|Baetidae,Baetis,30|Chironomidae (blood-red),,10")
    assert "FBI = 200 / 40 = 5.00, Good" in run("hbi", "counts.csv", "--explain", "--out", "out.csv").out
    assert read_csv("out.csv")[0]["hbi"] == "5"
    assert "would write over it" in run("hbi", "counts.csv", "--out", "counts.csv", status=1).err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("taxon,count|Baetidae,many|Perlidae,1", "row 2: 'many' is not a number"),
        ("taxon,count|Baetidae,-1", "row 2: a negative count"),
        ("taxon,count|Baetidae,|Perlidae,1", "row 2: no count"),
        ("taxon,count|Baetidae,NA|Perlidae,1", "row 2: no count"),
        ("taxon,count|,4|Perlidae,1", "row 2: a count, but no taxon"),
        ("site,taxon,count|a,Baetidae,4|,Perlidae,1", "row 3: no site"),
        ("site,date,taxon,count|a,2026-07-08,Baetidae,4|a,,Perlidae,1", "row 3: no site or date"),
        ("taxon,count,tolerance|Baetidae,4,11", "should be 0 to 10"),
        ("taxon,count,multiplier|Baetidae,4,0", "should be over 0"),
        ("taxon,count,% sorted|Baetidae,4,150%", "no more than the whole"),
        ("taxon,count,factor|Baetidae,4,8|Perlidae,1,", "row 3: no factor"),
        ("Alder,Birch|4,1|2,2", "has no counts"),
        ("taxon,Alder,ALDER|Baetidae,4,1", "name one sample"),
        ("site,Baetidae,Perlidae|a,4,x|b,1,2", "'x' is not a number"),
        ("site,Baetidae,Perlidae|a,4,x|b,1,", "'x' is not a number"),
    ],
)
def test_bad_counts_get_a_clear_message(run, text, message):
    assert message in run("hbi", file(text), status=1).err


def test_attaching_matches_site_and_date_and_keeps_other_results(run):
    run("import", "qhei", write_csv("qhei.csv", QHEI_A, QHEI_B | {"hbi": "7"}))
    rows = ("Example-Creek,8 July 2026", "example-ditch,2026-07-08", "example-creek,2026-08-01")
    file("site,date,Baetidae,Asellidae|" + "|".join(f"{row},30,10" for row in rows))

    def attach(*options):
        attached = run("hbi", "counts.csv", "--attach", "--json", *options).json["attached"]
        return {name: len(each) for name, each in attached.items() if each}

    assert attach() == {"changed": 1, "differing": 1, "unmatched": 1}
    creek, ditch = (survey.answers for survey in stored())
    assert [creek[key] for key in ("hbi", "richness", "extra.pct_ept", "extra.hbi_index")] == ["5", "2", "75", "FBI"]
    assert ditch["hbi"] == "7" and "richness" not in ditch
    assert attach("--update") == {"changed": 1, "unchanged": 1, "unmatched": 1}
    assert stored()[1].answers["hbi"] == "5"
    file(f"site,date,Baetidae,Asellidae|{rows[0]},1,1|{rows[0]},2,1")
    assert attach("--update") == {"ambiguous": 2}


@pytest.mark.parametrize(("scored", "index"), [(1, None), (49, None), (50, 6)])
def test_the_index_is_withheld_under_half_of_the_individuals(samples, scored, index):
    [sample] = samples(f"taxon,count|Chironomidae,{scored}|Physidae,{100 - scored}")
    assert (sample["hbi"], sample["class"]) == (index, index and "Fairly poor")
    assert ("withheld" in sample["warnings"][0]) == (index is None)


def test_a_withheld_index_is_never_attached(run):
    run("import", "qhei", write_csv("qhei.csv", QHEI_A, QHEI_B | {"hbi": "7"}))
    file("site,date,Chironomidae,Physidae|example-creek,2026-07-08,1,124|example-ditch,2026-07-08,1,124")
    assert "was not attached" in run("hbi", "counts.csv", "--attach", "--update", "--with", "bmwp,whpt").out
    creek, ditch = (survey.answers for survey in stored())
    assert (creek.get("hbi"), creek.get("extra.hbi_index"), ditch["hbi"]) == (None, None, "7")
    assert [creek[key] for key in ("richness", "extra.bmwp", "extra.whpt", "extra.whpt_aspt")] == [
        "2",
        "5",
        "1.6",
        "0.8",
    ]
    assert inverts.hbi("counts.csv", min_scored=0)["hbi"].tolist() == [6, 6]


def test_genera_score_through_their_families():
    """Leuctridae 0, Heptageniidae 4, Perlidae 1, Rhyacophilidae 0 and Chironomidae 6."""
    [row] = inverts.hbi(file("Site,Leuctra,Epeorus,Perla,Rhyacophila,Chironomidae|Alder,80,60,20,30,10")).to_dict(
        "records"
    )
    assert (row["hbi"], row["class"], row["pct_scored"], row["pct_ept"]) == (320 / 200, "Excellent", 100, 95)
    assert inverts.hbi(file("taxon,count|Antocha,1|Tricorythodes,1"))["hbi"][0] == (3 + 4) / 2


def test_epa_samples_score_alike_by_genus_alone_and_with_their_families():
    counts = pd.read_csv(shared("qhei/wsa_taxa_counts.csv")).dropna(subset="genus")
    alone, placed = (
        inverts.hbi(counts[["sample_id", *ranks, "count"]]) for ranks in (["genus"], ["order", "family", "genus"])
    )
    pd.testing.assert_frame_equal(alone[["hbi", "pct_ept"]], placed[["hbi", "pct_ept"]])


def test_shannon_is_over_distinct_taxa_and_dominance_over_all(samples):
    [sample] = samples("taxon,count|Baetis,20|Baetis sp.,20|Perla,20|Asellus,20|Baetidae,20")
    assert (sample["shannon"], sample["dominance"]) == pytest.approx((1.5 * math.log(2), 0.4))

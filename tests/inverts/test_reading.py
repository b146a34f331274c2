"""Tables of counts as laboratories keep them. Hilsenhoff gives Baetidae 4, Perlidae 1 and Chironomidae 6."""

import re
import shlex
from pathlib import Path

import pytest

from fieldkit.importers.datatable import read_data_table
from fieldkit.inverts.arithmetic.names import name_key
from fieldkit.inverts.assessment import assess_counts
from fieldkit.inverts.columns import CountColumns
from tests.inverts.files import file, workbook


def assess(text):
    table = read_data_table(Path(text if text.endswith(".xlsx") else file(text)))
    return assess_counts(table, None, CountColumns(), convention="scored", ten_max=False, index=None)


def figures(assessed, *names):
    return [tuple(getattr(sample.indices, name) for name in names) for sample in assessed.samples]


def labels(assessed):
    return [tuple(sample.label) for sample in assessed.samples]


# Names


@pytest.mark.parametrize("word", ["unknown", "sp.", "SPP", "Indet.", "gen. sp.", "?", "n/a", "Not identified", "sp. 1"])
def test_unknown_is_not_a_genus(word):
    text = f"sample,family,genus,count|A,Elmidae,{word},40|A,Chironomidae,{word},40|A,Baetidae,{word},40"
    assert figures(assess(text), "richness", "pct_ept") == [(3, pytest.approx(100 / 3))]


def test_animals_with_no_name_are_counted_but_are_no_taxon():
    assert figures(assess("taxon,count|Baetidae,9|Unknown,1|sp.,2"), "individuals", "richness") == [(12, 1)]


@pytest.mark.parametrize(
    "names",
    [
        "Baetis rhodani|Baetis rhodani (Pictet, 1843)|Baetis rhodani Pictet|BAETIS RHODANI (PICTET, 1843)",
        "Baetis rhodani|Baetis (Rhodobaetis) rhodani|Baetis_rhodani|Baetis.rhodani|Baetis cf. rhodani",
        "Baetis rhodani|Baetis Rhodani|Baetis rhodani agg.",
        "Baetis|Baetis sp.|Baetis Leach, 1815|Baetis Leach|Baetis spp. (damaged)|Baetidae: Baetis|unknown Baetis",
        "Gammarus pulex|Gammarus pulex L.|Gammarus pulex (L.)|Gammarus pulex pulex|Gammarus pulex de Geer, 1778",
        "Elmidae|Elmidae Curtis 1830|Elmidae gen. sp.|Elmidae (adult)|Riffle beetles (Elmidae)|Elminthidae|Elmidae #",
        "Novus alba|Novus alba Smith & Jones, 1990|Novus alba (Smith)|Novus alba Smith",
    ],
)
def test_spellings_of_one_taxon(names):
    assert len(set(map(name_key, names.split("|")))) == 1


def test_different_taxa_stay_apart():
    names = "Baetis|Baetis sp. A|Baetis sp. B|Baetis sp1|Baetis Muticus|Water Beetle|Water Mite|Mayfly (flat)|Mayfly"
    assert len(set(map(name_key, names.split("|")))) == 9


@pytest.mark.parametrize("heading", ["TaxaID", "Taxon", "Lowest level", "Species"])
def test_the_finest_name_wins(heading):
    rows = [
        f"A,{genus} {species},30,{above},{genus}"
        for above, genus, both in (
            ("Trichoptera,Rhyacophilidae", "Rhyacophila", ("dorsalis", "munda")),
            ("Ephemeroptera,Baetidae", "Baetis", ("rhodani", "muticus")),
        )
        for species in both
    ]
    assert figures(assess("|".join([f"SampleID,{heading},Count,Order,Family,Genus", *rows])), "richness") == [(4,)]


@pytest.mark.parametrize(
    "text",
    [
        "taxon,genus,count|Baetidae,Baetis,1|Baetidae,Cloeon,1",
        "taxon,family,count|Mayflies,Baetidae,1|Mayflies,Caenidae,1",
        "TaxaID,family,count|101,Baetidae,1|102,Caenidae,1|103,Caenidae,1",
        "taxon,species,count|Baetis,rhodani,1|Baetis,muticus,1|Baetis,sp.,1",
        "genus,species,count|Baetis,B. rhodani,1|Baetis,Rhodani,1|Baetis,muticus (L.),1|Baetis,Baetis muticus,1",
        "taxon,count|Baetis,1|Baetidae,1|Ephemeroptera,1|Perla,1",
    ],
)
def test_two_taxa_whichever_column_names_them(text):
    assert figures(assess(text), "richness") == [(2,)]


# Sub-samples and flags


@pytest.mark.parametrize(
    ("heading", "part", "whole"),
    [
        ("subsample_factor", "8", "1"),
        ("Multiplier", "x8", "x1"),
        ("Fraction sorted", "0.125", "1"),
        ("% subsampled", "12.5", "100"),
        ("PercentSorted", "12.5%", "100%"),
        ("Sub-sample", "1/8", "whole"),
        ("Sample fraction", "0.125", "1"),
        ("Sub-sampling rate", "0.125", "1"),
        ("Grids sorted,Total grids", "3,24", "24,24"),
    ],
)
def test_sub_samples_are_scaled_up(heading, part, whole):
    found = assess(f"sample,taxon,count,{heading}|A,Chironomidae,50,{part}|A,Perlidae,50,{whole}")
    assert figures(found, "hbi", "grade", "individuals") == [(pytest.approx(2450 / 450), "Fair", 450)]
    assert found.samples[0].counted == 100


@pytest.mark.parametrize(
    "text",
    ["taxon,a,b|% sorted,25,100|Baetidae,10,10|Perlidae,5,5", "site,Factor,Baetidae,Perlidae|a,4,10,5|b,1,10,5"],
)
def test_sub_samples_in_wide_tables(text):
    assert figures(assess(text), "individuals", "richness") == [(60, 2), (15, 2)]


@pytest.mark.parametrize(
    ("headings", "kept", "left"),
    [
        ("Exclude,NonTarget", "FALSE,FALSE", "FALSE,TRUE"),
        ("Excluded", "", "x"),
        ("Exclude from analysis", "0", "1"),
        ("non_target", "N", "Y"),
        ("Include", "yes", "no"),
        ("Target", "Target", "Non-target"),
    ],
)
def test_flagged_rows_are_left_out(headings, kept, left):
    found = assess(f"SampleID,Taxon,Count,{headings}|A,Baetidae,60,{kept}|A,Perlidae,40,{kept}|A,Copepoda,100,{left}")
    assert figures(found, "richness", "pct_ept") == [(2, 100)]
    assert "Left out, as flagged in the file: Copepoda." in found.how_read


def test_counts_that_the_file_has_scaled_are_not_scaled_twice():
    assert figures(assess("taxon,Seen,Factor,Abundance|Elmidae,2,4,8|Baetidae,1,1,1"), "individuals") == [(9,)]


def test_beside_non_target_exclude_is_from_richness_alone():
    found = assess("Taxon,Count,Exclude,NonTarget|Baetidae,60,TRUE,FALSE|Perlidae,40,FALSE,FALSE")
    assert figures(found, "richness", "individuals") == [(1, 100)]


# Totals, ids and indices


@pytest.mark.parametrize(
    ("heading", "alder", "birch"),
    [
        ("TotInd", 200, 150),
        ("Gesamt", 200, 150),
        ("Insecta", 200, 150),
        ("Total Plecoptera", 30, 10),
        ("Lab no", 7, 9),
        ("OBJECTID", 1, 2),
        ("BMWP", 16, 16),
        ("% Chironomidae", 25, 80),
        ("No. of taxa", 3, 3),
        ("Class", "Good", "Fair"),
    ],
)
def test_totals_ids_and_indices_are_not_animals(heading, alder, birch):
    for text in (
        f"Site,{heading},Baetidae,Perlidae,Chironomidae|Alder,{alder},120,30,50|Birch,{birch},20,10,120",
        f"Taxon,Alder,Birch|{heading},{alder},{birch}|Baetidae,120,20|Perlidae,30,10|Chironomidae,50,120",
    ):
        found = assess(text)
        assert figures(found, "individuals", "richness") == [(200, 3), (150, 3)]
        assert re.search(f"(Not used|Left out).*{heading}", " ".join(found.how_read))


def test_totals_and_ids_are_not_samples():
    text = (
        "No,Furse code,Taxon,BMWP score,a,b,Both|1,401,Baetidae,4,1,2,3|2,402,Perlidae,10,3,4,7|3,403,Elmidae,5,5,0,5"
    )
    assert [label[0] for label in labels(assess(text))] == ["a", "b"]


def test_an_animal_may_be_named_like_a_measurement():
    assert figures(assess("taxon,count|Long-toed beetle,1|Novus alba Day 1950,1|Baetidae,1"), "richness") == [(3,)]


def test_a_total_is_the_count_where_nothing_else_gives_it():
    assert figures(assess("site,Baetidae,Oligochaeta (total)|a,3,4"), "individuals") == [(7,)]


# Samples


@pytest.mark.parametrize("names", ["N,S,E", "Up,n,Down"])
def test_a_sample_may_be_called_n(names):
    found = assess(f"taxon,{names}|Baetidae,10,20,30|Asellidae,50,2,1")
    assert [label[0] for label in labels(found)] == names.split(",")


def test_letter_case_makes_no_new_sample():
    found = assess("site,season,taxon,n|Alder Beck,Spring,Baetidae,1|ALDER  beck,spring,Perlidae,2")
    assert labels(found) == [("Alder Beck Spring", "Alder Beck", None)]


def test_sites_over_their_replicates():
    text = ",Alder,,Birch,|Taxon,R1,R2,R3,R4|Baetidae,60,50,3,4|Chironomidae,6,5,90,99|Perlidae,6,5,0,1"
    names = ["Alder R1", "Alder R2", "Birch R3", "Birch R4"]
    assert labels(assess(workbook(["B1:C1", "D1:E1"], S=text))) == [(name, name[:5], None) for name in names]
    assert [label[0] for label in labels(assess(text.replace("R3,R4", "R1,R2")))][2:] == ["Birch R1", "Birch R2"]


@pytest.mark.parametrize(
    "headings",
    [
        "Taxon,Alder,Alder|,2026-05-01,2026-09-01",
        "Site,Alder,Alder|Date,1 May 2026,1 Sep 2026",
        "Taxon,s1,s2|Site,Alder,alder|Date,2026-05-01,2026-09-01",
    ],
)
def test_sites_and_dates_of_a_wide_table(headings):
    found = assess(f"{headings}|Baetidae,60,50|Perlidae,6,5|Elmidae,1,1|Caenidae,2,2")
    assert [label[1:] for label in labels(found)] == [("Alder", "2026-05-01"), ("Alder", "2026-09-01")]


@pytest.mark.parametrize("gap", ["|,,,,", ""])
def test_a_key_below_the_table_is_no_sample(gap):
    text = (
        f"Season,Site,Baetidae,Perlidae,Elmidae|Spring,Alder,60,60,2|Spring,Birch,20,100,4{gap}|Blue text,checked twice"
    )
    assert [label[1] for label in labels(assess(workbook(Counts=text)))] == ["Alder", "Birch"]


# Tolerances


@pytest.mark.parametrize("cell", ["", "NA", "-"])
def test_an_empty_column_of_tolerances_leaves_the_shipped_table(cell):
    found = assess(f"Sample,Taxon,Count,TolVal|A,Baetidae,60,{cell}|A,Perlidae,60,{cell}")
    assert (found.tolerances.name, figures(found, "hbi")) == ("hilsenhoff-1988", [(2.5,)])


@pytest.mark.parametrize("options", ["--tolerances counts.xlsx", "--tolerances scores", "--tolerances-sheet Scores"])
def test_tolerances_from_another_sheet(run, options):
    workbook(Counts="site,Baetidae,Amphipoda|Alder,60,60|Birch,20,100", Scores="taxon,tolerance|Baetidae,4|Amphipoda,7")
    found = run("hbi", "counts.xlsx", "--sheet", "Counts", *options.split(), "--json").json["samples"]
    assert [sample["hbi"] for sample in found] == [5.5, 6.5]


# Advice


@pytest.mark.parametrize(
    ("text", "individuals"),
    [
        ("brook,taxon,count|a,Baetidae,4|b,Baetidae,1", [[4, 1], [5]]),
        ("site,Flow type,taxon,count|a,pool,Baetidae,4|a,riffle,Baetidae,1", [[4, 1], [5]]),
        ("site,taxon,Anzahl|a,Baetidae,4", [[4]]),
        ("site,taxon,left,right|a,Baetidae,4,1", [[4], [4, 1]]),
        ("site,bug,count|a,Olives,4", [[4]]),
        ("site,Baetidae,Perlidae,Silt|a,4,1,30", [[5], [35]]),
        ("taxon,count,Subsample|Baetidae,4,25", [[100], [16], [4]]),
        ("taxon,count,% sorted|Baetidae,4,0.5", [[2], [8], [800], [4]]),
        ("taxon,count,factor,% sorted|Baetidae,4,2,25", [[8]]),
        ("taxon,a|Split,4|Baetidae,1", [[4], [25], [1]]),
        ("taxon,count,Exclude|Baetidae,4,Y|Baetis,1,N", [[5], [1]]),
        ("taxon,count,Exclude|Baetidae,4,maybe|Baetis,1,N", [[5]]),
        ("taxon,count,Include|Baetidae,4,Y|Perla,1,", [[5]]),
    ],
)
def test_each_piece_of_advice_works(run, text, individuals):
    advice = re.findall(r'(?:--\w+ (?:"[^"]+"|[\w=-]+) ?)+', run("hbi", file(text), status=1).err)
    found = [run("hbi", "counts.csv", "--json", *shlex.split(each)).json["samples"] for each in advice]
    assert [[sample["individuals"] for sample in each] for each in found] == individuals


def test_advice_on_tolerances_works(run):
    workbook(Counts="taxon,a|Physidae,9", Old="taxon,TV|Physidae,1", New="taxon,TV|Physidae,2")
    options = ["hbi", "counts.xlsx", "--sheet", "Counts"]
    assert "--tolerances-sheet New" in run(*options, "--tolerances", "counts.xlsx", status=1).err
    assert first_index(run(*options, "--tolerances", "counts.xlsx", "--tolerances-sheet", "New", "--json")) == 2
    assert "--tolerances nysdec-2009" in run(*options).out
    assert first_index(run(*options, "--tolerances", "nysdec-2009", "--json")) == 8


def first_index(result):
    return result.json["samples"][0]["hbi"]


def test_points_of_thousands_beside_decimal_commas(run):
    file("taxon;count;tolerance|Baetidae;1.200;2,500|Perlidae;300;0,5")
    assert "--decimal-comma" in run("hbi", "counts.csv", status=1).err
    assert first_index(run("hbi", "counts.csv", "--decimal-comma", "--json")) == (1200 * 2.5 + 300 * 0.5) / 1500
    file("taxon;count;tolerance|Baetidae;3;2,500")
    assert first_index(run("hbi", "counts.csv", "--decimal-comma", "--json")) == 2.5

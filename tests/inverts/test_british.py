"""BMWP and WHPT, against SEPA's own results and hand calculations."""

import pandas as pd
import pytest

from fieldkit import inverts
from fieldkit.inverts.arithmetic.british import british_index
from fieldkit.inverts.arithmetic.indices import Taxon
from tests.conftest import read_csv, shared
from tests.inverts.files import file


def index_of(name, **counts):
    return british_index(name, [Taxon((taxon,), count) for taxon, count in counts.items()])


@pytest.mark.parametrize("names", ["taxon", "taxon_as_recorded"])
def test_every_sepa_sample(names):
    ours = inverts.hbi(shared("inverts/sepa_counts.csv"), also="bmwp,whpt", taxon=names).set_index("sample")
    theirs = pd.read_csv(shared("inverts/sepa_recorded.csv"), dtype={"sample_id": str}).set_index("sample_id")
    marked = theirs[theirs["whpt_agrees"].eq(True)]
    assert (len(theirs), len(marked)) == (33, 27)
    for name, recorded in (("bmwp", theirs), ("whpt", marked)):
        for column, within in (
            (name, 1e-9),
            (f"{name}_ntaxa", 0),
            (f"{name}_aspt", 0.051 if name == "bmwp" else 0.0051),
        ):
            assert ours.loc[recorded.index, column].tolist() == pytest.approx(recorded[column].tolist(), abs=within)


def test_the_genera_and_species_of_sepas_dictionary_score_as_it_says():
    """But for one mayfly, which the dictionary puts in another family than the rest of its genus."""
    for row in read_csv(shared("inverts/taxon_lookup.csv")):
        if row["rank"] in ("Genus", "Species") and row["name"] != "Centroptilum pennulatum":
            for name in ("bmwp", "whpt"):
                found = [each.taxon for each in british_index(name, [Taxon((row["name"],), 1)]).working]
                assert found == row[f"{name}_taxon"].split()[:1], row


@pytest.mark.parametrize(("count", "value"), [(9, 4), (10, 2.3), (99, 2.3), (100, 0.8), (999, 0.8), (1000, -1.6)])
def test_whpt_goes_by_the_pooled_abundance(count, value):
    assert index_of("whpt", Asellus=count - 1, Proasellus=1).total == value


def test_a_composite_family_counts_once():
    counts = {"Rhyacophila": 5, "Agapetus": 5, "Tubificidae": 5, "Nais": 5, "Ostracoda": 900, "Baetidae": 0}
    bmwp, whpt = index_of("bmwp", **counts), index_of("whpt", **counts)
    assert (bmwp.total, bmwp.ntaxa, bmwp.aspt, bmwp.not_scoring) == (7 + 1, 2, 4, ["Ostracoda"])
    assert (whpt.total, whpt.ntaxa) == (pytest.approx(8.1 + 7.8 + 2.3), 3)


def test_names_that_cannot_be_placed_are_listed_and_may_withhold_the_score():
    assert index_of("bmwp", Baetis=1, Trichoptera=1).unplaced == ["Trichoptera"]
    assert index_of("bmwp", Baetis=1, Trichoptera=1, Stoneflies=1).total is None
    assert (index_of("bmwp").total, index_of("bmwp").aspt) == (0, None)


def test_the_working(run):
    file("family,genus,count|Planorbidae,Ancylus,12|Perlidae,,3|Empididae,,1")
    said = run("hbi", "counts.csv", "--with", "BMWP", "--explain").out
    assert "BMWP = 16; ASPT = 16 / 2 = 8.00" in said and "No BMWP value: Empididae." in said
    working = inverts.hbi("counts.csv", also="whpt", explain=True).query("index == 'WHPT'")
    assert working["value"].tolist() == [5.5, 12.6, 7]
    assert "bmwp, whpt" in run("hbi", "counts.csv", "--with", "life", status=1).err

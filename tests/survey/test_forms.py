from pathlib import Path

import pytest

from fieldkit.errors import DefinitionError
from fieldkit.store.forms import find_form
from fieldkit.survey.definition import parse_form
from tests.conftest import stored, write_csv
from tests.examples import UPLAND

POND = """
format = 1
name = "pond"
version = 1
title = "Pond"

[codes.shade]
list = [["O", "open"], ["S", "shaded"]]

[[section]]
title = "Visit"
field = [
    { key = "site", label = "Site" },
    { key = "date", label = "Date", type = "date" },
    { key = "surveyor", label = "Surveyor" },
    { key = "depth_m", label = "Depth", type = "number", min = 0, max = 9 },
    { key = "shade", label = "Shade", codes = "shade" },
    { key = "tree", label = "Tree", when = ["shade has S"] },
]

[[check]]
id = "dry"
when = ["depth_m = 0"]
message = "The pond is dry."
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('title = "Pond"', "title = Pond", r"pond.toml is not valid TOML.*line 5"),
        ("format = 1", "format = 2", "newer fieldkit"),
        ("max = 9", "mxa = 9", r"section 1 'Visit' > field 4 'depth_m': 'mxa' is not a setting.*Did you mean max"),
        ("max = 9", 'max = "9"', r"field 4 'depth_m': 'max' is '9'; it should be a number"),
        ("max = 9", "max = -1", "from low to high"),
        ('type = "number"', 'type = "real"', "should be one of text, number"),
        ('codes = "shade"', 'codes = "shades"', r"field 5 'shade': there is no \[codes.shades\]. Did you mean shade"),
        ('key = "tree"', 'key = "Shade"', "used twice"),
        ('key = "tree"', 'key = "tree.{bank}"', "cannot be a key"),
        ('key = "tree"', 'key = "extra.tree"', "reserved"),
        ('key = "tree"', 'key = "tree.{n}.name"', "repeat"),
        ('key = "surveyor"', 'key = "who"', "needs a field 'surveyor'"),
        ('["S", "shaded"]', '["OS", "shaded"]', "typing OS would enter O first"),
        ('["S", "shaded"]', '["o", "shaded"]', "listed twice"),
        ("shade has S", "shade has X", r"field 6 'tree': in 'shade has X', X is not a code of shade"),
        ("depth_m = 0", "depht = 0", r"check 1 'dry': in 'depht = 0', no field matches 'depht'"),
        ("depth_m = 0", "shade > 0", "shade is not a number"),
        ("depth_m = 0", "depth_m or __import__('os')", "a clause is keys"),
    ],
)
def test_a_faulty_definition_is_located(old, new, message):
    with pytest.raises(DefinitionError, match=message):
        parse_form(POND.replace(old, new), "pond.toml")


def test_a_fourth_form_needs_only_a_toml_file(run):
    Path("pond.toml").write_text(POND)
    pond = {"site": "p", "date": "2026-05-01", "surveyor": "s", "depth_m": "0", "shade": "shaded"}
    run("import", "pond.toml", write_csv("p.csv", pond))
    Path("pond.toml").unlink()  # the definition travels in the store
    [result] = run("check", "--json").json
    assert result["gaps"] == ["tree"]
    assert [finding["id"] for finding in result["findings"]] == ["dry"]
    run("import", "pond", write_csv("q.csv", pond | {"site": "q"}))
    run("report", "pond.xlsx")
    assert [row["scores"] for row in run("score", "--json").json] == [{}, {}]


def test_a_survey_keeps_the_version_it_was_entered_with(run):
    Path("pond.toml").write_text(POND)
    run("import", "pond.toml", write_csv("p.csv", {"site": "old", "depth_m": "8"}))
    Path("pond.toml").write_text(POND.replace("version = 1", "version = 2").replace("max = 9", "max = 20"))
    run("import", "pond.toml", write_csv("p.csv", {"site": "new", "depth_m": "15"}))
    assert [survey.form.version for survey in stored()] == [1, 2]
    assert "0 to 9" in run("set", "old", "depth_m=15", status=1).err
    refused = run("import", "pond", write_csv("p.csv", {"site": "old", "depth_m": "15"}), "--update", status=1)
    assert "version 1 of the form" in refused.err


def test_the_rhs_form_has_every_section_and_the_published_keys_in_their_order():
    form = find_form("rhs", None)
    assert "".join(dict.fromkeys(section.id for section in form.sections)) == "ABCDEE-GHIJKLMNOPQR"
    assert [key for key in form.fields if key in UPLAND] == list(UPLAND)


@pytest.mark.parametrize(
    ("prefix", "count"), [("feature.", 25), ("land_use.left.", 19), ("qc.", 7), ("tree_feature.", 6)]
)
def test_rhs_lists_have_the_manuals_lengths(prefix, count):
    assert sum(key.startswith(prefix) for key in find_form("rhs", None).fields) == count


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Water Temperature", "temperature"),
        ("water temperature (°C)", "temperature"),
        ("BANK_SLOPE", "bank_slope"),
        ("Catch 12 Length Cm", "catch.12.length_cm"),
        ("catch 2, species", "catch.2.species"),
        ("Extra.Crew Size", "extra.crew_size"),
    ],
)
def test_a_field_is_found_by_key_or_label(name, key):
    assert find_form("trout", None).match(name).key == key

import pytest

from fieldkit.scoring.catch import summarise_catch
from fieldkit.store.forms import find_form
from fieldkit.survey.species import identify
from tests.conftest import survey_of, write_csv
from tests.fish.examples import VISIT, catch_of

TROUT = """Brown Trout (lotic)|Brown / sea trout|Trout|Salmo trutta fario|Salmo trutta Linnaeus, 1758|Salmo trutta (L.)|
trout 0+|Trout, brown|sea trout smolt|Brown trout Salmo trutta|Brown trout (lake)|Bachforelle (juv.)|Pstrąg potokowy"""
OTHERS = """Trout (rainbow)|Oncorhynchus clarkii utah|Oncorhynchus clarki|Salvelinus fontinalis|brook trout|Barbel|
Salmo salar L., 1758|Brook trout (Salvelinus fontinalis)|fathead minnow|Cottus sp.|roach x bream hybrid|trout-perch|
Etheostoma nigrum|Atlantic salmon parr|signal crayfish|NO FISH"""
UNKNOWN = """BNT|BRT|Salmonidae sp.|Salmo|Salmo sp.|trout sp.|salmon/trout|salmon x trout hybrid|fry|unidentified|
Forelle|Trout (marble)|Trout / perch|Bachforelle / chub|salmon (some trout)|
Salmo trutta x Salvelinus fontinalis|форель"""


def visit_with(name):
    return survey_of("trout", VISIT | catch_of({"species": name, "count": 4}))


@pytest.mark.parametrize(("names", "trout"), [(TROUT, "present"), (OTHERS, "absent"), (UNKNOWN, "unknown")])
def test_trout_are_absent_only_where_every_name_is_known(names, trout):
    for name in map(str.strip, names.split("|")):
        survey = visit_with(name)
        assert summarise_catch(survey).trout == trout, name
        assert any(f.level == "note" and name in f.message for f in survey.review.findings) == (trout == "unknown")


def test_each_code_of_the_form_is_a_species_of_the_list():
    codes = find_form("trout", None).catch.fields[0].codes.meanings
    assert [identify(code).name for code in codes] == list(codes)


def test_an_unknown_name_is_reported_and_leaves_the_survey_complete(run):
    habitat = {"temperature": 12, "velocity": 0.4, "hiding": "many", "pools": "present", "riffles": "present"}
    run("import", "trout", write_csv("in.csv", VISIT | habitat | catch_of({"species": "BNT", "count": 4})))
    for command in ("score", "check", "fish"):
        assert "'BNT' is not a known name" in run(command).out
    [scored] = run("score", "--json").json
    assert (scored["status"], scored["catch"]["trout"], scored["catch"]["unknown_names"]) == (
        "complete",
        "unknown",
        ["BNT"],
    )

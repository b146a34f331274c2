"""Tables as ecologists and their phones lay them out. Each is written as it would be typed, with | between rows."""

import re
import shlex
from pathlib import Path

import pytest

from fieldkit.importers.datatable import read_data_table
from fieldkit.survey.positions import parse_position
from tests.conftest import stored
from tests.importers import workbooks
from tests.importers.test_formats import listed


def saved(text, name="in.csv", encoding="utf-8"):
    Path(name).write_text(text.replace("|", "\n") + "\n", encoding=encoding)
    return name


def imported(run, text, *options, form="trout"):
    run("import", form, saved(text), *options)
    return [survey.answers for survey in stored()]


TWO = [
    {"site": "A", "date": "2026-06-15", "temperature": "12"},
    {"site": "B", "date": "2026-06-16", "temperature": "14"},
]
CLEAN = "site,date,temperature|A,2026-06-15,12|B,2026-06-16,14"


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{CLEAN}|{footer}"
            for footer in ["Average:,,13|Max,,14", "Total (2 sites),,26", ",Mean,13", "|Min,,12|n,,2"]
        ),
        *(
            f"{CLEAN}|{note}"
            for note in ["|Blue text,checked twice", "* estimated", "Source: county survey", "Keyed in May"]
        ),
        "site,date,temperature|A,2026-06-15,12|Subtotal,,12|B,2026-06-16,14",
        "site,date,temperature|,yyyy-mm-dd,°C|A,2026-06-15,12|B,2026-06-16,14",
        "site,date,temperature|Units,-,(deg F)|A,2026-06-15,53.6|B,2026-06-16,57.2",
        "Visit,,Water|site,date,temperature|A,2026-06-15,12|B,2026-06-16,14",
        "Site,Date,Water|,,Temperature|A,2026-06-15,12|B,2026-06-16,14",
        "Station ID,Survey Date,Temp_F|A,2026-06-15,53.6|B,2026-06-16,57.2",
        "site,year,month,day,Water temp [°C]|A,2026,6,15,12|B,2026,6,16,14",
        "site,date,temperature|A,2026-06-15,12 °C|B,2026-06-16,57.2F",
        "key,unit,1,2,3|site,,A,B,Mean|date,,2026-06-15,2026-06-16,|temperature,°F,53.6,57.2,55.4",
        "StationID,CollDate,Parameter,Value,Unit,Row|A,2026-06-15,Temperature,12,degC,1|B,2026-06-16,TEMPERATURE,57.2,degF,2",
        "visit/site,visit/date,water/temperature|A,2026-06-15,12|B,2026-06-16,14",
        "site,Date (dd/mm/yy),temperature|A,15-06-26,12|B,16-06-26,14",
    ],
)
def test_layouts_give_the_clean_result(run, text):
    assert [{key: each[key] for key in each if key != "extra.row"} for each in imported(run, text)] == TWO


@pytest.mark.parametrize(
    "last", ["Mill Ford,,", "Mill Ford", "Mean Beck,,", "Max,Usk,", "|Low Weir,,", "St. Mary's (upper),,"]
)
def test_a_short_last_row_is_data(run, last):
    run("sites", "import", saved(f"name,river,position|Oak Bridge,Usk,|Low Pool,,|{last}"))
    assert len(listed()) == 3


def test_a_parameter_in_each_row_is_refused_only_for_its_values(run):
    rows = "|".join(f"S1,2026-{month}-01,RIFFLES,12|S1,2026-{month}-01,pH,7" for month in ("05", "10"))
    refusal = run("import", "trout", saved(f"StationID,CollDate,Parameter,Value|{rows}"), status=1).err
    assert re.findall(r"row (\d), column D \(RIFFLES\): '12' is not a code", refusal) == ["2", "4"]


def test_a_limit_of_detection_is_kept_as_written(run):
    [direct] = imported(run, "site,date,width,oxygen|,,m,mg/L|A,2026-06-15,3.5,<0.1")
    assert direct == {"site": "A", "date": "2026-06-15", "width": "3.5", "extra.oxygen": "<0.1"}
    assert imported(run, "site,determinand,result,qualifier|B,Oxygen,0.1,<")[1] == {"site": "B", "extra.oxygen": "<0.1"}


@pytest.mark.parametrize(
    ("form", "heading", "written", "key", "answer"),
    [
        ("trout", "Width (ft)", "12", "width", "3.6576"),
        ("trout", "Depth_in_Feet", "2", "depth", "0.6096"),
        ("trout", "Depth (cm)", "25", "depth", "0.25"),
        ("trout", "Temperature (F)", "39", "temperature", "3.8889"),
        ("trout", "velocity_cm_s", "8", "velocity", "0.08"),
        ("trout", "Conductivity (mS/m)", "31", "conductivity", "310"),
        ("trout", "Oxygen (%)", "25", "extra.oxygen_(%)", "25"),
        ("trout", "Air temperature (°C)", "25", "extra.air_temperature_(°c)", "25"),
        ("qhei", "Gradient (%)", "1", "gradient.ft_mi", "52.8"),
        ("rhs", "dimension.water_depth_cm", "30", "dimension.water_depth_m", "0.3"),
    ],
)
def test_units_are_converted_and_other_measurements_are_kept_apart(run, form, heading, written, key, answer):
    assert imported(run, f"site,{heading}|A,{written}", form=form) == [{"site": "A", key: answer}]


def test_the_import_says_what_each_column_was_and_lists_unusual_values(run):
    said = " ".join(run("import", "trout", saved("site,Mean_Depth,Width (ft),Crew,Blank|A,21.7,12,x,")).out.split())
    assert "Mean_Depth depth m Width (ft) width ft, converted to m Crew extra.crew Blank not used" in said
    assert "row 2, column B (Mean_Depth): 21.7 m is outside the usual 0.03 to 2 m" in said


def test_a_stray_cell_is_named(run):
    assert "above G3" in run("sites", "import", saved("long,lat,Site,Notes,,,|-2,54,A,x,,,|-2,54,B,x,,,25")).err
    table = read_data_table(Path("in.csv"))
    assert (list(table.columns), "Not used: column G." in table.notes) == (["long", "lat", "Site", "Notes"], True)


# Positions


@pytest.mark.parametrize(
    ("headings", "cells", "options"),
    [
        ("lat,long", "54.30,-2.10", []),
        ("Longitude (WGS84),Latitude (WGS84)", "-2.1,54.3", []),
        ("Lat,Long (W)", "54.3,2.1", []),
        ("Latitude,Longitude", "54°18'00''N,2 06 00 W", []),
        ("x,y", "-2.1,54.3", []),
        ("gps-Latitude,gps-Longitude,KEY", "54.3,-2.1,uuid:1", []),
        ("_gps_latitude,_gps_longitude,gps", "54.3,-2.1,54.3 -2.1 210 5", []),
        ("where", "54.3 -2.1 210.5 4.9", []),
        ("WKT", "POINT (-2.1 54.3)", []),
        ("start_lat,start_lon,end_lat,end_lon", "54.3,-2.1,54.4,-2.2", []),
        ("NGR", "SD 9359 8938", []),
        ("OS Grid Ref", "SD93598938", []),
        ("Easting,Northing", "393590,489380", ["--crs", "EPSG:27700"]),
        ("N,E,EPSG", "489380,393590,27700", []),
    ],
)
@pytest.mark.parametrize("form", ["trout", "qhei"])
def test_positions_under_their_usual_headings(run, form, headings, cells, options):
    [answers] = imported(run, f"Site,{headings}|A,{cells}", *options, form=form)
    assert parse_position(answers["position"]).latitude_longitude() == pytest.approx((54.3, -2.1), abs=3e-4)


def test_an_rhs_site_is_at_its_middle_spot_check(run):
    [answers] = imported(run, "site,lat,lon,End NGR|A,54.3,-2.1,SD 935 893", form="rhs")
    assert answers == {"site": "A", "position.spot6": "54.3 -2.1", "position.end": "SD 935 893"}


@pytest.mark.parametrize("position", ["3942000 491000 EPSG:27700", "-2.1 54.3 EPSG:27700", "5600000 500000 EPSG:32630"])
def test_a_position_outside_its_systems_area_is_refused(run, position):
    assert re.search("outside|like degrees", run("sites", "import", saved(f"name,position|A,{position}"), status=1).err)


@pytest.mark.parametrize("how", [["--crs", "EPSG:2180"], ["--map", "pl.toml"]])
def test_polands_x_is_asked_about_and_then_warsaw_is_in_warsaw(run, how):
    Path("pl.toml").write_text('[build]\nposition = "{X} {Y} EPSG:2180"')
    assert "--x-is northing" in run("sites", "import", saved("name,X,Y|Warszawa,486757,637382"), *how, status=1).err
    run("sites", "import", "in.csv", *how, "--x-is", "northing")
    assert parse_position(listed()[0]["position"]).latitude_longitude() == pytest.approx((52.23, 21.01), abs=0.005)


# Times and text


def test_a_stamp_in_utc_goes_to_the_projects_zone_and_any_other_stays_as_written(run, store):
    run("settings", "time_zone=America/Los_Angeles")
    rows = "A,2026-06-01T23:30:00.000-07:00|B,2026-06-02T06:30:00.000Z|C,2026-06-01T23:30:00+09:00"
    assert "1 time from UTC to the project's time zone" in run("import", "trout", saved(f"site,date|{rows}")).err
    run("import", "trout", saved("ObjectID,GlobalID,site,date|1,{A},D,6/14/2026 6:30:00 AM"))
    run("import", "trout", saved("site,date|E,2026-06-01T00:00:00Z"))
    expected = [*[("2026-06-01", "23:30")] * 3, ("2026-06-13", "23:30"), ("2026-06-01", None)]
    assert [(survey.date, survey.answers.get("time")) for survey in stored()] == expected


@pytest.mark.parametrize("time", ["08:56:00.000+02:00", "08:56:00.000+02", "1899-12-30 08:56:00", "8:56 AM"])
def test_a_phones_time(run, time):
    assert imported(run, f"site,date,time|A,2026-06-01,{time}")[0]["time"] == "08:56"


def test_odk_groups_are_taken_off_unless_they_change_the_meaning(run):
    headings = "SubmissionDate,visit-site,visit-date,air-temperature,chem-meter-ph,KEY"
    [answers] = imported(run, f"{headings}|2026-06-03T10:00:00Z,A,2026-06-01,21,7,uuid:1")
    assert [answers.get(key) for key in ("site", "date", "temperature", "ph")] == ["A", "2026-06-01", None, "7"]


def test_the_projects_code_page_settles_one_polish_name(run, store):
    file = saved("site,notes|Wisła,shaded reach|Oak Bridge,cattle in the river", encoding="cp1250")
    assert re.search("'Wis.a'.*--encoding", run("import", "trout", file, "--dry-run").err)
    run("settings", "code_page=cp1250")
    run("import", "trout", file)
    assert stored()[0].site == "Wisła"


@pytest.mark.parametrize("spelling", ["HMS", "HMS_SCORE"])
def test_the_environment_agencys_current_file(run, spelling):
    headings = f"SURVEY_ID,SITE_ID,SURVEY_DATE,NGR_SITE,{spelling},HMS_CLASS,HQA,HQA_ADJUSTED,SURVEY_YEAR"
    rows = "39880,26581,03/09/2014,TQ0263898978,1740,5,43,37,2014|2,7,04/05/1995,TQ02,0,1,50,45,1995"
    chess, other = imported(run, f"{headings}|{rows}", form="rhs")
    keys = ("site", "date", "position.spot6", "recorded.hms_2003", "recorded.hqa")
    assert [chess[key] for key in keys] == ["26581", "2014-09-03", "TQ0263898978", "1740", "43"]
    assert (stored()[0].id, "position.spot6" in other, other["extra.ngr_site"]) == ("ea-39880", False, "TQ02")


# What is asked about


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("site,date|A,26-06-15|B,26-07-03", [{"date": "2026-06-15"}, {"date": "2015-06-26"}]),
        ("site,date|A,26/06/15|B,26/07/03", [{"date": "2026-06-15"}, {"date": "2015-06-26"}]),
        ("site,date|A,03/04/2026", [{"date": "2026-04-03"}, {"date": "2026-03-04"}]),
        (
            "site\tdate\tec|A\t15.06.2026\t1.250|B\t15.06.2026\t310",
            [{"conductivity": "1250"}, {"conductivity": "1.25"}],
        ),
        ("site,turbidity|A,clear", [{"extra.turbidity": "clear"}]),
        ("site,Depth (cubits)|A,1", [{"depth": "1"}, {"extra.depth_(cubits)": "1"}]),
        ("site,depth|,cubits|A,1|B,2", [{"depth": "1"}, {"extra.depth_(cubits)": "1"}]),
        (
            "site,Easting,Northing|A,394200,491000",
            [{"position": "394200 491000 EPSG:27700"}, {"extra.easting": "394200"}],
        ),
        ("site,Date fished,Date sampled|A,2026-06-01,2026-06-02", [{"date": "2026-06-01"}]),
        ("site,species,length|A,trout,112", [{"catch.1.length_cm": "11.2"}, {"catch.1.length_cm": "112"}]),
        ("site,species,count,ph|A,trout,1,7|A,eel,1,8", [{"catch.2.species": "eel"}]),
        ("site,pools|A,x|B,", [{"pools": "present"}, {"pools": "present"}]),
    ],
)
def test_what_could_mean_two_things_is_asked_about_and_each_advice_works(run, text, answers):
    refusal = run("import", "trout", saved(text), status=1).err
    assert not Path("fieldkit.db").exists()
    advised = re.findall(r'--(?:(?:unit|column|crs|empty-extent) (?:"[^"]+"|\S*[\w=])|[\w-]+)', refusal)
    for number, (option, expected) in enumerate(zip(advised, answers, strict=True)):
        run("import", "trout", "in.csv", *shlex.split(option), "--db", f"{number}.db")
        assert stored(f"{number}.db")[0].answers.items() >= expected.items(), option


def test_columns_can_be_named_without_a_map(run):
    assert "--column HEADING=KEY" in run("import", "trout", saved("Miejsce,Woda (F),Lp|A,53.6,1"), status=1).err
    options = ["--column", "miejsce=site", "--column", "Woda (F)=temperature", "--column", "Lp="]
    assert imported(run, "Miejsce,Woda (F),Lp|A,53.6,1", *options) == [{"site": "A", "temperature": "12"}]
    assert "no column 'Wda'" in run("import", "trout", "in.csv", *options, "--unit", "Wda=C", status=1).err


def test_a_workbook_is_not_a_form(run):
    assert "are TOML" in run("forms", "check", workbooks.xlsx([["type", "name"], ["text", "site"]]), status=1).err


# Tables for the models, whose headings are not known beforehand


@pytest.mark.parametrize("is_merged", [True, False])
def test_headings_on_two_rows(is_merged):
    rows = [["", "Alder", "", "Birch", ""], ["Taxon", "R1", "R2", "R1", "R3"], ["Baetidae", 6, 5, 3, 4]]
    file = workbooks.xlsx(rows, [(0, 1, 0, 2), (0, 3, 0, 4)] if is_merged else [])
    table = read_data_table(Path(file))
    assert list(table.above.items()) == [("Alder R1", "Alder"), ("R2", "Alder"), ("Birch R1", "Birch"), ("R3", "Birch")]
    assert table.columns["Taxon"] == ["Baetidae"]


def test_rows_of_dates_and_units_under_the_headings_are_not_data():
    table = read_data_table(Path(saved("Taxon,A,A,B|,1 May 2026,1 Oct 2026,2 May 2026|Baetidae,1,2,3|Perlidae,4,5,6")))
    assert (len(table), list(table.dates_below.values())) == (2, ["1 May 2026", "1 Oct 2026", "2 May 2026"])
    table = read_data_table(Path(saved("site,depth,Width (ft)|,cm,|A,1,2|B,2,3")))
    assert (len(table), list(table.columns), table.require("depth")) == (
        2,
        ["site", "depth (cm)", "Width (ft)"],
        "depth (cm)",
    )


def test_a_habitat_index_is_the_same_in_other_units(run):
    def index(text):
        return [reach["hsi"] for reach in run("hsi", "score", "--table", saved(text), "--json").json]

    clean = index("site,temperature,velocity,pools|A,15,0.3,present|B,10,0.1,absent")
    assert 0 < clean[1] < clean[0]
    assert index("site,Temp (F),velocity_cm_s,pools|A,59,30,present|B,50,10,absent") == clean
    assert index("site,temperature,velocity,pools|,°F,cm/s,|A,59,30,present|B,50,10,absent") == clean


def test_the_model_commands_go_by_the_projects_settings_too(run, store):
    run("settings", "code_page=cp1250", "day_first=yes")
    saved("site,date,Baetidae,Perlidae|Wisła,03/04/2026,60,60", encoding="cp1250")
    [sample] = run("hbi", "in.csv", "--json").json["samples"]
    assert (sample["site"], sample["date"]) == ("Wisła", "2026-04-03")

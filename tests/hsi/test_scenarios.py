import pytest

from tests.conftest import read_csv, write_csv

# Constructed: W1 is exactly 100 m from H1, W2 is beside a survey of another river, and W3 has no survey near it.
STATIONS = [
    {"station": "W1", "date": "2026-02-01", "river": "Zwalm", "x": 100000, "y": 170000, "Temperature (°C)": 4},
    {"station": "W1", "date": "2026-07-01", "river": "Zwalm", "x": 100000, "y": 170000, "Temperature (°C)": 18},
    {"station": "W2", "date": "2026-07-01", "river": "Zwalm", "x": 102000, "y": 170000, "Temperature (°C)": 15},
    {"station": "W3", "date": "2026-02-01", "river": "Zwalm", "x": 109000, "y": 170000, "Temperature (°C)": 5},
]
H1 = {"site": "H1", "river": "zwalm", "position": "100060 170080 EPSG:31370", "hiding": "many"}
HABITAT = [
    H1 | {"date": "2026-07-10", "temperature": 17, "pools": "present", "algae": "absent"},
    H1 | {"date": "2026-08-31", "pools": "absent", "algae": "present"},
    {"site": "H2", "date": "2026-07-10", "river": "Molenbeek", "position": "102001 170000 EPSG:31370", "pools": "no"},
]


@pytest.fixture
def couple(run):
    def couple(*options, stations=STATIONS, habitat=HABITAT, status=0):
        tables = write_csv("stations.csv", *stations), "--table", write_csv("habitat.csv", *habitat)
        result = run("hsi", "couple", *tables, "--json", *options, status=status)
        return result.err if status else result.json

    return couple


def test_stations_take_the_habitat_beside_them_and_all_stay(run, couple):
    coupled = couple("--crs", "31370", "--out", "scenario.csv")
    assert (coupled["unmatched_stations"], coupled["unmatched_habitat"]) == (["W2", "W3"], ["H2"])
    first, second, _ = read_csv("scenario.csv")
    expected = {"habitat_site": "H1", "habitat_distance_m": "100", "Temperature (°C)": "13", "pools": "absent"}
    assert first.items() >= (expected | {"algae": "present", "hiding": "many"}).items()
    assert (second["Temperature (°C)"], second["pools"]) == ("15", "")
    scored = run("hsi", "score", "--table", "scenario.csv", "--json").json
    assert scored[0]["hsi"] == pytest.approx(0.35 ** (1 / 3))


@pytest.mark.parametrize("window", [["--months", "7,8"], ["--from", "1 July 2026", "--to", "2026-08-31"]])
def test_a_window_shows_the_hot_summer(couple, window):
    sites = couple("--crs", "31370", *window)["sites"]
    assert [site["Temperature (°C)"] for site in sites] == [17.5, 15, None]
    assert sites[0]["habitat_visits"] == 2


def test_the_store_is_the_default_and_needs_no_stations(run):
    run("import", "trout", write_csv("habitat.csv", *HABITAT))
    assert run("hsi", "couple", write_csv("s.csv", *STATIONS), "--crs", "31370", "--json").json["matched"] == 1
    alone = run("hsi", "couple", "--json").json["sites"]
    assert {site["site"]: site["temperature"] for site in alone} == {"H1": 17, "H2": None}


def test_coordinates_are_written_as_they_were_understood(couple):
    stations = [{"station": "W1", "x": "100.000", "y": "170.000", "ph": "7,5"}]
    (site,) = couple("--crs", "31370", "--decimal-comma", stations=stations)["sites"]
    assert (site["x"], site["y"], site["ph"], site["habitat_site"]) == (100_000, 170_000, 7.5, "H1")


def test_two_units_of_one_variable_are_pooled_in_one(couple):
    stations = [{"site": "w", "position": "60 10", "Temperature (°F)": 50}]
    (site,) = couple(stations=stations, habitat=[{"site": "h", "position": "60 10", "temperature": 20}])["sites"]
    assert site["Temperature (°F)"] == 59


def test_degrees_are_measured_in_metres(couple):
    stations = [{"site": name, "lat": 60, "lon": lon, "ph": 7} for name, lon in (("in", 10.0017), ("out", 10.0019))]
    sites = couple(stations=stations, habitat=[{"site": "h", "position": "60 10", "pools": "yes"}])["sites"]
    assert [site["habitat_distance_m"] for site in sites] == [94.9, None]  # a degree is 55,800 m at 60 north


@pytest.mark.parametrize(
    ("options", "tables", "message"),
    [
        ([], {}, "coordinate systems are mixed"),
        (["--crs", "27700"], {}, "stations.csv has EPSG:27700; habitat.csv has EPSG:31370"),
        (["--crs", "31370"], {"habitat": [*HABITAT, H1 | {"position": "50.8 3.7"}]}, "systems are mixed"),
        ([], {"habitat": [{"site": "h", "x": 4, "y": 51, "ph": 7}]}, "could be degrees"),
        ([], {"habitat": [{"site": "h", "ph": 7}]}, "needs positions"),
        (["--crs", "Lambert"], {}, "not a known coordinate system"),
        (["--crs", "31370", "--from", "2030-01-01"], {}, "No observation"),
        (["--out", "stations.csv"], {}, "would write over it"),
    ],
)
def test_coupling_refuses_clearly(couple, options, tables, message):
    assert message in couple(*options, **tables, status=1)

import pytest
from threadpoolctl import threadpool_limits

from fieldkit.demo.qhei import add_qhei_season
from tests.conftest import write_csv
from tests.elm.examples import QUICK, TRAIN, sites


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture
def model(run):
    write_csv("sites.csv", *sites())
    run(*TRAIN)


@pytest.fixture
def season(run, store):
    add_qhei_season(store)
    return run("elm", "train", "--out", "m.json", *QUICK)

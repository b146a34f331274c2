from fieldkit.store import open_store
from tests.conftest import survey_of

VISIT = {"site": "Wye", "date": "2026-08-03", "surveyor": "Jo", "fished": "yes", "sampled_area": 200}


def catch_of(*fish):
    return {f"catch.{row}.{name}": value for row, each in enumerate(fish, 1) for name, value in each.items()}


def batches(*catches, species="brown trout", **more):
    """A row for each pass that caught anything."""
    return [{"species": species, "count": n, "pass": number} | more for number, n in enumerate(catches, 1) if n]


def add_visit(*fish, **answers):
    survey = survey_of("trout", VISIT | answers | catch_of(*fish))
    with open_store("fieldkit.db", create=True) as store:
        return store.add(survey.form, survey.answers, origin="test")

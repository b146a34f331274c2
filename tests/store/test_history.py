import random

import pytest

from fieldkit.store.change import make_change
from fieldkit.store.descent import heads_of, stretches
from fieldkit.store.forms import find_form
from fieldkit.store.history import history


@pytest.mark.parametrize("seed", range(8))
def test_a_long_history_gives_each_change_the_values_that_its_writer_saw(store, monkeypatch, seed):
    """The expected values are worked out from each change's whole set of ancestors."""
    monkeypatch.setattr("fieldkit.store.descent._STRETCH", 3)
    random_state = random.Random(seed)
    survey = store.add(find_form("trout", None), {"site": "Wye"}, origin="keyed")
    changes = store.changes(survey.id)
    ancestors, expected = {changes[0].id: set()}, {}
    for number in range(120):
        parents = heads_of(changes) if random_state.random() < 0.75 else [random_state.choice(changes[-3:]).id]
        key, at = random_state.choice(["ph", "depth", "width"]), f"2026-06-15T{number + random_state.randint(0, 4):03}"
        change = make_change(survey.id, parents, {key: str(number)}, author="", device="", at=at, origin="set")
        ancestors[change.id] = set(parents).union(*(ancestors[parent] for parent in parents))
        seen = [each for each in changes if each.id in ancestors[change.id] and key in each.values]
        latest = [each for each in seen if not any(each.id in ancestors[other.id] for other in seen)]
        expected[change.id] = sorted(each.values[key] for each in latest)
        changes.append(change)
    store.insert_changes(changes)
    [survey] = store.refresh(survey.id)
    assert len(list(stretches(changes))) > 5
    assert {event.change: event.old for event in history(store, survey) if event.key != "site"} == expected

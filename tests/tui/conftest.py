import pytest

from fieldkit.store.forms import find_form
from fieldkit.tui.keyer import Keyer
from fieldkit.tui.starting import new_draft
from tests.tui.test_keying import GRID, type_


@pytest.fixture
def key(store):
    return lambda keys, at=GRID, form="rhs": type_(Keyer(new_draft(store, find_form(form, None)), at), keys)

import pytest

from fieldkit.mbes.arithmetic import applicability, clustering, validation


@pytest.fixture
def small_forests(monkeypatch):
    """Constructed beds are so plain that a few trees and a small sample do."""
    monkeypatch.setattr(validation, "TREES", 20)
    monkeypatch.setattr(validation, "_BASELINE_TREES", 1)
    monkeypatch.setattr(applicability, "_TREES", 10)
    monkeypatch.setattr(clustering, "SAMPLE", 2000)
